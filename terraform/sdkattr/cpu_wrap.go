package sdkattr

import (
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
	"github.com/computekit/computekit/terraform/internal/lifecycle"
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
		prior, config, err := b.configured(d)
		nothingChanges := config.Same(prior.Values) && len(d.GetChangedKeysPrefix("")) == 0
		if err != nil || nothingChanges {
			return err
		}
		found, err := b.shared().CheckHost(prior, config, func() (nodeinfo.Info, error) { return host(ctx, d, meta) })
		if err != nil {
			return err
		}
		return b.report(ctx, found)
	}
}

func (b CPUBlock) schemas() map[string]*schema.Schema {
	block := b.shared().Shape()
	members := map[string]*schema.Schema{}
	for _, member := range block.Members {
		s := shapeSchema(member, false)
		s.ValidateDiagFunc = b.validator(cpu.Field(member.Name))
		s.DiffSuppressFunc = b.suppressor(cpu.Field(member.Name))
		members[member.Name] = s
	}
	list := &schema.Schema{
		Type:        schema.TypeList,
		Optional:    true,
		MaxItems:    1,
		Description: block.Description,
		Elem:        &schema.Resource{Schema: members},
	}
	return map[string]*schema.Schema{block.Name: list, b.shared().RecordName(): recordSchema(block.Name, "CPU")}
}

// validator checks a field by itself. The SDK calls it only with a known value
// of the field's type.
func (b CPUBlock) validator(field cpu.Field) schema.SchemaValidateDiagFunc {
	return func(plain any, path cty.Path) diag.Diagnostics {
		config, err := b.shared().FromPlain(map[string]any{string(field): plain})
		return at(path, diagnostics(b.shared().ValidateField(field, config), err))
	}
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
		prior, state, errState := b.prior(d)
		config, errConfig := b.expand(d.GetRawConfig())
		if errState != nil || errConfig != nil || config == nil {
			return false
		}
		if _, set := config[field]; !set {
			return !prior.Owns(field)
		}
		return config.SameField(field, state)
	}
}

func sameCPUList(a, b string) bool {
	x, errA := cpu.ParseSet(a)
	y, errB := cpu.ParseSet(b)
	return errA == nil && errB == nil && x.Equal(y)
}

// configured returns the configuration that is being planned.
func (b CPUBlock) configured(d *schema.ResourceDiff) (cpublock.Record, cpublock.Values, error) {
	prior, state, err := b.prior(d)
	if err != nil {
		return prior, nil, err
	}
	config, err := b.expand(d.GetRawConfig())
	return prior, cpublock.Unpad(config, state, prior), err
}

func (b CPUBlock) customizeDiff(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	prior, config, err := b.configured(d)
	if err != nil || config.Same(prior.Values) {
		b.warnOfOverlap(ctx, d, config)
		return err
	}
	// This alone plans the update when the change is between unset and zero.
	if err := d.SetNewComputed(b.shared().RecordName()); err != nil {
		return err
	}
	if b.PlatformFor != nil {
		platform, chosen, err := choose(ctx, d, meta, b.shared().Key(), b.PlatformFor)
		if !chosen {
			return err
		}
		b = b.With(platform)
	}
	b.warnOfOverlap(ctx, d, config)
	if err := b.report(ctx, b.shared().Validate(config)); err != nil {
		return err
	}
	review, err := b.shared().AfterAttributes(siblings(d.GetRawConfig())).Review(prior, config)
	if err != nil {
		return err
	}
	for _, path := range review.Replace {
		field, _, _ := strings.Cut(path[1:], "/")
		key := fmt.Sprintf("%s.0.%s", b.shared().Key(), field)
		if !d.HasChange(key) {
			key = b.shared().RecordName()
		}
		if err := d.ForceNew(key); err != nil {
			return err
		}
	}
	return b.report(ctx, review.Warnings)
}

func (b CPUBlock) warnOfOverlap(ctx context.Context, d *schema.ResourceDiff, config cpublock.Values) {
	warnings, _ := b.shared().Overlap(config, siblings(d.GetRawConfig())) // An error here would block a destroy.
	warn(ctx, warnings...)
}

// report gives the warnings, and returns the errors as one, at the field of the first.
func (b CPUBlock) report(ctx context.Context, found []lifecycle.Diagnostic) error {
	var faults []error
	path := cty.GetAttrPath(b.shared().Key()).IndexInt(0)
	for _, each := range found {
		if !each.IsError {
			warn(ctx, each)
			continue
		}
		if faults == nil && each.Field != "" {
			path = path.GetAttr(each.Field)
		}
		faults = append(faults, fmt.Errorf("%s: %s", each.Summary, each.Detail))
	}
	if faults == nil {
		return nil
	}
	return path.NewError(errors.Join(faults...))
}
