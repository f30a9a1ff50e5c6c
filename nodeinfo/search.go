package nodeinfo

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// searchSteps is enough to try every choice among 16 cells. Beyond it, the best one found is used.
const searchSteps = 1 << 15

// search finds the cells for one guest on one host. It changes neither.
type search struct {
	*Placer
	Request
	guest    checker
	findings []Finding
	offers   []offer // largest first

	count      int  // how many cells to take
	steps      int  // taken so far, of searchSteps
	stopAtAny  bool // any set of count cells will do, and not only the nearest
	best       []offer
	bestSpread spread
}

// offer is the most vCPUs of a guest for which a cell has both cores and memory.
type offer struct {
	cell   *freeCell
	vcpus  int
	detour int // the distance from the request's NearCell
}

func largestFirst(o offer) int { return -o.vcpus }

func offered(offers []offer) (vcpus int) {
	for _, o := range offers {
		vcpus += o.vcpus
	}
	return vcpus
}

// spread sums the detours of some cells, and their distances from each other.
type spread struct{ detours, between int }

func (a spread) isLess(b spread) bool {
	return cmp.Or(cmp.Compare(a.detours, b.detours), cmp.Compare(a.between, b.between)) < 0
}

// fewestCells finds one of the smallest sets of cells that can hold a guest, or
// says why there is none. That is all that [Choose] needs, and it is quick.
func (p *Placer) fewestCells(r Request, guest checker) (*search, error) {
	s := &search{Placer: p, Request: r, guest: guest.on(p.host), stopAtAny: true}
	switch s.findings = s.guest.check(); {
	case r.NearCell != nil && p.cell(*r.NearCell) == nil:
		return nil, r.doesNotFit("near_cell: the host has no cell %d", *r.NearCell)
	case s.findings != nil && s.findings[0].Severity == SeverityError:
		return nil, r.doesNotFit("%s: %s", s.findings[0].Field, s.findings[0].Message)
	case r.vcpusOn(p.cores...) < r.VCPUs:
		return nil, s.shortage()
	case !p.memoryKnown && r.HugePageBytes == 0:
		s.findings = append(s.findings, Finding{SeverityUnverified, CodeMemoryUnverified, cpu.FieldNUMA,
			"the host's data does not say how much memory its cells have; check that on the host"})
	}
	s.collectOffers()
	// Each node needs a vCPU and some memory.
	most := int(min(int64(len(s.offers)), int64(r.VCPUs), r.MemoryBytes/r.memoryUnit()))
	for s.count = 1; s.count <= most; s.count++ {
		if s.extend(make([]offer, 0, s.count), s.offers, spread{}); s.best != nil {
			return s, nil
		}
	}
	return nil, s.shortage()
}

func (s *search) collectOffers() {
	detour := func(*freeCell) int { return 0 }
	if s.NearCell != nil {
		detour = s.cell(*s.NearCell).distanceTo
	}
	unit := s.memoryUnit()
	for _, cell := range s.cells {
		memory := min(cell.bytes[s.HugePageBytes], s.MemoryBytes) / unit * unit
		byMemory := int(fractionOf(int64(s.VCPUs), memory, s.MemoryBytes))
		if vcpus := min(s.vcpusOn(cell.cores...), byMemory); vcpus > 0 {
			s.offers = append(s.offers, offer{cell, vcpus, detour(cell)})
		}
	}
	sortBy(s.offers, largestFirst)
}

// bestCells goes on from fewestCells, to the best set of as many cells.
func (s *search) bestCells() []offer {
	if s.count == 1 {
		hasRoom := func(o offer) bool { return o.vcpus == s.VCPUs }
		poolOf := func(o offer) pool { return s.bestPool(o.cell.cores, s.VCPUs) }
		return []offer{slices.MinFunc(filter(s.offers, hasRoom), func(a, b offer) int {
			return cmp.Or(cmp.Compare(a.detour, b.detour), poolOf(a).compare(poolOf(b)))
		})}
	}
	s.steps, s.stopAtAny = 0, false
	chosen := make([]offer, 0, s.count)
	// The neighbours of each cell come first, because a large host has too many sets to try them all.
	for _, centre := range s.offers {
		s.extend(chosen, s.neighbours(centre.cell), spread{})
	}
	s.extend(chosen, s.offers, spread{})
	return s.best
}

// neighbours returns the largest offers in the smallest circle around a cell that has room.
func (s *search) neighbours(centre *freeCell) (largest []offer) {
	nearestFirst := slices.Clone(s.offers)
	sortBy(nearestFirst, func(o offer) int { return centre.distanceTo(o.cell) })
	for _, o := range nearestFirst {
		largest = append(largest, o)
		sortBy(largest, largestFirst)
		if largest = largest[:min(len(largest), s.count)]; offered(largest) >= s.VCPUs {
			break
		}
	}
	return largest
}

// extend tries each way to complete the chosen cells from the rest, which are
// sorted with the largest offer first.
func (s *search) extend(chosen, rest []offer, sofar spread) {
	missing := s.count - len(chosen)
	if missing == 0 {
		if !s.cellsShareCores || s.divide(chosen) != nil {
			s.best, s.bestSpread = slices.Clone(chosen), sofar
		}
		return
	}
	for ; len(rest) >= missing && s.steps <= searchSteps; rest = rest[1:] {
		isDone := s.stopAtAny && s.best != nil
		if isDone || offered(chosen)+offered(rest[:missing]) < s.VCPUs {
			return
		}
		s.steps++
		next := spread{sofar.detours + rest[0].detour, sofar.between}
		for _, o := range chosen {
			next.between += o.cell.distanceTo(rest[0].cell) + rest[0].cell.distanceTo(o.cell)
		}
		if s.best == nil || next.isLess(s.bestSpread) {
			s.extend(append(chosen, rest[0]), rest[1:], next)
		}
	}
}
