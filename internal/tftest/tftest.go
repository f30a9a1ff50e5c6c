// Package tftest plays Terraform for one resource instance. It drives a provider's
// real server over the plugin protocol, keeps the state as a state file would, and
// makes Terraform's own checks of the answers. Only tests import it.
//
// A configuration is a JSON object in which the string "?" stands for an unknown value.
package tftest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/stretchr/testify/require"
)

// Terraform is Terraform with one resource in its configuration.
type Terraform struct {
	testing.TB
	Instance
	// Ignored acts as ignore_changes, with a path such as "cpu/shares".
	Ignored string
	// Old makes this a Terraform that has no write-only arguments.
	Old bool

	schema
	server   tfprotov6.ProviderServer
	typeName string
	declared *tfprotov6.GetProviderSchemaResponse
}

// New starts with no state.
func New(t testing.TB, server tfprotov6.ProviderServer, typeName string) *Terraform {
	tf := &Terraform{TB: t, typeName: typeName}
	tf.Use(server)
	return tf
}

// New5 is [New] for a provider that speaks protocol 5.
func New5(t testing.TB, server tfprotov5.ProviderServer, typeName string) *Terraform {
	upgraded := must(tf5to6server.UpgradeServer(t.Context(), func() tfprotov5.ProviderServer { return server }))
	return New(t, upgraded, typeName)
}

// Use switches to another release of the provider, and keeps the state.
func (tf *Terraform) Use(server tfprotov6.ProviderServer) {
	resp := must(server.GetProviderSchema(tf.Context(), &tfprotov6.GetProviderSchemaRequest{}))
	require.Empty(tf, resp.Diagnostics)
	require.Contains(tf, resp.ResourceSchemas, tf.typeName)
	tf.server, tf.declared = server, resp
	tf.schema = newSchema(tf.Schema())
}

// Schema returns the resource's schema.
func (tf *Terraform) Schema() *tfprotov6.Schema { return tf.declared.ResourceSchemas[tf.typeName] }

// Configure sends the provider block.
func (tf *Terraform) Configure(config string) {
	provider := newSchema(tf.declared.Provider)
	req := &tfprotov6.ConfigureProviderRequest{Config: provider.encode(provider.Parse(config))}
	require.Empty(tf, must(tf.server.ConfigureProvider(tf.Context(), req)).Diagnostics)
}

// Outcome is what the user would see of a request, with a line for each diagnostic.
type Outcome struct{ Warnings, Errors string }

func (o *Outcome) add(diagnostics []*tfprotov6.Diagnostic) {
	for _, d := range diagnostics {
		if line := d.Summary + ": " + d.Detail + "\n"; d.Severity == tfprotov6.DiagnosticSeverityError {
			o.Errors += line
		} else {
			o.Warnings += line
		}
	}
}

// Plan is the result of [Terraform.Plan].
type Plan struct {
	Outcome
	// Action is create, update, replace or none. It is "" after an error.
	Action                 string
	Config, Prior, Planned cty.Value
	Private                []byte
}

// Validate returns what terraform validate would print.
func (tf *Terraform) Validate(config string) []*tfprotov6.Diagnostic {
	resp := must(tf.server.ValidateResourceConfig(tf.Context(), &tfprotov6.ValidateResourceConfigRequest{
		TypeName: tf.typeName, Config: tf.encode(tf.Parse(config)),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: !tf.Old},
	}))
	return resp.Diagnostics
}

// Plan validates and plans. It does not refresh.
func (tf *Terraform) Plan(config string) Plan {
	p := Plan{Config: tf.Parse(config), Prior: tf.State(), Private: tf.Private}
	if p.add(tf.Validate(config)); p.Errors != "" {
		return p
	}
	return tf.plan(p)
}

func (tf *Terraform) plan(p Plan) Plan {
	config := p.Config // The apply gets the configuration as it was written.
	if tf.Ignored != "" && !p.Prior.IsNull() {
		config = copyAt(strings.Split(tf.Ignored, "/"), p.Prior, config)
	}
	resp := must(tf.server.PlanResourceChange(tf.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: tf.typeName, Config: tf.encode(config), PriorState: tf.encode(p.Prior), PriorPrivate: p.Private,
		ProposedNewState: tf.encode(tf.propose("", config, p.Prior)),
	}))
	if p.add(resp.Diagnostics); p.Errors != "" {
		p.Action = ""
		return p
	}
	p.Planned, p.Private = tf.Decode(resp.PlannedState), resp.PlannedPrivate
	switch {
	case p.Prior.IsNull():
		p.Action = "create"
	case tf.replaces(p, resp.RequiresReplace):
		p.Action = "replace"
	case p.Planned.RawEquals(p.Prior):
		p.Action = "none"
	default:
		p.Action = "update"
	}
	return p
}

// replaces follows Terraform, which passes over a path whose value does not change,
// unless it is write-only.
func (tf *Terraform) replaces(p Plan, paths []*tftypes.AttributePath) (replaces bool) {
	typ := tf.Schema().ValueType()
	prior, planned := must(tf.encode(p.Prior).Unmarshal(typ)), must(tf.encode(p.Planned).Unmarshal(typ))
	for _, path := range paths {
		before, _, errBefore := tftypes.WalkAttributePath(prior, path)
		after, _, errAfter := tftypes.WalkAttributePath(planned, path)
		require.False(tf, errBefore != nil && errAfter != nil, "requires replacement for %s, which does not exist", path)
		changes := errBefore != nil || errAfter != nil || !before.(tftypes.Value).Equal(after.(tftypes.Value))
		var names string
		for _, step := range path.Steps() {
			if name, isName := step.(tftypes.AttributeName); isName {
				names += "/" + string(name)
			}
		}
		replaces = replaces || changes || tf.writeOnly[names]
	}
	return replaces
}

// Apply carries out a plan. It stores the result even after an error, as Terraform does.
func (tf *Terraform) Apply(p Plan) Outcome {
	switch p.Action {
	case "", "none":
		return Outcome{Errors: p.Errors}
	case "replace":
		if destroyed := tf.Destroy(); destroyed.Errors != "" {
			return destroyed
		}
		return tf.Apply(tf.plan(Plan{Config: p.Config, Prior: tf.null(), Private: p.Private}))
	}
	resp := must(tf.server.ApplyResourceChange(tf.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: tf.typeName, Config: tf.encode(p.Config), PriorState: tf.encode(p.Prior),
		PlannedState: tf.encode(p.Planned), PlannedPrivate: p.Private,
	}))
	var o Outcome
	o.add(resp.Diagnostics)
	state := tf.Decode(resp.NewState)
	if o.Errors != "" {
		if !state.IsNull() {
			tf.Store(cty.UnknownAsNull(state), resp.Private)
		}
		return o
	}
	tf.Store(state, resp.Private)
	if !resp.UnsafeToUseLegacyTypeSystem && !allows(p.Planned, state) { //nolint:staticcheck // Terraform reads it.
		o.Errors = fmt.Sprintf("inconsistent result after apply: %q", Plan{Prior: p.Planned, Planned: state}.Diff())
	}
	return o
}

// Destroy destroys the resource.
func (tf *Terraform) Destroy() Outcome {
	return tf.Apply(Plan{Action: "destroy", Config: tf.null(), Prior: tf.State(), Planned: tf.null(), Private: tf.Private})
}

// Refresh reads the resource, if there is one.
func (tf *Terraform) Refresh() (o Outcome) {
	if tf.Attributes == nil {
		return o
	}
	req := &tfprotov6.ReadResourceRequest{TypeName: tf.typeName, CurrentState: tf.encode(tf.State()), Private: tf.Private}
	resp := must(tf.server.ReadResource(tf.Context(), req))
	if o.add(resp.Diagnostics); o.Errors == "" {
		tf.Store(tf.Decode(resp.NewState), resp.Private)
	}
	return o
}

// Import imports the resource, and reads it.
func (tf *Terraform) Import(id string) Outcome {
	resp := must(tf.server.ImportResourceState(tf.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: tf.typeName, ID: id}))
	require.Empty(tf, resp.Diagnostics)
	tf.Store(tf.Decode(resp.ImportedResources[0].State), resp.ImportedResources[0].Private)
	return tf.Refresh()
}
