package cputest

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/fwattr"
)

type nodeSource struct {
	attributes map[string]schema.Attribute
	info       nodeinfo.Info
}

func (nodeSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = NodeTypeName
}

func (n nodeSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = n.attributes
}

func (n nodeSource) Read(ctx context.Context, _ datasource.ReadRequest, resp *datasource.ReadResponse) {
	resp.Diagnostics.Append(fwattr.StoreNode(ctx, &resp.State, n.info)...)
}

func (n nodeSource) read(t *testing.T, arguments map[string]any) computeattr.Blob {
	return ReadNode(t, guestProvider{node: n}.serve(), arguments)
}

func TestFrameworkNodeHasEveryField(t *testing.T) {
	info, want := FullNode(t)
	assert.JSONEq(t, want, nodeSource{fwattr.NodeSchema(), info}.read(t, nil).String())
}

func TestFrameworkNodeUnknownIsNull(t *testing.T) {
	want := computeattr.MustParse(`{"arch":"s390x","counts_from_summary":false,"features_complete":false,"topology":[{"id":0,"cpus":[{"id":3}]}]}`)
	got := nodeSource{fwattr.NodeSchema(), SparseNode()}.read(t, nil)
	assert.True(t, want.Equal(got), got)
}

func TestFrameworkNodeSchemaIsTheCallers(t *testing.T) {
	attributes := fwattr.NodeSchema()
	attributes["name"] = schema.StringAttribute{Required: true}
	delete(attributes, "guests")
	info, _ := FullNode(t)
	got := nodeSource{attributes, info}.read(t, map[string]any{"name": "asked"}).String()
	assert.Contains(t, got, `"name":"asked"`)
	assert.NotContains(t, got, "guests")
	assert.Contains(t, fwattr.NodeSchema(), "guests")
}
