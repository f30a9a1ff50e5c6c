package typedattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
)

// PlanResourceChange leaves the plan to the provider, unless a rule or a forgiven difference bears on it.
func (w *wrapper) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	t, err := w.wrapped(ctx, req.TypeName)
	if err != nil {
		return nil, err
	} else if t == nil {
		return w.ProviderServer.PlanResourceChange(ctx, req)
	}
	c, inner := &call{resourceType: t, ctx: ctx, config: req.Config, meta: req.ProviderMeta, identity: req.PriorIdentity}, *req
	record := c.open(req.PriorPrivate, req.PriorState)
	inner.PriorPrivate = c.private
	answer, err := t.inner.PlanResourceChange(ctx, &inner)
	if err != nil || answer == nil {
		return answer, err
	}
	isCreate := isNull(req.PriorState)
	if isCreate {
		record, c.err = resource.Record{}, nil // After a replacement, the record is that of the old machine.
	}
	record.Legacy = answer.UnsafeToUseLegacyTypeSystem //nolint:staticcheck // Only this tells SDKv2 from the rest.

	review := resource.Review{Response: answer, Replace: answer.RequiresReplace}
	switch {
	case isNull(answer.PlannedState) || answer.Deferred != nil || hasError(answer.Diagnostics):
		c.err = nil // Nothing is to stand in the way of a destroy.
	case t.Reviews(record, len(answer.RequiresReplace) > 0):
		change := resource.Change{Config: c.decode(req.Config), Prior: c.decode(req.PriorState), Planned: c.decode(answer.PlannedState)}
		if c.err == nil {
			c.fail(t.Review(&review, record, change, c))
		}
	}
	if isCreate && len(t.strays) > 0 {
		review.Warnings = append(review.Warnings, resource.Warning{Summary: "The provider has rules for " + resource.List(t.strays) + ", but no such resource type"})
	}
	resp := *review.Response
	record.Orders = review.Orders
	resp.PlannedState, resp.RequiresReplace = c.encodeOr(review.Planned, resp.PlannedState), review.Replace
	resp.PlannedPrivate, resp.Diagnostics = join(resp.PlannedPrivate, record), c.report(resp.Diagnostics, review.Warnings)
	return &resp, nil
}
