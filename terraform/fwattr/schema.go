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

	"github.com/computekit/computekit/computeattr"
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
		Sensitive:     a.shared().Lifecycle().Hidden,
		Description:   a.Description,
		Validators:    []validator.String{documentHooks{a}},
		PlanModifiers: []planmodifier.String{documentHooks{a}},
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
	case req.PlanValue.IsUnknown():
	default:
		if !a.PerResource {
			resp.RequiresReplace = a.review(ctx, req.Plan, req.State, req.Private, planned, &resp.Diagnostics)
		}
		// Terraform takes the prior value only if neither it nor the config is null.
		if planned != "" && a.shared().Same(req.StateValue.ValueString(), planned) {
			resp.PlanValue = req.StateValue
		}
	}
}

// review reports whether the planned value needs a new machine.
func (a Attribute) review(ctx context.Context, plan tfsdk.Plan, state tfsdk.State, private privateState, planned string, diags *diag.Diagnostics) bool {
	if state.Raw.IsNull() {
		warnings, err := a.shared().ReviewNew(planned)
		a.report(diags, warnings, err)
		return false
	}
	shared := a.shared()
	for b := range cpuBlocks(plan) {
		shared.Join = func(rules computeattr.Rules, own computeattr.Plan) (computeattr.Plan, error) {
			whole, _, err := b.shared().Join(rules, own, b.record(ctx, private, diags), b.values(ctx, plan, diags))
			return whole, err
		}
	}
	review, err := shared.Review(a.state(ctx, a.value(ctx, state, diags), private, diags), planned)
	a.report(diags, review.Warnings, err)
	return len(review.Replace) > 0
}
