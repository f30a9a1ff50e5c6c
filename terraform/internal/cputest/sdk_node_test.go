package cputest

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func readNode(t *testing.T, attributes map[string]*schema.Schema, arguments map[string]any, info nodeinfo.Info) computeattr.Blob {
	provider := &schema.Provider{DataSourcesMap: map[string]*schema.Resource{NodeTypeName: {
		Schema: attributes,
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(sdkattr.StoreNode(d, info))
		},
	}}}
	require.NoError(t, provider.InternalValidate())
	return ReadNode(t, provider.GRPCProvider(), arguments)
}

func TestSDKNodeHasEveryField(t *testing.T) {
	info, want := FullNode(t)
	assert.JSONEq(t, want, readNode(t, sdkattr.NodeSchema(), nil, info).String())
}

func TestSDKNodeUnknownIsNeverAPlausibleNumber(t *testing.T) {
	want := computeattr.MustParse(`{"id":"unknown","arch":"s390x","counts_from_summary":false,"features_complete":false,
		"topology":[{"id":0,"memory_bytes":-1,"huge_pages":[],"distances":{},
			"cpus":[{"id":3,"socket_id":-1,"die_id":-1,"cluster_id":-1,"core_id":-1,"siblings":""}]}]}`)
	got := readNode(t, sdkattr.NodeSchema(), nil, SparseNode())
	assert.True(t, want.Equal(got), got)
}

func TestSDKNodeSchemaIsTheCallers(t *testing.T) {
	attributes := sdkattr.NodeSchema()
	attributes["name"] = &schema.Schema{Type: schema.TypeString, Required: true}
	attributes["id"] = &schema.Schema{Type: schema.TypeString, Required: true}
	delete(attributes, "guests")
	info, _ := FullNode(t)
	got := readNode(t, attributes, map[string]any{"name": "asked", "id": "7"}, info).String()
	assert.Contains(t, got, `"name":"asked"`)
	assert.Contains(t, got, `"id":"7"`)
	assert.NotContains(t, got, "guests")
	assert.Contains(t, sdkattr.NodeSchema(), "guests")
}

func TestStoreNodeWithoutAnIDInTheSchema(t *testing.T) {
	attributes := sdkattr.NodeSchema()
	delete(attributes, "id")
	d := schema.TestResourceDataRaw(t, attributes, nil)
	require.NoError(t, sdkattr.StoreNode(d, nodeinfo.Info{Name: "host"}))
	assert.Equal(t, "host", d.Id())
}
