package cpublock

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// Values holds the fields of a block that are not null. They may be unknown.
// A missing block is nil, and cpu {} is empty.
type Values map[cpu.Field]tftypes.Value

// Expand takes a block's object apart. If it is unknown, so is every field.
func (b Block) Expand(object tftypes.Value) (Values, error) {
	if err := b.misuse(); err != nil || object.IsNull() {
		return nil, err
	}
	values := Values{}
	if !object.IsKnown() {
		for _, field := range b.fields() {
			values[field] = tftypes.NewValue(attributes[field].Type(), tftypes.UnknownValue)
		}
		return values, nil
	}
	var members map[string]tftypes.Value
	err := object.As(&members)
	for name, member := range members {
		if !member.IsNull() {
			values[cpu.Field(name)] = member
		}
	}
	return values, err
}

// Flatten is the reverse of [Block.Expand].
func (b Block) Flatten(values Values) tftypes.Value {
	block := b.Shape()
	if values == nil {
		return block.Null()
	}
	members := map[string]tftypes.Value{}
	for _, member := range block.Members {
		value, ok := values[cpu.Field(member.Name)]
		if !ok {
			value = member.Null()
		}
		members[member.Name] = value
	}
	return tftypes.NewValue(block.Type(), members)
}

// valuesOf returns the chosen fields of spec.
func (b Block) valuesOf(spec cpu.Spec) (Values, error) {
	text, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	object, err := tfprotov5.DynamicValue{JSON: text}.Unmarshal(Block{}.Shape().Type())
	if err != nil {
		return nil, err
	}
	values, err := b.Expand(object)
	return values.only(b.fields()...), err
}

// Spec converts the values, which must be known. It leaves out a field that it
// cannot convert, and reports it as a [*cpu.FieldError]. An empty map is unset.
func (v Values) Spec() (cpu.Spec, error) {
	var spec cpu.Spec
	var problems []error
	for _, field := range slices.Sorted(maps.Keys(v)) {
		one, err := specOf(field, v[field])
		if err == nil {
			one, err = spec.WithDefaults(one)
		}
		if err == nil {
			spec = one
		}
		problems = append(problems, err)
	}
	if len(spec.Features) == 0 {
		spec.Features = nil
	}
	if len(spec.Pins) == 0 {
		spec.Pins = nil
	}
	return spec, errors.Join(problems...)
}

func specOf(field cpu.Field, value tftypes.Value) (cpu.Spec, error) {
	if !value.IsFullyKnown() {
		return cpu.Spec{}, &cpu.FieldError{Field: field, Err: errors.New("the value is not known until apply")}
	}
	plain, err := shape.Plain(value, nil)
	if err != nil {
		return cpu.Spec{}, &cpu.FieldError{Field: field, Err: err}
	}
	text, err := json.Marshal(map[cpu.Field]any{field: plain})
	if err != nil {
		return cpu.Spec{}, &cpu.FieldError{Field: field, Err: errors.New("the number is too large")}
	}
	return cpu.Parse(text)
}

// Same reports whether the two are known, and differ in spelling at most.
func (v Values) Same(other Values) bool {
	a, errA := v.Spec()
	b, errB := other.Spec()
	return errA == nil && errB == nil && a.Equal(b)
}

// SameField is [Values.Same] for one field.
func (v Values) SameField(field cpu.Field, other Values) bool {
	return v.only(field).Same(other.only(field))
}

// Respell returns v with prior's value for each field that both have, in two
// spellings.
func (v Values) Respell(prior Values) Values {
	out := maps.Clone(v)
	for field, value := range prior {
		if v.has(field) && v.SameField(field, prior) {
			out[field] = value
		}
	}
	return out
}

func (v Values) has(field cpu.Field) bool {
	_, ok := v[field]
	return ok
}

func (v Values) only(fields ...cpu.Field) Values {
	out := Values{}
	for _, field := range fields {
		if v.has(field) {
			out[field] = v[field]
		}
	}
	return out
}

func (v Values) without(fields ...cpu.Field) Values {
	out := maps.Clone(v)
	for _, field := range fields {
		delete(out, field)
	}
	return out
}

// counts can be judged only together.
var counts = []cpu.Field{cpu.FieldSockets, cpu.FieldDies, cpu.FieldClusters, cpu.FieldCores, cpu.FieldThreads, cpu.FieldVCPUs, cpu.FieldOnline}

// undecided returns the unknown fields, and all of any group that has one.
func (v Values) undecided(groups ...[]cpu.Field) []cpu.Field {
	var fields []cpu.Field
	for field, value := range v {
		if value.IsFullyKnown() {
			continue
		}
		fields = append(fields, field)
		for _, group := range groups {
			if slices.Contains(group, field) {
				fields = append(fields, group...)
			}
		}
	}
	return fields
}
