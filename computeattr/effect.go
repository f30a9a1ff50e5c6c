package computeattr

// effectOf returns the strongest effect among the paths that change when
// v.config takes the place of v.remote.
func (s *scope) effectOf(v sides) Effect {
	if !s.reaches(hasEffect) || s.covers(ignored, v.config) || s.covers(ignored, v.remote) {
		return Live
	}
	if s.covers(writeOnly, v.config) || s.covers(writeOnly, v.remote) {
		v.remote = v.previous
		if !v.previous.IsSet() {
			return s.effectWithoutEvidence(v)
		}
	}
	return s.effectOfDifference(v)
}

// effectWithoutEvidence is for a write-only value with no previous one. It may
// well be what the machine has already, so the machine is not destroyed for it.
func (s *scope) effectWithoutEvidence(v sides) Effect {
	if effect := s.effectOfDifference(v); effect != Replace {
		return effect
	}
	return Live
}

func (s *scope) effectOfDifference(v sides) Effect {
	for _, side := range []*node{&v.config, &v.remote} {
		if !side.IsSet() || s.isReset(*side) {
			*side = s.defaultValue
		}
	}
	if s.Equal != nil && s.equivalent(v.config, v.remote) {
		return Live
	}
	for _, side := range []*node{&v.previous, &v.config, &v.remote} {
		if inner := s.inside(*side); inner.Exists() {
			*side = inner
		}
	}
	after, before := s.shapeOf(v.config), s.shapeOf(v.remote)
	switch {
	case after == scalar && before == scalar:
		return s.effectIf(!s.readsBackAs(v.config, v.remote))
	case after == unorderedList && before == unorderedList:
		differs := !hasOnlyScalars(v.config) || !s.anyChild().sameMultiset(v.config, v.remote)
		return stronger(s.effectIf(differs), s.anyChild().effectIf(differs))
	case after == before:
		return s.effectOfChildren(after, v)
	}
	// What comes or goes with members carries their effects, which may be weaker.
	isBare := func(n node) bool { return n.IsSet() && n.CountSet() == 0 }
	own := s.effectIf(isBare(v.config) || isBare(v.remote))
	return stronger(own, stronger(s.effectOfChildren(after, v), s.effectOfChildren(before, v)))
}

func (s *scope) effectOfChildren(sh shape, v sides) Effect {
	effect := Live
	inPrevious := s.finder(sh, v.previous)
	for pair := range s.pairs(sh, v.config, v.remote) {
		child := pair.first
		if !child.Exists() {
			child = pair.second
		}
		previous, _ := inPrevious.find(pair.name, child)
		effect = stronger(effect, s.child(pair.name).effectOf(sides{previous, pair.first, pair.second}))
	}
	return effect
}

func (s *scope) effectIf(changes bool) Effect {
	if changes {
		return s.Effect
	}
	return Live
}
