package fwattr

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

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
	if shared := a.shared(); a.WriteOnly {
		// It has no validator, because Terraform would quote that line of the configuration.
		all[shared.SecretsName()] = schema.StringAttribute{Optional: true, WriteOnly: true, Sensitive: true, Description: shared.SecretsDescription()}
		all[shared.VersionName()] = schema.StringAttribute{Optional: true, Description: shared.VersionDescription()}
		all[a.pendingPath().String()] = schema.BoolAttribute{
			Computed:      true,
			Description:   "This is unknown in a plan that changes `" + shared.SecretsName() + "`, and otherwise null.",
			PlanModifiers: []planmodifier.Bool{documentHooks{a}},
		}
	}
	return all
}

func (a Attribute) pendingPath() path.Path { return path.Root(a.shared().SecretsName() + "_pending") }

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
		resp.RequiresReplace = len(a.review(ctx, req.Config, req.Plan, req.State, req.Private, &resp.Diagnostics).Replace) > 0
	}
	// Terraform takes the prior value only if neither it nor the config is null.
	if planned != "" && a.shared().Same(req.StateValue.ValueString(), planned) {
		resp.PlanValue = req.StateValue
	}
}

// PlanModifyBool does the review for a WriteOnly attribute, so that it is done only once.
func (h documentHooks) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	if resp.PlanValue = types.BoolNull(); !h.attribute.PerResource {
		review := h.attribute.review(ctx, req.Config, req.Plan, req.State, req.Private, &resp.Diagnostics)
		resp.PlanValue, resp.RequiresReplace = pending(review), len(review.Replace) > 0
	}
}

// pending is unknown for a replacement too: Terraform replaces only over a value that differs.
func pending(review lifecycle.Review) types.Bool {
	if review.SecretsChange || len(review.Replace) > 0 {
		return types.BoolUnknown()
	}
	return types.BoolNull()
}

func (a Attribute) review(ctx context.Context, config tfsdk.Config, plan tfsdk.Plan, state tfsdk.State, private privateState, diags *diag.Diagnostics) lifecycle.Review {
	if a.value(ctx, plan, diags).IsUnknown() {
		return lifecycle.Review{SecretsChange: !state.Raw.IsNull()}
	}
	shared := a.shared()
	for _, b := range cpuBlocks(plan) {
		shared.Join = b.planning(ctx, plan, state, private, diags).Join
	}
	review, err := shared.Review(a.state(ctx, state, private, diags), a.config(ctx, plan, config, diags))
	a.report(diags, review.Warnings, err)
	return review
}
