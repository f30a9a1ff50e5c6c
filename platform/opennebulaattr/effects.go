package opennebulaattr

import (
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
)

const contextSection = "CONTEXT"

// resizedNames are what one.vm.resize sets.
const resizedNames = "CPU VCPU MEMORY"

// updatableKeys are what one.vm.updateconf reads, apart from CONTEXT. It ignores
// any other key without a word.
var updatableKeys = map[string]string{
	"OS":        "ARCH MACHINE KERNEL INITRD BOOTLOADER BOOT KERNEL_CMD ROOT SD_DISK_BUS UUID FIRMWARE FIRMWARE_FORMAT",
	"FEATURES":  "ACPI PAE APIC LOCALTIME HYPERV GUEST_AGENT VIRTIO_SCSI_QUEUES VIRTIO_BLK_QUEUES IOTHREADS",
	"INPUT":     "TYPE BUS",
	"GRAPHICS":  "TYPE LISTEN PASSWD KEYMAP COMMAND",
	"VIDEO":     "TYPE IOMMU ATS VRAM RESOLUTION",
	"RAW":       "TYPE DATA DATA_VMX VALIDATE",
	"CPU_MODEL": "MODEL FEATURES",
}

// effectRules say what each change needs. The request follows from them.
func effectRules() []rule {
	rules := slices.Concat(
		preset.Each("", resizedNames, rule{Effect: computeattr.PowerCycle}),
		[]rule{{Path: "/TOPOLOGY", Effect: computeattr.Refused, Advice: "no call gives a VM a topology: replace the VM"}},
		preset.Each("", fixedNames, rule{Effect: computeattr.Replace}),
		[]rule{
			{Path: "/TOPOLOGY/CORES", EffectOf: when(resizeSetsCores, computeattr.PowerCycle),
				Advice: "the cores change only with VCPU, by which a resize works them out: change both, or replace the VM"},
			{Path: "/NUMA_NODE", EffectOf: nodeEffect,
				Advice: "no call adds or removes a NUMA node, and the server makes those of an unpinned VM: undo the change, or replace the VM"},
			{Path: "/" + contextSection, EffectOf: when(contextTakes, computeattr.Live),
				Advice: "one.vm.updateconf cannot remove CONTEXT, nor change its TARGET, DISK_ID or ETHn keys: change the NIC, or replace the VM"},
		},
	)
	for _, name := range slices.Sorted(maps.Keys(updatableKeys)) {
		rules = append(rules, rule{Path: "/" + name, EffectOf: when(sectionTakes, computeattr.PowerCycle),
			Advice: "of " + name + ", one.vm.updateconf changes only " + updatableKeys[name] + ": undo the change, or replace the VM"})
	}
	return rules
}

// when gives an effect to the changes that a call can carry, and refuses the rest.
func when(carries func(computeattr.Transition) bool, effect computeattr.Effect) func(computeattr.Transition) computeattr.Effect {
	return func(t computeattr.Transition) computeattr.Effect {
		if carries(t) {
			return effect
		}
		return computeattr.Refused
	}
}

// namesOf returns the attribute and the key that a path lies in, in upper case.
func namesOf(path string) (name, key string) {
	names := strings.SplitN(strings.ToUpper(path)+"//", "/", 4)
	return names[1], names[2]
}

func sectionTakes(t computeattr.Transition) bool {
	name, key := namesOf(t.Path)
	return key == "" || slices.Contains(strings.Fields(updatableKeys[name]), key) || lookup(t.Input.Remote, name).Kind() == computeattr.Absent
}

func contextTakes(t computeattr.Transition) bool {
	_, key := namesOf(t.Path)
	if key == "" {
		return t.New.Kind() == computeattr.Object // one that is left out stays
	}
	nic, isNIC := strings.CutPrefix(key, "ETH")
	return key != "TARGET" && key != "DISK_ID" && (!isNIC || nic == "" || !startsWithDigit(nic))
}
