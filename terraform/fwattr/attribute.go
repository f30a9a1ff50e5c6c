package fwattr

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Attribute is a JSON string attribute through which the user owns part of a remote
// document. A plan shows only their keys, and a key that they delete is removed.
// Put [Attribute.Schema] in the resource's schema, and a [types.String] in its model.
type Attribute struct {
	// Name is that of a top-level attribute, such as "compute_attributes".
	Name string
	// Rules says how the values behave. [computeattr.Rule.Echo] is on unless they switch it off.
	Rules computeattr.Rules
	// Description is the attribute's documentation.
	Description string
	// Visible lets Terraform print the attribute although a rule is Sensitive.
	Visible bool
	// WriteOnly adds the argument <Name>_wo, for secrets that are never stored. It needs [Attribute.Schemas].
	WriteOnly bool
	// AllowEmpty says that the remote document can really be {}. By default that is a failed lookup.
	AllowEmpty bool
	// Warn may return your own warnings about a planned update. They should name no values.
	Warn func(computeattr.Plan) []string
	// Parse and Rewrite, set together, are for text that is not JSON. Parse reads a text
	// that is not empty. Rewrite changes text so that it parses as to, which shows drift.
	Parse   func(text []byte) (computeattr.Blob, error)
	Rewrite func(text []byte, to computeattr.Blob) ([]byte, error)
	// PerResource says that [Attribute.ModifyPlan] chooses the rules for each resource.
	// Any of them may name a secret, so the attribute is hidden unless it is Visible.
	PerResource bool
}

// With returns the attribute under one resource's rules, for Create, Read and Update.
func (a Attribute) With(rules computeattr.Rules) Attribute {
	a.Rules, a.PerResource = rules, false
	return a
}

// Schema returns the attribute's schema, which goes under its name: an Optional string
// whose formatting makes no diff, and which plans a replacement when a change needs one.
func (a Attribute) Schema() schema.StringAttribute {
	return schema.StringAttribute{
		Optional:      true,
		Sensitive:     a.shared().IsHidden(),
		Description:   a.Description,
		Validators:    []validator.String{documentHooks{a}},
		PlanModifiers: []planmodifier.String{documentHooks{a}},
	}
}

const pendingSuffix = lifecycle.SecretsSuffix + "_pending"

// Schemas returns [Attribute.Schema] under its name. WriteOnly adds three attributes, for which the model
// needs fields: the strings <Name>_wo and <Name>_wo_version, and the computed bool <Name>_wo_pending.
func (a Attribute) Schemas() map[string]schema.Attribute {
	all := map[string]schema.Attribute{a.Name: a.Schema()}
	if a.WriteOnly {
		// It has no validator, because Terraform would quote that line of the configuration.
		all[a.Name+lifecycle.SecretsSuffix] = schema.StringAttribute{
			Optional: true, WriteOnly: true, Sensitive: true, Description: lifecycle.SecretsDescription,
		}
		all[a.Name+lifecycle.VersionSuffix] = schema.StringAttribute{Optional: true, Description: lifecycle.VersionDescription}
		all[a.Name+pendingSuffix] = schema.BoolAttribute{ // Terraform updates only if something differs.
			Computed:      true,
			Description:   "This is unknown in a plan that sends a secret anew, and otherwise null.",
			PlanModifiers: []planmodifier.Bool{documentHooks{a}},
		}
	}
	return all
}

// Initial returns the document that Create should send.
func (a Attribute) Initial(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) (computeattr.Blob, bool) {
	r := creating(ctx, req, resp)
	c := a.open(r)
	initial := c.Initial()
	if c.Argument.Text != "" { // If Create fails half way, the next refresh must know where the secrets are.
		c.Applied(nil)
	}
	return initial, r.begin(&c.Call)
}

// Created ends Create, given a read of the new document. Store the planned value in the state unchanged.
func (a Attribute) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote computeattr.Blob) {
	r := creating(ctx, req, resp)
	c := a.open(r)
	c.Applied(&remote)
	r.finish(&c.Call)
}

// Refresh returns the value that Read should store, given what it got from the server.
func (a Attribute) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse,
	remote computeattr.Blob) types.String {
	r := reading(ctx, req, resp)
	c, prior := a.open(r), get[types.String](r, req.State, a.Name)
	if !r.diags.HasError() {
		c.Refresh(remote)
	}
	switch {
	case !r.finish(&c.Call) || c.Stored == prior.ValueString():
		return prior
	case c.Stored == "":
		return types.StringNull()
	}
	return types.StringValue(c.Stored)
}

// Plan returns what Update should do, given a fresh read. It is an error if remote is empty,
// if the change is refused, or if it needs a new machine, which Terraform did not plan.
func (a Attribute) Plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse,
	remote computeattr.Blob) (computeattr.Plan, bool) {
	return a.plan(updating(ctx, req, resp), remote, nil)
}

func (a Attribute) plan(r request, remote computeattr.Blob, join lifecycle.Join) (plan computeattr.Plan, ok bool) {
	for _, block := range r.cpuBlocks() { // The attribute may be the first to be sent.
		block.RefuseOverlap()
		r.finish(&block.Call)
	}
	c := a.open(r)
	if c.Join = join; !r.diags.HasError() {
		plan = c.Update(remote)
	}
	return plan, r.begin(&c.Call)
}

// Updated ends every Update that has succeeded, given a new read, once resp.State holds the
// planned value. After a failure leave the state alone, so that the change is planned again.
func (a Attribute) Updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob) {
	r := updating(ctx, req, resp)
	c := a.open(r)
	if c.IsEdited() && get[types.String](r, resp.State, a.Name).ValueString() != c.Planned {
		r.calledTooEarly(a.Name)
		return
	}
	c.Applied(&remote)
	if r.finish(&c.Call); a.WriteOnly {
		r.diags.Append(resp.State.SetAttribute(ctx, path.Root(a.Name+pendingSuffix), types.BoolNull())...)
	}
}

// ModifyPlan judges a PerResource attribute's change, if there is one, under the rules that choose
// returns. An error fails the plan, unless part of the configuration is unknown: then the change
// is judged during the apply. So return an error for an id that is not known yet.
func (a Attribute) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
	choose func(context.Context) (computeattr.Rules, error)) {
	if req.Plan.Raw.IsNull() {
		return
	}
	a.PerResource = true
	pending, replaces := a.review(request{ctx, req.Config, req.Plan, req.State, req.Private, &resp.Diagnostics}, choose)
	changing := path.Paths{path.Root(a.Name)}
	if at := path.Root(a.Name + pendingSuffix); a.WriteOnly {
		changing.Append(at)
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, at, pending)...)
	}
	if replaces {
		resp.RequiresReplace.Append(changing...)
	}
}

// review returns the planned value of <Name>_wo_pending, and whether a new machine is needed.
func (a Attribute) review(r request, choose func(context.Context) (computeattr.Rules, error)) (types.Bool, bool) {
	c := a.open(r)
	for _, block := range r.cpuBlocks() {
		c.Join = block.JoinTo
	}
	replaces, isPending := c.Review(func() (computeattr.Rules, error) { return choose(r.ctx) })
	if r.finish(&c.Call); replaces || isPending { // Terraform replaces only over a value that differs.
		return types.BoolUnknown(), replaces
	}
	return types.BoolNull(), false
}

func (a Attribute) shared() *lifecycle.Attribute {
	return &lifecycle.Attribute{
		Call: lifecycle.Call{Name: a.Name, AllowEmpty: a.AllowEmpty}, Rules: a.Rules, PerResource: a.PerResource,
		Visible: a.Visible, OwnWarnings: a.Warn, Parse: a.Parse, Rewrite: a.Rewrite, HasComputed: a.WriteOnly,
	}
}

// open reads as much of the attribute as a request has.
func (a Attribute) open(r request) *lifecycle.Attribute {
	c := a.shared()
	if r.start(&c.Call); !c.IsNew {
		c.Stored = get[types.String](r, r.state, a.Name).ValueString()
	}
	if r.plan.Schema == nil {
		return c
	}
	planned := get[types.String](r, r.plan, a.Name)
	if c.Planned, c.IsUnknown = planned.ValueString(), planned.IsUnknown(); a.WriteOnly {
		text := get[types.String](r, r.config, a.Name+lifecycle.SecretsSuffix) // No plan has it.
		version := get[types.String](r, r.plan, a.Name+lifecycle.VersionSuffix)
		c.Argument.Text, c.Argument.Version = text.ValueString(), version.ValueString()
		c.Argument.IsUnknown = text.IsUnknown() || version.IsUnknown()
	}
	return c
}

// documentHooks is the attribute's validator and plan modifier.
type documentHooks struct{ attribute Attribute }

func (documentHooks) Description(context.Context) string {
	return "The value must be a JSON object. Changing some keys replaces the resource."
}

func (h documentHooks) MarkdownDescription(ctx context.Context) string { return h.Description(ctx) }

func (h documentHooks) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	// Null and unknown values read as "", which is valid.
	for _, fault := range h.attribute.shared().Validate(req.ConfigValue.ValueString()) {
		resp.Diagnostics.AddAttributeError(req.Path, fault.Summary, fault.Detail)
	}
}

func (h documentHooks) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	a, planned := h.attribute, req.PlanValue.ValueString()
	r := request{ctx, req.Config, req.Plan, req.State, req.Private, &resp.Diagnostics}
	switch {
	case !req.Path.Equal(path.Root(a.Name)):
		r.diags.AddError(misuse, fmt.Sprintf("The Attribute named %q is in the schema at %s.", a.Name, req.Path))
	case a.WriteOnly && req.Plan.Schema.GetAttributes()[a.Name+pendingSuffix] == nil:
		r.diags.AddError(misuse, fmt.Sprintf("The Attribute named %q is WriteOnly, so it needs all of its Schemas.", a.Name))
	case !a.PerResource && !a.WriteOnly:
		_, resp.RequiresReplace = a.review(r, nil)
	}
	// Terraform takes the prior value only if neither it nor the config is null.
	if planned != "" && a.shared().Same(req.StateValue.ValueString(), planned) {
		resp.PlanValue = req.StateValue
	}
}

// PlanModifyBool does the review for a WriteOnly attribute, so that it is done only once.
func (h documentHooks) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	if resp.PlanValue = types.BoolNull(); !h.attribute.PerResource {
		r := request{ctx, req.Config, req.Plan, req.State, req.Private, &resp.Diagnostics}
		resp.PlanValue, resp.RequiresReplace = h.attribute.review(r, nil)
	}
}
