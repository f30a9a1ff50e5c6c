package typedattr_test

import (
	"context"
	"encoding/json"
	"math/big"
	"testing"

	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	fwdiag "github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/terraform/typedattr"
)

// The same resource on each SDK. Both store just what the API says.

const typeName = "test_vm"

func frameworkSchema() fw.Schema {
	text, number, chosen, computed := fw.StringAttribute{Optional: true}, fw.Int64Attribute{Optional: true}, fw.StringAttribute{Optional: true, Computed: true}, fw.StringAttribute{Computed: true}
	required := fw.StringAttribute{Required: true}
	type attributes = map[string]fw.Attribute
	block := func(a attributes) fw.NestedBlockObject { return fw.NestedBlockObject{Attributes: a} }
	return fw.Schema{
		Attributes: attributes{
			"id":    fw.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
			"name":  fw.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
			"title": text, "image": text, "memory": number, "unit": text, "machine": chosen, "status": computed,
			"on":       fw.BoolAttribute{Optional: true},
			"mode":     fw.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("auto")},
			"fast":     fw.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(false)},
			"password": fw.StringAttribute{Optional: true, Sensitive: true},
			"labels":   fw.MapAttribute{Optional: true, ElementType: types.StringType},
			"tags":     fw.SetAttribute{Optional: true, ElementType: types.StringType},
			"boot":     fw.ListAttribute{Optional: true, ElementType: types.StringType},

			// SDKv2 has nothing like these.
			"extra":  fw.DynamicAttribute{Optional: true},
			"ratio":  fw.NumberAttribute{Optional: true},
			"video":  fw.SingleNestedAttribute{Optional: true, Attributes: attributes{"type": required, "ram": number, "slot": computed}},
			"mounts": fw.MapNestedAttribute{Optional: true, NestedObject: fw.NestedAttributeObject{Attributes: attributes{"source": required, "handle": computed}}},
			"cpu":    fw.ListNestedAttribute{Optional: true, NestedObject: fw.NestedAttributeObject{Attributes: attributes{"model": text, "cores": number, "check": text}}},
		},
		Blocks: map[string]fw.Block{
			"disk": fw.ListNestedBlock{NestedObject: block(attributes{
				"dev": required, "size": number, "cache": text, "serial": text, "uid": computed, "token": fw.StringAttribute{Optional: true, WriteOnly: true},
			})},
			"input": fw.ListNestedBlock{NestedObject: block(attributes{"type": text, "bus": text, "slot": computed})},
			"card": fw.ListNestedBlock{NestedObject: block(attributes{"net": required, "mtu": number, "firewall": fw.BoolAttribute{Optional: true}, "mac": fw.StringAttribute{
				Optional: true, Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseNonNullStateForUnknown()},
			}})},
			"nic": fw.SetNestedBlock{NestedObject: block(attributes{"net": required, "mac": text, "mtu": number, "port": computed})},
		},
	}
}

type frameworkVM struct {
	*api
	name     string
	schema   fw.Schema
	upgrade  func(object) // from the version before, or from another type
	privates []string     // what each call found under the provider's own key
}

func (v *frameworkVM) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = v.name
}

func (v *frameworkVM) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = v.schema
}

func document(v tftypes.Value) object {
	return prune(plain(v), false).(object)
}

// plain returns a value as encoding/json would read it. An unknown value is null.
func plain(v tftypes.Value) any {
	var (
		members map[string]tftypes.Value
		items   []tftypes.Value
		number  big.Float
		text    string
	)
	switch {
	case !v.IsKnown() || v.IsNull():
		return nil
	case v.As(&members) == nil:
		out := object{}
		for name, member := range members {
			if out[name] = plain(member); name == "extra" && out[name] != nil {
				out[name] = object{"value": out[name], "type": member.Type()}
			}
		}
		return out
	case v.As(&items) == nil:
		out := []any{}
		for _, item := range items {
			out = append(out, plain(item))
		}
		return out
	case v.As(&number) == nil:
		return json.Number(number.Text('f', -1))
	case v.As(&text) == nil:
		return text
	}
	return v.Equal(tftypes.NewValue(tftypes.Bool, true))
}

func failed(diags *fwdiag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("API error", err.Error())
	}
	return err != nil
}

func (v *frameworkVM) set(ctx context.Context, vm object, state *tfsdk.State, diags *fwdiag.Diagnostics) {
	for name := range v.schema.Blocks {
		if vm[name] == nil {
			vm[name] = []any{}
		}
	}
	var err error
	state.Raw, err = tfprotov6.RawState{JSON: marshal(vm)}.Unmarshal(v.schema.Type().TerraformType(ctx))
	failed(diags, err)
}

func (v *frameworkVM) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	failed(&resp.Diagnostics, v.put(nil, document(req.Plan.Raw), document(req.Config.Raw)))
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "etag", []byte(`"one"`))...)
	v.set(ctx, v.get(), &resp.State, &resp.Diagnostics)
}

func (v *frameworkVM) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	etag, _ := req.Private.GetKey(ctx, "etag")
	if v.privates = append(v.privates, string(etag)); v.vm == nil {
		resp.State.RemoveResource(ctx)
	} else if !failed(&resp.Diagnostics, v.readFailure) {
		v.set(ctx, v.get(), &resp.State, &resp.Diagnostics)
	}
}

func (v *frameworkVM) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	etag, _ := req.Private.GetKey(ctx, "etag")
	v.privates = append(v.privates, string(etag))
	if !failed(&resp.Diagnostics, v.put(document(req.State.Raw), document(req.Plan.Raw), document(req.Config.Raw))) {
		v.set(ctx, v.get(), &resp.State, &resp.Diagnostics)
	} else if v.storesPartial {
		v.set(ctx, v.get(), &resp.State, &resp.Diagnostics)
	}
}

func (v *frameworkVM) Delete(_ context.Context, _ resource.DeleteRequest, resp *resource.DeleteResponse) {
	failed(&resp.Diagnostics, v.remove())
}

func (*frameworkVM) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (v *frameworkVM) convert(ctx context.Context, raw *tfprotov6.RawState, state *tfsdk.State, diags *fwdiag.Diagnostics) {
	var old object
	if !failed(diags, json.Unmarshal(raw.JSON, &old)) {
		v.upgrade(old)
		v.set(ctx, old, state, diags)
	}
}

func (v *frameworkVM) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {StateUpgrader: func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
		v.convert(ctx, req.RawState, &resp.State, &resp.Diagnostics)
	}}}
}

func (v *frameworkVM) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		v.convert(ctx, req.SourceRawState, &resp.TargetState, &resp.Diagnostics)
	}}}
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

func (v *frameworkVM) serve(resources typedattr.Resources) tfprotov6.ProviderServer {
	return typedattr.Protocol6(providerserver.NewProtocol6(frameworkProvider{v})(), resources)
}

func sdkSchema() map[string]*sdk.Schema {
	type attributes = map[string]*sdk.Schema
	text, number, required, computed := &sdk.Schema{Type: sdk.TypeString, Optional: true}, &sdk.Schema{Type: sdk.TypeInt, Optional: true},
		&sdk.Schema{Type: sdk.TypeString, Required: true}, &sdk.Schema{Type: sdk.TypeString, Computed: true}
	texts := func(typ sdk.ValueType) *sdk.Schema {
		return &sdk.Schema{Type: typ, Optional: true, Elem: &sdk.Schema{Type: sdk.TypeString}}
	}
	block := func(typ sdk.ValueType, most int, a attributes) *sdk.Schema {
		return &sdk.Schema{Type: typ, Optional: true, MaxItems: most, Elem: &sdk.Resource{Schema: a}}
	}
	console := block(sdk.TypeList, 0, attributes{"type": text})
	console.Computed = true
	return attributes{
		"name":  {Type: sdk.TypeString, Required: true, ForceNew: true},
		"title": text, "image": text, "memory": number, "unit": text, "status": computed,
		"machine":  {Type: sdk.TypeString, Optional: true, Computed: true},
		"on":       {Type: sdk.TypeBool, Optional: true},
		"mode":     {Type: sdk.TypeString, Optional: true, Default: "auto"},
		"fast":     {Type: sdk.TypeBool, Optional: true, Default: false},
		"password": {Type: sdk.TypeString, Optional: true, Sensitive: true},
		"labels":   texts(sdk.TypeMap), "tags": texts(sdk.TypeSet), "boot": texts(sdk.TypeList),
		"cpu": block(sdk.TypeList, 1, attributes{"model": text, "cores": number, "check": text}),
		"disk": block(sdk.TypeList, 0, attributes{
			"dev": required, "size": number, "cache": text, "serial": text, "uid": computed, "token": {Type: sdk.TypeString, Optional: true, WriteOnly: true},
		}),
		"input": block(sdk.TypeList, 0, attributes{"type": text, "bus": text, "slot": computed}),
		"nic":   block(sdk.TypeSet, 0, attributes{"net": required, "mac": text, "mtu": number, "port": computed}),
		"card": block(sdk.TypeList, 0, attributes{
			"net": required, "mtu": number, "firewall": {Type: sdk.TypeBool, Optional: true}, "mac": {Type: sdk.TypeString, Optional: true, Computed: true},
		}),
		"console": console,
	}
}

type sdkVM struct{ *sdk.Resource }

func newSDKVM(a *api) *sdkVM {
	schema := sdkSchema()
	read := func(_ context.Context, d *sdk.ResourceData, _ any) diag.Diagnostics {
		if a.vm == nil {
			d.SetId("")
			return nil
		}
		if a.readFailure != nil && d.GetRawPlan().IsNull() {
			return diag.FromErr(a.readFailure)
		}
		vm := a.get()
		for name := range schema {
			if schema[name].WriteOnly {
				continue
			}
			if err := d.Set(name, vm[name]); err != nil {
				return diag.FromErr(err)
			}
		}
		return nil
	}
	write := func(ctx context.Context, d *sdk.ResourceData, _ any) diag.Diagnostics {
		prior, request := object{}, object{}
		for name := range schema {
			if prior[name], request[name] = d.GetChange(name); schema[name].Type == sdk.TypeSet {
				prior[name], request[name] = prior[name].(*sdk.Set).List(), request[name].(*sdk.Set).List()
			}
		}
		var config object
		text, _ := ctyjson.Marshal(d.GetRawConfig(), d.GetRawConfig().Type())
		_ = json.Unmarshal(text, &config)
		if prior = prune(clone(prior), true).(object); d.IsNewResource() {
			prior = nil
		}
		err := a.put(prior, prune(clone(request), true).(object), config)
		if d.SetId(a.at("/id")); err != nil {
			if a.storesPartial {
				read(ctx, d, nil)
			}
			return diag.FromErr(err)
		}
		return read(ctx, d, nil)
	}
	return &sdkVM{&sdk.Resource{
		Schema: schema, CreateContext: write, ReadContext: read, UpdateContext: write,
		DeleteContext: func(context.Context, *sdk.ResourceData, any) diag.Diagnostics { return diag.FromErr(a.remove()) },
		Importer:      &sdk.ResourceImporter{StateContext: sdk.ImportStatePassthroughContext},
	}}
}

func (r *sdkVM) serve(t testing.TB, resources typedattr.Resources) tfprotov6.ProviderServer {
	p := &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{typeName: r.Resource}}
	require.NoError(t, p.InternalValidate())
	server, err := tf5to6server.UpgradeServer(t.Context(), func() tfprotov5.ProviderServer { return typedattr.Protocol5(p.GRPCProvider(), resources) })
	require.NoError(t, err)
	return server
}
