package libvirtattr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// EncodeCPU is the Encode of a [cpu.Codec]. If libvirt would refuse the result,
// the error holds a [*cpu.FieldError].
//
//   - The topology has to multiply to the vCPUs. So an unset VCPUs follows the
//     topology, and unset Sockets (or else Cores) follow VCPUs.
//   - NUMA adds one cell with all vCPUs and memory, unless there are cells.
//   - A new Limit is a quota for the whole domain, in place of one per vCPU.
func EncodeCPU(base computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	return CPU().Codec.Encode(base, spec)
}

// ApplyCPU is the Apply of a [cpu.Codec]. Pass the result to [EditRequest].
func ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return CPU().Codec.Apply(base, plan)
}

func writeCPU(domain *node, edit cpu.Edit) error {
	spec := edit.Set
	for _, field := range edit.Clear {
		switch field {
		case cpu.FieldArch:
			domain.remove("os/type/@arch")
		case cpu.FieldNUMA:
			spec.NUMA = new(false)
		case cpu.FieldShares:
			domain.remove("cputune/shares")
		case cpu.FieldLimit:
			spec.Limit = new(0.0)
		case cpu.FieldAffinity:
			domain.remove("vcpu/@cpuset")
		}
	}
	if spec.Arch != nil {
		if !domain.has("os/type") {
			domain.set("os/type/#text", "hvm")
		}
		domain.set("os/type/@arch", *spec.Arch)
	}
	if spec.Model != nil {
		encodeModel(domain, *spec.Model)
	}
	if spec.Features != nil {
		encodeFeatures(domain, spec.Features)
	}
	encodeCounts(domain, edit)
	if spec.NUMA != nil {
		if err := encodeNUMA(domain, *spec.NUMA); err != nil {
			return cpu.FieldNUMA.Errorf("NUMA cells hold the memory: %w", err)
		}
	}
	encodeTuning(domain, spec)
	for _, name := range []string{"cpu", "cputune"} {
		if len(domain.child(name).all()) == 0 {
			domain.remove(name)
		}
	}
	_, err := decodeCPU(domain)
	return err
}

// encodeModel also drops the attributes that libvirt added for the old mode,
// and would refuse under the new one.
func encodeModel(domain *node, model string) {
	if !takesMigratable(model) {
		domain.remove("cpu/@migratable")
	}
	switch {
	case model == "":
		domain.remove("cpu/@mode", "cpu/@match", "cpu/model", "cpu/vendor")
	case !vcpus.IsMode(model):
		domain.set("cpu/@mode", "custom")
		domain.set("cpu/model/#text", model)
	case model != cpu.HostModel || domain.get("cpu/@mode") != model:
		vendorID := domain.at("cpu/model/@vendor_id")
		domain.remove("cpu/@match", "cpu/model", "cpu/vendor")
		domain.set("cpu/@mode", model)
		if model == cpu.HostModel {
			domain.put("cpu/model/@vendor_id", vendorID)
		}
	}
}

// encodeFeatures keeps the order of the flags that stay, and sorts new ones.
func encodeFeatures(domain *node, features map[string]cpu.Policy) {
	candidates := slices.Clone(domain.at("cpu/feature").all())
	for _, name := range slices.Sorted(maps.Keys(features)) {
		candidates = append(candidates, newObject("", newText("@name", name)))
	}
	var elements []*node
	var written map[string]bool
	for _, element := range candidates {
		name := cpu.NormalizeFeature(element.get("@name"))
		if policy, ok := features[name]; ok && addOnce(&written, name, true) {
			element.set("@name", name)
			element.set("@policy", string(policy))
			elements = append(elements, element)
		}
	}
	domain.setList("cpu/feature", elements)
}

func encodeNUMA(domain *node, on bool) error {
	if on == (len(cellsIn(domain)) > 0) {
		return nil
	}
	bytes, err := decodeMemory(domain)
	if err != nil {
		return err
	}
	domain.remove("cpu/numa")
	if on {
		domain.setList("cpu/numa/cell", []*node{newObject("", newText("@id", "0"), newText("@cpus", allVCPUs(maximumIn(domain))))})
	}
	if bytes == 0 {
		return nil // EncodeMemory will size the cell.
	}
	return encodeMemory(domain, bytes)
}

func encodeTuning(domain *node, spec cpu.Spec) {
	if spec.Affinity != nil {
		domain.set("vcpu/@placement", "static")
		domain.set("vcpu/@cpuset", spec.Affinity.String())
	}
	if spec.Shares != nil {
		domain.set("cputune/shares/#text", decimal(*spec.Shares))
	}
	if spec.Limit != nil {
		encodeLimit(domain, *spec.Limit)
	}
	if spec.Pins == nil {
		return
	}
	present := map[int]*node{}
	for _, pin := range domain.at("cputune/vcpupin").all() {
		present[pin.count("@vcpu")] = pin
	}
	var pins []*node
	for _, vcpu := range slices.Sorted(maps.Keys(spec.Pins)) {
		pin := cmp.Or(present[vcpu], newObject(""))
		pin.set("@vcpu", decimal(vcpu))
		pin.set("@cpuset", spec.Pins[vcpu].String())
		pins = append(pins, pin)
	}
	domain.setList("cputune/vcpupin", pins)
}
