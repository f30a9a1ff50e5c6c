package main

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/fwattr"
)

var frameworkAttributes = fwattr.Attribute{
	Name:        "compute_attributes",
	Description: attributesDescription,
	Visible:     showAttributes,
	WriteOnly:   true,
	PerResource: true, // Each resource has its own forbid. Without that, set Rules instead.
}

func frameworkVMAttributes(ctx context.Context, from planOrState, diags *diag.Diagnostics) fwattr.Attribute {
	forbidden, err := frameworkForbidden(ctx, from)
	failed(diags, err)
	return frameworkAttributes.With(vmRules.Forbid(forbidden...))
}

// frameworkVM is example_vm_framework: a JSON attribute on the Plugin Framework.
type frameworkVM struct{ frameworkResource }

type vmModel struct {
	ID             types.String `tfsdk:"id"`
	Name           types.String `tfsdk:"name"`
	Forbid         types.Set    `tfsdk:"forbid"`
	Attributes     types.String `tfsdk:"compute_attributes"`
	Secrets        types.String `tfsdk:"compute_attributes_wo"`
	SecretsVersion types.String `tfsdk:"compute_attributes_wo_version"`
	SecretsPending types.Bool   `tfsdk:"compute_attributes_wo_pending"`
}

func (*frameworkVM) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = frameworkAttributes.Schemas()
	resp.Schema.Attributes["id"] = frameworkID
	resp.Schema.Attributes["name"] = schema.StringAttribute{Required: true}
	resp.Schema.Attributes["forbid"] = frameworkForbid()
}

func (*frameworkVM) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	frameworkAttributes.ModifyPlan(ctx, req, resp, func(ctx context.Context) (computeattr.Rules, error) {
		forbidden, err := frameworkForbidden(ctx, req.Plan)
		return vmRules.Forbid(forbidden...), err
	})
}

func (r *frameworkVM) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var vm vmModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &vm)...)
	attributes := frameworkVMAttributes(ctx, req.Plan, &resp.Diagnostics)
	initial, ok := attributes.Initial(ctx, req, resp)
	if !ok {
		return
	}
	id, err := r.foreman.create(ctx, vm.Name.ValueString(), initial)
	if failed(&resp.Diagnostics, err) {
		return
	}
	vm.ID = types.StringValue(id)
	resp.Diagnostics.Append(resp.State.Set(ctx, vm)...)
	remote, err := r.foreman.attributes(ctx, id)
	if failed(&resp.Diagnostics, err) {
		return
	}
	attributes.Created(ctx, req, resp, remote)
}

func (r *frameworkVM) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var vm vmModel
	resp.Diagnostics.Append(req.State.Get(ctx, &vm)...)
	attributes := frameworkVMAttributes(ctx, req.State, &resp.Diagnostics)
	host, err := r.foreman.host(ctx, http.MethodGet, vm.ID.ValueString(), foremanHost{})
	if readFailed(ctx, resp, err) {
		return
	}
	vm.Name = types.StringValue(host.Name)
	remote := host.Attributes
	vm.Attributes = attributes.Refresh(ctx, req, resp, remote)
	resp.Diagnostics.Append(resp.State.Set(ctx, vm)...)
}

func (r *frameworkVM) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var vm vmModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &vm)...)
	attributes := frameworkVMAttributes(ctx, req.Plan, &resp.Diagnostics)
	remote, err := r.foreman.attributes(ctx, vm.ID.ValueString())
	if failed(&resp.Diagnostics, err) {
		return
	}
	plan, ok := attributes.Plan(ctx, req, resp, remote)
	if !ok || failed(&resp.Diagnostics, r.foreman.update(ctx, vm.ID.ValueString(), vm.Name.ValueString(), plan)) {
		return
	}
	remote, err = r.foreman.attributes(ctx, vm.ID.ValueString())
	if failed(&resp.Diagnostics, err) {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, vm)...)
	attributes.Updated(ctx, req, resp, remote)
}

func (r *frameworkVM) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if id := argument[string](ctx, req.State, "id", &resp.Diagnostics); id != "" {
		failed(&resp.Diagnostics, r.foreman.destroy(ctx, id))
	}
}
