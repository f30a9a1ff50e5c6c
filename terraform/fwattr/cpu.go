package fwattr

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/attr"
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

// With returns the block on one resource's platform, with the same attributes.
// If PerResource is set, make the calls of Create, Read and Update on the result.
func (b CPUBlock) With(platform cpu.Platform) CPUBlock {
	b.Fields, b.Platform, b.PerResource = b.shared().Chosen(), platform, false
	return b
}

// Initial returns the validated Spec that Create should encode and send. It
// reports false if resp has an error, an earlier one too.
func (b CPUBlock) Initial(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) (cpu.Spec, bool) {
	c := b.call(ctx, request{plan: req.Plan}, &resp.Diagnostics)
	spec := c.Initial()
	return spec, reportCPU(c, &resp.Diagnostics)
}

// Created records that the planned fields are the user's, along with a read of
// the new CPU, which is their echo: see [cpu.Platform.Diff]. Store the planned
// block in the state unchanged.
func (b CPUBlock) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote cpu.Spec) {
	c := b.call(ctx, request{plan: req.Plan}, &resp.Diagnostics)
	c.Applied(&remote)
	storeCPU(ctx, c, resp.Private, &resp.Diagnostics)
}

// Refresh returns the block that Read should store, given what it got from the server.
func (b CPUBlock) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, remote cpu.Spec) types.Object {
	return b.refresh(ctx, b.call(ctx, request{state: req.State, private: req.Private}, &resp.Diagnostics), resp, remote)
}

func (b CPUBlock) refresh(ctx context.Context, c *cpublock.Call, resp *resource.ReadResponse, remote cpu.Spec) types.Object {
	c.Refresh(remote)
	blockType := b.Schema().Type()
	text, textErr := json.Marshal(c.State)
	raw, rawErr := tfprotov5.DynamicValue{JSON: text}.Unmarshal(blockType.TerraformType(ctx))
	value, err := blockType.ValueFromTerraform(ctx, raw)
	c.Fail(cmp.Or(textErr, rawErr, err))
	storeCPU(ctx, c, resp.Private, &resp.Diagnostics)
	object, _ := value.(types.Object) // It is one unless there was an error.
	return object
}

// Plan returns what Update should do, given a fresh read of the CPU. It comes
// from [cpu.Platform.Diff], and is empty when only other attributes change. It
// reports false if resp has an error, an earlier one too.
//
// It is an error if the platform refuses the change, or if it needs a new machine,
// which Terraform did not plan because it had an older read.
func (b CPUBlock) Plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote cpu.Spec) (computeattr.Plan, bool) {
	c := b.updating(ctx, req, resp)
	c.RefuseOverlap()
	plan := c.Plan(remote)
	return plan, reportCPU(c, &resp.Diagnostics) && begin(ctx, resp, c.RecordName(), c.Record.String())
}

// Updated is [CPUBlock.Created] for Update. Call it last, once the update has
// succeeded and resp.State holds the planned block. After a failure leave the
// state alone and do not call it, so that the change is planned again.
func (b CPUBlock) Updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote cpu.Spec) {
	b.updated(ctx, b.updating(ctx, req, resp), req, resp, &remote)
}

func (b CPUBlock) updated(ctx context.Context, c *cpublock.Call, req resource.UpdateRequest, resp *resource.UpdateResponse, remote *cpu.Spec) {
	diags := &resp.Diagnostics
	planned := b.values(ctx, req.Plan, diags)
	switch unchanged := planned.Same(c.State); {
	case unchanged && !c.Record.KnowsOwned: // Under ignore_changes, an inherited block is not the user's.
		reportCPU(c, diags)
	case unchanged || planned.Same(b.values(ctx, resp.State, diags)):
		c.Applied(remote)
		storeCPU(ctx, c, resp.Private, diags)
	case reportCPU(c, diags):
		diags.AddError(misuseSummary, "Updated was called before resp.State held the planned value of "+c.Key()+".")
	}
}

// ModifyPlan is [Attribute.ModifyPlan] for a PerResource block.
func (b CPUBlock) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, choose func(context.Context) (cpu.Platform, error)) {
	if req.Plan.Raw.IsNull() {
		return
	}
	c := b.open(ctx, request{req.Config, req.Plan, req.State, req.Private}, &resp.Diagnostics)
	if c.Config.Same(c.State) {
		return
	}
	if platform, err := choose(ctx); err != nil {
		c.Found, c.Err = lifecycle.WithoutRules(c.Key(), err, req.Config.Raw.IsFullyKnown(), req.State.Raw.IsNull())
	} else {
		c.Block = b.With(platform).shared()
		c.Note(c.Validate(c.Config)...)
		if c.WarnOfOverlap(); needsNewMachine(c) {
			resp.RequiresReplace.Append(b.path())
		}
	}
	reportCPU(c, &resp.Diagnostics)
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
	c := b.open(ctx, request{req.Config, req.Plan, req.State, req.Private}, &resp.Diagnostics)
	if !resp.Diagnostics.HasError() {
		c.CheckHost(func() (nodeinfo.Info, error) { return host(ctx) })
	}
	reportCPU(c, &resp.Diagnostics)
}

func (b CPUBlock) shared() cpublock.Block {
	return cpublock.Block{Name: b.Name, Platform: b.Platform, Fields: b.Fields, AllowEmpty: b.AllowEmpty}
}

func (b CPUBlock) path() path.Path { return path.Root(b.shared().Key()) }

// open reads as much of the block as a request has.
func (b CPUBlock) open(ctx context.Context, req request, diags *diag.Diagnostics) *cpublock.Call {
	c := b.shared().Start()
	if !req.state.Raw.IsNull() { // A replacement is planned with the old machine's private state.
		record, more := req.private.GetKey(ctx, c.RecordName())
		diags.Append(more...)
		c.Load(string(record))
		c.State = b.values(ctx, req.state, diags)
	}
	if req.plan.Schema != nil {
		c.Config, c.Attributes = b.values(ctx, req.plan, diags), siblings(ctx, req.plan, diags)
	}
	return c
}

// call is open for Create, Read and Update, where the platform must have been chosen.
func (b CPUBlock) call(ctx context.Context, req request, diags *diag.Diagnostics) *cpublock.Call {
	c := b.open(ctx, req, diags)
	if b.PerResource {
		c.Fail(lifecycle.ErrNotChosen)
	}
	return c
}

// updating takes the record from the response, where Plan leaves the one with which the update began.
func (b CPUBlock) updating(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) *cpublock.Call {
	c := b.call(ctx, request{plan: req.Plan, state: req.State, private: cmp.Or(resp.Private, req.Private)}, &resp.Diagnostics)
	c.KeepUsersFields(b.values(ctx, req.Config, &resp.Diagnostics))
	return c
}

func (b CPUBlock) values(ctx context.Context, from source, diags *diag.Diagnostics) cpublock.Values {
	var object types.Object
	diags.Append(from.GetAttribute(ctx, b.path(), &object)...)
	return b.shared().Values(plainValue(object))
}

func plainValue(value attr.Value) any {
	if value.IsUnknown() {
		return cpublock.Unknown{}
	}
	if value.IsNull() {
		return nil
	}
	var members map[string]attr.Value
	switch value := value.(type) {
	case types.String:
		return value.ValueString()
	case types.Bool:
		return value.ValueBool()
	case types.Int64:
		return value.ValueInt64()
	case types.Float64:
		return value.ValueFloat64()
	case types.Map:
		members = value.Elements()
	case types.Object:
		members = value.Attributes()
	}
	plain := map[string]any{}
	for name, member := range members {
		plain[name] = plainValue(member)
	}
	return plain
}

func storeCPU(ctx context.Context, c *cpublock.Call, private privateState, diags *diag.Diagnostics) {
	if reportCPU(c, diags); c.Err == nil {
		diags.Append(private.SetKey(ctx, c.RecordName(), []byte(c.Record.String()))...)
	}
}

// reportCPU adds what a call has found. It reports false if diags has an error, an earlier one too.
func reportCPU(c *cpublock.Call, diags *diag.Diagnostics) bool {
	for _, each := range c.Found {
		at := path.Root(c.Key())
		if each.Field != "" {
			at = at.AtName(each.Field)
		}
		if each.IsError {
			diags.AddAttributeError(at, each.Summary, each.Detail)
		} else {
			diags.AddAttributeWarning(at, each.Summary, each.Detail)
		}
	}
	if c.Err != nil {
		diags.AddAttributeError(path.Root(c.Key()), "Cannot manage "+c.Key(), c.Err.Error())
	}
	return !diags.HasError()
}
