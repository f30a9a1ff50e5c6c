package nodeinfo

import (
	"regexp"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// hypervisorOption matches the switches that a guest sets like flags, but that no
// host lists: Hyper-V and KVM enlightenments, Proxmox's nesting, and QEMU's ARM properties.
var hypervisorOption = regexp.MustCompile(`^(hv[-_].+|kvm[-_].+|kvmclock|nested-virt|pmu|pauth|sve[0-9]+)$`)

// emulatedByKVM are flags that a guest can get although the silicon lacks them.
var emulatedByKVM = []string{"arat", "arch-capabilities", "hypervisor", "tsc-deadline", "tsc_adjust", "virt-ssbd", "x2apic"}

const findOut = "check that on the host or, for libvirt, supply its domain capabilities and a CPU map that has its model"

// offered says whether the guest can be given a flag.
func (c checker) offered(flag string) presence {
	state := c.host.presenceOf(flag)
	describesSilicon := !c.host.describesHypervisor() && len(c.host.Models) == 0
	mayBeEmulated := describesSilicon && slices.Contains(emulatedByKVM, flag)
	mayBeAdded := state == absent && (mayBeEmulated || hypervisorOption.MatchString(flag))
	if !c.isNative || mayBeAdded {
		return undetermined
	}
	return state
}

func (c checker) checkFlag(flag string) Finding {
	policy, state := c.spec.Features[flag], c.offered(flag)
	// Only the host's own list can break a forbid, whatever the hypervisor adds.
	hostLacks := c.isNative && c.host.presenceOf(flag) == absent
	mayBreakForbid := policy == cpu.Forbid && !hostLacks
	switch {
	case state == absent && c.isUnknownToMap(flag):
		found := warn(CodeFeatureUnknown, "neither the host nor the CPU map has a flag named %s; check its spelling", flag)
		if policy == cpu.Require {
			found.Severity = SeverityError
		}
		return found
	case policy == cpu.Require && state == absent:
		return fail(CodeFeatureMissing, "this host does not offer the required flag %s; make it optional, or use another host", flag)
	case policy == cpu.Forbid && state == present:
		return fail(CodeFeatureForbidden, "this host has the forbidden flag %s; to hide it, use the policy disable", flag)
	case state == undetermined && (policy == cpu.Require || mayBreakForbid):
		return doubt(CodeFeatureUnverified, "whether it offers the flag %s; "+findOut, flag)
	}
	return passed
}

func (c checker) isUnknownToMap(flag string) bool {
	_, isInMap := orZero(c.host.CPUMap).migratable[flag]
	return c.host.CPUMap != nil && c.isX86() && !isInMap && !contains(c.host.AbsentFeatures, flag)
}

// needsTopoext reports whether a guest with so many threads sees them only through that flag.
func (c checker) needsTopoext(threads int) bool {
	isAMD := c.host.Vendor == "AMD" || c.host.Vendor == "Hygon"
	return isAMD && c.isNative && threads > 1
}

func (c checker) checkThreads() Finding {
	turnsOn := []cpu.Policy{cpu.Require, cpu.Force, cpu.Optional}
	if c.needsTopoext(orZero(c.spec.Threads)) && !slices.Contains(turnsOn, c.spec.Features[topoext]) {
		return warn(CodeTopoextMissing, "on an AMD host a guest takes its threads for cores; require the flag topoext")
	}
	return passed
}
