package cpublock

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// SDKv2 stores and plans an unset field as 0, false or "". This file keeps such
// padding from being read as something that the user asked for.

func zero(field cpu.Field) Values {
	switch a := attributes[field]; {
	case a.Collection == shape.Map:
		return Values{field: tftypes.NewValue(a.Type(), map[string]tftypes.Value{})}
	case a.Kind == shape.String:
		return Values{field: tftypes.NewValue(a.Type(), "")}
	case a.Kind == shape.Bool:
		return Values{field: tftypes.NewValue(a.Type(), false)}
	default:
		return Values{field: tftypes.NewValue(a.Type(), 0)}
	}
}

func (v Values) isPadding(field cpu.Field) bool {
	return !v.has(field) || v[field].Equal(zero(field)[field])
}

// zeroIsRequest holds for model = "" and numa = false, but not for cores = 0.
func zeroIsRequest(field cpu.Field) bool {
	spec, err := zero(field).Spec()
	return err == nil && spec.Validate() == nil && !spec.Equal(cpu.Spec{})
}

// Pad returns the block that SDKv2 should store. An unset field whose zero
// would be a request gets the machine's value. So a plan can show numa going
// from true to false, and ignore_changes never asks for a reset.
func (b Block) Pad(owned Values, remote cpu.Spec) (Values, error) {
	if owned == nil {
		return nil, nil
	}
	zeros := Values{}
	for _, field := range b.fields() {
		if !owned.has(field) && zeroIsRequest(field) {
			maps.Copy(zeros, zero(field))
		}
	}
	padded, err := b.project(zeros, remote)
	if err != nil {
		return nil, b.wrap(err)
	}
	maps.Copy(padded, owned)
	return padded, nil
}

// Unpad returns the configuration of a plan without the padding that
// ignore_changes has copied into it from the state.
func Unpad(config, state Values, prior Record) Values {
	wholeCopy := maps.EqualFunc(config, state, tftypes.Value.Equal)
	out := maps.Clone(config)
	maps.DeleteFunc(out, func(field cpu.Field, value tftypes.Value) bool {
		copied := state.has(field) && value.Equal(state[field]) && !prior.Owns(field)
		return copied && (wholeCopy || state.isPadding(field) && !zeroIsRequest(field))
	})
	return out
}

// Approved returns what an apply should carry out. Only the configuration tells
// unset from zero, but only the plan knows of ignore_changes. Where the two
// disagree, a field stays as it was. A map may be ignored key by key, and is
// never padded, so its plan holds.
func (b Block) Approved(config, planned Values, prior Record) Values {
	if planned == nil {
		return nil
	}
	approved := Values{}
	for _, field := range b.fields() {
		source := prior.owned
		switch {
		case config.SameField(field, planned) || config.isPadding(field) && planned.isPadding(field):
			source = config
		case prior.vouched && attributes[field].Collection == shape.Map:
			source = planned
		}
		maps.Copy(approved, source.only(field))
	}
	return approved.Respell(planned)
}
