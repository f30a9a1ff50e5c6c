package lifecycletest

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func TestSDK(t *testing.T) {
	Run(t, func(attribute settings, api *API) tfprotov5.ProviderServer {
		adopted := sdkattr.Attribute{
			Name: Name, Rules: attribute.Rules, Visible: attribute.Visible, AllowEmpty: attribute.AllowEmpty, Parse: attribute.Parse, Rewrite: attribute.Rewrite,
			WriteOnly: attribute.WriteOnly,
		}
		if attribute.PerResource {
			adopted.RulesFor = func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error) { return api.lookUp() }
		}
		resource := sdkResource(adopted, api)
		provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{TypeName: resource}}
		require.NoError(t, provider.InternalValidate())
		return sdkattr.WithWarnings(provider)()
	})
}

func sdkResource(attribute sdkattr.Attribute, api *API) *schema.Resource {
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		remote, err := api.Read()
		if err != nil {
			return diag.FromErr(err)
		}
		return attribute.With(api.rules).Refresh(d, remote)
	}
	return attribute.Wrap(&schema.Resource{
		Schema:   map[string]*schema.Schema{"name": {Type: schema.TypeString, Required: true}},
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			initial, err := attribute.With(api.rules).Initial(d)
			if err == nil {
				err = api.Create(initial)
			}
			if err != nil {
				return diag.FromErr(err)
			}
			d.SetId("1")
			return read(ctx, d, meta)
		},
		ReadContext: read,
		UpdateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			remote, err := api.Read()
			if err != nil {
				return diag.FromErr(err)
			}
			plan, err := attribute.With(api.rules).Plan(d, remote)
			if err == nil {
				err = api.Update(plan)
			}
			if err != nil {
				return diag.FromErr(err)
			}
			return read(ctx, d, meta)
		},
		DeleteContext: schema.NoopContext,
	})
}
