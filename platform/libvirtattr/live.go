package libvirtattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/preset"
)

// liveElement is an element that a call can change in a running domain. Both
// the effects in the rules and the calls of a request come from this table.
type liveElement struct {
	path string
	// parts are the paths in the element that a call can change. Nil is all of it.
	parts        []string
	isAlwaysLive bool
	// call returns the zero Call for a change that has to wait for a power cycle.
	call func(change) Call
}

// change is an element before and after an update. It is nil where it does not exist.
type change struct {
	path          string
	before, after *node
	in            computeattr.Input
}

// stored returns a part of the domain as it is before the update.
func (c change) stored(pointer string) *node { return nodeAt(c.in.Remote, pointer) }

// liveElements are in the order of the calls: vCPUs before their pins, and NICs
// before disks, which is how libvirt hands out PCI slots in the definition.
var liveElements = slices.Concat(
	[]liveElement{
		{path: "/title", isAlwaysLive: true, call: setText(SetTitle)},
		{path: "/description", isAlwaysLive: true, call: setText(SetDescription)},
		{path: "/metadata/*", isAlwaysLive: true, call: setMetadata},
		{path: "/vcpu", parts: []string{"@current"}, call: setVCPUs},
		{path: "/currentMemory", call: setMemory},
		{path: "/cputune/vcpupin", call: pin(PinVCPU)},
		{path: "/cputune/emulatorpin", call: pin(PinEmulator)},
		{path: "/devices/interface", parts: []string{"link"}, call: changeNIC},
		{path: "/devices/disk", parts: mediumParts, call: changeDisk},
	},
	schedulerElements(),
)

func liveRules() (rules []computeattr.Rule) {
	for _, e := range liveElements {
		rule := computeattr.Rule{EffectOf: e.effectOf}
		if e.isAlwaysLive {
			rule = preset.Live()
		}
		rules = append(rules, each(e.path, rule)...)
	}
	return rules
}

// largestElement is many times the bytes of any real device. effectOf reads an element
// once for each value that changes in it, so it promises no call for a larger one.
const largestElement = 8 << 10

// effectOf is asked about the element, the list that holds it, and each value in it.
func (e liveElement) effectOf(t computeattr.Transition) computeattr.Effect {
	depth := strings.Count(e.path, "/")
	if isRepeated(e.path) {
		depth++
	}
	if isList := strings.Count(t.Path, "/") < depth; isList {
		if isMove := t.Old.Kind() != computeattr.Absent && t.New.Kind() != computeattr.Absent; isMove {
			return computeattr.PowerCycle
		}
		return computeattr.Live // A list that comes or goes needs what its items do.
	}
	element := t
	for strings.Count(element.Path, "/") > depth {
		element = element.Parent()
	}
	if max(len(element.Old.String()), len(element.New.String())) > largestElement {
		return computeattr.PowerCycle
	}
	before, after := elementOf(element.Old), elementOf(element.New)
	if before == nil && after == nil {
		return computeattr.PowerCycle // It is no element.
	}
	if part := strings.TrimPrefix(t.Path, element.Path+"/"); before != nil && after != nil && !e.canChange(part) {
		return computeattr.PowerCycle
	}
	inherit(after, before, elementOf(element.Previous))
	if e.call(change{e.path, before, after, t.Input}).Kind == "" {
		return computeattr.PowerCycle
	}
	return computeattr.Live
}

// inherit adds to an element of Config the stored values that the user never set.
func inherit(config, remote, previous *node) {
	for _, member := range remote.all() {
		if own := config.child(member.name); own != nil {
			inherit(own, member, previous.child(member.name))
		} else if previous.child(member.name) == nil {
			config.put(member.name, member)
		}
	}
}

// canChange reports whether a path in the element is one of its parts, lies in one, or leads to one.
func (e liveElement) canChange(path string) bool {
	return e.parts == nil || slices.ContainsFunc(e.parts, func(part string) bool { return overlap(path, part) })
}

func overlap(a, b string) bool { return isWithin(a, b) || isWithin(b, a) }

func elementOf(value computeattr.Value) *node {
	if value.Kind() != computeattr.Object {
		return nil
	}
	return nodeOf("", value)
}

func setText(kind CallKind) func(change) Call {
	return func(c change) Call { return Call{Kind: kind, Text: c.after.get(textKey)} }
}

func setMetadata(c change) Call {
	if c.after == nil {
		return Call{Kind: SetMetadata, Namespace: namespaceOf(c.before)}
	}
	text := documentXML(localName(c.after.name), unprefixed(c.after))
	return Call{Kind: SetMetadata, Name: prefixOf(c.after.name), Namespace: namespaceOf(c.after), Text: text}
}

// online returns how many vCPUs a <vcpu> starts.
func online(vcpu *node) int { return cmp.Or(vcpu.count("@current"), vcpu.count(textKey)) }

// setVCPUs cannot pass the running maximum, nor take a vCPU that the guest booted with.
func setVCPUs(c change) Call {
	booted := cmp.Or(c.before.count(runningKey+"/booted"), online(c.before)-countRemovable(c.stored("/vcpus")))
	from, to := online(c.before), online(c.after)
	isInRange := max(booted, 1) <= to && to <= c.before.count(textKey)
	if from == to || !isInRange || !c.canPlugVCPUs(from, to) {
		return Call{}
	}
	return Call{Kind: SetVCPUs, Value: int64(to)}
}

func (c change) canPlugVCPUs(from, to int) bool {
	board := c.stored("/os/type")
	switch board.get("@arch") {
	case "", "x86_64", "i686":
		return hasHotplug(board)
	case "ppc64", "ppc64le": // They come and go as whole cores.
		return (to-from)%max(c.stored("/cpu/topology").count("@threads"), 1) == 0
	case "s390x":
		return to > from
	}
	return false
}

func countRemovable(states *node) int {
	isRemovable := func(state *node) bool { return isEnabled(state) && state.get("@hotpluggable") == "yes" }
	return countOf(states.find("vcpu"), isRemovable)
}

func setMemory(c change) Call {
	bytes, model := bytesAt(c.after, textKey), c.stored("/devices/memballoon").get("@model")
	hasBalloon := model != "" && model != "none"
	if !hasBalloon || bytes == 0 || bytes > bytesAt(c.stored("/memory"), textKey) {
		return Call{}
	}
	return Call{Kind: SetMemory, Value: bytes / kib}
}

// pin has no call for a removal: libvirt can only pin a thread to every CPU.
func pin(kind CallKind) func(change) Call {
	return func(c change) Call {
		set, err := cpu.ParseSet(c.after.get("@cpuset"))
		if err != nil {
			return Call{}
		}
		return Call{Kind: kind, Value: c.after.number("@vcpu"), CPUs: set}
	}
}

func schedulerElements() []liveElement {
	renamed := map[string]string{"shares": "cpu_shares", "period": "vcpu_period", "quota": "vcpu_quota"}
	var elements []liveElement
	for name := range strings.FieldsSeq("shares " + schedulerValues) {
		elements = append(elements, liveElement{path: "/cputune/" + name, call: func(c change) Call {
			value := c.after.number(textKey)
			if value == 0 && strings.HasSuffix(name, "quota") {
				value = -1 // To the call, 0 is no change.
			}
			if value == 0 {
				return Call{} // The kernel's default is not ours to guess.
			}
			return Call{Kind: SetScheduler, Name: cmp.Or(renamed[name], name), Value: value}
		}})
	}
	return elements
}
