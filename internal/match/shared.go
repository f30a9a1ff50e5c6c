package match

import (
	"cmp"
	"slices"
)

// group is earlier items that have the same values, as far as the later list
// can tell, and the later items that share the most with them.
type group struct {
	items []int
	// held are the values that some free item has, the rarest first.
	held []uint64
	// isWhole says that the best candidates have all of the items' values.
	isWhole bool
	best    []int
	shared  int
}

// byShared pairs an item with the one that shares the most values with it, if
// no other item shares as many with that one. A pair can settle the next, so it
// repeats until none is made.
func (m *matching) byShared(by Evidence, ofEarlier, ofLater func(*Item) []uint64) {
	for left := -1; m.hasBothSides() && len(m.open) != left && m.work > 0; {
		left = len(m.open)
		groups := m.search(ofEarlier, ofLater)
		type claim struct {
			shared int
			by     *group // nil for a tie
		}
		claims := make(map[int]claim, len(m.free))
		for _, g := range groups {
			for _, j := range g.best {
				if g.shared > claims[j].shared {
					claims[j] = claim{g.shared, g}
				} else if g.shared == claims[j].shared {
					claims[j] = claim{g.shared, nil}
				}
			}
		}
		for _, g := range groups {
			// Twins can stand for each other only if nothing was lost in grouping them.
			isSettled := len(g.best) == len(g.items) && (len(g.items) == 1 || g.isWhole)
			if isSettled && !slices.ContainsFunc(g.best, func(j int) bool { return claims[j].by != g }) {
				m.assign(g, by)
			}
		}
	}
}

// guessAmongBest gives the groups that accept takes one of their best
// candidates. Those that say the most, and have the least choice, go first.
func (m *matching) guessAmongBest(accept func(*group) bool) {
	if !m.hasBothSides() {
		return
	}
	groups := m.search((*Item).allValues, (*Item).allValues)
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Or(b.shared-a.shared, len(a.best)-len(b.best)) })
	for _, g := range groups {
		if accept(g) {
			m.assign(g, Shared)
		}
	}
}

// assign pairs a group's items with its candidates, in order. If there is a
// choice, those that have not moved go first.
func (m *matching) assign(g *group, by Evidence) {
	if g.isWhole && by == Shared {
		by = Equal
	}
	for _, i := range g.items {
		if j, ok := m.withNumber(g.best, m.Earlier[i].Number); ok && len(g.best) != len(g.items) && m.mayPair(i, j) {
			m.pair(i, j, by)
		}
	}
	for _, i := range g.items {
		if m.Partners[i].Index < 0 {
			m.takeFirst(i, &g.best, by)
		}
	}
}

// index finds the free items that hold a value.
type index struct {
	holders map[uint64][]int
	values  map[int][]uint64 // of each free item, sorted
}

func (m *matching) search(ofEarlier, ofLater func(*Item) []uint64) (groups []*group) {
	in := index{make(map[uint64][]int, len(m.free)), make(map[int][]uint64, len(m.free))}
	for _, j := range m.free {
		in.values[j] = ofLater(&m.Later[j])
		slices.Sort(in.values[j])
		for _, hash := range in.values[j] {
			in.holders[hash] = append(in.holders[hash], j)
		}
		m.work -= len(in.values[j])
	}
	bySum := make(map[uint64]*group, len(m.open))
	for _, i := range m.open {
		held := ofEarlier(&m.Earlier[i])
		count := len(held)
		held = slices.DeleteFunc(held, func(hash uint64) bool { return in.holders[hash] == nil })
		if len(held) == 0 {
			continue
		}
		sum := mix(uint64(count-len(held)), m.Earlier[i].Name)
		for _, hash := range held {
			sum += hash
		}
		if bySum[sum] == nil {
			slices.SortFunc(held, func(a, b uint64) int { return len(in.holders[a]) - len(in.holders[b]) })
			g := &group{held: held}
			m.findBest(g, i, in)
			g.isWhole = g.shared == count
			bySum[sum], groups = g, append(groups, g)
		}
		bySum[sum].items = append(bySum[sum].items, i)
	}
	return groups
}

// findBest looks at the holders of the rarest values first. An item that holds
// none of the first k can share only the rest, so the search ends early.
func (m *matching) findBest(g *group, earlier int, in index) {
	for k, hash := range g.held {
		if g.shared > len(g.held)-k {
			break
		}
		for _, j := range in.holders[hash] {
			if m.work--; m.work < 0 {
				g.best, g.shared = nil, 0
				return
			}
			shared := in.countShared(j, g.held, k, g.shared)
			if shared < max(g.shared, 1) || !m.mayPair(earlier, j) {
				continue
			}
			if shared > g.shared {
				g.best, g.shared = g.best[:0], shared
			}
			g.best = append(g.best, j)
		}
	}
	slices.Sort(g.best)
}

// countShared returns how many of the values an item holds. It returns 0 if the
// item holds one before the kth, for it was counted then, or cannot reach least.
func (in index) countShared(later int, values []uint64, k, least int) (shared int) {
	own := in.values[later]
	for n, hash := range values {
		_, holds := slices.BinarySearch(own, hash)
		if holds && n < k || shared+len(values)-n < least {
			return 0
		}
		if holds {
			shared++
		}
	}
	return shared
}
