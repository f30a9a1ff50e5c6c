package fwattr_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/fwattr"
	"github.com/computekit/computekit/terraform/internal/lifecycletest"
	"github.com/computekit/computekit/terraform/internal/projected"
)

func TestAttributeLifecycle(t *testing.T) {
	lifecycletest.Run(t, func(attribute projected.Attribute, api *lifecycletest.API) tfprotov5.ProviderServer {
		return providerserver.NewProtocol5(projectedProvider{projectedResource{fwattr.Attribute(attribute), api}})()
	})
}

func TestAttributeUnderAnotherNameIsAnError(t *testing.T) {
	var resp planmodifier.StringResponse
	fwattr.Attribute{Name: "doc"}.Schema().PlanModifiers[0].PlanModifyString(t.Context(), planmodifier.StringRequest{Path: path.Root("other")}, &resp)
	require.True(t, resp.Diagnostics.HasError())
	assert.Equal(t, `The Attribute named "doc" is in the schema at other.`, resp.Diagnostics[0].Detail())
}

// The record would vouch for a text that the state may never get.
func TestUpdatedBeforeTheStateIsSetIsAnError(t *testing.T) {
	attribute := fwattr.Attribute{Name: "compute_attributes"}
	prior := stateWith(attribute, `{"a":1}`)
	req := resource.UpdateRequest{State: prior, Plan: tfsdk.Plan(stateWith(attribute, `{"a":2}`))}
	resp := resource.UpdateResponse{State: prior}
	attribute.Updated(t.Context(), req, &resp, computeattr.MustParse(`{"a":2}`))
	require.True(t, resp.Diagnostics.HasError())
	assert.Contains(t, resp.Diagnostics[0].Detail(), "before resp.State held the planned value")
}

type projectedProvider struct{ resource projectedResource }

func (projectedProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}

func (projectedProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (projectedProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (projectedProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p projectedProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.resource }}
}

type projectedResource struct {
	attribute fwattr.Attribute
	api       *lifecycletest.API
}

func (projectedResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = lifecycletest.TypeName
}

func (r projectedResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":             schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":           schema.StringAttribute{Required: true},
		r.attribute.Name: r.attribute.Schema(),
	}
}

func apiWorked(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("API", err.Error())
	}
	return err == nil
}

func (r projectedResource) read(diags *diag.Diagnostics) (computeattr.Blob, bool) {
	remote, err := r.api.Read()
	return remote, apiWorked(diags, err)
}

func (r projectedResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	initial, ok := r.attribute.Initial(ctx, req, resp)
	if !ok || !apiWorked(&resp.Diagnostics, r.api.Create(initial)) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "1")...)
	if remote, ok := r.read(&resp.Diagnostics); ok {
		r.attribute.Created(ctx, req, resp, remote)
	}
}

func (r projectedResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if remote, ok := r.read(&resp.Diagnostics); ok {
		value := r.attribute.Refresh(ctx, req, resp, remote)
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(r.attribute.Name), value)...)
	}
}

func (r projectedResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	remote, _ := r.read(&resp.Diagnostics) // Plan reports an earlier error too.
	plan, ok := r.attribute.Plan(ctx, req, resp, remote)
	if !ok || !apiWorked(&resp.Diagnostics, r.api.Update(plan)) {
		return
	}
	if remote, ok := r.read(&resp.Diagnostics); ok {
		resp.State.Raw = req.Plan.Raw
		r.attribute.Updated(ctx, req, resp, remote)
	}
}

func (projectedResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (projectedResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
