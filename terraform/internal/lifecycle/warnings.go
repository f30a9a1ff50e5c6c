package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/internal/wording"
)

// Diagnostic is a warning or an error.
type Diagnostic struct {
	Summary, Detail string
	IsError         bool
	Field           string // of a block, or ""
}

// Note adds to Found.
func (c *Call) Note(found ...Diagnostic) { c.Found = append(c.Found, found...) }

// Warn gives a warning about the document.
func (c *Call) Warn(summary, detail string) {
	c.Note(Diagnostic{Summary: c.Name + ": " + summary, Detail: detail})
}

// WarnAbout gives a warning about these paths, if there are any.
func (c *Call) WarnAbout(w wording.Warning, paths []string) {
	if len(paths) > 0 {
		c.Warn(w.About(paths))
	}
}

// warnOfEach gives each warning once, with the paths of all the changes that call for it.
func (c *Call) warnOfEach(changes []computeattr.Change, warningFor func(computeattr.Change) wording.Warning) {
	paths := map[wording.Warning][]string{}
	for _, change := range changes {
		w := warningFor(change)
		paths[w] = append(paths[w], change.Path)
	}
	byFirstPath := func(a, b wording.Warning) int { return cmp.Compare(paths[a][0], paths[b][0]) }
	for _, w := range slices.SortedFunc(maps.Keys(paths), byFirstPath) {
		c.WarnAbout(w, paths[w])
	}
}

var signs = map[computeattr.Op]string{computeattr.OpAdd: "+ ", computeattr.OpReplace: "~ ", computeattr.OpRemove: "- "}

// warnOfPlan says what a plan needs, and which of its changes have been tried before.
func (c *Call) warnOfPlan(planned plans) {
	plan := planned.withSecrets
	if c.Hidden && !plan.IsEmpty() {
		var lines []string
		for _, change := range plan.Changes() {
			lines = append(lines, signs[change.Op]+change.Path)
		}
		const why = "The plan hides these values, because they can be secrets."
		c.Note(Diagnostic{Summary: c.Name + " changes: " + wording.List(lines), Detail: why})
	}
	c.WarnAbout(wording.MaybeSent, slices.Sorted(maps.Keys(c.Record.Unsure)))
	isNoLoss := func(change computeattr.Change) bool { return change.Verdict != computeattr.Loss }
	c.warnOfEach(slices.DeleteFunc(planned.plain.Changes(), isNoLoss), lossOf)

	if plan.Effect() == computeattr.Refused && c.Join != nil {
		// The other part may mend what is refused. It may also be unknown yet, and reports its own faults.
		if whole, err := c.Join(planned.rules, plan); err == nil {
			plan = whole
		}
	}
	switch strongest := plan.Effect(); strongest {
	case computeattr.PowerCycle:
		c.WarnAbout(wording.PowerCycle, pathsWith(strongest, plan))
	case computeattr.Replace:
		c.WarnAbout(wording.NewMachine, pathsWith(strongest, plan))
	case computeattr.Refused:
		isAllowed := func(change computeattr.Change) bool { return change.Effect != strongest }
		c.warnOfEach(slices.DeleteFunc(plan.Changes(), isAllowed), func(change computeattr.Change) wording.Warning {
			return wording.Refused(cmp.Or(change.Advice, "no update can make this change"))
		})
	}
}

var anyLoss = wording.Loss("less than it was sent")

// lossOf says what the server made of a value, without printing either.
func lossOf(change computeattr.Change) wording.Warning {
	switch evidence.Find(change.New.Text(), change.Old.Text()) {
	case evidence.OppositeSwitch:
		return wording.Loss("the opposite setting")
	case evidence.Smaller:
		return wording.Loss("a smaller amount")
	}
	return anyLoss
}

// Misspelt returns a warning for each key that remote, which may be empty, lacks and that resembles a known one.
func (c *Call) Misspelt(config, remote computeattr.Blob) (warnings []Diagnostic) {
	if rules, ok := c.Planner.(computeattr.Rules); ok {
		for _, slip := range rules.Misspelt(config, remote) {
			warnings = append(warnings, Diagnostic{
				Summary: fmt.Sprintf("%s: %s is not a known key; did you mean %s?", c.Name, slip.Path, slip.Nearest),
				Detail:  "The server does not show this key, and no rule names it. An API may accept it and do nothing.",
			})
		}
	}
	return warnings
}

func (c *Call) warnOfOutcome(outcome computeattr.Outcome) {
	c.WarnAbout(wording.IgnoredRemoval, outcome.Released)
	c.WarnAbout(anyLoss, outcome.Lost)
	c.WarnAbout(wording.Unexplained, outcome.Adopted)
	c.WarnAbout(wording.IgnoredEdit, outcome.Ignored)
}

// warnOfDrift says why each of these differences is not planned.
func (c *Call) warnOfDrift(drift []computeattr.Change) {
	c.warnOfEach(drift, func(change computeattr.Change) wording.Warning {
		switch {
		case change.Verdict == computeattr.Unexplained:
			return wording.Unexplained
		case change.Verdict == computeattr.Loss:
			return wording.KeptLoss
		case c.Record.Imported:
			return wording.KeptAfterImport
		}
		return wording.KeptDrift
	})
}

const driftIsUnseen = ". The attribute keeps its last known value, so drift goes unseen for now."

func (c *Call) warnOfFailedRead() {
	c.Warn("the server returned an empty document", "It probably could not reach the hypervisor"+driftIsUnseen)
}

// Uncompared warns of the error, which may be nil, that keeps a read from being used. It reports whether there is one.
func (c *Call) Uncompared(cause error) bool {
	if cause != nil {
		c.Warn("the state cannot be compared with the server's document", cause.Error()+driftIsUnseen)
	}
	return cause != nil
}
