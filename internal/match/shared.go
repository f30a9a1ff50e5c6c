package match

import (
	"cmp"
	"slices"
)

// group is earlier items that have the same values, as far as the later list
// can tell, and the later items that share the most with them.
type group struct {
	items []int
	// isWhole says that the best candidates have all of the items' values.
	isWhole bool
	best    []int
	shared  int
}

// byShared pairs an item with the one that shares the most values with it, if
// no other item shares as many with that one. A pair can settle the next, so it
// repeats until none is made.
func (m *matching) byShared(by Evidence, valuesOf func(*Item) []uint64) {
	for left := -1; m.hasBothSides() && len(m.open) != left && m.work > 0; {
		left = len(m.open)
		groups := m.search(valuesOf)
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
func (m *matching) guessAmongBest(valuesOf func(*Item) []uint64, accept func(*group) bool) {
	if !m.hasBothSides() {
		return
	}
	groups := m.search(valuesOf)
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
		m.takeFirst(i, &g.best, by)
	}
}

func (m *matching) search(valuesOf func(*Item) []uint64) (groups []*group) {
	holders := make(map[uint64][]int, len(m.free)) // the free items that have each value, in order
	for _, j := range m.free {
		for _, hash := range valuesOf(&m.Later[j]) {
			holders[hash] = append(holders[hash], j)
			m.work--
		}
	}
	bySum := make(map[uint64]*group, len(m.open))
	for _, i := range m.open {
		values := valuesOf(&m.Earlier[i])
		held, sum := make([][]int, 0, len(values)), uint64(0)
		for _, hash := range values {
			if holders[hash] != nil {
				held, sum = append(held, holders[hash]), sum+hash
			}
		}
		if len(held) == 0 {
			continue
		}
		sum += mix(uint64(len(values)), m.Earlier[i].Name)
		if bySum[sum] == nil {
			best, shared := m.findBest(i, held)
			bySum[sum] = &group{best: best, shared: shared, isWhole: shared == len(values)}
			groups = append(groups, bySum[sum])
		}
		bySum[sum].items = append(bySum[sum].items, i)
	}
	return groups
}

// findBest returns the items that share the most with an earlier one, given the
// holders of each of its values. It looks at the rarest values first. An item that
// holds none of the first k can share only the rest, so the search ends early.
func (m *matching) findBest(earlier int, held [][]int) (best []int, most int) {
	slices.SortFunc(held, func(a, b []int) int { return len(a) - len(b) })
	for k := 0; k < len(held) && most <= len(held)-k; k++ {
		m.work -= len(held[k])
		if m.work < 0 {
			return nil, 0
		}
		for _, j := range held[k] {
			shared := countShared(j, held, k, most)
			if shared < max(most, 1) || !m.mayPair(earlier, j) {
				continue
			}
			if shared > most {
				best, most = best[:0], shared
			}
			best = append(best, j)
		}
	}
	slices.Sort(best)
	return best, most
}

// countShared returns how many of the values an item holds. It returns 0 if the
// item holds one before the kth, for it was counted then, or cannot reach least.
func countShared(later int, held [][]int, k, least int) (shared int) {
	for n, holders := range held {
		_, holds := slices.BinarySearch(holders, later)
		if holds && n < k || shared+len(held)-n < least {
			return 0
		}
		if holds {
			shared++
		}
	}
	return shared
}
