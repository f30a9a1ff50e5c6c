package typedattr

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// call is one of Terraform's calls about a wrapped resource. It converts the values
// and keeps the first error. It is also the [resource.Provider] for further calls.
type call struct {
	*resourceType
	ctx context.Context
	err error

	// Further calls to the provider carry these.
	config, meta *tfprotov6.DynamicValue
	private      []byte // the provider's own
	identity     *tfprotov6.ResourceIdentityData
}

func (c *call) fail(err error) {
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("%s: %w", c.Name, err)
	}
}

func (c *call) decode(wire *tfprotov6.DynamicValue) *tree.Value {
	v, err := c.tryDecode(wire)
	c.fail(err)
	return v
}

func (c *call) tryDecode(wire *tfprotov6.DynamicValue) (*tree.Value, error) {
	if wire == nil || len(wire.MsgPack)+len(wire.JSON) == 0 {
		return nil, nil
	}
	if len(wire.MsgPack) > 0 {
		return tree.Decode(c.Shape, wire.MsgPack)
	}
	parsed, err := wire.Unmarshal(c.schema.ValueType())
	if err != nil {
		return nil, err
	}
	packed, err := tfprotov6.NewDynamicValue(c.schema.ValueType(), parsed)
	if err != nil {
		return nil, err
	}
	return tree.Decode(c.Shape, packed.MsgPack)
}

func (c *call) encode(v *tree.Value) *tfprotov6.DynamicValue {
	data, err := tree.Encode(c.Shape, v)
	c.fail(err)
	return &tfprotov6.DynamicValue{MsgPack: data}
}

// encodeOr returns v on the wire. It returns the provider's own value if v is nil,
// or cannot be written: that must not cost the user the machine's id.
func (c *call) encodeOr(v *tree.Value, own *tfprotov6.DynamicValue) *tfprotov6.DynamicValue {
	if v == nil {
		return own
	}
	if wire := c.encode(v); c.err == nil {
		return wire
	}
	return own
}

// Read implements [resource.Provider].
func (c *call) Read(state *tree.Value) (*tree.Value, error) {
	resp, err := c.inner.ReadResource(c.ctx, &tfprotov6.ReadResourceRequest{
		TypeName: c.Name, CurrentState: c.encode(state), Private: c.private, ProviderMeta: c.meta, CurrentIdentity: c.identity,
	})
	if err != nil || resp == nil {
		return nil, err
	}
	if err := firstError(resp.Diagnostics); err != nil {
		return nil, err
	}
	return c.tryDecode(resp.NewState)
}

// Plan implements [resource.Provider]. The user did not ask for this plan, so its errors are not theirs to see.
func (c *call) Plan(prior *tree.Value) resource.Plan {
	req := &tfprotov6.PlanResourceChangeRequest{TypeName: c.Name, Config: c.config, ProposedNewState: c.config, PriorState: c.encode(prior), ProviderMeta: c.meta}
	if prior != nil {
		req.PriorPrivate, req.PriorIdentity = c.private, c.identity
	}
	if resp, err := c.inner.PlanResourceChange(c.ctx, req); err == nil && resp != nil && !hasError(resp.Diagnostics) {
		if planned, err := c.tryDecode(resp.PlannedState); err == nil {
			return resource.Plan{PlanResourceChangeResponse: resp, State: planned}
		}
	}
	return resource.Plan{}
}

// report appends the warnings, and the call's error if it has one.
func (c *call) report(to []*tfprotov6.Diagnostic, warnings []resource.Warning) []*tfprotov6.Diagnostic {
	to = slices.Clip(to)
	for _, w := range warnings {
		to = append(to, &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: w.Summary, Detail: w.Detail})
	}
	if c.err != nil {
		to = append(to, &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: "Cannot reconcile the resource with its configuration", Detail: c.err.Error()})
	}
	return to
}

func hasError(diagnostics []*tfprotov6.Diagnostic) bool { return firstError(diagnostics) != nil }

func firstError(diagnostics []*tfprotov6.Diagnostic) error {
	for _, d := range diagnostics {
		if d != nil && d.Severity == tfprotov6.DiagnosticSeverityError {
			return errors.New(d.Summary + ": " + d.Detail)
		}
	}
	return nil
}

func isNull(wire *tfprotov6.DynamicValue) bool {
	if wire == nil {
		return true
	}
	null, err := wire.IsNull()
	return null || err != nil
}
