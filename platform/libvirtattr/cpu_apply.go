package libvirtattr

import (
	"maps"
	"slices"
	"strings"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// ApplyCPU returns base with a plan from [cpu.Platform.Diff] carried out. base is
// the domain that the plan's Remote was decoded from. Unlike [EncodeCPU], it
// removes what the user dropped, and keeps the features that the user never set.
// The same goes for pins. Define the result to update the domain.
func ApplyCPU(base *libvirtxml.Domain, plan computeattr.Plan) (*libvirtxml.Domain, error) {
	domain := clone(base)
	edit, err := CPU().Edit(plan)
	if err != nil {
		return nil, err
	}
	if plan.IsEmpty() {
		return domain, nil
	}
	if err := checkReset(domain, edit.Set); err != nil {
		return nil, err
	}
	for _, field := range edit.Clear {
		switch field {
		case cpu.FieldArch:
			if osType := valueOf(domain.OS).Type; osType != nil {
				osType.Arch = ""
			}
		case cpu.FieldNUMA:
			edit.Set.NUMA = new(false)
		case cpu.FieldShares:
			ensure(&domain.CPUTune).Shares = nil
		case cpu.FieldLimit:
			edit.Set.Limit = new(0.0)
		case cpu.FieldAffinity:
			if domain.VCPU != nil {
				domain.VCPU.CPUSet = ""
			}
		}
	}
	removeCounts(domain, edit.Set, edit.Clear)
	return EncodeCPU(domain, edit.Set)
}

// checkReset names the features that stand in the way of removing the model.
// The user may never have set them.
func checkReset(domain *libvirtxml.Domain, set cpu.Spec) error {
	if set.Model == nil || *set.Model != "" {
		return nil
	}
	if set.Features == nil {
		if err := decodeFeatures(domain, &set); err != nil {
			return err
		}
	}
	if len(set.Features) == 0 {
		return nil
	}
	return vcpus.Refuse(cpu.FieldModel, "libvirt allows no <feature> without a model, and the domain would keep %.200s: "+
		"set a model, such as host-model, or remove the features first (with virsh edit, if the configuration does not list them)",
		strings.Join(slices.Sorted(maps.Keys(set.Features)), ", "))
}

// removeCounts clears counts together, since those that stay have to follow.
func removeCounts(domain *libvirtxml.Domain, config cpu.Spec, removed []cpu.Field) {
	before := topologyIn(domain)
	layout := before
	for _, l := range layout.levels(&cpu.Spec{}) {
		if slices.Contains(removed, l.field) {
			*l.xml = 0
		}
	}
	dropsMaximum, dropsOnline := slices.Contains(removed, cpu.FieldVCPUs), slices.Contains(removed, cpu.FieldOnline)
	if layout == before && !dropsMaximum && !dropsOnline {
		return
	}
	if layout != before {
		domain.CPU.Topology = nil
		if layout.product() > 1 {
			domain.CPU.Topology = new(libvirtxml.DomainCPUTopology(layout))
		}
	}
	// With a topology in play, the maximum was only ever its product.
	if config.VCPUs == nil && (dropsMaximum || layout != before) {
		layout.load(config)
		config.VCPUs = new(layout.complete(0, valueOf(config.Online)))
	}
	if dropsOnline {
		ensure(&domain.VCPU).Current = 0
		encodeCounts(domain, config)
		config.Online = new(maximumIn(domain))
	}
	encodeCounts(domain, config)
}
