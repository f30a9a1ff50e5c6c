package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
)

// Diagnostic is a warning or an error. Those of this package name paths and never
// values, because a provider cannot see which values the user has marked as sensitive.
// Terraform folds warnings that share a summary, so the summary holds the paths.
type Diagnostic struct {
	Summary, Detail string
	IsError         bool
	Field           string // of a block, or ""
}

// Warning returns one warning about the document.
func (l Lifecycle) Warning(summary, detail string) []Diagnostic {
	return []Diagnostic{{Summary: l.Name + ": " + summary, Detail: detail}}
}

// A message is a warning whose summary has %s in place of the paths.
type message struct{ summary, detail string }

const wayOut = "Take the change back, or plan with -replace to make a new machine."

var (
	needsPowerCycle = message{"the change to %s takes effect after a power cycle",
		"The running machine keeps its present setting until it is powered off and on. A reboot from inside the guest may not be enough."}
	needsNewMachine = message{"the change to %s needs a new machine",
		"The platform cannot change this in place, so the plan replaces the resource."}
	mayNeedNewMachine = message{"the change to %s may need a new machine",
		"The server reported nothing, which may be a failed lookup, and a machine is never replaced on a guess. Plan again once the server answers, or with -replace."}
	mayHaveBeenSent = message{"an update failed, and may have changed %s",
		"The server does not show these values, so this update makes them as configured."}
	unexplained = message{"the server holds %s otherwise than configured",
		"It changed or dropped this during an apply, and would do so again, so nothing is planned. Check that the machine has what you meant. " +
			"To end this warning, configure what the server holds, or ask the provider's author for a rule: " +
			"server_decides if the server may choose the value, or write_only if it never shows it."}
	ignoredEdit = message{"the server ignored the change to %s",
		"It holds what it held before, so the change stays in the plan. It may have a limit. If it stores both values alike, as by rounding, " +
			"configure the one that it holds, or ask the provider's author for a rule that says so."}
	ignoredRemoval = message{"%s keeps its value, and is no longer managed here",
		"The machine still has it after its removal. To change it, set the value that you want."}
	keptAfterImport = message{"%s differs from the machine, and is left as it is",
		"No update may change it, and the machine was not made from this configuration, so it is not replaced unasked. " +
			"Configure the machine's value, or plan with -replace to make a new machine."}
	keptDrift = message{"%s changed outside Terraform, and is left as it is",
		"No update may put it back, and drift alone never replaces a machine. Configure the machine's value, or plan with -replace."}
	keptLoss = message{"the server did not keep %s as configured, and it is left as it is",
		"It holds less than it was sent, and no update may change that. Configure the machine's value, or plan with -replace."}
)

func loss(answer string) message {
	return message{"the server did not keep %s as configured",
		"It answered the last apply with " + answer + ", perhaps because of a limit, so the change stays in the plan. " +
			"Configure what the server allows, or lift the limit. If the server may choose the value, ask the provider's author for the rule server_decides."}
}

// lossOf says what the server made of a value, without printing either.
func lossOf(change computeattr.Change) message {
	switch evidence.Find(change.New.Text(), change.Old.Text()) {
	case evidence.OppositeSwitch:
		return loss("the opposite setting")
	case evidence.Smaller:
		return loss("a smaller amount")
	default:
		return loss("less than it was sent")
	}
}

// refused is no error, which would block a destroy and -replace too.
func refused(change computeattr.Change) message {
	return message{"the change to %s will be refused", "The reason: " + cmp.Or(change.Advice, "no update can make this change") + ". " + wayOut}
}

// findings gathers paths, so that each message is given once.
type findings map[message][]string

func (f findings) add(m message, path string) { f[m] = append(f[m], path) }

func (l Lifecycle) warnings(found findings) (warnings []Diagnostic) {
	for m, paths := range found {
		if len(paths) > 0 {
			warnings = append(warnings, l.Warning(fmt.Sprintf(m.summary, List(paths)), m.detail)...)
		}
	}
	slices.SortFunc(warnings, func(a, b Diagnostic) int { return strings.Compare(a.Summary, b.Summary) })
	return warnings
}

// planWarnings says what a plan needs, and which of its changes have been tried before.
func (l Lifecycle) planWarnings(prior Record, planned plans) []Diagnostic {
	plan := planned.withSecrets
	found := findings{mayHaveBeenSent: slices.Sorted(maps.Keys(prior.Unsure))}
	for _, change := range planned.plain.Changes() {
		if change.Verdict == computeattr.Loss {
			found.add(lossOf(change), change.Path)
		}
	}
	if plan.Effect() == computeattr.Refused && l.Join != nil {
		// The other part may mend what is refused. It may also be unknown yet, and reports its own faults.
		if whole, err := l.Join(planned.rules, plan); err == nil {
			plan = whole
		}
	}
	strongest := plan.Effect()
	for _, change := range plan.Changes() {
		switch {
		case change.Effect != strongest:
		case strongest == computeattr.PowerCycle:
			found.add(needsPowerCycle, change.Path)
		case strongest == computeattr.Replace:
			found.add(needsNewMachine, change.Path)
		case strongest == computeattr.Refused:
			found.add(refused(change), change.Path)
		}
	}
	return append(l.hiddenChanges(planned.withSecrets), l.warnings(found)...)
}

// hiddenChanges lists the changes that Terraform does not print.
func (l Lifecycle) hiddenChanges(plan computeattr.Plan) []Diagnostic {
	if !l.Hidden || plan.IsEmpty() {
		return nil
	}
	signs := map[computeattr.Op]string{computeattr.OpAdd: "+", computeattr.OpReplace: "~", computeattr.OpRemove: "-"}
	var lines []string
	for _, change := range plan.Changes() {
		lines = append(lines, signs[change.Op]+" "+change.Path)
	}
	return []Diagnostic{{Summary: l.Name + " changes: " + List(lines), Detail: "The plan hides these values, because they can be secrets."}}
}

// PowerCycleWarning names the changes that a running machine does not take.
func (l Lifecycle) PowerCycleWarning(where []string) []Diagnostic {
	return l.warnings(findings{needsPowerCycle: where})
}

// Misspelt warns of the keys that remote, which may be empty, lacks and that resemble known ones.
func (l Lifecycle) Misspelt(config, remote computeattr.Blob) (warnings []Diagnostic) {
	if rules, ok := l.Planner.(computeattr.Rules); ok {
		for _, slip := range rules.Misspelt(config, remote) {
			warnings = append(warnings, l.Warning(fmt.Sprintf("%s is not a known key; did you mean %s?", slip.Path, slip.Nearest),
				"The server does not show this key, and no rule names it. An API may accept an unknown key and do nothing.")...)
		}
	}
	return warnings
}

func (l Lifecycle) outcomeWarnings(outcome computeattr.Outcome) []Diagnostic {
	return l.warnings(findings{
		unexplained:                   outcome.Adopted,
		loss("less than it was sent"): outcome.Lost,
		ignoredEdit:                   outcome.Ignored,
		ignoredRemoval:                outcome.Released,
	})
}

// driftWarnings says why each of these differences is not planned.
func (l Lifecycle) driftWarnings(r Record, drift []computeattr.Change) []Diagnostic {
	found := findings{}
	for _, change := range drift {
		switch {
		case change.Verdict == computeattr.Unexplained:
			found.add(unexplained, change.Path)
		case change.Verdict == computeattr.Loss:
			found.add(keptLoss, change.Path)
		case r.Imported:
			found.add(keptAfterImport, change.Path)
		default:
			found.add(keptDrift, change.Path)
		}
	}
	return l.warnings(found)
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

// List keeps a diagnostic readable however large the plan is.
func List(items []string) string {
	const most = 20
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
