package libvirtattr

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// ApplyCPU returns a copy of base in which a plan from Diff on [CPU] is carried
// out. Unlike [EncodeCPU], it removes what the user dropped, and keeps the
// features and pins that the user never set.
func ApplyCPU(base *libvirtxml.Domain, plan computeattr.Plan) (*libvirtxml.Domain, error) {
	domain := clone(base)
	if plan.IsEmpty() {
		return domain, nil
	}
	config, err := cpu.Parse([]byte(plan.Input().Config.String()))
	if err != nil {
		return nil, fmt.Errorf("not a plan for a CPU: %w", err)
	}
	var removed []cpu.Field
	for _, change := range plan.Changes() {
		if change.Op == computeattr.OpRemove {
			name, key, _ := strings.Cut(strings.TrimPrefix(change.Path, "/"), "/")
			if err := remove(domain, cpu.Field(name), key); err != nil {
				return nil, err
			}
			removed = append(removed, cpu.Field(name))
		}
	}
	if valueOf(config.Model) == "" {
		config.Model = nil // a reset that had anything to do was a removal
	}
	removeCounts(domain, config, removed)

	var others cpu.Spec
	if err := errors.Join(decodeFeatures(domain, &others), decodePins(domain, &others)); err != nil {
		return nil, err
	}
	if config, err = config.WithDefaults(others); err != nil {
		return nil, err
	}
	return EncodeCPU(domain, config)
}

// remove clears one field that is not a count, or one key of it.
func remove(domain *libvirtxml.Domain, field cpu.Field, key string) error {
	switch field {
	case cpu.FieldArch:
		if osType := valueOf(domain.OS).Type; osType != nil {
			osType.Arch = ""
		}
	case cpu.FieldModel:
		encodeModel(ensure(&domain.CPU), "")
	case cpu.FieldFeatures:
		element := ensure(&domain.CPU)
		element.Features = without(element.Features, key, func(f libvirtxml.DomainCPUFeature) string { return cpu.NormalizeFeature(f.Name) })
	case cpu.FieldNUMA:
		return encodeNUMA(domain, false)
	case cpu.FieldShares:
		ensure(&domain.CPUTune).Shares = nil
	case cpu.FieldLimit:
		encodeLimit(domain, 0)
	case cpu.FieldAffinity:
		if domain.VCPU != nil {
			domain.VCPU.CPUSet = ""
		}
	case cpu.FieldPins:
		tune := ensure(&domain.CPUTune)
		tune.VCPUPin = without(tune.VCPUPin, key, func(p libvirtxml.DomainCPUTuneVCPUPin) string { return strconv.Itoa(clamp(p.VCPU)) })
	}
	return nil
}

// without drops the item with this key, or every item for the key "".
func without[T any](items []T, key string, keyOf func(T) string) []T {
	items = slices.DeleteFunc(items, func(item T) bool { return key == "" || keyOf(item) == key })
	if len(items) == 0 {
		return nil
	}
	return items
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
