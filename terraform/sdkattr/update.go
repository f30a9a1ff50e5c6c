package sdkattr

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// updateGuard runs before Update, and can fail it.
type updateGuard func(ctx context.Context, d *schema.ResourceData, meta any) error

// wrapResource returns a copy of resource with more schema, a CustomizeDiff ahead of
// its own, and an Update that keeps the prior state when it fails. The guard may be nil.
func wrapResource(resource *schema.Resource, more func() map[string]*schema.Schema, first schema.CustomizeDiffFunc, guard updateGuard) *schema.Resource {
	wrapped := *resource
	schemas := func() map[string]*schema.Schema {
		all := map[string]*schema.Schema{}
		maps.Copy(all, resource.SchemaMap())
		maps.Copy(all, more())
		return all
	}
	if resource.SchemaFunc != nil {
		wrapped.SchemaFunc = schemas
	} else {
		wrapped.Schema = schemas()
	}
	wrapped.CustomizeDiff = first
	if own := resource.CustomizeDiff; own != nil {
		wrapped.CustomizeDiff = customdiff.Sequence(first, own)
	}
	if guard == nil {
		guard = func(context.Context, *schema.ResourceData, any) error { return nil }
	}
	wrapped.UpdateContext = guard.wrap(resource.UpdateContext)
	wrapped.UpdateWithoutTimeout = guard.wrap(resource.UpdateWithoutTimeout)
	if update := resource.Update; update != nil { //nolint:staticcheck // Providers still use the deprecated form.
		wrapped.Update = func(d *schema.ResourceData, meta any) error { //nolint:staticcheck // As above.
			err := guard(context.Background(), d, meta)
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

func (guard updateGuard) wrap(update schema.UpdateContextFunc) schema.UpdateContextFunc {
	if update == nil {
		return nil
	}
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		diags := diag.FromErr(guard(ctx, d, meta))
		if !diags.HasError() {
			diags = update(ctx, d, meta)
		}
		if diags.HasError() {
			diags = append(diags, diag.FromErr(keepPrior(d))...)
		}
		return diags
	}
}

// note keeps a text for the rest of this Update call. The connection info is the one
// part of d that is never stored.
func note(d *schema.ResourceData, key, text string) {
	notes := map[string]string{}
	maps.Copy(notes, d.ConnInfo())
	notes[key] = text
	d.SetConnInfo(notes)
}

// failurePrefix begins the key of each note that is a value to store if Update fails.
const failurePrefix = "if Update fails: "

// noteForFailure notes the value that an attribute has in the state if Update fails.
func noteForFailure(d *schema.ResourceData, name, text string) { note(d, failurePrefix+name, text) }

// noteBegun notes the record with which an update began.
func noteBegun(d *schema.ResourceData, recordName, record string) {
	note(d, recordName, record)
	if begun := lifecycle.Peek(record); begun.Unfinished() || begun.Secrets.IsUnsure() {
		noteForFailure(d, recordName, record)
	}
}

// begunRecord returns what noteBegun noted, or "".
func begunRecord(d *schema.ResourceData, recordName string) string { return d.ConnInfo()[recordName] }

// keepPrior makes a failed Update leave the prior state, and not the planned one,
// but for the values that say what may have been sent.
func keepPrior(d *schema.ResourceData) error {
	unfinished := map[string]string{}
	for key, text := range d.ConnInfo() {
		if name, ok := strings.CutPrefix(key, failurePrefix); ok {
			unfinished[name] = text
		}
	}
	if len(unfinished) == 0 || d.GetRawState().IsNull() {
		d.Partial(true)
		return nil
	}
	// Partial would drop those values too, so each attribute is put back by hand.
	d.Partial(false)
	var faults []error
	for key, stored := range d.GetRawState().AsValueMap() {
		prior, _ := d.GetChange(key)
		if record, ok := unfinished[key]; ok {
			prior = record
		}
		hasMoved := !stored.RawEquals(rawAttribute(d.GetRawPlan(), key)) || !reflect.DeepEqual(prior, d.Get(key))
		if prior != nil && hasMoved {
			faults = append(faults, d.Set(key, prior))
		}
	}
	return errors.Join(faults...)
}
