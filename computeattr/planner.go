package computeattr

import "cmp"

// sides are the values that the three documents have at one path.
type sides struct {
	previous, config, remote node
}

// planner walks Config and Previous beside Remote. Its methods record changes,
// and return the edit that turns Remote's value into the merged one.
type planner struct {
	trail
	drafts []*draft
	// blind is set inside a write-only value, where Previous stands in for Remote.
	blind  bool
	err    error
	input  Input
	advice string
}

// fail keeps the first error, with the path at which it arose.
func (p *planner) fail(cause error) {
	if cause != nil && p.err == nil {
		p.err = &Error{Path: Pointer(p.here().names(false)...), Err: cause}
	}
}

// compare plans one value. Only what Config sets is compared; what it dropped is
// removed (planner_remove.go), and what Remote lacks is added (planner_add.go).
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
	if v.config.IsContainer() {
		p.check(at, v.config) // an item with no identity would lose its secrets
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
		name := nameOf(v.config, i, item)
		if remote, _ := inRemote.find(name, item); at.child(name).differsInNull(item, remote) {
			return p.record(OpReplace, at, v)
		}
	}
	merged := p.compareChildren(at, undeclaredList, v)
	if len(p.drafts) > mark {
		return p.collapse(mark, OpReplace, at, v)
	}
	return merged
}

// differsInNull is for an undeclared list, where null is a value. It also stands
// there in place of a mask.
func (s *scope) differsInNull(config, remote node) bool {
	return config.IsSet() != remote.IsSet() && !s.covers(ignored|writeOnly, cmp.Or(setOrAbsent(config), remote))
}

func quiet(e *edit) *edit {
	if e != nil {
		e.Quiet = true
	}
	return e
}
