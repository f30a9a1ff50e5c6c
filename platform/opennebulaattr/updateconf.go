package opennebulaattr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// updatableKeys are what one.vm.updateconf reads, apart from CONTEXT. It first drops any other key and any
// empty value, without a word, and then any section left empty.
var updatableKeys = map[string]string{
	"OS": "ARCH MACHINE KERNEL INITRD BOOTLOADER BOOT KERNEL_CMD ROOT SD_DISK_BUS UUID FIRMWARE FIRMWARE_FORMAT",
	"FEATURES": "ACPI PAE APIC LOCALTIME HYPERV GUEST_AGENT VIRTIO_SCSI_QUEUES VIRTIO_BLK_QUEUES IOTHREADS " +
		"GIC RAS MIGRATE_AUTO_CONVERGE MIGRATE_COMPRESSED",
	"INPUT":         "TYPE BUS",
	"GRAPHICS":      "TYPE LISTEN PASSWD KEYMAP COMMAND",
	"VIDEO":         "TYPE IOMMU ATS VRAM RESOLUTION",
	"RAW":           "TYPE DATA DATA_VMX VALIDATE",
	"CPU_MODEL":     "MODEL FEATURES",
	"BACKUP_CONFIG": "FS_FREEZE KEEP_LAST BACKUP_VOLATILE INCREMENT_MODE MODE DISK_IDS INTERACTIVE",
}

func refuseSection(t computeattr.Transition) error {
	in := t.Input
	name, key := namesOf(t.Path)
	if err := checkSection(in, name); err != nil {
		return err
	}
	isErased, kind := !survives(in, name), strings.ToLower(trimmed(valueAfter(in, name, "TYPE")))
	isValidated := !isSetAfter(in, name, "VALIDATE") || isOn(valueAfter(in, name, "VALIDATE"))
	needsVirtio := isOn(valueAfter(in, name, "IOMMU")) || isOn(valueAfter(in, name, "ATS"))
	switch {
	case isErased && preset.IsBlank(t.New) && name == "BACKUP_CONFIG":
		return errors.New("updateconf ignores a BACKUP_CONFIG with no value: write the defaults that you want")
	case isErased && preset.IsBlank(t.New), !isErased && key == "":
		return nil
	case key == "":
		return fmt.Errorf("updateconf drops a section that has none of %s: set one, or replace the VM", updatableKeys[name])
	case !preset.IsAmong(key, updatableKeys[name]):
		return fmt.Errorf("of %s, updateconf changes only %s"+undo, name, updatableKeys[name])
	case kind == "" && (name == "VIDEO" || name == "RAW" && isValidated):
		return fmt.Errorf("updateconf fails on a %s without TYPE: set it, or remove the other keys too", name)
	case name == "VIDEO" && needsVirtio && kind != "virtio":
		return errors.New("updateconf takes IOMMU and ATS only with the TYPE virtio: switch them off, or use that type")
	}
	_, err := storable(lookupAll(in.Config, name, key)) // New may be only an item of the value, or the list that it spells.
	return err
}

// checkSection has the reasons for which no change to a section can be sent.
func checkSection(in computeattr.Input, name string) error {
	for _, section := range []computeattr.Value{lookupAll(in.Config, name), lookupAll(in.Remote, name)} {
		if has(section) && section.Kind() != computeattr.Object {
			return fmt.Errorf("updateconf takes one %s section: write it as an object, on a VM that does not repeat it", name)
		}
	}
	for other := range strings.FieldsSeq(erasedNames) {
		if !has(in.Remote, other) || survives(in, other) {
			continue
		}
		for key := range lookup(in.Remote, other).Members() {
			// A console's port is no loss, since the server gives it.
			if key = strings.ToUpper(key); key != "PORT" && isSetAfter(in, other, key) {
				return fmt.Errorf("updateconf would erase %s/%s: set one of %s too, or replace the VM", other, key, updatableKeys[other])
			}
		}
	}
	return checkBoot(in)
}

// survives reports whether updateconf would read any key of a section.
func survives(in computeattr.Input, section string) bool {
	return slices.ContainsFunc(strings.Fields(updatableKeys[section]), func(key string) bool { return isSetAfter(in, section, key) })
}
