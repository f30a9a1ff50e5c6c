package foremanattr

import (
	"cmp"
	"errors"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

var errNoFlavor = errors.New("the keys for CPU and memory depend on the compute resource: use " +
	string(VSphere) + ", " + string(Libvirt) + " or " + string(Proxmox))

// CPU returns what the compute resource can do with a [cpu.Spec]. That of
// [Generic] refuses every Spec.
func (f Flavor) CPU() cpu.Platform {
	platform := cpu.Platform{Name: string(Generic), Verify: func(cpu.Spec) ([]cpu.Warning, error) { return nil, errNoFlavor }}
	switch f {
	case VSphere:
		platform = vsphereCPU()
	case Libvirt:
		platform = libvirtCPU()
	case Proxmox:
		platform = pve.CPU(string(Proxmox))
	}
	platform.Codec = cpu.Codec{Decode: f.DecodeCPU, Encode: f.EncodeCPU, Apply: f.ApplyCPU}
	if lenient := platform; f == VSphere || f == Proxmox {
		platform.Refuse = func(in cpu.Input) error { return errors.Join(vcpus.Rehearse(lenient, in, nil)...) }
	}
	return platform
}

// DecodeCPU returns what a hash sets, without defaults. Counts may be numbers or
// strings, and "" is not set. A hash that the hypervisor would refuse gives an
// error that names the key.
//
// Foreman does not read a libvirt domain's model, so a hash read from it has none.
func (f Flavor) DecodeCPU(doc computeattr.Blob) (cpu.Spec, error) {
	switch f {
	case VSphere:
		return decodeVSphere(doc)
	case Libvirt:
		return decodeLibvirt(doc)
	case Proxmox:
		return decodeProxmox(doc)
	}
	return cpu.Spec{}, errNoFlavor
}

// EncodeCPU returns base with the set fields of spec written. Other keys stay,
// and Model "" removes the model.
func (f Flavor) EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	if _, err := f.CPU().Validate(spec); err != nil {
		return computeattr.Blob{}, err
	}
	switch spec = spec.Normalize(); f {
	case VSphere:
		return encodeVSphere(base, spec)
	case Libvirt:
		return encodeLibvirt(base, spec)
	case Proxmox:
		return encodeProxmox(base, spec)
	}
	return computeattr.Blob{}, errNoFlavor
}

// total returns the vCPU count that spec gives in either of its ways, or nil.
func total(spec cpu.Spec) *int {
	if spec.VCPUs == nil && spec.Sockets != nil && spec.Cores != nil {
		return new(*spec.Sockets * *spec.Cores)
	}
	return spec.VCPUs
}

// validated returns a hash's Spec, or the platform's objection at the field's
// path. Every other field is held by cpus.
func validated(platform cpu.Platform, spec cpu.Spec) (cpu.Spec, error) {
	paths := map[cpu.Field]string{cpu.FieldModel: "/cpu", cpu.FieldCores: "/corespersocket"}
	if err := vcpus.ValidateAt(platform, spec, func(field cpu.Field) string { return cmp.Or(paths[field], "/cpus") }); err != nil {
		return cpu.Spec{}, err
	}
	return spec, nil
}
