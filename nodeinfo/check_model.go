package nodeinfo

import (
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/cpu"
)

func (c checker) checkModel() Finding {
	name := orZero(c.spec.Model)
	mode := customMode
	if name == cpu.HostPassthrough || name == cpu.HostModel || name == cpu.Maximum {
		mode = name
	}
	isSupported, isStated := c.hypervisor.Modes[mode]
	switch {
	case name == "":
	case isStated && !isSupported:
		return fail(CodeModelUnusable, "this host's hypervisor does not support the CPU mode %s; choose another model", mode)
	case mode == customMode:
		return c.checkModelName(name)
	case isSupported:
	case mode == cpu.Maximum:
		return doubtModel(mode)
	case !c.isNative, mode == cpu.HostPassthrough && c.isEmulated():
		return fail(CodeModelUnusable, "%s does not work for %s guests, which this host only emulates; name a model", mode, c.arch)
	case mode == cpu.HostModel && !c.isX86():
		return doubtModel(mode)
	}
	return passed
}

func doubtModel(name string) Finding {
	return doubt(CodeModelUnverified, "whether it can provide the model %s; "+findOut, name)
}

// checkModelName looks a model up in the host's list, if that is for the guest's kind of CPU.
func (c checker) checkModelName(name string) Finding {
	models, listIsForGuest := c.host.Models, c.isNative
	if c.host.Hypervisor != nil {
		listIsForGuest = c.hypervisor.Arch != ""
	}
	alike := filter(models, func(m Model) bool { return strings.EqualFold(m.Name, name) })
	switch exact := slices.IndexFunc(alike, func(m Model) bool { return m.Name == name }); {
	case len(models) == 0 || !listIsForGuest:
		return c.checkUsable(Model{Name: name})
	case exact >= 0:
		return c.checkUsable(alike[exact])
	case alike == nil:
		return fail(CodeModelUnknown, "this host offers no model named %s; %s", name, c.chooseAnother())
	case family(c.arch) == "ppc":
		return c.checkUsable(alike[0]) // power8 is POWER8
	}
	return fail(CodeModelUnknown, "this host offers no model named %s; write it as %s", name, alike[0].Name)
}

func (c checker) checkUsable(model Model) Finding {
	const lacksFlags = "the model %s needs flags that this host does not offer (%s); disable them, or choose another model"
	name, needs := *c.spec.Model, c.needsOf(model)
	markedUsable := orZero(model.Usable)
	markedUnusable := model.Usable != nil && !markedUsable
	// libvirt names an x86 host after a model all of whose flags it has.
	isHostsOwn := name == c.host.Model && c.isX86() && c.isNative && !c.host.describesHypervisor()
	switch {
	case markedUsable && len(needs.lacking) > 0:
		// QEMU and libvirt define some models differently, and libvirt 9.0 then refuses to start the guest.
		return doubt(CodeModelUnverified, "whether libvirt agrees with the hypervisor: "+lacksFlags, name, some(needs.lacking))
	case markedUsable:
	case len(needs.lacking) > 0:
		return fail(CodeModelUnusable, lacksFlags, name, some(needs.lacking))
	case markedUnusable && !needs.mayBeCured:
		return fail(CodeModelUnusable, "this host's hypervisor cannot provide the model %s; %s", name, c.chooseAnother())
	case needs.areAllKnown, isHostsOwn && !markedUnusable:
	default:
		return doubtModel(name)
	}
	return passed
}

// modelNeeds is how the flags of a model compare with those that the host offers.
type modelNeeds struct {
	lacking     []string
	areAllKnown bool // the host's data speaks of every flag that the guest needs
	mayBeCured  bool // the spec turns off a flag that may make the model unusable
}

// needsOf goes by the model's blockers, or else by its flags in the CPU map.
func (c checker) needsOf(model Model) modelNeeds {
	turnsOff := func(flag string) bool { return c.spec.Features[flag] != "" && c.spec.Features[flag] != cpu.Require }
	if len(model.Blockers) > 0 {
		lacking := slices.DeleteFunc(slices.Clone(model.Blockers), turnsOff)
		return modelNeeds{lacking: lacking, areAllKnown: true, mayBeCured: true}
	}
	flags, isInMap := orZero(c.host.CPUMap).models[model.Name]
	if !isInMap || !c.isX86() {
		return modelNeeds{mayBeCured: slices.ContainsFunc(slices.Collect(maps.Keys(c.spec.Features)), turnsOff)}
	}
	needs := modelNeeds{areAllKnown: true}
	for _, flag := range flags {
		// libvirt's definition of qemu64 has AMD's svm, which KVM leaves out.
		mayBeLeftOut := model.Name == "qemu64" && flag == "svm" && model.Usable == nil
		switch state := c.offered(flag); {
		case state == present:
		case turnsOff(flag):
			needs.mayBeCured = true
		case state == absent && !mayBeLeftOut:
			needs.lacking = append(needs.lacking, flag)
		default:
			needs.areAllKnown = false
		}
	}
	return needs
}

func (c checker) chooseAnother() string {
	if usable := c.host.usableModels(); len(usable) > 0 {
		return "choose another (usable: " + some(usable) + ")"
	}
	return "choose another"
}
