package fwattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// With returns the attribute under one resource's rules. If PerResource is set,
// make the calls of Create, Read and Update on the result.
func (a Attribute) With(rules computeattr.Rules) Attribute {
	a.Rules, a.PerResource = rules, false
	return a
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
	diags := &resp.Diagnostics
	var review lifecycle.Review
	switch state, config := a.state(ctx, req.State, req.Private, diags), a.config(ctx, req.Plan, req.Config, diags); {
	case a.value(ctx, req.Plan, diags).IsUnknown():
		review.SecretsChange = true
	case !a.shared().NeedsRules(state, config):
		return
	default:
		var err error
		if a.Rules, err = choose(ctx); err == nil { // It is still PerResource, so that it stays hidden.
			review = a.review(ctx, req.Config, req.Plan, req.State, req.Private, diags)
		} else {
			review.SecretsChange = true
			review.Warnings, err = unchosen(a.Name, req, err)
			a.report(diags, review.Warnings, err)
		}
	}
	if len(review.Replace) > 0 {
		resp.RequiresReplace.Append(path.Root(a.Name))
	}
	if a.WriteOnly && !req.State.Raw.IsNull() {
		diags.Append(resp.Plan.SetAttribute(ctx, a.pendingPath(), pending(review))...)
		if len(review.Replace) > 0 {
			resp.RequiresReplace.Append(a.pendingPath())
		}
	}
}

func unchosen(name string, req resource.ModifyPlanRequest, cause error) ([]lifecycle.Diagnostic, error) {
	return lifecycle.Lifecycle{Name: name}.WithoutRules(cause, req.Config.Raw.IsFullyKnown(), req.State.Raw.IsNull())
}
