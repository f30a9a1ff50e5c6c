package cputest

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
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/fwattr"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

func TestFramework(t *testing.T) {
	Run(t, func(block cpublock.Block, api *API) tfprotov5.ProviderServer {
		return guestProvider{resource: frameworkGuest{block: fwattr.CPUBlock{Platform: block.Platform, Fields: block.Fields, AllowEmpty: block.AllowEmpty, PerResource: api.platform != nil}, api: api}}.serve()
	})
}

func TestFrameworkMisuseIsAnError(t *testing.T) {
	c := NewCore(t, guestProvider{resource: frameworkGuest{block: fwattr.CPUBlock{Name: "processor"}, api: &API{}}}.serve())
	assert.Contains(t, c.Plan(`{}`).Errors, `The CPUBlock named "processor" is in the schema at cpu.`)

	c = NewCore(t, guestProvider{resource: frameworkGuest{api: &API{}, forgetsState: true}}.serve())
	c.Apply(`{"cores":1}`)
	assert.Contains(t, c.TryApply(c.Plan(`{"cores":2}`)).Errors, "before resp.State held the planned value")
}

type guestProvider struct {
	resource frameworkGuest
	node     nodeSource
}

func (guestProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}

func (guestProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (guestProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func apiWorked(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("API", err.Error())
	}
	return err == nil
}

func (p guestProvider) serve() tfprotov5.ProviderServer { return providerserver.NewProtocol5(p)() }

func (p guestProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.resource }}
}

func (p guestProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return p.node }}
}

type frameworkGuest struct {
	block        fwattr.CPUBlock
	api          *API
	forgetsState bool
}

func (r frameworkGuest) chosen() fwattr.CPUBlock {
	if r.block.PerResource {
		return r.block.With(*r.api.platform)
	}
	return r.block
}

type guestModel struct {
	ID    types.String `tfsdk:"id"`
	Title types.String `tfsdk:"title"`
	CPU   types.Object `tfsdk:"cpu"`
}

func (frameworkGuest) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = TypeName
}

func (r frameworkGuest) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":    schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"title": schema.StringAttribute{Optional: true},
	}
	resp.Schema.Blocks = map[string]schema.Block{"cpu": r.block.Schema()}
}

func (r frameworkGuest) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.block.PerResource {
		r.block.ModifyPlan(ctx, req, resp, func(context.Context) (cpu.Platform, error) { return *r.api.platform, r.api.lookupErr })
	}
	if r.api.ChecksHost() {
		r.block.CheckHost(ctx, req, resp, func(context.Context) (nodeinfo.Info, error) { return r.api.Host() })
	}
}

func (r frameworkGuest) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var model guestModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	spec, ok := r.chosen().Initial(ctx, req, resp)
	if !ok {
		return
	}
	r.api.Create(spec)
	model.ID = types.StringValue("1")
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	r.chosen().Created(ctx, req, resp, r.api.CPU)
}

func (r frameworkGuest) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var model guestModel
	resp.Diagnostics.Append(req.State.Get(ctx, &model)...)
	model.CPU = r.chosen().Refresh(ctx, req, resp, r.api.CPU)
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

func (r frameworkGuest) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, ok := r.chosen().Plan(ctx, req, resp, r.api.CPU)
	if !ok || !apiWorked(&resp.Diagnostics, r.api.Update(plan)) {
		return
	}
	if !r.forgetsState {
		resp.State.Raw = req.Plan.Raw
	}
	r.chosen().Updated(ctx, req, resp, r.api.CPU)
}

func (frameworkGuest) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (frameworkGuest) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
