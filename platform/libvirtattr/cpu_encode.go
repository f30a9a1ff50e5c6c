package libvirtattr

import (
	"maps"
	"slices"
	"strconv"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// EncodeCPU returns a copy of base with the fields that spec sets written into
// it. Unset fields and settings that a Spec lacks stay, and the result is one
// that [DecodeCPU] accepts; otherwise the error holds a [*cpu.FieldError].
//
//   - A model of "" removes the model and the mode.
//   - Features and Pins each replace the domain's whole list. To change only
//     the user's own, and to remove fields, use [ApplyCPU].
//   - The topology has to multiply to the vCPUs. So an unset VCPUs follows the
//     topology, and unset Sockets (or else Cores) follow VCPUs.
//   - NUMA adds one cell with all vCPUs and memory, unless there are cells.
//   - A new Limit is a quota for the whole domain, in place of one per vCPU.
func EncodeCPU(base *libvirtxml.Domain, spec cpu.Spec) (*libvirtxml.Domain, error) {
	if _, err := CPU().Validate(spec); err != nil {
		return nil, err
	}
	domain, spec := clone(base), spec.Normalize()
	if spec.Arch != nil {
		if ensure(&domain.OS).Type == nil {
			domain.OS.Type = &libvirtxml.DomainOSType{Type: "hvm"}
		}
		domain.OS.Type.Arch = *spec.Arch
	}
	if spec.Model != nil {
		encodeModel(ensure(&domain.CPU), *spec.Model)
	}
	if spec.Features != nil {
		encodeFeatures(ensure(&domain.CPU), spec.Features)
	}
	// An affinity is an attribute of <vcpu>, which needs a count.
	if layout := topologyOf(spec); !layout.isEmpty() || spec.VCPUs != nil || spec.Online != nil || spec.Affinity != nil && domain.VCPU == nil {
		encodeCounts(domain, spec)
	}
	if spec.Affinity != nil {
		domain.VCPU.Placement, domain.VCPU.CPUSet = "static", spec.Affinity.String()
	}
	if spec.NUMA != nil {
		if err := encodeNUMA(domain, *spec.NUMA); err != nil {
			return nil, err
		}
	}
	encodeTuning(domain, spec)
	prune(&domain.CPU, libvirtxml.DomainCPU{XMLName: valueOf(domain.CPU).XMLName})
	prune(&domain.CPUTune, libvirtxml.DomainCPUTune{})
	if _, err := DecodeCPU(domain); err != nil {
		return nil, err
	}
	return domain, nil
}

// encodeModel also drops the attributes that libvirt added for the old mode,
// and would refuse under the new one.
func encodeModel(element *libvirtxml.DomainCPU, model string) {
	if !takesMigratable(model) {
		element.Migratable = ""
	}
	switch {
	case model != "" && !vcpus.IsMode(model):
		element.Mode = "custom"
		ensure(&element.Model).Value = model
	case model == cpu.HostModel && element.Mode == model:
	default:
		vendorID := valueOf(element.Model).VendorID
		element.Mode, element.Match, element.Model, element.Vendor = model, "", nil, ""
		if model == cpu.HostModel && vendorID != "" {
			element.Model = &libvirtxml.DomainCPUModel{VendorID: vendorID}
		}
	}
}

// encodeFeatures keeps the order of the flags that stay, and sorts new ones.
func encodeFeatures(element *libvirtxml.DomainCPU, features map[string]cpu.Policy) {
	var order []string
	for _, feature := range element.Features {
		order = append(order, cpu.NormalizeFeature(feature.Name))
	}
	unwritten := maps.Clone(features)
	element.Features = nil
	for _, name := range append(order, slices.Sorted(maps.Keys(features))...) {
		if policy, ok := unwritten[name]; ok {
			element.Features = append(element.Features, libvirtxml.DomainCPUFeature{Name: name, Policy: string(policy)})
			delete(unwritten, name)
		}
	}
}

func encodeNUMA(domain *libvirtxml.Domain, on bool) error {
	if on == (len(cellsIn(domain)) > 0) {
		return nil
	}
	bytes, err := DecodeMemory(domain)
	if err != nil {
		return vcpus.Refuse(cpu.FieldNUMA, "NUMA cells hold the memory: %w", err)
	}
	ensure(&domain.CPU).Numa = nil
	if on {
		domain.CPU.Numa = &libvirtxml.DomainNuma{Cell: []libvirtxml.DomainCell{{ID: new(uint(0)), CPUs: allVCPUs(maximumIn(domain))}}}
	}
	if bytes == 0 {
		return nil // EncodeMemory will size the cell
	}
	if err := writeMemory(domain, bytes); err != nil {
		return vcpus.Refuse(cpu.FieldNUMA, "NUMA cells hold the memory: %w", err)
	}
	return nil
}

func encodeTuning(domain *libvirtxml.Domain, spec cpu.Spec) {
	if spec.Shares != nil {
		ensure(&domain.CPUTune).Shares = &libvirtxml.DomainCPUTuneShares{Value: uint(*spec.Shares)}
	}
	if spec.Limit != nil {
		encodeLimit(domain, *spec.Limit)
	}
	if spec.Pins != nil {
		tune := ensure(&domain.CPUTune)
		tune.VCPUPin = nil
		for _, vcpu := range slices.Sorted(maps.Keys(spec.Pins)) {
			tune.VCPUPin = append(tune.VCPUPin, libvirtxml.DomainCPUTuneVCPUPin{VCPU: uint(vcpu), CPUSet: spec.Pins[vcpu].String()})
		}
	}
}

func cellsIn(domain *libvirtxml.Domain) []libvirtxml.DomainCell {
	return valueOf(valueOf(domain.CPU).Numa).Cell
}

// allVCPUs spells the list of a domain's vCPUs.
func allVCPUs(count int) string {
	if count == 1 {
		return "0"
	}
	return "0-" + strconv.Itoa(count-1)
}
