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

// PaddedState returns the list of blocks that SDKv2 should store. An unset field whose zero
// would be a request gets the machine's value. So a plan can show numa going
// from true to false, and ignore_changes never asks for a reset.
func (b *Block) PaddedState(remote cpu.Spec) []any {
	if b.State == nil {
		return nil
	}
	padded := Values{}
	for _, field := range b.Fields {
		padded[field] = attributes[field].Zero
	}
	requests := b.Check(padded.only(zeroIsRequest...).document())
	in := computeattr.Input{Config: requests, Remote: b.Check(computeattr.From(remote))}
	held := b.Check(planner{Block{Platform: b.Platform, Fields: b.Fields}}.Refresh(in))
	maps.Copy(padded, valuesOf(held, b.Fields))
	maps.Copy(padded, b.State)
	return []any{padded}
}

// Unpad takes out of Config the padding that ignore_changes has copied into it
// from the state, as it does while Terraform plans.
func (b *Block) Unpad() {
	isWholeCopy := reflect.DeepEqual(b.Config, b.State)
	maps.DeleteFunc(b.Config, func(field cpu.Field, value any) bool {
		isCopied := reflect.DeepEqual(value, b.State[field]) && !b.Owned.Has(field)
		cannotBeMeant := isZero(value) && !slices.Contains(zeroIsRequest, field)
		return isCopied && (isWholeCopy || cannotBeMeant)
	})
}

// Approve makes Config what an apply should carry out. Only the configuration tells
// unset from zero, but only the plan knows of ignore_changes. Where the two
// disagree, a field stays as it was. A map may be ignored key by key, and is
// never padded, so its plan holds.
func (b *Block) Approve(planned Values) {
	if planned == nil {
		b.Config = nil
		return
	}
	approved := Values{}
	for _, field := range b.Fields {
		source := b.Owned
		_, isMap := attributes[field].Zero.(entries)
		bothAreZero := isZero(b.Config[field]) && isZero(planned[field])
		switch {
		case b.Config.SameField(field, planned) || bothAreZero:
			source = b.Config
		case b.Record.KnowsOwned && isMap:
			source = planned
		}
		maps.Copy(approved, source.only(field))
	}
	b.Config = approved.spelledAs(planned)
}
