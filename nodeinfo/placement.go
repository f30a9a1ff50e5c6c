package nodeinfo

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// Placement is where one guest runs on a host. A platform's EncodePlacement writes it.
type Placement struct {
	// CPU has the topology, a pin for each vCPU, and the request's architecture, model and flags.
	CPU cpu.Spec `json:"cpu"`
	// Nodes are the guest's NUMA nodes, one for each host cell that it uses.
	Nodes []GuestNode `json:"nodes"`
	// Emulator is the host CPUs for the other threads: the reserved ones in the
	// guest's cells, or else all the reserved ones, or else the guest's own.
	Emulator cpu.Set `json:"emulator"`
	// HugePageBytes is the size of the pages that hold the memory, or 0 for ordinary ones.
	HugePageBytes int64 `json:"huge_page_bytes,omitempty"`
	// Findings are the warnings about the guest, and what the host's data cannot tell.
	Findings []Finding `json:"findings,omitempty"`
}

// GuestNode is one of a guest's NUMA nodes.
type GuestNode struct {
	// VCPUs are numbers of the guest's vCPUs, not of host CPUs.
	VCPUs       cpu.Set `json:"vcpus"`
	MemoryBytes int64   `json:"memory_bytes"`
	// HostCell has the node's memory, and the CPUs that its vCPUs are pinned to.
	HostCell int `json:"host_cell"`
}

// HostCPUs returns the host CPUs that the guest's vCPUs are pinned to.
func (p Placement) HostCPUs() cpu.Set { return allPinned(p.CPU) }

// MemoryBytes returns the memory of all the nodes.
func (p Placement) MemoryBytes() (total int64) {
	for _, node := range p.Nodes {
		total += node.MemoryBytes
	}
	return total
}

// Validate checks that every vCPU has a pin and one node, and that every node has memory.
func (p Placement) Validate() error {
	if err := p.CPU.Validate(); err != nil {
		return err
	}
	if p.CPU.VCPUs == nil || len(p.CPU.Pins) != *p.CPU.VCPUs {
		return errors.New("a placement needs cpu.vcpus, and a pin for each vCPU")
	}
	var total int64
	var vcpus []int
	for n, node := range p.Nodes {
		total += node.MemoryBytes
		overflows := total < 0
		if node.VCPUs.Len() == 0 || node.MemoryBytes <= 0 || overflows || node.HostCell < 0 {
			return fmt.Errorf("node %d of the placement needs vcpus, memory_bytes and a host_cell", n)
		}
		if p.HugePageBytes < 0 || node.MemoryBytes%max(p.HugePageBytes, 1) != 0 {
			return fmt.Errorf("the memory of node %d of the placement is not a whole number of its huge pages", n)
		}
		vcpus = slices.AppendSeq(vcpus, node.VCPUs.All())
	}
	if slices.Sort(vcpus); !slices.Equal(vcpus, slices.Sorted(maps.Keys(p.CPU.Pins))) {
		return errors.New("each vCPU of a placement must be in exactly one node")
	}
	return nil
}
