package opennebulaattr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// bootDevices returns what OS/BOOT will name, such as DISK0 and NIC1. The
// numbers are ids, which do not move up when a device is detached.
func bootDevices(in computeattr.Input) []string {
	order := trimmed(valueAfter(in, "OS", "BOOT"))
	return strings.FieldsFunc(strings.ToUpper(order), func(r rune) bool { return r == ',' })
}

func deviceID(kind string, device item) string { return kind + lookup(device, kind+"_ID").Text() }

func checkBoot(in computeattr.Input) error {
	for _, device := range bootDevices(in) {
		kind := strings.TrimRight(device, "0123456789")
		// Without VMID, Remote is only a part of a VM, which may leave out its devices.
		areDevicesKnown := has(in.Remote, "VMID") || has(in.Remote, kind)
		if areDevicesKnown && !slices.Contains(devicesAfter(in, kind), device) {
			return errors.New("updateconf fails on a boot device that the VM lacks: set OS/BOOT to the ids of its own, as in disk0,nic0")
		}
	}
	return nil
}

// pairing tells which devices are new. It lacks the rules for effects, which call it.
var pairing = preset.Lazy(valueRules)

// devicesAfter returns the disks or NICs that the VM has, and those that the
// user adds, which get the next ids.
func devicesAfter(in computeattr.Input, kind string) (devices []string) {
	if kind != "DISK" && kind != "NIC" {
		return nil
	}
	next := int64(0)
	// The context takes an id of the disks, and an alias one of the NICs.
	for _, name := range []string{kind, "CONTEXT", "NIC_ALIAS"} {
		for _, device := range itemsOf(lookupAll(in.Remote, name)) {
			if has(device, kind+"_ID") {
				next = max(next, whole(device, kind+"_ID")+1)
			}
			if name == kind {
				devices = append(devices, deviceID(kind, device))
			}
		}
	}
	lists, _ := pairing().Items(in) // The plan reports a malformed list.
	for _, item := range lists[locateAll(in.Config, kind)] {
		if isNew := item.Config >= 0 && item.Remote < 0; isNew {
			devices, next = append(devices, fmt.Sprint(kind, next)), next+1
		}
	}
	return devices
}

func refuseDevice(t computeattr.Transition) error {
	kind, position := namesOf(t.Path)
	if isReordered := position == "" && len(itemsOf(t.Old)) > 1 && len(itemsOf(t.New)) > 1; isReordered {
		return errors.New("devices stay in the order in which they were attached: list them in that order, or replace the VM")
	}
	for _, old := range itemsOf(t.Old) {
		if device := deviceID(kind, old); !has(t.New) && slices.Contains(bootDevices(t.Input), device) {
			return fmt.Errorf("updateconf would fail without this boot device: set OS/BOOT without %s", strings.ToLower(device))
		}
	}
	return nil
}

func refuseShrinking(t computeattr.Transition) error {
	if whole(t.New) == 0 || whole(t.New) >= whole(t.Old) {
		return nil
	}
	disk := t.Parent()
	for _, key := range []string{"IMAGE", "IMAGE_ID"} {
		if image := lookup(disk.New, key); !preset.IsBlank(image) && image.Text() != lookup(disk.Old, key).Text() {
			return nil // It is another disk.
		}
	}
	return errors.New("one.vm.diskresize only grows a disk: give the size that it has, or replace the VM")
}
