package lifecycletest

import (
	"context"
	"maps"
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
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/fwattr"
)

func TestFramework(t *testing.T) {
	Run(t, func(attribute settings, api *API) tfprotov5.ProviderServer {
		adopted := fwattr.Attribute{
			Name: Name, Rules: attribute.Rules, Visible: attribute.Visible, AllowEmpty: attribute.AllowEmpty, Parse: attribute.Parse, Rewrite: attribute.Rewrite,
			WriteOnly:   attribute.WriteOnly,
			PerResource: attribute.PerResource,
		}
		return providerserver.NewProtocol5(frameworkProvider{frameworkResource{adopted, api}})()
	})
}

type frameworkProvider struct{ resource frameworkResource }

func (frameworkProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}

func (frameworkProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (frameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.resource }}
}

type frameworkResource struct {
	attribute fwattr.Attribute
	api       *API
}

func (frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = TypeName
}

func (r frameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name": schema.StringAttribute{Required: true},
	}
	maps.Copy(resp.Schema.Attributes, r.attribute.Schemas())
}

func (r frameworkResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.attribute.PerResource {
		r.attribute.ModifyPlan(ctx, req, resp, func(context.Context) (computeattr.Rules, error) { return r.api.lookUp() })
	}
}

func apiWorked(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("API", err.Error())
	}
	return err == nil
}

func (r frameworkResource) read(diags *diag.Diagnostics) (computeattr.Blob, bool) {
	remote, err := r.api.Read()
	return remote, apiWorked(diags, err)
}

func (r frameworkResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	initial, ok := r.attribute.With(r.api.rules).Initial(ctx, req, resp)
	if !ok || !apiWorked(&resp.Diagnostics, r.api.Create(initial)) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "1")...)
	if remote, ok := r.read(&resp.Diagnostics); ok {
		r.attribute.With(r.api.rules).Created(ctx, req, resp, remote)
	}
}

func (r frameworkResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if remote, ok := r.read(&resp.Diagnostics); ok {
		value := r.attribute.With(r.api.rules).Refresh(ctx, req, resp, remote)
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(r.attribute.Name), value)...)
	}
}

func (r frameworkResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	remote, _ := r.read(&resp.Diagnostics) // Plan reports an earlier error too.
	plan, ok := r.attribute.With(r.api.rules).Plan(ctx, req, resp, remote)
	if !ok || !apiWorked(&resp.Diagnostics, r.api.Update(plan)) {
		return
	}
	if remote, ok := r.read(&resp.Diagnostics); ok {
		resp.State.Raw = req.Plan.Raw
		r.attribute.With(r.api.rules).Updated(ctx, req, resp, remote)
	}
}

func (frameworkResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (frameworkResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
