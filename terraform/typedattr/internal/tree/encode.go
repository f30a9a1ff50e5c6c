package tree

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"
)

// Encode writes a value in Terraform's MessagePack format. The parts that were
// decoded are written as they came.
func Encode(s *Shape, v *Value) ([]byte, error) { return msgpack.Marshal(packable(s, v)) }

func packable(s *Shape, v *Value) any {
	switch {
	case v.orNull().wire != nil:
		return v.wire
	case v.Is(Null) && !s.Block:
		return nil
	case v.Is(Unknown):
		return msgpack.RawMessage{0xd4, 0, 0} // an extension of any type
	case s.Kind == Bool:
		return v.Text == "true"
	case s.Kind == List:
		items := []any{}
		for _, item := range v.Elements() {
			items = append(items, packable(s.Element, item))
		}
		return items
	case s.Kind == Object:
		members := make(map[string]any, len(s.Fields))
		for name, field := range s.Fields {
			members[name] = packable(field, v.Get(name))
		}
		if s.Fields == nil {
			for key, member := range v.Fields() {
				members[key] = packable(s.Child(key), member)
			}
		}
		return members
	}
	return v.Text // The protocol takes a number as text too.
}

// JSON writes v without its null attributes and its types. An unknown value is null.
func JSON(v *Value) []byte {
	// Every tree is JSON. Bad UTF-8 becomes U+FFFD, as it does in Terraform's state.
	text, _ := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return text
}

// MarshalJSONTo implements [json.MarshalerTo].
func (v *Value) MarshalJSONTo(e *jsontext.Encoder) error {
	switch {
	case v.Is(List):
		return json.MarshalEncode(e, v.Items)
	case v.Is(Object):
		return json.MarshalEncode(e, v.Members)
	case v.Is(String), strings.HasSuffix(v.Text, "Inf"):
		return json.MarshalEncode(e, v.Text)
	case v.IsScalar():
		return e.WriteValue(jsontext.Value(v.Text))
	}
	return e.WriteToken(jsontext.Null)
}
