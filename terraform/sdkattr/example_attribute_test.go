package sdkattr_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func ExampleAttribute() {
	// What the API holds once the VM exists.
	remote := computeattr.MustParse(`{"cpus":"2","annotation":"web","uuid":"4200"}`)

	attributes := sdkattr.Attribute{
		Name:  "compute_attributes",
		Rules: computeattr.MustRules(computeattr.Rule{Path: "/**", Loose: true}),
	}
	vm := attributes.Wrap(&schema.Resource{
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			initial, err := attributes.Initial(d)
			if err != nil {
				return diag.FromErr(err)
			}
			fmt.Println("POST", initial)
			d.SetId("1")
			return attributes.Refresh(d, remote)
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return attributes.Refresh(d, remote)
		},
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			plan, err := attributes.Plan(d, remote)
			if err != nil {
				return diag.FromErr(err)
			}
			fmt.Println("PUT ", plan.Merged())
			return nil
		},
	})

	// Terraform's part: the user creates the VM, then deletes a key.
	ctx, state := context.Background(), &terraform.InstanceState{}
	for _, config := range []string{`{"cpus":2,"annotation":"web"}`, `{"cpus":2}`} {
		diff, err := vm.SimpleDiff(ctx, state, terraform.NewResourceConfigRaw(map[string]any{"compute_attributes": config}), nil)
		if err != nil {
			log.Fatal(err)
		}
		var diags diag.Diagnostics
		if state, diags = vm.Apply(ctx, state, diff, nil); diags.HasError() {
			log.Fatal(diags)
		}
	}
	// Output:
	// POST {"cpus":2,"annotation":"web"}
	// PUT  {"cpus":"2","uuid":"4200"}
}

func ExampleWithWarnings() {
	provider := &schema.Provider{}
	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: sdkattr.WithWarnings(provider)})
}
