package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

// threeCalls reads GET config, remembers only the last configuration, and makes the
// calls of a Request in order.
type threeCalls struct {
	t        *testing.T
	call     proxmoxattr.Client
	previous computeattr.Blob
}

func (p *threeCalls) apply(w wish) (wasEmpty bool, err error) {
	values := w.config()
	for key, count := range map[string]int{"cores": w.cores, "vcpus": w.online} {
		if count != 0 {
			values[key] = strconv.Itoa(count)
		}
	}
	config, err := computeattr.From(values)
	require.NoError(p.t, err)
	if p.previous.IsEmpty() {
		request, err := proxmoxattr.EditRequest(computeattr.Blob{}, config)
		require.NoError(p.t, err)
		p.previous = config
		return false, p.send(http.MethodPost, "/qemu", request)
	}
	answer, err := p.call(p.t.Context(), http.MethodGet, "/qemu/"+vmid+"/config", nil)
	if err != nil {
		return false, err
	}
	remote, err := proxmoxattr.Parse(answer)
	require.NoError(p.t, err)
	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{Previous: p.previous, Config: config, Remote: remote})
	require.NoError(p.t, err)
	request, err := proxmoxattr.UpdateRequest(plan)
	require.Equal(p.t, plan.Effect() == computeattr.Refused, err != nil, "%v\n%v", plan, err)
	if err == nil {
		err = p.send(http.MethodPut, "/qemu/"+vmid+"/config", request)
	}
	if err == nil {
		p.previous = config
	}
	return plan.IsEmpty(), err
}

func (p *threeCalls) send(method, path string, request proxmoxattr.Request) (err error) {
	call := func(method, path string, form url.Values) {
		if err == nil && len(form) > 0 {
			_, err = p.call(p.t.Context(), method, path, form)
		}
	}
	call(method, path, request.Params)
	for _, move := range request.Moves {
		form := url.Values{"disk": {move.Disk}, "storage": {move.Storage}}
		if move.Format != "" {
			form.Set("format", move.Format)
		}
		call(http.MethodPost, "/qemu/"+vmid+"/move_disk", form)
	}
	for _, resize := range request.Resizes {
		call(http.MethodPut, "/qemu/"+vmid+"/resize", url.Values{"disk": {resize.Disk}, "size": {strconv.FormatInt(resize.Bytes, 10)}})
	}
	return err
}

// resourceProgram drives example_proxmox_vm as Terraform does, without its start-up time.
type resourceProgram struct {
	t             *testing.T
	server        tfprotov5.ProviderServer
	schema        *tfprotov5.Schema
	state         *tfprotov5.DynamicValue
	private       []byte
	warnings      []string // those of the last plan
	stateWarnings []string // those of the last refresh and apply
}

const proxmoxType = "example_proxmox_vm"

func newResourceProgram(t *testing.T, url string) *resourceProgram {
	log.SetOutput(io.Discard) // the SDK's debug lines, which an acceptance test discards too
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{proxmoxType: proxmoxVM()}}
	provider.SetMeta(&settings{proxmoxURL: url})
	p := &resourceProgram{t: t, server: sdkattr.WithWarnings(provider)()}
	schemas, err := p.server.GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
	require.NoError(t, err)
	p.schema = schemas.ResourceSchemas[proxmoxType]
	p.state = p.encode(tftypes.NewValue(p.schema.ValueType(), nil))
	return p
}

func (p *resourceProgram) encode(value tftypes.Value) *tfprotov5.DynamicValue {
	encoded, err := tfprotov5.NewDynamicValue(p.schema.ValueType(), value)
	require.NoError(p.t, err)
	return &encoded
}

func (p *resourceProgram) decode(encoded *tfprotov5.DynamicValue) (value tftypes.Value, members map[string]tftypes.Value) {
	value, err := encoded.Unmarshal(p.schema.ValueType())
	require.NoError(p.t, err)
	require.NoError(p.t, value.As(&members))
	return value, maps.Clone(members)
}

func (p *resourceProgram) configOf(w wish) *tfprotov5.DynamicValue {
	text, err := json.Marshal(w.config())
	require.NoError(p.t, err)
	blocks := []map[string]int{}
	if w.cores != 0 {
		blocks = append(blocks, map[string]int{"cores": w.cores, "online": w.online})
		maps.DeleteFunc(blocks[0], func(_ string, count int) bool { return count == 0 })
	}
	text, err = json.Marshal(map[string]any{"config": string(text), "cpu": blocks})
	require.NoError(p.t, err)
	value, _ := p.decode(&tfprotov5.DynamicValue{JSON: text})
	return p.encode(value)
}

func (p *resourceProgram) apply(w wish) (wasEmpty bool, err error) {
	ctx := p.t.Context()
	if state, _ := p.decode(p.state); !state.IsNull() {
		read, err := p.server.ReadResource(ctx, &tfprotov5.ReadResourceRequest{TypeName: proxmoxType, CurrentState: p.state, Private: p.private})
		require.NoError(p.t, err)
		if err := failure(read.Diagnostics); err != nil {
			return false, err
		}
		p.state, p.private = read.NewState, read.Private
		p.stateWarnings = texts(read.Diagnostics)
	}
	config := p.configOf(w)
	prior, priorMembers := p.decode(p.state)
	_, proposed := p.decode(config)
	for _, attribute := range p.schema.Block.Attributes {
		if attribute.Computed && !prior.IsNull() && proposed[attribute.Name].IsNull() {
			proposed[attribute.Name] = priorMembers[attribute.Name]
		}
	}
	plan, err := p.server.PlanResourceChange(ctx, &tfprotov5.PlanResourceChangeRequest{
		TypeName: proxmoxType, Config: config, PriorState: p.state, PriorPrivate: p.private,
		ProposedNewState: p.encode(tftypes.NewValue(p.schema.ValueType(), proposed)),
	})
	require.NoError(p.t, err)
	require.NoError(p.t, failure(plan.Diagnostics))
	require.True(p.t, prior.IsNull() || len(plan.RequiresReplace) == 0, "it would replace the guest")
	p.warnings = texts(plan.Diagnostics)
	if planned, _ := p.decode(plan.PlannedState); planned.Equal(prior) {
		return true, nil
	}
	applied, err := p.server.ApplyResourceChange(ctx, &tfprotov5.ApplyResourceChangeRequest{
		TypeName: proxmoxType, Config: config, PriorState: p.state, PlannedState: plan.PlannedState, PlannedPrivate: plan.PlannedPrivate,
	})
	require.NoError(p.t, err)
	p.state, p.private = applied.NewState, applied.Private
	p.stateWarnings = append(p.stateWarnings, texts(applied.Diagnostics)...)
	return false, failure(applied.Diagnostics)
}

func texts(diagnostics []*tfprotov5.Diagnostic) (all []string) {
	for _, d := range diagnostics {
		all = append(all, d.Summary+": "+d.Detail)
	}
	return all
}

func failure(diagnostics []*tfprotov5.Diagnostic) (err error) {
	for _, d := range diagnostics {
		if d.Severity == tfprotov5.DiagnosticSeverityError {
			err = errors.Join(err, errors.New(d.Summary+": "+d.Detail))
		}
	}
	return err
}
