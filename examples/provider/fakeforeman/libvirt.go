package fakeforeman

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
)

var libvirtCapacity = regexp.MustCompile(`^\d+G?$`)

func createLibvirt(vm *VM, attrs Document, nics []Document) error {
	kib := strconv.Itoa(toInt(or(attrs["memory"], "2147483648")) >> 10)
	cpu, display := object(attrs["cpu"]), object(attrs["display"])
	vm.Settings = Fields{
		"name": toS(attrs["name"]), "vcpu": strconv.Itoa(toInt(or(attrs["cpus"], "1"))), "memory": kib, "currentMemory": kib,
		"cpu":      or(cpu["mode"], or(object(cpu["model"])["name"], "host-passthrough")),
		"graphics": or(display["type"], "vnc"), "passwd": toS(display["password"]),
		"image": toS(attrs["image_id"]), "autostart": strconv.FormatBool(toBool(attrs["autostart"])), "state": "shutoff",
	}
	if attrs["start"] == "1" {
		vm.Settings["state"] = "running"
	}
	for i, volume := range nested(attrs["volumes_attributes"]) {
		if !libvirtCapacity.MatchString(toS(volume["capacity"])) {
			return errors.New("please specify volume size")
		}
		vm.Disks = append(vm.Disks, Fields{
			"name": fmt.Sprintf("%s-disk%d", vm.Settings["name"], i+1), "size": strconv.Itoa(toInt(volume["capacity"])),
			"allocation": strconv.Itoa(toInt(volume["allocation"])), "pool": or(volume["pool_name"], "default"), "format": or(volume["format_type"], "raw"),
		})
	}
	for _, nic := range nics {
		vm.NICs = append(vm.NICs, Fields{"mac": vm.newMAC(), "network": or(nic["network"], "default"), "model": or(nic["model"], "virtio")})
	}
	return nil
}

func readLibvirt(vm *VM) Document {
	s := vm.Settings
	nics := []Document{}
	for _, nic := range vm.NICs {
		nics = append(nics, Document{"type": "network", "network": nic["network"], "model": nic["model"], "mac": nic["mac"]})
	}
	return Document{
		"name": s["name"], "uuid": fmt.Sprintf("00000000-0000-4000-8000-%012d", vm.ID), "cpus": toInt(s["vcpu"]),
		"memory": toInt(s["currentMemory"]) << 10, "memory_size": toInt(s["currentMemory"]), "max_memory_size": toInt(s["memory"]),
		"state": s["state"], "active": s["state"] == "running", "autostart": toBool(s["autostart"]), "os_type": "hvm",
		"display": Document{"type": s["graphics"], "port": "5900", "listen": "127.0.0.1"}, "boot_order": []string{"network", "hd"}, "nics": nics,
		// These are fog's defaults, whatever the domain has.
		"cpu": Document{}, "arch": "x86_64", "domain_type": "kvm", "hugepages": false, "guest_agent": true, "persistent": true,
		"video": Document{"type": "virtio", "heads": 1}, "virtio_rng": Document{},
		"volumes_attributes": byPosition(vm.Disks, func(_ int, disk Fields) Document {
			path := "/pools/" + disk["pool"] + "/" + disk["name"]
			return Document{
				"name": disk["name"], "capacity": toInt(disk["size"]), "allocation": toInt(disk["allocation"]), "pool_name": disk["pool"],
				"format_type": disk["format"], "id": path, "key": path, "path": path, "persistent": true, "owner": nil, "group": nil,
			}
		}),
	}
}
