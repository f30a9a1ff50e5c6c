package typedattr_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
)

// core plays Terraform's part for one resource, with its checks of a provider.
// It shares no code with the wrapper.
type core struct {
	testing.TB
	server   tfprotov6.ProviderServer
	typeName string

	state    []byte // as JSON, so that it goes through storage
	version  int64
	private  []byte
	warnings []string // since the last plan began
}

func (c *core) schema() *tfprotov6.Schema {
	resp, err := c.server.GetProviderSchema(c.Context(), &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(c, err)
	require.Empty(c, resp.Diagnostics)
	return resp.ResourceSchemas[c.typeName]
}

func (c *core) wire(v tftypes.Value) *tfprotov6.DynamicValue {
	wire, err := tfprotov6.NewDynamicValue(c.schema().ValueType(), v)
	require.NoError(c, err)
	return &wire
}

func (c *core) value(wire *tfprotov6.DynamicValue) tftypes.Value {
	v, err := wire.Unmarshal(c.schema().ValueType())
	require.NoError(c, err)
	return v
}

func (c *core) null() tftypes.Value { return tftypes.NewValue(c.schema().ValueType(), nil) }

// errors notes the warnings, and returns the rest.
func (c *core) errors(diagnostics []*tfprotov6.Diagnostic, err error) (text string) {
	require.NoError(c, err)
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			text += d.Summary + ": " + d.Detail + "\n"
		} else {
			c.warnings = append(c.warnings, d.Summary+": "+d.Detail)
		}
	}
	return text
}

func (c *core) store(v tftypes.Value, private []byte) {
	c.state, c.private, c.version = nil, private, c.schema().Version
	if require.True(c, v.IsFullyKnown(), "unknown value in the state"); !v.IsNull() {
		c.state = marshal(plain(v, c.schema().ValueType(), true))
	}
}

func (c *core) load() tftypes.Value {
	if c.state == nil {
		return c.null()
	}
	resp, err := c.server.UpgradeResourceState(c.Context(), &tfprotov6.UpgradeResourceStateRequest{TypeName: c.typeName, Version: c.version, RawState: &tfprotov6.RawState{JSON: c.state}})
	require.Empty(c, c.errors(resp.Diagnostics, err))
	return c.value(resp.UpgradedState)
}

func (c *core) refresh() (failure string) {
	if c.state == nil {
		return ""
	}
	resp, err := c.server.ReadResource(c.Context(), &tfprotov6.ReadResourceRequest{TypeName: c.typeName, CurrentState: c.wire(c.load()), Private: c.private})
	if failure = c.errors(resp.Diagnostics, err); failure == "" {
		c.store(c.value(resp.NewState), resp.Private)
	}
	return failure
}

func (c *core) importID(id string) {
	resp, err := c.server.ImportResourceState(c.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: c.typeName, ID: id})
	require.Empty(c, c.errors(resp.Diagnostics, err))
	c.store(c.value(resp.ImportedResources[0].State), resp.ImportedResources[0].Private)
	require.Empty(c, c.refresh())
}

type plan struct {
	config, prior, planned tftypes.Value
	private                []byte
	replace                bool
	failure                string
}

// diff has a line for each scalar that differs, as "/path: old -> new".
func (p plan) diff() (lines []string) {
	before, after := scalars(p.prior), scalars(p.planned)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if before[path] != after[path] && after[path] != unknown {
			lines = append(lines, fmt.Sprintf("%s: %s -> %s", path, before[path], after[path]))
		}
	}
	return lines
}

func (p plan) isEmpty() bool {
	return p.failure == "" && maps.Equal(scalars(p.prior), scalars(p.planned))
}

func (c *core) plan(config string) plan {
	c.warnings = nil
	if failure := c.refresh(); failure != "" {
		return plan{failure: failure}
	}
	return c.planFrom(c.load(), c.parse(config), c.private)
}

// parse reads a configuration in JSON, in which "?" is an unknown string.
func (c *core) parse(config string) tftypes.Value {
	v := c.value(&tfprotov6.DynamicValue{JSON: []byte(config)})
	v, err := tftypes.Transform(v, func(path *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if v.Equal(tftypes.NewValue(tftypes.String, "?")) {
			return tftypes.NewValue(tftypes.String, tftypes.UnknownValue), nil
		}
		if c.attribute(path).block && v.IsNull() {
			return tftypes.NewValue(v.Type(), []tftypes.Value{}), nil
		}
		return v, nil
	})
	require.NoError(c, err)
	return v
}

type attribute struct{ block, computed, writeOnly bool }

func (c *core) attribute(path *tftypes.AttributePath) (found attribute) {
	block := c.schema().Block
	attributes, blocks := block.Attributes, block.BlockTypes
	for _, step := range path.Steps() {
		name, isName := step.(tftypes.AttributeName)
		if found = (attribute{}); !isName {
			continue
		}
		inAttributes, inBlocks := attributes, blocks
		attributes, blocks = nil, nil
		for _, a := range inAttributes {
			if a.Name == string(name) {
				if found = (attribute{computed: a.Computed, writeOnly: a.WriteOnly}); a.NestedType != nil {
					attributes = a.NestedType.Attributes
				}
			}
		}
		for _, b := range inBlocks {
			if b.TypeName == string(name) {
				found.block, attributes, blocks = b.Nesting != tfprotov6.SchemaNestedBlockNestingModeSingle, b.Block.Attributes, b.Block.BlockTypes
			}
		}
	}
	return found
}

// propose fills a configuration's computed values from the prior state: by
// position in a list, and in a set from the item with the same configured values.
func (c *core) propose(path *tftypes.AttributePath, config, prior tftypes.Value) tftypes.Value {
	switch {
	case c.attribute(path).writeOnly:
		return tftypes.NewValue(config.Type(), nil)
	case prior.Type() == nil:
		prior = tftypes.NewValue(config.Type(), nil)
	}
	if config.IsNull() && c.attribute(path).computed {
		return prior
	}
	var members, priorMembers map[string]tftypes.Value
	var items, priorItems []tftypes.Value
	switch {
	case config.IsNull() || !config.IsKnown():
	case config.As(&members) == nil:
		_, members = prior.As(&priorMembers), maps.Clone(members)
		for name, member := range members {
			next := path.WithAttributeName(name)
			if config.Type().Is(tftypes.Map{}) {
				next = path.WithElementKeyString(name)
			}
			members[name] = c.propose(next, member, priorMembers[name])
		}
		return tftypes.NewValue(config.Type(), members)
	case config.As(&items) == nil:
		_, items = prior.As(&priorItems), slices.Clone(items)
		for i, item := range items {
			items[i] = c.propose(path.WithElementKeyInt(i), item, tftypes.Value{})
			for j, old := range priorItems {
				proposed := c.propose(path.WithElementKeyInt(i), item, old)
				if isSet := config.Type().Is(tftypes.Set{}); isSet && proposed.Equal(old) || !isSet && i == j {
					items[i] = proposed
				}
			}
		}
		return tftypes.NewValue(config.Type(), items)
	}
	return config
}

func (c *core) planFrom(prior, config tftypes.Value, private []byte) plan {
	resp, err := c.server.PlanResourceChange(c.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: c.typeName, Config: c.wire(config), PriorState: c.wire(prior), PriorPrivate: private,
		ProposedNewState: c.wire(c.propose(tftypes.NewAttributePath(), config, prior)),
	})
	p := plan{config: config, prior: prior, private: resp.PlannedPrivate, failure: c.errors(resp.Diagnostics, err)}
	if p.failure != "" {
		return p
	}
	p.planned = c.value(resp.PlannedState)
	for _, path := range resp.RequiresReplace {
		before, _, errBefore := tftypes.WalkAttributePath(prior, path)
		after, _, errAfter := tftypes.WalkAttributePath(p.planned, path)
		require.False(c, errBefore != nil && errAfter != nil, "requires replacement for %s, which does not exist", path)
		p.replace = p.replace || !prior.IsNull() && (errBefore != nil || errAfter != nil || !before.(tftypes.Value).Equal(after.(tftypes.Value)))
	}
	return p
}

// tryApply returns the error that Terraform would print.
func (c *core) tryApply(config string) string {
	p := c.plan(config)
	if p.replace {
		c.destroy()
		p = c.planFrom(c.null(), p.config, p.private)
	}
	if p.failure != "" || p.isEmpty() {
		return p.failure
	}
	return c.carryOut(p)
}

func (c *core) carryOut(p plan) string {
	resp, err := c.server.ApplyResourceChange(c.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: c.typeName, Config: c.wire(p.config), PriorState: c.wire(p.prior), PlannedState: c.wire(p.planned), PlannedPrivate: p.private,
	})
	failure, state := c.errors(resp.Diagnostics, err), c.value(resp.NewState)
	if failure == "" || !state.IsNull() {
		c.store(state, resp.Private)
	}
	if failure == "" && !resp.UnsafeToUseLegacyTypeSystem && !allows(p.planned, state) { //nolint:staticcheck // Terraform reads it.
		return fmt.Sprintf("inconsistent result after apply: %q", plan{prior: p.planned, planned: state}.diff())
	}
	return failure
}

func (c *core) destroy() {
	require.Empty(c, c.carryOut(plan{config: c.null(), prior: c.load(), planned: c.null(), private: c.private}))
}

func allows(planned, got tftypes.Value) bool {
	var members, gotMembers map[string]tftypes.Value
	var items, gotItems []tftypes.Value
	switch {
	case !planned.IsKnown():
		return true
	case planned.IsFullyKnown() || got.IsNull():
		return planned.Equal(got)
	case planned.As(&members) == nil && got.As(&gotMembers) == nil:
		return maps.EqualFunc(members, gotMembers, allows)
	case planned.As(&items) != nil || got.As(&gotItems) != nil || len(items) != len(gotItems):
		return false
	case planned.Type().Is(tftypes.Set{}):
		return !slices.ContainsFunc(items, func(item tftypes.Value) bool {
			return !slices.ContainsFunc(gotItems, func(got tftypes.Value) bool { return allows(item, got) })
		})
	}
	return slices.EqualFunc(items, gotItems, allows)
}

const unknown = "(unknown)"

// plain returns what encoding/json writes. Sets are sorted by their text, so
// their order is neither the user's nor the server's. withTypes gives the state's format.
func plain(v tftypes.Value, typ tftypes.Type, withTypes bool) any {
	var members map[string]tftypes.Value
	var items []tftypes.Value
	var number big.Float
	var text string
	var flag bool
	switch {
	case !v.IsKnown():
		return unknown
	case v.IsNull():
		return nil
	case withTypes && typ.Is(tftypes.DynamicPseudoType):
		return object{"value": plain(v, v.Type(), false), "type": v.Type()}
	case v.As(&members) == nil:
		out := object{}
		for name, member := range members {
			memberType := member.Type()
			if object, ok := typ.(tftypes.Object); ok {
				memberType = object.AttributeTypes[name]
			}
			out[name] = plain(member, memberType, withTypes)
		}
		return out
	case v.As(&items) == nil:
		out := []any{}
		for _, item := range items {
			out = append(out, plain(item, item.Type(), withTypes))
		}
		if v.Type().Is(tftypes.Set{}) {
			slices.SortFunc(out, func(a, b any) int { return bytes.Compare(marshal(b), marshal(a)) })
		}
		return out
	case v.As(&number) == nil:
		return json.Number(number.Text('f', -1))
	case v.As(&text) == nil:
		return text
	}
	_ = v.As(&flag)
	return flag
}

func marshal(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}

func scalars(v tftypes.Value) map[string]string {
	if v.Type() == nil {
		return map[string]string{}
	}
	return flatten(plain(v, v.Type(), false))
}

// flatten returns the scalars by their paths.
func flatten(v any) map[string]string {
	found := map[string]string{}
	var visit func(path string, v any)
	visit = func(path string, v any) {
		switch v := v.(type) {
		case nil:
		case object:
			for name, member := range v {
				visit(path+"/"+name, member)
			}
		case []any:
			for i, item := range v {
				visit(fmt.Sprint(path, "/", i), item)
			}
		default:
			found[path] = fmt.Sprint(v)
		}
	}
	visit("", v)
	return found
}

// get returns a scalar of the state, or "".
func (c *core) get(path string) string { return scalars(c.load())[path] }

func (c *core) warned(text string) bool {
	return slices.ContainsFunc(c.warnings, func(w string) bool { return strings.Contains(w, text) })
}

// converge applies a configuration, and checks that it then plans empty, with and without a refresh.
func (c *core) converge(config string) {
	c.Helper()
	require.Empty(c, c.tryApply(config))
	warnings, state := c.warnings, c.load()
	require.Empty(c, c.planFrom(state, c.parse(config), c.private).diff(), "before a refresh")
	c.requireClean(config)
	c.warnings = warnings
}

func (c *core) requireClean(config string) {
	c.Helper()
	p := c.plan(config)
	require.True(c, p.isEmpty(), "the plan is not empty: %s %q", p.failure, p.diff())
}
