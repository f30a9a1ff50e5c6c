package proxmoxattr

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/pve"
)

// isCold reports whether an option leaves a running guest's whole disk pending, with
// its old volume and size.
func (b bus) isCold(option string) bool {
	return b.container || pve.IsOneOf(option, "aio cache discard iothread product queues ro ssd vendor")
}

// fixedOptions are chosen when a volume is made.
const fixedOptions = "efitype pre-enrolled-keys version"

// diskChange is a change of one part of a disk.
type diskChange struct {
	pve.Change
	bus
	wanted, held, running disk
}

func diskChangeOf(c pve.Change) diskChange {
	in := func(config func(key string) string) disk { return diskAt(c.Key, config(c.Key)) }
	d := diskChange{c, busOf(c.Key), in(c.Wanted.Text), in(c.Held.Text), in(c.Held.Running)}
	if d.held.volume == "" && d.wanted.takesBack(d.running) {
		d.held = d.running
	}
	return d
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
	return d.wanted.otherKey(d.Key, d.Held.Text)
}

// isLiveOption is false too for those that the server stores at once, such as
// serial, but that QEMU reads only at its start.
func isLiveOption(part string) bool {
	family, _, _ := strings.Cut(part, "_")
	return pve.IsOneOf(family, "size backup replicate shared mbps iops bps import-from")
}

// unplugs reports whether a running guest lets go of a disk. The server refuses that
// for a boot disk, and with no boot order the guest starts from its first.
func unplugs(guest pve.Config, key string) bool {
	b := busOf(key)
	order := bootOrder(guest.Running("boot"))
	if len(order) == 0 {
		order = []string{guest.Running("bootdisk"), b.name + "0"}
	}
	return b.hotplug && guest.Hotplugs("disk") && !slices.Contains(order, key)
}

// refusal says why no request carries the change, or "".
func (d diskChange) refusal() string {
	switch {
	case d.isRemoval() && d.name == "rootfs":
		return "a container cannot do without it"
	case d.isRemoval() && pve.IsOn(d.Held.Text("protection")):
		return "the guest is protected, and the server checks that first: switch protection off in an apply of its own"
	case d.isRemoval():
		return ""
	}
	why := cmp.Or(unreadable(d.Change, d.volumeKey()), d.refusalOfText())
	if !d.wanted.keeps(d.held) {
		return cmp.Or(why, d.refusalToAttach())
	}
	return cmp.Or(why, d.refusalToMove(), d.refusalToAlter())
}

// sizeWithUnit is an allocation that the server would take for the name of a volume.
var sizeWithUnit = regexp.MustCompile(`(?i)^[^/:]+:\s*[\d.]+\s*([KMGT]i?B?)?\s*$`)

// refusalOfText is about a string that makes no sense at this key.
func (d diskChange) refusalOfText() string {
	isBareNumber := d.held.volume != "" && allocation.MatchString(d.New.Text())
	switch {
	case d.Part == d.volumeKey() && (isBareNumber || sizeWithUnit.MatchString(string(d.wanted.volume))):
		return `write a disk as the string STORAGE:GiB, with no unit or blank, such as "local-lvm:32"`
	case (d.name == "cdrom" || d.wanted.isMedium()) && d.wanted.Get("media") == "disk":
		return "cdrom, an ISO, an empty drive or a cloud-init drive can only be a CD: drop media"
	case d.Part == secondSize && d.wanted.Get(secondSize) != "":
		return "STORAGE:GiB and size= give two sizes: write only one"
	case d.wanted.isPattern() && d.held.volume != "" && !d.held.isImage():
		return "it holds a CD, a cloud-init drive or a host device; remove that before a disk is allocated there"
	case d.Part == "size" && d.wanted.Get("size") != "" && d.wanted.bytes() == 0:
		return "a size must be above 0 and below 8 EiB"
	}
	return pve.Conflict(d.Part, d.held.Parts, diskAt(d.Key, d.Owned.Text(d.Key)).Parts, d.wanted.Parts)
}

// refusalToAttach keeps a volume from being at two keys, which the server does not check.
func (d diskChange) refusalToAttach() string {
	if d.Part != "" && d.Part != d.volumeKey() {
		return ""
	}
	former := d.formerKey()
	if other := d.wanted.otherKey(d.Key, d.Wanted.Text); other != "" {
		return other + " has the same volume, and the guest would write to it through two devices: name it at one key"
	}
	if former == "" {
		if other := d.wanted.otherKey(d.Key, d.Held.Running); other != "" {
			return "the running guest still has this volume at " + other + ": power cycle the guest first"
		}
		return ""
	}
	// Only a read of what is pending shows when the former key is really gone.
	if strings.TrimSpace(d.After(former)) != "" || !d.Held.KnowsPending() {
		return "this volume is at " + former + ": detach it in one apply, power cycle the guest, and attach it in the next"
	}
	// An order that only the server has would be lost if the update stopped half way.
	order := bootOrder(cmp.Or(d.Wanted.Text("boot"), d.Held.Text("boot")))
	if len(order) == 0 && d.After("bootdisk") == former {
		order = []string{former}
	}
	if at := slices.Index(order, former); at >= 0 && !slices.Contains(order, d.Key) {
		order[at] = d.Key
		return fmt.Sprintf(`the boot order has %s, and the server would only take that out: also set boot = "order=%s"`,
			former, strings.Join(order, ";"))
	}
	return ""
}

// refusalToMove is about another storage or format for an existing volume.
func (d diskChange) refusalToMove() string {
	switch {
	case d.Part != d.volumeKey() || !d.wanted.moves(d.held):
		return ""
	case d.container || d.name == "tpmstate":
		return "Proxmox moves this volume only while the guest is off: shut the guest down, and move it yourself"
	case d.storageLacksFormat():
		return "its storage is not known to hold that format, so each apply would copy the disk: drop format, or name another storage"
	}
	return ""
}

// storageLacksFormat reports whether a move is for the format alone, on a storage whose
// volumes are plain block devices or on which the last apply asked for it in vain.
func (d diskChange) storageLacksFormat() bool {
	applied, echo := diskAt(d.Key, textOf(d.Input.Applied, d.Key)), diskAt(d.Key, textOf(d.Input.Echo, d.Key))
	wasTried := applied.volume == d.wanted.volume && echo.volume == d.held.volume
	staysOnStorage := cmp.Or(d.wanted.storage(), d.held.storage()) == d.held.storage()
	return staysOnStorage && (wasTried || d.held.format() == "")
}

// refusalToAlter is about the size and the options of an existing volume.
func (d diskChange) refusalToAlter() string {
	moves, grows := d.wanted.moves(d.held), !d.fixedSize && d.wanted.bytes() > d.held.bytes()
	needsOwnCall := d.Part == "size" && grows || d.Part == d.volumeKey() && moves
	isDropped := d.Part != "" && d.wanted.Index(d.Part) < 0
	waits := moves || grows && d.isCold(d.Part)
	switch {
	case d.Part == "size" && !d.held.isImage():
		return "only a volume on a storage can be resized: drop the size"
	case d.Part == "size" && d.wanted.bytes() < d.held.bytes():
		return "Proxmox cannot shrink a disk: write its present size, " + d.held.Get("size") + ", or more"
	case d.Part == "import-from", pve.IsOneOf(d.Part, fixedOptions) && d.wanted.Get(d.Part) != d.held.Get(d.Part):
		return "it is fixed when the volume is made: remove the disk, power cycle the guest, and add the disk again"
	case needsOwnCall && cannotResend(d.running, d.held):
		return "a change of this disk is still pending, and a move or a resize would undo it: power cycle the guest first"
	case isDropped && waits && !d.Held.KnowsPending():
		return "it would have to wait for the disk to move or grow, and then be forgotten: drop it in an apply of its own"
	}
	return ""
}
