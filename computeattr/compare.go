package computeattr

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/evidence"
)

// Stage Compare: is it a change, and what does it need?

// compare plans one value. Only what Config sets is compared; what it dropped is
// removed, and what Remote lacks is added. It returns the edit of Remote's value.
func (p *planner) compare(at *scope, v sides) *edit {
	switch {
	case !v.config.IsSet():
		return p.drop(at, v)
	case at.covers(ignored, v.config):
		return p.dropMasks(at, v.remote)
	case p.isUnseen(at, v.config):
		return p.compareWriteOnly(at, v)
	}
	if kind, ok := p.echoEvidence(at, v); ok && kind.Verdict() != evidence.Loss {
		return p.acceptEcho(at, v, kind)
	}
	switch {
	case p.readsAs(at, v):
		return p.replaceUnless(true, at, v)
	case at.isReset(v.config):
		if at.resetIsDone(v.remote) {
			return nil
		}
		return p.record(OpRemove, at, v)
	case !v.remote.IsSet():
		return p.add(at, v)
	}
	return p.compareBothSet(at, v)
}

func (p *planner) compareBothSet(at *scope, v sides) *edit {
	sh, remoteShape := at.shapesOf(v.config, v.remote)
	switch {
	case at.Equal != nil:
		return p.replaceUnless(at.equivalent(v.config, v.remote), at, v)
	case at.Indexed && sh == object && remoteShape > object:
		p.fail(errNotPositions) // replacing the list would lose the server's ids
		return nil
	case at.comparesInside(v):
		return p.compareInside(at, v)
	case sh == scalar:
		return p.replaceUnless(p.isReadBack(at, v), at, v)
	case at.Atomic:
		return p.replaceUnless(p.sameExactly(at, v.config, v.remote), at, v)
	case sh != remoteShape:
		return p.record(OpReplace, at, v)
	case sh == unorderedList:
		return p.replaceUnless(hasOnlyScalars(v.config) && at.anyChild().sameMultiset(v.config, v.remote), at, v)
	case sh == undeclaredList:
		return p.compareUndeclared(at, v)
	}
	return p.compareChildren(at, sh, v)
}

// replaceUnless settles a value that is only ever replaced whole.
func (p *planner) replaceUnless(same bool, at *scope, v sides) *edit {
	if !same {
		return p.record(OpReplace, at, v)
	}
	if !p.sameWriteOnly(at, v) {
		e := p.record(OpReplace, at, v)
		p.drafts[len(p.drafts)-1].unseen = true
		return e
	}
	return p.keepWhole(at, v)
}

// compareUndeclared replaces a list whole if any item differs, so that a
// server's id never moves to another item.
func (p *planner) compareUndeclared(at *scope, v sides) *edit {
	var f family
	if !f.initUndeclared(p, at, v) || f.anyDiffersInNull() {
		return p.record(OpReplace, at, v)
	}
	mark := len(p.drafts)
	merged := f.compare(v)
	if len(p.drafts) > mark {
		return p.collapse(mark, OpReplace, at, v)
	}
	return merged
}

// initUndeclared pairs the items of an undeclared list, and reports whether all
// of them have a partner. If the last apply does not account for the list, only
// their positions can.
func (f *family) initUndeclared(p *planner, at *scope, v sides) bool {
	if f.init(p, at, undeclaredList, v); f.lineup != nil && f.lineup.hasOnlyUsersItems() {
		return true
	}
	if f.lineup != nil {
		f.lineup, f.echo.In, f.knowsEcho = nil, node{}, false
	}
	return v.config.Len() == v.remote.Len()
}

func (f *family) anyDiffersInNull() bool {
	if f.config.In.CountSet() == f.config.In.Len() && f.remote.In.CountSet() == f.remote.In.Len() {
		return false
	}
	for m := range f.union(&f.config, &side{}) {
		if m.at.differsInNull(m.config, m.remote) {
			return true
		}
	}
	return false
}

// differsInNull is for an undeclared list, where null is a value. It also stands
// there in place of a mask.
func (s *scope) differsInNull(config, remote node) bool {
	return config.IsSet() != remote.IsSet() && !s.covers(ignored|writeOnly, cmp.Or(setOrAbsent(config), remote))
}

// compareInside goes on inside a wrapped value, unless an alias or the like settles it.
func (p *planner) compareInside(at *scope, v sides) *edit {
	if (at.Embedded == Properties || at.Embedded == List) && p.isReadBack(at, v) && p.sameWriteOnly(at, v) {
		return p.keepWhole(at, v)
	}
	inner := at.insides(v)
	if !inner.config.Exists() || !inner.remote.Exists() {
		if at.Embedded == "" {
			p.check(at, v.config) // it may be neither a list nor an item
		}
		return p.replaceUnless(at.readsBackAs(v.config, v.remote) || at.sameEmbeddedScalar(v), at, v)
	}
	if p.isUnseen(at, inner.config) {
		return p.compareWriteOnly(at, v)
	}
	mark := len(p.drafts)
	merged := p.compareBothSet(at, inner)
	// An edit that ReadsAs may not hide is one of the whole string, as that saw it.
	if len(p.drafts) > mark && (p.drafts[mark].path == p.here() || at.ReadsAs != nil && at.ReadsAs(Value{v.config}, Value{v.remote})) {
		return p.collapse(mark, OpReplace, at, v)
	}
	if p.settle(mark, merged); len(p.drafts) > mark && (at.keysMayBeSecret(inner.config) || at.keysMayBeSecret(inner.previous)) {
		p.collapse(mark, OpReplace, at, v)
	}
	return p.rewrap(at, merged, inner.remote, v.remote, v.config)
}

// sameEmbeddedScalar compares strings that each hold one JSON scalar.
func (s *scope) sameEmbeddedScalar(v sides) bool {
	if s.Embedded != JSON || !s.isWrapped(v.remote) {
		return false
	}
	config, configErr := s.unwrap(v.config)
	remote, remoteErr := s.unwrap(v.remote)
	return configErr == nil && remoteErr == nil && jsontree.Equal(config, remote)
}

// add plans a value that Remote lacks, as one change at the highest missing path.
func (p *planner) add(at *scope, v sides) *edit {
	mark := len(p.drafts)
	drafted := func(is func(d *draft) bool) bool { return slices.ContainsFunc(p.drafts[mark:], is) }
	switch inner := at.insides(v); {
	case at.defaultValue.Exists():
		standIn := v
		standIn.remote = at.defaultValue
		// There is nothing to remove from a default.
		if p.compareBothSet(at, standIn); !drafted(func(d *draft) bool { return d.op != OpRemove || d.unseen }) {
			p.drafts = p.drafts[:mark]
			return p.keepWhole(at, v)
		}
	case at.Atomic && v.config.IsContainer() && p.sameExactly(at, v.config, node{}) && p.sameWriteOnly(at, v):
		return p.keepWhole(at, v)
	case at.hasSharedMembers(v.config):
		// Removals here are of write-only values, and need no object to be added.
		if merged := p.compareChildren(at, object, v); !drafted(func(d *draft) bool { return d.op != OpRemove }) {
			return merged
		}
		if drafted(func(d *draft) bool { return d.op == OpRemove }) {
			added := p.collapse(mark, OpAdd, at, v)
			added.Base = p.restore(at, writeOnly, v.previous, node{}).Apply(node{})
			return added
		}
	case at.hasSharedMembers(inner.config):
		if merged := p.compareChildren(at, object, inner); len(p.drafts) == mark {
			return p.rewrap(at, merged, jsontree.EmptyObject, v.config)
		}
	}
	return p.collapse(mark, OpAdd, at, v)
}

// differs reports whether Remote's value needs a change, or cannot even be compared.
func (p *planner) differs(at *scope, v sides, isItem bool) bool {
	return p.rehearse(at, v, isItem, func(mark int) bool { return len(p.drafts) > mark || p.err != nil })
}

// keeps reports whether Remote's value differs only by drift that stays.
func (p *planner) keeps(at *scope, v sides, isItem bool) bool {
	return p.knowsApplied && !p.mendsAll && at.reaches(keepsDrift) && p.rehearse(at, v, isItem, func(mark int) bool {
		p.settle(mark, nil)
		return len(p.drafts) > mark && p.err == nil && !slices.ContainsFunc(p.drafts[mark:], func(d *draft) bool { return !d.isDrift })
	})
}

// rehearse compares a value, judges the drafts since mark, and forgets them.
func (p *planner) rehearse(at *scope, v sides, isItem bool, judge func(mark int) bool) bool {
	err, mark, unexplained := p.err, len(p.drafts), len(p.unexplained)
	p.err = nil
	p.compareChild(at, v, isItem)
	verdict := judge(mark)
	p.err, p.drafts, p.unexplained = err, p.drafts[:mark], p.unexplained[:unexplained]
	return verdict
}
