// Package lifecycle decides what happens to a partly owned document from plan
// to apply to refresh. The JSON attribute, its merged style and the cpu blocks
// take every verdict from it, and differ in how they plan and what they store.
// It knows neither SDK.
package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Planner compares documents. [computeattr.Rules] is one.
type Planner interface {
	Plan(computeattr.Input) (computeattr.Plan, error)
	Refresh(computeattr.Input) (computeattr.Blob, error)
	Outcome(in computeattr.Input, after computeattr.Blob) (computeattr.Outcome, error)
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
	Typed   bool // a schema has checked its keys
	// Join, if set, adds what the same request does for another part of the
	// resource. Only the whole says what is refused.
	Join Join
}

// Join grows a plan, under the rules that made it.
type Join func(computeattr.Rules, computeattr.Plan) (computeattr.Plan, error)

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
	plan, _, err := l.plan(prior, config, *prior.Remote)
	replace := paths(plan, computeattr.Replace)
	if len(replace) > 0 && prior.Remote.IsEmpty() && l.Empty != EmptyIsValid {
		return Review{Plan: plan, Warnings: l.guessWarning(replace)}, nil
	}
	return Review{plan, replace, slices.Concat(l.planWarnings(plan), l.unsureWarning(prior), l.Misspelt(config, *prior.Remote))}, l.Wrap(err)
}

// Update returns what an update must do to a fresh read. The record is the one
// to keep if the update fails, and from which [Lifecycle.Applied] goes on.
func (l Lifecycle) Update(prior Record, config, remote computeattr.Blob) (computeattr.Plan, Record, error) {
	if l.isAbsent(remote) && !prior.isBare(config) {
		return computeattr.Plan{}, prior, l.Wrap(errors.New("the server returned an empty document, so there is nothing to merge the update into; " +
			"apply again once it can see the machine"))
	}
	plan, rules, err := l.plan(prior, config, remote)
	if replace := paths(plan, computeattr.Replace); len(replace) > 0 {
		err = fmt.Errorf("changing %s needs a new machine, but an update in place was planned from an older or empty read; "+
			"plan again with a refresh, or with -replace", List(replace))
	}
	whole := plan
	if err == nil && l.Join != nil {
		whole, err = l.Join(rules, plan)
	}
	if err = cmp.Or(err, refusal(whole)); err != nil {
		return computeattr.Plan{}, prior, l.Wrap(err)
	}
	begun, err := l.begin(prior, plan, remote)
	return whole, begun, l.Wrap(err)
}

// plan also returns the rules that it used, if the planner is rules.
func (l Lifecycle) plan(prior Record, config, remote computeattr.Blob) (computeattr.Plan, computeattr.Rules, error) {
	in := prior.input(config, remote)
	planner, previous, err := l.resume(prior, remote)
	in.Previous = previous
	if err == nil && prior.holds(config) {
		// The user approved no change here, and may be ignoring changes, so drift
		// stays. The merged document still holds the write-only values.
		in.Config, err = planner.Refresh(in)
		in.Previous = in.Config
	}
	rules, _ := planner.(computeattr.Rules)
	if err != nil {
		return computeattr.Plan{}, rules, err
	}
	plan, err := planner.Plan(in)
	return plan, rules, err
}

func refusal(plan computeattr.Plan) error {
	if err := plan.Refusal(); err != nil {
		return fmt.Errorf("%w. Nothing was sent. %s", err, wayOut)
	}
	return nil
}

// holds reports whether config asks for no change.
func (r Record) holds(config computeattr.Blob) bool { return config.Equal(r.Owned) && !r.Unfinished() }

// isAbsent reports whether a read gave no document.
func (l Lifecycle) isAbsent(remote computeattr.Blob) bool {
	return remote.IsEmpty() && l.Empty == EmptyIsFailure
}

// isBare reports whether there has never been a document, nor a wish for one, as
// on a bare-metal host that shares its resource type with VMs.
func (r Record) isBare(config computeattr.Blob) bool {
	return config.IsEmpty() && r.holds(config) && (r.Remote == nil || r.Remote.IsEmpty())
}

func (r Record) input(config, remote computeattr.Blob) computeattr.Input {
	return computeattr.Input{Previous: r.Owned, Config: config, Remote: remote, Applied: r.Applied, Echo: r.Echo}
}

// Wrap puts the document's name before an error, which may be nil.
func (l Lifecycle) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", l.Name, err)
}
