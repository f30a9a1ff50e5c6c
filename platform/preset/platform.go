// Package preset has the shape that every platform shares, and the parts from which
// their rules and codecs are built. You need it only to write a platform of your
// own; examples/platform is a small one.
package preset

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// Platform is all that is known about one API. Request is what its update takes.
// Every field must be set.
type Platform[Request any] struct {
	// Rules say how the API rewrites what it is sent, and what each change needs.
	Rules computeattr.Rules
	// CPU has the platform's name, its CPU settings, and the codec for them.
	CPU cpu.Platform

	// Parse reads a guest's document, as the API returns it or as a person saves it.
	Parse func(data []byte) (computeattr.Blob, error)
	// Format writes a guest's document in the platform's own syntax, secrets included.
	Format func(doc computeattr.Blob) (string, error)

	// DecodeMemory and EncodeMemory read and write a guest's memory, in bytes.
	DecodeMemory func(doc computeattr.Blob) (bytes int64, err error)
	EncodeMemory func(base computeattr.Blob, bytes int64) (computeattr.Blob, error)

	// UpdateRequest carries out a plan that was made with Rules. It fails for a refused change.
	UpdateRequest func(plan computeattr.Plan) (Request, error)
	// EditRequest does the same for a document that a program edited; see [PlanEdit].
	EditRequest func(base, edited computeattr.Blob) (Request, error)
}

// FormatJSON is the Format of a platform whose documents are JSON.
func FormatJSON(doc computeattr.Blob) (string, error) {
	var out bytes.Buffer
	err := json.Indent(&out, []byte(doc.String()), "", "  ")
	return out.String(), err
}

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
