package typedattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// PlanResourceChange leaves the planned values to the provider. What it decides
// is whether they need a new machine.
func (w *wrapper) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	t, err := w.wrapped(ctx, req.TypeName)
	if t == nil && err == nil {
		return w.ProviderServer.PlanResourceChange(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	c, inner := codec{resourceType: t}, *req
	prior := c.decode(req.PriorState)
	private := c.open(ctx, req.PriorPrivate, prior)
	inner.PriorPrivate = private.own
	answer, err := t.inner.PlanResourceChange(ctx, &inner)
	if err != nil || answer == nil {
		return answer, err
	}
	resp := *answer
	change := resource.Change{Prior: prior, Planned: c.decode(resp.PlannedState), Record: private.record}
	if resp.UnsafeToUseLegacyTypeSystem && !change.Record.Legacy { //nolint:staticcheck // Only this tells SDKv2 from the rest.
		change.Record.Legacy = true
		private.text = t.Store(change.Record, prior)
	}
	resp.PlannedPrivate = join(resp.PlannedPrivate, private.text)
	if !change.Planned.Is(tree.Object) || resp.Deferred != nil || hasError(resp.Diagnostics) {
		return &resp, nil // Nothing is to stand in the way of a destroy.
	}
	change.Config = c.decode(req.Config)
	if !c.failed() && t.MendZeros(change) {
		resp.PlannedState = c.encode(change.Planned)
	}
	warnings := private.warnings
	if !c.failed() && !tree.Equal(change.Planned, prior) {
		var more []lifecycle.Diagnostic
		resp.RequiresReplace, more, c.err = t.Review(change, resp.RequiresReplace)
		warnings = append(warnings, more...)
	}
	if prior == nil && len(t.strays) > 0 {
		warnings = append(warnings, lifecycle.Diagnostic{Summary: "The provider has rules for " + lifecycle.List(t.strays) + ", but no such resource type"})
	}
	resp.Diagnostics = report(resp.Diagnostics, warnings, c.err)
	return &resp, nil
}
