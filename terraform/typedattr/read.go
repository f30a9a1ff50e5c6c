package typedattr

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

func (w *wrapper) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	t, err := w.wrapped(ctx, req.TypeName)
	if err != nil {
		return nil, err
	} else if t == nil {
		return w.ProviderServer.ReadResource(ctx, req)
	}
	c, inner := &call{resourceType: t, ctx: ctx}, *req
	current, record := c.decode(req.CurrentState), c.open(req.Private, req.CurrentState)
	if inner.Private = c.private; c.err != nil {
		unchanged := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, NewIdentity: req.CurrentIdentity}
		unchanged.Diagnostics = c.report(nil, nil)
		return unchanged, nil //nolint:nilerr // The error is among the diagnostics.
	}
	answer, err := t.inner.ReadResource(ctx, &inner)
	if err != nil || answer == nil {
		return answer, err
	}
	resp, result := *answer, resource.Result{Record: record}
	if t.Watches(record) && resp.Deferred == nil && !hasError(resp.Diagnostics) && current != nil {
		if read := c.decode(resp.NewState); read.Is(tree.Object) && c.err == nil {
			result = t.Refresh(record, current, read)
		}
	}
	resp.NewState, resp.Private = c.encodeOr(result.State, resp.NewState), join(resp.Private, result.Record)
	resp.Diagnostics = c.report(resp.Diagnostics, result.Warnings)
	return &resp, nil
}

// ImportResourceState only marks the import, so that it is not taken for a state that the provider applied.
func (w *wrapper) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	answer, err := w.ProviderServer.ImportResourceState(ctx, req)
	if err != nil || answer == nil {
		return answer, err
	}
	resp := *answer
	resp.ImportedResources = slices.Clone(resp.ImportedResources)
	for i, imported := range resp.ImportedResources {
		if imported == nil {
			continue
		}
		if _, isWrapped := w.resources[imported.TypeName]; isWrapped {
			marked := *imported
			marked.Private = join(marked.Private, resource.Record{Origin: resource.Importing})
			resp.ImportedResources[i] = &marked
		}
	}
	return &resp, nil
}

// MoveResourceState takes the record along to the new type.
func (w *wrapper) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	t, err := w.wrapped(ctx, req.TargetTypeName)
	if err != nil {
		return nil, err
	} else if t == nil {
		return w.ProviderServer.MoveResourceState(ctx, req)
	}
	c, inner := &call{resourceType: t, ctx: ctx}, *req
	inner.SourcePrivate, _, _, _ = split(req.SourcePrivate) // open reports what is wrong with it.
	answer, err := t.inner.MoveResourceState(ctx, &inner)
	if err != nil || answer == nil || hasError(answer.Diagnostics) {
		return answer, err
	}
	resp := *answer
	record := c.open(req.SourcePrivate, resp.TargetState)
	record.Schema = -1 // Its paths are those of another schema.
	resp.TargetPrivate, resp.Diagnostics = join(resp.TargetPrivate, record), c.report(resp.Diagnostics, nil)
	return &resp, nil
}
