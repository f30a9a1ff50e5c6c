package computeattr

import "slices"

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
	edit   edit

	settled bool
	change  Change // without its Path
}

// names spells the path as Config does or, for what Config dropped, as Previous did.
func (d *draft) names() []string { return d.path.names(!d.values.config.IsSet()) }

// record notes a change of the whole value at the current path.
func (p *planner) record(op Op, at *scope, v sides) *edit {
	d := &draft{op: op, path: p.here(), at: at, values: v, unseen: p.blind, edit: edit{Remove: op == OpRemove}}
	p.drafts = append(p.drafts, d)
	return &d.edit
}

// collapse puts one change of the whole value in place of those since mark.
func (p *planner) collapse(mark int, op Op, at *scope, v sides) *edit {
	unseen := len(p.drafts) > mark && !slices.ContainsFunc(p.drafts[mark:], func(d *draft) bool { return !d.unseen })
	p.drafts = p.drafts[:mark]
	e := p.record(op, at, v)
	p.drafts[mark].unseen = p.blind || unseen
	return e
}

// settle completes the drafts since mark, and their edits.
func (p *planner) settle(mark int) {
	walk := p.trail
	for _, d := range p.drafts[mark:] {
		if !d.settled {
			p.trail = trail{d.path, walk.crumbs[len(walk.crumbs):]}
			d.change, d.settled = p.describe(d), true
		}
	}
	p.trail = walk
}

func (p *planner) describe(d *draft) Change {
	at, before, after := d.at, setOrAbsent(d.values.remote), node{}
	if d.op != OpRemove {
		p.check(at, d.values.config)
		after = p.literal(at, d.values.config)
		d.edit.Value = after
	}
	sent := d.values
	sent.config, sent.remote = after, before
	needs := effects{planner: p}.ofDraft(d, sent)
	if before.IsSet() && !at.WriteOnly {
		// The user knows a write-only value as it was sent, not by its mask.
		before = p.restore(at, writeOnly, d.values.previous, before).Apply(before)
	}
	hideOld, hideNew := at.hide(before), at.hide(after)
	return Change{
		Op: d.op, Old: Value{hideOld.Apply(before)}, New: Value{hideNew.Apply(after)},
		Effect: needs.effect, Advice: needs.advice, Sensitive: hideOld != nil || hideNew != nil,
	}
}
