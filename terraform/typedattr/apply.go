package typedattr

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

func (w *wrapper) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	t, err := w.wrapped(ctx, req.TypeName)
	if t == nil && err == nil {
		return w.ProviderServer.ApplyResourceChange(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	a := applying{codec: codec{resourceType: t}, req: req, inner: *req}
	change := resource.Change{Config: a.decode(req.Config), Prior: a.decode(req.PriorState), Planned: a.decode(req.PlannedState)}
	isDestroy := change.Planned == nil && !a.failed()
	a.private = a.open(ctx, req.PlannedPrivate, change.Prior)
	a.inner.PlannedPrivate, change.Record = a.private.own, a.private.record
	if isDestroy {
		return a.destroy(ctx)
	}
	if !a.failed() {
		a.Apply, a.err = t.Begin(change)
	}
	if !a.failed() && change.Prior != nil && !a.Idle {
		a.inner.PriorState, a.inner.PlannedState = a.encode(a.Request.Prior), a.encode(a.Request.Planned)
		if a.Request.Config != nil {
			a.inner.Config = a.encode(a.Request.Config)
		}
	}
	resp := tfprotov6.ApplyResourceChangeResponse{NewState: req.PriorState, Private: a.private.own, NewIdentity: req.PlannedIdentity}
	resp.UnsafeToUseLegacyTypeSystem = change.Record.Legacy //nolint:staticcheck // It answers for SDKv2.
	switch {
	case a.failed():
		resp.Private, resp.Diagnostics = req.PlannedPrivate, report(nil, nil, a.err)
		return &resp, nil
	case a.Idle:
		return a.finish(resp, a.Done(nil)), nil
	}
	answer, err := t.inner.ApplyResourceChange(ctx, &a.inner)
	if err != nil || answer == nil {
		return answer, err
	}
	return a.settle(ctx, *answer, change.Prior == nil), nil
}

// applying is one call of ApplyResourceChange.
type applying struct {
	codec
	*resource.Apply
	req     *tfprotov6.ApplyResourceChangeRequest
	inner   tfprotov6.ApplyResourceChangeRequest
	private opened
}

// destroy goes on even with a record that cannot be read.
func (a *applying) destroy(ctx context.Context) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if a.private.record.Owns() {
		if known := a.encode(a.Known(a.private.record)); !a.failed() {
			a.inner.PriorState = known
		}
	}
	answer, err := a.resourceType.inner.ApplyResourceChange(ctx, &a.inner)
	if err != nil || answer == nil || !a.private.record.Owns() {
		return answer, err
	}
	resp := *answer
	if left := a.decode(resp.NewState); left.Is(tree.Object) && !a.failed() {
		return a.finish(resp, a.Refresh(a.private.record, a.decode(a.req.PriorState), left)), nil
	}
	return &resp, nil
}

// settle turns the provider's answer into the state.
func (a *applying) settle(ctx context.Context, resp tfprotov6.ApplyResourceChangeResponse, isCreate bool) *tfprotov6.ApplyResourceChangeResponse {
	after, failed := a.decode(resp.NewState), hasError(resp.Diagnostics)
	switch {
	case failed && !isCreate && !a.failed() && (after != nil || resp.NewState == nil):
		// After a failure the Framework returns the prior state and SDKv2 the planned
		// one, unless the provider thought of it. Only a read tells what arrived.
		if after == nil || after.HasUnknown() {
			resp.NewState = a.inner.PriorState
		}
		read, _ := a.readAgain(ctx, &resp) // The failure is reported, and nil keeps the last read.
		return a.finish(resp, a.Failed(read))
	case a.failed() || failed || !after.Is(tree.Object) || after.HasUnknown():
		// Terraform taints the resource or reports the provider. It counts as imported.
		resp.Diagnostics = report(resp.Diagnostics, nil, a.err)
		return &resp
	}
	var warnings []lifecycle.Diagnostic
	if a.HidesSets() {
		read, err := a.readAgain(ctx, &resp)
		if after = cmp.Or(read, after); err != nil {
			warnings = []lifecycle.Diagnostic{{Summary: a.name + ": the read after the apply failed", Detail: err.Error() + ". The next plan may show the server's spelling as a change."}}
		}
	}
	result := a.Done(after)
	result.Warnings = append(result.Warnings, warnings...)
	return a.finish(resp, result)
}

// readAgain returns nil if the resource cannot be read.
func (a *applying) readAgain(ctx context.Context, after *tfprotov6.ApplyResourceChangeResponse) (*tree.Value, error) {
	c := codec{resourceType: a.resourceType}
	resp, err := c.inner.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: a.name, CurrentState: after.NewState, Private: after.Private, ProviderMeta: a.req.ProviderMeta, CurrentIdentity: after.NewIdentity,
	})
	if err != nil {
		return nil, err
	}
	read := c.decode(resp.NewState)
	if err := cmp.Or(firstError(resp.Diagnostics), c.err); err != nil || !read.Is(tree.Object) || read.HasUnknown() {
		return nil, err
	}
	after.Private = resp.Private
	return read, nil
}

func (a *applying) finish(resp tfprotov6.ApplyResourceChangeResponse, result resource.Result) *tfprotov6.ApplyResourceChangeResponse {
	// A state that cannot be written must not cost the user the machine's id.
	if state := a.encode(result.State); !a.failed() {
		resp.NewState, resp.Private = state, join(resp.Private, a.Store(result.Record, result.State))
	}
	resp.Diagnostics = report(resp.Diagnostics, result.Warnings, a.err)
	return &resp
}
