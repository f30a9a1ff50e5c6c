package typedattr_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-mux/tf6muxserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr"
)

// These are the provider's own.
var (
	newProvider    func() provider.Provider
	newSDKProvider func() *schema.Provider
)

// This is the whole main function of a provider on the Plugin Framework.
func ExampleProtocol6() {
	server := typedattr.Protocol6(providerserver.NewProtocol6(newProvider())(), typedattr.Resources{"acme_vm": {}})
	if err := tf6server.Serve("example.com/acme/acme", func() tfprotov6.ProviderServer { return server }); err != nil {
		log.Fatal(err)
	}
}

// This is the whole main function of a provider on SDKv2.
func ExampleProtocol5_main() {
	server := typedattr.Protocol5(newSDKProvider().GRPCProvider(), typedattr.Resources{"acme_vm": {}})
	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: func() tfprotov5.ProviderServer { return server }})
}

// A provider on both SDKs wraps its mux. Its acceptance tests then use the same function as main.
func ExampleProtocol6_mux() {
	newServer := func() (tfprotov6.ProviderServer, error) {
		ctx := context.Background()
		sdk, err := tf5to6server.UpgradeServer(ctx, newSDKProvider().GRPCProvider)
		if err != nil {
			return nil, err
		}
		mux, err := tf6muxserver.NewMuxServer(ctx, providerserver.NewProtocol6(newProvider()), func() tfprotov6.ProviderServer { return sdk })
		if err != nil {
			return nil, err
		}
		return typedattr.Protocol6(mux.ProviderServer(), typedattr.Resources{"acme_vm": {}, "acme_network": {}}), nil
	}

	// Give this to each resource.TestCase as its ProtoV6ProviderFactories.
	factories := map[string]func() (tfprotov6.ProviderServer, error){"acme": newServer}
	_ = factories
}

func ExampleResources() {
	resources := typedattr.Resources{"acme_vm": computeattr.MustRules(
		computeattr.Rule{Path: "/disks", KeyedBy: []string{"target"}},
		computeattr.Rule{Path: "/labels", Shared: true},
		computeattr.Rule{Path: "/clone", WriteOnly: true},
		computeattr.Rule{Path: "/vcpus", Effect: computeattr.PowerCycle},
	)}
	fmt.Println(resources["acme_vm"].At("/labels/team").Shared)
	// Output: true
}

// On SDKv2, the wrapped server is what plugin.ServeOpts.GRPCProviderFunc returns.
func ExampleProtocol5() {
	ctx, acme := context.Background(), &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_vm": lowerCaseVM()}}
	server := typedattr.Protocol5(acme.GRPCProvider(), typedattr.Resources{"acme_vm": {}})

	// Terraform creates a machine, whose address the API returns in lower case.
	typ := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"id": tftypes.String, "mac": tftypes.String}}
	none, _ := tfprotov5.NewDynamicValue(typ, tftypes.NewValue(typ, nil))
	config, _ := tfprotov5.NewDynamicValue(typ, tftypes.NewValue(typ, map[string]tftypes.Value{
		"id": tftypes.NewValue(tftypes.String, nil), "mac": tftypes.NewValue(tftypes.String, "52:54:00:AB:CD:EF"),
	}))
	plan, _ := server.PlanResourceChange(ctx, &tfprotov5.PlanResourceChangeRequest{TypeName: "acme_vm", Config: &config, PriorState: &none, ProposedNewState: &config})
	applied, _ := server.ApplyResourceChange(ctx, &tfprotov5.ApplyResourceChangeRequest{
		TypeName: "acme_vm", Config: &config, PriorState: &none, PlannedState: plan.PlannedState, PlannedPrivate: plan.PlannedPrivate,
	})
	read, _ := server.ReadResource(ctx, &tfprotov5.ReadResourceRequest{TypeName: "acme_vm", CurrentState: applied.NewState, Private: applied.Private})

	state, _ := read.NewState.Unmarshal(typ)
	mac, _, _ := tftypes.WalkAttributePath(state, tftypes.NewAttributePath().WithAttributeName("mac"))
	fmt.Println(mac)
	// Output: tftypes.String<"52:54:00:AB:CD:EF">
}

func lowerCaseVM() *schema.Resource {
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("vm1")
		return diag.FromErr(d.Set("mac", "52:54:00:ab:cd:ef"))
	}
	return &schema.Resource{
		Schema:        map[string]*schema.Schema{"mac": {Type: schema.TypeString, Required: true, ForceNew: true}},
		CreateContext: read, ReadContext: read,
	}
}
