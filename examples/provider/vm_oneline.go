package main

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

// oneLineVM is example_vm_merged: the one-line style, whose state is the whole
// remote document. It suits a provider that stores that already. It cannot see
// a removed key, so a new provider should start from example_vm_sdk.
func oneLineVM() *schema.Resource {
	return sdkattr.OneLine{Name: "compute_attributes", Rules: vmRules, Visible: showAttributes}.Wrap(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"id":   sdkID,
			"name": {Type: schema.TypeString, Required: true},
		},
		CreateContext: createOneLineVM,
		ReadContext:   readOneLineVM,
		UpdateContext: updateOneLineVM,
		DeleteContext: deleteVM,
		Importer:      importByID,
	})
}

func createOneLineVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	initial, err := computeattr.Parse([]byte(d.Get("compute_attributes").(string)))
	if err != nil {
		return diag.FromErr(err)
	}
	id, err := foremanOf(meta).create(ctx, d.Get("name").(string), initial)
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(id)
	return readOneLineVM(ctx, d, meta)
}

func readOneLineVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	remote, err := readHost(ctx, d, meta)
	if err != nil {
		return readFailure(d, err)
	}
	return diag.FromErr(sdkattr.SetMerged(d, "compute_attributes", vmRules, remote))
}

func updateOneLineVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	changed := foremanHost{Name: d.Get("name").(string)}
	if d.HasChange("compute_attributes") {
		var err error
		if changed.Attributes, err = computeattr.Parse([]byte(d.Get("compute_attributes").(string))); err != nil {
			return diag.FromErr(err)
		}
	}
	if _, err := foremanOf(meta).host(ctx, http.MethodPut, d.Id(), changed); err != nil {
		return diag.FromErr(err)
	}
	return readOneLineVM(ctx, d, meta)
}
