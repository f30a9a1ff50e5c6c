// Package lifecycletest holds both adapters to one behaviour. It drives a
// provider's real server over the plugin protocol, as Terraform would.
package lifecycletest

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

// The resource under test has the string attributes id (computed), name and Name.
const (
	TypeName = "test_vm"
	Name     = "doc"
)

// Stand-ins for a configured text.
const (
	null    = "(null)"
	unknown = "(unknown)"
)

type object = map[string]tftypes.Value

// core plays Terraform for one resource instance.
type core struct {
	*testing.T
	api     *API
	server  tfprotov5.ProviderServer
	schema  *tfprotov5.Schema
	name    string // the configuration's other attribute
	state   object // nil before create
	private []byte
}

// outcome is what the user would see of one request.
type outcome struct{ warnings, errors string }

func outcomeOf(diags []*tfprotov5.Diagnostic) (o outcome) {
	for _, d := range diags {
		line := d.Summary + ": " + d.Detail + "\n"
		if d.Severity == tfprotov5.DiagnosticSeverityError {
			o.errors += line
		} else {
			o.warnings += line
		}
	}
	return o
}

type planned struct {
	outcome
	action        string // create, update, replace or none
	config, state object
	private       []byte
}

func str(text string) tftypes.Value {
	switch text {
	case null:
		return tftypes.NewValue(tftypes.String, nil)
	case unknown:
		return tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	}
	return tftypes.NewValue(tftypes.String, text)
}

func (c *core) encode(values object) *tfprotov5.DynamicValue {
	value := tftypes.NewValue(c.schema.ValueType(), nil)
	if values != nil {
		all := object{}
		for _, a := range c.schema.Block.Attributes {
			all[a.Name] = str(null)
		}
		maps.Copy(all, values)
		value = tftypes.NewValue(c.schema.ValueType(), all)
	}
	encoded, err := tfprotov5.NewDynamicValue(c.schema.ValueType(), value)
	require.NoError(c, err)
	return &encoded
}

// decode puts strings in form NFC, as Terraform does.
func (c *core) decode(encoded *tfprotov5.DynamicValue) object {
	value, err := encoded.Unmarshal(c.schema.ValueType())
	require.NoError(c, err)
	if value.IsNull() {
		return nil
	}
	var values object
	require.NoError(c, value.As(&values))
	for name, v := range values {
		if v.IsKnown() && !v.IsNull() {
			values[name] = str(norm.NFC.String(c.text(v)))
		}
	}
	return values
}

func (c *core) text(value tftypes.Value) (text string) {
	require.NoError(c, value.As(&text))
	return text
}

func (c *core) stored() string { return c.text(c.state[Name]) }

func (c *core) validate(text string) []*tfprotov5.Diagnostic {
	resp, err := c.server.ValidateResourceTypeConfig(c.Context(), &tfprotov5.ValidateResourceTypeConfigRequest{
		TypeName: TypeName, Config: c.encode(object{"name": str(c.name), Name: str(text)}),
	})
	require.NoError(c, err)
	return resp.Diagnostics
}

// plan does not refresh.
func (c *core) plan(text string) planned {
	p := planned{config: object{"name": str(c.name), Name: str(text)}}
	proposed := object{}
	maps.Copy(proposed, c.state)
	maps.Copy(proposed, p.config)
	resp, err := c.server.PlanResourceChange(c.Context(), &tfprotov5.PlanResourceChangeRequest{
		TypeName: TypeName, Config: c.encode(p.config), ProposedNewState: c.encode(proposed),
		PriorState: c.encode(c.state), PriorPrivate: c.private,
	})
	require.NoError(c, err)
	if p.outcome = outcomeOf(resp.Diagnostics); p.errors != "" {
		return p
	}
	p.state, p.private = c.decode(resp.PlannedState), resp.PlannedPrivate
	switch {
	case c.state == nil:
		p.action = "create"
	case len(resp.RequiresReplace) > 0:
		p.action = "replace"
	case maps.EqualFunc(p.state, c.state, tftypes.Value.Equal):
		p.action = "none"
	default:
		p.action = "update"
	}
	return p
}

// tryApply stores the result even after an error, as Terraform does.
func (c *core) tryApply(p planned) outcome {
	c.Helper()
	require.Empty(c, p.errors)
	require.Contains(c, []string{"create", "update"}, p.action)
	resp, err := c.server.ApplyResourceChange(c.Context(), &tfprotov5.ApplyResourceChangeRequest{
		TypeName: TypeName, Config: c.encode(p.config), PriorState: c.encode(c.state),
		PlannedState: c.encode(p.state), PlannedPrivate: p.private,
	})
	require.NoError(c, err)
	c.state, c.private = c.decode(resp.NewState), resp.Private
	result := outcomeOf(resp.Diagnostics)
	for name, promised := range p.state {
		if result.errors == "" && promised.IsKnown() {
			require.Equal(c, c.text(promised), c.text(c.state[name]), "%s differs from the plan", name)
		}
	}
	return result
}

func (c *core) apply(text string) {
	c.Helper()
	require.Empty(c, c.tryApply(c.plan(text)).errors)
}

func (c *core) tryRefresh() outcome {
	resp, err := c.server.ReadResource(c.Context(), &tfprotov5.ReadResourceRequest{
		TypeName: TypeName, CurrentState: c.encode(c.state), Private: c.private,
	})
	require.NoError(c, err)
	result := outcomeOf(resp.Diagnostics)
	if result.errors == "" {
		c.state, c.private = c.decode(resp.NewState), resp.Private
	}
	return result
}

func (c *core) refresh() {
	c.Helper()
	require.Zero(c, c.tryRefresh())
}

// converged requires an empty plan, without a refresh and with one.
func (c *core) converged(text string) {
	c.Helper()
	require.Equal(c, "none", c.plan(text).action)
	c.refresh()
	require.Equal(c, "none", c.plan(text).action)
}

func (c *core) importVM() {
	resp, err := c.server.ImportResourceState(c.Context(), &tfprotov5.ImportResourceStateRequest{TypeName: TypeName, ID: "1"})
	require.NoError(c, err)
	require.Zero(c, outcomeOf(resp.Diagnostics))
	c.state, c.private = c.decode(resp.ImportedResources[0].State), resp.ImportedResources[0].Private
}

// inherit sets the state as another design left it.
func (c *core) inherit(text string) {
	c.state, c.private = c.decode(c.encode(object{"id": str("1"), "name": str(c.name), Name: str(text)})), nil
}

// record and setRecord reach the companion attribute, or else the private state.
func (c *core) record() string {
	if companion, ok := c.state[Name+"_all"]; ok {
		return c.text(companion)
	}
	var private map[string][]byte
	require.NoError(c, json.Unmarshal(c.private, &private))
	return string(private[Name+"_all"])
}

func (c *core) setRecord(text string) {
	if _, ok := c.state[Name+"_all"]; ok {
		c.state[Name+"_all"] = str(text)
		return
	}
	var err error
	c.private, err = json.Marshal(map[string][]byte{Name + "_all": []byte(text)})
	require.NoError(c, err)
}

func (c *core) editRecord(old, with string) {
	require.Contains(c, c.record(), old)
	c.setRecord(strings.Replace(c.record(), old, with, 1))
}
