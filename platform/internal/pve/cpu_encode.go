package pve

import (
	"cmp"
	"encoding/json"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

func set[T any](e *computeattr.Editor, path string, value *T) {
	if value != nil {
		e.Set(path, *value)
	}
}

// EncodeCPU returns Doc with the set fields of spec written. The caller has
// validated spec.
func (c Config) EncodeCPU(spec cpu.Spec) (computeattr.Blob, error) {
	spec = spec.Normalize()
	e := c.Doc.Edit()
	set(e, c.path(cpu.FieldArch), spec.Arch)
	if spec.Model != nil || spec.Features != nil {
		e.Fail(c.writeModel(e, spec))
	}
	if spec.Sockets != nil || spec.Cores != nil || spec.VCPUs != nil || spec.Online != nil {
		e.Fail(c.writeCounts(e, spec))
	}
	if spec.NUMA != nil {
		e.Set(c.path(cpu.FieldNUMA), json.Number(formBool(*spec.NUMA)))
	}
	set(e, c.path(cpu.FieldShares), spec.Shares)
	set(e, c.path(cpu.FieldLimit), spec.Limit)
	if spec.Affinity != nil && spec.Affinity.Len() == 0 {
		e.Remove(c.path(cpu.FieldAffinity))
	} else {
		set(e, c.path(cpu.FieldAffinity), spec.Affinity)
	}
	return e.Blob()
}

// writeModel rewrites the cpu string, which Proxmox replaces as a whole.
func (c Config) writeModel(e *computeattr.Editor, spec cpu.Spec) error {
	value, err := ReadCPUString(c.Doc, c.path(cpu.FieldModel))
	if err != nil {
		return err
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
		e.Remove(c.path(cpu.FieldModel))
		return nil
	case spec.Model == nil:
		return vcpus.Refuse(cpu.FieldFeatures, "flags need a model on Proxmox: set model too")
	default: // the rest of the string cannot stay without a type, so the default is spelled out
		arch, _ := e.Get(c.path(cpu.FieldArch))
		value.Type = cpuType(defaultModel(arch.Text()))
	}
	text, err := value.Format()
	e.Set(c.path(cpu.FieldModel), text)
	return err
}

func (c Config) writeCounts(e *computeattr.Editor, spec cpu.Spec) (err error) {
	if spec.VCPUs != nil && spec.Sockets == nil && spec.Cores == nil {
		sockets, err := preset.Count(c.Doc, c.path(cpu.FieldSockets))
		if e.Fail(err); sockets != nil && divides(*sockets, *spec.VCPUs) {
			spec.Sockets = sockets
		}
	}
	spec = spreadVCPUs(spec)
	set(e, c.path(cpu.FieldSockets), spec.Sockets)
	set(e, c.path(cpu.FieldCores), spec.Cores)
	set(e, c.path(cpu.FieldOnline), spec.Online)
	if c.Doc, err = e.Blob(); err != nil {
		return err
	}

	// The server stores more vCPUs than the topology holds, and then cannot boot.
	var now cpu.Spec
	if err := c.decodeCounts(&now); err != nil || now.Online == nil {
		return err
	}
	if most := int64(*cmp.Or(now.Sockets, new(1))) * int64(*cmp.Or(now.Cores, new(1))); int64(*now.Online) > most {
		return vcpus.Refuse(cpu.FieldOnline, "vcpus asks for %d online, but sockets x cores holds at most %d", *now.Online, most)
	}
	return nil
}

// clearCPU returns Doc without the keys of the fields that edit clears.
func (c Config) clearCPU(edit cpu.Edit) (computeattr.Blob, error) {
	e := c.Doc.Edit()
	for _, field := range edit.Clear {
		if field != cpu.FieldVCPUs { // it has no key, and goes with sockets and cores
			e.Remove(c.path(field))
		}
	}
	if edit.Clears(cpu.FieldSockets) {
		e.Remove(c.Root + "/smp") // its obsolete name
	}
	return e.Blob()
}

// ApplyCPU returns Doc with a plan from the platform's Diff carried out.
func (c Config) ApplyCPU(platform cpu.Platform, plan computeattr.Plan) (computeattr.Blob, error) {
	edit, err := platform.Edit(plan)
	if err == nil {
		_, err = platform.Validate(edit.Set)
	}
	if err == nil {
		c.Doc, err = c.clearCPU(edit)
	}
	if err == nil {
		c.Doc, err = c.EncodeCPU(edit.Set)
	}
	if err == nil {
		_, err = c.DecodeCPU() // what stays must agree with what went
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return c.Doc, nil
}
