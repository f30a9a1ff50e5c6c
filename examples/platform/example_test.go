package acmeattr_test

import (
	"errors"
	"fmt"

	"example.com/acmeattr"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

var (
	acme = acmeattr.Platform()
	vm   = computeattr.MustParse(`{"id": "7", "zone": "a", "vcpus": "2", "memory_mb": "1024"}`)
)

func Example_update() {
	for _, config := range []string{`{"vcpus": 2, "memory_mb": 2048}`, `{"zone": "b"}`} {
		plan, planErr := acme.Rules.Plan(computeattr.Input{Config: computeattr.MustParse(config), Remote: vm})
		patch, err := acme.UpdateRequest(plan)
		fmt.Printf("%s %q %v\n", plan.Effect(), patch, errors.Join(planErr, err))
	}
	// Output:
	// power_cycle "{\"memory_mb\":2048}" <nil>
	// refused "" /zone: migrate the VM first
}

func Example_cpuAndMemory() {
	current, decodeErr := acme.CPU.Codec.Decode(vm)
	plan, planErr := acme.CPU.Diff(cpu.Input{Config: cpu.Spec{VCPUs: new(4)}, Remote: current})
	edited, applyErr := acme.CPU.Codec.Apply(vm, plan)

	memory, readErr := acme.DecodeMemory(vm)
	edited, writeErr := acme.EncodeMemory(edited, 4*memory)

	patch, err := acme.EditRequest(vm, edited)
	fmt.Println(string(patch), errors.Join(decodeErr, planErr, applyErr, readErr, writeErr, err))
	// Output: {"vcpus":4,"memory_mb":4096} <nil>
}
