package computeattr

import "cmp"

// effects finds what a change needs, from the paths that change with it.
type effects struct {
	// inDefault is set inside a default that is an object or a list. Taking a
	// second one there might never end, under a rule for /**.
	inDefault bool
}

// of returns the strongest effect among the paths that change when v.config
// takes the place of v.remote.
func (e effects) of(at *scope, v sides) Effect {
	if !at.reaches(hasEffect) || at.covers(ignored, v.config) || at.covers(ignored, v.remote) {
		return Live
	}
	if !at.covers(writeOnly, v.config) && !at.covers(writeOnly, v.remote) {
		return e.ofDifference(at, v)
	}
	v.remote = v.previous
	effect := e.ofDifference(at, v)
	if effect == Replace && !v.previous.IsSet() {
		return Live // it may well be what the machine has already
	}
	return effect
}

func (e effects) ofDifference(at *scope, v sides) Effect {
	standIn := at.defaultValue
	if e.inDefault && standIn.IsContainer() {
		standIn = node{}
	}
	for _, side := range []*node{&v.config, &v.remote} {
		if !side.IsSet() || at.isReset(*side) {
			*side, e.inDefault = standIn, e.inDefault || standIn.IsContainer()
		}
	}
	if at.Equal != nil && at.equivalent(v.config, v.remote) {
		return Live
	}
	for _, side := range []*node{&v.previous, &v.config, &v.remote} {
		*side = cmp.Or(at.inside(*side), *side)
	}
	after, before := at.shapeOf(v.config), at.shapeOf(v.remote)
	switch {
	case after == scalar && before == scalar:
		return at.effectIf(!at.readsBackAs(v.config, v.remote))
	case after == unorderedList && before == unorderedList:
		differs := !hasOnlyScalars(v.config) || !at.anyChild().sameMultiset(v.config, v.remote)
		return stronger(at.effectIf(differs), at.anyChild().effectIf(differs))
	case after == before:
		return e.ofChildren(at, after, v)
	}
	// What comes or goes with members carries their effects, which may be weaker.
	isBare := func(n node) bool { return n.IsSet() && n.CountSet() == 0 }
	own := at.effectIf(isBare(v.config) || isBare(v.remote))
	return stronger(own, stronger(e.ofChildren(at, after, v), e.ofChildren(at, before, v)))
}

func (e effects) ofChildren(at *scope, sh shape, v sides) Effect {
	effect := Live
	inPrevious := at.finder(sh, v.previous)
	for pair := range at.pairs(sh, v.config, v.remote) {
		previous, _ := inPrevious.find(pair.name, cmp.Or(pair.first, pair.second))
		effect = stronger(effect, e.of(at.child(pair.name), sides{previous, pair.first, pair.second}))
	}
	return effect
}

func (s *scope) effectIf(changes bool) Effect {
	if changes {
		return s.Effect
	}
	return Live
}
