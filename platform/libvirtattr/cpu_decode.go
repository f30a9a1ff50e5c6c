package libvirtattr

import (
	"cmp"
	"errors"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// DecodeCPU returns what the domain sets, without defaults. A definition that
// libvirt would refuse, or silently cut down, gives [*cpu.FieldError]s. If its
// only fault is that the counts disagree, the Spec is returned as well.
//
// Limit comes from the domain's quota or from that of each running vCPU, whichever is tighter.
func DecodeCPU(domain computeattr.Blob) (cpu.Spec, error) {
	root, err := domainOf(domain)
	if err != nil {
		return cpu.Spec{}, err
	}
	return decodeCPU(root)
}

func decodeCPU(domain *node) (cpu.Spec, error) {
	if err := checkSettings(domain); err != nil {
		return cpu.Spec{}, err
	}
	var spec cpu.Spec
	var problems []error
	for _, decode := range []func(*node, *cpu.Spec) error{decodeArch, decodeModel, decodeFeatures, decodeTuning} {
		problems = append(problems, decode(domain, &spec))
	}
	if err := errors.Join(problems...); err != nil {
		return cpu.Spec{}, err
	}
	if spec.Features != nil && spec.Model == nil {
		return cpu.Spec{}, errFeaturesNeedModel()
	}
	if _, err := CPU().Validate(spec); err != nil {
		return cpu.Spec{}, err
	}
	if err := decodePins(domain, &spec); err != nil {
		return cpu.Spec{}, err
	}
	decodeCounts(domain, &spec)
	return spec, checkCounts(domain, spec)
}

func decodeArch(domain *node, spec *cpu.Spec) error {
	arch := domain.get("os/type/@arch")
	if spelling := cpu.NormalizeArch(arch); spelling != arch {
		return vcpus.Refuse(cpu.FieldArch, "<type arch>: libvirt spells %.64q as %.64q", arch, spelling)
	}
	spec.Arch = vcpus.IfSet(arch)
	return nil
}

func decodeModel(domain *node, spec *cpu.Spec) error {
	mode, name := cmp.Or(domain.get("cpu/@mode"), "custom"), strings.TrimSpace(domain.get("cpu/model/#text"))
	switch {
	case domain.has("cpu/@migratable") && !takesMigratable(mode):
		return vcpus.Refuse(cpu.FieldModel, "<cpu migratable> needs the mode host-passthrough or maximum")
	case vcpus.IsMode(mode):
		spec.Model = &mode
	case vcpus.IsMode(name):
		return vcpus.Refuse(cpu.FieldModel, "<model>: %s is a mode, so write <cpu mode=%q>", name, name)
	case name != "":
		spec.Model = &name
	case domain.has("cpu/model"):
		return vcpus.Refuse(cpu.FieldModel, "<model> has no name")
	case domain.has("cpu/vendor"):
		return vcpus.Refuse(cpu.FieldModel, "<vendor> needs a <model>")
	}
	return nil
}

func takesMigratable(mode string) bool { return mode == cpu.HostPassthrough || mode == cpu.Maximum }

func decodeFeatures(domain *node, spec *cpu.Spec) error {
	for _, feature := range domain.at("cpu/feature").all() {
		name := cpu.NormalizeFeature(feature.get("@name"))
		if !addOnce(&spec.Features, name, cmp.Or(cpu.Policy(feature.get("@policy")), cpu.Require)) {
			return vcpus.Refuse(cpu.FieldFeatures, "<feature>: %.64q is named twice, and may appear only once", name)
		}
	}
	return nil
}

func decodeTuning(domain *node, spec *cpu.Spec) error {
	spec.NUMA = vcpus.IfSet(len(cellsIn(domain)) > 0)
	spec.Shares = vcpus.IfSet(domain.count("cputune/shares/#text")) // 0 is the host's default.
	spec.Limit = vcpus.IfSet(limitIn(domain))
	// With automatic placement, libvirt drops the list.
	if !domain.has("vcpu/@cpuset") || domain.get("vcpu/@placement") == "auto" {
		return nil
	}
	set, err := cpu.ParseSet(domain.get("vcpu/@cpuset"))
	if err != nil {
		return vcpus.Refuse(cpu.FieldAffinity, "<vcpu cpuset>: %w", err)
	}
	spec.Affinity = &set
	return nil
}

func decodePins(domain *node, spec *cpu.Spec) error {
	for _, pin := range domain.at("cputune/vcpupin").all() {
		vcpu := pin.count("@vcpu")
		switch set, err := cpu.ParseSet(pin.get("@cpuset")); {
		case !pin.has("@vcpu"):
			return vcpus.Refuse(cpu.FieldPins, "<vcpupin> needs the attribute vcpu")
		case err != nil:
			return vcpus.Refuse(cpu.FieldPins, "<vcpupin cpuset> of vCPU %d: %w", vcpu, err)
		case !addOnce(&spec.Pins, vcpu, set):
			return vcpus.Refuse(cpu.FieldPins, "<vcpupin>: vCPU %d is pinned twice", vcpu)
		}
	}
	return nil
}

func decodeCounts(domain *node, spec *cpu.Spec) {
	spec.VCPUs = vcpus.IfSet(domain.count("vcpu/#text"))
	if domain.has("vcpu/@current") || len(statesIn(domain)) > 0 {
		spec.Online = new(onlineIn(domain))
	}
	topologyIn(domain).store(spec)
}

// addOnce reports whether the key is new. The map stays nil, and so unset, until it has one.
func addOnce[K comparable, V any](m *map[K]V, key K, value V) bool {
	if *m == nil {
		*m = map[K]V{}
	}
	_, seen := (*m)[key]
	(*m)[key] = value
	return !seen
}
