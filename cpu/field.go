package cpu

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Field names a field of [Spec], by its JSON name.
type Field string

// The fields.
const (
	FieldArch      Field = "arch"
	FieldModel     Field = "model"
	FieldFeatures  Field = "features"
	FieldSockets   Field = "sockets"
	FieldDies      Field = "dies"
	FieldClusters  Field = "clusters"
	FieldCores     Field = "cores"
	FieldThreads   Field = "threads"
	FieldVCPUs     Field = "vcpus"
	FieldOnline    Field = "online"
	FieldNUMA      Field = "numa"
	FieldShares    Field = "shares"
	FieldLimit     Field = "limit"
	FieldRequest   Field = "request"
	FieldDedicated Field = "dedicated"
	FieldAffinity  Field = "affinity"
	FieldPins      Field = "pins"
)

// fields is read from the struct, so that a field is described only there.
var fields = func() (names []Field) {
	for field := range reflect.TypeFor[Spec]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, Field(name))
	}
	return names
}()

var (
	topologyFields = []Field{FieldSockets, FieldDies, FieldClusters, FieldCores, FieldThreads}
	countFields    = slices.Concat(topologyFields, []Field{FieldVCPUs, FieldOnline})
)

// Fields returns every field, in the order of [Spec].
func Fields() []Field { return slices.Clone(fields) }

func (f Field) isCount() bool { return slices.Contains(countFields, f) }

// in returns the pointer or the map that holds the field.
func (f Field) in(s *Spec) reflect.Value {
	return reflect.ValueOf(s).Elem().Field(slices.Index(fields, f))
}

// has takes a map for set once it has a key.
func (s Spec) has(f Field) bool {
	held := f.in(&s)
	return !held.IsNil() && (held.Kind() != reflect.Map || held.Len() > 0)
}

func (s Spec) value(f Field) any {
	if !s.has(f) {
		return nil
	}
	return reflect.Indirect(f.in(&s)).Interface()
}

func (s Spec) agrees(other Spec, f Field) bool { return reflect.DeepEqual(s.value(f), other.value(f)) }

func (s *Spec) take(from Spec, some ...Field) {
	for _, f := range some {
		f.in(s).Set(f.in(&from))
	}
}

func (s *Spec) unset(some ...Field) { s.take(Spec{}, some...) }

// FieldError is a fault in one field. Find it with [errors.As].
type FieldError struct {
	Field Field
	Err   error
}

// Error returns the field, then the cause.
func (e *FieldError) Error() string { return fmt.Sprintf("%s: %v", e.Field, e.Err) }

// Unwrap returns the cause.
func (e *FieldError) Unwrap() error { return e.Err }

// Errorf returns a [*FieldError] for the field.
func (f Field) Errorf(format string, args ...any) error {
	return &FieldError{Field: f, Err: fmt.Errorf(format, args...)}
}

// Warning is about a value that may be right, such as a new model, but deserves a look.
type Warning struct {
	Field   Field
	Message string
}

// String returns the field, then the message.
func (w Warning) String() string { return string(w.Field) + ": " + w.Message }
