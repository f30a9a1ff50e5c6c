package fwattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// Attribute is a JSON string attribute through which the user owns part of a
// remote document. Its state holds only the user's keys, so a plan shows no
// others, and a key that they delete is removed.
//
// Put [Attribute.Schema] in the resource's schema, and a [types.String] in its
// model. Then call [Attribute.Initial] and [Attribute.Created] in Create,
// [Attribute.Refresh] in Read, and [Attribute.Plan] and [Attribute.Updated] in
// Update. Each adds its diagnostics to the response.
//
// Import needs only [resource.ImportStatePassthroughID]. An imported resource
// owns nothing until its first apply, which changes only what differs. The same
// goes for state that was written in any other way.
type Attribute struct {
	// Name is that of a top-level attribute, such as "compute_attributes".
	Name string
	// Rules says how the document's values behave. The echo is on wherever they do
	// not switch it off: see [computeattr.Rule.Echo].
	Rules computeattr.Rules
	// Description is the attribute's documentation.
	Description string
	// Visible lets Terraform print the attribute although a rule is Sensitive.
	// Users must then pass secrets as sensitive values. By default such an
	// attribute is hidden whole, and a warning lists the paths that change.
	Visible bool
	// WriteOnly adds the write-only argument <Name>_wo, a JSON object of secrets that is
	// merged over the attribute and never stored. Use [Attribute.Schemas] with it.
	WriteOnly bool
	// AllowEmpty says that the remote document can really be {}. By default an
	// empty one is a failed lookup: Refresh keeps the state, and Plan refuses.
	AllowEmpty bool
	// Warn may return warnings of your own about an update that is being planned,
	// such as "scsi1 will be detached". They should name paths and no values.
	Warn func(computeattr.Plan) []string
	// Parse and Rewrite are for an attribute whose text is not JSON, such as a
	// libvirt domain's XML. Set both or neither. Parse reads a text that is not
	// empty. Rewrite returns text changed so that it parses as to, which is how
	// drift reaches the state.
	Parse   func(text []byte) (computeattr.Blob, error)
	Rewrite func(text []byte, to computeattr.Blob) ([]byte, error)
	// PerResource says that the rules differ between resources. Choose them in
	// [Attribute.ModifyPlan]; elsewhere, pass them to [Attribute.With]. Any of them
	// may name a secret, so the attribute is hidden unless it is Visible.
	PerResource bool
}

// Initial returns the document that Create should send. It reports false if
// resp has an error, an earlier one too.
func (a Attribute) Initial(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) (computeattr.Blob, bool) {
	a.requireRules(&resp.Diagnostics)
	config := a.config(ctx, req.Plan, req.Config, &resp.Diagnostics)
	initial, err := a.shared().Initial(config)
	a.report(&resp.Diagnostics, nil, err)
	if config.Secrets.Text != "" && !resp.Diagnostics.HasError() && resp.Private != nil {
		// If Create fails half way, the next refresh must know where the secrets are.
		a.applied(ctx, lifecycle.State{IsNew: true}, config, nil, resp.Private, &resp.Diagnostics)
	}
	return initial, !resp.Diagnostics.HasError()
}

// Created records that the planned value is the user's, along with a read of
// the new remote document, which is its echo: see [computeattr.Rule.Echo]. Store
// the planned value in the state unchanged.
func (a Attribute) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote computeattr.Blob) {
	config := a.config(ctx, req.Plan, req.Config, &resp.Diagnostics)
	a.applied(ctx, lifecycle.State{IsNew: true}, config, &remote, resp.Private, &resp.Diagnostics)
}

// Refresh returns the value that Read should store, given what it got from the
// server. An empty document keeps the prior value and gives a warning.
func (a Attribute) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, remote computeattr.Blob) types.String {
	a.requireRules(&resp.Diagnostics)
	value := a.value(ctx, req.State, &resp.Diagnostics)
	prior := a.state(ctx, req.State, req.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return value
	}
	state, warnings, err := a.shared().Refresh(prior, remote)
	a.report(&resp.Diagnostics, warnings, err)
	if state.Record != prior.Record {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, a.privateKey(), []byte(state.Record))...)
	}
	switch state.Text {
	case prior.Text:
		return value
	case "":
		return types.StringNull()
	default:
		return types.StringValue(state.Text)
	}
}

// Plan returns what Update should do, given a fresh read of the remote
// document. The plan is empty when only other attributes change. It reports
// false if resp has an error, an earlier one too.
//
// It is an error if remote is empty, if the rules refuse the change, or if it needs
// a new machine, which Terraform did not plan because it had an older read.
func (a Attribute) Plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob) (computeattr.Plan, bool) {
	return a.plan(ctx, req, resp, remote, nil)
}

func (a Attribute) plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob, join lifecycle.Join) (computeattr.Plan, bool) {
	diags := &resp.Diagnostics
	a.requireRules(diags)
	for _, block := range cpuBlocks(req.Plan) { // The attribute may be the first to be sent.
		block.refuseOverlap(ctx, req.Plan, diags)
	}
	prior, config := a.state(ctx, req.State, req.Private, diags), a.config(ctx, req.Plan, req.Config, diags)
	if diags.HasError() {
		return computeattr.Plan{}, false
	}
	shared := a.shared()
	shared.Join = join
	plan, begun, err := shared.Update(prior, config, remote)
	a.report(diags, nil, err)
	return plan, begin(ctx, resp, a.privateKey(), begun)
}

// begin stores the record that stays if the update fails, unless it has failed
// already. Only a test that calls Update itself has no private state.
func begin(ctx context.Context, resp *resource.UpdateResponse, key, record string) bool {
	if !resp.Diagnostics.HasError() && resp.Private != nil {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, key, []byte(record))...)
	}
	return !resp.Diagnostics.HasError()
}

// Updated is [Attribute.Created] for Update. Call it last in every update, once that has
// succeeded and resp.State holds the planned value. After a failure leave the
// state alone and do not call it, so that the change is planned again.
func (a Attribute) Updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob) {
	prior := a.state(ctx, req.State, resp.Private, &resp.Diagnostics)
	config := a.config(ctx, req.Plan, req.Config, &resp.Diagnostics)
	switch stored := a.value(ctx, resp.State, &resp.Diagnostics).ValueString(); {
	case stored == config.Text || a.shared().Same(prior.Text, config.Text):
		a.applied(ctx, prior, config, &remote, resp.Private, &resp.Diagnostics)
		if a.WriteOnly {
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, a.pendingPath(), types.BoolNull())...)
		}
	case !resp.Diagnostics.HasError():
		resp.Diagnostics.AddError(misuseSummary, "Updated was called before resp.State held the planned value of "+a.Name+".")
	}
}

const misuseSummary = "Bug in the provider"

// source is a tfsdk.Config, Plan or State.
type source interface {
	GetAttribute(ctx context.Context, p path.Path, target any) diag.Diagnostics
}

// privateState is the Framework's private state, whose type is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func (a Attribute) shared() lifecycle.Attribute {
	return lifecycle.Attribute{
		Name: a.Name, Rules: a.Rules, PerResource: a.PerResource, Visible: a.Visible, AllowEmpty: a.AllowEmpty,
		WriteOnly: a.WriteOnly, Warn: a.Warn, Parse: a.Parse, Rewrite: a.Rewrite,
	}
}

func (a Attribute) requireRules(diags *diag.Diagnostics) {
	if a.PerResource {
		a.report(diags, nil, lifecycle.ErrNotChosen)
	}
}

func (a Attribute) privateKey() string { return a.shared().RecordName() }

func (a Attribute) value(ctx context.Context, from source, diags *diag.Diagnostics) types.String {
	return stringAt(ctx, from, a.Name, diags)
}

func stringAt(ctx context.Context, from source, name string, diags *diag.Diagnostics) types.String {
	var value types.String
	diags.Append(from.GetAttribute(ctx, path.Root(name), &value)...)
	return value
}

func (a Attribute) state(ctx context.Context, state tfsdk.State, private privateState, diags *diag.Diagnostics) lifecycle.State {
	if state.Raw.IsNull() {
		return lifecycle.State{IsNew: true} // A replacement is planned with the old machine's private state.
	}
	record, more := private.GetKey(ctx, a.privateKey())
	diags.Append(more...)
	return lifecycle.State{Text: a.value(ctx, state, diags).ValueString(), Record: string(record)}
}

// config takes the write-only argument from the configuration, since no plan has it.
func (a Attribute) config(ctx context.Context, plan tfsdk.Plan, written tfsdk.Config, diags *diag.Diagnostics) lifecycle.Config {
	config := lifecycle.Config{Text: a.value(ctx, plan, diags).ValueString()}
	if a.WriteOnly {
		text, version := stringAt(ctx, written, a.shared().SecretsName(), diags), stringAt(ctx, plan, a.shared().VersionName(), diags)
		config.Secrets = secrets.Argument{Text: text.ValueString(), Version: version.ValueString()}
		config.SecretsUnknown = text.IsUnknown() || version.IsUnknown()
	}
	return config
}

func (a Attribute) applied(ctx context.Context, begun lifecycle.State, config lifecycle.Config, remote *computeattr.Blob, private privateState, diags *diag.Diagnostics) {
	a.requireRules(diags)
	record, warnings, err := a.shared().Applied(begun, config, remote)
	a.report(diags, warnings, err)
	if record != begun.Record {
		diags.Append(private.SetKey(ctx, a.privateKey(), []byte(record))...)
	}
}

// report gives no attribute path, because Terraform would quote that line of
// the configuration, secrets and all.
func (a Attribute) report(diags *diag.Diagnostics, warnings []lifecycle.Diagnostic, err error) {
	for _, w := range warnings {
		diags.AddWarning(w.Summary, w.Detail)
	}
	if err != nil {
		diags.AddError("Cannot manage "+a.Name, err.Error())
	}
}
