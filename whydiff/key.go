package whydiff

import (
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
	case chosenName.MatchString(s.pointer) && !l.mayBeComputed(s):
		return 0
	case chosenName.MatchString(s.pointer):
		return 1
	case idName.MatchString(s.pointer):
		return 2
	case !evidence.IsAmount(s.Text()):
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
		isSize := evidence.IsAmount(s.Text()) && sizeName.MatchString(s.pointer) && !idName.MatchString(s.pointer)
		isInList := rulepath.AnyItem(s.pointer) != s.pointer
		return isSize || isInList || rulepath.LastKey(s.pointer) == "" || s.Kind() == computeattr.Bool
	})
	slices.SortStableFunc(members, func(a, b scalar) int { return l.rank(a) - l.rank(b) })
	return members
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
	members := slices.DeleteFunc(l.members(), l.mayBeComputed)
	var singles, pairs [][]string
	for i, member := range members[:min(len(members), mostMembers)] {
		singles = append(singles, []string{member.pointer})
		for j := 0; j < i && i < mostInPairs; j++ {
			pairs = append(pairs, []string{members[j].pointer, member.pointer})
		}
	}
	for _, key := range append(singles, pairs...) {
		if !l.agreesWith(key) {
			continue
		}
		r := &rule{Indexed: l.isIndexed}
		found := []*finding{newFinding(l.place, kind, causes[kind], r)}
		for _, pointer := range key {
			found = append(found, l.respeltKeys(pointer)...)
			if name := pointer[1:]; !strings.ContainsAny(name, "/~") {
				pointer = name
			}
			r.KeyedBy = append(r.KeyedBy, pointer)
		}
		return found
	}
	return nil
}

// agreesWith reports whether each sent item has the key, and shares its value
// with its partner and with no other item.
func (l *lists) agreesWith(key []string) bool {
	holders, isTaken := map[string][]int{}, map[string]bool{}
	for j, it := range l.read {
		form := it.form(key...)
		holders[form] = append(holders[form], j)
	}
	for i, it := range l.sent {
		form := it.form(key...)
		isPartners := slices.Equal(holders[form], l.partners[i:i+1]) || holders[form] == nil && l.partners[i] < 0
		if form == "" || isTaken[form] || !isPartners {
			return false
		}
		isTaken[form] = true
	}
	return true
}

// form is the same for most spellings of these members, and "" if one is missing.
func (it item) form(pointers ...string) (form string) {
	for _, pointer := range pointers {
		text := it.get(pointer).Text()
		if text == "" {
			return ""
		}
		form += evidence.Form(text) + "\x00"
	}
	return form
}

// respeltKeys has a finding for each key that came back in another spelling,
// since the planner needs its rule to pair the items.
func (l *lists) respeltKeys(pointer string) (found []*finding) {
	for i, j := range l.partners {
		if j < 0 {
			continue
		}
		at := place{l.in, l.path + "/" + strconv.Itoa(i) + pointer}
		sent, read := l.sent[i].get(pointer), l.read[j].get(pointer)
		if sent.pointer != read.pointer {
			found = append(found, keyInOtherCase(at))
		}
		if r := (rule{}); allowSpelling(&r, sent.value, read.value) {
			found = append(found, newFinding(at, evidence.Same, causes[evidence.Find(sent.Text(), read.Text())], new(r)))
		}
	}
	return found
}
