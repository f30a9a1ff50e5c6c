package main

import (
	"context"
	"encoding/json"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// frameworkTyped is example_typed_framework: a libvirt domain with a typed
// schema, on the Plugin Framework.
type frameworkTyped struct{ frameworkResource }

func (*frameworkTyped) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	domain := typedSchema.framework()
	domain.Attributes["id"], domain.Attributes["uuid"] = frameworkID, frameworkID
	domain.Attributes["name"] = frameworkName
	domain.Attributes["running"] = schema.BoolAttribute{Optional: true}
	resp.Schema.Attributes, resp.Schema.Blocks = domain.Attributes, domain.Blocks
}

func (all typedAttributes) framework() schema.NestedBlockObject {
	object := schema.NestedBlockObject{Attributes: map[string]schema.Attribute{}, Blocks: map[string]schema.Block{}}
	for _, a := range all {
		switch required := a.setBy == userMust; {
		case a.members != nil:
			object.Blocks[a.name] = schema.ListNestedBlock{NestedObject: a.members.framework()}
		case a.isNumber:
			object.Attributes[a.name] = schema.Int64Attribute{Required: required, Optional: a.isOptional()}
		default:
			object.Attributes[a.name] = schema.StringAttribute{Required: required, Optional: a.isOptional(), Computed: a.isComputed()}
		}
	}
	return object
}

func (r *frameworkTyped) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.write(req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *frameworkTyped) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.write(req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *frameworkTyped) write(plan tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	if name, err := r.libvirt.writeTyped(plainValue(plan.Raw).(typedValues)); !failed(diags, err) {
		failed(diags, r.store(name, state))
	}
}

// plainValue gives nil for an unknown value too, which libvirt is to choose.
func plainValue(value tftypes.Value) any {
	var (
		members map[string]tftypes.Value
		items   []tftypes.Value
		number  big.Float
		text    string
	)
	switch {
	case value.IsNull() || !value.IsKnown():
		return nil
	case value.As(&members) == nil:
		values := typedValues{}
		for name, member := range members {
			values[name] = plainValue(member)
		}
		return values
	case value.As(&items) == nil:
		var list []any
		for _, item := range items {
			list = append(list, plainValue(item))
		}
		return list
	case value.As(&number) == nil:
		return number.Text('f', -1)
	case value.As(&text) == nil:
		return text
	}
	return value.Equal(tftypes.NewValue(tftypes.Bool, true))
}

func (r *frameworkTyped) store(name string, state *tfsdk.State) error {
	domain, err := r.libvirt.readTyped(name)
	if err != nil {
		return err
	}
	domain["id"] = name
	text, err := json.Marshal(domain)
	if err == nil {
		state.Raw, err = tfprotov5.DynamicValue{JSON: text}.Unmarshal(state.Raw.Type())
	}
	return err
}

func (r *frameworkTyped) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	readFailed(ctx, resp, r.store(argument[string](ctx, req.State, "id", &resp.Diagnostics), &resp.State))
}

func (r *frameworkTyped) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	failed(&resp.Diagnostics, r.libvirt.remove(argument[string](ctx, req.State, "id", &resp.Diagnostics)))
}
