package lifecycle

import (
	"cmp"
	"errors"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Applied returns the record after config was applied and the document read
// again. Every apply of the resource calls it, since any may change the echo.
// The read is nil if there was none.
func (l Lifecycle) Applied(begun Record, config computeattr.Blob, after *computeattr.Blob) (Record, []Diagnostic) {
	begun, _ = l.withLateOutcome(begun, begun.Remote)
	next := Record{KnowsOwned: true, Created: begun.Created, Imported: begun.Imported, Owned: config, Applied: stated(config)}
	isUnchanged := begun.isUnchangedBy(config)
	if after == nil || l.isFailedRead(config, *after) {
		// A later read tells the outcome. What the server rewrites is a change until the next apply.
		if isUnchanged && begun.KnowsOwned {
			next.Remote, next.Applied = begun.Remote, begun.Applied
		}
		if before := cmp.Or(begun.Before, begun.Remote); before != nil && !begun.Applied.IsEmpty() {
			next.Applied, next.Echo, next.Rewritten = begun.Applied, begun.Echo, begun.Rewritten
			next.Attempted, next.Before = config, before
		}
		if after == nil || begun.needsNoDocument(config) {
			return next, nil
		}
		return next, l.failedReadWarning()
	}
	in := begun.Input(config, begun.lastRead())
	if isUnchanged && in.Applied.IsEmpty() {
		// This is state from before records had an echo. Nothing was sent, so what differs is drift.
		in.Applied, in.Echo = config, config
	}
	next.Remote = after
	next, outcome, err := l.withOutcome(next, in, *after)
	if err != nil {
		return next, l.Uncompared(err)
	}
	var warnings []Diagnostic
	if next.Imported && !config.IsEmpty() {
		drift, err := l.driftSinceApply(next, *after)
		kept := slices.DeleteFunc(drift, func(change computeattr.Change) bool { return change.Verdict != "" })
		warnings, next.Imported = l.driftWarnings(next, kept), err != nil || len(kept) > 0
	}
	toldByPlan := l.Misspelt(config, in.Remote)
	misspelt := slices.DeleteFunc(l.Misspelt(config, *after), func(w Diagnostic) bool { return slices.Contains(toldByPlan, w) })
	return next, slices.Concat(warnings, l.outcomeWarnings(outcome), misspelt)
}

// Refresh returns the record after a read. It never fails: that would block the
// very plan that mends the cause, and a destroy.
func (l Lifecycle) Refresh(prior Record, remote computeattr.Blob) (Record, []Diagnostic) {
	if l.isFailedRead(prior.Owned, remote) {
		if prior.KnowsOwned && prior.needsNoDocument(prior.Owned) {
			return prior, nil
		}
		return prior, l.failedReadWarning()
	}
	prior, warnings := l.withLateEcho(prior, remote)
	next, err := l.withArrived(prior, remote)
	owned := next.ownedOrArrived()
	next.KnowsOwned, next.Arrived = true, computeattr.Blob{}
	if len(next.Unsure) == 0 || err != nil {
		next.Sent = computeattr.Blob{} // This read has told what arrived.
	}
	if err == nil {
		owned, err = l.Planner.Refresh(prior.Input(owned, remote))
	}
	if err != nil {
		return next, l.Uncompared(err)
	}
	if next.Owned = owned; prior.Applied.IsEmpty() {
		return next, warnings
	}
	needsNoChange := func(from, to computeattr.Blob) bool {
		in := prior.Input(to, remote)
		in.Previous = stated(from)
		plan, err := l.Planner.Plan(in)
		return err == nil && plan.IsEmpty()
	}
	if !owned.Equal(prior.Owned) && needsNoChange(owned, prior.Applied) && needsNoChange(prior.Applied, owned) {
		next.Owned = prior.Applied // The drift has gone, so the user's spelling comes back.
	}
	drift, err := l.driftSinceApply(prior, remote)
	if err != nil {
		return next, l.Uncompared(err)
	}
	return next, append(warnings, l.driftWarnings(prior, drift)...)
}

// isFailedRead reports whether a read gave no document. Where a document can really be
// empty, that is so if the read lacks something that the user sets.
func (l Lifecycle) isFailedRead(config, remote computeattr.Blob) bool {
	if !remote.IsEmpty() || l.Empty == EmptyIsValid {
		return false
	}
	return l.Empty == EmptyIsFailure || !l.rulesExplain(config, remote)
}

// rulesExplain reports whether a read holds all of config, without the help of an echo.
func (l Lifecycle) rulesExplain(config, remote computeattr.Blob) bool {
	projection, err := l.Planner.Refresh(computeattr.Input{Config: config, Remote: remote})
	return err == nil && projection.Equal(config)
}

// driftSinceApply returns where a read differs from the last apply, and no plan would change it.
func (l Lifecycle) driftSinceApply(r Record, remote computeattr.Blob) ([]computeattr.Change, error) {
	plan, err := l.Planner.Plan(computeattr.Input{Config: r.Applied, Remote: remote, Applied: r.Applied, Echo: r.Echo})
	return plan.Drift(), err
}

// withOutcome returns the record with the echo of the apply that was planned from in.
func (l Lifecycle) withOutcome(r Record, in computeattr.Input, after computeattr.Blob) (Record, computeattr.Outcome, error) {
	outcome, err := l.Planner.Outcome(in, after)
	if err != nil {
		return r, computeattr.Outcome{}, err
	}
	// A value that went back to a default was removed as far as it can be.
	outcome.Released = slices.DeleteFunc(outcome.Released, func(path string) bool {
		was, _ := in.Remote.Get(path)
		is, _ := after.Get(path)
		return !was.Equal(is)
	})
	r.Applied, r.Echo, r.Rewritten = outcome.Applied, outcome.Echo, !l.rulesExplain(outcome.Applied, after)
	r.Attempted, r.Before = computeattr.Blob{}, nil
	return r, outcome, nil
}

// withLateOutcome returns the record with the outcome of an update that no read followed,
// taking a later read for that one. If the two cannot be compared it learns
// nothing, and the caller's own use of the read says why.
func (l Lifecycle) withLateOutcome(r Record, later *computeattr.Blob) (Record, computeattr.Outcome) {
	if r.Before == nil || later == nil {
		return r, computeattr.Outcome{}
	}
	in := r.Input(r.Attempted, *r.Before)
	in.Previous = in.Applied
	r, outcome, _ := l.withOutcome(r, in, *later)
	return r, outcome
}

// withLateEcho takes a refresh for the read that an update lacked. This late, a value that
// the server rewrote cannot be told from drift, so it counts as drift until the next apply.
func (l Lifecycle) withLateEcho(prior Record, remote computeattr.Blob) (Record, []Diagnostic) {
	if prior.Before == nil || !prior.Attempted.Equal(prior.Owned) {
		return prior, nil
	}
	project := func(r Record) (computeattr.Blob, error) { return l.Planner.Refresh(r.Input(prior.Owned, remote)) }
	learnt, outcome := l.withLateOutcome(prior, &remote)
	without, withoutErr := project(prior)
	with, withErr := project(learnt)
	// The echo gets the user's value wherever only it would excuse the read. Its items keep their ids.
	excused, excusedErr := Changed(without, with)
	rules, _ := l.Planner.(computeattr.Rules)
	echo, echoErr := union(rules, excused, learnt.Echo)
	if errors.Join(withoutErr, withErr, excusedErr, echoErr) != nil {
		return prior, nil // The caller's own use of the read says why.
	}
	learnt.Echo = echo
	if shown, err := project(learnt); err != nil || !shown.Equal(with) {
		// Some of that drift is planned, and its apply must still be able to learn a rewrite.
		learnt.Attempted, learnt.Before = prior.Attempted, prior.Before
	}
	return learnt, l.outcomeWarnings(computeattr.Outcome{Ignored: outcome.Ignored, Released: outcome.Released})
}

// WithNewEcho returns the stored record that a plan has promised, with the echo of
// next if that is needed. SDKv2 shows the record to other resources.
func WithNewEcho(promised, next string) string {
	record, owned, _ := decode(promised) // It was read just now.
	renewed := Peek(next)
	echoMatters := (record.Rewritten || renewed.Rewritten) && !record.Echo.Equal(renewed.Echo)
	if !record.KnowsOwned || !echoMatters {
		return promised
	}
	record.Applied, record.Echo, record.Rewritten, record.Secrets = renewed.Applied, renewed.Echo, renewed.Rewritten, renewed.Secrets
	return record.encode(owned)
}
