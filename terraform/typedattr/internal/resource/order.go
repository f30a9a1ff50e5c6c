package resource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// order is a note's part about a list whose items the server has put in its own order.
// Each number is where the server has one of the user's items, or -1.
type order struct {
	Applied []int `json:"applied"` // for the items of the last apply
	Current []int `json:"current"` // for those of the state
}

// judgeOrder is for a list whose items came back from an apply in another order.
func (p *place) judgeOrder() {
	isAsBefore := ascends(p.childrenBy((*place).priorPosition), (*place).readPosition)
	isIgnored := p.isReordered && isAsBefore && p.Origin == applied
	switch {
	case p.ignoresOrder():
		p.keepOrder(p.children)
	case !p.rule().Echo:
	case p.rule().Ordered:
		p.warning = lost
	case p.hasHabit(sorts), p.isEdited && !isIgnored:
		p.forgiveOrder("")
	case !p.isEdited: // Somebody has reordered it since the last refresh.
	case p.isSorted():
		p.forgiveOrder(sortedAnew)
	default:
		p.warning = ignored
	}
}

func (p *place) ignoresOrder() bool {
	return ignoresOrder(p.shape, p.rule()) || p.rule().WriteOnly || p.rule().Ignore
}

// keepOrder gives the state a list's items in this order.
func (p *place) keepOrder(items []*place) {
	p.inOrder = items
	p.markRebuilt()
}

// forgiveOrder keeps the user's order in the state for as long as the server keeps its own.
func (p *place) forgiveOrder(warning topic) {
	p.keepOrder(p.children)
	ranks := mapped(p.plannedItems(), (*place).readPosition)
	p.Notes = append(p.Notes, &note{Path: p.path, Shown: p.digestOfOrder(), Habit: sorts, Order: &order{ranks, ranks}, Warning: warning, isUsed: true})
	p.warning = warning
}

func (p *place) digestOfOrder() string {
	return p.hash(strings.Join(mapped(p.read.Elements(), p.digestOfItem), "\n"))
}

// refreshOrder puts a list that was read into the user's order, if the server's is the one that was forgiven.
func (p *place) refreshOrder() {
	if p.ignoresOrder() {
		p.keepOrder(p.children)
		return
	}
	inServersOrder := p.childrenBy((*place).readPosition)
	for _, n := range p.find(query{path: p.path, habit: sorts}) {
		if n.isUsed || n.Order == nil {
			continue
		}
		rankOf := func(item *place) int {
			if item.prior == nil {
				return -1
			}
			return n.Order.Current[item.priorAt]
		}
		if len(n.Order.Current) == len(p.plannedItems()) && ascends(inServersOrder, rankOf) {
			p.useOrder(n, p.children)
			return
		}
	}
}

// restoreOrder is for a list that the server has as it had after the last apply, whatever happened since.
func (p *place) restoreOrder() bool {
	if p.shape.Kind != tree.List || !p.has(query{path: p.path, habit: sorts}) {
		return false
	}
	n := p.unused(query{path: p.path, shown: p.digestOfOrder()})
	if n == nil || n.Order == nil || slices.Contains(n.Order.Applied, -1) {
		return false
	}
	positions := map[int]int{}
	for i, rank := range n.Order.Applied {
		positions[rank] = i
	}
	p.useOrder(n, p.childrenBy(func(item *place) int {
		if i, isApplied := positions[item.readAt]; isApplied {
			return i
		}
		return len(positions)
	}))
	return true
}

func (p *place) useOrder(n *note, items []*place) {
	p.keepOrder(items)
	inState := slices.DeleteFunc(slices.Clone(items), func(item *place) bool { return item.asRead() == nil })
	n.isUsed, n.Path, n.Order, p.warning = true, p.path, &order{n.Order.Applied, mapped(inState, (*place).readPosition)}, n.Warning
}

// isSorted reports whether the server has the user's objects in the order of one of their members.
func (p *place) isSorted() bool {
	planned := slices.DeleteFunc(p.childrenBy((*place).readPosition), func(child *place) bool { return child.planned == nil })
	items := mapped(planned, (*place).describeWanted)
	return isListOfObjects(p.shape) && slices.ContainsFunc(items[0].facts, func(f fact) bool {
		texts := mapped(items, func(it item) string { return it.facts.text(f.path) })
		// The shorter text may come first, as 9 does before 10 and vdz before vdaa.
		byLength := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
		return (slices.IsSorted(texts) || slices.IsSortedFunc(texts, byLength)) && texts[0] != texts[len(texts)-1]
	})
}
