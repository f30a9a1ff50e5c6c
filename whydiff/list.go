package whydiff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
	"github.com/computekit/computekit/internal/rulepath"
)

// lists are a configured list and the one that was read back.
type lists struct {
	place
	sent, read []item
	// partners has each sent item's position in read, or -1 if nothing says where it is.
	partners []int
	// isIndexed says that a side is spelt as an object.
	isIndexed bool
	// hasNull says that sent cannot be compared by position, where a null is no item.
	hasNull bool
}

// item is the scalars of a list's item.
type item []scalar

type scalar struct {
	value
	pointer string // from the item, with a star for each position in a nested list
}

// get ignores the case of keys.
func (it item) get(pointer string) scalar {
	if i := slices.IndexFunc(it, func(s scalar) bool { return strings.EqualFold(s.pointer, pointer) }); i >= 0 {
		return it[i]
	}
	return scalar{}
}

// itemsOf takes an array, {"0": …} with no gap, or a lone item.
func itemsOf(list value) (items []value) {
	for _, v := range list.Items() {
		items = append(items, v)
	}
	byKey, isLoneItem := map[string]value{}, true
	for key, member := range list.Members() {
		byKey[key], isLoneItem = member, isLoneItem && isScalar(member) && !rulepath.IsPosition(key)
	}
	if isLoneItem && len(byKey) > 0 {
		return []value{list}
	}
	for i := range len(byKey) {
		if items = append(items, byKey[strconv.Itoa(i)]); !isSet(items[i]) {
			return nil
		}
	}
	return items
}

func flatten(list value) (items []item) {
	const deepest = 6
	for _, v := range itemsOf(list) {
		var it item
		rulepath.Walk("", v, func(pointer string, v value) bool {
			if isScalar(v) {
				it = append(it, scalar{v, rulepath.AnyItem(pointer)})
			}
			return strings.Count(pointer, "/") < deepest
		})
		items = append(items, it)
	}
	return items
}

// pairItems asks the matcher which item is which.
func pairItems(at place, sent, read value) *lists {
	l := &lists{place: at, sent: flatten(sent), read: flatten(read), isIndexed: !isList(sent) || !isList(read)}
	l.hasNull = slices.ContainsFunc(itemsOf(sent), func(v value) bool { return v.Kind() == computeattr.Null })
	// Two items that keep the names that the user gave them, and trade other values, have not moved.
	var name []string
	if members := l.members(); len(members) > 0 && chosenName.MatchString(members[0]) {
		name = members[:1]
	}
	describe := func(position int, it, compared item) match.Item {
		described := match.Item{Number: position, Name: it.form(name)}
		for _, s := range compared {
			described.Add(match.Top("").Member(strings.ToLower(s.pointer)), s.Text())
		}
		return described
	}
	both := match.Lists{Relation: match.Stored}
	for i, it := range l.sent {
		both.Earlier = append(both.Earlier, describe(i, it, l.withoutCopies(i)))
	}
	for j, it := range l.read {
		both.Later = append(both.Later, describe(j, it, it))
	}
	for _, partner := range both.Pair().Partners {
		if partner.Evidence < match.Shared {
			partner.Index = -1
		}
		l.partners = append(l.partners, partner.Index)
	}
	return l
}

func (l *lists) mayBeComputed(pointer string) bool {
	return l.in.MayBeComputed(l.path + "/0" + pointer)
}

// withoutCopies leaves out what SDKv2 may have copied from the state's item at
// the same position, which would tie the two together.
func (l *lists) withoutCopies(position int) item {
	inPlace := map[[2]string]bool{}
	if position < len(l.read) {
		for _, s := range l.read[position] {
			inPlace[[2]string{s.pointer, s.String()}] = true
		}
	}
	isCopy := func(s scalar) bool { return inPlace[[2]string{s.pointer, s.String()}] && l.mayBeComputed(s.pointer) }
	if own := slices.DeleteFunc(slices.Clone(l.sent[position]), isCopy); len(own) > 0 {
		return own
	}
	return l.sent[position]
}

func (l *lists) isReordered() bool {
	return !slices.IsSorted(slices.DeleteFunc(slices.Clone(l.partners), func(j int) bool { return j < 0 }))
}

func (l *lists) hasAddedItem() bool {
	return len(l.read) > len(l.sent) && len(l.sent) > 0 && !slices.Contains(l.partners, -1)
}

func isOfScalars(items []item) bool {
	return all(items, func(it item) bool { return len(it) == 1 && it[0].pointer == "" })
}

// compare is for two lists that the search does not look inside. Its only rule is unordered.
func (l *lists) compare(find func(sent, read string) evidence.Kind) finding {
	kind, areScalars := evidence.Other, len(l.sent) > 0 && isOfScalars(l.sent) && isOfScalars(l.read)
	switch {
	case areScalars:
		kind = find(commaSeparated(l.sent), commaSeparated(l.read))
	case len(l.sent) > len(l.read):
		kind = evidence.MissingItem
	case len(l.sent) < len(l.read):
		kind = evidence.Added
	case l.isReordered():
		kind = evidence.Order
	}
	if !areScalars || kind != evidence.Order || len(l.sent) != len(l.read) || slices.Contains(l.partners, -1) {
		return l.found(kind, nil)
	}
	r := &rule{Unordered: true}
	for i, j := range l.partners {
		allowSpelling(r, l.sent[i][0].value, l.read[j][0].value)
	}
	return l.found(kind, r)
}

func commaSeparated(items []item) string {
	var text strings.Builder
	for _, it := range items {
		text.WriteString(it[0].Text() + ",")
	}
	return text.String()
}
