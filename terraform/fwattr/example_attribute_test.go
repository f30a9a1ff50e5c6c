package fwattr_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/fwattr"
)

// The first Update after an import changes only what differs, and the request
// keeps what the server added. examples/provider has a whole resource.
func ExampleAttribute() {
	attributes := fwattr.Attribute{
		Name: "compute_attributes",
		Rules: computeattr.MustRules(
			computeattr.Rule{Path: "/**", Loose: true},
			computeattr.Rule{Path: "/disks", Indexed: true},
		),
	}
	update := func(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
		remote := computeattr.MustParse(`{"cpus":"2","disks":{"0":{"id":"d1","size":"20"}}}`)
		plan, ok := attributes.Plan(ctx, req, resp, remote)
		if !ok {
			return
		}
		fmt.Println("PUT", plan.Merged())
		// Once that has succeeded: set resp.State, read again, and call attributes.Updated.
	}

	update(context.Background(), resource.UpdateRequest{
		State: stateWith(attributes, ""),
		Plan:  tfsdk.Plan(stateWith(attributes, `{"cpus":2,"disks":[{"size":50}]}`)),
	}, &resource.UpdateResponse{})
	// Output: PUT {"cpus":"2","disks":{"0":{"id":"d1","size":50}}}
}

func ExampleAttribute_Initial() {
	attributes := fwattr.Attribute{Name: "compute_attributes"}
	req := resource.CreateRequest{Plan: tfsdk.Plan(stateWith(attributes, `{"cpus": 2, "annotation": null}`))}

	if initial, ok := attributes.Initial(context.Background(), req, &resource.CreateResponse{}); ok {
		fmt.Println("POST", initial)
	}
	// Output: POST {"cpus":2}
}

func ExampleAttribute_Schemas() {
	attributes := fwattr.Attribute{Name: "config", WriteOnly: true}
	s := schema.Schema{Attributes: attributes.Schemas()}

	ctx := context.Background()
	written, err := tfprotov5.DynamicValue{JSON: []byte(`{"config":"{\"cpus\":2}","config_wo":"{\"password\":\"secret\"}"}`)}.Unmarshal(s.Type().TerraformType(ctx))
	if err != nil {
		log.Fatal(err)
	}
	req := resource.CreateRequest{Config: tfsdk.Config{Schema: s, Raw: written}, Plan: tfsdk.Plan{Schema: s, Raw: written}}
	if initial, ok := attributes.Initial(ctx, req, &resource.CreateResponse{}); ok {
		fmt.Println("POST", initial)
	}
	// Output: POST {"cpus":2,"password":"secret"}
}

// stateWith stands in for Terraform, which builds the requests.
func stateWith(attribute fwattr.Attribute, text string) tfsdk.State {
	s := schema.Schema{Attributes: map[string]schema.Attribute{attribute.Name: attribute.Schema()}}
	values := map[string]tftypes.Value{attribute.Name: tftypes.NewValue(tftypes.String, text)}
	return tfsdk.State{Schema: s, Raw: tftypes.NewValue(s.Type().TerraformType(context.Background()), values)}
}

func ExampleAttribute_ModifyPlan() {
	attributes := fwattr.Attribute{Name: "compute_attributes", PerResource: true}
	modifyPlan := func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		attributes.ModifyPlan(ctx, req, resp, func(context.Context) (computeattr.Rules, error) {
			return foremanattr.VSphere.Rules(), nil // Ask the provider's client which kind it is.
		})
	}

	planned := stateWith(attributes, `{"memroy_mb":4096}`)
	var resp resource.ModifyPlanResponse
	modifyPlan(context.Background(), resource.ModifyPlanRequest{Plan: tfsdk.Plan(planned), State: tfsdk.State{Schema: planned.Schema}}, &resp)
	fmt.Println(resp.Diagnostics[0].Summary())
	// Output: compute_attributes: /memroy_mb is not a known key; did you mean memory_mb?
}

func ExampleMachine() {
	vm := fwattr.Machine{
		Attribute: fwattr.Attribute{Name: "config", Rules: proxmoxattr.Rules()},
		CPU:       fwattr.CPUBlock{Platform: proxmoxattr.CPU()},
	}
	s := schema.Schema{
		Attributes: map[string]schema.Attribute{"config": vm.Attribute.Schema()},
		Blocks:     map[string]schema.Block{"cpu": vm.CPU.Schema()},
	}

	ctx := context.Background()
	planned, err := tfprotov5.DynamicValue{JSON: []byte(`{"config":"{\"cores\":8}","cpu":{"online":6}}`)}.Unmarshal(s.Type().TerraformType(ctx))
	if err != nil {
		log.Fatal(err)
	}
	if initial, ok := vm.Initial(ctx, resource.CreateRequest{Plan: tfsdk.Plan{Schema: s, Raw: planned}}, &resource.CreateResponse{}); ok {
		fmt.Println("POST", initial)
	}
	// Output: POST {"cores":8,"vcpus":6}
}
