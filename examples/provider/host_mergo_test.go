package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"dario.cat/mergo"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
)

// mergoProviders serves example_host as it was before computekit, to write state for the upgrade.
var mergoProviders = map[string]func() (tfprotov5.ProviderServer, error){"example": func() (tfprotov5.ProviderServer, error) {
	host := hostV0()
	host.CustomizeDiff, host.DeleteContext = mergeOverState, deleteVM
	host.CreateContext, host.ReadContext, host.UpdateContext = storeWholeHost(http.MethodPost), storeWholeHost(http.MethodGet), storeWholeHost(http.MethodPut)
	provider := newSDKProvider()
	provider.ResourcesMap = map[string]*schema.Resource{"example_host": host}
	return provider.GRPCProvider(), nil
}}

func mergeOverState(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if d.Id() == "" {
		return nil
	}
	before, after := d.GetChange("compute_attributes")
	var remote, config map[string]any
	if err := errors.Join(json.Unmarshal([]byte(before.(string)), &remote), json.Unmarshal([]byte(after.(string)), &config)); err != nil {
		return err
	}
	if err := mergo.Merge(&remote, config, mergo.WithOverride); err != nil {
		return err
	}
	merged, err := json.Marshal(remote)
	return errors.Join(err, d.SetNew("compute_attributes", string(merged)))
}

func storeWholeHost(method string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		host, err := foremanOf(meta).host(ctx, method, d.Id(), foremanHost{
			Name: d.Get("name").(string), HostgroupID: d.Get("hostgroup_id").(int), ComputeResourceID: d.Get("compute_resource_id").(int),
			Attributes: computeattr.MustParse(d.Get("compute_attributes").(string)),
		})
		if err != nil {
			return diag.FromErr(err)
		}
		d.SetId(strconv.Itoa(host.ID))
		return diag.FromErr(errors.Join(
			d.Set("compute_attributes", host.Attributes.String()), d.Set("hostgroup_id", host.HostgroupID), d.Set("compute_profile_id", 0),
			d.Set("compute_resource_id", host.ComputeResourceID), storeInterfaces(d, host),
		))
	}
}
