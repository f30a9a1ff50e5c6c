package foremanattr

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/same"
	"github.com/computekit/computekit/platform/internal/scalar"
)

var (
	deviceKey = regexp.MustCompile(`^(scsi|sata|virtio|ide|mp|net|rootfs)(0|[1-9]\d*|)$`)
	nicKey    = regexp.MustCompile(`^net\d+$`)
	isMAC     = regexp.MustCompile(`^[[:xdigit:]]{2}(:[[:xdigit:]]{2}){5}$`).MatchString
)

func isDiskKey(key string) bool { return deviceKey.MatchString(key) && !nicKey.MatchString(key) }

// slotOf returns the config key, such as scsi0, that an item names.
func slotOf(i item) string {
	if i.text("id") == "" && i.text("controller") != "" && i.text("device") != "" {
		return i.text("controller") + i.text("device")
	}
	return i.text("id")
}

// identityOf is the same for a device as the user writes it and as Foreman shows
// it. A CD is shown without its slot, which for the plugin is always ide2.
func identityOf(i item) string {
	switch cd := i.text("cdrom"); {
	case i.text("storage_type") == "cloud_init" || strings.Contains(cd, "cloudinit"):
		return "cloudinit"
	case cd != "":
		return "ide2"
	}
	return deviceKey.FindString(slotOf(i))
}

// The settings of a NIC that the plugin passes on, and those that it adds for a container.
const (
	nicOptions          = "model bridge tag rate queues firewall link_down"
	containerNICOptions = "name ip ip6 gw gw6 dhcp dhcp6 cidr cidr6"
)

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

// checkParts refuses a text that would not stay one part of the property string
// that the plugin joins an item into.
func checkParts(path string, fields computeattr.Value) (err error) {
	for key, value := range fields.Members() {
		at, separators := path+computeattr.Pointer(key), ","
		if key == "storage" || key == "volid" || key == "cdrom" || key == "model" { // these come first, and may be bare
			separators = ",="
		}
		switch text := key + value.Text(); {
		case value.Kind() == computeattr.Object && (key == "compute_attributes" || key == "options"):
			err = cmp.Or(err, checkParts(at, value))
		case value.Kind() >= computeattr.Array || strings.ContainsAny(text, separators) || strings.ContainsFunc(text, unicode.IsControl):
			err = cmp.Or(err, fault.At(at, "the plugin joins this into a property string, so it must be one value, with none of %q and no line break", separators))
		}
	}
	return err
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
	case !isCD && (!deviceKey.MatchString(slotOf(c.after)) || c.after.text("storage") == ""):
		return fault.At(c.path, "a new volume needs a storage, and an id such as scsi1 or a controller and a device")
	case !isWhole && (hasSize || !isCD && identityOf(c.after) != "cloudinit"):
		return fault.At(c.path+"/size", "must be a whole number of GiB")
	}
	return cmp.Or(checkNotDeleted(c), checkParts(c.path, c.after.fields))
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
		return refusal(pluginIgnores)
	}
	if err := checkParts(c.path, c.after.fields); err != nil {
		return err
	}
	switch slot, stored := slotOf(c.after), c.before.text("id"); {
	case c.before.text("cdrom") != "" && c.after.text("size") == "":
		return nil
	case c.before.text("cdrom")+c.after.text("cdrom") != "" || slot != "" && stored != "" && slot != stored:
		return fault.At(c.path, wrongVolume)
	case field == "size":
		return checkResize(c)
	case field != "storage" && c.before.text("aio")+c.before.text("replicate")+c.before.text("shared")+c.before.text("snapshot") != "":
		return fault.At(c.path, "the plugin would attach this disk anew without its aio, replicate, shared and snapshot: make the change in Proxmox")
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

// checkOneStep lets a disk grow, or else move or change its options. Drift in its
// storage gives way to the options.
func checkOneStep(field string, c itemChange) error {
	from, _ := gibOf(c.before)
	to, _ := gibOf(c.after)
	yields := to > from
	if storage := c.after.get("storage"); !yields && !anyIf("")(storage, c.before.get("storage")) {
		isDrift := storage.Equal(valueAt(c.input.Applied, c.path+"/storage"))
		yields = field != "storage" && !isDrift || field == "storage" && isDrift && changesOptions(c)
	}
	if yields {
		return fault.At(c.path, "the plugin changes only one of a disk's size, storage and options in an update: apply them in turn")
	}
	return nil
}

func changesOptions(c itemChange) bool {
	differs := func(field string, equal same.Func) bool {
		return c.after.get(field).Kind() != computeattr.Absent && !equal(c.after.get(field), c.before.get(field))
	}
	hasBackup := func(volume item) bool {
		isOn, isSet := scalar.Bool(volume.text("backup"))
		return isOn || !isSet
	}
	return differs("cache", sameCache) || differs("mp", same.Scalar) || c.after.text("backup") != "" && hasBackup(c.after) != hasBackup(c.before)
}

func checkNewNIC(c itemChange) error {
	if !nicKey.MatchString(c.after.text("id")) {
		return fault.At(c.path+"/id", wrongNIC)
	}
	return checkNIC(c)
}

func checkNICEdit(field string, c itemChange) error {
	option, isNested := strings.CutPrefix(field, "compute_attributes/")
	switch stored := c.before.get("id"); {
	case scalar.IsBlank(stored) || !anyIf("")(c.after.get("id"), stored):
		return fault.At(c.path+"/id", wrongNIC)
	case !isNested && isOneOf(field, nicOptions):
		return refusal(ignores + "in an update, its Proxmox plugin reads this only under compute_attributes")
	case !isOneOf(option, nicOptions+" id mac macaddr hwaddr _delete compute_attributes "+containerNICOptions):
		return refusal(ignores + "its Proxmox plugin does not pass this on; make the change in Proxmox")
	case c.before.text("compute_attributes/mtu")+c.before.text("compute_attributes/trunks") != "":
		return fault.At(c.path, "the plugin would write this NIC anew without its mtu and trunks: make the change in Proxmox")
	}
	return checkNIC(c)
}

func checkNIC(c itemChange) error {
	if mac := c.after.text("mac"); !isMAC(mac) && !same.OrChosen(same.Folded)(c.after.get("mac"), c.before.get("mac")) {
		return fault.At(c.path+"/mac", "must be six pairs of hexadecimal digits between colons")
	}
	return cmp.Or(checkNotDeleted(c), checkParts(c.path, c.after.fields))
}

// checkDetach lets a device go only if the user had named it.
func checkDetach(c itemChange) error {
	if id := c.before.text("id"); !deviceKey.MatchString(id) || slotOf(c.previous) != id {
		return fault.At(c.path, unnamed)
	}
	return nil
}
