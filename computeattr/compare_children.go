package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// compareChildren plans what Config sets, then what only Previous set. The
// rest of Remote belongs to the server, and is visited only to drop masks.
func (p *planner) compareChildren(at *scope, sh shape, v sides) *edit {
	var f family
	f.init(p, at, sh, v)
	return f.compare(v)
}

const unclearAdvice = "there is no telling which item goes and which one changes: remove the item in one apply, and make the other changes in the next"

func (f *family) compare(v sides) *edit {
	p, mark := f.p, len(f.p.drafts)
	if f.shape == indexedList && f.lineup != nil && f.lineup.isUnclear {
		e := p.record(OpReplace, f.at, v)
		p.drafts[mark].refusal = unclearAdvice
		return e
	}
	f.configured(f.compareConfigured)
	if f.rivals != nil {
		f.dropRivals()
	}
	for i, child := range f.previous.In.Children() {
		if child.IsSet() && !f.previous.isTaken(i) {
			f.dropAbandoned(f.enter(&f.previous, i, child))
			p.leave()
		}
	}
	if !p.blind && f.at.reaches(writeOnly) {
		f.dropUnclaimedMasks()
	}
	switch f.carryUnits(&f.remote, &f.config); {
	case f.picksOwnKeys():
		numberNewItems(f.edits, v.remote)
	case f.shape == indexedList && f.lineup == nil && v.remote.Kind() == jsontree.Array:
		p.fail(orderByPosition(f.at, f.edits, v))
	}
	if f.watchesOrder() && v.config.IsSet() {
		return f.arrange(v, mark)
	}
	return jsontree.Within(f.edits)
}

// picksOwnKeys is true for a list that Remote spells as an object, and whose keys say nothing.
func (f *family) picksOwnKeys() bool {
	return (f.shape == keyedList || f.lineup != nil) && f.remote.In.Kind() == jsontree.Object
}

func (f *family) compareConfigured(m member) {
	if m.previous.Exists() && m.config.IsSet() {
		f.previous.take()
	}
	if !f.claim(&m) {
		f.p.fail(f.ambiguity("the configuration"))
	}
	if !f.view(&m) {
		return
	}
	if rivals := f.rivalsOf(&m); rivals != nil {
		f.keepInRemote(f.displace(&m, rivals), &m)
		return
	}
	e := f.p.compareChild(m.at, m.sides, f.shape != object)
	if f.keepInRemote(e, &m); e == nil || m.remote.IsSet() {
		return
	}
	if e.Quiet {
		f.dropStandIns(&m)
	}
	if f.watchesOrder() {
		if f.additions == nil {
			f.additions = map[node]*edit{}
		}
		f.additions[m.config] = e
	}
}

// compareChild adds an item, or an alternative, even if all its members are
// defaults: that it exists is the point. No echo explains its absence.
func (p *planner) compareChild(at *scope, v sides, isItem bool) *edit {
	if !isItem || v.remote.IsSet() || at.covers(ignored|writeOnly, v.config) || at.isReset(v.config) || p.readsAs(at, v) {
		return p.compare(at, v)
	}
	return p.record(OpAdd, at, v)
}

func (f *family) dropAbandoned(m member) {
	if m.config.IsSet() || !f.claim(&m) || !f.view(&m) {
		return
	}
	if m.config = (node{}); f.shape == object {
		f.keepInRemote(f.p.drop(m.at, m.sides), &m)
	} else {
		f.keepInRemote(f.p.dropItem(m.at, m.sides), &m)
	}
}

func (f *family) dropUnclaimedMasks() {
	for i, child := range f.remote.In.Children() {
		if !f.remote.isTaken(i) && f.at.child(nameOf(f.remote.In, i, child)).reaches(writeOnly) {
			m := f.enter(&f.remote, i, child)
			f.keepInRemote(f.p.dropMasks(m.at, child), &m)
			f.p.leave()
		}
	}
}

// claim speaks for m's counterpart in Remote, and reports whether nothing else has.
func (f *family) claim(m *member) bool {
	f.checkRemote(m)
	return !m.target.Exists() || f.remote.take()
}
