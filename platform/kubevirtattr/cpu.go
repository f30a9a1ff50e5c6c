package kubevirtattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// cpuPaths says where a document keeps each field. VCPUs and Online follow from the other counts.
var cpuPaths = map[cpu.Field]string{
	cpu.FieldArch: archPath, cpu.FieldModel: modelPath, cpu.FieldFeatures: featuresPath, cpu.FieldDedicated: dedicatedPath,
	cpu.FieldSockets: socketsPath, cpu.FieldCores: coresPath, cpu.FieldThreads: threadsPath, cpu.FieldVCPUs: "", cpu.FieldOnline: "",
	cpu.FieldNUMA: parentOf(numaPath), cpu.FieldLimit: cpuLimitPath, cpu.FieldRequest: cpuRequestPath,
}

// CPU describes what the flavor can do with a [cpu.Spec].
//
// Sockets is maxSockets if there is one, and Online then counts the vCPUs of the running sockets. Limit and
// Request are those of domain.resources. NUMA is guestMappingPassthrough. The default model is host-model, or
// host-passthrough on ARM; a cluster may be set up with another.
func (f Flavor) CPU() cpu.Platform {
	platform := cpu.Platform{
		Name:   string(KubeVirt),
		Fields: map[cpu.Field]cpu.Support{},
		Defaults: cpu.Spec{
			Model: new(cpu.HostModel), Sockets: new(1), Cores: new(1), Threads: new(1), NUMA: new(false), Dedicated: new(false),
		},
		Forget: []cpu.Field{cpu.FieldArch}, // The cluster would write one in again.
		Derive: f.derive,
		Verify: vcpus.Verifier(verifyCPU),
	}
	if f == Harvester {
		platform.Name = string(f)
		platform.Forget = append(platform.Forget, cpu.FieldRequest) // The webhook derives one.
	}
	for field := range cpuPaths {
		platform.Fields[field] = cpu.Support{Effect: computeattr.PowerCycle}
	}
	return vcpus.Rehearsed(platform.WithCodec(f.DecodeCPU, f.writeCPU), nil)
}

// goArches maps libvirt's names of architectures to Go's, which KubeVirt uses.
var goArches = map[string]string{"x86_64": "amd64", "aarch64": "arm64", "s390x": "s390x"}

// obsoleteModels get no node label by default, nor do their -v1 forms.
var obsoleteModels = strings.Fields(vcpus.OldModels + " Conroe Opteron_G1 Opteron_G2 n270 pentiumpro")

func isARM(spec cpu.Spec) bool { return vcpus.Value(spec.Arch) == "aarch64" }

// growth follows each flavor's own habit for a bare number of vCPUs, unless the VM already has another.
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

const needsForNUMA = "a NUMA layout needs dedicatedCpuPlacement and hugepages"

func verifyCPU(found *vcpus.Findings, spec cpu.Spec) {
	model, isDedicated, mostThreads := vcpus.Value(spec.Model), vcpus.Value(spec.Dedicated), 2
	if isARM(spec) {
		mostThreads = 1
		found.RefuseIf(model != "" && model != cpu.HostPassthrough, cpu.FieldModel, "arm64 allows only host-passthrough")
	}
	found.RefuseIf(spec.Arch != nil && goArches[*spec.Arch] == "", cpu.FieldArch, "KubeVirt runs only x86_64, aarch64 and s390x")
	found.RefuseIf(model == cpu.Maximum, cpu.FieldModel, "KubeVirt has no maximum; use host-passthrough or another model")
	found.RefuseIf(vcpus.Value(spec.NUMA) && spec.Dedicated != nil && !isDedicated, cpu.FieldNUMA, needsForNUMA)
	found.RefuseIf(isDedicated && vcpus.Value(spec.Threads) > mostThreads, cpu.FieldThreads,
		"dedicated placement allows 2 threads, and 1 on arm64")
	if spec.Cores != nil && spec.Online != nil && spec.Validate() == nil {
		_, err := vcpus.One.With(spec, vcpus.BySockets)
		found.Add(err)
	}
	found.DoubtNames(spec)
	found.WarnIf(slices.Contains(obsoleteModels, strings.TrimSuffix(model, "-v1")), cpu.FieldModel,
		"%s is obsolete: by default no node offers it, so the VM is never scheduled", model)
}
