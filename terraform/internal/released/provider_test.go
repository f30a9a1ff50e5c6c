package released_test

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/terraform/fwattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

const typeName = "test_vm"

// machine is the API: it answers every read alike, and notes what an update asks.
type machine struct {
	rules  computeattr.Rules
	remote computeattr.Blob
	asked  []string
}

func (m *machine) cpu() (spec cpu.Spec) {
	if err := json.Unmarshal([]byte(m.remote.String()), &spec); err != nil {
		panic(err)
	}
	return spec
}

func (m *machine) update(plan computeattr.Plan, err error) error {
	for _, change := range plan.Changes() {
		m.asked = append(m.asked, string(change.Op)+" "+change.Path+" "+change.New.String())
	}
	return err
}

// servers has a provider for each way of storing.
var servers = map[string]func(*machine) tfprotov5.ProviderServer{
	"sdk attribute": func(m *machine) tfprotov5.ProviderServer {
		a := sdkattr.Attribute{Name: "doc", Rules: m.rules}
		return serveSDK(a.Wrap(sdkResource(
			func(d *schema.ResourceData) diag.Diagnostics { return a.Refresh(d, m.remote) },
			func(d *schema.ResourceData) error { return m.update(a.Plan(d, m.remote)) })))
	},
	"sdk merged": func(m *machine) tfprotov5.ProviderServer {
		r := sdkResource(
			func(d *schema.ResourceData) diag.Diagnostics {
				return diag.FromErr(sdkattr.SetMerged(d, "doc", m.rules, m.remote))
			},
			func(d *schema.ResourceData) error {
				merged, err := computeattr.Parse([]byte(d.Get("doc").(string)))
				m.asked = append(m.asked, merged.String())
				return err
			})
		r.Schema["doc"] = &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true}
		r.CustomizeDiff = sdkattr.CustomizeDiff("doc", m.rules)
		return serveSDK(r)
	},
	"sdk cpu": func(m *machine) tfprotov5.ProviderServer {
		b := sdkattr.CPUBlock{Platform: libvirtattr.CPU()}
		return serveSDK(b.Wrap(sdkResource(
			func(d *schema.ResourceData) diag.Diagnostics { return b.Refresh(d, m.cpu()) },
			func(d *schema.ResourceData) error { return m.update(b.Plan(d, m.cpu())) })))
	},
	"sdk proxmox": func(m *machine) tfprotov5.ProviderServer {
		var b sdkattr.ProxmoxCPUBlock
		return serveSDK(b.Wrap(sdkResource(
			func(d *schema.ResourceData) diag.Diagnostics { return b.Refresh(d, m.remote) },
			func(d *schema.ResourceData) error { return m.update(b.Plan(d, m.remote)) })))
	},
	"framework attribute": func(m *machine) tfprotov5.ProviderServer {
		return providerserver.NewProtocol5(frameworkProvider{frameworkAttribute{m: m, Attribute: fwattr.Attribute{Name: "doc", Rules: m.rules}}})()
	},
	"framework cpu": func(m *machine) tfprotov5.ProviderServer {
		return providerserver.NewProtocol5(frameworkProvider{frameworkCPU{m: m, CPUBlock: fwattr.CPUBlock{Platform: libvirtattr.CPU()}}})()
	},
}

func sdkResource(read func(*schema.ResourceData) diag.Diagnostics, update func(*schema.ResourceData) error) *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("1")
			return read(d)
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics { return read(d) },
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(update(d))
		},
		DeleteContext: schema.NoopContext,
	}
}

func serveSDK(r *schema.Resource) tfprotov5.ProviderServer {
	return sdkattr.WithWarnings(&schema.Provider{ResourcesMap: map[string]*schema.Resource{typeName: r}})()
}

type frameworkProvider struct{ vm resource.Resource }

func (frameworkProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}
func (frameworkProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}
func (frameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}
func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.vm }}
}

type frameworkVM struct{}

func (frameworkVM) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName
}
func (frameworkVM) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

type frameworkAttribute struct {
	frameworkVM
	fwattr.Attribute
	m *machine
}

func (r frameworkAttribute) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]fwschema.Attribute{"doc": r.Attribute.Schema()}
}

func (r frameworkAttribute) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	r.Created(ctx, req, resp, r.m.remote)
}

func (r frameworkAttribute) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	doc := r.Refresh(ctx, req, resp, r.m.remote)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("doc"), doc)...)
}

func (r frameworkAttribute) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, _ := r.Plan(ctx, req, resp, r.m.remote)
	resp.State.Raw = req.Plan.Raw
	_ = r.m.update(plan, nil)
}

type frameworkCPU struct {
	frameworkVM
	fwattr.CPUBlock
	m *machine
}

func (r frameworkCPU) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Blocks = map[string]fwschema.Block{"cpu": r.CPUBlock.Schema()}
}

func (r frameworkCPU) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	r.Created(ctx, req, resp, r.m.cpu())
}

func (r frameworkCPU) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	block := r.Refresh(ctx, req, resp, r.m.cpu())
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("cpu"), block)...)
}

func (r frameworkCPU) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, _ := r.Plan(ctx, req, resp, r.m.cpu())
	resp.State.Raw = req.Plan.Raw
	_ = r.m.update(plan, nil)
}
