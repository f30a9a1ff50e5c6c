// Package lifecycle decides what happens to a partly owned document from plan
// to apply to refresh. The JSON attribute, its merged style and the cpu blocks
// take every verdict from it, and differ in how they plan and what they store.
// It knows neither SDK.
package lifecycle

import (
	"errors"
	"fmt"

	"github.com/computekit/computekit/computeattr"
)

// Planner compares documents. [computeattr.Rules] is one.
type Planner interface {
	Plan(computeattr.Input) (computeattr.Plan, error)
	Project(config, remote computeattr.Blob) (computeattr.Blob, error)
}

// Empty says what a read of {} means.
type Empty int

// The meanings.
const (
	EmptyIsFailure  Empty = iota // a failed lookup, on which nothing is decided
	EmptyIsDoubtful              // it may be one, so it replaces no machine
	EmptyIsValid
)

// Lifecycle is that of one document of a resource.
type Lifecycle struct {
	Name    string // what messages call the document
	Planner Planner
	Empty   Empty
	Hidden  bool // Terraform prints none of its values
}

// Review is what planning decides about an update.
type Review struct {
	Plan     computeattr.Plan
	Replace  []string // the paths whose change needs a new machine
	Warnings []Diagnostic
}

// Review judges a configuration against the last read. Without one it plans a
// plain update, which [Lifecycle.Update] refuses if a new machine turns out to
// be needed.
func (l Lifecycle) Review(prior Record, config computeattr.Blob) (Review, error) {
	if prior.Remote == nil || prior.holds(config) {
		return Review{}, nil
	}
	plan, err := l.plan(prior, config, *prior.Remote)
	replace := paths(plan, computeattr.Replace)
	if len(replace) > 0 && prior.Remote.IsEmpty() && l.Empty != EmptyIsValid {
		return Review{Plan: plan, Warnings: l.guessWarning(replace)}, nil
	}
	return Review{plan, replace, append(l.planWarnings(plan), l.unsureWarning(prior)...)}, l.Wrap(err)
}

// Update returns what an update must do to a fresh read. The record is the one
// to keep if the update fails, and from which [Lifecycle.Applied] goes on.
func (l Lifecycle) Update(prior Record, config, remote computeattr.Blob) (computeattr.Plan, Record, error) {
	if l.failedRead(remote) {
		return computeattr.Plan{}, prior, l.Wrap(errors.New("the server returned an empty document, so there is nothing to merge the update into; " +
			"apply again once it can see the machine"))
	}
	plan, err := l.plan(prior, config, remote)
	if replace := paths(plan, computeattr.Replace); len(replace) > 0 {
		err = fmt.Errorf("changing %s needs a new machine, but an update in place was planned from an older or empty read; "+
			"plan again with a refresh, or with -replace", list(replace))
	}
	if err != nil {
		return computeattr.Plan{}, prior, l.Wrap(err)
	}
	begun, err := l.begin(prior, plan, remote)
	return plan, begun, l.Wrap(err)
}

func (l Lifecycle) plan(prior Record, config, remote computeattr.Blob) (computeattr.Plan, error) {
	planner, previous, err := l.resume(prior, remote)
	if err == nil && prior.holds(config) {
		// The user approved no change here, and may be ignoring changes, so drift
		// stays. The merged document still holds the write-only values.
		config, err = planner.Project(config, remote)
		previous = config
	}
	if err != nil {
		return computeattr.Plan{}, err
	}
	return planner.Plan(computeattr.Input{Previous: previous, Config: config, Remote: remote})
}

// holds reports whether config asks for no change.
func (r Record) holds(config computeattr.Blob) bool { return config.Equal(r.Owned) && !r.Unfinished() }

// Applied returns the record after config was applied and the document read again.
func (l Lifecycle) Applied(begun Record, config, after computeattr.Blob) (Record, []Diagnostic) {
	next := l.Claim(begun, config)
	if l.failedRead(after) {
		return next, l.failedReadWarning()
	}
	next.Remote = &after
	return next, nil
}

// Claim is [Lifecycle.Applied] for a provider that does not read again.
func (l Lifecycle) Claim(begun Record, config computeattr.Blob) Record {
	return Record{Vouched: true, Created: begun.Created, Owned: config}
}

// Refresh returns the record after a read. It never fails: that would block the
// very plan that mends the cause, and a destroy.
func (l Lifecycle) Refresh(prior Record, remote computeattr.Blob) (Record, []Diagnostic) {
	if l.failedRead(remote) {
		return prior, l.failedReadWarning()
	}
	next := prior
	next.Vouched, next.Remote, next.Arrived = true, &remote, computeattr.Blob{}
	if len(prior.Unsure) == 0 {
		next.Sent = computeattr.Blob{} // This read tells what arrived.
	}
	owned, err := l.arrived(prior, remote)
	if err == nil {
		owned, err = l.Planner.Project(owned, remote)
	}
	if err != nil {
		return next, l.Uncompared(err)
	}
	next.Owned = owned
	return next, nil
}

func (l Lifecycle) failedRead(remote computeattr.Blob) bool {
	return remote.IsEmpty() && l.Empty == EmptyIsFailure
}

// Wrap puts the document's name before an error, which may be nil.
func (l Lifecycle) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", l.Name, err)
}
