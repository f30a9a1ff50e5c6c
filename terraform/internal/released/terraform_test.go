package released_test

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/require"
)

// instance is a resource as a state file holds it.
type instance struct {
	SchemaVersion int64           `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes"`
	Private       []byte          `json:"private,omitempty"`
}

// terraform plays Terraform for one resource.
type terraform struct {
	*testing.T
	server  tfprotov5.ProviderServer
	schema  *tfprotov5.Schema
	state   cty.Value
	private []byte
}

func start(t *testing.T, server tfprotov5.ProviderServer) *terraform {
	resp, err := server.GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
	require.NoError(t, err)
	tf := &terraform{T: t, server: server, schema: resp.ResourceSchemas[typeName]}
	described, err := json.Marshal(tf.schema.ValueType())
	require.NoError(t, err)
	valueType, err := ctyjson.UnmarshalType(described)
	require.NoError(t, err)
	tf.state = cty.NullVal(valueType)
	return tf
}

func (tf *terraform) encode(value cty.Value) *tfprotov5.DynamicValue {
	data, err := msgpack.Marshal(value, tf.state.Type())
	require.NoError(tf, err)
	return &tfprotov5.DynamicValue{MsgPack: data}
}

func (tf *terraform) decode(encoded *tfprotov5.DynamicValue, diagnostics []*tfprotov5.Diagnostic) cty.Value {
	for _, d := range diagnostics {
		require.NotEqual(tf, tfprotov5.DiagnosticSeverityError, d.Severity, "%s: %s", d.Summary, d.Detail)
	}
	value, err := msgpack.Unmarshal(encoded.MsgPack, tf.state.Type())
	require.NoError(tf, err)
	return value
}

func (tf *terraform) save() instance {
	attributes, err := ctyjson.Marshal(tf.state, tf.state.Type())
	require.NoError(tf, err)
	return instance{tf.schema.Version, attributes, tf.private}
}

func (tf *terraform) open(saved instance) {
	resp, err := tf.server.UpgradeResourceState(tf.Context(), &tfprotov5.UpgradeResourceStateRequest{
		TypeName: typeName, Version: saved.SchemaVersion, RawState: &tfprotov5.RawState{JSON: saved.Attributes},
	})
	require.NoError(tf, err)
	tf.state, tf.private = tf.decode(resp.UpgradedState, resp.Diagnostics), saved.Private
}

func (tf *terraform) refresh() {
	resp, err := tf.server.ReadResource(tf.Context(), &tfprotov5.ReadResourceRequest{
		TypeName: typeName, CurrentState: tf.encode(tf.state), Private: tf.private,
	})
	require.NoError(tf, err)
	tf.state, tf.private = tf.decode(resp.NewState, resp.Diagnostics), resp.Private
}

// apply plans, and carries out a creation or an update. It returns the planned action.
func (tf *terraform) apply(attributes json.RawMessage) string {
	config, err := ctyjson.Unmarshal(attributes, tf.state.Type())
	require.NoError(tf, err)
	plan, err := tf.server.PlanResourceChange(tf.Context(), &tfprotov5.PlanResourceChangeRequest{
		TypeName: typeName, Config: tf.encode(config), ProposedNewState: tf.encode(propose(tf.schema.Block, tf.state, config)),
		PriorState: tf.encode(tf.state), PriorPrivate: tf.private,
	})
	require.NoError(tf, err)
	switch planned := tf.decode(plan.PlannedState, plan.Diagnostics); {
	case planned.RawEquals(tf.state):
		return "none"
	case len(plan.RequiresReplace) > 0 && !tf.state.IsNull():
		return "replace"
	}
	resp, err := tf.server.ApplyResourceChange(tf.Context(), &tfprotov5.ApplyResourceChangeRequest{
		TypeName: typeName, Config: tf.encode(config), PriorState: tf.encode(tf.state),
		PlannedState: plan.PlannedState, PlannedPrivate: plan.PlannedPrivate,
	})
	require.NoError(tf, err)
	tf.state, tf.private = tf.decode(resp.NewState, resp.Diagnostics), resp.Private
	return "update"
}

// propose fills the computed attributes that the configuration leaves out from the prior state.
func propose(block *tfprotov5.SchemaBlock, prior, config cty.Value) cty.Value {
	switch {
	case prior.IsNull() || config.IsNull():
		return config
	case config.Type().IsListType(): // of at most one block
		if prior.LengthInt() == 0 || config.LengthInt() == 0 {
			return config
		}
		return cty.ListVal([]cty.Value{propose(block, prior.AsValueSlice()[0], config.AsValueSlice()[0])})
	}
	values := config.AsValueMap()
	for _, attribute := range block.Attributes {
		if attribute.Computed && values[attribute.Name].IsNull() {
			values[attribute.Name] = prior.GetAttr(attribute.Name)
		}
	}
	for _, nested := range block.BlockTypes {
		values[nested.TypeName] = propose(nested.Block, prior.GetAttr(nested.TypeName), values[nested.TypeName])
	}
	return cty.ObjectVal(values)
}
