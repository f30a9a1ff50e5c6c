package cpu_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/cpu"
)

func ExampleSpec_Validate() {
	spec := cpu.Spec{Sockets: new(1), Cores: new(6), Online: new(8), Limit: new(-1.0)}
	fmt.Println(spec.Validate())
	// Output:
	// limit: must be a number of host CPUs from 0 to 65535, not -1
	// online: 8 exceeds the maximum of 6 vcpus
}

func ExampleSpec_WithDefaults() {
	profile := cpu.Spec{Cores: new(4), NUMA: new(true)}
	spec, err := cpu.Spec{NUMA: new(false)}.WithDefaults(profile)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*spec.Cores, *spec.NUMA)
	// Output: 4 false
}

func ExampleParse() {
	spec, err := cpu.Parse([]byte(`{"arch": "arm64", "cores": 2}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*spec.Normalize().Arch, *spec.Cores, spec.Model == nil)
	// Output: aarch64 2 true
}

func ExampleParseSet() {
	set, err := cpu.ParseSet("0-7,^3")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set, set.Len(), set.Difference(cpu.MustParseSet("0-5")))
	// Output: 0-2,4-7 7 6-7
}

func ExamplePlatform_Diff() {
	var platform cpu.Platform // or one such as proxmoxattr.CPU()
	plan, err := platform.Diff(cpu.Input{
		Config: cpu.Spec{Arch: new("amd64"), Model: new("")},
		Remote: cpu.Spec{Arch: new("x86_64"), Model: new("EPYC"), Cores: new(4)},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range plan.Changes() {
		fmt.Println(change.Op, change.Path, change.Effect)
	}
	// Output: remove /model power_cycle
}
