package computeattr

import (
	"cmp"
	"slices"
)

// Stage Write: the changes, the merged document, the projection and printed text.

// draft is a change that may yet be absorbed into one at a parent. All that
// takes a walk over its values waits until it is settled, so that no value is
// walked once for each level above it.
type draft struct {
	op     Op
	path   *path
	at     *scope
	values sides
	// unseen is set where all that differs is write-only.
	unseen bool
	// isLoss is set if Remote holds what the last apply made of an unedited value.
	isLoss bool
	// refusal is the advice for a change that is refused whatever the rules say.
	refusal string
	edit    edit

	settled bool
	change  Change // without its Path
	blamed  string
	// isDrift is set if the change is not made, and drift has such parts of one that is.
	isDrift bool
	drift   []*draft
}

// names spells the path as Config does or, for what Config dropped, as Previous did.
func (d *draft) names() []string { return d.path.names(!d.values.config.IsSet()) }

// record notes a change of the whole value at the current path.
func (p *planner) record(op Op, at *scope, v sides) *edit {
	d := &draft{op: op, path: p.here(), at: at, values: v, unseen: p.blind, edit: edit{Remove: op == OpRemove}}
	d.isLoss = at.Echo && v.config.IsSet() && p.holdsEcho(at, v) && p.isUnedited(at, v)
	p.drafts = append(p.drafts, d)
	return &d.edit
}

// collapse puts one change of the whole value in place of those since mark.
func (p *planner) collapse(mark int, op Op, at *scope, v sides) *edit {
	unseen, isLoss := len(p.drafts) > mark, len(p.drafts) > mark
	for _, part := range p.drafts[mark:] {
		unseen, isLoss = unseen && part.unseen, isLoss && part.isLoss
	}
	p.drafts = p.drafts[:mark]
	e := p.record(op, at, v)
	whole := p.drafts[mark]
	whole.unseen, whole.isLoss = whole.unseen || unseen, whole.isLoss || isLoss
	return e
}

// settle completes the drafts since mark, and their edits, which are in e.
func (p *planner) settle(mark int, e *edit) {
	walk, hasDrift := p.trail, false
	for _, d := range p.drafts[mark:] {
		if !d.settled {
			p.trail = trail{d.path, walk.crumbs[len(walk.crumbs):]}
			p.complete(d)
		}
		hasDrift = hasDrift || d.isDrift
	}
	if p.trail = walk; hasDrift {
		e.Requiet()
	}
}

func (p *planner) complete(d *draft) {
	sent := d.values
	if sent.config, sent.remote = (node{}), setOrAbsent(sent.remote); d.op != OpRemove {
		p.check(d.at, d.values.config)
		sent.config = p.literal(d.at, d.values.config)
	}
	n := need{effect: Refused, advice: d.refusal}
	if d.refusal == "" {
		n = effects{planner: p, draft: d}.ofDraft(sent)
	}
	d.edit.Value = sent.config
	switch {
	case n.isGuarded || d.isDrift:
		kept := cmp.Or(p.keepWhole(d.at, d.values).Apply(sent.remote), sent.remote)
		d.isDrift, d.edit.Value, d.edit.Remove, d.edit.Quiet = true, kept, false, true
	case n.keep != nil:
		sent.config = n.keep.Apply(sent.config)
		d.edit.Value = sent.config
	}
	p.describe(d, sent, n)
}

// describe makes the Change in which v.config takes the place of v.remote.
func (p *planner) describe(d *draft, v sides, n need) {
	before, after := setOrAbsent(v.remote), setOrAbsent(v.config)
	if before.IsSet() && !d.at.WriteOnly {
		// The user knows a write-only value as it was sent, not by its mask.
		before = p.restore(d.at, writeOnly, v.previous, before).Apply(before)
	}
	readings := p.readingsAt(d.path)
	hideOld, hideNew := readings.hide(before, d.path == nil), readings.hide(after, d.path == nil)
	d.settled, d.blamed, d.change = true, n.blamed, Change{
		Op: d.op, Old: Value{hideOld.Apply(before)}, New: Value{hideNew.Apply(after)},
		Effect: n.effect, Advice: n.advice, Sensitive: hideOld != nil || hideNew != nil,
	}
	if d.isLoss && !d.unseen {
		d.change.Verdict = Loss
	}
}

// partDrift returns the changes that are made, and those that are not.
func partDrift(drafts []*draft) (made, drift []*draft) {
	for _, d := range drafts {
		if drift = append(drift, d.drift...); d.isDrift {
			drift = append(drift, d)
		}
	}
	return slices.DeleteFunc(drafts, func(d *draft) bool { return d.isDrift }), drift
}
