package libvirtattr

import (
	"regexp"
	"slices"
	"strings"
)

// staleByCondition covers the derivations that do not fit the table, since they hold
// only for some values or reach into another element. It returns paths for disown.
func (s sides) staleByCondition() []string {
	switch s.path {
	case "":
		return append(staleResources(s), staleBoard(s)...)
	case "/devices":
		return slices.Concat(staleAudio(s), staleUSB(s), staleConsole(s), stalePrimary(s.at("video")), stalePorts(s.at("serial")), stalePorts(s.at("parallel")))
	case "/devices/graphics": // A listener of none is libvirt's word for SPICE without a port.
		if listenerOf(s.remote) == "none" && s.changes("@port @tlsPort @autoport") {
			return []string{"listen"}
		}
	case "/devices/video", "/devices/memballoon":
		model := s.config.get("@model") + s.config.get("model/@type")
		if hasNoSlot := model == "none" || model == "ramfb"; hasNoSlot && s.changes("@model model/@type") {
			return []string{"address", "stats", "driver"}
		}
	case "/cpu/numa": // Cells without ids are numbered by their order.
		if s.changes("cell") {
			return inEachItem(s.remote.child("cell"), "@id")
		}
	}
	return nil
}

func inEachItem(list *node, value string) (paths []string) {
	for _, item := range list.all() {
		paths = append(paths, list.name+"/"+item.name+"/"+value)
	}
	return paths
}

func staleResources(s sides) (stale []string) {
	if s.changes("memory cpu/numa") && bytesAt(s.remote, balloonSize) == bytesAt(s.remote, bootSize) {
		stale = append(stale, "currentMemory") // The guest would not get what was added.
	}
	if s.remote.get("numatune/memory/@placement") == "auto" && s.changes("vcpu/@placement vcpu/@cpuset") {
		stale = append(stale, "numatune/memory")
	}
	if slices.ContainsFunc(devicesOf(s.config.child("devices")), func(device *node) bool { return device.has("boot") }) {
		stale = append(stale, "os/boot") // libvirt adds hd, and refuses it beside a device's order.
	}
	return stale
}

// devicesOf returns the elements in <devices>.
func devicesOf(devices *node) (all []*node) {
	for _, kind := range devices.all() {
		all = append(all, kind.items()...)
	}
	return all
}

// staleBoard lets libvirt lay out another architecture or chipset anew.
func staleBoard(s sides) (stale []string) {
	sent, read := s.config.at("os/type"), s.remote.at("os/type")
	if sent.has("@arch") && read.has("@arch") && sent.get("@arch") != read.get("@arch") {
		stale = append(stale, "devices/emulator", "cpu/model")
	}
	if sent.has("@machine") && read.has("@machine") && boardOf(sent.get("@machine")) != boardOf(read.get("@machine")) {
		dropAddresses(s.at("devices"), "pci", "usb")
		s.at("devices/controller").keepOwn()
	}
	return stale
}

var machineVersion = regexp.MustCompile(`-(rhel)?\d+(\.\d+)*$`)

// boardOf is the same for all the machine types that have the same buses.
func boardOf(machine string) string {
	switch {
	case strings.Contains(machine, "q35"):
		return "q35"
	case machine == "ubuntu" || strings.HasPrefix(machine, "pc"):
		return "pc"
	}
	return machineVersion.ReplaceAllString(machine, "")
}

// dropAddresses takes out of Remote the addresses on these buses that Config does not set.
func dropAddresses(devices sides, buses ...string) {
	own := map[*node]bool{}
	for _, kind := range devices.members() {
		for _, device := range append(kind.members(), kind) { // A kind that cannot repeat is no list.
			own[device.remote] = device.config.has("address")
		}
	}
	for _, device := range devicesOf(devices.remote) {
		if !own[device] && slices.Contains(buses, device.get("address/@type")) {
			device.remove("address")
		}
	}
}

// staleAudio is for the sound that libvirt sends to SPICE while there is such a display.
func staleAudio(s sides) []string {
	losesSpice := s.changes("graphics") && !slices.ContainsFunc(s.config.child("graphics").all(), hasValue("@type", "spice"))
	if losesSpice && !s.config.has("audio") && slices.ContainsFunc(s.remote.child("audio").all(), hasValue("@type", "spice")) {
		return []string{"audio"}
	}
	return nil
}

// staleUSB is for another USB controller, which may have fewer ports. The four of ICH9 share a slot.
func staleUSB(s sides) (stale []string) {
	changed := false
	for _, controller := range s.at("controller").members() {
		changed = changed || controller.remote.get("@type") == "usb" && controller.changes("@type @model @ports")
		if strings.HasPrefix(controller.remote.get("@model"), "ich9") {
			stale = append(stale, "controller/"+controller.name()+"/address")
		}
	}
	if !changed {
		return nil
	}
	dropAddresses(s, "usb")
	return stale
}

// stalePrimary is for another card that becomes the primary one. libvirt marks
// the first so, gives it a slot of its own, and refuses a second.
func stalePrimary(cards sides) []string {
	marked := func(list *node) *node { return firstOf(list.all(), hasValue("model/@primary", "yes")) }
	present, wanted := marked(cards.remote), marked(cards.config)
	if present != nil && wanted == nil && cards.config.child(present.name) != nil {
		wanted = cards.config.first(".")
	}
	if present == nil || wanted == nil || present.name == wanted.name {
		return nil
	}
	return []string{"video/" + present.name + "/model/@primary", "video/" + present.name + "/address", "video/" + wanted.name + "/address"}
}

// stalePorts lets libvirt count the ports from 0 again when one comes or goes,
// unless some are not the user's.
func stalePorts(ports sides) []string {
	members, own := ports.members(), 0
	for _, port := range members {
		if port.remote != nil {
			own++
		}
	}
	comesOrGoes := own < len(members) || len(ports.config.all()) < len(members)
	if !comesOrGoes || own < len(ports.remote.all()) {
		return nil
	}
	return inEachItem(ports.remote, "target/@port")
}

// staleConsole covers the first serial port and the console that is libvirt's
// copy of it. Either brings the other back, and the port overrules the console.
func staleConsole(s sides) []string {
	const backend = "@type source protocol log"
	firstPort, firstConsole := s.remote.first("serial"), s.remote.first("console")
	if firstPort == nil || firstConsole.get("target/@type") != "serial" {
		return nil
	}
	portPath, consolePath := "serial/"+firstPort.name, "console/"+firstConsole.name
	port, console := s.at(portPath), s.at(consolePath)
	consoleGoes := console.config == nil && console.previous != nil
	leavesPort := console.config.has("target/@type") && console.config.get("target/@type") != "serial"
	switch {
	case port.config != nil || port.previous != nil:
		if console.config == nil && (port.config == nil || port.changes(backend+" target")) {
			return []string{consolePath}
		}
	case consoleGoes || leavesPort:
		return []string{portPath}
	case console.config != nil && console.changes(backend):
		for name := range strings.FieldsSeq(backend) {
			if console.config.has(name) || console.previous.has(name) || !console.remote.has(name) {
				port.remote.put(name, console.config.child(name))
			}
		}
	}
	return nil
}
