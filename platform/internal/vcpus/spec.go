package vcpus

import (
	"errors"
	"fmt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/pvecpu"
)

// Refuse returns a [*cpu.FieldError].
func Refuse(field cpu.Field, format string, args ...any) error {
	return &cpu.FieldError{Field: field, Err: fmt.Errorf(format, args...)}
}

// Warn returns a warning about a field.
func Warn(field cpu.Field, format string, args ...any) cpu.Warning {
	return cpu.Warning{Field: field, Message: fmt.Sprintf(format, args...)}
}

// ValidateAt returns a platform's objection to a decoded Spec, at the path where
// the document keeps the field.
func ValidateAt(platform cpu.Platform, spec cpu.Spec, path func(cpu.Field) string) error {
	_, err := platform.Validate(spec)
	if fault, ok := errors.AsType[*cpu.FieldError](err); ok {
		return &computeattr.Error{Path: path(fault.Field), Err: err}
	}
	return err
}

// IsMode reports whether a model is one of libvirt's modes, and so no name.
func IsMode(model string) bool {
	return model == cpu.HostPassthrough || model == cpu.HostModel || model == cpu.Maximum
}

// CheckModelName refuses a name that might not stay one word of text in a
// property string or a server's XML template.
func CheckModelName(name string) error {
	if !pvecpu.IsModelName(name) {
		return Refuse(cpu.FieldModel, "%.64q is no model name: use letters, digits, dots, dashes and underscores", name)
	}
	return nil
}

// IfSet returns nil for a zero value, which in a document means absent.
func IfSet[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// IsTrue reports whether a switch is set and on.
func IsTrue(flag *bool) bool { return flag != nil && *flag }
