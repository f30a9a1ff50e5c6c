package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

var hostAttributes = sdkattr.Attribute{
	Name:     "compute_attributes",
	RulesFor: hostRules[*schema.ResourceDiff],
	Visible:  showAttributes,
}

func hostRules[D interface{ Get(string) any }](ctx context.Context, d D, meta any) (_ computeattr.Rules, err error) {
	id, group, provider := d.Get("compute_resource_id").(int), d.Get("hostgroup_id").(int), ""
	if id == 0 && group != 0 {
		id, err = foremanOf(meta).computeResourceOf(ctx, group)
	}
	if id != 0 {
		provider, err = foremanOf(meta).providerOf(ctx, id)
	}
	return foremanattr.ForProvider(provider).Rules(), err
}

func initialAttributes(ctx context.Context, d *schema.ResourceData, meta any) (computeattr.Blob, error) {
	rules, err := hostRules(ctx, d, meta)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return hostAttributes.With(rules).Initial(d)
}

func changedAttributes(ctx context.Context, d *schema.ResourceData, meta any) (computeattr.Blob, error) {
	found, err := foremanOf(meta).host(ctx, http.MethodGet, d.Id(), foremanHost{})
	if err != nil {
		return computeattr.Blob{}, err
	}
	flavor := foremanattr.ForProvider(found.Provider)
	plan, err := hostAttributes.With(flavor.Rules()).Plan(d, found.Attributes)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return flavor.UpdateRequest(plan)
}

// hostResource is example_host. Like the real Foreman provider's, it serves
// every kind of compute resource, and its Create and Update do not call Read.
func hostResource() *schema.Resource {
	return hostAttributes.Wrap(&schema.Resource{
		Schema:        hostSchema(),
		CreateContext: createForemanHost,
		ReadContext:   readForemanHost,
		UpdateContext: updateForemanHost,
		DeleteContext: deleteVM,
		Importer:      importByID,

		SchemaVersion:  1,
		StateUpgraders: []schema.StateUpgrader{{Type: hostV0().CoreConfigSchema().ImpliedType(), Upgrade: upgradeHostV0}},
	})
}

// hostSchema is all of example_host but compute_attributes.
func hostSchema() map[string]*schema.Schema {
	inherited := func() *schema.Schema {
		return &schema.Schema{Type: schema.TypeInt, Optional: true, Computed: true, ForceNew: true}
	}
	return map[string]*schema.Schema{
		"id":                  sdkID,
		"name":                {Type: schema.TypeString, Required: true, ForceNew: true},
		"comment":             {Type: schema.TypeString, Optional: true},
		"hostgroup_id":        inherited(),
		"compute_resource_id": inherited(),
		"compute_profile_id":  inherited(),
		"interfaces_attributes": {Type: schema.TypeList, Optional: true, Computed: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"mac":                {Type: schema.TypeString, Computed: true},
			"compute_attributes": {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		}}},
	}
}

// hostV0 is the first version of the schema. It had the whole remote document
// in compute_attributes, and the comment under another name.
func hostV0() *schema.Resource {
	old := hostSchema()
	old["note"] = old["comment"]
	delete(old, "comment")
	old["compute_attributes"] = &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true}
	return &schema.Resource{Schema: old}
}

// upgradeHostV0 leaves compute_attributes alone: a value with no record beside it owns nothing.
func upgradeHostV0(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
	state["comment"] = state["note"]
	delete(state, "note")
	return state, nil
}

func createForemanHost(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	attributes, err := initialAttributes(ctx, d, meta)
	if err != nil {
		return diag.FromErr(err)
	}
	return writeHost(ctx, d, meta, http.MethodPost, attributes)
}

func readForemanHost(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	found, err := foremanOf(meta).host(ctx, http.MethodGet, d.Id(), foremanHost{})
	if err != nil {
		return readFailure(d, err)
	}
	return storeHost(d, found)
}

func updateForemanHost(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	attributes, err := changedAttributes(ctx, d, meta)
	if err != nil {
		return diag.FromErr(err)
	}
	return writeHost(ctx, d, meta, http.MethodPut, attributes)
}

func writeHost(ctx context.Context, d *schema.ResourceData, meta any, method string, attributes computeattr.Blob) diag.Diagnostics {
	host := foremanHost{
		Name:              d.Get("name").(string),
		Comment:           d.Get("comment").(string),
		HostgroupID:       d.Get("hostgroup_id").(int),
		ComputeResourceID: d.Get("compute_resource_id").(int),
		ComputeProfileID:  d.Get("compute_profile_id").(int),
		Attributes:        attributes,
	}
	for i := range d.Get("interfaces_attributes.#").(int) {
		options := d.Get(fmt.Sprintf("interfaces_attributes.%d.compute_attributes", i)).(map[string]any)
		host.Interfaces = append(host.Interfaces, foremanInterface{options})
	}
	written, err := foremanOf(meta).host(ctx, method, d.Id(), host)
	if err != nil {
		return diag.FromErr(err)
	}
	return storeHost(d, written)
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
