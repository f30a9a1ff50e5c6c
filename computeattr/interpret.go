package computeattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Stage Interpret: what does Remote count as here?

// Unmask returns remote with its write-only values taken from known, and
// without those that known lacks. It is for a provider that stores the whole
// remote document, and must remember what it sent in place of a mask.
func (r Rules) Unmask(known, remote Blob) (Blob, error) {
	p := planner{root: r.rootScope(), err: r.err}
	return p.result(p.restore(p.root, writeOnly, known.root(), remote.root()), remote.root())
}

// covers reports whether one of the fields holds for all of n, so that there
// is no need to look inside.
func (s *scope) covers(t fields, n node) bool {
	if !s.reaches(t) {
		return false
	}
	if !n.IsContainer() {
		return s.Set&t != 0
	}
	holds := s.Set
	isList := s.shapeOf(n) != object
	if isList {
		// A list of write-only items says nothing that could be compared.
		holds |= s.anyChild().Set & writeOnly
	}
	// An object's members are judged one by one, so there it does no harm to look
	// inside for an exception that is not there.
	return holds&t&^s.Exceptions != 0 || holds&t != 0 && (isList || s.Atomic) && s.coversChildren(holds&t, n)
}

func (s *scope) coversChildren(t fields, n node) bool {
	for i, child := range n.Children() {
		if at := s.child(nameOf(n, i, child)); at.Set&t == 0 || !at.coversChildren(t, child) {
			return false
		}
	}
	return true
}

// startsWriteOnly reports whether a value is write-only, and Previous does not yet stand in for Remote.
func (p *planner) startsWriteOnly(at *scope, n node) bool {
	return !p.inWriteOnly && at.covers(writeOnly, n)
}

// compareWriteOnly compares Config with Previous. Whatever the verdict, the
// merged document gets Config's value and not Remote's.
func (p *planner) compareWriteOnly(at *scope, v sides) *edit {
	mark := len(p.changes)
	p.inWriteOnly = true
	switch {
	case !v.config.IsSet() && at.isReset(v.previous): // it was removed then
	case at.isReset(v.config) && !v.previous.IsSet() && !at.resetIsDone(v.remote):
		p.record(OpRemove, at, sides{config: v.config}) // after an import, the mask is all that tells
	default:
		p.compare(at, sides{previous: v.previous, config: v.config, remote: v.previous})
	}
	p.inWriteOnly = false

	merged := &edit{Quiet: len(p.changes) == mark, Base: cmp.Or(v.previous, jsontree.NullValue)}
	if v.config.IsSet() && !at.isReset(v.config) {
		merged.Value = p.asSent(at, v.config)
	} else if merged.Remove = true; merged.Quiet && !v.remote.Exists() {
		return nil
	}
	return merged
}

// sameWriteOnly reports whether the write-only values inside a value that is
// compared whole are as they were in Previous.
func (p *planner) sameWriteOnly(at *scope, v sides) bool {
	if p.inWriteOnly || !at.reaches(writeOnly) || isScalar(v.config) && !at.isWrapped(v.config) || at.shapeOf(v.config) == unorderedList {
		return true
	}
	config := p.asSent(at, v.config)
	asBefore := p.restore(at, writeOnly, p.asSent(at, v.previous), config).Apply(config)
	asNow := p.restore(at, writeOnly, config, config).Apply(config)
	return jsontree.Equal(asBefore, asNow)
}

// keepWhole leaves Remote's value as it is, but for the write-only values in it.
func (p *planner) keepWhole(at *scope, v sides) *edit {
	if p.inWriteOnly || !at.reaches(writeOnly) {
		return nil
	}
	if v.config.IsContainer() {
		p.check(at, v.config) // an item with no identity would lose its secrets
	}
	return quiet(p.restore(at, writeOnly, p.asSent(at, v.config), v.remote))
}

// dropMasks takes write-only values out of a part of Remote that stays as it is.
func (p *planner) dropMasks(at *scope, remote node) *edit {
	if p.inWriteOnly {
		return nil
	}
	return quiet(p.restore(at, writeOnly, node{}, remote))
}

// restore returns the edit that gives remote known's values wherever one of the
// fields holds. A write-only value that known lacks is removed.
func (p *planner) restore(at *scope, t fields, known, remote node) *edit {
	switch either := cmp.Or(setOrAbsent(known), setOrAbsent(remote)); {
	case !at.reaches(t) || !either.Exists():
		return nil
	case at.covers(t, known) && known.IsSet():
		return &edit{Value: known}
	case at.covers(writeOnly, remote) && remote.IsSet():
		return &edit{Remove: true}
	case at.isWrapped(remote) || at.isWrapped(known) && !remote.IsSet():
		inner := at.inside(remote)
		if remote.IsSet() && !inner.Exists() {
			return nil
		}
		return p.rewrap(at, p.restore(at, t, at.inside(known), inner), inner, remote, known)
	}
	if known.IsContainer() {
		known = at.opened(known)
	}
	sh, _ := at.shapesOf(remote, known)
	if !remote.IsSet() && at.shapeOf(known) == object {
		sh = object
	}
	if sh == scalar || sh == unorderedList {
		return nil
	}
	var c childPairs
	c.pairWithoutHistory(p, at, sh, sides{config: known, remote: remote})
	if sh == undeclaredList || sh == indexedList && at.Ranked {
		c.lineup = c.lineUpAsSent() // A secret follows its item, and never the position.
	}
	for m := range c.union(&c.remote, &c.config) {
		// An item that Remote lacks is gone, and its secrets with it.
		if m.remote.IsSet() || sh == object {
			c.addEditOfRemote(quiet(p.restore(m.at, t, m.config, m.remote)), &m)
		}
	}
	return jsontree.Within(c.edits)
}

func quiet(e *edit) *edit {
	if e != nil {
		e.Quiet = true
	}
	return e
}
