// Package lifecycle decides what happens to a partly owned document from plan to apply to
// refresh. The JSON attribute, the one-line style and the cpu block all go by it. It knows neither SDK.
package lifecycle

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/secrets"
	"github.com/computekit/computekit/terraform/internal/wording"
)

// Call is one document of a resource during one call from Terraform. An adapter fills it
// in, takes a step, and reports Found and Err. Without an Err, it then stores RecordText.
type Call struct {
	Name        string
	IsNew       bool // the machine is being created, so it has no state
	HasUnknowns bool // some argument of the resource is not known yet
	Hidden      bool // Terraform prints none of the document's values

	// A read of {} may be a failed lookup, so it replaces no machine and confirms no removal.
	AllowEmpty    bool // it never is one
	NeedsDocument bool // unless it is allowed, it always is one

	Planner Planner
	Secrets secrets.Change // that of the write-only argument, which every plan includes
	Join    Join

	Record     Record // each step brings it up to date
	RecordText string

	Found []Diagnostic
	Err   error // the first, so that the steps need no checks
}

// Planner compares documents. [computeattr.Rules] is one.
type Planner interface {
	Plan(computeattr.Input) (computeattr.Plan, error)
	Refresh(computeattr.Input) (computeattr.Blob, error)
	Outcome(in computeattr.Input, after computeattr.Blob) (computeattr.Outcome, error)
}

// Join adds to a plan what the same request does for another part of the resource.
// Only the whole says what is refused. The rules are those that made the plan.
type Join func(computeattr.Rules, computeattr.Plan) (computeattr.Plan, error)

// RecordName returns the name under which an adapter keeps the record.
func (c *Call) RecordName() string { return c.Name + RecordSuffix }

// Fail keeps an error, which may be nil, unless there has been one.
func (c *Call) Fail(err error) { c.Err = cmp.Or(c.Err, Wrap(c.Name, err)) }

// Check returns a document, and keeps the error that came with it.
func (c *Call) Check(document computeattr.Blob, err error) computeattr.Blob {
	c.Fail(err)
	return document
}

// CheckPlan is [Call.Check] for a plan.
func (c *Call) CheckPlan(plan computeattr.Plan, err error) computeattr.Plan {
	c.Fail(err)
	return plan
}

// Review judges a configuration against the last read, and returns the paths whose change needs
// a new machine. Without a read there are none, and [Call.Update] fails if one turns out to be needed.
func (c *Call) Review(config computeattr.Blob) (plan computeattr.Plan, replace []string) {
	read := c.Record.Remote
	nothingChanges := c.Record.isUnchangedBy(config) && c.Secrets.IsEmpty()
	if read == nil || nothingChanges {
		return plan, nil
	}
	planned := c.plan(config, *read)
	plan, replace = planned.withSecrets, pathsWith(computeattr.Replace, planned.withSecrets)
	if len(replace) > 0 && read.IsEmpty() && !c.AllowEmpty {
		c.WarnAbout(wording.MaybeNewMachine, replace)
		return plan, nil
	}
	c.warnOfPlan(planned)
	c.Note(c.Misspelt(config, *read)...)
	if c.Record.awaitsFirstApply() { // After that apply, each refresh warns.
		c.warnOfDrift(plan.Drift())
	}
	return plan, replace
}

// Update returns what an update must do to a fresh read. Record becomes the one to
// keep if the update fails, and from which [Call.Applied] goes on.
func (c *Call) Update(config, remote computeattr.Blob) computeattr.Plan {
	c.checkRead(config, remote)
	planned := c.plan(config, remote)
	whole := planned.withSecrets
	if replace := pathsWith(computeattr.Replace, whole); len(replace) > 0 {
		c.Fail(fmt.Errorf("changing %s needs a new machine, which the last read did not show; "+
			"plan again with a refresh, or with -replace", wording.List(replace)))
	}
	if c.Err == nil && c.Join != nil {
		whole = c.CheckPlan(c.Join(planned.rules, whole))
	}
	if c.Fail(Refusal(whole)); c.Err != nil {
		return computeattr.Plan{}
	}
	c.recordSending(planned.plain, remote)
	return whole
}

// checkRead fails if the read before an update may be a failed lookup, and the update depends on it.
func (c *Call) checkRead(config, remote computeattr.Blob) {
	const empty = "the server returned an empty document, so %s; apply again once it can see the machine"
	needsNoRead := c.Record.needsNoDocument(config) && c.Secrets.IsEmpty()
	if !remote.IsEmpty() || c.AllowEmpty || needsNoRead {
		return
	}
	if c.NeedsDocument {
		c.Fail(fmt.Errorf(empty, "there is nothing to merge the update into"))
	}
	lastKnown := c.Check(computeattr.Overlay(c.Record.Owned, c.Record.lastRead()))
	for _, change := range c.plan(config, lastKnown).plain.Changes() {
		if change.Op == computeattr.OpRemove {
			c.Fail(fmt.Errorf(empty, change.Path+" cannot be removed or reset"))
		}
	}
}

// plans are those of one change, without and with the write-only argument.
type plans struct {
	plain, withSecrets computeattr.Plan
	rules              computeattr.Rules // those of withSecrets, if the planner is rules
}

func (c *Call) plan(config, remote computeattr.Blob) plans {
	planner, previous := c.afterFailure(remote)
	in := c.Record.Input(config, remote)
	in.Previous = stated(previous)
	if c.Record.isUnchangedBy(config) {
		// The user approved no change here, and may be ignoring changes, so drift
		// stays. The merged document still holds the write-only values.
		in.Config = c.Check(planner.Refresh(in))
		in.Previous = in.Config
	}
	plain := c.CheckPlan(planner.Plan(in))
	rules, _ := planner.(computeattr.Rules)
	rules, withSecrets, err := c.Secrets.AddTo(rules, plain)
	if c.Fail(err); c.Err != nil {
		return plans{}
	}
	return plans{plain, withSecrets, rules}
}

func pathsWith(effect computeattr.Effect, plan computeattr.Plan) (paths []string) {
	for _, change := range plan.Changes() {
		if change.Effect == effect {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// Refusal is the error of an update whose plan has a refused change.
func Refusal(plan computeattr.Plan) error {
	if err := plan.Refusal(); err != nil {
		return fmt.Errorf("%w. Nothing was sent. %s", err, wording.WayOut)
	}
	return nil
}

// ErrNotChosen is the mistake of planning with rules that were never chosen.
var ErrNotChosen = errors.New("bug in the provider: the rules depend on the resource, so call With first")

// CanJudge takes the error with which the provider chose the rules, and reports whether there
// was none. An unknown value may be its cause, and Terraform plans again once that is known.
func (c *Call) CanJudge(cause error) bool {
	switch {
	case cause == nil:
		return true
	case !c.HasUnknowns:
		c.Fail(Wrap("choosing the rules", cause))
	case !c.IsNew:
		c.Warn("the change is checked during the apply", "Its rules cannot be chosen yet: "+cause.Error()+
			". If it needs a new machine, Terraform stops before it touches this one.")
	}
	return false
}

// Wrap puts a name before an error, which may be nil.
func Wrap(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
