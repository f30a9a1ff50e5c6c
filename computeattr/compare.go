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
	case p.startsWriteOnly(at, v.config):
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

var distrustsEqualText = writeOnly | ignored | resettable | named("equal", "embedded")

// isPlainlyUnchanged saves time on the commonest case, a scalar that Remote has as it was written.
func (s *scope) isPlainlyUnchanged(config, remote node) bool {
	return s.Set&distrustsEqualText == 0 && isScalar(config) && config.Raw() == remote.Raw()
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
		return p.replaceUnless(at.sameUnordered(v.config, v.remote), at, v)
	case sh == undeclaredList:
		return p.compareUndeclared(at, v)
	}
	return p.compareChildren(at, sh, v)
}

// replaceUnless plans a value that is only ever replaced whole.
func (p *planner) replaceUnless(same bool, at *scope, v sides) *edit {
	if !same {
		return p.record(OpReplace, at, v)
	}
	if !p.sameWriteOnly(at, v) {
		e := p.record(OpReplace, at, v)
		p.changes[len(p.changes)-1].isWriteOnly = true
		return e
	}
	return p.keepWhole(at, v)
}

// compareUndeclared replaces a list whole if any item differs, so that a
// server's id never moves to another item.
func (p *planner) compareUndeclared(at *scope, v sides) *edit {
	var c childPairs
	if !c.pairUndeclared(p, at, v) || c.anyDiffersInNull() {
		return p.record(OpReplace, at, v)
	}
	mark := len(p.changes)
	merged := c.compare(v)
	if len(p.changes) > mark {
		return p.replaceSince(mark, OpReplace, at, v)
	}
	return merged
}

// pairUndeclared pairs the items of an undeclared list, and reports whether all
// of them have a partner. If the last apply does not account for the list, only
// their positions can.
func (c *childPairs) pairUndeclared(p *planner, at *scope, v sides) bool {
	if c.pair(p, at, undeclaredList, v); c.lineup != nil && c.lineup.hasOnlyUsersItems() {
		return true
	}
	// A secret would stay at its position while its item moves.
	losesSecret := at.reaches(writeOnly|ignored) && v.config.Raw() != v.remote.Raw() && c.anyItemMoved()
	if c.lineup != nil {
		c.lineup, c.echo.In, c.knowsEcho = nil, node{}, false
	}
	return v.config.Len() == v.remote.Len() && !losesSecret
}

func (c *childPairs) anyItemMoved() bool {
	l := c.lineup
	if l == nil {
		l = c.lineUpAsSent()
	}
	return slices.ContainsFunc(l.lists[inConfig], func(it *listItem) bool {
		return it.row.has(inRemote) && it.row[inRemote].position != it.position
	})
}

func (c *childPairs) anyDiffersInNull() bool {
	if c.config.In.CountSet() == c.config.In.Len() && c.remote.In.CountSet() == c.remote.In.Len() {
		return false
	}
	for m := range c.union(&c.config, &side{}) {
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

// compareInside goes on inside a wrapped value, unless an alias or the like makes the two equal.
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
	if p.startsWriteOnly(at, inner.config) {
		return p.compareWriteOnly(at, v)
	}
	mark := len(p.changes)
	merged := p.compareBothSet(at, inner)
	if len(p.changes) > mark {
		// ReadsAs was asked about the whole string, so an edit that it may not hide is one of the whole.
		if p.changes[mark].path == p.here() || at.mayReadAs(v.config, v.remote) {
			return p.replaceSince(mark, OpReplace, at, v)
		}
		p.finishSince(mark, merged)
		if at.keysMayBeSecret(inner.config) || at.keysMayBeSecret(inner.previous) {
			p.replaceSince(mark, OpReplace, at, v)
		}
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
	mark := len(p.changes)
	found := func(is func(*pendingChange) bool) bool { return slices.ContainsFunc(p.changes[mark:], is) }
	isRemoval := func(change *pendingChange) bool { return change.op == OpRemove }
	isNoRemoval := func(change *pendingChange) bool { return change.op != OpRemove }
	isWriteOnly := func(change *pendingChange) bool { return change.isWriteOnly }
	switch inner := at.insides(v); {
	case at.defaultValue.Exists():
		standIn := v
		standIn.remote = at.defaultValue
		p.compareBothSet(at, standIn)
		if !found(isNoRemoval) && !found(isWriteOnly) { // There is nothing to remove from a default.
			p.changes = p.changes[:mark]
			return p.keepWhole(at, v)
		}
	case at.Atomic && v.config.IsContainer() && p.sameExactly(at, v.config, node{}) && p.sameWriteOnly(at, v):
		return p.keepWhole(at, v)
	case at.hasSharedMembers(v.config):
		// Removals here are of write-only values, and need no object to be added.
		if merged := p.compareChildren(at, object, v); !found(isNoRemoval) {
			return merged
		}
		if found(isRemoval) {
			added := p.replaceSince(mark, OpAdd, at, v)
			added.Base = p.restore(at, writeOnly, v.previous, node{}).Apply(node{})
			return added
		}
	case at.hasSharedMembers(inner.config):
		inner.echo = node{} // The echo did not explain the string's absence, so it does not explain that of its parts.
		if merged := p.compareChildren(at, object, inner); len(p.changes) == mark {
			return p.rewrap(at, merged, jsontree.EmptyObject, v.config)
		}
	}
	return p.replaceSince(mark, OpAdd, at, v)
}
