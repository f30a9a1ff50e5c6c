package wrapper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

func (p *place) priorPosition() int { return p.priorAt }
func (p *place) readPosition() int  { return p.readAt }

func (p *place) plannedItems() []*place { return p.children[:len(p.planned.Elements())] }

// sortedBy returns the items that have a position, in its order.
func sortedBy(items []*place, position func(*place) int) []*place {
	items = where(items, func(item *place) bool { return position(item) >= 0 })
	slices.SortStableFunc(items, func(a, b *place) int { return cmp.Compare(position(a), position(b)) })
	return items
}

// ascends reports whether the positions that the items have are in order.
func ascends(items []*place, position func(*place) int) bool {
	return slices.IsSorted(slices.DeleteFunc(mapped(items, position), func(at int) bool { return at < 0 }))
}

func (p *place) hasOrder() bool { return p.shape.Kind == tree.List && !p.shape.IsSet && !p.isWhole() }

// isPermuted reports whether the read has a list's items in another order.
func (p *place) isPermuted() bool {
	return p.hasOrder() && !ascends(p.plannedItems(), (*place).readPosition)
}

func (p *place) ignoresOrder() bool {
	return ignoresOrder(p.shape, p.rule) || p.rule.WriteOnly || p.rule.Ignore
}

// judgeOrder is for a list whose items came back from an apply in another order.
func (p *place) judgeOrder() {
	isAsBefore := ascends(sortedBy(p.children, (*place).priorPosition), (*place).readPosition)
	isIgnored := p.isReordered && isAsBefore && p.Origin == applied
	switch {
	case p.ignoresOrder():
		p.keepOrder(p.children)
	case !p.rule.Echo:
	case p.rule.Ordered:
		p.warning = lost
	case p.hasHabit(sorts), p.isEdited && !isIgnored:
		p.forgiveOrder("")
	case !p.isEdited: // Somebody has reordered it since the last refresh.
	case p.isSortedByAMember() && (isListOfObjects(p.shape) || len(p.read.Items) != len(p.prior.Items)):
		// Two names, as in a boot order, are often sorted by chance, so the list must have taken some edit.
		p.forgiveOrder(sortedAnew)
	default:
		p.warning = ignored
	}
}

// keepOrder gives the state a list's items in this order.
func (p *place) keepOrder(items []*place) {
	p.inOrder = items
	p.markRebuilt()
}

// forgiveOrder keeps the user's order in the state for as long as the server keeps its own.
func (p *place) forgiveOrder(warning topic) {
	n := &note{Shown: p.digestOfOrder(), Habit: sorts, AppliedRanks: mapped(p.plannedItems(), (*place).readPosition), Warning: warning}
	p.Notes = append(p.Notes, n)
	p.useOrder(n, p.children)
	n.Ranks = n.AppliedRanks
}

func (p *place) digestOfOrder() string {
	return p.hash(strings.Join(mapped(p.read.Elements(), func(v *tree.Value) string { return p.digestOf(p.shape.Element, v) }), "\n"))
}

func (p *place) useOrder(n *note, items []*place) {
	p.keepOrder(items)
	inState := where(items, func(item *place) bool { return item.asRead() != nil })
	n.isUsed, n.Path, n.Ranks, p.warning = true, p.path, mapped(inState, (*place).readPosition), n.Warning
}

// refreshOrder gives the state the user's order, if the server's is the one that was forgiven.
func (p *place) refreshOrder() {
	notes := p.find(query{path: p.path, habit: sorts})
	if len(notes) > 0 {
		// The list may be as it was after the last apply, whatever happened since.
		if n := p.unused(query{path: p.path, shown: p.digestOfOrder()}); n != nil && !slices.Contains(n.AppliedRanks, -1) {
			positions := map[int]int{}
			for i, rank := range n.AppliedRanks {
				positions[rank] = i + 1
			}
			p.useOrder(n, sortedBy(p.children, func(item *place) int { return cmp.Or(positions[item.readAt], len(positions)+1) }))
			return
		}
	}
	fits := func(n *note) bool {
		return !n.isUsed && len(n.Ranks) == len(p.plannedItems()) &&
			ascends(sortedBy(p.plannedItems(), (*place).readPosition), func(item *place) int { return n.Ranks[item.plannedAt] })
	}
	switch i := slices.IndexFunc(notes, fits); {
	case !p.isPermuted():
	case p.ignoresOrder():
		p.keepOrder(p.children)
	case i >= 0:
		p.useOrder(notes[i], p.children)
	}
}

// inStateOrder returns the children in the server's order, unless the user's is kept.
func (p *place) inStateOrder() []*place {
	if p.inOrder != nil {
		return p.inOrder
	} else if p.shape.Kind != tree.List {
		return p.children
	}
	positions, last := map[*place]int{}, 0
	for _, item := range p.children {
		if item.read != nil {
			last = item.readAt + 1
		}
		positions[item] = last // An item that no read shows stays behind its neighbour.
	}
	return sortedBy(p.children, func(item *place) int { return positions[item] })
}

// isSortedByAMember reports whether the server has the user's items in the order of one of their values.
func (p *place) isSortedByAMember() bool {
	items := mapped(sortedBy(p.plannedItems(), (*place).readPosition), (*place).describeWanted)
	return slices.ContainsFunc(items[0].facts, func(f fact) bool {
		texts := mapped(items, func(it item) string { return it.text(f.path) })
		// The shorter text may come first, as 9 does before 10 and vdz before vdaa.
		byLength := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
		return (slices.IsSorted(texts) || slices.IsSortedFunc(texts, byLength)) && texts[0] != texts[len(texts)-1]
	})
}
