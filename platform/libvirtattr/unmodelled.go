package libvirtattr

import (
	"errors"
	"slices"
	"strings"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// checkUnmodelled refuses what libvirt would in the CPU settings that a Spec lacks.
func checkUnmodelled(domain *libvirtxml.Domain) error {
	element := valueOf(domain.CPU)
	return errors.Join(
		checkChoice(cpu.FieldAffinity, "<vcpu placement>", valueOf(domain.VCPU).Placement, "static", "auto"),
		checkChoice(cpu.FieldModel, "<cpu match>", element.Match, "exact", "minimum", "strict"),
		checkChoice(cpu.FieldModel, "<cpu check>", element.Check, "none", "partial", "full"),
		checkChoice(cpu.FieldModel, "<cpu migratable>", element.Migratable, "on", "off"),
		checkModelDetails(element),
		checkOtherThreads(valueOf(domain.CPUTune)),
		checkStates(domain),
	)
}

func checkChoice(field cpu.Field, attribute, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return vcpus.Refuse(field, "%s: unknown value %.64q; use one of %s", attribute, value, strings.Join(choices, ", "))
}

const vendorIDLength = 12

func checkModelDetails(element libvirtxml.DomainCPU) error {
	model := valueOf(element.Model)
	switch {
	case takesMigratable(element.Mode): // libvirt drops the model unread
		return nil
	case model.VendorID != "" && (len(model.VendorID) != vendorIDLength || strings.Contains(model.VendorID, ",")):
		return vcpus.Refuse(cpu.FieldModel, "<model vendor_id> must be exactly %d characters, with no comma", vendorIDLength)
	case element.Vendor != "" && element.Model == nil && !vcpus.IsMode(element.Mode):
		return vcpus.Refuse(cpu.FieldModel, "<vendor> needs a <model>")
	}
	return checkChoice(cpu.FieldModel, "<model fallback>", model.Fallback, "allow", "forbid")
}

// checkOtherThreads covers the threads that are no vCPUs.
func checkOtherThreads(tune libvirtxml.DomainCPUTune) error {
	_, emulatorErr := bandwidth("emulator_", valueOf(tune.EmulatorQuota).Value, valueOf(tune.EmulatorPeriod).Value, 1)
	_, ioErr := bandwidth("iothread_", valueOf(tune.IOThreadQuota).Value, valueOf(tune.IOThreadPeriod).Value, 1)
	problems := []error{emulatorErr, ioErr}
	if tune.EmulatorPin != nil {
		if _, err := cpu.ParseSet(tune.EmulatorPin.CPUSet); err != nil {
			problems = append(problems, vcpus.Refuse(cpu.FieldPins, "<emulatorpin cpuset>: %w", err))
		}
	}
	return errors.Join(problems...)
}

func checkStates(domain *libvirtxml.Domain) error {
	for _, state := range valueOf(domain.VCPUs).VCPU {
		switch {
		case state.Id == nil:
			return vcpus.Refuse(cpu.FieldOnline, "<vcpus>: each <vcpu> needs an id")
		case clamp(*state.Id) >= maximumIn(domain):
			return vcpus.Refuse(cpu.FieldOnline, "<vcpus>: there is no vCPU %d: the last is %d", *state.Id, maximumIn(domain)-1)
		case *state.Id == 0 && (state.Enabled == "no" || state.Hotpluggable == "yes"):
			return vcpus.Refuse(cpu.FieldOnline, "<vcpus>: vCPU 0 must be enabled, and not hotpluggable")
		}
	}
	return nil
}
