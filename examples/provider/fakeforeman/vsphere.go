package fakeforeman

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"strconv"
	"strings"
)

var vsphereNetworks = map[string]string{"lab": "network-21", "storage": "dvportgroup-77"}

func createVSphere(vm *VM, attrs Document, nics []Document) error {
	vm.Settings = Fields{
		"numCPUs": "1", "numCoresPerSocket": "1", "memoryMB": "2048", "cpuHotAddEnabled": "false", "memoryHotAddEnabled": "false",
		"guestId":    or(attrs["guest_id"], "otherGuest64"),
		"cluster":    path.Base(or(attrs["cluster"], "Compute-A")),
		"firmware":   strings.Replace(or(attrs["firmware"], "automatic"), "automatic", "bios", 1),
		"version":    strings.Replace(or(attrs["hardware_version"], "Default"), "Default", "vmx-19", 1),
		"annotation": toS(attrs["annotation"]),
		"image":      toS(attrs["image_id"]),
		"powerState": "poweredOff",
	}
	if attrs["start"] == "1" {
		vm.Settings["powerState"] = "poweredOn"
	}
	for _, volume := range nested(attrs["volumes_attributes"]) {
		vm.Disks = append(vm.Disks, Fields{
			"id": vm.newID("6000C290"), "size": strconv.Itoa(toInt(or(volume["size_gb"], "10"))),
			"datastore": or(volume["datastore"], "ds-1"), "thin": strconv.FormatBool(toBool(or(volume["thin"], "1"))),
		})
	}
	for _, nic := range nics {
		network := or(nic["network"], "lab")
		vm.NICs = append(vm.NICs, Fields{"mac": vm.newMAC(), "network": cmp.Or(vsphereNetworks[network], network), "type": or(nic["type"], "VirtualVmxnet3")})
	}
	return reconfigure(vm, attrs)
}

// reconfigure takes the only settings that fog sends in an update.
func reconfigure(vm *VM, attrs Document) error {
	next := maps.Clone(vm.Settings)
	next["name"] = or(attrs["name"], next["name"])
	for key, setting := range map[string]string{"cpus": "numCPUs", "corespersocket": "numCoresPerSocket", "memory_mb": "memoryMB"} {
		next[setting] = strconv.Itoa(toInt(or(attrs[key], next[setting])))
	}
	for _, key := range []string{"cpuHotAddEnabled", "memoryHotAddEnabled"} {
		next[key] = strconv.FormatBool(toBool(or(attrs[key], next[key])))
	}
	if cores := toInt(next["numCoresPerSocket"]); cores == 0 || toInt(next["numCPUs"])%cores != 0 {
		return errors.New("a specified parameter was not correct: numCoresPerSocket")
	}
	vm.Settings = next
	return nil
}

// updateVSphere resizes the disks that the request names by id, and neither adds nor removes one.
func updateVSphere(vm *VM, attrs Document) error {
	volumes, err := values(attrs["volumes_attributes"])
	if err != nil {
		return err
	}
	sizes := map[string]int{}
	for _, disk := range vm.Disks {
		sizes[disk["id"]] = toInt(disk["size"])
		for _, volume := range volumes {
			if volume["id"] == disk["id"] {
				sizes[disk["id"]] = toInt(or(volume["size_gb"], disk["size"]))
			}
		}
		if sizes[disk["id"]] < toInt(disk["size"]) {
			return errors.New("invalid operation for device: a disk cannot shrink")
		}
	}
	if err := reconfigure(vm, attrs); err != nil {
		return err
	}
	for _, disk := range vm.Disks {
		disk["size"] = strconv.Itoa(sizes[disk["id"]])
	}
	return nil
}

func readVSphere(vm *VM) Document {
	s := vm.Settings
	return Document{
		"name": s["name"], "cpus": toInt(s["numCPUs"]), "corespersocket": toInt(s["numCoresPerSocket"]), "memory_mb": toInt(s["memoryMB"]),
		"cpuHotAddEnabled": toBool(s["cpuHotAddEnabled"]), "memoryHotAddEnabled": toBool(s["memoryHotAddEnabled"]),
		"guest_id": s["guestId"], "cluster": s["cluster"], "firmware": s["firmware"], "hardware_version": s["version"],
		"annotation": s["annotation"], "power_state": s["powerState"], "mo_ref": "vm-" + strconv.Itoa(vm.ID),
		"datacenter": "Lab", "path": "/Datacenters/Lab/vm", "resource_pool": "Resources", "secure_boot": false,
		"boot_order": []string{"network", "disk"}, "extra_config": Document{"svga.present": "TRUE"},
		"scsi_controllers": []Document{{"type": "VirtualLsiLogicController", "key": 1000, "shared_bus": "noSharing", "unit_number": 7}},
		"nvme_controllers": []Document{},
		"volumes_attributes": byPosition(vm.Disks, func(i int, disk Fields) Document {
			return Document{
				"id": disk["id"], "name": "Hard disk " + strconv.Itoa(i+1), "size_gb": toInt(disk["size"]), "size": toInt(disk["size"]) << 20,
				"datastore": disk["datastore"], "thin": toBool(disk["thin"]), "eager_zero": nil, "mode": "persistent",
				"key": 2000 + i, "unit_number": i, "controller_key": 1000,
			}
		}),
		"interfaces_attributes": byPosition(vm.NICs, func(_ int, nic Fields) Document {
			return Document{"mac": nic["mac"], "compute_attributes": Document{"network": nic["network"], "type": nic["type"]}}
		}),
	}
}
