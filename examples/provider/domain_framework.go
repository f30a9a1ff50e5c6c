package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/terraform/fwattr"
)

var frameworkCPU = fwattr.CPUBlock{Platform: libvirtattr.CPU()}

// frameworkDomain is example_domain_framework: a libvirt domain with a cpu
// block, on the Plugin Framework.
type frameworkDomain struct{ frameworkResource }

type domainModel struct {
	ID    types.String `tfsdk:"id"`
	Name  types.String `tfsdk:"name"`
	Title types.String `tfsdk:"title"`
	CPU   types.Object `tfsdk:"cpu"`
}

func (*frameworkDomain) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":    frameworkID,
		"name":  frameworkName,
		"title": schema.StringAttribute{Optional: true},
	}
	resp.Schema.Blocks = map[string]schema.Block{"cpu": frameworkCPU.Schema()}
}

func (r *frameworkDomain) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	frameworkCPU.CheckHost(ctx, req, resp, func(context.Context) (nodeinfo.Info, error) { return r.libvirt.node() })
}

func (r *frameworkDomain) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var model domainModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	spec, ok := frameworkCPU.Initial(ctx, req, resp)
	if !ok || failed(&resp.Diagnostics, r.libvirt.create(model.Name.ValueString(), model.Title.ValueString(), spec)) {
		return
	}
	model.ID = model.Name
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	_, remote, err := r.libvirt.read(model.ID.ValueString())
	if failed(&resp.Diagnostics, err) {
		return
	}
	frameworkCPU.Created(ctx, req, resp, remote)
}

func (r *frameworkDomain) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var model domainModel
	resp.Diagnostics.Append(req.State.Get(ctx, &model)...)
	domain, remote, err := r.libvirt.read(model.ID.ValueString())
	if readFailed(ctx, resp, err) {
		return
	}
	model.Name = model.ID
	if title := titleOf(domain); title != model.Title.ValueString() {
		model.Title = types.StringValue(title)
	}
	model.CPU = frameworkCPU.Refresh(ctx, req, resp, remote)
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

func (r *frameworkDomain) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var model domainModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	domain, remote, err := r.libvirt.read(model.ID.ValueString())
	if failed(&resp.Diagnostics, err) {
		return
	}
	plan, ok := frameworkCPU.Plan(ctx, req, resp, remote)
	if !ok || failed(&resp.Diagnostics, r.libvirt.update(domain, model.Title.ValueString(), plan)) {
		return
	}
	_, remote, err = r.libvirt.read(model.ID.ValueString())
	if failed(&resp.Diagnostics, err) {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	frameworkCPU.Updated(ctx, req, resp, remote)
}

func (r *frameworkDomain) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	failed(&resp.Diagnostics, r.libvirt.remove(argument[string](ctx, req.State, "id", &resp.Diagnostics)))
}
