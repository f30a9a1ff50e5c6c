package fakeforeman

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

func hasID(id string) func(Fields) bool {
	return func(device Fields) bool { return device["id"] == id }
}

// attach puts a device in its slot, in place of any that is there.
func attach(devices []Fields, device Fields) []Fields {
	devices = append(slices.DeleteFunc(devices, hasID(device["id"])), device)
	slices.SortFunc(devices, func(a, b Fields) int { return strings.Compare(a["id"], b["id"]) })
	return devices
}

// saveProxmoxVolume makes one change at most to a disk that it knows by id and
// volid. It takes any other for a new one.
func saveProxmoxVolume(vm *VM, volume Document) error {
	if _, isCD := volume["cdrom"]; isCD {
		media := toS(volume["cdrom"])
		if media != "none" && media != "cdrom" {
			media = toS(volume["volid"])
		}
		vm.Disks = attach(vm.Disks, Fields{"id": "ide2", "volid": media, "media": "cdrom"})
		return nil
	}
	storage, size := toS(volume["storage"]), toInt(volume["size"])
	withOptions := func(disk Fields) Fields {
		return Fields{
			"id": disk["id"], "volid": disk["volid"], "storage": disk["storage"], "size": disk["size"],
			"cache": toS(volume["cache"]), "backup": or(volume["backup"], "1"),
		}
	}
	at := slices.IndexFunc(vm.Disks, hasID(toS(volume["id"])))
	if at < 0 || toS(volume["volid"]) == "" {
		id := toS(volume["controller"]) + toS(volume["device"])
		if id == "" || storage == "" || size == 0 {
			return errors.New("parameter verification failed: invalid drive")
		}
		vm.Disks = attach(vm.Disks, withOptions(Fields{"id": id, "volid": vm.newID(storage + ":vm"), "storage": storage, "size": strconv.Itoa(size)}))
		return nil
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
		vm.Disks[at] = withOptions(disk)
	}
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
	volume := Document{"_delete": "0", "cache": nil, "backup": nil, "aio": nil, "replicate": nil}
	for key, value := range disk {
		if value != "" {
			volume[key] = value
		}
	}
	volume["size"] = proxmoxSize(disk)
	return volume
}

// saveProxmoxNIC builds the NIC from nothing but the request. It reads the
// address from macaddr, although it shows it as mac.
func saveProxmoxNIC(vm *VM, nic Document) {
	if toInt(nic["_delete"]) == 1 {
		deleteProxmoxKey(vm, toS(nic["id"]))
		return
	}
	options := object(nic["compute_attributes"])
	if len(options) == 0 {
		options = nic
	}
	device := Fields{"id": toS(nic["id"]), "mac": or(nic["macaddr"], vm.newMAC())}
	for _, key := range strings.Fields("model bridge tag rate queues firewall link_down") {
		device[key] = toS(options[key])
	}
	vm.NICs = attach(vm.NICs, device)
}

func readProxmoxNIC(_ int, nic Fields) Document {
	options := Document{"dhcp": "0", "dhcp6": "0"}
	for key, value := range nic {
		if value != "" && key != "id" && key != "mac" {
			options[key] = value
		}
	}
	return Document{"id": nic["id"], "mac": nic["mac"], "compute_attributes": options}
}
