package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/terraform/sdkattr"
)

// sdkNode is example_node_info_sdk: the libvirt host, on SDKv2.
func sdkNode() *schema.Resource {
	return &schema.Resource{
		Schema: sdkattr.NodeSchema(),
		ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			info, err := libvirtOf(meta).node()
			if err != nil {
				return diag.FromErr(err)
			}
			return diag.FromErr(sdkattr.StoreNode(d, info))
		},
	}
}
