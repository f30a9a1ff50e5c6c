package nodeinfo

import (
	"cmp"
	"slices"
)

// searchSteps bounds the search for the nearest cells. It is enough to try every
// choice among 16 cells, and beyond that the best one found is used.
const searchSteps = 1 << 17

// acrossCells divides a guest between the fewest cells that can hold it, or
// returns nil. After the first choice of cells that works, it looks for nearer
// ones for about this many steps.
func (p *Placer) acrossCells(r Request, offers []offer, steps int) []share {
	// Each node needs a vCPU and some memory.
	most := int(min(int64(len(offers)), int64(r.VCPUs), r.MemoryBytes/r.memoryUnit()))
	for count := 2; count <= most; count++ {
		s := cellSearch{placer: p, request: r, count: count, maxSteps: steps}
		if s.extend(nil, offers, spread{}); s.best != nil {
			return s.best
		}
	}
	return nil
}

// cellSearch looks for the nearest set of count cells that can hold a guest.
type cellSearch struct {
	placer          *Placer
	request         Request
	count           int
	steps, maxSteps int

	best       []share
	bestSpread spread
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
		if shares := s.placer.divide(s.request, chosen); shares != nil {
			s.best, s.bestSpread = shares, sofar
		}
		return
	}
	for ; len(rest) >= missing && !s.isSpent(); rest = rest[1:] {
		if offered(chosen)+offered(rest[:missing]) < s.request.VCPUs {
			return
		}
		s.steps++
		next := sofar
		next.fromWish += s.placer.distanceFromWish(s.request, rest[0].cell)
		for _, o := range chosen {
			next.between += o.cell.distanceTo(rest[0].cell) + rest[0].cell.distanceTo(o.cell)
		}
		if s.best == nil || next.isLess(s.bestSpread) {
			s.extend(append(chosen, rest[0]), rest[1:], next)
		}
	}
}

// isSpent reports whether to stop. Only with fake NUMA can a first choice fail.
func (s *cellSearch) isSpent() bool {
	const stepsToFirstChoice = 1 << 10
	if s.best == nil {
		return s.steps > s.count+stepsToFirstChoice
	}
	return s.steps > s.maxSteps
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
	offers = slices.SortedFunc(slices.Values(offers), func(a, b offer) int { return cmp.Compare(a.cell.ID, b.cell.ID) })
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
