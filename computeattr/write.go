package computeattr

import (
	"cmp"
	"slices"
)

// Stage Write: the changes, the merged document, the projection and printed text.

// pendingChange is a change that may yet be absorbed into one at a parent. All that
// takes a walk over its values waits until it is finished, so that no value is
// walked once for each level above it.
type pendingChange struct {
	op     Op
	path   *path
	at     *scope
	values sides
	// isWriteOnly is set where all that differs is write-only.
	isWriteOnly bool
	// isLoss is set if Remote holds what the last apply made of an unedited value.
	isLoss bool
	// refusal is the advice for a change that is refused whatever the rules say.
	refusal string
	edit    edit

	isFinished bool
	shown      Change // without its Path
	advicePath string
	// isDrift is set if the change is not made, and keptParts has such parts of one that is.
	isDrift   bool
	keptParts []*pendingChange
}

// names spells the path as Config does or, for what Config dropped, as Previous did.
func (change *pendingChange) names() []string {
	return change.path.names(!change.values.config.IsSet())
}

// record notes a change of the whole value at the current path.
func (p *planner) record(op Op, at *scope, v sides) *edit {
	change := &pendingChange{op: op, path: p.here(), at: at, values: v, isWriteOnly: p.inWriteOnly, edit: edit{Remove: op == OpRemove}}
	change.isLoss = at.Echo && v.config.IsSet() && p.holdsEcho(at, v) && p.isUnedited(at, v)
	p.changes = append(p.changes, change)
	return &change.edit
}

// replaceSince puts one change of the whole value in place of those since mark.
func (p *planner) replaceSince(mark int, op Op, at *scope, v sides) *edit {
	isWriteOnly, isLoss := len(p.changes) > mark, len(p.changes) > mark
	for _, part := range p.changes[mark:] {
		isWriteOnly, isLoss = isWriteOnly && part.isWriteOnly, isLoss && part.isLoss
	}
	p.changes = p.changes[:mark]
	e := p.record(op, at, v)
	whole := p.changes[mark]
	whole.isWriteOnly, whole.isLoss = whole.isWriteOnly || isWriteOnly, whole.isLoss || isLoss
	return e
}

// finishSince completes the changes since mark, and their edits, which are in e.
func (p *planner) finishSince(mark int, e *edit) {
	walk, hasDrift := p.trail, false
	for _, change := range p.changes[mark:] {
		if !change.isFinished {
			p.trail = trail{change.path, walk.crumbs[len(walk.crumbs):]}
			p.finish(change)
		}
		hasDrift = hasDrift || change.isDrift
	}
	if p.trail = walk; hasDrift {
		e.Requiet()
	}
}

func (p *planner) finish(change *pendingChange) {
	sent := change.values
	if sent.config, sent.remote = (node{}), setOrAbsent(sent.remote); change.op != OpRemove {
		p.check(change.at, change.values.config)
		sent.config = p.asSent(change.at, change.values.config)
	}
	n := need{effect: Refused, advice: change.refusal}
	if change.refusal == "" {
		n = p.needOf(change, sent)
	}
	change.edit.Value = sent.config
	switch {
	case n.mayStayAsDrift || change.isDrift:
		kept := cmp.Or(p.keepWhole(change.at, change.values).Apply(sent.remote), sent.remote)
		change.isDrift, change.edit.Value, change.edit.Remove, change.edit.Quiet = true, kept, false, true
	case n.keptDrift != nil:
		sent.config = n.keptDrift.Apply(sent.config)
		change.edit.Value = sent.config
	}
	p.describe(change, sent, n)
}

// describe makes the Change in which v.config takes the place of v.remote.
func (p *planner) describe(change *pendingChange, v sides, n need) {
	before, after := setOrAbsent(v.remote), setOrAbsent(v.config)
	if before.IsSet() && !change.at.WriteOnly {
		// The user knows a write-only value as it was sent, not by its mask.
		before = p.restore(change.at, writeOnly, v.previous, before).Apply(before)
	}
	scopes := p.possibleScopesAt(change.path)
	hideOld, hideNew := scopes.hide(before, change.path == nil), scopes.hide(after, change.path == nil)
	change.isFinished, change.advicePath, change.shown = true, n.advicePath, Change{
		Op: change.op, Old: Value{hideOld.Apply(before)}, New: Value{hideNew.Apply(after)},
		Effect: n.effect, Advice: n.advice, Sensitive: hideOld != nil || hideNew != nil,
	}
	if change.isLoss && !change.isWriteOnly {
		change.shown.Verdict = Loss
	}
}

// splitOffDrift returns the changes that are made, and those that are not.
func splitOffDrift(pending []*pendingChange) (made, drift []*pendingChange) {
	for _, change := range pending {
		if drift = append(drift, change.keptParts...); change.isDrift {
			drift = append(drift, change)
		}
	}
	return slices.DeleteFunc(pending, func(change *pendingChange) bool { return change.isDrift }), drift
}
