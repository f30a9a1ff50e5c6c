package cpu

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Input is the sides of a [Platform.Diff].
type Input struct {
	// Previous is the Config last applied; empty on create and after an import.
	Previous Spec
	// Config is what the user wrote.
	Config Spec
	// Remote is what the server has.
	Remote Spec
	// Applied is the Config of the last apply, without drift, and Echo what the
	// server had right after it. Both are empty if that is not known.
	Applied, Echo Spec
}

// Diff plans the fields that Config sets, and the removal of those that only
// Previous sets. Each change has the field's effect, and a path such as /model,
// /features/aes or /pins/0.
//
// Spellings give no change. Where Remote is silent on a field of Config, it has
// the value of [Platform.Effective], and the plan's documents show that value.
// A reset is done once Remote has no model or the default one. Dropping a field
// is no change if the guest would keep the value without it, now and as it grows.
//
// No guest is replaced over a dropped field, which then just stops being
// managed, nor after an import over a value that the server does not show.
//
// A field that is as in Applied is no change while Remote has Echo's value. Nor is
// it if that would be refused or replace the guest: the plan lists it as drift.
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
	in = Input{p.supported(in.Previous), p.supported(in.Config), in.Remote.Normalize(), p.supported(in.Applied), in.Echo.Normalize()}
	refusals, err := p.refusals(in)
	if err != nil {
		return computeattr.Plan{}, err
	}
	// Stored beside the topology, Online would cap the guest when that grows.
	capped := in.Remote.Online != nil && in.Remote.VCPUs == nil
	unknown, err := p.completeRemote(&in)
	if err != nil {
		return computeattr.Plan{}, err
	}
	rules, err := p.rules(in, unknown, refusals, capped)
	if err != nil {
		return computeattr.Plan{}, err
	}
	keepKeysApart(&in.Previous.Features, &in.Config.Features, &in.Remote.Features)
	keepKeysApart(&in.Previous.Pins, &in.Config.Pins, &in.Remote.Pins)

	previous, previousErr := computeattr.From(in.Previous)
	config, configErr := computeattr.From(in.Config)
	remote, remoteErr := computeattr.From(in.Remote)
	applied, appliedErr := computeattr.From(in.Applied)
	echo, echoErr := computeattr.From(in.Echo)
	if err := errors.Join(previousErr, configErr, remoteErr, appliedErr, echoErr); err != nil {
		return computeattr.Plan{}, err
	}
	if echo.IsEmpty() {
		echo = computeattr.Blob{} // The answer is not known, which is not the same as an empty one.
	}
	return rules.Forbid(p.forbidden...).Plan(computeattr.Input{Previous: previous, Config: config, Remote: remote, Applied: applied, Echo: echo})
}

// refusals returns, by field, why no update can make its change.
func (p Platform) refusals(in Input) (map[Field]string, error) {
	reasons := map[Field]string{}
	if p.Refuse == nil {
		return reasons, nil
	}
	for _, err := range flatten(p.Refuse(in)) {
		refusal, ok := errors.AsType[*FieldError](err)
		if !ok {
			return nil, err
		}
		reasons[refusal.Field] = refusal.Err.Error()
	}
	return reasons, nil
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
func (p Platform) rules(in Input, unknown []Field, refusals map[Field]string, capped bool) (computeattr.Rules, error) {
	outcome, err := p.outcome(in)
	if err != nil {
		return computeattr.Rules{}, err
	}
	rules := []computeattr.Rule{{Path: "", Echo: true, KeepDrift: true}}
	for _, f := range fields {
		support, _ := p.support(f)
		rule := computeattr.Rule{Path: "/" + string(f.name), Effect: support.Effect}
		if rule.Effect == computeattr.Replace && slices.Contains(unknown, f.name) {
			rule.Effect = computeattr.PowerCycle
		}
		if reason, refused := refusals[f.name]; refused && rule.Effect != computeattr.Replace {
			rule.Effect, rule.Advice = computeattr.Refused, reason
		}
		stays := f.equal(&outcome, &in.Remote) && (f.name != FieldOnline || !capped)
		rule.Forget = p.forgets(f) || f.dropped(&in) && (stays || f.name == FieldModel && in.Previous.resetsModel())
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
