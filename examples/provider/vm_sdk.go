package main

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

var sdkAttributes = sdkattr.Attribute{
	Name:        "compute_attributes",
	Description: attributesDescription,
	Visible:     showAttributes,
	WriteOnly:   true,
	// Each resource has its own forbid. Without that, set Rules instead.
	RulesFor: func(_ context.Context, d *schema.ResourceDiff, _ any) (computeattr.Rules, error) {
		forbidden, err := sdkPlannedForbidden(d)
		return vmRules.Forbid(forbidden...), err
	},
}

func sdkVMAttributes(d *schema.ResourceData) sdkattr.Attribute {
	return sdkAttributes.With(vmRules.Forbid(sdkForbidden(d)...))
}

// sdkVM is example_vm_sdk: a JSON attribute on SDKv2.
func sdkVM() *schema.Resource {
	return sdkAttributes.Wrap(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"id":     sdkID,
			"name":   {Type: schema.TypeString, Required: true},
			"forbid": sdkForbid(),
		},
		CreateContext: createSDKVM,
		ReadContext:   readSDKVM,
		UpdateContext: updateSDKVM,
		DeleteContext: deleteVM,
		Importer:      importByID,
	})
}

func createSDKVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	initial, err := sdkVMAttributes(d).Initial(d)
	if err != nil {
		return diag.FromErr(err)
	}
	id, err := foremanOf(meta).create(ctx, d.Get("name").(string), initial)
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(id)
	return readSDKVM(ctx, d, meta)
}

func readSDKVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	remote, err := readHost(ctx, d, meta)
	if err != nil {
		return readFailure(d, err)
	}
	return sdkVMAttributes(d).Refresh(d, remote)
}

func updateSDKVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	remote, err := foremanOf(meta).attributes(ctx, d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	plan, err := sdkVMAttributes(d).Plan(d, remote)
	if err == nil {
		err = foremanOf(meta).update(ctx, d.Id(), d.Get("name").(string), plan)
	}
	if err != nil {
		return diag.FromErr(err)
	}
	return readSDKVM(ctx, d, meta)
}

func deleteVM(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	return diag.FromErr(foremanOf(meta).destroy(ctx, d.Id()))
}

// readHost stores the host's name, and returns its compute attributes.
func readHost(ctx context.Context, d *schema.ResourceData, meta any) (computeattr.Blob, error) {
	found, err := foremanOf(meta).host(ctx, http.MethodGet, d.Id(), foremanHost{})
	if err == nil {
		err = d.Set("name", found.Name)
	}
	return found.Attributes, err
}
