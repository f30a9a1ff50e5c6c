package fwattr

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

// Schema returns the block's schema, which goes under its name. It works on
// protocols 5 and 6, and every attribute is Optional.
//
// Its validator checks the fields together. Its plan modifier keeps the prior
// value when only the spelling differs, plans a replacement when a change needs
// one, and warns of a power cycle. An unknown value is planned as an update.
func (b CPUBlock) Schema() schema.SingleNestedBlock {
	attributes := map[string]schema.Attribute{}
	for _, field := range b.shared().Chosen() {
		name, a := string(field), b.shared().Attribute(field)
		switch a.Zero.(type) {
		case string:
			attributes[name] = schema.StringAttribute{Optional: true, Description: a.Description}
		case bool:
			attributes[name] = schema.BoolAttribute{Optional: true, Description: a.Description}
		case int:
			attributes[name] = schema.Int64Attribute{Optional: true, Description: a.Description}
		case float64:
			attributes[name] = schema.Float64Attribute{Optional: true, Description: a.Description}
		default:
			attributes[name] = schema.MapAttribute{Optional: true, Description: a.Description, ElementType: types.StringType}
		}
	}
	return schema.SingleNestedBlock{
		Description:   cmp.Or(b.Description, cpublock.Description),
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

func (h cpuHooks) ValidateObject(_ context.Context, req validator.ObjectRequest, resp *validator.ObjectResponse) {
	b := h.block
	if !req.Path.Equal(b.path()) {
		resp.Diagnostics.AddError(misuseSummary, fmt.Sprintf("The CPUBlock named %q is in the schema at %s.", b.shared().Key(), req.Path))
		return
	}
	c := b.shared().Start()
	c.Note(c.Validate(c.Values(plainValue(req.ConfigValue)))...)
	reportCPU(c, &resp.Diagnostics)
}

func (h cpuHooks) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	c := h.block.open(ctx, request{req.Config, req.Plan, req.State, req.Private}, &resp.Diagnostics)
	members := req.PlanValue.Attributes()
	for name, stored := range req.StateValue.Attributes() {
		if c.MayKeepSpelling(cpu.Field(name)) {
			members[name] = stored
			resp.PlanValue = types.ObjectValueMust(req.PlanValue.AttributeTypes(ctx), members)
		}
	}
	if c.WarnOfOverlap(); !h.block.PerResource {
		resp.RequiresReplace = needsNewMachine(c)
	}
	reportCPU(c, &resp.Diagnostics)
}

func needsNewMachine(c *cpublock.Call) bool {
	c.KeepUsersFields(nil) // While planning, ignore_changes has rewritten the configuration too.
	return len(c.Review()) > 0
}

// cpuBlocks returns the cpu blocks in a resource's schema.
func cpuBlocks(plan tfsdk.Plan) (blocks []CPUBlock) {
	for _, block := range plan.Schema.GetBlocks() {
		single, _ := block.(schema.SingleNestedBlock)
		for _, check := range single.Validators {
			if hooks, ok := check.(cpuHooks); ok {
				blocks = append(blocks, hooks.block)
			}
		}
	}
	return blocks
}

func (b CPUBlock) refuseOverlap(ctx context.Context, plan tfsdk.Plan, diags *diag.Diagnostics) {
	c := b.open(ctx, request{plan: plan}, diags)
	c.RefuseOverlap()
	reportCPU(c, diags)
}

// siblings returns the documents of a resource's JSON attributes, by name, as far
// as they are known.
func siblings(ctx context.Context, plan tfsdk.Plan, diags *diag.Diagnostics) map[string]computeattr.Blob {
	documents := map[string]computeattr.Blob{}
	for name, attribute := range plan.Schema.GetAttributes() {
		text, _ := attribute.(schema.StringAttribute)
		for _, check := range text.Validators {
			if hooks, ok := check.(documentHooks); ok { // It reports its own faults.
				documents[name], _ = computeattr.Parse([]byte(hooks.attribute.value(ctx, plan, diags).ValueString()))
			}
		}
	}
	return documents
}
