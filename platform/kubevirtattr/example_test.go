package kubevirtattr_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

// answer is a VirtualMachine as the API returns it.
var answer = []byte(`{"kind": "VirtualMachine", "metadata": {"name": "web", "resourceVersion": "812", "generation": 3},
	"spec": {"template": {"spec": {"domain": {"cpu": {"cores": 2, "model": "EPYC"}, "memory": {"guest": "4Gi"}}}}}}`)

func ExampleFlavor_UpdateRequest() {
	remote, err := kubevirtattr.Parse(answer)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := kubevirtattr.KubeVirt.Rules().Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"domain": {"cpu": {"cores": 4, "model": ""}, "memory": {"guest": "4096Mi"}}}`),
		Remote: remote,
	})
	if err != nil {
		log.Fatal(err)
	}
	patch, err := kubevirtattr.KubeVirt.UpdateRequest(plan)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Effect(), patch)
	// Output: power_cycle {"metadata":{"resourceVersion":"812"},"spec":{"template":{"spec":{"domain":{"cpu":{"cores":4,"model":null}}}}}}
}

func ExampleFlavor_CreateRequest() {
	vm, err := kubevirtattr.KubeVirt.CreateRequest("web", computeattr.MustParse(`{
		"domain": {"resources": {"requests": {"cpu": 0.5, "memory": "1Gi"}}},
		"virtualMachine": {"spec": {"runStrategy": "Always"}}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(vm)
	// Output: {"spec":{"runStrategy":"Always","template":{"spec":{"domain":{"resources":{"requests":{"cpu":"0.5","memory":"1Gi"}},"devices":{}}}}},"metadata":{"name":"web"},"apiVersion":"kubevirt.io/v1","kind":"VirtualMachine"}
}

func ExampleFlavor_EncodeCPU() {
	doc, err := kubevirtattr.KubeVirt.EncodeCPU(computeattr.Blob{}, cpu.Spec{VCPUs: new(8), Online: new(2)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc)
	// Output: {"domain":{"cpu":{"sockets":2,"maxSockets":8}}}
}

func ExampleFlavor_DecodeCPU() {
	spec, err := kubevirtattr.KubeVirt.DecodeCPU(computeattr.MustParse(`{"domain": {"resources": {"limits": {"cpu": "2500m"}}}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*spec.Limit, *spec.Sockets)
	// Output: 2.5 3
}

func ExampleParseNode() {
	info, err := kubevirtattr.ParseNode([]byte(`{
		"metadata": {"name": "worker-3", "labels": {"cpu-feature.node.kubevirt.io/avx2": "true"}},
		"status": {"capacity": {"cpu": "16"}}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(info.Name, *info.LogicalCPUs, info.Features)
	// Output: worker-3 16 [avx2]
}

// The user deletes the model from the configuration, and raises the cores.
func ExampleFlavor_ApplyCPU() {
	doc := computeattr.MustParse(`{"domain": {"cpu": {"cores": 2, "model": "EPYC"}}}`)
	remote, err := kubevirtattr.KubeVirt.DecodeCPU(doc)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := kubevirtattr.KubeVirt.CPU().Diff(cpu.Input{
		Previous: cpu.Spec{Cores: new(2), Model: new("EPYC")},
		Config:   cpu.Spec{Cores: new(4)},
		Remote:   remote,
	})
	if err != nil {
		log.Fatal(err)
	}

	edited, err := kubevirtattr.KubeVirt.ApplyCPU(doc, plan)
	if err != nil {
		log.Fatal(err)
	}
	request, err := kubevirtattr.KubeVirt.EditRequest(doc, edited)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(request)
	// Output: {"spec":{"template":{"spec":{"domain":{"cpu":{"cores":4,"model":null}}}}}}
}

func ExampleParse() {
	doc, err := kubevirtattr.Parse([]byte(`{"kind": "VirtualMachine", "spec": {"template": {"spec": {"domain": {"cpu": {"cores": 2}}}}}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc)
	// Output: {"domain":{"cpu":{"cores":2}}}
}
