// Package shape describes a Terraform attribute once, for both adapters to
// turn into their own schema. Values travel as [tftypes.Value], which can be
// null or unknown and belongs to neither SDK.
package shape

import "github.com/hashicorp/terraform-plugin-go/tftypes"

// Kind is the type of a single value.
type Kind int

// The kinds.
const (
	String Kind = iota
	Bool
	Int   // fits 32 bits
	Int64 // may not, so the SDK's int cannot hold it on every machine
	Float
	Object
)

// Collection says how many values an attribute holds.
type Collection int

// The collections.
const (
	Single Collection = iota
	List
	Map
)

// Attribute is the name, type and description of one attribute.
type Attribute struct {
	Name, Description string
	Collection        Collection
	Kind              Kind
	// Members are those of an Object.
	Members []Attribute
}

// Type returns the attribute's Terraform type.
func (a Attribute) Type() tftypes.Type {
	switch a.Collection {
	case List:
		return tftypes.List{ElementType: a.Element().Type()}
	case Map:
		return tftypes.Map{ElementType: a.Element().Type()}
	}
	switch a.Kind {
	case String:
		return tftypes.String
	case Bool:
		return tftypes.Bool
	case Object:
		members := make(map[string]tftypes.Type, len(a.Members))
		for _, member := range a.Members {
			members[member.Name] = member.Type()
		}
		return tftypes.Object{AttributeTypes: members}
	default:
		return tftypes.Number
	}
}

// Element describes one value of a list or a map.
func (a Attribute) Element() Attribute {
	a.Collection = Single
	return a
}

// Null returns the attribute's null value.
func (a Attribute) Null() tftypes.Value { return tftypes.NewValue(a.Type(), nil) }
