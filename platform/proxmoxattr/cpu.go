package proxmoxattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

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

func configOf(doc computeattr.Blob) pve.Config { return pve.Config{Doc: doc, Root: rootOf(doc)} }

// readable takes what [Parse] does, and keeps the wrapper in the paths of errors.
func readable(doc computeattr.Blob) (pve.Config, error) {
	config, err := unwrapped(doc)
	if rootOf(doc) != "" {
		config = doc
	}
	return configOf(config), err
}
