package nodeinfo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"libvirt.org/go/libvirtxml"
)

// largestBasePage is the largest ordinary page of any architecture, in bytes.
const largestBasePage = 64 << 10

type cellXML struct {
	ID        int                               `xml:"id,attr"`
	Memory    *libvirtxml.CapsHostNUMAMemory    `xml:"memory"`
	Distances []libvirtxml.CapsHostNUMASibling  `xml:"distances>sibling"`
	Pools     []libvirtxml.CapsHostNUMAPageInfo `xml:"pages"`
	CPUs      []struct {
		ID       label  `xml:"id,attr"`
		Socket   label  `xml:"socket_id,attr"`
		Die      label  `xml:"die_id,attr"`
		Cluster  label  `xml:"cluster_id,attr"`
		Core     label  `xml:"core_id,attr"`
		Siblings string `xml:"siblings,attr"`
	} `xml:"cpus>cpu"`
}

// label is an id that may be left out or empty. libvirtxml reads an empty one
// as 0, which would put every CPU in one core.
type label struct{ value *int }

func (l *label) UnmarshalText(text []byte) error {
	digits := strings.TrimSpace(string(text))
	if digits == "" {
		return nil
	}
	n, err := strconv.Atoi(digits)
	l.value = &n
	return err
}

func (i *Info) readCells(sources []cellXML) error {
	for _, source := range sources {
		cell := Cell{ID: source.ID, CPUs: []CPU{}}
		if err := cmp.Or(cell.readMemory(source), cell.readCPUs(source)); err != nil {
			return fmt.Errorf("NUMA cell %d: %w", cell.ID, err)
		}
		if cell.MemoryBytes != nil {
			i.MemoryBytes = new(orZero(i.MemoryBytes) + *cell.MemoryBytes)
		}
		if orZero(i.MemoryBytes) < 0 {
			return fmt.Errorf("NUMA cell %d: the host's total memory is out of range", cell.ID)
		}
		i.Topology = append(i.Topology, cell)
	}
	if _, err := newLayout(i.Topology); err != nil {
		return err
	}
	sortCells(i.Topology)

	// Beside full entries, a CPU that has only an id is offline. Alone, such
	// entries are all that a very old libvirt writes.
	if slices.ContainsFunc(listedCPUs(i.Topology), CPU.hasPosition) {
		for n, cell := range i.Topology {
			i.Topology[n].CPUs = slices.DeleteFunc(cell.CPUs, func(c CPU) bool { return !c.hasPosition() })
		}
	}
	return mendSiblings(i.Topology)
}

func (cell *Cell) readMemory(source cellXML) error {
	if source.Memory != nil {
		bytes, err := toBytes(source.Memory.Size, source.Memory.Unit)
		if err != nil {
			return fmt.Errorf("memory: %w", err)
		}
		cell.MemoryBytes = &bytes
	}
	if source.Distances != nil {
		cell.Distances = map[int]int{}
	}
	for _, other := range source.Distances {
		cell.Distances[other.ID] = other.Value
	}

	var pools []HugePages
	for _, pool := range source.Pools {
		size, err := toBytes(pool.Size, pool.Unit)
		if err != nil {
			return fmt.Errorf("pages: %w", err)
		}
		if pool.Count > math.MaxInt64 {
			return fmt.Errorf("pages: the count %d is out of range", pool.Count)
		}
		pools = append(pools, HugePages{SizeBytes: size, Count: int64(pool.Count)})
	}
	// libvirt lists the ordinary pages beside the huge ones.
	sortBy(pools, func(pool HugePages) int64 { return pool.SizeBytes })
	if len(pools) > 0 && pools[0].SizeBytes <= largestBasePage {
		pools = pools[1:]
	}
	cell.HugePages = append(cell.HugePages, pools...)
	return nil
}

func (cell *Cell) readCPUs(source cellXML) error {
	for _, entry := range source.CPUs {
		if entry.ID.value == nil {
			return errors.New("a <cpu> has no id")
		}
		siblings, err := optionalSet(entry.Siblings)
		if err != nil {
			return fmt.Errorf("CPU %d: siblings: %w", *entry.ID.value, err)
		}
		cell.CPUs = append(cell.CPUs, CPU{
			ID: *entry.ID.value, SocketID: entry.Socket.value, DieID: entry.Die.value,
			ClusterID: entry.Cluster.value, CoreID: entry.Core.value, Siblings: siblings,
		})
	}
	return nil
}
