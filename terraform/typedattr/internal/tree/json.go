package tree

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/computekit/computekit/computeattr"
)

// The members that hold an item's [Link]. No attribute can have these names.
const (
	TagKey    = "#"
	rankKey   = "#rank"
	unsureKey = "#unsure"
	OrderKey  = "(order)" // users see it in warnings
)

// LinkKeys are those that a stored item may have.
var LinkKeys = []string{TagKey, rankKey, unsureKey}

// Format is one way to write a tree as JSON. None writes a null member.
type Format uint8

// The formats.
const (
	Document Format = iota // for the planner: with tags and orders
	State                  // as in Terraform's state: dynamic values have their types
	Stored                 // State, with links
)

// Append writes v. An unknown value is null.
func (f Format) Append(out []byte, v *Value) []byte {
	if f != Document && v != nil && v.Type != "" {
		bare := *v
		bare.Type = ""
		out = f.Append(append(out, `{"value":`...), &bare)
		return append(append(append(out, `,"type":`...), v.Type...), '}')
	}
	switch {
	case v.Is(Null) || v.Is(Unknown):
		return append(out, "null"...)
	case v.Kind == List:
		out = append(out, '[')
		for _, item := range v.Items {
			out = f.Append(comma(out), item)
		}
		return append(out, ']')
	case v.Kind == Object:
		out = f.appendLink(append(out, '{'), v.Link)
		for _, name := range v.Names() {
			out = f.Append(key(out, name), v.Members[name])
		}
		return append(out, '}')
	case v.Kind == String || strings.HasSuffix(v.Text, "Inf"):
		return quote(out, v.Text)
	}
	return append(out, v.Text...)
}

func (f Format) appendLink(out []byte, link Link) []byte {
	if link.Tag == 0 || f == State {
		return out
	}
	out = strconv.AppendInt(key(out, TagKey), int64(link.Tag), 10)
	if f == Document && link.Order != Unstated {
		out = strconv.AppendBool(key(out, OrderKey), link.Order == AsWanted)
	}
	if f == Stored && link.Rank != 0 {
		out = strconv.AppendInt(key(out, rankKey), int64(link.Rank), 10)
	}
	if f == Stored && link.Unsure {
		out = append(key(out, unsureKey), "true"...)
	}
	return out
}

func comma(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

func key(out []byte, name string) []byte { return append(quote(comma(out), name), ':') }

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Bad UTF-8 becomes U+FFFD, as it does in Terraform's state.
	return out
}

// Blob returns an object as a document for the planner.
func Blob(v *Value) (computeattr.Blob, error) { return computeattr.Parse(Document.Append(nil, v)) }

// FromBlob is the reverse of [Blob].
func FromBlob(s *Shape, document computeattr.Blob) *Value {
	root, _ := document.Get("")
	if v := Document.Read(s, root); v != nil {
		return v
	}
	return NewObject(Link{}, 0)
}

// Read is the reverse of [Format.Append]. It leaves out attributes that s lacks,
// since a provider may retire one without a new version of its schema.
func (f Format) Read(s *Shape, from computeattr.Value) *Value {
	if f != Document && s.Kind == Unknown && from.Kind() == computeattr.Object {
		if typ, ok := from.Get("/type"); ok {
			return f.readTyped(typ.String(), from)
		}
	}
	switch from.Kind() {
	case computeattr.String:
		if s.Kind == Number {
			return &Value{Kind: Number, Text: from.Text()} // infinity
		}
		return &Value{Kind: String, Text: from.Text()}
	case computeattr.Number:
		return &Value{Kind: Number, Text: from.Text()}
	case computeattr.Bool:
		return &Value{Kind: Bool, Text: from.Text()}
	case computeattr.Array:
		v := &Value{Kind: List}
		for i, item := range from.Items() {
			v.Items = append(v.Items, f.Read(s.item(i), item))
		}
		return v
	case computeattr.Object:
		size := 0
		for range from.Members() {
			size++
		}
		v := NewObject(Link{}, size)
		for name, member := range from.Members() {
			if child := s.Child(name); child != nil {
				v.Set(name, f.Read(child, member))
			} else {
				v.read(name, member.Text())
			}
		}
		return v
	}
	return nil
}

func (f Format) readTyped(typ string, from computeattr.Value) *Value {
	s, err := parseType(typ)
	if err != nil {
		return nil
	}
	bare, _ := from.Get("/value")
	v := f.Read(s, bare)
	if v == nil {
		v = &Value{Kind: Null}
	}
	v.Type = typ
	return v
}

func (l *Link) read(name, text string) {
	switch name {
	case TagKey:
		l.Tag, _ = strconv.Atoi(text) // Anything else is no tag.
	case rankKey:
		l.Rank, _ = strconv.Atoi(text)
	case unsureKey:
		l.Unsure = true
	case OrderKey:
		l.Order = Otherwise
		if text == "true" {
			l.Order = AsWanted
		}
	}
}
