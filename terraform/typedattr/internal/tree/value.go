// Package tree holds a typed resource as a sparse tree, and converts it from and to
// Terraform's wire format. With tftypes, that alone would add over a fifth to an SDKv2 call.
package tree

import (
	"hash/maphash"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
)

// Kind says which fields of a [Value] count.
type Kind uint8

// The kinds. A null attribute is a nil [Value]. Null is for the other nulls: an
// element of a collection, and a dynamic value that has a type.
const (
	Null Kind = iota
	Unknown
	String
	Number
	Bool
	List   // also a set or a tuple
	Object // also a map
)

// Value is a node of the tree. It is not changed once it is built, and its
// methods take nil for null.
type Value struct {
	Kind    Kind
	Text    string // of a scalar, as JSON has it but for the quotes
	Items   []*Value
	Members map[string]*Value

	wire msgpack.RawMessage // what it was decoded from
	sum  uint64
}

var null, zeros = &Value{sum: 1}, [Object + 1]string{Number: "0", Bool: "false"}

func (v *Value) orNull() *Value {
	if v == nil {
		return null
	}
	return v
}

// Is reports whether v is of that kind.
func (v *Value) Is(kind Kind) bool { return v.orNull().Kind == kind }

// IsScalar reports whether v is a known string, number or boolean.
func (v *Value) IsScalar() bool { return v.Is(String) || v.Is(Number) || v.Is(Bool) }

// Scalar returns the text of a scalar, and "" for anything else.
func (v *Value) Scalar() string { return v.orNull().Text }

// Fields returns the members, if any.
func (v *Value) Fields() map[string]*Value { return v.orNull().Members }

// Get returns a member, or nil.
func (v *Value) Get(name string) *Value { return v.Fields()[name] }

// Elements returns the items, if any.
func (v *Value) Elements() []*Value { return v.orNull().Items }

// At returns an item, or nil.
func (v *Value) At(i int) *Value {
	if i >= len(v.Elements()) {
		return nil
	}
	return v.Items[i]
}

// IsBlank reports whether v is null, or what SDKv2 stores in place of null.
func (v *Value) IsBlank() bool {
	return v == nil || v.Kind != Unknown && v.Text == zeros[v.Kind] && len(v.Items)+len(v.Members) == 0
}

// HasUnknown reports whether any part of v is unknown.
func (v *Value) HasUnknown() bool {
	for _, member := range v.Fields() {
		if member.HasUnknown() {
			return true
		}
	}
	return v.Is(Unknown) || slices.ContainsFunc(v.Elements(), (*Value).HasUnknown)
}

var seed = maphash.MakeSeed()

// Sum returns a hash of the data, which holds within this process. It is worked
// out once, so that comparing at every level of a deep tree takes linear time.
func (v *Value) Sum() uint64 {
	if v == nil {
		return 0
	}
	if v.sum == 0 {
		v.sum = maphash.String(seed, v.Text) + uint64(v.Kind)
		for _, item := range v.Items {
			v.sum = maphash.Comparable(seed, [2]uint64{v.sum, item.Sum()})
		}
		for name, member := range v.Members {
			v.sum += maphash.Comparable(seed, [2]uint64{maphash.String(seed, name), member.Sum()})
		}
	}
	return v.sum
}

// Equal reports whether two values are the same.
func Equal(a, b *Value) bool { return a.Sum() == b.Sum() }
