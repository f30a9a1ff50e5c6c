package resource

import (
	"slices"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Watches reports whether a read of this resource may need more than passing on.
func (t *Type) Watches(r Record) bool { return t.hasRules || r.Origin != "" || r.Notes != nil }

// Refresh returns the state after a read. It never fails: that would block the
// plan that mends the cause, and a destroy.
func (t *Type) Refresh(r Record, current, read *tree.Value) Result {
	if r.Origin == Importing {
		r.Origin = imported
		return Result{Record: r}
	}
	s := t.start(r).lineUp(sides{planned: current, prior: current, read: read})
	all := s.differences()

	// The notes go first to the values that have not changed. Those that are left
	// may then be for drift that was undone.
	values := slices.DeleteFunc(slices.Clone(all), (*place).keepIfNoted)
	values = slices.DeleteFunc(values, (*place).restoreIfNoted)
	for _, p := range values {
		if !p.keepIfRuled() {
			p.notice()
		}
	}
	for _, p := range all {
		if p.warning == unexplained && (p.rule().ServerDecides || p.isWriteOnly() || p.isEquivalent()) {
			p.warning = "" // The provider has gained the rule that the warning asked for.
		}
	}
	s.root.each(func(p *place) bool {
		if !p.isWhole() && !p.restoreOrder() && p.isPermuted() {
			p.refreshOrder()
		}
		return !p.isWhole()
	})
	if s.isMoved {
		s.Notes = slices.DeleteFunc(s.Notes, func(n *note) bool { return !n.isUsed })
	}
	return s.result()
}

// keepIfNoted keeps the planned value if a note has just this difference.
func (p *place) keepIfNoted() bool {
	if !p.ways[p.path] && !p.isMoved {
		return false
	}
	n := p.unused(p.difference())
	if n != nil {
		p.use(n, p.asKept())
	}
	return n != nil
}

// restoreIfNoted puts the user's value back if the server shows what it once made of it.
func (p *place) restoreIfNoted() bool {
	if !p.ways[p.path] || p.isMoved || p.isOutput {
		return false
	}
	switch n := p.unused(query{path: p.path, shown: p.digest((*place).readSide)}); {
	case n == nil:
		return false
	case n.Text != nil && p.shape.Zero() != nil:
		p.use(n, &tree.Value{Kind: p.shape.Kind, Text: *n.Text})
	case n.Unset:
		p.use(n, p.none())
	}
	return p.isKept
}

// keepIfRuled keeps the state's value if the rules say that the read is no change.
func (p *place) keepIfRuled() bool {
	switch {
	case p.isOutput || p.isComputed && p.isNull(p.planned):
		return false
	case p.isOwned() && !p.rule().Ignore && (p.isAddition() || p.isWriteOnly()):
		return false // The user's last edit may not have arrived.
	case p.isAddition() && p.isLeftAlone(), p.isWriteOnly(), p.isEquivalent():
	case p.isKeptDrift():
		p.warning = keptDrift
	default:
		return false
	}
	p.keep(p.asKept())
	return true
}

// notice is for drift, which goes into the state as it is.
func (p *place) notice() {
	switch {
	case p.isOutput:
	case p.leavesAlone && p.isNull(p.read):
		p.markOwned("") // If it comes back, it is not somebody else's.
	case p.isAddition() && !p.isLeaf && p.read != nil:
		p.noticeObject()
	case p.isOwned() || p.Origin != applied:
	case p.isAddition() && !p.isListItem(), p.hasAppeared():
		p.markAppeared()
	}
}

// noticeObject is for an object that the state lacks. It may be one of the user's
// that has come back, or one of the server's that has changed.
func (p *place) noticeObject() {
	mayBeServers := !p.isListItem() || p.unused(query{path: p.path, habit: adds}) != nil
	if mayBeServers && !p.isOwned() {
		p.markAppeared()
	}
	for _, child := range p.children {
		switch {
		case child.isNull(child.read) || child.restoreIfNoted():
		case child.isLeaf:
			child.notice()
		default:
			child.noticeObject()
		}
	}
}
