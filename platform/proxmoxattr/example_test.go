package proxmoxattr_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

func ExampleUpdateRequest() {
	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{
		Previous: computeattr.MustParse(`{"net0": "virtio,bridge=vmbr0", "scsi0": "local-lvm:32", "tags": "web"}`),
		Config:   computeattr.MustParse(`{"net0": "virtio,bridge=vmbr1", "scsi0": "local-lvm:64"}`),
		Remote: computeattr.MustParse(`{
			"net0": "virtio=BC:24:11:00:00:0A,bridge=vmbr0",
			"scsi0": "local-lvm:vm-100-disk-0,size=32G",
			"tags": "web", "cores": 2}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	request, err := proxmoxattr.UpdateRequest(plan)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(request.Params)
	fmt.Printf("%+v\n", request.Resizes)
	// Output:
	// map[delete:[tags] net0:[virtio=BC:24:11:00:00:0A,bridge=vmbr1]]
	// [{Disk:scsi0 Bytes:68719476736}]
}

// Guests whose hotplug setting lists cpu take more vCPUs at once.
func ExampleRules() {
	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"vcpus": 4, "memory": 2048, "cpu": "cputype=host"}`),
		Remote: computeattr.MustParse(`{"vcpus": 2, "memory": "2048", "cpu": "host", "cores": 8, "hotplug": "cpu"}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range plan.Changes() {
		fmt.Println(change.Op, change.Path, change.Effect == computeattr.Live)
	}
	// Output: replace /vcpus true
}

func ExampleDecodeCPU() {
	spec, err := proxmoxattr.DecodeCPU(computeattr.MustParse(`{"cpu": "host,flags=+aes", "cores": 4, "cpulimit": "1.5"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*spec.Model, spec.Features, *spec.Cores, *spec.Limit)
	// Output: host-passthrough map[aes:require] 4 1.5
}

func ExampleEncodeCPU() {
	base := computeattr.MustParse(`{"cpu": "kvm64,hidden=1"}`)
	config, err := proxmoxattr.EncodeCPU(base, cpu.Spec{Model: new("x86-64-v3"), VCPUs: new(4)})
	fmt.Println(config, err)
	// Output: {"cpu":"x86-64-v3,hidden=1","sockets":1,"cores":4} <nil>
}

func ExampleEncodeMemory() {
	fmt.Println(proxmoxattr.EncodeMemory(computeattr.Blob{}, 4<<30))
	// Output: {"memory":4096} <nil>
}

func ExampleParseNode() {
	info, err := proxmoxattr.ParseNode([]byte(`{"data": {"cpuinfo": {"sockets": 2, "cores": 16, "cpus": 32, "flags": "sse4_1 aes"}}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*info.Sockets, *info.Cores, *info.Threads, info.Features)
	// Output: 2 8 2 [aes sse4.1]
}

// The user deletes shares from the configuration, and raises the cores.
func ExampleApplyCPU() {
	doc := computeattr.MustParse(`{"cores": 2, "cpuunits": 50, "memory": "2048"}`)
	remote, err := proxmoxattr.DecodeCPU(doc)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := proxmoxattr.CPU().Diff(cpu.Input{
		Previous: cpu.Spec{Cores: new(2), Shares: new(50)},
		Config:   cpu.Spec{Cores: new(4)},
		Remote:   remote,
	})
	if err != nil {
		log.Fatal(err)
	}

	edited, err := proxmoxattr.ApplyCPU(doc, plan)
	if err != nil {
		log.Fatal(err)
	}
	request, err := proxmoxattr.EditRequest(doc, edited)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(request.Params.Encode())
	// Output: cores=4&delete=cpuunits
}

func ExampleRules_extend() {
	rules, err := proxmoxattr.Rules().Extend(
		computeattr.Rule{Path: "/sshkeys", Off: []string{"effect"}}, // an agent in these guests fetches them
		computeattr.Rule{Path: "/args", Sensitive: true},
	)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := rules.Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"sshkeys": "ssh-ed25519 BBB ops"}`),
		Remote: computeattr.MustParse(`{"sshkeys": "ssh-ed25519%20AAA%20ops"}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(plan.Changes()), plan.Effect() == computeattr.Live)
	// Output: 1 true
}

func ExampleParse() {
	fmt.Println(proxmoxattr.Parse([]byte(`{"data": {"cores": 2}}`)))
	// Output: {"cores":2} <nil>
}

// The form that creates a guest is the edit of an empty document.
func ExampleEditRequest_create() {
	initial := computeattr.MustParse(`{"onboot": true, "scsi0": "local-lvm:32"}`)
	request, err := proxmoxattr.EditRequest(computeattr.Blob{}, initial)
	fmt.Println(request.Params, err)
	// Output: map[onboot:[1] scsi0:[local-lvm:32]] <nil>
}

// Beside a cpu block, a key that leaves the attribute must stay on the guest.
func ExampleRules_besideCPUBlock() {
	var leftToBlock []computeattr.Rule
	for _, key := range []string{"arch", "cpu", "sockets", "cores", "vcpus", "numa", "cpuunits", "cpulimit", "affinity"} {
		leftToBlock = append(leftToBlock, computeattr.Rule{Path: "/" + key, Forget: true})
	}
	rules, err := proxmoxattr.Rules().Extend(leftToBlock...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rules.Plan(computeattr.Input{
		Previous: computeattr.MustParse(`{"cores": 4}`),
		Remote:   computeattr.MustParse(`{"cores": 4}`),
	}))
	// Output: No changes. <nil>
}
