package resource

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Warning names paths and never values, since a provider cannot see which values
// the user has marked as sensitive. Terraform folds warnings that share a summary,
// so the summary holds the particulars.
type Warning struct{ Summary, Detail string }

// topic is a kind of warning. The record stores those that each refresh repeats.
type topic string

const (
	unexplained  topic = "unexplained"
	sortedAnew   topic = "sorted"
	acceptedLoss topic = "loss"
	undeclared   topic = "undeclared"

	lost, ignored, stillThere, keptDrift topic = "lost", "ignored", "still there", "drift"
	powerCycle, newMachine               topic = "power cycle", "new machine"
	onlyLeavesState, unreadable          topic = "leaves state", "unreadable"
)

var wordings = map[topic]Warning{
	unexplained: {"the server holds %s otherwise than configured",
		"It has rewritten or dropped this in a way that nothing explains. Another apply would get the same answer, so the plan shows no change. " +
			"Check that the machine has what you meant. The provider's author can settle this with a rule such as aliases, write_only or server_decides."},
	keptDrift: {"%s changed outside Terraform, and is left as it is",
		"No update can put it back, and drift alone never replaces a machine. Configure the machine's value, or plan with -replace."},
	acceptedLoss: {"the server holds less than configured at %s",
		"An earlier release of the provider accepted this. After the next update, it shows in the plan."},
	undeclared: {"the machine has %s, which the configuration lacks",
		"An earlier release of the provider sent such items back with each update. Now an update may remove one that the server did not add by itself. Declare those that you want to keep."},
	lost: {"the server holds less than configured at %s",
		"This stays in the plan. Configure what the server allows. If the server has the last word here, the provider's author can say so with the rule server_decides."},
	ignored: {"the server ignored the change to %s",
		"It holds what it held before, so the change stays in the plan. If it stores both values alike, configure the one that it holds."},
	stillThere: {"%s keeps its value, and is no longer managed here",
		"The machine still has it after its removal. It may be the server's default, or the server may have ignored the removal."},
	sortedAnew: {"the server keeps %s in its own order",
		"It holds the items in the order that they had before, which is sorted. The provider's author can make the order count with the rule ordered."},
	powerCycle: {"the change to %s takes effect after a power cycle",
		"The running machine keeps its present setting until it is powered off and on. A reboot from inside the guest may not be enough."},
	newMachine: {"the change to %s needs a new machine", "The platform cannot change this in place, so the plan replaces the resource."},
	onlyLeavesState: {"nothing will be removed from the machine at %s",
		"The state was imported, and does not say which values are yours, so these only leave the state. " +
			"To remove one, keep it in the configuration for one apply that changes something else, and drop it then."},
	unreadable: {"%s cannot be compared with the imported machine",
		"No read shows this value, so the machine is taken to have it. If it does not, plan with -replace."},
}

// warnings returns one warning for each topic that any place has.
func (s *step) warnings() (warnings []Warning) {
	where := map[topic][]string{}
	s.root.each(func(p *place) bool {
		if p.warning != "" {
			where[p.warning] = append(where[p.warning], p.printed())
		}
		return true
	})
	for _, topic := range slices.Sorted(maps.Keys(where)) {
		if wording, isKnown := wordings[topic]; isKnown {
			warnings = append(warnings, Warning{s.Name + ": " + fmt.Sprintf(wording.Summary, List(where[topic])), wording.Detail})
		}
	}
	if s.rulesErr != nil && s.hasRules {
		warnings = append(warnings, Warning{s.Name + ": the state cannot be compared by the provider's rules", s.rulesErr.Error() + ". Every difference counts until this is mended."})
	}
	return warnings
}

// List keeps a diagnostic readable however large the plan is.
func List(names []string) string {
	const most = 20
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
