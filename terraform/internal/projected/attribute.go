// Package projected is the lifecycle of an attribute whose state is the remote
// document projected on the user's configuration. It holds every decision that
// the two adapters share, and knows neither SDK.
package projected

import (
	"errors"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Attribute has the fields of each adapter's Attribute, which converts to it.
type Attribute struct {
	Name        string
	Rules       computeattr.Rules
	Description string
	Visible     bool
	AllowEmpty  bool
}

// State is what Terraform holds for one attribute. Null is "".
type State struct {
	Text   string // the attribute
	Record string // the companion attribute, or the private state
}

// Hidden reports whether Terraform must treat the attribute as sensitive. It
// can hide a string only as a whole.
func (a Attribute) Hidden() bool {
	return !a.Visible && slices.ContainsFunc(a.Rules.All(), func(r computeattr.Rule) bool { return r.Sensitive })
}

// InvalidSummary heads the diagnostic for an error from [Validate].
const InvalidSummary = "Invalid JSON object"

// Validate checks what needs no remote document.
func Validate(text string) error {
	_, err := computeattr.Parse([]byte(text))
	return err
}

// Same reports whether two values of the attribute differ in formatting at most.
// It does not ask the rules: two documents that ask for the same machine may
// still own different keys, and only an apply records that.
func Same(prior, planned string) bool {
	if prior == planned || prior == "" || planned == "" {
		return prior == planned
	}
	before, errBefore := computeattr.Parse([]byte(prior))
	after, errAfter := computeattr.Parse([]byte(planned))
	return errBefore == nil && errAfter == nil && before.Equal(after)
}

// Initial returns the document for the create call.
func (a Attribute) Initial(planned string) (computeattr.Blob, error) {
	config, err := computeattr.Parse([]byte(planned))
	if err != nil {
		return computeattr.Blob{}, a.wrap(err)
	}
	initial, err := a.Rules.Initial(config)
	return initial, a.wrap(err)
}

// Review is what planning decides about an update.
type Review struct {
	Replace  bool
	Warnings []Warning
}

// Review judges a planned value against the remote document of the last read.
// Without one it plans a plain update, which [Attribute.Plan] refuses if a new
// machine turns out to be needed.
func (a Attribute) Review(prior State, planned string) (Review, error) {
	known, err := load(prior)
	if err != nil || Same(prior.Text, planned) {
		return Review{}, a.wrap(err)
	}
	if known.remote == nil {
		return Review{Warnings: a.blindWarnings(prior, known)}, nil
	}
	plan, err := a.plan(known.owned, planned, *known.remote)
	if err != nil {
		return Review{}, a.wrap(err)
	}
	return Review{Replace: plan.Effect() == computeattr.Replace, Warnings: a.planWarnings(plan)}, nil
}

// Plan returns what an update must do to a fresh read of the remote document.
func (a Attribute) Plan(prior State, planned string, remote computeattr.Blob) (computeattr.Plan, error) {
	known, err := load(prior)
	switch {
	case err != nil:
		return computeattr.Plan{}, a.wrap(err)
	case a.failedRead(remote):
		return computeattr.Plan{}, a.wrap(errors.New("the server returned an empty document, so there is nothing to merge the update into; " +
			"apply again once it can see the machine"))
	case Same(prior.Text, planned):
		plan, err := a.emptyPlan(known.owned, remote)
		return plan, a.wrap(err)
	}
	plan, err := a.plan(known.owned, planned, remote)
	if err == nil && plan.Effect() == computeattr.Replace {
		return computeattr.Plan{}, a.wrap(fmt.Errorf("changing %s needs a new machine, but an update in place was planned from an older read; "+
			"plan again, with a refresh", list(paths(plan, computeattr.Replace))))
	}
	return plan, a.wrap(err)
}

func (a Attribute) plan(previous computeattr.Blob, planned string, remote computeattr.Blob) (computeattr.Plan, error) {
	config, err := computeattr.Parse([]byte(planned))
	if err != nil {
		return computeattr.Plan{}, err
	}
	return a.Rules.Plan(computeattr.Input{Previous: previous, Config: config, Remote: remote})
}

// emptyPlan is for an update of other attributes. The user approved no change
// to this one, and may be ignoring its changes, so drift stays. The merged
// document still holds the write-only values, for an API that takes it whole.
func (a Attribute) emptyPlan(owned, remote computeattr.Blob) (computeattr.Plan, error) {
	current, err := a.Rules.Project(owned, remote)
	if err != nil {
		return computeattr.Plan{}, err
	}
	return a.Rules.Plan(computeattr.Input{Previous: current, Config: current, Remote: remote})
}

// Claim returns the record for a value that is about to be applied.
func Claim(planned string) string { return format(planned, nil) }

// Applied returns the record for a value that was applied, and the read that
// followed. The attribute itself must keep its planned value.
func (a Attribute) Applied(planned string, remote computeattr.Blob) (string, []Warning) {
	if a.failedRead(remote) {
		return Claim(planned), a.failedReadWarnings()
	}
	return format(planned, &remote), nil
}

// Refresh returns the state after a read. Text that no record vouches for is
// dropped, which leaves the resource as if it had just been imported.
func (a Attribute) Refresh(prior State, remote computeattr.Blob) (State, []Warning, error) {
	known, err := load(prior)
	if err != nil {
		return prior, nil, a.wrap(err)
	}
	if a.failedRead(remote) {
		return prior, a.failedReadWarnings(), nil
	}
	text := prior.Text
	var warnings []Warning
	switch projection, err := a.Rules.Project(known.owned, remote); {
	case !known.vouched:
		text = ""
	case err != nil:
		// Newer rules may refuse the stored text. An error would block the very
		// plan that mends it, and a destroy.
		warnings = a.uncomparedWarnings(err)
	case !projection.Equal(known.owned):
		text = storable(projection)
	}
	return State{Text: text, Record: format(text, &remote)}, warnings, nil
}

func (a Attribute) failedRead(remote computeattr.Blob) bool { return remote.IsEmpty() && !a.AllowEmpty }

func (a Attribute) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", a.Name, err)
}
