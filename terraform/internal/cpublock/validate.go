package cpublock

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/cpu"
)

// Diagnostic is an error or a warning about the block. Terraform folds
// warnings that share a summary into one, so the summary names the field.
type Diagnostic struct {
	Field           cpu.Field // "" for the whole block
	IsError         bool
	Summary, Detail string
}

// Validate checks a configuration. While any value is unknown it checks only
// the known ones, each by itself; Terraform asks again once it knows them all.
func (b Block) Validate(config Values) []Diagnostic {
	var found []Diagnostic
	spec, err := config.Spec()
	if err != nil {
		for _, field := range cpu.Fields() {
			if value, ok := config[field]; ok && value.IsFullyKnown() {
				found = append(found, b.ValidateField(field, value)...)
			}
		}
		return found
	}
	warnings, err := b.Platform.Validate(spec)
	for _, w := range warnings {
		found = append(found, Diagnostic{Field: w.Field, Summary: "Check " + b.address(w.Field), Detail: w.Message})
	}
	return append(found, b.invalid(err)...)
}

// ValidateField checks one known value by itself.
func (b Block) ValidateField(field cpu.Field, value tftypes.Value) []Diagnostic {
	spec, err := specOf(field, value)
	if err == nil {
		var ranges cpu.Platform
		if b.supports(field) {
			ranges = cpu.Platform{Name: b.Platform.Name, Fields: b.Platform.Fields}
		}
		_, err = ranges.Validate(spec)
	}
	return b.invalid(err)
}

func (b Block) invalid(err error) []Diagnostic {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var found []Diagnostic
		for _, each := range joined.Unwrap() {
			found = append(found, b.invalid(each)...)
		}
		return found
	}
	var field cpu.Field
	if fault, ok := errors.AsType[*cpu.FieldError](err); ok {
		field, err = fault.Field, fault.Err
	}
	return []Diagnostic{{Field: field, IsError: true, Summary: "Invalid " + b.address(field), Detail: err.Error()}}
}

func (b Block) address(field cpu.Field) string {
	if field == "" {
		return b.Key()
	}
	return fmt.Sprintf("%s.%s", b.Key(), field)
}
