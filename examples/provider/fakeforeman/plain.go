package fakeforeman

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

func createPlain(vm *VM, attrs Document, _ []Document) error {
	delete(attrs, "name")
	return updatePlain(vm, attrs)
}

// updatePlain takes a request as the whole new document, so a key that it lacks is
// removed or goes back to its default.
func updatePlain(vm *VM, attrs Document) error {
	old := vm.document
	next := Document{
		"cpus": 1.0, "corespersocket": 1.0, "memory_mb": 1024.0,
		"cpuHotAddEnabled": true, "firmware": "bios", "cluster": "Compute-A",
		"guest_id": "otherGuest64", "hardware_version": "vmx-19", "power_state": "poweredOn",
		"boot_order": []any{"network", "disk"},
	}
	maps.Copy(next, attrs)
	next["extra_config"] = deepMerge(Document{"svga.present": "TRUE"}, object(attrs["extra_config"]))
	next["uuid"] = fmt.Sprintf("42000000-0000-4000-8000-%012d", vm.ID)
	next["memory_mb"] = math.Ceil(toFloat(next["memory_mb"])/4) * 4
	next["volumes_attributes"] = plainVolumes(vm, indexed(attrs["volumes_attributes"]))
	delete(next, "start") // It acts on create, and is never read back.
	if firmware, ok := old["firmware"]; ok {
		next["firmware"] = firmware // A change is accepted and ignored.
	}
	if _, isSent := attrs["password"]; !isSent && old["password"] != nil {
		next["password"] = old["password"]
	}
	nics, _ := attrs["interfaces"].([]any)
	for _, item := range nics {
		if nic := object(item); nic != nil && nic["mac"] == nil {
			vm.lastDevice++
			nic["mac"] = fmt.Sprintf("00:50:56:00:%02x:%02x", vm.lastDevice/256%256, vm.lastDevice%256)
		}
	}
	vm.document = next
	return nil
}

// plainVolumes changes an existing disk only if the request carries its id.
func plainVolumes(vm *VM, request Document) Document {
	volumes := Document{}
	for _, index := range slices.Sorted(maps.Keys(request)) {
		sent, existing := object(request[index]), object(object(vm.document["volumes_attributes"])[index])
		if existing != nil && sent["id"] != existing["id"] {
			volumes[index] = existing
			continue
		}
		volume := deepMerge(Document{"datastore": "ds-fast-01", "thin": true}, sent)
		if existing == nil {
			vm.lastDevice++
			volume["id"] = fmt.Sprintf("disk-%d", vm.lastDevice)
		}
		volume["size_gb"] = math.Trunc(toFloat(volume["size_gb"]))
		volumes[index] = volume
	}
	return volumes
}

// readPlain masks the password, lists the NICs backwards by name, and makes strings of all numbers.
func readPlain(vm *VM) Document {
	shown := numbersAsStrings(vm.document).(Document)
	if _, ok := shown["password"]; ok {
		shown["password"] = "********"
	}
	nics, _ := shown["interfaces"].([]any)
	slices.SortStableFunc(nics, func(a, b any) int { return strings.Compare(toS(object(b)["name"]), toS(object(a)["name"])) })
	return shown
}

// indexed takes a list as an array or as {"0": …}, and returns the latter.
func indexed(value any) Document {
	items, ok := value.([]any)
	if !ok {
		return object(value)
	}
	document := Document{}
	for i, item := range items {
		document[strconv.Itoa(i)] = item
	}
	return document
}

// numbersAsStrings returns a deep copy.
func numbersAsStrings(value any) any {
	switch value := value.(type) {
	case float64:
		return toS(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = numbersAsStrings(item)
		}
		return items
	case Document:
		members := Document{}
		for key, member := range value {
			members[key] = numbersAsStrings(member)
		}
		return members
	}
	return value
}
