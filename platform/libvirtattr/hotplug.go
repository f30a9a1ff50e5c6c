package libvirtattr

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// changeNIC attaches or detaches a NIC, or sets its link.
func changeNIC(c change) Call {
	isEdit := c.before != nil && c.after != nil
	if isEdit && !c.differsIn("link") {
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
		return c.call(UpdateDevice, nic)
	case c.before == nil && c.canAttach(bus):
		return c.call(AttachDevice, c.after)
	case c.after == nil && c.canDetach(bus):
		return c.call(DetachDevice, nic)
	}
	return Call{}
}

func macOf(nic *node) string { return macAddress(nic.get("mac/@address")) }

// sharesMAC reports whether a call could not tell this NIC from another.
func (c change) sharesMAC() bool {
	mac := macOf(cmp.Or(c.before, c.after))
	holders := countOf(c.stored(c.path).all(), func(nic *node) bool { return macOf(nic) == mac })
	if c.before == nil {
		holders++
	}
	return mac != "" && holders > 1
}

// mediumParts are the parts of a drive that describe its medium.
var mediumParts = []string{"@type", "source", "driver/@type", "backingStore", "auth", "encryption"}

// mediumLocation has the values by which libvirt tells one medium from another.
const mediumLocation = "source/@file source/@dev source/@dir source/@pool source/@volume source/@protocol source/@name source/host"

// changeDisk attaches or detaches a disk, or changes the medium of a drive.
func changeDisk(c change) Call {
	switch {
	case c.hasTooManyDevices():
		return Call{}
	case c.before == nil && c.canAttach(busOf(c.after)):
		return c.attachDisk()
	case c.after == nil && c.canDetach(busOf(c.before)):
		return c.call(DetachDevice, c.before)
	case c.before != nil && c.after != nil && isDrive(c.before) && c.differsIn(mediumLocation):
		drive := c.before.clone("disk")
		for _, part := range mediumParts {
			drive.put(part, c.after.at(part))
		}
		return c.call(UpdateDevice, drive)
	}
	return Call{}
}

// attachDisk never attaches a source that the guest still has, unless both disks are
// read-only. QEMU's lock prevents that only for a plain file.
func (c change) attachDisk() Call {
	call, source := c.call(AttachDevice, c.after), resourceOf(c.after)
	for _, holder := range c.stored(c.path).all() {
		if source == "" || resourceOf(holder) != source {
			continue
		}
		isIn := func(document computeattr.Blob) bool {
			return nodeAt(document, c.path).itemWith("target/@dev", holder.get("target/@dev")) != nil
		}
		isDropped := isIn(c.in.Previous) && !isIn(c.in.Config)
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
	if isStillHeld := c.stored("/devices/"+runningKey).itemWith(".", resourceOf(c.after)) != nil; isStillHeld {
		return false
	}
	switch bus {
	case "usb":
		return !slices.ContainsFunc(c.controllers("usb"), func(usb *node) bool { return usb.get("@model") == "none" })
	case "scsi": // libvirt plugs a controller in if there is none.
		return len(c.controllers("scsi")) > 0 || c.canPlugPCI(nil)
	}
	return bus == "pci" && c.canPlugPCI(c.after.child("address"))
}

func (c change) canDetach(bus string) bool {
	return bus == "usb" || bus == "scsi" || bus == "pci" && c.canPlugPCI(c.before.child("address"))
}

func (c change) controllers(kind string) []*node {
	return slices.DeleteFunc(c.stored("/devices/controller").all(), func(n *node) bool { return n.get("@type") != kind })
}

// hasHotplug is false for the small machine types, given <os><type>.
func hasHotplug(board *node) bool {
	return board.get("@machine") != "microvm" && board.get("@machine") != "isapc"
}

// canPlugPCI reports whether a device can come or go at an address, or at any if that is nil.
func (c change) canPlugPCI(address *node) bool {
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
		isInUse := slices.ContainsFunc(devices, func(device *node) bool { return isOnBus(device.child("address"), bus) })
		hasOneSlot := strings.HasSuffix(bus.get("@model"), "-port")
		return takesDevices(bus) && (!hasOneSlot || !isInUse)
	})
}

var hotplugBuses = []string{"pci-root", "pci-bridge", "pcie-to-pci-bridge", "pcie-root-port", "pcie-switch-downstream-port"}

func takesDevices(bus *node) bool {
	return slices.Contains(hotplugBuses, bus.get("@model")) && bus.get("target/@hotplug") != "off"
}

func isOnBus(address, bus *node) bool {
	return address.get("@type") == "pci" && integer(0)(cmp.Or(address.get("@bus"), "0")) == bus.get("@index")
}

// differsIn reports whether the element changes at any of these paths.
func (c change) differsIn(paths string) bool {
	return !maps.Equal(valuesAt(c.before, c.path, paths), valuesAt(c.after, c.path, paths))
}

func (c change) call(kind CallKind, device *node) Call {
	return Call{Kind: kind, Text: documentXML(path.Base(c.path), device)}
}
