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

type numaTopology struct {
	Cells []numaCell `xml:"cells>cell"`
}

type numaCell struct {
	libvirtxml.CapsHostNUMACell
	List struct {
		CPUs []numaCPU `xml:"cpu"`
	} `xml:"cpus"`
}

type numaCPU struct {
	ID       label  `xml:"id,attr"`
	Socket   label  `xml:"socket_id,attr"`
	Die      label  `xml:"die_id,attr"`
	Cluster  label  `xml:"cluster_id,attr"`
	Core     label  `xml:"core_id,attr"`
	Siblings string `xml:"siblings,attr"`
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

func (i *Info) readCells(numa *numaTopology) error {
	if numa == nil {
		return nil
	}
	for _, source := range numa.Cells {
		cell, err := readCell(source)
		if err == nil {
			err = i.addMemory(cell.MemoryBytes)
		}
		if err != nil {
			return fmt.Errorf("NUMA cell %d: %w", source.ID, err)
		}
		i.Topology = append(i.Topology, cell)
	}
	if _, err := newLayout(i.Topology); err != nil {
		return err
	}
	slices.SortFunc(i.Topology, func(a, b Cell) int { return cmp.Compare(a.ID, b.ID) })
	dropOffline(i.Topology)
	return nil
}

func (i *Info) addMemory(bytes *int64) error {
	switch {
	case bytes == nil:
	case i.MemoryBytes == nil:
		i.MemoryBytes = new(*bytes)
	case *bytes > math.MaxInt64-*i.MemoryBytes:
		return errors.New("the host's total memory is out of range")
	default:
		*i.MemoryBytes += *bytes
	}
	return nil
}

func readCell(source numaCell) (Cell, error) {
	cell := Cell{ID: source.ID}
	if source.Memory != nil {
		bytes, err := toBytes(source.Memory.Size, source.Memory.Unit)
		if err != nil {
			return Cell{}, fmt.Errorf("memory: %w", err)
		}
		cell.MemoryBytes = &bytes
	}
	if source.Distances != nil {
		cell.Distances = make(map[int]int, len(source.Distances.Siblings))
		for _, other := range source.Distances.Siblings {
			cell.Distances[other.ID] = other.Value
		}
	}
	var err error
	if cell.HugePages, err = readHugePages(source.PageInfo); err != nil {
		return Cell{}, fmt.Errorf("pages: %w", err)
	}
	cell.CPUs, err = readCPUs(source.List.CPUs)
	return cell, err
}

// readHugePages leaves out the ordinary pages, which libvirt lists beside the huge ones.
func readHugePages(pools []libvirtxml.CapsHostNUMAPageInfo) ([]HugePages, error) {
	var pages []HugePages
	for _, pool := range pools {
		size, err := toBytes(pool.Size, pool.Unit)
		if err != nil {
			return nil, err
		}
		if pool.Count > math.MaxInt64 {
			return nil, fmt.Errorf("the count %d is out of range", pool.Count)
		}
		pages = append(pages, HugePages{SizeBytes: size, Count: int64(pool.Count)})
	}
	slices.SortStableFunc(pages, func(a, b HugePages) int { return cmp.Compare(a.SizeBytes, b.SizeBytes) })
	if len(pages) > 0 && pages[0].SizeBytes <= largestBasePage {
		return append([]HugePages(nil), pages[1:]...), nil
	}
	return pages, nil
}

func readCPUs(list []numaCPU) ([]CPU, error) {
	cpus := make([]CPU, len(list))
	for n, entry := range list {
		if entry.ID.value == nil {
			return nil, errors.New("a <cpu> has no id")
		}
		id := *entry.ID.value
		siblings, err := optionalSet(entry.Siblings)
		if err != nil {
			return nil, fmt.Errorf("CPU %d: siblings: %w", id, err)
		}
		cpus[n] = CPU{
			ID: id, SocketID: entry.Socket.value, DieID: entry.Die.value,
			ClusterID: entry.Cluster.value, CoreID: entry.Core.value, Siblings: siblings,
		}
	}
	slices.SortFunc(cpus, func(a, b CPU) int { return cmp.Compare(a.ID, b.ID) })
	return cpus, nil
}

// dropOffline removes the CPUs that have only an id. Beside full entries they
// are offline; alone, they are all that a very old libvirt writes.
func dropOffline(cells []Cell) {
	if !slices.ContainsFunc(cells, func(cell Cell) bool { return slices.ContainsFunc(cell.CPUs, CPU.hasPosition) }) {
		return
	}
	for n := range cells {
		cells[n].CPUs = slices.DeleteFunc(cells[n].CPUs, func(c CPU) bool { return !c.hasPosition() })
	}
}

func (c CPU) hasPosition() bool {
	return c.SocketID != nil || c.CoreID != nil || c.Siblings.Len() > 0
}
