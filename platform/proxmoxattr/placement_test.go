package proxmoxattr_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

// placedOnCells places a guest on an AMD host whose cells have two cores of two threads.
func placedOnCells(cells int, request nodeinfo.Request) nodeinfo.Placement {
	host := nodeinfo.Info{Arch: "x86_64", Vendor: "AMD"}
	for id := range cells {
		cell := nodeinfo.Cell{ID: id, MemoryBytes: new(int64(64 << 30))}
		cell.HugePages = []nodeinfo.HugePages{{SizeBytes: 1 << 30, Count: 8}, {SizeBytes: 32 << 20, Count: 64}}
		for n := 4 * id; n < 4*id+4; n++ {
			cell.CPUs = append(cell.CPUs, nodeinfo.CPU{ID: n, Siblings: cpu.MustParseSet(fmt.Sprintf("%d-%d", n&^1, n|1))})
		}
		host.Topology = append(host.Topology, cell)
	}
	placer, err := nodeinfo.NewPlacer(host, nodeinfo.InUse{})
	if err != nil {
		log.Fatal(err)
	}
	placement, err := placer.Place(request)
	if err != nil {
		log.Fatal(err)
	}
	return placement
}

func ExampleEncodePlacement() {
	placement := placedOnCells(3, nodeinfo.Request{VCPUs: 8, MemoryBytes: 4 << 30, HugePageBytes: 1 << 30})
	config, err := proxmoxattr.EncodePlacement(computeattr.MustParse(`{"name": "db"}`), placement)
	if err != nil {
		log.Fatal(err)
	}
	for key, value := range config.Members() {
		fmt.Printf("%s: %s\n", key, value.Text())
	}
	// Unordered output:
	// name: db
	// sockets: 2
	// cores: 4
	// affinity: 4-11
	// memory: 4096
	// hugepages: 1024
	// numa: 1
	// numa0: cpus=0-3,hostnodes=1,memory=2048,policy=bind
	// numa1: cpus=4-7,hostnodes=2,memory=2048,policy=bind
}

func TestAPlacementReplacesAnEarlierOne(t *testing.T) {
	remote := computeattr.MustParse(`{"cpu": "host,flags=+pcid,hidden=1", "sockets": 2, "cores": 1, "numa": 1, "memory": "1024",
		"numa0": "cpus=0,memory=512", "numa1": "cpus=1,memory=512"}`)
	placement := placedOnCells(2, nodeinfo.Request{VCPUs: 4, MemoryBytes: 1 << 30, Features: map[string]cpu.Policy{"aes": cpu.Require}})
	config, err := proxmoxattr.EncodePlacement(remote, placement)
	require.NoError(t, err)
	assert.JSONEq(t, `{"cpu": "host,flags=+aes;+pcid,hidden=1", "sockets": 1, "cores": 4, "numa": 1, "memory": 1024,
		"affinity": "4-7", "numa0": "cpus=0-3,hostnodes=1,memory=1024,policy=bind"}`, config.String())

	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{Previous: remote, Config: config, Remote: remote})
	require.NoError(t, err)
	require.NoError(t, plan.Refusal())
	assert.Equal(t, computeattr.PowerCycle, plan.Effect())
	plan, err = proxmoxattr.Rules().Plan(computeattr.Input{Previous: config, Config: config, Remote: plan.Merged()})
	require.NoError(t, err)
	assert.True(t, plan.IsEmpty(), plan)
}

func TestWhatProxmoxCannotPlace(t *testing.T) {
	for _, c := range []struct {
		base, want string
		request    nodeinfo.Request
	}{
		{`{}`, "at most 8 NUMA nodes, not 9", nodeinfo.Request{VCPUs: 36, MemoryBytes: 1 << 30}},
		{`{}`, "huge_page_bytes: Proxmox has", nodeinfo.Request{VCPUs: 2, MemoryBytes: 1 << 30, HugePageBytes: 32 << 20}},
		{`{}`, "memory_bytes: Proxmox counts", nodeinfo.Request{VCPUs: 2, MemoryBytes: 1e9}},
		{`{}`, "no host-model", nodeinfo.Request{VCPUs: 2, MemoryBytes: 1 << 30, Model: cpu.HostModel}},
		{`{"hugepages": "2"}`, "ask for huge_page_bytes", nodeinfo.Request{VCPUs: 2, MemoryBytes: 1 << 30}},
		{`{"hotplug": "disk,memory"}`, "hotplugged memory", nodeinfo.Request{VCPUs: 2, MemoryBytes: 1 << 30}},
		{`{"vcpus": 4, "cores": 4}`, "/vcpus: online: 4 exceeds", nodeinfo.Request{VCPUs: 2, MemoryBytes: 1 << 30}},
		{`{"data": {"cores": 1}}`, "wrapper", nodeinfo.Request{VCPUs: 2, MemoryBytes: 1 << 30}},
	} {
		_, err := proxmoxattr.EncodePlacement(computeattr.MustParse(c.base), placedOnCells(10, c.request))
		assert.ErrorContains(t, err, c.want)
	}
	_, err := proxmoxattr.EncodePlacement(computeattr.Blob{}, nodeinfo.Placement{})
	assert.ErrorContains(t, err, "a pin for each vCPU")
}
