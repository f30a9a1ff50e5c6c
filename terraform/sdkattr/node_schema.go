package sdkattr

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/terraform/internal/shape"
)

var primitiveTypes = map[shape.Kind]schema.ValueType{
	shape.String: schema.TypeString,
	shape.Bool:   schema.TypeBool,
	shape.Int:    schema.TypeInt,
	shape.Int64:  schema.TypeFloat, // exact to 2^53, where int may stop at 2^31
	shape.Float:  schema.TypeFloat,
}

// shapeSchema returns the schema of an attribute that is computed, or else optional.
func shapeSchema(attribute shape.Attribute, computed bool) *schema.Schema {
	s := &schema.Schema{Type: primitiveTypes[attribute.Kind], Description: attribute.Description, Computed: computed, Optional: !computed}
	switch attribute.Collection {
	case shape.Single:
		return s
	case shape.List:
		s.Type = schema.TypeList
	case shape.Map:
		s.Type = schema.TypeMap
	}
	if attribute.Kind != shape.Object {
		s.Elem = &schema.Schema{Type: primitiveTypes[attribute.Kind]}
		return s
	}
	members := make(map[string]*schema.Schema, len(attribute.Members))
	for _, member := range attribute.Members {
		members[member.Name] = shapeSchema(member, computed)
	}
	s.Elem = &schema.Resource{Schema: members}
	return s
}
