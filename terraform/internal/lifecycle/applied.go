package lifecycle

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Applied returns the record after config was applied and the document read
// again. Every apply of the resource calls it, since any may change the echo.
// The read is nil if there was none.
func (l Lifecycle) Applied(begun Record, config computeattr.Blob, read *computeattr.Blob) (Record, []Diagnostic) {
	if read == nil {
		return l.appliedUnread(begun, config), nil
	}
	after := *read
	if l.isFailedRead(config, after) {
		if begun.needsNoDocument(config) {
			return l.appliedUnread(begun, config), nil
		}
		return l.appliedUnread(begun, config), l.failedReadWarning()
	}
	begun, _ = l.withLateOutcome(begun, begun.Remote)
	in := begun.Input(config, begun.lastRead())
	if begun.isUnchangedBy(config) && in.Applied.IsEmpty() {
		// This is state from before records had an echo. Nothing was sent, so what differs is drift.
		in.Applied, in.Echo = config, config
	}
	next := begun.owning(config)
	next.Remote = &after
	next, outcome, err := l.withOutcome(next, in, after)
	if err != nil {
		return next, l.Uncompared(err)
	}
	var warnings []Diagnostic
	if next.Imported && !config.IsEmpty() {
		left, err := l.sinceApply(next, after)
		kept := slices.DeleteFunc(left.Drift(), func(change computeattr.Change) bool { return change.Verdict != "" })
		warnings, next.Imported = l.driftWarnings(next, kept), err != nil || len(kept) > 0
	}
	toldByPlan := l.Misspelt(config, in.Remote)
	misspelt := slices.DeleteFunc(l.Misspelt(config, after), func(w Diagnostic) bool { return slices.Contains(toldByPlan, w) })
	return next, slices.Concat(warnings, l.outcomeWarnings(outcome), misspelt)
}

// owning returns the record of an apply of config, before anything has been read.
func (r Record) owning(config computeattr.Blob) Record {
	return Record{KnowsOwned: true, Created: r.Created, Imported: r.Imported, Owned: config, Applied: config}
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

// rulesExplain reports whether a read holds all of config, without the help of an echo.
func (l Lifecycle) rulesExplain(config, remote computeattr.Blob) bool {
	projection, err := l.Planner.Refresh(computeattr.Input{Config: config, Remote: remote})
	return err == nil && projection.Equal(config)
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

// appliedUnread is [Lifecycle.Applied] without a read. An update's outcome is left for a
// later read to tell. What the server rewrites is a change until the next apply.
func (l Lifecycle) appliedUnread(begun Record, config computeattr.Blob) Record {
	isUnchanged := begun.KnowsOwned && begun.isUnchangedBy(config)
	begun, _ = l.withLateOutcome(begun, begun.Remote)
	next := begun.owning(config)
	if isUnchanged {
		next.Remote, next.Applied = begun.Remote, begun.Applied
	}
	if before := cmp.Or(begun.Before, begun.Remote); before != nil && !begun.Applied.IsEmpty() {
		next.Applied, next.Echo, next.Rewritten = begun.Applied, begun.Echo, begun.Rewritten
		next.Attempted, next.Before = config, before
	}
	return next
}

// WithNewEcho returns the stored record that a plan has promised, with the echo of
// next if that is needed. SDKv2 shows the record to other resources.
func WithNewEcho(promised, next string) string {
	record, owned, _ := decode(promised) // It was read just now.
	renewed := peek(next)
	echoMatters := (record.Rewritten || renewed.Rewritten) && !record.Echo.Equal(renewed.Echo)
	if !record.KnowsOwned || !echoMatters {
		return promised
	}
	record.Secrets = renewed.Secrets
	record.Applied, record.Echo, record.Rewritten = renewed.Applied, renewed.Echo, renewed.Rewritten
	return record.encode(string(owned))
}
