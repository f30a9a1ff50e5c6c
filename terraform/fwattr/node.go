package fwattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/nodeattr"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// NodeSchema returns the computed attributes of a data source that describes a
// host. They have the JSON names of [nodeinfo.Info], and work on protocols 5
// and 6. The map is the caller's: add the arguments that pick the host, and
// delete what the platform never says.
func NodeSchema() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for _, a := range nodeattr.Attributes() {
		switch {
		case a.Collection == shape.List:
			attributes[a.Name] = schema.ListAttribute{Computed: true, Description: a.Description, ElementType: shapeType(a.Element())}
		case a.Kind == shape.String:
			attributes[a.Name] = schema.StringAttribute{Computed: true, Description: a.Description}
		case a.Kind == shape.Bool:
			attributes[a.Name] = schema.BoolAttribute{Computed: true, Description: a.Description}
		default:
			attributes[a.Name] = schema.Int64Attribute{Computed: true, Description: a.Description}
		}
	}
	return attributes
}

// StoreNode sets the attributes of [NodeSchema] from info, in a data source's
// Read. What info does not say is null, at every depth. It leaves alone the
// attributes that the schema lacks, and those that state has a value for
// already, as it does for all that the configuration sets.
func StoreNode(ctx context.Context, state *tfsdk.State, info nodeinfo.Info) diag.Diagnostics {
	var diags diag.Diagnostics
	declared := state.Schema.GetAttributes()
	for name, raw := range nodeattr.Values(info) {
		attribute, ok := declared[name]
		if !ok {
			continue
		}
		var present attr.Value
		diags.Append(state.GetAttribute(ctx, path.Root(name), &present)...)
		if present != nil && !present.IsNull() {
			continue
		}
		value, err := attribute.GetType().ValueFromTerraform(ctx, raw)
		if err != nil {
			diags.AddAttributeError(path.Root(name), "Cannot store the node's "+name, err.Error())
			continue
		}
		diags.Append(state.SetAttribute(ctx, path.Root(name), value)...)
	}
	return diags
}

func shapeType(a shape.Attribute) attr.Type {
	switch a.Collection {
	case shape.List:
		return types.ListType{ElemType: shapeType(a.Element())}
	case shape.Map:
		return types.MapType{ElemType: shapeType(a.Element())}
	}
	switch a.Kind {
	case shape.String:
		return types.StringType
	case shape.Bool:
		return types.BoolType
	case shape.Float:
		return types.Float64Type
	case shape.Object:
		members := make(map[string]attr.Type, len(a.Members))
		for _, member := range a.Members {
			members[member.Name] = shapeType(member)
		}
		return types.ObjectType{AttrTypes: members}
	default:
		return types.Int64Type
	}
}
