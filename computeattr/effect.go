package computeattr

import "cmp"

// effects finds what a change needs, from the paths that change with it.
type effects struct {
	// inDefault is set inside a default that is an object or a list. Taking a
	// second one there might never end, under a rule for /**.
	inDefault bool
	// inKeptItem is set inside an item that an undeclared list has before and
	// after. The server's fields drop out of the request there, but the user
	// changed none of them.
	inKeptItem bool
	p          *planner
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
	if (effect == Replace || effect == Refused) && !v.previous.IsSet() {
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
	if isScalar(v.config) && at.readsBackAs(v.config, v.remote) {
		v.remote = v.config // write-only parts inside may still differ
	}
	for _, side := range []*node{&v.previous, &v.config, &v.remote} {
		*side = cmp.Or(at.inside(*side), *side)
	}
	after, before := at.shapeOf(v.config), at.shapeOf(v.remote)
	switch {
	case after == scalar && before == scalar:
		return e.effectIf(at, v, !at.readsBackAs(v.config, v.remote))
	case after == unorderedList && before == unorderedList:
		differs := !hasOnlyScalars(v.config) || !at.anyChild().sameMultiset(v.config, v.remote)
		return stronger(e.effectIf(at, v, differs), e.effectIf(at.anyChild(), v, differs))
	case after == before:
		return e.ofChildren(at, after, v)
	}
	// What comes or goes with members carries their effects, which may be weaker.
	isBare := func(n node) bool { return n.IsSet() && n.CountSet() == 0 }
	own := e.effectIf(at, v, isBare(v.config) || isBare(v.remote))
	return stronger(own, stronger(e.ofChildren(at, after, v), e.ofChildren(at, before, v)))
}

func (e effects) ofChildren(at *scope, sh shape, v sides) Effect {
	effect := Live
	inPrevious := at.finder(sh, v.previous)
	for pair := range at.pairs(sh, v.config, v.remote) {
		previous, _ := inPrevious.find(pair.name, cmp.Or(pair.first, pair.second))
		inner := e
		if sh == undeclaredList {
			inner.inKeptItem = !at.Atomic && pair.first.IsSet() && pair.second.IsSet()
		} else if e.inKeptItem && !at.Atomic && !pair.first.IsSet() && (!previous.IsSet() || at.child(pair.name).Forget) {
			continue
		}
		e.p.enter(pair.name)
		effect = stronger(effect, inner.of(at.child(pair.name), sides{previous, pair.first, pair.second}))
		e.p.leave()
	}
	return effect
}

// ofDropped covers the write-only values that previous has and config has not,
// of which Remote may show no trace.
func (e effects) ofDropped(at *scope, previous, config node) Effect {
	switch {
	case !at.reaches(hasEffect) || !at.reaches(writeOnly) || !previous.IsSet() || at.covers(forgotten|ignored, previous):
		return Live
	case at.covers(writeOnly, previous) && config.IsSet():
		return Live
	case at.covers(writeOnly, previous):
		return e.ofDifference(at, sides{previous: previous, remote: previous})
	}
	previous, config = cmp.Or(at.inside(previous), previous), cmp.Or(at.inside(config), config)
	effect := Live
	for pair := range at.pairs(at.shapeOf(previous), previous, config) {
		effect = stronger(effect, e.ofDropped(at.child(pair.name), pair.first, pair.second))
	}
	return effect
}

func (e effects) effectIf(at *scope, v sides, changes bool) Effect {
	if !changes {
		return Live
	}
	effect := at.Effect
	if at.EffectOf != nil {
		effect = at.EffectOf(Transition{Pointer(e.p.here().names(false)...), Value{v.remote}, Value{v.config}, e.p.input})
	}
	if effect == Refused && e.p.advice == "" {
		e.p.advice = at.Advice
	}
	return effect
}
