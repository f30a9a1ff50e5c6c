package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

var sdkCPU = sdkattr.CPUBlock{Platform: libvirtattr.CPU()}

// sdkDomain is example_domain_sdk: a libvirt domain with a cpu block, on SDKv2.
func sdkDomain() *schema.Resource {
	return sdkCPU.Wrap(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"id":    sdkID,
			"name":  {Type: schema.TypeString, Required: true, ForceNew: true},
			"title": {Type: schema.TypeString, Optional: true},
		},
		CustomizeDiff: sdkCPU.CheckHost(func(_ context.Context, _ *schema.ResourceDiff, meta any) (nodeinfo.Info, error) {
			return libvirtOf(meta).node()
		}),
		CreateContext: createSDKDomain,
		ReadContext:   readSDKDomain,
		UpdateContext: updateSDKDomain,
		DeleteContext: deleteSDKDomain,
		Importer:      importByID,
	})
}

func createSDKDomain(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	spec, err := sdkCPU.Initial(d)
	if err != nil {
		return diag.FromErr(err)
	}
	name := d.Get("name").(string)
	if err := libvirtOf(meta).create(name, d.Get("title").(string), spec); err != nil {
		return diag.FromErr(err)
	}
	d.SetId(name)
	return readSDKDomain(ctx, d, meta)
}

func readSDKDomain(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	domain, remote, err := libvirtOf(meta).read(d.Id())
	if err != nil {
		return readFailure(d, err)
	}
	if err := errors.Join(d.Set("name", d.Id()), d.Set("title", titleOf(domain))); err != nil {
		return diag.FromErr(err)
	}
	return sdkCPU.Refresh(d, remote)
}

func updateSDKDomain(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	domain, remote, err := libvirtOf(meta).read(d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	plan, err := sdkCPU.Plan(d, remote)
	if err != nil {
		return diag.FromErr(err)
	}
	if err := libvirtOf(meta).update(domain, d.Get("title").(string), plan); err != nil {
		return diag.FromErr(err)
	}
	return readSDKDomain(ctx, d, meta)
}

func deleteSDKDomain(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	return diag.FromErr(libvirtOf(meta).remove(d.Id()))
}
