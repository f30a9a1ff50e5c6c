package computeattr

import (
	"cmp"
	"iter"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// The files pair*.go say which value in each document is the same thing.

type document uint8

const (
	inPrevious document = iota
	inConfig
	inRemote
	inApplied
	inEcho
	documents // how many there are
)

// childPairs pairs the children of one container across the documents: by key in an
// object, by KeyedBy in a keyed list, and by position or by what they hold in any
// other. Every walk goes down through one, and leaves its edits of the children there.
type childPairs struct {
	at    *place // the container
	shape shape

	previous, config, remote, applied, echo side
	// isEchoComplete says that a child which Echo lacks was not there.
	isEchoComplete bool

	// lineup is set where items are paired by what they hold.
	lineup    *lineup
	displaced map[int]swap  // Remote's members that give way, by position
	rewritten map[node]node // Echo's items by Applied's, where the keys differ
	units     []string
	amounts   map[string]*scope // the members whose unit was guessed
	additions map[node]*edit    // by Config's item, where the order matters
	edits     []*edit
}

// put sets an entry of a map, which most containers never need to make.
func put[K comparable, V any](entries *map[K]V, key K, value V) {
	if *entries == nil {
		*entries = map[K]V{}
	}
	(*entries)[key] = value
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
	s.claimedFirst |= 1 << s.Found
	if s.Found >= 64 {
		if s.claimedLater == nil {
			s.claimedLater = make([]bool, s.In.Len())
		}
		s.claimedLater[s.Found] = true
	}
	return isFirst
}

// member is the place of one child.
type member struct {
	place
	// target is Remote's own child, of which the place may hold a view.
	target        node
	ambiguous     bool   // Remote has two
	hash          uint32 // of its key in a keyed list
	row           *row   // in a lineup
	changesBefore int    // how many the plan had when the walk came here
}

func (c *childPairs) sides() [documents]*side {
	return [...]*side{&c.previous, &c.config, &c.remote, &c.applied, &c.echo}
}

func (p place) pair(sh shape) childPairs {
	c := p.pairWithoutHistory(sh)
	if c.followsItems() {
		c.lineup = c.lineUpByHistory()
	}
	return c
}

// pairWithoutHistory pairs the children of those values that have the shape, and
// items without keys by position.
func (p place) pairWithoutHistory(sh shape) childPairs {
	c := childPairs{at: &p, shape: sh}
	sides := c.sides()
	for d, n := range [documents]node{p.previous, p.config, p.remote, p.applied, p.echo} {
		sides[d].document = document(d)
		if n.Exists() && p.hasShape(n, sh) {
			sides[d].In = n
		}
	}
	c.isEchoComplete = c.echo.In.Exists() || p.echo.Kind() == jsontree.Null
	if sh == object && p.reaches(unitFrom) {
		c.findUnits()
	}
	if sh == object && p.Echo && c.echo.In.Exists() {
		c.guessAmounts()
	}
	return c
}

// enter returns the child at position i of the side that leads, with its counterparts.
func (c *childPairs) enter(lead *side, i int, child node) (m member) {
	m.name, m.isItem, m.changesBefore = lead.In.NameOf(i, child), c.shape != object, len(c.at.changes)
	m.scope, m.walk, m.parent, m.inWholeValue = c.child(m.name), c.at.walk, c.at, c.at.inWholeValue
	lead.Found = i
	if c.shape == keyedList {
		m.hash = lead.HashAt(i, c.at.hashItem)
	} else if c.lineup != nil {
		m.row = c.lineup.byPosition[lead.document][i].row
	}
	find := func(in *side) (node, bool) {
		if in == lead {
			return child, false
		}
		return c.find(in, &m, child)
	}
	m.previous, _ = find(&c.previous)
	m.config, _ = find(&c.config)
	m.remote, m.ambiguous = find(&c.remote)
	if m.knowsApplied {
		m.applied, _ = find(&c.applied)
		m.echo, _ = find(&c.echo)
		if !m.echo.IsSet() {
			c.accountForMissingEcho(&m)
		}
	}
	m.target = m.remote
	mayHaveAnotherName := c.shape != undeclaredList && (c.shape != object || c.at.FoldKeys)
	if m.previous.Exists() && mayHaveAnotherName {
		m.formerName = c.previous.In.NameOf(c.previous.Found, m.previous)
	}
	return m
}

// accountForMissingEcho looks for the child under a key that the server rewrote.
// Failing that it sets m.echo to null if the last apply is known to have left it out.
func (c *childPairs) accountForMissingEcho(m *member) {
	m.echo = node{}
	wasSentAndIsGone := m.applied.Exists() && !m.remote.Exists()
	if c.shape == keyedList && m.Echo && wasSentAndIsGone && c.echo.In.Exists() {
		c.findRewritten(m)
	}
	isLateItem := m.isItem && m.remote.IsSet()
	if c.isEchoComplete && !m.echo.Exists() && !isLateItem && !c.isBareWord(m.config) {
		m.echo = jsontree.NullValue
	}
}

// find returns a child's counterpart. If there are several, it returns the first and says so.
func (c *childPairs) find(in *side, m *member, child node) (found node, ambiguous bool) {
	switch {
	case !in.In.Exists() || m.row != nil && !m.row.has(in.document):
		return node{}, false
	case c.shape == keyedList:
		isSame := func(other node) bool { return child == other || c.at.sameItem(child, other) }
		return in.Search(m.hash, c.at.hashItem, isSame)
	case c.shape == object && c.at.FoldKeys:
		return findFolded(&in.lookup, m.name)
	case m.row != nil:
		in.Found = m.row[in.document].position
		return m.row[in.document].value, false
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

func (c *childPairs) each(lead *side) iter.Seq[member] { return c.union(lead, &side{}) }

// union enters the children of first, then those that only second has.
func (c *childPairs) union(first, second *side) iter.Seq[member] {
	return func(yield func(member) bool) {
		for _, lead := range [...]*side{first, second} {
			for i, child := range lead.In.Children() {
				first.Found = -1
				m := c.enter(lead, i, child)
				if wasYielded := lead == second && first.Found >= 0; !wasYielded && !yield(m) {
					return
				}
			}
		}
	}
}

// eachConfigured enters each child that Config sets, once its identity is checked.
// A null in a keyed array counts, since it lacks its key.
func (c *childPairs) eachConfigured(visit func(member)) {
	for i, child := range c.config.In.Children() {
		if child.IsSet() || c.shape == keyedList && c.config.In.IsArray() {
			m := c.enter(&c.config, i, child)
			m.fail(c.checkIdentity(&m))
			c.checkRemote(&m)
			visit(m)
		}
	}
}

// view puts in m what is compared in place of the child itself: the value at the path
// where Remote shows it, or the amount with its unit. It returns false for such a unit.
func (c *childPairs) view(m *member) bool {
	if c.isUnit(m.name) {
		return false
	}
	if !m.hasView() {
		return true
	}
	if m.ReadFrom != "" {
		m.viewElsewhere()
	}
	if m.UnitFrom != "" && c.shape == object {
		c.viewAmount(m)
	}
	m.echo = cmp.Or(c.echo.Child(m.name+heldBack), m.echo)
	return true
}

func (s *scope) hasView() bool { return s.UnitFrom != "" || s.ReadFrom != "" }

// addEdit notes an edit of a child. Its target is in the document that the walk edits.
func (c *childPairs) addEdit(e *edit, target node, name string) {
	if e != nil {
		c.edits = append(c.edits, e.At(target, name))
	}
}

func (c *childPairs) addEditOfRemote(e *edit, m *member) {
	switch {
	case e == nil:
		return
	case e.Remove && e.Quiet && c.shape != keyedList && c.remote.In.IsArray():
		e = &edit{Value: jsontree.NullValue, Quiet: true} // the items after a mask keep their positions
	case m.remote != m.target || m.UnitFrom != "" && c.shape == object:
		// An edit of a view becomes one of the whole child.
		m.finishSince(m.changesBefore, e)
		if e.Quiet && !e.Remove && e.Apply(m.remote).Raw() == m.remote.Raw() {
			return
		}
		e = &edit{Value: e.Apply(m.remote), Remove: e.Remove, Quiet: e.Quiet}
	}
	c.addEdit(e, m.target, m.name)
}
