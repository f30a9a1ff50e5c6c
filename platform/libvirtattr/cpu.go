package libvirtattr

import (
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// CPU returns what libvirt's QEMU driver can do with a [cpu.Spec]: every field
// but Request and Dedicated.
//
// Live means that libvirt has a call that changes a running domain, such as
// setvcpus, schedinfo or vcpupin. Defining the domain again does not make it.
func CPU() cpu.Platform {
	restart := cpu.Support{Effect: computeattr.PowerCycle}
	return cpu.Platform{
		Name: "libvirt",
		Fields: map[cpu.Field]cpu.Support{
			cpu.FieldArch: restart, cpu.FieldModel: restart, cpu.FieldFeatures: restart,
			cpu.FieldSockets: restart, cpu.FieldDies: restart, cpu.FieldClusters: restart,
			cpu.FieldCores: restart, cpu.FieldThreads: restart, cpu.FieldVCPUs: restart,
			cpu.FieldNUMA: restart, cpu.FieldAffinity: restart,
			cpu.FieldOnline: {},
			cpu.FieldShares: {Min: 1, Max: 262144},
			cpu.FieldLimit:  {Min: float64(minQuota) / maxPeriod},
			cpu.FieldPins:   {},
		},
		Defaults: cpu.Spec{VCPUs: new(1)},
		Codec:    cpu.Codec{Decode: DecodeCPU, Encode: EncodeCPU, Apply: ApplyCPU},
		Derive:   derive,
		Verify:   verify,
	}
}

func derive(spec cpu.Spec) cpu.Spec {
	// The QEMU driver writes this into a definition that has no model, so a
	// reset has to accept it.
	if spec.Model == nil && valueOf(spec.Arch) == "x86_64" {
		spec.Model = new("qemu64")
	}
	if layout := (topology{}).with(spec); len(layout) > 0 {
		spec.VCPUs = new(layout.complete(valueOf(spec.VCPUs), valueOf(spec.Online)))
		layout[cpu.FieldDies] = max(layout[cpu.FieldDies], 1)
		layout.store(&spec)
	}
	return spec
}

func verify(spec cpu.Spec) ([]cpu.Warning, error) {
	var problems []error
	if spec.Model != nil && *spec.Model == "" && len(spec.Features) > 0 {
		problems = append(problems, errFeaturesNeedModel())
	}
	for _, name := range vcpus.ProxmoxFlags(spec) {
		problems = append(problems, vcpus.Refuse(cpu.FieldFeatures,
			"%q is no CPU flag in libvirt: nesting is vmx or svm, and Hyper-V options are under <features><hyperv>", name))
	}
	if limit := valueOf(spec.Limit); limit >= float64(minQuota)/maxPeriod {
		if _, _, ok := bandwidthFor(limit, defaultPeriod); !ok {
			problems = append(problems, vcpus.Refuse(cpu.FieldLimit, "no quota and period give exactly %v; use at most six decimals", limit))
		}
	}
	return warnings(spec), errors.Join(problems...)
}

func warnings(spec cpu.Spec) []cpu.Warning {
	var all []cpu.Warning
	warn := func(field cpu.Field, format string, args ...any) {
		all = append(all, vcpus.Warn(field, format, args...))
	}
	if arch := valueOf(spec.Arch); arch != "" && !slices.Contains(knownArchs, arch) {
		warn(cpu.FieldArch, "%q is not an architecture that libvirt is known to have", arch)
	}
	all = append(all, vcpus.ModelWarnings(spec)...)
	if valueOf(spec.Clusters) > 1 {
		warn(cpu.FieldClusters, "libvirt before 10.1 drops clusters without an error")
	}
	switch shares := valueOf(spec.Shares); {
	case shares == 1:
		warn(cpu.FieldShares, "libvirt 9.0 and hosts with cgroup v1 refuse 1")
	case shares > 10000:
		warn(cpu.FieldShares, "hosts with cgroup v2 take at most 10000")
	}
	return all
}

func errFeaturesNeedModel() error {
	return vcpus.Refuse(cpu.FieldFeatures, "<feature> needs a model: set one, such as host-model, or remove the features")
}

// knownArchs grows with libvirt, so it only ever causes a warning.
var knownArchs = strings.Fields(`aarch64 alpha armv6l armv7b armv7l cris i686 ia64 lm32 loongarch64 m68k
		microblaze microblazeel mips mips64 mips64el mipsel openrisc parisc parisc64 ppc ppc64 ppc64le ppcemb
		ppcle riscv32 riscv64 s390 s390x sh4 sh4eb sparc sparc64 unicore32 x86_64 xtensa xtensaeb`)
