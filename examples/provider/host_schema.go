package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// hostSchema is all of example_host but compute_attributes.
func hostSchema() map[string]*schema.Schema {
	inherited := func() *schema.Schema {
		return &schema.Schema{Type: schema.TypeInt, Optional: true, Computed: true, ForceNew: true}
	}
	return map[string]*schema.Schema{
		"id":                  {Type: schema.TypeString, Computed: true},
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
