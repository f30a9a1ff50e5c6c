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
	// Ignored are the edits that left the server's value as it was. They stay changes.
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
// Without in.Applied there is no telling, and everything is adopted.
func (r Rules) Outcome(in Input, after Blob) (Outcome, error) {
	var o outcome
	var was, is sides
	o.before, was = r.start(in)
	o.after, is = r.start(Input{Previous: in.Config, Config: in.Config, Applied: in.Config, Remote: after, Echo: after})
	o.before.err = nil // the read before a create is no document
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
		// Positions tell nothing in a list that the server sorts.
		opened := was.each(at.opened)
		hasParts = !at.isReordered(inner.config, inner.remote) && !at.isReordered(opened.applied, opened.echo)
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
	// An item that Echo lacks too was dropped by the server, not by drift.
	mayBeDrift := o.knowsEcho && (was.echo.Exists() || !isMissingItem)
	isAsBefore := before.knowsApplied && o.isAsBefore(at, was, is)
	if !isAsBefore || !isEdited && !mayBeDrift && !before.keeps(at, was, isMissingItem) || !before.differs(at, was, isMissingItem) {
		was.remote = is.remote
		if isKnown := !isEdited && (before.holdsEcho(at, was) || isAsBefore && o.knowsEcho); at.Echo && !isKnown {
			o.Adopted = append(o.Adopted, path)
		}
		return nil, nil
	}
	if isEdited {
		o.Ignored = append(o.Ignored, path)
	}
	if !was.applied.IsSet() || at.UnitFrom != "" && isEdited {
		return &edit{Value: is.config}, nil
	}
	if isEdited {
		applied = &edit{Value: o.after.restore(at, writeOnly|sensitive, is.config, was.applied).Apply(was.applied)}
		applied.Value = cmp.Or(applied.Value, is.config)
	}
	if isEdited && at.hide(was.echo) != nil { // the state no longer has that secret
		return &edit{Value: is.config}, nil
	}
	return &edit{Value: cmp.Or(was.echo, was.applied)}, applied
}

// heldBack ends the key under which Echo holds a value that it does not hold in
// the server's form: an amount with its unit, or what is read from elsewhere.
const heldBack = "~held"

func (o *outcome) renewChildren(at *scope, was, is sides, trims bool) (echo, applied *edit) {
	sh, _ := at.shapesOf(is.config, is.remote)
	var before, after family
	before.init(&o.before, at, sh, was)
	after.init(&o.after, at, sh, is)
	trims = trims && sh == object
	after.configured(func(now member) {
		child := before.config.Child(now.name)
		if after.claim(&now); !child.Exists() {
			return
		}
		then := before.enter(&before.config, before.config.Found, child)
		defer o.before.leave()
		if !before.view(&then) || !after.view(&now) {
			return
		}
		if sh == keyedList && !then.remote.Exists() && now.remote.Exists() {
			if old, _ := before.findItem(&before.remote, now.remote); old.Exists() {
				now.remote, now.target = node{}, node{} // it was there before, so it is no new name for this item
			}
		}
		if sh != object && !now.remote.IsSet() {
			echo, applied = o.renewWhole(now.at, then.sides, now.sides, true)
		} else {
			echo, applied = o.renew(now.at, then.sides, now.sides, trims && now.remote == now.target)
		}
		if before.keep(applied, after.config.Child(now.name), now.name); echo != nil && now.at.hasView() && sh == object {
			after.keep(&edit{Value: echo.Apply(now.remote)}, node{}, now.name+heldBack)
		} else {
			after.keep(echo, now.target, now.name)
		}
	})
	for i, child := range after.remote.In.Children() {
		if name := child.Key(); trims && !after.remote.isTaken(i) && !after.isUnit(name) && (o.trimsAll || at.child(name).hide(child) != nil) {
			after.keep(&edit{Remove: true}, child, name)
		}
	}
	if sh != object && is.remote.Kind() == jsontree.Object && (sh == keyedList || after.isRenamed) {
		numberNewItems(after.edits, is.remote)
	}
	return jsontree.Within(after.edits), jsontree.Within(before.edits)
}
