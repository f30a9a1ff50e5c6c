package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// frameworkTyped is example_typed_framework: a libvirt domain with a typed
// schema, on the Plugin Framework.
type frameworkTyped struct{ frameworkResource }

func newFrameworkTyped() resource.Resource {
	return &frameworkTyped{frameworkResource{typeName: "example_typed_framework"}}
}

func (*frameworkTyped) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	type attributes = map[string]schema.Attribute
	var (
		text           = schema.StringAttribute{Optional: true}
		number         = schema.Int64Attribute{Optional: true}
		requiredText   = schema.StringAttribute{Required: true}
		requiredNumber = schema.Int64Attribute{Required: true}
	)
	list := func(item attributes) schema.Block {
		return schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: item}}
	}
	resp.Schema.Attributes = attributes{
		"id":          frameworkID,
		"uuid":        frameworkID,
		"name":        schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"running":     schema.BoolAttribute{Optional: true},
		"memory":      requiredNumber,
		"memory_unit": text,
		"vcpus":       number,
	}
	resp.Schema.Blocks = map[string]schema.Block{
		"cpu":       list(attributes{"mode": text, "model": text}),
		"pin":       list(attributes{"vcpu": requiredNumber, "cpuset": requiredText}),
		"numa_cell": list(attributes{"id": requiredNumber, "cpus": requiredText, "memory": requiredNumber, "memory_unit": text}),
		"disk":      list(attributes{"target": requiredText, "file": requiredText, "cache": text, "bus": schema.StringAttribute{Computed: true}}),
		"nic":       list(attributes{"mac": schema.StringAttribute{Optional: true, Computed: true}, "model": text}),
		"video":     list(attributes{"model": requiredText, "vram": number}),
		"graphics":  list(attributes{"port": number, "listen": text}),
	}
}

func (r *frameworkTyped) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.write(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *frameworkTyped) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.write(ctx, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *frameworkTyped) write(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	// The model's pointers cannot hold an unknown value, which libvirt is to choose.
	known, err := tftypes.Transform(plan.Raw, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() {
			return tftypes.NewValue(v.Type(), nil), nil
		}
		return v, nil
	})
	var planned typedDomain
	diags.Append(tfsdk.Plan{Raw: known, Schema: plan.Schema}.Get(ctx, &planned)...)
	if failed(diags, err) {
		return
	}
	if domain, err := r.libvirt.writeTyped(planned); !failed(diags, err) {
		diags.Append(state.Set(ctx, domain)...)
	}
}

func (r *frameworkTyped) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var name string
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("id"), &name)...)
	if domain, err := r.libvirt.readTyped(name); isGone(err) {
		resp.State.RemoveResource(ctx)
	} else if !failed(&resp.Diagnostics, err) {
		resp.Diagnostics.Append(resp.State.Set(ctx, domain)...)
	}
}

func (r *frameworkTyped) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var name string
	if resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("id"), &name)...); !resp.Diagnostics.HasError() {
		failed(&resp.Diagnostics, r.libvirt.deleteTyped(name))
	}
}
