package foremanattr

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/scalar"
)

var deviceKey = regexp.MustCompile(`^([a-z]+)(\d*)$`)

// slotOf returns the config key, such as scsi0, that an item names.
func slotOf(i item) string {
	if i.text("id") == "" && i.text("controller") != "" && i.text("device") != "" {
		return i.text("controller") + i.text("device")
	}
	return i.text("id")
}

// nicOptions are the settings of a virtual machine's NIC that the plugin passes on.
const nicOptions = "model bridge tag rate queues firewall link_down"

const (
	wrongVolume = "this is another volume than the one that Foreman lists at this position: reorder the list, or key it by id"
	wrongNIC    = "must be the NIC's key, such as net0, and in the order in which Foreman lists them"
	unnamed     = "a position does not tell which device is to go: give each item its id, and key the list by it"
)

// gibOf returns a volume's size. It is whole if the plugin can be told it.
func gibOf(volume item) (gib int64, isWhole bool) {
	size, err := quantity.Binary.ParseIn(volume.text("size"), "G")
	bytes, fits := size.Int64()
	return bytes >> 30, err == nil && fits && bytes%(1<<30) == 0
}

func checkNotDeleted(c itemChange) error {
	if c.after.isDeleted() {
		return fault.At(c.path+"/_delete", "would destroy whichever device is at this position, on every apply: drop the item instead")
	}
	return nil
}

func checkNewVolume(c itemChange) error {
	_, isWhole := gibOf(c.after)
	switch isCD, hasSize := c.after.text("cdrom") != "", c.after.text("size") != ""; {
	case isCD && hasSize:
		return fault.At(c.path, "a CD has no size")
	case hasSize && !isWhole:
		return fault.At(c.path+"/size", "must be a whole number of GiB")
	case !isCD && (!deviceKey.MatchString(slotOf(c.after)) || c.after.text("storage") == ""):
		return fault.At(c.path, "a new volume needs a storage, and an id such as scsi1 or a controller and a device")
	}
	return checkNotDeleted(c)
}

func checkVolumeEdit(field string, c itemChange) error {
	switch field {
	case "size", "storage", "cache", "backup", "mp", "cdrom":
	case "id", "volid":
		if c.before.text(field) != "" {
			return errors.New(wrongVolume)
		}
	case "_delete":
		return checkNotDeleted(c)
	default:
		return errors.New(pluginIgnores)
	}
	switch slot, stored := slotOf(c.after), c.before.text("id"); {
	case c.before.text("cdrom") != "" && c.after.text("size") == "":
		return nil
	case c.before.text("cdrom")+c.after.text("cdrom") != "" || slot != "" && stored != "" && slot != stored:
		return fault.At(c.path, wrongVolume)
	case field == "size":
		return checkResize(c)
	}
	return checkOneStep(field, c)
}

func checkResize(c itemChange) error {
	from, _ := gibOf(c.before)
	_, hasNoSuffix := scalar.Whole(c.before.text("size"))
	switch to, isWhole := gibOf(c.after); {
	case !isWhole:
		return errors.New("must be a whole number of GiB")
	case to < from:
		return errors.New("a disk cannot shrink on Proxmox: write its present size, or a larger one")
	case !hasNoSuffix:
		return errors.New("the plugin reads the present size without its suffix, and would grow the disk by the wrong amount: resize it in Proxmox")
	}
	return nil
}

// checkOneStep lets a disk grow, or else move, or else change its options.
func checkOneStep(field string, c itemChange) error {
	from, _ := gibOf(c.before)
	to, _ := gibOf(c.after)
	moves := !anyIf("")(c.after.get("storage"), c.before.get("storage"))
	if to > from || field != "storage" && moves {
		return fault.At(c.path, "the plugin changes only one of a disk's size, storage and options in an update: apply them in turn")
	}
	return nil
}

func checkNewNIC(c itemChange) error {
	if c.after.text("id") == "" {
		return fault.At(c.path+"/id", wrongNIC)
	}
	return nil
}

func checkNICEdit(field string, c itemChange) error {
	if stored := c.before.get("id"); scalar.IsBlank(stored) || !anyIf("")(c.after.get("id"), stored) {
		return fault.At(c.path+"/id", wrongNIC)
	}
	if slices.Contains(strings.Fields(nicOptions), field) {
		return errors.New(ignores + "in an update, its Proxmox plugin reads this only under compute_attributes")
	}
	return nil
}

// checkDetach lets a device go only if the user had named it.
func checkDetach(c itemChange) error {
	if id := c.before.text("id"); !deviceKey.MatchString(id) || slotOf(c.previous) != id {
		return fault.At(c.path, unnamed)
	}
	return nil
}
