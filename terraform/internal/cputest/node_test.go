package cputest

import (
	"encoding/json"
	"testing"

	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

// NodeTypeName is the data source under test.
const NodeTypeName = "test_node"

// ReadNode reads the data source with some string arguments, and returns its state.
func ReadNode(t *testing.T, server tfprotov5.ProviderServer, arguments map[string]any) computeattr.Blob {
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov5.GetProviderSchemaRequest{})
	require.NoError(t, err)
	require.Empty(t, schemas.Diagnostics)
	typ := schemas.DataSourceSchemas[NodeTypeName].ValueType()
	written, err := computeattr.From(arguments)
	require.NoError(t, err)
	config := tfprotov5.DynamicValue{JSON: []byte(written.String())}
	value, err := config.Unmarshal(typ)
	require.NoError(t, err)
	config, err = tfprotov5.NewDynamicValue(typ, value)
	require.NoError(t, err)
	resp, err := server.ReadDataSource(t.Context(), &tfprotov5.ReadDataSourceRequest{TypeName: NodeTypeName, Config: &config})
	require.NoError(t, err)
	require.Empty(t, resp.Diagnostics)
	typeJSON, err := json.Marshal(typ)
	require.NoError(t, err)
	ctyType, err := ctyjson.UnmarshalType(typeJSON)
	require.NoError(t, err)
	state, err := msgpack.Unmarshal(resp.State.MsgPack, ctyType)
	require.NoError(t, err)
	text, err := ctyjson.Marshal(state, ctyType)
	require.NoError(t, err)
	return computeattr.MustParse(string(text))
}

// FullNode returns an Info in which every field is set, and its JSON.
func FullNode(t *testing.T) (nodeinfo.Info, string) {
	info := nodeinfo.Info{
		ID: "4c4c", Name: "kvm1", Arch: "aarch64", Model: "cortex-a72", Brand: "Graviton", Vendor: "ARM",
		Sockets: new(1), Dies: new(2), Cores: new(3), Threads: new(4), TotalCores: new(6), LogicalCPUs: new(24),
		CountsFromSummary: true, MemoryBytes: new(int64(1<<42 + 1)),
		Features: []string{"aes", "fp"}, FeaturesComplete: true, AbsentFeatures: []string{"sve"},
		Models:               []nodeinfo.Model{{Name: "a64fx", Usable: new(false), Blockers: []string{"sve"}}},
		LiveMigrationSupport: new(false), LiveMigrationTransports: []string{"tcp", "rdma"},
		Topology: []nodeinfo.Cell{{
			ID: 16, MemoryBytes: new(int64(1 << 41)), Distances: map[int]int{16: 10, 17: 21},
			HugePages: []nodeinfo.HugePages{{SizeBytes: 1 << 34, Count: 2}},
			CPUs:      []nodeinfo.CPU{{ID: 0, SocketID: new(36), DieID: new(0), ClusterID: new(5), CoreID: new(7), Siblings: cpu.MustParseSet("0,4")}},
		}},
		Caches: []nodeinfo.Cache{{ID: 1, Level: 3, Type: "both", SizeBytes: 1 << 25, CPUs: cpu.MustParseSet("0-23")}},
		Guests: []nodeinfo.Guest{{OSType: "hvm", Arch: "armv7l", DomainTypes: []string{"qemu"},
			Machines: []nodeinfo.Machine{{Name: "virt", Canonical: "virt-7.2", MaxVCPUs: new(512), Deprecated: true}}}},
		Hypervisor: &nodeinfo.Hypervisor{Type: "kvm", Arch: "aarch64", Machine: "virt", MaxVCPUs: new(256),
			Modes: map[string]bool{"custom": true, "host-model": false}, HostModel: "neoverse-n1"},
	}
	text, err := json.Marshal(info)
	require.NoError(t, err)
	want, err := computeattr.MustParse(string(text)).With("/hypervisor", []*nodeinfo.Hypervisor{info.Hypervisor})
	require.NoError(t, err)
	return info, want.String()
}

// SparseNode returns an Info that says next to nothing.
func SparseNode() nodeinfo.Info {
	return nodeinfo.Info{Arch: "s390x", Topology: []nodeinfo.Cell{{CPUs: []nodeinfo.CPU{{ID: 3}}}}}
}
