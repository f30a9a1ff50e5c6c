package fwattr

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Schema returns the attribute's schema, which goes under a.Name: an Optional
// string that must hold a JSON object.
//
// Its plan modifier keeps the prior value when only the formatting differs,
// plans a replacement when a change needs one, and warns of a power cycle. An
// unknown value is planned as an update.
func (a Attribute) Schema() schema.StringAttribute {
	return schema.StringAttribute{
		Optional:      true,
		Sensitive:     a.shared().IsHidden(),
		Description:   a.Description,
		Validators:    []validator.String{documentHooks{a}},
		PlanModifiers: []planmodifier.String{documentHooks{a}},
	}
}

// Schemas returns [Attribute.Schema] under its name. With WriteOnly it has three more,
// and the resource's model needs a field for each:
//
//   - <Name>_wo, a [types.String] that is the write-only argument.
//   - <Name>_wo_version, a [types.String] that is its optional version.
//   - <Name>_wo_pending, a computed [types.Bool]. It is null in the state, and unknown
//     in a plan that changes a secret, since Terraform updates only if something differs.
func (a Attribute) Schemas() map[string]schema.Attribute {
	all := map[string]schema.Attribute{a.Name: a.Schema()}
	if a.WriteOnly {
		argument, version := lifecycle.SecretsDescriptions(a.Name)
		// It has no validator, because Terraform would quote that line of the configuration.
		all[a.Name+lifecycle.SecretsSuffix] = schema.StringAttribute{Optional: true, WriteOnly: true, Sensitive: true, Description: argument}
		all[a.Name+lifecycle.VersionSuffix] = schema.StringAttribute{Optional: true, Description: version}
		all[a.pendingPath().String()] = schema.BoolAttribute{
			Computed:      true,
			Description:   "This is unknown in a plan that sends a secret anew, and otherwise null.",
			PlanModifiers: []planmodifier.Bool{documentHooks{a}},
		}
	}
	return all
}

func (a Attribute) pendingPath() path.Path {
	return path.Root(a.Name + lifecycle.SecretsSuffix + "_pending")
}

// ModifyPlan judges a PerResource attribute's change under the rules that choose
// returns. Call it in the resource's ModifyPlan, which unlike a plan modifier has
// the provider's client.
//
// It calls choose only when the attribute changes, or its write-only argument is in
// use. An error fails the plan, unless part of the configuration is unknown: then
// the change is planned as an update, and judged during the apply. So
// return an error for an id that is not known yet.
func (a Attribute) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, choose func(context.Context) (computeattr.Rules, error)) {
	if req.Plan.Raw.IsNull() {
		return
	}
	a.PerResource = true
	pending, replaces := a.review(ctx, request{req.Config, req.Plan, req.State, req.Private}, choose, &resp.Diagnostics)
	changing := path.Paths{path.Root(a.Name)}
	if a.WriteOnly {
		changing.Append(a.pendingPath())
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, a.pendingPath(), pending)...)
	}
	if replaces {
		resp.RequiresReplace.Append(changing...)
	}
}

// documentHooks is the attribute's validator and plan modifier.
type documentHooks struct{ attribute Attribute }

func (documentHooks) Description(context.Context) string {
	return "The value must be a JSON object. Its formatting makes no difference, and changing some keys replaces the resource."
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
	switch {
	case !req.Path.Equal(path.Root(a.Name)):
		resp.Diagnostics.AddError(misuseSummary, fmt.Sprintf("The Attribute named %q is in the schema at %s.", a.Name, req.Path))
	case a.WriteOnly && req.Plan.Schema.GetAttributes()[a.pendingPath().String()] == nil:
		resp.Diagnostics.AddError(misuseSummary, fmt.Sprintf("The Attribute named %q is WriteOnly, so the schema needs all of its Schemas.", a.Name))
	case !a.PerResource && !a.WriteOnly:
		_, resp.RequiresReplace = a.review(ctx, request{req.Config, req.Plan, req.State, req.Private}, nil, &resp.Diagnostics)
	}
	// Terraform takes the prior value only if neither it nor the config is null.
	if planned != "" && a.shared().Same(req.StateValue.ValueString(), planned) {
		resp.PlanValue = req.StateValue
	}
}

// PlanModifyBool does the review for a WriteOnly attribute, so that it is done only once.
func (h documentHooks) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	if resp.PlanValue = types.BoolNull(); !h.attribute.PerResource {
		resp.PlanValue, resp.RequiresReplace = h.attribute.review(ctx, request{req.Config, req.Plan, req.State, req.Private}, nil, &resp.Diagnostics)
	}
}

// review returns the planned value of <Name>_wo_pending, and whether a new machine is needed.
func (a Attribute) review(ctx context.Context, req request, choose func(context.Context) (computeattr.Rules, error), diags *diag.Diagnostics) (pending types.Bool, replaces bool) {
	c := a.call(ctx, req, diags)
	for _, b := range cpuBlocks(req.plan) {
		c.Join = b.open(ctx, req, diags).Join
	}
	review := c.Review(func() (computeattr.Rules, error) { return choose(ctx) }, req.config.Raw.IsFullyKnown())
	c.report()
	// It is unknown for a replacement too: Terraform replaces only over a value that differs.
	if replaces = len(review.Replace) > 0; replaces || review.IsPending {
		return types.BoolUnknown(), replaces
	}
	return types.BoolNull(), false
}
