package sdkattr

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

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
		return a.customizeDiff(ctx, d, meta, block)
	}
	wrapped := wrapResource(resource, a.schemas, review, nil)
	wrapped.CustomizeDiff = customdiff.Sequence(wrapped.CustomizeDiff, a.expectEcho)
	return wrapped
}

// wrapResource returns a copy of resource with more schema, a CustomizeDiff
// ahead of its own, and an Update that keeps the prior state when it fails.
func wrapResource(resource *schema.Resource, more func() map[string]*schema.Schema, first schema.CustomizeDiffFunc, guard updateGuard) *schema.Resource {
	extend := func(own map[string]*schema.Schema) map[string]*schema.Schema {
		all := map[string]*schema.Schema{}
		maps.Copy(all, own)
		maps.Copy(all, more())
		return all
	}
	wrapped := *resource
	if own := resource.SchemaFunc; own != nil {
		wrapped.SchemaFunc = func() map[string]*schema.Schema { return extend(own()) }
	} else {
		wrapped.Schema = extend(resource.Schema)
	}
	wrapped.CustomizeDiff = first
	if own := resource.CustomizeDiff; own != nil {
		wrapped.CustomizeDiff = customdiff.Sequence(first, own)
	}
	wrapped.UpdateContext = guard.wrap(resource.UpdateContext)
	wrapped.UpdateWithoutTimeout = guard.wrap(resource.UpdateWithoutTimeout)
	if update := resource.Update; update != nil { //nolint:staticcheck // Providers still use the deprecated form.
		wrapped.Update = func(d *schema.ResourceData, meta any) error { //nolint:staticcheck // As above.
			err := guard.check(d)
			if err == nil {
				err = update(d, meta)
			}
			if err != nil {
				return errors.Join(err, keepPrior(d))
			}
			return nil
		}
	}
	return &wrapped
}

func (a Attribute) schemas() map[string]*schema.Schema {
	attribute := &schema.Schema{
		Type:             schema.TypeString,
		Optional:         true,
		Sensitive:        a.shared().IsHidden(),
		Description:      a.Description,
		ValidateDiagFunc: a.validate,
		DiffSuppressFunc: func(_, prior, planned string, _ *schema.ResourceData) bool {
			// The SDK passes an unknown value as "", just like a null one.
			return planned != "" && a.shared().Same(prior, planned)
		},
	}
	all := map[string]*schema.Schema{a.Name: attribute, a.recordName(): recordSchema(a.Name, "document")}
	if shared := a.shared(); a.WriteOnly {
		// It has no validator, because Terraform would quote that line of the configuration.
		all[shared.SecretsName()] = &schema.Schema{
			Type: schema.TypeString, Optional: true, WriteOnly: true, Sensitive: true, Description: shared.SecretsDescription(),
			// The SDK would see a change at every plan, since the state has no value.
			DiffSuppressFunc: func(_, _, _ string, _ *schema.ResourceData) bool { return true },
		}
		all[shared.VersionName()] = &schema.Schema{Type: schema.TypeString, Optional: true, Description: shared.VersionDescription()}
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

func (a Attribute) validate(value any, path cty.Path) diag.Diagnostics {
	text, _ := value.(string) // The SDK has checked the type.
	return at(path, diagnostics(a.shared().Validate(text), nil))
}

func at(path cty.Path, diags diag.Diagnostics) diag.Diagnostics {
	for i := range diags {
		diags[i].AttributePath = path
	}
	return diags
}

func (a Attribute) customizeDiff(ctx context.Context, d *schema.ResourceDiff, meta any, block *CPUBlock) error {
	if !d.NewValueKnown(a.Name) {
		return d.SetNewComputed(a.recordName())
	}
	prior, config, err := a.values(d)
	if err != nil {
		return err
	}
	if a.RulesFor != nil && a.shared().NeedsRules(prior, config) {
		var isChosen bool
		if a.Rules, isChosen, err = choose(ctx, d, meta, a.Name, a.RulesFor); !isChosen {
			return cmp.Or(err, d.SetNewComputed(a.recordName()))
		}
	}
	shared := a.shared()
	if prior.IsNew = d.Id() == ""; block != nil {
		shared.Join = block.plannedJoin(ctx, d, meta)
	}
	review, err := shared.Review(prior, config)
	warn(ctx, review.Warnings...)
	if err != nil {
		return err
	}
	changed := a.Name
	if shared.Same(prior.Text, config.Text) {
		if changed = a.recordName(); !review.SecretsChange {
			return nil
		}
	}
	if err := d.SetNewComputed(a.recordName()); err != nil || len(review.Replace) == 0 {
		return err
	}
	return d.ForceNew(changed)
}

// expectEcho plans a new record for an update of other attributes, if the
// server is known to rewrite values: a rename can change what it makes of them.
func (a Attribute) expectEcho(_ context.Context, d *schema.ResourceDiff, _ any) error {
	prior, _, err := a.values(d)
	if err != nil || !lifecycle.IsRewritten(prior.Record) {
		return err
	}
	for _, key := range append(d.GetChangedKeysPrefix(""), d.UpdatedKeys()...) {
		name, _, _ := strings.Cut(key, ".")
		if d.HasChange(key) || !rawAttribute(d.GetRawConfig(), name).IsWhollyKnown() {
			return d.SetNewComputed(a.recordName())
		}
	}
	return nil
}
