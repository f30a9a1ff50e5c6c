package sdkattr_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func ExampleOneLine() {
	host := &schema.Resource{} // with your schema, and your Create, Read, Update and Delete
	host = sdkattr.OneLine{Name: "compute_attributes", Rules: foremanattr.VSphere.Rules()}.Wrap(host)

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

func ExampleCustomizeDiff() {
	host := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"compute_attributes": {Type: schema.TypeString, Optional: true, Computed: true, Sensitive: true},
		},
		CustomizeDiff: sdkattr.CustomizeDiff("compute_attributes", foremanattr.VSphere.Rules()),
	}

	state := &terraform.InstanceState{ID: "7", Attributes: map[string]string{"compute_attributes": `{"cpus":2,"memory_mb":4096}`}}
	diff, err := host.Diff(context.Background(), state, terraform.NewResourceConfigRaw(map[string]any{"compute_attributes": `{"cpus":"2"}`}), nil)
	fmt.Println(diff.Empty(), err)
	// Output: true <nil>
}

func ExampleCustomizeDiffFor() {
	// The client knows which kind of hypervisor each compute resource is.
	client := map[int]foremanattr.Flavor{1: foremanattr.VSphere, 2: foremanattr.Libvirt}
	host := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"compute_resource_id": {Type: schema.TypeInt, Required: true, ForceNew: true},
			"compute_attributes":  {Type: schema.TypeString, Optional: true, Computed: true, Sensitive: true},
		},
		CustomizeDiff: sdkattr.CustomizeDiffFor("compute_attributes", func(_ context.Context, d *schema.ResourceDiff, meta any) (computeattr.Rules, error) {
			flavor, found := meta.(map[int]foremanattr.Flavor)[d.Get("compute_resource_id").(int)]
			if !found {
				return computeattr.Rules{}, errors.New("the compute resource is not known")
			}
			return flavor.Rules(), nil
		}),
	}

	for _, id := range []string{"1", "2"} {
		state := &terraform.InstanceState{ID: "7", Attributes: map[string]string{"compute_resource_id": id, "compute_attributes": `{"cpus":2}`}}
		config := terraform.NewResourceConfigRaw(map[string]any{"compute_resource_id": id, "compute_attributes": `{"cpus":4}`})
		diff, err := host.Diff(context.Background(), state, config, client)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("a new VM:", diff.RequiresNew())
	}
	// Output:
	// a new VM: false
	// a new VM: true
}
