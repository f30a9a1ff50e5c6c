package opennebulaattr

import (
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/scalar"
)

const (
	// resizedNames are what one.vm.resize sets.
	resizedNames = "CPU VCPU MEMORY"
	// fixedNames are what only a new VM could change or lose.
	fixedNames = "VCPU_MAX MEMORY_MAX MEMORY_SLOTS MEMORY_RESIZE_MODE TOPOLOGY/*"
	// createOnlyNames are read on create. Later, they would be stored as user attributes, to no effect.
	createOnlyNames = "TPM IOMMU MEMORY_ENCRYPTION EMULATOR NIC_DEFAULT CPU_COST MEMORY_COST DISK_COST TEMPLATE_ID VMID"
)

// effectRules say what each change needs, or why no call can make it. The request follows from them.
func effectRules() []rule {
	return slices.Concat(
		[]rule{{Path: "", KeepDrift: true}},
		preset.Each("", resizedNames, rule{Effect: computeattr.PowerCycle, Refuse: refuseResize}),
		preset.Each("", createOnlyNames+" TOPOLOGY", rule{
			Effect: computeattr.Refused, Advice: "OpenNebula reads this only when it creates a VM: undo the change, or replace the VM",
		}),
		preset.Each("", fixedNames, rule{Effect: computeattr.Replace}),
		preset.Each("", strings.Join(erasedSections, " "), rule{Effect: computeattr.PowerCycle, Refuse: refuseSection}),
		[]rule{
			{Path: "/" + backupSection, Refuse: refuseSection},
			{Path: "/" + contextSection, Refuse: refuseContext},
			{Path: "/TOPOLOGY/CORES", Effect: computeattr.PowerCycle, Refuse: refuseCores},
			{Path: "/NUMA_NODE", EffectOf: nodeEffect,
				Advice: "no call adds or removes a NUMA node, and the server makes those of an unpinned VM: undo the change, or replace the VM"},
			{Path: "/DISK/*/SIZE", Refuse: refuseShrinking},
		},
	)
}

// namesOf returns the attribute and the key that a path lies in, in upper case.
func namesOf(path string) (name, key string) {
	names := strings.SplitN(strings.ToUpper(path)+"//", "/", 4)
	return names[1], names[2]
}

func refuseShrinking(t computeattr.Transition) error {
	if whole(t.New) == 0 || whole(t.New) >= whole(t.Old) {
		return nil
	}
	disk := t.Parent()
	for _, key := range []string{"IMAGE", "IMAGE_ID"} {
		if image := lookup(disk.New, key); !scalar.IsBlank(image) && image.Text() != lookup(disk.Old, key).Text() {
			return nil // it is another disk
		}
	}
	return errors.New("one.vm.diskresize only grows a disk: give the size that it has, or replace the VM")
}
