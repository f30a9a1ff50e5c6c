package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// placementSource is example_placement: where each of some guests goes on the libvirt host.
type placementSource struct{ frameworkSource }

type placementModel struct {
	Capabilities types.String      `tfsdk:"capabilities"`
	Reserved     types.String      `tfsdk:"reserved_cpus"`
	Guests       []placedGuest     `tfsdk:"guest"`
	XML          map[string]string `tfsdk:"xml"`
}

type placedGuest struct {
	Name          string       `tfsdk:"name"`
	VCPUs         int          `tfsdk:"vcpus"`
	MemoryBytes   int64        `tfsdk:"memory_bytes"`
	HugePageBytes types.Int64  `tfsdk:"huge_page_bytes"`
	NoSiblings    types.Bool   `tfsdk:"no_siblings"`
	NearCell      *int         `tfsdk:"near_cell"`
	Model         types.String `tfsdk:"model"`
}

func (*placementSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"capabilities": schema.StringAttribute{Optional: true, Description: "Saved output of virsh capabilities, in place of the daemon's."},
		"reserved_cpus": schema.StringAttribute{
			Optional: true, Description: `The CPUs that the host keeps: by default its first core, and with "" none.`,
		},
		"xml": schema.MapAttribute{
			Computed: true, ElementType: types.StringType, Description: "By guest, the elements to put inside its <domain>.",
		},
	}
	resp.Schema.Blocks = map[string]schema.Block{"guest": schema.ListNestedBlock{
		Description: "Add a new guest at the end, where it moves no other.",
		NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
			"name":            schema.StringAttribute{Required: true},
			"vcpus":           schema.Int64Attribute{Required: true},
			"memory_bytes":    schema.Int64Attribute{Required: true},
			"huge_page_bytes": schema.Int64Attribute{Optional: true},
			"no_siblings":     schema.BoolAttribute{Optional: true},
			"near_cell":       schema.Int64Attribute{Optional: true},
			"model":           schema.StringAttribute{Optional: true},
		}},
	}}
}

func (s *placementSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model placementModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	placer, err := s.placer(model)
	if err != nil {
		resp.Diagnostics.AddError("No guest can be placed on the host", err.Error())
		return
	}
	model.XML = map[string]string{}
	for n, guest := range model.Guests {
		block := path.Root("guest").AtListIndex(n)
		findings, err := guest.place(placer, model.XML)
		if err != nil {
			resp.Diagnostics.AddAttributeError(block, "A guest cannot be placed", err.Error())
		}
		for _, finding := range findings {
			resp.Diagnostics.AddAttributeWarning(block, "A guest may not suit the host", finding.String())
		}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}

func (s *placementSource) placer(model placementModel) (placer *nodeinfo.Placer, err error) {
	var inUse nodeinfo.InUse
	if !model.Reserved.IsNull() {
		inUse.Reserved = new(cpu.Set)
		if err := inUse.Reserved.UnmarshalText([]byte(model.Reserved.ValueString())); err != nil {
			return nil, fmt.Errorf("reserved_cpus: %w", err)
		}
	}
	var host nodeinfo.Info
	if model.Capabilities.IsNull() {
		host, err = s.api.node()
	} else {
		host, err = nodeinfo.Parse([]byte(model.Capabilities.ValueString()))
	}
	if err != nil {
		return nil, err
	}
	return nodeinfo.NewPlacer(host, inUse)
}

// place adds the guest's elements to xml.
func (g placedGuest) place(placer *nodeinfo.Placer, xml map[string]string) ([]nodeinfo.Finding, error) {
	if _, isRepeated := xml[g.Name]; isRepeated {
		return nil, fmt.Errorf("name: an earlier guest is also called %q", g.Name)
	}
	placement, err := placer.Place(nodeinfo.Request{
		Name: g.Name, VCPUs: g.VCPUs, MemoryBytes: g.MemoryBytes, HugePageBytes: g.HugePageBytes.ValueInt64(),
		NoSiblings: g.NoSiblings.ValueBool(), NearCell: g.NearCell, Model: g.Model.ValueString(),
	})
	if err != nil {
		return nil, err
	}
	domain, err := libvirtattr.EncodePlacement(computeattr.Blob{}, placement)
	if err != nil {
		return nil, fmt.Errorf("guest %q: %w", g.Name, err)
	}
	text, err := libvirtattr.FormatXML(domain)
	xml[g.Name] = strings.TrimSuffix(strings.TrimPrefix(string(text), "<domain>\n"), "</domain>\n")
	return placement.Findings, err
}
