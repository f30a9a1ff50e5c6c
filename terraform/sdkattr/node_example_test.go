package sdkattr_test

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func ExampleStoreNode() {
	attributes := sdkattr.NodeSchema()
	attributes["name"] = &schema.Schema{Type: schema.TypeString, Required: true}
	delete(attributes, "guests")
	source := &schema.Resource{Schema: attributes}

	// In Read:
	d := source.Data(nil)
	info := nodeinfo.Info{ID: "4c4c4544", Arch: "aarch64", Model: "cortex-a72", LogicalCPUs: new(2)}
	if err := sdkattr.StoreNode(d, info); err != nil {
		panic(err)
	}
	fmt.Println(d.Id(), d.Get("model"), d.Get("logical_cpus"))
	// Output: 4c4c4544 cortex-a72 2
}
