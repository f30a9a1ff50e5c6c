package main

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// sdkTyped is example_typed_sdk: a libvirt domain with a typed schema, on SDKv2.
func sdkTyped() *schema.Resource {
	return &schema.Resource{
		Schema:        sdkTypedSchema(),
		CreateContext: writeSDKTyped,
		UpdateContext: writeSDKTyped,
		ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			domain, err := libvirtOf(meta).readTyped(d.Id())
			if isGone(err) {
				d.SetId("")
				return nil
			}
			if err != nil {
				return diag.FromErr(err)
			}
			return diag.FromErr(storeSDKTyped(d, domain))
		},
		DeleteContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(libvirtOf(meta).deleteTyped(d.Id()))
		},
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func sdkTypedSchema() map[string]*schema.Schema {
	type attributes = map[string]*schema.Schema
	var (
		text           = &schema.Schema{Type: schema.TypeString, Optional: true}
		number         = &schema.Schema{Type: schema.TypeInt, Optional: true}
		requiredText   = &schema.Schema{Type: schema.TypeString, Required: true}
		requiredNumber = &schema.Schema{Type: schema.TypeInt, Required: true}
		computed       = &schema.Schema{Type: schema.TypeString, Computed: true}
	)
	list := func(most int, item attributes) *schema.Schema {
		return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: most, Elem: &schema.Resource{Schema: item}}
	}
	return attributes{
		"uuid":        computed,
		"name":        {Type: schema.TypeString, Required: true, ForceNew: true},
		"running":     {Type: schema.TypeBool, Optional: true},
		"memory":      requiredNumber,
		"memory_unit": text,
		"vcpus":       number,
		"cpu":         list(1, attributes{"mode": text, "model": text}),
		"pin":         list(0, attributes{"vcpu": requiredNumber, "cpuset": requiredText}),
		"numa_cell":   list(0, attributes{"id": requiredNumber, "cpus": requiredText, "memory": requiredNumber, "memory_unit": text}),
		"disk":        list(0, attributes{"target": requiredText, "file": requiredText, "cache": text, "bus": computed}),
		"nic":         list(0, attributes{"mac": {Type: schema.TypeString, Optional: true, Computed: true}, "model": text}),
		"video":       list(0, attributes{"model": requiredText, "vram": number}),
		"graphics":    list(0, attributes{"port": number, "listen": text}),
	}
}

func writeSDKTyped(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	values := map[string]any{}
	for name := range sdkTypedSchema() {
		values[name] = d.Get(name)
	}
	var domain typedDomain
	err := viaJSON(values, &domain)
	if err == nil {
		domain, err = libvirtOf(meta).writeTyped(domain)
	}
	if err == nil {
		err = storeSDKTyped(d, domain)
	}
	return diag.FromErr(err)
}

func storeSDKTyped(d *schema.ResourceData, domain typedDomain) error {
	d.SetId(domain.Name)
	var values map[string]any
	err := viaJSON(domain, &values)
	for name := range sdkTypedSchema() {
		if err == nil {
			err = d.Set(name, values[name])
		}
	}
	return err
}

// viaJSON converts between the model and SDKv2's maps.
func viaJSON(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}
