package sdkattr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

// Wrap returns a copy of resource that has the block. It adds:
//
//   - The block's schema, in which two spellings of a value make no diff.
//   - The record <Name>_all, Computed and Sensitive. It says which fields the
//     user set, which the SDK's state cannot, and keeps the whole CPU under the
//     key "remote".
//   - A CustomizeDiff, ahead of the resource's own. It validates the fields
//     together, plans a replacement when a change needs one, and gives the
//     warnings that [WithWarnings] prints. An unknown value is planned as an update.
//   - The prior state whenever Update fails, so that the change is planned again.
func (b CPUBlock) Wrap(resource *schema.Resource) *schema.Resource {
	return wrapResource(resource, b.schemas, b.customizeDiff, b.refuseOverlap)
}

// refuseOverlap runs before Update, since a JSON attribute may be sent before the block is planned.
func (b CPUBlock) refuseOverlap(_ context.Context, d *schema.ResourceData, _ any) error {
	if b.PlatformFor != nil || d.GetRawPlan().IsNull() {
		return nil
	}
	c := b.applying(d)
	c.RefuseOverlap()
	return c.Err
}

// CheckHost returns a CustomizeDiff function that runs [nodeinfo.Info.Check] on
// the block. An error finding fails the plan; the others are warnings, which
// [WithWarnings] prints. An unknown value is checked during the apply, before
// the resource is touched.
//
// It calls host only when the resource is created or changed and the block sets
// something. If host cannot say yet where the guest will run, it should return
// the zero Info, against which everything is unverified.
func (b CPUBlock) CheckHost(host func(ctx context.Context, d *schema.ResourceDiff, meta any) (nodeinfo.Info, error)) schema.CustomizeDiffFunc {
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		c := b.planning(d)
		if changes := !c.Config.Same(c.Owned) || len(d.GetChangedKeysPrefix("")) > 0; changes {
			c.CheckHost(func() (nodeinfo.Info, error) { return host(ctx, d, meta) })
		}
		return reportPlan(ctx, c)
	}
}

func (b CPUBlock) schemas() map[string]*schema.Schema {
	shared, members := b.shared(), map[string]*schema.Schema{}
	for _, field := range shared.Chosen() {
		attribute := shared.Attribute(field)
		s := optionalSchema(attribute.Zero, attribute.Description)
		s.DiffSuppressFunc = b.suppressor(field)
		s.ValidateDiagFunc = func(known any, path cty.Path) diag.Diagnostics {
			return at(path, diagnostics(shared.ValidateField(field, known), nil))
		}
		members[string(field)] = s
	}
	return map[string]*schema.Schema{
		shared.Key():        blockSchema(members, cmp.Or(b.Description, cpublock.Description)),
		shared.RecordName(): recordSchema(shared.Key(), "CPU"),
	}
}

func blockSchema(members map[string]*schema.Schema, description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: 1, Description: description, Elem: &schema.Resource{Schema: members}}
}

// optionalSchema returns the schema for values like this one. A list or a map holds strings.
func optionalSchema(like any, description string) *schema.Schema {
	s := &schema.Schema{Type: schema.TypeString, Optional: true, Description: description}
	switch like.(type) {
	case bool:
		s.Type = schema.TypeBool
	case int:
		s.Type = schema.TypeInt
	case float64:
		s.Type = schema.TypeFloat
	case []any:
		s.Type, s.Elem = schema.TypeList, &schema.Schema{Type: schema.TypeString}
	case map[string]any:
		s.Type, s.Elem = schema.TypeMap, &schema.Schema{Type: schema.TypeString}
	}
	return s
}

// suppressor hides a respelling, and the stored value of a field that is not
// the user's. An error hides nothing, and customizeDiff reports it.
func (b CPUBlock) suppressor(field cpu.Field) schema.SchemaDiffSuppressFunc {
	if field == cpu.FieldPins {
		// The SDK asks once for each pin, so judging them all would take quadratic time.
		return func(key, before, after string, _ *schema.ResourceData) bool {
			return !strings.HasSuffix(key, "%") && sameCPUList(before, after)
		}
	}
	return func(_, _, _ string, d *schema.ResourceData) bool {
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

// planning opens the block in a CustomizeDiff function.
func (b CPUBlock) planning(d *schema.ResourceDiff) *cpublock.Call {
	c := b.open(d)
	c.Unpad()
	c.Attributes = siblings(d.GetRawConfig())
	return c
}

func (b CPUBlock) customizeDiff(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	c := b.planning(d)
	if c.Err != nil || c.Config.Same(c.Owned) {
		c.WarnOfOverlap()
		return reportPlan(ctx, c)
	}
	// This alone plans the update when the change is between unset and zero.
	c.Fail(d.SetNewComputed(c.RecordName()))
	if b.PlatformFor != nil {
		platform, chosen, err := choose(ctx, d, meta, c.Key(), b.PlatformFor)
		if !chosen {
			return err
		}
		c.Block = b.With(platform).shared()
	}
	c.WarnOfOverlap()
	c.Note(c.Validate(c.Config)...)
	if err := reportPlan(ctx, c); err != nil {
		return err
	}
	for _, path := range c.Review() {
		field, _, _ := strings.Cut(path[1:], "/")
		key := c.Key() + ".0." + field
		if !d.HasChange(key) {
			key = c.RecordName()
		}
		c.Fail(d.ForceNew(key))
	}
	return reportPlan(ctx, c)
}

// reportPlan gives the warnings found so far, and returns the errors as one, at the field of the first.
func reportPlan(ctx context.Context, c *cpublock.Call) error {
	var faults []error
	path := cty.GetAttrPath(c.Key()).IndexInt(0)
	for _, each := range c.Found {
		if !each.IsError {
			warn(ctx, each)
			continue
		}
		if faults == nil && each.Field != "" {
			path = path.GetAttr(each.Field)
		}
		faults = append(faults, fmt.Errorf("%s: %s", each.Summary, each.Detail))
	}
	if c.Found = nil; faults == nil {
		return c.Err
	}
	return path.NewError(errors.Join(faults...))
}
