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
}

// item is the scalars of a list's item.
type item []scalar

type scalar struct {
	pointer string // from the item. Those of a nested list all have position 0.
	value   value
}

func scalarsOf(v value, pointer string, depth int) (found item) {
	if isScalar(v) {
		return item{{pointer, v}}
	} else if depth == 0 {
		return nil
	}
	for key, member := range v.Members() {
		found = append(found, scalarsOf(member, pointer+computeattr.Pointer(key), depth-1)...)
	}
	for _, inner := range v.Items() {
		found = append(found, scalarsOf(inner, pointer+"/0", depth-1)...)
	}
	return found
}

// get ignores the case of keys.
func (it item) get(pointer string) scalar {
	if i := slices.IndexFunc(it, func(s scalar) bool { return strings.EqualFold(s.pointer, pointer) }); i >= 0 {
		return it[i]
	}
	return scalar{}
}

// itemsOf takes an array, {"0": …} with no gap, or a lone item.
func itemsOf(list value) (items []item) {
	const deepest = 6
	for _, v := range list.Items() {
		items = append(items, scalarsOf(v, "", deepest))
	}
	byKey, isLoneItem := map[string]value{}, true
	for key, member := range list.Members() {
		byKey[key], isLoneItem = member, isLoneItem && isScalar(member) && !rulepath.IsPosition(key)
	}
	if isLoneItem && len(byKey) > 0 {
		return []item{scalarsOf(list, "", deepest)}
	}
	for i := range len(byKey) {
		v, found := byKey[strconv.Itoa(i)]
		if !found {
			return nil
		}
		items = append(items, scalarsOf(v, "", deepest))
	}
	return items
}

// pairItems asks the matcher which item is which.
func pairItems(at place, sent, read value) *lists {
	l := &lists{place: at, sent: itemsOf(sent), read: itemsOf(read)}
	l.isIndexed = sent.Kind() == computeattr.Object || read.Kind() == computeattr.Object
	name := l.namingMember()
	describe := func(position int, it, compared item) match.Item {
		described := match.Item{Number: position}
		if name != "" {
			described.Name = evidence.Form(it.get(name).value.Text())
		}
		for _, s := range compared {
			described.Add(match.Top("").Member(strings.ToLower(s.pointer)), s.value.Text())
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

func (l *lists) mayBeComputed(member string) bool { return l.in.MayBeComputed(l.path + "/0" + member) }

// withoutCopies leaves out what SDKv2 may have copied from the state's item at
// the same position, which would tie the two together.
func (l *lists) withoutCopies(position int) item {
	inPlace := map[string]bool{}
	if position < len(l.read) {
		for _, s := range l.read[position] {
			inPlace[s.pointer+s.value.String()] = true
		}
	}
	own := slices.DeleteFunc(slices.Clone(l.sent[position]), func(s scalar) bool {
		return inPlace[s.pointer+s.value.String()] && l.mayBeComputed(s.pointer)
	})
	if len(own) == 0 {
		return l.sent[position]
	}
	return own
}

func (l *lists) isReordered() bool {
	return !slices.IsSorted(slices.DeleteFunc(slices.Clone(l.partners), func(j int) bool { return j < 0 }))
}

func (l *lists) hasAddedItem() bool {
	return len(l.read) > len(l.sent) && len(l.sent) > 0 && !slices.Contains(l.partners, -1)
}

func (l *lists) isInPlace() bool {
	for i, j := range l.partners {
		if j >= 0 && j != i {
			return false
		}
	}
	return true
}

func isOfScalars(items []item) bool {
	return all(items, func(it item) bool { return len(it) == 1 && it[0].pointer == "" })
}

// openList finds the rule under which the planner pairs the items as the matcher does.
func (o *opener) openList(at place, sent, read value) []*finding {
	if isScalar(sent) || isScalar(read) {
		return nil
	}
	l := pairItems(at, sent, read)
	if found := l.keyed(); found != nil {
		return found
	}
	areObjects, isAsLong := !isOfScalars(l.sent), len(l.sent) == len(l.read)
	isCutShort := areObjects && len(l.sent) > len(l.read) && len(l.read) > 0 && l.isInPlace()
	switch {
	case l.isReordered():
	case areObjects && l.hasAddedItem() && l.isInPlace():
		return []*finding{{place: at, cause: causes[evidence.Added], remedy: remedy{indexed: true, sparesItems: true}}}
	case l.isIndexed && (isAsLong || isCutShort):
		return []*finding{{place: at, cause: causes[evidence.Type], remedy: remedy{indexed: true}}}
	case (isAsLong || isCutShort) && !hasNull(sent):
		o.lookInside(at)
	}
	return nil
}

// hasNull is true for a list that cannot be compared by position, where a null is no item.
func hasNull(list value) bool {
	for _, v := range list.Items() {
		if v.Kind() == computeattr.Null {
			return true
		}
	}
	return false
}

// explainList is for two lists that the search did not look inside.
func explainList(at place, sent, read value, find func(sent, read string) evidence.Kind) (evidence.Kind, remedy) {
	l := pairItems(at, sent, read)
	switch {
	case len(l.sent) > 0 && isOfScalars(l.sent) && isOfScalars(l.read):
	case len(l.sent) > len(l.read):
		return evidence.MissingItem, remedy{}
	case len(l.sent) < len(l.read):
		return evidence.Added, remedy{}
	case l.isReordered():
		return evidence.Order, remedy{}
	default:
		return evidence.Other, remedy{}
	}
	kind := find(commaSeparated(l.sent), commaSeparated(l.read))
	if kind != evidence.Order || len(l.sent) != len(l.read) || slices.Contains(l.partners, -1) {
		return kind, remedy{}
	}
	r := remedy{unordered: true}
	for i, j := range l.partners {
		r = r.withSpelling(l.sent[i][0].value, l.read[j][0].value)
	}
	return kind, r
}

func commaSeparated(items []item) string {
	var text strings.Builder
	for _, it := range items {
		text.WriteString(it[0].value.Text() + ",")
	}
	return text.String()
}
