package sdkattr

import (
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// CPUBlock is a typed block through which the user owns some fields of a
// guest's CPU. An unset field is neither sent nor compared, zero and false are
// values, model = "" is a reset, and so is deleting a field or the block.
//
// Add it to a resource with [CPUBlock.Wrap]. Then call [CPUBlock.Initial] in
// Create, [CPUBlock.Refresh] in Read and [CPUBlock.Plan] in Update. Do not read
// it with d.Get, which cannot tell unset from zero.
//
// Import needs only [schema.ImportStatePassthroughContext]. An imported
// resource owns nothing until its first apply, which changes only what differs.
// The same goes for state that was written in any other way.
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
	// PlatformFor is for a platform that differs between resources. It chooses one
	// at plan time, as [Attribute.RulesFor] does; elsewhere, pass it to [CPUBlock.With].
	// Platform and Fields still give the schema, and should allow all that any has.
	PlatformFor func(ctx context.Context, d *schema.ResourceDiff, meta any) (cpu.Platform, error)
}

// With returns the block on one resource's platform, with the same attributes.
// If PlatformFor is set, call Initial, Plan and Refresh on the result.
func (b CPUBlock) With(platform cpu.Platform) CPUBlock {
	b.Fields, b.Platform, b.PlatformFor = b.shared().Chosen(), platform, nil
	return b
}

// Initial returns the validated Spec that Create should encode and send.
func (b CPUBlock) Initial(d *schema.ResourceData) (cpu.Spec, error) {
	c := b.applying(d)
	spec := c.Initial()
	return spec, assumeApplied(d, c)
}

// Plan returns what Update should do, given a fresh read of the CPU. It comes
// from [cpu.Platform.Diff], and is empty when only other attributes change.
//
// It is an error if the platform refuses the change, or if it needs a new machine,
// which Terraform did not plan because it had an older read.
func (b CPUBlock) Plan(d *schema.ResourceData, remote cpu.Spec) (computeattr.Plan, error) {
	c := b.applying(d)
	c.RefuseOverlap()
	plan := c.Plan(remote)
	return plan, beginUpdate(d, c)
}

// Refresh stores what Read got from the server. When Create or Update ends by
// calling Read, the fields keep their planned values, and the read is their echo:
// see [cpu.Platform.Diff].
func (b CPUBlock) Refresh(d *schema.ResourceData, remote cpu.Spec) diag.Diagnostics {
	return storeCPU(d, b.reading(d), remote)
}

func (b CPUBlock) shared() cpublock.Block {
	return cpublock.Block{Name: b.Name, Platform: b.Platform, Fields: b.Fields, AllowEmpty: b.AllowEmpty}
}

// open reads the block from the raw values, since only they tell unset from zero.
func (b CPUBlock) open(d resourceReader) *cpublock.Call {
	c, state, config := b.shared().Start(), d.GetRawState(), d.GetRawConfig()
	if !state.Type().HasAttribute(c.RecordName()) {
		c.Fail(errors.New("the resource lacks this block; pass the resource through CPUBlock.Wrap"))
		return c
	}
	// An importer has no state either, but its machine was not made here.
	if isNew := state.IsNull() && !config.IsNull(); !isNew {
		c.Load(rawText(rawAttribute(state, c.RecordName())))
	}
	c.State, c.Config = blockValues(c, state), blockValues(c, config)
	return c
}

// reading opens the block in Read, by itself or at the end of an apply.
func (b CPUBlock) reading(d *schema.ResourceData) *cpublock.Call {
	c := b.open(d)
	if b.PlatformFor != nil {
		c.Fail(lifecycle.ErrNotChosen)
	}
	switch plan := d.GetRawPlan(); {
	case c.Err != nil || plan.IsNull():
	case isPromised(d, c.RecordName()):
		c.Config = c.Owned
	default:
		c.Approve(blockValues(c, plan))
	}
	return c
}

// applying opens the block in Create or Update.
func (b CPUBlock) applying(d *schema.ResourceData) *cpublock.Call {
	c := b.reading(d)
	if d.GetRawPlan().IsNull() {
		c.Fail(errors.New("there is no plan to read; call Initial in Create and Plan in Update, " +
			"and test them through Terraform or schema.NewGRPCProviderServer"))
	}
	c.Attributes = siblings(d.GetRawPlan())
	return c
}

// beginUpdate notes the record to keep if the update fails.
func beginUpdate(d *schema.ResourceData, c *cpublock.Call) error {
	if c.Err != nil {
		return c.Err
	}
	noteBegun(d, c.RecordName(), c.Record.String())
	if isPromised(d, c.RecordName()) {
		return nil
	}
	return assumeApplied(d, c)
}

// assumeApplied records that the fields are the user's, in case no read follows.
func assumeApplied(d *schema.ResourceData, c *cpublock.Call) error {
	if c.Applied(nil); c.Err != nil {
		return c.Err
	}
	return d.Set(c.RecordName(), c.Record.String())
}

func storeCPU(d *schema.ResourceData, c *cpublock.Call, remote cpu.Spec) diag.Diagnostics {
	name, isApplying := c.RecordName(), !d.GetRawPlan().IsNull()
	if begun := begunRecord(d, name); isApplying && begun != "" {
		c.Load(begun)
	}
	if isApplying {
		c.Applied(&remote)
	} else {
		c.Refresh(remote)
	}
	var block []any
	if c.State != nil {
		block = []any{c.PaddedState(remote)}
	}
	switch {
	case c.Err != nil:
	case isApplying && isPromised(d, name):
		promised := rawText(rawAttribute(d.GetRawState(), name))
		c.Fail(d.Set(name, lifecycle.WithNewEcho(promised, c.Record.String())))
	default:
		c.Fail(errors.Join(d.Set(c.Key(), block), d.Set(name, c.Record.String())))
	}
	return diagnostics(c.Found, c.Err)
}

func blockValues(c *cpublock.Call, resource cty.Value) cpublock.Values {
	return c.Values(plainValue(rawBlock(resource, c.Key())))
}

func plainValue(value cty.Value) any {
	switch {
	case !value.IsKnown():
		return cpublock.Unknown{}
	case value.IsNull():
		return nil
	case value.Type() == cty.String:
		return value.AsString()
	case value.Type() == cty.Bool:
		return value.True()
	case value.Type() == cty.Number:
		nearest, _ := value.AsBigFloat().Float64()
		return nearest
	}
	members := map[string]any{}
	for name, member := range value.AsValueMap() {
		members[name] = plainValue(member)
	}
	return members
}
