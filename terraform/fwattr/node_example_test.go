package fwattr_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/fwattr"
)

func ExampleStoreNode() {
	ctx := context.Background()
	source := schema.Schema{Attributes: fwattr.NodeSchema()}

	// In Read, this is resp.State.
	state := tfsdk.State{Schema: source, Raw: tftypes.NewValue(source.Type().TerraformType(ctx), nil)}
	diags := fwattr.StoreNode(ctx, &state, nodeinfo.Info{Model: "cortex-a72"})

	var model types.String
	var sockets types.Int64
	diags.Append(state.GetAttribute(ctx, path.Root("model"), &model)...)
	diags.Append(state.GetAttribute(ctx, path.Root("sockets"), &sockets)...)
	fmt.Println(model, sockets, diags)
	// Output: "cortex-a72" <null> []
}
