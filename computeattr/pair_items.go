package computeattr

import (
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
)

// This file hands the items of two documents to the matcher, and notes its answer.

// row is one list item, as each document has it or lacks it.
type row [documents]*listItem

func (r *row) has(d document) bool { return r[d] != nil }

type listItem struct {
	value node
	// position is its place in the text. number is the same in an array, and its
	// key in a list that is spelt as an object.
	position, number int
	row              *row
}

// lineup says which items of the five lists are the same.
type lineup struct {
	at *place
	// lists has each document's items, by number. byPosition has them as the text does.
	lists, byPosition [documents][]*listItem
	// isUnclear says that there is no telling which item the user removed, and which they edited.
	isUnclear bool
}

// newLineup gives each item a row of its own. A null is an item only in an undeclared list.
func (c *childPairs) newLineup() *lineup {
	l := &lineup{at: c.at}
	for d, in := range c.sides() {
		count := in.In.Len()
		items, rows := make([]listItem, count), make([]row, count)
		l.lists[d], l.byPosition[d] = make([]*listItem, 0, count), make([]*listItem, count)
		for i, child := range in.In.Children() {
			number, isNumbered := i, true
			if in.In.IsObject() {
				number, isNumbered = jsontree.Position(child.Key())
			}
			items[i], rows[i][d], l.byPosition[d][i] = listItem{child, i, number, &rows[i]}, &items[i], &items[i]
			if isNumbered && (child.IsSet() || c.shape == undeclaredList) {
				l.lists[d] = append(l.lists[d], &items[i])
			}
		}
		slices.SortFunc(l.lists[d], func(a, b *listItem) int { return a.number - b.number })
	}
	return l
}

// link makes one row of two, unless some document has an item in both.
func link(a, b *listItem) {
	kept, other := a.row, b.row
	for d := range documents {
		if kept.has(d) && other.has(d) {
			return
		}
	}
	for d, item := range other {
		if item != nil {
			kept[d], item.row = item, kept
		}
	}
}

// lacking returns the items of a list whose rows have none of the other documents.
func (l *lineup) lacking(list document, others ...document) []*listItem {
	return slices.DeleteFunc(slices.Clone(l.lists[list]), func(it *listItem) bool { return slices.ContainsFunc(others, it.row.has) })
}

// follow joins two whole lists, on any evidence.
func (l *lineup) follow(from, to document, relation match.Relation) {
	l.join(l.lists[from], l.lists[to], relation, match.None)
}

// join links the items that the matcher pairs on at least that evidence.
func (l *lineup) join(earlier, later []*listItem, relation match.Relation, least match.Evidence) {
	pairs := l.pair(earlier, later, relation)
	l.isUnclear = l.isUnclear || pairs.IsUnclear
	for i, partner := range pairs.Partners {
		if partner.Index >= 0 && partner.Evidence >= least {
			link(earlier[i], later[partner.Index])
		}
	}
}

func (l *lineup) pair(earlier, later []*listItem, relation match.Relation) match.Pairs {
	if len(earlier) == 0 || len(later) == 0 {
		return match.Pairs{}
	}
	if slices.EqualFunc(earlier, later, func(a, b *listItem) bool { return a.value.Raw() == b.value.Raw() }) {
		partners := make([]match.Partner, len(earlier))
		for i := range partners {
			partners[i] = match.Partner{Index: i, Evidence: match.Equal}
			if _, name := l.identify(earlier[i]); name != "" {
				partners[i].Evidence = match.Key
			}
		}
		return match.Pairs{Partners: partners}
	}
	// What the server shows in place of a write-only value is no evidence.
	skipped := unreadable
	if relation == match.Edited {
		skipped = 0
	}
	lists := match.Lists{Earlier: l.describe(skipped, earlier...), Later: l.describe(skipped, later...), Relation: relation}
	lists.IsRespelt = func(i, j int) bool {
		return l.at.anyChild().judgeOutsideLists(earlier[i].value, later[j].value).Verdict() == evidence.Respelling
	}
	for i, it := range earlier {
		if relation == match.Reread && it.row.has(inApplied) {
			lists.Earlier[i].MarkSent(l.describe(skipped, it.row[inApplied])[0])
		}
	}
	return lists.Pair()
}

func (l *lineup) identify(it *listItem) (kind, name string) {
	if l.at.Identify == nil {
		return "", ""
	}
	return l.at.Identify(Value{it.value})
}

func (l *lineup) describe(skipped fields, items ...*listItem) []match.Item {
	described := make([]match.Item, len(items))
	for i, it := range items {
		described[i].Number = it.number
		described[i].Kind, described[i].Name = l.identify(it)
		l.at.anyChild().addValues(&described[i], match.Top(l.at.name), it.value, skipped, matchedDepth)
	}
	return described
}

// matchedDepth is how far into an item its values count. Without a limit, lists
// inside lists would take time by the square of their depth.
const matchedDepth = 12

// addValues tells the matcher of each scalar, spelt as the rules compare it.
func (s *scope) addValues(to *match.Item, path match.Path, n node, skipped fields, depth int) {
	if depth < 0 || s.covers(skipped, n) || s.isAsGoodAsAbsent(n) {
		return
	}
	n = s.opened(n)
	if isScalar(n) {
		to.Add(path, s.comparedText(n))
		return
	}
	isObject := s.shapeOf(n) == object
	for _, child := range n.Children() {
		switch key := child.Key(); {
		case !isObject:
			s.anyChild().addValues(to, path, child, skipped, depth-1)
		case s.FoldKeys:
			s.child(key).addValues(to, path.Member(foldCase(key)), child, skipped, depth-1)
		default:
			s.child(key).addValues(to, path.Member(key), child, skipped, depth-1)
		}
	}
}

// comparedText is a scalar's text, or its amount in base units where the rules make it one.
func (s *scope) comparedText(n node) string {
	if amount, ok := s.amountOf(n); ok {
		return amount.String()
	}
	return n.Text()
}

// order returns the lineup of a declared list. That of a list which is paired by
// its keys or positions is made only now.
func (c *childPairs) order() *lineup {
	if c.lineup != nil {
		return c.lineup
	}
	l, sides := c.newLineup(), c.sides()
	linkCounterparts := func(lead *side, items []*listItem) {
		for _, it := range items {
			m := c.enter(lead, it.position, it.value)
			for d, found := range [documents]node{m.previous, m.config, m.remote, m.applied, m.echo} {
				if found.IsSet() {
					link(it, l.byPosition[d][sides[d].Found])
				}
			}
		}
	}
	linkCounterparts(&c.config, l.lists[inConfig])
	linkCounterparts(&c.previous, l.lacking(inPrevious, inConfig))
	return l
}
