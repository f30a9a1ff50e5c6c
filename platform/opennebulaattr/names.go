package opennebulaattr

import (
	"strings"
)

// These lists say what the server does with each attribute. A star stands for any key or item.
const (
	// one.vm.resize sets these.
	resizedNames = "CPU VCPU MEMORY"
	// Only a new VM could change or lose these.
	fixedNames = "VCPU_MAX MEMORY_MAX MEMORY_SLOTS MEMORY_RESIZE_MODE TOPOLOGY/*"
	// No call removes these.
	keptNames = resizedNames + " " + fixedNames + " TOPOLOGY NUMA_NODE OS/UUID"
	// These are read only when the VM is created.
	createOnlyNames = `TOPOLOGY TPM IOMMU MEMORY_ENCRYPTION EMULATOR NIC_DEFAULT HYPERV_OPTIONS SPICE_OPTIONS
		CPU_COST MEMORY_COST DISK_COST TEMPLATE_ID VMID`
	// These have calls to attach and detach an item.
	deviceNames = "DISK NIC NIC_ALIAS PCI"
	// These are always arrays, so that a second disk does not change the path of the first.
	listNames = deviceNames + " NUMA_NODE SCHED_ACTION SECURITY_GROUP_RULE SNAPSHOT"
	// one.vm.updateconf changes confNames, and erases those of erasedNames that are not sent.
	erasedNames  = "OS FEATURES INPUT GRAPHICS VIDEO RAW CPU_MODEL"
	confNames    = erasedNames + " BACKUP_CONFIG CONTEXT"
	sectionNames = listNames + " " + confNames + " TOPOLOGY"
	// A VM discards the repetitions of these.
	firstOnlyNames = "CPU_MODEL TOPOLOGY"
	// These do nothing in a VM's USER_TEMPLATE.
	settingNames = keptNames + " " + createOnlyNames + " " + deviceNames + " " + confNames + " VMGROUP"
	// In these booleans the server takes all but YES for off.
	switchPaths = `SUBMIT_ON_HOLD OS/FIRMWARE_SECURE GRAPHICS/RANDOM_PASSWD VIDEO/IOMMU VIDEO/ATS RAW/VALIDATE
		FEATURES/ACPI FEATURES/PAE FEATURES/APIC FEATURES/LOCALTIME FEATURES/HYPERV FEATURES/GUEST_AGENT FEATURES/RAS
		FEATURES/MIGRATE_COMPRESSED CONTEXT/NETWORK CONTEXT/TOKEN CONTEXT/REPORT_READY
		BACKUP_CONFIG/BACKUP_VOLATILE BACKUP_CONFIG/INTERACTIVE DISK/*/READONLY DISK/*/PERSISTENT DISK/*/SHAREABLE
		NIC/*/FILTER_IP_SPOOFING NIC/*/FILTER_MAC_SPOOFING NIC_ALIAS/*/EXTERNAL`
)

var switchNames = strings.ReplaceAll(switchPaths, "/*", "")

// names is a set of names in upper case.
type names map[string]bool

// namesOf returns the attribute and the key that a path lies in, in upper case.
func namesOf(path string) (name, key string) {
	names := strings.SplitN(strings.ToUpper(path)+"//", "/", 4)
	return names[1], names[2]
}
