package computeattr

import (
	"fmt"
	"slices"
)

// alternativesTo returns the names of the members that OneOf excludes beside this one.
func (c *childPairs) alternativesTo(m *member) (names []string) {
	if c.at.alternatives == nil || m.isItem || m.isReset(m.config) {
		return nil
	}
	isOwn := func(name string) bool { return c.at.isSameKey(name, m.name) }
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
	if found, _ := c.find(in, &member{place: place{name: name}}, node{}); !c.at.child(name).isReset(found) {
		return setOrAbsent(found)
	}
	return node{}
}

// displacedBy returns the positions of Remote's members that must give way to
// Config's member m. It fails if Config sets one of them too.
func (c *childPairs) displacedBy(m *member) (positions []int) {
	for _, name := range c.alternativesTo(m) {
		if c.alternative(&c.config, name).Exists() {
			m.fail(fmt.Errorf("it cannot be set together with %s: keep one of them", name))
		}
		other := m.under(c.at.child(name)).with(sides{echo: c.alternative(&c.echo, name), remote: c.alternative(&c.remote, name)})
		// A server that turns one into the other, or adds it, has spelt the user's choice.
		isEcho := other.holdsEcho() && m.isAsLastApplyLeftIt()
		if other.remote.Exists() && !isEcho && !m.readsAs() {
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

// besideAlternative returns a member that must be there, and whose absence is not the one that Echo saw.
func (p place) besideAlternative() place {
	p.echo, p.isItem = node{}, true
	return p
}

func (c *childPairs) swapOf(p place, displaced []int) swap {
	if !p.isUnedited() {
		return swap{isEdit: true}
	}
	p = p.besideAlternative()
	isKept := p.keepsDrift()
	for i, other := range c.remote.In.Children() {
		if slices.Contains(displaced, i) {
			removal := p.under(c.at.child(other.Key())).with(sides{remote: other})
			isKept = partsWalk{}.needOfValue(removal).mayStayAsDrift || isKept
		}
	}
	return swap{isKept: isKept}
}

// displace compares a member of Config, and notes the positions of those in Remote that give way to it.
func (c *childPairs) displace(m member, displaced []int) *edit {
	s := c.swapOf(m.place, displaced)
	for _, position := range displaced {
		put(&c.displaced, position, s)
	}
	e := m.besideAlternative().compare()
	for _, change := range m.changes[m.changesBefore:] {
		change.isDrift = change.isDrift || s.isKept
	}
	return e
}

// dropStandIns takes out of the request what the server made of an alternative,
// since the user's own goes in again.
func (c *childPairs) dropStandIns(m *member) {
	for _, name := range c.alternativesTo(m) {
		if standIn := c.alternative(&c.remote, name); standIn.Exists() && m.echoExplains() {
			c.addEdit(&edit{Remove: true, Quiet: true}, standIn, name)
		}
	}
}

func (c *childPairs) dropDisplaced() {
	for i, child := range c.remote.In.Children() {
		if s, ok := c.displaced[i]; ok {
			m := c.enter(&c.remote, i, child)
			m.config, m.applied = node{}, node{}
			if s.isEdit {
				m.applied = child
			}
			if c.remote.claim() {
				change := m.newChange(OpRemove)
				change.isDrift = s.isKept
				c.addEditOfRemote(&change.edit, &m)
			}
		}
	}
}
