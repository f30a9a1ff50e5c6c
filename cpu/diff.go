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

// Diff plans the fields that Config sets, and the removal of those that only Previous
// sets, at paths such as /model, /features/aes and /pins/0. Config must pass
// [Platform.Validate], apart from Verify, whose rules are about a whole guest.
//
// A field that Remote lacks has the value of [Platform.Effective]. Dropping a field is
// no change if the guest would keep the value anyway, or would have to be replaced.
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
	c.completeRemote()
	rules, rulesErr := c.rules()
	documents, documentsErr := c.documents()
	if err := cmp.Or(rulesErr, documentsErr); err != nil {
		return computeattr.Plan{}, err
	}
	return rules.Forbid(p.forbidden...).Plan(documents)
}

// supported returns a normalised copy without empty maps and the fields that
// the platform lacks, which no update could ever bring in line.
func (p Platform) supported(spec Spec) Spec {
	for _, f := range fields {
		if _, ok := p.support(f); !ok || !spec.has(f) {
			spec.unset(f)
		}
	}
	return spec.Normalize()
}

type comparison struct {
	Input
	platform Platform
	decoded  Spec    // Remote, before completeRemote
	unknown  []Field // the fields of which nothing tells the guest's present value
}

// completeRemote spells out what Remote leaves to defaults. A Default rule would
// leave those fields out of the merged document, where they could then mean
// something else: online follows vcpus.
func (c *comparison) completeRemote() {
	isImport := c.Previous.Equal(Spec{})
	for _, f := range fields {
		switch isUnreported := slices.Contains(c.platform.WriteOnly, f) && !c.Remote.has(f); {
		case !isUnreported:
		case isImport:
			c.Remote.take(c.Config, f)
		case c.Previous.has(f) && c.Previous.check(f) == nil:
			c.Remote.take(c.Previous, f)
		default:
			c.unknown = append(c.unknown, f)
		}
	}
	actual := c.platform.actual(c.Remote)
	if c.Remote.resetsModel() {
		c.Remote.Model = nil
	}
	if actual.resetsModel() || c.Config.resetsModel() {
		actual.Model = nil
	}
	for _, f := range fields {
		// The user can drop a count that the server only implies, as Proxmox does vcpus.
		isCompared := c.Config.has(f) || f.isCount() && c.Previous.has(f)
		if isCompared && !c.Remote.has(f) {
			c.Remote.take(actual, f)
		}
		if isImport && !c.Remote.has(f) {
			c.unknown = append(c.unknown, f)
		}
	}
}

// actual returns the effective Spec, in which a field that is still unset has the value that asks for nothing.
func (p Platform) actual(spec Spec) Spec {
	spec = p.effective(spec)
	if *spec.VCPUs == 1 { // One vCPU has only one layout.
		spec = spec.over(Spec{Sockets: new(1), Cores: new(1)})
	}
	return spec.over(neutral)
}

func (c *comparison) rules() (computeattr.Rules, error) {
	refusals, err := c.refusals()
	if err != nil {
		return computeattr.Rules{}, err
	}
	kept := c.Remote
	kept.unset(c.platform.cleared(c.Input)...)
	afterApply := c.platform.actual(c.Config.over(kept))

	rules := []computeattr.Rule{{Path: "", Echo: true, KeepDrift: true}}
	for _, f := range fields {
		support, _ := c.platform.support(f)
		rule := computeattr.Rule{Path: "/" + string(f), Effect: support.Effect}
		if rule.Effect == computeattr.Replace && slices.Contains(c.unknown, f) {
			rule.Effect = computeattr.PowerCycle // A value that may not differ is no reason to destroy a guest.
		}
		if reason, isRefused := refusals[f]; isRefused && rule.Effect != computeattr.Replace {
			rule.Effect, rule.Advice = computeattr.Refused, reason
		}
		rule.Forget = c.platform.forgets(f) || c.drops(f) && c.needsNoRemoval(f, afterApply)
		if f == FieldModel && c.Config.resetsModel() {
			rule.Reset = json.RawMessage(`""`)
			if rule.Default, err = json.Marshal(afterApply.Model); err != nil {
				return computeattr.Rules{}, err
			}
		}
		if rule.Effect != computeattr.Live || rule.Forget || rule.Reset != nil {
			rules = append(rules, rule)
		}
	}
	return computeattr.NewRules(rules...)
}

// refusals returns, by field, why no update can make its change.
func (c *comparison) refusals() (map[Field]string, error) {
	if c.platform.Refuse == nil {
		return nil, nil
	}
	in, reasons := c.Input, map[Field]string{}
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

// needsNoRemoval reports whether a guest does as well with a field that the user dropped as without it.
func (c *comparison) needsNoRemoval(f Field, afterApply Spec) bool {
	switch {
	case f == FieldModel && c.Previous.resetsModel():
		return true
	case f == FieldOnline && c.decoded.Online != nil && c.decoded.VCPUs == nil:
		return false // Stored beside the topology, it would cap the guest when that grows.
	}
	return afterApply.agrees(c.Remote, f)
}

func (in Input) drops(f Field) bool { return in.Previous.has(f) && !in.Config.has(f) }

// forgets reports whether dropping the field leaves the guest as it is.
func (p Platform) forgets(f Field) bool {
	support, _ := p.support(f)
	return support.Effect == computeattr.Replace || support.Effect == computeattr.Refused || slices.Contains(p.Forget, f)
}

// cleared returns the fields that go back to their defaults: those that Config
// drops, and the server's counts that only followed from a dropped one.
func (p Platform) cleared(in Input) []Field {
	isRemoved := func(f Field) bool { return in.drops(f) && !p.forgets(f) }
	losesSize := isRemoved(FieldVCPUs) || slices.ContainsFunc(topologyFields, isRemoved)
	return slices.DeleteFunc(Fields(), func(f Field) bool {
		goesWithSize := losesSize && in.followsOtherCounts(f) && !in.Config.has(f) && !p.forgets(f)
		return !isRemoved(f) && !goesWithSize
	})
}

// followsOtherCounts reports whether the server worked a count out from the others.
func (in Input) followsOtherCounts(f Field) bool {
	switch f {
	case FieldVCPUs:
		return in.Remote.Sockets != nil
	case FieldOnline:
		return in.Remote.Online != nil && *in.Remote.Online == cmp.Or(in.Remote.maximum(), in.Remote.topologyProduct())
	}
	return f.isCount() && (in.Previous.VCPUs != nil || in.Config.VCPUs != nil)
}

func (in Input) documents() (computeattr.Input, error) {
	keepKeysApart(&in.Previous.Features, &in.Config.Features, &in.Remote.Features)
	keepKeysApart(&in.Previous.Pins, &in.Config.Pins, &in.Remote.Pins)
	var errs []error
	from := func(spec Spec) computeattr.Blob {
		document, err := computeattr.From(spec)
		errs = append(errs, err)
		return document
	}
	docs := computeattr.Input{Previous: from(in.Previous), Config: from(in.Config), Remote: from(in.Remote), Applied: from(in.Applied)}
	// The planner would take an empty answer for a server that kept nothing.
	if echo := from(in.Echo); !echo.IsEmpty() {
		docs.Echo = echo
	}
	return docs, errors.Join(errs...)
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
