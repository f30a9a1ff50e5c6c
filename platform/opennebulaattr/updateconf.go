package opennebulaattr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// The two sections that one.vm.updateconf leaves alone if they are not sent.
const contextSection, backupSection = "CONTEXT", "BACKUP_CONFIG"

// erasedSections are those that it erases if they are not sent.
var erasedSections = []string{"OS", "FEATURES", "INPUT", "GRAPHICS", "VIDEO", "RAW", "CPU_MODEL"}

// updatableKeys are what it reads, apart from CONTEXT. It first drops any other
// key and any empty value, without a word, and then any section left empty.
var updatableKeys = map[string][]string{
	"OS": strings.Fields("ARCH MACHINE KERNEL INITRD BOOTLOADER BOOT KERNEL_CMD ROOT SD_DISK_BUS UUID FIRMWARE FIRMWARE_FORMAT"),
	"FEATURES": strings.Fields(`ACPI PAE APIC LOCALTIME HYPERV GUEST_AGENT VIRTIO_SCSI_QUEUES VIRTIO_BLK_QUEUES IOTHREADS
		GIC RAS MIGRATE_AUTO_CONVERGE MIGRATE_COMPRESSED`),
	"INPUT":       strings.Fields("TYPE BUS"),
	"GRAPHICS":    strings.Fields("TYPE LISTEN PASSWD KEYMAP COMMAND"),
	"VIDEO":       strings.Fields("TYPE IOMMU ATS VRAM RESOLUTION"),
	"RAW":         strings.Fields("TYPE DATA DATA_VMX VALIDATE"),
	"CPU_MODEL":   strings.Fields("MODEL FEATURES"),
	backupSection: strings.Fields("FS_FREEZE KEEP_LAST BACKUP_VOLATILE INCREMENT_MODE MODE DISK_IDS INTERACTIVE"),
}

func refuseSection(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	if err := checkSection(t.Input, name); err != nil {
		return err
	}
	switch isGone := scalar.IsBlank(t.New) && !survives(t.Input, name); {
	case isGone && name == backupSection:
		return errors.New("one.vm.updateconf ignores a BACKUP_CONFIG with no value: write the defaults that you want")
	case key == "" && t.New.Kind() == computeattr.Object && !survives(t.Input, name):
		return fmt.Errorf("one.vm.updateconf drops a section that has none of %s: set one, or replace the VM", strings.Join(updatableKeys[name], ", "))
	case key == "" || isGone:
		return nil
	case !slices.Contains(updatableKeys[name], key):
		return fmt.Errorf("of %s, one.vm.updateconf changes only %s: undo the change, or replace the VM", name, strings.Join(updatableKeys[name], ", "))
	}
	// New may be only an item of the value, or the list that it spells.
	value, _ := t.Input.Config.Get(locateAll(t.Input.Config, name, key))
	return checkValue(t.Input, name, key, value)
}

func refuseContext(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	nic, isNIC := strings.CutPrefix(key, "ETH")
	switch err := checkSection(t.Input, name); {
	case err != nil:
		return err
	case key == "" && t.New.Kind() == computeattr.Absent:
		return errors.New("one.vm.updateconf cannot remove CONTEXT: keep a key in it, or replace the VM")
	case key == "":
		return nil
	case key == "TARGET" || key == "DISK_ID":
		return errors.New("the server keeps the context's disk as it is: undo the change, or replace the VM")
	case isNIC && nic != "" && startsWithDigit(nic):
		return errors.New("the server writes the ETHn keys from the NICs: change the NIC instead")
	case !isName(key):
		return errName
	}
	return checkValue(t.Input, name, key, t.New)
}

func checkValue(in computeattr.Input, section, key string, value computeattr.Value) error {
	text, err := storable(value)
	if err == nil {
		_, err = spell(section, pair{key, text}, in.Config, in.Remote)
	}
	return err
}

// checkSection has the reasons for which no change to a section can be sent.
func checkSection(in computeattr.Input, name string) error {
	for _, doc := range []computeattr.Blob{in.Config, in.Remote} {
		if section, ok := doc.Get(locateAll(doc, name)); ok && section.Kind() != computeattr.Object {
			return fmt.Errorf("one.vm.updateconf changes %s only as one section: write it as an object, on a VM that does not repeat it", name)
		}
	}
	if name == contextSection && lookup(in.Remote, name).Kind() == computeattr.Absent {
		return errors.New("one.vm.updateconf cannot give a VM its first CONTEXT: replace the VM")
	}
	for _, other := range erasedSections {
		if key := lostKey(in, other); key != "" {
			return fmt.Errorf("one.vm.updateconf would erase %s/%s, since the section has none of %s: set one too, or replace the VM",
				other, key, strings.Join(updatableKeys[other], ", "))
		}
	}
	return nil
}

// lostKey returns a key that any updateconf would erase with its section.
func lostKey(in computeattr.Input, section string) string {
	for key := range lookup(in.Remote, section).Members() {
		key = strings.ToUpper(key)
		if slices.Contains(updatableKeys[section], key) {
			continue
		}
		if survives(in, section) {
			return ""
		}
		// The port is the server's, and goes with the console that the user drops.
		if isSetAfter(in, section, key) && (key != "PORT" || !survives(computeattr.Input{Remote: in.Remote}, section)) {
			return key
		}
	}
	return ""
}

// survives reports whether updateconf would read any key of a section.
func survives(in computeattr.Input, section string) bool {
	return slices.ContainsFunc(updatableKeys[section], func(key string) bool { return isSetAfter(in, section, key) })
}

func isSetAfter(in computeattr.Input, section, key string) bool {
	if value := lookup(in.Config, section, key); value.Kind() != computeattr.Absent || !scalar.IsBlank(lookup(in.Previous, section, key)) {
		return !scalar.IsBlank(value)
	}
	return !scalar.IsBlank(lookup(in.Remote, section, key))
}
