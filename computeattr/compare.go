package computeattr

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// The files compare*.go say whether a value is a change, and what that needs.

// compare plans one value. Only what Config sets is compared; what it dropped is
// removed, and what Remote lacks is added. It returns the edit of Remote's value.
func (p place) compare() *edit {
	switch {
	case !p.config.IsSet():
		return p.drop()
	case p.covers(ignored, p.config):
		return p.dropMasks()
	case p.startsWriteOnly(p.config):
		return p.compareWriteOnly()
	}
	switch kind, isEchoed := p.echoEvidence(); {
	case isEchoed:
		return p.acceptEcho(kind)
	case p.readsAs():
		return p.replaceUnless(true)
	case p.isReset(p.config) && p.isAsGoodAsAbsent(p.remote):
		return nil
	case p.isReset(p.config):
		return p.record(OpRemove)
	case p.isMissingItem():
		return p.record(OpAdd)
	case !p.remote.IsSet():
		return p.add()
	}
	return p.compareBothSet()
}

func (p place) compareBothSet() *edit {
	sh, remoteShape := p.shapesOf(p.config, p.remote)
	switch {
	case p.Equal != nil:
		return p.replaceUnless(p.equivalent(p.config, p.remote))
	case p.Indexed && sh == object && remoteShape > object:
		p.fail(errNotPositions) // Replacing the list would lose the server's ids.
		return nil
	case p.comparesInside():
		return p.compareInside()
	case sh == scalar:
		return p.replaceUnless(p.isReadBack())
	case p.Atomic:
		return p.replaceUnless(p.sameExactly(p.config, p.remote))
	case sh != remoteShape:
		return p.record(OpReplace)
	case sh == unorderedList:
		return p.replaceUnless(p.sameUnordered(p.config, p.remote))
	case sh == undeclaredList:
		return p.compareUndeclared()
	}
	return p.compareChildren(sh)
}

// replaceUnless plans a value that is only ever replaced whole.
func (p place) replaceUnless(same bool) *edit {
	if same && p.sameWriteOnly() {
		return p.keepWhole()
	}
	change := p.newChange(OpReplace)
	change.isWriteOnly = change.isWriteOnly || same
	return &change.edit
}

// compareUndeclared replaces a list whole if any item differs, so that a
// server's id never moves to another item.
func (p place) compareUndeclared() *edit {
	c, arePaired := p.pairUndeclared()
	for m := range c.each(&c.config) {
		arePaired = arePaired && !m.differsInNull()
	}
	if !arePaired {
		return p.record(OpReplace)
	}
	mark := len(p.changes)
	if merged := c.compare(); len(p.changes) == mark {
		return merged
	}
	return p.replaceSince(mark, OpReplace)
}

// pairUndeclared pairs the items of an undeclared list, and reports whether all
// of them have a partner. If the last apply does not account for the list, only
// their positions can.
func (p place) pairUndeclared() (_ childPairs, arePaired bool) {
	c := p.pair(undeclaredList)
	if c.lineup != nil && c.lineup.hasOnlyUsersItems() {
		return c, true
	}
	// A secret would stay at its position while its item moves.
	losesSecret := p.reaches(unreadable) && p.config.Raw() != p.remote.Raw() && c.anyItemMoved()
	if c.lineup != nil {
		c.lineup, c.echo.In, c.isEchoComplete = nil, node{}, false
	}
	return c, p.config.Len() == p.remote.Len() && !losesSecret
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

// differsInNull is for an item of an undeclared list, where null is a value. It
// also stands there in place of a mask.
func (p *place) differsInNull() bool {
	return p.config.IsSet() != p.remote.IsSet() && !p.covers(unreadable, cmp.Or(setOrAbsent(p.config), p.remote))
}

// compareInside goes on inside a wrapped value, unless an alias or the like makes the two equal.
func (p place) compareInside() *edit {
	isPlainText := p.Embedded == Properties || p.Embedded == List
	if isPlainText && p.isReadBack() && p.sameWriteOnly() {
		return p.keepWhole()
	}
	inner := p.unwrapped()
	if !inner.config.Exists() || !inner.remote.Exists() {
		if p.Embedded == "" {
			p.checkConfig() // It may be neither a list nor an item.
		}
		return p.replaceUnless(p.readsBackAs(p.config, p.remote) || p.sameEmbeddedScalar())
	}
	if p.startsWriteOnly(inner.config) {
		return p.compareWriteOnly()
	}
	mark := len(p.changes)
	merged := inner.compareBothSet()
	if len(p.changes) > mark {
		// ReadsAs was asked about the whole string, so an edit that it may not hide is one of the whole.
		if changesWhole := p.changes[mark].parent == p.parent; changesWhole || p.mayReadAs(p.config, p.remote) {
			return p.replaceSince(mark, OpReplace)
		}
		p.finishSince(mark, merged)
		if p.keysMayBeSecret(inner.config) || p.keysMayBeSecret(inner.previous) {
			p.replaceSince(mark, OpReplace)
		}
	}
	return p.rewrap(merged, inner.remote, p.remote, p.config)
}

// sameEmbeddedScalar compares strings that each hold one JSON scalar.
func (p place) sameEmbeddedScalar() bool {
	if p.Embedded != JSON || !p.isWrapped(p.remote) {
		return false
	}
	config, configErr := p.unwrap(p.config)
	remote, remoteErr := p.unwrap(p.remote)
	return configErr == nil && remoteErr == nil && jsontree.Equal(config, remote)
}

// add plans a value that Remote lacks, as one change at the highest missing path.
func (p place) add() *edit {
	mark := len(p.changes)
	switch inner := p.unwrapped(); {
	case p.defaultValue.Exists():
		standIn := p
		standIn.remote = p.defaultValue
		standIn.compareBothSet()
		// There is nothing to remove from a default.
		if p.allSince(mark, func(change *pendingChange) bool { return change.op == OpRemove && !change.isWriteOnly }) {
			p.changes = p.changes[:mark]
			return p.keepWhole()
		}
	case p.Atomic && p.config.IsContainer() && p.sameExactly(p.config, node{}) && p.sameWriteOnly():
		return p.keepWhole()
	case p.hasSharedMembers(p.config):
		// Removals here are of write-only values, and need no object to be added.
		isRemoval := func(change *pendingChange) bool { return change.op == OpRemove }
		if merged := p.compareChildren(object); p.allSince(mark, isRemoval) {
			return merged
		}
		if slices.ContainsFunc(p.changes[mark:], isRemoval) {
			added := p.replaceSince(mark, OpAdd)
			added.Base = p.restored(p.previous, node{})
			return added
		}
	case p.hasSharedMembers(inner.config):
		inner.echo = node{} // The echo did not explain the string's absence, so it does not explain that of its parts.
		if merged := inner.compareChildren(object); len(p.changes) == mark {
			return p.rewrap(merged, jsontree.EmptyObject, p.config)
		}
	}
	return p.replaceSince(mark, OpAdd)
}

// drop plans a value that Config does not set. If Previous did, the user's own
// part of it is removed.
func (p place) drop() *edit {
	switch {
	case !p.isAbandoned() || p.isMissingItem():
		return p.dropMasks()
	case p.isItem && !p.outlivesConfig():
		return p.record(OpRemove) // It goes with the members that the server added.
	case p.startsWriteOnly(p.previous):
		return p.compareWriteOnly()
	}
	// A property string goes whole. Its parts describe one thing, such as a NIC, and
	// the server's parts alone are not valid.
	if p.Embedded == JSON || p.anyLoneItem() {
		if inner := p.unwrapped(); inner.wasShared() {
			mark := len(p.changes)
			merged := inner.dropChildren()
			if merged != nil && merged.Remove {
				return p.replaceSince(mark, OpRemove)
			}
			p.finishSince(mark, merged)
			return p.rewrap(merged, inner.remote, p.remote)
		}
	}
	switch {
	case p.wasShared():
		return p.dropChildren()
	case p.remote.IsSet() && p.outlivesConfig():
		return p.dropMasks()
	case !p.remote.IsSet() && p.reaches(writeOnly) && p.hasSharedMembers(p.previous):
		// An API may leave out an object that holds only write-only values.
		return p.compareChildren(object)
	case p.remote.IsSet() || !p.sameWriteOnly():
		return p.record(OpRemove)
	}
	return nil
}

// outlivesConfig reports whether a dropped value stays, although a later rule
// may have some of its members removed.
func (s *scope) outlivesConfig() bool { return s.Forget || s.Ignore }

// isAbandoned reports whether Previous has a value whose loss means removal.
func (p *place) isAbandoned() bool {
	if p.isReset(p.previous) && p.sameValue(p.defaultValue, p.remote) && !p.isReset(p.remote) {
		return false // The default that a reset brought back is the server's.
	}
	return p.previous.IsSet() && !p.covers(forgotten|ignored, p.previous)
}

// wasShared reports whether the user's children lie among the server's in Remote.
func (p *place) wasShared() bool {
	sh, remoteShape := p.shapesOf(p.previous, p.remote)
	return p.isShared(sh) && sh == remoteShape
}

// dropChildren removes the user's keys or items, and the whole as one change
// if Remote has nothing else there.
func (p place) dropChildren() *edit {
	mark := len(p.changes)
	sh, _ := p.shapesOf(p.previous, p.remote)
	merged := p.compareChildren(sh)
	if countRemoved(merged) == p.remote.CountSet() && !p.outlivesConfig() {
		return p.replaceSince(mark, OpRemove)
	}
	return merged
}

// checkConfig reports what is malformed, under the rules, in a value about to be sent.
func (p place) checkConfig() {
	config := p.config
	isSent := config.IsSet() && !p.isReset(config)
	if !isSent || !p.reaches(checked) || p.Equal != nil || p.err != nil {
		return
	}
	if p.isWrapped(config) && strings.TrimSpace(config.Text()) != "" {
		var err error
		config, err = p.unwrap(config)
		p.fail(err)
		if err != nil || !config.IsContainer() {
			return
		}
	}
	switch sh := p.shapeOf(config); {
	case sh == scalar && p.Quantity != "" && p.aliasesOf(config) == nil:
		_, err := p.parseAmount(config)
		p.fail(err)
	case sh == unorderedList && !hasOnlyScalars(config):
		p.fail(errors.New("an unordered list holds only strings, numbers and booleans; match objects with keyed_by"))
	case sh != scalar:
		c := p.with(sides{config: config}).pairWithoutHistory(sh)
		c.eachConfigured(func(m member) {
			c.displacedBy(&m)
			if c.view(&m) {
				m.checkConfig()
			}
		})
	}
}
