package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// Applied tells what the user edited, and Echo how the server spelt the rest.
// An Echo that is null is known to lack a member; an absent one says nothing.

var echoed, serverDecides, keepDrift = named("echo"), named("server_decides"), named("keep_drift")

// isEdited is false without a last apply to go by, and so is isUnedited.
func (p *planner) isEdited(at *scope, v sides) bool { return p.knowsApplied && !p.isUnedited(at, v) }

func (p *planner) isUnedited(at *scope, v sides) bool {
	return p.knowsApplied && p.same(at, ignored, v.config, v.applied)
}

// explains reports whether Remote counts as Config here, whatever it holds.
func (p *planner) explains(at *scope, v sides) bool { return p.echoExplains(at, v) || p.readsAs(at, v) }

func (p *planner) holdsEcho(at *scope, v sides) bool {
	return v.echo.Exists() && p.same(at, ignored|writeOnly, v.remote, v.echo)
}

// readsAs asks a one-way equivalence, which cannot tell the server's spelling
// from the value that the user is leaving. So it explains no edit, unless the
// machine has left that value already and doubt would destroy or block it.
// Nor does it explain drift from a value that the server had stored as it was sent.
func (p *planner) readsAs(at *scope, v sides) bool {
	if p.inWriteOnly || !v.config.IsSet() || !at.mayReadAs(v.config, v.remote) {
		return false
	}
	if p.isEdited(at, v) {
		return !p.holdsApplied(at, v) && p.wouldHarm(at, v)
	}
	wasStoredAsSent := v.echo.IsSet() && p.same(at, ignored|writeOnly, v.config, v.echo)
	return !wasStoredAsSent || p.wouldHarm(at, v)
}

// isReadBack is readsBackAs, except that an alias hides no edit. If the machine
// has pc-q35-8.2 and the user changes that to q35, the plan shows it, unless that
// would replace the machine or be refused.
func (p *planner) isReadBack(at *scope, v sides) bool {
	if !at.readsBackAs(v.config, v.remote) {
		return false
	}
	needsAlias := at.aliasesOf(v.config) != nil && !at.sameValue(v.config, v.remote)
	hidesEdit := needsAlias && !p.inWriteOnly && p.isEdited(at, v) && p.holdsApplied(at, v)
	return !hidesEdit || p.wouldHarm(at, v)
}

func (p *planner) holdsApplied(at *scope, v sides) bool {
	return v.applied.IsSet() && (at.equivalent(v.applied, v.remote) || p.holdsEcho(at, v) || at.mayReadAs(v.applied, v.remote))
}

// mayReadAs asks the rule's ReadsAs, if it has one.
func (s *scope) mayReadAs(config, remote node) bool {
	return s.ReadsAs != nil && s.ReadsAs(Value{config}, Value{setOrAbsent(remote)})
}

func (p *planner) wouldHarm(at *scope, v sides) bool {
	return p.needByRule(at, v).effect.harms()
}

// same reports whether two values are spellings of one under the equivalences
// that hold both ways. It passes over what the skipped fields cover.
func (p *planner) same(at *scope, skipped fields, a, b node) bool {
	a, b = setOrAbsent(a), setOrAbsent(b)
	isSkipped := func(n node) bool { return !n.Exists() || at.covers(skipped, n) }
	switch {
	case a.Raw() == b.Raw(), isSkipped(a) && isSkipped(b):
		return true
	case !a.Exists() || !b.Exists():
		return false
	case at.Equal != nil:
		return jsontree.Equal(a, b) || at.equivalent(a, b) && at.equivalent(b, a)
	}
	if inner := at.insides(sides{config: a, remote: b}); inner.config.Exists() && inner.remote.Exists() {
		a, b = inner.config, inner.remote
	}
	sh, other := at.shapesOf(a, b)
	switch {
	case sh != other || sh >= unorderedList && a.Len() != b.Len():
		return false
	case sh == scalar:
		return at.sameValue(a, b)
	case sh == unorderedList:
		return at.sameUnordered(a, b) && at.sameUnordered(b, a)
	}
	var c childPairs
	c.pairWithoutHistory(p, at, sh, sides{config: a, previous: b})
	for m := range c.union(&c.config, &c.previous) {
		hasMoved := sh == keyedList && at.Ordered && c.config.Found != c.previous.Found
		if hasMoved || c.view(&m) && !p.same(m.at, skipped, m.config, m.previous) {
			return false
		}
	}
	// Two items with one key would both have met the first.
	return sh != keyedList || a.CountSet() == b.CountSet()
}
