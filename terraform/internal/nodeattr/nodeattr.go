// Package nodeattr describes the node data source once, for both adapters. Its
// attributes follow from the fields of [nodeinfo.Info], and have their JSON names.
package nodeattr

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

// Descriptions has the text for each attribute. Terraform shows none for their members.
var Descriptions = map[string]string{
	"absent_features":           "The CPU flags known to be missing, sorted.",
	"arch":                      "The architecture, such as x86_64 or aarch64.",
	"brand":                     "The processor's marketing name, which a guest cannot use as a model.",
	"caches":                    "The banks of CPU cache.",
	"cores":                     "The most cores in a die.",
	"counts_from_summary":       "Whether the counts come from libvirt's summary, which may show threads as cores.",
	"dies":                      "The most dies in a socket.",
	"features":                  "The CPU flags known to be present, sorted, in libvirt's spelling.",
	"features_complete":         "Whether a flag outside features is missing. Otherwise it is unknown.",
	"guests":                    "The kinds of guest that can run, natively or by emulation, with their machine types.",
	"hypervisor":                "What the hypervisor offers, as a list of one.",
	"id":                        "The host's UUID, or the platform's own identifier for it.",
	"live_migration_support":    "Whether running guests can be moved.",
	"live_migration_transports": "The URI schemes for live migration, such as tcp.",
	"logical_cpus":              "The online logical CPUs in the whole host.",
	"memory_bytes":              "The memory of the whole host.",
	"model":                     "The nearest CPU model that libvirt knows.",
	"models":                    "The named CPU models of the hypervisor, and whether this host can run each.",
	"name":                      "The host's name.",
	"sockets":                   "The sockets in the whole host.",
	"threads":                   "The most threads in a core.",
	"topology":                  "The NUMA cells, each with its CPUs, memory, huge pages and distances.",
	"total_cores":               "The online cores in the whole host.",
	"vendor":                    "The CPU's vendor, such as Intel, AMD or ARM.",
}

// Types returns the type in which each attribute of a struct is stored: a string,
// bool, int or int64, a map of one of those, or a slice of those or of structs.
func Types(object reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for field := range object.Fields() {
		typ := field.Type
		if typ.Kind() == reflect.Pointer {
			typ = typ.Elem()
		}
		switch {
		case typ == reflect.TypeFor[cpu.Set]():
			typ = reflect.TypeFor[string]()
		case typ.Kind() == reflect.Struct:
			typ = reflect.SliceOf(typ) // SDKv2 has no other way to hold one object.
		}
		types[nameOf(field)] = typ
	}
	delete(types, "-")
	return types
}

func nameOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// Values returns the attributes that info states, in the form that encoding/json
// and SDKv2 take. Within them, a number that it does not state is unknownNumber,
// and anything else is nil.
func Values(info nodeinfo.Info, unknownNumber any) map[string]any {
	values := members(reflect.ValueOf(info), unknownNumber)
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil || value == unknownNumber })
	return values
}

func members(object reflect.Value, unknownNumber any) map[string]any {
	values := map[string]any{}
	for field, value := range object.Fields() {
		if name := nameOf(field); name != "-" {
			values[name] = plain(value, unknownNumber)
		}
	}
	return values
}

func plain(value reflect.Value, unknownNumber any) any {
	switch scalar := value.Interface().(type) {
	case bool, int, int64:
		return scalar
	case string, cpu.Set:
		if text := fmt.Sprint(scalar); text != "" {
			return text
		}
		return nil
	case *int, *int64:
		if value.IsNil() {
			return unknownNumber
		}
	}
	switch {
	case value.Kind() == reflect.Struct:
		return members(value, unknownNumber)
	case value.IsNil(), value.Kind() == reflect.Map && value.Len() == 0:
		return nil
	case value.Kind() == reflect.Slice:
		items := []any{}
		for _, item := range value.Seq2() {
			items = append(items, plain(item, unknownNumber))
		}
		return items
	case value.Kind() == reflect.Map:
		entries := map[string]any{}
		for key, entry := range value.Seq2() {
			entries[fmt.Sprint(key)] = entry.Interface()
		}
		return entries
	case value.Elem().Kind() == reflect.Struct:
		return []any{members(value.Elem(), unknownNumber)}
	}
	return value.Elem().Interface()
}
