package sdkattr

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// wrapResource returns a copy of resource with more schema, a CustomizeDiff
// ahead of its own, and d.Partial(true) whenever Update fails.
func wrapResource(resource *schema.Resource, extend func(map[string]*schema.Schema) map[string]*schema.Schema, first schema.CustomizeDiffFunc) *schema.Resource {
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
	wrapped.UpdateContext = partialOnError(resource.UpdateContext)
	wrapped.UpdateWithoutTimeout = partialOnError(resource.UpdateWithoutTimeout)
	if update := resource.Update; update != nil { //nolint:staticcheck // Providers still use the deprecated form.
		wrapped.Update = func(d *schema.ResourceData, meta any) error { //nolint:staticcheck // As above.
			err := update(d, meta)
			if err != nil {
				d.Partial(true)
			}
			return err
		}
	}
	return &wrapped
}
