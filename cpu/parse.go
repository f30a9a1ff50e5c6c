package cpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Parse reads a Spec from a JSON file, in any encoding that [computeattr.Parse]
// takes. A null member is unset. An unknown field or a value of the wrong type
// is a [*FieldError], and all of them are reported. Parse does not call
// [Spec.Validate].
func Parse(data []byte) (Spec, error) {
	doc, err := computeattr.Parse(data)
	if err != nil {
		return Spec{}, err
	}
	var spec Spec
	var problems []error
	unknown := fmt.Errorf("unknown field; a CPU has %v", Fields())
	for name, value := range doc.Members() {
		err := unknown
		if i := slices.IndexFunc(fields, func(f field) bool { return string(f.name) == name }); i >= 0 {
			err = fields[i].read(&spec, value)
		}
		if err != nil {
			problems = append(problems, &FieldError{Field: Field(name), Err: err})
		}
	}
	if problems != nil {
		return Spec{}, errors.Join(problems...)
	}
	return spec, nil
}
