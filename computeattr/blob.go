package computeattr

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/text"
)

// Blob is an immutable JSON object, safe for concurrent use. It keeps the
// order of keys and the spelling of numbers and strings, but not the blanks
// between them. The zero Blob is {}.
//
// Compare Blobs with [Blob.Equal], not with ==.
type Blob struct {
	node jsontree.Node
}

// Parse reads a JSON object in UTF-8, or in UTF-16 with a byte order mark.
// Empty text and null give the empty Blob.
//
// Bad JSON, a duplicate key, bad UTF-8, a top level that is no object, and text
// past 64 MiB or 512 levels each give an [*Error] with the line and column.
func Parse(data []byte) (Blob, error) {
	node, err := parseDocument(data, jsontree.Object)
	return Blob{node}, err
}

// parseDocument reads a file whose top level is of one kind, or is nothing.
func parseDocument(data []byte, want jsontree.Kind) (jsontree.Node, error) {
	if len(data) > jsontree.MaxSize {
		return jsontree.Node{}, syntaxError(jsontree.ErrorAt(data, jsontree.MaxSize, jsontree.ErrTooLarge))
	}
	data, err := text.Decode(data)
	if err != nil {
		return jsontree.Node{}, &Error{Err: err}
	}
	start := len(data) - len(bytes.TrimLeft(data, " \t\r\n"))
	if start == len(data) {
		return jsontree.Node{}, nil
	}
	node, fault := jsontree.Parse(data)
	switch {
	case fault != nil:
		return jsontree.Node{}, syntaxError(fault)
	case node.Kind() == jsontree.Null:
		return jsontree.Node{}, nil
	case node.Kind() != want:
		cause := fmt.Errorf("the top level must be a JSON %v, not a JSON %v", want, node.Kind())
		return jsontree.Node{}, syntaxError(jsontree.ErrorAt(data, start, cause))
	}
	return node, nil
}

// MustParse is [Parse] for text in a program's source. It panics on an error.
func MustParse(text string) Blob {
	blob, err := Parse([]byte(text))
	if err != nil {
		panic("computeattr.MustParse: " + err.Error())
	}
	return blob
}

// From returns the Blob for a map or a struct, as encoding/json writes it.
func From(v any) (Blob, error) {
	data, err := marshal(v)
	if err != nil {
		return Blob{}, &Error{Err: err}
	}
	return Parse(data)
}

func marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return out.Bytes(), err
}

func (b Blob) root() jsontree.Node {
	if !b.node.Exists() {
		return jsontree.EmptyObject
	}
	return b.node
}

// String returns compact JSON text. It hides no secret: only a [Plan] knows
// which values are sensitive.
func (b Blob) String() string { return b.root().Raw() }

// IsEmpty reports whether the Blob sets nothing.
func (b Blob) IsEmpty() bool {
	for range b.Members() {
		return false
	}
	return true
}

// Equal reports whether the two mean the same. Key order, null members and the
// spelling of numbers and escapes do not matter.
func (b Blob) Equal(other Blob) bool { return jsontree.Equal(b.root(), other.root()) }

// Get returns the value at a JSON Pointer, as [Value.Get] does.
func (b Blob) Get(pointer string) (Value, bool) { return Value{b.root()}.Get(pointer) }

// Members yields the keys and values in order, without the nulls.
func (b Blob) Members() iter.Seq2[string, Value] { return Value{b.root()}.Members() }

// MarshalJSON returns the JSON text, so that a Blob can be a field of a struct.
func (b Blob) MarshalJSON() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalJSON is [Parse]. After an error the Blob is as it was.
func (b *Blob) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(data)
	if err == nil {
		*b = parsed
	}
	return err
}
