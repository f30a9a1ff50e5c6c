package opennebulaattr

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// CPU describes what OpenNebula can do with a [cpu.Spec].
//
// Request is the attribute CPU, which reserves host CPUs and is no count. Online
// is VCPU. VCPUs is VCPU_MAX if there is one, and otherwise VCPU too. Dedicated
// is the PIN_POLICY CORE or THREAD. NUMA says whether the VM has nodes, which
// pinning, huge pages or a node affinity give it. There is no default model,
// since a host or a cluster may supply one.
func CPU() cpu.Platform {
	powerCycle := cpu.Support{Effect: computeattr.PowerCycle}
	newVM := cpu.Support{Effect: computeattr.Replace}
	platform := cpu.Platform{
		Name: "opennebula",
		Fields: map[cpu.Field]cpu.Support{
			cpu.FieldArch:      powerCycle,
			cpu.FieldModel:     powerCycle,
			cpu.FieldFeatures:  powerCycle,
			cpu.FieldSockets:   newVM,
			cpu.FieldCores:     powerCycle, // a resize recomputes it
			cpu.FieldThreads:   newVM,
			cpu.FieldVCPUs:     powerCycle,
			cpu.FieldOnline:    powerCycle,
			cpu.FieldRequest:   powerCycle,
			cpu.FieldDedicated: newVM,
			cpu.FieldNUMA:      {Effect: computeattr.Refused}, // it follows from the pinning
		},
		Defaults: cpu.Spec{Dedicated: new(false), NUMA: new(false)},
		Forget:   []cpu.Field{cpu.FieldRequest, cpu.FieldNUMA}, // a VM needs CPU, which has no default
		Derive:   derive,
		Verify:   vcpus.Verifier(verify),
		Refuse:   func(cpu.Input) error { return errNUMA },
	}
	return vcpus.Rehearsed(platform.WithCodec(DecodeCPU, writeCPU), func(base, edited computeattr.Blob) error {
		_, err := EditRequest(base, edited)
		return err
	})
}

var (
	errNUMA            = cpu.FieldNUMA.Errorf("OpenNebula gives NUMA nodes only to a VM with pinning, huge pages or a node affinity: set dedicated, or leave numa out")
	errHotplugTopology = cpu.FieldOnline.Errorf("TOPOLOGY and VCPU_MAX exclude each other: with sockets, cores, threads or pinning, all vCPUs are online")
)

// derive leaves a guest without a topology as it is, and completes any other as
// EncodeCPU does.
func derive(spec cpu.Spec) cpu.Spec {
	layout, err := vcpus.One.With(spec, vcpus.ByCores)
	if err != nil {
		return spec // Verify says why
	}
	if vcpus.Value(spec.Dedicated) {
		spec.Request = new(float64(layout.Online())) // the server overwrites it
		spec.NUMA = new(true)
	} else if hasTopology(spec) {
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
	found.RefuseIf(model == cpu.HostModel || model == cpu.Maximum, cpu.FieldModel, "OpenNebula has no %s; use host-passthrough or a named model", model)
	found.CheckModelName(model)
	for _, name := range vcpus.Flags(spec) {
		found.RefuseIf(spec.Features[name] != cpu.Require, cpu.FieldFeatures, "OpenNebula can require %q, but has no policy %q", name, spec.Features[name])
	}
	found.RefuseIf(spec.Request != nil && *spec.Request == 0, cpu.FieldRequest, "OpenNebula needs CPU above 0")
	effective, err := cpu.Platform{}.Effective(spec)
	online := vcpus.Value(effective.Online)
	if online < vcpus.Value(effective.VCPUs) && (hasTopology(spec) || isDedicated) {
		found.Add(errHotplugTopology)
	}

	found.DoubtFlags(spec)
	misspellsPassthrough := model != cpu.HostPassthrough && isAmong(strings.ToLower(model), "host max "+cpu.HostPassthrough)
	found.WarnIf(misspellsPassthrough, cpu.FieldModel, "only the exact text host-passthrough passes the host's CPU through; anything else is taken as a libvirt model name")
	if !misspellsPassthrough {
		found.DoubtModel(spec)
	}
	found.WarnIf(len(spec.Features) > 0 && model == "", cpu.FieldFeatures, "without a model, features only choose the host, and do not reach the guest")
	if isDedicated {
		found.WarnIf(spec.NUMA != nil && !*spec.NUMA, cpu.FieldNUMA, "OpenNebula gives every pinned VM NUMA nodes")
		found.WarnIf(err == nil && spec.Request != nil && *spec.Request != float64(online), cpu.FieldRequest, "on a pinned VM, OpenNebula overwrites CPU with VCPU")
	} else { // This is no error, since a stored template that the VM is made from may supply CPU.
		found.WarnIf(spec.Request == nil && hasCounts(spec), cpu.FieldRequest, "CPU is missing: a VM needs CPU above 0 (the host CPUs to reserve), and VCPU does not supply it")
	}
}

// pinPolicy is TOPOLOGY/PIN_POLICY as the server understands it.
type pinPolicy string

const (
	pinNone   pinPolicy = "NONE"
	pinCore   pinPolicy = "CORE"
	pinThread pinPolicy = "THREAD"
	pinShared pinPolicy = "SHARED"
)

func pinPolicyOf(value computeattr.Value) pinPolicy {
	if policy := pinPolicy(strings.ToUpper(trimmed(value))); policy.isDedicated() || policy == pinShared {
		return policy
	}
	return pinNone
}

func (p pinPolicy) isDedicated() bool { return p == pinCore || p == pinThread }
