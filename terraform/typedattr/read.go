package typedattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

func (w *wrapper) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	t, err := w.wrapped(ctx, req.TypeName)
	if t == nil && err == nil {
		return w.ProviderServer.ReadResource(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	c := codec{resourceType: t}
	current := c.decode(req.CurrentState)
	private := c.open(ctx, req.Private, current)
	inner := *req
	if inner.Private = private.own; private.record.Owns() {
		inner.CurrentState = c.encode(t.Known(private.record))
	}
	if c.failed() {
		return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, NewIdentity: req.CurrentIdentity, Diagnostics: report(nil, nil, c.err)}, nil
	}
	answer, err := t.inner.ReadResource(ctx, &inner)
	if err != nil || answer == nil {
		return answer, err
	}
	resp := *answer
	resp.Diagnostics = report(resp.Diagnostics, private.warnings, nil)
	if !private.record.Owns() {
		return &resp, nil // After an import everything is read.
	}
	switch read := c.decode(resp.NewState); {
	case c.failed() || resp.Deferred != nil || hasError(resp.Diagnostics):
		resp.NewState, resp.Private = req.CurrentState, req.Private
	case read.Is(tree.Object) && !read.HasUnknown(): // Terraform reports the rest.
		result := t.Refresh(private.record, current, read)
		resp.NewState, resp.Private = c.encode(result.State), join(resp.Private, t.Store(result.Record, result.State))
		resp.Diagnostics = report(resp.Diagnostics, result.Warnings, nil)
	}
	resp.Diagnostics = report(resp.Diagnostics, nil, c.err)
	return &resp, nil
}

// MoveResourceState moves the last read too, so that the record survives.
func (w *wrapper) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	t, err := w.wrapped(ctx, req.TargetTypeName)
	if t == nil && err == nil {
		return w.ProviderServer.MoveResourceState(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	c, inner := codec{resourceType: t}, *req
	own, text, err := split(req.SourcePrivate)
	c.fail(err)
	stored, err := resource.Open(text)
	if c.fail(err); c.failed() {
		return &tfprotov6.MoveResourceStateResponse{Diagnostics: report(nil, nil, c.err)}, nil
	}
	inner.SourcePrivate = own
	answer, err := t.inner.MoveResourceState(ctx, &inner)
	if version, owns := stored.Schema(); err != nil || answer == nil || !owns || version != req.SourceSchemaVersion || hasError(answer.Diagnostics) {
		return answer, err
	}
	resp := *answer
	state := c.decode(resp.TargetState)
	if !state.Is(tree.Object) {
		return answer, nil
	}
	record, warnings := t.carry(stored, state, func(read *tfprotov6.RawState) (*tfprotov6.DynamicValue, error) {
		again := inner
		again.SourceState = read
		moved, err := t.inner.MoveResourceState(ctx, &again)
		if err != nil {
			return nil, err
		}
		return moved.TargetState, firstError(moved.Diagnostics)
	})
	resp.TargetPrivate, resp.Diagnostics = join(resp.TargetPrivate, t.Store(record, state)), report(resp.Diagnostics, warnings, c.err)
	return &resp, nil
}
