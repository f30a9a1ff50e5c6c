package computeattr

import (
	"cmp"
	"slices"
)

// need is what a change needs from the machine, such as a power cycle.
type need struct {
	effect Effect
	// advice is from the rule that refuses the change, and advicePath is the path
	// that it is about, if that is another than the change's.
	advice, advicePath string
	// mayStayAsDrift says that KeepDrift applies, so that only an edit may do this harm.
	mayStayAsDrift bool
	// keptDrift puts the drift that stays into the value that is sent.
	keptDrift *edit
}

// and returns the stronger need, or else the first.
func (n need) and(other need) need {
	if stronger(n.effect, other.effect) != n.effect {
		n.effect, n.advice, n.advicePath = other.effect, other.advice, other.advicePath
	}
	n.mayStayAsDrift = n.mayStayAsDrift || other.mayStayAsDrift
	n.keptDrift = cmp.Or(n.keptDrift, other.keptDrift)
	return n
}

// needOf returns what a change needs, in which v.config, as it is sent, takes the
// place of v.remote. That is the strongest need of the value and of its parts.
func (p *planner) needOf(change *pendingChange, v sides) need {
	at := change.at
	if !at.reaches(hasEffect) {
		return need{}
	}
	mayKeepDrift := p.knowsApplied && at.reaches(keepDrift) && !change.isWriteOnly
	isUnedited := mayKeepDrift && p.isUnedited(at, change.values)
	parts := partsWalk{planner: p, change: change}
	if mayKeepDrift && !isUnedited {
		isNewItem := !v.remote.IsSet() && isPosition(change.path)
		parts.mayKeepDrift, v.applied = !isNewItem, p.asSent(at, v.applied)
	}

	n, changesItself := need{}, p.changesValueItself(change, v)
	if changesItself {
		n = p.needByRule(at, v)
	} else {
		n = p.refusalByRule(at, v) // Something changes here, though perhaps nothing that the effect is about.
	}
	isPlainScalar := isScalar(v.config) && isScalar(v.remote) && at.codec == nil && !at.reaches(writeOnly|resettable)
	if !changesItself || !isPlainScalar {
		n = parts.needOfValue(at, v).and(parts.needOfDroppedSecrets(at, v)).and(n)
	}
	n.mayStayAsDrift = n.mayStayAsDrift && isUnedited
	return n
}

// changesValueItself reports whether the machine surely has another value at the
// change's own path afterwards. Where a value is only added or removed, a default
// may stand in for it, and a write-only one may be there although no read shows it.
func (p *planner) changesValueItself(change *pendingChange, v sides) bool {
	at, value := change.at, cmp.Or(v.config, v.remote)
	switch {
	case change.isWriteOnly:
		return change.op == OpReplace && at.WriteOnly
	case change.op == OpReplace:
		return true
	case !value.IsContainer() || at.Set&hasEffect == 0:
		return false // The walk over its parts finds what it needs.
	case at.defaultValue.Exists() || at.isReset(value) || at.covers(writeOnly, value):
		return false
	}
	return !p.sameExactly(at, value, node{})
}

var forbiddenAdvice = map[Effect]string{
	Live:       "changes are forbidden here",
	PowerCycle: "it takes a power cycle, and that is forbidden",
	Replace:    "it takes a new machine, and that is forbidden",
}

// needByRule returns what the rules at one path ask for when its value changes.
func (p *planner) needByRule(at *scope, v sides) need {
	n := need{effect: at.Effect}
	if at.EffectOf != nil {
		n.effect = at.EffectOf(transitionAt(p.here(), v, p.input))
	}
	// A write-only value with no previous one may well be what the machine has already.
	isFirstSeen := !v.previous.IsSet() && at.covers(writeOnly, v.config)
	switch {
	case isFirstSeen && n.effect.harms():
		n.effect = Live
	case n.effect == Refused:
		n.advice = at.Advice
	case slices.Contains(at.Forbid, n.effect):
		n.effect, n.advice = Refused, forbiddenAdvice[n.effect]
	}
	n.mayStayAsDrift = at.KeepDrift && n.effect.harms()
	return p.refusalByRule(at, v).and(n)
}

func (p *planner) refusalByRule(at *scope, v sides) need {
	if at.Refuse == nil {
		return need{}
	}
	err := at.Refuse(transitionAt(p.here(), v, p.input))
	if err == nil {
		return need{}
	}
	n := need{effect: Refused, advice: err.Error(), mayStayAsDrift: at.KeepDrift}
	if placed, ok := err.(*Error); ok && placed.Err != nil { //nolint:errorlint // A wrapped one has more to say.
		n.advice, n.advicePath = placed.Err.Error(), placed.Path
	}
	return n
}
