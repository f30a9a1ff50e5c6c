package preset

import (
	"errors"
	"maps"

	"github.com/computekit/computekit/computeattr"
)

// PlanEdit plans from base to a copy that a program edited, under a preset's equivalences
// and effects. Such an edit is meant, so nothing is forgotten, ignored or write-only.
func PlanEdit(rules computeattr.Rules, base, edited computeattr.Blob) (computeattr.Plan, error) {
	rules = rules.MustExtend(computeattr.Rule{Path: "/**", Off: []string{"forget", "ignore", "write_only", "reads_as"}})
	// The rest is the server's text, which need not be a valid configuration.
	before, after := maps.Collect(base.Members()), maps.Collect(edited.Members())
	for key, value := range before {
		if value.Equal(after[key]) {
			delete(before, key)
			delete(after, key)
		}
	}
	previous, previousErr := computeattr.From(before)
	config, configErr := computeattr.From(after)
	if err := errors.Join(previousErr, configErr); err != nil {
		return computeattr.Plan{}, err
	}
	return rules.Plan(computeattr.Input{Previous: previous, Config: config, Remote: base})
}
