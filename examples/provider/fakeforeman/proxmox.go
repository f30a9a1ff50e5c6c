package fakeforeman

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// proxmoxShown are the keys of a guest's config that fog knows. No other is read back.
var proxmoxShown = strings.Fields(`description ostype smbios1 bios numa kvm vcpus cores bootdisk onboot boot agent scsihw sockets
	memory shares balloon name cpu cpulimit cpuunits keyboard vga template arch nameserver searchdomain startup lock
	ciuser cipassword cicustom citype sshkeys`)

var proxmoxNumbers = strings.Fields("numa kvm vcpus cores onboot sockets shares balloon cpuunits template")

var proxmoxFlags = map[string]string{"aes": "aes", "pcid": "pcid", "spectre": "spec-ctrl", "ssbd": "ssbd", "md_clear": "md-clear"}

func createProxmox(vm *VM, attrs Document, nics []Document) error {
	if toS(attrs["node_id"]) == "" {
		return errors.New("no such node")
	}
	vm.Settings = Fields{"node": toS(attrs["node_id"]), "vmid": strconv.Itoa(cmp.Or(toInt(attrs["vmid"]), 100+vm.ID)), "name": toS(attrs["name"])}
	for i, nic := range nics {
		saveProxmoxNIC(vm, deepMerge(Document{"id": "net" + strconv.Itoa(i), "model": "virtio", "bridge": "vmbr0"}, nic))
	}
	attrs["interfaces_attributes"] = nil
	return updateProxmox(vm, attrs)
}

func updateProxmox(vm *VM, attrs Document) error {
	if node := toS(attrs["node_id"]); node != vm.Settings["node"] {
		if node == "" {
			return errors.New("parameter verification failed: target is missing")
		}
		vm.Settings["node"] = node // and nothing else is applied
		return nil
	}
	volumes, volumesErr := values(attrs["volumes_attributes"])
	nics, nicsErr := values(attrs["interfaces_attributes"])
	if err := errors.Join(volumesErr, nicsErr); err != nil {
		return err
	}
	for _, volume := range volumes {
		if err := saveProxmoxVolume(vm, volume); err != nil {
			return err
		}
	}
	for _, nic := range nics {
		saveProxmoxNIC(vm, nic)
	}
	configureProxmox(vm, object(attrs["config_attributes"]))
	vm.Settings["pool"] = or(attrs["pool"], vm.Settings["pool"])
	return nil
}

// configureProxmox drops empty values, and hands Proxmox the keys that the plugin does not know.
func configureProxmox(vm *VM, config Document) {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(config)) {
		switch value := toS(config[key]); {
		case value == "" || key == "cpu_type":
		case proxmoxFlags[key] != "":
			if value == "+1" || value == "-1" {
				flags = append(flags, value[:1]+proxmoxFlags[key])
			}
		case key == "delete":
			for name := range strings.SplitSeq(value, ",") {
				deleteProxmoxKey(vm, name)
			}
		case key == "balloon" && toInt(value)>>20 > 0:
			vm.Settings[key] = strconv.Itoa(toInt(value) >> 20)
		default:
			vm.Settings[key] = value
		}
	}
	if model := toS(config["cpu_type"]); model != "" {
		vm.Settings["cpu"] = strings.TrimSuffix("cputype="+model+",flags="+strings.Join(flags, ";"), ",flags=")
	}
}

func deleteProxmoxKey(vm *VM, key string) {
	delete(vm.Settings, key)
	vm.NICs = slices.DeleteFunc(vm.NICs, hasID(key))
	if at := slices.IndexFunc(vm.Disks, hasID(key)); at >= 0 {
		vm.Settings[vm.newID("unused")] = vm.Disks[at]["volid"]
		vm.Disks = slices.Delete(vm.Disks, at, at+1)
	}
}

func readProxmox(vm *VM) Document {
	config := Document{}
	for key, value := range vm.Settings {
		switch {
		case key == "cipassword":
			config[key] = "**********"
		case slices.Contains(proxmoxNumbers, key):
			config[key] = toInt(value)
		case slices.Contains(proxmoxShown, key):
			config[key] = value
		}
	}
	return Document{
		"vmid": toInt(vm.Settings["vmid"]), "node_id": vm.Settings["node"], "type": "qemu", "config_attributes": config,
		"volumes_attributes": byPosition(vm.Disks, readProxmoxVolume), "interfaces_attributes": byPosition(vm.NICs, readProxmoxNIC),
	}
}
