package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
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

// Muxed providers must declare the very same provider block.
const (
	foremanURLDescription    = "The address of the Foreman API, for the VM resources."
	libvirtSocketDescription = "The unix socket of a session libvirtd, for the domain resources and the node data sources. It has no default."
	proxmoxURLDescription    = "The address of a Proxmox node's API, up to /nodes/NAME, for the Proxmox VM resource."
)

func newSDKProvider() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"foreman_url":    {Type: schema.TypeString, Optional: true, Description: foremanURLDescription},
			"libvirt_socket": {Type: schema.TypeString, Optional: true, Description: libvirtSocketDescription},
			"proxmox_url":    {Type: schema.TypeString, Optional: true, Description: proxmoxURLDescription},
		},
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
			return &settings{
				foremanURL:    d.Get("foreman_url").(string),
				libvirtSocket: d.Get("libvirt_socket").(string),
				proxmoxURL:    d.Get("proxmox_url").(string),
			}, nil
		},
	}
}

type frameworkProvider struct{}

func (frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "example"
}

func (frameworkProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{
		"foreman_url":    providerschema.StringAttribute{Optional: true, Description: foremanURLDescription},
		"libvirt_socket": providerschema.StringAttribute{Optional: true, Description: libvirtSocketDescription},
		"proxmox_url":    providerschema.StringAttribute{Optional: true, Description: proxmoxURLDescription},
	}
}

func (frameworkProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	setting := func(name string) string {
		var value types.String
		resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(name), &value)...)
		return value.ValueString()
	}
	configured := &settings{
		foremanURL:    setting("foreman_url"),
		libvirtSocket: setting("libvirt_socket"),
	}
	resp.ResourceData, resp.DataSourceData = configured, configured
}

func (frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{newFrameworkVM, newFrameworkDomain, newXMLDomain, newFrameworkTyped}
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{newFrameworkNode, newPlacementSource}
}
