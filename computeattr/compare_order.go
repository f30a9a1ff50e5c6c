package computeattr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// watchesOrder reports whether moving an item of a declared list can be a change.
func (c *childPairs) watchesOrder() bool {
	if c.shape == keyedList {
		return c.at.Ordered
	}
	return c.shape == indexedList && c.lineup != nil && (c.at.Ordered || c.at.Identify == nil)
}

// order returns the lineup of a list whose order is watched. That of a keyed
// list is made only now, from the keys.
func (c *childPairs) order() *lineup {
	if c.lineup != nil {
		return c.lineup
	}
	l := c.newLineup()
	for _, it := range l.lists[inConfig] {
		c.linkCounterparts(l, it, c.enter(&c.config, it.position, it.value))
		c.p.leave()
	}
	for _, it := range l.lacking(inPrevious, inConfig) {
		c.linkCounterparts(l, it, c.enter(&c.previous, it.position, it.value))
		c.p.leave()
	}
	return l
}

func (c *childPairs) linkCounterparts(l *lineup, it *listItem, m member) {
	for d, found := range [documents]node{m.previous, m.config, m.remote, m.applied, m.echo} {
		if found.IsSet() {
			link(it, l.byPosition[d][c.sides()[d].Found])
		}
	}
}

// isReordered reports whether the order of the user's items is a change, and
// whether that is the user's own edit.
func (c *childPairs) isReordered(l *lineup) (isChange, isEdit bool) {
	isEdit = !l.inOrder(inConfig, inPrevious)
	if c.p.knowsApplied {
		isEdit = !l.inOrder(inConfig, inApplied)
	}
	switch {
	case l.inOrder(inConfig, inRemote):
		return false, false
	case !c.at.Ordered:
		return isEdit, isEdit
	}
	isTheServersChoice := c.at.Echo && c.at.ServerDecides && l.isOrderAsLeft()
	return !isTheServersChoice, isEdit
}

// orderNeed returns what a change of order needs. The user's own edit never stays as drift.
func (c *childPairs) orderNeed(v sides, isEdit bool) need {
	n := c.p.needByRule(c.at, v)
	n.mayStayAsDrift = n.mayStayAsDrift && c.p.knowsApplied && !isEdit
	return n
}

// arrange turns the edits of a list's items into one of the whole list, if any
// item must move, or a new one belongs before the end. mark is the number of
// changes before the list's.
func (c *childPairs) arrange(v sides, mark int) *edit {
	p, l, edits := c.p, c.order(), jsontree.Within(c.edits)
	isChange, isEdit := c.isReordered(l)
	if !isChange && (!c.at.Ordered || len(c.additions) == 0) {
		return edits
	}
	p.finishSince(mark, edits)
	moved := c.listOf(c.arranged(l, edits, isChange))
	if isChange {
		v.config = moved
		n := c.orderNeed(v, isEdit)
		change := &pendingChange{op: OpReplace, path: p.here(), at: c.at, values: v, isDrift: n.mayStayAsDrift, isLoss: c.at.Echo && l.isOrderAsLeft()}
		p.describe(change, v, n)
		if p.changes = append(p.changes, change); change.isDrift {
			moved = c.listOf(c.arranged(l, edits, false))
		}
	}
	if jsontree.Equal(moved, edits.Apply(v.remote)) {
		return edits
	}
	return &edit{Value: moved}
}

// arranged returns the list's items after the edits. The items of others keep
// their places. The user's own keep theirs too or, if they move, fill the same
// places in Config's order. A new item takes the place of one that goes from
// between its neighbours, or else stands right before the next.
func (c *childPairs) arranged(l *lineup, edits *edit, moves bool) (items []node) {
	valueOf := afterEdits(edits)

	var kept []*listItem // Remote's items, in Config's order
	before := map[*listItem][]node{}
	var waiting []node
	for _, it := range l.lists[inConfig] {
		if remote := it.row[inRemote]; remote != nil {
			kept, before[remote], waiting = append(kept, remote), waiting, nil
		} else if e := c.additions[it.value]; e != nil && e.Value.Exists() {
			waiting = append(waiting, e.Value)
		}
	}
	if before[nil] = waiting; !moves {
		slices.SortFunc(kept, func(a, b *listItem) int { return a.number - b.number })
	}
	kept = append(kept, nil) // It stands for the end of the list.

	for _, it := range l.lists[inRemote] {
		next := kept[0]
		switch isRemoved := !valueOf(it).Exists(); {
		case it.row.has(inConfig):
			items, kept = append(append(items, before[next]...), valueOf(next)), kept[1:]
		case isRemoved && len(before[next]) > 0:
			items, before[next] = append(items, before[next][0]), before[next][1:]
		default:
			items = append(items, valueOf(it))
		}
	}
	return slices.DeleteFunc(append(items, before[nil]...), func(item node) bool { return !item.Exists() })
}

// afterEdits returns a function that gives an item's value once the edits of its list are made.
func afterEdits(edits *edit) func(*listItem) node {
	edited := map[node]*edit{}
	for _, e := range cmp.Or(edits, &edit{}).Children {
		edited[e.Target] = e
	}
	return func(it *listItem) node { return edited[it.value].Apply(it.value) }
}

// listOf writes items as Remote spells the list.
func (c *childPairs) listOf(items []node) node { return listLike(c.remote.In, items) }

// listLike writes items as an array or, if like is an object, under keys that count from its least.
func listLike(like node, items []node) node {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Raw()
	}
	if like.Kind() != jsontree.Object {
		return jsontree.FromCompact("[" + strings.Join(texts, ",") + "]")
	}
	var numbers []int
	for i, child := range like.Children() {
		if number, ok := numberOf(like, i, child); ok {
			numbers = append(numbers, number)
		}
	}
	first := 0
	if len(numbers) > 0 {
		first = slices.Min(numbers)
	}
	for i := range texts {
		texts[i] = `"` + strconv.Itoa(first+i) + `":` + texts[i]
	}
	return jsontree.FromCompact("{" + strings.Join(texts, ",") + "}")
}

// projectOrder shows drift in the order of a list, by giving the projected items Remote's.
func (c *childPairs) projectOrder(v sides, projected *edit) *edit {
	l := c.order()
	if isChange, isEdit := c.isReordered(l); !isChange || c.orderNeed(v, isEdit).mayStayAsDrift {
		return projected
	}
	valueOf := afterEdits(projected)
	var items []node
	for _, it := range l.lists[inRemote] {
		if own := it.row[inConfig]; own != nil {
			if value := valueOf(own); value.IsSet() {
				items = append(items, value)
			}
		}
	}
	return &edit{Value: listLike(v.config, items)}
}
