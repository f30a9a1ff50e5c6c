package libvirtattr

import (
	"fmt"
	"path"
	"reflect"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/xmldoc"
	"github.com/computekit/computekit/platform/internal/fault"
)

// Parse reads one <domain> of up to 16 MiB into the structs of libvirtxml. A value
// for which they have no place is an error with its path, since defining the
// result would remove it from the domain. [ParseXML] reads any domain.
func Parse(data []byte) (*libvirtxml.Domain, error) {
	var domain libvirtxml.Domain
	if err := xmldoc.Decode(data, "domain", &domain); err != nil {
		return nil, err
	}
	written, err := ParseXML(data)
	if err != nil {
		return nil, err
	}
	kept, err := documentOf(&domain)
	if err != nil {
		return nil, fmt.Errorf("libvirtxml cannot hold this domain; read it with ParseXML: %w", err)
	}
	// The structs cannot tell current="0", which libvirt refuses, from no such attribute.
	if _, cpuErr := QEMU.DecodeCPU(written); cpuErr != nil {
		if _, err := QEMU.DecodeCPU(kept); err == nil {
			return nil, cpuErr
		}
	}
	remaining := map[string]int{}
	treeOf(kept).walk("", func(path string, _, _ *node) { remaining[path]++ })
	treeOf(written).walk("", func(path string, parent, value *node) {
		if err == nil && !meansNothing(path, parent, value) {
			if remaining[path]--; remaining[path] < 0 {
				err = fault.At(path, "libvirtxml has no place for this, so defining the result would lose it; read the domain with ParseXML")
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return &domain, nil
}

// meansNothing reports whether libvirt makes the same domain without a value.
func meansNothing(at string, parent, value *node) bool {
	if !value.isScalar() {
		return isContainer(at)
	}
	_, isDefault := canonical(parent, value, path.Dir(at))
	return isDefault
}

// DecodeCPU is [Driver.DecodeCPU] for libvirtxml's structs.
func DecodeCPU(domain *libvirtxml.Domain) (cpu.Spec, error) {
	document, err := documentOf(cpuAndMemoryOf(domain))
	if err != nil {
		return cpu.Spec{}, err
	}
	spec, err := QEMU.DecodeCPU(document)
	if err != nil {
		return cpu.Spec{}, err
	}
	return spec, nil
}

// DecodeMemory is [Driver.DecodeMemory] for libvirtxml's structs.
func DecodeMemory(domain *libvirtxml.Domain) (bytes int64, err error) {
	document, err := documentOf(cpuAndMemoryOf(domain))
	if err != nil {
		return 0, err
	}
	return QEMU.DecodeMemory(document)
}

// EncodeCPU is [Driver.EncodeCPU] for libvirtxml's structs. It returns a copy of base, which may be nil.
func EncodeCPU(base *libvirtxml.Domain, spec cpu.Spec) (*libvirtxml.Domain, error) {
	return editTyped(base, QEMU.EncodeCPU, spec)
}

// ApplyCPU is [Driver.ApplyCPU] for libvirtxml's structs. It returns a copy of base to define.
func ApplyCPU(base *libvirtxml.Domain, plan computeattr.Plan) (*libvirtxml.Domain, error) {
	return editTyped(base, QEMU.ApplyCPU, plan)
}

// EncodeMemory is [Driver.EncodeMemory] for libvirtxml's structs. It returns a copy of base, which may be nil.
func EncodeMemory(base *libvirtxml.Domain, bytes int64) (*libvirtxml.Domain, error) {
	return editTyped(base, QEMU.EncodeMemory, bytes)
}

func documentOf(domain *libvirtxml.Domain) (computeattr.Blob, error) {
	text, err := domain.Marshal()
	if err != nil {
		return computeattr.Blob{}, err
	}
	return ParseXML([]byte(text))
}

// cpuAndMemoryOf leaves out the rest, which may not be fit for XML while a program is still building it.
func cpuAndMemoryOf(domain *libvirtxml.Domain) *libvirtxml.Domain {
	var part libvirtxml.Domain
	if domain != nil {
		copyCPUAndMemory(domain, &part)
		part.Devices = &libvirtxml.DomainDeviceList{Memorydevs: valueOf(domain.Devices).Memorydevs}
	}
	return &part
}

func copyCPUAndMemory(from, to *libvirtxml.Domain) {
	to.Memory, to.CurrentMemory, to.MaximumMemory = from.Memory, from.CurrentMemory, from.MaximumMemory
	to.VCPU, to.VCPUs, to.CPU, to.CPUTune = from.VCPU, from.VCPUs, from.CPU, from.CPUTune
	if from.OS != nil {
		to.OS = new(valueOf(to.OS))
		to.OS.Type = from.OS.Type
	}
}

func editTyped[T any](base *libvirtxml.Domain, edit func(computeattr.Blob, T) (computeattr.Blob, error), with T) (*libvirtxml.Domain, error) {
	document, err := documentOf(cpuAndMemoryOf(base))
	if err != nil {
		return nil, err
	}
	if document, err = edit(document, with); err != nil {
		return nil, err
	}
	text, err := FormatXML(document)
	if err != nil {
		return nil, err
	}
	var edited libvirtxml.Domain
	if err := edited.Unmarshal(string(text)); err != nil {
		return nil, err
	}
	domain := valueOf(base)
	unshare(reflect.ValueOf(&domain).Elem())
	copyCPUAndMemory(&edited, &domain)
	return &domain, nil
}

// unshare replaces every pointer and slice beneath v with a copy. libvirtxml has
// no maps or interfaces.
func unshare(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			unshare(v.Field(i))
		}
	case kind == reflect.Pointer && !v.IsNil():
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		v.Set(copied)
		unshare(v.Elem())
	case kind == reflect.Slice && !v.IsNil():
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	}
}

// valueOf reads a value that may be absent.
func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
