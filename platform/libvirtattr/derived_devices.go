package libvirtattr

import (
	"regexp"
	"slices"
	"strings"
)

// dropDerivedByCondition covers the derivations that do not fit the table, since
// they hold only for some values or reach into another element.
func (s sides) dropDerivedByCondition() {
	switch s.path {
	case "":
		renewResources(s)
		renewBoard(s)
	case "/devices":
		renewAudio(s)
		renewUSB(s)
		renewPrimaryCard(s.at("video"))
		renewPorts(s.at("serial"))
		renewPorts(s.at("parallel"))
		renewConsole(s)
	case "/devices/graphics": // A listener of none is libvirt's word for SPICE without a port.
		if listenerOf(s.remote) == "none" && s.changes("@port @tlsPort @autoport") {
			s.dropGenerated("listen")
		}
	case "/devices/video", "/devices/memballoon":
		model := s.config.get("@model") + s.config.get("model/@type")
		if hasNoSlot := model == "none" || model == "ramfb"; hasNoSlot && s.changes("@model model/@type") {
			s.dropGenerated("address stats driver")
		}
	case "/cpu/numa": // Cells without ids are numbered by their order.
		if s.changes("cell") {
			s.at("cell").dropGeneratedInItems("@id")
		}
	}
}

func renewResources(domain sides) {
	if domain.changes("memory cpu/numa") && bytesAt(domain.remote, balloonSize) == bytesAt(domain.remote, bootSize) {
		domain.dropGenerated("currentMemory") // The guest would not get what was added.
	}
	if domain.remote.get("numatune/memory/@placement") == "auto" && domain.changes("vcpu/@placement vcpu/@cpuset") {
		domain.dropGenerated("numatune/memory")
	}
	if slices.ContainsFunc(devicesOf(domain.config.child("devices")), func(device *node) bool { return device.has("boot") }) {
		domain.dropGenerated("os/boot") // libvirt adds hd, and refuses it beside a device's order.
	}
}

// devicesOf returns the elements in <devices>.
func devicesOf(devices *node) (all []*node) {
	for _, kind := range devices.all() {
		all = append(all, kind.items()...)
	}
	return all
}

// renewBoard lets libvirt choose the emulator and the slots anew for another architecture or chipset.
func renewBoard(domain sides) {
	sent, read := domain.config.at("os/type"), domain.remote.at("os/type")
	if sent.has("@arch") && read.has("@arch") && sent.get("@arch") != read.get("@arch") {
		domain.dropGenerated("devices/emulator cpu/model")
	}
	if sent.has("@machine") && read.has("@machine") && boardOf(sent.get("@machine")) != boardOf(read.get("@machine")) {
		dropAddresses(domain.at("devices"), "pci", "usb")
		domain.at("devices/controller").dropGeneratedInside()
	}
}

var machineVersion = regexp.MustCompile(`-(rhel)?\d+(\.\d+)*$`)

// boardOf gives one name to all the machine types that have the same buses.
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

// renewAudio drops the SPICE audio that libvirt added, once the last SPICE display goes.
func renewAudio(devices sides) {
	losesSpice := devices.changes("graphics") && devices.config.child("graphics").itemWith("@type", "spice") == nil
	if losesSpice && !devices.config.has("audio") && devices.remote.child("audio").itemWith("@type", "spice") != nil {
		devices.dropGenerated("audio")
	}
}

// renewUSB frees the USB addresses when a controller changes, since it may have fewer ports.
func renewUSB(devices sides) {
	controllers := devices.at("controller").members()
	isEdited := func(c sides) bool { return c.remote.get("@type") == "usb" && c.changes("@type @model @ports") }
	if !slices.ContainsFunc(controllers, isEdited) {
		return
	}
	dropAddresses(devices, "usb")
	for _, controller := range controllers {
		if strings.HasPrefix(controller.remote.get("@model"), "ich9") { // These four share a slot.
			controller.dropGenerated("address")
		}
	}
}

// renewPrimaryCard lets another video card become the primary one. libvirt marks
// the first as primary, gives it a fixed slot, and refuses a second.
func renewPrimaryCard(cards sides) {
	present, wanted := cards.remote.itemWith("model/@primary", "yes"), cards.config.itemWith("model/@primary", "yes")
	if present != nil && wanted == nil && cards.config.has(present.name) {
		wanted = cards.config.children[0]
	}
	if present != nil && wanted != nil && present.name != wanted.name {
		cards.at(present.name).dropGenerated("model/@primary address")
		cards.at(wanted.name).dropGenerated("address")
	}
}

// renewPorts lets libvirt count the ports from 0 again when one comes or goes,
// unless some are not the user's.
func renewPorts(ports sides) {
	members, stored := ports.members(), 0
	for _, port := range members {
		if port.remote != nil {
			stored++
		}
	}
	comesOrGoes := stored < len(members) || len(ports.config.all()) < len(members)
	if comesOrGoes && stored == len(ports.remote.all()) {
		ports.dropGeneratedInItems("target/@port")
	}
}

// renewConsole keeps the first serial port and its console in step. libvirt makes
// either from the other if one is missing, and the port wins if they differ.
func renewConsole(devices sides) {
	const backend = "@type source protocol log"
	firstPort, firstConsole := devices.remote.first("serial"), devices.remote.first("console")
	if firstPort == nil || firstConsole.get("target/@type") != "serial" {
		return
	}
	portPath, consolePath := "serial/"+firstPort.name, "console/"+firstConsole.name
	port, console := devices.at(portPath), devices.at(consolePath)
	consoleGoes := console.config == nil && console.previous != nil
	leavesPort := console.config.has("target/@type") && console.config.get("target/@type") != "serial"
	switch {
	case port.config != nil || port.previous != nil:
		if console.config == nil && (port.config == nil || port.changes(backend+" target")) {
			devices.dropGenerated(consolePath)
		}
	case consoleGoes || leavesPort:
		devices.dropGenerated(portPath)
	case console.config != nil && console.changes(backend):
		for name := range strings.FieldsSeq(backend) {
			if console.config.has(name) || console.previous.has(name) || !console.remote.has(name) {
				port.remote.put(name, console.config.child(name))
			}
		}
	}
}
