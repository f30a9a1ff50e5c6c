package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// compareChildren plans what Config sets, then what only Previous set. The
// rest of Remote belongs to the server, and is visited only to drop masks.
func (p place) compareChildren(sh shape) *edit {
	c := p.pair(sh)
	return c.compare()
}

const unclearAdvice = "there is no telling which item goes and which one changes: " +
	"remove the item in one apply, and make the other changes in the next"

func (c *childPairs) compare() *edit {
	p, mark := c.at, len(c.at.changes)
	if c.shape == indexedList && c.lineup != nil && c.lineup.isUnclear {
		change := p.newChange(OpReplace)
		change.refusal = unclearAdvice
		return &change.edit
	}
	c.eachConfigured(c.compareConfigured)
	if c.displaced != nil {
		c.dropDisplaced()
	}
	for i, child := range c.previous.In.Children() {
		if child.IsSet() && !c.previous.isClaimed(i) {
			c.dropAbandoned(c.enter(&c.previous, i, child))
		}
	}
	if p.mayHoldMasks() {
		c.dropUnclaimedMasks()
	}
	c.carryUnits(&c.remote, &c.config)
	switch {
	case c.picksOwnKeys():
		c.numberNewItems()
	case c.shape == indexedList && c.lineup == nil && p.remote.IsArray():
		p.fail(c.orderByPosition())
	}
	if c.watchesOrder() && p.config.IsSet() {
		return c.arrange(mark)
	}
	return jsontree.Within(c.edits)
}

var distrustsEqualText = unreadable | resettable | named("equal", "embedded")

func (c *childPairs) compareConfigured(m member) {
	if m.previous.Exists() && m.config.IsSet() {
		c.previous.claim()
	}
	if !c.claimRemote(&m) {
		m.fail(c.ambiguity("the configuration"))
	}
	if !c.view(&m) {
		return
	}
	// This saves time on the commonest case, a scalar that Remote has as it was written.
	isAsWritten := isScalar(m.config) && m.config.Raw() == m.remote.Raw()
	if isAsWritten && m.set&distrustsEqualText == 0 && c.at.alternatives == nil {
		return
	}
	if displaced := c.displacedBy(&m); displaced != nil {
		c.addEditOfRemote(c.displace(m, displaced), &m)
		return
	}
	e := m.compare()
	c.addEditOfRemote(e, &m)
	if e == nil || m.remote.IsSet() {
		return
	}
	if e.Quiet {
		c.dropStandIns(&m)
	}
	if c.watchesOrder() {
		put(&c.additions, m.config, e)
	}
}

func (c *childPairs) dropAbandoned(m member) {
	if !m.config.IsSet() && c.claimRemote(&m) && c.view(&m) {
		m.config = node{}
		c.addEditOfRemote(m.drop(), &m)
	}
}

func (c *childPairs) dropUnclaimedMasks() {
	for i, child := range c.remote.In.Children() {
		if !c.remote.isClaimed(i) && c.at.child(c.remote.In.NameOf(i, child)).reaches(writeOnly) {
			m := c.enter(&c.remote, i, child)
			c.addEditOfRemote(m.dropMasks(), &m)
		}
	}
}

// claimRemote marks m's counterpart in Remote as paired. It reports false if it already was.
func (c *childPairs) claimRemote(m *member) bool {
	c.checkRemote(m)
	return !m.target.Exists() || c.remote.claim()
}
