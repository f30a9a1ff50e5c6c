package wrapper

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// newWarning names paths and never values, since a provider cannot see which values
// the user has marked as sensitive. Terraform folds warnings that share a summary,
// so the summary holds the particulars.
func newWarning(summary, detail string) *tfprotov6.Diagnostic {
	return &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: summary, Detail: detail}
}

func (c *call) warn(summary, detail string) {
	c.warnings = append(c.warnings, newWarning(c.typeName+": "+summary, detail))
}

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

var wordings = map[topic]struct{ summary, detail string }{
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

// giveWarnings gives one warning for each topic that any place has.
func (s *comparison) giveWarnings() {
	pointers := map[topic][]string{}
	for _, p := range s.root.all(func(p *place) bool { return wordings[p.warning].summary != "" }) {
		pointers[p.warning] = append(pointers[p.warning], p.printed())
	}
	for _, topic := range slices.Sorted(maps.Keys(pointers)) {
		s.warn(fmt.Sprintf(wordings[topic].summary, list(pointers[topic])), wordings[topic].detail)
	}
	if s.rulesErr != nil && s.hasRules {
		s.warn("the state cannot be compared by the provider's rules", s.rulesErr.Error()+". Every difference counts until this is mended.")
	}
}

// printed returns the pointer for a message. It stops at a secret, whose keys are secret too.
func (p *place) printed() string {
	for p.parent != nil && p.parent.isSecret {
		p = p.parent
	}
	return p.pointer()
}

// list keeps a diagnostic readable however large the plan is.
func list(names []string) string {
	const most = 20
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
