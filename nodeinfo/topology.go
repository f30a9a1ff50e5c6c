package nodeinfo

import (
	"cmp"
	"fmt"
	"slices"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
)

const (
	// maxThreads is far above any real core's count, and keeps the comparison of siblings linear.
	maxThreads = 64
	// maxSummaryCPUs is the most that a believable summary multiplies out to.
	maxSummaryCPUs = 1 << 20
)

func (c CPU) id() int      { return c.ID }
func (c CPU) socket() int  { return orZero(c.SocketID) }
func (c CPU) die() [2]int  { return [2]int{c.socket(), orZero(c.DieID)} }
func (c CPU) core() string { return c.Siblings.String() }

func (c CPU) hasPosition() bool {
	return c.SocketID != nil || c.CoreID != nil || c.Siblings.Len() > 0
}

func setOf(cpus []CPU) (cpu.Set, error) { return cpu.NewSet(transform(cpus, CPU.id)...) }

func sortCells(cells []Cell) {
	sortBy(cells, func(cell Cell) int { return cell.ID })
	for _, cell := range cells {
		sortBy(cell.CPUs, CPU.id)
	}
}

// listedCPUs returns the CPUs of all cells. With fake NUMA, several cells list the same ones.
func listedCPUs(cells []Cell) []CPU {
	return slices.Concat(transform(cells, func(cell Cell) []CPU { return cell.CPUs })...)
}

// layout is a host's online CPUs, by cell.
type layout struct {
	online  cpu.Set
	cells   map[int]cpu.Set
	cellsOf map[int][]int // by CPU
}

// newLayout refuses a cell that is listed twice, and a CPU that is twice in one cell.
func newLayout(cells []Cell) (l layout, err error) {
	l = layout{cells: map[int]cpu.Set{}, cellsOf: map[int][]int{}}
	for _, cell := range cells {
		if _, isRepeated := l.cells[cell.ID]; isRepeated {
			return l, fmt.Errorf("NUMA cell %d is listed twice", cell.ID)
		}
		if l.cells[cell.ID], err = setOf(cell.CPUs); err != nil {
			return l, fmt.Errorf("NUMA cell %d: %w", cell.ID, err)
		}
		for _, c := range cell.CPUs {
			if owners := l.cellsOf[c.ID]; len(owners) > 0 && owners[len(owners)-1] == cell.ID {
				return l, fmt.Errorf("NUMA cell %d: CPU %d is listed twice", cell.ID, c.ID)
			}
			l.cellsOf[c.ID] = append(l.cellsOf[c.ID], cell.ID)
		}
	}
	l.online, err = setOf(listedCPUs(cells))
	return l, err
}

// siblingsAgree reports whether the sets of siblings divide the CPUs into cores.
func siblingsAgree(cells []Cell) bool {
	coreOf := map[int]cpu.Set{}
	for _, c := range listedCPUs(cells) {
		if c.Siblings.Len() > maxThreads || !c.Siblings.Contains(c.ID) {
			return false
		}
		for id := range c.Siblings.All() {
			if core, ok := coreOf[id]; ok && !core.Equal(c.Siblings) {
				return false
			}
			coreOf[id] = c.Siblings
		}
	}
	return true
}

// mendSiblings replaces sets of siblings that do not agree with sets worked out
// from the core ids, or with empty ones if those do not tell either.
func mendSiblings(cells []Cell) error {
	if siblingsAgree(cells) {
		return nil
	}
	var cores [][]CPU
	for _, cell := range cells {
		cores = append(cores, groupBy(cell.CPUs, func(c CPU) [4]int {
			return [4]int{c.socket(), orZero(c.DieID), orZero(c.ClusterID), orZero(c.CoreID)}
		})...)
	}
	lacksIDs := func(c CPU) bool { return c.CoreID == nil || c.SocketID == nil }
	siblings := map[int]cpu.Set{}
	for _, core := range cores {
		if len(core) > maxThreads || slices.ContainsFunc(core, lacksIDs) {
			clear(siblings)
			break
		}
		set, err := setOf(core)
		if err != nil {
			return err
		}
		for _, c := range core {
			siblings[c.ID] = set
		}
	}
	for _, cell := range cells {
		for n, c := range cell.CPUs {
			cell.CPUs[n].Siblings = siblings[c.ID]
		}
	}
	return nil
}

// count works out the host's sockets, dies, cores and threads from its cells,
// or from the summary where they do not say where each CPU is.
func (i *Info) count(summary libvirtxml.CapsHostCPUTopology) {
	cpus := distinct(listedCPUs(i.Topology), CPU.id)
	i.LogicalCPUs = known(len(cpus))
	if !slices.ContainsFunc(cpus, CPU.hasPosition) {
		i.countFromSummary(summary, len(cpus))
		return
	}
	dies, cores := distinct(cpus, CPU.die), distinct(cpus, CPU.core)
	if !slices.ContainsFunc(cpus, func(c CPU) bool { return c.SocketID == nil }) {
		sockets := groupBy(dies, CPU.socket)
		i.Sockets, i.Dies = new(len(sockets)), new(longest(sockets))
	}
	i.Threads = known(slices.Max(transform(cores, func(c CPU) int { return c.Siblings.Len() })))
	if i.Threads != nil {
		i.TotalCores = new(len(cores))
	}
	if i.Threads != nil && i.Sockets != nil {
		i.Cores = new(longest(groupBy(cores, CPU.die)))
	}
}

func longest(groups [][]CPU) int {
	return slices.Max(transform(groups, func(group []CPU) int { return len(group) }))
}

// countFromSummary believes <cpu><topology> only as far as it fits the number
// of CPUs listed. Its sockets are per cell.
func (i *Info) countFromSummary(summary libvirtxml.CapsHostCPUTopology, listed int) {
	sockets, dies, clusters := summary.Sockets, cmp.Or(summary.Dies, 1), cmp.Or(summary.Clusters, 1)
	product := 1
	for _, factor := range []int{sockets, dies, clusters, summary.Cores, summary.Threads} {
		if factor < 1 || factor > maxSummaryCPUs/product {
			return
		}
		product *= factor
	}
	cells := len(i.Topology)
	// libvirt writes 1 x N x 1 when it cannot make the counts multiply out.
	gaveUp := sockets == 1 && summary.Threads == 1
	isPerCell := listed > 0 && listed%product == 0 && listed/product == cells
	switch {
	case listed == 0 && cells <= 1:
		i.LogicalCPUs = &product
	case isPerCell:
		sockets *= cells
	case listed != product || gaveUp:
		return
	}
	cores := clusters * summary.Cores
	i.Sockets, i.Dies, i.Cores, i.Threads = &sockets, &dies, &cores, &summary.Threads
	i.TotalCores = new(sockets * dies * cores)
	i.CountsFromSummary = true
}
