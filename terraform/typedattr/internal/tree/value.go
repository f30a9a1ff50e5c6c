// Package tree holds a typed resource as a sparse tree, and converts it from and
// to Terraform's wire format and JSON. A null costs nothing here, while most of
// a large schema is null and tftypes builds a value and a path for each one.
package tree

import (
	"maps"
	"slices"
)

// Kind says which fields of a [Value] count.
type Kind uint8

// The kinds. Null is only for a dynamic value that has a type: other nulls are nil.
const (
	Null Kind = iota
	Unknown
	String
	Number
	Bool
	List   // also a set or a tuple
	Object // also a map
)

// Value is a node of the tree. Its methods take nil for null.
type Value struct {
	Kind    Kind
	Text    string // of a scalar, as JSON has it but for the quotes
	Items   []*Value
	Members map[string]*Value
	Type    string // of a dynamic value, as JSON; "" leaves it to be inferred
	Link
}

// Link ties a list item to the same item in other trees.
type Link struct {
	Tag    int   // equal in all of them; 0 for an item that is not the user's
	Rank   int   // in a read: the item's place, from 1, right after the last apply
	Unsure bool  // only its position speaks for the tie
	Order  Order // says for the whole list whether it is in the order wanted
}

// Order makes the order of a list a value that the planner can compare.
type Order uint8

// The orders.
const (
	Unstated Order = iota
	AsWanted
	Otherwise
)

// NewObject returns an object with no members, and room for some.
func NewObject(link Link, room int) *Value {
	return &Value{Kind: Object, Members: make(map[string]*Value, room), Link: link}
}

// Is reports whether v is of that kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind || v == nil && kind == Null }

// Get returns a member, or nil.
func (v *Value) Get(name string) *Value { return v.Fields()[name] }

// Has reports whether there is a member, which in a map may be nil.
func (v *Value) Has(name string) bool {
	_, has := v.Fields()[name]
	return has
}

// Names returns the members' names, sorted.
func (v *Value) Names() []string {
	names := slices.AppendSeq(make([]string, 0, len(v.Fields())), maps.Keys(v.Fields()))
	slices.Sort(names)
	return names
}

// Set stores a member, or deletes it if it is nil.
func (v *Value) Set(name string, member *Value) {
	if member == nil {
		delete(v.Members, name)
	} else {
		v.Members[name] = member
	}
}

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

// Linked returns the link, which is zero for nil.
func (v *Value) Linked() Link {
	if v == nil {
		return Link{}
	}
	return v.Link
}

// ByTag returns the items that have a tag.
func (v *Value) ByTag() map[int]*Value {
	tagged := make(map[int]*Value, len(v.Elements()))
	for _, item := range v.Elements() {
		if tag := item.Linked().Tag; tag != 0 {
			tagged[tag] = item
		}
	}
	return tagged
}

// IsZero reports whether v is set, to what SDKv2 stores in place of null.
func (v *Value) IsZero() bool {
	if v == nil || v.Kind == Unknown {
		return false
	}
	return v.Text == zeros[v.Kind] && len(v.Items) == 0 && len(v.Members) == 0
}

var zeros = [Object + 1]string{Number: "0", Bool: "false"}

// HasUnknown reports whether any part of v is unknown.
func (v *Value) HasUnknown() bool {
	for _, member := range v.Fields() {
		if member.HasUnknown() {
			return true
		}
	}
	return v.Is(Unknown) || slices.ContainsFunc(v.Elements(), (*Value).HasUnknown)
}

// Equal compares data, and neither links nor types.
func Equal(a, b *Value) bool { return compare(a, b, false) }

// Allows reports whether other is planned but for planned's unknown values.
func Allows(planned, other *Value) bool { return compare(planned, other, true) }

func compare(a, b *Value, open bool) bool {
	switch {
	case a == b || open && a.Is(Unknown):
		return true
	case a == nil || b == nil:
		return a.Is(Null) && b.Is(Null)
	case a.Kind != b.Kind || a.Text != b.Text:
		return false
	}
	for name, member := range a.Members {
		if !compare(member, b.Members[name], open) {
			return false
		}
	}
	for name, member := range b.Members {
		if a.Members[name] == nil && !member.Is(Null) {
			return false
		}
	}
	return slices.EqualFunc(a.Items, b.Items, func(a, b *Value) bool { return compare(a, b, open) })
}
