package fakeforeman

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
)

// This file has the compute resources that come with Foreman.

func createVSphere(vm *VM, attrs Document) error {
	maps.DeleteFunc(attrs, func(_ string, value any) bool { return value == "automatic" })
	vm.Settings = take(attrs, Document{
		"cpus": 1, "corespersocket": 1, "memory_mb": 2048, "cpuHotAddEnabled": false, "memoryHotAddEnabled": false,
		"guest_id": "otherGuest64", "firmware": "bios", "hardware_version": "vmx-19", "annotation": "", "image_id": "",
	})
	vm.Settings["cluster"] = path.Base(or(attrs["cluster"], "Compute-A"))
	vm.Settings["power_state"] = ifStarted(attrs, "poweredOn", "poweredOff")
	for i, volume := range items(attrs["volumes_attributes"]) {
		disk := take(volume, Document{"size_gb": 10, "datastore": "ds-1", "thin": true, "mode": "persistent", "controller_key": 1000})
		disk["id"], disk["name"] = vm.newID("6000C290"), fmt.Sprint("Hard disk ", i+1)
		vm.Disks = append(vm.Disks, disk)
	}
	for _, nic := range vm.hostNICs {
		network := or(nic["network"], "lab")
		id := cmp.Or(map[string]string{"lab": "network-21", "storage": "dvportgroup-77"}[network], network)
		vm.NICs = append(vm.NICs, Document{"mac": vm.newMAC(), "network": id, "type": or(nic["type"], "VirtualVmxnet3")})
	}
	return updateVSphere(vm, without(attrs, "volumes_attributes"))
}

func ifStarted(attrs Document, on, off string) string {
	if attrs["start"] == "1" {
		return on
	}
	return off
}

// updateVSphere takes the only settings that fog sends. It resizes the disks that
// the request names by id, and neither adds nor removes one.
func updateVSphere(vm *VM, attrs Document) error {
	volumes, err := updatedVolumes(attrs)
	next := maps.Clone(vm.Settings)
	assign(next, attrs, "name cpus corespersocket memory_mb cpuHotAddEnabled memoryHotAddEnabled")
	if cores := toInt(next["corespersocket"]); cores == 0 || toInt(next["cpus"])%cores != 0 {
		return errors.New("a specified parameter was not correct: numCoresPerSocket")
	}
	for _, volume := range volumes {
		if disk := withID(vm.Disks, volume["id"]); disk != nil {
			if toInt(or(volume["size_gb"], disk["size_gb"])) < toInt(disk["size_gb"]) {
				return errors.New("invalid operation for device: a disk cannot shrink")
			}
			assign(disk, volume, "size_gb")
		}
	}
	if err == nil {
		vm.Settings = next
	}
	return err
}

func readVSphere(vm *VM) Document {
	return deepMerge(without(readWithDevices(vm), "image_id"), Document{
		"mo_ref": fmt.Sprint("vm-", vm.ID), "datacenter": "Lab", "path": "/Datacenters/Lab/vm", "resource_pool": "Resources",
		"secure_boot": false, "boot_order": []string{"network", "disk"}, "extra_config": Document{"svga.present": "TRUE"},
		"scsi_controllers": []Document{{"type": "VirtualLsiLogicController", "key": 1000, "shared_bus": "noSharing"}},
	})
}

var libvirtCapacity = regexp.MustCompile(`^\d+G?$`)

func createLibvirt(vm *VM, attrs Document) error {
	kib := toInt(or(attrs["memory"], 2<<30)) >> 10
	vm.Settings = deepMerge(take(attrs, Document{"name": "", "cpus": 1, "autostart": false, "image_id": ""}), Document{
		"memory_size": kib, "max_memory_size": kib, "state": ifStarted(attrs, "running", "shutoff"),
		"cpu":     or(object(attrs["cpu"])["mode"], "host-passthrough"),
		"display": Document{"type": or(object(attrs["display"])["type"], "vnc"), "port": "5900"},
	})
	for i, volume := range items(attrs["volumes_attributes"]) {
		if !libvirtCapacity.MatchString(toS(volume["capacity"])) {
			return errors.New("please specify volume size")
		}
		disk := take(volume, Document{"capacity": 0, "allocation": 0, "pool_name": "default", "format_type": "raw"})
		disk["id"], disk["name"] = vm.newID("/pool/volume"), fmt.Sprint(attrs["name"], "-disk", i+1)
		vm.Disks = append(vm.Disks, disk)
	}
	for _, nic := range vm.hostNICs {
		vm.NICs = append(vm.NICs, take(nic, Document{"type": "network", "network": "default", "model": "virtio", "mac": vm.newMAC()}))
	}
	return nil
}

func readLibvirt(vm *VM) Document {
	return deepMerge(without(vm.Settings, "image_id"), Document{
		"memory": toInt(vm.Settings["memory_size"]) << 10, "boot_order": []string{"network", "hd"},
		"nics": vm.NICs, "volumes_attributes": byPosition(vm.Disks, asItIs),
		// These are fog's defaults, whatever the domain has.
		"cpu": Document{}, "arch": "x86_64", "domain_type": "kvm", "hugepages": false, "guest_agent": true, "persistent": true,
		"video": Document{"type": "virtio", "heads": 1}, "virtio_rng": Document{},
	})
}

func createOpenStack(vm *VM, attrs Document) error {
	vm.Settings = Document{"availability_zone": "nova", "key_name": "foreman", "state": "ACTIVE", "config_drive": ""}
	assign(vm.Settings, attrs, "name flavor_ref image_ref user_data availability_zone key_name")
	if toBool(attrs["config_drive"]) {
		vm.Settings["config_drive"] = "True"
	}
	return nil
}

// readOpenStack lacks what fog only writes.
func readOpenStack(vm *VM) Document {
	return deepMerge(without(vm.Settings, "flavor_ref image_ref user_data"), Document{
		"flavor": Document{"id": vm.Settings["flavor_ref"]}, "image": Document{"id": vm.Settings["image_ref"]},
		"volumes_attributes": Document{},
	})
}

func createOVirt(vm *VM, attrs Document) error {
	vm.Settings = Document{"name": attrs["name"], "cores": 1, "sockets": 1, "memory": "1073741824", "ha": false}
	attrs["interfaces_attributes"] = byPosition(vm.hostNICs, asItIs)
	return updateOVirt(vm, attrs)
}

// updateOVirt adds each item that has no id, and changes none that has one. Foreman
// shows no NIC's id, and a disk's only if it is also its template's.
func updateOVirt(vm *VM, attrs Document) error {
	assign(vm.Settings, attrs, "cores sockets memory ha")
	for _, nic := range items(attrs["interfaces_attributes"]) {
		if toS(nic["id"]) == "" {
			name, network := or(nic["name"], fmt.Sprint("nic", len(vm.NICs)+1)), or(nic["network"], "ovirtmgmt")
			vm.NICs = append(vm.NICs, Document{"mac": vm.newMAC(), "name": name, "network": "id-of-" + network})
		}
	}
	for _, volume := range items(attrs["volumes_attributes"]) {
		if toS(volume["id"]) == "" {
			vm.Disks = append(vm.Disks, Document{"id": nil, "size_gb": toInt(volume["size_gb"])})
		}
	}
	return nil
}

// readWithDevices shows the settings as they are, with the disks and NICs.
func readWithDevices(vm *VM) Document {
	return deepMerge(vm.Settings, Document{
		"volumes_attributes": byPosition(vm.Disks, asItIs), "interfaces_attributes": byPosition(vm.NICs, showNIC),
	})
}
