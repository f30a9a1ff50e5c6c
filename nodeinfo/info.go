package nodeinfo

import (
	"cmp"
	"encoding/json"

	"github.com/computekit/computekit/cpu"
)

// Info describes one host. What its source does not say is nil or empty.
type Info struct {
	// ID is the host's UUID, or the platform's own identifier for it.
	ID string `json:"id"`
	// Name is the host's name, where the platform gives one.
	Name string `json:"name,omitempty"`
	// Arch is the architecture in libvirt's spelling: "x86_64", "aarch64".
	Arch string `json:"arch"`
	// Model is the nearest CPU model that libvirt knows: "Skylake-Server-IBRS".
	Model string `json:"model"`
	// Brand is the processor's marketing name, which no guest can use as a model.
	Brand string `json:"brand,omitempty"`
	// Vendor is in libvirt's spelling: "Intel", "AMD", "ARM", "IBM".
	Vendor string `json:"vendor"`

	// Sockets is the host's total. Dies is per socket, Cores per die and Threads
	// per core, each the largest found, so on a hybrid CPU they do not multiply out.
	Sockets *int `json:"sockets"`
	Dies    *int `json:"dies"`
	Cores   *int `json:"cores"`
	Threads *int `json:"threads"`
	// TotalCores, LogicalCPUs and MemoryBytes count what is online in the whole host.
	TotalCores  *int `json:"total_cores"`
	LogicalCPUs *int `json:"logical_cpus"`
	// CountsFromSummary says that the counts are libvirt's own, which may show threads as cores.
	CountsFromSummary bool   `json:"counts_from_summary,omitempty"`
	MemoryBytes       *int64 `json:"memory_bytes"`

	// Features are the CPU flags known to be present, sorted, in libvirt's spelling.
	Features []string `json:"features"`
	// FeaturesComplete says that a flag outside Features is missing, and not unknown.
	FeaturesComplete bool `json:"features_complete"`
	// AbsentFeatures are flags that the source names as not available, sorted.
	AbsentFeatures []string `json:"absent_features,omitempty"`
	// Models are all the named CPU models that the hypervisor has. Empty is unknown.
	Models []Model `json:"models,omitempty"`

	// LiveMigrationSupport says whether running guests can be moved.
	LiveMigrationSupport *bool `json:"live_migration_support"`
	// LiveMigrationTransports are the URI schemes for that, such as "tcp".
	LiveMigrationTransports []string `json:"live_migration_transports"`

	// Topology has the NUMA cells, with every online CPU.
	Topology []Cell `json:"topology"`
	// Caches are the CPU caches that the source lists, often only the last level.
	Caches []Cache `json:"caches,omitempty"`
	// Guests are the kinds of guest that can run, natively or by emulation.
	Guests []Guest `json:"guests,omitempty"`

	// Hypervisor is set by [Info.WithDomainCapabilities].
	Hypervisor *Hypervisor `json:"hypervisor,omitempty"`
	// CPUMap is set by [Info.WithCPUMap].
	CPUMap *CPUMap `json:"-"`
}

// MarshalJSON writes an unknown id, arch, model or vendor as null.
func (i Info) MarshalJSON() ([]byte, error) {
	type fields Info
	return json.Marshal(struct {
		ID     *string `json:"id"`
		Arch   *string `json:"arch"`
		Model  *string `json:"model"`
		Vendor *string `json:"vendor"`
		fields
	}{known(i.ID), known(i.Arch), known(i.Model), known(i.Vendor), fields(i)})
}

// Cell is one NUMA node. It may have no CPUs, or no memory.
type Cell struct {
	ID int `json:"id"`
	// CPUs are the cell's online logical CPUs, in order of ID.
	CPUs        []CPU       `json:"cpus"`
	MemoryBytes *int64      `json:"memory_bytes"`
	HugePages   []HugePages `json:"huge_pages,omitempty"`
	// Distances maps a cell's ID to the relative cost of reaching its memory
	// from this cell. Local memory costs 10.
	Distances map[int]int `json:"distances,omitempty"`
}

// CPU is one logical CPU. Its socket, die, cluster and core ids are labels, not
// indexes: they have gaps, and may start again in each socket.
type CPU struct {
	// ID is the number that affinity and pins use.
	ID        int  `json:"id"`
	SocketID  *int `json:"socket_id,omitempty"`
	DieID     *int `json:"die_id,omitempty"`
	ClusterID *int `json:"cluster_id,omitempty"`
	CoreID    *int `json:"core_id,omitempty"`
	// Siblings are the threads of this CPU's core, itself included. Empty is unknown.
	Siblings cpu.Set `json:"siblings,omitzero"`
}

// HugePages is a cell's pool of huge pages of one size, free or in use.
type HugePages struct {
	SizeBytes int64 `json:"size_bytes"`
	Count     int64 `json:"count"`
}

// Cache is one bank of CPU cache.
type Cache struct {
	ID    int `json:"id"`
	Level int `json:"level"`
	// Type is "data", "code" or "both".
	Type      string `json:"type"`
	SizeBytes int64  `json:"size_bytes"`
	// CPUs share the bank.
	CPUs cpu.Set `json:"cpus"`
}

// Model is a named guest CPU model.
type Model struct {
	Name string `json:"name"`
	// Usable says whether the host can run the model as it is. Nil is unknown.
	Usable *bool `json:"usable"`
	// Blockers are the flags that keep it from being usable, if known.
	Blockers []string `json:"blockers,omitempty"`
}

// Hypervisor is what one emulator, virtualization type and machine type offer.
type Hypervisor struct {
	// Type is the domain type, such as "kvm", or "qemu" for emulation.
	Type string `json:"type"`
	// Arch is the guest's architecture.
	Arch     string `json:"arch"`
	Machine  string `json:"machine,omitempty"`
	MaxVCPUs *int   `json:"max_vcpus"`
	// Modes says which of "host-passthrough", "host-model", "maximum" and
	// "custom" are supported. One that is not a key is unknown.
	Modes map[string]bool `json:"modes,omitempty"`
	// HostModel is the named model that "host-model" starts from.
	HostModel string `json:"host_model,omitempty"`
}

// Guest is a kind of guest that the host can run.
type Guest struct {
	// OSType is "hvm" for a virtual machine, "exe" for a container, or "xen".
	OSType string `json:"os_type"`
	Arch   string `json:"arch"`
	// DomainTypes are the ways to run it, such as "kvm", or "qemu" for emulation.
	DomainTypes []string  `json:"domain_types"`
	Machines    []Machine `json:"machines,omitempty"`
}

// Machine is a machine type.
type Machine struct {
	Name string `json:"name"`
	// Canonical is set on an alias: the versioned name that libvirt stores for it.
	Canonical  string `json:"canonical,omitempty"`
	MaxVCPUs   *int   `json:"max_vcpus,omitempty"`
	Deprecated bool   `json:"deprecated,omitempty"`
}

// MachineAliases maps each machine alias to the name that this host stores, such as "q35"
// to "pc-q35-8.2", for the Aliases of a computeattr.Rule. An empty arch is the host's own.
func (i Info) MachineAliases(arch string) map[string]string {
	aliases := map[string]string{}
	for _, guest := range i.guestsOf(cpu.NormalizeArch(cmp.Or(arch, i.Arch))) {
		for _, machine := range guest.Machines {
			if machine.Canonical != "" && aliases[machine.Name] == "" {
				aliases[machine.Name] = machine.Canonical
			}
		}
	}
	return aliases
}

func (i Info) guestsOf(arch string) []Guest {
	return filter(i.Guests, func(guest Guest) bool { return guest.Arch == arch })
}

const x86 = "x86"

// family groups the architectures that share CPU models and flags.
func family(arch string) string {
	switch arch {
	case "x86_64", "i686":
		return x86
	case "aarch64", "armv7l", "armv6l":
		return "arm"
	case "ppc64", "ppc64le", "ppc":
		return "ppc"
	case "s390x", "s390":
		return "s390"
	}
	return arch
}
