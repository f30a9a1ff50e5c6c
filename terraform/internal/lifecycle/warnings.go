package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// Diagnostic is a warning or an error. This package's name paths and never
// values: a provider cannot see which values the user has marked as sensitive.
// Terraform folds warnings that share a summary, so the summary holds the particulars.
type Diagnostic struct {
	Summary, Detail string
	IsError         bool
	Field           string // of a block, or ""
}

// Warning returns one warning about the document.
func (l Lifecycle) Warning(summary, detail string) []Diagnostic {
	return []Diagnostic{{Summary: l.Name + ": " + summary, Detail: detail}}
}

func (l Lifecycle) planWarnings(plan computeattr.Plan) []Diagnostic {
	var warnings []Diagnostic
	if l.Hidden && !plan.IsEmpty() {
		signs := map[computeattr.Op]string{computeattr.OpAdd: "+", computeattr.OpReplace: "~", computeattr.OpRemove: "-"}
		var lines []string
		for _, change := range plan.Changes() {
			lines = append(lines, signs[change.Op]+" "+change.Path)
		}
		warnings = []Diagnostic{{Summary: l.Name + " changes: " + List(lines), Detail: "The plan hides this attribute's values, because it can hold secrets."}}
	}
	if rules, ok := l.Planner.(computeattr.Rules); ok && plan.Effect() == computeattr.Refused && l.Join != nil {
		if whole, err := l.Join(rules, plan); err == nil { // The other part may be unknown yet, and reports its own faults.
			plan = whole
		}
	}
	if plan.Effect() == computeattr.Refused {
		return append(warnings, l.refusedWarnings(plan)...)
	}
	return append(warnings, l.EffectWarning(plan.Effect(), paths(plan, plan.Effect()))...)
}

// EffectWarning names the changes that make a plan more than a live update.
func (l Lifecycle) EffectWarning(effect computeattr.Effect, where []string) []Diagnostic {
	switch change := "the change to " + List(where); effect {
	case computeattr.PowerCycle:
		return l.Warning(change+" takes effect after a power cycle",
			"The running machine keeps its present setting until it is powered off and on. A reboot from inside the guest may not be enough.")
	case computeattr.Replace:
		return l.Warning(change+" needs a new machine", "The platform cannot change this in place, so the plan replaces the resource.")
	default:
		return nil
	}
}

const wayOut = "Take the change back, or plan with -replace to make a new machine."

// refusedWarnings are no errors, which would block a destroy and -replace too.
func (l Lifecycle) refusedWarnings(plan computeattr.Plan) (warnings []Diagnostic) {
	byAdvice := map[string][]string{}
	for _, change := range plan.Changes() {
		if change.Effect == computeattr.Refused {
			advice := cmp.Or(change.Advice, "no update can make this change")
			byAdvice[advice] = append(byAdvice[advice], change.Path)
		}
	}
	for _, advice := range slices.Sorted(maps.Keys(byAdvice)) {
		warnings = append(warnings, l.Warning("the change to "+List(byAdvice[advice])+" will be refused", "The reason: "+advice+". "+wayOut)...)
	}
	return warnings
}

// Misspelt warns of the keys that remote, which may be empty, lacks and that resemble known ones.
func (l Lifecycle) Misspelt(config, remote computeattr.Blob) (warnings []Diagnostic) {
	if rules, ok := l.Planner.(computeattr.Rules); ok && !l.Typed {
		for _, slip := range rules.Misspelt(config, remote) {
			warnings = append(warnings, l.Warning(fmt.Sprintf("%s is not a known key; did you mean %s?", slip.Path, slip.Nearest),
				"The server does not show this key, and no rule names it. An API may accept an unknown key and do nothing.")...)
		}
	}
	return warnings
}

func (l Lifecycle) outcomeWarnings(outcome computeattr.Outcome) []Diagnostic {
	return slices.Concat(
		l.warningAt("the server holds %s otherwise than configured", outcome.Adopted,
			"It has rewritten or dropped this, in a way that no rule explains. That now counts as applied, and makes no diff until either side changes. "+
				"Check that the machine has what you meant."),
		l.warningAt("the server ignored the change to %s", outcome.Ignored,
			"It holds what it held before, so the change stays in the plan. If it stores both values alike, as by rounding, "+
				"configure the one that it holds, or add a rule that explains it."),
		l.warningAt("%s keeps its value, and is no longer managed here", outcome.Released, "The machine still has it after its removal."),
	)
}

func (l Lifecycle) driftWarning(plan computeattr.Plan) []Diagnostic {
	var where []string
	for _, change := range plan.Drift() {
		where = append(where, change.Path)
	}
	return l.warningAt("%s changed outside Terraform, and is left as it is", where,
		"No update can put it back, and drift alone never replaces a machine. Configure the machine's value, or plan with -replace.")
}

func (l Lifecycle) warningAt(summary string, where []string, detail string) []Diagnostic {
	if len(where) == 0 {
		return nil
	}
	return l.Warning(fmt.Sprintf(summary, List(where)), detail)
}

func (l Lifecycle) guessWarning(where []string) []Diagnostic {
	return l.Warning("the change to "+List(where)+" may need a new machine",
		"The server reported nothing, which may be a failed lookup, and a machine is never replaced on a guess. Plan again once the server answers, or with -replace.")
}

func (l Lifecycle) unsureWarning(prior Record) []Diagnostic {
	if len(prior.Unsure) == 0 {
		return nil
	}
	return l.Warning("an update failed, and may have changed "+List(slices.Sorted(maps.Keys(prior.Unsure))),
		"The server does not show these values, so this update makes them as configured.")
}

func (l Lifecycle) failedReadWarning() []Diagnostic {
	return l.Warning("the server returned an empty document",
		"This usually means that it could not reach the hypervisor. The attribute keeps its last known value, so drift goes unseen until a read succeeds.")
}

// Uncompared is the warning of a refresh that cannot use what it read.
func (l Lifecycle) Uncompared(cause error) []Diagnostic {
	return l.Warning("the state cannot be compared with the server's document",
		cause.Error()+". The attribute keeps its last known value, so drift goes unseen until this is mended.")
}

func paths(plan computeattr.Plan, effect computeattr.Effect) []string {
	var found []string
	for _, change := range plan.Changes() {
		if change.Effect == effect {
			found = append(found, change.Path)
		}
	}
	return found
}

// List keeps a diagnostic readable however large the plan is.
func List(items []string) string {
	const most = 20
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
