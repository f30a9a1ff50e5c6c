package whydiff

import (
	"regexp"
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

// pairing is what some members, as a key, make of two lists.
type pairing struct {
	members []string
	// partners has, for each sent item that was found, its position in the other list.
	partners []int
	// respelt are the keys that came back in another spelling.
	respelt []*finding
}

// identityNames say what a member's name suggests, the strongest first.
var identityNames = []*regexp.Regexp{
	regexp.MustCompile(`(?i)^(name|key|id|uuid)$`),
	regexp.MustCompile(`(?i)(name|key|id|mac|macaddr|address|dev|device|interface|target|label|path)$`),
	regexp.MustCompile(`(?i)(index|slot|port|number|lun|vcpu)$`),
}

func rank(member string) int {
	if i := slices.IndexFunc(identityNames, func(name *regexp.Regexp) bool { return name.MatchString(member) }); i >= 0 {
		return i
	}
	return len(identityNames)
}

// bestKey tries one member, then two. Among equals, the one named like an identity wins.
func bestKey(path string, sent, read []value) (best pairing) {
	const mostMembers, mostInPairs = 16, 6
	members, amounts := keyMembers(sent[0], "", 3)
	slices.SortStableFunc(members, func(a, b string) int { return rank(a) - rank(b) })
	members = members[:min(len(members), mostMembers)]
	var keys [][]string
	for _, member := range members {
		keys = append(keys, []string{member})
	}
	for i := range min(len(members), mostInPairs) {
		for _, first := range members[:i] {
			keys = append(keys, []string{first, members[i]})
		}
	}
	for _, key := range keys {
		for _, r := range []remedy{{}, {loose: true, foldCase: true}} {
			if p := pairBy(path, key, r, sent, read); len(p.partners) > len(best.partners) {
				if best = p; len(p.partners) == min(len(sent), len(read)) {
					return best
				}
			}
		}
	}
	// A disk is not known by its size, unless that shows the lists to differ in order alone.
	for _, member := range amounts[:min(len(amounts), mostMembers)] {
		p := pairBy(path, []string{member}, remedy{loose: true}, sent, read)
		if len(sent) == len(read) && slices.EqualFunc(sent, p.partners, func(item value, i int) bool { return isPartOf(item, read[i]) }) {
			return p
		}
	}
	return best
}

// keyMembers returns the members that could identify an item, as KeyedBy spells them.
func keyMembers(item value, prefix string, depth int) (members, amounts []string) {
	for key, member := range item.Members() {
		name := prefix + computeattr.Pointer(key)
		if member.Kind() == computeattr.Object && depth > 1 {
			innerMembers, innerAmounts := keyMembers(member, name, depth-1)
			members, amounts = append(members, innerMembers...), append(amounts, innerAmounts...)
		}
		if !isScalar(member) || member.Kind() == computeattr.Bool || key == "" {
			continue
		}
		if prefix == "" && !strings.HasPrefix(key, "/") {
			name = key
		}
		if _, suffix, ok := split(member.Text()); ok && len(suffix) <= len("GiB") && rank(key) == len(identityNames) {
			amounts = append(amounts, name)
		} else {
			members = append(members, name)
		}
	}
	return members, amounts
}

func memberPointer(member string) string {
	if strings.HasPrefix(member, "/") {
		return member
	}
	return computeattr.Pointer(member)
}

// pairBy gives no partners unless the key is in every sent item, and singles each out in both lists.
func pairBy(path string, members []string, r remedy, sent, read []value) pairing {
	pointers := make([]string, len(members))
	for i, member := range members {
		pointers[i] = memberPointer(member)
	}
	identity := func(item value) (key [2]form, ok bool) {
		for i, pointer := range pointers {
			v, _ := getFolded(item, pointer)
			if key[i] = r.form(v); !isScalar(v) {
				return key, false
			}
		}
		return key, true
	}
	const claimed = -1
	positions := make(map[[2]form]int, len(read))
	for i, item := range read {
		if key, ok := identity(item); ok {
			if _, repeated := positions[key]; repeated {
				i = claimed
			}
			positions[key] = i
		}
	}
	p := pairing{members: members}
	for i, item := range sent {
		key, ok := identity(item)
		partner, found := positions[key]
		if !ok || partner == claimed {
			return pairing{}
		}
		if positions[key] = claimed; !found {
			continue
		}
		p.partners = append(p.partners, partner)
		for _, pointer := range pointers {
			a, _ := getFolded(item, pointer)
			b, exact := getFolded(read[partner], pointer)
			if !exact {
				at := path + "/" + strconv.Itoa(i) + pointer
				p.respelt = append(p.respelt, &finding{path: at, at: new(parent(at)), cause: KeyCase, remedy: remedy{foldKeys: true}})
			}
			if a.Equal(b) {
				continue
			}
			spelling, ok := respelling(a, b)
			if !ok {
				return pairing{}
			}
			p.respelt = append(p.respelt, &finding{path: path + "/" + strconv.Itoa(i) + pointer, cause: spelling.spellingCause(), remedy: spelling})
		}
	}
	return p
}

// getFolded falls back on a member whose key is in other case.
func getFolded(item value, pointer string) (found value, exact bool) {
	if found, exact = item.Get(pointer); !exact {
		for key, member := range item.Members() {
			if strings.EqualFold(key, pointer[1:]) {
				return member, false
			}
		}
	}
	return found, exact
}
