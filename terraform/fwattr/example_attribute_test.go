package fwattr_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/computeattr"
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

// stateWith stands in for Terraform, which builds the requests.
func stateWith(attribute fwattr.Attribute, text string) tfsdk.State {
	s := schema.Schema{Attributes: map[string]schema.Attribute{attribute.Name: attribute.Schema()}}
	values := map[string]tftypes.Value{attribute.Name: tftypes.NewValue(tftypes.String, text)}
	return tfsdk.State{Schema: s, Raw: tftypes.NewValue(s.Type().TerraformType(context.Background()), values)}
}
