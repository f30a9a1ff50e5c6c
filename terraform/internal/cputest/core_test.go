// Package cputest holds both adapters' cpu blocks and node data sources to one
// behaviour. It drives a provider's real server over the plugin protocol, as
// Terraform would.
package cputest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
)

// TypeName is the resource under test. It has a computed id, an optional title
// and a block named cpu.
const TypeName = "test_vm"

// Core plays Terraform for one resource instance. Its methods take the cpu
// block as JSON, in which "?" is unknown; "" leaves the block out.
type Core struct {
	*testing.T
	Title string
	Doc   string // the JSON attribute doc, if the resource has one
	// ignored acts as ignore_changes: "cpu", "cpu/shares" or "cpu/features/aes".
	ignored string

	server  tfprotov5.ProviderServer
	schema  *tfprotov5.Schema
	state   tftypes.Value
	private []byte
}

// NewCore starts with no state.
func NewCore(t *testing.T, server tfprotov5.ProviderServer) *Core {
	resp, err := server.GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
	require.NoError(t, err)
	require.Empty(t, resp.Diagnostics)
	schema := resp.ResourceSchemas[TypeName]
	return &Core{T: t, Title: "vm", server: server, schema: schema, state: tftypes.NewValue(schema.ValueType(), nil)}
}

func (c *Core) isFramework() bool {
	return c.schema.Block.BlockTypes[0].Nesting != tfprotov5.SchemaNestedBlockNestingModeList
}

// Outcome is what the user would see of a request, a diagnostic a line.
type Outcome struct{ Warnings, Errors string }

func (o *Outcome) add(diags []*tfprotov5.Diagnostic) {
	for _, d := range diags {
		line := d.Summary + ": " + d.Detail + "\n"
		if d.Severity == tfprotov5.DiagnosticSeverityError {
			o.Errors += line
		} else {
			o.Warnings += line
		}
	}
}

// Planned is the result of [Core.Plan].
type Planned struct {
	Outcome
	Action        string // create, update, replace or none; "" after an error
	config, state tftypes.Value
	private       []byte
}

// Plan validates and plans, without a refresh.
func (c *Core) Plan(block string) Planned {
	p := Planned{config: c.config(block)}
	validated, err := c.server.ValidateResourceTypeConfig(c.Context(), &tfprotov5.ValidateResourceTypeConfigRequest{TypeName: TypeName, Config: c.encode(p.config)})
	require.NoError(c, err)
	if p.add(validated.Diagnostics); p.Errors != "" {
		return p
	}
	config := p.config // Terraform applies with this one, whatever is ignored.
	if c.ignored != "" && !c.state.IsNull() {
		config = c.ignore(config, c.state, strings.Split(c.ignored, "/"))
	}
	resp, err := c.server.PlanResourceChange(c.Context(), &tfprotov5.PlanResourceChangeRequest{
		TypeName: TypeName, Config: c.encode(config), ProposedNewState: c.encode(c.propose(c.schema.Block, config, c.state)),
		PriorState: c.encode(c.state), PriorPrivate: c.private,
	})
	require.NoError(c, err)
	if p.add(resp.Diagnostics); p.Errors != "" {
		return p
	}
	p.state, p.private = c.decode(resp.PlannedState), resp.PlannedPrivate
	switch {
	case c.state.IsNull():
		p.Action = "create"
	case p.state.Equal(c.state):
		p.Action = "none"
	case len(resp.RequiresReplace) > 0:
		p.Action = "replace"
	default:
		p.Action = "update"
	}
	return p
}

// ignore returns config with the state's value at path.
func (c *Core) ignore(config, state tftypes.Value, path []string) tftypes.Value {
	switch {
	case len(path) == 0:
		return state
	case config.Type().Is(tftypes.List{}):
		return tftypes.NewValue(config.Type(), []tftypes.Value{c.ignore(c.only(config), c.only(state), path)})
	}
	return c.with(config, path[0], c.ignore(c.members(config)[path[0]], c.members(state)[path[0]], path[1:]))
}

// TryApply stores the result even after an error, as Terraform does.
func (c *Core) TryApply(p Planned) (o Outcome) {
	c.Helper()
	require.Contains(c, []string{"create", "update"}, p.Action, p.Errors)
	resp, err := c.server.ApplyResourceChange(c.Context(), &tfprotov5.ApplyResourceChangeRequest{
		TypeName: TypeName, Config: c.encode(p.config), PriorState: c.encode(c.state),
		PlannedState: c.encode(p.state), PlannedPrivate: p.private,
	})
	require.NoError(c, err)
	c.state, c.private = c.decode(resp.NewState), resp.Private
	o.add(resp.Diagnostics)
	return o
}

// Apply requires that there is one change to make, and none after it.
func (c *Core) Apply(block string) Planned {
	c.Helper()
	p := c.Plan(block)
	require.Zero(c, c.TryApply(p))
	require.Equal(c, "none", c.Plan(block).Action, "without a refresh")
	c.Settled(block)
	return p
}

// Settled refreshes, and requires an empty plan.
func (c *Core) Settled(block string) {
	c.Helper()
	require.Zero(c, c.Refresh())
	p := c.Plan(block)
	require.Equal(c, "none", p.Action, "%s\nstate: %v\nplanned: %v", p.Errors, c.state, p.state)
}

// Refresh reads the resource.
func (c *Core) Refresh() (o Outcome) {
	resp, err := c.server.ReadResource(c.Context(), &tfprotov5.ReadResourceRequest{TypeName: TypeName, CurrentState: c.encode(c.state), Private: c.private})
	require.NoError(c, err)
	if o.add(resp.Diagnostics); o.Errors == "" {
		c.state, c.private = c.decode(resp.NewState), resp.Private
	}
	return o
}

// Import imports the resource and reads it.
func (c *Core) Import() {
	resp, err := c.server.ImportResourceState(c.Context(), &tfprotov5.ImportResourceStateRequest{TypeName: TypeName, ID: "1"})
	require.NoError(c, err)
	require.Empty(c, resp.Diagnostics)
	c.state, c.private = c.decode(resp.ImportedResources[0].State), resp.ImportedResources[0].Private
	require.Zero(c, c.Refresh())
}

// Inherit sets the state as another version of the provider left it.
func (c *Core) Inherit(block string) {
	c.state, c.private = c.with(c.config(block), "id", tftypes.NewValue(tftypes.String, "1")), nil
}

func (c *Core) setRecord(text string) {
	if _, isCompanion := c.members(c.state)["cpu_all"]; isCompanion {
		c.state = c.with(c.state, "cpu_all", tftypes.NewValue(tftypes.String, text))
		return
	}
	var err error
	c.private, err = json.Marshal(map[string][]byte{"cpu_all": []byte(text)})
	require.NoError(c, err)
}

func (c *Core) record() (text string) {
	if companion, ok := c.members(c.state)["cpu_all"]; ok {
		require.NoError(c, companion.As(&text))
		return text
	}
	var private map[string][]byte
	require.NoError(c, json.Unmarshal(c.private, &private))
	return string(private["cpu_all"])
}

// Stored returns the state's value of a field of the block.
func (c *Core) Stored(field string) tftypes.Value { return c.field(c.state, field) }
