package vcpus

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/cpu"
)

// These grow with libvirt, so they only ever cause a warning.
var (
	x86Models = strings.Fields(`486 athlon core2duo coreduo cpu64-rhel5 cpu64-rhel6 kvm32 kvm64 n270 pentium
		pentium2 pentium3 pentiumpro phenom qemu32 qemu64 Conroe Penryn Nehalem Westmere SandyBridge IvyBridge
		Haswell Broadwell Skylake-Client Skylake-Server Cascadelake-Server Cooperlake Icelake-Client
		Icelake-Server SapphireRapids GraniteRapids SierraForest Snowridge Denverton KnightsMill Dhyana
		Opteron_G1 Opteron_G2 Opteron_G3 Opteron_G4 Opteron_G5 EPYC EPYC-Rome EPYC-Milan EPYC-Genoa EPYC-Turin`)
	modelVariant   = regexp.MustCompile(`(-noTSX|-IBRS|-IBPB|-v\d+)+$`)
	otherArchModel = regexp.MustCompile(`(?i)^(cortex-|neoverse-|power\d|z\d|gen\d)`)
)

// ModelWarnings doubts a model that libvirt is not known to have. The platforms
// on top of libvirt store any name, and the guest then fails to start.
func ModelWarnings(spec cpu.Spec) []cpu.Warning {
	if spec.Model == nil || *spec.Model == "" || IsMode(*spec.Model) {
		return nil
	}
	isX86 := !otherArchModel.MatchString(*spec.Model)
	if spec.Arch != nil {
		isX86 = *spec.Arch == "x86_64" || *spec.Arch == "i686"
	}
	if !isX86 || slices.Contains(x86Models, modelVariant.ReplaceAllString(*spec.Model, "")) {
		return nil
	}
	return []cpu.Warning{Warn(cpu.FieldModel, "%q is not an x86 model that libvirt is known to have; virsh cpu-models lists the host's", *spec.Model)}
}

// ProxmoxFlags returns the features that Proxmox counts as flags and libvirt does not.
func ProxmoxFlags(spec cpu.Spec) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(spec.Features)), func(name string) bool {
		return name != "nested-virt" && !strings.HasPrefix(name, "hv-")
	})
}

// FlagWarnings doubts each of [ProxmoxFlags], for a platform that places guests by their flags.
func FlagWarnings(spec cpu.Spec) []cpu.Warning {
	var warnings []cpu.Warning
	for _, name := range ProxmoxFlags(spec) {
		warnings = append(warnings, Warn(cpu.FieldFeatures, "%q is no CPU flag in libvirt, so no host offers it: nesting is vmx or svm, and Hyper-V options are set elsewhere", name))
	}
	return warnings
}
