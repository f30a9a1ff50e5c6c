package computeattr

import "slices"

// A refresh and an outcome ask what a plan would say of one value. They compare
// it as a plan does, look at the changes, and then forget them.

// differs reports whether Remote's value needs a change, or cannot even be compared.
func (p *planner) differs(at *scope, v sides) bool {
	t := p.beginTrial()
	defer t.end()
	p.compare(at, v)
	return t.foundAnything()
}

// itemDiffers is differs for a value that must exist; see [planner.compareItem].
func (p *planner) itemDiffers(at *scope, v sides) bool {
	t := p.beginTrial()
	defer t.end()
	p.compareItem(at, v)
	return t.foundAnything()
}

// keepsDrift reports whether Remote's value differs only by drift that stays.
func (p *planner) keepsDrift(at *scope, v sides) bool {
	if !p.canKeepDrift(at) {
		return false
	}
	t := p.beginTrial()
	defer t.end()
	p.compare(at, v)
	return t.foundOnlyDrift()
}

// itemKeepsDrift is keepsDrift for a value that must exist.
func (p *planner) itemKeepsDrift(at *scope, v sides) bool {
	if !p.canKeepDrift(at) {
		return false
	}
	t := p.beginTrial()
	defer t.end()
	p.compareItem(at, v)
	return t.foundOnlyDrift()
}

func (p *planner) canKeepDrift(at *scope) bool {
	return p.knowsApplied && !p.inWholeValue && at.reaches(keepDrift)
}

// trial remembers what the planner had found before a comparison.
type trial struct {
	p                    *planner
	err                  error
	changes, unexplained int
}

func (p *planner) beginTrial() trial {
	t := trial{p, p.err, len(p.changes), len(p.unexplained)}
	p.err = nil
	return t
}

func (t trial) end() {
	t.p.err, t.p.changes, t.p.unexplained = t.err, t.p.changes[:t.changes], t.p.unexplained[:t.unexplained]
}

func (t trial) foundAnything() bool { return len(t.p.changes) > t.changes || t.p.err != nil }

func (t trial) foundOnlyDrift() bool {
	t.p.finishSince(t.changes, nil)
	found := t.p.changes[t.changes:]
	isMade := func(change *pendingChange) bool { return !change.isDrift }
	return len(found) > 0 && t.p.err == nil && !slices.ContainsFunc(found, isMade)
}
