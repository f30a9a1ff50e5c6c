package tree

import (
	"cmp"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Shape is what a schema says of a value.
type Shape struct {
	Kind    Kind              // Unknown for a dynamic value
	Fields  map[string]*Shape // of an object; nil for a map
	Element *Shape            // of a list, a set or a map
	tuple   []*Shape

	valueType tftypes.Type // of a whole resource

	IsSet     bool
	Block     bool // It is empty, and not null, where it is left out.
	AtMostOne bool // It is a list or a set that stands for an object.

	// These three also hold for the parts of the schema beneath the attribute.
	Output    bool // No configuration can set it.
	Sensitive bool
	WriteOnly bool

	Required, Computed bool
}

// IsLeaf reports whether the value is a scalar, a tuple or dynamic.
func (s *Shape) IsLeaf() bool { return s.Fields == nil && s.Element == nil }

// Child returns the shape of a member, or of any item. It is nil for a name that an object lacks.
func (s *Shape) Child(name string) *Shape {
	switch {
	case s.Fields != nil:
		return s.Fields[name]
	case s.Element != nil:
		return s.Element
	}
	return &Shape{Kind: Unknown, Output: s.Output, Sensitive: s.Sensitive}
}

// At returns the shape at a JSON Pointer, or nil.
func (s *Shape) At(pointer string) *Shape {
	for _, name := range strings.Split(pointer, "/")[1:] {
		if s = s.Child(name); s == nil {
			break
		}
	}
	return s
}

// Zero returns what SDKv2 stores in place of a null scalar, and nil for other shapes.
func (s *Shape) Zero() *Value {
	if s.Kind < String || s.Kind > Bool {
		return nil
	}
	return &Value{Kind: s.Kind, Text: zeros[s.Kind]}
}

// OfSchema returns the shape of a resource.
func OfSchema(schema *tfprotov6.Schema) *Shape {
	s := ofType(schema.ValueType())
	s.valueType = schema.ValueType()
	s.setFlags(schema.Block)
	return s
}

func (s *Shape) setFlags(block *tfprotov6.SchemaBlock) {
	if block == nil {
		return
	}
	fields := cmp.Or(s.Element, s).Fields
	for _, a := range block.Attributes {
		f := fields[a.Name]
		f.Required, f.Computed = a.Required, a.Computed
		f.inherit(a)
		if a.NestedType != nil {
			f.setFlags(&tfprotov6.SchemaBlock{Attributes: a.NestedType.Attributes})
		}
	}
	for _, b := range block.BlockTypes {
		f := fields[b.TypeName]
		f.Block, f.AtMostOne = b.Nesting != tfprotov6.SchemaNestedBlockNestingModeSingle, b.MaxItems == 1
		f.setFlags(b.Block)
	}
}

func (s *Shape) inherit(a *tfprotov6.SchemaAttribute) {
	s.Output, s.Sensitive, s.WriteOnly = s.Output || a.Computed && !a.Optional, s.Sensitive || a.Sensitive, s.WriteOnly || a.WriteOnly
	for _, field := range s.Fields {
		field.inherit(a)
	}
	if s.Element != nil {
		s.Element.inherit(a)
	}
}

func ofType(t tftypes.Type) *Shape {
	switch t := t.(type) {
	case tftypes.List:
		return &Shape{Kind: List, Element: ofType(t.ElementType)}
	case tftypes.Set:
		return &Shape{Kind: List, Element: ofType(t.ElementType), IsSet: true}
	case tftypes.Map:
		return &Shape{Kind: Object, Element: ofType(t.ElementType)}
	case tftypes.Tuple:
		s := &Shape{Kind: List}
		for _, item := range t.ElementTypes {
			s.tuple = append(s.tuple, ofType(item))
		}
		return s
	case tftypes.Object:
		s := &Shape{Kind: Object, Fields: map[string]*Shape{}}
		for name, field := range t.AttributeTypes {
			s.Fields[name] = ofType(field)
		}
		return s
	}
	return &Shape{Kind: cmp.Or(primitives[t.String()], Unknown)}
}

var primitives = map[string]Kind{tftypes.String.String(): String, tftypes.Number.String(): Number, tftypes.Bool.String(): Bool}
