package fakeforeman

import (
	"slices"
	"strconv"
)

func createOVirt(vm *VM, attrs Document, nics []Document) error {
	vm.Settings = Fields{"name": toS(attrs["name"]), "cores": "1", "sockets": "1", "memory": "1073741824", "ha": "false"}
	for _, nic := range nics {
		addOVirtNIC(vm, nic)
	}
	attrs["interfaces_attributes"] = nil
	return updateOVirt(vm, attrs)
}

func addOVirtNIC(vm *VM, nic Document) {
	vm.NICs = append(vm.NICs, Fields{
		"id": vm.newID("nic"), "mac": vm.newMAC(), "name": or(nic["name"], "nic"+strconv.Itoa(len(vm.NICs)+1)),
		"network": "id-of-" + or(nic["network"], "ovirtmgmt"), "interface": or(nic["interface"], "virtio"),
	})
}

func oVirtNeedsUpdate(read, attrs Document) bool {
	items := append(nested(attrs["interfaces_attributes"]), nested(attrs["volumes_attributes"])...)
	return sharedKeyDiffers(read, attrs) ||
		slices.ContainsFunc(items, func(item Document) bool { return toS(item["id"]) == "" || item["_delete"] == "1" })
}

// updateOVirt adds each item that has no id, and changes none that has one.
func updateOVirt(vm *VM, attrs Document) error {
	for _, key := range []string{"cores", "sockets", "memory"} {
		vm.Settings[key] = or(attrs[key], vm.Settings[key])
	}
	vm.Settings["ha"] = strconv.FormatBool(toBool(or(attrs["ha"], vm.Settings["ha"])))
	destroy := func(devices []Fields, item Document) []Fields {
		return slices.DeleteFunc(devices, func(device Fields) bool { return item["_delete"] == "1" && item["id"] == device["id"] })
	}
	for _, nic := range nested(attrs["interfaces_attributes"]) {
		if vm.NICs = destroy(vm.NICs, nic); toS(nic["id"]) == "" {
			addOVirtNIC(vm, nic)
		}
	}
	for _, volume := range nested(attrs["volumes_attributes"]) {
		if vm.Disks = destroy(vm.Disks, volume); toS(volume["id"]) == "" {
			vm.Disks = append(vm.Disks, Fields{
				"id": vm.newID("disk"), "size": strconv.Itoa(toInt(volume["size_gb"])), "bootable": strconv.FormatBool(toBool(volume["bootable"])),
			})
		}
	}
	return nil
}

// readOVirt shows no NIC's id, and a disk's only if it is also its template's.
func readOVirt(vm *VM) Document {
	s := vm.Settings
	return Document{
		"name": s["name"], "cores": toInt(s["cores"]), "sockets": toInt(s["sockets"]), "memory": s["memory"], "ha": toBool(s["ha"]),
		"volumes_attributes": byPosition(vm.Disks, func(_ int, disk Fields) Document {
			volume := Document{"id": nil, "size_gb": toInt(disk["size"]), "bootable": disk["bootable"], "preallocate": "0"}
			if disk["template"] != "" {
				volume["id"] = disk["id"]
			}
			return volume
		}),
		"interfaces_attributes": byPosition(vm.NICs, func(_ int, nic Fields) Document {
			return Document{"mac": nic["mac"], "compute_attributes": Document{"name": nic["name"], "network": nic["network"], "interface": nic["interface"]}}
		}),
	}
}
