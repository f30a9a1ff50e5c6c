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

// candidate is two items that could be one, by their places among the unpaired.
type candidate struct{ from, to, lacked, extra, size int }

// pair goes by name first. Then the items that differ least are paired, and
// among equals those that say most, so that a vague item takes no other's match.
func (l list) pair(from, to []*item, r relation) pairs {
	p := l.byName(from, to)
	if !l.paired {
		return p
	}
	from, to = p.unpaired(from, to)
	var candidates []candidate
	for i, a := range from {
		for j, b := range to {
			c := candidate{from: i, to: j, lacked: a.values.lackedBy(b.values), size: len(a.values)}
			if r == versions {
				c.extra = b.values.lackedBy(a.values)
			}
			if l.couldBeOne(a, b, c.lacked, r) {
				candidates = append(candidates, c)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		byDistance := 0
		if l.ordered {
			byDistance = max(a.from-a.to, a.to-a.from) - max(b.from-b.to, b.to-b.from)
		}
		return cmp.Or(a.lacked+a.extra-b.lacked-b.extra, b.size-a.size, byDistance)
	})

	var chosen []candidate
	fromTaken, toTaken := make([]bool, len(from)), make([]bool, len(to))
	for _, c := range candidates {
		if !fromTaken[c.from] && !toTaken[c.to] && (!l.ordered || c.lacked == 0 || !c.crosses(chosen) || len(from) == len(to) && r != versions) {
			fromTaken[c.from], toTaken[c.to], chosen = true, true, append(chosen, c)
		}
	}
	if l.ordered {
		chosen = l.uncross(chosen, from, to)
	}
	for _, c := range chosen {
		p[from[c.from]] = to[c.to]
	}
	return p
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
	return lacked == 0 || r != strangers || l.implied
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
