package proxmoxattr

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/internal/pve"
)

// EncodePlacement returns base with a placement written into it: memory, sockets,
// cores, affinity, numa, numa0 and on, and hugepages. Flags are added to those of base.
//
// Proxmox binds the whole guest to a set of CPUs, within which its vCPUs and its
// emulator move. So each thread is written as a core, and topoext is left out.
// Only root@pam may set the affinity.
func EncodePlacement(base computeattr.Blob, placement nodeinfo.Placement) (computeattr.Blob, error) {
	if err := cmp.Or(placement.Validate(), checkPlaceable(base, placement)); err != nil {
		return computeattr.Blob{}, err
	}
	e := base.Edit()
	for n := range pve.NUMANodes {
		e.Remove("/numa" + strconv.Itoa(n))
	}
	for n, node := range placement.Nodes {
		e.Set("/numa"+strconv.Itoa(n), fmt.Sprintf("cpus=%s,hostnodes=%d,memory=%d,policy=bind",
			strings.ReplaceAll(node.VCPUs.String(), ",", ";"), node.HostCell, node.MemoryBytes>>20))
	}
	if placement.HugePageBytes != 0 {
		e.Set("/hugepages", strconv.FormatInt(placement.HugePageBytes>>20, 10))
	}
	spec, err := placedCPU(base, placement)
	e.Fail(err)
	config, err := e.Blob()
	if err == nil {
		config, err = EncodeCPU(config, spec)
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return EncodeMemory(config, placement.MemoryBytes())
}

// checkPlaceable refuses what Proxmox would store, and then fail to start.
func checkPlaceable(base computeattr.Blob, placement nodeinfo.Placement) error {
	const mib, gib = 1 << 20, 1 << 30
	for _, node := range placement.Nodes {
		if node.MemoryBytes%mib != 0 {
			return fmt.Errorf("memory_bytes: Proxmox counts memory in MiB, and %d bytes is not a whole number of them", node.MemoryBytes)
		}
	}
	hotplug, hugePages := textOf(base, "hotplug"), textOf(base, "hugepages")
	switch size := placement.HugePageBytes; {
	case rootOf(base) != "":
		return checkConfig(base)
	case len(placement.Nodes) > pve.NUMANodes:
		return fmt.Errorf("nodes: Proxmox gives a guest at most %d NUMA nodes, not %d", pve.NUMANodes, len(placement.Nodes))
	case size != 0 && size != 2*mib && size != gib:
		return fmt.Errorf("huge_page_bytes: Proxmox has huge pages of 2 MiB and 1 GiB, not of %d bytes", size)
	case size == 0 && hugePages != "":
		return fmt.Errorf("the config has hugepages=%.16s, and the placement has none: ask for huge_page_bytes, or remove the key", hugePages)
	case strings.Contains(hotplug, "memory"):
		return fmt.Errorf("the config has hotplug=%.64s, and Proxmox binds no hotplugged memory to a cell: take memory out of it", hotplug)
	}
	return nil
}

func placedCPU(base computeattr.Blob, placement nodeinfo.Placement) (cpu.Spec, error) {
	spec := placement.CPU.Normalize()
	spec.Dies, spec.Clusters, spec.Cores, spec.Threads = nil, nil, nil, nil
	spec.Pins, spec.Affinity, spec.NUMA = nil, new(placement.HostCPUs()), new(true)
	spec.Sockets = cmp.Or(spec.Sockets, new(1))
	delete(spec.Features, "topoext")
	if len(spec.Features) == 0 {
		spec.Features = nil
		return spec, nil
	}
	present, err := DecodeCPU(base)
	if err != nil {
		return cpu.Spec{}, err
	}
	return spec.WithDefaults(cpu.Spec{Features: present.Features})
}
