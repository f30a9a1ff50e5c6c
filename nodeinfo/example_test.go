package nodeinfo_test

import (
	"fmt"
	"log"
	"os"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleParse() {
	capabilities := must(os.ReadFile("testdata/x86.xml")) // from "virsh capabilities"
	host := must(nodeinfo.Parse(capabilities))

	fmt.Println(host.Arch, host.Vendor, host.Model)
	if host.Sockets != nil && host.TotalCores != nil {
		fmt.Println(*host.Sockets, "sockets,", *host.TotalCores, "cores,", len(host.Topology), "NUMA cells")
	}
	// Output:
	// x86_64 Intel Haswell
	// 2 sockets, 4 cores, 2 NUMA cells
}

func ExampleInfo_WithCPUMap() {
	host := must(nodeinfo.Parse(must(os.ReadFile("testdata/x86.xml"))))
	fmt.Println(host.Features, host.FeaturesComplete)

	cpuMap := must(nodeinfo.LoadCPUMap(os.DirFS("testdata/cpu_map"))) // usually /usr/share/libvirt/cpu_map
	host = host.WithCPUMap(cpuMap)
	fmt.Println(host.Features, host.FeaturesComplete)
	// Output:
	// [invtsc pdpe1gb vmx] false
	// [aes avx2 fpu invtsc pdpe1gb rtm sse2 vmx] true
}

func ExampleInfo_WithDomainCapabilities() {
	host := must(nodeinfo.Parse(must(os.ReadFile("testdata/x86.xml"))))
	host = must(host.WithDomainCapabilities(must(os.ReadFile("testdata/domcaps.xml"))))

	for _, finding := range host.Check(cpu.Spec{Model: new("Skylake-Server")}) {
		fmt.Println(finding.Message)
	}
	// Output:
	// the model Skylake-Server needs flags that this host does not offer (avx512f, rtm); disable them, or choose another model
}

func ExampleInfo_Check() {
	host := must(nodeinfo.Parse(must(os.ReadFile("testdata/x86.xml"))))

	for _, finding := range host.Check(cpu.Spec{
		VCPUs:    new(12),
		Affinity: new(cpu.MustParseSet("6-9")),
		Features: map[string]cpu.Policy{"vmx": cpu.Require, "avx2": cpu.Require},
	}) {
		fmt.Println(finding.Severity, finding.Code, finding.Field)
	}
	// Output:
	// error cpu_missing affinity
	// warning vcpus_over_host vcpus
	// unverified feature_unverified features
}

func ExampleInfo_MachineAliases() {
	host := must(nodeinfo.Parse(must(os.ReadFile("testdata/x86.xml"))))
	rules := must(computeattr.NewRules(computeattr.Rule{Path: "/machine", Aliases: host.MachineAliases("x86_64")}))

	plan := must(rules.Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"machine": "q35"}`),
		Remote: computeattr.MustParse(`{"machine": "pc-q35-8.2"}`),
	}))
	fmt.Println(plan.IsEmpty())
	// Output: true
}

func ExampleBaseline() {
	common := must(nodeinfo.Baseline(
		nodeinfo.Info{Name: "new", Features: []string{"aes", "avx2", "invtsc"}, FeaturesComplete: true},
		nodeinfo.Info{Name: "old", Features: []string{"aes", "invtsc"}, FeaturesComplete: true},
	))
	fmt.Println("usable:", common.Features, "not migratable:", common.Unmigratable)
	for _, host := range common.Hosts {
		fmt.Println(host.Host, "rules out", host.Missing)
	}
	// Output:
	// usable: [aes] not migratable: [invtsc]
	// new rules out []
	// old rules out [avx2]
}

func ExamplePlacer_Place() {
	host := must(nodeinfo.Parse(must(os.ReadFile("../examples/nodeinfo/sample/capabilities.xml"))))
	placer := must(nodeinfo.NewPlacer(host, nodeinfo.InUse{}))

	for _, guest := range []nodeinfo.Request{
		{Name: "db", VCPUs: 8, MemoryBytes: 8 << 30, HugePageBytes: 1 << 30},
		{Name: "build", VCPUs: 24, MemoryBytes: 16 << 30},
	} {
		placement, err := placer.Place(guest)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(guest.Name, "gets CPUs", placement.HostCPUs(), "in cell", placement.Nodes[0].HostCell)
	}
	// Output:
	// db gets CPUs 1-4,17-20 in cell 0
	// guest "build" does not fit: needs 12 cores, and cell 0 has 3 free, cell 1 has 8 free
}

func ExampleChoose() {
	var placers []*nodeinfo.Placer
	for _, file := range []string{"testdata/x86.xml", "../examples/nodeinfo/sample/capabilities.xml"} {
		placers = append(placers, must(nodeinfo.NewPlacer(must(nodeinfo.Parse(must(os.ReadFile(file)))), nodeinfo.InUse{})))
	}
	guest := nodeinfo.Request{Name: "db", VCPUs: 8, MemoryBytes: 1 << 30}

	choices := must(nodeinfo.Choose(guest, placers...))
	if best := choices[0]; best.Err == nil {
		placement := must(placers[best.Index].Place(guest))
		fmt.Println("host", best.Index, "CPUs", placement.HostCPUs())
	}
	fmt.Println("host", choices[1].Index, choices[1].Err)
	// Output:
	// host 1 CPUs 1-4,17-20
	// host 0 guest "db" does not fit: needs 4 cores, and cell 0 has 1 free, cell 1 has 2 free
}
