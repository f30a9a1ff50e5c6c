package cpublock

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// Values holds the fields of a block that are not null, as the user spelled
// them. An array stands for what is unknown. A missing block is nil, and cpu {} is empty.
type Values map[cpu.Field]computeattr.Value

// Expand takes a block's object apart. If it is unknown, so is every field.
func (b Block) Expand(object tftypes.Value) (Values, error) {
	if err := b.misuse(); err != nil || object.IsNull() {
		return nil, err
	}
	plain, err := shape.Plain(object, nil)
	if err != nil {
		return nil, err
	}
	fields, isKnown := plain.(map[string]any)
	if !isKnown {
		fields = map[string]any{}
		for _, field := range b.Chosen() {
			fields[string(field)] = plain
		}
	}
	return b.FromPlain(fields)
}

// FromPlain returns the fields whose values are as [shape.Plain] gives them.
func (b Block) FromPlain(fields map[string]any) (Values, error) {
	for name, value := range fields {
		if number, ok := value.(float64); ok && math.IsInf(number, 0) {
			fields[name] = json.Number("1e999") // JSON has no infinity, and validation refuses this too.
		}
	}
	document, err := computeattr.From(fields)
	return b.valuesOf(document), err
}

// valuesOf returns the chosen fields of a document.
func (b Block) valuesOf(document computeattr.Blob) Values {
	values := Values{}
	for name, value := range document.Members() {
		values[cpu.Field(name)] = value
	}
	return values.only(b.Chosen()...)
}

// spec converts the values, which must be known. An empty map is unset.
func (v Values) spec() (cpu.Spec, error) {
	document, err := computeattr.From(v)
	if err != nil {
		return cpu.Spec{}, err
	}
	spec, err := cpu.Parse([]byte(document.String()))
	if len(spec.Features) == 0 {
		spec.Features = nil
	}
	if len(spec.Pins) == 0 {
		spec.Pins = nil
	}
	return spec.Normalize(), err
}

// document returns the values in the one spelling that plans and records have.
func (v Values) document() (computeattr.Blob, error) {
	spec, err := v.spec()
	if err != nil {
		return computeattr.Blob{}, err
	}
	return computeattr.From(spec)
}

// Same reports whether the two are known, and differ in spelling at most.
func (v Values) Same(other Values) bool {
	a, errA := v.spec()
	b, errB := other.spec()
	return errA == nil && errB == nil && a.Equal(b)
}

// SameField is [Values.Same] for one field.
func (v Values) SameField(field cpu.Field, other Values) bool {
	return v.only(field).Same(other.only(field))
}

// MayKeep reports whether a plan may hold prior's spelling of a field that v sets.
// Terraform plans again during the apply, and refuses a result that contradicts
// a known part of the first plan. Nothing tells that second plan whether an entry
// of a map was unknown, so a map keeps its keys, and any entry that has a neighbour.
func (v Values) MayKeep(field cpu.Field, prior Values) bool {
	entries := maps.Collect(v[field].Members())
	for key := range entries {
		if _, same := prior[field].Get(computeattr.Pointer(key)); !same || len(entries) > 1 {
			return false
		}
	}
	return v.has(field) && v.SameField(field, prior)
}

// spelledAs returns v with prior's value for each field that differs in spelling at most.
func (v Values) spelledAs(prior Values) Values {
	out := maps.Clone(v)
	for field, value := range prior {
		if v.SameField(field, prior) {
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
	out := maps.Clone(v)
	maps.DeleteFunc(out, func(field cpu.Field, _ computeattr.Value) bool { return !slices.Contains(fields, field) })
	return out
}

func (v Values) without(fields ...cpu.Field) Values {
	out := maps.Clone(v)
	maps.DeleteFunc(out, func(field cpu.Field, _ computeattr.Value) bool { return slices.Contains(fields, field) })
	return out
}

func isKnown(value computeattr.Value) bool {
	for _, entry := range value.Members() {
		if !isKnown(entry) {
			return false
		}
	}
	return value.Kind() != computeattr.Array
}

// counts can be judged only together.
var counts = []cpu.Field{cpu.FieldSockets, cpu.FieldDies, cpu.FieldClusters, cpu.FieldCores, cpu.FieldThreads, cpu.FieldVCPUs, cpu.FieldOnline}

// undecided returns the unknown fields, and all of any group that has one.
func (v Values) undecided(groups ...[]cpu.Field) []cpu.Field {
	var fields []cpu.Field
	for field, value := range v {
		if isKnown(value) {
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

// decided returns what can be judged of config now, and the pointers of the rest.
// Known counts wait too, if without the unknown ones they disagree.
func (b Block) decided(config Values) (Values, []string) {
	known := computeattr.Blob{}.Edit()
	var open []string
	for field, value := range config {
		if value.Kind() == computeattr.Array {
			open = append(open, "/"+string(field))
			continue
		}
		known.Set("/"+string(field), value)
		for key, entry := range value.Members() {
			if !isKnown(entry) {
				known.Remove(computeattr.Pointer(string(field), key))
				open = append(open, computeattr.Pointer(string(field), cpu.NormalizeFeature(key)))
			}
		}
	}
	document, _ := known.Blob() // Every part came from a document.
	decided := b.valuesOf(document)
	if spec, _ := decided.spec(); len(config.only(counts...).undecided()) > 0 && spec.Validate() != nil {
		decided = decided.without(counts...)
		for _, field := range counts {
			open = append(open, "/"+string(field))
		}
	}
	return decided, open
}
