package foremanattr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

var errNoFlavor = fmt.Errorf("the keys for CPU and memory depend on the compute resource: use %s, %s or %s", VSphere, Libvirt, Proxmox)

// CPU returns what the compute resource can do with a [cpu.Spec]. That of
// [Generic] refuses every Spec.
func (f Flavor) CPU() cpu.Platform {
	switch f {
	case VSphere:
		return vsphereCPU()
	case Libvirt:
		return libvirtCPU()
	case Proxmox:
		return proxmoxCPU()
	}
	generic := cpu.Platform{Name: string(Generic), Verify: func(cpu.Spec) ([]cpu.Warning, error) { return nil, errNoFlavor }}
	return generic.WithCodec(func(computeattr.Blob) (cpu.Spec, error) { return cpu.Spec{}, errNoFlavor }, preset.CPUKeys{}.Write)
}

// DecodeCPU is the Decode of a [cpu.Codec]. Counts may be numbers or strings, and "" is
// not set. Foreman does not read a libvirt domain's model, so a hash read from it has none.
func (f Flavor) DecodeCPU(doc computeattr.Blob) (cpu.Spec, error) { return f.CPU().Codec.Decode(doc) }

// EncodeCPU is the Encode of a [cpu.Codec].
func (f Flavor) EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	return f.CPU().Codec.Encode(base, spec)
}

// ApplyCPU is the Apply of a [cpu.Codec]. Pass the result to [Flavor.EditRequest].
// On [VSphere], where a missing key keeps its value, a removal writes the default.
// On [Libvirt] the result is for a new VM.
func (f Flavor) ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return f.CPU().Codec.Apply(base, plan)
}

var vsphereKeys = preset.CPUKeys{cpu.FieldVCPUs: "/cpus", cpu.FieldCores: "/corespersocket"}

func vsphereCPU() cpu.Platform {
	// More vCPUs are live only with hot-add, which is off by default.
	count := cpu.Support{Min: 1, Effect: computeattr.PowerCycle}
	return vcpus.Rehearsed(cpu.Platform{
		Name:     string(VSphere),
		Fields:   map[cpu.Field]cpu.Support{cpu.FieldSockets: count, cpu.FieldCores: count, cpu.FieldVCPUs: count},
		Defaults: cpu.Spec{Sockets: new(1), Cores: new(1), Threads: new(1)},
		Derive:   spreadBySockets,
	}.WithCodec(decodeVSphere, writeVSphere), nil)
}

func spreadBySockets(spec cpu.Spec) cpu.Spec { return vcpus.Spread(spec, vcpus.BySockets) }

// checkMultiple is vSphere's rule, which Foreman leaves to it.
func checkMultiple(total, cores *int) error {
	if total != nil && cores != nil && *total%*cores != 0 {
		return cpu.FieldCores.Errorf("vSphere needs cpus (%d) to be a multiple of corespersocket (%d)", *total, *cores)
	}
	return nil
}

func decodeVSphere(doc computeattr.Blob) (cpu.Spec, error) {
	spec, err := vsphereKeys.Decode(doc)
	if err := checkMultiple(spec.VCPUs, spec.Cores); err != nil {
		return cpu.Spec{}, &computeattr.Error{Path: "/corespersocket", Err: err}
	}
	if err = cmp.Or(err, vcpus.ValidateAt(vsphereCPU(), spec, vsphereKeys)); err != nil {
		return cpu.Spec{}, err
	}
	return spec, nil
}

func writeVSphere(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	spec, kept := edit.Set, maps.Clone(vsphereKeys) // A value that is overwritten may be malformed.
	if spec.VCPUs != nil {
		delete(kept, cpu.FieldVCPUs)
	}
	if spec.Cores != nil {
		delete(kept, cpu.FieldCores)
	}
	now, err := kept.Decode(base)
	switch {
	case spec.VCPUs != nil && spec.Sockets != nil:
		spec.Cores = new(*spec.VCPUs / *spec.Sockets)
	case edit.Clears(cpu.FieldCores) && now.Cores != nil:
		spec.Cores = new(1)
	}
	cores := cmp.Or(spec.Cores, now.Cores, new(1))
	lacksSize := edit.Clears(cpu.FieldVCPUs) || edit.Set.Cores != nil && now.VCPUs == nil
	if spec.VCPUs == nil && (spec.Sockets != nil || lacksSize) {
		spec.VCPUs = new(*cmp.Or(spec.Sockets, new(1)) * *cores)
	}
	if err = cmp.Or(err, checkMultiple(cmp.Or(spec.VCPUs, now.VCPUs), cores)); err != nil {
		return computeattr.Blob{}, err
	}
	return vsphereKeys.Write(base, cpu.Edit{Set: spec})
}

// libvirtCPU has no topology to offer: libvirt makes each vCPU a socket.
func libvirtCPU() cpu.Platform {
	count := cpu.Support{Min: 1, Effect: computeattr.Replace}
	return cpu.Platform{
		Name: string(Libvirt),
		Fields: map[cpu.Field]cpu.Support{
			cpu.FieldModel:   {Effect: computeattr.Replace},
			cpu.FieldVCPUs:   count,
			cpu.FieldSockets: count,
			cpu.FieldCores:   count,
		},
		Defaults:  cpu.Spec{Model: new(cpu.HostPassthrough), Sockets: new(1), Cores: new(1), Threads: new(1)},
		WriteOnly: []cpu.Field{cpu.FieldModel}, // it always comes back as {}
		Derive:    spreadBySockets,
		Verify:    vcpus.Verifier(verifyLibvirt),
	}.WithCodec(decodeLibvirt, writeLibvirt)
}

func verifyLibvirt(found *vcpus.Findings, spec cpu.Spec) {
	const noTopology = "Foreman writes no topology for libvirt, so each vCPU is a socket of one core: set vcpus alone"
	model, hasCores := vcpus.Value(spec.Model), vcpus.Value(spec.Cores) > 1
	impliesCores := spec.Sockets != nil && spec.VCPUs != nil && *spec.Sockets != *spec.VCPUs
	found.RefuseIf(model == cpu.HostModel, cpu.FieldModel, "Foreman's fog library adds migratable, which libvirt refuses on host-model")
	found.CheckModelName(model)
	found.DoubtModel(spec)
	found.RefuseIf(hasCores, cpu.FieldCores, noTopology)
	found.RefuseIf(impliesCores && !hasCores, cpu.FieldSockets, noTopology)
}

func decodeLibvirt(doc computeattr.Blob) (cpu.Spec, error) {
	spec, countErr := preset.CPUKeys{cpu.FieldVCPUs: "/cpus"}.Decode(doc)
	model, modelErr := libvirtModel(doc)
	spec.Model = vcpus.IfSet(model)
	invalid := vcpus.ValidateAt(libvirtCPU(), spec, preset.CPUKeys{cpu.FieldVCPUs: "/cpus", cpu.FieldModel: "/cpu"})
	if err := errors.Join(countErr, modelErr, invalid); err != nil {
		return cpu.Spec{}, err
	}
	return spec, nil
}

func libvirtModel(doc computeattr.Blob) (string, error) {
	for _, path := range []string{"/cpu", "/cpu/model"} {
		if value, ok := preset.Get(doc, path); ok && value.Kind() != computeattr.Object {
			return "", preset.ErrorAt(path, `must be an object: cpu is {"mode": …} or {"model": {"name": …}}`)
		}
	}
	mode, modeErr := preset.Text(doc, "/cpu/mode")
	name, nameErr := preset.Text(doc, "/cpu/model/name")
	fallback, fallbackErr := preset.Text(doc, "/cpu/model/fallback")
	switch err := errors.Join(modeErr, nameErr, fallbackErr); {
	case err != nil:
		return "", err
	case fallback != "" && fallback != "allow" && fallback != "forbid":
		return "", preset.ErrorAt("/cpu/model/fallback", "must be allow or forbid")
	case vcpus.IsMode(mode):
		return mode, nil
	case mode != "" && mode != "custom":
		return "", preset.ErrorAt("/cpu/mode", "unknown mode %q: use host-passthrough or maximum, or name a model", mode)
	case vcpus.IsMode(name):
		return "", preset.ErrorAt("/cpu/model/name", "%s is a mode, not a model: write it as cpu.mode", name)
	case name == "" && mode != "":
		return "", preset.ErrorAt("/cpu/model/name", "the custom mode needs a model")
	}
	return name, nil
}

func writeLibvirt(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	e, spec := base.Edit(), edit.Set
	if count := cmp.Or(spec.VCPUs, spec.Sockets); count != nil {
		e.Set("/cpus", *count)
	}
	switch {
	case spec.Model == nil:
	case *spec.Model == "":
		e.Remove("/cpu") // even an empty hash would displace Foreman's default
	case vcpus.IsMode(*spec.Model):
		e.Remove("/cpu/model")
		e.Set("/cpu/mode", *spec.Model)
	default:
		e.Remove("/cpu/mode")
		e.Set("/cpu/model/name", *spec.Model)
	}
	return e.Blob()
}
