// Package wrapper is the provider server behind package typedattr.
//
// Each call lines up the values that it has (the configuration, the planned state,
// the prior state and a read) as one tree of places, and then decides each place:
//
//	plan.go     which planned changes are none, need a new machine, or are refused
//	request.go  what the rules add to the provider's Update
//	apply.go    which differences to forgive after an apply
//	refresh.go  which of them still hold at a read
package wrapper

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// server changes five calls: read, plan, apply, import and move.
type server struct {
	tfprotov6.ProviderServer
	rules map[string]computeattr.Rules
	types func() (map[string]*resourceType, error)
}

// New wraps the resource types that have an entry in rules.
func New(provider tfprotov6.ProviderServer, rules map[string]computeattr.Rules) tfprotov6.ProviderServer {
	s := &server{ProviderServer: provider, rules: maps.Clone(rules)}
	s.types = sync.OnceValues(s.loadTypes)
	return s
}

// call is one of Terraform's calls about a wrapped resource.
type call struct {
	*resourceType
	notebook
	provider tfprotov6.ProviderServer
	ctx      context.Context
	warnings []*tfprotov6.Diagnostic
	err      error // the first
	// others has the addresses of the items that were somebody else's before an update.
	others map[string]bool

	// Further calls to the provider carry these.
	wireConfig, meta *tfprotov6.DynamicValue
	private          []byte // the provider's own
	identity         *tfprotov6.ResourceIdentityData
}

// begin returns nil for a type that passes through.
func (s *server) begin(ctx context.Context, typeName string) (*call, error) {
	if _, isNamed := s.rules[typeName]; !isNamed {
		return nil, nil
	}
	types, err := s.types()
	if types[typeName] == nil {
		return nil, err
	}
	return &call{resourceType: types[typeName], provider: s.ProviderServer, ctx: ctx, others: map[string]bool{}}, nil
}

// passOn gives the provider a request for which begin returned no call.
func passOn[Request, Response any](ctx context.Context, req *Request, err error, provider func(context.Context, *Request) (*Response, error)) (*Response, error) {
	if err != nil {
		return nil, err
	}
	return provider(ctx, req)
}

// end adds the record to the provider's private state, and what the call has to say to its diagnostics.
func (c *call) end(private []byte, diagnostics []*tfprotov6.Diagnostic) ([]byte, []*tfprotov6.Diagnostic) {
	diagnostics = slices.Concat(diagnostics, c.warnings)
	if c.err != nil {
		const summary = "Cannot reconcile the resource with its configuration"
		diagnostics = append(diagnostics, &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: summary, Detail: c.err.Error()})
	}
	return c.joinedTo(private), diagnostics
}

func (c *call) fail(err error) {
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("%s: %w", c.typeName, err)
	}
}

func (c *call) decode(wire *tfprotov6.DynamicValue) *tree.Value {
	v, err := tree.Decode(c.typeShape, wire)
	c.fail(err)
	return v
}

func (c *call) encode(v *tree.Value) *tfprotov6.DynamicValue {
	data, err := tree.Encode(c.typeShape, v)
	c.fail(err)
	return &tfprotov6.DynamicValue{MsgPack: data}
}

// readAgain has the provider refresh a state. It returns nil if the resource is gone.
func (c *call) readAgain(state *tree.Value) (*tree.Value, error) {
	resp, err := c.provider.ReadResource(c.ctx, &tfprotov6.ReadResourceRequest{
		TypeName: c.typeName, CurrentState: c.encode(state), Private: c.private, ProviderMeta: c.meta, CurrentIdentity: c.identity,
	})
	if err != nil || resp == nil {
		return nil, err
	}
	if err := firstError(resp.Diagnostics); err != nil {
		return nil, err
	}
	return c.decode(resp.NewState), nil
}

// planAgain has the provider plan the configuration from another prior state, which is nil
// for a create. If that fails there is no planned state. The user did not ask for this plan,
// so its errors are not theirs to see.
func (c *call) planAgain(prior *tree.Value) (planned *tree.Value, _ tfprotov6.PlanResourceChangeResponse) {
	req := &tfprotov6.PlanResourceChangeRequest{TypeName: c.typeName, Config: c.wireConfig, ProposedNewState: c.wireConfig, PriorState: c.encode(prior), ProviderMeta: c.meta}
	if prior != nil {
		req.PriorPrivate, req.PriorIdentity = c.private, c.identity
	}
	resp, err := c.provider.PlanResourceChange(c.ctx, req)
	if err != nil || resp == nil || hasError(resp.Diagnostics) {
		return nil, tfprotov6.PlanResourceChangeResponse{}
	}
	return c.decode(resp.PlannedState), *resp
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
