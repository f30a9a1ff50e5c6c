package libvirtattr

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

// EncodePlacement returns base with a placement written into it: the memory, the
// topology, the pins of the vCPUs and the emulator, <numatune>, and huge pages.
// A guest of one node gets no NUMA cell, unless base has cells or can hotplug memory.
// Flags are added to those of base, and all else stays.
func EncodePlacement(base computeattr.Blob, placement nodeinfo.Placement) (computeattr.Blob, error) {
	return editDomain(base, func(domain *node) error {
		if err := cmp.Or(placement.Validate(), checkPlaceable(domain, placement)); err != nil {
			return err
		}
		// The cells go while the counts change, since they have to add up to those.
		cells := cellsIn(domain)
		domain.remove("cpu/numa/cell")
		if err := cmp.Or(encodeMemory(domain, placement.MemoryBytes()), encodePlacedCPU(domain, placement)); err != nil {
			return err
		}
		if len(placement.Nodes) > 1 || len(cells) > 0 || domain.has("maxMemory") {
			encodeCells(domain, cells, placement.Nodes)
		}
		encodeHostMemory(domain, placement)
		return nil
	})
}

// checkPlaceable refuses what libvirt cannot take, and memory that the placement did not count.
func checkPlaceable(domain *node, placement nodeinfo.Placement) error {
	for _, guestNode := range placement.Nodes {
		if guestNode.MemoryBytes%kib != 0 {
			return fmt.Errorf("memory_bytes: libvirt counts memory in KiB, so it cannot have %d bytes", guestNode.MemoryBytes)
		}
	}
	describesCells := len(domain.find("cpu/numa/cell/distances")) > 0 || domain.has("cpu/numa/interconnects")
	hasModel := placement.CPU.Model != nil || domain.has("cpu/model") || cmp.Or(domain.get("cpu/@mode"), "custom") != "custom"
	switch {
	case placement.CPU.Features["topoext"] != "" && !hasModel:
		return errors.New("model: threads on an AMD host need the flag topoext, and a flag needs a model, such as host-model")
	case placement.HugePageBytes%kib != 0:
		return fmt.Errorf("huge_page_bytes: libvirt has no page of %d bytes", placement.HugePageBytes)
	case domain.has("memoryBacking/hugepages") && placement.HugePageBytes == 0:
		return errors.New("the domain has <hugepages>, and the placement has none: ask for huge_page_bytes, or remove the element")
	case domain.has("devices/memory"):
		return errors.New("the domain has <memory> devices, which a placement does not count: remove them")
	case describesCells && len(cellsIn(domain)) != len(placement.Nodes):
		return errors.New("the domain's <distances> or <interconnects> are for another number of NUMA cells: remove them")
	}
	return cmp.Or(checkSingle(domain, "numatune/memory/@mode"), checkSingle(domain, "memoryBacking/hugepages/page"))
}

func encodePlacedCPU(domain *node, placement nodeinfo.Placement) error {
	spec := placement.CPU
	// The affinity keeps I/O threads off the cores of other guests.
	spec.NUMA, spec.Affinity = nil, new(placement.HostCPUs())
	var present cpu.Spec
	if err := decodeFeatures(domain, &present); err != nil {
		return err
	}
	spec, err := spec.WithDefaults(present)
	if err = cmp.Or(err, validate(spec)); err != nil {
		return err
	}
	for _, level := range []string{"cpu/topology/@dies", "cpu/topology/@clusters"} {
		if domain.has(level) {
			domain.set(level, "1")
		}
	}
	if placement.Emulator.Len() > 0 {
		domain.set("cputune/emulatorpin/@cpuset", placement.Emulator.String())
	}
	return writeCPU(domain, cpu.Edit{Set: spec.Normalize()})
}

// encodeCells writes the guest's nodes into the cells that were there, and binds each to its host cell.
func encodeCells(domain *node, cells []*node, nodes []nodeinfo.GuestNode) {
	cells, bindings := resized(cells, len(nodes)), resized(domain.at("numatune/memnode").all(), len(nodes))
	for id, guestNode := range nodes {
		cells[id].set("@id", decimal(id))
		cells[id].set("@cpus", guestNode.VCPUs.String())
		setSize(cells[id], "@memory", guestNode.MemoryBytes)
		bindings[id].set("@cellid", decimal(id))
		bindings[id].set("@mode", cmp.Or(bindings[id].get("@mode"), bindingMode(domain)))
		bindings[id].set("@nodeset", decimal(guestNode.HostCell))
	}
	domain.setList("cpu/numa/cell", cells)
	domain.setList("numatune/memnode", bindings)
}

func encodeHostMemory(domain *node, placement nodeinfo.Placement) {
	var hostCells []string
	for _, guestNode := range placement.Nodes {
		hostCells = append(hostCells, decimal(guestNode.HostCell))
	}
	domain.remove("numatune/memory/@placement")
	domain.set("numatune/memory/@mode", bindingMode(domain))
	domain.set("numatune/memory/@nodeset", strings.Join(hostCells, ","))
	if placement.HugePageBytes != 0 {
		pages := resized(domain.at("memoryBacking/hugepages/page").all(), 1)
		pages[0].remove("@nodeset")
		setSize(pages[0], "@size", placement.HugePageBytes)
		domain.setList("memoryBacking/hugepages/page", pages)
	}
}

func bindingMode(domain *node) string { return cmp.Or(domain.get("numatune/memory/@mode"), "strict") }

// resized returns this many elements: the first of those given, and then empty ones.
func resized(elements []*node, count int) []*node {
	result := make([]*node, count)
	for i := copy(result, elements); i < count; i++ {
		result[i] = newObject("")
	}
	return result
}
