package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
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

// frameworkSource is the same for each data source.
type frameworkSource struct {
	typeName string
	api      libvirtd
}

func (s *frameworkSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = s.typeName
}

func (s *frameworkSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	s.api = libvirtOf(req.ProviderData)
}

var (
	frameworkID   = schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
	frameworkName = schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}}
)

// planOrState is a tfsdk.Plan, State or Config.
type planOrState interface {
	GetAttribute(ctx context.Context, p path.Path, target any) diag.Diagnostics
}

func argument[T any](ctx context.Context, from planOrState, name string, diags *diag.Diagnostics) (value T) {
	diags.Append(from.GetAttribute(ctx, path.Root(name), &value)...)
	return value
}

// failed adds err, if any, and reports whether diags has an error.
func failed(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("The request failed", err.Error())
	}
	return diags.HasError()
}

// readFailed is failed for a Read. It drops a resource that is gone from the state.
func readFailed(ctx context.Context, resp *resource.ReadResponse, err error) bool {
	if errors.Is(err, errGone) {
		resp.State.RemoveResource(ctx)
		return true
	}
	return failed(&resp.Diagnostics, err)
}
