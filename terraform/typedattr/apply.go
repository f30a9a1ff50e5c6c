package typedattr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

func (w *wrapper) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	t, err := w.wrapped(ctx, req.TypeName)
	if err != nil {
		return nil, err
	} else if t == nil {
		return w.ProviderServer.ApplyResourceChange(ctx, req)
	}
	c, inner := &call{resourceType: t, ctx: ctx, config: req.Config, meta: req.ProviderMeta, identity: req.PlannedIdentity}, *req
	apply := &resource.Apply{Type: t.Type, Record: c.open(req.PlannedPrivate, req.PriorState)}
	inner.PlannedPrivate = c.private

	var answer *tfprotov6.ApplyResourceChangeResponse
	if isNull(req.PlannedState) {
		c.err = nil // A destroy goes on even with a record that cannot be read.
	} else {
		apply.Change = resource.Change{Config: c.decode(req.Config), Prior: c.decode(req.PriorState), Planned: c.decode(req.PlannedState)}
		answer = c.prepare(apply, &inner)
	}
	if answer == nil {
		if answer, err = t.inner.ApplyResourceChange(ctx, &inner); err != nil || answer == nil {
			return answer, err
		}
	}

	resp, result := *answer, resource.Result{Record: apply.Record}
	c.private, c.identity = resp.Private, resp.NewIdentity
	switch state := c.decode(resp.NewState); {
	case c.err != nil || apply.Planned == nil:
	case hasError(resp.Diagnostics) && apply.Prior != nil:
		result = apply.Fail(cmp.Or(state, apply.Prior)) // Given no state, Terraform keeps the prior one.
	case hasError(resp.Diagnostics) || !state.Is(tree.Object) || state.HasUnknown():
		// Terraform taints the resource, or reports the provider.
	default:
		result = apply.Settle(state, c)
	}
	result.Record.Orders = resource.Orders{}
	resp.NewState, resp.Private = c.encodeOr(result.State, resp.NewState), join(resp.Private, result.Record)
	resp.Diagnostics = c.report(resp.Diagnostics, result.Warnings)
	return &resp, nil //nolint:nilerr // The error is among the diagnostics.
}

// stateFuncsKey is where SDKv2 puts aside, from a plan to its apply, the texts that a StateFunc has hashed.
const stateFuncsKey = "_new_extra_shim"

// prepare adds to the provider's request what the rules ask for. It returns an
// answer if the provider is not to be called at all.
func (c *call) prepare(apply *resource.Apply, req *tfprotov6.ApplyResourceChangeRequest) *tfprotov6.ApplyResourceChangeResponse {
	orders := apply.Record.Orders
	if orders.Refusal != "" && apply.Prior != nil {
		c.fail(errors.New(orders.Refusal))
	}
	var fresh *tree.Value
	if c.err == nil && (orders.IsIdle || apply.NeedsRead()) {
		var err error
		if fresh, err = c.Read(apply.Prior); err != nil {
			c.fail(fmt.Errorf("the read before the update failed, so nothing was sent: %w", err))
		}
	}
	if c.err == nil && fresh == nil {
		return nil // If the machine is gone, the provider's Update will say so.
	}
	private := membersOf(c.private)
	if c.err == nil && !orders.IsIdle {
		// SDKv2 finds such a text again by the position of its item alone.
		keepsPositions := false
		for address := range membersOf(private[stateFuncsKey]) {
			keepsPositions = keepsPositions || strings.Contains(address, ".")
		}
		if sent, differs := apply.Request(fresh, keepsPositions); differs {
			req.Config, req.PriorState, req.PlannedState = c.encode(sent.Config), c.encode(sent.Prior), c.encode(sent.Planned)
		}
		if c.err == nil {
			return nil
		}
	}
	answer := &tfprotov6.ApplyResourceChangeResponse{NewState: c.encode(apply.Prior), Private: c.private, NewIdentity: req.PlannedIdentity}
	answer.UnsafeToUseLegacyTypeSystem = apply.Record.Legacy //nolint:staticcheck // It answers for SDKv2.
	if c.err == nil {
		answer.NewState = c.encode(fresh)
	}
	if private[stateFuncsKey] != nil {
		delete(private, stateFuncsKey)
		answer.Private = private.text()
	}
	return answer
}
