package whydiff

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
)

// What a member's name suggests.
var (
	chosenName = regexp.MustCompile(`(?i)/@?(name|label|interface|dev|slot)$`)
	idName     = regexp.MustCompile(`(?i)(name|key|id|mac|macaddr|address|device|target|path|index|port|number|lun|vcpu)$`)
)

// members returns those that could identify an item, the likeliest first. A disk
// is not known by its size: under such a key, a resize would replace it.
func (l *lists) members() []string {
	if len(l.sent) == 0 {
		return nil
	}
	var chosen, computed, ids, texts, numbers []string
	for _, s := range l.sent[0] {
		switch name := s.pointer; {
		case name == "" || strings.HasSuffix(name, "/") || strings.Contains(name, "*") || s.Kind() == computeattr.Bool:
		case chosenName.MatchString(name) && !l.mayBeComputed(name):
			chosen = append(chosen, name)
		case chosenName.MatchString(name):
			computed = append(computed, name)
		case idName.MatchString(name):
			ids = append(ids, name)
		case !evidence.IsAmount(s.Text()):
			texts = append(texts, name)
		case !sizeName.MatchString(name):
			numbers = append(numbers, name)
		}
	}
	return slices.Concat(chosen, computed, ids, texts, numbers)
}

// keyed proposes a key for a list that the server has reordered or added to. It
// tries one member, and then two.
func (l *lists) keyed() []finding {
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
		singles = append(singles, []string{member})
		for j := 0; j < i && i < mostInPairs; j++ {
			pairs = append(pairs, []string{members[j], member})
		}
	}
	keys := slices.Concat(singles, pairs)
	best := slices.IndexFunc(keys, l.agreesWith)
	if best < 0 {
		return nil
	}
	r := &rule{Indexed: l.isIndexed}
	found := []finding{l.found(kind, r)}
	for _, pointer := range keys[best] {
		found = append(found, l.respeltKeys(pointer)...)
		if name := pointer[1:]; !strings.ContainsAny(name, "/~") {
			pointer = name
		}
		r.KeyedBy = append(r.KeyedBy, pointer)
	}
	return found
}

// agreesWith reports whether each sent item has the key, and shares its value
// with its partner and with no other item.
func (l *lists) agreesWith(key []string) bool {
	holders, isTaken := map[string][]int{}, map[string]bool{}
	for j, it := range l.read {
		form := it.form(key)
		holders[form] = append(holders[form], j)
	}
	for i, it := range l.sent {
		form := it.form(key)
		isPartners := slices.Equal(holders[form], l.partners[i:i+1]) || holders[form] == nil && l.partners[i] < 0
		if form == "" || isTaken[form] || !isPartners {
			return false
		}
		isTaken[form] = true
	}
	return true
}

// form is the same for most spellings of a key's members, and "" if one is missing.
func (it item) form(key []string) (form string) {
	for _, pointer := range key {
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
func (l *lists) respeltKeys(pointer string) (found []finding) {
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
			found = append(found, at.found(evidence.Same, new(r)).because(causes[evidence.Find(sent.Text(), read.Text())]))
		}
	}
	return found
}
