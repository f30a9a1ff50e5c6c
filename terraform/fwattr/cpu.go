package fwattr

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// CPUBlock is a typed block through which the user owns some fields of a guest's CPU.
// Put [CPUBlock.Schema] among the resource's blocks, and a [types.Object] in its model.
type CPUBlock struct {
	// Name is that of a top-level block. The default is "cpu".
	Name string
	// Platform gives the ranges, the defaults, and what each change needs.
	Platform cpu.Platform
	// Fields are the block's attributes. The default is all that Platform has.
	Fields []cpu.Field
	// Description is the block's documentation. There is a default.
	Description string
	// AllowEmpty says that an empty Spec is a guest with every default, and never a failed lookup.
	AllowEmpty bool
	// PerResource says that [CPUBlock.ModifyPlan] chooses the platform for each resource.
	// Platform and Fields still give the schema, and should allow all that any has.
	PerResource bool
}

// With returns the block on one resource's platform, for Create, Read and Update.
func (b CPUBlock) With(platform cpu.Platform) CPUBlock {
	b.Fields, b.Platform, b.PerResource = b.shared().Fields, platform, false
	return b
}

// Schema returns the block's schema, which goes under its name. Another spelling of a
// value makes no diff, and a change that needs a new machine plans a replacement.
func (b CPUBlock) Schema() schema.SingleNestedBlock {
	c, attributes := b.shared(), map[string]schema.Attribute{}
	for _, field := range c.Fields {
		name, a := string(field), c.Attribute(field)
		switch a.Zero.(type) {
		case string:
			attributes[name] = schema.StringAttribute{Optional: true, Description: a.Description}
		case bool:
			attributes[name] = schema.BoolAttribute{Optional: true, Description: a.Description}
		case int:
			attributes[name] = schema.Int64Attribute{Optional: true, Description: a.Description}
		case float64:
			attributes[name] = schema.Float64Attribute{Optional: true, Description: a.Description}
		default:
			attributes[name] = schema.MapAttribute{Optional: true, Description: a.Description, ElementType: types.StringType}
		}
	}
	return schema.SingleNestedBlock{
		Description:   cmp.Or(b.Description, cpublock.Description),
		Attributes:    attributes,
		Validators:    []validator.Object{cpuHooks{b}},
		PlanModifiers: []planmodifier.Object{cpuHooks{b}},
	}
}

// Initial returns the validated Spec that Create should encode and send.
func (b CPUBlock) Initial(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) (cpu.Spec, bool) {
	r := creating(ctx, req, resp)
	c := b.chosen(r)
	spec := c.Initial()
	return spec, r.finish(&c.Call)
}

// Created is [Attribute.Created] for the block.
func (b CPUBlock) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote cpu.Spec) {
	r := creating(ctx, req, resp)
	c := b.chosen(r)
	c.Applied(&remote)
	r.finish(&c.Call)
}

// Refresh returns the block that Read should store, given what it got from the server.
func (b CPUBlock) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, remote cpu.Spec) types.Object {
	r := reading(ctx, req, resp)
	c := b.chosen(r)
	c.Refresh(remote)
	return b.stored(r, c)
}

// stored finishes a refresh.
func (b CPUBlock) stored(r request, c *cpublock.Block) types.Object {
	value, err := valueOf(r.ctx, b.Schema().Type(), c.State)
	c.Fail(err)
	r.finish(&c.Call)
	object, _ := value.(types.Object) // It is one unless there was an error.
	return object
}

// Plan is [Attribute.Plan] for the block. The plan comes from [cpu.Platform.Diff].
func (b CPUBlock) Plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse,
	remote cpu.Spec) (plan computeattr.Plan, ok bool) {
	r := updating(ctx, req, resp)
	c := b.chosen(r)
	if c.RefuseOverlap(); !r.diags.HasError() {
		plan = c.Update(remote)
	}
	return plan, r.begin(&c.Call)
}

// Updated is [Attribute.Updated] for the block.
func (b CPUBlock) Updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote cpu.Spec) {
	r := updating(ctx, req, resp)
	r.cpuUpdated(b.chosen(r), resp.State, &remote)
}

func (r request) cpuUpdated(c *cpublock.Block, newState source, remote *cpu.Spec) {
	planned := r.values(c, r.plan)
	switch isUnchanged := planned.Same(c.State); {
	case isUnchanged && !c.Record.KnowsOwned: // Under ignore_changes, an inherited block is not the user's.
	case isUnchanged || planned.Same(r.values(c, newState)):
		c.Applied(remote)
	default:
		r.calledTooEarly(c.Name)
	}
	r.finish(&c.Call)
}

// ModifyPlan is [Attribute.ModifyPlan] for a PerResource block.
func (b CPUBlock) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
	choose func(context.Context) (cpu.Platform, error)) {
	if req.Plan.Raw.IsNull() {
		return
	}
	r := request{ctx, req.Config, req.Plan, req.State, req.Private, &resp.Diagnostics}
	c := b.open(r)
	if !c.Config.Same(c.State) && c.Choose(choose(ctx)) {
		c.Validate()
		if c.WarnOfOverlap(); needsNewMachine(c) {
			resp.RequiresReplace.Append(path.Root(c.Name))
		}
	}
	r.finish(&c.Call)
}

func needsNewMachine(c *cpublock.Block) bool {
	c.KeepUsersFields(nil) // While planning, ignore_changes has rewritten the configuration too.
	return len(c.Review()) > 0
}

// CheckHost runs [nodeinfo.Info.Check] on the block; call it in ModifyPlan. It calls host only if the
// resource changes and the block sets something. If the host is not known yet, return the zero Info.
func (b CPUBlock) CheckHost(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
	host func(context.Context) (nodeinfo.Info, error)) {
	if req.Plan.Raw.IsNull() || req.Plan.Raw.Equal(req.State.Raw) {
		return
	}
	r := request{ctx, req.Config, req.Plan, req.State, req.Private, &resp.Diagnostics}
	c := b.open(r)
	if !r.diags.HasError() {
		c.CheckHost(func() (nodeinfo.Info, error) { return host(ctx) })
	}
	r.finish(&c.Call)
}

func (b CPUBlock) shared() *cpublock.Block {
	return cpublock.New(lifecycle.Call{Name: b.Name, AllowEmpty: b.AllowEmpty}, b.Platform, b.Fields)
}

// open reads as much of the block as a request has.
func (b CPUBlock) open(r request) *cpublock.Block {
	c := b.shared()
	r.start(&c.Call)
	if c.Load(); !c.IsNew {
		c.State = r.values(c, r.state)
	}
	if r.plan.Schema != nil {
		c.Config, c.Attributes = r.values(c, r.plan), r.jsonAttributes()
	}
	return c
}

// chosen is open for Create, Read and Update, where the platform must have been chosen.
func (b CPUBlock) chosen(r request) *cpublock.Block {
	c := b.open(r)
	if b.PerResource {
		c.Fail(lifecycle.ErrNotChosen)
	}
	if isUpdate := !c.IsNew && r.plan.Schema != nil; isUpdate {
		c.KeepUsersFields(r.values(c, r.config))
	}
	return c
}

func (r request) values(c *cpublock.Block, from source) cpublock.Values {
	return c.Values(plainValue(get[types.Object](r, from, c.Name)))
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

// cpuBlocks opens the cpu blocks in the resource's schema.
func (r request) cpuBlocks() (blocks []*cpublock.Block) {
	for _, block := range r.plan.Schema.GetBlocks() {
		single, _ := block.(schema.SingleNestedBlock)
		for _, check := range single.Validators {
			if hooks, ok := check.(cpuHooks); ok {
				blocks = append(blocks, hooks.block.open(r))
			}
		}
	}
	return blocks
}

// jsonAttributes returns the documents of the resource's JSON attributes, as far as they are known.
func (r request) jsonAttributes() map[string]computeattr.Blob {
	documents := map[string]computeattr.Blob{}
	for name, attribute := range r.plan.Schema.GetAttributes() {
		text, _ := attribute.(schema.StringAttribute)
		for _, check := range text.Validators {
			if _, ok := check.(documentHooks); ok { // It reports its own faults.
				documents[name], _ = computeattr.Parse([]byte(get[types.String](r, r.plan, name).ValueString()))
			}
		}
	}
	return documents
}

// cpuHooks is the block's validator and plan modifier.
type cpuHooks struct{ block CPUBlock }

func (cpuHooks) Description(context.Context) string {
	return "The fields must describe a CPU that the platform can give."
}

func (h cpuHooks) MarkdownDescription(ctx context.Context) string { return h.Description(ctx) }

func (h cpuHooks) ValidateObject(_ context.Context, req validator.ObjectRequest, resp *validator.ObjectResponse) {
	c := h.block.shared()
	if !req.Path.Equal(path.Root(c.Name)) {
		resp.Diagnostics.AddError(misuse, fmt.Sprintf("The CPUBlock named %q is in the schema at %s.", c.Name, req.Path))
		return
	}
	c.Config = c.Values(plainValue(req.ConfigValue))
	c.Validate()
	request{diags: &resp.Diagnostics}.finish(&c.Call)
}

func (h cpuHooks) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	r := request{ctx, req.Config, req.Plan, req.State, req.Private, &resp.Diagnostics}
	c, members := h.block.open(r), req.PlanValue.Attributes()
	for name, stored := range req.StateValue.Attributes() {
		if c.MayKeepSpelling(cpu.Field(name)) {
			members[name] = stored
			resp.PlanValue = types.ObjectValueMust(req.PlanValue.AttributeTypes(ctx), members)
		}
	}
	if c.WarnOfOverlap(); !h.block.PerResource {
		resp.RequiresReplace = needsNewMachine(c)
	}
	r.finish(&c.Call)
}
