// Package lifecycle decides what happens to a partly owned document from plan
// to apply to refresh. The JSON attribute, the one-line style and the cpu blocks
// take every verdict from it, and differ in how they plan and what they store.
// It knows neither SDK.
package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/secrets"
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
	EmptyIsDoubtful              // it may be one, so it replaces no machine and confirms no removal
	EmptyIsValid
)

// Lifecycle is that of one document of a resource.
type Lifecycle struct {
	Name    string // what messages call the document
	Planner Planner
	Empty   Empty
	Hidden  bool // Terraform prints none of its values
	// Secrets is the change of the write-only argument, which every plan includes.
	Secrets secrets.Change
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
	// IsPending says that an attribute needs an update, or may, even if its text stays.
	IsPending bool
}

// Review judges a configuration against the last read. Without one it plans a
// plain update, which [Lifecycle.Update] refuses if a new machine turns out to
// be needed.
func (l Lifecycle) Review(prior Record, config computeattr.Blob) (Review, error) {
	nothingChanges := prior.isUnchangedBy(config) && l.Secrets.IsEmpty()
	if prior.Remote == nil || nothingChanges {
		return Review{}, nil
	}
	planned, err := l.plan(prior, config, *prior.Remote)
	plan, replace := planned.withSecrets, replacing(planned.withSecrets)
	if len(replace) > 0 && prior.Remote.IsEmpty() && l.Empty != EmptyIsValid {
		return Review{Plan: plan, Warnings: l.warnings(findings{mayNeedNewMachine: replace})}, nil
	}
	warnings := slices.Concat(l.planWarnings(prior, planned), l.Misspelt(config, *prior.Remote))
	if prior.awaitsFirstApply() { // After that apply, each refresh warns.
		warnings = append(warnings, l.driftWarnings(prior, plan.Drift())...)
	}
	return Review{Plan: plan, Replace: replace, Warnings: warnings}, Wrap(l.Name, err)
}

// Update returns what an update must do to a fresh read. The record is the one
// to keep if the update fails, and from which [Lifecycle.Applied] goes on.
func (l Lifecycle) Update(prior Record, config, remote computeattr.Blob) (computeattr.Plan, Record, error) {
	planned, err := l.plan(prior, config, remote)
	whole := planned.withSecrets
	if replace := replacing(whole); len(replace) > 0 {
		err = fmt.Errorf("changing %s needs a new machine, but the last read did not show that, so an update in place was planned; "+
			"plan again with a refresh, or with -replace", List(replace))
	}
	if err = cmp.Or(l.checkRead(prior, config, remote), err); err == nil && l.Join != nil {
		whole, err = l.Join(planned.rules, whole)
	}
	if err = cmp.Or(err, Refusal(whole)); err != nil {
		return computeattr.Plan{}, prior, Wrap(l.Name, err)
	}
	begun, err := l.recordForFailure(prior, planned.plain, remote)
	return whole, begun, Wrap(l.Name, err)
}

// checkRead fails if the read before an update may be a failed lookup, and the update depends on it.
func (l Lifecycle) checkRead(prior Record, config, remote computeattr.Blob) error {
	const advice = "; apply again once it can see the machine"
	needsNoRead := prior.needsNoDocument(config) && l.Secrets.IsEmpty()
	switch {
	case !remote.IsEmpty() || l.Empty == EmptyIsValid || needsNoRead:
		return nil
	case l.Empty == EmptyIsFailure:
		return errors.New("the server returned an empty document, so there is nothing to merge the update into" + advice)
	}
	lastKnown, err := computeattr.Overlay(prior.Owned, prior.lastRead())
	if err != nil {
		return err
	}
	planned, err := l.plan(prior, config, lastKnown)
	for _, change := range planned.plain.Changes() {
		if change.Op == computeattr.OpRemove {
			return fmt.Errorf("the server returned an empty document, so %s cannot be removed or reset%s", change.Path, advice)
		}
	}
	return err
}

// plans are those of one change, without and with the write-only argument.
type plans struct {
	plain, withSecrets computeattr.Plan
	rules              computeattr.Rules // those of withSecrets, if the planner is rules
}

func (l Lifecycle) plan(prior Record, config, remote computeattr.Blob) (p plans, err error) {
	planner, previous, err := l.afterFailure(prior, remote)
	in := prior.Input(config, remote)
	in.Previous = stated(previous)
	if err == nil && prior.isUnchangedBy(config) {
		// The user approved no change here, and may be ignoring changes, so drift
		// stays. The merged document still holds the write-only values.
		in.Config, err = planner.Refresh(in)
		in.Previous = in.Config
	}
	if err == nil {
		p.plain, err = planner.Plan(in)
	}
	if err == nil {
		rules, _ := planner.(computeattr.Rules)
		p.rules, p.withSecrets, err = l.Secrets.AddTo(rules, p.plain)
	}
	return p, err
}

// replacing returns the paths whose change needs a new machine.
func replacing(plan computeattr.Plan) (paths []string) {
	for _, change := range plan.Changes() {
		if change.Effect == computeattr.Replace {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// Refusal is the error of an update whose plan has a refused change.
func Refusal(plan computeattr.Plan) error {
	if err := plan.Refusal(); err != nil {
		return fmt.Errorf("%w. Nothing was sent. %s", err, wayOut)
	}
	return nil
}

// ErrNotChosen is the mistake of planning with rules that were never chosen.
var ErrNotChosen = errors.New("bug in the provider: the rules depend on the resource, so call With first")

// WithoutRules returns what a plan does when the provider could not choose the rules.
// While part of the configuration is unknown, that may be the cause, and
// Terraform plans again once it is known: until then nothing is judged.
func WithoutRules(name string, cause error, configKnown, creating bool) ([]Diagnostic, error) {
	switch {
	case configKnown:
		return nil, Wrap(name+": choosing the rules", cause)
	case creating:
		return nil, nil
	}
	return Lifecycle{Name: name}.Warning("the change is checked during the apply",
		"Its rules cannot be chosen yet: "+cause.Error()+". If it needs a new machine, Terraform stops before it touches this one."), nil
}

// Wrap puts a name before an error, which may be nil.
func Wrap(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
