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

// customMode is libvirt's CPU mode for a named model.
const customMode = "custom"

// WithDomainCapabilities returns a copy with Models and Hypervisor read from
// the output of "virsh domcapabilities" on the same host.
//
// A hypervisor offers its guests other flags than the silicon has, so where the
// document describes a host-model CPU, its flags replace Features. Like the
// host's own they add to a named model: they become complete with
// [Info.WithCPUMap], before or after this call, or [Info.WithExpandedCPU] after it.
func (i Info) WithDomainCapabilities(data []byte) (Info, error) {
	var caps libvirtxml.DomainCaps
	if err := decode(data, "domainCapabilities", "virsh domcapabilities", &caps); err != nil {
		return Info{}, err
	}
	hypervisor := &Hypervisor{
		Type:    strings.TrimSpace(caps.Domain),
		Arch:    cpu.NormalizeArch(strings.TrimSpace(caps.Arch)),
		Machine: strings.TrimSpace(caps.Machine),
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
	if caps.VCPU != nil {
		hypervisor.MaxVCPUs = known(int(min(caps.VCPU.Max, math.MaxInt32)))
	}

	i = i.clone()
	i.Hypervisor = hypervisor
	if caps.CPU != nil {
		i.readModes(caps.CPU.Modes)
	}
	return i, nil
}

func (i *Info) readModes(modes []libvirtxml.DomainCapsCPUMode) {
	i.Hypervisor.Modes = map[string]bool{}
	for _, mode := range modes {
		supported := yesOrNo(mode.Supported)
		if _, repeated := i.Hypervisor.Modes[mode.Name]; repeated || supported == nil {
			continue
		}
		i.Hypervisor.Modes[mode.Name] = *supported
		switch {
		case *supported && mode.Name == customMode:
			i.Models = readModels(mode)
		case *supported && mode.Name == cpu.HostModel && len(mode.Models) > 0:
			i.readHostModel(mode)
		}
	}
}

func (i *Info) readHostModel(mode libvirtxml.DomainCapsCPUMode) {
	i.Hypervisor.HostModel = strings.TrimSpace(mode.Models[0].Name)
	if !i.describesHypervisor() {
		return
	}
	var listed featureList
	for _, feature := range mode.Features {
		listed.add(feature.Name, feature.Policy)
	}
	i.setFeatures(listed)
	i.expandModel()
}

// describesHypervisor reports whether Features are those of the host-model CPU
// rather than of the silicon.
func (i Info) describesHypervisor() bool {
	return i.Hypervisor != nil && i.Hypervisor.HostModel != "" && family(i.Hypervisor.Arch) == family(i.Arch)
}

func readModels(mode libvirtxml.DomainCapsCPUMode) []Model {
	blockers := map[string][]string{}
	for _, list := range mode.Blockers {
		for _, feature := range list.Features {
			blockers[list.Model] = append(blockers[list.Model], feature.Name)
		}
	}
	var models []Model
	seen := map[string]bool{"": true}
	for _, source := range mode.Models {
		model := Model{Name: strings.TrimSpace(source.Name), Usable: yesOrNo(source.Usable)}
		if seen[model.Name] {
			continue
		}
		seen[model.Name] = true
		if flags := blockers[model.Name]; len(flags) > 0 {
			model.Blockers = featureSet(flags)
		}
		models = append(models, model)
	}
	slices.SortFunc(models, func(a, b Model) int { return strings.Compare(a.Name, b.Name) })
	return models
}

func yesOrNo(text string) *bool {
	if text != "yes" && text != "no" {
		return nil
	}
	return new(text == "yes")
}
