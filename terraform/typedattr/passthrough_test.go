package typedattr_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/terraform/typedattr"
)

var errReached = errors.New("the provider was called")

type (
	base6    struct{ tfprotov6.ProviderServer }
	lists6   struct{ tfprotov6.ListResourceServer }
	actions6 struct{ tfprotov6.ActionServer }
	stores6  struct{ tfprotov6.StateStoreServer }
	base5    struct{ tfprotov5.ProviderServer }
	lists5   struct{ tfprotov5.ListResourceServer }
	actions5 struct{ tfprotov5.ActionServer }
)

func (lists6) ListResource(context.Context, *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	return nil, errReached
}

func (actions6) PlanAction(context.Context, *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	return nil, errReached
}

func (stores6) GetStates(context.Context, *tfprotov6.GetStatesRequest) (*tfprotov6.GetStatesResponse, error) {
	return nil, errReached
}

func (lists5) ListResource(context.Context, *tfprotov5.ListResourceRequest) (*tfprotov5.ListResourceServerStream, error) {
	return nil, errReached
}

func (actions5) PlanAction(context.Context, *tfprotov5.PlanActionRequest) (*tfprotov5.PlanActionResponse, error) {
	return nil, errReached
}

// reaches says how a call of an optional interface ends, if the server has it.
func reaches[Server, Request, Response any](t *testing.T, server any, call func(Server, context.Context, *Request) (*Response, error)) error {
	optional, has := server.(Server)
	if !has {
		return nil
	}
	_, err := call(optional, t.Context(), new(Request))
	return err
}

func TestOptionalInterfacesAreTheProviders(t *testing.T) {
	answers6 := func(s tfprotov6.ProviderServer) []error {
		return []error{
			reaches(t, s, tfprotov6.ListResourceServer.ListResource), reaches(t, s, tfprotov6.ActionServer.PlanAction), reaches(t, s, tfprotov6.StateStoreServer.GetStates),
		}
	}
	type withLists struct {
		base6
		lists6
	}
	type withActions struct {
		base6
		actions6
	}
	type withBoth struct {
		withLists
		actions6
	}
	for _, server := range []tfprotov6.ProviderServer{base6{}, withLists{}, withActions{}, withBoth{}, struct {
		base6
		stores6
	}{}, struct {
		withLists
		stores6
	}{}, struct {
		withActions
		stores6
	}{}, struct {
		withBoth
		stores6
	}{}} {
		assert.Equal(t, answers6(server), answers6(typedattr.Protocol6(server, nil)), "%T", server)
	}

	answers5 := func(s tfprotov5.ProviderServer) []error {
		return []error{reaches(t, s, tfprotov5.ListResourceServer.ListResource), reaches(t, s, tfprotov5.ActionServer.PlanAction)}
	}
	for _, server := range []tfprotov5.ProviderServer{base5{}, struct {
		base5
		lists5
	}{}, struct {
		base5
		actions5
	}{}, struct {
		base5
		lists5
		actions5
	}{}} {
		assert.Equal(t, answers5(server), answers5(typedattr.Protocol5(server, nil)), "%T", server)
	}
}

// bare is a provider on no SDK, which answers in JSON and has private state of its own format.
type bare struct {
	tfprotov6.ProviderServer
	private []byte
	mutex   sync.Mutex
	got     []string
}

func (b *bare) note(private []byte) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.got = append(b.got, string(private))
}

var bareSchema = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{{Name: "name", Type: tftypes.String, Required: true}}}}

func (*bare) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{ResourceSchemas: map[string]*tfprotov6.Schema{typeName: bareSchema}}, nil
}

func (*bare) ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (*bare) UpgradeResourceState(_ context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
}

func (b *bare) PlanResourceChange(_ context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState, PlannedPrivate: b.private}, nil
}

func (b *bare) ApplyResourceChange(_ context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	b.note(req.PlannedPrivate)
	return &tfprotov6.ApplyResourceChangeResponse{NewState: &tfprotov6.DynamicValue{JSON: []byte(`{"name": "web"}`)}, Private: b.private}, nil
}

func (b *bare) ReadResource(_ context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	b.note(req.Private)
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private}, nil
}

func TestPrivateStateOfAnyFormatComesBackAsItWas(t *testing.T) {
	for _, private := range []string{"", "null", "{}", `{"a":"MQ=="}`, `{ "b": 1, "a": "<" }`, "[1]", "\xff\x00"} {
		provider := &bare{private: []byte(private)}
		c := &world{Terraform: tftest.New(t, typedattr.Protocol6(provider, typedattr.Resources{typeName: {}}), typeName)}
		c.converge(`{"name": "WEB"}`)
		c.requireClean(`{"name": "WEB"}`)
		assert.Equal(t, []string{private, private, private}, provider.got)
	}
}

func TestOtherTypesPassThrough(t *testing.T) {
	provider := &bare{private: []byte("own")}
	c := &world{Terraform: tftest.New(t, typedattr.Protocol6(provider, typedattr.Resources{"test_other": {}}), typeName)}
	assert.Contains(t, c.apply(`{"name": "WEB"}`), "inconsistent result")
	assert.Equal(t, "own", string(c.Private))
}

func TestAMisspeltTypeIsReported(t *testing.T) {
	c := &world{Terraform: tftest.New(t, typedattr.Protocol6(&bare{}, typedattr.Resources{typeName: {}, "test_vn": {}}), typeName)}
	c.plan(`{"name": "web"}`)
	assert.Contains(t, c.warnings, "test_vn, but no such resource type")
}

func TestAMalformedValueIsAnError(t *testing.T) {
	server := typedattr.Protocol6(&bare{}, typedattr.Resources{typeName: {}})
	resp, err := server.ReadResource(t.Context(), &tfprotov6.ReadResourceRequest{TypeName: typeName, CurrentState: &tfprotov6.DynamicValue{MsgPack: []byte("\x81\xa4name\x01")}})
	require.NoError(t, err)
	require.Len(t, resp.Diagnostics, 1)
	assert.Contains(t, resp.Diagnostics[0].Detail, "test_vm: name: ")
}

// Terraform works on ten resources at a time. make race runs this.
func TestConcurrentResources(t *testing.T) {
	server := typedattr.Protocol6(&bare{}, typedattr.Resources{typeName: {}})
	for range 10 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			(&world{Terraform: tftest.New(t, server, typeName)}).converge(`{"name": "WEB"}`)
		})
	}
}
