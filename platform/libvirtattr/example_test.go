package libvirtattr_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/libvirtattr"
)

func ExampleEncodeCPU() {
	domain, err := libvirtattr.EncodeCPU(computeattr.Blob{}, cpu.Spec{Model: new(cpu.HostModel), Sockets: new(2), Cores: new(4)})
	if err != nil {
		log.Fatal(err)
	}
	if domain, err = libvirtattr.EncodeMemory(domain, 4<<30); err != nil {
		log.Fatal(err)
	}
	document, err := libvirtattr.FormatXML(domain)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", document)
	// Output:
	// <domain>
	//   <cpu mode="host-model">
	//     <topology sockets="2" cores="4" threads="1"/>
	//   </cpu>
	//   <vcpu>8</vcpu>
	//   <memory unit="KiB">4194304</memory>
	// </domain>
}

// The user deletes shares from the configuration, and raises the vCPUs.
func ExampleApplyCPU() {
	domain, err := libvirtattr.Parse([]byte(`<domain><vcpu>2</vcpu><cputune><shares>50</shares></cputune></domain>`))
	if err != nil {
		log.Fatal(err)
	}
	remote, err := libvirtattr.DecodeCPU(domain)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := libvirtattr.CPU().Diff(cpu.Input{
		Previous: cpu.Spec{VCPUs: new(2), Shares: new(50)},
		Config:   cpu.Spec{VCPUs: new(4)},
		Remote:   remote,
	})
	if err != nil {
		log.Fatal(err)
	}
	if domain, err = libvirtattr.ApplyCPU(domain, plan); err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Effect(), domain)
	// Output: power_cycle {"vcpu":{"#text":"4"}}
}
