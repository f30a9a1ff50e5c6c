package fakeforeman

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// fogReads matches as much of an option's value as fog reads. It stops at a dash.
var fogReads = regexp.MustCompile(`^[\w/.:]*`)

func hasID(id string) func(Fields) bool {
	return func(device Fields) bool { return device["id"] == id }
}

// attach puts a device in its slot, in place of any that is there.
func attach(devices []Fields, device Fields) []Fields {
	devices = append(slices.DeleteFunc(devices, hasID(device["id"])), device)
	slices.SortFunc(devices, func(a, b Fields) int { return strings.Compare(a["id"], b["id"]) })
	return devices
}

// createProxmoxVolume passes every option on, as only a create does.
func createProxmoxVolume(vm *VM, volume Document) {
	id := or(volume["id"], toS(volume["controller"])+toS(volume["device"]))
	switch storage := toS(volume["storage"]); {
	case volume["cdrom"] != nil:
		saveProxmoxCD(vm, volume)
	case volume["storage_type"] == "cloud_init":
		vm.Disks = attach(vm.Disks, Fields{"id": id, "volid": storage + ":vm-cloudinit", "media": "cdrom"})
	default:
		disk := Fields{}
		for key, value := range volume {
			if !slices.Contains([]string{"controller", "device", "storage_type", "_delete"}, key) {
				disk[key] = toS(value)
			}
		}
		disk["backup"] = oneOrZero(toBool(or(volume["backup"], "1")))
		disk["id"], disk["volid"], disk["size"] = id, vm.newID(storage+":vm"), strconv.Itoa(toInt(volume["size"]))
		vm.Disks = attach(vm.Disks, disk)
	}
}

// saveProxmoxCD puts the CD at ide2, whatever its id and whatever is there.
func saveProxmoxCD(vm *VM, volume Document) {
	media := toS(volume["cdrom"])
	if media != "none" && media != "cdrom" {
		media = or(volume["volid"], "none")
	}
	vm.Disks = attach(vm.Disks, Fields{"id": "ide2", "volid": media, "media": "cdrom"})
}

// saveProxmoxVolume makes one change at most to a disk that it knows by id and
// volid. It takes any other for a new one.
func saveProxmoxVolume(vm *VM, volume Document) error {
	if volume["cdrom"] != nil {
		saveProxmoxCD(vm, volume)
		return nil
	}
	storage, size := toS(volume["storage"]), toInt(volume["size"])
	at := slices.IndexFunc(vm.Disks, hasID(toS(volume["id"])))
	if at < 0 || toS(volume["volid"]) == "" {
		id := toS(volume["controller"]) + toS(volume["device"])
		if vm.isContainer() {
			id = "mp" + toS(volume["device"])
		}
		if volume["device"] == nil || storage == "" || size == 0 {
			return errors.New("parameter verification failed: invalid drive")
		}
		return attachWithOptions(vm, Fields{"id": id, "volid": vm.newID(storage + ":vm"), "storage": storage, "size": strconv.Itoa(size)}, volume)
	}
	disk := vm.Disks[at]
	switch growth := size - toInt(proxmoxSize(disk)); {
	case toBool(volume["_delete"]):
		vm.Disks = slices.Delete(vm.Disks, at, at+1)
	case growth < 0:
		return errors.New("unable to shrink the disk: Proxmox allows only increasing size")
	case growth > 0:
		disk["size"] = strconv.Itoa(toInt(disk["size"]) + growth)
	case storage != "" && storage != disk["storage"]:
		disk["storage"], disk["volid"] = storage, vm.newID(storage+":vm")
	default:
		return attachWithOptions(vm, Fields{"id": disk["id"], "volid": disk["volid"], "storage": disk["storage"], "size": disk["size"]}, volume)
	}
	return nil
}

// attachWithOptions gives a disk the only options that an update passes on.
func attachWithOptions(vm *VM, disk Fields, volume Document) error {
	switch {
	case !vm.isContainer():
		disk["cache"], disk["backup"] = toS(volume["cache"]), or(volume["backup"], "1")
	case disk["id"] == "rootfs":
	case toS(volume["mp"]) == "":
		return errors.New("parameter verification failed: mp is missing")
	default:
		disk["mp"], disk["backup"] = toS(volume["mp"]), or(volume["backup"], "1")
	}
	vm.Disks = attach(vm.Disks, disk)
	return nil
}

// proxmoxSize is a number of GiB, unless Proxmox has a larger suffix for it.
func proxmoxSize(disk Fields) string {
	if gib := toInt(disk["size"]); gib%1024 == 0 {
		return strconv.Itoa(gib/1024) + "T"
	}
	return disk["size"]
}

func readProxmoxVolume(_ int, disk Fields) Document {
	if disk["media"] == "cdrom" {
		return Document{"cdrom": disk["volid"]}
	}
	volume := Document{"_delete": "0", "id": disk["id"], "volid": disk["volid"], "storage": disk["storage"], "size": proxmoxSize(disk)}
	for _, key := range strings.Fields("cache replicate format shared snapshot backup aio mp") {
		if volume[key] = nil; disk[key] != "" {
			volume[key] = fogReads.FindString(disk[key])
		}
	}
	return volume
}

// writeHostNICs writes each NIC anew from Foreman's own record, and not from the
// request. A container that passes for a VM gets neither its MAC nor DHCP.
func writeHostNICs(vm *VM, kind string) {
	for _, record := range vm.hostNICs {
		nic := Fields{}
		for _, key := range strings.Fields("id mac model name bridge tag rate queues firewall link_down") {
			nic[key] = toS(record[key])
		}
		if kind != vm.Settings["type"] {
			nic["mac"] = vm.newMAC()
		} else if kind == "lxc" && toBool(record["dhcp"]) {
			nic["ip"] = "dhcp"
		}
		vm.NICs = attach(vm.NICs, nic)
	}
}

func readProxmoxNIC(_ int, nic Fields) Document {
	options := Document{"dhcp": "0", "dhcp6": "0"}
	shown := Document{"compute_attributes": options}
	for key, value := range nic {
		switch {
		case value == "":
		case key == "id" || key == "mac" || key == "ip":
			shown[key] = value
		default:
			options[key] = fogReads.FindString(value)
		}
	}
	if nic["ip"] == "dhcp" {
		options["dhcp"] = "1"
	}
	return shown
}
