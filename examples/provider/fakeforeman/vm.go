package fakeforeman

import (
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
)

func defaults() Document {
	return Document{
		"cpus": 1.0, "corespersocket": 1.0, "memory_mb": 1024.0,
		"cpuHotAddEnabled": true, "firmware": "bios", "cluster": "Compute-A",
		"guest_id": "otherGuest64", "hardware_version": "vmx-19", "power_state": "poweredOn",
		"boot_order":   []any{"network", "disk"},
		"extra_config": Document{"svga.present": "TRUE"},
	}
}

// settle returns the VM that a request makes of an old one.
func (s *Server) settle(old, request Document) Document {
	vm := defaults()
	extra := vm["extra_config"].(Document)
	maps.Copy(vm, request)
	maps.Copy(extra, object(request["extra_config"]))
	vm["extra_config"] = extra

	delete(vm, "start") // It acts on create, and is never read back.
	keep := func(key string) {
		if value, ok := old[key]; ok {
			vm[key] = value
		}
	}
	keep("uuid")
	keep("firmware") // A change is accepted and ignored.
	if _, sent := request["password"]; !sent {
		keep("password")
	}
	vm["memory_mb"] = math.Ceil(number(vm["memory_mb"])/4) * 4

	vm["volumes_attributes"] = s.settleVolumes(object(old["volumes_attributes"]), indexed(request["volumes_attributes"]))
	nics, _ := request["interfaces"].([]any)
	for _, item := range nics {
		if nic := object(item); nic != nil && nic["mac"] == nil {
			s.serial++
			nic["mac"] = fmt.Sprintf("00:50:56:00:%02x:%02x", s.serial/256%256, s.serial%256)
		}
	}
	return vm
}

// settleVolumes changes an existing disk only if the request carries its id.
func (s *Server) settleVolumes(old, request Document) Document {
	volumes := Document{}
	for index, item := range request {
		sent, existing := object(item), object(old[index])
		if existing != nil && sent["id"] != existing["id"] {
			volumes[index] = existing
			continue
		}
		volume := Document{"datastore": "ds-fast-01", "thin": true}
		maps.Copy(volume, sent)
		if existing == nil {
			s.serial++
			volume["id"] = fmt.Sprintf("disk-%d", s.serial)
		}
		volume["size_gb"] = math.Trunc(number(volume["size_gb"]))
		volumes[index] = volume
	}
	return volumes
}

func object(value any) Document {
	document, _ := value.(Document)
	return document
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

// number is 0 for anything that does not spell one, like Ruby's to_f.
func number(value any) float64 {
	n, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}

func byNameDescending(a, b any) int {
	return strings.Compare(fmt.Sprint(object(b)["name"]), fmt.Sprint(object(a)["name"]))
}

func numbersAsStrings(value any) any {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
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
	default:
		return value
	}
}
