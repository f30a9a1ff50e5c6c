package lifecycle

import (
	"errors"

	"github.com/computekit/computekit/computeattr"
)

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
	driftHasGone := !owned.Equal(prior.Owned) && l.isSettled(prior, owned, prior.Applied, remote) && l.isSettled(prior, prior.Applied, owned, remote)
	if driftHasGone {
		next.Owned = prior.Applied // The user's spelling comes back.
	}
	since, err := l.sinceApply(prior, remote)
	if err != nil {
		return next, l.Uncompared(err)
	}
	return next, append(warnings, l.driftWarnings(prior, since.Drift())...)
}

// withLateEcho takes a refresh for the read that an update lacked. This late, a value that
// the server rewrote cannot be told from drift, so it counts as drift until the next apply.
func (l Lifecycle) withLateEcho(prior Record, remote computeattr.Blob) (Record, []Diagnostic) {
	if prior.Before == nil || !prior.Attempted.Equal(prior.Owned) {
		return prior, nil
	}
	learnt, outcome := l.withLateOutcome(prior, &remote)
	without, withoutErr := l.Planner.Refresh(prior.Input(prior.Owned, remote))
	with, withErr := l.Planner.Refresh(learnt.Input(prior.Owned, remote))
	hidden, hiddenErr := Changed(without, with)
	exact, exactErr := computeattr.Overlay(learnt.Echo, hidden)
	if errors.Join(withoutErr, withErr, hiddenErr, exactErr) != nil {
		return prior, nil // The caller's own use of the read says why.
	}
	learnt.Echo = exact
	shown, err := l.Planner.Refresh(learnt.Input(prior.Owned, remote))
	if err != nil || !shown.Equal(with) {
		// Some of that drift is planned, and its apply must still be able to learn a rewrite.
		learnt.Attempted, learnt.Before = prior.Attempted, prior.Before
	}
	return learnt, l.outcomeWarnings(computeattr.Outcome{Ignored: outcome.Ignored, Released: outcome.Released})
}

// sinceApply returns how a read differs from the configuration that was last applied.
func (l Lifecycle) sinceApply(r Record, remote computeattr.Blob) (computeattr.Plan, error) {
	return l.Planner.Plan(computeattr.Input{Config: r.Applied, Remote: remote, Applied: r.Applied, Echo: r.Echo})
}

// isSettled reports whether going from one configuration to another needs no change.
func (l Lifecycle) isSettled(prior Record, from, to, remote computeattr.Blob) bool {
	prior.Owned = from
	plan, err := l.Planner.Plan(prior.Input(to, remote))
	return err == nil && plan.IsEmpty()
}
