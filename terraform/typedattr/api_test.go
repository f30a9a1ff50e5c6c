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

	"github.com/computekit/computekit/internal/tftest"
)

type object = map[string]any

// api holds one machine, and rewrites what it is sent as hypervisors do.
type api struct {
	vm               object
	creates, updates int
	serials          int

	isFaithful    bool                        // It only fills in what the schema calls computed.
	takesPatches  bool                        // The provider sends only the attributes that it sees change.
	storesPartial bool                        // The provider reads after an update that failed.
	arrives       func(attribute string) bool // what an update stores, if not all

	prior, request object       // of the last update, as the provider got them
	tokens         []string     // the write-only values of the last request
	rewrite        func(object) // what else the server does to a request
	show           func(object) // what else it does to a read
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
			return member == nil || text == "[]" || zeros && slices.Contains([]string{`""`, "0", "false", "{}"}, text)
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
	for i, disk := range items(vm, "disk") {
		if configured := items(config, "disk"); i < len(configured) && configured[i]["token"] != nil {
			a.tokens = append(a.tokens, fmt.Sprint(disk["dev"], "=", configured[i]["token"]))
		}
	}
	if prior == nil {
		a.creates++
	} else {
		a.updates++
	}
	if !a.isFaithful {
		a.respell(vm)
	}
	if prior != nil {
		a.keepUnsent(vm)
	}
	vm["id"], vm["status"], vm["machine"] = fmt.Sprint("vm", a.creates), "running", cmp.Or[any](vm["machine"], "pc-8")
	for _, disk := range items(vm, "disk") {
		disk["uid"] = "uid-" + disk["dev"].(string)
	}
	for _, nic := range items(vm, "nic") {
		nic["port"] = "port-" + nic["net"].(string)
	}
	for _, card := range items(vm, "card") {
		a.generate(card, "mac", fmt.Sprint("mac-", card["net"], "-"))
	}
	if a.rewrite != nil {
		a.rewrite(vm)
	}
	a.vm = prune(clone(vm), false).(object)
	return a.failure
}

// keepUnsent puts back the attributes that were not sent, or did not arrive.
func (a *api) keepUnsent(vm object) {
	changed := func(name string) bool { return !bytes.Equal(marshal(a.prior[name]), marshal(a.request[name])) }
	for _, name := range slices.Concat(slices.Collect(maps.Keys(vm)), slices.Collect(maps.Keys(a.vm))) {
		group := []string{name}
		if name == "memory" || name == "unit" {
			group = []string{"memory", "unit"}
		}
		if a.takesPatches && !slices.ContainsFunc(group, changed) || a.arrives != nil && !a.arrives(group[0]) {
			vm[name] = a.vm[name]
		}
	}
}

func (a *api) respell(vm object) {
	if vm["machine"] == "q35" {
		vm["machine"] = "pc-q35-8"
	}
	vm["name"] = strings.ToLower(vm["name"].(string))
	if memory, ok := vm["memory"].(json.Number); ok {
		amount, _ := memory.Int64()
		vm["memory"], vm["unit"] = amount<<map[any]int{"MiB": 10, "GiB": 20}[vm["unit"]], "KiB"
	}
	for _, disk := range items(vm, "disk") {
		if a.generate(disk, "serial", "s"); disk["cache"] == "default" {
			delete(disk, "cache")
		}
	}
	if disks, ok := vm["disk"].([]any); ok {
		slices.SortFunc(disks, func(a, b any) int { return cmp.Compare(a.(object)["dev"].(string), b.(object)["dev"].(string)) })
	}
	for _, nic := range items(vm, "nic") {
		a.generate(nic, "mac", "mac")
		nic["mac"] = strings.ToLower(nic["mac"].(string))
	}
	for _, cpu := range items(vm, "cpu") {
		cpu["check"] = cmp.Or[any](cpu["check"], "partial")
	}
}

func (a *api) get() object {
	vm := clone(a.vm)
	if !a.isFaithful && vm["password"] != nil {
		vm["password"] = "********"
	}
	if a.show != nil {
		a.show(vm)
	}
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
func (a *api) at(path string) string { return tftest.Flatten(a.vm)[path] }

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
