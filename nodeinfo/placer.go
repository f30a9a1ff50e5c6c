package nodeinfo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// Placer hands out one host's cores and memory to guests, and remembers what is
// left. Make one with [NewPlacer]. It is not safe for concurrent use.
type Placer struct {
	host     Info
	flags    flagIndex
	reserved cpu.Set
	cells    []*freeCell
	// cores are the free cores of all cells, each once.
	cores []core
	// cellsShareCores is true with fake NUMA, where several cells list the same CPUs.
	cellsShareCores bool
	// coreSizes are the numbers of threads that the host's cores have, largest
	// first. A hybrid CPU has several.
	coreSizes []int
	// memoryKnown is false if no cell states its memory.
	memoryKnown bool
}

// InUse is what a [Placer] must leave alone. The zero value keeps the first core
// for the host. A core with any of its threads in use goes to no guest.
type InUse struct {
	// Reserved are the host's own CPUs, on which the guests' emulators run too.
	// Nil is the first core. With an empty set the host keeps none.
	Reserved *cpu.Set
	// ReservedMemoryBytes is the ordinary memory that the host keeps in each cell.
	ReservedMemoryBytes int64
	// Taken are CPUs that belong to something else.
	Taken cpu.Set
	// Guests were placed earlier, and keep their CPUs and memory.
	Guests []Placement
}

// freeCell is what is left of one NUMA cell.
type freeCell struct {
	id    int
	cpus  cpu.Set         // all of them, free or not
	cores []core          // the free ones, in the order of their CPUs
	bytes map[int64]int64 // the free memory by size of huge page, with ordinary memory at 0

	position  int   // in the Placer's cells
	distances []int // to each cell, by its position
}

// core is one host core.
type core struct {
	siblings []int // all its threads
	cpus     []int // those that are online, and in this cell
	cache    cacheID
}

// cacheID names a last-level cache. Where the host lists none, a die stands for it.
type cacheID struct{ bank, socket, die int }

// maxCells is Linux's limit.
const maxCells = 1024

// NewPlacer returns a Placer for a host whose data lists its NUMA cells and the
// sibling threads of each CPU. Without those it returns an error.
func NewPlacer(host Info, inUse InUse) (*Placer, error) {
	host = host.clone()
	slices.SortFunc(host.Topology, func(a, b Cell) int { return cmp.Compare(a.ID, b.ID) })
	threads := distinctThreads(host.Topology)
	layout, err := newLayout(host.Topology)
	switch {
	case err != nil:
		return nil, err
	case len(threads) == 0:
		return nil, errors.New("the host's data lists no NUMA cells with their CPUs, so no guest can be placed on it")
	case !siblingsAgree(threads):
		return nil, errors.New("the host's data does not say which CPUs are sibling threads, so no guest can be placed on it")
	case len(host.Topology) > maxCells:
		return nil, fmt.Errorf("the host has %d NUMA cells, which is more than the limit of %d", len(host.Topology), maxCells)
	case inUse.ReservedMemoryBytes < 0:
		return nil, fmt.Errorf("the reserved memory must be 0 or more, not %d", inUse.ReservedMemoryBytes)
	}

	host.LogicalCPUs = new(len(threads))
	first := slices.MinFunc(threads, func(a, b thread) int { return cmp.Compare(a.ID, b.ID) })
	p := &Placer{
		host: host, flags: host.flagIndex(),
		reserved:    *cmp.Or(inUse.Reserved, new(first.Siblings.Intersect(layout.online))),
		memoryKnown: slices.ContainsFunc(host.Topology, func(cell Cell) bool { return cell.MemoryBytes != nil }),
	}
	p.addCells(layout, inUse.ReservedMemoryBytes)

	busy := p.reserved.Union(inUse.Taken)
	for n, guest := range inUse.Guests {
		if err := p.takeMemory(guest); err != nil {
			return nil, fmt.Errorf("guest %d of those in use: %w", n+1, err)
		}
		busy = busy.Union(guest.HostCPUs())
	}
	if missing := busy.Difference(layout.online); missing.Len() > 0 {
		return nil, fmt.Errorf("the host has no online CPU %s, which is named as reserved or taken; it has %s", missing, layout.online)
	}
	p.takeCores(busy)
	return p, nil
}

var errZeroPlacer = errors.New("a Placer has no host; make it with NewPlacer")

func (p *Placer) isZero() bool { return p == nil || p.cells == nil }

func (p *Placer) addCells(layout layout, reservedBytes int64) {
	banks := lastLevelBanks(p.host.Caches)
	seen := map[int]bool{}
	for position, cell := range p.host.Topology {
		free := &freeCell{id: cell.ID, position: position, cpus: layout.cells[cell.ID], bytes: p.memoryOf(cell, reservedBytes)}
		for _, other := range p.host.Topology {
			free.distances = append(free.distances, distance(cell, other))
		}
		for _, c := range slices.SortedFunc(slices.Values(cell.CPUs), func(a, b CPU) int { return cmp.Compare(a.ID, b.ID) }) {
			// A core is added at the first of its threads.
			siblings := slices.Collect(c.Siblings.All())
			cpus := slices.DeleteFunc(slices.Clone(siblings), func(id int) bool { return !free.cpus.Contains(id) })
			if len(cpus) == 0 || cpus[0] != c.ID {
				continue
			}
			next := core{siblings: siblings, cpus: cpus, cache: cacheID{bank: banks[c.ID]}}
			if next.cache.bank == 0 {
				next.cache = cacheID{socket: orZero(c.SocketID), die: orZero(c.DieID)}
			}
			free.cores = append(free.cores, next)
			if seen[siblings[0]] {
				p.cellsShareCores = true
			} else {
				seen[siblings[0]], p.cores = true, append(p.cores, next)
			}
			if !slices.Contains(p.coreSizes, len(cpus)) {
				p.coreSizes = append(p.coreSizes, len(cpus))
			}
		}
		p.cells = append(p.cells, free)
	}
	slices.SortFunc(p.coreSizes, func(a, b int) int { return b - a })
}

// lastLevelBanks maps each CPU to a number, from 1, for its outermost cache.
func lastLevelBanks(caches []Cache) map[int]int {
	banks := map[int]int{}
	var done cpu.Set
	for n, cache := range slices.SortedStableFunc(slices.Values(caches), func(a, b Cache) int { return cmp.Compare(b.Level, a.Level) }) {
		for id := range cache.CPUs.Difference(done).All() {
			banks[id] = n + 1
		}
		done = done.Union(cache.CPUs)
	}
	return banks
}

// memoryOf divides a cell's memory into its pools of huge pages and the rest.
func (p *Placer) memoryOf(cell Cell, reserved int64) map[int64]int64 {
	bytes := map[int64]int64{}
	// Among cells that state their memory, one that does not has none.
	ordinary := orZero(cell.MemoryBytes)
	for _, pool := range cell.HugePages {
		if pool.SizeBytes <= 0 || pool.Count <= 0 {
			continue
		}
		bytes[pool.SizeBytes] = min(pool.Count, math.MaxInt64/pool.SizeBytes) * pool.SizeBytes
		// A pool that is larger than its cell cannot be a part of the cell's memory.
		if bytes[pool.SizeBytes] <= ordinary {
			ordinary -= bytes[pool.SizeBytes]
		}
	}
	bytes[0] = max(max(ordinary, 0)-reserved, 0)
	if !p.memoryKnown {
		bytes[0] = math.MaxInt64
	}
	return bytes
}

func (p *Placer) cell(id int) *freeCell {
	if n := slices.IndexFunc(p.cells, func(cell *freeCell) bool { return cell.id == id }); n >= 0 {
		return p.cells[n]
	}
	return nil
}

// takeCores removes every core that has one of these CPUs.
func (p *Placer) takeCores(cpus cpu.Set) {
	isTaken := func(c core) bool { return slices.ContainsFunc(c.siblings, cpus.Contains) }
	p.cores = slices.DeleteFunc(p.cores, isTaken)
	for _, cell := range p.cells {
		cell.cores = slices.DeleteFunc(cell.cores, isTaken)
	}
}

func (p *Placer) takeMemory(guest Placement) error {
	if err := guest.Validate(); err != nil {
		return err
	}
	for _, node := range guest.Nodes {
		cell := p.cell(node.HostCell)
		if cell == nil {
			return fmt.Errorf("the host has no cell %d", node.HostCell)
		}
		cell.bytes[guest.HugePageBytes] = max(cell.bytes[guest.HugePageBytes]-node.MemoryBytes, 0)
	}
	return nil
}

func (c *freeCell) distanceTo(other *freeCell) int { return c.distances[other.position] }

// distance is the cost of reaching another cell. Where the host gives none, a
// cell in the same socket is nearer than the others.
func distance(from, to Cell) int {
	stated, isStated := from.Distances[to.ID]
	haveCPUs := len(from.CPUs) > 0 && len(to.CPUs) > 0
	switch {
	case from.ID == to.ID:
		return 0
	case isStated:
		return stated
	case haveCPUs && orZero(from.CPUs[0].SocketID) == orZero(to.CPUs[0].SocketID):
		return 15
	}
	return 20
}
