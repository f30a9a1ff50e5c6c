package nodeinfo

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
)

const (
	// baseFlag is in every x86 model, so a list that names it is a whole one.
	baseFlag = "fpu"
	// topoext is the flag through which an AMD processor shows its threads.
	topoext = "topoext"
	// customMode is libvirt's CPU mode for a named model.
	customMode = "custom"
	// emulation is the domain type that runs a guest without the hardware's help.
	emulation = "qemu"
)

// WithCPUMap returns a copy of an Info from [Parse] whose Features are complete,
// if the map has the host's x86 model. [Info.Check] and [Baseline] use the map too.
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
	flags, ok := orZero(i.CPUMap).models[base]
	if ok && !i.FeaturesComplete && family(i.Arch) == x86 {
		i.Features = without(featureSet(i.Features, flags), i.AbsentFeatures)
		i.FeaturesComplete = true
	}
}

// WithExpandedCPU returns a copy whose Features are the complete ones that
// "virsh cpu-baseline --features" or "virsh hypervisor-cpu-baseline --features"
// prints for this one host. Call it after [Info.WithDomainCapabilities].
func (i Info) WithExpandedCPU(data []byte) (Info, error) {
	var description libvirtxml.DomainCapsCPUMode
	if err := decode(data, "cpu", "virsh cpu-baseline --features", &description); err != nil {
		return Info{}, err
	}
	i = i.clone()
	i.setFeatures(description.Features)
	if lacksModel := family(i.Arch) == x86 && !i.FeaturesComplete; lacksModel || len(i.Features) == 0 {
		return Info{}, errors.New(`the <cpu> element is not expanded; use "virsh cpu-baseline --features"`)
	}
	i.FeaturesComplete = true
	return i, nil
}

// WithDomainCapabilities returns a copy with Models and Hypervisor read from
// the output of "virsh domcapabilities" on the same host.
//
// A hypervisor offers other flags than the silicon has, so those of its host-model
// CPU replace Features. [Info.WithCPUMap], before or after this call, completes them.
func (i Info) WithDomainCapabilities(data []byte) (Info, error) {
	var caps libvirtxml.DomainCaps
	if err := decode(data, "domainCapabilities", "virsh domcapabilities", &caps); err != nil {
		return Info{}, err
	}
	hypervisor := &Hypervisor{
		Type:     strings.TrimSpace(caps.Domain),
		Arch:     cpu.NormalizeArch(strings.TrimSpace(caps.Arch)),
		Machine:  strings.TrimSpace(caps.Machine),
		MaxVCPUs: known(int(min(orZero(caps.VCPU).Max, math.MaxInt32))),
	}
	switch {
	case i.Hypervisor != nil:
		return Info{}, errors.New("the host already has domain capabilities; add each document to the Info that Parse returned")
	case hypervisor.Arch == "":
		return Info{}, errors.New("the <domainCapabilities> document describes no hypervisor: it has no <arch>")
	case hypervisor.Type != emulation && i.Arch != "" && family(hypervisor.Arch) != family(i.Arch):
		return Info{}, fmt.Errorf("the domain capabilities are of another host: they are for %s on %s, and this host is %s",
			hypervisor.Type, hypervisor.Arch, i.Arch)
	}
	i = i.clone()
	i.Hypervisor = hypervisor
	if caps.CPU != nil {
		i.readModes(caps.CPU.Modes)
	}
	return i, nil
}

var yesOrNo = map[string]bool{"yes": true, "no": false}

func (i *Info) readModes(modes []libvirtxml.DomainCapsCPUMode) {
	i.Hypervisor.Modes = map[string]bool{}
	for _, mode := range modes {
		supported, isStated := yesOrNo[mode.Supported]
		if _, isRepeated := i.Hypervisor.Modes[mode.Name]; isRepeated || !isStated {
			continue
		}
		i.Hypervisor.Modes[mode.Name] = supported
		switch {
		case supported && mode.Name == customMode:
			i.Models = readModels(mode)
		case supported && mode.Name == cpu.HostModel && len(mode.Models) > 0:
			i.Hypervisor.HostModel = strings.TrimSpace(mode.Models[0].Name)
			if i.describesHypervisor() {
				i.setFeatures(mode.Features)
				i.expandModel()
			}
		}
	}
}

func readModels(mode libvirtxml.DomainCapsCPUMode) (models []Model) {
	blockers := map[string][]string{}
	for _, list := range mode.Blockers {
		for _, feature := range list.Features {
			blockers[list.Model] = append(blockers[list.Model], feature.Name)
		}
	}
	nameOf := func(source libvirtxml.DomainCapsCPUModel) string { return strings.TrimSpace(source.Name) }
	for _, source := range distinct(mode.Models, nameOf) {
		model := Model{Name: nameOf(source), Blockers: featureSet(blockers[nameOf(source)])}
		if usable, isStated := yesOrNo[source.Usable]; isStated {
			model.Usable = &usable
		}
		models = append(models, model)
	}
	sortBy(models, Model.name)
	return filter(models, func(m Model) bool { return m.Name != "" })
}

// describesHypervisor reports whether Features are the host-model CPU's, and not the silicon's.
func (i Info) describesHypervisor() bool {
	return i.Hypervisor != nil && i.Hypervisor.HostModel != "" && family(i.Hypervisor.Arch) == family(i.Arch)
}

// feature is a <feature> element of any CPU description.
type feature = libvirtxml.DomainCapsCPUFeature

func (i *Info) setFeatures(listed []feature) {
	// KVM gives topoext only to a guest that asks for it, and so never lists it.
	if i.describesHypervisor() && i.Hypervisor.Type != emulation && slices.Contains(i.Features, topoext) {
		listed = append(listed, feature{Name: topoext})
	}
	var on, off []string
	for _, feature := range listed {
		switch cpu.Policy(feature.Policy) {
		case "", cpu.Require, cpu.Force:
			on = append(on, feature.Name)
		case cpu.Disable, cpu.Forbid:
			off = append(off, feature.Name)
		}
	}
	i.Features, i.AbsentFeatures = without(featureSet(on), off), featureSet(off)
	i.FeaturesComplete = family(i.Arch) == x86 && contains(i.Features, baseFlag)
}

// presence is what a host's data says about one flag.
type presence int

const (
	undetermined presence = iota
	present
	absent
)

// withSortedFlags prepares an Info that a caller may have filled in by hand for presenceOf.
func (i Info) withSortedFlags() *Info {
	i.Features, i.AbsentFeatures = featureSet(i.Features), featureSet(i.AbsentFeatures)
	return &i
}

func (i *Info) presenceOf(flag string) presence {
	switch {
	case contains(i.Features, flag):
		return present
	case i.FeaturesComplete || contains(i.AbsentFeatures, flag):
		return absent
	}
	return undetermined
}

// featureSet returns the names in libvirt's spelling, sorted, each once.
func featureSet(lists ...[]string) (names []string) {
	for _, name := range slices.Concat(lists...) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, cpu.NormalizeFeature(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func contains(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// without returns a set less some flags. It is never nil, so JSON has a list.
func without(set, flags []string) []string {
	flags = featureSet(flags)
	return append([]string{}, filter(set, func(name string) bool { return !contains(flags, name) })...)
}
