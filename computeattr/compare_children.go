package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// compareChildren plans what Config sets, then what only Previous set. The
// rest of Remote belongs to the server, and is visited only to drop masks.
func (p *planner) compareChildren(at *scope, sh shape, v sides) *edit {
	var c childPairs
	c.pair(p, at, sh, v)
	return c.compare(v)
}

const unclearAdvice = "there is no telling which item goes and which one changes: remove the item in one apply, and make the other changes in the next"

func (c *childPairs) compare(v sides) *edit {
	p, mark := c.p, len(c.p.changes)
	if c.shape == indexedList && c.lineup != nil && c.lineup.isUnclear {
		e := p.record(OpReplace, c.at, v)
		p.changes[mark].refusal = unclearAdvice
		return e
	}
	c.eachConfigured(c.compareConfigured)
	if c.displaced != nil {
		c.dropDisplaced()
	}
	for i, child := range c.previous.In.Children() {
		if child.IsSet() && !c.previous.isClaimed(i) {
			c.dropAbandoned(c.enter(&c.previous, i, child))
			p.leave()
		}
	}
	if !p.inWriteOnly && c.at.reaches(writeOnly) {
		c.dropUnclaimedMasks()
	}
	switch c.carryUnits(&c.remote, &c.config); {
	case c.picksOwnKeys():
		numberNewItems(c.edits, v.remote)
	case c.shape == indexedList && c.lineup == nil && v.remote.Kind() == jsontree.Array:
		p.fail(orderByPosition(c.at, c.edits, v))
	}
	if c.watchesOrder() && v.config.IsSet() {
		return c.arrange(v, mark)
	}
	return jsontree.Within(c.edits)
}

// picksOwnKeys is true for a list that Remote spells as an object, and whose keys say nothing.
func (c *childPairs) picksOwnKeys() bool {
	return (c.shape == keyedList || c.lineup != nil) && c.remote.In.Kind() == jsontree.Object
}

func (c *childPairs) compareConfigured(m member) {
	if m.previous.Exists() && m.config.IsSet() {
		c.previous.claim()
	}
	if !c.claimRemote(&m) {
		c.p.fail(c.ambiguity("the configuration"))
	}
	if !c.view(&m) {
		return
	}
	if c.at.alternatives == nil && m.at.isPlainlyUnchanged(m.config, m.remote) {
		return
	}
	if displaced := c.displacedBy(&m); displaced != nil {
		c.addEditOfRemote(c.displace(&m, displaced), &m)
		return
	}
	var e *edit
	if c.shape == object {
		e = c.p.compare(m.at, m.sides)
	} else {
		e = c.p.compareItem(m.at, m.sides)
	}
	if c.addEditOfRemote(e, &m); e == nil || m.remote.IsSet() {
		return
	}
	if e.Quiet {
		c.dropStandIns(&m)
	}
	if c.watchesOrder() {
		if c.additions == nil {
			c.additions = map[node]*edit{}
		}
		c.additions[m.config] = e
	}
}

// compareItem adds an item, or an alternative, even if all its members are
// defaults: that it exists is the point. No echo explains its absence.
func (p *planner) compareItem(at *scope, v sides) *edit {
	if v.remote.IsSet() || at.covers(ignored|writeOnly, v.config) || at.isReset(v.config) || p.readsAs(at, v) {
		return p.compare(at, v)
	}
	return p.record(OpAdd, at, v)
}

func (c *childPairs) dropAbandoned(m member) {
	if m.config.IsSet() || !c.claimRemote(&m) || !c.view(&m) {
		return
	}
	if m.config = (node{}); c.shape == object {
		c.addEditOfRemote(c.p.drop(m.at, m.sides), &m)
	} else {
		c.addEditOfRemote(c.p.dropItem(m.at, m.sides), &m)
	}
}

func (c *childPairs) dropUnclaimedMasks() {
	for i, child := range c.remote.In.Children() {
		if !c.remote.isClaimed(i) && c.at.child(nameOf(c.remote.In, i, child)).reaches(writeOnly) {
			m := c.enter(&c.remote, i, child)
			c.addEditOfRemote(c.p.dropMasks(m.at, child), &m)
			c.p.leave()
		}
	}
}

// claimRemote marks m's counterpart in Remote as paired. It reports false if it already was.
func (c *childPairs) claimRemote(m *member) bool {
	c.checkRemote(m)
	return !m.target.Exists() || c.remote.claim()
}
