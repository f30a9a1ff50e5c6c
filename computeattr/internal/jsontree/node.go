// Package jsontree indexes JSON text so that it can be walked, compared and
// edited without being decoded. A value is a span of its document's text, so
// whatever an edit does not touch keeps its order and spelling.
package jsontree

import (
	"cmp"
	"iter"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/computekit/computekit/internal/decimal"
)

// Kind is a JSON type, or Absent.
type Kind uint8

// The kinds of Node.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// document is valid JSON without blanks. Text that we built ourselves is often
// only printed, so it is indexed on first use.
type document struct {
	text    string
	indexed sync.Once
	spans   []span
}

// span locates one value. Spans are in document order, so a container's
// children follow it directly.
type span struct {
	key        uint32 // offset of a member's quoted key; start for any other value
	start, end uint32
	next       uint32 // the first span after this value's children
	keyHash    uint32
}

// Node is one immutable value in a document. The zero Node is absent.
type Node struct {
	doc  *document
	at   uint32
	kind Kind
}

// Values that have only one spelling.
var (
	EmptyObject = FromCompact("{}")
	NullValue   = FromCompact("null")
)

// FromCompact returns the Node for text that is known to be valid JSON with no
// blanks between tokens.
func FromCompact(text string) Node {
	return Node{doc: &document{text: text}, kind: kindOf(text[0])}
}

// FromString returns the JSON string that holds text.
func FromString(text string) Node { return FromCompact(Quote(text)) }

// Quote returns text, which is valid UTF-8, as a JSON string.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+2), text) // fails only on bad UTF-8
	return string(quoted)
}

func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // the document was validated
	return string(text)
}

func (n Node) spans() []span {
	n.doc.indexed.Do(func() { n.doc.index() })
	return n.doc.spans
}

// Exists reports whether n is a value, null included.
func (n Node) Exists() bool { return n.doc != nil }

// IsSet reports whether n is a value other than null.
func (n Node) IsSet() bool { return n.Kind() > Null }

// IsContainer reports whether n is an array or an object.
func (n Node) IsContainer() bool { return n.Kind() >= Array }

// IsObject reports whether n is an object.
func (n Node) IsObject() bool { return n.kind == Object }

// IsArray reports whether n is an array.
func (n Node) IsArray() bool { return n.kind == Array }

// Kind returns n's JSON type.
func (n Node) Kind() Kind { return n.kind }

// kinds tells a value's kind by its first byte. Any other starts a number.
var kinds = [256]Kind{'{': Object, '[': Array, '"': String, 't': Bool, 'f': Bool, 'n': Null}

func kindOf(first byte) Kind { return cmp.Or(kinds[first], Number) }

func (d *document) node(at uint32) Node { return Node{d, at, kindOf(d.text[d.spans[at].start])} }

// Raw returns n's JSON text, or "" if n is absent.
func (n Node) Raw() string {
	switch {
	case n.doc == nil:
		return ""
	case n.at == 0:
		return n.doc.text
	}
	s := &n.doc.spans[n.at]
	return n.doc.text[s.start:s.end]
}

// Text returns a string's contents, and any other value's JSON text.
func (n Node) Text() string {
	raw := n.Raw()
	if n.kind == String {
		return unquote(raw)
	}
	return raw
}

// RawKey returns the text before a member's value: its quoted key and the colon.
// It is "" for any other value.
func (n Node) RawKey() string {
	if n.at == 0 {
		return ""
	}
	s := &n.doc.spans[n.at]
	return n.doc.text[s.key:s.start]
}

// Key returns the key of a member, and "" for any other value.
func (n Node) Key() string {
	if raw := n.RawKey(); raw != "" {
		return unquote(raw[:len(raw)-1])
	}
	return ""
}

// Children yields the members or items of a container, with their positions.
func (n Node) Children() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		if !n.IsContainer() {
			return
		}
		spans := n.spans()
		for i, at := 0, n.at+1; at < spans[n.at].next; i, at = i+1, spans[at].next {
			if !yield(i, n.doc.node(at)) {
				return
			}
		}
	}
}

// Len counts the children.
func (n Node) Len() (count int) {
	for range n.Children() {
		count++
	}
	return count
}

// CountSet counts the children that are not null.
func (n Node) CountSet() (count int) {
	for _, child := range n.Children() {
		if child.IsSet() {
			count++
		}
	}
	return count
}

// Equal reports whether two values mean the same: numbers by exact value,
// strings after unescaping, and objects whatever their order and null members.
func Equal(a, b Node) bool { return a.Raw() == b.Raw() || equal(a, b) }

// equal does not compare the texts of containers, which would read each value
// once for every level above it.
func equal(a, b Node) bool {
	switch {
	case a.kind != b.kind:
		return false
	case a.kind == Number:
		return decimal.Canonical(a.Raw()) == decimal.Canonical(b.Raw())
	case !a.IsContainer():
		return a.Text() == b.Text()
	case a.CountSet() != b.CountSet() || a.kind == Array && a.Len() != b.Len():
		return false
	}
	inB := Lookup{In: b}
	for i, child := range a.Children() {
		if child.IsSet() && !equal(child, inB.Child(a.NameOf(i, child))) {
			return false
		}
	}
	return true
}
