package sdkattr_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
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

// Initial and Plan then merge the user's secrets into what they return.
func ExampleAttribute_writeOnly() {
	vm := sdkattr.Attribute{Name: "config", WriteOnly: true}.Wrap(&schema.Resource{})
	fmt.Println(slices.Sorted(maps.Keys(vm.Schema)))
	// Output: [config config_all config_wo config_wo_version]
}

func ExampleWithWarnings() {
	provider := &schema.Provider{}
	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: sdkattr.WithWarnings(provider)})
}

func ExampleAttribute_With() {
	attributes := sdkattr.Attribute{
		Name: "compute_attributes",
		RulesFor: func(_ context.Context, d *schema.ResourceDiff, _ any) (computeattr.Rules, error) {
			if !d.NewValueKnown("flavor") {
				return computeattr.Rules{}, errors.New("the flavor is not known yet")
			}
			return foremanattr.Flavor(d.Get("flavor").(string)).Rules(), nil
		},
	}
	host := attributes.Wrap(&schema.Resource{
		Schema: map[string]*schema.Schema{"flavor": {Type: schema.TypeString, Required: true, ForceNew: true}},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			remote := computeattr.MustParse(`{"cpus":2}`)
			return attributes.With(foremanattr.Flavor(d.Get("flavor").(string)).Rules()).Refresh(d, remote)
		},
	})
	fmt.Println("hidden:", host.Schema["compute_attributes"].Sensitive)
	// Output: hidden: true
}

// examples/provider has a whole resource.
func ExampleMachine() {
	remote := computeattr.MustParse(`{"cores":2,"vcpus":2}`) // what the API answers

	vm := sdkattr.Machine{
		Attribute: sdkattr.Attribute{Name: "config", Rules: proxmoxattr.Rules()},
		CPU:       sdkattr.CPUBlock{Platform: proxmoxattr.CPU()},
	}
	resource := vm.Wrap(&schema.Resource{
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			plan, err := vm.Plan(d, remote)
			if err != nil {
				return diag.FromErr(err)
			}
			// Send proxmoxattr.UpdateRequest(plan), and read again.
			return vm.Refresh(d, plan.Merged())
		},
	})
	fmt.Println(slices.Sorted(maps.Keys(resource.Schema)))
	// Output: [config config_all cpu cpu_all]
}
