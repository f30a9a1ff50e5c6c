// Package acmeattr is a platform for an invented API, written as you would write
// one in your own repository. Acme stores a VM as a JSON object, returns numbers
// as strings, and takes a merge patch.
package acmeattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/preset"
)

const memoryPath = "/memory_mb"

// Platform returns all that is known about Acme. Its request is a merge patch.
func Platform() preset.Platform[[]byte] {
	return preset.Platform[[]byte]{
		Rules: rules(), CPU: cpuPlatform(),
		Parse: computeattr.Parse, Format: preset.FormatJSON,
		DecodeMemory: decodeMemory, EncodeMemory: encodeMemory,
		UpdateRequest: updateRequest, EditRequest: editRequest,
	}
}

var rules = preset.Lazy(func() []computeattr.Rule {
	return []computeattr.Rule{
		{Path: "", Echo: true, KeepDrift: true},
		{Path: "/**", Loose: true},
		{Path: "/disks", KeyedBy: []string{"name"}, Ordered: true},
		{Path: "/password", WriteOnly: true, Sensitive: true},
		{Path: "/zone", Effect: computeattr.Refused, Advice: "migrate the VM first"},
		{Path: "vcpus memory_mb", Effect: computeattr.PowerCycle},
	}
})

func updateRequest(plan computeattr.Plan) ([]byte, error) {
	if err := plan.Refusal(); err != nil {
		return nil, err
	}
	return plan.MergePatch(), nil
}

func editRequest(base, edited computeattr.Blob) ([]byte, error) {
	plan, err := preset.PlanEdit(rules(), base, edited)
	if err != nil {
		return nil, err
	}
	return updateRequest(plan)
}

func decodeMemory(vm computeattr.Blob) (int64, error) { return preset.MiB.Read(vm, memoryPath) }

func encodeMemory(vm computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	count, err := preset.MiB.Count(memoryPath, bytes)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return vm.With(memoryPath, count)
}

func cpuPlatform() cpu.Platform {
	keys := preset.CPUKeys{cpu.FieldVCPUs: "/vcpus"}
	return cpu.Platform{
		Name:   "acme",
		Fields: map[cpu.Field]cpu.Support{cpu.FieldVCPUs: {Min: 1, Max: 64, Effect: computeattr.PowerCycle}},
	}.WithCodec(keys.Decode, keys.Write)
}
