package lifecycle

import (
	"cmp"
	"errors"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Applied records that config was applied. After is the read that followed, or nil.
// Every apply of the resource calls it, since any may change the echo.
func (c *Call) Applied(config computeattr.Blob, after *computeattr.Blob) {
	begun, _ := c.withLateOutcome(c.Record.Remote)
	c.Record = Record{KnowsOwned: true, Created: begun.Created, Imported: begun.Imported, Owned: config, Applied: stated(config)}
	next, isUnchanged := &c.Record, begun.isUnchangedBy(config)
	if after == nil || c.isFailedRead(config, *after) {
		// A later read tells the outcome. What the server rewrites is a change until the next apply.
		if isUnchanged && begun.KnowsOwned {
			next.Remote, next.Applied = begun.Remote, begun.Applied
		}
		if before := cmp.Or(begun.Before, begun.Remote); before != nil && !begun.Applied.IsEmpty() {
			next.Applied, next.Echo, next.Rewritten = begun.Applied, begun.Echo, begun.Rewritten
			next.Attempted, next.Before = config, before
		}
		if after != nil && !begun.needsNoDocument(config) {
			c.warnOfFailedRead()
		}
		return
	}
	in := begun.Input(config, begun.lastRead())
	if isUnchanged && in.Applied.IsEmpty() {
		// This is state from before records had an echo. Nothing was sent, so what differs is drift.
		in.Applied, in.Echo = config, config
	}
	next.Remote = after
	outcome, err := c.learnEcho(next, in, *after)
	if c.Uncompared(err) {
		return
	}
	if next.Imported && !config.IsEmpty() {
		drift, err := c.driftSinceApply(*after)
		kept := slices.DeleteFunc(drift, func(change computeattr.Change) bool { return change.Verdict != "" })
		c.warnOfDrift(kept)
		next.Imported = err != nil || len(kept) > 0
	}
	c.warnOfOutcome(outcome)
	toldByPlan := c.Misspelt(config, in.Remote)
	c.Note(slices.DeleteFunc(c.Misspelt(config, *after), func(w Diagnostic) bool { return slices.Contains(toldByPlan, w) })...)
}

// Refresh records a read. It never fails: that would block the very plan that mends the cause, and a destroy.
func (c *Call) Refresh(remote computeattr.Blob) {
	r := &c.Record
	if c.isFailedRead(r.Owned, remote) {
		if !r.KnowsOwned || !r.needsNoDocument(r.Owned) {
			c.warnOfFailedRead()
		}
		return
	}
	c.learnLateEcho(remote)
	next, err := c.withArrived(remote)
	owned := next.ownedOrArrived()
	*r = next
	r.KnowsOwned, r.Arrived = true, computeattr.Blob{}
	if len(r.Unsure) == 0 || err != nil {
		r.Sent = computeattr.Blob{} // This read has told what arrived.
	}
	owned, refreshErr := c.Planner.Refresh(r.Input(owned, remote))
	if c.Uncompared(cmp.Or(err, refreshErr)) {
		return
	}
	needsNoChange := func(from, to computeattr.Blob) bool {
		in := r.Input(to, remote)
		in.Previous = stated(from)
		plan, err := c.Planner.Plan(in)
		return err == nil && plan.IsEmpty()
	}
	hasMoved := !owned.Equal(r.Owned)
	if r.Owned = owned; r.Applied.IsEmpty() {
		return
	}
	if hasMoved && needsNoChange(owned, r.Applied) && needsNoChange(r.Applied, owned) {
		r.Owned = r.Applied // The drift has gone, so the user's spelling comes back.
	}
	if drift, err := c.driftSinceApply(remote); !c.Uncompared(err) {
		c.warnOfDrift(drift)
	}
}

// isFailedRead reports whether a read gave no document. Where a document can really be
// empty, that is so if the read lacks something that the user sets.
func (c *Call) isFailedRead(config, remote computeattr.Blob) bool {
	mayHaveFailed := remote.IsEmpty() && !c.AllowEmpty
	return mayHaveFailed && (c.NeedsDocument || !c.rulesExplain(config, remote))
}

// rulesExplain reports whether a read holds all of config, without the help of an echo.
func (c *Call) rulesExplain(config, remote computeattr.Blob) bool {
	projection, err := c.Planner.Refresh(computeattr.Input{Config: config, Remote: remote})
	return err == nil && projection.Equal(config)
}

// driftSinceApply returns where a read differs from the last apply, and no plan would change it.
func (c *Call) driftSinceApply(remote computeattr.Blob) ([]computeattr.Change, error) {
	r := c.Record
	plan, err := c.Planner.Plan(computeattr.Input{Config: r.Applied, Remote: remote, Applied: r.Applied, Echo: r.Echo})
	return plan.Drift(), err
}

// learnEcho gives a record the echo of the apply that was planned from in.
func (c *Call) learnEcho(r *Record, in computeattr.Input, after computeattr.Blob) (computeattr.Outcome, error) {
	outcome, err := c.Planner.Outcome(in, after)
	if err != nil {
		return computeattr.Outcome{}, err
	}
	// A value that went back to a default was removed as far as it can be.
	outcome.Released = slices.DeleteFunc(outcome.Released, func(path string) bool {
		was, _ := in.Remote.Get(path)
		is, _ := after.Get(path)
		return !was.Equal(is)
	})
	r.Applied, r.Echo, r.Rewritten = outcome.Applied, outcome.Echo, !c.rulesExplain(outcome.Applied, after)
	r.Attempted, r.Before = computeattr.Blob{}, nil
	return outcome, nil
}

// withLateOutcome returns the record with the outcome of an update that no read followed, going by a later read.
func (c *Call) withLateOutcome(later *computeattr.Blob) (r Record, outcome computeattr.Outcome) {
	if r = c.Record; r.Before != nil && later != nil {
		in := r.Input(r.Attempted, *r.Before)
		in.Previous = in.Applied
		outcome, _ = c.learnEcho(&r, in, *later) // The caller's own use of the read says what is wrong.
	}
	return r, outcome
}

// learnLateEcho takes a refresh for the read that an update lacked. This late, a value that
// the server rewrote cannot be told from drift, so it counts as drift until the next apply.
func (c *Call) learnLateEcho(remote computeattr.Blob) {
	prior := c.Record
	if prior.Before == nil || !prior.Attempted.Equal(prior.Owned) {
		return
	}
	project := func(r Record) (computeattr.Blob, error) { return c.Planner.Refresh(r.Input(prior.Owned, remote)) }
	learnt, outcome := c.withLateOutcome(&remote)
	without, withoutErr := project(prior)
	with, withErr := project(learnt)
	// The echo gets the user's value wherever only it would excuse the read. Its items keep their ids.
	excused, excusedErr := Changed(without, with)
	rules, _ := c.Planner.(computeattr.Rules)
	echo, echoErr := union(rules, excused, learnt.Echo)
	if errors.Join(withoutErr, withErr, excusedErr, echoErr) != nil {
		return // The caller's own use of the read says what is wrong.
	}
	learnt.Echo = echo
	if shown, err := project(learnt); err != nil || !shown.Equal(with) {
		// Some of that drift is planned, and its apply must still be able to learn a rewrite.
		learnt.Attempted, learnt.Before = prior.Attempted, prior.Before
	}
	c.Record = learnt
	c.warnOfOutcome(computeattr.Outcome{Ignored: outcome.Ignored, Released: outcome.Released})
}
