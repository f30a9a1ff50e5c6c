package fwattr

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/nodeattr"
)

// NodeSchema returns the computed attributes of a data source that describes a host,
// under the JSON names of [nodeinfo.Info]. The caller may add to the map, and delete from it.
func NodeSchema() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{}
	for name, typ := range nodeattr.Types(reflect.TypeFor[nodeinfo.Info]()) {
		switch description := nodeattr.Descriptions[name]; typ.Kind() {
		case reflect.Slice:
			attributes[name] = schema.ListAttribute{Computed: true, Description: description, ElementType: nodeType(typ.Elem())}
		case reflect.String:
			attributes[name] = schema.StringAttribute{Computed: true, Description: description}
		case reflect.Bool:
			attributes[name] = schema.BoolAttribute{Computed: true, Description: description}
		default:
			attributes[name] = schema.Int64Attribute{Computed: true, Description: description}
		}
	}
	return attributes
}

func nodeType(typ reflect.Type) attr.Type {
	switch typ.Kind() {
	case reflect.Slice:
		return types.ListType{ElemType: nodeType(typ.Elem())}
	case reflect.Map:
		return types.MapType{ElemType: nodeType(typ.Elem())}
	case reflect.Struct:
		members := map[string]attr.Type{}
		for name, member := range nodeattr.Types(typ) {
			members[name] = nodeType(member)
		}
		return types.ObjectType{AttrTypes: members}
	case reflect.String:
		return types.StringType
	case reflect.Bool:
		return types.BoolType
	}
	return types.Int64Type
}

// StoreNode sets the attributes of [NodeSchema] from info, but for those that the schema lacks or
// that have a value already, as the configured ones do. What info does not say is null.
func StoreNode(ctx context.Context, state *tfsdk.State, info nodeinfo.Info) diag.Diagnostics {
	var diags diag.Diagnostics
	declared := state.Schema.GetAttributes()
	for name, plain := range nodeattr.Values(info, nil) {
		attribute, ok := declared[name]
		if !ok {
			continue
		}
		var present attr.Value
		diags.Append(state.GetAttribute(ctx, path.Root(name), &present)...)
		if present != nil && !present.IsNull() {
			continue
		}
		value, err := valueOf(ctx, attribute.GetType(), plain)
		if err != nil {
			diags.AddAttributeError(path.Root(name), "Cannot store the node's "+name, err.Error())
			continue
		}
		diags.Append(state.SetAttribute(ctx, path.Root(name), value)...)
	}
	return diags
}
