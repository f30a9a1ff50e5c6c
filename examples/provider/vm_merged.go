package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

// mergedVM is example_vm_merged: the merged style, whose state is the whole
// remote document. It suits a provider that stores that already. It cannot see
// a removed key, so a new provider should start from example_vm_sdk.
func mergedVM() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"id":   {Type: schema.TypeString, Computed: true},
			"name": {Type: schema.TypeString, Required: true},
			"compute_attributes": {
				Type:        schema.TypeString,
				Optional:    true,
				Computed:    true,
				Sensitive:   !showAttributes,
				Description: attributesDescription,
			},
		},
		CustomizeDiff: sdkattr.CustomizeDiff("compute_attributes", vmRules),
		CreateContext: createMergedVM,
		ReadContext:   readMergedVM,
		UpdateContext: updateMergedVM,
		DeleteContext: deleteVM,
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func createMergedVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	config, err := computeattr.Parse([]byte(d.Get("compute_attributes").(string)))
	if err != nil {
		return diag.FromErr(err)
	}
	initial, err := vmRules.Initial(config)
	if err != nil {
		return diag.FromErr(err)
	}
	id, err := foremanOf(meta).create(ctx, d.Get("name").(string), initial)
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(id)
	return readMergedVM(ctx, d, meta)
}

func readMergedVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	remote, err := readHost(ctx, d, meta)
	if err != nil || d.Id() == "" {
		return diag.FromErr(err)
	}
	return diag.FromErr(sdkattr.SetMerged(d, "compute_attributes", vmRules, remote))
}

func updateMergedVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	d.Partial(true) // Or a failed update would store a password that the server never got.
	changed := host{Name: d.Get("name").(string)}
	if d.HasChange("compute_attributes") {
		merged, err := computeattr.Parse([]byte(d.Get("compute_attributes").(string)))
		if err != nil {
			return diag.FromErr(err)
		}
		changed.Attributes = &merged
	}
	if err := foremanOf(meta).put(ctx, d.Id(), changed); err != nil {
		return diag.FromErr(err)
	}
	d.Partial(false)
	return readMergedVM(ctx, d, meta)
}
