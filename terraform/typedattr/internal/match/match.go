// Package match finds which items of two lists are the same, where no rule
// declares their identity, and says how sure that is.
package match

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Evidence is what speaks for a pair.
type Evidence uint8

// The kinds of evidence, from the weakest.
const (
	None      Evidence = iota
	Position           // enough to compare the two, and never to move a value between them
	Remaining          // no other item is left on either side, but for equal ones
	Values             // the item's values single its partner out
)

// Partner is an item's counterpart in the other list. Index is -1 for none.
type Partner struct {
	Index    int
	Evidence Evidence
}

// Items returns a partner among found for each of items. Nil items take no part.
// Items that their values do not single out pair in order, if as many are left
// on both sides or eager is set.
func Items(items, found []*tree.Value, eager bool) []Partner {
	m := matching{partners: make([]Partner, len(items)), taken: make([]bool, len(found))}
	same := slices.EqualFunc(items, found, tree.Equal)
	for i, item := range items {
		if m.partners[i].Index = -1; same && item != nil {
			m.partners[i] = Partner{i, Values}
		}
	}
	if same {
		return m.partners
	}
	m.index(found)
	groups := groupsOf(items)
	for m.singleOut(groups) {
	}
	m.guess(groups, eager)
	return m.partners
}

// A feature is the hash of a scalar and of its path in an item.
type feature uint64

type features map[feature]bool

// A group is items with the same values, any of which can stand for another.
type group struct {
	open     []int // those with no partner yet
	features features
	// candidates are the free items that have each of the features that any free item has.
	candidates []int
	shared     int // how many features that is
}

type matching struct {
	partners []Partner
	taken    []bool
	features []features // of each found item
	holders  map[feature][]int
}

var seed = maphash.MakeSeed()

func (f features) collect(path feature, v *tree.Value) features {
	type step struct {
		from feature
		kind byte
		text string
	}
	for name, member := range v.Fields() {
		f.collect(feature(maphash.Comparable(seed, step{path, '.', name})), member)
	}
	for _, item := range v.Elements() {
		f.collect(path, item)
	}
	if v.Is(tree.String) || v.Is(tree.Number) || v.Is(tree.Bool) {
		f[feature(maphash.Comparable(seed, step{path, '=', v.Text}))] = true
		// An address that comes back in another case still tells items apart.
		f[feature(maphash.Comparable(seed, step{path, '~', strings.ToLower(v.Text)}))] = true
	}
	return f
}

func groupsOf(items []*tree.Value) []*group {
	var groups []*group
	bySum := map[feature]*group{}
	for i, item := range items {
		if item == nil {
			continue
		}
		own := features{}.collect(0, item)
		var sum feature
		for f := range own {
			sum += f
		}
		if bySum[sum] == nil {
			bySum[sum] = &group{features: own}
			groups = append(groups, bySum[sum])
		}
		bySum[sum].open = append(bySum[sum].open, i)
	}
	return groups
}

func (m *matching) index(found []*tree.Value) {
	m.features, m.holders = make([]features, len(found)), map[feature][]int{}
	for j, item := range found {
		m.taken[j] = item == nil
		m.features[j] = features{}.collect(0, item)
		for f := range m.features[j] {
			m.holders[f] = append(m.holders[f], j)
		}
	}
}

// narrow finds a group's candidates. A value that no free item has says nothing:
// the server may have rewritten it.
func (m *matching) narrow(g *group) {
	held := slices.DeleteFunc(slices.Collect(maps.Keys(g.features)), func(f feature) bool { return len(m.holders[f]) == 0 })
	g.candidates, g.shared = nil, len(held)
	if len(held) == 0 || len(g.open) == 0 {
		return
	}
	rarest := slices.MinFunc(held, func(a, b feature) int { return cmp.Compare(len(m.holders[a]), len(m.holders[b])) })
	for _, j := range m.holders[rarest] {
		if !slices.ContainsFunc(held, func(f feature) bool { return !m.features[j][f] }) {
			g.candidates = append(g.candidates, j)
		}
	}
}

// singleOut pairs each group that has just enough candidates, unless a group
// that shares as much with one of them wants it too. It reports any progress.
func (m *matching) singleOut(groups []*group) (progress bool) {
	for f, holders := range m.holders {
		m.holders[f] = slices.DeleteFunc(holders, func(j int) bool { return m.taken[j] })
	}
	type claim struct {
		shared int
		by     *group // nil for a tie
	}
	best := make([]claim, len(m.taken))
	for _, g := range groups {
		m.narrow(g)
		for _, j := range g.candidates {
			switch {
			case g.shared > best[j].shared:
				best[j] = claim{g.shared, g}
			case g.shared == best[j].shared && best[j].by != nil && g.fits() == best[j].by.fits():
				best[j].by = nil
			case g.shared == best[j].shared && best[j].by != nil && g.fits():
				best[j].by = g
			}
		}
	}
	for _, g := range groups {
		if g.fits() && !slices.ContainsFunc(g.candidates, func(j int) bool { return best[j].by != g }) {
			m.assign(g, g.candidates, Values)
			progress = true
		}
	}
	return progress
}

func (g *group) fits() bool { return len(g.open) > 0 && len(g.candidates) == len(g.open) }

func (m *matching) assign(g *group, candidates []int, evidence Evidence) {
	for _, j := range candidates {
		if len(g.open) > 0 && !m.taken[j] {
			m.partners[g.open[0]], m.taken[j], g.open = Partner{j, evidence}, true, g.open[1:]
		}
	}
}

func (m *matching) guess(groups []*group, eager bool) {
	open, free := m.left(groups)
	if last := slices.IndexFunc(groups, func(g *group) bool { return len(g.open) == len(open) }); last >= 0 && len(open) == len(free) {
		m.assign(groups[last], free, Remaining)
		return
	}
	eager = eager || len(open) == len(free)
	for _, g := range groups {
		if eager || g.shared == len(g.features) {
			m.assign(g, g.candidates, Position)
		}
	}
	if open, free = m.left(groups); eager {
		for k := range min(len(open), len(free)) {
			m.partners[open[k]] = Partner{free[k], Position}
		}
	}
}

func (m *matching) left(groups []*group) (open, free []int) {
	for _, g := range groups {
		open = append(open, g.open...)
	}
	slices.Sort(open)
	for j, taken := range m.taken {
		if !taken {
			free = append(free, j)
		}
	}
	return open, free
}

// Agrees reports whether found has no other value than item for any scalar that
// both set, case aside.
func Agrees(item, found *tree.Value) bool {
	if item.Is(tree.Null) || found == nil || found.IsZero() {
		return true
	}
	for name, member := range item.Members {
		if !Agrees(member, found.Get(name)) {
			return false
		}
	}
	for i, element := range item.Items {
		if !Agrees(element, found.At(i)) {
			return false
		}
	}
	return strings.EqualFold(item.Text, found.Text)
}
