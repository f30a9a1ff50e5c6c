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

// requiredSettings must be there if their element is.
var requiredSettings = []setting{
	{cpu.FieldVCPUs, "vcpu/#text", atLeast(1)},
	{cpu.FieldOnline, "vcpus/vcpu/@id", atLeast(0)},
	{cpu.FieldSockets, "cpu/topology/@sockets", atLeast(1)},
	{cpu.FieldCores, "cpu/topology/@cores", atLeast(1)},
	{cpu.FieldThreads, "cpu/topology/@threads", atLeast(1)},
	{cpu.FieldPins, "cputune/vcpupin/@vcpu", atLeast(0)},
}

var settings = slices.Concat(requiredSettings, bandwidthSettings(), []setting{
	{cpu.FieldArch, "os/type/@arch", checkArch},
	{cpu.FieldOnline, "vcpu/@current", atLeast(1)},
	{cpu.FieldAffinity, "vcpu/@cpuset", checkSet},
	{cpu.FieldAffinity, "vcpu/@placement", oneOf("placement", "static", "auto")},
	{cpu.FieldDies, "cpu/topology/@dies", atLeast(1)},
	{cpu.FieldClusters, "cpu/topology/@clusters", atLeast(1)},
	{cpu.FieldModel, "cpu/@mode", oneOf("mode", "custom", cpu.HostModel, cpu.HostPassthrough, cpu.Maximum)},
	{cpu.FieldModel, "cpu/@match", oneOf("value", "exact", "minimum", "strict")},
	{cpu.FieldModel, "cpu/@check", oneOf("value", "none", "partial", "full")},
	{cpu.FieldModel, "cpu/@migratable", oneOf("value", "on", "off")},
	{cpu.FieldModel, "cpu/model/@fallback", oneOf("value", "allow", "forbid")},
	{cpu.FieldModel, "cpu/model/@vendor_id", checkVendorID},
	{cpu.FieldNUMA, "cpu/numa/cell/@cpus", checkSet},
	{cpu.FieldShares, "cputune/shares/#text", atLeast(0)},
	{cpu.FieldPins, "cputune/emulatorpin/@cpuset", checkSet},
})

func checkSettings(domain *node) error {
	var problems []error
	for _, s := range settings {
		if err := checkSingle(domain, s.path); err != nil {
			return s.field.Errorf("%w", err)
		}
		for _, value := range domain.find(s.path) {
			if err := s.check(value.text); err != nil && !isUnread(domain, s.path) {
				problems = append(problems, s.field.Errorf("%s: %w", tagOf(s.path), err))
				break
			}
		}
	}
	for _, s := range requiredSettings {
		if len(domain.find(s.path)) < len(domain.find(path.Dir(s.path))) {
			problems = append(problems, s.field.Errorf("%s needs a value", tagOf(s.path)))
		}
	}
	return errors.Join(problems...)
}

// checkSingle refuses a second <cpu>, say, on the path to a value.
func checkSingle(domain *node, value string) error {
	for at := path.Dir(value); at != "."; at = path.Dir(at) {
		if domain.at(at).isList() && !isRepeated("/"+at) {
			return fmt.Errorf("<%s> may appear only once", path.Base(at))
		}
	}
	return nil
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
	member := strings.Replace(path.Base(value), "@", " ", 1)
	return "<" + path.Base(path.Dir(value)) + strings.TrimSuffix(member, textKey) + ">"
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
	if current := domain.count("vcpu/@current"); current > maximum {
		return cpu.FieldOnline.Errorf("<vcpu current>: %d exceeds the maximum of %d vCPUs", current, maximum)
	}
	if product := topologyIn(domain).product(); !domain.has("vcpu") && product != 1 {
		return cpu.FieldVCPUs.Errorf("<vcpu> is missing, so it is 1, which differs from the topology's product, %d", product)
	}
	for _, state := range statesIn(domain) {
		switch id := state.count("@id"); {
		case id >= maximum:
			return cpu.FieldOnline.Errorf("<vcpus>: there is no vCPU %d: the last is %d", id, maximum-1)
		case id == 0 && (state.get("@enabled") == "no" || state.get("@hotpluggable") == "yes"):
			return cpu.FieldOnline.Errorf("<vcpus>: vCPU 0 must be enabled, and not hotpluggable")
		}
	}
	var placed map[int]bool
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
	spec.VCPUs = &maximum
	return validate(spec)
}
