package lifecycle

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Applied returns the record after config was applied and the document read
// again. Every apply of the resource calls it, since any may change the echo.
func (l Lifecycle) Applied(begun Record, config, after computeattr.Blob) (Record, []Diagnostic) {
	if l.isAbsent(after) {
		if begun.isBare(config) {
			return l.Claim(begun, config), nil
		}
		return l.Claim(begun, config), l.failedReadWarning()
	}
	begun, earlier := l.learn(begun, begun.Remote)
	in := begun.input(config, *cmp.Or(begun.Remote, &computeattr.Blob{}))
	if begun.holds(config) && in.Applied.IsEmpty() {
		// Older state. Nothing was sent, so what differs already is drift.
		in.Applied, in.Echo = config, config
	}
	next := Record{Vouched: true, Created: begun.Created, Owned: config, Remote: &after, Applied: config}
	outcome, err := l.Planner.Outcome(in, after)
	if err != nil {
		return next, l.Uncompared(err)
	}
	if next = l.withOutcome(next, outcome, after); next.Rewritten {
		outcome.Adopted = append(outcome.Adopted, slices.DeleteFunc(earlier.Adopted, func(path string) bool { return slices.Contains(outcome.Adopted, path) })...)
	}
	// A value that went back to a default was removed as far as it can be.
	outcome.Released = slices.DeleteFunc(outcome.Released, func(path string) bool {
		was, _ := in.Remote.Get(path)
		is, _ := after.Get(path)
		return !was.Equal(is)
	})
	warnings, planned := l.outcomeWarnings(outcome), l.Misspelt(config, in.Remote)
	for _, warning := range l.Misspelt(config, after) {
		if !slices.Contains(planned, warning) {
			warnings = append(warnings, warning)
		}
	}
	return next, warnings
}

func (l Lifecycle) withOutcome(r Record, outcome computeattr.Outcome, after computeattr.Blob) Record {
	byRules, err := l.Planner.Refresh(computeattr.Input{Config: outcome.Applied, Remote: after})
	r.Applied, r.Echo, r.Rewritten = outcome.Applied, outcome.Echo, err != nil || !byRules.Equal(outcome.Applied)
	r.Attempted, r.Before = computeattr.Blob{}, nil
	return r
}

// learn returns the record with the outcome of an update that no read followed,
// taking a later read for that one. If the two cannot be compared it learns
// nothing, and the caller's own use of the read says why.
func (l Lifecycle) learn(r Record, later *computeattr.Blob) (Record, computeattr.Outcome) {
	if r.Before == nil || later == nil {
		return r, computeattr.Outcome{}
	}
	outcome, err := l.Planner.Outcome(computeattr.Input{Config: r.Attempted, Remote: *r.Before, Applied: r.Applied, Echo: r.Echo}, *later)
	if err != nil {
		return r, computeattr.Outcome{}
	}
	return l.withOutcome(r, outcome, *later), outcome
}

// Claim is [Lifecycle.Applied] without a read. An update's outcome is left for a
// later read to tell. What the server rewrites is a change until the next apply.
func (l Lifecycle) Claim(begun Record, config computeattr.Blob) Record {
	unchanged := begun.Vouched && begun.holds(config)
	begun, _ = l.learn(begun, begun.Remote)
	next := Record{Vouched: true, Created: begun.Created, Owned: config, Applied: config}
	if unchanged {
		next.Remote, next.Applied = begun.Remote, begun.Applied
	}
	if before := cmp.Or(begun.Before, begun.Remote); before != nil && !begun.Applied.IsEmpty() {
		next.Applied, next.Echo, next.Rewritten = begun.Applied, begun.Echo, begun.Rewritten
		next.Attempted, next.Before = config, before
	}
	return next
}

// Refresh returns the record after a read. It never fails: that would block the
// very plan that mends the cause, and a destroy.
func (l Lifecycle) Refresh(prior Record, remote computeattr.Blob) (Record, []Diagnostic) {
	if l.isAbsent(remote) {
		if prior.Vouched && prior.isBare(prior.Owned) {
			return prior, nil
		}
		return prior, l.failedReadWarning()
	}
	// This late, a rewrite cannot be told from drift, so only an apply adopts one.
	var warnings []Diagnostic
	if learnt, outcome := l.learn(prior, &remote); prior.Attempted.Equal(prior.Owned) && len(outcome.Adopted) == 0 {
		prior, warnings = learnt, l.outcomeWarnings(outcome)
	}
	next, err := l.catchUp(prior, remote)
	owned := next.claimed()
	next.Vouched, next.Arrived = true, computeattr.Blob{}
	if len(next.Unsure) == 0 || err != nil {
		next.Sent = computeattr.Blob{} // This read has told what arrived.
	}
	if err == nil {
		owned, err = l.Planner.Refresh(prior.input(owned, remote))
	}
	if err != nil {
		return next, l.Uncompared(err)
	}
	if next.Owned = owned; prior.Applied.IsEmpty() {
		return next, warnings
	}
	if !owned.Equal(prior.Owned) && l.isSettled(prior, owned, prior.Applied, remote) && l.isSettled(prior, prior.Applied, owned, remote) {
		next.Owned = prior.Applied // The drift has gone, so the user's spelling comes back.
	}
	since, err := l.Planner.Plan(computeattr.Input{Config: prior.Applied, Remote: remote, Applied: prior.Applied, Echo: prior.Echo})
	if err != nil {
		return next, l.Uncompared(err)
	}
	return next, append(warnings, l.driftWarning(since)...)
}

// isSettled reports whether going from one configuration to another needs no change.
func (l Lifecycle) isSettled(prior Record, from, to, remote computeattr.Blob) bool {
	in := prior.input(to, remote)
	in.Previous = from
	plan, err := l.Planner.Plan(in)
	return err == nil && plan.IsEmpty()
}

// Renewed returns the stored record that a plan has promised, with the echo of
// next if that is needed. SDKv2 shows the record to other resources.
func Renewed(promised, next string) string {
	record, owned, _ := open(promised) // It was read just now.
	renewed := Peek(next)
	if !record.Vouched || !record.Rewritten && !renewed.Rewritten || record.Echo.Equal(renewed.Echo) {
		return promised
	}
	record.Applied, record.Echo, record.Rewritten = renewed.Applied, renewed.Echo, renewed.Rewritten
	return record.format(string(owned))
}
