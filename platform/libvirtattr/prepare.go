package libvirtattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// prepare tells the planner what no rule can, since a rule sees one value at a time.
// It walks over what the user set, and at each element edits Remote in two ways:
//
//  1. What differs only because of the values beside it is spelled as in Config (implied.go).
//  2. What libvirt derived from a value that now changes is taken out (derived.go).
//
// Echo is an earlier Remote, so it gets the first edit too. The user's documents are
// only read, except that spellOutOnline adds one value to Config.
func prepare(rules computeattr.Rules, in computeattr.Input) (computeattr.Input, sides, error) {
	s := sides{config: treeOf(in.Config), previous: treeOf(in.Previous), remote: treeOf(in.Remote), echo: treeOf(in.Echo)}
	if err := cmp.Or(checkForm(s.config), checkForm(s.remote)); err != nil {
		return in, s, err
	}
	// Keys and schedulers decide which items there are, so they come before the pairing.
	for _, sent := range []*node{s.previous, s.config} {
		spellKeysAsSent(sent, s.remote)
		joinSchedulers(sent.child("cputune"), s.remote.child("cputune"))
	}
	if err := s.pairItems(rules, in); err != nil {
		return in, s, err
	}
	s.prepareElement()
	in, err := s.writtenOver(in)
	return in, s, err
}

func (s sides) prepareElement() {
	if s.config == nil && s.isOwnedWhole() {
		s.removeWhole()
		return
	}
	s.preferRunning()
	s.recallSecret()
	s.spellOutOnline()
	spellAsSent(s.config, s.remote, s.path)
	spellAsSent(s.config, s.echo, s.path)
	for _, member := range s.members() {
		switch written := cmp.Or(member.config, member.previous); {
		case s.path == "/metadata" || lists[member.path].isSequence: // Each of these is one value.
		case written.isObject():
			member.prepareElement()
		case written.isList():
			member.prepareList()
		}
	}
	s.dropDerived()
}

func (s sides) prepareList() {
	items := s.members()
	for _, item := range items {
		if item.config != nil { // The planner removes a dropped item whole.
			item.prepareElement()
		}
	}
	if lists[s.path].byOrder != "" {
		s.followOrder(slices.DeleteFunc(items, func(item sides) bool { return item.config == nil || item.remote == nil }))
	}
}

// followOrder has libvirt assign slots or numbers anew if the user reordered a list.
// kept are the items that both Config and Remote have, in Config's order.
func (s sides) followOrder(kept []sides) {
	l := lists[s.path]
	assigned := slices.DeleteFunc(slices.Clone(kept), func(item sides) bool {
		isNewlyNamed := item.config.has(l.name) && !item.previous.has(l.name)
		return item.config.has(strings.Fields(l.byOrder)[0]) || isNewlyNamed
	})
	if isInOrder(s.previous, assigned) {
		// A NIC with a MAC leaves its slot only if the user moves it.
		assigned = slices.DeleteFunc(assigned, func(item sides) bool { return item.config.has(l.name) })
	}
	if isInOrder(s.remote, assigned) {
		// The guest cannot see the order of the others, so it must not show as a change.
		for i, position := range slices.Sorted(slices.Values(positionsIn(s.remote, kept))) {
			s.remote.children[position] = kept[i].remote
		}
		return
	}
	for _, item := range assigned {
		item.dropGenerated(l.byOrder)
	}
}

func isInOrder(list *node, items []sides) bool { return slices.IsSorted(positionsIn(list, items)) }

// positionsIn returns where a list has each of the items, and skips those that it lacks.
func positionsIn(list *node, items []sides) (positions []int) {
	positionOf := map[string]int{}
	for position, item := range list.all() {
		positionOf[item.name] = position
	}
	for _, item := range items {
		if position, ok := positionOf[item.name()]; ok {
			positions = append(positions, position)
		}
	}
	return positions
}

// secretIn has what a read without VIR_DOMAIN_XML_SECURE leaves out.
var secretIn = map[string]string{"/devices/graphics": "@passwd", "/devices/disk/source": "cookies"}

// recallSecret takes a missing secret to be the one last sent, unless the echo
// shows that this reader gets secrets. The next echo is made from the result,
// so a note says that this one was not read.
func (s sides) recallSecret() {
	secret, ok := secretIn[s.path]
	readsShowIt := s.echo.has(secret) && !s.echo.has(recalledKey)
	if ok && s.previous.has(secret) && !s.remote.has(secret) && !readsShowIt {
		copyValue(s.previous, s.remote, secret)
		s.remote.set(recalledKey, secret)
	}
}

// spellOutOnline reads <vcpu>2</vcpu> as libvirt does, with both online. Otherwise a plan
// would overlook the current="1" that virsh setvcpus adds, since the user never set it.
func (s sides) spellOutOnline() {
	if s.path == "/vcpu" && online(s.remote) != s.remote.count(textKey) && !s.config.has("@current") {
		s.config.put("@current", s.config.child(textKey))
	}
}
