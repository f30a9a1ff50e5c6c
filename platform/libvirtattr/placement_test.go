package libvirtattr_test

import (
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// placedOnSample places a guest on two cells of eight cores, which it calls AMD's.
func placedOnSample(request nodeinfo.Request) nodeinfo.Placement {
	data, err := os.ReadFile("../../examples/nodeinfo/sample/capabilities.xml")
	if err != nil {
		log.Fatal(err)
	}
	host, err := nodeinfo.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	host.Vendor = "AMD"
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
	placement := placedOnSample(nodeinfo.Request{VCPUs: 2, MemoryBytes: 2 << 30, HugePageBytes: 1 << 30})
	domain, err := libvirtattr.ParseXML([]byte(`<domain><name>db</name><cpu mode="host-model"/></domain>`))
	if err != nil {
		log.Fatal(err)
	}
	domain, err = libvirtattr.EncodePlacement(domain, placement)
	if err != nil {
		log.Fatal(err)
	}
	text, err := libvirtattr.FormatXML(domain)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// <domain>
	//   <name>db</name>
	//   <cpu mode="host-model">
	//     <feature name="topoext" policy="require"/>
	//     <topology sockets="1" cores="1" threads="2"/>
	//   </cpu>
	//   <memory unit="KiB">2097152</memory>
	//   <cputune>
	//     <emulatorpin cpuset="0,16"/>
	//     <vcpupin vcpu="0" cpuset="1"/>
	//     <vcpupin vcpu="1" cpuset="17"/>
	//   </cputune>
	//   <vcpu placement="static" cpuset="1,17">2</vcpu>
	//   <numatune>
	//     <memory mode="strict" nodeset="0"/>
	//   </numatune>
	//   <memoryBacking>
	//     <hugepages>
	//       <page unit="KiB" size="1048576"/>
	//     </hugepages>
	//   </memoryBacking>
	// </domain>
}

func placeInto(t *testing.T, children string, placement nodeinfo.Placement) (computeattr.Blob, error) {
	t.Helper()
	base, err := libvirtattr.ParseXML([]byte("<domain>" + children + "</domain>"))
	require.NoError(t, err)
	return libvirtattr.EncodePlacement(base, placement)
}

func TestAPlacementReplacesAnEarlierOneAndKeepsTheRest(t *testing.T) {
	placed, err := placeInto(t, `<future a="1"/><memory unit="GiB">1</memory><currentMemory unit="GiB">1</currentMemory>
		<vcpu placement="auto">6</vcpu><cputune><shares>50</shares><vcpupin vcpu="5" cpuset="9"/></cputune>
		<numatune><memory mode="preferred" placement="auto"/></numatune><memoryBacking><locked/></memoryBacking>
		<cpu mode="host-model"><topology sockets="1" dies="3" cores="2" threads="1"/><feature policy="disable" name="aes"/><numa>
		<cell id="0" cpus="0-1" memory="262144" memAccess="shared" future="x"/><cell id="1" cpus="2-3" memory="262144"/><cell id="2" cpus="4-5" memory="524288"/>
		</numa></cpu>`, placedOnSample(nodeinfo.Request{VCPUs: 20, MemoryBytes: 10 << 30, HugePageBytes: 1 << 30}))
	require.NoError(t, err)
	for path, want := range map[string]string{
		"/future/@a": "1", "/cputune/shares/#text": "50", "/cpu/numa/cell/0/@future": "x", "/cpu/numa/cell/0/@memAccess": "shared",
		"/memory/#text": "10485760", "/currentMemory/#text": "10485760", "/vcpu/#text": "20", "/vcpu/@placement": "static",
		"/cputune/vcpupin/5/@cpuset": "19", "/cputune/emulatorpin/@cpuset": "0,16",
		"/cpu/numa/cell/1/@cpus": "10-19", "/cpu/numa/cell/1/@memory": "5242880", "/cpu/numa/cell/2/@id": "",
		"/numatune/memory/@nodeset": "0,1", "/numatune/memory/@placement": "", "/numatune/memnode/1/@nodeset": "1", "/numatune/memnode/1/@mode": "preferred",
		"/memoryBacking/hugepages/page/0/@size": "1048576",
	} {
		got, _ := placed.Get(path)
		assert.Equal(t, want, got.Text(), path)
	}
	_, locked := placed.Get("/memoryBacking/locked")
	assert.True(t, locked)
	decoded, err := libvirtattr.DecodeCPU(placed)
	require.NoError(t, err)
	assert.Equal(t, map[string]cpu.Policy{"aes": cpu.Disable, "topoext": cpu.Require}, decoded.Features)
	assert.Equal(t, []int{2, 5, 2}, []int{*decoded.Sockets, *decoded.Cores, *decoded.Threads})
}

func TestWhatAPlacementCannotBeWrittenInto(t *testing.T) {
	const model = `<cpu mode="host-model"/>`
	placement := placedOnSample(nodeinfo.Request{VCPUs: 2, MemoryBytes: 1 << 30})
	for children, want := range map[string]string{
		"": "topoext, and a flag needs a model",
		model + "<memoryBacking><hugepages/></memoryBacking>":                                                     "ask for huge_page_bytes",
		model + `<devices><memory model="dimm"/></devices>`:                                                       "<memory> devices",
		model + "<numatune/><numatune/>":                                                                          "only once",
		model + `<maxMemory unit="MiB">512</maxMemory>`:                                                           "exceeds <maxMemory>",
		`<cpu mode="maximum"><numa><cell id="0"><distances/></cell><cell id="1"><distances/></cell></numa></cpu>`: "<distances>",
	} {
		_, err := placeInto(t, children, placement)
		assert.ErrorContains(t, err, want)
	}
	_, err := placeInto(t, model, placedOnSample(nodeinfo.Request{VCPUs: 2, MemoryBytes: 1e9}))
	require.ErrorContains(t, err, "memory_bytes: libvirt counts memory in KiB")
	_, err = placeInto(t, model, nodeinfo.Placement{})
	require.ErrorContains(t, err, "a pin for each vCPU")
}
