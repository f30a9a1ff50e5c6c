// Command tutorial is a provider whose plan is never clean. docs/tutorial.md cures it.
package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider {
		return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"tutorial_vm": vm()}}
	}})
}

func vm() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"settings": {Type: schema.TypeString, Optional: true},
		},
		CreateContext: write,
		UpdateContext: write,
		ReadContext:   read,
		DeleteContext: func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return diag.FromErr(deleteVM()) },
	}
}

func write(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	if err := putVM(d.Get("settings").(string)); err != nil {
		return diag.FromErr(err)
	}
	d.SetId("1")
	return read(ctx, d, meta)
}

func read(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	settings, err := getVM()
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(d.Set("settings", settings))
}
