package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// compareChildren plans what Config sets, then what only Previous set. The
// rest of Remote belongs to the server, and is visited only to drop masks.
func (p *planner) compareChildren(at *scope, sh shape, v sides) *edit {
	var f family
	f.init(p, at, sh, v)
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
	if !p.blind && at.reaches(writeOnly) {
		f.dropUnclaimedMasks()
	}
	switch f.carryUnits(&f.remote, &f.config); {
	case (sh == keyedList || f.isRenamed) && v.remote.Kind() == jsontree.Object:
		numberNewItems(f.edits, v.remote)
	case sh == indexedList && !f.isRenamed && v.remote.Kind() == jsontree.Array:
		p.fail(orderByPosition(at, f.edits, v))
	}
	return jsontree.Within(f.edits)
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
	} else {
		f.keepInRemote(f.p.compareChild(m.at, m.sides, f.shape != object), &m)
	}
}

// compareChild adds an item, or an alternative, even if all its members are
// defaults: that it exists is the point.
func (p *planner) compareChild(at *scope, v sides, isItem bool) *edit {
	if !isItem || v.remote.IsSet() || at.covers(ignored|writeOnly, v.config) || at.isReset(v.config) || p.explains(at, v) {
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
