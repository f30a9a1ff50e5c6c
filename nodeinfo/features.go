package nodeinfo

import (
	"errors"
	"slices"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
)

// baseFlag is in every x86 model, so a list that names it is a whole one and
// not an addition to a model.
const baseFlag = "fpu"

// WithCPUMap returns a copy of an Info from [Parse] whose Features include
// those of the host's x86 model, which makes them complete. If the map lacks
// the model they stay as they are. The copy keeps the map, with which
// [Info.Check] judges named models and [Baseline] knows what cannot migrate.
func (i Info) WithCPUMap(cpuMap *CPUMap) Info {
	i = i.clone()
	i.CPUMap = cpuMap
	i.expandModel()
	return i
}

func (i *Info) expandModel() {
	base := i.Model
	if i.describesHypervisor() {
		base = i.Hypervisor.HostModel
	}
	flags, ok := i.CPUMap.model(base)
	if ok && !i.FeaturesComplete && family(i.Arch) == "x86" {
		i.Features = without(featureSet(i.Features, flags), featureSet(i.AbsentFeatures))
		i.FeaturesComplete = true
	}
}

// WithExpandedCPU returns a copy whose Features are those of a <cpu> element
// that libvirt has expanded: the output of "virsh cpu-baseline --features" or
// "virsh hypervisor-cpu-baseline --features" for this one host. They are then
// complete, without a CPU map. Call it after [Info.WithDomainCapabilities].
func (i Info) WithExpandedCPU(data []byte) (Info, error) {
	var description libvirtxml.DomainCPU
	if err := decode(data, "cpu", "virsh cpu-baseline --features", &description); err != nil {
		return Info{}, err
	}
	var listed featureList
	for _, feature := range description.Features {
		listed.add(feature.Name, feature.Policy)
	}
	i = i.clone()
	i.setFeatures(listed)
	if len(i.Features) == 0 || family(i.Arch) == "x86" && !i.FeaturesComplete {
		return Info{}, errors.New(`the <cpu> element is not expanded: it lacks its model's own flags; use "virsh cpu-baseline --features"`)
	}
	i.FeaturesComplete = true
	return i, nil
}

// featureList sorts the <feature> elements of a CPU description by policy.
type featureList struct{ present, absent []string }

func (l *featureList) add(name, policy string) {
	switch cpu.Policy(policy) {
	case "", cpu.Require, cpu.Force:
		l.present = append(l.present, name)
	case cpu.Disable, cpu.Forbid:
		l.absent = append(l.absent, name)
	}
}

func (i *Info) setFeatures(listed featureList) {
	// KVM gives topoext only to a guest that asks for it, and so never lists it.
	if i.describesHypervisor() && i.Hypervisor.Type != emulation && slices.Contains(i.Features, topoext) {
		listed.present = append(listed.present, topoext)
	}
	i.AbsentFeatures = append([]string(nil), featureSet(listed.absent)...)
	i.Features = without(featureSet(listed.present), i.AbsentFeatures)
	i.FeaturesComplete = family(i.Arch) == "x86" && contains(i.Features, baseFlag)
}

// presence is what a host's data says about one flag.
type presence int

const (
	undetermined presence = iota
	present
	absent
)

// flagIndex answers questions about a host's flags. It does not rely on the
// order or spelling of an Info that a caller filled in.
type flagIndex struct {
	present, absent []string
	complete        bool
}

func (i Info) flagIndex() flagIndex {
	return flagIndex{featureSet(i.Features), featureSet(i.AbsentFeatures), i.FeaturesComplete}
}

func (x flagIndex) lookup(flag string) presence {
	switch {
	case contains(x.present, flag):
		return present
	case x.complete || contains(x.absent, flag):
		return absent
	}
	return undetermined
}

func contains(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// without removes from names, in place, those in the sorted list.
func without(names, sorted []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return contains(sorted, name) })
}
