package lifecycle

import (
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
		warnings = []Diagnostic{{Summary: l.Name + " changes: " + list(lines), Detail: "The plan hides this attribute's values, because it can hold secrets."}}
	}
	return append(warnings, l.EffectWarning(plan.Effect(), paths(plan, plan.Effect()))...)
}

// EffectWarning names the changes that make a plan more than a live update.
func (l Lifecycle) EffectWarning(effect computeattr.Effect, where []string) []Diagnostic {
	switch change := "the change to " + list(where); effect {
	case computeattr.PowerCycle:
		return l.Warning(change+" takes effect after a power cycle",
			"The running machine keeps its present setting until it is powered off and on. A reboot from inside the guest may not be enough.")
	case computeattr.Replace:
		return l.Warning(change+" needs a new machine", "The platform cannot change this in place, so the plan replaces the resource.")
	default:
		return nil
	}
}

func (l Lifecycle) guessWarning(where []string) []Diagnostic {
	return l.Warning("the change to "+list(where)+" may need a new machine",
		"The server reported nothing, which may be a failed lookup, and a machine is never replaced on a guess. Plan again once the server answers, or with -replace.")
}

func (l Lifecycle) unsureWarning(prior Record) []Diagnostic {
	if len(prior.Unsure) == 0 {
		return nil
	}
	return l.Warning("an update failed, and may have changed "+list(slices.Sorted(maps.Keys(prior.Unsure))),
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

// list keeps a diagnostic readable however large the plan is.
func list(items []string) string {
	const most = 20
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
