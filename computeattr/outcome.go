package computeattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/evidence"
)

// Outcome is what an apply leaves for the next plan. Its paths are as in a [Change].
type Outcome struct {
	// Applied is the next [Input.Applied]. It is Config, but keeps the old value
	// where the server ignored an edit, so that taking the edit back is no change.
	Applied Blob
	// Echo is the next [Input.Echo]. It has no mask.
	Echo Blob

	// Adopted are the values that are newly [Unexplained]. They are no change from
	// now on, which is worth a warning.
	Adopted []string
	// Lost are the values of which the server newly holds less than it was sent.
	// They stay changes; see [Loss].
	Lost []string
	// Ignored are the edits that left the server's value as it was, and the list
	// items that it did not take. They stay changes.
	Ignored []string
	// Released are the removals that left the value there, as a default would be.
	// They are no longer the user's.
	Released []string
}

// Outcome says what to store after an apply. in is what the apply was planned
// from; on create it has only Config. after is the read that followed it.
//
// What after holds is taken as the server's answer to Config, on which the next
// plan reaches its verdicts. The exceptions are an edit that the server ignored,
// and drift that was there before and still is. Without in.Applied neither can be
// told, so the apply is judged as a create.
func (r Rules) Outcome(in Input, after Blob) (Outcome, error) {
	var o outcomeWalk
	var was, is sides
	o.before, was = r.start(in)
	o.after, is = r.start(Input{Previous: in.Config, Config: in.Config, Applied: in.Config, Remote: after, Echo: after})
	if o.before.err != nil && !in.Remote.IsEmpty() {
		return Outcome{}, o.before.err
	} else if o.before.err != nil { // Prepare may refuse the read before a create, which is none
		o.before, was = planner{root: o.before.root}, sides{config: is.config}
	}
	root := o.after.root
	o.knowsEcho = was.echo.Exists()
	o.trimsAll = !root.reaches(seesAround&^hasEffect|alternative) && root.Prepare == nil

	echo, applied := o.judgeValue(root, was, is, true)
	kept := cmp.Or(echo.Apply(is.remote), jsontree.EmptyObject)
	o.Applied, o.Echo = Blob{applied.Apply(is.config)}, Blob{o.after.dropMasks(root, kept).Apply(kept)}
	if o.after.err != nil {
		return Outcome{}, o.after.err
	}
	in.Remote = after
	left, err := r.Plan(in)
	for _, change := range left.changes {
		if isStillThere := change.op == OpRemove && !change.isWriteOnly && !change.values.config.IsSet() && change.values.previous.IsSet(); isStillThere {
			o.Released = append(o.Released, Pointer(change.names()...))
		}
	}
	// What cannot be compared without the echo was adopted above, with its warning.
	if err != nil && len(o.Adopted)+len(o.Lost)+len(o.Ignored) == 0 {
		return Outcome{}, err
	}
	return o.Outcome, nil
}

// outcomeWalk walks Config twice in step: beside the read before, and the one after.
type outcomeWalk struct {
	Outcome
	before, after planner
	knowsEcho     bool
	// trimsAll says that no rule looks at what Config does not set.
	trimsAll bool
}

// judgeValue returns the edits that turn the read after into Echo, and Config into
// Applied. Outside lists and strings it trims what no plan will look at.
func (o *outcomeWalk) judgeValue(at *scope, was, is sides, trims bool) (echo, applied *edit) {
	if at.covers(writeOnly|ignored, is.config) {
		return nil, nil
	}
	inner, hasParts := at.partsOf(is)
	isWhollyAbsent := !is.remote.IsSet() && !o.before.knowsApplied && !at.reaches(readFrom)
	switch {
	case !hasParts || isWhollyAbsent || o.after.readsAs(at, is):
		return o.judgeWhole(at, was, is)
	case o.before.echoExplains(at, was) && o.isAsBefore(at, was, is):
		return nil, nil
	}
	var g beforeAndAfter
	if g.init(o, at, was.each(at.opened), inner); g.after.shape == undeclaredList {
		switch {
		case g.isListIgnored(o.isAsBefore(at, was, is)):
			return o.holdBack(at, was, is)
		case !at.isJudgedInParts(inner) || o.before.knowsApplied && !g.before.applied.In.Exists():
			return o.judgeWhole(at, was, is)
		}
	}
	echo, applied = o.judgeChildren(&g, trims && inner == is)
	if inner != is {
		return o.after.rewrap(at, echo, inner.remote, is.remote, is.config), o.after.rewrap(at, applied, inner.config, is.config)
	}
	return echo, applied
}

func (o *outcomeWalk) isAsBefore(at *scope, was, is sides) bool {
	return o.before.knowsApplied && o.after.same(at, ignored|writeOnly, was.remote, is.remote)
}

// judgeWhole is judgeValue for a value that is not taken in parts. The read after the
// apply becomes the echo, unless the server did not act on a change.
func (o *outcomeWalk) judgeWhole(at *scope, was, is sides) (echo, applied *edit) {
	if is.echo = (node{}); !o.after.differs(at, is) {
		return nil, nil
	}
	was.previous = was.config
	if o.isAsBefore(at, was, is) && o.before.differs(at, was) && !o.isTaken(at, was) {
		return o.holdBack(at, was, is)
	}
	was.remote = is.remote
	isKnown := o.before.isUnedited(at, was) && o.before.holdsEcho(at, was)
	switch verdict := at.judge(is.config, is.remote).Verdict(); {
	case !at.Echo || isKnown:
	case verdict == evidence.Unexplained:
		o.Adopted = append(o.Adopted, o.after.here().pointer())
	case verdict == evidence.Loss:
		o.Lost = append(o.Lost, o.after.here().pointer())
	}
	return nil, nil
}

// isTaken reports whether a change counts as made, although the server holds
// what it held before.
func (o *outcomeWalk) isTaken(at *scope, was sides) bool {
	now := at.judgeStrictly(was.config, was.remote)
	if !o.before.isEdited(at, was) {
		// With no earlier echo, this read is the first. Drift that was kept was never sent, though.
		return !o.before.keepsDrift(at, was) && (!o.knowsEcho || now.IsBeyondDoubt())
	}
	before := evidence.Same
	if was.applied.IsSet() && o.before.holdsEcho(at, was) {
		before = at.judgeStrictly(was.applied, was.remote)
	}
	return at.Echo && evidence.TookEdit(now, before, at.judgeStrictly(was.applied, was.config))
}

// judgeMissing is judgeValue for an item, or an alternative, that the read lacks. No
// echo explains that, so it stays a change.
func (o *outcomeWalk) judgeMissing(at *scope, was, is sides) (echo, applied *edit) {
	if is.echo = (node{}); !o.after.itemDiffers(at, is) {
		return nil, nil
	}
	was.previous = was.config
	switch {
	case o.isAsBefore(at, was, is) && o.before.itemDiffers(at, was):
		return o.holdBack(at, was, is)
	case isPosition(o.after.here()) || isScalar(is.config):
		o.Ignored = append(o.Ignored, o.after.here().pointer())
	case at.Echo && !at.ServerDecides: // The server made another alternative of it.
		o.Adopted = append(o.Adopted, o.after.here().pointer())
	}
	return nil, nil
}

// holdBack keeps the old Applied and Echo of a value, so that it stays a change,
// and taking the edit back is none.
func (o *outcomeWalk) holdBack(at *scope, was, is sides) (echo, applied *edit) {
	isEdited := o.before.isEdited(at, was)
	if isEdited {
		o.Ignored = append(o.Ignored, o.after.here().pointer())
	}
	// Where there is no old pair, or it has a secret that the state no longer has,
	// the edit counts as stored. Remote has then drifted from it.
	visible := o.before.dropMasks(at, was.applied).Apply(was.applied)
	holdsSecret := at.hide(visible) != nil || at.hide(was.echo) != nil
	if !visible.IsSet() || isEdited && holdsSecret {
		return &edit{Value: is.config}, nil
	}
	if isEdited {
		applied = &edit{Value: o.before.restore(at, writeOnly, is.config, was.applied).Apply(was.applied)}
	}
	return &edit{Value: cmp.Or(was.echo, was.applied)}, applied
}
