package computeattr

import (
	"fmt"
	"slices"
	"strings"
)

// alternativesTo returns the names of the members that OneOf excludes beside this one.
func (c *childPairs) alternativesTo(m *member) (names []string) {
	if c.at.alternatives == nil || c.shape != object || m.at.isReset(m.config) {
		return nil
	}
	isOwn := func(name string) bool { return name == m.name || c.at.FoldKeys && strings.EqualFold(name, m.name) }
	for _, group := range c.at.alternatives {
		if slices.ContainsFunc(group, isOwn) {
			names = append(names, group...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), isOwn)
}

// alternative returns the member with that name, unless it is a reset.
func (c *childPairs) alternative(in *side, name string) node {
	if found, _ := c.find(in, &member{name: name}, node{}); !c.at.child(name).isReset(found) {
		return setOrAbsent(found)
	}
	return node{}
}

// displacedBy returns the positions of Remote's members that must give way to
// Config's member m. It fails if Config sets one of them too.
func (c *childPairs) displacedBy(m *member) (positions []int) {
	p := c.p
	for _, name := range c.alternativesTo(m) {
		if c.alternative(&c.config, name).Exists() {
			p.fail(fmt.Errorf("it cannot be set together with %s: keep one of them", name))
		}
		other := sides{echo: c.alternative(&c.echo, name), remote: c.alternative(&c.remote, name)}
		// A server that turns one into the other, or adds it, has spelt the user's choice.
		isEcho := m.at.Echo && p.holdsEcho(c.at.child(name), other) && p.holdsEcho(m.at, m.sides) && p.isUnedited(m.at, m.sides)
		if other.remote.Exists() && !isEcho && !p.readsAs(m.at, m.sides) {
			positions = append(positions, c.remote.Found)
		}
	}
	return positions
}

// swap is the change from some of Remote's alternatives to the one that Config sets.
type swap struct {
	isEdit bool
	// isKept says that either half is drift that stays, and so both are.
	isKept bool
}

func (c *childPairs) swapOf(m *member, displaced []int) swap {
	s := swap{isEdit: !c.p.isUnedited(m.at, m.sides)}
	m.echo = node{} // beside another alternative, its absence is not the one that Echo saw
	if !s.isEdit {
		s.isKept = c.p.itemKeepsDrift(m.at, m.sides)
		for i, other := range c.remote.In.Children() {
			if slices.Contains(displaced, i) {
				removal := partsWalk{planner: c.p}.needOfValue(c.at.child(other.Key()), sides{remote: other})
				s.isKept = s.isKept || removal.mayStayAsDrift
			}
		}
	}
	return s
}

// displace compares a member of Config, and notes the positions of those in Remote that give way to it.
func (c *childPairs) displace(m *member, displaced []int) *edit {
	s := c.swapOf(m, displaced)
	if c.displaced == nil {
		c.displaced = map[int]swap{}
	}
	for _, position := range displaced {
		c.displaced[position] = s
	}
	e := c.p.compareItem(m.at, m.sides)
	for _, change := range c.p.changes[m.changesBefore:] {
		change.isDrift = change.isDrift || s.isKept
	}
	return e
}

// dropStandIns takes out of the request what the server made of an alternative,
// since the user's own goes in again.
func (c *childPairs) dropStandIns(m *member) {
	for _, name := range c.alternativesTo(m) {
		if standIn := c.alternative(&c.remote, name); standIn.Exists() && c.p.echoExplains(m.at, m.sides) {
			c.addEdit(&edit{Remove: true, Quiet: true}, standIn, name)
		}
	}
}

// dropDisplaced removes those members whole.
func (c *childPairs) dropDisplaced() {
	for i, child := range c.remote.In.Children() {
		if s, ok := c.displaced[i]; ok {
			m := c.enter(&c.remote, i, child)
			if m.config, m.applied = (node{}), (node{}); s.isEdit {
				m.applied = child
			}
			if c.remote.claim() {
				e := c.p.record(OpRemove, m.at, m.sides)
				c.p.changes[m.changesBefore].isDrift = s.isKept
				c.addEditOfRemote(e, &m)
			}
			c.p.leave()
		}
	}
}
