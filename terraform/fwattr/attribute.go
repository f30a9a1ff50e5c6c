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

// With returns the attribute under one resource's rules. If PerResource is set,
// make the calls of Create, Read and Update on the result.
func (a Attribute) With(rules computeattr.Rules) Attribute {
	a.Rules, a.PerResource = rules, false
	return a
}

// Initial returns the document that Create should send. It reports false if
// resp has an error, an earlier one too.
func (a Attribute) Initial(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) (computeattr.Blob, bool) {
	c := a.call(ctx, request{config: req.Config, plan: req.Plan}, &resp.Diagnostics)
	initial := c.Initial()
	if c.Secrets.Text != "" && resp.Private != nil {
		// If Create fails half way, the next refresh must know where the secrets are.
		c.Applied(nil)
	}
	return initial, c.finish(ctx, resp.Private)
}

// Created records that the planned value is the user's, along with a read of
// the new remote document, which is its echo: see [computeattr.Rule.Echo]. Store
// the planned value in the state unchanged.
func (a Attribute) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote computeattr.Blob) {
	c := a.call(ctx, request{config: req.Config, plan: req.Plan}, &resp.Diagnostics)
	c.Applied(&remote)
	c.finish(ctx, resp.Private)
}

// Refresh returns the value that Read should store, given what it got from the
// server. An empty document keeps the prior value and gives a warning.
func (a Attribute) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, remote computeattr.Blob) types.String {
	prior := a.value(ctx, req.State, &resp.Diagnostics)
	c := a.call(ctx, request{state: req.State, private: req.Private}, &resp.Diagnostics)
	if !resp.Diagnostics.HasError() {
		c.Refresh(remote)
	}
	switch {
	case !c.finish(ctx, resp.Private) || c.Stored == prior.ValueString():
		return prior
	case c.Stored == "":
		return types.StringNull()
	}
	return types.StringValue(c.Stored)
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
	for _, block := range cpuBlocks(req.Plan) { // The attribute may be the first to be sent.
		block.refuseOverlap(ctx, req.Plan, &resp.Diagnostics)
	}
	c := a.call(ctx, request{req.Config, req.Plan, req.State, req.Private}, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return computeattr.Plan{}, false
	}
	c.Join = join
	plan := c.Update(remote)
	return plan, c.report() && begin(ctx, resp, a.Name+lifecycle.RecordSuffix, c.Record)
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
	diags := &resp.Diagnostics
	c := a.call(ctx, request{req.Config, req.Plan, req.State, resp.Private}, diags)
	switch {
	case a.value(ctx, resp.State, diags).ValueString() == c.Planned || c.IsSame():
		c.Applied(&remote)
		c.finish(ctx, resp.Private)
		if a.WriteOnly {
			diags.Append(resp.State.SetAttribute(ctx, a.pendingPath(), types.BoolNull())...)
		}
	case !diags.HasError():
		diags.AddError(misuseSummary, "Updated was called before resp.State held the planned value of "+a.Name+".")
	}
}

const misuseSummary = "Bug in the provider"

func (a Attribute) shared() lifecycle.Attribute {
	return lifecycle.Attribute{
		Name: a.Name, Rules: a.Rules, PerResource: a.PerResource, Visible: a.Visible, AllowEmpty: a.AllowEmpty,
		Warn: a.Warn, Parse: a.Parse, Rewrite: a.Rewrite, HasComputed: a.WriteOnly,
	}
}

// source is a tfsdk.Config, Plan or State.
type source interface {
	GetAttribute(ctx context.Context, p path.Path, target any) diag.Diagnostics
}

// privateState is the Framework's private state, whose type is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// request is any of the Framework's. Create's has no state, and Read's no configuration or plan.
type request struct {
	config  tfsdk.Config
	plan    tfsdk.Plan
	state   tfsdk.State
	private privateState
}

// call is the attribute in one request.
type call struct {
	*lifecycle.Call
	priorRecord string
	diags       *diag.Diagnostics
}

func (a Attribute) call(ctx context.Context, req request, diags *diag.Diagnostics) call {
	c := &lifecycle.Call{Attribute: a.shared(), IsNew: req.state.Raw.IsNull()}
	if !c.IsNew { // A replacement is planned with the old machine's private state.
		record, more := req.private.GetKey(ctx, a.Name+lifecycle.RecordSuffix)
		diags.Append(more...)
		c.Stored, c.Record = a.value(ctx, req.state, diags).ValueString(), string(record)
	}
	if req.plan.Schema != nil {
		planned := a.value(ctx, req.plan, diags)
		c.Planned, c.IsUnknown = planned.ValueString(), planned.IsUnknown()
	}
	if req.plan.Schema != nil && a.WriteOnly { // No plan has the write-only argument.
		text, version := stringAt(ctx, req.config, a.Name+lifecycle.SecretsSuffix, diags), stringAt(ctx, req.plan, a.Name+lifecycle.VersionSuffix, diags)
		c.Secrets = secrets.Argument{Text: text.ValueString(), Version: version.ValueString(), IsUnknown: text.IsUnknown() || version.IsUnknown()}
	}
	return call{c, c.Record, diags}
}

func (a Attribute) value(ctx context.Context, from source, diags *diag.Diagnostics) types.String {
	return stringAt(ctx, from, a.Name, diags)
}

func stringAt(ctx context.Context, from source, name string, diags *diag.Diagnostics) (value types.String) {
	diags.Append(from.GetAttribute(ctx, path.Root(name), &value)...)
	return value
}

// finish is report that also stores the record, if it has changed.
func (c call) finish(ctx context.Context, private privateState) bool {
	if c.Record != c.priorRecord {
		c.diags.Append(private.SetKey(ctx, c.Name+lifecycle.RecordSuffix, []byte(c.Record))...)
	}
	return c.report()
}

// report adds what the call has found, and reports whether the response is free of errors. It gives
// no attribute path, because Terraform would quote that line of the configuration, secrets and all.
func (c call) report() bool {
	for _, w := range c.Found {
		c.diags.AddWarning(w.Summary, w.Detail)
	}
	if c.Err != nil {
		c.diags.AddError("Cannot manage "+c.Name, c.Err.Error())
	}
	return !c.diags.HasError()
}
