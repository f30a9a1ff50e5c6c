package foremanattr

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

const (
	wrongVolume = "this is another volume than the one that Foreman has for this item: drop the one, and add the other in the next apply"
	unnamed     = "a position does not tell which disk is meant: give each item its id, such as scsi1, and apply that first"
	// namingFields say which volume an item is. Its other fields are options.
	namingFields = "id controller device storage_type storage size volid _delete"
	cdSlot       = "ide2"
)

// isDiskSlot reports whether a config key, such as scsi0, is one that the plugin puts a disk at.
var isDiskSlot = regexp.MustCompile(`^((scsi|sata|virtio|ide|mp)(0|[1-9]\d*)|rootfs)$`).MatchString

// slotOf returns the config key that an item names.
func slotOf(i item) string {
	if i.text("id") == "" && i.text("controller") != "" && i.text("device") != "" {
		return i.text("controller") + i.text("device")
	}
	return i.text("id")
}

func isCD(i item) bool { return i.text("cdrom") != "" }

func isCloudInit(i item) bool {
	return i.text("storage_type") == "cloud_init" || strings.Contains(i.text("cdrom"), "cloudinit")
}

// identifyVolume knows a disk by its slot. Foreman shows the other drives without theirs.
func identifyVolume(fields computeattr.Value) (kind, name string) {
	switch volume := (item{fields: fields}); {
	case isCloudInit(volume):
		return "cloud-init", "cloud-init"
	case isCD(volume), volume.text("storage_type") == "cdrom":
		return "cdrom", cdSlot
	default:
		return "disk", slotOf(volume)
	}
}

func isContainer(doc computeattr.Blob) bool { return preset.At(doc, "/type").Text() == "lxc" }

// carriedOptions returns the only options that an update gives the disk in a slot.
func carriedOptions(slot string) string {
	switch pve.Family(slot) {
	case "rootfs":
		return ""
	case "mp":
		return "mp backup"
	}
	return "cache backup"
}

// gibOf returns a volume's size. It is whole if the plugin can be told it.
func gibOf(volume item) (gib int64, isWhole bool) {
	size, err := quantity.Binary.ParseIn(volume.text("size"), "G")
	bytes, fits := size.Int64()
	return bytes >> 30, err == nil && fits && bytes%(1<<30) == 0
}

// checkParts refuses a text that would not stay one part of the property string
// that the plugin joins a volume into.
func checkParts(path string, fields computeattr.Value) (err error) {
	for key, value := range fields.Members() {
		at, separators := path+computeattr.Pointer(key), ","
		if preset.IsAmong(key, "storage volid cdrom") { // These come first in the string, with no key.
			separators = ",="
		}
		text := key + value.Text()
		wouldSplit := strings.ContainsAny(text, separators) || strings.ContainsFunc(text, unicode.IsControl)
		if key == "options" && value.Kind() == computeattr.Object {
			err = cmp.Or(err, checkParts(at, value))
		} else if wouldSplit || preset.IsContainer(value) {
			const why = "the plugin joins this into a property string, so it must be one value, with none of %q and no line break"
			err = cmp.Or(err, preset.ErrorAt(at, why, separators))
		}
	}
	return err
}

func checkFields(c itemChange) error {
	if c.after.isDeleted() {
		return preset.ErrorAt(c.path+"/_delete", "would destroy whichever disk is at this position, on every apply: drop the item instead")
	}
	return checkParts(c.path, c.after.fields)
}

func checkNewVolume(c itemChange) error {
	if err := cmp.Or(checkFields(c), checkNamedOnce(c)); err != nil {
		return err
	}
	slot := slotOf(c.after)
	_, isWhole := gibOf(c.after)
	switch {
	case isCD(c.after):
		return checkCD(c)
	case isCloudInit(c.after), slot == "rootfs", c.after.text("volid") != "":
		return c.refuse(notCarried)
	case !isDiskSlot(slot) || c.after.text("storage") == "":
		return c.refuse("a new volume needs a storage, and an id such as scsi1 or a controller and a device")
	case (pve.Family(slot) == "mp") != isContainer(c.input.Remote):
		return c.refuse("a container's new volume needs an id such as mp0, and a VM's one such as scsi1")
	case !isWhole:
		return preset.ErrorAt(c.path+"/size", "must be a whole number of GiB")
	}
	return cmp.Or(checkSlotIsFree(c, slot), checkOptions(c, slot))
}

func checkNamedOnce(c itemChange) error {
	_, slot := identifyVolume(c.after.fields)
	others := slices.DeleteFunc(itemsAt(c.input.Config, volumes), func(other item) bool {
		_, otherSlot := identifyVolume(other.fields)
		return otherSlot != slot
	})
	if len(others) > 1 && slot != "" {
		return c.refuse("two items name the slot %s, so one would be displaced", slot)
	}
	return nil
}

// checkSlotIsFree knows that Foreman shows a CD or a cloud-init drive without its slot.
// They are on the IDE bus as a rule, but Foreman lists the drives bus by bus.
func checkSlotIsFree(c itemChange, slot string) error {
	bus := "ide"
	for _, drive := range itemsAt(c.input.Remote, volumes) {
		switch {
		case slotOf(drive) == slot:
			return c.refuse("the disk that is in this slot would be displaced: choose a free slot")
		case !isCD(drive):
			bus = pve.Family(slotOf(drive))
		case pve.Family(slot) == "ide", pve.Family(slot) == bus && isCloudInit(drive):
			return c.refuse("a CD or cloud-init drive may be in this slot, which Foreman would not show: choose another bus")
		}
	}
	return nil
}

// checkCD knows that the plugin puts every CD at ide2, in place of whatever is there.
func checkCD(c itemChange) error {
	drives := itemsAt(c.input.Remote, volumes)
	// Only the configuration can say that the cloud-init drive is in another slot.
	isElsewhere := func(i item) bool { return isCloudInit(i) && isDiskSlot(slotOf(i)) && slotOf(i) != cdSlot }
	mayHitCloudInit := slices.ContainsFunc(drives, isCloudInit) && !slices.ContainsFunc(itemsAt(c.input.Config, volumes), isElsewhere)
	others := slices.DeleteFunc(drives, func(i item) bool { return isCloudInit(i) || i.fields.Equal(c.before.fields) })
	switch media := c.after.text("cdrom"); {
	case c.after.text("size") != "":
		return c.refuse("a CD has no size")
	case isContainer(c.input.Remote), isCloudInit(c.before), isCloudInit(c.after):
		return c.refuse(notCarried)
	case !preset.IsAmong(media, "none cdrom physical") && !strings.Contains(imageOf(c.after), ":"):
		return c.refuse("a CD needs its image's volid, such as local:iso/debian.iso")
	case cmp.Or(slotOf(c.after), cdSlot) != cdSlot:
		return c.refuse("the plugin puts every CD at ide2, whatever its id: drop the id, or make the change in Proxmox")
	case mayHitCloudInit, slices.ContainsFunc(others, func(i item) bool { return isCD(i) || slotOf(i) == cdSlot }):
		return c.refuse("the plugin puts every CD at ide2, which another drive of this VM may hold: make the change in Proxmox")
	}
	return nil
}

// imageOf returns a CD's image, which Foreman shows in cdrom but takes in volid.
func imageOf(cd item) string {
	if strings.Contains(cd.text("cdrom"), ":") {
		return cmp.Or(cd.text("volid"), cd.text("cdrom"))
	}
	return cd.text("volid")
}

// checkOptions is for a disk that the plugin attaches, which it also does to change an option.
func checkOptions(c itemChange, slot string) error {
	carried := carriedOptions(slot)
	for _, volume := range []item{c.after, c.before} {
		for key, value := range volume.fields.Members() {
			if !preset.IsAmong(key, namingFields+" "+carried) && !preset.IsBlank(value) && value.Kind() != computeattr.Null {
				return c.refuse("the plugin would attach this disk without its %s: make the change in Proxmox", key)
			}
		}
	}
	if pve.Family(slot) == "mp" && (c.after.text("mp") == "" || slotOf(c.after) == "") {
		return c.refuse("the plugin needs this volume's mount path, which Foreman does not show in full: write its id and its mp")
	}
	return nil
}

func checkVolumeEdit(c itemChange) error {
	field, slot := c.field, c.before.text("id")
	isOtherSlot := slot != "" && cmp.Or(slotOf(c.after), slot) != slot
	switch err := checkFields(c); {
	case err != nil:
		return err
	case isCD(c.before) && c.after.text("size") == "" && preset.IsAmong(field, "cdrom volid"):
		return checkCD(c)
	case isOtherSlot, isCD(c.before) != isCD(c.after), field == "volid":
		return c.refuse(wrongVolume)
	case field == "size":
		return checkResize(c)
	case field == "storage":
		return checkOneStep(c)
	case !isCD(c.before) && preset.IsAmong(field, carriedOptions(slot)):
		return cmp.Or(checkOptions(c, slot), checkOneStep(c))
	}
	return refusal(notCarried)
}

func checkResize(c itemChange) error {
	from, _ := gibOf(c.before)
	_, hasNoSuffix := preset.Whole(c.before.text("size"))
	switch to, isWhole := gibOf(c.after); {
	case !isWhole:
		return errors.New("must be a whole number of GiB")
	case to < from:
		return errors.New("a disk cannot shrink on Proxmox: write its present size, or a larger one")
	case !hasNoSuffix:
		return errors.New("the plugin drops the suffix of the present size, and would add the wrong amount: resize the disk in Proxmox")
	}
	return nil
}

// checkOneStep lets a disk grow, or else move, or else change its options.
func checkOneStep(c itemChange) error {
	from, _ := gibOf(c.before)
	to, _ := gibOf(c.after)
	moves := !anyIf("")(c.after.get("storage"), c.before.get("storage"))
	// The options wait for the user's own move, but a move that only undoes drift waits for them.
	moveWaits := c.field == "storage" && changesOptions(c) && storageHasDrifted(c)
	optionWaits := c.field != "storage" && moves && !storageHasDrifted(c)
	if to > from || moveWaits || optionWaits {
		return c.refuse("the plugin changes only one of a disk's size, storage and options in an update: apply them in turn")
	}
	return nil
}

func storageHasDrifted(c itemChange) bool {
	devices, err := proxmoxDevices(c.input, volumes)
	return err == nil && slices.ContainsFunc(devices, func(d device) bool {
		return d.remote.fields.Equal(c.before.fields) && d.config.get("storage").Equal(d.applied.get("storage"))
	})
}

func changesOptions(c itemChange) bool {
	hasBackup := func(volume item) bool {
		isOn, isSet := preset.Bool(volume.text("backup"))
		return isOn || !isSet
	}
	cache := c.after.get("cache").Kind() != computeattr.Absent && !sameCache(c.after.get("cache"), c.before.get("cache"))
	mount := c.after.hasAny("mp") && !c.after.get("mp").Equal(c.previous.get("mp"))
	backup := c.after.hasAny("backup") && hasBackup(c.after) != hasBackup(c.before)
	return cache || mount || backup
}

// checkDetach lets a disk go only if the user had named it.
func checkDetach(c itemChange) error {
	switch slot := c.before.text("id"); {
	case isCD(c.before), slot == "rootfs":
		return c.refuse(notCarried)
	case !isDiskSlot(slot) || slotOf(c.previous) != slot:
		return c.refuse(unnamed)
	}
	return nil
}
