package nodeinfo

import (
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/cpu"
)

func (c *checker) checkModel() {
	switch name := orZero(c.spec.Model); name {
	case "":
	case cpu.HostPassthrough, cpu.HostModel, cpu.Maximum:
		c.checkMode(name)
	default:
		c.checkNamedModel(name)
	}
}

func (c *checker) checkMode(mode string) {
	supported, stated := c.hypervisor.Modes[mode]
	_, emulated := c.archSupport()
	copiesHost := mode != cpu.Maximum
	needsHardware := (copiesHost && !c.isNative) || (mode == cpu.HostPassthrough && emulated)
	alwaysWorks := mode == cpu.HostPassthrough || (copiesHost && c.isX86)
	switch {
	case supported:
	case stated:
		c.report(SeverityError, CodeModelUnusable, cpu.FieldModel,
			"the %s hypervisor of this host does not support %s; choose another model", c.hypervisor.Type, mode)
	case needsHardware:
		c.report(SeverityError, CodeModelUnusable, cpu.FieldModel,
			"%s needs hardware virtualization, and this host only emulates %s guests; use maximum or a named model", mode, c.arch)
	case !alwaysWorks:
		c.modelUnverified(mode)
	}
}

func (c *checker) checkNamedModel(name string) {
	if supported, stated := c.hypervisor.Modes[customMode]; stated && !supported {
		c.report(SeverityError, CodeModelUnusable, cpu.FieldModel,
			"the %s hypervisor of this host takes no named model; use host-passthrough", c.hypervisor.Type)
		return
	}
	model, ok := c.findModel(name)
	if !ok {
		return
	}

	needs := c.needsOf(model)
	markedUsable := orZero(model.Usable)
	markedUnusable := model.Usable != nil && !markedUsable
	// libvirt names an x86 host after a model all of whose flags it has.
	hostHasItsModel := c.isX86 && c.isNative && !c.host.describesHypervisor()
	switch {
	case markedUsable && len(needs.lacking) > 0:
		// QEMU and libvirt define some models differently, and libvirt 9.0 then refuses to start the guest.
		c.report(SeverityUnverified, CodeModelUnverified, cpu.FieldModel,
			"the hypervisor calls the model %s usable, but libvirt may refuse it for flags that this host does not offer (%s); disable them to be sure",
			name, some(needs.lacking))
	case markedUsable:
	case len(needs.lacking) > 0:
		c.report(SeverityError, CodeModelUnusable, cpu.FieldModel,
			"the model %s needs flags that this host does not offer (%s); disable them, or choose another model", name, some(needs.lacking))
	case markedUnusable && !needs.mayBeCured:
		c.report(SeverityError, CodeModelUnusable, cpu.FieldModel,
			"the hypervisor of this host cannot provide the model %s; choose another%s", name, c.alternatives())
	case needs.areAllKnown:
	case name == c.host.Model && hostHasItsModel && !markedUnusable:
	default:
		c.modelUnverified(name)
	}
}

// modelNeeds is how the flags of a model compare with those that the host offers.
type modelNeeds struct {
	lacking []string
	// areAllKnown says that the host's data speaks of every flag that the guest needs.
	areAllKnown bool
	// mayBeCured says that the spec turns off a flag that may make the model unusable.
	mayBeCured bool
}

// needsOf goes by the model's blockers, or else by its flags in the CPU map.
func (c *checker) needsOf(model Model) modelNeeds {
	flags, areBlockers := model.Blockers, len(model.Blockers) > 0
	if !areBlockers {
		flags = orZero(c.host.CPUMap).models[model.Name]
	}
	if isInMap := flags != nil && c.isX86; !areBlockers && !isInMap {
		return modelNeeds{mayBeCured: slices.ContainsFunc(slices.Collect(maps.Keys(c.spec.Features)), c.turnsOff)}
	}
	needs := modelNeeds{areAllKnown: true}
	for _, flag := range flags {
		state := c.offered(flag)
		// libvirt's definition of qemu64 has AMD's svm, which KVM leaves out.
		mayBeLeftOut := model.Name == "qemu64" && flag == "svm" && model.Usable == nil
		switch {
		case state == present && !areBlockers:
		case c.turnsOff(flag):
			needs.mayBeCured = true
		case areBlockers, state == absent && !mayBeLeftOut:
			needs.lacking = append(needs.lacking, flag)
		default:
			needs.areAllKnown = false
		}
	}
	return needs
}

// findModel looks a model up in the host's list. It reports one that the list
// lacks; without a list, every model is of unknown usability.
func (c *checker) findModel(name string) (model Model, ok bool) {
	models, listIsForGuest := c.host.Models, c.isNative
	if c.host.Hypervisor != nil {
		listIsForGuest = c.hypervisor.Arch != ""
	}
	if len(models) == 0 || !listIsForGuest {
		return Model{Name: name}, true
	}
	if n := slices.IndexFunc(models, func(m Model) bool { return m.Name == name }); n >= 0 {
		return models[n], true
	}
	switch n := slices.IndexFunc(models, func(m Model) bool { return strings.EqualFold(m.Name, name) }); {
	case n >= 0 && family(c.arch) == "ppc":
		return models[n], true // power8 is POWER8
	case n >= 0:
		c.report(SeverityError, CodeModelUnknown, cpu.FieldModel, "this host offers no model named %s; write it as %s", name, models[n].Name)
	default:
		c.report(SeverityError, CodeModelUnknown, cpu.FieldModel, "this host offers no model named %s; choose another%s", name, c.alternatives())
	}
	return Model{}, false
}

// turnsOff reports whether the spec does without a flag that its model has.
func (c *checker) turnsOff(flag string) bool {
	policy, set := c.spec.Features[flag]
	return set && policy != cpu.Require
}

func (c *checker) alternatives() string {
	if usable := c.host.usableModels(); len(usable) > 0 {
		return " (usable: " + some(usable) + ")"
	}
	return ""
}

func (c *checker) modelUnverified(name string) {
	remedy := "check that on the host or, for libvirt, supply its domain capabilities"
	if c.hypervisor.Arch != "" {
		remedy = "check that on the host"
	}
	c.report(SeverityUnverified, CodeModelUnverified, cpu.FieldModel,
		"the host's data does not say whether it can provide the model %s as specified; %s", name, remedy)
}
