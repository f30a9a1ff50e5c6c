package proxmoxattr

import (
	"errors"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// CPU returns what Proxmox can do with a [cpu.Spec]. A model or flag that the
// library does not know gives a warning, since a newer server may have it.
func CPU() cpu.Platform {
	platform := pve.CPU("proxmox")
	platform.Codec = cpu.Codec{Decode: DecodeCPU, Encode: EncodeCPU, Apply: ApplyCPU}
	lenient := platform
	platform.Refuse = func(in cpu.Input) error {
		return errors.Join(append(vcpus.Rehearse(lenient, in, nil), flagsWithoutModel(in))...)
	}
	return platform
}

func flagsWithoutModel(in cpu.Input) error {
	if len(in.Config.Features) == 0 || in.Config.Model != nil || in.Remote.Model != nil {
		return nil
	}
	return vcpus.Refuse(cpu.FieldFeatures, "flags need a model on Proxmox: set model too")
}

// DecodeCPU returns what a config sets, without defaults. Proxmox's vcpus key is
// Online, cpuunits is Shares, and a cpulimit of 0 is no Limit. A config that the
// server would refuse, or could not boot, gives an error that names the key. The
// server does store more vcpus than sockets x cores, so that error comes with the Spec.
//
// Like [DecodeMemory], it also takes the whole answer, {"data": config}.
func DecodeCPU(doc computeattr.Blob) (cpu.Spec, error) {
	config, err := readable(doc)
	if err != nil {
		return cpu.Spec{}, err
	}
	return config.DecodeCPU()
}

// EncodeCPU returns base with the set fields of spec written. Other keys stay,
// as do the options of the cpu string that a Spec lacks, such as hidden.
//
// Features replaces all flags, and needs a model in spec or base. Model ""
// removes the cpu key or, if options remain, writes the default model. VCPUs
// alone becomes cores, on base's sockets if they divide it and else on one.
func EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	if _, err := CPU().Validate(spec); err != nil {
		return computeattr.Blob{}, err
	}
	return configOf(base).EncodeCPU(spec)
}

// ApplyCPU returns base with a plan from [cpu.Platform.Diff] carried out. base is
// the document that the plan's Remote was decoded from. Unlike [EncodeCPU], it
// removes what the user dropped, and keeps the features that the user never set.
// Pass the result to [EditRequest].
func ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return configOf(base).ApplyCPU(CPU(), plan)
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
