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
	host     *Info
	reserved cpu.Set
	cells    []*freeCell
	cores    []core // the free ones of all cells, each once
	// cellsShareCores is true with fake NUMA, where several cells list the same CPUs.
	cellsShareCores bool
	// threads is the most that any core has. On a hybrid CPU others have fewer.
	threads     int
	isHybrid    bool
	memoryKnown bool // some cell states its memory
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

func (c *freeCell) distanceTo(other *freeCell) int { return c.distances[other.position] }

type core struct {
	siblings []int // all its threads
	cpus     []int // those that are online, and in this cell
	cache    cacheID
}

func (c core) id() int   { return c.siblings[0] }
func (c core) size() int { return len(c.cpus) }

// cacheID names a last-level cache. Where the host lists none, a die stands for it.
type cacheID struct {
	bank int
	die  [2]int
}

// maxCells is Linux's limit.
const maxCells = 1024

// NewPlacer needs a host whose data lists its NUMA cells and each CPU's sibling threads.
func NewPlacer(host Info, inUse InUse) (*Placer, error) {
	host = host.clone()
	sortCells(host.Topology)
	layout, err := newLayout(host.Topology)
	switch {
	case err != nil:
		return nil, err
	case layout.online.Len() == 0:
		return nil, errors.New("no guest can be placed: the host's data lists no NUMA cells with CPUs")
	case !siblingsAgree(host.Topology):
		return nil, errors.New("no guest can be placed: the host's data lacks the sibling threads")
	case len(host.Topology) > maxCells:
		return nil, fmt.Errorf("the host has more NUMA cells than the limit of %d", maxCells)
	case inUse.ReservedMemoryBytes < 0:
		return nil, fmt.Errorf("the reserved memory must be 0 or more, not %d", inUse.ReservedMemoryBytes)
	}

	host.LogicalCPUs = new(layout.online.Len())
	first := slices.MinFunc(listedCPUs(host.Topology), func(a, b CPU) int { return a.ID - b.ID })
	p := &Placer{
		host:        host.withSortedFlags(),
		reserved:    *cmp.Or(inUse.Reserved, new(first.Siblings.Intersect(layout.online))),
		memoryKnown: slices.ContainsFunc(host.Topology, func(cell Cell) bool { return cell.MemoryBytes != nil }),
	}
	p.addCells(layout, inUse.ReservedMemoryBytes)

	busy := p.reserved.Union(inUse.Taken)
	for n, guest := range inUse.Guests {
		if err := cmp.Or(guest.Validate(), p.takeMemory(guest)); err != nil {
			return nil, fmt.Errorf("guest %d of those in use: %w", n+1, err)
		}
		busy = busy.Union(guest.HostCPUs())
	}
	if missing := busy.Difference(layout.online); missing.Len() > 0 {
		return nil, fmt.Errorf("the host has no online CPU %s, which is reserved or taken; it has %s", missing, layout.online)
	}
	p.takeCores(busy)
	return p, nil
}

func (p *Placer) addCells(layout layout, reservedBytes int64) {
	banks := lastLevelBanks(p.host.Caches)
	var cores []core
	for position, cell := range p.host.Topology {
		free := &freeCell{id: cell.ID, position: position, cpus: layout.cells[cell.ID], bytes: p.memoryOf(cell, reservedBytes)}
		free.distances = transform(p.host.Topology, func(other Cell) int { return distance(cell, other) })
		free.cores = transform(groupBy(cell.CPUs, CPU.core), func(threads []CPU) core {
			first := threads[0]
			cache := cmp.Or(banks[first.ID], cacheID{die: first.die()})
			return core{slices.Collect(first.Siblings.All()), transform(threads, CPU.id), cache}
		})
		p.cells, cores = append(p.cells, free), append(cores, free.cores...)
	}
	sortBy(cores, func(c core) int { return -c.size() })
	p.threads, p.isHybrid = cores[0].size(), len(distinct(cores, core.size)) > 1
	p.cores = distinct(cores, core.id)
	p.cellsShareCores = len(p.cores) < len(cores)
}

func lastLevelBanks(caches []Cache) map[int]cacheID {
	sortBy(caches, func(cache Cache) int { return -cache.Level })
	banks := map[int]cacheID{}
	var done cpu.Set
	for n, cache := range caches {
		for id := range cache.CPUs.Difference(done).All() {
			banks[id] = cacheID{bank: n + 1}
		}
		done = done.Union(cache.CPUs)
	}
	return banks
}

// memoryOf divides a cell's memory into its pools of huge pages and the rest.
func (p *Placer) memoryOf(cell Cell, reserved int64) map[int64]int64 {
	bytes := map[int64]int64{}
	// Among cells that state their memory, one that does not has none.
	ordinary := max(orZero(cell.MemoryBytes), 0)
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
	bytes[0] = max(ordinary-reserved, 0)
	if !p.memoryKnown {
		bytes[0] = math.MaxInt64
	}
	return bytes
}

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
	case haveCPUs && from.CPUs[0].socket() == to.CPUs[0].socket():
		return 15
	}
	return 20
}

func (p *Placer) cell(id int) *freeCell {
	if n := slices.IndexFunc(p.cells, func(cell *freeCell) bool { return cell.id == id }); n >= 0 {
		return p.cells[n]
	}
	return nil
}

func (p *Placer) takeCores(cpus cpu.Set) {
	isTaken := func(c core) bool { return slices.ContainsFunc(c.siblings, cpus.Contains) }
	p.cores = slices.DeleteFunc(p.cores, isTaken)
	for _, cell := range p.cells {
		cell.cores = slices.DeleteFunc(cell.cores, isTaken)
	}
}

func (p *Placer) takeMemory(guest Placement) error {
	for _, node := range guest.Nodes {
		cell := p.cell(node.HostCell)
		if cell == nil {
			return fmt.Errorf("the host has no cell %d", node.HostCell)
		}
		cell.bytes[guest.HugePageBytes] = max(cell.bytes[guest.HugePageBytes]-node.MemoryBytes, 0)
	}
	return nil
}
