package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// Applied tells what the user edited, and Echo how the server spelt the rest.
// An Echo that is null is known to lack a member; an absent one says nothing.

var echoed, serverDecides, keepsDrift = named("echo"), named("server_decides"), named("keep_drift")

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
	if at.ReadsAs == nil || p.blind || !v.config.IsSet() || !at.ReadsAs(Value{v.config}, Value{setOrAbsent(v.remote)}) {
		return false
	}
	if p.isEdited(at, v) {
		return !p.holdsApplied(at, v) && p.wouldHarm(at, v)
	}
	return !v.echo.IsSet() || !p.same(at, ignored|writeOnly, v.config, v.echo) || p.wouldHarm(at, v)
}

// isReadBack is readsBackAs, except that an alias hides no harmless edit away
// from what the machine holds.
func (p *planner) isReadBack(at *scope, v sides) bool {
	return at.readsBackAs(v.config, v.remote) && (at.aliasesOf(v.config) == nil || p.blind ||
		at.sameValue(v.config, v.remote) || !p.isEdited(at, v) || !p.holdsApplied(at, v) || p.wouldHarm(at, v))
}

func (p *planner) holdsApplied(at *scope, v sides) bool {
	return v.applied.IsSet() && (at.equivalent(v.applied, v.remote) || p.holdsEcho(at, v) ||
		at.ReadsAs != nil && at.ReadsAs(Value{v.applied}, Value{setOrAbsent(v.remote)}))
}

func (p *planner) wouldHarm(at *scope, v sides) bool {
	return effects{planner: p}.ofRule(at, v).effect.harms()
}

// same reports whether two values are spellings of one under the equivalences
// that hold both ways. It passes over what the skipped fields cover.
func (p *planner) same(at *scope, skipped fields, a, b node) bool {
	a, b = setOrAbsent(a), setOrAbsent(b)
	switch {
	case a.Raw() == b.Raw(), (!a.Exists() || at.covers(skipped, a)) && (!b.Exists() || at.covers(skipped, b)):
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
		return hasOnlyScalars(a) && at.anyChild().sameMultiset(a, b) && at.anyChild().sameMultiset(b, a)
	}
	var f family
	f.open(p, at, sh, sides{config: a, previous: b})
	for m := range f.union(&f.config, &f.previous) {
		hasMoved := sh == keyedList && at.Ordered && f.config.Found != f.previous.Found
		if hasMoved || f.view(&m) && !p.same(m.at, skipped, m.config, m.previous) {
			return false
		}
	}
	// Two items with one key would both have met the first.
	return sh != keyedList || a.CountSet() == b.CountSet()
}
