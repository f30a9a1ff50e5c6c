package pve

import (
	"errors"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// maxWeightV2 is what a cgroup v2 host clamps cpuunits to.
const maxWeightV2 = 10000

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
		Defaults: cpu.Spec{Arch: new("x86_64"), Model: new(defaultModel("")), Sockets: new(1), Cores: new(1), Threads: new(1), NUMA: new(false)},
		Derive:   derive,
		Verify:   verify,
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
	return spreadVCPUs(spec)
}

// spreadVCPUs completes the topology from the maximum, for which Proxmox has no
// key. With no other hint it uses one socket, as the web wizard does.
func spreadVCPUs(spec cpu.Spec) cpu.Spec {
	switch {
	case spec.VCPUs == nil:
	case spec.Sockets == nil && spec.Cores == nil:
		spec.Sockets, spec.Cores = new(1), new(*spec.VCPUs)
	case spec.Cores == nil && divides(*spec.Sockets, *spec.VCPUs):
		spec.Cores = new(*spec.VCPUs / *spec.Sockets)
	case spec.Sockets == nil && divides(*spec.Cores, *spec.VCPUs):
		spec.Sockets = new(*spec.VCPUs / *spec.Cores)
	}
	return spec
}

func divides(part, total int) bool { return part > 0 && total%part == 0 }

func verify(spec cpu.Spec) ([]cpu.Warning, error) {
	var warnings []cpu.Warning
	var errs []error
	warn := func(field cpu.Field, format string, args ...any) {
		warnings = append(warnings, vcpus.Warn(field, format, args...))
	}
	refuse := func(field cpu.Field, format string, args ...any) {
		errs = append(errs, vcpus.Refuse(field, format, args...))
	}

	if spec.Arch != nil && *spec.Arch != "x86_64" && *spec.Arch != "aarch64" {
		refuse(cpu.FieldArch, "Proxmox runs x86_64 and aarch64 guests, not %q", *spec.Arch)
	}
	if spec.Model != nil && *spec.Model != "" {
		switch model := *spec.Model; {
		case model == cpu.HostModel:
			refuse(cpu.FieldModel, "Proxmox has no host-model; use host-passthrough or a named model")
		case modelOf(model) != model: // it would read back as the other name, and never converge
			refuse(cpu.FieldModel, "write Proxmox's %q as %q", model, modelOf(model))
		case !IsModelName(model):
			errs = append(errs, vcpus.CheckModelName(model))
		case !isKnownModel(cpuType(model)):
			warn(cpu.FieldModel, "%q is not a Proxmox model that this library knows (case matters); a newer server may have it", model)
		case spec.Arch != nil && !fitsArch(cpuType(model), *spec.Arch):
			warn(cpu.FieldModel, "%q is no model for %s", model, *spec.Arch)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Features)) {
		switch policy := spec.Features[name]; {
		case policy != cpu.Require && policy != cpu.Disable:
			refuse(cpu.FieldFeatures, "Proxmox can require or disable %q, but has no policy %q", name, policy)
		case !isVMFlag(flagOf(name)):
			warn(cpu.FieldFeatures, "%q is not a flag that Proxmox is known to allow on a VM; a custom model can set any flag", name)
		case spec.Arch != nil && *spec.Arch == "aarch64":
			warn(cpu.FieldFeatures, "Proxmox is not known to offer %q on aarch64", name)
		}
	}
	if spec.Shares != nil && *spec.Shares > maxWeightV2 {
		warn(cpu.FieldShares, "a cgroup v2 host stores %d as %d", *spec.Shares, maxWeightV2)
	}
	return warnings, errors.Join(errs...)
}
