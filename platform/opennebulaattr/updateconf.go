package opennebulaattr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// updatableKeys are what one.vm.updateconf reads, apart from CONTEXT. It first drops
// any other key and any empty value, without a word, and then any section left empty.
var updatableKeys = map[string][]string{
	"OS": strings.Fields("ARCH MACHINE KERNEL INITRD BOOTLOADER BOOT KERNEL_CMD ROOT SD_DISK_BUS UUID FIRMWARE FIRMWARE_FORMAT"),
	"FEATURES": strings.Fields(`ACPI PAE APIC LOCALTIME HYPERV GUEST_AGENT VIRTIO_SCSI_QUEUES VIRTIO_BLK_QUEUES IOTHREADS
		GIC RAS MIGRATE_AUTO_CONVERGE MIGRATE_COMPRESSED`),
	"INPUT":         strings.Fields("TYPE BUS"),
	"GRAPHICS":      strings.Fields("TYPE LISTEN PASSWD KEYMAP COMMAND"),
	"VIDEO":         strings.Fields("TYPE IOMMU ATS VRAM RESOLUTION"),
	"RAW":           strings.Fields("TYPE DATA DATA_VMX VALIDATE"),
	"CPU_MODEL":     strings.Fields("MODEL FEATURES"),
	"BACKUP_CONFIG": strings.Fields("FS_FREEZE KEEP_LAST BACKUP_VOLATILE INCREMENT_MODE MODE DISK_IDS INTERACTIVE"),
}

func refuseSection(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	if err := checkSection(t.Input, name); err != nil {
		return err
	}
	updatable := strings.Join(updatableKeys[name], ", ")
	isErased := !survives(t.Input, name)
	switch {
	case isErased && preset.IsBlank(t.New) && name == "BACKUP_CONFIG":
		return errors.New("one.vm.updateconf ignores a BACKUP_CONFIG with no value: write the defaults that you want")
	case isErased && preset.IsBlank(t.New):
		return nil
	case isErased && key == "":
		return fmt.Errorf("one.vm.updateconf drops a section that has none of %s: set one, or replace the VM", updatable)
	case key == "":
		return nil
	case !slices.Contains(updatableKeys[name], key):
		return fmt.Errorf("of %s, one.vm.updateconf changes only %s: undo the change, or replace the VM", name, updatable)
	}
	if err := checkType(t.Input, name); err != nil {
		return err
	}
	// New may be only an item of the value, or the list that it spells.
	return checkValue(t.Input, name, key, lookupAll(t.Input.Config, name, key))
}

// checkType refuses a section whose TYPE does not suit its other keys.
func checkType(in computeattr.Input, name string) error {
	kind := strings.ToLower(trimmed(valueAfter(in, name, "TYPE")))
	isValidated := !isSetAfter(in, "RAW", "VALIDATE") || isOn(valueAfter(in, "RAW", "VALIDATE"))
	needsVirtio := isOn(valueAfter(in, "VIDEO", "IOMMU")) || isOn(valueAfter(in, "VIDEO", "ATS"))
	switch {
	case kind == "" && (name == "VIDEO" || name == "RAW" && isValidated):
		return fmt.Errorf("one.vm.updateconf fails on a %s without TYPE: set it, or remove the section's other keys too", name)
	case name == "VIDEO" && needsVirtio && kind != "virtio":
		return errors.New("one.vm.updateconf takes IOMMU and ATS only with the TYPE virtio: switch them off, or use that type")
	}
	return nil
}

func checkValue(in computeattr.Input, section, key string, value computeattr.Value) error {
	text, err := storable(value)
	if err == nil {
		_, err = spell(section, pair{key, text}, in)
	}
	return err
}

// checkSection has the reasons for which no change to a section can be sent.
func checkSection(in computeattr.Input, name string) error {
	for _, doc := range []computeattr.Blob{in.Config, in.Remote} {
		if kind := lookupAll(doc, name).Kind(); kind != computeattr.Absent && kind != computeattr.Object {
			return fmt.Errorf("one.vm.updateconf changes %s only as one section: write it as an object, on a VM that does not repeat it", name)
		}
	}
	for other := range strings.FieldsSeq(erasedNames) {
		if key := lostKey(in, other); key != "" {
			return fmt.Errorf("one.vm.updateconf would erase %s/%s, since the section has none of %s: set one too, or replace the VM",
				other, key, strings.Join(updatableKeys[other], ", "))
		}
	}
	return checkBoot(in)
}

// lostKey returns a key that any updateconf would erase with its section. A
// console's port is no loss, since the server gives it.
func lostKey(in computeattr.Input, section string) string {
	if !has(in.Remote, section) || survives(in, section) {
		return ""
	}
	for key := range lookup(in.Remote, section).Members() {
		if key = strings.ToUpper(key); key != "PORT" && isSetAfter(in, section, key) {
			return key
		}
	}
	return ""
}

// survives reports whether updateconf would read any key of a section.
func survives(in computeattr.Input, section string) bool {
	return slices.ContainsFunc(updatableKeys[section], func(key string) bool { return isSetAfter(in, section, key) })
}
