package sdkattr

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// CPUBlock is a typed block through which the user owns some fields of a guest's
// CPU. Do not read it with d.Get, which cannot tell unset from zero.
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
	// PlatformFor chooses the platform for each resource, as [Attribute.RulesFor] does.
	// Platform and Fields still give the schema, and should allow all that any has.
	PlatformFor func(ctx context.Context, d *schema.ResourceDiff, meta any) (cpu.Platform, error)
}

// With returns the block on one resource's platform, for Create, Read and Update.
func (b CPUBlock) With(platform cpu.Platform) CPUBlock {
	b.Fields, b.Platform, b.PlatformFor = b.shared().Fields, platform, nil
	return b
}

// Wrap returns a copy of resource that has the block, in which another spelling of a value
// makes no diff. Beside it goes <Name>_all, whose member "remote" is the whole CPU.
func (b CPUBlock) Wrap(resource *schema.Resource) *schema.Resource {
	// A JSON attribute may be sent before Update plans the block.
	refuseOverlap := func(_ context.Context, d *schema.ResourceData, _ any) error {
		if b.PlatformFor != nil || !isApplying(d) {
			return nil
		}
		c := b.applying(d)
		c.RefuseOverlap()
		return c.Err
	}
	return wrapResource(resource, b.schemas, b.review, refuseOverlap)
}

func (b CPUBlock) schemas() map[string]*schema.Schema {
	c, members := b.shared(), map[string]*schema.Schema{}
	for _, field := range c.Fields {
		attribute := c.Attribute(field)
		s := optionalSchema(attribute.Zero, attribute.Description)
		s.DiffSuppressFunc = b.suppressor(field)
		s.ValidateDiagFunc = func(known any, _ cty.Path) diag.Diagnostics {
			check := b.shared()
			check.ValidateField(field, known)
			return diagnostics(check.Found, nil)
		}
		members[string(field)] = s
	}
	block := blockSchema(members, cmp.Or(b.Description, cpublock.Description))
	return map[string]*schema.Schema{c.Name: block, c.RecordName(): recordSchema(c.Name)}
}

// suppressor hides a respelling, and the stored value of a field that is not
// the user's. An error hides nothing, and review reports it.
func (b CPUBlock) suppressor(field cpu.Field) schema.SchemaDiffSuppressFunc {
	return func(key, before, after string, d *schema.ResourceData) bool {
		if field == cpu.FieldPins { // The SDK asks once for each pin, so judging them all would take quadratic time.
			return !strings.HasSuffix(key, "%") && sameCPUList(before, after)
		}
		switch c := b.open(d); {
		case c.Err != nil || c.Config == nil:
			return false
		case c.Config.Has(field):
			return c.Config.SameField(field, c.State)
		default:
			return !c.Owned.Has(field)
		}
	}
}

func sameCPUList(a, b string) bool {
	x, errA := cpu.ParseSet(a)
	y, errB := cpu.ParseSet(b)
	return errA == nil && errB == nil && x.Equal(y)
}

func (b CPUBlock) review(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	c := b.planning(d)
	if c.Err != nil || c.Config.Same(c.Owned) {
		c.WarnOfOverlap()
		return report(ctx, &c.Call)
	}
	// This alone plans the update when the change is between unset and zero.
	c.Fail(d.SetNewComputed(c.RecordName()))
	if b.PlatformFor != nil && !c.Choose(b.PlatformFor(ctx, d, meta)) {
		return report(ctx, &c.Call)
	}
	c.WarnOfOverlap()
	c.Validate()
	for _, path := range c.Review() {
		field, _, _ := strings.Cut(path[1:], "/")
		key := c.Name + ".0." + field
		if !d.HasChange(key) {
			key = c.RecordName()
		}
		c.Fail(d.ForceNew(key))
	}
	return report(ctx, &c.Call)
}

// plannedJoin adds the block's planned change to an attribute's plan.
func (b CPUBlock) plannedJoin(ctx context.Context, d *schema.ResourceDiff, meta any) lifecycle.Join {
	return func(rules computeattr.Rules, plan computeattr.Plan) (computeattr.Plan, error) {
		c := b.planning(d)
		if b.PlatformFor != nil && !c.Choose(b.PlatformFor(ctx, d, meta)) {
			return plan, c.Err
		}
		return c.JoinTo(rules, plan)
	}
}

// CheckHost returns a CustomizeDiff function that runs [nodeinfo.Info.Check] on the block. It calls host only
// if the resource changes and the block sets something. If the host is not known yet, return the zero Info.
func (b CPUBlock) CheckHost(host func(context.Context, *schema.ResourceDiff, any) (nodeinfo.Info, error)) schema.CustomizeDiffFunc {
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		c := b.planning(d)
		if changes := !c.Config.Same(c.Owned) || len(d.GetChangedKeysPrefix("")) > 0; changes {
			c.CheckHost(func() (nodeinfo.Info, error) { return host(ctx, d, meta) })
		}
		return report(ctx, &c.Call)
	}
}

// Initial returns the validated Spec that Create should encode and send.
func (b CPUBlock) Initial(d *schema.ResourceData) (cpu.Spec, error) {
	c := b.applying(d)
	spec := c.Initial()
	return spec, assumeApplied(d, c)
}

// Plan is [Attribute.Plan] for the block. The plan comes from [cpu.Platform.Diff].
func (b CPUBlock) Plan(d *schema.ResourceData, remote cpu.Spec) (computeattr.Plan, error) {
	forgetBegun(d, &b.shared().Call)
	c := b.applying(d)
	c.RefuseOverlap()
	plan := c.Update(remote)
	noteBegun(d, &c.Call)
	return plan, assumeApplied(d, c)
}

// assumeApplied records that the fields are the user's, in case no read follows.
func assumeApplied(d *schema.ResourceData, c *cpublock.Block) error {
	c.Applied(nil)
	return storeRecord(d, &c.Call)
}

// Refresh is [Attribute.Refresh] for the block.
func (b CPUBlock) Refresh(d *schema.ResourceData, remote cpu.Spec) diag.Diagnostics {
	return storeCPU(d, b.reading(d), remote)
}

func storeCPU(d *schema.ResourceData, c *cpublock.Block, remote cpu.Spec) diag.Diagnostics {
	if isApplying(d) {
		c.Applied(&remote)
	} else {
		c.Refresh(remote)
	}
	if block := c.PaddedState(remote); c.Err == nil && !isPromised(d, &c.Call) {
		c.Fail(d.Set(c.Name, block))
	}
	return diagnostics(c.Found, storeRecord(d, &c.Call))
}

func (b CPUBlock) shared() *cpublock.Block {
	return cpublock.New(lifecycle.Call{Name: b.Name, AllowEmpty: b.AllowEmpty}, b.Platform, b.Fields)
}

// open reads the block from the raw values, since only they tell unset from zero.
func (b CPUBlock) open(d resourceReader) *cpublock.Block {
	c, state, config := b.shared(), d.GetRawState(), d.GetRawConfig()
	if loadRecord(d, &c.Call); c.Err == nil {
		c.IsNew = state.IsNull() && !config.IsNull() // An importer has no state either.
		c.Load()
		c.State, c.Config = blockValues(c, state), blockValues(c, config)
	}
	return c
}

// planning opens the block in a CustomizeDiff function.
func (b CPUBlock) planning(d *schema.ResourceDiff) *cpublock.Block {
	c := b.open(d)
	c.Unpad()
	c.Attributes = jsonAttributes(d.GetRawConfig())
	return c
}

// reading opens the block in Read, by itself or at the end of an apply.
func (b CPUBlock) reading(d *schema.ResourceData) *cpublock.Block {
	c := b.open(d)
	switch {
	case b.PlatformFor != nil:
		c.Fail(lifecycle.ErrNotChosen)
	case c.Err != nil || !isApplying(d):
	case isPromised(d, &c.Call):
		c.Config = c.Owned
	default:
		c.Approve(blockValues(c, d.GetRawPlan()))
	}
	return c
}

// applying opens the block in Create or Update.
func (b CPUBlock) applying(d *schema.ResourceData) *cpublock.Block {
	c := b.reading(d)
	if c.Attributes = jsonAttributes(d.GetRawPlan()); !isApplying(d) {
		c.Fail(errors.New("there is no plan to read; test Create and Update through Terraform or schema.NewGRPCProviderServer"))
	}
	return c
}

func blockValues(c *cpublock.Block, resource cty.Value) cpublock.Values {
	return c.Values(plainValue(rawBlock(resource, c.Name)))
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

// jsonAttributes returns the documents of a resource's JSON attributes, as far as they are known.
func jsonAttributes(resource cty.Value) map[string]computeattr.Blob {
	documents := map[string]computeattr.Blob{}
	for name, typ := range resource.Type().AttributeTypes() {
		if typ == cty.String && resource.Type().HasAttribute(name+lifecycle.RecordSuffix) {
			documents[name], _ = computeattr.Parse([]byte(rawText(rawAttribute(resource, name)))) // It reports its own faults.
		}
	}
	return documents
}
