package nodeinfo

import (
	"cmp"
	"math/bits"
	"slices"
)

// share is the part of a guest that lies in one cell.
type share struct {
	cell   *freeCell
	vcpus  int
	memory int64
	cores  []core
}

// hostCPUs returns the host CPU of each vCPU in turn.
func (s share) hostCPUs(r Request) []int {
	var cpus []int
	for _, c := range s.cores {
		cpus = append(cpus, c.cpus[:r.vcpusOn(c)]...)
	}
	return cpus[:s.vcpus]
}

// offer is the most vCPUs of a guest for which a cell has both cores and memory.
type offer struct {
	cell  *freeCell
	vcpus int
	// fromWish is how far the cell is from the one that the guest wants to be near.
	fromWish int
}

// compare puts the larger offer first.
func (a offer) compare(b offer) int { return cmp.Compare(b.vcpus, a.vcpus) }

// offers returns those of the cells that can take a vCPU at all, largest first.
func (p *Placer) offers(r Request) []offer {
	offers := make([]offer, 0, len(p.cells))
	unit := r.memoryUnit()
	fromWish := func(*freeCell) int { return 0 }
	if r.NearCell != nil {
		fromWish = p.cell(*r.NearCell).distanceTo
	}
	for _, cell := range p.cells {
		memory := min(cell.bytes[r.HugePageBytes], r.MemoryBytes) / unit * unit
		byMemory := int(fractionOf(int64(r.VCPUs), memory, r.MemoryBytes))
		if vcpus := min(r.vcpusOn(cell.cores...), byMemory); vcpus > 0 {
			offers = append(offers, offer{cell, vcpus, fromWish(cell)})
		}
	}
	slices.SortStableFunc(offers, offer.compare)
	return offers
}

// fractionOf returns amount * part / whole, rounded down, for a part that is at
// most the whole. The product may pass 64 bits.
func fractionOf(amount, part, whole int64) int64 {
	high, low := bits.Mul64(uint64(amount), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return int64(quotient)
}

// oneCellHasRoom reports whether the largest offer is for the whole guest.
func oneCellHasRoom(r Request, offers []offer) bool {
	return len(offers) > 0 && offers[0].vcpus == r.VCPUs
}

// inOneCell returns the whole guest as one share of the best cell that has room.
func (p *Placer) inOneCell(r Request, offers []offer) []share {
	type option struct {
		offer
		pool pool
	}
	var options []option
	for _, o := range offers {
		if o.vcpus == r.VCPUs {
			options = append(options, option{o, p.bestPool(r, o.cell.cores, r.VCPUs)})
		}
	}
	best := slices.MinFunc(options, func(a, b option) int {
		return cmp.Or(cmp.Compare(a.fromWish, b.fromWish), a.pool.compare(b.pool))
	})
	return []share{{cell: best.cell, vcpus: r.VCPUs, memory: r.MemoryBytes, cores: best.pool.take(r, r.VCPUs)}}
}

// pool is free cores of one cell, in the order in which a guest would take them.
type pool struct {
	cores []core
	// caches is 1 for cores that share a last-level cache, and 2 for any more.
	caches int
	// coreSize is the threads of each core, or 0 if they differ.
	coreSize int
}

// compare puts the better pool first: one cache, then one kind of core and the
// larger kind, and then the smallest pool, which saves the others for large guests.
func (a pool) compare(b pool) int {
	return cmp.Or(cmp.Compare(a.caches, b.caches), cmp.Compare(b.coreSize, a.coreSize), cmp.Compare(len(a.cores), len(b.cores)))
}

// take returns the fewest of the first cores that carry this many vCPUs.
func (a pool) take(r Request, vcpus int) []core {
	n := 0
	for ; vcpus > 0; n++ {
		vcpus -= r.vcpusOn(a.cores[n])
	}
	return a.cores[:n]
}

// bestPool chooses among free cores, which together must be able to carry the vCPUs.
func (p *Placer) bestPool(r Request, free []core, vcpus int) pool {
	var pools []pool
	consider := func(cores []core, caches int) {
		for _, size := range p.coreSizes {
			ofOneKind := slices.DeleteFunc(slices.Clone(cores), func(c core) bool { return len(c.cpus) != size })
			pools = append(pools, pool{ofOneKind, caches, size})
		}
		pools = append(pools, pool{cores, caches, 0})
	}
	groups := byCache(free)
	for _, group := range groups {
		consider(group, 1)
	}
	consider(slices.Concat(groups...), 2)
	return slices.MinFunc(slices.DeleteFunc(pools, func(a pool) bool { return r.vcpusOn(a.cores...) < vcpus }), pool.compare)
}

// byCache groups cores by their last-level cache. The largest group is first, so
// that a guest that needs several takes few.
func byCache(cores []core) [][]core {
	var groups [][]core
	position := map[cacheID]int{}
	for _, c := range cores {
		if _, seen := position[c.cache]; !seen {
			position[c.cache], groups = len(groups), append(groups, nil)
		}
		groups[position[c.cache]] = append(groups[position[c.cache]], c)
	}
	slices.SortStableFunc(groups, func(a, b []core) int { return cmp.Compare(len(b), len(a)) })
	return groups
}
