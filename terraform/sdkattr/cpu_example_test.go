package sdkattr_test

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func ExampleCPUBlock() {
	type client interface { // the provider's own
		Create(cpu.Spec) (id string, err error)
		Read(id string) (cpu.Spec, error)
		Update(id string, plan computeattr.Plan) error
	}

	block := sdkattr.CPUBlock{
		Platform: libvirtattr.CPU(),
		Fields:   []cpu.Field{cpu.FieldModel, cpu.FieldVCPUs, cpu.FieldAffinity},
	}
	read := func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		remote, err := meta.(client).Read(d.Id())
		if err != nil {
			return diag.FromErr(err)
		}
		return block.Refresh(d, remote)
	}
	resource := block.Wrap(&schema.Resource{
		ReadContext: read,
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			spec, err := block.Initial(d)
			if err != nil {
				return diag.FromErr(err)
			}
			id, err := meta.(client).Create(spec)
			if err != nil {
				return diag.FromErr(err)
			}
			d.SetId(id)
			return read(ctx, d, meta)
		},
		UpdateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			remote, err := meta.(client).Read(d.Id())
			if err != nil {
				return diag.FromErr(err)
			}
			plan, err := block.Plan(d, remote)
			if err == nil {
				err = meta.(client).Update(d.Id(), plan)
			}
			if err != nil {
				return diag.FromErr(err)
			}
			return read(ctx, d, meta)
		},
	})

	fmt.Println(slices.Sorted(maps.Keys(resource.Schema)))
	fmt.Println(slices.Sorted(maps.Keys(resource.Schema["cpu"].Elem.(*schema.Resource).Schema)))
	// Output:
	// [cpu cpu_all]
	// [affinity model vcpus]
}

func ExampleCPUBlock_CheckHost() {
	type client interface { // the provider's own
		Capabilities() ([]byte, error)
	}

	block := sdkattr.CPUBlock{Platform: libvirtattr.CPU()}
	resource := block.Wrap(&schema.Resource{
		CustomizeDiff: block.CheckHost(func(_ context.Context, _ *schema.ResourceDiff, meta any) (nodeinfo.Info, error) {
			capabilities, err := meta.(client).Capabilities()
			if err != nil {
				return nodeinfo.Info{}, err
			}
			return nodeinfo.Parse(capabilities)
		}),
	})

	fmt.Println(resource.Schema["cpu"].Elem.(*schema.Resource).Schema["affinity"].Description)
	// Output: The host CPUs that the guest may run on, such as `0-3,8`. A change takes effect after a power cycle.
}

func ExampleProxmoxCPUBlock() {
	var block sdkattr.ProxmoxCPUBlock
	resource := block.Wrap(&schema.Resource{})

	// This stands in for what Terraform gives Update.
	config := terraform.NewResourceConfigRaw(map[string]any{"cpu": []any{map[string]any{"cores": 4, "type": "host"}}})
	diff, err := resource.Diff(context.Background(), nil, config, nil)
	if err != nil {
		panic(err)
	}
	d, err := schema.InternalMap(resource.Schema).Data(nil, diff)
	if err != nil {
		panic(err)
	}

	remote := computeattr.MustParse(`{"cores": 2, "cpu": "kvm64,hidden=1", "cpuunits": 50}`)
	plan, err := block.Plan(d, remote)
	if err != nil {
		panic(err)
	}
	request, err := proxmoxattr.UpdateRequest(plan)
	if err != nil {
		panic(err)
	}
	fmt.Println(request.Params)
	// Output: map[cores:[4] cpu:[host,hidden=1]]
}
