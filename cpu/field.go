package cpu

import (
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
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

// Fields returns every field, in the order of [Spec].
func Fields() []Field {
	names := make([]Field, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}

// FieldError is a fault in one field. Find it with [errors.As].
type FieldError struct {
	Field Field
	Err   error
}

// Error returns the field, then the cause.
func (e *FieldError) Error() string { return fmt.Sprintf("%s: %v", e.Field, e.Err) }

// Unwrap returns the cause.
func (e *FieldError) Unwrap() error { return e.Err }

func fieldErrorf(field Field, format string, args ...any) error {
	return &FieldError{Field: field, Err: fmt.Errorf(format, args...)}
}

// Warning is about a value that may be right, such as a model newer than this
// library, but that deserves a look.
type Warning struct {
	Field   Field
	Message string
}

// String returns the field, then the message.
func (w Warning) String() string { return string(w.Field) + ": " + w.Message }

// fields describes each field once. Copying, comparing, parsing, validating
// and planning all walk it.
var fields = []field{
	{FieldArch, optional(func(s *Spec) **string { return &s.Arch }, archKind)},
	{FieldModel, optional(func(s *Spec) **string { return &s.Model }, modelKind)},
	{FieldFeatures, keyed(func(s *Spec) *map[string]Policy { return &s.Features }, featureKind, policyKind)},
	{FieldSockets, optional(func(s *Spec) **int { return &s.Sockets }, countKind)},
	{FieldDies, optional(func(s *Spec) **int { return &s.Dies }, countKind)},
	{FieldClusters, optional(func(s *Spec) **int { return &s.Clusters }, countKind)},
	{FieldCores, optional(func(s *Spec) **int { return &s.Cores }, countKind)},
	{FieldThreads, optional(func(s *Spec) **int { return &s.Threads }, countKind)},
	{FieldVCPUs, optional(func(s *Spec) **int { return &s.VCPUs }, countKind)},
	{FieldOnline, optional(func(s *Spec) **int { return &s.Online }, countKind)},
	{FieldNUMA, optional(func(s *Spec) **bool { return &s.NUMA }, switchKind)},
	{FieldShares, optional(func(s *Spec) **int { return &s.Shares }, weightKind)},
	{FieldLimit, optional(func(s *Spec) **float64 { return &s.Limit }, hostCPUsKind)},
	{FieldRequest, optional(func(s *Spec) **float64 { return &s.Request }, hostCPUsKind)},
	{FieldDedicated, optional(func(s *Spec) **bool { return &s.Dedicated }, switchKind)},
	{FieldAffinity, optional(func(s *Spec) **Set { return &s.Affinity }, setKind)},
	{FieldPins, keyed(func(s *Spec) *map[int]Set { return &s.Pins }, vcpuKind, setKind)},
}

// neutral holds the values that ask for nothing. A platform without the field
// takes them, and a server that does not mention the field has them.
var neutral = Spec{
	Model: new(""), Dies: new(1), Clusters: new(1), Threads: new(1),
	NUMA: new(false), Limit: new(0.0), Dedicated: new(false),
}

type field struct {
	name Field
	accessors
}

var (
	topologyFields = []Field{FieldSockets, FieldDies, FieldClusters, FieldCores, FieldThreads}
	// liveFields change without a power cycle on the zero Platform.
	liveFields = []Field{FieldOnline, FieldShares, FieldLimit, FieldRequest, FieldAffinity, FieldPins}
)

func (f field) isInTopology() bool { return slices.Contains(topologyFields, f.name) }

func (f field) isCount() bool {
	return f.isInTopology() || f.name == FieldVCPUs || f.name == FieldOnline
}

// accessors are the operations on one field of a Spec, whatever its type.
type accessors struct {
	isSet  func(*Spec) bool // a map counts once it has a key
	copy   func(dst, src *Spec)
	equal  func(a, b *Spec) bool
	read   func(*Spec, computeattr.Value) error
	check  func(*Spec) []error
	number func(*Spec) (float64, bool)
}

func (a accessors) clear(spec *Spec) { a.copy(spec, &Spec{}) }

func optional[T any](at func(*Spec) **T, k kind[T]) accessors {
	return accessors{
		isSet: func(s *Spec) bool { return *at(s) != nil },
		copy: func(dst, src *Spec) {
			value := *at(src)
			if value != nil {
				value = new(*value)
			}
			*at(dst) = value
		},
		equal: func(a, b *Spec) bool {
			x, y := *at(a), *at(b)
			return x == y || x != nil && y != nil && k.equal(*x, *y)
		},
		read: func(s *Spec, json computeattr.Value) error {
			value, err := k.read(json)
			*at(s) = &value
			return err
		},
		check: func(s *Spec) []error {
			if value := *at(s); value != nil {
				if err := k.check(*value); err != nil {
					return []error{err}
				}
			}
			return nil
		},
		number: func(s *Spec) (float64, bool) {
			if *at(s) == nil || k.number == nil {
				return 0, false
			}
			return k.number(**at(s)), true
		},
	}
}

func keyed[K int | string, V any](at func(*Spec) *map[K]V, key keyKind[K], k kind[V]) accessors {
	return accessors{
		isSet: func(s *Spec) bool { return len(*at(s)) > 0 },
		copy:  func(dst, src *Spec) { *at(dst) = maps.Clone(*at(src)) },
		equal: func(a, b *Spec) bool { return maps.EqualFunc(*at(a), *at(b), k.equal) },
		read: func(s *Spec, json computeattr.Value) (err error) {
			*at(s), err = readMap(json, key, k)
			return err
		},
		check:  func(s *Spec) []error { return checkMap(*at(s), key, k) },
		number: func(*Spec) (float64, bool) { return 0, false },
	}
}
