package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/platform/foremanattr"
)

// hostResource is example_host. Like the real Foreman provider's, it serves
// every kind of compute resource, and its Create and Update do not call Read.
func hostResource() *schema.Resource {
	return hostAttributes.Wrap(&schema.Resource{
		Schema:        hostSchema(),
		CreateContext: createForemanHost,
		ReadContext:   readForemanHost,
		UpdateContext: updateForemanHost,
		DeleteContext: deleteVM,
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},

		SchemaVersion:  1,
		StateUpgraders: []schema.StateUpgrader{{Type: hostV0().CoreConfigSchema().ImpliedType(), Upgrade: upgradeHostV0}},
	})
}

func createForemanHost(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	host := buildHost(d)
	var err error
	if host.Attributes, err = initialAttributes(ctx, d, meta); err != nil {
		return diag.FromErr(err)
	}
	created, err := foremanOf(meta).host(ctx, http.MethodPost, "", host)
	if err != nil {
		return diag.FromErr(err)
	}
	return storeHost(d, created)
}

func readForemanHost(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	found, err := foremanOf(meta).host(ctx, http.MethodGet, d.Id(), foremanHost{})
	if errors.Is(err, errNotFound) {
		d.SetId("")
		return nil
	}
	if err != nil {
		return diag.FromErr(err)
	}
	return storeHost(d, found)
}

func updateForemanHost(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	host := buildHost(d)
	var err error
	if host.Attributes, err = changedAttributes(ctx, d, meta); err != nil {
		return diag.FromErr(err)
	}
	updated, err := foremanOf(meta).host(ctx, http.MethodPut, d.Id(), host)
	if err != nil {
		return diag.FromErr(err)
	}
	return storeHost(d, updated)
}

func buildHost(d *schema.ResourceData) foremanHost {
	host := foremanHost{
		Name:              d.Get("name").(string),
		Comment:           d.Get("comment").(string),
		HostgroupID:       d.Get("hostgroup_id").(int),
		ComputeResourceID: d.Get("compute_resource_id").(int),
		ComputeProfileID:  d.Get("compute_profile_id").(int),
	}
	for i := range d.Get("interfaces_attributes.#").(int) {
		options := d.Get(fmt.Sprintf("interfaces_attributes.%d.compute_attributes", i)).(map[string]any)
		host.Interfaces = append(host.Interfaces, foremanInterface{options})
	}
	return host
}

// storeHost stores any answer of Foreman's: to a create, a read or an update.
func storeHost(d *schema.ResourceData, host foremanHost) diag.Diagnostics {
	d.SetId(strconv.Itoa(host.ID))
	err := errors.Join(
		d.Set("name", host.Name),
		d.Set("comment", host.Comment),
		d.Set("hostgroup_id", host.HostgroupID),
		d.Set("compute_resource_id", host.ComputeResourceID),
		d.Set("compute_profile_id", host.ComputeProfileID),
		storeInterfaces(d, host),
	)
	if err != nil {
		return diag.FromErr(err)
	}
	return hostAttributes.With(foremanattr.ForProvider(host.Provider).Rules()).Refresh(d, host.Attributes)
}

// storeInterfaces reads the NICs out of the whole document, whatever part of it the user manages.
func storeInterfaces(d *schema.ResourceData, host foremanHost) error {
	var macs []string
	nics, _ := host.Attributes.Get("/interfaces_attributes")
	for _, nic := range nics.Members() {
		mac, _ := nic.Get("/mac")
		macs = append(macs, mac.Text())
	}
	if len(macs) == 0 { // The hypervisor is away, or Foreman does not show its NICs.
		for _, block := range d.Get("interfaces_attributes").([]any) {
			nic, _ := block.(map[string]any)
			mac, _ := nic["mac"].(string)
			macs = append(macs, mac)
		}
	}
	var blocks []map[string]any
	for i, mac := range macs {
		before, after := d.GetChange(fmt.Sprintf("interfaces_attributes.%d.compute_attributes", i))
		options := foremanattr.ForProvider(host.Provider).ProjectNIC(before.(map[string]any), after.(map[string]any), host.Attributes, mac)
		blocks = append(blocks, map[string]any{"mac": mac, "compute_attributes": options})
	}
	return d.Set("interfaces_attributes", blocks)
}
