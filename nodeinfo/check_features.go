package nodeinfo

import (
	"maps"
	"regexp"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// hypervisorOption matches the switches that a guest sets like flags, but that
// no list of a host's CPU flags has: Hyper-V and KVM enlightenments, Proxmox's
// nesting, and QEMU's ARM properties.
var hypervisorOption = regexp.MustCompile(`^(hv[-_].+|kvm[-_].+|kvmclock|nested-virt|pmu|pauth|sve[0-9]+)$`)

// emulatedByKVM are flags that a guest can get although the silicon lacks them.
var emulatedByKVM = []string{"arat", "arch-capabilities", "hypervisor", "tsc-deadline", "tsc_adjust", "virt-ssbd", "x2apic"}

// listed returns what the host's data says of a flag, which is nothing for a guest of another family.
func (c *checker) listed(flag string) presence {
	if !c.isNative {
		return undetermined
	}
	return c.host.presenceOf(flag)
}

// offered says whether a guest can be given the flag.
func (c *checker) offered(flag string) presence {
	if state := c.listed(flag); state != absent {
		return state
	}
	describesSilicon := !c.host.describesHypervisor() && len(c.host.Models) == 0
	mayBeEmulated := describesSilicon && slices.Contains(emulatedByKVM, flag)
	if mayBeEmulated || hypervisorOption.MatchString(flag) {
		return undetermined
	}
	return absent
}

func (c *checker) checkFeatures() {
	for _, flag := range slices.Sorted(maps.Keys(c.spec.Features)) {
		policy, state := c.spec.Features[flag], c.offered(flag)
		// Only the host's own list can break a forbid, whatever the hypervisor adds.
		mayBreakForbid := policy == cpu.Forbid && c.listed(flag) != absent
		switch {
		case state == absent && c.isUnknownToMap(flag):
			severity := SeverityWarning
			if policy == cpu.Require {
				severity = SeverityError
			}
			c.report(severity, CodeFeatureUnknown, cpu.FieldFeatures,
				"neither the host nor the CPU map has a flag named %s; check its spelling", flag)
		case policy == cpu.Require && state == absent:
			c.report(SeverityError, CodeFeatureMissing, cpu.FieldFeatures,
				"this host does not offer the required flag %s; make it optional, remove it, or use another host", flag)
		case policy == cpu.Forbid && state == present:
			c.report(SeverityError, CodeFeatureForbidden, cpu.FieldFeatures,
				"this host has the forbidden flag %s; to hide it from the guest, use the policy disable", flag)
		case state == undetermined && (policy == cpu.Require || mayBreakForbid):
			c.report(SeverityUnverified, CodeFeatureUnverified, cpu.FieldFeatures,
				"the host's data does not say whether it offers the flag %s; %s", flag, c.remedy(flag))
		}
	}
	turnsOn := []cpu.Policy{cpu.Require, cpu.Force, cpu.Optional}
	if c.hasAMDThreads() && !slices.Contains(turnsOn, c.spec.Features[topoext]) {
		c.report(SeverityWarning, CodeTopoextMissing, cpu.FieldThreads,
			"on an AMD host a guest without the flag topoext takes its threads for cores; require the flag, or use one thread")
	}
}

func (c *checker) isUnknownToMap(flag string) bool {
	if c.host.CPUMap == nil || !c.isX86 {
		return false
	}
	_, isInMap := c.host.CPUMap.migratable[flag]
	return !isInMap && !contains(c.host.AbsentFeatures, flag)
}

// remedy says how to find out about a flag that the host's data leaves open.
func (c *checker) remedy(flag string) string {
	switch {
	case !c.isNative || !c.isX86 || hypervisorOption.MatchString(flag):
		return "check that on the host"
	case c.host.FeaturesComplete:
		return "KVM can emulate it, so supply the host's domain capabilities to check"
	case c.host.CPUMap != nil:
		return "the CPU map lacks the host's model, so supply a newer map or the expanded CPU"
	}
	return "check that on the host or, for libvirt, supply its CPU map or expanded CPU"
}

// hasAMDThreads reports whether the guest needs topoext to see its topology.
func (c *checker) hasAMDThreads() bool {
	isAMD := c.host.Vendor == "AMD" || c.host.Vendor == "Hygon"
	return isAMD && c.isNative && orZero(c.spec.Threads) > 1
}
