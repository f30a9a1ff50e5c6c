package libvirtattr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/preset"
)

// liveElement is an element that a call can change in a running domain. Both
// the effects in the rules and the calls of a request come from this table.
type liveElement struct {
	path string // without positions
	// parts are the members that can change while the element stays. Nil is all.
	parts []string
	// always says that there is a call for any change.
	always bool
	// calls returns none for a change that has to wait for a power cycle.
	// before or after is nil for an element that comes or goes.
	calls func(before, after *node, stored computeattr.Blob) []Call
}

// liveElements are in the order of the calls: vCPUs before their pins, and NICs
// before disks, which is how libvirt hands out PCI slots in the definition.
var liveElements = slices.Concat(
	[]liveElement{
		{path: "/title", always: true, calls: setText(SetTitle)},
		{path: "/description", always: true, calls: setText(SetDescription)},
		{path: "/metadata/*", always: true, calls: setMetadata},
		{path: "/vcpu", parts: []string{"@current"}, calls: setVCPUs},
		{path: "/currentMemory", calls: setMemory},
		{path: "/cputune/vcpupin", calls: pin(PinVCPU)},
		{path: "/cputune/emulatorpin", calls: pin(PinEmulator)},
		{path: "/devices/interface", parts: []string{"link"}, calls: plug("interface", "link", func(*node) bool { return true })},
		{path: "/devices/disk", parts: []string{"source"}, calls: plug("disk", "source", isHotPluggable)},
	},
	schedulerElements(),
)

func liveRules() []computeattr.Rule {
	var rules []computeattr.Rule
	for _, e := range liveElements {
		rule := preset.Live()
		if !e.always {
			rule = computeattr.Rule{EffectOf: e.effectOf}
		}
		rule.Path = e.path
		rules = append(rules, rule)
	}
	return rules
}

// largestLive is many times any real device. effectOf reads an element once for
// each value in it, and makes no promise for one past this many bytes.
const largestLive = 8 << 10

func (e liveElement) effectOf(t computeattr.Transition) computeattr.Effect {
	depth := strings.Count(e.path, "/")
	if _, repeats := lists()[e.path]; repeats {
		depth++
	}
	if strings.Count(t.Path, "/") < depth {
		return computeattr.Live // a list needs what its items do
	}
	part := ""
	for strings.Count(t.Path, "/") > depth {
		part, t = t.Path[strings.LastIndexByte(t.Path, '/')+1:], t.Parent()
	}
	if max(len(t.Old.String()), len(t.New.String())) > largestLive {
		return computeattr.PowerCycle
	}
	before, after := elementOf(t.Old), elementOf(t.New)
	stays := before != nil && after != nil
	if stays && e.parts != nil && !slices.Contains(e.parts, part) || len(e.calls(before, after, t.Input.Remote)) == 0 {
		return computeattr.PowerCycle
	}
	return computeattr.Live
}

func elementOf(value computeattr.Value) *node {
	if value.Kind() != computeattr.Object {
		return nil
	}
	return nodeOf("", value)
}

func storedAt(stored computeattr.Blob, pointer string) *node {
	value, _ := stored.Get(pointer)
	return elementOf(value)
}

func number(element *node, name string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(element.get(name)), 10, 64)
	return n, err == nil
}

func setText(kind CallKind) func(_, _ *node, _ computeattr.Blob) []Call {
	return func(_, after *node, _ computeattr.Blob) []Call { return []Call{{Kind: kind, Text: after.get(textKey)}} }
}

func setMetadata(before, after *node, _ computeattr.Blob) []Call {
	if after == nil {
		return []Call{{Kind: SetMetadata, Namespace: namespaceOf(before)}}
	}
	return []Call{{Kind: SetMetadata, Name: prefixOf(after.name), Namespace: namespaceOf(after), Text: elementXML(localName(after), unprefixed(after))}}
}

// online is how many vCPUs a <vcpu> starts.
func online(vcpu *node) int64 {
	count, ok := number(vcpu, "@current")
	if !ok {
		count, _ = number(vcpu, textKey)
	}
	return count
}

// setVCPUs cannot pass the running maximum, nor take a vCPU that the guest booted with.
func setVCPUs(before, after *node, stored computeattr.Blob) []Call {
	maximum, _ := number(before, textKey)
	booted, known := number(before, runningKey+"/booted")
	if !known {
		booted = online(before) - countRemovable(storedAt(stored, "/vcpus"))
	}
	count := online(after)
	if count > maximum || count < max(booted, 1) || count == online(before) {
		return nil
	}
	return []Call{{Kind: SetVCPUs, Value: count}}
}

func countRemovable(states *node) (count int64) {
	for _, state := range states.child("vcpu").all() {
		if state.get("@enabled") == "yes" && state.get("@hotpluggable") == "yes" {
			count++
		}
	}
	return count
}

func setMemory(_, after *node, stored computeattr.Blob) []Call {
	bytes, err := kibibytes.in(after, textKey)
	maximum, _ := kibibytes.in(storedAt(stored, "/memory"), textKey)
	if model := storedAt(stored, "/devices/memballoon").get("@model"); err != nil || bytes == 0 || bytes > maximum || model == "" || model == "none" {
		return nil
	}
	return []Call{{Kind: SetMemory, Value: bytes / 1024}}
}

// pin has no call for a removal: libvirt can only pin a thread to every CPU.
func pin(kind CallKind) func(_, _ *node, _ computeattr.Blob) []Call {
	return func(_, after *node, _ computeattr.Blob) []Call {
		set, err := cpu.ParseSet(after.get("@cpuset"))
		if err != nil {
			return nil
		}
		vcpu, _ := number(after, "@vcpu")
		return []Call{{Kind: kind, Value: vcpu, CPUs: set}}
	}
}

func schedulerElements() []liveElement {
	parameters := map[string]string{"shares": "cpu_shares", "period": "vcpu_period", "quota": "vcpu_quota"}
	var elements []liveElement
	for name := range strings.FieldsSeq("shares " + schedulerValues) {
		parameter, renamed := parameters[name]
		if !renamed {
			parameter = name
		}
		elements = append(elements, liveElement{path: "/cputune/" + name, calls: func(_, after *node, _ computeattr.Blob) []Call {
			value, _ := number(after, textKey)
			if value == 0 && strings.HasSuffix(name, "quota") {
				value = -1 // to the call, 0 is no change
			}
			if value == 0 {
				return nil // the kernel's default is not ours to guess
			}
			return []Call{{Kind: SetScheduler, Name: parameter, Value: value}}
		}})
	}
	return elements
}

func isHotPluggable(disk *node) bool {
	bus := disk.get("target/@bus")
	if bus == "" {
		bus = map[string]string{"vd": "virtio", "sd": "scsi"}[(disk.get("target/@dev") + "  ")[:2]]
	}
	return disk.get("@device") != "floppy" && (bus == "scsi" || bus == "usb" || bus == "virtio")
}

// plug attaches and detaches a device, or updates its one part that can change:
// a NIC's link, and the medium of a drive.
func plug(name, part string, canPlug func(*node) bool) func(_, _ *node, _ computeattr.Blob) []Call {
	return func(before, after *node, _ computeattr.Blob) []Call {
		switch {
		case before == nil && after != nil && canPlug(after):
			return []Call{{Kind: AttachDevice, Text: elementXML(name, after)}}
		case after == nil && before != nil && canPlug(before):
			return []Call{{Kind: DetachDevice, Text: elementXML(name, before)}}
		case before == nil || after == nil || sameValues(before.child(part), after.child(part), "/devices/"+name+"/"+part):
			return nil
		case name == "disk" && (before.get("@device") != "cdrom" && before.get("@device") != "floppy" || differs(before, after, "@type")):
			return nil
		}
		updated := before.clone(name)
		updated.put(part, after.child(part))
		return []Call{{Kind: UpdateDevice, Text: elementXML(name, updated)}}
	}
}

func differs(before, after *node, name string) bool {
	return after.at(name) != nil && before.get(name) != after.get(name)
}

// elementXML is for part of a document that FormatXML has taken.
func elementXML(name string, element *node) string {
	text, _ := formatElement(name, element)
	return text
}
