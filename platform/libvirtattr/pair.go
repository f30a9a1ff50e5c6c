package libvirtattr

import (
	"cmp"
	"slices"
)

// item is an element of a list, with its values worked out once.
type item struct {
	*node
	values values
}

func itemsOf(list *node, path string) []*item {
	var items []*item
	for _, element := range list.all() {
		items = append(items, &item{element, valuesOf(element, path)})
	}
	return items
}

// pairs maps the items of one list to their counterparts in another.
type pairs map[*item]*item

// unpaired returns the items of each side that have no counterpart yet.
func (p pairs) unpaired(from, to []*item) (_, _ []*item) {
	taken := make(map[*item]bool, len(p))
	for _, counterpart := range p {
		taken[counterpart] = true
	}
	return slices.DeleteFunc(slices.Clone(from), func(a *item) bool { return p[a] != nil }),
		slices.DeleteFunc(slices.Clone(to), func(b *item) bool { return taken[b] })
}

// relation is what is known of two lists before their items are paired.
type relation int

const (
	// strangers: the items are new, and take over only one that has all their values.
	strangers relation = iota
	// unknown: no earlier configuration says whether they are new.
	unknown
	// sentAndRead: libvirt made the second list from the first.
	sentAndRead
	// versions: the user edited the second list into the first.
	versions
)

// byName pairs the items that share a key, or a name that no third has.
func (l list) byName(from, to []*item) pairs {
	index := func(items []*item) map[[2]string][]*item {
		named := map[[2]string][]*item{}
		for _, it := range items {
			if name, ok := it.values[cmp.Or(l.key, l.name)]; ok {
				id := [2]string{it.values[l.kind], name}
				named[id] = append(named[id], it)
			}
		}
		return named
	}
	p, among := pairs{}, index(to)
	for id, items := range index(from) {
		if len(items) == 1 && len(among[id]) == 1 {
			p[items[0]] = among[id][0]
		}
	}
	return p
}

// candidate is two items that could be one, by their places among the unnamed.
type candidate struct{ from, to, weight int }

// pairing is the state of pairing the items that no name has paired.
type pairing struct {
	list
	relation
	from, to           []*item
	fromTaken, toTaken []bool
	chosen             []candidate
}

// pair goes by name, then pairs an item with one that has all its values, and
// last with the one that differs least.
func (l list) pair(from, to []*item, r relation) pairs {
	named := l.byName(from, to)
	if !l.paired {
		return named
	}
	from, to = named.unpaired(from, to)
	p := pairing{list: l, relation: r, from: from, to: to, fromTaken: make([]bool, len(from)), toTaken: make([]bool, len(to))}
	p.pairFitting()
	p.pairClosest()
	if l.ordered {
		p.chosen = l.uncross(p.chosen, from, to)
	}
	for _, c := range p.chosen {
		named[from[c.from]] = to[c.to]
	}
	return named
}

func (p *pairing) isFree(i, j int) bool { return !p.fromTaken[i] && !p.toTaken[j] }

func (p *pairing) take(i, j int) {
	p.fromTaken[i], p.toTaken[j], p.chosen = true, true, append(p.chosen, candidate{from: i, to: j})
}

func (p *pairing) pairFitting() {
	try := func(i, j int) {
		a, b := p.from[i].values, p.to[j].values
		if p.isFree(i, j) && (p.relation != versions || len(a) == len(b)) && a.areAllIn(b) {
			p.take(i, j)
		}
	}
	for i := 0; p.ordered && i < min(len(p.from), len(p.to)); i++ {
		try(i, i)
	}
	// Those that say most go first, so that a vague item takes no other's match.
	order := untaken(p.fromTaken)
	slices.SortStableFunc(order, func(a, b int) int { return len(p.from[b].values) - len(p.from[a].values) })
	for _, i := range order {
		for j := 0; j < len(p.to) && !p.fromTaken[i]; j++ {
			try(i, j)
		}
	}
}

func untaken(taken []bool) (places []int) {
	for i, is := range taken {
		if !is {
			places = append(places, i)
		}
	}
	return places
}

// reach is how many places an item that was edited can have moved, among those
// that were. It keeps the number of candidates linear.
const reach = 32

func (p *pairing) pairClosest() {
	var candidates []candidate
	others := untaken(p.toTaken)
	for rank, i := range untaken(p.fromTaken) {
		near := others
		if len(others) > 2*reach {
			near = others[min(max(rank-reach, 0), len(others)-2*reach):][:2*reach]
		}
		for _, j := range near {
			a, b := p.from[i], p.to[j]
			weight := a.values.lackedBy(b.values)
			if !p.couldBeOne(a, b, weight, p.relation) {
				continue
			}
			if p.relation == versions {
				weight += b.values.lackedBy(a.values)
			}
			candidates = append(candidates, candidate{i, j, weight})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(a.weight-b.weight, a.from-b.from, a.to-b.to) })
	// Between versions, one that goes and one that comes elsewhere are no edit.
	mayCross := !p.ordered || len(p.from) == len(p.to) && p.relation != versions
	fitting := p.chosen
	for _, c := range candidates {
		if p.isFree(c.from, c.to) && (mayCross || !c.crosses(fitting)) {
			p.take(c.from, c.to)
		}
	}
}

func (c candidate) crosses(others []candidate) bool {
	return slices.ContainsFunc(others, func(o candidate) bool { return (c.from < o.from) != (c.to < o.to) })
}

// uncross pairs the same items first with first, so that two which changed
// places are two edits. It gives up where that would join two kinds or names.
func (l list) uncross(chosen []candidate, from, to []*item) []candidate {
	straight := slices.SortedFunc(slices.Values(chosen), func(a, b candidate) int { return a.from - b.from })
	for i, c := range slices.SortedFunc(slices.Values(chosen), func(a, b candidate) int { return a.to - b.to }) {
		a, b := from[straight[i].from], to[c.to]
		if differIn(l.kind, a, b) || differIn(l.name, a, b) {
			return chosen
		}
		straight[i].to = c.to
	}
	return straight
}

// exclusive are the values that no two devices may share.
var exclusive = []string{"alias/@name", "boot/@order", "target/@dev"}

func (l list) couldBeOne(a, b *item, lacked int, r relation) bool {
	switch {
	case differIn(l.kind, a, b):
		return false
	case a.values["@type"] == "pci" && l.implied && differIn("@model", a, b):
		return false // a port is no other spelling of the root or a bridge
	case differIn(l.name, a, b):
		renamed := r >= sentAndRead && lacked == contradiction && !l.implied
		return renamed || sameAddress(a, b) || slices.ContainsFunc(exclusive, func(path string) bool {
			return a.values[path] != "" && a.values[path] == b.values[path]
		})
	}
	return r != strangers || l.implied
}

func differIn(path string, a, b *item) bool {
	x, inA := a.values[path]
	y, inB := b.values[path]
	return inA && inB && x != y
}

func sameAddress(a, b *item) bool {
	if a.values["address/@slot"] == "" {
		return false
	}
	return valuesOf(a.child("address"), "/address").lackedBy(valuesOf(b.child("address"), "/address")) == 0
}
