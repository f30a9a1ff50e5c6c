package opennebulaattr

import (
	"slices"
	"strings"
)

// These lists say what the server does with each attribute. They are separated by blanks.
const (
	// resizedNames are what one.vm.resize sets.
	resizedNames = "CPU VCPU MEMORY"
	// fixedNames are what only a new VM could change or lose.
	fixedNames = "VCPU_MAX MEMORY_MAX MEMORY_SLOTS MEMORY_RESIZE_MODE TOPOLOGY/*"
	// keptNames stay on the VM when the user drops them, since no call removes them.
	keptNames = resizedNames + " " + fixedNames + " TOPOLOGY NUMA_NODE OS/UUID"
	// createOnlyNames are read when the VM is created, and never again.
	createOnlyNames = `TOPOLOGY TPM IOMMU MEMORY_ENCRYPTION EMULATOR NIC_DEFAULT HYPERV_OPTIONS SPICE_OPTIONS
		CPU_COST MEMORY_COST DISK_COST TEMPLATE_ID VMID`
	// deviceNames are the lists whose items have calls to attach and detach them.
	deviceNames = "DISK NIC NIC_ALIAS PCI"
	// listNames are arrays however many items they have, so that attaching a
	// second disk does not change the path of the first.
	listNames = deviceNames + " NUMA_NODE SCHED_ACTION SECURITY_GROUP_RULE SNAPSHOT"
	// erasedNames are the sections that one.vm.updateconf erases if they are not sent.
	erasedNames = "OS FEATURES INPUT GRAPHICS VIDEO RAW CPU_MODEL"
	// confNames are all the sections that one.vm.updateconf changes.
	confNames = erasedNames + " BACKUP_CONFIG CONTEXT"
	// firstOnlyNames are the sections whose repetitions a VM discards.
	firstOnlyNames = "CPU_MODEL TOPOLOGY"
	// settingNames count only in a VM's TEMPLATE. In its USER_TEMPLATE they do nothing.
	settingNames = keptNames + " " + createOnlyNames + " " + deviceNames + " " + confNames + " VMGROUP"
)

func isAmong(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

// namesOf returns the attribute and the key that a path lies in, in upper case.
func namesOf(path string) (name, key string) {
	names := strings.SplitN(strings.ToUpper(path)+"//", "/", 4)
	return names[1], names[2]
}
