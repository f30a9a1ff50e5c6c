package fakeforeman

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// These are the keys of a guest's config that fog knows. No other is read back.
const (
	proxmoxNumbers = "numa kvm vcpus cores onboot sockets shares balloon cpuunits template"
	proxmoxTexts   = `description ostype smbios1 bios bootdisk boot agent scsihw memory name cpu cpulimit keyboard vga arch
		nameserver searchdomain startup lock ciuser cicustom citype sshkeys hostname swap`
)

// errNotImitated keeps a test from passing on a request whose effect is unknown.
var errNotImitated = errors.New("the imitation has no CDs or migrations, and neither moves nor destroys a disk")

func createProxmox(vm *VM, attrs Document) error {
	if toS(attrs["node_id"]) == "" {
		return errors.New("no such node")
	}
	vm.Settings = Document{"node_id": attrs["node_id"], "vmid": 100 + vm.ID, "type": or(attrs["type"], "qemu")}
	for i, nic := range vm.hostNICs {
		vm.hostNICs[i] = deepMerge(Document{"id": fmt.Sprint("net", i), "bridge": "vmbr0", "mac": vm.newMAC()}, nic)
	}
	for _, volume := range items(attrs["volumes_attributes"]) {
		if volume["cdrom"] != nil {
			return errNotImitated
		}
		disk := without(volume, "controller device storage_type _delete") // Only a create passes every option on.
		disk["id"], disk["volid"] = or(volume["id"], slotOf(volume)), vm.newVolume(volume)
		disk["size"], disk["backup"] = toInt(volume["size"]), oneOrZero(or(volume["backup"], 1))
		vm.Disks = attach(vm.Disks, disk)
	}
	vm.configure(attrs)
	return nil
}

func updateProxmox(vm *VM, attrs Document) error {
	switch node := toS(attrs["node_id"]); {
	case attrs["type"] == "qemu" && toS(object(attrs["config_attributes"])["ostype"]) == "":
		return errors.New("operating system family is not consistent with the ostype")
	case node == "":
		return errors.New("parameter verification failed: target is missing")
	case node != vm.Settings["node_id"]:
		return errNotImitated
	}
	volumes, err := updatedVolumes(attrs)
	for _, volume := range volumes {
		err = cmp.Or(err, vm.saveVolume(volume))
	}
	if err != nil {
		return err
	}
	delete(vm.Settings, "efidisk0") // It is detached, unless the request names it.
	vm.configure(attrs)
	return nil
}

// configure drops empty values, and hands Proxmox the keys that the plugin does not know.
func (vm *VM) configure(attrs Document) {
	config := object(attrs["config_attributes"])
	// The plugin takes the kind of guest from the request, and guesses where that has none.
	vm.writeNICs(attrs["type"] == "lxc" || attrs["type"] == nil && config["arch"] != nil)
	flags := ""
	for _, key := range slices.Sorted(maps.Keys(config)) {
		switch value := toS(config[key]); {
		case value == "" || key == "cpu_type" || key == "is_secure_boot":
		case key == "aes":
			flags = Fields{"+1": ",flags=+aes", "-1": ",flags=-aes"}[value]
		case key == "delete":
			for name := range strings.SplitSeq(value, ",") {
				delete(vm.Settings, name)
				vm.Disks = detach(vm.Disks, name)
			}
		default:
			vm.Settings[key] = value
		}
	}
	if model := toS(config["cpu_type"]); model != "" {
		vm.Settings["cpu"] = "cputype=" + model + flags
	}
	if sent := object(attrs["efidisk_attributes"]); len(sent) > 0 {
		disk := take(sent, Document{"volid": "", "efitype": "4m", "pre_enrolled_keys": "0"})
		if config["bios"] != nil {
			disk["pre_enrolled_keys"] = oneOrZero(config["is_secure_boot"])
		}
		disk["volid"], vm.Settings["efidisk0"] = vm.allocate(disk["volid"]), disk
	}
	if config["tpmstate0"] != nil {
		vm.Settings["tpmstate0"] = vm.allocate(config["tpmstate0"])
	}
}

func oneOrZero(value any) string { return map[bool]string{true: "1", false: "0"}[toBool(value)] }

var allocation = regexp.MustCompile(`^([\w-]+):\d+\b`)

// allocate gives a drive a blank volume if it asks for one, as "tank:8" does.
func (vm *VM) allocate(drive any) string {
	return allocation.ReplaceAllString(toS(drive), vm.newID("${1}:vm"))
}

func withID(devices []Document, id any) Document {
	for _, device := range devices {
		if device["id"] == id {
			return device
		}
	}
	return nil
}

func detach(devices []Document, id any) []Document {
	return slices.DeleteFunc(devices, func(device Document) bool { return device["id"] == id })
}

// attach puts a device in its slot, in place of any that is there.
func attach(devices []Document, device Document) []Document {
	devices = append(detach(devices, device["id"]), device)
	slices.SortFunc(devices, func(a, b Document) int { return strings.Compare(toS(a["id"]), toS(b["id"])) })
	return devices
}

func slotOf(volume Document) string { return toS(volume["controller"]) + toS(volume["device"]) }

func (vm *VM) newVolume(volume Document) string { return vm.newID(toS(volume["storage"]) + ":vm") }

// saveVolume makes one change at most to a disk that it knows by id and volid. It takes any other for a new one.
func (vm *VM) saveVolume(volume Document) error {
	storage, size, disk := toS(volume["storage"]), toInt(volume["size"]), withID(vm.Disks, volume["id"])
	switch growth := size - toInt(shownSize(disk)); {
	case volume["cdrom"] != nil, toBool(volume["_delete"]):
		return errNotImitated
	case disk == nil || toS(volume["volid"]) == "":
		if volume["device"] == nil || storage == "" || size == 0 {
			return errors.New("parameter verification failed: invalid drive")
		}
		return vm.attachAnew(Document{"id": slotOf(volume), "volid": vm.newVolume(volume), "storage": storage, "size": size}, volume)
	case growth < 0:
		return errors.New("unable to shrink the disk: Proxmox allows only increasing size")
	case growth > 0:
		disk["size"] = toInt(disk["size"]) + growth
	case storage != "" && storage != disk["storage"]:
		return errNotImitated
	default:
		return vm.attachAnew(take(disk, Document{"id": "", "volid": "", "storage": "", "size": 0}), volume)
	}
	return nil
}

// attachAnew gives a disk the only options that an update passes on.
func (vm *VM) attachAnew(disk, volume Document) error {
	switch {
	case vm.Settings["type"] != "lxc":
		disk["cache"], disk["backup"] = toS(volume["cache"]), or(volume["backup"], 1)
	case disk["id"] == "rootfs":
	case toS(volume["mp"]) == "":
		return errors.New("parameter verification failed: mp is missing")
	default:
		disk["mp"], disk["backup"] = toS(volume["mp"]), or(volume["backup"], 1)
	}
	vm.Disks = attach(vm.Disks, disk)
	return nil
}

// writeNICs writes each NIC anew from Foreman's own record, and not from the
// request. A container that passes for a VM gets neither its MAC nor DHCP.
func (vm *VM) writeNICs(asContainer bool) {
	for _, record := range vm.hostNICs {
		nic := Document{}
		assign(nic, record, "id mac model name bridge tag rate queues firewall link_down")
		if asContainer != (vm.Settings["type"] == "lxc") {
			nic["mac"] = vm.newMAC()
		} else if asContainer && toBool(record["dhcp"]) {
			nic["ip"] = "dhcp"
		}
		vm.NICs = attach(vm.NICs, nic)
	}
}

func readProxmox(vm *VM) Document {
	config := Document{}
	for key, value := range vm.Settings {
		switch {
		case key == "cipassword":
			config[key] = "**********"
		case key == "efidisk0":
			config["efidisk"] = value
		case oneOf(key, proxmoxNumbers):
			config[key] = toInt(value)
		case oneOf(key, proxmoxTexts):
			config[key] = value
		}
	}
	shown := Document{
		"config_attributes":     config,
		"volumes_attributes":    byPosition(vm.Disks, showProxmoxVolume),
		"interfaces_attributes": byPosition(vm.NICs, showProxmoxNIC),
	}
	assign(shown, vm.Settings, "vmid node_id type")
	return shown
}

// fogReads returns as much of an option's value as fog reads. It stops at a dash.
var fogReads = regexp.MustCompile(`^[\w/.:]*`).FindString

// shownSize is a number of GiB, unless Proxmox has a larger suffix for it.
func shownSize(disk Document) string {
	if gib := toInt(disk["size"]); gib%1024 == 0 {
		return toS(gib/1024) + "T"
	}
	return toS(disk["size"])
}

func showProxmoxVolume(disk Document) Document {
	volume := Document{"_delete": "0", "id": disk["id"], "volid": disk["volid"], "storage": disk["storage"], "size": shownSize(disk)}
	for key := range strings.FieldsSeq("cache replicate format shared snapshot backup aio mp") {
		if volume[key] = nil; toS(disk[key]) != "" {
			volume[key] = fogReads(toS(disk[key]))
		}
	}
	return volume
}

func showProxmoxNIC(nic Document) Document {
	for key, value := range nic {
		nic[key] = fogReads(toS(value))
	}
	nic["dhcp"], nic["dhcp6"] = oneOrZero(nic["ip"] == "dhcp"), "0"
	return showNIC(nic)
}
