package computeattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Unmask returns remote with its write-only values taken from known, and
// without those that known lacks. It is for a provider that stores the whole
// remote document, and must remember what it sent in place of a mask.
func (r Rules) Unmask(known, remote Blob) (Blob, error) {
	var p planner
	unmasked := p.restore(r.rootScope(), writeOnly, known.root(), remote.root())
	return p.result(unmasked, remote)
}

// compareWriteOnly compares Config with Previous. Whatever the verdict, the
// merged document gets Config's value and not Remote's.
func (p *planner) compareWriteOnly(at *scope, v sides) *edit {
	mark := len(p.drafts)
	p.blind = true
	switch {
	case !v.config.IsSet() && at.isReset(v.previous): // it was removed then
	case at.isReset(v.config) && !v.previous.IsSet() && !at.resetIsDone(v.remote):
		p.record(OpRemove, at, sides{config: v.config}) // after an import, the mask is all that tells
	default:
		p.compare(at, sides{v.previous, v.config, v.previous})
	}
	p.blind = false

	merged := &edit{Quiet: len(p.drafts) == mark, Base: cmp.Or(v.previous, jsontree.NullValue)}
	if v.config.IsSet() && !at.isReset(v.config) {
		merged.Value = p.literal(at, v.config)
	} else if merged.Remove = true; merged.Quiet && !v.remote.Exists() {
		return nil
	}
	return merged
}

// sameWriteOnly reports whether the write-only values inside a value that is
// compared whole are as they were in Previous.
func (p *planner) sameWriteOnly(at *scope, v sides) bool {
	if p.blind || !at.reaches(writeOnly) || isScalar(v.config) && !at.isEmbedded(v.config) || at.shapeOf(v.config) == unorderedList {
		return true
	}
	config := p.literal(at, v.config)
	asBefore := p.restore(at, writeOnly, p.literal(at, v.previous), config).Apply(config)
	asNow := p.restore(at, writeOnly, config, config).Apply(config)
	return jsontree.Equal(asBefore, asNow)
}

// dropMasks takes write-only values out of a part of Remote that stays as it is.
func (p *planner) dropMasks(at *scope, remote node) *edit {
	if p.blind {
		return nil
	}
	return quiet(p.restore(at, writeOnly, node{}, remote))
}

// restore returns the edit that gives remote known's values wherever one of the
// traits holds. A write-only value that known lacks is removed.
func (p *planner) restore(at *scope, t traits, known, remote node) *edit {
	switch either := cmp.Or(setOrAbsent(known), setOrAbsent(remote)); {
	case !at.reaches(t) || !either.Exists():
		return nil
	case at.covers(t, known) && known.IsSet():
		return &edit{Value: known}
	case at.covers(writeOnly, remote) && remote.IsSet():
		return &edit{Remove: true}
	case at.isEmbedded(remote) || at.isEmbedded(known) && !remote.IsSet():
		inner := at.inside(remote)
		if remote.IsSet() && !inner.Exists() {
			return nil
		}
		return p.reencode(at, p.restore(at, t, at.inside(known), inner), inner, remote, known)
	}
	if at.isLoneItem(known) {
		known = at.inside(known)
	}
	sh, _ := at.shapesOf(remote, known)
	if !remote.IsSet() && at.shapeOf(known) == object {
		sh = object
	}
	if sh == scalar || sh == unorderedList {
		return nil
	}
	s := siblings{shape: sh, inRemote: at.finder(sh, remote)}
	for pair := range at.pairs(sh, remote, known) {
		// An item that Remote lacks is gone, and its secrets with it.
		if pair.first.IsSet() || sh == object {
			p.enter(pair.name)
			s.keep(quiet(p.restore(at.child(pair.name), t, pair.second, pair.first)), pair.first, pair.name)
			p.leave()
		}
	}
	return jsontree.Within(s.edits)
}

func setOrAbsent(n node) node {
	if n.IsSet() {
		return n
	}
	return node{}
}
