package opennebulaattr

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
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
	_, err := storable(lookupAll(t.Input.Config, name, key))
	return err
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

// nicKey matches the keys of CONTEXT that the server writes from the NICs.
var nicKey = regexp.MustCompile(`^ETH\d`)

func refuseContext(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	if err := checkSection(t.Input, name); err != nil {
		return err
	}
	files := valueAfter(t.Input, name, "FILES_DS")
	switch {
	case !has(t.Input.Remote, name):
		return errors.New("one.vm.updateconf cannot give a VM its first CONTEXT: replace the VM")
	case key == "" && t.New.Kind() == computeattr.Absent:
		return errors.New("one.vm.updateconf cannot remove CONTEXT: keep a key in it, or replace the VM")
	case !preset.IsBlank(files) && !strings.Contains(files.Text(), "$"):
		return errors.New("a change of CONTEXT sends FILES_DS too, and the server cannot read its own form of that: set it to the files that it has, as in $FILE[IMAGE_ID=3]")
	case key == "":
		return nil
	case key == "TARGET" || key == "DISK_ID":
		return errors.New("the server keeps the context's disk as it is: undo the change, or replace the VM")
	case nicKey.MatchString(key):
		return errors.New("the server writes the ETHn keys from the NICs: change the NIC instead")
	case !isName(key):
		return errName
	}
	text, err := storable(t.New)
	return cmp.Or(err, checkContextText(key, text, t.Input))
}

// contextEffect allows for a gap in the server. It walks the old and the new keys
// in order to see whether to rebuild a running VM's context, and stops at the
// last new key. So it misses the removal of later keys, if that is all that changes.
func contextEffect(t computeattr.Transition) computeattr.Effect {
	_, removed := namesOf(t.Path)
	if t.New.Kind() != computeattr.Absent {
		return computeattr.Live
	}
	for key := range lookup(t.Input.Remote, "CONTEXT").Members() {
		if strings.ToUpper(key) > removed {
			return computeattr.Live
		}
	}
	for key, value := range lookup(t.Input.Config, "CONTEXT").Members() {
		if !sameText(value, lookup(t.Input.Previous, "CONTEXT", key)) && !sameText(value, lookup(t.Input.Remote, "CONTEXT", key)) {
			return computeattr.Live
		}
	}
	return computeattr.PowerCycle
}
