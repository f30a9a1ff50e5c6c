package foremanattr

import (
	"encoding/json"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/same"
)

// genericRules promise nothing live and never replace. What they know of volumes is oVirt's.
func genericRules() []rule {
	return slices.Concat(
		[]rule{
			{Path: "/*", EffectOf: unlessRemoved, Advice: ignores + "what an update leaves out keeps its value, so write the value that you want"},
			{Path: volumes, Refuse: itemChecks{edited: checkGenericVolume}.refuse},
			{Path: volumes + "/*/id", Equal: anyIf(""), Default: json.RawMessage(`""`)},
		},
		preset.Each(volumes+"/*", "bootable wipe_after_delete preallocate", rule{Equal: same.Bool}),
	)
}

// unlessRemoved refuses a removal, except from an array that is sent whole.
func unlessRemoved(t computeattr.Transition) computeattr.Effect {
	isSent := t.New.Kind() != computeattr.Absent
	for ; !isSent && t.Path != ""; t = t.Parent() {
		isSent = t.New.Kind() == computeattr.Array && !isCollection(t.Path)
	}
	if isSent {
		return computeattr.PowerCycle
	}
	return computeattr.Refused
}

func checkGenericVolume(_ string, c itemChange) error {
	if c.before.text("id") == "" {
		return fault.At(c.path, "Foreman gave this disk no id, and would add another or ignore it")
	}
	return nil
}
