package lifecycle

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Applied returns the record after config was applied and the document read
// again. Every apply of the resource calls it, since any may change the echo.
func (l Lifecycle) Applied(begun Record, config, after computeattr.Blob) (Record, []Diagnostic) {
	next := Claim(begun, config)
	if l.isAbsent(after) {
		if begun.isBare(config) {
			return next, nil
		}
		return next, l.failedReadWarning()
	}
	in := begun.input(config, *cmp.Or(begun.Before, begun.Remote, &computeattr.Blob{}))
	if begun.holds(config) && in.Applied.IsEmpty() {
		// Older state. Nothing was sent, so what differs already is drift.
		in.Applied, in.Echo = config, config
	}
	next.Remote, next.Before = &after, nil
	outcome, err := l.Planner.Outcome(in, after)
	if err != nil {
		return next, l.Uncompared(err)
	}
	byRules, err := l.Planner.Refresh(computeattr.Input{Config: outcome.Applied, Remote: after})
	next.Applied, next.Echo, next.Rewritten = outcome.Applied, outcome.Echo, err != nil || !byRules.Equal(outcome.Applied)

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

// Claim is [Lifecycle.Applied] without a read. It has no echo, so what the server
// rewrites is a change once more, and the next apply learns it.
func Claim(begun Record, config computeattr.Blob) Record {
	if begun.Vouched && begun.holds(config) {
		return begun
	}
	return Record{Vouched: true, Created: begun.Created, Owned: config, Applied: config}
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
	next, err := l.catchUp(prior, remote)
	owned := next.claimed()
	next.Vouched, next.Arrived = true, computeattr.Blob{}
	if len(next.Unsure) == 0 {
		next.Sent = computeattr.Blob{} // This read has told what arrived.
	}
	if err == nil {
		owned, err = l.Planner.Refresh(prior.input(owned, remote))
	}
	if err != nil {
		return next, l.Uncompared(err)
	}
	if next.Owned = owned; prior.Applied.IsEmpty() {
		return next, nil
	}
	if !owned.Equal(prior.Owned) && l.isSettled(prior, owned, prior.Applied, remote) && l.isSettled(prior, prior.Applied, owned, remote) {
		next.Owned = prior.Applied // The drift has gone, so the user's spelling comes back.
	}
	since, err := l.Planner.Plan(computeattr.Input{Config: prior.Applied, Remote: remote, Applied: prior.Applied, Echo: prior.Echo})
	if err != nil {
		return next, l.Uncompared(err)
	}
	return next, l.driftWarning(since)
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
	record, owned, _ := open(promised) // Both were read or written just now.
	renewed, _, _ := open(next)
	if !record.Vouched || !record.Rewritten && !renewed.Rewritten || record.Echo.Equal(renewed.Echo) {
		return promised
	}
	record.Applied, record.Echo, record.Rewritten = renewed.Applied, renewed.Echo, renewed.Rewritten
	return record.format(string(owned))
}
