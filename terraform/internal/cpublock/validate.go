package cpublock

import (
	"errors"
	"fmt"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Validate checks a configuration. While any value is unknown only the known ones
// can be errors, each by itself; Terraform asks again once it knows them all.
func (b Block) Validate(config Values) []lifecycle.Diagnostic {
	var found []lifecycle.Diagnostic
	decided, open := b.decided(config)
	spec, err := decided.spec()
	warnings, together := b.Platform.Validate(spec)
	for _, w := range warnings {
		found = append(found, lifecycle.Diagnostic{Field: string(w.Field), Summary: "Check " + b.address(w.Field), Detail: w.Message})
	}
	if err == nil && len(open) == 0 {
		return append(found, b.invalid(together)...)
	}
	for _, field := range cpu.Fields() {
		if config.has(field) && isKnown(config[field]) {
			found = append(found, b.ValidateField(field, config)...)
		}
	}
	return found
}

// ValidateField checks one known value by itself.
func (b Block) ValidateField(field cpu.Field, config Values) []lifecycle.Diagnostic {
	spec, err := config.only(field).spec()
	if err == nil {
		var ranges cpu.Platform
		if b.supports(field) {
			ranges = cpu.Platform{Name: b.Platform.Name, Fields: b.Platform.Fields}
		}
		_, err = ranges.Validate(spec)
	}
	return b.invalid(err)
}

func (b Block) invalid(err error) []lifecycle.Diagnostic {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var found []lifecycle.Diagnostic
		for _, each := range joined.Unwrap() {
			found = append(found, b.invalid(each)...)
		}
		return found
	}
	var field cpu.Field
	if fault, ok := errors.AsType[*cpu.FieldError](err); ok {
		field, err = fault.Field, fault.Err
	}
	return []lifecycle.Diagnostic{{Field: string(field), IsError: true, Summary: "Invalid " + b.address(field), Detail: err.Error()}}
}

func (b Block) address(field cpu.Field) string {
	if field == "" {
		return b.Key()
	}
	return fmt.Sprintf("%s.%s", b.Key(), field)
}
