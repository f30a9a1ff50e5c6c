package fwattr_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/terraform/fwattr"
)

func ExampleCPUBlock() {
	block := fwattr.CPUBlock{
		Platform: libvirtattr.CPU(),
		Fields:   []cpu.Field{cpu.FieldModel, cpu.FieldVCPUs, cpu.FieldLimit},
	}

	// In Create:
	req := resource.CreateRequest{Plan: planWithCPU(block, cpu.FieldLimit, 0.0)}
	spec, ok := block.Initial(context.Background(), req, &resource.CreateResponse{})
	fmt.Println(ok, *spec.Limit, spec.VCPUs)
	// Output: true 0 <nil>
}

func ExampleCPUBlock_CheckHost() {
	block := fwattr.CPUBlock{Platform: libvirtattr.CPU()}
	host := nodeinfo.Info{LogicalCPUs: new(2), Topology: []nodeinfo.Cell{{CPUs: []nodeinfo.CPU{{ID: 0}, {ID: 1}}}}}

	// In ModifyPlan:
	req := resource.ModifyPlanRequest{Plan: planWithCPU(block, cpu.FieldAffinity, "1-2")}
	var resp resource.ModifyPlanResponse
	block.CheckHost(context.Background(), req, &resp, func(context.Context) (nodeinfo.Info, error) { return host, nil })

	for _, d := range resp.Diagnostics {
		fmt.Printf("%s: %s\n%s\n", d.Severity(), d.Summary(), d.Detail())
	}
	// Output:
	// Error: cpu.affinity does not fit the host
	// the host has no online CPU 2; choose from 0-1 [cpu_missing]
}

// planWithCPU stands in for Terraform's plan of a block that sets one field.
func planWithCPU[T string | float64](block fwattr.CPUBlock, field cpu.Field, value T) tfsdk.Plan {
	ctx := context.Background()
	resourceSchema := schema.Schema{Blocks: map[string]schema.Block{"cpu": block.Schema()}}
	plan := tfsdk.Plan{Schema: resourceSchema, Raw: tftypes.NewValue(resourceSchema.Type().TerraformType(ctx), nil)}
	if diags := plan.SetAttribute(ctx, path.Root("cpu").AtName(string(field)), value); diags.HasError() {
		panic(diags)
	}
	return plan
}
