package computeattr

// drop plans a value that Config does not set. If Previous did, the user's own
// part of it is removed.
func (p *planner) drop(at *scope, v sides) *edit {
	if !at.isAbandoned(v) {
		return p.dropMasks(at, v.remote)
	}
	if p.startsWriteOnly(at, v.previous) {
		return p.compareWriteOnly(at, v)
	}
	if at.dropsInside(v) {
		if inner := at.insides(v); at.areShared(inner) {
			return p.dropInside(at, v, inner)
		}
	}
	switch {
	case at.areShared(v):
		return p.dropChildren(at, v)
	case v.remote.IsSet() && at.outlivesConfig():
		return p.dropMasks(at, v.remote)
	case v.remote.IsSet():
		return p.record(OpRemove, at, v)
	case at.reaches(writeOnly) && at.hasSharedMembers(v.previous):
		// An API may leave out an object that holds only write-only values.
		return p.compareChildren(at, object, v)
	case !p.sameWriteOnly(at, v):
		return p.record(OpRemove, at, v)
	}
	return nil
}

// dropItem removes a list item whole, with the fields that the server added.
func (p *planner) dropItem(at *scope, v sides) *edit {
	if !at.isAbandoned(v) || !v.remote.IsSet() {
		return p.dropMasks(at, v.remote)
	}
	if at.outlivesConfig() {
		return p.drop(at, v)
	}
	return p.record(OpRemove, at, v)
}

// outlivesConfig reports whether a dropped value stays, although a later rule
// may have some of its members removed.
func (s *scope) outlivesConfig() bool { return s.Forget || s.Ignore }

// isAbandoned reports whether Previous has a value whose loss means removal.
func (s *scope) isAbandoned(v sides) bool {
	if s.isReset(v.previous) && s.sameValue(s.defaultValue, v.remote) && !s.isReset(v.remote) {
		return false // the default that a reset brought back is the server's
	}
	return v.previous.IsSet() && !s.covers(forgotten|ignored, v.previous)
}

func (s *scope) areShared(v sides) bool {
	sh, remoteShape := s.shapesOf(v.previous, v.remote)
	return s.isShared(sh) && sh == remoteShape
}

// dropChildren removes the user's keys or items, and the whole as one change
// if Remote has nothing else there.
func (p *planner) dropChildren(at *scope, v sides) *edit {
	mark := len(p.changes)
	sh, _ := at.shapesOf(v.previous, v.remote)
	merged := p.compareChildren(at, sh, v)
	remaining := v.remote.CountSet()
	if merged != nil {
		for _, child := range merged.Children {
			if child.Remove && !child.Quiet && child.Target.IsSet() {
				remaining--
			}
		}
	}
	if remaining == 0 && !at.outlivesConfig() {
		return p.replaceSince(mark, OpRemove, at, v)
	}
	return merged
}

func (p *planner) dropInside(at *scope, v, inner sides) *edit {
	mark := len(p.changes)
	merged := p.dropChildren(at, inner)
	if merged != nil && merged.Remove {
		return p.replaceSince(mark, OpRemove, at, v)
	}
	p.finishSince(mark, merged)
	return p.rewrap(at, merged, inner.remote, v.remote)
}
