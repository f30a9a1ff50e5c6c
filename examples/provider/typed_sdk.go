package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// sdkTyped is example_typed_sdk: a libvirt domain with a typed schema, on SDKv2.
func sdkTyped() *schema.Resource {
	attributes := typedSchema.sdk()
	attributes["name"].ForceNew = true
	attributes["running"] = &schema.Schema{Type: schema.TypeBool, Optional: true}
	return &schema.Resource{
		Schema:        attributes,
		CreateContext: writeSDKTyped,
		UpdateContext: writeSDKTyped,
		ReadContext:   readSDKTyped,
		DeleteContext: deleteSDKDomain,
		Importer:      importByID,
	}
}

func (all typedAttributes) sdk() map[string]*schema.Schema {
	attributes := map[string]*schema.Schema{}
	for _, a := range all {
		s := &schema.Schema{Type: schema.TypeString, Required: a.setBy == userMust, Optional: a.isOptional(), Computed: a.isComputed()}
		if a.isNumber {
			s.Type = schema.TypeInt
		} else if a.members != nil {
			s.Type, s.Elem = schema.TypeList, &schema.Resource{Schema: a.members.sdk()}
		}
		if a.isSingle {
			s.MaxItems = 1
		}
		attributes[a.name] = s
	}
	return attributes
}

func writeSDKTyped(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	domain := typedValues{"running": d.Get("running")}
	for _, a := range typedSchema {
		domain[a.name] = d.Get(a.name)
	}
	name, err := libvirtOf(meta).writeTyped(domain)
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(name)
	return readSDKTyped(ctx, d, meta)
}

func readSDKTyped(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	domain, err := libvirtOf(meta).readTyped(d.Id())
	for name, value := range domain {
		err = errors.Join(err, d.Set(name, value))
	}
	return readFailure(d, err)
}
