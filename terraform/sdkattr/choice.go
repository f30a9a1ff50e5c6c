package sdkattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// With returns the attribute under one resource's rules. If RulesFor is set,
// call Initial, Plan and Refresh on the result.
func (a Attribute) With(rules computeattr.Rules) Attribute {
	a.Rules, a.RulesFor = rules, nil
	return a
}

// choose asks the provider for one resource's rules or platform. It reports
// false if the plan must do without.
func choose[T any](ctx context.Context, d *schema.ResourceDiff, meta any, name string, ask func(context.Context, *schema.ResourceDiff, any) (T, error)) (T, bool, error) {
	chosen, cause := ask(ctx, d, meta)
	if cause == nil {
		return chosen, true, nil
	}
	warnings, err := lifecycle.Lifecycle{Name: name}.WithoutRules(cause, d.GetRawConfig().IsWhollyKnown(), d.Id() == "")
	warn(ctx, warnings...)
	return chosen, false, err
}
