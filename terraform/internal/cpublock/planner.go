package cpublock

import (
	"errors"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// planner plans the documents of one machine's CPU with [cpu.Platform.Diff].
type planner struct{ Block }

func (p planner) Plan(in computeattr.Input) (computeattr.Plan, error) {
	if in.Config.Equal(in.Previous) { // It may hold drift, which need not be a valid configuration.
		in = computeattr.Input{Remote: in.Remote}
	}
	return p.diff(in)
}

func (p planner) diff(in computeattr.Input) (computeattr.Plan, error) {
	var specs cpu.Input
	assumed, err := p.assumed().spec()
	err = errors.Join(err, unmarshal(in.Previous, &specs.Previous), unmarshal(in.Config, &specs.Config),
		unmarshal(in.Remote, &specs.Remote), unmarshal(in.Applied, &specs.Applied), unmarshal(in.Echo, &specs.Echo))
	if err == nil {
		specs.Remote, err = specs.Remote.WithDefaults(assumed)
	}
	if err != nil {
		return computeattr.Plan{}, err
	}
	return p.Platform.Diff(specs)
}

// assumed returns what the record knows where the server is silent.
// Taking that silence for drift could replace the machine on every apply.
func (p planner) assumed() Values {
	isUnreported := func(field cpu.Field) bool { return slices.Contains(p.Platform.WriteOnly, field) }
	known := p.Owned.where(func(field cpu.Field) bool { return p.isFixed(field) || isUnreported(field) })
	if p.Record.Created && isUnreported(cpu.FieldModel) && !known.Has(cpu.FieldModel) {
		known[cpu.FieldModel] = "" // A machine that was made here without a model has the default one.
	}
	return known
}

var echoed = computeattr.MustRules(computeattr.Rule{Path: "", Echo: true})

// Refresh goes field by field and without ranges, so that it takes drift too.
func (p planner) Refresh(in computeattr.Input) (computeattr.Blob, error) {
	unbounded := p
	unbounded.Platform.Fields = map[cpu.Field]cpu.Support{}
	for _, field := range cpu.Fields() {
		unbounded.Platform.Fields[field] = cpu.Support{Effect: p.Platform.Fields[field].Effect}
	}
	projection := Values{}
	for field, value := range valuesOf(in.Config, p.Fields) {
		one, err := Values{field: value}.document()
		if err != nil {
			return one, err
		}
		plan, err := unbounded.Plan(computeattr.Input{Config: one, Remote: in.Remote, Applied: in.Applied, Echo: in.Echo})
		if err == nil && !plan.IsEmpty() && p.supports(field) {
			one, err = echoed.Refresh(plan.Input())
		}
		if err != nil {
			return one, err
		}
		maps.Copy(projection, valuesOf(one, p.Fields))
	}
	return projection.document()
}

// Outcome compares reads in which each field that Diff finds equal has Config's value.
func (p planner) Outcome(in computeattr.Input, after computeattr.Blob) (computeattr.Outcome, error) {
	rules, rulesErr := p.keepingDrift(in)
	before, beforeErr := p.respell(in.Config, in.Remote)
	p.Owned = valuesOf(in.Config, p.Fields)
	respelt, afterErr := p.respell(in.Config, after)
	if err := errors.Join(rulesErr, beforeErr, afterErr); err != nil {
		return computeattr.Outcome{}, err
	}
	// What Diff would remove once more, the server has kept. If Diff fails, nothing is reported.
	left, _ := p.Plan(computeattr.Input{Previous: in.Previous, Config: in.Config, Remote: after})
	in.Previous, in.Remote = in.Config, before
	outcome, err := rules.Outcome(in, respelt)
	for _, change := range left.Changes() {
		if _, isReset := in.Config.Get(change.Path); change.Op == computeattr.OpRemove && !isReset {
			outcome.Released = append(outcome.Released, change.Path)
		}
	}
	return outcome, err
}

// keepingDrift returns rules under which the echo does not take in the drift that Diff keeps.
func (p planner) keepingDrift(in computeattr.Input) (computeattr.Rules, error) {
	in.Previous = computeattr.Blob{}
	plan, _ := p.diff(in) // It has no drift if it fails.
	var kept []computeattr.Rule
	for _, drift := range plan.Drift() {
		kept = append(kept, computeattr.Rule{Path: drift.Path, Effect: drift.Effect, KeepDrift: true})
	}
	return echoed.Extend(kept...)
}

func (p planner) respell(config, remote computeattr.Blob) (computeattr.Blob, error) {
	projection, err := p.Refresh(computeattr.Input{Config: config, Remote: remote})
	if err != nil {
		return projection, err
	}
	return computeattr.Overlay(remote, projection)
}
