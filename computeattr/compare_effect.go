package computeattr

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// need is what a change needs, and the advice of a rule that refuses it.
type need struct {
	effect Effect
	advice string
	blamed string // the path that the advice is about, if that is another
	// isGuarded says that the harm lies under KeepDrift.
	isGuarded bool
	// keep puts the drift that stays into the value that is sent.
	keep *edit
}

// and returns the stronger need, or else the first.
func (n need) and(other need) need {
	if stronger(n.effect, other.effect) != n.effect {
		n.effect, n.advice, n.blamed = other.effect, other.advice, other.blamed
	}
	n.isGuarded, n.keep = n.isGuarded || other.isGuarded, cmp.Or(n.keep, other.keep)
	return n
}

// effects finds what a change needs, from the paths that change with it.
type effects struct {
	*planner
	draft *draft
	// sparesDrift is set inside an edited value, whose unedited parts may stay as they are.
	sparesDrift bool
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
// It is guarded only if the whole change is drift that stays.
func (e effects) ofDraft(v sides) need {
	d, at := e.draft, e.draft.at
	if !at.reaches(hasEffect) {
		return need{}
	}
	mayKeep := e.knowsApplied && at.reaches(keepsDrift) && !d.unseen
	isUnedited := mayKeep && e.isUnedited(at, d.values)
	if mayKeep && !isUnedited {
		e.sparesDrift, v.applied = v.remote.IsSet() || !isPosition(d.path), e.literal(at, v.applied)
	}
	whole := d.op == OpReplace && (!d.unseen || at.WriteOnly) || !d.unseen && e.surelyChanges(at, cmp.Or(v.config, v.remote))
	var n need
	if whole {
		n = e.ofRule(at, v)
	} else { // Something changes here, though perhaps nothing that the effect is about.
		n = e.refusal(at, v)
	}
	if !whole || !isScalar(v.config) || !isScalar(v.remote) || at.codec != nil || at.reaches(writeOnly|resettable) {
		n = e.of(at, v).and(e.ofDropped(at, v)).and(n)
	}
	n.isGuarded = n.isGuarded && isUnedited
	return n
}

// ofPart is of for a part of a change. If it is drift that stays, it needs nothing.
func (e effects) ofPart(at *scope, v sides, isItem bool) need {
	if isMissingItem := isItem && !v.remote.IsSet(); !isMissingItem && e.echoExplains(at, v) || e.readsAs(at, v) {
		v.remote = v.config // write-only values inside may still differ
	}
	isUnedited := e.sparesDrift && e.isUnedited(at, v)
	e.sparesDrift = e.sparesDrift && !isUnedited && (v.remote.IsSet() || !isItem)
	n := e.of(at, v)
	if !isUnedited || !n.isGuarded {
		return n
	}
	d := &draft{op: OpReplace, path: e.here(), at: at, values: v}
	kept := &edit{Value: e.restore(at, writeOnly, v.config, v.remote).Apply(v.remote)}
	if !v.remote.IsSet() {
		d.op, kept = OpAdd, &edit{Remove: true}
	} else if !v.config.IsSet() {
		d.op = OpRemove
	}
	e.describe(d, v, n)
	e.draft.drift = append(e.draft.drift, d)
	return need{keep: kept}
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
		e.sparesDrift = false
		v.remote, e.isFirstSeen = v.previous, e.isFirstSeen || !v.previous.IsSet()
	}
	return e.ofDifference(at, v)
}

func (e effects) ofDifference(at *scope, v sides) need {
	sent, standIn := v.config, at.defaultValue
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
	// Drift can stay only beside values that are sent, in a container like Remote's.
	e.sparesDrift = e.sparesDrift && sent.IsSet() && !at.isReset(sent) && (after == before || after == object && !v.remote.IsSet())
	var n need
	switch {
	case after == scalar && before == scalar:
		return e.ofRuleIf(!at.readsBackAs(v.config, v.remote), at, v)
	case after == unorderedList && before == unorderedList:
		differs := !hasOnlyScalars(v.config) || !at.anyChild().sameMultiset(v.config, v.remote)
		return e.ofRuleIf(differs, at, v).and(e.ofRuleIf(differs, at.anyChild(), v))
	case after == before:
		n = e.ofChildren(at, after, v)
	default: // what comes or goes with members carries their effects, which may be weaker
		isBare := func(n node) bool { return n.IsSet() && n.CountSet() == 0 }
		n = e.ofRuleIf(isBare(v.config) || isBare(v.remote), at, v).and(e.ofChildren(at, after, v)).and(e.ofChildren(at, before, v))
	}
	n.keep = e.rewrap(at, n.keep, v.config, sent)
	return n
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
		if target := m.config; f.view(&m) {
			part := inner.ofPart(m.at, m.sides, sh != object)
			f.keep(part.keep, target, m.name)
			n = n.and(part)
		}
	}
	f.carryUnits(&f.config, &f.remote)
	n.keep = jsontree.Within(f.edits)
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

func (e effects) ofRuleIf(changes bool, at *scope, v sides) need {
	if !changes {
		return need{}
	}
	return e.ofRule(at, v)
}

var forbiddenAdvice = map[Effect]string{
	Live:       "changes are forbidden here",
	PowerCycle: "it takes a power cycle, and that is forbidden",
	Replace:    "it takes a new machine, and that is forbidden",
}

// ofRule returns what the rules at one path ask for when its value changes.
func (e effects) ofRule(at *scope, v sides) need {
	n := need{effect: at.Effect}
	if at.EffectOf != nil {
		n.effect = at.EffectOf(transitionAt(e.here(), v, e.input))
	}
	switch {
	case e.isFirstSeen && n.effect.harms():
		n.effect = Live
	case n.effect == Refused:
		n.advice = at.Advice
	case slices.Contains(at.Forbid, n.effect):
		n.effect, n.advice = Refused, forbiddenAdvice[n.effect]
	}
	n.isGuarded = at.KeepDrift && n.effect.harms()
	return e.refusal(at, v).and(n)
}

func (e effects) refusal(at *scope, v sides) need {
	if at.Refuse == nil {
		return need{}
	}
	err := at.Refuse(transitionAt(e.here(), v, e.input))
	if err == nil {
		return need{}
	}
	n := need{effect: Refused, advice: err.Error(), isGuarded: at.KeepDrift}
	if placed, ok := err.(*Error); ok && placed.Err != nil { //nolint:errorlint // A wrapped one has more to say.
		n.advice, n.blamed = placed.Err.Error(), placed.Path
	}
	return n
}
