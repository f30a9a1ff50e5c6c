package opennebulaattr_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

func ExampleParse() {
	doc, err := opennebulaattr.Parse([]byte(`cpu = 0.5  disk = [ image = "Debian 13" ]`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc)
	// Output: {"CPU":"0.5","DISK":[{"IMAGE":"Debian 13"}]}
}

func ExampleUpdateRequest() {
	remote, err := opennebulaattr.Parse([]byte(`<VM><TEMPLATE>
		<CPU>0.5</CPU><MEMORY>2048</MEMORY><OS><ARCH>x86_64</ARCH></OS>
		<CPU_MODEL><MODEL>EPYC</MODEL></CPU_MODEL><DISK><DISK_ID>0</DISK_ID><SIZE>8192</SIZE></DISK>
	</TEMPLATE></VM>`))
	if err != nil {
		log.Fatal(err)
	}
	config := computeattr.MustParse(`{"cpu": "0.50", "memory": 4096, "cpu_model": {"model": ""}, "disk": [{"size": 16384}]}`)
	plan, err := opennebulaattr.Rules().Plan(computeattr.Input{Config: config, Remote: remote})
	if err != nil {
		log.Fatal(err)
	}

	request, err := opennebulaattr.UpdateRequest(plan)
	if unsent, ok := errors.AsType[*opennebulaattr.UnsentError](err); ok {
		fmt.Println("needs its own call:", unsent.Changes[0].Path)
	} else if err != nil {
		log.Fatal(err)
	}
	fmt.Print("resize: ", request.Resize, "updateconf: ", request.UpdateConf)
	// Output:
	// needs its own call: /disk/0/size
	// resize: MEMORY="4096"
	// updateconf: OS=[ARCH="x86_64"]
}

func ExampleRequest_Calls() {
	plan, err := opennebulaattr.Rules().Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"features": {"acpi": true}, "vcpu": 4}`),
		Remote: computeattr.MustParse(`{"VCPU": "2"}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	request, err := opennebulaattr.UpdateRequest(plan)
	if err != nil {
		log.Fatal(err)
	}
	for _, call := range request.Calls() {
		fmt.Print(call.Method, " ", call.Template)
		fmt.Println("wait while LCM_STATE is", call.WaitWhile)
	}
	// Output:
	// one.vm.resize VCPU="4"
	// wait while LCM_STATE is 66
	// one.vm.updateconf FEATURES=[ACPI="YES"]
	// wait while LCM_STATE is 17
}

// The server substitutes variables in CONTEXT. What it returned right after the
// last apply explains that.
func ExampleRules_variables() {
	config := computeattr.MustParse(`{"CONTEXT": {"SET_HOSTNAME": "$NAME"}}`)
	remote := computeattr.MustParse(`{"CONTEXT": {"SET_HOSTNAME": "web-1"}}`)
	plan, err := opennebulaattr.Rules().Plan(computeattr.Input{Previous: config, Applied: config, Echo: remote, Config: config, Remote: remote})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.IsEmpty())
	// Output: true
}

func ExampleEncodeCPU() {
	doc, err := opennebulaattr.EncodeCPU(computeattr.Blob{}, cpu.Spec{Model: new("EPYC"), Sockets: new(2), Cores: new(4), Request: new(2.0)})
	if err != nil {
		log.Fatal(err)
	}
	template, err := opennebulaattr.Format(doc)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(template)
	// Output:
	// CPU="2"
	// VCPU="8"
	// TOPOLOGY=[SOCKETS="2",CORES="4",THREADS="1"]
	// CPU_MODEL=[MODEL="EPYC"]
}

func ExampleParseNode() {
	info, err := opennebulaattr.ParseNode([]byte(`<HOST><NAME>kvm-04</NAME><HOST_SHARE><TOTAL_CPU>800</TOTAL_CPU></HOST_SHARE></HOST>`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(info.Name, *info.LogicalCPUs, info.Sockets)
	// Output: kvm-04 8 <nil>
}

// The user deletes the model from the configuration, and raises the vCPUs.
func ExampleApplyCPU() {
	doc := computeattr.MustParse(`{"CPU": "1", "VCPU": "2", "CPU_MODEL": {"MODEL": "EPYC"}, "OS": {"BOOT": "disk0"}}`)
	remote, err := opennebulaattr.DecodeCPU(doc)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := opennebulaattr.CPU().Diff(cpu.Input{
		Previous: cpu.Spec{VCPUs: new(2), Model: new("EPYC")},
		Config:   cpu.Spec{VCPUs: new(4)},
		Remote:   remote,
	})
	if err != nil {
		log.Fatal(err)
	}

	edited, err := opennebulaattr.ApplyCPU(doc, plan)
	if err != nil {
		log.Fatal(err)
	}
	request, err := opennebulaattr.EditRequest(doc, edited)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(request.Resize + request.UpdateConf)
	// Output:
	// VCPU="4"
	// OS=[BOOT="disk0"]
}
