// Package nodeattr describes the node data source once, for both adapters.
// Its attributes have the JSON names of [nodeinfo.Info].
package nodeattr

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// Attributes returns the data source's attributes.
func Attributes() []shape.Attribute { return attributes(hostColumns) }

// Values returns the value of each attribute, null where info does not say.
func Values(info nodeinfo.Info) map[string]tftypes.Value { return values(hostColumns, info) }

type host = nodeinfo.Info

var hostColumns = []column[host]{
	text("id", "The host's UUID, or the platform's own identifier for it.", func(h host) string { return h.ID }),
	text("name", "The host's name.", func(h host) string { return h.Name }),
	text("arch", "The architecture, such as x86_64 or aarch64.", func(h host) string { return h.Arch }),
	text("model", "The nearest CPU model that libvirt knows.", func(h host) string { return h.Model }),
	text("brand", "The processor's marketing name, which a guest cannot use as a model.", func(h host) string { return h.Brand }),
	text("vendor", "The CPU's vendor, such as Intel, AMD or ARM.", func(h host) string { return h.Vendor }),

	count("sockets", "The sockets in the whole host.", func(h host) *int { return h.Sockets }),
	count("dies", "The most dies in a socket.", func(h host) *int { return h.Dies }),
	count("cores", "The most cores in a die.", func(h host) *int { return h.Cores }),
	count("threads", "The most threads in a core.", func(h host) *int { return h.Threads }),
	count("total_cores", "The online cores in the whole host.", func(h host) *int { return h.TotalCores }),
	count("logical_cpus", "The online logical CPUs in the whole host.", func(h host) *int { return h.LogicalCPUs }),
	flag("counts_from_summary", "Whether the counts come from libvirt's summary, which may show threads as cores.",
		func(h host) *bool { return &h.CountsFromSummary }),
	size("memory_bytes", "The memory of the whole host.", func(h host) *int64 { return h.MemoryBytes }),

	texts("features", "The CPU flags known to be present, sorted, in libvirt's spelling.", func(h host) []string { return h.Features }),
	flag("features_complete", "Whether a flag outside features is missing. Otherwise it is unknown.",
		func(h host) *bool { return &h.FeaturesComplete }),
	texts("absent_features", "The CPU flags known to be missing, sorted.", func(h host) []string { return h.AbsentFeatures }),
	objects("models", "The named CPU models of the hypervisor, and whether this host can run each.",
		func(h host) []nodeinfo.Model { return h.Models }, modelColumns...),

	flag("live_migration_support", "Whether running guests can be moved.", func(h host) *bool { return h.LiveMigrationSupport }),
	texts("live_migration_transports", "The URI schemes for live migration, such as tcp.",
		func(h host) []string { return h.LiveMigrationTransports }),

	objects("topology", "The NUMA cells, each with its CPUs, memory, huge pages and distances.",
		func(h host) []nodeinfo.Cell { return h.Topology }, cellColumns...),
	objects("caches", "The banks of CPU cache.", func(h host) []nodeinfo.Cache { return h.Caches }, cacheColumns...),
	objects("guests", "The kinds of guest that can run, natively or by emulation, with their machine types.",
		func(h host) []nodeinfo.Guest { return h.Guests }, guestColumns...),
	// A list, because SDKv2 has no other way to hold an object.
	objects("hypervisor", "What the hypervisor offers, as a list of one.", func(h host) []nodeinfo.Hypervisor {
		if h.Hypervisor == nil {
			return nil
		}
		return []nodeinfo.Hypervisor{*h.Hypervisor}
	}, hypervisorColumns...),
}

var modelColumns = []column[nodeinfo.Model]{
	text("name", "The model's name.", func(m nodeinfo.Model) string { return m.Name }),
	flag("usable", "Whether the host can run it as it is.", func(m nodeinfo.Model) *bool { return m.Usable }),
	texts("blockers", "The flags that keep it from being usable.", func(m nodeinfo.Model) []string { return m.Blockers }),
}

var cellColumns = []column[nodeinfo.Cell]{
	count("id", "The cell's number.", func(c nodeinfo.Cell) *int { return &c.ID }),
	objects("cpus", "Its online logical CPUs.", func(c nodeinfo.Cell) []nodeinfo.CPU { return c.CPUs },
		count("id", "The number that affinity and pins use.", func(c nodeinfo.CPU) *int { return &c.ID }),
		count("socket_id", "Its socket's label.", func(c nodeinfo.CPU) *int { return c.SocketID }),
		count("die_id", "Its die's label.", func(c nodeinfo.CPU) *int { return c.DieID }),
		count("cluster_id", "Its cluster's label.", func(c nodeinfo.CPU) *int { return c.ClusterID }),
		count("core_id", "Its core's label.", func(c nodeinfo.CPU) *int { return c.CoreID }),
		text("siblings", "The threads of its core, as a CPU list.", func(c nodeinfo.CPU) string { return c.Siblings.String() })),
	size("memory_bytes", "Its memory.", func(c nodeinfo.Cell) *int64 { return c.MemoryBytes }),
	objects("huge_pages", "Its pools of huge pages.", func(c nodeinfo.Cell) []nodeinfo.HugePages { return c.HugePages },
		size("size_bytes", "The size of a page.", func(p nodeinfo.HugePages) *int64 { return &p.SizeBytes }),
		size("count", "The pages in the pool, free or in use.", func(p nodeinfo.HugePages) *int64 { return &p.Count })),
	mapping(shape.Int, "distances", "The relative cost of reaching each cell's memory, by cell. Local memory costs 10.",
		func(c nodeinfo.Cell) map[string]int {
			distances := make(map[string]int, len(c.Distances))
			for cell, distance := range c.Distances {
				distances[strconv.Itoa(cell)] = distance
			}
			return distances
		}),
}

var cacheColumns = []column[nodeinfo.Cache]{
	count("id", "The bank's number.", func(c nodeinfo.Cache) *int { return &c.ID }),
	count("level", "1, 2 or 3.", func(c nodeinfo.Cache) *int { return &c.Level }),
	text("type", "One of data, code and both.", func(c nodeinfo.Cache) string { return c.Type }),
	size("size_bytes", "The bank's size.", func(c nodeinfo.Cache) *int64 { return &c.SizeBytes }),
	text("cpus", "The CPUs that share it, as a CPU list.", func(c nodeinfo.Cache) string { return c.CPUs.String() }),
}

var guestColumns = []column[nodeinfo.Guest]{
	text("os_type", "hvm for a virtual machine.", func(g nodeinfo.Guest) string { return g.OSType }),
	text("arch", "The guest's architecture.", func(g nodeinfo.Guest) string { return g.Arch }),
	texts("domain_types", "The ways to run it, such as kvm, or qemu for emulation.", func(g nodeinfo.Guest) []string { return g.DomainTypes }),
	objects("machines", "Its machine types.", func(g nodeinfo.Guest) []nodeinfo.Machine { return g.Machines },
		text("name", "The machine type's name.", func(m nodeinfo.Machine) string { return m.Name }),
		text("canonical", "For an alias, the name that it stands for.", func(m nodeinfo.Machine) string { return m.Canonical }),
		count("max_vcpus", "The most vCPUs that it allows.", func(m nodeinfo.Machine) *int { return m.MaxVCPUs }),
		flag("deprecated", "Whether it is due to be removed.", func(m nodeinfo.Machine) *bool { return &m.Deprecated })),
}

var hypervisorColumns = []column[nodeinfo.Hypervisor]{
	text("type", "The domain type, such as kvm.", func(h nodeinfo.Hypervisor) string { return h.Type }),
	text("arch", "The guest's architecture.", func(h nodeinfo.Hypervisor) string { return h.Arch }),
	text("machine", "The machine type.", func(h nodeinfo.Hypervisor) string { return h.Machine }),
	count("max_vcpus", "The most vCPUs that a guest may have.", func(h nodeinfo.Hypervisor) *int { return h.MaxVCPUs }),
	mapping(shape.Bool, "modes", "Whether each CPU mode is supported.", func(h nodeinfo.Hypervisor) map[string]bool { return h.Modes }),
	text("host_model", "The named model that host-model starts from.", func(h nodeinfo.Hypervisor) string { return h.HostModel }),
}
