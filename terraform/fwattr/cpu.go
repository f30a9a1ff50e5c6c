package fwattr

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// CPUBlock is a typed block through which the user owns some fields of a
// guest's CPU. An unset field is neither sent nor compared, zero and false are
// values, model = "" is a reset, and so is deleting a field or the block.
//
// Put [CPUBlock.Schema] among the resource's blocks, and a [types.Object] in its
// model. Then call [CPUBlock.Initial] and [CPUBlock.Created] in Create,
// [CPUBlock.Refresh] in Read, and [CPUBlock.Plan] and [CPUBlock.Updated] in
// Update. Each adds its diagnostics to the response.
//
// Import needs only [resource.ImportStatePassthroughID]. An imported resource
// owns nothing until its first apply, which changes only what differs. The same
// goes for state that was written in any other way.
type CPUBlock struct {
	// Name is that of a top-level block. The default is "cpu".
	Name string
	// Platform gives the ranges, the defaults, and what each change needs.
	Platform cpu.Platform
	// Fields are the block's attributes. The default is all that Platform has.
	Fields []cpu.Field
	// Description is the block's documentation. There is a default.
	Description string
	// AllowEmpty says that an empty Spec is always a guest with every default. Otherwise
	// it may be a failed lookup: Refresh keeps the state, and Plan removes nothing.
	AllowEmpty bool
	// PerResource says that the platform differs between resources. Choose it in
	// [CPUBlock.ModifyPlan]; elsewhere, pass it to [CPUBlock.With]. Platform and
	// Fields still give the schema, and should allow all that any has.
	PerResource bool
}

// Initial returns the validated Spec that Create should encode and send. It
// reports false if resp has an error, an earlier one too.
func (b CPUBlock) Initial(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) (cpu.Spec, bool) {
	b.requirePlatform(&resp.Diagnostics)
	spec, err := b.shared().Initial(b.values(ctx, req.Plan, &resp.Diagnostics))
	b.report(&resp.Diagnostics, nil, err)
	return spec, !resp.Diagnostics.HasError()
}

// Created records that the planned fields are the user's, along with a read of
// the new CPU, which is their echo: see [cpu.Platform.Diff]. Store the planned
// block in the state unchanged.
func (b CPUBlock) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote cpu.Spec) {
	b.created(ctx, req, resp, &remote)
}

func (b CPUBlock) created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote *cpu.Spec) {
	b.applied(ctx, cpublock.NewMachine(), b.values(ctx, req.Plan, &resp.Diagnostics), remote, resp.Private, &resp.Diagnostics)
}

// Refresh returns the block that Read should store, given what it got from the server.
func (b CPUBlock) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, remote cpu.Spec) types.Object {
	b.requirePlatform(&resp.Diagnostics)
	state := b.values(ctx, req.State, &resp.Diagnostics)
	prior := b.record(ctx, req.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return b.object(ctx, state, &resp.Diagnostics)
	}
	projection, record, warnings, err := b.shared().Refresh(prior, state, remote)
	b.report(&resp.Diagnostics, warnings, err)
	if err != nil {
		return b.object(ctx, state, &resp.Diagnostics)
	}
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, b.shared().RecordName(), []byte(record))...)
	return b.object(ctx, projection, &resp.Diagnostics)
}

// Plan returns what Update should do, given a fresh read of the CPU. It comes
// from [cpu.Platform.Diff], and is empty when only other attributes change. It
// reports false if resp has an error, an earlier one too.
//
// It is an error if the platform refuses the change, or if it needs a new machine,
// which Terraform did not plan because it had an older read.
func (b CPUBlock) Plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote cpu.Spec) (computeattr.Plan, bool) {
	prior, approved := b.approved(ctx, req, &resp.Diagnostics)
	b.refuseOverlap(ctx, req.Plan, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return computeattr.Plan{}, false
	}
	plan, begun, err := b.shared().Plan(prior, approved, remote, slices.Collect(maps.Values(siblings(ctx, req.Plan, &resp.Diagnostics)))...)
	b.report(&resp.Diagnostics, nil, err)
	return plan, begin(ctx, resp, b.shared().RecordName(), begun.String())
}

// Updated is [CPUBlock.Created] for Update. Call it last, once the update has
// succeeded and resp.State holds the planned block. After a failure leave the
// state alone and do not call it, so that the change is planned again.
func (b CPUBlock) Updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote cpu.Spec) {
	b.updated(ctx, req, resp, &remote)
}

func (b CPUBlock) updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote *cpu.Spec) {
	req.Private = resp.Private // It has the record with which the update began.
	planned := b.values(ctx, req.Plan, &resp.Diagnostics)
	prior, approved := b.approved(ctx, req, &resp.Diagnostics)
	switch unchanged := planned.Same(b.values(ctx, req.State, &resp.Diagnostics)); {
	case unchanged && !prior.KnowsOwned: // Under ignore_changes, an inherited block is not the user's.
	case unchanged || planned.Same(b.values(ctx, resp.State, &resp.Diagnostics)):
		b.applied(ctx, prior, approved, remote, resp.Private, &resp.Diagnostics)
	case !resp.Diagnostics.HasError():
		resp.Diagnostics.AddError(misuseSummary, "Updated was called before resp.State held the planned value of "+b.shared().Key()+".")
	}
}

// CheckHost runs [nodeinfo.Info.Check] on the block; call it in ModifyPlan. An
// error finding fails the plan, and the others are warnings. An unknown value
// is checked during the apply, before the resource is touched.
//
// It calls host only when the resource is created or changed and the block sets
// something. If host cannot say yet where the guest will run, it should return
// the zero Info, against which everything is unverified.
func (b CPUBlock) CheckHost(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, host func(context.Context) (nodeinfo.Info, error)) {
	if req.Plan.Raw.IsNull() || req.Plan.Raw.Equal(req.State.Raw) {
		return
	}
	prior := b.record(ctx, req.Private, &resp.Diagnostics)
	planned := b.values(ctx, req.Plan, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	if req.State.Raw.IsNull() {
		prior = cpublock.NewMachine() // A replacement is planned with the old machine's private state.
	}
	found, err := b.shared().CheckHost(prior, planned, func() (nodeinfo.Info, error) { return host(ctx) })
	b.report(&resp.Diagnostics, found, err)
}

func (b CPUBlock) shared() cpublock.Block {
	return cpublock.Block{Name: b.Name, Platform: b.Platform, Fields: b.Fields, Description: b.Description, AllowEmpty: b.AllowEmpty}
}

func (b CPUBlock) requirePlatform(diags *diag.Diagnostics) {
	if b.PerResource {
		b.report(diags, nil, lifecycle.ErrNotChosen)
	}
}

func (b CPUBlock) path() path.Path { return path.Root(b.shared().Key()) }

func (b CPUBlock) values(ctx context.Context, from source, diags *diag.Diagnostics) cpublock.Values {
	var object types.Object
	diags.Append(from.GetAttribute(ctx, b.path(), &object)...)
	return b.expand(ctx, object, diags)
}

// approved returns the configuration that Update is to carry out.
func (b CPUBlock) approved(ctx context.Context, req resource.UpdateRequest, diags *diag.Diagnostics) (cpublock.Record, cpublock.Values) {
	b.requirePlatform(diags)
	prior := b.record(ctx, req.Private, diags)
	return prior, prior.UsersFields(b.values(ctx, req.Plan, diags), b.values(ctx, req.State, diags), b.values(ctx, req.Config, diags))
}

func (b CPUBlock) expand(ctx context.Context, object types.Object, diags *diag.Diagnostics) cpublock.Values {
	raw, err := object.ToTerraformValue(ctx)
	if err != nil {
		b.report(diags, nil, err)
		return nil
	}
	values, err := b.shared().Expand(raw)
	b.report(diags, nil, err)
	return values
}

func (b CPUBlock) object(ctx context.Context, values cpublock.Values, diags *diag.Diagnostics) types.Object {
	text, textErr := json.Marshal(values)
	raw, rawErr := tfprotov5.DynamicValue{JSON: text}.Unmarshal(b.shared().Shape().Type())
	value, err := shapeType(b.shared().Shape()).ValueFromTerraform(ctx, raw)
	b.report(diags, nil, cmp.Or(textErr, rawErr, err))
	object, _ := value.(types.Object) // It is one unless there was an error.
	return object
}

func (b CPUBlock) record(ctx context.Context, private privateState, diags *diag.Diagnostics) cpublock.Record {
	text, more := private.GetKey(ctx, b.shared().RecordName())
	diags.Append(more...)
	record, err := b.shared().Load(string(text))
	b.report(diags, nil, err)
	return record
}

func (b CPUBlock) applied(ctx context.Context, prior cpublock.Record, planned cpublock.Values, remote *cpu.Spec, private privateState, diags *diag.Diagnostics) {
	b.requirePlatform(diags)
	record, warnings, err := b.shared().Applied(prior, planned, remote)
	b.report(diags, warnings, err)
	if err != nil {
		return
	}
	diags.Append(private.SetKey(ctx, b.shared().RecordName(), []byte(record))...)
}

func (b CPUBlock) report(diags *diag.Diagnostics, found []lifecycle.Diagnostic, err error) {
	for _, each := range found {
		at := b.path()
		if each.Field != "" {
			at = at.AtName(each.Field)
		}
		if each.IsError {
			diags.AddAttributeError(at, each.Summary, each.Detail)
		} else {
			diags.AddAttributeWarning(at, each.Summary, each.Detail)
		}
	}
	if err != nil {
		diags.AddAttributeError(b.path(), "Cannot manage "+b.shared().Key(), err.Error())
	}
}
