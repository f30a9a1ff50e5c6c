package preset

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// CPUKeys is a codec for the fields of a [cpu.Spec] that a document keeps as one
// plain value each, so not for Features and Pins. It maps a field to its JSON Pointer.
// Its methods are what [cpu.Platform.WithCodec] takes.
type CPUKeys map[cpu.Field]string

// Decode reads the fields. It takes "2" for 2, 1 for true, and "" for unset.
func (k CPUKeys) Decode(doc computeattr.Blob) (cpu.Spec, error) {
	var problems []error
	values := map[cpu.Field]any{}
	for _, field := range slices.Sorted(maps.Keys(k)) {
		if _, isSet := Get(doc, k[field]); isSet {
			var err error
			values[field], err = readField(doc, k[field], field)
			problems = append(problems, err)
		}
	}
	data, err := json.Marshal(values)
	if err = errors.Join(append(problems, err)...); err != nil {
		return cpu.Spec{}, err
	}
	return cpu.Parse(data)
}

// readField returns a value in the type that the field has in a Spec.
func readField(doc computeattr.Blob, path string, field cpu.Field) (any, error) {
	switch text := strings.TrimSpace(At(doc, path).Text()); field {
	case cpu.FieldArch, cpu.FieldModel:
		return Text(doc, path)
	case cpu.FieldNUMA, cpu.FieldDedicated:
		if on, ok := Bool(text); ok {
			return on, nil
		}
		return nil, ErrorAt(path, "must be a boolean, such as 0 or 1")
	case cpu.FieldLimit, cpu.FieldRequest:
		if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			return n, nil
		}
		return nil, ErrorAt(path, "must be a number of host CPUs")
	case cpu.FieldAffinity:
		set, err := cpu.ParseSet(strings.TrimRight(text, ", "))
		if err != nil {
			return nil, ErrorAt(path, "%w", err)
		}
		return set, nil
	}
	return Count(doc, path)
}

// Write removes the keys of the fields that edit clears or resets, and writes those that it sets.
func (k CPUKeys) Write(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	set, err := computeattr.From(edit.Set)
	e := base.Edit()
	e.Fail(err)
	for _, field := range cpu.Fields() {
		switch value, isSet := set.Get("/" + string(field)); {
		case k[field] == "":
		case isSet && !IsBlank(value):
			e.Set(k[field], value)
		case isSet || edit.Clears(field):
			e.Remove(k[field])
		}
	}
	return e.Blob()
}
