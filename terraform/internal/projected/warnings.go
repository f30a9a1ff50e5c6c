package projected

import (
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// Warning is a diagnostic that names paths and never values: a provider cannot
// see which values the user has marked as sensitive. Terraform folds warnings
// that share a summary into one, so the summary holds the particulars.
type Warning struct{ Summary, Detail string }

func (a Attribute) planWarnings(plan computeattr.Plan) []Warning {
	var warnings []Warning
	if a.Hidden() && !plan.IsEmpty() {
		warnings = append(warnings, a.hiddenChanges(plan))
	}
	return append(warnings, EffectWarnings(a.Name, plan)...)
}

// EffectWarnings names the paths that make a plan more than a live update.
func EffectWarnings(name string, plan computeattr.Plan) []Warning {
	where := list(paths(plan, plan.Effect()))
	switch plan.Effect() {
	case computeattr.PowerCycle:
		return []Warning{{
			Summary: fmt.Sprintf("%s: the change to %s takes effect after a power cycle", name, where),
			Detail:  "The running machine keeps its present setting until it is powered off and on. A reboot from inside the guest may not be enough.",
		}}
	case computeattr.Replace:
		return []Warning{{
			Summary: fmt.Sprintf("%s: the change to %s needs a new machine", name, where),
			Detail:  "The platform cannot change this in place, so the plan replaces the resource.",
		}}
	default:
		return nil
	}
}

func (a Attribute) hiddenChanges(plan computeattr.Plan) Warning {
	signs := map[computeattr.Op]string{computeattr.OpAdd: "+", computeattr.OpReplace: "~", computeattr.OpRemove: "-"}
	var lines []string
	for _, change := range plan.Changes() {
		lines = append(lines, signs[change.Op]+" "+change.Path)
	}
	return Warning{
		Summary: fmt.Sprintf("%s changes: %s", a.Name, list(lines)),
		Detail:  "The plan hides this attribute's values, because it can hold secrets.",
	}
}

// blindWarnings explains a plan that looks like the removal of a whole document.
func (a Attribute) blindWarnings(prior State, known knowledge) []Warning {
	if known.vouched || prior.Text == "" {
		return nil
	}
	return []Warning{{
		Summary: a.Name + ": nothing will be removed from the machine",
		Detail: "Another version of the provider wrote this state, and it does not say which keys are yours. " +
			"Keys that the plan drops only leave the state. A plan with a refresh does not show them.",
	}}
}

func (a Attribute) failedReadWarnings() []Warning {
	return []Warning{{
		Summary: a.Name + ": the server returned an empty document",
		Detail:  "This usually means that it could not reach the hypervisor. The attribute keeps its last known value, so drift goes unseen until a read succeeds.",
	}}
}

func (a Attribute) uncomparedWarnings(cause error) []Warning {
	return []Warning{{
		Summary: a.Name + ": the state cannot be compared with the server's document",
		Detail:  cause.Error() + ". The attribute keeps its last known value, so drift goes unseen until this is mended.",
	}}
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
