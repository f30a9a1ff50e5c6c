package computeattr

import (
	"iter"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Stage Pair: which value on each side is the same thing?

// childPairs pairs the children of one container across the documents: by key in an
// object, by KeyedBy in a keyed list, and by position or by what they hold in any
// other. Every walk goes down through one, and leaves its edits of the children there.
type childPairs struct {
	p         *planner
	at        *scope
	shape     shape
	container *container

	previous, config, remote, applied, echo side
	// knowsEcho says that a child which Echo lacks was not there.
	knowsEcho bool

	// lineup is set where items are paired by what they hold.
	lineup    *lineup
	displaced map[int]swap  // Remote's members that give way, by position
	rewritten map[node]node // Echo's items by Applied's, where the keys differ
	units     []string
	amounts   map[string]*scope // the members whose unit was guessed
	additions map[node]*edit    // by Config's item, where the order matters
	edits     []*edit
}

// side is one document's container. It holds nothing if that has another shape.
type side struct {
	lookup
	document document
	// The positions that are paired: the first 64, which need no allocation, and the rest.
	claimedFirst uint64
	claimedLater []bool
}

func (s *side) isClaimed(position int) bool {
	return s.claimedFirst>>position&1 == 1 || s.claimedLater != nil && s.claimedLater[position]
}

// claim marks the child last found as paired. It reports false if it already was.
func (s *side) claim() bool {
	isFirst := !s.isClaimed(s.Found)
	if s.claimedFirst |= 1 << s.Found; s.Found >= 64 {
		if s.claimedLater == nil {
			s.claimedLater = make([]bool, s.In.Len())
		}
		s.claimedLater[s.Found] = true
	}
	return isFirst
}

// member is one child, as each side has it.
type member struct {
	sides
	at   *scope
	name string
	// target is Remote's own child, of which sides may hold a view.
	target        node
	ambiguous     bool   // Remote has two
	hash          uint32 // of its key in a keyed list
	row           *row   // in a lineup
	changesBefore int    // how many the plan had when the walk came here
}

func (c *childPairs) sides() [documents]*side {
	return [...]*side{&c.previous, &c.config, &c.remote, &c.applied, &c.echo}
}

// pair pairs the children of the five documents' containers.
func (c *childPairs) pair(p *planner, at *scope, sh shape, v sides) {
	if c.pairWithoutHistory(p, at, sh, v); sh > keyedList && c.followsItems() {
		c.lineup = c.lineUpByHistory()
	}
}

// pairWithoutHistory is pair for documents that have no history. It pairs items without keys by position.
func (c *childPairs) pairWithoutHistory(p *planner, at *scope, sh shape, v sides) {
	c.p, c.at, c.shape = p, at, sh
	c.config.document, c.remote.document, c.applied.document, c.echo.document = inConfig, inRemote, inApplied, inEcho
	c.previous.In, c.config.In, c.remote.In = c.ifSameShape(v.previous), c.ifSameShape(v.config), c.ifSameShape(v.remote)
	if v.applied.Exists() || v.echo.Exists() {
		c.applied.In, c.echo.In = c.ifSameShape(v.applied), c.ifSameShape(v.echo)
		c.knowsEcho = c.echo.In.Exists() || v.echo.Kind() == jsontree.Null
	}
	if p.root.reaches(seesAround) {
		c.container = &container{sides: v, at: at}
	}
	if sh == object && at.reaches(unitFrom) {
		c.findUnits()
	}
	if sh == object && at.Echo && c.echo.In.Exists() {
		c.guessAmounts()
	}
}

func (c *childPairs) ifSameShape(n node) node {
	if n.Exists() && (c.at.shapeOf(n) == c.shape || c.shape == object && isEmptyObject(n)) {
		return n
	}
	return node{}
}

// enter steps into the child at position i of the side that leads, and finds its
// counterparts. The caller leaves it.
func (c *childPairs) enter(lead *side, i int, child node) (m member) {
	m.name, m.changesBefore = nameOf(lead.In, i, child), len(c.p.changes)
	m.at = c.child(m.name)
	if lead.Found = i; c.shape == keyedList {
		m.hash = lead.HashAt(i, c.at.hashItem)
	} else if c.lineup != nil {
		m.row = c.lineup.byPosition[lead.document][i].row
	}
	find := func(in *side) (node, bool) {
		if in == lead {
			return child, false
		} else if !in.In.Exists() {
			return node{}, false
		}
		return c.find(in, &m, child)
	}
	m.previous, _ = find(&c.previous)
	m.config, _ = find(&c.config)
	m.remote, m.ambiguous = find(&c.remote)
	if c.p.knowsApplied {
		m.applied, _ = find(&c.applied)
		if m.echo, _ = find(&c.echo); !m.echo.IsSet() {
			c.accountForMissingEcho(&m)
		}
	}
	m.target = m.remote

	entered := step{name: m.name, around: c.container}
	mayHaveAnotherName := c.shape != undeclaredList && (c.shape != object || c.at.FoldKeys)
	if m.previous.Exists() && mayHaveAnotherName {
		entered.formerName = nameOf(c.previous.In, c.previous.Found, m.previous)
	}
	c.p.crumbs = append(c.p.crumbs, crumb{step: entered})
	return m
}

// accountForMissingEcho looks for the child under a key that the server rewrote.
// Failing that it sets m.echo to null if the last apply is known to have left it out.
func (c *childPairs) accountForMissingEcho(m *member) {
	m.echo = node{}
	wasSentAndIsGone := m.applied.Exists() && !m.remote.Exists()
	if c.shape == keyedList && m.at.Echo && wasSentAndIsGone && c.echo.In.Exists() {
		c.findRewritten(m)
	}
	isLateItem := c.shape != object && m.remote.IsSet()
	if c.knowsEcho && !m.echo.Exists() && !isLateItem && !c.isBareWord(m.config) {
		m.echo = jsontree.NullValue
	}
}

// find returns a child's counterpart. If there are several, it returns the first and says so.
func (c *childPairs) find(in *side, m *member, child node) (found node, ambiguous bool) {
	switch {
	case !in.In.Exists():
		return node{}, false
	case c.shape == keyedList:
		return in.Search(m.hash, c.at.hashItem, func(other node) bool { return child == other || c.at.sameItem(child, other) })
	case c.shape == object && c.at.FoldKeys:
		return findFolded(&in.lookup, m.name)
	case c.lineup != nil && m.row.has(in.document):
		in.Found = m.row[in.document].position
		return m.row[in.document].value, false
	case c.lineup != nil:
		return node{}, false
	}
	return in.Child(m.name), false
}

// isBareWord is true for a flag in a property string. Its value is "", but unlike
// an empty text it says something by being there, so no echo explains its absence.
func (c *childPairs) isBareWord(value node) bool {
	return c.at.Embedded == Properties && c.at.DefaultKey == "" && !c.at.ServerDecides && value.Raw() == `""`
}

// findItem is find for an item of a keyed list that is not being entered.
func (c *childPairs) findItem(in *side, item node) (found node, ambiguous bool) {
	hash, _ := c.at.hashItem(item)
	return c.find(in, &member{hash: hash}, item)
}

// union enters the children of first, then those that only second has.
func (c *childPairs) union(first, second *side) iter.Seq[member] {
	return func(yield func(member) bool) {
		for _, lead := range [...]*side{first, second} {
			for i, child := range lead.In.Children() {
				first.Found = -1
				m := c.enter(lead, i, child)
				wasYielded := lead == second && first.Found >= 0
				goOn := wasYielded || yield(m)
				if c.p.leave(); !goOn {
					return
				}
			}
		}
	}
}

// view puts in m what is compared in place of the child itself. It returns false
// for a child that is only a part of another's value.
func (c *childPairs) view(m *member) bool {
	if c.isUnit(m.name) {
		return false
	}
	if !m.at.hasView() {
		return true
	}
	if m.at.readRoute != nil {
		c.viewElsewhere(m)
	}
	if m.at.UnitFrom != "" && c.shape == object {
		c.viewAmount(m)
	}
	if held := c.echo.Child(m.name + heldBack); held.Exists() {
		m.echo = held
	}
	return true
}

func (s *scope) hasView() bool { return s.Set&(unitFrom|readFrom) != 0 }

// addEdit notes an edit of a child. Its target is in the document that the walk edits.
func (c *childPairs) addEdit(e *edit, target node, name string) {
	if e != nil {
		c.edits = append(c.edits, e.At(target, name))
	}
}

// addEditOfRemote notes an edit of Remote's child.
func (c *childPairs) addEditOfRemote(e *edit, m *member) {
	switch {
	case e == nil:
		return
	case e.Remove && e.Quiet && c.shape != keyedList && c.remote.In.Kind() == jsontree.Array:
		e = &edit{Value: jsontree.NullValue, Quiet: true} // the items after a mask keep their positions
	case m.remote != m.target || m.at.UnitFrom != "" && c.shape == object:
		// An edit of a view becomes one of the whole child.
		c.p.finishSince(m.changesBefore, e)
		if e.Quiet && !e.Remove && e.Apply(m.remote).Raw() == m.remote.Raw() {
			return
		}
		e = &edit{Value: e.Apply(m.remote), Remove: e.Remove, Quiet: e.Quiet}
	}
	c.addEdit(e, m.target, m.name)
}
