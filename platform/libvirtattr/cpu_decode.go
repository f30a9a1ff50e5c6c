package libvirtattr

import (
	"cmp"
	"errors"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// DecodeCPU returns what the domain sets, without defaults. A definition that
// libvirt or its QEMU driver would refuse, or silently cut down, gives
// [*cpu.FieldError]s. Warnings come from Validate on [CPU].
func DecodeCPU(domain *libvirtxml.Domain) (cpu.Spec, error) {
	domain = cmp.Or(domain, &libvirtxml.Domain{})
	var spec cpu.Spec
	var problems []error
	for _, decode := range []func(*libvirtxml.Domain, *cpu.Spec) error{
		decodeArch, decodeModel, decodeFeatures, decodeCounts, decodeNUMA, decodeWeights, decodeAffinity, decodePins,
	} {
		problems = append(problems, decode(domain, &spec))
	}
	problems = append(problems, checkUnmodelled(domain))
	if err := errors.Join(problems...); err != nil {
		return cpu.Spec{}, err
	}
	if spec.Features != nil && spec.Model == nil {
		return cpu.Spec{}, errFeaturesNeedModel()
	}
	// A domain without <vcpu> has one, which its pins must respect.
	counted := spec
	counted.VCPUs = new(maximumIn(domain))
	if _, err := CPU().Validate(counted); err != nil {
		return cpu.Spec{}, err
	}
	return spec, nil
}

func decodeArch(domain *libvirtxml.Domain, spec *cpu.Spec) error {
	arch := valueOf(valueOf(domain.OS).Type).Arch
	if spelling := cpu.NormalizeArch(arch); spelling != arch {
		return vcpus.Refuse(cpu.FieldArch, "<type arch>: libvirt spells %.64q as %.64q", arch, spelling)
	}
	if arch != "" {
		spec.Arch = &arch
	}
	return nil
}

func decodeModel(domain *libvirtxml.Domain, spec *cpu.Spec) error {
	element := valueOf(domain.CPU)
	mode, name := cmp.Or(element.Mode, "custom"), modelName(element)
	switch {
	case mode != "custom" && !vcpus.IsMode(mode):
		return vcpus.Refuse(cpu.FieldModel, "<cpu mode>: unknown mode %.64q; use custom, host-model, host-passthrough or maximum", mode)
	case element.Migratable != "" && !takesMigratable(mode):
		return vcpus.Refuse(cpu.FieldModel, "<cpu migratable> needs the mode host-passthrough or maximum")
	case vcpus.IsMode(mode):
		spec.Model = &mode
	case vcpus.IsMode(name):
		return vcpus.Refuse(cpu.FieldModel, "<model>: %s is a mode, so write <cpu mode=%q>", name, name)
	case name != "":
		spec.Model = &name
	case element.Model != nil:
		return vcpus.Refuse(cpu.FieldModel, "<model> has no name")
	}
	return nil
}

func takesMigratable(mode string) bool { return mode == cpu.HostPassthrough || mode == cpu.Maximum }

func decodeFeatures(domain *libvirtxml.Domain, spec *cpu.Spec) error {
	for _, feature := range valueOf(domain.CPU).Features {
		name := cpu.NormalizeFeature(feature.Name)
		if _, seen := spec.Features[name]; seen {
			return vcpus.Refuse(cpu.FieldFeatures, "<feature>: %.64q is named twice, and may appear only once", name)
		}
		put(&spec.Features, name, cmp.Or(cpu.Policy(feature.Policy), cpu.Require))
	}
	return nil
}

func decodeNUMA(domain *libvirtxml.Domain, spec *cpu.Spec) error {
	placed := map[int]bool{}
	for _, cell := range cellsIn(domain) {
		spec.NUMA = new(true)
		if cell.CPUs == "" { // a cell of memory alone
			continue
		}
		members, err := cpu.ParseSet(cell.CPUs)
		if err != nil {
			return vcpus.Refuse(cpu.FieldNUMA, "<cell cpus>: %w", err)
		}
		for vcpu := range members.All() {
			if vcpu >= maximumIn(domain) {
				return vcpus.Refuse(cpu.FieldNUMA, "<cell cpus>: there is no vCPU %d: the last is %d", vcpu, maximumIn(domain)-1)
			}
			if placed[vcpu] {
				return vcpus.Refuse(cpu.FieldNUMA, "<cell cpus>: vCPU %d is in two cells", vcpu)
			}
			placed[vcpu] = true
		}
	}
	return nil
}

func decodeWeights(domain *libvirtxml.Domain, spec *cpu.Spec) error {
	if shares := valueOf(valueOf(domain.CPUTune).Shares).Value; shares != 0 { // 0 is the host's default
		spec.Shares = new(clamp(shares))
	}
	limit, err := limitIn(domain)
	if limit > 0 {
		spec.Limit = &limit
	}
	return err
}

func decodeAffinity(domain *libvirtxml.Domain, spec *cpu.Spec) error {
	element := valueOf(domain.VCPU)
	if element.CPUSet == "" || element.Placement == "auto" { // with auto, libvirt drops the list
		return nil
	}
	set, err := cpu.ParseSet(element.CPUSet)
	if err != nil {
		return vcpus.Refuse(cpu.FieldAffinity, "<vcpu cpuset>: %w", err)
	}
	spec.Affinity = &set
	return nil
}

func decodePins(domain *libvirtxml.Domain, spec *cpu.Spec) error {
	for _, pin := range valueOf(domain.CPUTune).VCPUPin {
		set, err := cpu.ParseSet(pin.CPUSet)
		if err != nil {
			return vcpus.Refuse(cpu.FieldPins, "<vcpupin cpuset> of vCPU %d: %w", pin.VCPU, err)
		}
		if _, seen := spec.Pins[clamp(pin.VCPU)]; seen {
			return vcpus.Refuse(cpu.FieldPins, "<vcpupin>: vCPU %d is pinned twice", pin.VCPU)
		}
		put(&spec.Pins, clamp(pin.VCPU), set)
	}
	return nil
}

// put keeps a map nil, and so unset, until it has a key.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
