package vcpus

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/pvecpu"
)

// Findings collects a platform's objections to a Spec.
type Findings struct {
	warnings []cpu.Warning
	errs     []error
}

// Verifier returns a [cpu.Platform.Verify] that reports what check finds.
func Verifier(check func(*Findings, cpu.Spec)) func(cpu.Spec) ([]cpu.Warning, error) {
	return func(spec cpu.Spec) ([]cpu.Warning, error) {
		var found Findings
		check(&found, spec)
		return found.warnings, errors.Join(found.errs...)
	}
}

// Add adds an error, which may be nil.
func (f *Findings) Add(err error) { f.errs = append(f.errs, err) }

// RefuseIf adds an error about a field.
func (f *Findings) RefuseIf(applies bool, field cpu.Field, format string, args ...any) {
	if applies {
		f.Add(field.Errorf(format, args...))
	}
}

// WarnIf adds a warning about a field.
func (f *Findings) WarnIf(applies bool, field cpu.Field, format string, args ...any) {
	if applies {
		f.warnings = append(f.warnings, cpu.Warning{Field: field, Message: fmt.Sprintf(format, args...)})
	}
}

// CheckModelName refuses a name that might not stay one word of text in a
// property string or a server's XML template.
func (f *Findings) CheckModelName(name string) {
	f.RefuseIf(name != "" && !pvecpu.IsModelName(name), cpu.FieldModel,
		"%.64q is no model name: use letters, digits, dots, dashes and underscores", name)
}

// OldModels are QEMU's first x86 models.
const OldModels = "486 athlon core2duo coreduo kvm32 kvm64 pentium pentium2 pentium3 phenom qemu32 qemu64"

// X86Models are the families that both libvirt and Proxmox have. Servers gain
// models, so lists of them only ever cause a warning.
const X86Models = OldModels + `
	Conroe Penryn Nehalem Westmere SandyBridge IvyBridge Haswell Broadwell Skylake-Client Skylake-Server
	Cascadelake-Server Cooperlake Icelake-Client Icelake-Server SapphireRapids GraniteRapids SierraForest KnightsMill
	Opteron_G1 Opteron_G2 Opteron_G3 Opteron_G4 Opteron_G5 EPYC EPYC-Rome EPYC-Milan EPYC-Genoa EPYC-Turin`

var (
	libvirtModels  = strings.Fields(X86Models + " cpu64-rhel5 cpu64-rhel6 n270 pentiumpro Snowridge Denverton Dhyana")
	modelVariant   = regexp.MustCompile(`(-noTSX|-IBRS|-IBPB|-v\d+)+$`)
	otherArchModel = regexp.MustCompile(`(?i)^(cortex-|neoverse-|power\d|z\d|gen\d)`)
)

// DoubtModel warns of a model that libvirt is not known to have. The platforms
// on top of libvirt store any name, and the guest then fails to start.
func (f *Findings) DoubtModel(spec cpu.Spec) {
	model := Value(spec.Model)
	isX86 := !otherArchModel.MatchString(model)
	if spec.Arch != nil {
		isX86 = *spec.Arch == "x86_64" || *spec.Arch == "i686"
	}
	isKnown := model == "" || IsMode(model) || slices.Contains(libvirtModels, modelVariant.ReplaceAllString(model, ""))
	f.WarnIf(isX86 && !isKnown, cpu.FieldModel,
		"%q is not an x86 model that libvirt is known to have; virsh cpu-models lists the host's", model)
}

// IsProxmoxFlag reports whether Proxmox counts a feature as a flag, and libvirt does not.
func IsProxmoxFlag(name string) bool { return name == "nested-virt" || strings.HasPrefix(name, "hv-") }

// DoubtNames is DoubtModel for a platform that picks a host by the guest's model and flags.
func (f *Findings) DoubtNames(spec cpu.Spec) {
	for _, name := range Flags(spec) {
		f.WarnIf(IsProxmoxFlag(name), cpu.FieldFeatures,
			"%q is no CPU flag in libvirt, so no host offers it: nesting is vmx or svm, and Hyper-V options are set elsewhere", name)
	}
	model := Value(spec.Model)
	if !IsMode(model) && slices.Contains([]string{"host", "max", cpu.HostPassthrough}, strings.ToLower(model)) {
		f.WarnIf(true, cpu.FieldModel, "%s is taken as a model name that no host offers; write host-passthrough", model)
	} else {
		f.DoubtModel(spec)
	}
}

// Flags returns the names of the features, sorted.
func Flags(spec cpu.Spec) []string { return slices.Sorted(maps.Keys(spec.Features)) }

// IsMode reports whether a model is one of libvirt's modes, and so no name.
func IsMode(model string) bool {
	return model == cpu.HostPassthrough || model == cpu.HostModel || model == cpu.Maximum
}

// ValidateAt returns a platform's objection to a decoded Spec, at the path where
// the document keeps the field.
func ValidateAt(platform cpu.Platform, spec cpu.Spec, paths map[cpu.Field]string) error {
	_, err := platform.Validate(spec)
	if fault, ok := errors.AsType[*cpu.FieldError](err); ok {
		return &computeattr.Error{Path: paths[fault.Field], Err: err}
	}
	return err
}
