package lifecycle

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

// An update can fail half way. What it may have sent counts as the user's, or
// reverting the configuration would plan nothing and leave it on the machine.

// Unfinished reports whether an update began to send, and did not succeed.
func (r Record) Unfinished() bool {
	return !r.Sent.IsEmpty() || !r.Arrived.IsEmpty() || len(r.Unsure) > 0
}

// recordSending records what the update that carries out plan is about to send. What
// the rules cannot read back, it leaves out: that is no reason to fail a valid update.
func (c *Call) recordSending(plan computeattr.Plan, remote computeattr.Blob) {
	prior, in := c.Record, plan.Input()
	c.Record, _ = c.withArrived(remote) // Making the plan has shown that this works.
	if plan.IsEmpty() {
		return
	}
	r := &c.Record
	rules, isRules := c.Planner.(computeattr.Rules)
	r.Sent = withoutSecrets(rules, in.Config)
	if all, err := union(rules, r.Sent, prior.Sent); err == nil {
		r.Sent = all
	}
	// What still differs from the merged document, no read will show.
	in.Remote = plan.Merged()
	if unseen, err := rules.Plan(in); isRules && err == nil {
		r.Unsure = map[string]computeattr.Effect{}
		maps.Copy(r.Unsure, prior.Unsure)
		for _, change := range unseen.Changes() {
			r.Unsure[change.Path] = change.Effect
		}
	}
}

// withoutSecrets returns config as a plan would print it, since the state does
// not hold it yet. It leaves out a member that is then malformed.
func withoutSecrets(rules computeattr.Rules, config computeattr.Blob) computeattr.Blob {
	printed, _ := rules.Plan(computeattr.Input{Config: config})
	shown := computeattr.Blob{}.Edit()
	for _, change := range printed.Changes() {
		member, err := computeattr.Blob{}.With(change.Path, change.New)
		if err == nil && change.Sensitive {
			_, err = rules.Initial(member)
		}
		if err == nil {
			shown.Set(change.Path, change.New)
		}
	}
	document, _ := shown.Blob()
	return document
}

// withArrived returns the record with a new read, and with what that shows an
// unfinished update to have changed since the last one.
func (c *Call) withArrived(remote computeattr.Blob) (Record, error) {
	prior, next := c.Record, c.Record
	if next.Remote = &remote; prior.Sent.IsEmpty() || prior.Remote == nil {
		return next, nil
	}
	before, beforeErr := c.Planner.Refresh(computeattr.Input{Config: prior.Sent, Remote: *prior.Remote})
	now, nowErr := c.Planner.Refresh(computeattr.Input{Config: prior.Sent, Remote: remote})
	moved, err := Changed(before, now)
	rules, isRules := c.Planner.(computeattr.Rules)
	if !isRules && !moved.IsEmpty() {
		// A CPU's fields go in one request, and one that arrived may read as the default did.
		moved = now
	}
	if err = errors.Join(beforeErr, nowErr, err); err != nil || moved.IsEmpty() {
		return next, err
	}
	// Without this, a retry would look like an edit that the server ignores.
	next.Attempted, next.Before = prior.Sent, cmp.Or(prior.Before, prior.Remote)

	sent, ours := maps.Collect(Leaves(prior.Sent)), moved.Edit()
	for path, value := range Leaves(moved) {
		// A server rewrites text and lists. Another number is someone else's doing.
		isNumberOrSwitch := sent[path].Kind() == computeattr.Number || sent[path].Kind() == computeattr.Bool
		if isNumberOrSwitch && !value.Equal(sent[path]) {
			ours.Remove(path)
		}
	}
	arrived, err := ours.Blob()
	if err == nil {
		arrived, err = union(rules, prior.ownedOrArrived(), arrived)
	}
	if err == nil { // Write-only values stay as last applied.
		next.Arrived, err = rules.Unmask(prior.Owned, arrived)
	}
	return next, err
}

// ownedOrArrived returns all that is known to be the user's.
func (r Record) ownedOrArrived() computeattr.Blob {
	if r.Arrived.IsEmpty() {
		return r.Owned
	}
	return r.Arrived
}

// afterFailure returns the planner and the Previous with which to plan after an
// unfinished update. A write-only value that it may have sent differs from any.
func (c *Call) afterFailure(remote computeattr.Blob) (Planner, computeattr.Blob) {
	r, err := c.withArrived(remote)
	c.Fail(err)
	rules, isRules := c.Planner.(computeattr.Rules)
	if !isRules || len(r.Unsure) == 0 {
		return c.Planner, r.ownedOrArrived()
	}
	neverEqual := func(_, _ computeattr.Value) bool { return false }
	var doubts []computeattr.Rule
	for _, path := range slices.Sorted(maps.Keys(r.Unsure)) {
		doubt := computeattr.Rule{Path: rulepath.Literal(path), Effect: r.Unsure[path], Equal: neverEqual}
		if doubt.Effect == computeattr.Live {
			doubt.Off = []string{"effect"}
		}
		doubts = append(doubts, doubt)
	}
	doubting, err := rules.Extend(doubts...)
	c.Fail(err)
	mayBeThere := c.Check(union(rules, r.Owned, r.Sent))
	return doubting, c.Check(rules.Unmask(mayBeThere, r.ownedOrArrived()))
}

// union returns the keys, items and parts of two configurations, with first's values.
func union(rules computeattr.Rules, first, second computeattr.Blob) (computeattr.Blob, error) {
	if second.IsEmpty() {
		return first, nil
	}
	// Second is no read, so nothing that interprets one applies.
	rules, err := rules.Extend(
		computeattr.Rule{Path: "", Off: []string{"prepare"}},
		computeattr.Rule{Path: "/**", Off: []string{"write_only", "ignore", "default", "read_from"}},
	)
	if err != nil {
		return first, err
	}
	plan, err := rules.Plan(computeattr.Input{Config: first, Remote: second})
	return plan.Merged(), err
}

// Changed returns the [Leaves] of after that before lacks or has otherwise.
func Changed(before, after computeattr.Blob) (computeattr.Blob, error) {
	old, changed := maps.Collect(Leaves(before)), computeattr.Blob{}.Edit()
	for path, value := range Leaves(after) {
		if was, ok := old[path]; !ok || !was.Equal(value) {
			changed.Set(path, value)
		}
	}
	return changed.Blob()
}

// Leaves yields, by their pointers, the values that are not objects and lie in no array.
func Leaves(document computeattr.Blob) iter.Seq2[string, computeattr.Value] {
	return func(yield func(string, computeattr.Value) bool) {
		root, _ := document.Get("")
		wantsMore := true
		rulepath.Walk("", root, func(path string, value computeattr.Value) bool {
			isObject := value.Kind() == computeattr.Object
			wantsMore = wantsMore && (isObject || yield(path, value))
			return isObject
		})
	}
}
