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
)

// frameworkResource has the methods that are the same for each Plugin Framework resource.
type frameworkResource struct {
	typeName string
	foreman  foreman
	libvirt  libvirtd
}

func (r *frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (r *frameworkResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if req.ProviderData != nil {
		r.foreman, r.libvirt = foremanOf(req.ProviderData), libvirtOf(req.ProviderData)
	}
}

func (*frameworkResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

var frameworkID = schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}

func idOf(ctx context.Context, state tfsdk.State, diags *diag.Diagnostics) (id string) {
	diags.Append(state.GetAttribute(ctx, path.Root("id"), &id)...)
	return id
}

// failed adds err, if any, and reports whether diags has an error.
func failed(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("The request failed", err.Error())
	}
	return diags.HasError()
}
