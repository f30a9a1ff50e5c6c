package whydiff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// openList finds how the items of two lists pair up.
func openList(path string, sent, read value) []*finding {
	a, b := asList(sent), asList(read)
	respelt := sent.Kind() != read.Kind()
	if len(a) == 0 || len(b) == 0 {
		if respelt && sent.String()+read.String() == "[]{}" {
			return []*finding{{path: path, cause: Type, remedy: remedy{indexed: true}}}
		}
		return nil
	}
	if all(a, isScalar) && !respelt {
		if len(a) != len(b) || !differInSpelling(path, a, b) {
			return nil
		}
		return []*finding{{path: path, remedy: remedy{indexed: true, lens: true}}}
	}

	best := bestKey(path, a, b)
	keyed := remedy{keyedBy: strings.Join(best.members, keySeparator), indexed: respelt || sent.Kind() == computeattr.Object}
	cause := Order
	switch inOrder := slices.IsSorted(best.partners); {
	case len(best.partners) == len(a) && len(b) > len(a):
		cause = AddedItem
	case len(best.partners) == len(b) && !inOrder:
	case len(best.partners) == 0 && len(a) < len(b) && slices.EqualFunc(a, b[:len(a)], isPartOf):
		return []*finding{{path: path, cause: AddedItem, remedy: remedy{indexed: true, spares: true}}}
	case respelt && len(a) >= len(b):
		return []*finding{{path: path, cause: Type, remedy: remedy{indexed: true}}}
	case len(best.partners) == len(b) && len(a) > len(b):
		keyed.lens = true
	case len(a) == len(b) && inOrder:
		return []*finding{{path: path, remedy: remedy{indexed: true, lens: true}}}
	default:
		return nil
	}
	return append([]*finding{{path: path, cause: cause, remedy: keyed}}, best.respelt...)
}

// isPartOf reports whether read has every member of sent, in some spelling.
func isPartOf(sent, read value) bool {
	for key, member := range sent.Members() {
		other, _ := read.Get(computeattr.Pointer(key))
		if _, respelt := respelling(member, other); !respelt && !member.Equal(other) {
			return false
		}
	}
	return sent.Kind() == computeattr.Object
}

// asList takes an array, {"0": …} with no gap, or a lone item.
func asList(v value) []value {
	if v.Kind() != computeattr.Object {
		return itemsOf(v)
	}
	byKey, positions, flat := map[string]value{}, 0, true
	for key, member := range v.Members() {
		byKey[key], flat = member, flat && isScalar(member)
		if isNumber(key) {
			positions++
		}
	}
	if positions == 0 && flat && len(byKey) > 0 {
		return []value{v}
	}
	items := make([]value, len(byKey))
	for i := range items {
		if items[i] = byKey[strconv.Itoa(i)]; items[i].Kind() == computeattr.Absent {
			return nil
		}
	}
	return items
}

// differInSpelling reports whether, position by position, scalars that no
// reordering explains are worth a look.
func differInSpelling(path string, sent, read []value) bool {
	if cause, r := explainScalarList(sent, read); cause == Order {
		return slices.EqualFunc(sent, read, func(a, b value) bool { return r.form(a) == r.form(b) })
	}
	return !slices.EqualFunc(sent, read, func(a, b value) bool {
		if a.Equal(b) {
			return true
		}
		cause, _ := explainValue(path, a, b, false)
		return cause == NoneFound && openString(path, a, b) == nil
	})
}
