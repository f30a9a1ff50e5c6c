package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"

	"github.com/computekit/computekit/terraform/fwattr"
)

// frameworkNode is example_node_info: the libvirt host, on the Plugin Framework.
type frameworkNode struct{ frameworkSource }

func (*frameworkNode) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = fwattr.NodeSchema()
}

func (n *frameworkNode) Read(ctx context.Context, _ datasource.ReadRequest, resp *datasource.ReadResponse) {
	info, err := n.api.node()
	if !failed(&resp.Diagnostics, err) {
		resp.Diagnostics.Append(fwattr.StoreNode(ctx, &resp.State, info)...)
	}
}
