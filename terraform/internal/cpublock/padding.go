package cpublock

import (
	"maps"
	"reflect"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// SDKv2 stores and plans an unset field as 0, false or "". This file keeps such
// padding from being read as something that the user asked for.

// zeroIsRequest has the fields in which a user can mean zero: numa = false, but not cores = 0.
var zeroIsRequest = []cpu.Field{cpu.FieldModel, cpu.FieldNUMA, cpu.FieldLimit, cpu.FieldRequest, cpu.FieldDedicated}

func isZero(value any) bool {
	if held, isMap := value.(entries); isMap {
		return len(held) == 0
	}
	return value == nil || value != (Unknown{}) && reflect.ValueOf(value).IsZero()
}

// PaddedState returns the block that SDKv2 should store. An unset field whose zero
// would be a request gets the machine's value. So a plan can show numa going
// from true to false, and ignore_changes never asks for a reset.
func (c *Call) PaddedState(remote cpu.Spec) Values {
	padded := Values{}
	for _, field := range c.Chosen() {
		padded[field] = attributes[field].Zero
	}
	requests := c.checked(padded.only(zeroIsRequest...).document())
	in := computeattr.Input{Config: requests, Remote: c.checked(computeattr.From(remote))}
	held := c.checked(planner{Block: c.Block}.Refresh(in))
	maps.Copy(padded, c.valuesOf(held))
	maps.Copy(padded, c.State)
	return padded
}

// Unpad takes out of Config the padding that ignore_changes has copied into it
// from the state, as it does while Terraform plans.
func (c *Call) Unpad() {
	isWholeCopy := reflect.DeepEqual(c.Config, c.State)
	maps.DeleteFunc(c.Config, func(field cpu.Field, value any) bool {
		isCopied := reflect.DeepEqual(value, c.State[field]) && !c.Owned.Has(field)
		cannotBeMeant := isZero(value) && !slices.Contains(zeroIsRequest, field)
		return isCopied && (isWholeCopy || cannotBeMeant)
	})
}

// Approve makes Config what an apply should carry out. Only the configuration tells
// unset from zero, but only the plan knows of ignore_changes. Where the two
// disagree, a field stays as it was. A map may be ignored key by key, and is
// never padded, so its plan holds.
func (c *Call) Approve(planned Values) {
	if planned == nil {
		c.Config = nil
		return
	}
	approved := Values{}
	for _, field := range c.Chosen() {
		source := c.Owned
		_, isMap := attributes[field].Zero.(entries)
		bothAreZero := isZero(c.Config[field]) && isZero(planned[field])
		switch {
		case c.Config.SameField(field, planned) || bothAreZero:
			source = c.Config
		case c.Record.KnowsOwned && isMap:
			source = planned
		}
		maps.Copy(approved, source.only(field))
	}
	c.Config = approved.spelledAs(planned)
}
