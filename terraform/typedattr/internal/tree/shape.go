package tree

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Shape is what a schema says of a value.
type Shape struct {
	Kind    Kind              // Unknown for a dynamic value
	Fields  map[string]*Shape // of an object; nil for a map
	Names   []string          // the fields, sorted
	Element *Shape            // of a list, a set or a map
	Tuple   []*Shape
	IsSet   bool
	Leaf    bool // a scalar, a tuple or a dynamic value

	Required, Optional, Computed, Sensitive, WriteOnly bool

	HoldsSecret bool // it is Sensitive, or has a part that is
	Block       bool // empty, not null, where it is left out
	AtMostOne   bool // a list or set that stands for an object
}

var dynamic = &Shape{Kind: Unknown, Leaf: true}

// Child returns the shape of a member, or of any item. It is nil for a name
// that an object lacks.
func (s *Shape) Child(name string) *Shape {
	switch {
	case s.Fields != nil:
		return s.Fields[name]
	case s.Element != nil:
		return s.Element
	}
	return dynamic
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

// IsOutput reports whether no configuration can set the value.
func (s *Shape) IsOutput() bool { return s.Computed && !s.Optional }

// Zero returns what SDKv2 stores in place of a null scalar, and nil for other shapes.
func (s *Shape) Zero() *Value {
	if s.Kind < String || s.Kind > Bool {
		return nil
	}
	return &Value{Kind: s.Kind, Text: zeros[s.Kind]}
}

// OfBlock returns the shape of a resource, or of one item of a nested block.
func OfBlock(block *tfprotov6.SchemaBlock) *Shape {
	fields := map[string]*Shape{}
	if block == nil {
		return object(fields)
	}
	for _, a := range block.Attributes {
		if a != nil {
			fields[a.Name] = ofAttribute(a)
		}
	}
	for _, b := range block.BlockTypes {
		if b != nil {
			fields[b.TypeName] = ofNestedBlock(b)
		}
	}
	return object(fields)
}

func ofAttribute(a *tfprotov6.SchemaAttribute) *Shape {
	var s *Shape
	if a.NestedType == nil {
		s = ofType(a.Type)
	} else {
		s = OfBlock(&tfprotov6.SchemaBlock{Attributes: a.NestedType.Attributes})
		switch nesting := a.NestedType.Nesting; nesting {
		case tfprotov6.SchemaObjectNestingModeList, tfprotov6.SchemaObjectNestingModeSet:
			s = collection(List, s, nesting == tfprotov6.SchemaObjectNestingModeSet)
		case tfprotov6.SchemaObjectNestingModeMap:
			s = collection(Object, s, false)
		}
	}
	s.Required, s.Optional, s.Computed, s.Sensitive, s.WriteOnly = a.Required, a.Optional, a.Computed, a.Sensitive, a.WriteOnly
	s.HoldsSecret = s.HoldsSecret || s.Sensitive
	return s
}

func ofNestedBlock(b *tfprotov6.SchemaNestedBlock) *Shape {
	s := OfBlock(b.Block)
	switch b.Nesting {
	case tfprotov6.SchemaNestedBlockNestingModeList, tfprotov6.SchemaNestedBlockNestingModeSet:
		s = collection(List, s, b.Nesting == tfprotov6.SchemaNestedBlockNestingModeSet)
	case tfprotov6.SchemaNestedBlockNestingModeMap:
		s = collection(Object, s, false)
	}
	s.Optional, s.Block, s.AtMostOne = true, b.Nesting != tfprotov6.SchemaNestedBlockNestingModeSingle, b.MaxItems == 1
	return s
}

func ofType(t tftypes.Type) *Shape {
	switch t := t.(type) {
	case tftypes.List:
		return collection(List, ofType(t.ElementType), false)
	case tftypes.Set:
		return collection(List, ofType(t.ElementType), true)
	case tftypes.Map:
		return collection(Object, ofType(t.ElementType), false)
	case tftypes.Tuple:
		s := &Shape{Kind: List, Leaf: true}
		for _, item := range t.ElementTypes {
			s.Tuple = append(s.Tuple, ofType(item))
		}
		return s
	case tftypes.Object:
		fields := make(map[string]*Shape, len(t.AttributeTypes))
		for name, field := range t.AttributeTypes {
			fields[name] = ofType(field)
			fields[name].Optional = true
		}
		return object(fields)
	}
	for kind, primitive := range primitives {
		if t != nil && t.Is(primitive) {
			return &Shape{Kind: kind, Leaf: true}
		}
	}
	return &Shape{Kind: Unknown, Leaf: true}
}

var primitives = map[Kind]tftypes.Type{String: tftypes.String, Number: tftypes.Number, Bool: tftypes.Bool}

func object(fields map[string]*Shape) *Shape {
	s := &Shape{Kind: Object, Fields: fields, Names: slices.Sorted(maps.Keys(fields))}
	s.HoldsSecret = slices.ContainsFunc(s.Names, func(name string) bool { return fields[name].HoldsSecret })
	return s
}

func collection(kind Kind, element *Shape, isSet bool) *Shape {
	return &Shape{Kind: kind, Element: element, IsSet: isSet, HoldsSecret: element.HoldsSecret}
}

// item returns the shape of the item at a position.
func (s *Shape) item(i int) *Shape {
	if i < len(s.Tuple) {
		return s.Tuple[i]
	}
	return s.Child("")
}
