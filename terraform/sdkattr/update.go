package sdkattr

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// updateGuard runs before Update, and can fail it. It may be nil.
type updateGuard func(*schema.ResourceData) error

func (g updateGuard) check(d *schema.ResourceData) error {
	if g == nil {
		return nil
	}
	return g(d)
}

func (g updateGuard) wrap(update schema.UpdateContextFunc) schema.UpdateContextFunc {
	if update == nil {
		return nil
	}
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		diags := diag.FromErr(g.check(d))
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
	if lifecycle.IsUnfinished(record) {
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
