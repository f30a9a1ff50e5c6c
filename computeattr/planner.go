package computeattr

import (
	"slices"

	"github.com/computekit/computekit/internal/jsontree"
)

// sides are the values that the three documents have at one path.
type sides struct {
	previous, config, remote node
}

// planner walks Config and Previous beside Remote. Its methods record changes,
// and return the edit that turns Remote's value into the merged one.
type planner struct {
	trail
	drafts []draft
	// blind is set inside a write-only value, where Previous stands in for Remote.
	blind bool
	err   error
}

// fail keeps the first error, with the path at which it arose.
func (p *planner) fail(cause error) {
	if cause != nil && p.err == nil {
		p.err = &Error{Path: pointerOf(p.here().names(false)), Err: cause}
	}
}

// compare plans one value.
func (p *planner) compare(at *scope, v sides) *edit {
	switch {
	case !v.config.IsSet():
		return p.drop(at, v)
	case at.covers(ignored, v.config):
		return p.dropMasks(at, v.remote)
	case !p.blind && at.covers(writeOnly, v.config):
		return p.compareWriteOnly(at, v)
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
	case at.isEmbedded(v.config) || at.anyLoneItem(v):
		return p.compareEmbedded(at, v)
	case sh == scalar:
		return p.replaceUnless(at.readsBackAs(v.config, v.remote), at, v)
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

// keepWhole leaves Remote's value as it is, but for the write-only values in it.
func (p *planner) keepWhole(at *scope, v sides) *edit {
	if p.blind || !at.reaches(writeOnly) {
		return nil
	}
	return quiet(p.restore(at, writeOnly, p.literal(at, v.config), v.remote))
}

// compareUndeclared replaces a list whole if any item differs, so that a
// server's id never moves to another item.
func (p *planner) compareUndeclared(at *scope, v sides) *edit {
	if v.config.Len() != v.remote.Len() {
		return p.record(OpReplace, at, v)
	}
	mark := len(p.drafts)
	inRemote := at.finder(undeclaredList, v.remote)
	for i, item := range v.config.Children() {
		// Null is a value in such a list, though not in an object.
		if remote, _ := inRemote.find(nameOf(v.config, i, item), item); item.IsSet() != remote.IsSet() {
			return p.record(OpReplace, at, v)
		}
	}
	merged := p.compareChildren(at, undeclaredList, v)
	if len(p.drafts) > mark {
		return p.collapse(mark, OpReplace, at, v)
	}
	return merged
}

// add plans a value that Remote lacks, as one change at the highest missing path.
func (p *planner) add(at *scope, v sides) *edit {
	mark := len(p.drafts)
	switch inner := at.insideConfig(v.config); {
	case at.defaultValue.Exists():
		p.compareBothSet(at, sides{v.previous, v.config, at.defaultValue})
		// There is nothing to remove from a default.
		if !slices.ContainsFunc(p.drafts[mark:], func(d draft) bool { return d.op != OpRemove || d.unseen }) {
			p.drafts = p.drafts[:mark]
			return p.keepWhole(at, v)
		}
	case at.Atomic && v.config.IsContainer() && p.sameExactly(at, v.config, node{}) && p.sameWriteOnly(at, v):
		return p.keepWhole(at, v)
	case at.hasSharedMembers(v.config):
		merged := p.compareChildren(at, object, v)
		// Removals here are of write-only values, and need no object to be added.
		if !slices.ContainsFunc(p.drafts[mark:], func(d draft) bool { return d.op != OpRemove }) {
			return merged
		}
		if slices.ContainsFunc(p.drafts[mark:], func(d draft) bool { return d.op == OpRemove }) {
			added := p.collapse(mark, OpAdd, at, v)
			added.Base = p.restore(at, writeOnly, v.previous, node{}).Apply(node{})
			return added
		}
	case at.hasSharedMembers(inner):
		merged := p.compareChildren(at, object, sides{previous: at.inside(v.previous), config: inner})
		if len(p.drafts) == mark {
			return p.reencode(at, merged, jsontree.EmptyObject, v.config)
		}
	}
	return p.collapse(mark, OpAdd, at, v)
}

// hasSharedMembers is false for {}, which asks that the object exist.
func (s *scope) hasSharedMembers(n node) bool {
	return s.shapeOf(n) == object && s.isShared(object) && n.CountSet() > 0
}

// compareEmbedded goes on inside a string, unless an alias or the like settles it.
func (p *planner) compareEmbedded(at *scope, v sides) *edit {
	if (at.Embedded == Properties || at.Embedded == List) && at.readsBackAs(v.config, v.remote) && p.sameWriteOnly(at, v) {
		return p.keepWhole(at, v)
	}
	inner := sides{at.inside(v.previous), at.insideConfig(v.config), at.inside(v.remote)}
	if !inner.config.Exists() || !inner.remote.Exists() {
		return p.replaceUnless(at.readsBackAs(v.config, v.remote) || at.sameEmbeddedScalar(v), at, v)
	}
	mark := len(p.drafts)
	if !p.blind && at.covers(writeOnly, inner.config) {
		return p.compareWriteOnly(at, v)
	}
	merged := p.compareBothSet(at, inner)
	switch {
	case len(p.drafts) == mark:
	case p.drafts[mark].path == p.here():
		return p.collapse(mark, OpReplace, at, v)
	case at.keysMayBeSecret(inner.config) || at.keysMayBeSecret(inner.previous):
		p.settle(mark)
		p.collapse(mark, OpReplace, at, v)
	default:
		p.settle(mark)
	}
	return p.reencode(at, merged, inner.remote, v.remote, v.config)
}

// sameEmbeddedScalar compares strings that each hold one JSON scalar.
func (s *scope) sameEmbeddedScalar(v sides) bool {
	if s.Embedded != JSON || !s.isEmbedded(v.remote) {
		return false
	}
	config, configErr := s.decode(v.config)
	remote, remoteErr := s.decode(v.remote)
	return configErr == nil && remoteErr == nil && jsontree.Equal(config, remote)
}

func quiet(e *edit) *edit {
	if e != nil {
		e.Quiet = true
	}
	return e
}
