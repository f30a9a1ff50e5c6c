package libvirtattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// CPU returns what libvirt's QEMU driver can do with a [cpu.Spec]: every field
// but Request and Dedicated.
//
// Live means that libvirt has a call that changes a running domain, such as
// setvcpus, schedinfo or vcpupin. Defining the domain again does not make it.
func CPU() cpu.Platform {
	restart := cpu.Support{Effect: computeattr.PowerCycle}
	return cpu.Platform{
		Name: "libvirt",
		Fields: map[cpu.Field]cpu.Support{
			cpu.FieldArch: restart, cpu.FieldModel: restart, cpu.FieldFeatures: restart,
			cpu.FieldSockets: restart, cpu.FieldDies: restart, cpu.FieldClusters: restart,
			cpu.FieldCores: restart, cpu.FieldThreads: restart, cpu.FieldVCPUs: restart,
			cpu.FieldNUMA: restart, cpu.FieldAffinity: restart,
			cpu.FieldOnline: {},
			cpu.FieldShares: {Min: 1, Max: 262144},
			cpu.FieldLimit:  {Min: float64(minQuota) / maxPeriod},
			cpu.FieldPins:   {},
		},
		Defaults: cpu.Spec{VCPUs: new(1)},
		Derive:   derive,
		Verify:   vcpus.Verifier(verify),
	}.WithCodec(DecodeCPU, func(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
		return editDomain(base, func(domain *node) error { return writeCPU(domain, edit) })
	})
}

func derive(spec cpu.Spec) cpu.Spec {
	// The QEMU driver writes this into a definition that has no model, so a
	// reset has to accept it.
	if spec.Model == nil && vcpus.Value(spec.Arch) == "x86_64" {
		spec.Model = new("qemu64")
	}
	if layout := (topology{}).with(spec); len(layout) > 0 {
		spec.VCPUs = new(layout.complete(vcpus.Value(spec.VCPUs), vcpus.Value(spec.Online)))
		layout[cpu.FieldDies] = max(layout[cpu.FieldDies], 1)
		layout.store(&spec)
	}
	return spec
}

func verify(found *vcpus.Findings, spec cpu.Spec) {
	if spec.Model != nil && *spec.Model == "" && len(spec.Features) > 0 {
		found.Add(errFeaturesNeedModel(cpu.FieldModel, spec))
	}
	for _, name := range vcpus.Flags(spec) {
		found.RefuseIf(vcpus.IsProxmoxFlag(name), cpu.FieldFeatures,
			"%q is no CPU flag in libvirt: nesting is vmx or svm, and Hyper-V options are under <features><hyperv>", name)
	}
	if limit := vcpus.Value(spec.Limit); limit >= float64(minQuota)/maxPeriod {
		_, _, ok := bandwidthFor(limit, defaultPeriod)
		found.RefuseIf(!ok, cpu.FieldLimit, "no quota and period give exactly %v; use at most six decimals", limit)
	}
	arch, shares := vcpus.Value(spec.Arch), vcpus.Value(spec.Shares)
	found.WarnIf(arch != "" && !slices.Contains(knownArchs, arch), cpu.FieldArch,
		"%q is not an architecture that libvirt is known to have", arch)
	found.DoubtModel(spec)
	found.WarnIf(vcpus.Value(spec.Clusters) > 1, cpu.FieldClusters, "libvirt before 10.1 drops clusters without an error")
	found.WarnIf(shares == 1, cpu.FieldShares, "libvirt 9.0 and hosts with cgroup v1 refuse 1")
	found.WarnIf(shares > 10000, cpu.FieldShares, "hosts with cgroup v2 take at most 10000")
}

// errFeaturesNeedModel names the features, since the user may never have set them.
func errFeaturesNeedModel(blamed cpu.Field, spec cpu.Spec) error {
	return blamed.Errorf("<feature> needs a model, and the domain would keep %.200s: set a model, such as host-model, "+
		"or remove the features first (with virsh edit, if the configuration does not list them)", strings.Join(vcpus.Flags(spec), ", "))
}

// knownArchs grows with libvirt, so it only ever causes a warning.
var knownArchs = strings.Fields(`aarch64 alpha armv6l armv7b armv7l cris i686 ia64 lm32 loongarch64 m68k
		microblaze microblazeel mips mips64 mips64el mipsel openrisc parisc parisc64 ppc ppc64 ppc64le ppcemb
		ppcle riscv32 riscv64 s390 s390x sh4 sh4eb sparc sparc64 unicore32 x86_64 xtensa xtensaeb`)

// DecodeCPU is the Decode of a [cpu.Codec]. A definition that libvirt would
// refuse, or silently cut down, gives [*cpu.FieldError]s. Limit comes from the
// domain's quota or from that of each running vCPU, whichever is tighter.
func DecodeCPU(domain computeattr.Blob) (cpu.Spec, error) {
	root := treeOf(domain)
	if err := checkForm(root); err != nil {
		return cpu.Spec{}, err
	}
	return decodeCPU(root)
}

func decodeCPU(domain *node) (cpu.Spec, error) {
	spec := cpu.Spec{
		Arch:   vcpus.IfSet(domain.get("os/type/@arch")),
		NUMA:   vcpus.IfSet(len(cellsIn(domain)) > 0),
		Shares: vcpus.IfSet(domain.count("cputune/shares/#text")), // 0 is the host's default.
		Limit:  vcpus.IfSet(limitIn(domain)),
	}
	if set, err := cpu.ParseSet(domain.get("vcpu/@cpuset")); err == nil && !isUnread(domain, "vcpu/@cpuset") {
		spec.Affinity = &set
	}
	err := cmp.Or(checkSettings(domain), decodeFeatures(domain, &spec), decodeModel(domain, &spec), validate(spec))
	if err = cmp.Or(err, decodePins(domain, &spec)); err != nil {
		return cpu.Spec{}, err
	}
	// Counts that disagree come with the Spec, so that an update can mend them.
	spec.VCPUs = vcpus.IfSet(domain.count("vcpu/#text"))
	if domain.has("vcpu/@current") || len(statesIn(domain)) > 0 {
		spec.Online = new(onlineIn(domain))
	}
	topologyIn(domain).store(&spec)
	return spec, checkCounts(domain, spec)
}

func validate(spec cpu.Spec) error {
	_, err := CPU().Validate(spec)
	return err
}

// decodeModel comes after decodeFeatures.
func decodeModel(domain *node, spec *cpu.Spec) error {
	switch mode, name := domain.get("cpu/@mode"), strings.TrimSpace(domain.get("cpu/model/#text")); {
	case domain.has("cpu/@migratable") && !takesMigratable(mode):
		return cpu.FieldModel.Errorf("<cpu migratable> needs the mode host-passthrough or maximum")
	case vcpus.IsMode(mode):
		spec.Model = &mode
	case vcpus.IsMode(name):
		return cpu.FieldModel.Errorf("<model>: %s is a mode, so write <cpu mode=%q>", name, name)
	case name != "":
		spec.Model = &name
	case domain.has("cpu/model"):
		return cpu.FieldModel.Errorf("<model> has no name")
	case domain.has("cpu/vendor"):
		return cpu.FieldModel.Errorf("<vendor> needs a <model>")
	case spec.Features != nil:
		return errFeaturesNeedModel(cpu.FieldFeatures, *spec)
	}
	return nil
}

func takesMigratable(mode string) bool { return mode == cpu.HostPassthrough || mode == cpu.Maximum }

func decodeFeatures(domain *node, spec *cpu.Spec) error {
	for _, feature := range domain.at("cpu/feature").all() {
		name := cpu.NormalizeFeature(feature.get("@name"))
		if !addOnce(&spec.Features, name, cmp.Or(cpu.Policy(feature.get("@policy")), cpu.Require)) {
			return cpu.FieldFeatures.Errorf("<feature>: %.64q is named twice, and may appear only once", name)
		}
	}
	return nil
}

func decodePins(domain *node, spec *cpu.Spec) error {
	for _, pin := range domain.at("cputune/vcpupin").all() {
		vcpu := pin.count("@vcpu")
		switch set, err := cpu.ParseSet(pin.get("@cpuset")); {
		case err != nil:
			return cpu.FieldPins.Errorf("<vcpupin cpuset> of vCPU %d: %w", vcpu, err)
		case !addOnce(&spec.Pins, vcpu, set):
			return cpu.FieldPins.Errorf("<vcpupin>: vCPU %d is pinned twice", vcpu)
		}
	}
	return nil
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
