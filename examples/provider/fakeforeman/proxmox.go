package fakeforeman

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// proxmoxShown are the keys of a guest's config that fog knows. No other is read back.
var proxmoxShown = strings.Fields(`description ostype smbios1 bios numa kvm vcpus cores bootdisk onboot boot agent scsihw sockets
	memory shares balloon name cpu cpulimit cpuunits keyboard vga template arch nameserver searchdomain startup lock
	ciuser cipassword cicustom citype sshkeys hostname swap`)

var proxmoxNumbers = strings.Fields("numa kvm vcpus cores onboot sockets shares balloon cpuunits template")

var proxmoxFlags = map[string]string{"aes": "aes", "pcid": "pcid", "spectre": "spec-ctrl", "ssbd": "ssbd", "md_clear": "md-clear"}

// newVolume matches a drive that asks Proxmox to allocate it, such as "tank:8".
var newVolume = regexp.MustCompile(`^([\w-]+):\d+(,|$)`)

func (vm *VM) isContainer() bool { return vm.Settings["type"] == "lxc" }

func createProxmox(vm *VM, attrs Document, nics []Document) error {
	if toS(attrs["node_id"]) == "" {
		return errors.New("no such node")
	}
	vm.Settings = Fields{
		"node": toS(attrs["node_id"]), "vmid": strconv.Itoa(cmp.Or(toInt(attrs["vmid"]), 100+vm.ID)),
		"type": or(attrs["type"], "qemu"), "pool": toS(attrs["pool"]),
	}
	for i, nic := range nics {
		vm.hostNICs = append(vm.hostNICs, deepMerge(Document{"id": "net" + strconv.Itoa(i), "bridge": "vmbr0", "mac": vm.newMAC()}, nic))
	}
	for _, volume := range nested(attrs["volumes_attributes"]) {
		createProxmoxVolume(vm, volume)
	}
	configureProxmox(vm, attrs, vm.Settings["type"])
	return nil
}

func updateProxmox(vm *VM, attrs Document) error {
	config := object(attrs["config_attributes"])
	if attrs["type"] == "qemu" && toS(config["ostype"]) == "" {
		return errors.New("operating system family is not consistent with the ostype")
	}
	if node := toS(attrs["node_id"]); node != vm.Settings["node"] {
		if node == "" {
			return errors.New("parameter verification failed: target is missing")
		}
		vm.Settings["node"] = node // Nothing else is applied.
		return nil
	}
	volumes, err := values(attrs["volumes_attributes"])
	for _, volume := range volumes {
		err = cmp.Or(err, saveProxmoxVolume(vm, volume))
	}
	if err != nil {
		return err
	}
	if len(object(attrs["efidisk_attributes"])) == 0 {
		deleteProxmoxKey(vm, "efidisk0")
	}
	// The plugin takes the kind of guest from the request, and guesses where that has none.
	kind := or(attrs["type"], "qemu")
	if _, hasArch := config["arch"]; hasArch && attrs["type"] == nil {
		kind = "lxc"
	}
	configureProxmox(vm, attrs, kind)
	vm.Settings["pool"] = or(attrs["pool"], vm.Settings["pool"])
	return nil
}

// configureProxmox drops empty values, and hands Proxmox the keys that the plugin does not know.
func configureProxmox(vm *VM, attrs Document, kind string) {
	config := object(attrs["config_attributes"])
	writeHostNICs(vm, kind)
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(config)) {
		switch value := toS(config[key]); {
		case value == "" || key == "cpu_type" || key == "is_secure_boot":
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
		case key == "tpmstate0" || key == "efidisk0":
			vm.Settings[key] = allocate(vm, value)
		default:
			vm.Settings[key] = value
		}
	}
	if model := toS(config["cpu_type"]); model != "" {
		vm.Settings["cpu"] = strings.TrimSuffix("cputype="+model+",flags="+strings.Join(flags, ";"), ",flags=")
	}
	if disk := object(attrs["efidisk_attributes"]); len(disk) > 0 {
		keys := or(disk["pre_enrolled_keys"], "0")
		if _, hasBIOS := config["bios"]; hasBIOS {
			keys = oneOrZero(toBool(config["is_secure_boot"]))
		}
		vm.Settings["efidisk0"] = allocate(vm, fmt.Sprintf("%s,efitype=%s,pre-enrolled-keys=%s", disk["volid"], or(disk["efitype"], "4m"), keys))
	}
}

func oneOrZero(isOn bool) string {
	if isOn {
		return "1"
	}
	return "0"
}

// allocate gives a drive a blank volume, if it asks for one.
func allocate(vm *VM, drive string) string {
	if match := newVolume.FindStringSubmatch(drive); match != nil {
		return vm.newID(match[1]+":vm") + match[2] + drive[len(match[0]):]
	}
	return drive
}

func deleteProxmoxKey(vm *VM, key string) {
	delete(vm.Settings, key)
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
		case key == "efidisk0":
			config["efidisk"] = readEFIDisk(value)
		case slices.Contains(proxmoxNumbers, key):
			config[key] = toInt(value)
		case slices.Contains(proxmoxShown, key):
			config[key] = value
		}
	}
	return Document{
		"vmid": toInt(vm.Settings["vmid"]), "node_id": vm.Settings["node"], "type": vm.Settings["type"], "config_attributes": config,
		"volumes_attributes": byPosition(vm.Disks, readProxmoxVolume), "interfaces_attributes": byPosition(vm.NICs, readProxmoxNIC),
	}
}

func readEFIDisk(drive string) Document {
	parts := strings.Split(drive, ",")
	storage, _, _ := strings.Cut(parts[0], ":")
	disk := Document{"id": 0, "volid": parts[0], "storage": storage, "size": "4M", "efitype": nil, "pre_enrolled_keys": nil}
	for _, part := range parts[1:] {
		key, value, _ := strings.Cut(part, "=")
		disk[strings.ReplaceAll(key, "-", "_")] = value
	}
	return disk
}
