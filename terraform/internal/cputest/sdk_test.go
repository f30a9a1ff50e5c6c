package cputest

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func TestSDK(t *testing.T) {
	Run(t, func(block cpublock.Block, api *API) tfprotov5.ProviderServer {
		return serveGuest(t, cpuResource(sdkattr.CPUBlock{Platform: block.Platform, Fields: block.Fields, AllowEmpty: block.AllowEmpty}, api, true))
	})
}

func TestSDKIsOwnedWithoutAReadAfterApply(t *testing.T) {
	api := &API{}
	c := NewCore(t, serveGuest(t, cpuResource(sdkattr.CPUBlock{}, api, false)))
	c.Apply(`{"shares":100}`)
	c.Apply(`{"cores":2}`)
	c.Apply(`{"numa":false}`)
	assert.Equal(t, cpu.Spec{NUMA: new(false)}, api.CPU)
}

// Foreman never reports a libvirt model, and a new one needs a new machine.
func TestSDKImportedByAnImporterThatReads(t *testing.T) {
	block, api := sdkattr.CPUBlock{Platform: foremanattr.Libvirt.CPU()}, &API{CPU: cpu.Spec{VCPUs: new(2)}}
	resource := cpuResource(block, api, true)
	resource.Importer.StateContext = func(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
		require.Empty(t, block.Refresh(d, api.CPU))
		return []*schema.ResourceData{d}, nil
	}
	c := NewCore(t, serveGuest(t, resource))
	c.Import()
	assert.Equal(t, "update", c.Plan(`{"vcpus":2,"model":"Haswell"}`).Action)
}

func TestSDKMisuseIsAnError(t *testing.T) {
	var block sdkattr.CPUBlock
	d := schema.TestResourceDataRaw(t, block.Wrap(&schema.Resource{}).Schema, map[string]any{"cpu": []any{nil}})
	_, err := block.Initial(d)
	assert.ErrorContains(t, err, "there is no plan to read")

	unwrapped := guestResource(func(d *schema.ResourceData) error { _, err := block.Initial(d); return err }, nil, nil)
	c := NewCore(t, serveGuest(t, sdkattr.ProxmoxCPUBlock{}.Wrap(unwrapped)))
	assert.Contains(t, c.TryApply(c.Plan("")).Errors, "pass the resource through Wrap")
}

func cpuResource(block sdkattr.CPUBlock, api *API, readsAfterApply bool) *schema.Resource {
	declared := block
	if api.platform != nil {
		declared.PlatformFor = func(context.Context, *schema.ResourceDiff, any) (cpu.Platform, error) {
			return *api.platform, api.lookupErr
		}
		block = declared.With(*api.platform)
	}
	read := func(d *schema.ResourceData) diag.Diagnostics {
		if !readsAfterApply && !d.GetRawPlan().IsNull() {
			return nil
		}
		return block.Refresh(d, api.CPU)
	}
	resource := guestResource(func(d *schema.ResourceData) error {
		spec, err := block.Initial(d)
		api.Create(spec)
		return err
	}, read, func(d *schema.ResourceData) error {
		plan, err := block.Plan(d, api.CPU)
		if err != nil {
			return err
		}
		return api.Update(plan)
	})
	if api.ChecksHost() {
		resource.CustomizeDiff = block.CheckHost(func(context.Context, *schema.ResourceDiff, any) (nodeinfo.Info, error) { return api.Host() })
	}
	return declared.Wrap(resource)
}

// guestResource reads after each create and update.
func guestResource(create func(*schema.ResourceData) error, read func(*schema.ResourceData) diag.Diagnostics, update func(*schema.ResourceData) error) *schema.Resource {
	thenRead := func(write func(*schema.ResourceData) error) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			if err := write(d); err != nil {
				return diag.FromErr(err)
			}
			d.SetId("1")
			return read(d)
		}
	}
	return &schema.Resource{
		Schema:        map[string]*schema.Schema{"title": {Type: schema.TypeString, Optional: true}},
		CreateContext: thenRead(create),
		ReadContext:   thenRead(func(*schema.ResourceData) error { return nil }),
		UpdateContext: thenRead(update),
		DeleteContext: schema.NoopContext,
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func serveGuest(t *testing.T, resource *schema.Resource) tfprotov5.ProviderServer {
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{TypeName: resource}}
	require.NoError(t, provider.InternalValidate())
	return sdkattr.WithWarnings(provider)()
}
