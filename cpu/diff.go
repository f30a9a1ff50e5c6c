package cpu

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Input is the three sides of a [Platform.Diff].
type Input struct {
	// Previous is the Config last applied; empty on create and after an import.
	Previous Spec
	// Config is what the user wrote.
	Config Spec
	// Remote is what the server has.
	Remote Spec
}

// Diff plans the fields that Config sets, and the removal of those that only
// Previous sets. Each change has the field's effect, and a path such as /model,
// /features/aes or /pins/0.
//
// Spellings give no change. Where Remote is silent on a field of Config, it has
// the value of [Platform.Effective], and the plan's documents show that value.
// A reset is done once Remote has no model or the default one. Dropping a field
// is no change if the guest would keep the value without it.
//
// No guest is replaced over a dropped field, which then just stops being
// managed, nor after an import over a value that the server does not show.
//
// Config must pass [Platform.Validate], apart from Verify, whose rules are
// about a whole guest.
func (p Platform) Diff(in Input) (computeattr.Plan, error) {
	if err := errors.Join(p.problems(in.Config)...); err != nil {
		return computeattr.Plan{}, err
	}
	if _, problems := in.Remote.validFields(); problems != nil {
		return computeattr.Plan{}, fmt.Errorf("the server's CPU: %w", errors.Join(problems...))
	}
	in = Input{Previous: p.supported(in.Previous), Config: p.supported(in.Config), Remote: in.Remote.Normalize()}
	unknown, err := p.completeRemote(&in)
	if err != nil {
		return computeattr.Plan{}, err
	}
	rules, err := p.rules(in, unknown)
	if err != nil {
		return computeattr.Plan{}, err
	}
	keepKeysApart(&in.Previous.Features, &in.Config.Features, &in.Remote.Features)
	keepKeysApart(&in.Previous.Pins, &in.Config.Pins, &in.Remote.Pins)

	previous, previousErr := computeattr.From(in.Previous)
	config, configErr := computeattr.From(in.Config)
	remote, remoteErr := computeattr.From(in.Remote)
	if err := errors.Join(previousErr, configErr, remoteErr); err != nil {
		return computeattr.Plan{}, err
	}
	return rules.Plan(computeattr.Input{Previous: previous, Config: config, Remote: remote})
}

// supported returns a normalised copy without empty maps and the fields that
// the platform lacks, which no update could ever bring in line.
func (p Platform) supported(spec Spec) Spec {
	spec = spec.Normalize()
	for _, f := range fields {
		if _, ok := p.support(f); !ok || !f.isSet(&spec) {
			f.clear(&spec)
		}
	}
	return spec
}

// rules gives each field its effect. A field in unknown is not known to differ,
// so it is no reason to destroy a guest.
func (p Platform) rules(in Input, unknown []Field) (computeattr.Rules, error) {
	outcome, err := p.outcome(in)
	if err != nil {
		return computeattr.Rules{}, err
	}
	var rules []computeattr.Rule
	for _, f := range fields {
		support, _ := p.support(f)
		rule := computeattr.Rule{Path: "/" + string(f.name), Effect: support.Effect}
		if rule.Effect == computeattr.Replace && slices.Contains(unknown, f.name) {
			rule.Effect = computeattr.PowerCycle
		}
		rule.Forget = p.forgets(f) ||
			f.dropped(&in) && (f.equal(&outcome, &in.Remote) || f.name == FieldModel && in.Previous.resetsModel())
		if f.name == FieldModel && in.Config.resetsModel() {
			rule.Reset = json.RawMessage(`""`)
			if rule.Default, err = json.Marshal(outcome.Model); err != nil {
				return computeattr.Rules{}, err
			}
		}
		if rule.Effect != computeattr.Live || rule.Forget || rule.Reset != nil {
			rules = append(rules, rule)
		}
	}
	return computeattr.NewRules(rules...)
}

// outcome returns what the guest will have once Config is applied.
func (p Platform) outcome(in Input) (Spec, error) {
	kept := in.Remote
	for _, f := range p.abandoned(in) {
		f.clear(&kept)
	}
	merged, err := in.Config.WithDefaults(kept)
	if err != nil {
		return Spec{}, err
	}
	return p.actual(merged)
}

// actual is effective, with the neutral value wherever that is silent.
func (p Platform) actual(spec Spec) (Spec, error) {
	spec, err := p.effective(spec)
	if err != nil {
		return Spec{}, err
	}
	if *spec.VCPUs == 1 { // it has only one layout
		spec.Sockets, spec.Cores = cmp.Or(spec.Sockets, new(1)), cmp.Or(spec.Cores, new(1))
	}
	return spec.WithDefaults(neutral)
}

// completeRemote spells out what Remote leaves to defaults. A Default rule would
// leave those fields out of the merged document, where they could then mean
// something else: online follows vcpus. It returns the fields of Config whose
// present value nothing vouches for.
func (p Platform) completeRemote(in *Input) (unknown []Field, err error) {
	isImport := in.Previous.Equal(Spec{})
	for _, f := range fields {
		switch {
		case !slices.Contains(p.WriteOnly, f.name) || f.isSet(&in.Remote):
		case isImport:
			f.copy(&in.Remote, &in.Config)
		case f.isSet(&in.Previous) && f.check(&in.Previous) == nil:
			f.copy(&in.Remote, &in.Previous)
		default:
			unknown = append(unknown, f.name)
		}
	}
	actual, err := p.actual(in.Remote)
	if err != nil {
		return nil, err
	}
	if in.Remote.resetsModel() {
		in.Remote.Model = nil
	}
	if actual.resetsModel() || in.Config.resetsModel() {
		actual.Model = nil
	}
	for _, f := range fields {
		// A count can be dropped that the server only implies, as Proxmox does vcpus.
		if managed := f.isSet(&in.Config) || f.isCount() && f.isSet(&in.Previous); managed && !f.isSet(&in.Remote) {
			f.copy(&in.Remote, &actual)
		}
		if isImport && !f.isSet(&in.Remote) {
			unknown = append(unknown, f.name)
		}
	}
	return unknown, nil
}

// keepKeysApart makes a managed map exist in Config and Remote, so that each key
// is a change of its own instead of part of one change to the whole map.
func keepKeysApart[K comparable, V any](previous, config, remote *map[K]V) {
	if *previous == nil && *config == nil {
		return
	}
	for _, side := range []*map[K]V{config, remote} {
		if *side == nil {
			*side = map[K]V{}
		}
	}
}
