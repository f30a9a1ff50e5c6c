// Package cpuplan turns a plan for a CPU into a plan for a platform's document,
// which is what its update request is made from. EncodeCPU alone cannot do it:
// it leaves unset fields alone, so a field that the user deleted would stay.
package cpuplan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/jsontree"
)

// Codec is one platform's CPU, preset and conversions.
type Codec struct {
	CPU    cpu.Platform
	Rules  computeattr.Rules
	Decode func(computeattr.Blob) (cpu.Spec, error)
	Encode func(computeattr.Blob, cpu.Spec) (computeattr.Blob, error)
}

// Plan returns the changes to doc that carry out a plan from [cpu.Platform.Diff].
// A change that they would not bring about is a [*cpu.FieldError].
func (c Codec) Plan(doc computeattr.Blob, plan computeattr.Plan) (computeattr.Plan, error) {
	if plan.IsEmpty() {
		return c.Rules.Plan(computeattr.Input{Remote: doc})
	}
	previous, previousErr := specOf(plan.Input().Previous)
	config, configErr := specOf(plan.Input().Config)
	merged, mergedErr := specOf(plan.Merged())
	if err := errors.Join(previousErr, configErr, mergedErr); err != nil {
		return computeattr.Plan{}, fmt.Errorf("not a plan for a CPU: %w", err)
	}
	asked := cpu.Input{Previous: previous, Config: config}
	// An encoder replaces a map whole, and merged has the keys that stay.
	if config.Features != nil {
		config.Features = merged.Features
	}
	if config.Pins != nil {
		config.Pins = merged.Pins
	}
	base, err := c.clear(doc, removed(plan), &config)
	if err != nil {
		return computeattr.Plan{}, err
	}
	update, err := c.write(doc, base, config, asked)
	if err != nil && config.VCPUs == nil && slices.Contains(removed(plan), "/vcpus") {
		// Where the key cannot be removed, its default can be written.
		if fresh, invalid := c.CPU.Effective(config); invalid == nil {
			config.VCPUs = fresh.VCPUs
			return c.write(doc, base, config, asked)
		}
	}
	return update, err
}

func (c Codec) write(doc, base computeattr.Blob, config cpu.Spec, asked cpu.Input) (computeattr.Plan, error) {
	after, err := c.Encode(base, config)
	if err != nil {
		return computeattr.Plan{}, err
	}
	update, err := between(c.Rules, doc, after, doc)
	if err == nil {
		err = c.verify(asked, after, update)
	}
	if err != nil {
		return computeattr.Plan{}, err
	}
	return update, nil
}

// verify reads the update's result back, because a preset holds back what the
// platform would ignore, and some keys cannot be removed.
func (c Codec) verify(asked cpu.Input, after computeattr.Blob, update computeattr.Plan) error {
	result, err := c.Rules.Unmask(after, update.Merged())
	if err != nil {
		return err
	}
	if asked.Remote, err = c.Decode(result); err != nil {
		return err
	}
	left, err := c.CPU.Diff(asked)
	if err != nil || left.IsEmpty() {
		return err
	}
	change := left.Changes()[0]
	field, _, _ := strings.Cut(change.Path[1:], "/")
	if change.Op == computeattr.OpRemove {
		return &cpu.FieldError{Field: cpu.Field(field), Err: fmt.Errorf("an update on %s cannot reset it; set the value that you want", c.CPU.Name)}
	}
	return &cpu.FieldError{Field: cpu.Field(field), Err: fmt.Errorf("an update on %s cannot set it to %v", c.CPU.Name, change.New)}
}

func specOf(doc computeattr.Blob) (cpu.Spec, error) { return cpu.Parse([]byte(doc.String())) }

// removed returns the pointers of the fields that go whole.
func removed(plan computeattr.Plan) []string {
	var paths []string
	for _, change := range plan.Changes() {
		if change.Op == computeattr.OpRemove && slices.Contains(cpu.Fields(), cpu.Field(change.Path[1:])) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

var topology = []string{"/sockets", "/dies", "/clusters", "/cores", "/threads"}

// clear returns doc without the keys that only the removed fields account for.
// A model is reset through config instead, since its flags may have to stay.
func (c Codec) clear(doc computeattr.Blob, paths []string, config *cpu.Spec) (computeattr.Blob, error) {
	if i := slices.Index(paths, "/model"); i >= 0 {
		config.Model, paths = new(""), slices.Delete(paths, i, i+1)
	}
	if len(paths) == 0 {
		return doc, nil
	}
	// The maximum and the topology echo each other, so neither outlives the other.
	if slices.Contains(paths, "/vcpus") {
		paths = append(paths, topology...)
	} else if slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(topology, path) }) {
		paths = append(paths, "/vcpus")
	}
	held, err := c.Decode(doc)
	if err != nil {
		return computeattr.Blob{}, err
	}
	kept, err := without(held, paths, *config)
	if err != nil {
		return computeattr.Blob{}, err
	}
	with, withErr := c.Encode(computeattr.Blob{}, held)
	lacking, lackingErr := c.Encode(computeattr.Blob{}, kept)
	if err := errors.Join(withErr, lackingErr); err != nil {
		return computeattr.Blob{}, err
	}
	plan, err := between(computeattr.Rules{}, with, lacking, doc)
	return plan.Merged(), err
}

// without returns held less some fields. It has config's values already, as
// those that they replace may not fit what is left.
func without(held cpu.Spec, paths []string, config cpu.Spec) (cpu.Spec, error) {
	if config.VCPUs != nil {
		paths = append(paths, topology...)
	}
	doc, err := computeattr.From(held)
	for i := 0; i < len(paths) && err == nil; i++ {
		doc, err = doc.Without(paths[i])
	}
	if err != nil {
		return cpu.Spec{}, err
	}
	kept, err := specOf(doc)
	if err != nil {
		return cpu.Spec{}, err
	}
	if config.Sockets != nil || config.Cores != nil || config.Threads != nil {
		kept.VCPUs = nil
	}
	config.Features, config.Pins = nil, nil
	return config.WithDefaults(kept)
}

// between plans on remote whatever differs between two documents, and no more.
func between(rules computeattr.Rules, before, after, remote computeattr.Blob) (computeattr.Plan, error) {
	previous, previousErr := unlike(before, after)
	config, configErr := unlike(after, before)
	if err := errors.Join(previousErr, configErr); err != nil {
		return computeattr.Plan{}, err
	}
	return rules.Plan(computeattr.Input{Previous: previous, Config: config, Remote: remote})
}

// unlike returns doc without the members, at any depth, that other has too.
func unlike(doc, other computeattr.Blob) (computeattr.Blob, error) {
	root, _ := doc.Get("")
	otherRoot, _ := other.Get("")
	return computeattr.From(unlikeMembers(root, otherRoot))
}

func unlikeMembers(object, other computeattr.Value) map[string]any {
	members := map[string]any{}
	for name, value := range object.Members() {
		switch counterpart, _ := other.Get("/" + jsontree.EscapeSegment(name)); {
		case value.Equal(counterpart):
		case value.Kind() == computeattr.Object && counterpart.Kind() == computeattr.Object:
			members[name] = unlikeMembers(value, counterpart)
		default:
			members[name] = value
		}
	}
	return members
}
