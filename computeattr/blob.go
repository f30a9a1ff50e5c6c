package computeattr

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Blob is an immutable JSON object, safe for concurrent use. It keeps the
// order of keys and the spelling of numbers and strings, but not the blanks
// between them. The zero Blob is {}.
//
// Compare Blobs with [Blob.Equal], not with ==.
type Blob struct {
	node node
}

// Parse reads a JSON object in UTF-8, or in UTF-16 with a byte order mark.
// Empty text and null give the empty Blob.
//
// Bad JSON, a duplicate key, bad UTF-8, a top level that is no object, and text
// past 64 MiB or 512 levels each give an [*Error] with the line and column.
func Parse(data []byte) (Blob, error) {
	document, err := parseDocument(data, Object)
	return Blob{document}, err
}

// MustParse is [Parse] for text in a program's source. It panics on an error.
func MustParse(text string) Blob { return must(Parse([]byte(text))) }

func must[T any](result T, err error) T {
	if err != nil {
		panic("computeattr: " + err.Error())
	}
	return result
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

func (b Blob) root() node { return cmp.Or(b.node, jsontree.EmptyObject) }

// String returns compact JSON text. It hides no secret: only a [Plan] knows
// which values are sensitive.
func (b Blob) String() string { return b.root().Raw() }

// IsEmpty reports whether the Blob sets nothing.
func (b Blob) IsEmpty() bool { return b.node.CountSet() == 0 }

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
func (k Kind) String() string {
	if k > Object {
		return "invalid"
	}
	return [...]string{"absent", "null", "boolean", "number", "string", "array", "object"}[k]
}

// Value is an immutable JSON value inside a [Blob]. The zero Value is absent.
type Value struct {
	node node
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
	if !jsontext.Pointer(pointer).IsValid() {
		return Value{}, false
	}
	for name := range jsontext.Pointer(pointer).Tokens() {
		if v.Kind() == Object {
			v.node = setOrAbsent(v.node.Member(name))
		} else {
			v.node = v.node.Child(name)
		}
	}
	return v, v.node.Exists()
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

var keyEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer returns the JSON Pointer (RFC 6901) that is made of these keys.
func Pointer(keys ...string) string {
	var pointer strings.Builder
	pointer.Grow(16 * len(keys))
	for _, key := range keys {
		pointer.WriteByte('/')
		pointer.WriteString(keyEscaper.Replace(key))
	}
	return pointer.String()
}

// SplitPointer returns the keys that a JSON Pointer is made of, such as those of
// a [Change]'s path.
func SplitPointer(pointer string) ([]string, error) {
	if !jsontext.Pointer(pointer).IsValid() {
		return nil, errors.New("a JSON Pointer starts with /, has ~ written ~0, and is valid UTF-8")
	}
	return slices.AppendSeq(make([]string, 0, strings.Count(pointer, "/")), jsontext.Pointer(pointer).Tokens()), nil
}
