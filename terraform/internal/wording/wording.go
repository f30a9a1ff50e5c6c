// Package wording holds the warnings about paths, so that all adapters speak alike.
package wording

import (
	"fmt"
	"strings"
)

// Warning names paths and never values, because a provider cannot see which values the
// user has marked as sensitive. Terraform folds warnings that share a summary, so the
// paths go in the summary, in place of its %s.
type Warning struct{ Summary, Detail string }

const (
	// WayOut ends a refusal.
	WayOut    = "Take the change back, or plan with -replace to make a new machine."
	toEndThis = " Configure the machine's value, or plan with -replace."
)

// These are about a planned change.
var (
	PowerCycle = Warning{"the change to %s takes effect after a power cycle",
		"The machine keeps its present setting until it is powered off and on. A reboot may not be enough."}
	NewMachine = Warning{"the change to %s needs a new machine",
		"The platform cannot change this in place, so the plan replaces the resource."}
	MaybeNewMachine = Warning{"the change to %s may need a new machine",
		"The server reported nothing, which may be a failed lookup. Plan again once it answers, or with -replace."}
	MaybeSent = Warning{"an update failed, and may have changed %s",
		"The server does not show these values, so this update makes them as configured."}
)

// These are about what the server holds.
var (
	Unexplained = Warning{"the server holds %s otherwise than configured",
		"Another apply would get the same answer, so nothing is planned. Check that the machine has what you meant. " +
			"Configure what the server holds, or ask the provider's author for a rule such as server_decides or write_only."}
	IgnoredEdit = Warning{"the server ignored the change to %s",
		"The change stays in the plan. If the server has a limit, or stores both values alike, configure the one that it holds."}
	IgnoredRemoval = Warning{"%s keeps its value, and is no longer managed here",
		"The machine still has it after its removal. To change it, set the value that you want."}
	KeptAfterImport = Warning{"%s differs from the machine, and is left as it is",
		"No update may change it, and a machine that was not made from this configuration is not replaced unasked." + toEndThis}
	KeptDrift = Warning{"%s changed outside Terraform, and is left as it is",
		"No update may put it back, and drift alone never replaces a machine." + toEndThis}
	KeptLoss = Warning{"the server did not keep %s as configured, and it is left as it is",
		"It holds less than it was sent, and no update may change that." + toEndThis}
)

// Loss is about a value that the server answered with less.
func Loss(answer string) Warning {
	return Warning{"the server did not keep %s as configured",
		"It answered the last apply with " + answer + ", so the change stays in the plan. " +
			"Configure what the server allows, or ask the provider's author for the rule server_decides."}
}

// Refused is about a change that no update carries. An error would block a destroy and -replace too.
func Refused(reason string) Warning {
	return Warning{"the change to %s will be refused", "The reason: " + reason + ". " + WayOut}
}

// About returns the summary and the detail for these paths.
func (w Warning) About(paths []string) (summary, detail string) {
	return fmt.Sprintf(w.Summary, List(paths)), w.Detail
}

// List keeps a message readable however large the plan is.
func List(items []string) string {
	const most = 20
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
