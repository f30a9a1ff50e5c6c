package foremanattr_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/foremanattr"
)

func ExampleFlavor_UpdateRequest() {
	plan, err := foremanattr.VSphere.Rules().Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"cpus": "2", "start": "1", "volumes_attributes": [{"size_gb": 60}]}`),
		Remote: computeattr.MustParse(`{"cpus": 2, "volumes_attributes": {"0": {"id": "6000C290", "size_gb": 40}}}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(foremanattr.VSphere.UpdateRequest(plan))
	// Output: {"volumes_attributes":{"0":{"id":"6000C290","size_gb":60}}} <nil>
}

// Foreman cannot update a libvirt VM, and reports memory as the balloon has it.
func ExampleFlavor_Rules() {
	plan, err := foremanattr.Libvirt.Rules().Plan(computeattr.Input{
		Previous: computeattr.MustParse(`{"cpus": 2, "memory": 4294967296}`),
		Config:   computeattr.MustParse(`{"cpus": 4, "memory": 4294967296}`),
		Remote:   computeattr.MustParse(`{"cpus": 2, "memory": 3221225472}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range plan.Changes() {
		fmt.Println(change.Path, change.Effect)
	}
	// Output: /cpus replace
}

func ExampleFlavor_DecodeCPU() {
	spec, err := foremanattr.VSphere.DecodeCPU(computeattr.MustParse(`{"cpus": "8", "corespersocket": "2"}`))
	if err != nil {
		log.Fatal(err)
	}
	effective, err := foremanattr.VSphere.CPU().Effective(spec)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*effective.Sockets, "sockets of", *effective.Cores, "cores")
	// Output: 4 sockets of 2 cores
}

func ExampleFlavor_EncodeCPU() {
	fmt.Println(foremanattr.Proxmox.EncodeCPU(computeattr.Blob{}, cpu.Spec{
		Model:    new(cpu.HostPassthrough),
		Features: map[string]cpu.Policy{"spec-ctrl": cpu.Require},
	}))
	// Output: {"config_attributes":{"cpu_type":"host","spectre":"+1"}} <nil>
}

func ExampleFlavor_EncodeMemory() {
	fmt.Println(foremanattr.VSphere.EncodeMemory(computeattr.Blob{}, 4<<30))
	fmt.Println(foremanattr.Libvirt.EncodeMemory(computeattr.Blob{}, 4<<30))
	// Output:
	// {"memory_mb":4096} <nil>
	// {"memory":4294967296} <nil>
}

// The user deletes cores from the configuration. vSphere cannot unset it, so it gets its default.
func ExampleFlavor_ApplyCPU() {
	doc := computeattr.MustParse(`{"cpus": 8, "corespersocket": 2, "memory_mb": 2048}`)
	remote, err := foremanattr.VSphere.DecodeCPU(doc)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := foremanattr.VSphere.CPU().Diff(cpu.Input{
		Previous: cpu.Spec{VCPUs: new(8), Cores: new(2)},
		Config:   cpu.Spec{VCPUs: new(8)},
		Remote:   remote,
	})
	if err != nil {
		log.Fatal(err)
	}

	edited, err := foremanattr.VSphere.ApplyCPU(doc, plan)
	if err != nil {
		log.Fatal(err)
	}
	request, err := foremanattr.VSphere.EditRequest(doc, edited)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(request)
	// Output: {"corespersocket":1}
}

func ExampleForProvider() {
	fmt.Println(foremanattr.ForProvider("Vmware"), foremanattr.ForProvider("Openstack"))
	// Output: foreman-vsphere foreman
}

// Somebody has saved the profile in Foreman's web form, which added keys.
func ExampleProjectVMAttrs() {
	stored := computeattr.MustParse(`{"cpus": "2", "cluster": "A", "volumes_attributes": {"0": {"size_gb": "10", "thin": "true"}}}`)
	fmt.Println(foremanattr.ProjectVMAttrs(map[string]any{"volumes_attributes": `[{"size_gb":10}]`}, stored))
	// Output: map[volumes_attributes:[{"size_gb":10}]] <nil>
}

func ExampleMergeVMAttrs() {
	stored := computeattr.MustParse(`{"cpus": "2", "cluster": "A"}`)
	fmt.Println(foremanattr.MergeVMAttrs(map[string]any{"cpus": "2"}, map[string]any{"cpus": "4"}, stored))
	// Output: {"cpus":"4","cluster":"A"} <nil>
}

// A client that parses each string of vm_attrs as JSON must get each value as its JSON text.
func ExampleMergeVMAttrs_textClient() {
	stored := computeattr.MustParse(`{"start": "1"}`)
	merged, err := foremanattr.MergeVMAttrs(nil, map[string]any{"volumes_attributes": `[{"size_gb":10}]`}, stored)
	if err != nil {
		log.Fatal(err)
	}
	attrs := map[string]any{}
	for key, value := range merged.Members() {
		attrs[key] = value.String()
	}
	fmt.Println(attrs)
	// Output: map[start:"1" volumes_attributes:{"0":{"size_gb":10}}]
}

// Foreman shows the network by its id, and no model. Somebody has changed the NIC's type.
func ExampleFlavor_ProjectNIC() {
	attributes := computeattr.MustParse(`{"interfaces_attributes": {"0": {
		"mac": "00:50:56:00:00:01", "compute_attributes": {"network": "network-21", "type": "VirtualE1000"}}}}`)
	state := map[string]any{"network": "lab", "model": "virtio", "type": "VirtualVmxnet3"}
	fmt.Println(foremanattr.VSphere.ProjectNIC(state, state, attributes, "00:50:56:00:00:01"))

	// An older state holds the id, and the apply puts the user's name in its place.
	older := map[string]any{"network": "network-21"}
	fmt.Println(foremanattr.VSphere.ProjectNIC(older, map[string]any{"network": "lab"}, attributes, "00:50:56:00:00:01"))
	// Output:
	// map[model:virtio network:lab type:VirtualE1000]
	// map[network:lab]
}
