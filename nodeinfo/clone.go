package nodeinfo

import (
	"maps"
	"slices"
)

// clone returns a copy that shares nothing mutable with i.
func (i Info) clone() Info {
	detach(&i.Sockets, &i.Dies, &i.Cores, &i.Threads, &i.TotalCores, &i.LogicalCPUs)
	detach(&i.MemoryBytes)
	detach(&i.LiveMigrationSupport)
	i.Features = slices.Clone(i.Features)
	i.AbsentFeatures = slices.Clone(i.AbsentFeatures)
	i.LiveMigrationTransports = slices.Clone(i.LiveMigrationTransports)
	i.Caches = slices.Clone(i.Caches)
	i.Models = cloneEach(i.Models, func(model *Model) {
		detach(&model.Usable)
		model.Blockers = slices.Clone(model.Blockers)
	})
	i.Topology = cloneEach(i.Topology, func(cell *Cell) {
		detach(&cell.MemoryBytes)
		cell.HugePages = slices.Clone(cell.HugePages)
		cell.Distances = maps.Clone(cell.Distances)
		cell.CPUs = cloneEach(cell.CPUs, func(c *CPU) { detach(&c.SocketID, &c.DieID, &c.ClusterID, &c.CoreID) })
	})
	i.Guests = cloneEach(i.Guests, func(guest *Guest) {
		guest.DomainTypes = slices.Clone(guest.DomainTypes)
		guest.Machines = cloneEach(guest.Machines, func(machine *Machine) { detach(&machine.MaxVCPUs) })
	})
	if detach(&i.Hypervisor); i.Hypervisor != nil {
		detach(&i.Hypervisor.MaxVCPUs)
		i.Hypervisor.Modes = maps.Clone(i.Hypervisor.Modes)
	}
	return i
}

// detach points each field that is not nil at a copy of its value.
func detach[T any](fields ...**T) {
	for _, field := range fields {
		if *field != nil {
			*field = new(**field)
		}
	}
}

func cloneEach[T any](items []T, deepen func(*T)) []T {
	items = slices.Clone(items)
	for n := range items {
		deepen(&items[n])
	}
	return items
}
