package proxmoxattr

import (
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/pve"
)

// coldOptions leave a running guest's whole disk pending, with its old volume and size.
var coldOptions = strings.Fields("aio cache discard iothread product queues ro ssd vendor")

// fixedOptions are chosen when a volume is made.
var fixedOptions = strings.Fields("efitype pre-enrolled-keys version")

// sizeWithUnit is an allocation that the server would take for the name of a volume.
var sizeWithUnit = regexp.MustCompile(`(?i)^[^/:]+:\s*[\d.]+\s*([KMGT]i?B?)?\s*$`)

// diskChange is a change of one part of a disk.
type diskChange struct {
	pve.Change
	bus
	wanted, held, running disk
}

func diskChangeOf(c pve.Change) (d diskChange, isDisk bool) {
	b, isDisk := busOf(c.Key)
	d = diskChange{c, b, b.parse(c.Wanted(c.Key)), b.parse(c.Held(c.Key)), b.parse(c.Running(c.Key))}
	if d.held.volume == "" && d.wanted.takesBack(d.running) {
		d.held = d.running
	}
	return d, isDisk
}

func (d diskChange) isRemoval() bool { return strings.TrimSpace(d.Wanted(d.Key)) == "" }

func (d diskChange) refusal() string {
	owned := d.parse(d.Owned(d.Key))
	switch why := unreadable(d.Change, d.volumeKey()); {
	case d.isRemoval() && d.name == "rootfs":
		return "a container cannot do without it"
	case d.isRemoval() && isOn(d.Held("protection")):
		return "the guest is protected, and the server checks that first: switch protection off in an apply of its own"
	case d.isRemoval() || why != "":
		return why
	case d.Part == d.volumeKey() && (sizeWithUnit.MatchString(d.wanted.volume) || d.held.volume != "" && allocation.MatchString(d.New.Text())):
		return `write a disk as the string STORAGE:GiB, with no unit or blank, such as "local-lvm:32"`
	case (d.name == "cdrom" || isCD(d.wanted.volume)) && d.wanted.Get("media") == "disk":
		return "cdrom, an ISO, an empty drive or a cloud-init drive can only be a CD: drop media"
	case d.Part == secondSize && d.wanted.Get(secondSize) != "":
		return "STORAGE:GiB and size= give two sizes: write only one"
	case d.wanted.allocates() && d.held.volume != "" && !d.held.isImage():
		return "it holds a CD, a cloud-init drive or a host device; remove that before a disk is allocated there"
	case d.Part == "size" && d.wanted.Get("size") != "" && d.wanted.bytes() == 0:
		return "a size must be above 0 and below 8 EiB"
	}
	if why := d.held.Update(owned.Parts, d.wanted.Parts).Settled(d.wanted.Parts).Conflict(d.Part); why != "" || !d.wanted.keeps(d.held) {
		return why
	}
	moves, grows := d.wanted.moves(d.held), !d.fixedSize && d.wanted.bytes() > d.held.bytes()
	switch {
	case d.Part == "size" && !d.held.isImage():
		return "only a volume on a storage can be resized: drop the size"
	case d.Part == "size" && d.wanted.bytes() < d.held.bytes():
		return "Proxmox cannot shrink a disk: write its present size, " + d.held.Get("size") + ", or more"
	case d.Part == "import-from" && owned.Get(d.Part) != "", slices.Contains(fixedOptions, d.Part) && d.wanted.Get(d.Part) != d.held.Get(d.Part):
		return "it is fixed when the volume is made: remove the disk, power cycle the guest, and add the disk again"
	case (d.Part == "size" && grows || d.Part == d.volumeKey() && moves) && mustSettle(d.running, d.held):
		return "a change of this disk is still pending, and a move or a resize would undo it: power cycle the guest first"
	case d.Part != "" && d.wanted.Index(d.Part) < 0 && (moves || grows && slices.Contains(coldOptions, d.Part)) && !knowsPending(d.Input.Remote):
		return "it would have to wait for the disk to move or grow, and then be forgotten: drop it in an apply of its own"
	}
	return ""
}

// mustSettle reports whether what is pending could not be sent again from Config
// alone: another volume, or the loss of an option.
func mustSettle(running, held disk) bool {
	return running.volume != held.volume ||
		slices.ContainsFunc(running.Without("size"), func(part properties.Part) bool { return held.Index(part.Key) < 0 })
}

func (d diskChange) isLive() bool {
	isSameKind := !d.isRemoval() && (d.wanted.volume == "" || d.wanted.isCD() == d.running.isCD())
	switch {
	case d.fixedSize:
		return false
	case d.container:
		return d.Part == "size" && d.wanted.keeps(d.running) || d.name == "mp" && d.running.volume == ""
	case isSameKind && d.wanted.keeps(d.running):
		return isLiveOption(d.Part) || d.Part == "file"
	case d.running.volume == "":
		return d.hotplug && d.Hotplugs("disk")
	case isSameKind && d.running.isCD():
		return true
	}
	return (isSameKind || d.isRemoval()) && d.hotplug && d.Hotplugs("disk") && !d.boots()
}

// isLiveOption is false too for those that the server stores at once, such as
// serial, but that QEMU reads only at its start.
func isLiveOption(part string) bool {
	family, _, _ := strings.Cut(part, "_")
	return slices.Contains(strings.Fields("size backup replicate shared mbps iops bps import-from"), family)
}

// boots reports whether the disk is one that the server refuses to unplug. With
// no boot order, the guest starts from its first.
func (d diskChange) boots() bool {
	if order := bootOrder(d.Running("boot")); len(order) > 0 {
		return slices.Contains(order, pve.StoredKey(d.Key))
	}
	return d.Key == d.Running("bootdisk") || d.Key == d.name+"0"
}

func bootOrder(boot string) []string { return pve.Words(pve.Split(boot, "legacy").Get("order")) }
