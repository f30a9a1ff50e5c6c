// Package cpublock brings a typed cpu block to package lifecycle. It describes
// the fields once, turns them into documents and back, and knows neither SDK.
package cpublock

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// Block is an adapter's CPUBlock, which documents the fields.
type Block struct {
	Name        string
	Platform    cpu.Platform
	Fields      []cpu.Field
	Description string
	AllowEmpty  bool
}

// Key returns the block's name in the resource's schema.
func (b Block) Key() string { return cmp.Or(b.Name, "cpu") }

// RecordName returns the name under which an adapter keeps the [Record].
func (b Block) RecordName() string { return b.Key() + "_all" }

var attributes = map[cpu.Field]shape.Attribute{
	cpu.FieldArch: {Kind: shape.String, Description: "The guest's architecture, such as `x86_64` or `aarch64`."},
	cpu.FieldModel: {Kind: shape.String, Description: "A CPU model's name, or `host-passthrough`, `host-model` or `maximum`. " +
		"The empty string resets it to the platform's default."},
	cpu.FieldFeatures: {Kind: shape.String, Collection: shape.Map, Description: "CPU flags that differ from the model's own, each with " +
		"a policy: `require`, `force`, `optional`, `disable` or `forbid`. Flags that are not listed are left alone."},
	cpu.FieldSockets:   {Kind: shape.Int, Description: "The number of sockets."},
	cpu.FieldDies:      {Kind: shape.Int, Description: "The number of dies in a socket."},
	cpu.FieldClusters:  {Kind: shape.Int, Description: "The number of clusters in a die."},
	cpu.FieldCores:     {Kind: shape.Int, Description: "The number of cores in a socket, or in a die or cluster if there are several."},
	cpu.FieldThreads:   {Kind: shape.Int, Description: "The number of threads in a core."},
	cpu.FieldVCPUs:     {Kind: shape.Int, Description: "The maximum number of vCPUs, which is the product of the topology."},
	cpu.FieldOnline:    {Kind: shape.Int, Description: "The number of vCPUs that run. The rest can be plugged in later."},
	cpu.FieldNUMA:      {Kind: shape.Bool, Description: "Whether the guest sees NUMA nodes."},
	cpu.FieldShares:    {Kind: shape.Int, Description: "The guest's CPU weight against other guests."},
	cpu.FieldLimit:     {Kind: shape.Float, Description: "The most CPU time that the whole guest may use, in host CPUs. 0 is no limit."},
	cpu.FieldRequest:   {Kind: shape.Float, Description: "The number of host CPUs that the scheduler reserves."},
	cpu.FieldDedicated: {Kind: shape.Bool, Description: "Whether the guest gets host CPUs of its own."},
	cpu.FieldAffinity:  {Kind: shape.String, Description: "The host CPUs that the guest may run on, such as `0-3,8`."},
	cpu.FieldPins: {Kind: shape.String, Collection: shape.Map, Description: "The host CPUs that each vCPU may run on, by the vCPU's " +
		"number from 0. vCPUs that are not listed are left alone."},
}

var effectNotes = map[computeattr.Effect]string{
	computeattr.PowerCycle: " A change takes effect after a power cycle.",
	computeattr.Refused:    " No update can change it.",
	computeattr.Replace:    " A change replaces the resource.",
}

// Shape returns the block as an object of the chosen fields.
func (b Block) Shape() shape.Attribute {
	block := shape.Attribute{
		Name:        b.Key(),
		Kind:        shape.Object,
		Description: cmp.Or(b.Description, "The guest's CPU. Only the fields that are set are managed; deleting one resets it."),
	}
	for _, field := range b.Chosen() {
		member := attributes[field]
		member.Name = string(field)
		support := b.Platform.Fields[field]
		if support.Max != 0 {
			member.Description += fmt.Sprintf(" From %v to %v.", support.Min, support.Max)
		}
		member.Description += effectNotes[support.Effect]
		block.Members = append(block.Members, member)
	}
	return block
}

// Chosen returns the fields that are the block's attributes.
func (b Block) Chosen() []cpu.Field {
	return slices.DeleteFunc(cpu.Fields(), func(field cpu.Field) bool {
		if len(b.Fields) == 0 {
			return !b.supports(field)
		}
		return !slices.Contains(b.Fields, field)
	})
}

func (b Block) supports(field cpu.Field) bool {
	_, ok := b.Platform.Fields[field]
	return ok || b.Platform.Fields == nil
}

// misuse reports a mistake in the provider's own description of the block.
func (b Block) misuse() error {
	for _, field := range b.Fields {
		if _, ok := attributes[field]; !ok {
			return fmt.Errorf("bug in the provider: CPUBlock.Fields has %q, and a CPU has %v", field, cpu.Fields())
		}
	}
	return nil
}
