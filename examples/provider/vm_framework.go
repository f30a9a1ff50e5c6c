package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/terraform/fwattr"
)

var frameworkAttributes = fwattr.Attribute{
	Name:        "compute_attributes",
	Rules:       vmRules,
	Description: attributesDescription,
	Visible:     showAttributes,
}

// frameworkVM is example_vm_framework: the projected style on the Plugin Framework.
type frameworkVM struct{ api foreman }

func newFrameworkVM() resource.Resource { return &frameworkVM{} }

type vmModel struct {
	ID         types.String `tfsdk:"id"`
	Name       types.String `tfsdk:"name"`
	Attributes types.String `tfsdk:"compute_attributes"`
}

func (*frameworkVM) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_vm_framework"
}

func (*frameworkVM) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":                 schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":               schema.StringAttribute{Required: true},
		"compute_attributes": frameworkAttributes.Schema(),
	}
}

func (r *frameworkVM) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if req.ProviderData != nil {
		r.api = foremanOf(req.ProviderData)
	}
}

func (r *frameworkVM) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var vm vmModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &vm)...)
	initial, ok := frameworkAttributes.Initial(ctx, req, resp)
	if !ok {
		return
	}
	id, err := r.api.create(ctx, vm.Name.ValueString(), initial)
	if foremanFailed(&resp.Diagnostics, err) {
		return
	}
	vm.ID = types.StringValue(id)
	resp.Diagnostics.Append(resp.State.Set(ctx, vm)...)
	remote, err := r.api.attributes(ctx, id)
	if foremanFailed(&resp.Diagnostics, err) {
		return
	}
	frameworkAttributes.Created(ctx, req, resp, remote)
}

func (r *frameworkVM) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var vm vmModel
	resp.Diagnostics.Append(req.State.Get(ctx, &vm)...)
	name, err := r.api.name(ctx, vm.ID.ValueString())
	if errors.Is(err, errNotFound) {
		resp.State.RemoveResource(ctx)
		return
	}
	if foremanFailed(&resp.Diagnostics, err) {
		return
	}
	remote, err := r.api.attributes(ctx, vm.ID.ValueString())
	if foremanFailed(&resp.Diagnostics, err) {
		return
	}
	vm.Name = types.StringValue(name)
	vm.Attributes = frameworkAttributes.Refresh(ctx, req, resp, remote)
	resp.Diagnostics.Append(resp.State.Set(ctx, vm)...)
}

func (r *frameworkVM) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var vm vmModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &vm)...)
	remote, err := r.api.attributes(ctx, vm.ID.ValueString())
	if foremanFailed(&resp.Diagnostics, err) {
		return
	}
	plan, ok := frameworkAttributes.Plan(ctx, req, resp, remote)
	if !ok || foremanFailed(&resp.Diagnostics, r.api.update(ctx, vm.ID.ValueString(), vm.Name.ValueString(), plan)) {
		return
	}
	remote, err = r.api.attributes(ctx, vm.ID.ValueString())
	if foremanFailed(&resp.Diagnostics, err) {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, vm)...)
	frameworkAttributes.Updated(ctx, req, resp, remote)
}

func (r *frameworkVM) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var vm vmModel
	resp.Diagnostics.Append(req.State.Get(ctx, &vm)...)
	if !resp.Diagnostics.HasError() {
		foremanFailed(&resp.Diagnostics, r.api.destroy(ctx, vm.ID.ValueString()))
	}
}

func (*frameworkVM) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// foremanFailed adds err, if any, and reports whether diags has an error.
func foremanFailed(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("Foreman request failed", err.Error())
	}
	return diags.HasError()
}
