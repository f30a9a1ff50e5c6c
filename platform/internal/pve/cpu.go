package pve

import (
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// CPU describes Proxmox's guest CPU under the given platform name.
func CPU(name string) cpu.Platform {
	pending := cpu.Support{Effect: computeattr.PowerCycle}
	count := cpu.Support{Min: 1, Effect: computeattr.PowerCycle}
	return cpu.Platform{
		Name: name,
		Fields: map[cpu.Field]cpu.Support{
			cpu.FieldArch:     pending,
			cpu.FieldModel:    pending,
			cpu.FieldFeatures: pending,
			cpu.FieldSockets:  count,
			cpu.FieldCores:    count,
			cpu.FieldVCPUs:    count,
			cpu.FieldOnline:   count, // live only where hotplug lists cpu, which by default it does not
			cpu.FieldNUMA:     pending,
			cpu.FieldShares:   {Min: 1, Max: 262144},
			cpu.FieldLimit:    {Max: 128},
			cpu.FieldAffinity: pending,
		},
		// No default for shares: it is 100 or 1024, by the host's cgroup version.
		Defaults: cpu.Spec{
			Arch: new("x86_64"), Model: new("kvm64"), Sockets: new(1), Cores: new(1), Threads: new(1), NUMA: new(false),
		},
		Derive: derive,
		Verify: vcpus.Verifier(verify),
		Refuse: refuseFlagsWithoutModel,
	}
}

func defaultModel(arch string) string {
	if arch == "aarch64" {
		return cpu.HostPassthrough
	}
	return "kvm64"
}

func derive(spec cpu.Spec) cpu.Spec {
	if spec.Arch != nil && spec.Model == nil {
		spec.Model = new(defaultModel(*spec.Arch))
	}
	// Proxmox has no key for the maximum. With no other hint it is one socket, as in the web wizard.
	return vcpus.Spread(spec, vcpus.ByCores)
}

var errFlagsNeedModel = cpu.FieldFeatures.Errorf("flags need a model on Proxmox: set model too")

func refuseFlagsWithoutModel(in cpu.Input) error {
	if len(in.Config.Features) > 0 && in.Config.Model == nil && in.Remote.Model == nil {
		return errFlagsNeedModel
	}
	return nil
}

// Proxmox has its own names for two of libvirt's modes.
var (
	typeOfMode = map[string]string{cpu.HostPassthrough: "host", cpu.Maximum: "max"}
	modeOfType = map[string]string{"host": cpu.HostPassthrough, "max": cpu.Maximum}
)

// These are the names that qemu-server 9.2 has. vmFlags are those allowed outside a custom model.
var (
	vmFlags   = strings.Fields("aes amd-no-ssb amd-ssbd hv-evmcs hv-tlbflush ibpb md-clear nested-virt pcid pdpe1gb spec-ctrl ssbd virt-ssbd")
	x86Models = strings.Fields(vcpus.X86Models + " ClearwaterForest x86-64-v2 x86-64-v2-AES x86-64-v3 x86-64-v4")
	armModels = strings.Fields(`a64fx cortex-a35 cortex-a53 cortex-a55 cortex-a57 cortex-a710 cortex-a72 cortex-a76
		neoverse-n1 neoverse-n2 neoverse-v1`)
	modelVariant = regexp.MustCompile(`(-noTSX)?(-IBRS|-IBPB)?(-v\d+)?$`)
)

func isAmongModels(model string, families []string) bool {
	return slices.Contains(families, model) || slices.Contains(families, modelVariant.ReplaceAllString(model, ""))
}

// maxWeightV2 is what a cgroup v2 host clamps cpuunits to.
const maxWeightV2 = 10000

func verify(found *vcpus.Findings, spec cpu.Spec) {
	arch, model, shares := vcpus.Value(spec.Arch), vcpus.Value(spec.Model), vcpus.Value(spec.Shares)
	isARM := arch == "aarch64"
	found.RefuseIf(arch != "" && arch != "x86_64" && !isARM, cpu.FieldArch, "Proxmox runs x86_64 and aarch64 guests, not %q", arch)
	found.RefuseIf(model == cpu.HostModel, cpu.FieldModel, "Proxmox has no host-model; use host-passthrough or a named model")
	// It would read back as the other name, and never converge.
	found.RefuseIf(modeOfType[model] != "", cpu.FieldModel, "write Proxmox's %q as %q", model, modeOfType[model])
	found.CheckModelName(model)
	isCustom := strings.HasPrefix(model, "custom-") && model != "custom-"
	isMode := vcpus.IsMode(model) || modeOfType[model] != ""
	if pvecpu.IsModelName(model) && !isCustom && !isMode {
		isForARM := isAmongModels(model, armModels)
		isKnown := isForARM || isAmongModels(model, x86Models)
		found.WarnIf(!isKnown, cpu.FieldModel, "%q is no known Proxmox model (case matters); a newer server may have it", model)
		found.WarnIf(isKnown && arch != "" && isForARM != isARM, cpu.FieldModel, "%q is no model for %s", model, arch)
	}
	for _, name := range vcpus.Flags(spec) {
		policy, isKnown := spec.Features[name], slices.Contains(vmFlags, name)
		isOnOrOff := policy == cpu.Require || policy == cpu.Disable
		found.RefuseIf(!isOnOrOff, cpu.FieldFeatures, "Proxmox can require or disable %q, but has no policy %q", name, policy)
		found.WarnIf(!isKnown, cpu.FieldFeatures, "Proxmox is not known to allow %q on a VM; a custom model can set any flag", name)
		found.WarnIf(isKnown && isARM, cpu.FieldFeatures, "Proxmox is not known to offer %q on aarch64", name)
	}
	found.WarnIf(shares > maxWeightV2, cpu.FieldShares, "a cgroup v2 host stores %d as %d", shares, maxWeightV2)
}
