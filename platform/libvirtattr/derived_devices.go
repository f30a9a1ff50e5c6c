package libvirtattr

import (
	"regexp"
	"slices"
	"strings"
)

// These are the derivations that reach from one element into another. Each
// returns paths for disown.

func staleResources(s sides) (stale []string) {
	if s.changes("", "memory cpu/numa") && bytesAt(s.remote, balloonSize) == bytesAt(s.remote, bootSize) {
		stale = append(stale, "currentMemory") // the guest would not get what was added
	}
	if s.remote.get("numatune/memory/@placement") == "auto" && s.changes("", "vcpu/@placement vcpu/@cpuset") {
		stale = append(stale, "numatune/memory")
	}
	for _, kind := range s.config.child("devices").all() {
		if slices.ContainsFunc(kind.all(), func(device *node) bool { return device.child("boot") != nil }) {
			stale = append(stale, "os/boot") // libvirt adds hd, and refuses it beside a device's order
		}
	}
	return stale
}

// staleBoard lets libvirt lay out another architecture or chipset anew.
func staleBoard(s sides) (stale []string) {
	sent, read := s.config.at("os/type"), s.remote.at("os/type")
	if read.child("@arch") != nil && differs(read, sent, "@arch") {
		stale = append(stale, "devices/emulator", "cpu/model")
	}
	if sent.child("@machine") != nil && read.child("@machine") != nil && boardOf(sent.get("@machine")) != boardOf(read.get("@machine")) {
		devices := s.at("devices")
		dropAddresses(devices, "pci", "usb")
		devices.at("controller").keepOwn()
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
	spelled := func(device *node) string {
		v := valuesOf(device.child("address"), "/address")
		return strings.Join([]string{v["@type"], strings.TrimLeft(v["@bus"], "0"), v["@slot"], strings.TrimLeft(v["@function"], "0"), v["@port"]}, " ")
	}
	own := map[string]bool{}
	for _, kind := range devices.config.all() {
		for _, device := range kind.items("") {
			own[spelled(device)] = true
		}
	}
	for _, kind := range devices.remote.all() {
		for _, device := range kind.items("") {
			if slices.Contains(buses, device.get("address/@type")) && !own[spelled(device)] {
				device.put("address", nil)
			}
		}
	}
}

// staleAudio: libvirt sends sound to SPICE while there is such a display.
func staleAudio(s sides) []string {
	if s.remote.get("audio/0/@type") == "spice" && s.config.child("audio") == nil && s.changes("/devices", "graphics") &&
		!slices.ContainsFunc(s.config.child("graphics").all(), hasValue("@type", "spice")) {
		return []string{"audio"}
	}
	return nil
}

// staleUSB: another USB controller may have fewer ports, and the four of ICH9 share a slot.
func staleUSB(s sides) (stale []string) {
	changed := false
	for _, controller := range s.at("controller").members() {
		if controller.remote.get("@type") != "usb" {
			continue
		}
		changed = changed || controller.changes("/devices/controller", "@type @model @ports")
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

// stalePorts: ports without numbers count from 0, in their order.
func stalePorts(s sides, name string) (stale []string) {
	ports := s.at(name)
	members := ports.members()
	others := len(ports.remote.all())
	moved := false
	for _, port := range members {
		if moved = moved || port.config == nil || port.remote == nil; port.remote != nil {
			others--
			stale = append(stale, name+"/"+port.name()+"/target/@port")
		}
	}
	if !moved || others > 0 {
		return nil
	}
	return stale
}

// staleConsole covers the first serial port and the console that is libvirt's
// copy of it. Either brings the other back, and the port overrules the console.
func staleConsole(s sides) []string {
	const backend = "@type source protocol log"
	ports, consoles := s.remote.child("serial").all(), s.remote.child("console").all()
	if len(ports) == 0 || len(consoles) == 0 || consoles[0].get("target/@type") != "serial" {
		return nil
	}
	portPath, consolePath := "serial/"+ports[0].name, "console/"+consoles[0].name
	port, console := s.at(portPath), s.at(consolePath)
	switch {
	case port.config != nil || port.previous != nil:
		if console.config == nil && (port.config == nil || port.changes("/devices/serial", backend+" target")) {
			return []string{consolePath}
		}
	case console.config == nil && console.previous != nil || differs(console.remote, console.config, "target/@type"):
		return []string{portPath}
	case console.config != nil && console.changes("/devices/console", backend):
		for name := range strings.FieldsSeq(backend) {
			if console.config.child(name) != nil || console.previous.child(name) != nil || console.remote.child(name) == nil {
				port.remote.put(name, console.config.child(name))
			}
		}
	}
	return nil
}
