package fakeforeman

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

func createPlain(vm *VM, attrs Document) error { return updatePlain(vm, without(attrs, "name")) }

// updatePlain takes a request as the whole new document, so a key that it lacks is
// removed or goes back to its default.
func updatePlain(vm *VM, attrs Document) error {
	next := deepMerge(Document{
		"cpus": 1.0, "corespersocket": 1.0, "memory_mb": 1024.0, "cpuHotAddEnabled": true, "firmware": "bios",
		"cluster": "Compute-A", "guest_id": "otherGuest64", "hardware_version": "vmx-19", "power_state": "poweredOn",
		"boot_order": []any{"network", "disk"}, "extra_config": Document{"svga.present": "TRUE"},
	}, without(attrs, "start")) // That acts on create, and is never read back.
	next["uuid"] = fmt.Sprintf("42000000-0000-4000-8000-%012d", vm.ID)
	next["memory_mb"] = math.Ceil(float64(toInt(next["memory_mb"]))/4) * 4
	next["volumes_attributes"] = plainVolumes(vm, attrs["volumes_attributes"])
	assign(next, vm.Settings, "firmware") // A change is accepted and ignored.
	if _, isSent := attrs["password"]; !isSent {
		assign(next, vm.Settings, "password")
	}
	nics, _ := next["interfaces"].([]any)
	for _, item := range nics {
		if nic := object(item); nic != nil && nic["mac"] == nil {
			vm.lastDevice++
			nic["mac"] = fmt.Sprintf("00:50:56:00:00:%02x", byte(vm.lastDevice))
		}
	}
	vm.Settings = next
	return nil
}

// plainVolumes takes an array or {"0": …}. It changes an existing disk only if the request carries its id.
func plainVolumes(vm *VM, request any) Document {
	volumes := deepMerge(nil, object(request))
	array, _ := request.([]any)
	for i, volume := range array {
		volumes[toS(i)] = volume
	}
	for _, index := range slices.Sorted(maps.Keys(volumes)) {
		volume := deepMerge(Document{"datastore": "ds-fast-01", "thin": true}, object(volumes[index]))
		volume["size_gb"] = float64(toInt(volume["size_gb"]))
		if existing := object(object(vm.Settings["volumes_attributes"])[index]); existing == nil {
			vm.lastDevice++
			volume["id"] = fmt.Sprint("disk-", vm.lastDevice)
		} else if volume["id"] != existing["id"] {
			volume = existing
		}
		volumes[index] = volume
	}
	return volumes
}

// readPlain masks the password, lists the NICs backwards by name, and makes strings of all numbers.
func readPlain(vm *VM) Document {
	shown := object(numbersAsStrings(vm.Settings))
	if _, ok := shown["password"]; ok {
		shown["password"] = "********"
	}
	nics, _ := shown["interfaces"].([]any)
	slices.SortStableFunc(nics, func(a, b any) int { return strings.Compare(toS(object(b)["name"]), toS(object(a)["name"])) })
	return shown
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
