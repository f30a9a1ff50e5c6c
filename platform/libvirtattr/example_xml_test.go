package libvirtattr_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

func mustParseXML(text string) computeattr.Blob {
	domain, err := libvirtattr.ParseXML([]byte(text))
	if err != nil {
		log.Fatal(err)
	}
	return domain
}

func ExampleUpdateRequest() {
	config := mustParseXML(`<domain>
	  <memory unit='GiB'>2</memory>
	  <vcpu current='3'>4</vcpu>
	  <os><type machine='q35'>hvm</type></os>
	</domain>`)
	remote := mustParseXML(`<domain type='kvm'>
	  <name>web</name>
	  <memory unit='KiB'>1048576</memory>
	  <vcpu placement='static' current='2'>4</vcpu>
	  <os><type arch='x86_64' machine='pc-q35-7.2'>hvm</type></os>
	</domain>`)

	plan, err := libvirtattr.Rules().Plan(computeattr.Input{Config: config, Remote: remote})
	if err != nil {
		log.Fatal(err)
	}
	request, err := libvirtattr.UpdateRequest(plan)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(request.XML)
	for _, call := range request.Calls {
		fmt.Println("live:", call.Kind, call.Value)
	}
	fmt.Println("after a power cycle:", request.PowerCycle)
	// Output:
	// <domain type="kvm">
	//   <name>web</name>
	//   <memory unit="GiB">2</memory>
	//   <vcpu placement="static" current="3">4</vcpu>
	//   <os>
	//     <type arch="x86_64" machine="pc-q35-7.2">hvm</type>
	//   </os>
	// </domain>
	// live: SetVcpusFlags 3
	// after a power cycle: [/memory/#text]
}

func ExampleRewriteXML() {
	const written = `<domain><!-- plenty --><memory unit='GiB'>2</memory></domain>`
	remote := mustParseXML(`<domain><name>web</name><memory unit='KiB'>1048576</memory></domain>`)

	projected, err := libvirtattr.Rules().Project(mustParseXML(written), remote)
	if err != nil {
		log.Fatal(err)
	}
	state, err := libvirtattr.RewriteXML([]byte(written), projected)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", state)
	// Output: <domain><!-- plenty --><memory unit='GiB'>1</memory></domain>
}

func ExampleWithRunning() {
	config := mustParseXML(`<domain><vcpu>4</vcpu></domain>`)
	inactive := mustParseXML(`<domain><vcpu placement='static'>4</vcpu></domain>`)
	live := mustParseXML(`<domain id='7'><vcpu placement='static' current='2'>4</vcpu></domain>`)

	remote, err := libvirtattr.WithRunning(inactive, live)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := libvirtattr.Rules().Plan(computeattr.Input{Config: config, Remote: remote})
	if err != nil {
		log.Fatal(err)
	}
	change := plan.Changes()[0]
	fmt.Println(change.Path, change.Old, "->", change.New)
	// Output: /vcpu/@current "2" -> "4"
}
