package typedattr_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

type object = map[string]any

// api holds one machine. It takes the whole document in every request, and
// rewrites it as hypervisors do.
type api struct {
	vm               object
	creates, updates int
	serials          int

	prior, request object       // of the last update, as the provider got them
	tokens         []string     // the write-only values of the last request
	rewrite        func(object) // what else the server does to a request
	failure        error        // of an update, after rewrite has said what it stores
	readFailure    error
	stuck          bool // it cannot be deleted
}

func clone(document object) (copied object) {
	decoder := json.NewDecoder(bytes.NewReader(marshal(document)))
	decoder.UseNumber()
	if err := decoder.Decode(&copied); err != nil {
		panic(err)
	}
	return copied
}

func items(document object, name string) (list []object) {
	found, _ := document[name].([]any)
	for _, item := range found {
		list = append(list, item.(object))
	}
	return list
}

// prune deletes what is not set.
func prune(v any, zeros bool) any {
	switch v := v.(type) {
	case object:
		maps.DeleteFunc(v, func(_ string, member any) bool {
			text := string(marshal(prune(member, zeros)))
			return member == nil || member == unknown || text == "[]" || zeros && slices.Contains([]string{`""`, "0", "false", "{}"}, text)
		})
	case []any:
		for _, item := range v {
			prune(item, zeros)
		}
	}
	return v
}

func (a *api) generate(in object, name, prefix string) {
	if in[name] == nil {
		a.serials++
		in[name] = fmt.Sprint(prefix, a.serials)
	}
}

func (a *api) put(prior, request, config object) error {
	a.prior, a.request, a.tokens = prior, clone(request), nil
	vm := clone(request)
	if prior == nil {
		a.creates++
	} else {
		a.updates++
	}
	vm["id"], vm["status"] = fmt.Sprint("vm", a.creates), "running"
	vm["machine"] = cmp.Or(map[any]any{nil: "pc-8", "q35": "pc-q35-8"}[vm["machine"]], vm["machine"])
	vm["name"] = strings.ToLower(vm["name"].(string))
	if memory, ok := vm["memory"].(json.Number); ok {
		amount, _ := memory.Int64()
		vm["memory"], vm["unit"] = amount<<map[any]int{"MiB": 10, "GiB": 20}[vm["unit"]], "KiB"
	}
	for i, disk := range items(vm, "disk") {
		a.generate(disk, "serial", "s")
		if disk["uid"] = "uid-" + disk["dev"].(string); disk["cache"] == "default" {
			delete(disk, "cache")
		}
		if configured := items(config, "disk"); i < len(configured) && configured[i]["token"] != nil {
			a.tokens = append(a.tokens, fmt.Sprint(disk["dev"], "=", configured[i]["token"]))
		}
	}
	if disks, ok := vm["disk"].([]any); ok {
		slices.SortFunc(disks, func(a, b any) int { return cmp.Compare(a.(object)["dev"].(string), b.(object)["dev"].(string)) })
	}
	for _, nic := range items(vm, "nic") {
		a.generate(nic, "mac", "mac")
		nic["mac"], nic["port"] = strings.ToLower(nic["mac"].(string)), "port-"+nic["net"].(string)
	}
	for _, cpu := range items(vm, "cpu") {
		cpu["check"] = cmp.Or[any](cpu["check"], "partial")
	}
	if a.rewrite != nil {
		a.rewrite(vm)
	}
	a.vm = clone(vm)
	return a.failure
}

func (a *api) get() object {
	vm := clone(a.vm)
	delete(vm, "password")
	return vm
}

func (a *api) remove() error {
	if a.stuck {
		return errors.New("in use")
	}
	a.vm = nil
	return nil
}

// at returns one of the machine's scalars, or "".
func (a *api) at(path string) string { return flatten(a.vm)[path] }

func (a *api) add(list string, first bool, item object) {
	old, _ := a.vm[list].([]any)
	if a.vm[list] = append(old, item); first {
		a.vm[list] = append([]any{item}, old...)
	}
}

// column returns one member of each item of a list.
func (a *api) column(list, member string) (values []string) {
	for _, item := range items(a.vm, list) {
		values = append(values, fmt.Sprint(item[member]))
	}
	return values
}
