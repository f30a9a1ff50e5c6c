// Package tree holds a typed resource as a sparse tree, and converts it from and
// to Terraform's wire format. A null costs nothing here, while most of
// a large schema is null and tftypes builds a value and a path for each one.
package tree

import (
	"hash/maphash"
	"maps"
	"slices"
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
	Type    string // of a dynamic value, as JSON

	sum uint64
}

// Is reports whether v is of that kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind || v == nil && kind == Null }

// IsScalar reports whether v is a known string, number or boolean.
func (v *Value) IsScalar() bool { return v != nil && v.Kind >= String && v.Kind <= Bool }

// Scalar returns the text of a scalar, and "" for anything else.
func (v *Value) Scalar() string {
	if v == nil {
		return ""
	}
	return v.Text
}

// Get returns a member, or nil.
func (v *Value) Get(name string) *Value { return v.Fields()[name] }

// Fields returns the members, if any.
func (v *Value) Fields() map[string]*Value {
	if v == nil {
		return nil
	}
	return v.Members
}

// Elements returns the items, if any.
func (v *Value) Elements() []*Value {
	if v == nil {
		return nil
	}
	return v.Items
}

// At returns an item, or nil.
func (v *Value) At(i int) *Value {
	if i < 0 || i >= len(v.Elements()) {
		return nil
	}
	return v.Items[i]
}

// With returns a copy of an object, with one more member.
func (v *Value) With(name string, member *Value) *Value {
	members := map[string]*Value{name: member}
	maps.Copy(members, v.Members)
	return &Value{Kind: Object, Members: members}
}

func (v *Value) names() []string { return slices.Sorted(maps.Keys(v.Members)) }

var zeros = [Object + 1]string{Number: "0", Bool: "false"}

// IsBlank reports whether v is null, or what SDKv2 stores in place of null.
func (v *Value) IsBlank() bool {
	return v == nil || v.Kind != Unknown && v.Text == zeros[v.Kind] && len(v.Items) == 0 && len(v.Members) == 0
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
	if v.Is(Null) {
		return 0
	}
	if v.sum == 0 {
		sum := maphash.String(seed, v.Text) + uint64(v.Kind)
		for _, item := range v.Items {
			sum = maphash.Comparable(seed, [2]uint64{sum, item.Sum()})
		}
		for name, member := range v.Members {
			sum += maphash.Comparable(seed, [2]uint64{maphash.String(seed, name), member.Sum()})
		}
		v.sum = sum
	}
	return v.sum
}

// Equal compares data, and not the types of dynamic values.
func Equal(a, b *Value) bool {
	if a.IsScalar() && b.IsScalar() {
		return a.Kind == b.Kind && a.Text == b.Text
	}
	return a == b || a.Sum() == b.Sum()
}
