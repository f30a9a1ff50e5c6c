package opennebulaattr_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

func TestParseNode(t *testing.T) {
	// A CPU that two VMs share is listed twice.
	sample := strings.Replace(string(platformtest.SampleFile(t, "opennebula-host.xml")), "1:17,", "1:17,1:18,", 1)
	info, err := opennebulaattr.ParseNode([]byte(sample))
	require.NoError(t, err)
	require.Len(t, info.Topology, 2)
	low, high := cpu.MustParseSet("0,4"), cpu.MustParseSet("1,5")
	assert.Equal(t, nodeinfo.Cell{
		MemoryBytes: new(int64(16 << 30)), HugePages: []nodeinfo.HugePages{{SizeBytes: 2 << 20}},
		CPUs: []nodeinfo.CPU{
			{ID: 0, CoreID: new(0), Siblings: low}, {ID: 1, CoreID: new(1), Siblings: high},
			{ID: 4, CoreID: new(0), Siblings: low}, {ID: 5, CoreID: new(1), Siblings: high},
		},
	}, info.Topology[0])
	assert.Len(t, info.Features, 13)
	assert.Len(t, info.Models, 6)
	assert.Contains(t, info.Models, nodeinfo.Model{Name: "Westmere", Usable: new(true)})

	info.Topology, info.Features, info.Models = nil, nil, nil
	assert.Equal(t, nodeinfo.Info{
		ID: "4", Name: "kvm-04", Arch: "x86_64", Model: "Broadwell-noTSX-IBRS", Brand: "Example(R) Server CPU 2000 @ 2.40GHz",
		Threads: new(2), TotalCores: new(4), LogicalCPUs: new(8), MemoryBytes: new(int64(32 << 30)), FeaturesComplete: true,
	}, info)
}

func TestUnmonitoredHostIsUnknown(t *testing.T) {
	info, err := opennebulaattr.ParseNode([]byte("<HOST><ID>0</ID><HOST_SHARE><TOTAL_CPU>0</TOTAL_CPU><TOTAL_MEM>0</TOTAL_MEM><NUMA_NODES/></HOST_SHARE></HOST>"))
	require.NoError(t, err)
	assert.Equal(t, nodeinfo.Info{ID: "0"}, info)
}

func TestParseNodeRefuses(t *testing.T) {
	sample := string(platformtest.SampleFile(t, "opennebula-host.xml"))
	for want, document := range map[string]string{
		"empty":                 "",
		"describes no host":     "<HOST/>",
		"is <HOST_POOL>":        "<HOST_POOL>" + sample + "</HOST_POOL>",
		"truncated":             sample[:500],
		"<TOTAL_MEM>":           strings.Replace(sample, "33554432", "32G", 1),
		"has no NODE_ID":        strings.ReplaceAll(sample, "NODE_ID>", "OTHER>"),
		"needs an ID, and CPUS": strings.Replace(sample, "2:-1", "two:-1", 1),
		"CPU 0 is in two cores": strings.Replace(sample, "2:-1", "0:-1", 1),
	} {
		_, err := opennebulaattr.ParseNode([]byte(document))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParseNode(f *testing.F) {
	f.Add(platformtest.SampleFile(f, "opennebula-host.xml"))
	f.Add([]byte("<HOST><HOST_SHARE><NUMA_NODES><NODE><NODE_ID>0</NODE_ID><CORE><ID>0</ID><CPUS>0:-1,1:2</CPUS></CORE></NODE></NUMA_NODES></HOST_SHARE></HOST>"))
	f.Fuzz(func(t *testing.T, data []byte) {
		info, err := opennebulaattr.ParseNode(data)
		if err != nil {
			return
		}
		for _, cell := range info.Topology {
			for _, logical := range cell.CPUs {
				require.True(t, logical.Siblings.Contains(logical.ID))
			}
		}
		_, err = json.Marshal(info)
		require.NoError(t, err)
	})
}
