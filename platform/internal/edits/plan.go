// Package edits plans the difference between a document and a copy of it that a
// program has edited.
package edits

import (
	"errors"
	"maps"

	"github.com/computekit/computekit/computeattr"
)

// Plan returns the plan from base to edited, under a preset's equivalences and
// effects. Such an edit is meant, so nothing is forgotten, ignored or write-only.
func Plan(preset computeattr.Rules, base, edited computeattr.Blob) (computeattr.Plan, error) {
	rules, err := preset.Extend(computeattr.Rule{Path: "/**", Off: []string{"forget", "ignore", "write_only"}})
	if err != nil {
		return computeattr.Plan{}, err
	}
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
