package fakeforeman

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Document is a JSON object.
type Document = map[string]any

// Fields are the facts of a VM, as text.
type Fields map[string]string

// VM is a machine as its hypervisor holds it, under Foreman's names for its settings.
type VM struct {
	ID          int
	Settings    Document
	Disks, NICs []Document

	// hostNICs are Foreman's own records of the NICs. They take the place of any in the compute attributes.
	hostNICs   []Document
	lastDevice int
}

// parts returns the VM's settings and devices, by the prefix of their facts.
func (vm *VM) parts() map[string]Document {
	parts := map[string]Document{"": vm.Settings}
	for kind, devices := range map[string][]Document{"disk": vm.Disks, "nic": vm.NICs} {
		for i, device := range devices {
			parts[fmt.Sprint(kind, i, ".")] = device
		}
	}
	return parts
}

// Facts returns all that the VM holds, shown or not, under keys such as "cpus",
// "disk0.size_gb" and "nic0.mac". The key "vm" tells one VM from another.
func (vm *VM) Facts() Fields {
	facts := Fields{"vm": toS(vm.ID)}
	for prefix, part := range vm.parts() {
		for key, value := range part {
			if toS(value) != "" {
				facts[prefix+key] = toS(value)
			}
		}
	}
	return facts
}

// Set changes one of the [VM.Facts]. A disk or NIC that it names must exist.
func (vm *VM) Set(fact, value string) {
	at := strings.Index(fact, ".") + 1
	part, key := vm.parts()[fact[:at]], fact[at:]
	part[key] = castLike(part[key], value)
}

func (vm *VM) newID(prefix string) string {
	vm.lastDevice++
	return fmt.Sprintf("%s-%d-%d", prefix, vm.ID, vm.lastDevice)
}

func (vm *VM) newMAC() string {
	vm.lastDevice++
	return fmt.Sprintf("52:54:00:%02X:%02X:%02X", byte(vm.ID>>8), byte(vm.ID), byte(vm.lastDevice))
}

// byPosition returns devices as Foreman lists them: {"0": …, "1": …}. show may alter the copy that it gets.
func byPosition(devices []Document, show func(Document) Document) Document {
	listed := Document{}
	for i, device := range devices {
		listed[toS(i)] = show(maps.Clone(device))
	}
	return listed
}

func asItIs(device Document) Document { return device }

// showNIC nests a NIC's options, which are written flat.
func showNIC(nic Document) Document {
	shown := Document{"compute_attributes": without(nic, "id mac ip")}
	assign(shown, nic, "id mac ip")
	return shown
}

// The functions below treat values as Foreman's Ruby does.

func object(value any) Document {
	document, _ := value.(Document)
	return document
}

func toS(value any) string {
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	text, _ := json.Marshal(value) // It was JSON a moment ago.
	return string(text)
}

// toInt reads the leading digits, and is 0 without any.
func toInt(value any) int {
	text := toS(value)
	n, _ := strconv.Atoi(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")))
	return n
}

func toBool(value any) bool { return oneOf(toS(value), "1 true") }

func oneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// or returns a value's text, or the fallback's if it is blank.
func or(value, fallback any) string { return cmp.Or(toS(value), toS(fallback)) }

func castLike(old, value any) any {
	switch old.(type) {
	case int:
		return toInt(value)
	case bool:
		return toBool(value)
	case string:
		return toS(value)
	}
	return value
}

// assign copies those of the blank-separated keys that are not blank, each as the type that it has in to.
func assign(to, from Document, keys string) {
	for key := range strings.FieldsSeq(keys) {
		if toS(from[key]) != "" {
			to[key] = castLike(to[key], from[key])
		}
	}
}

// take returns the defaults, with the values that attrs has for their keys.
func take(attrs, defaults Document) Document {
	for key := range defaults {
		assign(defaults, attrs, key)
	}
	return defaults
}

func without(document Document, keys string) Document {
	rest := maps.Clone(document)
	maps.DeleteFunc(rest, func(key string, _ any) bool { return oneOf(key, keys) })
	return rest
}

func deepMerge(under, over Document) Document {
	merged := Document{}
	maps.Copy(merged, under)
	for key, value := range over {
		if merged[key] = value; object(value) != nil {
			merged[key] = deepMerge(object(under[key]), object(value))
		}
	}
	return merged
}

// items returns those of an array or of {"0": …}.
func items(collection any) (found []Document) {
	values, _ := collection.([]any)
	for _, value := range values {
		found = append(found, object(value))
	}
	byKey := object(collection)
	for _, key := range slices.SortedFunc(maps.Keys(byKey), func(a, b string) int { return toInt(a) - toInt(b) }) {
		found = append(found, object(byKey[key]))
	}
	return found
}

// updatedVolumes returns those of an update, which takes no array.
func updatedVolumes(attrs Document) ([]Document, error) {
	if _, isArray := attrs["volumes_attributes"].([]any); isArray {
		return nil, errors.New("undefined method `values' for an Array")
	}
	return items(attrs["volumes_attributes"]), nil
}
