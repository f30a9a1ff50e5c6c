// Package proxmoxattr supports Proxmox VE.
//
// Its document is a guest's config: the object under "data" in the answer to
// GET /nodes/{node}/qemu/{vmid}/config. [Parse] reads it, [Rules] plans changes to it,
// and [UpdateRequest] turns a plan into the calls that make them. A [Client] makes
// those calls through your own transport.
//
// The package follows the source of qemu-server 9.2, and has never run against a server.
package proxmoxattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// Platform returns the package's functions in the shape that every platform has.
func Platform() preset.Platform[Request] {
	return preset.Platform[Request]{
		Rules: Rules(), CPU: CPU(),
		Parse: Parse, Format: preset.FormatJSON,
		DecodeMemory: DecodeMemory, EncodeMemory: EncodeMemory,
		UpdateRequest: UpdateRequest, EditRequest: EditRequest,
	}
}

// CPU returns what Proxmox can do with a [cpu.Spec]. A model or flag that the
// library does not know gives a warning, since a newer server may have it.
func CPU() cpu.Platform {
	write := func(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
		return configOf(base).WriteCPU(edit)
	}
	return vcpus.Rehearsed(pve.CPU("proxmox").WithCodec(DecodeCPU, write), nil)
}

// DecodeCPU is the Decode of a [cpu.Codec]. Proxmox's vcpus key is Online, cpuunits
// is Shares, and a cpulimit of 0 is no Limit. Like [DecodeMemory], it also takes
// the whole answer, {"data": config}.
func DecodeCPU(doc computeattr.Blob) (cpu.Spec, error) {
	config, err := readable(doc)
	if err != nil {
		return cpu.Spec{}, err
	}
	return config.DecodeCPU()
}

// EncodeCPU is the Encode of a [cpu.Codec]. Features needs a model in spec or base.
// The options of the cpu string that a Spec lacks stay, such as hidden; beside
// them, a reset writes the default model. VCPUs alone becomes cores, on base's
// sockets if they divide it and else on one.
func EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	return CPU().Codec.Encode(base, spec)
}

// ApplyCPU is the Apply of a [cpu.Codec]. Pass the result to [EditRequest].
func ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return CPU().Codec.Apply(base, plan)
}

// DecodeMemory returns a config's memory in bytes, or 0 if it does not say. The
// key is a count of MiB, written 4096, "4096" or "current=4096".
func DecodeMemory(doc computeattr.Blob) (bytes int64, err error) {
	config, err := readable(doc)
	if err != nil {
		return 0, err
	}
	return config.DecodeMemory()
}

// EncodeMemory returns base with its memory set. The amount must be a whole
// number of MiB, and at least 16.
func EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	return configOf(base).EncodeMemory(bytes)
}
