package fwattr

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/computekit/computekit/terraform/internal/projected"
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
		Sensitive:     a.shared().Hidden(),
		Description:   a.Description,
		Validators:    []validator.String{documentValidator{}},
		PlanModifiers: []planmodifier.String{documentModifier{a}},
	}
}

type documentValidator struct{}

func (documentValidator) Description(context.Context) string { return "value must be a JSON object" }

func (v documentValidator) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (documentValidator) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	// Null and unknown values read as "", which is valid.
	if err := projected.Validate(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, projected.InvalidSummary, err.Error())
	}
}

type documentModifier struct{ attribute Attribute }

func (documentModifier) Description(context.Context) string {
	return "Formatting makes no difference. Changing some keys replaces the resource."
}

func (m documentModifier) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (m documentModifier) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	a, planned := m.attribute, req.PlanValue.ValueString()
	switch {
	case !req.Path.Equal(path.Root(a.Name)):
		resp.Diagnostics.AddError(misuseSummary, fmt.Sprintf("The Attribute named %q is in the schema at %s.", a.Name, req.Path))
	case req.PlanValue.IsUnknown():
	case req.State.Raw.IsNull():
		_, err := a.shared().Initial(planned)
		a.report(&resp.Diagnostics, nil, err)
	default:
		prior := a.state(ctx, req.StateValue, req.Private, &resp.Diagnostics)
		review, err := a.shared().Review(prior, planned)
		a.report(&resp.Diagnostics, review.Warnings, err)
		resp.RequiresReplace = review.Replace
		// Terraform takes the prior value only if neither it nor the config is null.
		if planned != "" && projected.Same(prior.Text, planned) {
			resp.PlanValue = req.StateValue
		}
	}
}
