package cpublock

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// Values holds the fields of a block that are not null, as the user spelled them
// and as encoding/json takes them. A missing block is nil, and cpu {} is empty.
type Values map[cpu.Field]any

// entries is the value of features or pins.
type entries = map[string]any

// Unknown stands for a block, a field or an entry that only the apply will know.
type Unknown struct{}

// MarshalJSON fails, so that an unknown value never passes for a known one.
func (Unknown) MarshalJSON() ([]byte, error) { return nil, errors.New("the value is not known yet") }

// Values takes apart a block that is a map, nil or [Unknown].
func (b *Block) Values(block any) Values {
	if block == nil {
		return nil
	}
	members, isKnown := block.(map[string]any)
	values := Values{}
	for _, field := range b.Fields {
		if !isKnown {
			values[field] = Unknown{}
		} else if value := members[string(field)]; value != nil {
			values[field] = value
		}
	}
	return values
}

// valuesOf returns some fields of a document that holds a Spec.
func valuesOf(document computeattr.Blob, fields []cpu.Field) Values {
	var all Values
	_ = unmarshal(document, &all) // Every Spec fits.
	return all.only(fields...)
}

func unmarshal(document computeattr.Blob, to any) error {
	return json.Unmarshal([]byte(document.String()), to)
}

// spec converts the values, which must be known. An empty map is unset.
func (v Values) spec() (cpu.Spec, error) {
	for _, field := range cpu.Fields() {
		// Terraform makes an infinity of 1/0, and JSON has none.
		if number, _ := v[field].(float64); math.IsInf(number, 0) {
			return cpu.Spec{}, field.Errorf("the number is too large")
		}
	}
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

// Has reports whether a field is set.
func (v Values) Has(field cpu.Field) bool { return v[field] != nil }

func (v Values) where(keeps func(cpu.Field) bool) Values {
	kept := Values{}
	for field, value := range v {
		if keeps(field) {
			kept[field] = value
		}
	}
	return kept
}

func (v Values) only(fields ...cpu.Field) Values {
	return v.where(func(field cpu.Field) bool { return slices.Contains(fields, field) })
}

func (v Values) without(fields ...cpu.Field) Values {
	return v.where(func(field cpu.Field) bool { return !slices.Contains(fields, field) })
}

// known returns the known fields and entries, and the pointers of the others.
func (v Values) known() (known Values, unknown []string) {
	known = maps.Clone(v)
	for field, value := range v {
		switch value := value.(type) {
		case Unknown:
			delete(known, field)
			unknown = append(unknown, "/"+string(field))
		case entries:
			kept := maps.Clone(value)
			for key, entry := range value {
				if entry == (Unknown{}) {
					delete(kept, key)
					unknown = append(unknown, computeattr.Pointer(string(field), cpu.NormalizeFeature(key)))
				}
			}
			known[field] = kept
		}
	}
	return known, unknown
}

func (v Values) hasUnknown(fields ...cpu.Field) bool {
	_, unknown := v.only(fields...).known()
	return len(unknown) > 0
}

// counts can be judged only together.
var counts = []cpu.Field{
	cpu.FieldSockets, cpu.FieldDies, cpu.FieldClusters, cpu.FieldCores, cpu.FieldThreads, cpu.FieldVCPUs, cpu.FieldOnline,
}

// decided returns what can be judged now, and the pointers of the rest.
// Known counts wait too, if without the unknown ones they disagree.
func (v Values) decided() (decided Values, waiting []string) {
	decided, waiting = v.known()
	if spec, _ := decided.spec(); v.hasUnknown(counts...) && spec.Validate() != nil {
		decided = decided.without(counts...)
		for _, field := range counts {
			waiting = append(waiting, "/"+string(field))
		}
	}
	return decided, waiting
}
