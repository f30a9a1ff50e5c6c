package computeattr

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// watchesOrder reports whether moving an item of a declared list can be a change.
func (c *childPairs) watchesOrder() bool {
	if c.shape == keyedList {
		return c.at.Ordered
	}
	return c.shape == indexedList && c.lineup != nil && (c.at.Ordered || c.at.Identify == nil)
}

// isReordered reports whether the order of the user's items is a change, and
// whether that is the user's own edit.
func (c *childPairs) isReordered(l *lineup) (isChange, isEdit bool) {
	isEdit = !l.inOrder(inConfig, c.at.lastSent())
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
func (p place) orderNeed(isEdit bool) need {
	n := p.needByRule()
	n.mayStayAsDrift = n.mayStayAsDrift && p.knowsApplied && !isEdit
	return n
}

// arrange turns the edits of a list's items into one of the whole list, if any
// item must move, or a new one belongs before the end. mark is the number of
// changes before the list's.
func (c *childPairs) arrange(mark int) *edit {
	p, l, edits := *c.at, c.order(), jsontree.Within(c.edits)
	isChange, isEdit := c.isReordered(l)
	if !isChange && (!p.Ordered || len(c.additions) == 0) {
		return edits
	}
	p.finishSince(mark, edits)
	moved := c.arranged(l, edits, isChange)
	if isChange {
		p.config = moved
		n := p.orderNeed(isEdit)
		change := &pendingChange{place: p, op: OpReplace, isDrift: n.mayStayAsDrift, isLoss: p.Echo && l.isOrderAsLeft()}
		p.describe(change, n)
		p.changes = append(p.changes, change)
		if change.isDrift {
			moved = c.arranged(l, edits, false)
		}
	}
	if jsontree.Equal(moved, edits.Apply(p.remote)) {
		return edits
	}
	return &edit{Value: moved}
}

// arranged returns the list after the edits. The items of others keep
// their places. The user's own keep theirs too or, if they move, fill the same
// places in Config's order. A new item takes the place of one that goes from
// between its neighbours, or else stands right before the next.
func (c *childPairs) arranged(l *lineup, edits *edit, moves bool) node {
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
	before[nil] = waiting
	if !moves {
		slices.SortFunc(kept, func(a, b *listItem) int { return a.number - b.number })
	}
	kept = append(kept, nil) // It stands for the end of the list.

	var items []node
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
	return listLike(c.remote.In, append(items, before[nil]...))
}

func afterEdits(edits *edit) func(*listItem) node {
	edited := map[node]*edit{}
	for _, e := range cmp.Or(edits, &edit{}).Children {
		edited[e.Target] = e
	}
	return func(it *listItem) node { return edited[it.value].Apply(it.value) }
}

// listLike writes items as an array or, if like is an object, under keys that count from its least.
func listLike(like node, items []node) node {
	items = slices.DeleteFunc(items, func(item node) bool { return !item.Exists() })
	if !like.IsObject() {
		return arrayOf(items...)
	}
	first, _ := numberedRange(like)
	list := &edit{}
	for i, item := range items {
		list.Children = append(list.Children, &edit{Key: strconv.Itoa(first + i), Value: item})
	}
	return list.Apply(jsontree.EmptyObject)
}

// numberedRange returns the least key of a list that is spelt as an object, and the one after its last.
func numberedRange(list node) (first, next int) {
	for _, item := range list.Children() {
		if number, ok := jsontree.Position(item.Key()); ok {
			if next == 0 || number < first {
				first = number
			}
			next = max(next, number+1)
		}
	}
	return first, next
}

// picksOwnKeys is true for a list that Remote spells as an object, and whose keys say nothing.
func (c *childPairs) picksOwnKeys() bool {
	return (c.shape == keyedList || c.lineup != nil) && c.remote.In.IsObject()
}

// numberNewItems gives items added to {"0": …} the keys after Remote's last.
func (c *childPairs) numberNewItems() {
	_, next := numberedRange(c.remote.In)
	for _, e := range c.edits {
		if !e.Target.Exists() {
			e.Key = strconv.Itoa(next)
			next++
		}
	}
}

// orderByPosition sorts the edits of an array, and refuses those that would
// leave one of Config's items at another position than it has in Config.
func (c *childPairs) orderByPosition() error {
	p := c.at
	slices.SortStableFunc(c.edits, func(a, b *edit) int { return cmp.Compare(positionOf(a.Key), positionOf(b.Key)) })
	length := p.remote.Len()
	inPlace, shifted := length, false // the items before inPlace keep their positions
	for _, e := range c.edits {
		switch {
		case e.Remove && e.Target.Exists():
			length, inPlace, shifted = length-1, min(inPlace, positionOf(e.Key)), true
		case !e.Remove && !e.Target.Exists():
			length++
			if !shifted && positionOf(e.Key) == inPlace {
				inPlace++
			}
		}
	}
	for i, item := range p.config.Children() {
		name := p.config.NameOf(i, item)
		if !item.IsSet() || positionOf(name) < inPlace || p.child(name).covers(ignored, item) {
			continue
		}
		if !p.child(name).isReset(item) || positionOf(name) < length {
			return fmt.Errorf("item %s cannot keep its position, since the remote array cannot have a gap: number the items from 0", name)
		}
	}
	return nil
}

// projectOrder shows drift in the order of a list, by giving the projected items Remote's.
func (c *childPairs) projectOrder(projected *edit) *edit {
	l := c.order()
	if isChange, isEdit := c.isReordered(l); !isChange || c.at.orderNeed(isEdit).mayStayAsDrift {
		return projected
	}
	valueOf := afterEdits(projected)
	var items []node
	for _, it := range l.lists[inRemote] {
		if it.row.has(inConfig) {
			items = append(items, setOrAbsent(valueOf(it.row[inConfig])))
		}
	}
	return &edit{Value: listLike(c.at.config, items)}
}
