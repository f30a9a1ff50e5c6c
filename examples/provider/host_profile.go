package main

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
)

// profileResource is example_compute_profile, which has a block for each compute
// resource, with vm_attrs as a map of strings.
func profileResource() *schema.Resource {
	profile := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"id":   sdkID,
			"name": {Type: schema.TypeString, Required: true},
			"compute_attributes": {Type: schema.TypeList, Required: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"compute_resource_id": {Type: schema.TypeInt, Required: true},
				"vm_attrs":            {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			}}},
		},
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(writeProfile(ctx, d, meta, http.MethodPost, foremanProfile{}))
		},
		ReadContext:   readProfile,
		UpdateContext: updateProfile,
		DeleteContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			_, err := foremanOf(meta).profile(ctx, http.MethodDelete, d.Id(), foremanProfile{})
			return diag.FromErr(err)
		},
		Importer: importByID,
	}
	profile.SchemaVersion = 1
	profile.StateUpgraders = []schema.StateUpgrader{{Type: profile.CoreConfigSchema().ImpliedType(), Upgrade: disownVMAttrs}}
	return profile
}

// disownVMAttrs empties vm_attrs in older state, which held the web form's keys beside the user's.
func disownVMAttrs(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
	blocks, _ := state["compute_attributes"].([]any)
	for _, block := range blocks {
		delete(block.(map[string]any), "vm_attrs")
	}
	return state, nil
}

func readProfile(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	found, err := foremanOf(meta).profile(ctx, http.MethodGet, d.Id(), foremanProfile{})
	if err != nil {
		return readFailure(d, err)
	}
	var blocks []map[string]any
	for _, attributes := range found.Attributes {
		id, stored := attributes.ComputeResourceID, attributes.VMAttrs
		owned, err := foremanattr.ProjectVMAttrs(vmAttrs(d.Get("compute_attributes"), id), stored)
		if err != nil {
			return diag.FromErr(err)
		}
		blocks = append(blocks, map[string]any{"compute_resource_id": id, "vm_attrs": owned})
	}
	return diag.FromErr(errors.Join(d.Set("name", found.Name), d.Set("compute_attributes", blocks)))
}

func updateProfile(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	found, err := foremanOf(meta).profile(ctx, http.MethodGet, d.Id(), foremanProfile{})
	if err == nil {
		err = writeProfile(ctx, d, meta, http.MethodPut, found)
	}
	d.Partial(err != nil)
	return diag.FromErr(err)
}

// writeProfile keeps what others have set in found, since Foreman replaces vm_attrs whole.
func writeProfile(ctx context.Context, d *schema.ResourceData, meta any, method string, found foremanProfile) error {
	byResource := map[int]computeattr.Blob{}
	for _, attributes := range found.Attributes {
		byResource[attributes.ComputeResourceID] = attributes.VMAttrs
	}
	profile := foremanProfile{Name: d.Get("name").(string)}
	before, after := d.GetChange("compute_attributes")
	for _, block := range after.([]any) {
		id := block.(map[string]any)["compute_resource_id"].(int)
		stored := byResource[id]
		merged, err := foremanattr.MergeVMAttrs(vmAttrs(before, id), vmAttrs(after, id), stored)
		if err != nil {
			return err
		}
		profile.Attributes = append(profile.Attributes, profileAttributes{id, merged})
	}
	written, err := foremanOf(meta).profile(ctx, method, d.Id(), profile)
	if err == nil {
		d.SetId(strconv.Itoa(written.ID))
	}
	return err
}

// vmAttrs returns the vm_attrs of one compute resource, out of the blocks of a state or a plan.
func vmAttrs(blocks any, resourceID int) map[string]any {
	for _, block := range blocks.([]any) {
		if block := block.(map[string]any); block["compute_resource_id"] == resourceID {
			return block["vm_attrs"].(map[string]any)
		}
	}
	return nil
}
