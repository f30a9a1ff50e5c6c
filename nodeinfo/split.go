package nodeinfo

import (
	"cmp"
	"slices"
)

// searchSteps bounds the search for the nearest cells. It is enough to try every
// choice among 16 cells, and beyond that the best one found is used.
const searchSteps = 1 << 15

// cellSearch looks for a set of count cells that can hold a guest.
type cellSearch struct {
	placer  *Placer
	request Request
	count   int
	// It ends after searchSteps, or after enoughSteps if it has found a set.
	steps, enoughSteps int

	best       []offer
	bestSpread spread
}

// fewestCells returns a search that has found one of the smallest sets of cells
// that a guest can be divided between, or nil if there is none.
func (p *Placer) fewestCells(r Request, offers []offer) *cellSearch {
	if r.vcpusOn(p.cores...) < r.VCPUs {
		return nil
	}
	// Each node needs a vCPU and some memory.
	most := int(min(int64(len(offers)), int64(r.VCPUs), r.MemoryBytes/r.memoryUnit()))
	s := &cellSearch{placer: p, request: r}
	for s.count = 2; s.count <= most; s.count++ {
		if s.extend(make([]offer, 0, s.count), offers, spread{}); s.best != nil {
			return s
		}
	}
	return nil
}

// nearest goes on to look for the nearest set of as many cells. The neighbours of
// each cell come first, because a large host has too many sets to try them all.
func (s *cellSearch) nearest(offers []offer) []offer {
	s.steps, s.enoughSteps = 0, searchSteps
	chosen := make([]offer, 0, s.count)
	for _, centre := range offers {
		s.extend(chosen, s.neighbours(centre.cell, offers), spread{})
	}
	s.extend(chosen, offers, spread{})
	return s.best
}

// neighbours returns the largest offers in the smallest circle around a cell that has room.
func (s *cellSearch) neighbours(centre *freeCell, offers []offer) []offer {
	var largest []offer
	for _, o := range slices.SortedStableFunc(slices.Values(offers), func(a, b offer) int {
		return cmp.Compare(centre.distanceTo(a.cell), centre.distanceTo(b.cell))
	}) {
		largest = append(largest, o)
		slices.SortStableFunc(largest, offer.compare)
		if largest = largest[:min(len(largest), s.count)]; offered(largest) >= s.request.VCPUs {
			break
		}
	}
	return largest
}

// spread is the sum of the distances of some cells from the one that the guest
// wants to be near, and of their distances from each other.
type spread struct{ fromWish, between int }

func (a spread) isLess(b spread) bool {
	return cmp.Or(cmp.Compare(a.fromWish, b.fromWish), cmp.Compare(a.between, b.between)) < 0
}

// extend tries each way to complete the chosen cells from the rest, which are
// sorted with the largest offer first.
func (s *cellSearch) extend(chosen, rest []offer, sofar spread) {
	missing := s.count - len(chosen)
	if missing == 0 {
		if !s.placer.cellsShareCores || s.placer.divide(s.request, chosen) != nil {
			s.best, s.bestSpread = slices.Clone(chosen), sofar
		}
		return
	}
	for ; len(rest) >= missing && !s.isSpent(); rest = rest[1:] {
		if offered(chosen)+offered(rest[:missing]) < s.request.VCPUs {
			return
		}
		s.steps++
		next := spread{sofar.fromWish + rest[0].fromWish, sofar.between}
		for _, o := range chosen {
			next.between += o.cell.distanceTo(rest[0].cell) + rest[0].cell.distanceTo(o.cell)
		}
		if s.best == nil || next.isLess(s.bestSpread) {
			s.extend(append(chosen, rest[0]), rest[1:], next)
		}
	}
}

func (s *cellSearch) isSpent() bool {
	return s.steps > searchSteps || s.best != nil && s.steps > s.enoughSteps
}

func offered(offers []offer) (vcpus int) {
	for _, o := range offers {
		vcpus += o.vcpus
	}
	return vcpus
}

// divide gives each of these cells its vCPUs, memory and cores. It returns nil if
// the cells offered the same cores, as they do with fake NUMA, and those run out.
func (p *Placer) divide(r Request, offers []offer) []share {
	offers = slices.SortedFunc(slices.Values(offers), func(a, b offer) int { return cmp.Compare(a.cell.id, b.cell.id) })
	shares := p.divideVCPUs(r, offers)
	divideMemory(r, shares)

	taken := map[int]bool{}
	for n := range shares {
		s := &shares[n]
		free := slices.DeleteFunc(slices.Clone(s.cell.cores), func(c core) bool { return taken[c.siblings[0]] })
		if s.vcpus == 0 || r.vcpusOn(free...) < s.vcpus {
			return nil
		}
		s.cores = p.bestPool(r, free, s.vcpus).take(r, s.vcpus)
		for _, c := range s.cores {
			taken[c.siblings[0]] = true
		}
	}
	return shares
}

// divideVCPUs deals the vCPUs out to the cells in turn, a whole core at a time
// while that works, so that the nodes come out alike and keep their threads.
func (p *Placer) divideVCPUs(r Request, offers []offer) []share {
	shares := make([]share, len(offers))
	left, step := r.VCPUs, p.coreSizes[0]
	if r.NoSiblings {
		step = 1
	}
	for left > 0 {
		before := left
		for n, o := range offers {
			shares[n].cell = o.cell
			if step <= min(left, o.vcpus-shares[n].vcpus) {
				shares[n].vcpus += step
				left -= step
			}
		}
		if left == before {
			step /= 2
		}
	}
	return shares
}

// divideMemory gives each share its part, rounded to the unit and at least one.
func divideMemory(r Request, shares []share) {
	unit := r.memoryUnit()
	total := r.MemoryBytes / unit
	var vcpus, given int64
	for n := range shares {
		vcpus += int64(shares[n].vcpus)
		due := fractionOf(total, vcpus, int64(r.VCPUs))
		forLaterShares := int64(len(shares) - 1 - n)
		units := max(min(due, total-forLaterShares)-given, 1)
		shares[n].memory, given = units*unit, given+units
	}
}
