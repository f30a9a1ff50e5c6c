package computeattr

import (
	"cmp"
	"iter"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Kind is the JSON type of a [Value].
type Kind uint8

// The kinds. Absent is that of the zero Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// String returns the kind's name, such as "number".
func (k Kind) String() string { return jsontree.Kind(k).String() }

// Value is an immutable JSON value inside a [Blob]. The zero Value is absent.
type Value struct {
	node jsontree.Node
}

// Kind returns the JSON type.
func (v Value) Kind() Kind { return Kind(v.node.Kind()) }

// String returns the JSON text, or "" for an absent value.
func (v Value) String() string { return v.node.Raw() }

// Text returns a string's contents, and the JSON text of any other value. So
// it is 2 for both the number 2 and the string "2".
func (v Value) Text() string { return v.node.Text() }

// Equal reports whether the two mean the same, as [Blob.Equal] does.
func (v Value) Equal(other Value) bool { return jsontree.Equal(v.node, other.node) }

// Get returns the value at a JSON Pointer, such as "/volumes/0/size". A null
// member is not found, and neither is anything at a malformed pointer.
func (v Value) Get(pointer string) (Value, bool) {
	names, err := jsontree.AppendKeys(make([]string, 0, 4), pointer)
	if err != nil {
		return Value{}, false
	}
	node := v.node
	for _, name := range names {
		child := node.Child(name)
		if node.Kind() == jsontree.Object && !child.IsSet() {
			return Value{}, false
		}
		node = child
	}
	return Value{node}, node.Exists()
}

// Members yields an object's keys and values in order, without the nulls.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for _, member := range v.node.Children() {
			if member.IsSet() && !yield(member.Key(), Value{member}) {
				return
			}
		}
	}
}

// Items yields an array's positions and values.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		for i, item := range v.node.Children() {
			if !yield(i, Value{item}) {
				return
			}
		}
	}
}

// MarshalJSON returns the JSON text; null for an absent value.
func (v Value) MarshalJSON() ([]byte, error) {
	return []byte(cmp.Or(v.String(), "null")), nil
}
