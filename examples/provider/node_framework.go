package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"

	"github.com/computekit/computekit/terraform/fwattr"
)

// frameworkNode is example_node_info: the libvirt host, on the Plugin Framework.
type frameworkNode struct{ api libvirtd }

func newFrameworkNode() datasource.DataSource { return &frameworkNode{} }

func (*frameworkNode) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_node_info"
}

func (*frameworkNode) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = fwattr.NodeSchema()
}

func (n *frameworkNode) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	n.api = libvirtOf(req.ProviderData)
}

func (n *frameworkNode) Read(ctx context.Context, _ datasource.ReadRequest, resp *datasource.ReadResponse) {
	info, err := n.api.node()
	if !failed(&resp.Diagnostics, err) {
		resp.Diagnostics.Append(fwattr.StoreNode(ctx, &resp.State, info)...)
	}
}
