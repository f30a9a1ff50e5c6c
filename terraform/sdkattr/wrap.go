package sdkattr

import (
	"context"
	"errors"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// updateGuard runs before Update, and can fail it.
type updateGuard func(ctx context.Context, d *schema.ResourceData, meta any) error

// wrapResource returns a copy of resource with more schema, a CustomizeDiff ahead of
// its own, and an Update that keeps the prior state when it fails. The guard may be nil.
func wrapResource(resource *schema.Resource, more func() map[string]*schema.Schema,
	first schema.CustomizeDiffFunc, guard updateGuard,
) *schema.Resource {
	resource = new(*resource) // The caller may store the result over its argument.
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

func recordSchema(name string) *schema.Schema {
	return &schema.Schema{
		Type:        schema.TypeString,
		Computed:    true,
		Sensitive:   true, // or a plan would print echoed secrets, and all of it as removed
		Description: "A JSON object whose `remote` member is the whole that `" + name + "` manages a part of, as last read.",
	}
}

func blockSchema(members map[string]*schema.Schema, description string) *schema.Schema {
	block := &schema.Resource{Schema: members}
	return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: 1, Description: description, Elem: block}
}

// optionalSchema returns the schema for values like this one. A list or a map holds strings.
func optionalSchema(like any, description string) *schema.Schema {
	s := &schema.Schema{Type: valueTypes[reflect.TypeOf(like).Kind()], Optional: true, Description: description}
	if s.Type == schema.TypeList || s.Type == schema.TypeMap {
		s.Elem = &schema.Schema{Type: schema.TypeString}
	}
	return s
}

var valueTypes = map[reflect.Kind]schema.ValueType{
	reflect.String:  schema.TypeString,
	reflect.Bool:    schema.TypeBool,
	reflect.Int:     schema.TypeInt,
	reflect.Int64:   schema.TypeFloat, // exact to 2^53, where int may stop at 2^31
	reflect.Float64: schema.TypeFloat,
	reflect.Slice:   schema.TypeList,
	reflect.Map:     schema.TypeMap,
}
