package opennebulaattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// CPU describes what OpenNebula can do with a [cpu.Spec].
//
// Request is the attribute CPU, which reserves host CPUs and is no count. Online is VCPU. VCPUs is VCPU_MAX if
// there is one, and otherwise VCPU too. Dedicated is the PIN_POLICY CORE or THREAD. NUMA says whether the VM has
// nodes. There is no default model, since a host or a cluster may supply one.
func CPU() cpu.Platform {
	restart, newVM := cpu.Support{Effect: computeattr.PowerCycle}, cpu.Support{Effect: computeattr.Replace}
	platform := cpu.Platform{
		Name: "opennebula",
		Fields: map[cpu.Field]cpu.Support{
			cpu.FieldArch: restart, cpu.FieldModel: restart, cpu.FieldFeatures: restart, cpu.FieldRequest: restart,
			cpu.FieldVCPUs: restart, cpu.FieldOnline: restart, cpu.FieldCores: restart, // A resize works out the cores.
			cpu.FieldSockets: newVM, cpu.FieldThreads: newVM, cpu.FieldDedicated: newVM,
			cpu.FieldNUMA: {Effect: computeattr.Refused},
		},
		Defaults: cpu.Spec{Dedicated: new(false), NUMA: new(false)},
		Forget:   []cpu.Field{cpu.FieldRequest, cpu.FieldNUMA}, // A VM needs CPU, which has no default.
		Derive:   derive,
		Verify:   vcpus.Verifier(verify),
		Refuse:   func(cpu.Input) error { return errNUMA },
	}
	return vcpus.Rehearsed(platform.WithCodec(DecodeCPU, writeCPU), func(base, edited computeattr.Blob) error {
		_, err := EditRequest(base, edited)
		return err
	})
}

const overwritesCPU = "on a pinned VM, OpenNebula overwrites CPU with VCPU"

var (
	errNUMA = cpu.FieldNUMA.Errorf(
		"a VM has NUMA nodes only with pinning, huge pages or a node affinity: set dedicated, or leave numa out")
	errHotplugTopology = cpu.FieldOnline.Errorf(
		"VCPU_MAX excludes TOPOLOGY and NUMA_NODE: with sockets, cores, threads or pinning, all vCPUs are online")
)

// derive leaves a guest without a topology as it is, and completes any other as EncodeCPU does.
func derive(spec cpu.Spec) cpu.Spec {
	switch layout, err := vcpus.One.With(spec, vcpus.ByCores); {
	case err != nil: // Verify says why.
	case vcpus.Value(spec.Dedicated):
		spec.Request, spec.NUMA = new(float64(layout.Online())), new(true)
	case hasTopology(spec):
		spec.Sockets, spec.Cores, spec.Threads = &layout.Sockets, &layout.Cores, &layout.Threads
	}
	return spec
}

func hasTopology(spec cpu.Spec) bool {
	return spec.Sockets != nil || spec.Cores != nil || vcpus.Value(spec.Threads) > 1
}

func hasCounts(spec cpu.Spec) bool {
	return spec.VCPUs != nil || spec.Online != nil || hasTopology(spec)
}

func verify(found *vcpus.Findings, spec cpu.Spec) {
	model, isDedicated := vcpus.Value(spec.Model), vcpus.Value(spec.Dedicated)
	found.RefuseIf(model == cpu.HostModel || model == cpu.Maximum, cpu.FieldModel,
		"OpenNebula has no %s; use host-passthrough or a named model", model)
	found.CheckModelName(model)
	for _, name := range vcpus.Flags(spec) {
		policy := spec.Features[name]
		found.RefuseIf(policy != cpu.Require, cpu.FieldFeatures, "OpenNebula can require %q, but has no policy %q", name, policy)
	}
	found.RefuseIf(spec.Request != nil && *spec.Request == 0, cpu.FieldRequest, "OpenNebula needs CPU above 0")
	effective, err := cpu.Platform{}.Effective(spec)
	online := vcpus.Value(effective.Online)
	if online < vcpus.Value(effective.VCPUs) && (hasTopology(spec) || isDedicated) {
		found.Add(errHotplugTopology)
	}

	found.DoubtNames(spec)
	found.WarnIf(len(spec.Features) > 0 && model == "", cpu.FieldFeatures,
		"without a model, features only choose the host, and do not reach the guest")
	if isDedicated {
		found.WarnIf(spec.NUMA != nil && !*spec.NUMA, cpu.FieldNUMA, "OpenNebula gives every pinned VM NUMA nodes")
		found.WarnIf(err == nil && spec.Request != nil && *spec.Request != float64(online), cpu.FieldRequest, overwritesCPU)
	} else { // This is no error, since a stored template that the VM is made from may supply CPU.
		found.WarnIf(spec.Request == nil && hasCounts(spec), cpu.FieldRequest, "a VM needs CPU above 0: the host CPUs to reserve")
	}
}
