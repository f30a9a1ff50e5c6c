package fwattr

import (
	"context"
	"iter"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/computekit/computekit/computeattr"
)

// cpuBlocks yields the cpu blocks in a resource's schema.
func cpuBlocks(plan tfsdk.Plan) iter.Seq[CPUBlock] {
	return func(yield func(CPUBlock) bool) {
		for _, block := range plan.Schema.GetBlocks() {
			single, _ := block.(schema.SingleNestedBlock)
			for _, check := range single.Validators {
				if hooks, ok := check.(cpuHooks); ok && !yield(hooks.block) {
					return
				}
			}
		}
	}
}

func (b CPUBlock) refuseOverlap(ctx context.Context, plan tfsdk.Plan, diags *diag.Diagnostics) {
	_, err := b.shared().Overlap(b.values(ctx, plan, diags), siblings(ctx, plan, diags))
	b.report(diags, nil, err)
}

func (b CPUBlock) warnOfOverlap(ctx context.Context, plan tfsdk.Plan, diags *diag.Diagnostics) {
	warnings, _ := b.shared().Overlap(b.values(ctx, plan, diags), siblings(ctx, plan, diags)) // An error here would block a destroy.
	b.report(diags, warnings, nil)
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
