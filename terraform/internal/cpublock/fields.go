package cpublock

import (
	"fmt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// Description documents a block for which the provider has no text of its own.
const Description = "The guest's CPU. Only the fields and entries that are set are managed; deleting one resets it."

// Attribute is a field as the schema has it. Its zero value gives its type.
type Attribute struct {
	Zero        any
	Description string
}

var attributes = map[cpu.Field]Attribute{
	cpu.FieldArch:      {"", "The guest's architecture, such as `x86_64` or `aarch64`."},
	cpu.FieldModel:     {"", "A CPU model, `host-passthrough`, `host-model` or `maximum`. The empty string resets it."},
	cpu.FieldFeatures:  {entries{}, "CPU flags, each with a policy: `require`, `force`, `optional`, `disable` or `forbid`."},
	cpu.FieldSockets:   {0, "The number of sockets."},
	cpu.FieldDies:      {0, "The number of dies in a socket."},
	cpu.FieldClusters:  {0, "The number of clusters in a die."},
	cpu.FieldCores:     {0, "The number of cores in a socket, or in a die or cluster if there are several."},
	cpu.FieldThreads:   {0, "The number of threads in a core."},
	cpu.FieldVCPUs:     {0, "The maximum number of vCPUs, which is the product of the topology."},
	cpu.FieldOnline:    {0, "The number of vCPUs that run. The rest can be plugged in later."},
	cpu.FieldNUMA:      {false, "Whether the guest sees NUMA nodes."},
	cpu.FieldShares:    {0, "The guest's CPU weight against other guests."},
	cpu.FieldLimit:     {0.0, "The most CPU time that the whole guest may use, in host CPUs. 0 is no limit."},
	cpu.FieldRequest:   {0.0, "The number of host CPUs that the scheduler reserves."},
	cpu.FieldDedicated: {false, "Whether the guest gets host CPUs of its own."},
	cpu.FieldAffinity:  {"", "The host CPUs that the guest may run on, such as `0-3,8`."},
	cpu.FieldPins:      {entries{}, "The host CPUs that each vCPU may run on, by the vCPU's number from 0."},
}

var effectNotes = map[computeattr.Effect]string{
	computeattr.PowerCycle: " A change takes effect after a power cycle.",
	computeattr.Refused:    " No update can change it.",
	computeattr.Replace:    " A change replaces the resource.",
}

// Attribute describes a field, with its range and effect on the platform.
func (b *Block) Attribute(field cpu.Field) Attribute {
	attribute, support := attributes[field], b.Platform.Fields[field]
	if support.Max != 0 {
		attribute.Description += fmt.Sprintf(" From %v to %v.", support.Min, support.Max)
	}
	attribute.Description += effectNotes[support.Effect]
	return attribute
}

func (b *Block) supports(field cpu.Field) bool {
	_, ok := b.Platform.Fields[field]
	return ok || b.Platform.Fields == nil
}

// isFixed reports whether no update can change a field.
func (b *Block) isFixed(field cpu.Field) bool {
	effect := b.Platform.Fields[field].Effect
	return effect == computeattr.Replace || effect == computeattr.Refused
}
