package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// settings is the provider block. Both halves of the provider hand a *settings
// to their resources and data sources.
type settings struct {
	foremanURL    string
	libvirtSocket string
	proxmoxURL    string
}

func newSettings(get func(name string) string) *settings {
	return &settings{get("foreman_url"), get("libvirt_socket"), get("proxmox_url")}
}

// settingDescriptions serves both halves, which must declare the very same provider block.
var settingDescriptions = map[string]string{
	"foreman_url":    "The address of the Foreman API, for the VM resources.",
	"libvirt_socket": "The unix socket of a session libvirtd, for the domain resources and the node data sources. It has no default.",
	"proxmox_url":    "The address of a Proxmox node's API, up to /nodes/NAME, for the Proxmox VM resource.",
}

func newSDKProvider() *schema.Provider {
	arguments := map[string]*schema.Schema{}
	for name, description := range settingDescriptions {
		arguments[name] = &schema.Schema{Type: schema.TypeString, Optional: true, Description: description}
	}
	return &schema.Provider{
		Schema: arguments,
		ResourcesMap: map[string]*schema.Resource{
			"example_vm_merged":       oneLineVM(),
			"example_host":            hostResource(),
			"example_compute_profile": profileResource(),
			"example_vm_sdk":          sdkVM(),
			"example_domain_sdk":      sdkDomain(),
			"example_proxmox_vm":      proxmoxVM(),
			"example_typed_sdk":       sdkTyped(),
		},
		DataSourcesMap: map[string]*schema.Resource{"example_node_info_sdk": sdkNode()},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			return newSettings(func(name string) string { return d.Get(name).(string) }), nil
		},
	}
}

var (
	sdkID      = &schema.Schema{Type: schema.TypeString, Computed: true} // -generate-config-out needs it declared.
	importByID = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
)

// readFailure drops a resource that is gone from the state, and reports any other error.
func readFailure(d *schema.ResourceData, err error) diag.Diagnostics {
	if errors.Is(err, errGone) {
		d.SetId("")
	}
	return diag.FromErr(unlessGone(err))
}

type frameworkProvider struct{}

func (frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "example"
}

func (frameworkProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{}
	for name, description := range settingDescriptions {
		resp.Schema.Attributes[name] = providerschema.StringAttribute{Optional: true, Description: description}
	}
}

func (frameworkProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	configured := newSettings(func(name string) string {
		return argument[types.String](ctx, req.Config, name, &resp.Diagnostics).ValueString()
	})
	resp.ResourceData, resp.DataSourceData = configured, configured
}

func (frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &frameworkVM{frameworkResource{typeName: "example_vm_framework"}} },
		func() resource.Resource {
			return &frameworkDomain{frameworkResource{typeName: "example_domain_framework"}}
		},
		func() resource.Resource { return &xmlDomain{frameworkResource{typeName: "example_domain_xml"}} },
		func() resource.Resource {
			return &frameworkTyped{frameworkResource{typeName: "example_typed_framework"}}
		},
	}
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return &frameworkNode{frameworkSource{typeName: "example_node_info"}} },
		func() datasource.DataSource { return &placementSource{frameworkSource{typeName: "example_placement"}} },
	}
}
