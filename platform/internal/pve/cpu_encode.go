package pve

import (
	"errors"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/scalar"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// editor changes a config, and keeps the first error.
type editor struct {
	Config
	err error
}

func set[T any](e *editor, field cpu.Field, value *T) {
	if e.err == nil && value != nil {
		e.Doc, e.err = e.Doc.With(e.path(field), *value)
	}
}

func (e *editor) remove(field cpu.Field) {
	if e.err == nil {
		e.Doc, e.err = e.Doc.Without(e.path(field))
	}
}

// EncodeCPU returns Doc with the set fields of spec written. The caller has
// validated spec.
func (c Config) EncodeCPU(spec cpu.Spec) (computeattr.Blob, error) {
	spec = spec.Normalize()
	e := &editor{Config: c}
	set(e, cpu.FieldArch, spec.Arch)
	if e.err == nil && (spec.Model != nil || spec.Features != nil) {
		e.writeModel(spec)
	}
	e.writeCounts(spec)
	if spec.NUMA != nil {
		numa := 0
		if *spec.NUMA {
			numa = 1
		}
		set(e, cpu.FieldNUMA, &numa)
	}
	set(e, cpu.FieldShares, spec.Shares)
	set(e, cpu.FieldLimit, spec.Limit)
	if spec.Affinity != nil && spec.Affinity.Len() == 0 {
		e.remove(cpu.FieldAffinity)
	} else {
		set(e, cpu.FieldAffinity, spec.Affinity)
	}
	if e.err != nil {
		return computeattr.Blob{}, e.err
	}
	return e.Doc, nil
}

// writeModel rewrites the cpu string, which Proxmox replaces as a whole.
func (e *editor) writeModel(spec cpu.Spec) {
	value, err := ReadCPUString(e.Doc, e.path(cpu.FieldModel))
	if err != nil {
		e.err = err
		return
	}
	if spec.Model != nil {
		value.Type = cpuType(*spec.Model)
	}
	if spec.Features != nil {
		value.Flags = map[string]bool{}
		for name, policy := range spec.Features {
			value.Flags[flagOf(name)] = policy == cpu.Require
		}
	}
	switch {
	case value.Type != "":
	case len(value.Flags) == 0 && len(value.Other) == 0:
		e.remove(cpu.FieldModel)
		return
	case spec.Model == nil:
		e.err = vcpus.Refuse(cpu.FieldFeatures, "flags need a model on Proxmox: set model too")
		return
	default: // the rest of the string cannot stay without a type, so the default is spelled out
		arch, _ := e.Doc.Get(e.path(cpu.FieldArch))
		value.Type = cpuType(defaultModel(arch.Text()))
	}
	text, err := value.Format()
	e.err = err
	set(e, cpu.FieldModel, &text)
}

func (e *editor) writeCounts(spec cpu.Spec) {
	if e.err != nil || spec.Sockets == nil && spec.Cores == nil && spec.VCPUs == nil && spec.Online == nil {
		return
	}
	if spec.VCPUs != nil && spec.Sockets == nil && spec.Cores == nil {
		spec.Sockets = e.socketsFor(*spec.VCPUs)
	}
	spec = spreadVCPUs(spec)
	set(e, cpu.FieldSockets, spec.Sockets)
	set(e, cpu.FieldCores, spec.Cores)
	set(e, cpu.FieldOnline, spec.Online)

	// The server stores more vCPUs than the topology holds, and then cannot boot.
	var now cpu.Spec
	if e.err = errors.Join(e.err, e.decodeCounts(&now)); e.err != nil || now.Online == nil {
		return
	}
	if most := int64(*orOne(now.Sockets)) * int64(*orOne(now.Cores)); int64(*now.Online) > most {
		e.err = vcpus.Refuse(cpu.FieldOnline, "vcpus asks for %d online, but sockets x cores holds at most %d", *now.Online, most)
	}
}

// socketsFor returns the config's socket count, if it can hold total vCPUs evenly.
func (e *editor) socketsFor(total int) *int {
	sockets, err := scalar.Count(e.Doc, e.path(cpu.FieldSockets))
	e.err = err
	if sockets == nil || !divides(*sockets, total) {
		return nil
	}
	return sockets
}
