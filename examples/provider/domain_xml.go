package main

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/terraform/fwattr"
)

var domainXML = fwattr.Attribute{
	Name:    "xml",
	Parse:   libvirtattr.ParseXML,
	Rewrite: libvirtattr.RewriteXML,
	Visible: true,

	WriteOnly:   true,
	PerResource: true, // Each resource has its own forbid. Without that, set Rules instead.
	Description: "The part of the domain's XML that is yours. Pass a password in xml_wo, or as a sensitive value.",
}

var domainCPU = fwattr.CPUBlock{Platform: libvirtattr.CPU(), PerResource: true}

// domainMachine lets a cpu block stand beside the XML, with one request for both.
func domainMachine(ctx context.Context, from planOrState, diags *diag.Diagnostics) fwattr.Machine {
	forbidden, err := frameworkForbidden(ctx, from)
	failed(diags, err)
	return fwattr.Machine{
		Attribute: domainXML.With(libvirtattr.Rules().Forbid(forbidden...)),
		CPU:       domainCPU.With(libvirtattr.CPU().Forbid(forbidden...)),
	}
}

// xmlDomain is example_domain_xml: a libvirt domain whose user writes XML, and
// owns only that part of it.
type xmlDomain struct{ frameworkResource }

func (*xmlDomain) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = domainXML.Schemas()
	resp.Schema.Attributes["id"] = frameworkID
	resp.Schema.Attributes["forbid"] = frameworkForbid()
	resp.Schema.Attributes["running"] = schema.BoolAttribute{
		Optional: true, Computed: true, Default: booldefault.StaticBool(true),
		Description: "Whether the guest runs. false powers it off at once.",
	}
	resp.Schema.Blocks = map[string]schema.Block{"cpu": domainCPU.Schema()}
}

func (*xmlDomain) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	domainXML.ModifyPlan(ctx, req, resp, func(ctx context.Context) (computeattr.Rules, error) {
		forbidden, err := frameworkForbidden(ctx, req.Plan)
		return libvirtattr.Rules().Forbid(forbidden...), err
	})
	domainCPU.ModifyPlan(ctx, req, resp, func(ctx context.Context) (cpu.Platform, error) {
		forbidden, err := frameworkForbidden(ctx, req.Plan)
		return libvirtattr.CPU().Forbid(forbidden...), err
	})
}

func (r *xmlDomain) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	machine := domainMachine(ctx, req.Plan, &resp.Diagnostics)
	initial, ok := machine.Initial(ctx, req, resp)
	if !ok {
		return
	}
	name, err := r.libvirt.createXML(initial)
	if failed(&resp.Diagnostics, err) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), name)...)
	if failed(&resp.Diagnostics, r.libvirt.setRunning(name, argument[bool](ctx, req.Plan, "running", &resp.Diagnostics))) {
		return
	}
	remote, _, err := r.libvirt.readXML(name)
	if failed(&resp.Diagnostics, err) {
		return
	}
	machine.Created(ctx, req, resp, remote)
}

func (r *xmlDomain) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	remote, running, err := r.libvirt.readXML(argument[string](ctx, req.State, "id", &resp.Diagnostics))
	if readFailed(ctx, resp, err) {
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("running"), running)...)
	domainMachine(ctx, req.State, &resp.Diagnostics).Refresh(ctx, req, resp, remote)
}

func (r *xmlDomain) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	name := argument[string](ctx, req.State, "id", &resp.Diagnostics)
	running := argument[bool](ctx, req.Plan, "running", &resp.Diagnostics)
	remote, _, err := r.libvirt.readXML(name)
	if failed(&resp.Diagnostics, err) {
		return
	}
	machine := domainMachine(ctx, req.Plan, &resp.Diagnostics)
	plan, ok := machine.Plan(ctx, req, resp, remote)
	if !ok {
		return
	}
	request, err := libvirtattr.UpdateRequest(plan)
	if failed(&resp.Diagnostics, err) {
		return
	}
	if !running {
		request.Calls = nil
	}
	missed, err := r.libvirt.updateXML(name, request)
	if failed(&resp.Diagnostics, err) {
		return
	}
	if len(missed) > 0 {
		resp.Diagnostics.AddWarning("A change did not reach the running guest",
			"It is stored, and takes effect after a power cycle.\n\n"+strings.Join(missed, "\n"))
	}
	// The definition is stored even if the guest then fails to start, so record it first.
	startErr := r.libvirt.setRunning(name, running)
	remote, isRunning, err := r.libvirt.readXML(name)
	if failed(&resp.Diagnostics, err) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	if startErr != nil {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("running"), isRunning)...)
	}
	machine.Updated(ctx, req, resp, remote)
	failed(&resp.Diagnostics, startErr)
}

func (r *xmlDomain) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	failed(&resp.Diagnostics, r.libvirt.remove(argument[string](ctx, req.State, "id", &resp.Diagnostics)))
}
