package nodeinfo_test

import (
	"flag"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

const (
	mib = int64(1) << 20
	gib = int64(1) << 30
)

var hostCount = flag.Int("hosts", 300, "how many hosts TestRulesOnGeneratedHosts generates")

// shapeOfHost describes a host to generate. Each cell has dies, each with its own
// last-level cache.
type shapeOfHost struct {
	cells, dies, cores, threads int
	smallCores                  int  // of one thread, in each die
	siblingsApart               bool // as Intel numbers them, and not in a row
	memoryOnly, noMemory        bool
	offline                     float64
	cellGiB, hugeGiB            int
}

func (s shapeOfHost) xml(random *rand.Rand) string {
	var cells []string
	var banks strings.Builder
	core, allCores := 0, s.cells*s.dies*(s.cores+s.smallCores)
	for cell := range s.cells {
		var entries []string
		for die := range s.dies {
			var inDie []string
			for n := range s.cores + s.smallCores {
				var ids []string
				for thread := range map[bool]int{true: s.threads, false: 1}[n < s.cores] {
					id := map[bool]int{true: core + thread*allCores, false: core*s.threads + thread}[s.siblingsApart]
					if id > 0 && random.Float64() < s.offline {
						entries = append(entries, fmt.Sprint(id))
					} else {
						ids = append(ids, fmt.Sprint(id))
					}
				}
				for _, id := range ids {
					entries = append(entries, fmt.Sprintf("%s %d %d %d %s", id, cell/2, die, core, strings.Join(ids, ",")))
				}
				core, inDie = core+1, append(inDie, ids...)
			}
			fmt.Fprintf(&banks, "<bank id='%d' level='3' type='both' size='32' unit='MiB' cpus='%s'/>", cell*s.dies+die, strings.Join(inDie, ","))
		}
		content := cpus(entries...)
		if !s.noMemory || cell != 1 {
			content += fmt.Sprintf("<memory unit='GiB'>%d</memory><pages size='4'>1</pages><pages size='1048576'>%d</pages>", s.cellGiB, s.hugeGiB)
		}
		content += "<distances>"
		for other := range s.cells {
			content += fmt.Sprintf("<sibling id='%d' value='%d'/>", other, 10+min(cell^other, 1)*(2+(cell^other)*7%23))
		}
		cells = append(cells, content+"</distances>")
	}
	if s.memoryOnly {
		cells = append(cells, "<memory unit='GiB'>512</memory><cpus num='0'/>")
	}
	return strings.Replace(document("", cells...), "</host>", "<cache>"+banks.String()+"</cache></host>", 1)
}

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

func TestRulesOnGeneratedHosts(t *testing.T) {
	var seen tally
	for seed := range uint64(*hostCount) {
		random := rand.New(rand.NewPCG(seed, 1))
		s := shapeOfHost{
			cells: 1 + random.IntN(6), dies: 1 + random.IntN(3), cores: 1 + random.IntN(4), threads: oneOf(random, 1, 2, 2, 4, 8),
			siblingsApart: random.IntN(2) == 0, smallCores: oneOf(random, 0, 0, 0, 3), offline: oneOf(random, 0, 0, 0.2),
			memoryOnly: random.IntN(4) == 0, noMemory: random.IntN(6) == 0, cellGiB: 16, hugeGiB: oneOf(random, 0, 6),
		}
		holdsRules(t, fmt.Sprintf("seed %d, %+v", seed, s), parse(t, s.xml(random)), random, &seen)
	}
	t.Logf("%+v", seen)
	require.Positive(t, min(seen.inOneCell, seen.split, seen.refused))
}

func TestRulesOnPublicHosts(t *testing.T) {
	var seen tally
	hosts := 0
	for name := range expectedHosts(t) {
		host := parse(t, read(t, publicHosts, "files", name))
		if len(host.Topology) == 0 || host.Topology[0].CPUs[0].Siblings.Len() == 0 {
			_, err := nodeinfo.NewPlacer(host, nodeinfo.InUse{})
			require.ErrorContains(t, err, "no guest can be placed", name)
			continue
		}
		hosts++
		for seed := range uint64(*hostCount / 30) {
			holdsRules(t, fmt.Sprintf("%s, seed %d", name, seed), host, rand.New(rand.NewPCG(seed, 2)), &seen)
		}
	}
	t.Logf("%d hosts: %+v", hosts, seen)
	require.Positive(t, min(seen.inOneCell, seen.split, seen.refused))
}

type tally struct{ inOneCell, split, refused int }

// ledger is the test's own account of a host, CPU by CPU.
type ledger struct {
	host   nodeinfo.Info
	cpus   map[int]nodeinfo.CPU
	busy   map[int]bool
	memory map[[2]int64]int64 // by cell and page size
	// isFake says that the cells list the same CPUs.
	isFake bool
}

func newLedger(host nodeinfo.Info) *ledger {
	l := &ledger{host: host, cpus: map[int]nodeinfo.CPU{}, busy: map[int]bool{}, memory: map[[2]int64]int64{}}
	for _, cell := range host.Topology {
		for _, c := range cell.CPUs {
			_, again := l.cpus[c.ID]
			l.cpus[c.ID], l.isFake = c, l.isFake || again
		}
		ordinary := int64(0)
		if cell.MemoryBytes != nil {
			ordinary = *cell.MemoryBytes
		} else if host.MemoryBytes == nil {
			ordinary = 1 << 45
		}
		for _, pool := range cell.HugePages {
			l.memory[[2]int64{int64(cell.ID), pool.SizeBytes}] = pool.SizeBytes * pool.Count
			if pool.SizeBytes*pool.Count <= ordinary {
				ordinary -= pool.SizeBytes * pool.Count
			}
		}
		l.memory[[2]int64{int64(cell.ID), 0}] = ordinary
	}
	return l
}

func (l *ledger) takeCoreOf(id int) {
	for sibling := range l.cpus[id].Siblings.All() {
		l.busy[sibling] = true
	}
}

// freeIn counts the vCPUs that a cell can carry on the CPUs that pass the filter.
func (l *ledger) freeIn(cell nodeinfo.Cell, r nodeinfo.Request, filter func(int) bool) int {
	slots := map[string]bool{}
	for _, c := range cell.CPUs {
		if !l.busy[c.ID] && filter(c.ID) {
			slots[map[bool]string{true: c.Siblings.String(), false: fmt.Sprint(c.ID)}[r.NoSiblings]] = true
		}
	}
	return len(slots)
}

// room tries every number of vCPUs in a cell, each with its part of the memory.
func (l *ledger) room(cell nodeinfo.Cell, r nodeinfo.Request) int {
	unit := max(r.HugePageBytes, mib)
	free := l.memory[[2]int64{int64(cell.ID), r.HugePageBytes}] / unit * unit
	vcpus := min(l.freeIn(cell, r, func(int) bool { return true }), r.VCPUs)
	for int64(vcpus)*r.MemoryBytes > free*int64(r.VCPUs) {
		vcpus--
	}
	return vcpus
}

// bruteForce tries every set of cells, and returns the size and the spread of the best.
func (l *ledger) bruteForce(r nodeinfo.Request) (fewest, spread int) {
	var rooms []int
	for _, cell := range l.host.Topology {
		rooms = append(rooms, l.room(cell, r))
	}
	for set := uint(1); set < 1<<len(rooms); set++ {
		var ids []int
		total, size := 0, bits.OnesCount(set)
		for n, cell := range l.host.Topology {
			if set>>n&1 == 1 {
				total, ids = total+rooms[n], append(ids, cell.ID)
			}
		}
		if total < r.VCPUs || int64(size)*max(r.HugePageBytes, mib) > r.MemoryBytes {
			continue
		}
		if fewest == 0 || size < fewest || size == fewest && l.spread(ids) < spread {
			fewest, spread = size, l.spread(ids)
		}
	}
	return fewest, spread
}

func (l *ledger) cell(id int) nodeinfo.Cell {
	return l.host.Topology[slices.IndexFunc(l.host.Topology, func(cell nodeinfo.Cell) bool { return cell.ID == id })]
}

func (l *ledger) spread(ids []int) (sum int) {
	for _, from := range ids {
		for _, to := range ids {
			if from != to {
				sum += l.cell(from).Distances[to]
			}
		}
	}
	return sum
}

// fitsOneCache reports whether a cell with room has enough free CPUs under one level 3 cache.
func (l *ledger) fitsOneCache(r nodeinfo.Request) bool {
	return slices.ContainsFunc(l.host.Topology, func(cell nodeinfo.Cell) bool {
		return l.room(cell, r) == r.VCPUs && slices.ContainsFunc(l.host.Caches, func(cache nodeinfo.Cache) bool {
			return cache.Level == 3 && l.freeIn(cell, r, cache.CPUs.Contains) >= r.VCPUs
		})
	})
}

func randomRequest(random *rand.Rand, host nodeinfo.Info) nodeinfo.Request {
	r := nodeinfo.Request{VCPUs: 1 + random.IntN(max(*host.LogicalCPUs/oneOf(random, 1, 2, 4, 8, 8, 16), 2)), NoSiblings: random.IntN(5) == 0}
	largest := 16 * gib
	if memory := host.Topology[0].MemoryBytes; memory != nil {
		largest = *memory
	}
	r.MemoryBytes = (1 + random.Int64N(largest/mib*3/oneOf[int64](random, 2, 8, 32))) * mib
	if pools := host.Topology[0].HugePages; len(pools) > 0 && random.IntN(4) == 0 {
		pool := oneOf(random, pools...)
		r.HugePageBytes, r.MemoryBytes = pool.SizeBytes, pool.SizeBytes*(1+random.Int64N(pool.Count*3/2+1))
	}
	if random.IntN(5) == 0 {
		r.NearCell = new(oneOf(random, host.Topology...).ID)
	}
	return r
}

func holdsRules(t *testing.T, name string, host nodeinfo.Info, random *rand.Rand, seen *tally) {
	l := newLedger(host)
	var inUse nodeinfo.InUse
	l.takeCoreOf(0)
	if id := random.IntN(2 * *host.LogicalCPUs); l.cpus[id].Siblings.Len() > 0 {
		inUse.Taken = cpu.MustParseSet(fmt.Sprint(id))
		l.takeCoreOf(id)
	}
	placer := newPlacer(t, host, inUse)
	for range 10 {
		r := randomRequest(random, host)
		about := fmt.Sprintf("%s: %+v", name, r)
		fewest, spread := l.bruteForce(r)
		// A Placer that starts from the earlier results, and never saw the refused guests, must agree.
		again, againErr := newPlacer(t, host, inUse).Place(r)
		choices, err := nodeinfo.Choose(r, placer)
		require.NoError(t, err)
		placement, err := placer.Place(r)
		require.Equal(t, err, choices[0].Err, about)
		require.Equal(t, err, againErr, about)
		require.Equal(t, placement, again, about)
		if err != nil {
			seen.refused++
			require.ErrorIs(t, err, nodeinfo.ErrDoesNotFit, about)
			// The brute force counts the CPUs of fake cells several times.
			require.True(t, fewest == 0 || l.isFake && fewest > 1, "%s: %v", about, err)
			continue
		}
		inUse.Guests = append(inUse.Guests, placement)

		var cells []int
		for _, node := range placement.Nodes {
			cells = append(cells, node.HostCell)
		}
		if !l.isFake || fewest == 1 {
			require.Len(t, cells, fewest, about)
		}
		switch {
		case r.NearCell != nil && l.room(l.cell(*r.NearCell), r) == r.VCPUs:
			require.Equal(t, []int{*r.NearCell}, cells, about)
		case r.NearCell == nil && l.fitsOneCache(r):
			isIn := func(cache nodeinfo.Cache) bool { return placement.HostCPUs().Difference(cache.CPUs).Len() == 0 }
			require.True(t, slices.ContainsFunc(host.Caches, isIn), about)
		case r.NearCell == nil && !l.isFake:
			require.Equal(t, spread, l.spread(cells), about)
		}
		if len(cells) == 1 {
			seen.inOneCell++
		} else {
			seen.split++
		}
		l.book(t, about, r, placement)
	}
}

// book checks one placement against the account, and enters it.
func (l *ledger) book(t *testing.T, about string, r nodeinfo.Request, placement nodeinfo.Placement) {
	spec := placement.CPU
	require.NoError(t, placement.Validate(), about)
	require.Equal(t, r.VCPUs, *spec.Sockets**spec.Cores**spec.Threads, about)
	require.Equal(t, r.VCPUs, placement.HostCPUs().Len(), about)
	require.Equal(t, r.MemoryBytes, placement.MemoryBytes(), about)
	require.Equal(t, l.cpus[0].Siblings.String(), placement.Emulator.String(), about)
	for _, finding := range l.host.Check(spec) {
		require.Equal(t, nodeinfo.SeverityUnverified, finding.Severity, "%s: %s", about, finding)
	}

	pinOf := func(vcpu int) nodeinfo.CPU { return l.cpus[slices.Collect(spec.Pins[vcpu].All())[0]] }
	cores, sizes := map[string]bool{}, map[int]bool{}
	for _, node := range placement.Nodes {
		for vcpu := range node.VCPUs.All() {
			pin, first := pinOf(vcpu), vcpu/(*spec.Threads)*(*spec.Threads)
			require.False(t, l.busy[pin.ID], about)
			require.Contains(t, l.cell(node.HostCell).CPUs, pin, about)
			require.True(t, pinOf(first).Siblings.Contains(pin.ID), about)
			cores[pin.Siblings.String()], sizes[pin.Siblings.Len()] = true, true
		}
		unit := max(r.HugePageBytes, mib)
		require.Zero(t, node.MemoryBytes%unit, about)
		slack := float64(unit) * float64(len(placement.Nodes))
		require.InDelta(t, float64(r.MemoryBytes)*float64(node.VCPUs.Len())/float64(r.VCPUs), node.MemoryBytes, slack, about)
		pool := [2]int64{int64(node.HostCell), r.HugePageBytes}
		l.memory[pool] -= node.MemoryBytes
		require.GreaterOrEqual(t, l.memory[pool], int64(0), about)
	}
	size := pinOf(0).Siblings.Len()
	switch {
	case r.NoSiblings:
		require.Len(t, cores, r.VCPUs, about)
	case len(sizes) > 1:
		require.Equal(t, 1, *spec.Threads, about)
	case len(placement.Nodes) == 1:
		require.Len(t, cores, (r.VCPUs+size-1)/size, about)
		require.True(t, r.VCPUs%size != 0 || *spec.Threads == size, about)
	}
	for id := range placement.HostCPUs().All() {
		l.takeCoreOf(id)
	}
}
