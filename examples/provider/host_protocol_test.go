package main

import (
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// hostDriver plays Terraform for one example_host, over the plugin protocol.
type hostDriver struct {
	*testing.T
	foreman *fakeforeman.Server
	server  tfprotov5.ProviderServer
	schema  *tfprotov5.Schema
	state   hostValues // nil before create
	private []byte
}

// hostValues are attributes by name. The rest are null.
type hostValues map[string]tftypes.Value

func hostText(text string) tftypes.Value { return tftypes.NewValue(tftypes.String, text) }
func hostID(id int) tftypes.Value        { return tftypes.NewValue(tftypes.Number, id) }

// hostReply is what the user would see of one request.
type hostReply struct{ warnings, errors string }

func hostReplyOf(diags []*tfprotov5.Diagnostic) (reply hostReply) {
	for _, d := range diags {
		if line := d.Summary + ": " + d.Detail + "\n"; d.Severity == tfprotov5.DiagnosticSeverityError {
			reply.errors += line
		} else {
			reply.warnings += line
		}
	}
	return reply
}

type hostPlan struct {
	hostReply
	action        string // create, update, replace or none
	config, state hostValues
	private       []byte
}

func newHostDriver(t *testing.T) *hostDriver {
	h := &hostDriver{T: t, foreman: fakeforeman.Start()}
	t.Cleanup(h.foreman.Close)
	var err error
	h.server, err = newServer()
	require.NoError(t, err)
	schemas, err := h.server.GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
	require.NoError(t, err)
	h.schema = schemas.Provider
	configured, err := h.server.ConfigureProvider(t.Context(), &tfprotov5.ConfigureProviderRequest{
		Config: h.encode(hostValues{"foreman_url": hostText(h.foreman.URL)}),
	})
	require.NoError(t, err)
	require.Empty(t, configured.Diagnostics)
	h.schema = schemas.ResourceSchemas["example_host"]
	return h
}

func (h *hostDriver) encode(values hostValues) *tfprotov5.DynamicValue {
	kind := h.schema.ValueType().(tftypes.Object)
	value := tftypes.NewValue(kind, nil)
	if values != nil {
		all := map[string]tftypes.Value{}
		for name, attribute := range kind.AttributeTypes {
			all[name] = tftypes.NewValue(attribute, nil)
		}
		maps.Copy(all, values)
		value = tftypes.NewValue(kind, all)
	}
	encoded, err := tfprotov5.NewDynamicValue(kind, value)
	require.NoError(h, err)
	return &encoded
}

func (h *hostDriver) decode(encoded *tfprotov5.DynamicValue) hostValues {
	value, err := encoded.Unmarshal(h.schema.ValueType())
	require.NoError(h, err)
	if value.IsNull() {
		return nil
	}
	var values map[string]tftypes.Value
	require.NoError(h, value.As(&values))
	return values
}

func (h *hostDriver) refresh() hostReply {
	resp, err := h.server.ReadResource(h.Context(), &tfprotov5.ReadResourceRequest{
		TypeName: "example_host", CurrentState: h.encode(h.state), Private: h.private,
	})
	require.NoError(h, err)
	reply := hostReplyOf(resp.Diagnostics)
	if reply.errors == "" {
		h.state, h.private = h.decode(resp.NewState), resp.Private
	}
	return reply
}

// plan does not refresh.
func (h *hostDriver) plan(config hostValues) hostPlan {
	proposed := maps.Clone(config)
	for _, attribute := range h.schema.Block.Attributes {
		if _, isSet := config[attribute.Name]; attribute.Computed && !isSet && h.state != nil {
			proposed[attribute.Name] = h.state[attribute.Name]
		}
	}
	resp, err := h.server.PlanResourceChange(h.Context(), &tfprotov5.PlanResourceChangeRequest{
		TypeName: "example_host", Config: h.encode(config), ProposedNewState: h.encode(proposed),
		PriorState: h.encode(h.state), PriorPrivate: h.private,
	})
	require.NoError(h, err)
	p := hostPlan{hostReply: hostReplyOf(resp.Diagnostics), config: config}
	if p.errors != "" {
		return p
	}
	p.state, p.private = h.decode(resp.PlannedState), resp.PlannedPrivate
	switch {
	case h.state == nil:
		p.action = "create"
	case maps.EqualFunc(p.state, h.state, tftypes.Value.Equal):
		p.action = "none"
	case len(resp.RequiresReplace) > 0:
		p.action = "replace"
	default:
		p.action = "update"
	}
	return p
}

// apply stores the result even after an error, as Terraform does.
func (h *hostDriver) apply(p hostPlan) hostReply {
	if p.errors != "" || p.action == "none" {
		return hostReply{errors: p.errors}
	}
	if p.action == "replace" {
		require.Zero(h, h.apply(hostPlan{action: "destroy"}))
		return h.apply(h.plan(p.config))
	}
	resp, err := h.server.ApplyResourceChange(h.Context(), &tfprotov5.ApplyResourceChangeRequest{
		TypeName: "example_host", Config: h.encode(p.config), PriorState: h.encode(h.state),
		PlannedState: h.encode(p.state), PlannedPrivate: p.private,
	})
	require.NoError(h, err)
	h.state, h.private = h.decode(resp.NewState), resp.Private
	reply := hostReplyOf(resp.Diagnostics)
	if name := "compute_attributes"; reply.errors == "" && h.state != nil {
		require.True(h, p.state[name].Equal(h.state[name]), "%s differs from the plan", name)
	}
	return reply
}

// vmFacts returns what the hypervisor holds for the host of that name.
func vmFacts(t *testing.T, foreman *fakeforeman.Server, name string) (facts fakeforeman.Fields) {
	require.True(t, foreman.EditVM(name, func(vm *fakeforeman.VM) { facts = vm.Facts() }), "%s has no VM", name)
	return facts
}

// setFacts changes a VM behind Terraform's back.
func setFacts(t *testing.T, foreman *fakeforeman.Server, name string, facts fakeforeman.Fields) {
	require.True(t, foreman.EditVM(name, func(vm *fakeforeman.VM) {
		for key, value := range facts {
			vm.Set(key, value)
		}
	}), "%s has no VM", name)
}
