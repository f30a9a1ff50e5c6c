package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// partsWalk goes down through a value that changes whole, to find what the
// changes of its parts need. It is passed by value, so a field that is set for
// one part holds beneath that part alone.
type partsWalk struct {
	*planner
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
func (w partsWalk) needOfValue(at *scope, v sides) need {
	if !at.reaches(hasEffect) || at.covers(ignored, v.config) || at.covers(ignored, v.remote) {
		return need{}
	}
	if at.covers(writeOnly, v.config) || at.covers(writeOnly, v.remote) {
		v.remote, w.mayKeepDrift = v.previous, false
	}
	return w.needOfDifference(at, v)
}

// needOfDifference is needOfValue once v.remote is what the machine is taken to hold.
func (w partsWalk) needOfDifference(at *scope, v sides) need {
	sent := v.config
	w, v = w.withDefaults(at, v)
	if at.Equal != nil && at.equivalent(v.config, v.remote) {
		return need{}
	}
	if isScalar(v.config) && at.readsBackAs(v.config, v.remote) {
		v.remote = v.config // Write-only parts inside the string may still differ.
	}
	v = v.each(at.opened)
	after, before := at.shapeOf(v.config), at.shapeOf(v.remote)

	// Drift can stay only beside values that are sent, in a container like Remote's.
	isSent := sent.IsSet() && !at.isReset(sent)
	isAlike := after == before || after == object && !v.remote.IsSet()
	w.mayKeepDrift = w.mayKeepDrift && isSent && isAlike

	var n need
	switch {
	case after != before:
		n = w.needOfNewShape(at, v)
	case after == scalar:
		if !at.readsBackAs(v.config, v.remote) {
			n = w.needByRule(at, v)
		}
	case after == unorderedList:
		if !at.sameUnordered(v.config, v.remote) {
			n = w.needByRule(at, v).and(w.needByRule(at.anyChild(), v))
		}
	default:
		n = w.needOfChildren(at, after, v)
	}
	n.keptDrift = w.rewrap(at, n.keptDrift, v.config, sent)
	return n
}

// withDefaults puts the rule's default in place of a value that is absent or a reset.
func (w partsWalk) withDefaults(at *scope, v sides) (partsWalk, sides) {
	standIn := at.defaultValue
	if w.inDefault && standIn.IsContainer() {
		standIn = node{}
	}
	for _, value := range [...]*node{&v.config, &v.remote} {
		if !value.IsSet() || at.isReset(*value) {
			*value, w.inDefault = standIn, w.inDefault || standIn.IsContainer()
		}
	}
	return w, v
}

// needOfNewShape is for an object or a list that comes or goes. If it has
// children, it needs what they do, which may be less than its own rule says.
func (w partsWalk) needOfNewShape(at *scope, v sides) (n need) {
	isChildless := func(value node) bool { return value.IsSet() && value.CountSet() == 0 }
	if isChildless(v.config) || isChildless(v.remote) {
		n = w.needByRule(at, v)
	}
	return n.and(w.needOfChildren(at, at.shapeOf(v.config), v)).and(w.needOfChildren(at, at.shapeOf(v.remote), v))
}

func (w partsWalk) needOfChildren(at *scope, sh shape, v sides) (n need) {
	var c childPairs
	c.pair(w.planner, at, sh, v)
	for m := range c.union(&c.config, &c.remote) {
		inner, target := w, m.config
		isServersOwn := !m.config.IsSet() && (!m.previous.IsSet() || m.at.Forget)
		if sh == undeclaredList {
			inner.inKeptItem = !at.Atomic && m.config.IsSet() && m.remote.IsSet()
		} else if w.inKeptItem && !at.Atomic && isServersOwn {
			continue
		}
		if c.view(&m) {
			part := inner.needOfChild(m, sh)
			c.addEdit(part.keptDrift, target, m.name)
			n = n.and(part)
		}
	}
	c.carryUnits(&c.config, &c.remote)
	n.keptDrift = jsontree.Within(c.edits)
	return n
}

// needOfChild returns nothing for drift that stays, but the edit that keeps it.
func (w partsWalk) needOfChild(m member, parent shape) need {
	at, v := m.at, m.sides
	isNewItem := parent != object && !v.remote.IsSet()
	if !isNewItem && w.echoExplains(at, v) || w.readsAs(at, v) {
		v.remote = v.config // Write-only values inside may still differ.
	}
	isUnedited := w.mayKeepDrift && w.isUnedited(at, v)
	if isUnedited || parent != object && !v.remote.IsSet() {
		w.mayKeepDrift = false // It stays or changes as a whole.
	}
	n := w.needOfValue(at, v)
	if isUnedited && n.mayStayAsDrift {
		return need{keptDrift: w.keepAsDrift(at, v, n)}
	}
	return n
}

// keepAsDrift lists a part as drift, and returns the edit that sends it as Remote has it.
func (w partsWalk) keepAsDrift(at *scope, v sides, n need) *edit {
	part := &pendingChange{op: OpReplace, path: w.here(), at: at, values: v}
	kept := &edit{Value: w.restore(at, writeOnly, v.config, v.remote).Apply(v.remote)}
	if !v.remote.IsSet() {
		part.op, kept = OpAdd, &edit{Remove: true}
	} else if !v.config.IsSet() {
		part.op = OpRemove
	}
	w.describe(part, v, n)
	w.change.keptParts = append(w.change.keptParts, part)
	return kept
}

// needOfDroppedSecrets covers the write-only values that Previous has and Config
// has not, of which Remote may show no trace.
func (w partsWalk) needOfDroppedSecrets(at *scope, v sides) (n need) {
	switch {
	case !at.reaches(hasEffect) || !at.reaches(writeOnly):
		return n
	case !v.previous.IsSet() || at.covers(forgotten|ignored, v.previous):
		return n
	case at.covers(writeOnly, v.previous) && v.config.IsSet():
		return n
	case at.covers(writeOnly, v.previous):
		return w.needOfDifference(at, sides{previous: v.previous, remote: v.previous})
	}
	v = v.each(at.opened)
	var c childPairs
	c.pair(w.planner, at, at.shapeOf(v.previous), v)
	for m := range c.union(&c.previous, &side{}) {
		n = n.and(w.needOfDroppedSecrets(m.at, m.sides))
	}
	return n
}
