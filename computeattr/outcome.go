package computeattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Outcome is what an apply leaves for the next plan. Its paths are as in a [Change].
type Outcome struct {
	// Applied is the next [Input.Applied]. It is Config, but keeps the old value
	// where the server ignored an edit, so that taking the edit back is no change.
	Applied Blob
	// Echo is the next [Input.Echo]. It has no mask.
	Echo Blob

	// Adopted are the values that the server newly returns in a way that no rule
	// but Echo explains. They are no change from now on, which is worth a warning.
	Adopted []string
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
// Whatever after holds is taken as the server's spelling of Config, except an
// edit that the server ignored, and drift that was there before and still is.
// Without in.Applied there is no telling, and all but a missing item is adopted.
func (r Rules) Outcome(in Input, after Blob) (Outcome, error) {
	var o outcome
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

	echo, applied := o.renew(root, was, is, true)
	kept := cmp.Or(echo.Apply(is.remote), jsontree.EmptyObject)
	if kept.CountSet() == 0 {
		kept = is.remote // an empty Echo would be none
	}
	o.Applied, o.Echo = Blob{applied.Apply(is.config)}, Blob{o.after.dropMasks(root, kept).Apply(kept)}
	if o.after.err != nil {
		return Outcome{}, o.after.err
	}
	left, err := r.Plan(Input{Previous: in.Previous, Config: in.Config, Remote: after})
	for _, d := range left.drafts {
		if d.op == OpRemove && !d.unseen && !d.values.config.IsSet() && d.values.previous.IsSet() {
			o.Released = append(o.Released, Pointer(d.names()...))
		}
	}
	// What cannot be compared without the echo was adopted above, with its warning.
	if err != nil && len(o.Adopted)+len(o.Ignored) == 0 {
		return Outcome{}, err
	}
	return o.Outcome, nil
}

// outcome walks Config twice in step: beside the read before, and the one after.
type outcome struct {
	Outcome
	before, after planner
	knowsEcho     bool
	// trimsAll says that no rule looks at what Config does not set.
	trimsAll bool
}

// renew returns the edits that turn the read after into Echo, and Config into
// Applied. Outside lists and strings it trims what no plan will look at.
func (o *outcome) renew(at *scope, was, is sides, trims bool) (echo, applied *edit) {
	if at.covers(writeOnly|ignored, is.config) {
		return nil, nil
	}
	inner, hasParts := at.partsOf(is)
	if hasParts && at.shapeOf(inner.config) == undeclaredList {
		// Positions tell nothing in a list that the server sorts or adds to.
		opened := was.each(at.opened)
		var before, after family
		before.init(&o.before, at, undeclaredList, opened)
		after.init(&o.after, at, undeclaredList, inner)
		hasParts = !before.isRenamed && !after.isRenamed && (!opened.echo.IsSet() || opened.echo.Len() == opened.applied.Len())
	}
	switch {
	case !hasParts || at.ReadsAs != nil && o.after.readsAs(at, is):
		return o.renewWhole(at, was, is, false)
	case o.before.echoExplains(at, was) && o.isAsBefore(at, was, is):
		return nil, nil
	}
	echo, applied = o.renewChildren(at, was.each(at.opened), inner, trims && inner == is)
	if inner != is {
		return o.after.rewrap(at, echo, inner.remote, is.remote, is.config), o.after.rewrap(at, applied, inner.config, is.config)
	}
	return echo, applied
}

func (o *outcome) isAsBefore(at *scope, was, is sides) bool {
	return o.after.same(at, ignored|writeOnly, was.remote, is.remote)
}

func (o *outcome) renewWhole(at *scope, was, is sides, isMissingItem bool) (echo, applied *edit) {
	if is.echo = (node{}); !o.after.differs(at, is, isMissingItem) {
		return nil, nil
	}
	before, path := &o.before, o.after.here().pointer()
	was.previous = was.config
	isEdited := before.isEdited(at, was)
	isAsBefore := before.knowsApplied && o.isAsBefore(at, was, is)
	if isMissingItem && !isAsBefore && isPosition(o.after.here()) { // no echo explains it
		o.Ignored = append(o.Ignored, path)
		return nil, nil
	}
	if !isAsBefore || !isEdited && !o.knowsEcho && !isMissingItem && !before.keeps(at, was, isMissingItem) || !before.differs(at, was, isMissingItem) {
		was.remote = is.remote
		if isKnown := !isEdited && (before.holdsEcho(at, was) || isAsBefore && o.knowsEcho); at.Echo && !isKnown {
			o.Adopted = append(o.Adopted, path)
		}
		return nil, nil
	}
	if isEdited {
		o.Ignored = append(o.Ignored, path)
	}
	// The old pair stays if it can. It may not keep a secret that the state no longer has.
	holdsSecret := at.hide(was.applied) != nil || at.hide(was.echo) != nil || before.dropMasks(at, was.applied) != nil
	if !was.applied.IsSet() || isEdited && holdsSecret {
		return &edit{Value: is.config}, nil
	}
	if isEdited {
		applied = &edit{Value: was.applied}
	}
	return &edit{Value: cmp.Or(was.echo, was.applied)}, applied
}
