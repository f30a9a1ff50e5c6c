package proxmoxattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/pve"
)

// isCold reports whether an option leaves a running guest's whole disk pending, with
// its old volume and size.
func (b bus) isCold(option string) bool {
	return b.container || isOneOf(option, "aio cache discard iothread product queues ro ssd vendor")
}

// fixedOptions are chosen when a volume is made.
var fixedOptions = strings.Fields("efitype pre-enrolled-keys version")

// diskChange is a change of one part of a disk.
type diskChange struct {
	pve.Change
	bus
	wanted, held, running disk
}

func diskChangeOf(c pve.Change) (d diskChange, isDisk bool) {
	b, isDisk := busOf(c.Key)
	d = diskChange{c, b, b.parse(c.Wanted.Text(c.Key)), b.parse(c.Held.Text(c.Key)), b.parse(c.Held.Running(c.Key))}
	if d.held.volume == "" && d.wanted.takesBack(d.running) {
		d.held = d.running
	}
	return d, isDisk
}

func (d diskChange) isRemoval() bool { return strings.TrimSpace(d.Wanted.Text(d.Key)) == "" }

// cannotResend reports whether what is pending could not be sent again from Config
// alone: another volume, or the loss of an option.
func cannotResend(running, held disk) bool {
	return running.volume != held.volume ||
		slices.ContainsFunc(running.Without("size"), func(part properties.Part) bool { return held.Index(part.Key) < 0 })
}

func (d diskChange) isLive() bool {
	isSameKind := !d.isRemoval() && (d.wanted.volume == "" || d.wanted.isCD() == d.running.isCD())
	switch {
	case d.fixedSize:
		return false
	case d.formerKey() != "":
		return d.hotplug && d.running.volume == "" && unplugs(d.Held, d.formerKey())
	case d.container:
		isResize, isNewMount := d.Part == "size" && d.wanted.keeps(d.running), d.name == "mp" && d.running.volume == ""
		return isResize || isNewMount
	case isSameKind && d.wanted.keeps(d.running):
		return isLiveOption(d.Part) || d.Part == "file"
	case d.running.volume == "":
		return d.hotplug && d.Held.Hotplugs("disk")
	case isSameKind && d.running.isCD():
		return true
	}
	return (isSameKind || d.isRemoval()) && unplugs(d.Held, d.Key)
}

// formerKey returns the other key at which the server has the volume that is wanted here.
func (d diskChange) formerKey() string {
	if d.wanted.volume == d.held.volume {
		return ""
	}
	return keyOf(d.wanted, d.Key, d.Held.Text)
}

// isLiveOption is false too for those that the server stores at once, such as
// serial, but that QEMU reads only at its start.
func isLiveOption(part string) bool {
	family, _, _ := strings.Cut(part, "_")
	return isOneOf(family, "size backup replicate shared mbps iops bps import-from")
}

// unplugs reports whether a running guest lets go of a disk. The server refuses that
// for a boot disk, and with no boot order the guest starts from its first.
func unplugs(guest pve.Config, key string) bool {
	b, _ := busOf(key)
	order := bootOrder(guest.Running("boot"))
	if len(order) == 0 {
		order = []string{guest.Running("bootdisk"), b.name + "0"}
	}
	return b.hotplug && guest.Hotplugs("disk") && !slices.Contains(order, key)
}
