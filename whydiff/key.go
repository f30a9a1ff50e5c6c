package whydiff

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
)

// What a member's name suggests.
var (
	chosenName = regexp.MustCompile(`(?i)/@?(name|label|interface|dev|slot)$`)
	idName     = regexp.MustCompile(`(?i)(name|key|id|mac|macaddr|address|device|target|path|index|port|number|lun|vcpu)$`)
)

// rank is least for the members that make the best keys.
func (l *lists) rank(s scalar) int {
	switch {
	case chosenName.MatchString(s.pointer) && !l.mayBeComputed(s.pointer):
		return 0
	case chosenName.MatchString(s.pointer):
		return 1
	case idName.MatchString(s.pointer):
		return 2
	case !evidence.IsAmount(s.value.Text()):
		return 3
	}
	return 4
}

// members returns those that could identify an item, the likeliest first. A disk
// is not known by its size: under such a key, a resize would replace it.
func (l *lists) members() []scalar {
	if len(l.sent) == 0 {
		return nil
	}
	members := slices.DeleteFunc(slices.Clone(l.sent[0]), func(s scalar) bool {
		isSize := evidence.IsAmount(s.value.Text()) && sizeName.MatchString(s.pointer) && !idName.MatchString(s.pointer)
		isInList := rulepath.AnyItem(s.pointer) != s.pointer
		return isSize || isInList || lastKey(s.pointer) == "" || s.value.Kind() == computeattr.Bool
	})
	slices.SortStableFunc(members, func(a, b scalar) int { return cmp.Compare(l.rank(a), l.rank(b)) })
	return members
}

// namingMember returns the member that users name an item by, or "". Two items
// that keep their names and trade other values have not moved.
func (l *lists) namingMember() string {
	if members := l.members(); len(members) > 0 && chosenName.MatchString(members[0].pointer) {
		return members[0].pointer
	}
	return ""
}

// keyed proposes a key for a list that the server has reordered or added to. It
// tries one member, and then two.
func (l *lists) keyed() []*finding {
	const mostMembers, mostInPairs = 16, 6
	kind := evidence.Order
	if !l.isReordered() {
		kind = evidence.Added
	}
	if kind == evidence.Added && !l.hasAddedItem() || orderMatters(l.path) {
		return nil
	}
	members := slices.DeleteFunc(l.members(), func(s scalar) bool { return l.mayBeComputed(s.pointer) })
	var singles, pairs [][]string
	for i, member := range members[:min(len(members), mostMembers)] {
		singles = append(singles, []string{member.pointer})
		for j := 0; j < i && i < mostInPairs; j++ {
			pairs = append(pairs, []string{members[j].pointer, member.pointer})
		}
	}
	for _, key := range append(singles, pairs...) {
		if l.agreesWith(key) {
			r := remedy{keyedBy: strings.Join(key, keySeparator), indexed: l.isIndexed}
			return append([]*finding{{place: l.place, kind: kind, cause: causes[kind], remedy: r}}, l.respeltKeys(key)...)
		}
	}
	return nil
}

// agreesWith reports whether each sent item has the key, and shares its value
// with its partner and with no other item.
func (l *lists) agreesWith(key []string) bool {
	formOf := func(it item) (form string, isWhole bool) {
		for _, pointer := range key {
			member := it.get(pointer).value
			if member.Text() == "" {
				return "", false
			}
			form += evidence.Form(member.Text()) + keySeparator
		}
		return form, true
	}
	holders, isTaken := make(map[string][]int, len(l.read)), make(map[string]bool, len(l.sent))
	for j, it := range l.read {
		form, _ := formOf(it)
		holders[form] = append(holders[form], j)
	}
	for i, it := range l.sent {
		form, isWhole := formOf(it)
		isPartners := slices.Equal(holders[form], l.partners[i:i+1]) || holders[form] == nil && l.partners[i] < 0
		if !isWhole || isTaken[form] || !isPartners {
			return false
		}
		isTaken[form] = true
	}
	return true
}

// respeltKeys has a finding for each key that came back in another spelling,
// since the planner needs its rule to pair the items.
func (l *lists) respeltKeys(key []string) (found []*finding) {
	for i, j := range l.partners {
		for _, pointer := range key {
			if j < 0 {
				break
			}
			at := place{l.in, l.path + "/" + strconv.Itoa(i) + pointer}
			sent, read := l.sent[i].get(pointer), l.read[j].get(pointer)
			if sent.pointer != read.pointer {
				found = append(found, keyInOtherCase(at))
			}
			if r := (remedy{}).withSpelling(sent.value, read.value); r != (remedy{}) {
				found = append(found, &finding{place: at, cause: causes[evidence.Find(sent.value.Text(), read.value.Text())], remedy: r})
			}
		}
	}
	return found
}
