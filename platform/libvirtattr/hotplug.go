package libvirtattr

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// changeNIC attaches or detaches a NIC, or sets its link.
func changeNIC(c change) Call {
	isEdit := c.before != nil && c.after != nil
	if isEdit && !c.differsIn("/devices/interface", "link") {
		return Call{}
	}
	nic, bus := cmp.Or(c.before, c.after).clone(""), "pci"
	if nic.get("model/@type") == "usb-net" {
		bus = "usb"
	}
	// libvirt would match on the address too, and the running guest may have the NIC in another slot.
	nic.remove("address")
	switch {
	case c.hasTooManyDevices() || c.sharesMAC():
		return Call{}
	case isEdit:
		nic.put("link", c.after.child("link"))
		return deviceCall(UpdateDevice, "interface", nic)
	case c.before == nil && c.canAttach(bus):
		return deviceCall(AttachDevice, "interface", c.after)
	case c.after == nil && c.canDetach(bus):
		return deviceCall(DetachDevice, "interface", nic)
	}
	return Call{}
}

func macOf(nic *node) string { return macAddress(nic.get("mac/@address")) }

// sharesMAC is true for a NIC that a call could not tell from another.
func (c change) sharesMAC() bool {
	mac := macOf(cmp.Or(c.before, c.after))
	holders := countOf(c.stored("/devices/interface").all(), func(nic *node) bool { return macOf(nic) == mac })
	if c.before == nil {
		holders++
	}
	return mac != "" && holders > 1
}

// mediumParts are what a drive has of its medium.
var mediumParts = []string{"@type", "source", "driver/@type", "backingStore", "auth", "encryption"}

// mediumLocation are the values that libvirt looks at to see whether a medium is another one.
const mediumLocation = "source/@file source/@dev source/@dir source/@pool source/@volume source/@protocol source/@name source/host"

// changeDisk attaches or detaches a disk, or changes the medium of a drive.
func changeDisk(c change) Call {
	switch {
	case c.hasTooManyDevices():
		return Call{}
	case c.before == nil && c.canAttach(busOf(c.after)):
		return c.attachDisk()
	case c.after == nil && c.canDetach(busOf(c.before)):
		return deviceCall(DetachDevice, "disk", c.before)
	case c.before != nil && c.after != nil && isDrive(c.before) && c.differsIn("/devices/disk", mediumLocation):
		drive := c.before.clone("disk")
		for _, part := range mediumParts {
			drive.put(part, c.after.at(part))
		}
		return deviceCall(UpdateDevice, "disk", drive)
	}
	return Call{}
}

// attachDisk never gives the guest a second way to a source that it still has.
// QEMU's lock refuses that for a plain file only.
func (c change) attachDisk() Call {
	call, source := deviceCall(AttachDevice, "disk", c.after), resourceOf(c.after)
	for _, holder := range c.stored("/devices/disk").all() {
		if source == "" || resourceOf(holder) != source {
			continue
		}
		isHolder := hasValue("target/@dev", holder.get("target/@dev"))
		isDropped := slices.ContainsFunc(nodeAt(c.in.Previous, "/devices/disk").all(), isHolder) &&
			!slices.ContainsFunc(nodeAt(c.in.Config, "/devices/disk").all(), isHolder)
		switch {
		case isDropped && (change{before: holder, in: c.in}).canDetach(busOf(holder)):
			call.AfterDetach = true
		case isDropped || !isReadOnly(holder) || !isReadOnly(c.after):
			return Call{}
		}
	}
	return call
}

// resourceOf names what a guest must not have twice: a NIC's MAC, or a disk's source. It may be "".
func resourceOf(device *node) string {
	source := device.child("source")
	switch file := cmp.Or(source.get("@file"), source.get("@dev"), source.get("@dir")); {
	case device.has("mac"):
		return macOf(device)
	case file != "":
		return path.Clean(file)
	case source.has("@protocol"):
		return source.get("@protocol") + ":" + cmp.Or(source.get("@name"), source.first("host").get("@name"))
	}
	return path.Join(source.get("@pool"), source.get("@volume"))
}

func isDrive(disk *node) bool {
	return disk.get("@device") == "cdrom" || disk.get("@device") == "floppy"
}

func isReadOnly(disk *node) bool { return disk.has("readonly") || disk.get("@device") == "cdrom" }

// busOf returns the bus that a disk is plugged into. A virtio disk is a PCI device of its own.
func busOf(disk *node) string {
	switch bus, name := disk.get("target/@bus"), disk.get("target/@dev"); {
	case bus == "virtio", bus == "" && strings.HasPrefix(name, "vd"):
		return "pci"
	case bus == "" && strings.HasPrefix(name, "sd"):
		return "scsi"
	default:
		return bus
	}
}

// largestDevices is the size in bytes of some two hundred devices. Each call for one
// of them reads them all, so for more than this no call is promised.
const largestDevices = 64 << 10

func (c change) hasTooManyDevices() bool {
	stored, _ := c.in.Remote.Get("/devices")
	wanted, _ := c.in.Config.Get("/devices")
	return max(len(stored.String()), len(wanted.String())) > largestDevices
}

func (c change) canAttach(bus string) bool {
	isStillHeld := slices.ContainsFunc(c.stored("/devices/"+runningKey).all(), func(held *node) bool { return held.text == resourceOf(c.after) })
	if isStillHeld {
		return false
	}
	switch bus {
	case "usb":
		return !slices.ContainsFunc(c.controllers("usb"), hasValue("@model", "none"))
	case "scsi": // libvirt plugs a controller in if there is none.
		return len(c.controllers("scsi")) > 0 || c.plugsPCI(nil)
	}
	return bus == "pci" && c.plugsPCI(c.after.child("address"))
}

func (c change) canDetach(bus string) bool {
	return bus == "usb" || bus == "scsi" || bus == "pci" && c.plugsPCI(c.before.child("address"))
}

func (c change) controllers(kind string) []*node {
	return slices.DeleteFunc(c.stored("/devices/controller").all(), func(controller *node) bool { return controller.get("@type") != kind })
}

// hasHotplug is false for the small machine types, given <os><type>.
func hasHotplug(board *node) bool {
	return board.get("@machine") != "microvm" && board.get("@machine") != "isapc"
}

// plugsPCI reports whether a device can come or go at an address, or at any if that is nil.
func (c change) plugsPCI(address *node) bool {
	board, buses := c.stored("/os/type"), c.controllers("pci")
	switch kind := cmp.Or(address.get("@type"), "pci"); {
	case kind != "pci":
		return kind == "ccw" // The channels of s390 stand in for PCI.
	case !hasHotplug(board), boardOf(board.get("@machine")) == "pc" && c.stored("/features/acpi") == nil:
		return false
	case len(buses) == 0:
		return true
	case address.has("@slot"):
		return slices.ContainsFunc(buses, func(bus *node) bool { return takesDevices(bus) && isOnBus(address, bus) })
	}
	devices := devicesOf(c.stored("/devices"))
	return slices.ContainsFunc(buses, func(bus *node) bool {
		isFull := strings.HasSuffix(bus.get("@model"), "-port") && slices.ContainsFunc(devices, func(device *node) bool { return isOnBus(device.child("address"), bus) })
		return takesDevices(bus) && !isFull
	})
}

var hotplugBuses = []string{"pci-root", "pci-bridge", "pcie-to-pci-bridge", "pcie-root-port", "pcie-switch-downstream-port"}

func takesDevices(bus *node) bool {
	return slices.Contains(hotplugBuses, bus.get("@model")) && bus.get("target/@hotplug") != "off"
}

func isOnBus(address, bus *node) bool {
	return address.get("@type") == "pci" && integer(0)(cmp.Or(address.get("@bus"), "0")) == bus.get("@index")
}

// differsIn reports whether the element at a path changes in any of these parts.
func (c change) differsIn(at, parts string) bool {
	for part := range strings.FieldsSeq(parts) {
		if !maps.Equal(valuesAt(c.before, at, part), valuesAt(c.after, at, part)) {
			return true
		}
	}
	return false
}

func deviceCall(kind CallKind, name string, device *node) Call {
	return Call{Kind: kind, Text: documentXML(name, device)}
}
