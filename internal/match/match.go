// Package match tells which items of two lists are the same, and how sure that
// is. It is the only code that pairs list items by what they hold.
//
// From the strongest, the evidence is: a declared key; between two reads, a
// value that the server gave one item alone; equal values; the most shared
// values; and the order of the items that are left. Items are found through an
// index of their values, so time stays near linear.
package match

import (
	"cmp"
	"slices"
)

// Relation is what is known of two lists before their items are paired.
type Relation uint8

// The relations of an earlier list to a later one.
const (
	// Edited means that the user changed the first list into the second.
	Edited Relation = iota
	// Stored means that the server was sent the first list, and answered the second.
	Stored
	// Reread means that the server answered both. See [Item.MarkSent].
	Reread
)

// Evidence is what speaks for a pair.
type Evidence uint8

// The kinds of evidence, from the weakest.
const (
	None     Evidence = iota
	Position          // a guess among the items that are left, by their order
	Shared            // the two share more values than either does with another
	Equal             // the later item has all the values of the earlier
	ID                // the server gave the two, and no other, one value
	Key               // they have the same declared key
)

// Partner is an earlier item's counterpart in the later list. Index is -1 for none.
type Partner struct {
	Index    int
	Evidence Evidence
}

// Lists are the items to pair.
type Lists struct {
	Earlier, Later []Item
	Relation       Relation
	// IsRespelt, which may be nil, says whether a later item is the server's
	// spelling of an earlier one. It is asked only of [Stored] items that their
	// indexed values do not settle, such as sizes that were rounded.
	IsRespelt func(earlier, later int) bool
}

// Pairs is the result of pairing two lists.
type Pairs struct {
	// Partners has one entry for each earlier item.
	Partners []Partner
	// IsUnclear says that the user may have removed one item and edited another,
	// or the reverse. Partners then holds a guess, on which nothing should be deleted.
	IsUnclear bool
}

// matching is the state of pairing the items of one kind.
type matching struct {
	Lists
	*Pairs
	// open are the earlier items with no partner yet, and free the later ones.
	open, free []int
	isTaken    []bool
	// work is how many more comparisons may be made. It runs out only for thousands
	// of items that no few values tell apart, which are then paired by their order.
	work int
	// ignoresIDs is set where the server seems to have numbered the items anew.
	ignoresIDs bool
}

// Pair finds the later item, if any, that each earlier item has become.
func (l Lists) Pair() Pairs {
	pairs := Pairs{Partners: slices.Repeat([]Partner{{Index: -1}}, len(l.Earlier))}
	isTaken, byKind := make([]bool, len(l.Later)), map[string]*matching{}
	of := func(it *Item) *matching {
		if byKind[it.Kind] == nil {
			byKind[it.Kind] = &matching{Lists: l, Pairs: &pairs, isTaken: isTaken, work: 1 << 20}
		}
		byKind[it.Kind].work += 256 * (1 + len(it.values))
		return byKind[it.Kind]
	}
	for i := range l.Earlier {
		m := of(&l.Earlier[i])
		m.open = append(m.open, i)
	}
	for j := range l.Later {
		m := of(&l.Later[j])
		m.free = append(m.free, j)
	}
	for _, m := range byKind {
		m.byName()
		if !m.hasBothSides() {
			continue
		}
		switch l.Relation {
		case Edited:
			m.followEdit()
		case Stored:
			m.followStore()
		case Reread:
			m.followReads()
		}
	}
	return pairs
}

func (m *matching) pair(earlier, later int, by Evidence) {
	m.Partners[earlier], m.isTaken[later] = Partner{later, by}, true
}

// hasBothSides drops the items that were paired, and reports whether any are left to pair.
func (m *matching) hasBothSides() bool {
	m.open = slices.DeleteFunc(m.open, func(i int) bool { return m.Partners[i].Index >= 0 })
	m.free = slices.DeleteFunc(m.free, func(j int) bool { return m.isTaken[j] })
	return len(m.open) > 0 && len(m.free) > 0
}

// mayPair is false for items that their keys or their ids tell apart.
func (m *matching) mayPair(earlier, later int) bool {
	a, b := &m.Earlier[earlier], &m.Later[later]
	switch {
	case m.isTaken[later] || m.Partners[earlier].Index >= 0:
		return false
	case m.Relation == Reread && !m.ignoresIDs && a.hasAnotherID(b):
		return false
	case a.Name == b.Name || a.Name == "" || b.Name == "":
		return true
	}
	isRenamed := m.Relation != Stored && len(a.values) > 1 && a.lacks(b) == 1 && b.lacks(a) == 1
	return isRenamed
}

func (m *matching) byName() {
	index := func(items []Item, among []int) map[string][]int {
		named := map[string][]int{}
		for _, i := range among {
			named[items[i].Name] = append(named[items[i].Name], i)
		}
		return named
	}
	later := index(m.Later, m.free)
	for name, earlier := range index(m.Earlier, m.open) {
		if name != "" && len(earlier) == 1 && len(later[name]) == 1 {
			m.pair(earlier[0], later[name][0], Key)
		}
	}
}

func (m *matching) byEqual(sum func(*Item) uint64) {
	m.byNumber(Equal, func(i, j int) bool { return sum(&m.Earlier[i]) == sum(&m.Later[j]) }) // Twins that have not moved go first.
	m.guessAmongBest(func(it *Item) []uint64 { return []uint64{sum(it)} }, anyGroup)
}

func sumOf(it *Item) uint64 { return it.sum }

// byNumber pairs the items that have the same number, and that accept takes.
func (m *matching) byNumber(by Evidence, accept func(earlier, later int) bool) {
	for _, i := range m.open {
		if j, ok := m.withNumber(m.free, m.Earlier[i].Number); ok && accept(i, j) && m.mayPair(i, j) {
			m.pair(i, j, by)
		}
	}
}

func anyPair(_, _ int) bool { return true }

// withNumber searches later items, which are in the order of their numbers.
func (m *matching) withNumber(later []int, number int) (index int, ok bool) {
	at, ok := slices.BinarySearchFunc(later, number, func(j, number int) int { return cmp.Compare(m.Later[j].Number, number) })
	if !ok {
		return -1, false
	}
	return later[at], true
}

// byOrder pairs what is left, first with first.
func (m *matching) byOrder() {
	for _, i := range m.open {
		m.takeFirst(i, &m.free, Position)
	}
}

// takeFirst pairs an item with the first candidate that it may.
func (m *matching) takeFirst(earlier int, candidates *[]int, by Evidence) {
	for len(*candidates) > 0 && m.isTaken[(*candidates)[0]] {
		*candidates = (*candidates)[1:]
	}
	for _, j := range *candidates {
		if m.mayPair(earlier, j) {
			m.pair(earlier, j, by)
		}
		m.work--
		if m.Partners[earlier].Index >= 0 || m.work < 0 {
			return
		}
	}
}
