package main

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/terraform/fwattr"
)

var domainXML = fwattr.Attribute{
	Name:    "xml",
	Rules:   libvirtattr.Rules(),
	Parse:   libvirtattr.ParseXML,
	Rewrite: libvirtattr.RewriteXML,
	Visible: true,

	Description: "The part of the domain's XML that is yours. Pass a password in as a sensitive value.",
}

// domainMachine lets a cpu block stand beside the XML, with one request for both.
var domainMachine = fwattr.Machine{Attribute: domainXML, CPU: fwattr.CPUBlock{Platform: libvirtattr.CPU()}}

// xmlDomain is example_domain_xml: a libvirt domain whose user writes XML, and
// owns only that part of it.
type xmlDomain struct{ api libvirtd }

func newXMLDomain() resource.Resource { return &xmlDomain{} }

type xmlDomainModel struct {
	ID      types.String `tfsdk:"id"`
	XML     types.String `tfsdk:"xml"`
	CPU     types.Object `tfsdk:"cpu"`
	Running types.Bool   `tfsdk:"running"`
}

func (*xmlDomain) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_domain_xml"
}

func (*xmlDomain) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":  schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"xml": domainXML.Schema(),
		"running": schema.BoolAttribute{
			Optional: true, Computed: true, Default: booldefault.StaticBool(true),
			Description: "Whether the guest runs. false powers it off at once.",
		},
	}
	resp.Schema.Blocks = map[string]schema.Block{"cpu": domainMachine.CPU.Schema()}
}

func (r *xmlDomain) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.api = libvirtOf(req.ProviderData)
}

func (r *xmlDomain) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var model xmlDomainModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	initial, ok := domainMachine.Initial(ctx, req, resp)
	if !ok {
		return
	}
	name, err := r.api.createXML(initial)
	if libvirtFailed(&resp.Diagnostics, err) {
		return
	}
	model.ID = types.StringValue(name)
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	if libvirtFailed(&resp.Diagnostics, r.api.setRunning(name, model.Running.ValueBool())) {
		return
	}
	remote, _, err := r.api.readXML(name)
	if libvirtFailed(&resp.Diagnostics, err) {
		return
	}
	domainMachine.Created(ctx, req, resp, remote)
}

func (r *xmlDomain) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var model xmlDomainModel
	resp.Diagnostics.Append(req.State.Get(ctx, &model)...)
	remote, running, err := r.api.readXML(model.ID.ValueString())
	if isGone(err) {
		resp.State.RemoveResource(ctx)
		return
	}
	if libvirtFailed(&resp.Diagnostics, err) {
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("running"), running)...)
	domainMachine.Refresh(ctx, req, resp, remote)
}

func (r *xmlDomain) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var model xmlDomainModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &model)...)
	name, running := model.ID.ValueString(), model.Running.ValueBool()
	remote, _, err := r.api.readXML(name)
	if libvirtFailed(&resp.Diagnostics, err) {
		return
	}
	plan, ok := domainMachine.Plan(ctx, req, resp, remote)
	if !ok {
		return
	}
	request, err := libvirtattr.UpdateRequest(plan)
	if libvirtFailed(&resp.Diagnostics, err) {
		return
	}
	if !running {
		request.Calls = nil
	}
	missed, err := r.api.updateXML(name, request)
	if libvirtFailed(&resp.Diagnostics, err) {
		return
	}
	if len(missed) > 0 {
		resp.Diagnostics.AddWarning("A change did not reach the running guest",
			"It is stored, and takes effect after a power cycle.\n\n"+strings.Join(missed, "\n"))
	}
	// The definition is stored even if the guest then fails to start, so record it first.
	startErr := r.api.setRunning(name, running)
	remote, running, err = r.api.readXML(name)
	if libvirtFailed(&resp.Diagnostics, err) {
		return
	}
	if startErr != nil {
		model.Running = types.BoolValue(running)
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	domainMachine.Updated(ctx, req, resp, remote)
	libvirtFailed(&resp.Diagnostics, startErr)
}

func (r *xmlDomain) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var model xmlDomainModel
	resp.Diagnostics.Append(req.State.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if err := r.api.setRunning(model.ID.ValueString(), false); isGone(err) || libvirtFailed(&resp.Diagnostics, err) {
		return
	}
	libvirtFailed(&resp.Diagnostics, r.api.undefine(model.ID.ValueString()))
}

func (*xmlDomain) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
