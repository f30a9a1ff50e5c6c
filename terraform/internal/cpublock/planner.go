package cpublock

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// planner plans the documents of one machine's CPU with [cpu.Platform.Diff].
type planner struct {
	Block
	prior Record
}

func (p planner) Plan(in computeattr.Input) (computeattr.Plan, error) {
	if in.Config.Equal(in.Previous) { // It may hold drift, which need not be a valid configuration.
		in = computeattr.Input{Remote: in.Remote}
	}
	return p.diff(in)
}

func (p planner) diff(in computeattr.Input) (computeattr.Plan, error) {
	previous, previousErr := specOf(in.Previous)
	config, configErr := specOf(in.Config)
	remote, remoteErr := p.withAssumed(in.Remote)
	applied, appliedErr := specOf(in.Applied)
	echo, echoErr := specOf(in.Echo)
	if err := errors.Join(previousErr, configErr, remoteErr, appliedErr, echoErr); err != nil {
		return computeattr.Plan{}, err
	}
	return p.Platform.Diff(cpu.Input{Previous: previous, Config: config, Remote: remote, Applied: applied, Echo: echo})
}

// Refresh goes field by field and without ranges, so that it takes drift too.
func (p planner) Refresh(in computeattr.Input) (computeattr.Blob, error) {
	unbounded := p
	unbounded.Platform.Fields = map[cpu.Field]cpu.Support{}
	for _, field := range cpu.Fields() {
		unbounded.Platform.Fields[field] = cpu.Support{Effect: p.Platform.Fields[field].Effect}
	}
	values, projection := p.valuesOf(in.Config), Values{}
	for field := range values {
		one, err := values.only(field).document()
		if err != nil {
			return computeattr.Blob{}, err
		}
		plan, err := unbounded.Plan(computeattr.Input{Config: one, Remote: in.Remote, Applied: in.Applied, Echo: in.Echo})
		if err == nil && !plan.IsEmpty() && p.supports(field) {
			one, err = echoed.Refresh(plan.Input())
		}
		if err != nil {
			return computeattr.Blob{}, err
		}
		maps.Copy(projection, p.valuesOf(one))
	}
	return projection.document()
}

var echoed = computeattr.MustRules(computeattr.Rule{Path: "", Echo: true})

// Outcome compares reads in which each field that Diff finds equal has Config's value.
func (p planner) Outcome(in computeattr.Input, after computeattr.Blob) (computeattr.Outcome, error) {
	rules, rulesErr := p.keepingDrift(in)
	before, beforeErr := p.respell(in.Config, in.Remote)
	p.prior.Values = p.valuesOf(in.Config)
	respelt, afterErr := p.respell(in.Config, after)
	if err := errors.Join(rulesErr, beforeErr, afterErr); err != nil {
		return computeattr.Outcome{}, err
	}
	outcome, err := rules.Outcome(computeattr.Input{Previous: in.Config, Config: in.Config, Remote: before, Applied: in.Applied, Echo: in.Echo}, respelt)
	// What Diff would remove once more, the server has kept. If Diff fails, nothing is reported.
	left, _ := p.Plan(computeattr.Input{Previous: in.Previous, Config: in.Config, Remote: after})
	for _, change := range left.Changes() {
		if _, isReset := in.Config.Get(change.Path); change.Op == computeattr.OpRemove && !isReset {
			outcome.Released = append(outcome.Released, change.Path)
		}
	}
	return outcome, err
}

// keepingDrift returns rules under which the echo does not take in the drift that Diff keeps.
func (p planner) keepingDrift(in computeattr.Input) (computeattr.Rules, error) {
	plan, _ := p.diff(computeattr.Input{Config: in.Config, Remote: in.Remote, Applied: in.Applied, Echo: in.Echo}) // It has none if it fails.
	var kept []computeattr.Rule
	for _, drift := range plan.Drift() {
		kept = append(kept, computeattr.Rule{Path: drift.Path, Effect: drift.Effect, KeepDrift: true})
	}
	return echoed.Extend(kept...)
}

func (p planner) respell(config, remote computeattr.Blob) (computeattr.Blob, error) {
	projection, err := p.Refresh(computeattr.Input{Config: config, Remote: remote})
	if err != nil {
		return computeattr.Blob{}, err
	}
	return computeattr.Overlay(remote, projection)
}

// withAssumed returns remote with what the record knows where the server is silent.
// Taking that silence for drift could replace the machine on every apply.
func (p planner) withAssumed(remote computeattr.Blob) (cpu.Spec, error) {
	known := Values{}
	// A machine that was made here without a model has the default one.
	if p.prior.Created && slices.Contains(p.Platform.WriteOnly, cpu.FieldModel) {
		known = zeros.only(cpu.FieldModel)
	}
	for field, value := range p.prior.Values {
		if p.isFixed(field) || slices.Contains(p.Platform.WriteOnly, field) {
			known[field] = value
		}
	}
	assumed, assumedErr := known.spec()
	shown, shownErr := specOf(remote)
	if err := errors.Join(assumedErr, shownErr); err != nil {
		return cpu.Spec{}, err
	}
	return shown.WithDefaults(assumed)
}

func specOf(document computeattr.Blob) (spec cpu.Spec, err error) {
	err = json.Unmarshal([]byte(document.String()), &spec)
	return spec, err
}
