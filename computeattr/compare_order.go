package computeattr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// watchesOrder reports whether moving an item of a declared list can be a change.
func (f *family) watchesOrder() bool {
	if f.shape == keyedList {
		return f.at.Ordered
	}
	return f.shape == indexedList && f.lineup != nil && (f.at.Ordered || f.at.Identify == nil)
}

// order returns the lineup of a list whose order is watched. That of a keyed
// list is made only now, from the keys.
func (f *family) order() *lineup {
	if f.lineup != nil {
		return f.lineup
	}
	l := f.newLineup()
	for _, it := range l.lists[inConfig] {
		f.linkCounterparts(l, it, f.enter(&f.config, it.position, it.value))
		f.p.leave()
	}
	for _, it := range l.lacking(inPrevious, inConfig) {
		f.linkCounterparts(l, it, f.enter(&f.previous, it.position, it.value))
		f.p.leave()
	}
	return l
}

func (f *family) linkCounterparts(l *lineup, it *listItem, m member) {
	for d, found := range [documents]node{m.previous, m.config, m.remote, m.applied, m.echo} {
		if found.IsSet() {
			link(it, l.byPosition[d][f.sides()[d].Found])
		}
	}
}

// isReordered reports whether the order of the user's items is a change, and
// whether that is the user's own edit.
func (f *family) isReordered(l *lineup) (isChange, isEdit bool) {
	isEdit = !l.inOrder(inConfig, inPrevious)
	if f.p.knowsApplied {
		isEdit = !l.inOrder(inConfig, inApplied)
	}
	switch {
	case l.inOrder(inConfig, inRemote):
		return false, false
	case !f.at.Ordered:
		return isEdit, isEdit
	}
	isTheServersChoice := f.at.Echo && f.at.ServerDecides && l.isOrderAsLeft()
	return !isTheServersChoice, isEdit
}

// orderNeed returns what a change of order needs. It is guarded only if it is drift that stays.
func (f *family) orderNeed(v sides, isEdit bool) need {
	n := effects{planner: f.p}.ofRule(f.at, v)
	n.isGuarded = n.isGuarded && f.p.knowsApplied && !isEdit
	return n
}

// arrange turns the edits of a list's items into one of the whole list, if any
// item must move, or a new one belongs before the end. mark is the number of
// drafts before the list's.
func (f *family) arrange(v sides, mark int) *edit {
	p, l, edits := f.p, f.order(), jsontree.Within(f.edits)
	isChange, isEdit := f.isReordered(l)
	if !isChange && (!f.at.Ordered || len(f.additions) == 0) {
		return edits
	}
	p.settle(mark, edits)
	moved := f.listOf(f.arranged(l, edits, isChange))
	if isChange {
		v.config = moved
		n := f.orderNeed(v, isEdit)
		d := &draft{op: OpReplace, path: p.here(), at: f.at, values: v, isDrift: n.isGuarded, isLoss: f.at.Echo && l.isOrderAsLeft()}
		p.describe(d, v, n)
		if p.drafts = append(p.drafts, d); d.isDrift {
			moved = f.listOf(f.arranged(l, edits, false))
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
func (f *family) arranged(l *lineup, edits *edit, moves bool) (items []node) {
	edited := map[node]*edit{}
	if edits != nil {
		for _, e := range edits.Children {
			edited[e.Target] = e
		}
	}
	valueOf := func(it *listItem) node { return edited[it.value].Apply(it.value) }

	var kept []*listItem // Remote's items, in Config's order
	before := map[*listItem][]node{}
	var waiting []node
	for _, it := range l.lists[inConfig] {
		if remote := it.row[inRemote]; remote != nil {
			kept, before[remote], waiting = append(kept, remote), waiting, nil
		} else if e := f.additions[it.value]; e != nil && e.Value.Exists() {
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

// listOf writes items as Remote spells the list.
func (f *family) listOf(items []node) node { return listLike(f.remote.In, items) }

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
func (f *family) projectOrder(v sides, projected *edit) *edit {
	l := f.order()
	if isChange, isEdit := f.isReordered(l); !isChange || f.orderNeed(v, isEdit).isGuarded {
		return projected
	}
	edited := map[node]*edit{}
	for _, e := range cmp.Or(projected, &edit{}).Children {
		edited[e.Target] = e
	}
	var items []node
	for _, it := range l.lists[inRemote] {
		if own := it.row[inConfig]; own != nil && edited[own.value].Apply(own.value).IsSet() {
			items = append(items, edited[own.value].Apply(own.value))
		}
	}
	return &edit{Value: listLike(v.config, items)}
}
