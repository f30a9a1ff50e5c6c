package fwattr

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// Schema returns the block's schema, which goes under its name. It works on
// protocols 5 and 6, and every attribute is Optional.
//
// Its validator checks the fields together. Its plan modifier keeps the prior
// value when only the spelling differs, plans a replacement when a change needs
// one, and warns of a power cycle. An unknown value is planned as an update.
func (b CPUBlock) Schema() schema.SingleNestedBlock {
	block := b.shared().Shape()
	attributes := map[string]schema.Attribute{}
	for _, a := range block.Members {
		switch {
		case a.Collection == shape.Map:
			attributes[a.Name] = schema.MapAttribute{Optional: true, Description: a.Description, ElementType: shapeType(a.Element())}
		case a.Kind == shape.String:
			attributes[a.Name] = schema.StringAttribute{Optional: true, Description: a.Description}
		case a.Kind == shape.Bool:
			attributes[a.Name] = schema.BoolAttribute{Optional: true, Description: a.Description}
		case a.Kind == shape.Float:
			attributes[a.Name] = schema.Float64Attribute{Optional: true, Description: a.Description}
		default:
			attributes[a.Name] = schema.Int64Attribute{Optional: true, Description: a.Description}
		}
	}
	return schema.SingleNestedBlock{
		Description:   block.Description,
		Attributes:    attributes,
		Validators:    []validator.Object{cpuHooks{b}},
		PlanModifiers: []planmodifier.Object{cpuHooks{b}},
	}
}

// cpuHooks is the block's validator and plan modifier.
type cpuHooks struct{ block CPUBlock }

func (cpuHooks) Description(context.Context) string {
	return "The fields must describe a CPU that the platform can give. Their spelling makes no difference."
}

func (h cpuHooks) MarkdownDescription(ctx context.Context) string { return h.Description(ctx) }

func (h cpuHooks) ValidateObject(ctx context.Context, req validator.ObjectRequest, resp *validator.ObjectResponse) {
	b := h.block
	if !req.Path.Equal(b.path()) {
		resp.Diagnostics.AddError(misuseSummary, fmt.Sprintf("The CPUBlock named %q is in the schema at %s.", b.shared().Key(), req.Path))
		return
	}
	b.report(&resp.Diagnostics, b.shared().Validate(b.expand(ctx, req.ConfigValue, &resp.Diagnostics)), nil)
}

func (h cpuHooks) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	b := h.block
	b.warnOfOverlap(ctx, req.Plan, &resp.Diagnostics)
	if req.State.Raw.IsNull() {
		return
	}
	state := b.expand(ctx, req.StateValue, &resp.Diagnostics)
	planned := b.expand(ctx, req.PlanValue, &resp.Diagnostics)
	if !b.PerResource {
		resp.RequiresReplace = b.review(ctx, req.Plan, req.State, req.Private, planned, &resp.Diagnostics)
	}
	members := req.PlanValue.Attributes()
	for name, stored := range req.StateValue.Attributes() {
		if !stored.IsNull() && planned.MayKeep(cpu.Field(name), state) {
			members[name] = stored
			resp.PlanValue = types.ObjectValueMust(req.PlanValue.AttributeTypes(ctx), members)
		}
	}
}

// review reports whether the planned block needs a new machine.
func (b CPUBlock) review(ctx context.Context, plan tfsdk.Plan, state tfsdk.State, private privateState, planned cpublock.Values, diags *diag.Diagnostics) bool {
	if state.Raw.IsNull() {
		return false
	}
	prior, stored := b.record(ctx, private, diags), b.values(ctx, state, diags)
	if diags.HasError() {
		return false
	}
	// While planning, ignore_changes has rewritten the configuration too.
	review, err := b.shared().AfterAttributes(siblings(ctx, plan, diags)).Review(prior, prior.UsersFields(planned, stored, nil))
	b.report(diags, review.Warnings, err)
	return len(review.Replace) > 0
}
