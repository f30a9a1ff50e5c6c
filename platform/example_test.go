package platform_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
)

func ExampleNamed() {
	chosen, err := platform.Named("opennebula")
	if err != nil {
		log.Fatal(err)
	}
	remote, err := chosen.Parse([]byte(`<TEMPLATE><VCPU>2</VCPU><MEMORY>512</MEMORY></TEMPLATE>`))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := chosen.Rules.Plan(computeattr.Input{Config: computeattr.MustParse(`{"vcpu": 2}`), Remote: remote})
	fmt.Println(plan, err)
	// Output: No changes. <nil>
}

func ExamplePlatform_ParseGuest() {
	proxmox, _ := platform.Named("proxmox")
	guest, err := proxmox.ParseGuest([]byte(`{"sockets": 2, "cores": 4, "memory": 1024}`))
	if err != nil {
		log.Fatal(err)
	}
	vsphere, _ := platform.Named("foreman-vsphere")
	text, err := vsphere.FormatGuest(guest.Set, guest.MemoryBytes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output:
	// {
	//   "cpus": 8,
	//   "corespersocket": 4,
	//   "memory_mb": 1024
	// }
}
