package libvirtattr

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/cpu"
)

// setting is a value of the CPU that libvirt checks by itself, whether a Spec has it or not.
type setting struct {
	field cpu.Field
	path  string
	check func(text string) error
}

var settings = slices.Concat([]setting{
	{cpu.FieldArch, "os/type/@arch", checkArch},
	{cpu.FieldVCPUs, "vcpu/#text", atLeast(1)},
	{cpu.FieldAffinity, "vcpu/@cpuset", checkSet},
	{cpu.FieldOnline, "vcpu/@current", atLeast(1)},
	{cpu.FieldOnline, "vcpus/vcpu/@id", atLeast(0)},
	{cpu.FieldAffinity, "vcpu/@placement", oneOf("placement", "static", "auto")},
	{cpu.FieldModel, "cpu/@mode", oneOf("mode", "custom", cpu.HostModel, cpu.HostPassthrough, cpu.Maximum)},
	{cpu.FieldModel, "cpu/@match", oneOf("value", "exact", "minimum", "strict")},
	{cpu.FieldModel, "cpu/@check", oneOf("value", "none", "partial", "full")},
	{cpu.FieldModel, "cpu/@migratable", oneOf("value", "on", "off")},
	{cpu.FieldModel, "cpu/model/@fallback", oneOf("value", "allow", "forbid")},
	{cpu.FieldModel, "cpu/model/@vendor_id", checkVendorID},
	{cpu.FieldNUMA, "cpu/numa/cell/@cpus", checkSet},
	{cpu.FieldShares, "cputune/shares/#text", atLeast(0)},
	{cpu.FieldPins, "cputune/vcpupin/@vcpu", atLeast(0)},
	{cpu.FieldPins, "cputune/emulatorpin/@cpuset", checkSet},
}, topologySettings(), bandwidthSettings())

func checkSettings(domain *node) error {
	var problems []error
	for _, s := range settings {
		for _, value := range domain.find(s.path) {
			if err := s.check(value.text); err != nil && !isUnread(domain, s.path) {
				problems = append(problems, s.field.Errorf("%s: %w", tagOf(s.path), err))
				break
			}
		}
	}
	if domain.has("vcpu") && !domain.has("vcpu/#text") {
		problems = append(problems, cpu.FieldVCPUs.Errorf("<vcpu> has no count: the minimum is 1"))
	}
	for _, level := range requiredLevels {
		if domain.has("cpu/topology") && !domain.has(levelPath(level)) {
			problems = append(problems, level.Errorf("<topology> needs %s, of at least 1", level))
		}
	}
	return errors.Join(problems...)
}

// isUnread reports whether libvirt drops a setting without looking at it.
func isUnread(domain *node, path string) bool {
	if path == "vcpu/@cpuset" {
		return domain.get("vcpu/@placement") == "auto"
	}
	return strings.HasPrefix(path, "cpu/model/") && takesMigratable(domain.get("cpu/@mode"))
}

// tagOf names a value as a user knows it: "vcpu/@current" is <vcpu current>.
func tagOf(value string) string {
	element, member := path.Base(path.Dir(value)), path.Base(value)
	if member == textKey {
		return "<" + element + ">"
	}
	return "<" + element + " " + member[1:] + ">"
}

// wholeNumber reads a decimal number. One that is too large stays absurd, and so fails a later check.
func wholeNumber(text string) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%.40q is not a whole number", text)
	}
	return n, nil
}

func atLeast(minimum int64) func(string) error {
	return func(text string) error {
		n, err := wholeNumber(text)
		if err == nil && n < minimum {
			return fmt.Errorf("the minimum is %d", minimum)
		}
		return err
	}
}

func oneOf(what string, choices ...string) func(string) error {
	return func(text string) error {
		if slices.Contains(choices, text) {
			return nil
		}
		return fmt.Errorf("unknown %s %.64q; use one of %s", what, text, strings.Join(choices, ", "))
	}
}

func checkSet(text string) error {
	_, err := cpu.ParseSet(text)
	return err
}

func checkArch(arch string) error {
	if spelling := cpu.NormalizeArch(arch); spelling != arch {
		return fmt.Errorf("libvirt spells %.64q as %.64q", arch, spelling)
	}
	return nil
}

func checkVendorID(text string) error {
	if len(text) != len("GenuineIntel") || strings.Contains(text, ",") {
		return errors.New("it must be exactly 12 characters, with no comma")
	}
	return nil
}

// checkCounts refuses what does not suit the number of vCPUs.
func checkCounts(domain *node, spec cpu.Spec) error {
	maximum := maximumIn(domain)
	if online := max(onlineIn(domain), domain.count("vcpu/@current")); online > maximum {
		return cpu.FieldOnline.Errorf("<vcpu current>: %d exceeds the maximum of %d vCPUs", online, maximum)
	}
	if product := topologyIn(domain).product(); spec.VCPUs == nil && product != 1 {
		return cpu.FieldVCPUs.Errorf("<vcpu> is missing, so it is 1, which differs from the topology's product, %d", product)
	}
	if err := errors.Join(checkStates(domain), checkCells(domain)); err != nil {
		return err
	}
	spec.VCPUs = &maximum
	_, err := CPU().Validate(spec)
	return err
}

func checkStates(domain *node) error {
	for _, state := range statesIn(domain) {
		switch id := state.count("@id"); {
		case !state.has("@id"):
			return cpu.FieldOnline.Errorf("<vcpus>: each <vcpu> needs an id")
		case id >= maximumIn(domain):
			return cpu.FieldOnline.Errorf("<vcpus>: there is no vCPU %d: the last is %d", id, maximumIn(domain)-1)
		case id == 0 && (state.get("@enabled") == "no" || state.get("@hotpluggable") == "yes"):
			return cpu.FieldOnline.Errorf("<vcpus>: vCPU 0 must be enabled, and not hotpluggable")
		}
	}
	return nil
}

func checkCells(domain *node) error {
	maximum, placed := maximumIn(domain), map[int]bool{}
	for _, cell := range cellsIn(domain) {
		members, _ := cpu.ParseSet(cell.get("@cpus")) // A cell of memory alone has none.
		for vcpu := range members.All() {
			switch {
			case vcpu >= maximum:
				return cpu.FieldNUMA.Errorf("<cell cpus>: there is no vCPU %d: the last is %d", vcpu, maximum-1)
			case !addOnce(&placed, vcpu, true):
				return cpu.FieldNUMA.Errorf("<cell cpus>: vCPU %d is in two cells", vcpu)
			}
		}
	}
	return nil
}
