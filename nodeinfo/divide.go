package nodeinfo

import (
	"cmp"
	"math/bits"
	"slices"
)

// share is the part of a guest that lies in one cell.
type share struct {
	cell   *freeCell
	memory int64
	cores  []core
	cpus   []int // one for each vCPU
}

// divide gives each of these cells its vCPUs, memory and cores. It returns nil if
// the cells offered the same cores, as they do with fake NUMA, and those run out.
func (s *search) divide(offers []offer) (shares []share) {
	offers = slices.Clone(offers)
	sortBy(offers, func(o offer) int { return o.cell.id })
	vcpus := s.divideVCPUs(offers)
	memory := s.divideMemory(vcpus)

	taken := map[int]bool{}
	for n, o := range offers {
		free := filter(o.cell.cores, func(c core) bool { return !taken[c.id()] })
		if vcpus[n] == 0 || s.vcpusOn(free...) < vcpus[n] {
			return nil
		}
		part := share{cell: o.cell, memory: memory[n]}
		for _, c := range s.bestPool(free, vcpus[n]).cores {
			if count := min(s.vcpusOn(c), vcpus[n]-len(part.cpus)); count > 0 {
				part.cores, part.cpus = append(part.cores, c), append(part.cpus, c.cpus[:count]...)
				taken[c.id()] = true
			}
		}
		shares = append(shares, part)
	}
	return shares
}

// divideVCPUs deals the vCPUs out to the cells in turn, a whole core at a time
// while that works, so that the nodes come out alike and keep their threads.
func (s *search) divideVCPUs(offers []offer) []int {
	vcpus := make([]int, len(offers))
	left, step := s.VCPUs, s.threads
	if s.NoSiblings {
		step = 1
	}
	for left > 0 {
		before := left
		for n, o := range offers {
			if step <= min(left, o.vcpus-vcpus[n]) {
				vcpus[n] += step
				left -= step
			}
		}
		if left == before {
			step /= 2
		}
	}
	return vcpus
}

// divideMemory gives each node its part, rounded to the unit and at least one.
func (r Request) divideMemory(nodeVCPUs []int) (bytes []int64) {
	unit := r.memoryUnit()
	total := r.MemoryBytes / unit
	var vcpus, given int64
	for n, count := range nodeVCPUs {
		vcpus += int64(count)
		due := fractionOf(total, vcpus, int64(r.VCPUs))
		forLaterNodes := int64(len(nodeVCPUs) - 1 - n)
		units := max(min(due, total-forLaterNodes)-given, 1)
		bytes, given = append(bytes, units*unit), given+units
	}
	return bytes
}

// fractionOf returns amount * part / whole, whose product may pass 64 bits. The part is at most the whole.
func fractionOf(amount, part, whole int64) int64 {
	high, low := bits.Mul64(uint64(amount), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return int64(quotient)
}

// pool is free cores of one cell, in the order in which a guest would take them.
type pool struct {
	cores    []core
	caches   int // 1 for cores that share a last-level cache, and 2 for any more
	coreSize int // the threads of each core, or 0 if they differ
}

// compare puts the better pool first: one cache, then one kind of core and the
// larger kind, and then the smallest pool, which saves the others for large guests.
func (a pool) compare(b pool) int {
	return cmp.Or(a.caches-b.caches, b.coreSize-a.coreSize, len(a.cores)-len(b.cores))
}

// bestPool chooses among free cores, which together must be able to carry the vCPUs.
func (s *search) bestPool(free []core, vcpus int) pool {
	var pools []pool
	consider := func(cores []core, caches int) {
		for _, kind := range groupBy(cores, core.size) {
			pools = append(pools, pool{kind, caches, kind[0].size()})
		}
		pools = append(pools, pool{cores, caches, 0})
	}
	// The largest group is first, so that a guest that needs several takes few.
	byCache := groupBy(free, func(c core) cacheID { return c.cache })
	sortBy(byCache, func(cores []core) int { return -len(cores) })
	for _, cores := range byCache {
		consider(cores, 1)
	}
	consider(slices.Concat(byCache...), 2)
	return slices.MinFunc(filter(pools, func(a pool) bool { return s.vcpusOn(a.cores...) >= vcpus }), pool.compare)
}
