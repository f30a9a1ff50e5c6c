package computeattr

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Transition is a change of one value, as [Rule.EffectOf] and [Rule.Refuse] see it.
type Transition struct {
	// Path is the value's JSON Pointer, as in a [Change].
	Path string
	// Old is absent for an addition and New for a removal, unless a default
	// stands in. Secrets are as they are.
	Old, New Value
	// Previous is what the user set before, if anything.
	Previous Value
	// Input has the whole documents, for an effect that depends on other values.
	Input Input

	parent *place
}

func (p *place) transition() Transition {
	v := p.each(setOrAbsent)
	return Transition{p.pointer(), Value{v.remote}, Value{v.config}, Value{v.previous}, p.input, p.parent}
}

// Parent returns the object, list or decoded string that holds the value, as the
// rules paired it. Its New is Config's. The whole document has the zero Transition.
func (t Transition) Parent() Transition {
	if t.parent == nil {
		return Transition{}
	}
	return t.parent.transition()
}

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

// needOf returns what a change needs, in which p.config, as it is sent, takes the
// place of p.remote. That is the strongest need of the value and of its parts.
func (p place) needOf(change *pendingChange) need {
	if !p.reaches(hasEffect) {
		return need{}
	}
	mayKeepDrift := p.knowsApplied && p.reaches(keepDrift) && !change.isWriteOnly
	isUnedited := mayKeepDrift && change.isUnedited()
	parts := partsWalk{change: change}
	if mayKeepDrift && !isUnedited {
		isNewItem := !p.remote.IsSet() && isPosition(p.name)
		parts.mayKeepDrift, p.applied = !isNewItem, p.asSent(p.applied)
	}

	n, changesItself := need{}, p.changesValueItself(change)
	if changesItself {
		n = p.needByRule()
	} else {
		n = p.refusalByRule() // Something changes here, though perhaps nothing that the effect is about.
	}
	isPlainScalar := isScalar(p.config) && isScalar(p.remote) && p.Embedded == "" && !p.reaches(writeOnly|resettable)
	if !changesItself || !isPlainScalar {
		n = parts.needOfValue(p).and(parts.needOfDroppedSecrets(p)).and(n)
	}
	n.mayStayAsDrift = n.mayStayAsDrift && isUnedited
	return n
}

// changesValueItself reports whether the machine surely has another value at the
// change's own path afterwards. Where a value is only added or removed, a default
// may stand in for it, and a write-only one may be there although no read shows it.
func (p place) changesValueItself(change *pendingChange) bool {
	value := cmp.Or(p.config, p.remote)
	switch {
	case change.isWriteOnly:
		return change.op == OpReplace && p.WriteOnly
	case change.op == OpReplace:
		return true
	case !value.IsContainer() || p.set&hasEffect == 0:
		return false // The walk over its parts finds what it needs.
	case p.defaultValue.Exists() || p.isReset(value) || p.covers(writeOnly, value):
		return false
	}
	return !p.sameExactly(value, node{})
}

var forbiddenAdvice = map[Effect]string{
	Live:       "changes are forbidden here",
	PowerCycle: "it takes a power cycle, and that is forbidden",
	Replace:    "it takes a new machine, and that is forbidden",
}

// needByRule returns what the rules at one path ask for when its value changes.
func (p place) needByRule() need {
	n := need{effect: p.Effect}
	if p.EffectOf != nil {
		n.effect = p.EffectOf(p.transition())
	}
	// A write-only value with no previous one may well be what the machine has already.
	isFirstSeen := !p.previous.IsSet() && p.covers(writeOnly, p.config)
	switch {
	case isFirstSeen && n.effect.harms():
		n.effect = Live
	case n.effect == Refused:
		n.advice = p.Advice
	case slices.Contains(p.Forbid, n.effect):
		n.effect, n.advice = Refused, forbiddenAdvice[n.effect]
	}
	n.mayStayAsDrift = p.KeepDrift && n.effect.harms()
	return p.refusalByRule().and(n)
}

func (p place) refusalByRule() need {
	if p.Refuse == nil {
		return need{}
	}
	err := p.Refuse(p.transition())
	if err == nil {
		return need{}
	}
	n := need{effect: Refused, advice: err.Error(), mayStayAsDrift: p.KeepDrift}
	if placed, ok := err.(*Error); ok && placed.Err != nil { //nolint:errorlint // A wrapped one has more to say.
		n.advice, n.advicePath = placed.Err.Error(), placed.Path
	}
	return n
}

// partsWalk goes down through a value that changes whole, to find what the
// changes of its parts need. It is passed by value, so a field that is set for
// one part holds beneath that part alone.
type partsWalk struct {
	change *pendingChange
	// mayKeepDrift is set inside an edited value. An unedited part of it that has
	// drifted can be sent as the machine has it.
	mayKeepDrift bool
	// inDefault is set inside a default that is an object or a list. Taking a
	// second one there might never end, under a rule for /**.
	inDefault bool
	// inKeptItem is set inside an item that an undeclared list has before and
	// after. The server's members drop out of the request there, but the user
	// changed none of them.
	inKeptItem bool
}

// needOfValue returns the strongest need among the paths that differ.
func (w partsWalk) needOfValue(p place) need {
	if !p.reaches(hasEffect) || p.covers(ignored, p.config) || p.covers(ignored, p.remote) {
		return need{}
	}
	if p.covers(writeOnly, p.config) || p.covers(writeOnly, p.remote) {
		p.remote, w.mayKeepDrift = p.previous, false
	}
	return w.needOfDifference(p)
}

// needOfDifference is needOfValue once p.remote is what the machine is taken to hold.
func (w partsWalk) needOfDifference(p place) (n need) {
	sent := p.config
	w.putDefaults(&p)
	if p.Equal != nil && p.equivalent(p.config, p.remote) {
		return need{}
	}
	if isScalar(p.config) && p.readsBackAs(p.config, p.remote) {
		p.remote = p.config // Write-only parts inside the string may still differ.
	}
	p = p.open()
	after, before := p.shapeOf(p.config), p.shapeOf(p.remote)

	// Drift can stay only beside values that are sent, in a container like Remote's.
	isSent := sent.IsSet() && !p.isReset(sent)
	isAlike := after == before || after == object && !p.remote.IsSet()
	w.mayKeepDrift = w.mayKeepDrift && isSent && isAlike

	switch {
	case after != before:
		// An object or a list that comes or goes needs what its children do, if it has
		// any. That may be less than its own rule says.
		isChildless := func(value node) bool { return value.IsSet() && value.CountSet() == 0 }
		if isChildless(p.config) || isChildless(p.remote) {
			n = p.needByRule()
		}
		n = n.and(w.needOfChildren(p, after)).and(w.needOfChildren(p, before))
	case after == scalar:
		if !p.readsBackAs(p.config, p.remote) {
			n = p.needByRule()
		}
	case after == unorderedList:
		if !p.sameUnordered(p.config, p.remote) {
			n = p.needByRule().and(p.under(p.anyChild()).needByRule())
		}
	default:
		n = w.needOfChildren(p, after)
	}
	n.keptDrift = p.rewrap(n.keptDrift, p.config, sent)
	return n
}

// putDefaults puts the rule's default in place of a value that is absent or a reset.
func (w *partsWalk) putDefaults(p *place) {
	standIn := p.defaultValue
	if w.inDefault && standIn.IsContainer() {
		standIn = node{}
	}
	for _, value := range [...]*node{&p.config, &p.remote} {
		if !value.IsSet() || p.isReset(*value) {
			*value, w.inDefault = standIn, w.inDefault || standIn.IsContainer()
		}
	}
}

func (w partsWalk) needOfChildren(p place, sh shape) (n need) {
	c := p.pair(sh)
	for m := range c.union(&c.config, &c.remote) {
		inner, target := w, m.config
		isServersOwn := !m.config.IsSet() && (!m.previous.IsSet() || m.Forget)
		if sh == undeclaredList {
			inner.inKeptItem = !p.Atomic && m.config.IsSet() && m.remote.IsSet()
		} else if w.inKeptItem && !p.Atomic && isServersOwn {
			continue
		}
		if c.view(&m) {
			part := inner.needOfChild(m.place)
			c.addEdit(part.keptDrift, target, m.name)
			n = n.and(part)
		}
	}
	c.carryUnits(&c.config, &c.remote)
	n.keptDrift = jsontree.Within(c.edits)
	return n
}

// needOfChild returns nothing for drift that stays, but the edit that keeps it.
func (w partsWalk) needOfChild(p place) need {
	if p.echoExplains() || p.readsAs() {
		p.remote = p.config // Write-only values inside may still differ.
	}
	isUnedited := w.mayKeepDrift && p.isUnedited()
	if isUnedited || p.isMissingItem() {
		w.mayKeepDrift = false // It stays or changes as a whole.
	}
	n := w.needOfValue(p)
	if !isUnedited || !n.mayStayAsDrift {
		return n
	}
	w.change.keptParts = append(w.change.keptParts, p.unplanned(n))
	if !p.remote.IsSet() {
		return need{keptDrift: &edit{Remove: true}}
	}
	return need{keptDrift: &edit{Value: p.restored(p.config, p.remote)}}
}

// needOfDroppedSecrets covers the write-only values that Previous has and Config
// has not, of which Remote may show no trace.
func (w partsWalk) needOfDroppedSecrets(p place) (n need) {
	switch {
	case !p.reaches(hasEffect) || !p.reaches(writeOnly):
	case !p.previous.IsSet() || p.covers(forgotten|ignored, p.previous):
	case !p.covers(writeOnly, p.previous):
		p = p.open()
		c := p.pair(p.shapeOf(p.previous))
		for m := range c.each(&c.previous) {
			n = n.and(w.needOfDroppedSecrets(m.place))
		}
	case !p.config.IsSet():
		n = w.needOfDifference(p.with(sides{previous: p.previous, remote: p.previous}))
	}
	return n
}
