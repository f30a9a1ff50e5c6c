package computeattr

import "cmp"

// need is what a change needs, and the advice of a rule that refuses it.
type need struct {
	effect Effect
	advice string
}

// and returns the stronger need, or else the first.
func (n need) and(other need) need {
	if stronger(n.effect, other.effect) != n.effect {
		return other
	}
	return n
}

// effects finds what a change needs, from the paths that change with it.
type effects struct {
	*planner
	// inDefault is set inside a default that is an object or a list. Taking a
	// second one there might never end, under a rule for /**.
	inDefault bool
	// inKeptItem is set inside an item that an undeclared list has before and
	// after. The server's fields drop out of the request there, but the user
	// changed none of them.
	inKeptItem bool
	// isFirstSeen is set inside a write-only value that has no previous one. It
	// may well be what the machine has already.
	isFirstSeen bool
}

// ofDraft returns the need of a change in which v.config, as it is sent, takes
// the place of v.remote.
func (e effects) ofDraft(d *draft, v sides) need {
	at := d.at
	if !at.reaches(hasEffect) {
		return need{}
	}
	n := e.of(at, v).and(e.ofDropped(at, v))
	return n.and(e.ofRule(at, v, d.op == OpReplace && (!d.unseen || at.WriteOnly) || !d.unseen && e.surelyChanges(at, cmp.Or(v.config, v.remote))))
}

// surelyChanges reports whether adding or removing n changes the machine. A
// default may already stand in for it, and what is write-only may be there unseen.
func (p *planner) surelyChanges(at *scope, n node) bool {
	if !n.IsContainer() || at.Set&hasEffect == 0 || at.defaultValue.Exists() || at.isReset(n) || at.covers(writeOnly, n) {
		return false
	}
	return !p.sameExactly(at, n, node{})
}

// of returns the strongest need among the paths that differ.
func (e effects) of(at *scope, v sides) need {
	if !at.reaches(hasEffect) || at.covers(ignored, v.config) || at.covers(ignored, v.remote) {
		return need{}
	}
	if at.covers(writeOnly, v.config) || at.covers(writeOnly, v.remote) {
		v.remote, e.isFirstSeen = v.previous, e.isFirstSeen || !v.previous.IsSet()
	}
	return e.ofDifference(at, v)
}

func (e effects) ofDifference(at *scope, v sides) need {
	standIn := at.defaultValue
	if e.inDefault && standIn.IsContainer() {
		standIn = node{}
	}
	for _, side := range [...]*node{&v.config, &v.remote} {
		if !side.IsSet() || at.isReset(*side) {
			*side, e.inDefault = standIn, e.inDefault || standIn.IsContainer()
		}
	}
	if at.Equal != nil && at.equivalent(v.config, v.remote) {
		return need{}
	}
	if isScalar(v.config) && at.readsBackAs(v.config, v.remote) {
		v.remote = v.config // write-only parts inside may still differ
	}
	v = v.each(at.opened)
	after, before := at.shapeOf(v.config), at.shapeOf(v.remote)
	switch {
	case after == scalar && before == scalar:
		return e.ofRule(at, v, !at.readsBackAs(v.config, v.remote))
	case after == unorderedList && before == unorderedList:
		differs := !hasOnlyScalars(v.config) || !at.anyChild().sameMultiset(v.config, v.remote)
		return e.ofRule(at, v, differs).and(e.ofRule(at.anyChild(), v, differs))
	case after == before:
		return e.ofChildren(at, after, v)
	}
	// What comes or goes with members carries their effects, which may be weaker.
	isBare := func(n node) bool { return n.IsSet() && n.CountSet() == 0 }
	return e.ofRule(at, v, isBare(v.config) || isBare(v.remote)).and(e.ofChildren(at, after, v)).and(e.ofChildren(at, before, v))
}

func (e effects) ofChildren(at *scope, sh shape, v sides) (n need) {
	var f family
	f.init(e.planner, at, sh, v)
	for m := range f.union(&f.config, &f.remote) {
		inner := e
		if sh == undeclaredList {
			inner.inKeptItem = !at.Atomic && m.config.IsSet() && m.remote.IsSet()
		} else if e.inKeptItem && !at.Atomic && !m.config.IsSet() && (!m.previous.IsSet() || m.at.Forget) {
			continue
		}
		if f.view(&m) {
			n = n.and(inner.of(m.at, m.sides))
		}
	}
	return n
}

// ofDropped covers the write-only values that Previous has and Config has not,
// of which Remote may show no trace.
func (e effects) ofDropped(at *scope, v sides) (n need) {
	switch {
	case !at.reaches(hasEffect) || !at.reaches(writeOnly) || !v.previous.IsSet() || at.covers(forgotten|ignored, v.previous):
		return n
	case at.covers(writeOnly, v.previous) && v.config.IsSet():
		return n
	case at.covers(writeOnly, v.previous):
		return e.ofDifference(at, sides{previous: v.previous, remote: v.previous})
	}
	v = v.each(at.opened)
	var f family
	f.init(e.planner, at, at.shapeOf(v.previous), v)
	for m := range f.union(&f.previous, &side{}) {
		n = n.and(e.ofDropped(m.at, m.sides))
	}
	return n
}

// ofRule returns what the rules at one path ask for, if its value changes.
func (e effects) ofRule(at *scope, v sides, changes bool) need {
	if !changes {
		return need{}
	}
	n := need{effect: at.Effect}
	var refusal error
	if at.EffectOf != nil || at.Refuse != nil {
		change := transitionAt(e.here(), v, e.input)
		if at.EffectOf != nil {
			n.effect = at.EffectOf(change)
		}
		if at.Refuse != nil {
			refusal = at.Refuse(change)
		}
	}
	switch {
	case e.isFirstSeen && (n.effect == Replace || n.effect == Refused):
		n.effect = Live
	case n.effect == Refused:
		n.advice = at.Advice
	}
	if refusal != nil {
		return need{Refused, refusal.Error()}.and(n)
	}
	return n
}
