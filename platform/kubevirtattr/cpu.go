package kubevirtattr

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// CPU describes what the flavor can do with a [cpu.Spec].
//
// Sockets is maxSockets if there is one, and Online then counts the vCPUs of
// the running sockets. Limit and Request are those of domain.resources. NUMA is
// guestMappingPassthrough. The default model is host-model, or host-passthrough
// on ARM; a cluster may be set up with another.
func (f Flavor) CPU() cpu.Platform {
	platform := cpu.Platform{
		Name:   string(KubeVirt),
		Fields: map[cpu.Field]cpu.Support{},
		Defaults: cpu.Spec{
			Model: new(cpu.HostModel), Sockets: new(1), Cores: new(1), Threads: new(1), NUMA: new(false), Dedicated: new(false),
		},
		Forget: []cpu.Field{cpu.FieldArch}, // The cluster would write one in again.
		Derive: f.derive,
		Verify: f.verify,
		Codec:  cpu.Codec{Decode: f.DecodeCPU, Encode: f.EncodeCPU, Apply: f.ApplyCPU},
	}
	if f == Harvester {
		platform.Name = string(Harvester)
		platform.Forget = append(platform.Forget, cpu.FieldRequest) // The webhook derives one.
	}
	for _, field := range []cpu.Field{
		cpu.FieldArch, cpu.FieldModel, cpu.FieldFeatures, cpu.FieldSockets, cpu.FieldCores, cpu.FieldThreads,
		cpu.FieldVCPUs, cpu.FieldOnline, cpu.FieldNUMA, cpu.FieldLimit, cpu.FieldRequest, cpu.FieldDedicated,
	} {
		platform.Fields[field] = cpu.Support{Effect: computeattr.PowerCycle}
	}
	lenient := platform
	platform.Refuse = func(in cpu.Input) error { return errors.Join(vcpus.Rehearse(lenient, in, nil)...) }
	return platform
}

// goArches maps libvirt's names of architectures to Go's, which KubeVirt uses.
var goArches = map[string]string{"x86_64": "amd64", "aarch64": "arm64", "s390x": "s390x"}

// obsoleteModels get no node label by default, nor do their -v1 forms.
var obsoleteModels = []string{
	"486", "Conroe", "Opteron_G1", "Opteron_G2", "athlon", "core2duo", "coreduo", "kvm32", "kvm64", "n270",
	"pentium", "pentium2", "pentium3", "pentiumpro", "phenom", "qemu32", "qemu64",
}

func isARM(spec cpu.Spec) bool { return spec.Arch != nil && *spec.Arch == "aarch64" }

// growth follows each flavor's own habit for a bare number of vCPUs, unless the
// VM already has another.
func (f Flavor) growth(now vcpus.Layout) vcpus.Growth {
	if now.Sockets == 1 && (now.Cores > 1 || f == Harvester) {
		return vcpus.ByCores
	}
	return vcpus.BySockets
}

func (f Flavor) derive(spec cpu.Spec) cpu.Spec {
	if isARM(spec) && spec.Model == nil {
		spec.Model = new(cpu.HostPassthrough)
	}
	if layout, err := vcpus.One.With(spec, f.growth(vcpus.One)); err == nil {
		spec.Sockets, spec.Cores, spec.Threads = &layout.Sockets, &layout.Cores, &layout.Threads
	}
	return spec
}

func (f Flavor) verify(spec cpu.Spec) ([]cpu.Warning, error) {
	var errs []error
	refuseIf := func(applies bool, field cpu.Field, message string) {
		if applies {
			errs = append(errs, vcpus.Refuse(field, "%s", message))
		}
	}
	model, threads := *cmp.Or(spec.Model, new("")), *cmp.Or(spec.Threads, new(1))
	mostDedicatedThreads := 2
	if isARM(spec) {
		mostDedicatedThreads = 1
	}
	refuseIf(spec.Arch != nil && goArches[*spec.Arch] == "", cpu.FieldArch, "KubeVirt runs x86_64, aarch64 and s390x guests only")
	refuseIf(model == cpu.Maximum, cpu.FieldModel, "KubeVirt has no maximum; use host-passthrough, host-model or a named model")
	refuseIf(isARM(spec) && model != "" && model != cpu.HostPassthrough, cpu.FieldModel, "arm64 allows only host-passthrough")
	refuseIf(vcpus.IsTrue(spec.NUMA) && spec.Dedicated != nil && !*spec.Dedicated, cpu.FieldNUMA, needsForNUMA)
	refuseIf(vcpus.IsTrue(spec.Dedicated) && threads > mostDedicatedThreads, cpu.FieldThreads, "dedicated placement allows 2 threads, and 1 on arm64")
	if spec.Cores != nil && spec.Online != nil && spec.Validate() == nil {
		_, err := vcpus.One.With(spec, vcpus.BySockets)
		errs = append(errs, err)
	}

	warnings := vcpus.FlagWarnings(spec)
	if slices.Contains(obsoleteModels, strings.TrimSuffix(model, "-v1")) {
		warnings = append(warnings, cpu.Warning{Field: cpu.FieldModel, Message: model + " is obsolete: by default no node offers it, so the VM is never scheduled"})
	}
	if model == "host" || model == "max" {
		warnings = append(warnings, cpu.Warning{Field: cpu.FieldModel, Message: model + " is taken as a model name that no node offers; use host-passthrough"})
	} else {
		warnings = append(warnings, vcpus.ModelWarnings(spec)...)
	}
	return warnings, errors.Join(errs...)
}

const needsForNUMA = "a NUMA layout needs dedicatedCpuPlacement and hugepages"
