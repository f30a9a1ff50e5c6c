package wrapper

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/internal/wording"
)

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
	takenOnTrust                         topic = "on trust"
)

var wordings = map[topic]wording.Warning{
	unexplained: wording.Unexplained,
	keptDrift:   wording.KeptDrift,
	ignored:     wording.IgnoredEdit,
	stillThere:  wording.IgnoredRemoval,
	powerCycle:  wording.PowerCycle,
	newMachine:  wording.NewMachine,

	acceptedLoss: {Summary: "the server holds less than configured at %s",
		Detail: "An earlier release of the provider accepted this. After the next update, it shows in the plan."},
	undeclared: {Summary: "the machine has %s, which the configuration lacks",
		Detail: "An earlier release of the provider sent such items back with each update. Now an update may remove one that the server did not add by itself. Declare those that you want to keep."},
	lost: {Summary: "the server holds less than configured at %s",
		Detail: "This stays in the plan. Configure what the server allows. If the server has the last word here, the provider's author can say so with the rule server_decides."},
	takenOnTrust: {Summary: "the server holds %s as before, which counts as its spelling of the configured value",
		Detail: "No earlier apply tells this from an edit that the server ignored. If you have just changed the value, check that the machine has it."},
	sortedAnew: {Summary: "the server keeps %s in its own order",
		Detail: "It holds the items in the order that they had before, which is sorted. The provider's author can make the order count with the rule ordered."},
	onlyLeavesState: {Summary: "nothing will be removed from the machine at %s",
		Detail: "The state was imported, and does not say which values are yours, so these only leave the state. " +
			"To remove one, keep it in the configuration for one apply that changes something else, and drop it then."},
	unreadable: {Summary: "%s cannot be compared with the imported machine",
		Detail: "No read shows this value, so the machine is taken to have it. If it does not, plan with -replace."},
}

// giveWarnings gives one warning for each topic that any place has.
func (s *comparison) giveWarnings() {
	pointers := map[topic][]string{}
	for _, p := range s.root.all(func(p *place) bool { return wordings[p.warning].Summary != "" }) {
		pointers[p.warning] = append(pointers[p.warning], p.printed())
	}
	for _, topic := range slices.Sorted(maps.Keys(pointers)) {
		s.warn(wordings[topic].About(distinct(pointers[topic])))
	}
	if s.rulesErr != nil && s.hasRules {
		s.warn("the state cannot be compared by the provider's rules", s.rulesErr.Error()+". Every difference counts until this is mended.")
	}
}

// printed returns the pointer for a message. It stops at a secret, whose keys are secret too.
func (p *place) printed() string {
	for p.parent != nil && p.parent.shape.Sensitive {
		p = p.parent
	}
	return p.pointer()
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
