package cpublock

import (
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// SDKv2 stores and plans an unset field as 0, false or "". This file keeps such
// padding from being read as something that the user asked for.

var zeros = Block{}.valuesOf(computeattr.MustParse(`{"arch":"","model":"","features":{},"sockets":0,"dies":0,"clusters":0,"cores":0,
	"threads":0,"vcpus":0,"online":0,"numa":false,"shares":0,"limit":0,"request":0,"dedicated":false,"affinity":"","pins":{}}`))

func (v Values) isPadding(field cpu.Field) bool { return !v.has(field) || v[field].Equal(zeros[field]) }

// zeroIsRequest holds for model = "" and numa = false, but not for cores = 0.
func zeroIsRequest(field cpu.Field) bool {
	spec, err := zeros.only(field).spec()
	return err == nil && spec.Validate() == nil && !spec.Equal(cpu.Spec{})
}

// Pad returns the block that SDKv2 should store. An unset field whose zero
// would be a request gets the machine's value. So a plan can show numa going
// from true to false, and ignore_changes never asks for a reset.
func (b Block) Pad(owned Values, remote cpu.Spec) (Values, error) {
	requests := slices.DeleteFunc(b.Chosen(), func(field cpu.Field) bool { return owned.has(field) || !zeroIsRequest(field) })
	unset, held, err := b.documents(zeros.only(requests...), remote)
	if err == nil {
		unset, err = planner{Block: b}.Refresh(computeattr.Input{Config: unset, Remote: held})
	}
	padded := zeros.only(b.Chosen()...)
	maps.Copy(padded, b.valuesOf(unset))
	maps.Copy(padded, owned)
	return padded, b.wrap(err)
}

// Unpad returns the configuration of a plan without the padding that
// ignore_changes has copied into it from the state.
func Unpad(config, state Values, prior Record) Values {
	wholeCopy := maps.EqualFunc(config, state, computeattr.Value.Equal)
	out := maps.Clone(config)
	maps.DeleteFunc(out, func(field cpu.Field, value computeattr.Value) bool {
		copied := state.has(field) && value.Equal(state[field]) && !prior.Owns(field)
		cannotBeMeant := state.isPadding(field) && !zeroIsRequest(field)
		return copied && (wholeCopy || cannotBeMeant)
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
	for _, field := range b.Chosen() {
		source := prior.Values
		bothAreZero := config.isPadding(field) && planned.isPadding(field)
		switch {
		case config.SameField(field, planned) || bothAreZero:
			source = config
		case prior.KnowsOwned && attributes[field].Collection == shape.Map:
			source = planned
		}
		maps.Copy(approved, source.only(field))
	}
	return approved.spelledAs(planned)
}
