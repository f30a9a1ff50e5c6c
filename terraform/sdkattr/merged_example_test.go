package sdkattr_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func ExampleCustomizeDiff() {
	host := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"compute_attributes": {Type: schema.TypeString, Optional: true, Computed: true},
		},
		CustomizeDiff: sdkattr.CustomizeDiff("compute_attributes", foremanattr.VSphere.Rules()),
	}

	state := &terraform.InstanceState{ID: "7", Attributes: map[string]string{
		"compute_attributes": `{"cpus":2,"memory_mb":4096,"power_state":"poweredOn"}`,
	}}
	for _, config := range []string{`{"cpus": "2"}`, `{"cpus": 4}`} {
		diff, err := host.Diff(context.Background(), state, terraform.NewResourceConfigRaw(map[string]any{"compute_attributes": config}), nil)
		if err != nil {
			log.Fatal(err)
		}
		if diff.Empty() {
			fmt.Println("no changes")
		} else {
			fmt.Println(diff.Attributes["compute_attributes"].New)
		}
	}
	// Output:
	// no changes
	// {"cpus":4,"memory_mb":4096,"power_state":"poweredOn"}
}
