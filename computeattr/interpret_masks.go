package computeattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// The files interpret*.go say what Remote counts as. A write-only value there is
// a mask, for which the user's own value stands in.

// Unmask returns remote with its write-only values taken from known, and
// without those that known lacks. It is for a provider that stores the whole
// remote document, and must remember what it sent in place of a mask.
func (r Rules) Unmask(known, remote Blob) (Blob, error) {
	top := r.startUnprepared(Input{})
	return top.result(top.restored(known.root(), remote.root()))
}

func (p *place) mayHoldMasks() bool { return !p.inWriteOnly && p.reaches(writeOnly) }

// startsWriteOnly reports whether a value is write-only, and Previous does not yet stand in for Remote.
func (p *place) startsWriteOnly(n node) bool { return !p.inWriteOnly && p.covers(writeOnly, n) }

// compareWriteOnly compares Config with Previous. Whatever the verdict, the
// merged document gets Config's value and not Remote's.
func (p place) compareWriteOnly() *edit {
	mark := len(p.changes)
	p.inWriteOnly, p.isItem = true, false
	switch {
	case !p.config.IsSet() && p.isReset(p.previous): // It was removed then.
	case p.isReset(p.config) && !p.previous.IsSet() && !p.isAsGoodAsAbsent(p.remote):
		p.with(sides{config: p.config}).record(OpRemove) // After an import, the mask is all that tells.
	default:
		p.with(sides{previous: p.previous, config: p.config, remote: p.previous}).compare()
	}
	p.inWriteOnly = false

	merged := &edit{Quiet: len(p.changes) == mark, Base: cmp.Or(p.previous, jsontree.NullValue)}
	if p.config.IsSet() && !p.isReset(p.config) {
		merged.Value = p.asSent(p.config)
	} else if merged.Quiet && !p.remote.Exists() {
		return nil
	}
	merged.Remove = !merged.Value.Exists()
	return merged
}

// sameWriteOnly reports whether the write-only values inside a value that is
// compared whole are as they were in Previous.
func (p place) sameWriteOnly() bool {
	hasNoParts := isScalar(p.config) && !p.isWrapped(p.config) || p.shapeOf(p.config) == unorderedList
	if !p.mayHoldMasks() || hasNoParts {
		return true
	}
	config := p.asSent(p.config)
	return jsontree.Equal(p.restored(p.asSent(p.previous), config), p.restored(config, config))
}

// keepWhole leaves Remote's value as it is, but for the write-only values in it.
func (p place) keepWhole() *edit {
	if !p.mayHoldMasks() {
		return nil
	}
	if p.config.IsContainer() {
		p.checkConfig() // An item with no identity would lose its secrets.
	}
	return quiet(p.restore(writeOnly, p.asSent(p.config), p.remote))
}

// dropMasks takes write-only values out of a part of Remote that stays as it is.
func (p place) dropMasks() *edit {
	p.config = node{}
	return p.keepWhole()
}

func (p place) restored(known, remote node) node {
	return p.restore(writeOnly, known, remote).Apply(remote)
}

// restore returns the edit that gives remote known's values wherever one of the
// fields holds. A write-only value that known lacks is removed.
func (p place) restore(f fields, known, remote node) *edit {
	switch {
	case !p.reaches(f) || !known.IsSet() && !remote.IsSet():
		return nil
	case p.covers(f, known) && known.IsSet():
		return &edit{Value: known}
	case p.covers(writeOnly, remote) && remote.IsSet():
		return &edit{Remove: true}
	case p.isWrapped(remote) || p.isWrapped(known) && !remote.IsSet():
		inner := p.inside(remote)
		if remote.IsSet() && !inner.Exists() {
			return nil
		}
		return p.rewrap(p.restore(f, p.inside(known), inner), inner, remote, known)
	}
	if known.IsContainer() {
		known = p.opened(known)
	}
	sh, _ := p.shapesOf(remote, known)
	if !remote.IsSet() && p.shapeOf(known) == object {
		sh = object
	}
	if sh == scalar || sh == unorderedList {
		return nil
	}
	c := p.with(sides{config: known, remote: remote}).pairWithoutHistory(sh)
	if sh == undeclaredList || sh == indexedList && p.Ranked {
		c.lineup = c.lineUpAsSent() // A secret follows its item, and never the position.
	}
	for m := range c.union(&c.remote, &c.config) {
		// An item that Remote lacks is gone, and its secrets with it.
		if m.remote.IsSet() || sh == object {
			c.addEditOfRemote(quiet(m.restore(f, m.config, m.remote)), &m)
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
