package fakeforeman

import (
	"fmt"
	"strconv"
	"strings"
)

// Fields are settings as a hypervisor holds them.
type Fields map[string]string

// VM is a machine as its hypervisor holds it. The names of its settings are the
// hypervisor's, and sizes of disks are in GiB.
type VM struct {
	ID          int
	Settings    Fields
	Disks, NICs []Fields

	hostNICs   []Document // Foreman's own record of the NICs, on Proxmox.
	document   Document   // All that a VM on Plain holds.
	lastDevice int
}

// Facts returns all that the VM holds, under keys such as "numCPUs",
// "disk0.size" and "nic0.mac". The key "vm" tells one VM from another.
func (vm *VM) Facts() Fields {
	facts := Fields{"vm": strconv.Itoa(vm.ID)}
	add := func(prefix string, fields Fields) {
		for key, value := range fields {
			if value != "" {
				facts[prefix+key] = value
			}
		}
	}
	add("", vm.Settings)
	for i, disk := range vm.Disks {
		add(fmt.Sprintf("disk%d.", i), disk)
	}
	for i, nic := range vm.NICs {
		add(fmt.Sprintf("nic%d.", i), nic)
	}
	return facts
}

// Set changes one of the [VM.Facts]. A disk or NIC that it names must exist.
func (vm *VM) Set(key, value string) {
	fields := vm.Settings
	if device, field, ok := strings.Cut(key, "."); ok {
		if position, isDisk := strings.CutPrefix(device, "disk"); isDisk {
			fields, key = vm.Disks[toInt(position)], field
		} else {
			fields, key = vm.NICs[toInt(strings.TrimPrefix(device, "nic"))], field
		}
	}
	fields[key] = value
}

func (vm *VM) newID(prefix string) string {
	vm.lastDevice++
	return fmt.Sprintf("%s-%d-%d", prefix, vm.ID, vm.lastDevice)
}

func (vm *VM) newMAC() string {
	vm.lastDevice++
	return fmt.Sprintf("52:54:00:%02X:%02X:%02X", vm.ID/256%256, vm.ID%256, vm.lastDevice%256)
}

// byPosition returns devices as Foreman lists them: {"0": …, "1": …}.
func byPosition(devices []Fields, show func(i int, device Fields) Document) Document {
	listed := Document{}
	for i, device := range devices {
		listed[strconv.Itoa(i)] = show(i, device)
	}
	return listed
}
