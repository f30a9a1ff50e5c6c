package match

import (
	"math"
	"slices"
)

func (m *matching) followStore() {
	if m.pairsInPlace(Equal, func(a, b *Item) bool { return a.lacks(b) == 0 }) {
		return
	}
	m.byEqual(sumOf)
	m.byShared(Shared, (*Item).allValues)
	m.guessAmongBest((*Item).allValues, func(g *group) bool { return g.isWhole })
	m.byShared(Shared, (*Item).weighedValues)
	m.byShared(Shared, (*Item).tokens)
	m.byRespelling()
	m.guessAmongBest((*Item).allValues, anyGroup)
	if m.hasBothSides() && len(m.open) != len(m.free) {
		m.byNumber(Position, anyPair)
	}
	m.byOrder()
}

func anyGroup(*group) bool { return true }

// pairsInPlace pairs first with first, if the lists are as long and every pair fits.
func (m *matching) pairsInPlace(by Evidence, fits func(earlier, later *Item) bool) bool {
	allFit := slices.EqualFunc(m.open, m.free, func(i, j int) bool { return fits(&m.Earlier[i], &m.Later[j]) && m.mayPair(i, j) })
	if allFit {
		for k, i := range m.open {
			m.pair(i, m.free[k], by)
		}
	}
	return allFit
}

// byRespelling asks the caller. Each search starts where the last one ended, so
// a list that kept its order costs one question an item.
func (m *matching) byRespelling() {
	if m.IsRespelt == nil || !m.hasBothSides() || len(m.open)+len(m.free) == 2 {
		return
	}
	const costOfAsking = 64
	next := 0
	for _, i := range m.open {
		for tried := 0; tried < len(m.free) && m.work > 0 && m.Partners[i].Index < 0; tried++ {
			j := m.free[next%len(m.free)]
			next, m.work = next+1, m.work-costOfAsking
			if m.mayPair(i, j) && m.IsRespelt(i, j) {
				m.pair(i, j, Equal)
			}
		}
	}
}

func (m *matching) followReads() {
	if m.seemsRenumbered() {
		m.ignoresIDs = true
		m.byEqual(sumWithoutOrdinals)
	}
	repeated := m.repeatedValues()
	for _, accept := range []func(value) bool{func(v value) bool { return v.isID }, mayBeAnID} {
		isOwn := func(v value) bool { return v.isServers() && accept(v) && !repeated[v.hash] }
		m.byShared(ID, func(it *Item) []uint64 { return it.hashes(isOwn) })
	}
	m.byEqual(sumOf)
	m.byShared(Shared, (*Item).weighedValues)
	// Where the counts differ, a guess could take somebody else's item for the user's.
	if m.hasBothSides() && len(m.open) == len(m.free) {
		m.byOrder()
	}
}

// mayBeAnID is false for a switch, and for a small number, which is as likely a position.
func mayBeAnID(v value) bool { return len(v.text) > 2 && v.text != "true" && v.text != "false" }

// seemsRenumbered reports whether items went, and yet the ids still count the
// items with no gap. Either the last ones went, or the ids are only positions.
func (m *matching) seemsRenumbered() bool {
	hasTrueID := func(it Item) bool {
		return slices.ContainsFunc(it.values, func(v value) bool { return v.isID && !it.isOrdinal(v) })
	}
	return len(m.Later) < len(m.Earlier) && !slices.ContainsFunc(m.Earlier, hasTrueID) && !slices.ContainsFunc(m.Later, hasTrueID)
}

func sumWithoutOrdinals(it *Item) uint64 {
	sum := it.sum
	for _, v := range it.values {
		if it.isOrdinal(v) {
			sum -= v.hash
		}
	}
	return sum
}

// repeatedValues returns the values that two items of one list have.
func (m *matching) repeatedValues() Values {
	repeated := Values{}
	for _, items := range [...][]Item{m.Earlier, m.Later} {
		holders := make(map[uint64]int, len(items))
		for i, it := range items {
			for _, v := range it.values {
				if holder, seen := holders[v.hash]; seen && holder != i {
					repeated[v.hash] = true
				}
				holders[v.hash] = i
			}
		}
	}
	return repeated
}

func (m *matching) followEdit() {
	if m.isOnlyResized() {
		return
	}
	all := slices.Clone(m.open)
	m.byEqual(sumOf)
	if m.hasBothSides() && len(m.open) > len(m.free) {
		// An item will be deleted, so a name is not enough to break a tie.
		m.byShared(Shared, (*Item).unweighedValues)
	} else {
		m.byShared(Shared, (*Item).weighedValues)
	}
	if m.leavesAGap() {
		m.byNumber(Key, anyPair)
	}
	if m.hasBothSides() {
		m.IsUnclear = m.IsUnclear || m.hasSpareCandidates()
		m.guessAmongBest((*Item).allValues, anyGroup)
		m.byOrder()
	}
	m.doubtMoves(all)
}

// hasSpareCandidates reports whether more items may have been edited than are left
// for them to have become. Two that have different names are not the same item.
func (m *matching) hasSpareCandidates() bool {
	areNamed := func(items []Item, among []int) bool {
		return !slices.ContainsFunc(among, func(i int) bool { return items[i].Name == "" })
	}
	allAreNamed := areNamed(m.Earlier, m.open) && areNamed(m.Later, m.free)
	return len(m.open) > len(m.free) && !allAreNamed
}

// isOnlyResized pairs in place if only amounts changed, and did not just change
// places. Growing 10 and 20 to 20 and 30 must not delete the first disk.
func (m *matching) isOnlyResized() bool {
	var difference uint64
	for k := range min(len(m.open), len(m.free)) {
		difference += m.Earlier[m.open[k]].sum - m.Later[m.free[k]].sum
	}
	return difference != 0 && m.pairsInPlace(Shared, func(a, b *Item) bool { return a.outline == b.outline })
}

// leavesAGap reports whether the user numbers the items, and did not close the
// gap that a removal made. The numbers then say which item went.
func (m *matching) leavesAGap() bool {
	kept := m.Earlier[:min(len(m.Earlier), len(m.Later))]
	return len(m.Later) < len(m.Earlier) && !slices.EqualFunc(kept, m.Later, func(a, b Item) bool { return a.Number == b.Number })
}

// doubtMoves takes apart a pair that has no value of its own in common, if it
// also changes places with a sure one: one item went, and another came
// elsewhere. If the two differ only in amounts, there is no telling.
func (m *matching) doubtMoves(all []int) {
	repeated := m.repeatedValues()
	isSure := func(i int) bool {
		partner := m.Partners[i]
		if partner.Evidence != Shared {
			return partner.Evidence > Shared
		}
		shared, _ := m.Earlier[i].Compare(&m.Later[partner.Index], repeated)
		return shared > 0
	}
	// leastAfter[k] is the first place that a sure item from all[k] on goes to.
	leastAfter, sure := make([]int, len(all)+1), make([]bool, len(all))
	leastAfter[len(all)] = math.MaxInt
	for k, i := range slices.Backward(all) {
		sure[k], leastAfter[k] = isSure(i), leastAfter[k+1]
		if sure[k] {
			leastAfter[k] = min(leastAfter[k], m.Partners[i].Index)
		}
	}
	greatestBefore := -1
	for k, i := range all {
		switch j := m.Partners[i].Index; {
		case sure[k]:
			greatestBefore = max(greatestBefore, j)
		case j < 0 || greatestBefore < j && j < leastAfter[k]:
		case m.Earlier[i].outline == m.Later[j].outline:
			m.IsUnclear = true
		default:
			m.Partners[i] = Partner{Index: -1}
		}
	}
}
