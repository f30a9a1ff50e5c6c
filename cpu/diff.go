package cpu

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Input is what [Platform.Diff] compares.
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
// /features/aes or /pins/0. Config must pass [Platform.Validate], apart from
// Verify, whose rules are about a whole guest.
//
// A field that Remote lacks has the value of [Platform.Effective]. A reset is done
// once Remote has no model or the default one. Dropping a field is no change if the
// guest would keep the value anyway, or if removing it would replace the guest.
//
// Every field has the rules [computeattr.Rule.Echo] and [computeattr.Rule.KeepDrift].
func (p Platform) Diff(in Input) (computeattr.Plan, error) {
	if err := errors.Join(p.problems(in.Config)...); err != nil {
		return computeattr.Plan{}, err
	}
	if _, problems := in.Remote.validFields(); problems != nil {
		return computeattr.Plan{}, fmt.Errorf("the server's CPU: %w", errors.Join(problems...))
	}
	in.Previous, in.Config, in.Applied = p.supported(in.Previous), p.supported(in.Config), p.supported(in.Applied)
	in.Remote, in.Echo = in.Remote.Normalize(), in.Echo.Normalize()

	c := comparison{platform: p, Input: in, decoded: in.Remote}
	if err := c.completeRemote(); err != nil {
		return computeattr.Plan{}, err
	}
	rules, err := c.rules()
	if err != nil {
		return computeattr.Plan{}, err
	}
	documents, err := c.documents()
	if err != nil {
		return computeattr.Plan{}, err
	}
	return rules.Forbid(p.forbidden...).Plan(documents)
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

// comparison is one call of Diff.
type comparison struct {
	Input
	platform Platform
	decoded  Spec    // Remote, before completeRemote
	unknown  []Field // the fields of which nothing tells the guest's present value
}

// completeRemote spells out what Remote leaves to defaults. A Default rule would
// leave those fields out of the merged document, where they could then mean
// something else: online follows vcpus.
func (c *comparison) completeRemote() error {
	isImport := c.Previous.Equal(Spec{})
	for _, f := range fields {
		switch isUnreported := slices.Contains(c.platform.WriteOnly, f.name) && !f.isSet(&c.Remote); {
		case !isUnreported:
		case isImport:
			f.copy(&c.Remote, &c.Config)
		case f.isSet(&c.Previous) && f.check(&c.Previous) == nil:
			f.copy(&c.Remote, &c.Previous)
		default:
			c.unknown = append(c.unknown, f.name)
		}
	}
	actual, err := c.platform.actual(c.Remote)
	if err != nil {
		return err
	}
	if c.Remote.resetsModel() {
		c.Remote.Model = nil
	}
	if actual.resetsModel() || c.Config.resetsModel() {
		actual.Model = nil
	}
	for _, f := range fields {
		// The user can drop a count that the server only implies, as Proxmox does vcpus.
		isCompared := f.isSet(&c.Config) || f.isCount() && f.isSet(&c.Previous)
		if isCompared && !f.isSet(&c.Remote) {
			f.copy(&c.Remote, &actual)
		}
		if isImport && !f.isSet(&c.Remote) {
			c.unknown = append(c.unknown, f.name)
		}
	}
	return nil
}

func (c *comparison) rules() (computeattr.Rules, error) {
	refusals, err := c.refusals()
	if err != nil {
		return computeattr.Rules{}, err
	}
	after, err := c.afterApply()
	if err != nil {
		return computeattr.Rules{}, err
	}
	rules := []computeattr.Rule{{Path: "", Echo: true, KeepDrift: true}}
	for _, f := range fields {
		support, _ := c.platform.support(f)
		rule := computeattr.Rule{Path: "/" + string(f.name), Effect: support.Effect}
		if rule.Effect == computeattr.Replace && slices.Contains(c.unknown, f.name) {
			rule.Effect = computeattr.PowerCycle // A value that may not differ is no reason to destroy a guest.
		}
		if reason, isRefused := refusals[f.name]; isRefused && rule.Effect != computeattr.Replace {
			rule.Effect, rule.Advice = computeattr.Refused, reason
		}
		rule.Forget = c.platform.forgets(f) || f.isDropped(&c.Input) && c.needsNoRemoval(f, &after)
		if f.name == FieldModel && c.Config.resetsModel() {
			rule.Reset = json.RawMessage(`""`)
			if rule.Default, err = json.Marshal(after.Model); err != nil {
				return computeattr.Rules{}, err
			}
		}
		if rule.Effect != computeattr.Live || rule.Forget || rule.Reset != nil {
			rules = append(rules, rule)
		}
	}
	return computeattr.NewRules(rules...)
}

// needsNoRemoval reports whether a guest does as well with a field that the user dropped as without it.
func (c *comparison) needsNoRemoval(f field, after *Spec) bool {
	switch {
	case f.name == FieldModel && c.Previous.resetsModel():
		return true
	case f.name == FieldOnline && c.decoded.Online != nil && c.decoded.VCPUs == nil:
		return false // Stored beside the topology, it would cap the guest when that grows.
	}
	return f.equal(after, &c.Remote)
}

// refusals returns, by field, why no update can make its change.
func (c *comparison) refusals() (map[Field]string, error) {
	reasons := map[Field]string{}
	if c.platform.Refuse == nil {
		return reasons, nil
	}
	in := c.Input
	in.Remote = c.decoded
	for _, err := range flatten(c.platform.Refuse(in)) {
		refusal, ok := errors.AsType[*FieldError](err)
		if !ok {
			return nil, err
		}
		reasons[refusal.Field] = refusal.Err.Error()
	}
	return reasons, nil
}

// afterApply returns what the guest will have once Config is applied.
func (c *comparison) afterApply() (Spec, error) {
	kept := c.Remote
	for _, f := range c.platform.cleared(c.Input) {
		f.clear(&kept)
	}
	merged, err := c.Config.WithDefaults(kept)
	if err != nil {
		return Spec{}, err
	}
	return c.platform.actual(merged)
}

// actual returns the effective Spec, in which a field that is still unset has the value that asks for nothing.
func (p Platform) actual(spec Spec) (Spec, error) {
	spec, err := p.effective(spec)
	if err != nil {
		return Spec{}, err
	}
	if *spec.VCPUs == 1 { // One vCPU has only one layout.
		spec.Sockets, spec.Cores = cmp.Or(spec.Sockets, new(1)), cmp.Or(spec.Cores, new(1))
	}
	return spec.WithDefaults(neutral)
}

// documents returns the Specs as the planner takes them.
func (in Input) documents() (computeattr.Input, error) {
	keepKeysApart(&in.Previous.Features, &in.Config.Features, &in.Remote.Features)
	keepKeysApart(&in.Previous.Pins, &in.Config.Pins, &in.Remote.Pins)
	var errs []error
	from := func(spec Spec) computeattr.Blob {
		document, err := computeattr.From(spec)
		errs = append(errs, err)
		return document
	}
	documents := computeattr.Input{Previous: from(in.Previous), Config: from(in.Config), Remote: from(in.Remote), Applied: from(in.Applied)}
	// The planner would take an empty answer for a server that kept nothing.
	if echo := from(in.Echo); !echo.IsEmpty() {
		documents.Echo = echo
	}
	return documents, errors.Join(errs...)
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
