package whydiff

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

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
	const claimed = -1
	positions, theirs := make(map[[2]form]int, len(read)), make([]identity, len(read))
	for i, item := range read {
		theirs[i] = identityOf(item, pointers)
		if key, ok := theirs[i].under(r, len(pointers)); ok {
			if _, repeated := positions[key]; repeated {
				i = claimed
			}
			positions[key] = i
		}
	}
	p := pairing{members: members}
	for i, item := range sent {
		ours := identityOf(item, pointers)
		key, ok := ours.under(r, len(pointers))
		partner, found := positions[key]
		if !ok || partner == claimed {
			return pairing{}
		}
		if positions[key] = claimed; !found {
			continue
		}
		p.partners = append(p.partners, partner)
		for n, pointer := range pointers {
			at := func() string { return path + "/" + strconv.Itoa(i) + pointer }
			a, b := ours[n], theirs[partner][n]
			if b.inOtherCase {
				p.respelt = append(p.respelt, &finding{path: at(), at: new(parent(at())), cause: KeyCase, remedy: remedy{foldKeys: true}})
			}
			if a.value.Equal(b.value) {
				continue
			}
			spelling, ok := respelling(a.value, b.value)
			if !ok {
				return pairing{}
			}
			p.respelt = append(p.respelt, &finding{path: at(), cause: spelling.spellingCause(), remedy: spelling})
		}
	}
	return p
}

// identity is an item's values for a key of one or two members.
type identity [2]struct {
	value       value
	inOtherCase bool
}

func identityOf(item value, pointers []string) (id identity) {
	for i, pointer := range pointers {
		var found bool
		if id[i].value, found = item.Get(pointer); found {
			continue
		}
		for key, member := range item.Members() {
			if strings.EqualFold(key, pointer[1:]) {
				id[i].value, id[i].inOtherCase = member, true
			}
		}
	}
	return id
}

func (id identity) under(r remedy, members int) (key [2]form, ok bool) {
	for i, member := range id[:members] {
		if !isScalar(member.value) {
			return key, false
		}
		key[i] = r.form(member.value)
	}
	return key, true
}
