package computeattr_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

func Example() {
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/**", Loose: true},
		computeattr.Rule{Path: "/disks", KeyedBy: []string{"name"}},
		computeattr.Rule{Path: "/cpus", Effect: computeattr.PowerCycle},
	)
	plan, err := rules.Plan(computeattr.Input{
		Previous: computeattr.MustParse(`{"cpus": 2, "note": "old"}`),
		Config:   computeattr.MustParse(`{"cpus": 4, "disks": [{"name": "data", "gb": 50}]}`),
		Remote:   computeattr.MustParse(`{"cpus": "2", "note": "old", "disks": [{"name": "root", "gb": "9"}, {"name": "data", "gb": "50"}]}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Merged())
	fmt.Println(plan)
	// Output:
	// {"cpus":4,"disks":[{"name":"root","gb":"9"},{"name":"data","gb":"50"}]}
	//   ~ cpus = "2" -> 4 # takes effect after a power cycle
	//   - note = "old" -> null
	//
	// Plan: 0 to add, 1 to change, 1 to remove.
}

func ExampleRules_Plan() {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/memory", Quantity: quantity.Binary})
	plan, err := rules.Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"cpus": 4, "memory": "4G"}`),
		Remote: computeattr.MustParse(`{"cpus": 2, "memory": "4096M", "uuid": "c0ffee"}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan)
	fmt.Println(plan.Merged())
	// Output:
	//   ~ cpus = 2 -> 4
	//
	// Plan: 0 to add, 1 to change, 0 to remove.
	// {"cpus":4,"memory":"4096M","uuid":"c0ffee"}
}

func ExampleParseRules() {
	rules, err := computeattr.ParseRules([]byte(`[
		{"path": "/net*", "embedded": "properties"},
		{"path": "/memory", "quantity": "kubernetes"},
		{"path": "/password", "write_only": true, "sensitive": true}
	]`))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := rules.Plan(computeattr.Input{
		Previous: computeattr.MustParse(`{"password": "one"}`),
		Config:   computeattr.MustParse(`{"net0": "bridge=br1", "memory": "4096Mi", "password": "two"}`),
		Remote:   computeattr.MustParse(`{"net0": "mac=02:00,bridge=br0", "memory": "4Gi", "password": "***"}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range plan.Changes() {
		fmt.Println(change.Op, change.Path, change.New)
	}
	// Output:
	// replace /net0/bridge "br1"
	// replace /password "(sensitive value)"
}

func ExampleRules_Extend() {
	preset := computeattr.MustRules(computeattr.Rule{Path: "/boot", Effect: computeattr.Replace})
	rules, err := preset.Extend(computeattr.Rule{Path: "/boot/delay", Off: []string{"effect"}})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := rules.Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"boot": {"delay": 5}}`),
		Remote: computeattr.MustParse(`{"boot": {"delay": 0}}`),
	})
	fmt.Println(plan.Effect() == computeattr.Live, err)
	// Output: true <nil>
}

func ExampleRules_Project() {
	var rules computeattr.Rules
	state, err := rules.Project(
		computeattr.MustParse(`{"cpus": 2, "memory_mb": 4096}`),
		computeattr.MustParse(`{"cpus": 8, "memory_mb": 4096, "power_state": "on"}`),
	)
	fmt.Println(state, err)
	// Output: {"cpus":8,"memory_mb":4096} <nil>
}

func ExampleRules_Initial() {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/model", Reset: []byte(`""`)})
	fmt.Println(rules.Initial(computeattr.MustParse(`{"cpus": 2, "model": "", "note": null}`)))
	// Output: {"cpus":2} <nil>
}

func ExamplePlan_JSONPatch() {
	var rules computeattr.Rules
	plan, err := rules.Plan(computeattr.Input{
		Previous: computeattr.MustParse(`{"boot": {"delay": 5}}`),
		Remote:   computeattr.MustParse(`{"boot": {"delay": 5, "order": "disk"}}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	patch, err := plan.JSONPatch()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%s\n", patch, plan.MergePatch())
	// Output:
	// [{"op":"remove","path":"/boot/delay"}]
	// {"boot":{"delay":null}}
}

func ExampleOverlay() {
	defaults := computeattr.MustParse(`{"cpus": 1, "boot": {"secure": true, "delay": 5}}`)
	host := computeattr.MustParse(`{"cpus": 4, "boot": {"secure": false}}`)
	fmt.Println(computeattr.Overlay(defaults, host))
	// Output: {"cpus":4,"boot":{"secure":false,"delay":5}} <nil>
}

func ExampleFrom() {
	attributes, err := computeattr.From(map[string]any{"volumes": []map[string]int{{"size_gb": 40}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(attributes.Get("/volumes/0/size_gb"))
	// Output: 40 true
}

func ExampleError() {
	_, err := computeattr.Parse([]byte("{\"cpus\": 2,\n \"cpus\": 4}"))
	if fault, ok := errors.AsType[*computeattr.Error](err); ok {
		fmt.Println(fault.Path, fault.Line, fault.Err)
	}
	// Output: /cpus 2 duplicate key
}

// The echo explains a rewrite that no rule knows, and still shows drift and edits.
func ExampleRules_Outcome() {
	rules := computeattr.MustRules(computeattr.Rule{Path: "", Echo: true})
	config := computeattr.MustParse(`{"mode": "770"}`)

	// After the apply, store what the server made of it.
	last, err := rules.Outcome(computeattr.Input{Config: config}, computeattr.MustParse(`{"mode": "0770"}`))
	if err != nil {
		panic(err)
	}
	for _, remote := range []string{`{"mode": "0770"}`, `{"mode": "0700"}`} {
		plan, err := rules.Plan(computeattr.Input{
			Previous: last.Applied, Config: config, Remote: computeattr.MustParse(remote),
			Applied: last.Applied, Echo: last.Echo,
		})
		fmt.Println(len(plan.Changes()), err)
	}
	// Output:
	// 0 <nil>
	// 1 <nil>
}

// A disk that was grown by hand is no reason for a new machine.
func ExamplePlan_Drift() {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/disk_gb", Effect: computeattr.Replace, KeepDrift: true})
	config := computeattr.MustParse(`{"disk_gb": 20}`)
	plan, err := rules.Plan(computeattr.Input{Applied: config, Config: config, Remote: computeattr.MustParse(`{"disk_gb": 30}`)})
	if err != nil {
		panic(err)
	}
	fmt.Println(plan.IsEmpty(), plan.Drift()[0].Path)
	// Output: true /disk_gb
}

func ExamplePlan_Refusal() {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/firmware", Effect: computeattr.Refused, Advice: "change it in vSphere"})
	plan, err := rules.Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"firmware": "efi"}`),
		Remote: computeattr.MustParse(`{"firmware": "bios"}`),
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(plan.Refusal())
	// Output: /firmware: change it in vSphere
}

func ExampleBlob_Edit() {
	e := computeattr.MustParse(`{"cpus": 2, "note": "old"}`).Edit()
	e.Set("/disks/root/gb", 20)
	e.Remove("/note")
	fmt.Println(e.Blob())
	// Output: {"cpus":2,"disks":{"root":{"gb":20}}} <nil>
}
