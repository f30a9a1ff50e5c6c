package sdkattr

import (
	"context"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Wrap returns a copy of resource that has the attribute. It adds:
//
//   - The attribute's schema: an Optional string that must hold a JSON object,
//     and whose formatting makes no diff.
//   - The record <Name>_all, Computed and Sensitive, which keeps the whole
//     remote document under the key "remote".
//   - With WriteOnly, the arguments <Name>_wo and <Name>_wo_version.
//   - A CustomizeDiff, ahead of the resource's own. It plans a replacement when
//     a change needs one, and gives the warnings that [WithWarnings] prints. An
//     unknown value is planned as an update.
//   - The prior state whenever Update fails, wherever it fails, with a record of
//     what may have been sent. Otherwise the SDK would store the planned value,
//     and a removal would be forgotten for good.
func (a Attribute) Wrap(resource *schema.Resource) *schema.Resource {
	return a.wrap(resource, nil)
}

// wrap is given the block with which the attribute shares its requests, if any.
func (a Attribute) wrap(resource *schema.Resource, block *CPUBlock) *schema.Resource {
	review := func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		return a.review(ctx, d, meta, block)
	}
	wrapped := wrapResource(resource, a.schemas, review, nil)
	wrapped.CustomizeDiff = customdiff.Sequence(wrapped.CustomizeDiff, a.expectEcho)
	return wrapped
}

func (a Attribute) schemas() map[string]*schema.Schema {
	attribute := &schema.Schema{
		Type:        schema.TypeString,
		Optional:    true,
		Sensitive:   a.shared().IsHidden(),
		Description: a.Description,
		ValidateDiagFunc: func(value any, path cty.Path) diag.Diagnostics {
			text, _ := value.(string) // The SDK has checked the type.
			return at(path, diagnostics(a.shared().Validate(text), nil))
		},
		DiffSuppressFunc: func(_, prior, planned string, _ *schema.ResourceData) bool {
			// The SDK passes an unknown value as "", just like a null one.
			return planned != "" && a.shared().Same(prior, planned)
		},
	}
	all := map[string]*schema.Schema{a.Name: attribute, a.recordName(): recordSchema(a.Name, "document")}
	if a.WriteOnly {
		argument, version := lifecycle.SecretsDescriptions(a.Name)
		// It has no validator, because Terraform would quote that line of the configuration.
		all[a.Name+lifecycle.SecretsSuffix] = &schema.Schema{
			Type: schema.TypeString, Optional: true, WriteOnly: true, Sensitive: true, Description: argument,
			// The SDK would see a change at every plan, since the state has no value.
			DiffSuppressFunc: func(_, _, _ string, _ *schema.ResourceData) bool { return true },
		}
		all[a.Name+lifecycle.VersionSuffix] = &schema.Schema{Type: schema.TypeString, Optional: true, Description: version}
	}
	return all
}

func recordSchema(name, whole string) *schema.Schema {
	return &schema.Schema{
		Type:        schema.TypeString,
		Computed:    true,
		Sensitive:   true, // or a plan would print echoed secrets, and all of it as removed
		Description: "A JSON object whose `remote` member is the whole " + whole + " that `" + name + "` manages a part of, as last read.",
	}
}

func at(path cty.Path, diags diag.Diagnostics) diag.Diagnostics {
	for i := range diags {
		diags[i].AttributePath = path
	}
	return diags
}

func (a Attribute) review(ctx context.Context, d *schema.ResourceDiff, meta any, block *CPUBlock) error {
	c := a.call(d)
	c.IsNew, c.IsUnknown = d.Id() == "", !d.NewValueKnown(a.Name)
	if block != nil {
		c.Join = block.plannedJoin(ctx, d, meta)
	}
	review := c.Review(func() (computeattr.Rules, error) { return a.RulesFor(ctx, d, meta) }, d.GetRawConfig().IsWhollyKnown())
	warn(ctx, c.Found...)
	changed := a.Name
	if c.IsSame() {
		changed = a.recordName()
	}
	if c.Err != nil || c.IsSame() && !review.IsPending {
		return c.Err
	}
	if err := d.SetNewComputed(a.recordName()); err != nil || len(review.Replace) == 0 {
		return err
	}
	return d.ForceNew(changed)
}

// choose asks the provider for one resource's rules or platform. It reports
// false if the plan must do without.
func choose[T any](ctx context.Context, d *schema.ResourceDiff, meta any, name string, ask func(context.Context, *schema.ResourceDiff, any) (T, error)) (T, bool, error) {
	chosen, cause := ask(ctx, d, meta)
	if cause == nil {
		return chosen, true, nil
	}
	warnings, err := lifecycle.WithoutRules(name, cause, d.GetRawConfig().IsWhollyKnown(), d.Id() == "")
	warn(ctx, warnings...)
	return chosen, false, err
}

// expectEcho plans a new record for an update of other attributes, if the
// server is known to rewrite values: a rename can change what it makes of them.
func (a Attribute) expectEcho(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if !lifecycle.Peek(a.call(d).Record).Rewritten {
		return nil
	}
	for _, key := range append(d.GetChangedKeysPrefix(""), d.UpdatedKeys()...) {
		name, _, _ := strings.Cut(key, ".")
		if d.HasChange(key) || !rawAttribute(d.GetRawConfig(), name).IsWhollyKnown() {
			return d.SetNewComputed(a.recordName())
		}
	}
	return nil
}
