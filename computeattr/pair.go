package computeattr

import (
	"iter"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Stage Pair: which value on each side is the same thing?

// family pairs the children of one container across the documents: by key in an
// object, by KeyedBy in a keyed list, and by position or by what they hold in any
// other. Every walk goes down through one, and leaves its edits of the children there.
type family struct {
	p      *planner
	at     *scope
	shape  shape
	around *container

	previous, config, remote, applied, echo side
	// knowsEcho says that a child which Echo lacks was not there.
	knowsEcho bool

	// lineup is set where items are paired by what they hold.
	lineup    *lineup
	rivals    map[int]swap  // Remote's members that give way, by position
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
	// The positions that are spoken for: the first 64, and the rest.
	takenFirst uint64
	takenLater []bool
}

func (s *side) isTaken(position int) bool {
	return s.takenFirst>>position&1 == 1 || s.takenLater != nil && s.takenLater[position]
}

// take speaks for the child last found, and reports whether nothing else had.
func (s *side) take() bool {
	isFirst := !s.isTaken(s.Found)
	if s.takenFirst |= 1 << s.Found; s.Found >= 64 {
		if s.takenLater == nil {
			s.takenLater = make([]bool, s.In.Len())
		}
		s.takenLater[s.Found] = true
	}
	return isFirst
}

// member is one child, as each side has it.
type member struct {
	sides
	at   *scope
	name string
	// target is Remote's own child, of which sides may hold a view.
	target    node
	ambiguous bool   // Remote has two
	hash      uint32 // of its key in a keyed list
	row       *row   // in a lineup
	mark      int    // the number of drafts before it
}

func (f *family) sides() [documents]*side {
	return [...]*side{&f.previous, &f.config, &f.remote, &f.applied, &f.echo}
}

// init pairs the children of the five documents' containers.
func (f *family) init(p *planner, at *scope, sh shape, v sides) {
	if f.open(p, at, sh, v); sh > keyedList && f.followsItems() {
		f.lineup = f.lineUpByHistory()
	}
}

// open is init for documents that have no history. It pairs items without keys by position.
func (f *family) open(p *planner, at *scope, sh shape, v sides) {
	f.p, f.at, f.shape = p, at, sh
	f.config.document, f.remote.document, f.applied.document, f.echo.document = inConfig, inRemote, inApplied, inEcho
	f.previous.In, f.config.In, f.remote.In = f.admit(v.previous), f.admit(v.config), f.admit(v.remote)
	if v.applied.Exists() || v.echo.Exists() {
		f.applied.In, f.echo.In = f.admit(v.applied), f.admit(v.echo)
		f.knowsEcho = f.echo.In.Exists() || v.echo.Kind() == jsontree.Null
	}
	if p.root.reaches(seesAround) {
		f.around = &container{sides: v, at: at}
	}
	if sh == object && at.reaches(unitFrom) {
		f.findUnits()
	}
	if sh == object && at.Echo && f.echo.In.Exists() {
		f.guessAmounts()
	}
}

func (f *family) admit(n node) node {
	if !n.Exists() || f.at.shapeOf(n) != f.shape && (f.shape != object || !isEmptyObject(n)) {
		return node{}
	}
	return n
}

// enter steps into the child at position i of the side that leads, and finds its
// counterparts. The caller leaves it.
func (f *family) enter(lead *side, i int, child node) (m member) {
	m.name, m.mark = nameOf(lead.In, i, child), len(f.p.drafts)
	m.at = f.child(m.name)
	if lead.Found = i; f.shape == keyedList {
		m.hash = lead.HashAt(i, f.at.hashItem)
	} else if f.lineup != nil {
		m.row = f.lineup.byPosition[lead.document][i].row
	}
	find := func(in *side) (node, bool) {
		if in == lead {
			return child, false
		} else if !in.In.Exists() {
			return node{}, false
		}
		return f.find(in, &m, child)
	}
	m.previous, _ = find(&f.previous)
	m.config, _ = find(&f.config)
	m.remote, m.ambiguous = find(&f.remote)
	m.applied, _ = find(&f.applied)
	if m.echo, _ = find(&f.echo); !m.echo.IsSet() {
		m.echo = node{}
		if f.shape == keyedList && m.at.Echo && m.applied.Exists() && !m.remote.Exists() && f.echo.In.Exists() {
			f.findRewritten(&m)
		}
		if f.knowsEcho && !m.echo.Exists() && (f.shape == object || !m.remote.IsSet()) && !f.isBareWord(m.config) {
			m.echo = jsontree.NullValue
		}
	}
	m.target = m.remote

	entered := step{name: m.name, around: f.around}
	if m.previous.Exists() && f.shape != undeclaredList && (f.shape != object || f.at.FoldKeys) {
		entered.formerName = nameOf(f.previous.In, f.previous.Found, m.previous)
	}
	f.p.crumbs = append(f.p.crumbs, crumb{step: entered})
	return m
}

// find returns a child's counterpart. If there are several, it returns the first and says so.
func (f *family) find(in *side, m *member, child node) (found node, ambiguous bool) {
	switch {
	case !in.In.Exists():
		return node{}, false
	case f.shape == keyedList:
		return in.Search(m.hash, f.at.hashItem, func(other node) bool { return child == other || f.at.sameItem(child, other) })
	case f.shape == object && f.at.FoldKeys:
		return findFolded(&in.lookup, m.name)
	case f.lineup != nil && m.row.has(in.document):
		in.Found = m.row[in.document].position
		return m.row[in.document].value, false
	case f.lineup != nil:
		return node{}, false
	}
	return in.Child(m.name), false
}

// isBareWord is true for a flag in a property string. Its value is "", but unlike
// an empty text it says something by being there, so no echo explains its absence.
func (f *family) isBareWord(value node) bool {
	return f.at.Embedded == Properties && f.at.DefaultKey == "" && !f.at.ServerDecides && value.Raw() == `""`
}

// findItem is find for an item of a keyed list that is not being entered.
func (f *family) findItem(in *side, item node) (found node, ambiguous bool) {
	hash, _ := f.at.hashItem(item)
	return f.find(in, &member{hash: hash}, item)
}

// union enters the children of first, then those that only second has.
func (f *family) union(first, second *side) iter.Seq[member] {
	return func(yield func(member) bool) {
		for _, lead := range [...]*side{first, second} {
			for i, child := range lead.In.Children() {
				first.Found = -1
				m := f.enter(lead, i, child)
				goOn := lead == second && first.Found >= 0 || yield(m)
				if f.p.leave(); !goOn {
					return
				}
			}
		}
	}
}

// view puts in m what is compared in place of the child itself. It returns false
// for a child that is only a part of another's value.
func (f *family) view(m *member) bool {
	if f.isUnit(m.name) {
		return false
	}
	if !m.at.hasView() {
		return true
	}
	if m.at.detour != nil {
		f.viewElsewhere(m)
	}
	if m.at.UnitFrom != "" && f.shape == object {
		f.viewAmount(m)
	}
	if held := f.echo.Child(m.name + heldBack); held.Exists() {
		m.echo = held
	}
	return true
}

func (s *scope) hasView() bool { return s.Set&(unitFrom|readFrom) != 0 }

// keep notes an edit of a child. Its target is in the document that the walk edits.
func (f *family) keep(e *edit, target node, name string) {
	if e != nil {
		f.edits = append(f.edits, e.At(target, name))
	}
}

// keepInRemote notes an edit of Remote's child.
func (f *family) keepInRemote(e *edit, m *member) {
	switch {
	case e == nil:
		return
	case e.Remove && e.Quiet && f.shape != keyedList && f.remote.In.Kind() == jsontree.Array:
		e = &edit{Value: jsontree.NullValue, Quiet: true} // the items after a mask keep their positions
	case m.remote != m.target || m.at.UnitFrom != "" && f.shape == object:
		// An edit of a view becomes one of the whole child.
		f.p.settle(m.mark, e)
		if e.Quiet && !e.Remove && e.Apply(m.remote).Raw() == m.remote.Raw() {
			return
		}
		e = &edit{Value: e.Apply(m.remote), Remove: e.Remove, Quiet: e.Quiet}
	}
	f.keep(e, m.target, m.name)
}
