package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// typedAttribute is an attribute or a block of the typed domains, with its path in the
// domain's XML. Both SDKs' schemas, and the conversions both ways, follow from it.
type typedAttribute struct {
	name, path string
	setBy      setter
	isNumber   bool

	members  typedAttributes // of a block
	fixed    string          // what each of its elements has besides
	isSingle bool            // its element cannot repeat
}

type typedAttributes []typedAttribute

type setter int

const (
	userMay setter = iota
	userMust
	libvirtOnly
	userOrLibvirt
)

func (a typedAttribute) isOptional() bool { return a.setBy == userMay || a.setBy == userOrLibvirt }
func (a typedAttribute) isComputed() bool { return a.setBy == libvirtOnly || a.setBy == userOrLibvirt }

var typedSchema = typedAttributes{
	{name: "name", path: "/name/#text", setBy: userMust},
	{name: "uuid", path: "/uuid/#text", setBy: libvirtOnly},
	{name: "memory", path: "/memory/#text", setBy: userMust, isNumber: true},
	{name: "memory_unit", path: "/memory/@unit"},
	{name: "vcpus", path: "/vcpu/#text", isNumber: true},
	{name: "cpu", path: "/cpu", isSingle: true, members: typedAttributes{
		{name: "mode", path: "/@mode"},
		{name: "model", path: "/model/#text"},
	}},
	{name: "pin", path: "/cputune/vcpupin", members: typedAttributes{
		{name: "vcpu", path: "/@vcpu", setBy: userMust, isNumber: true},
		{name: "cpuset", path: "/@cpuset", setBy: userMust},
	}},
	{name: "numa_cell", path: "/cpu/numa/cell", members: typedAttributes{
		{name: "id", path: "/@id", setBy: userMust, isNumber: true},
		{name: "cpus", path: "/@cpus", setBy: userMust},
		{name: "memory", path: "/@memory", setBy: userMust, isNumber: true},
		{name: "memory_unit", path: "/@unit"},
	}},
	{name: "disk", path: "/devices/disk", fixed: `{"@type": "file", "driver": {"@name": "qemu", "@type": "raw"}}`, members: typedAttributes{
		{name: "target", path: "/target/@dev", setBy: userMust},
		{name: "file", path: "/source/@file", setBy: userMust},
		{name: "cache", path: "/driver/@cache"},
		{name: "bus", path: "/target/@bus", setBy: libvirtOnly},
	}},
	{name: "nic", path: "/devices/interface", fixed: `{"@type": "user"}`, members: typedAttributes{
		{name: "mac", path: "/mac/@address", setBy: userOrLibvirt},
		{name: "model", path: "/model/@type"},
	}},
	{name: "video", path: "/devices/video", members: typedAttributes{
		{name: "model", path: "/model/@type", setBy: userMust},
		{name: "vram", path: "/model/@vram", isNumber: true},
	}},
	{name: "graphics", path: "/devices/graphics", fixed: `{"@type": "vnc"}`, members: typedAttributes{
		{name: "port", path: "/@port", isNumber: true},
		{name: "listen", path: "/@listen"},
	}},
}

// typedValues is a domain or an item of a block, as SDKv2 and encoding/json have it.
type typedValues = map[string]any

// write returns the element fixed, with values in it.
func (all typedAttributes) write(fixed string, values typedValues) *computeattr.Editor {
	element := computeattr.MustParse(cmp.Or(fixed, "{}")).Edit()
	for _, a := range all {
		value := values[a.name]
		text := fmt.Sprint(value)
		isUnset := a.setBy != userMust && (value == nil || text == "" || a.isNumber && text == "0")
		// libvirt reads these as unsigned. Only a port has a meaning for -1.
		if a.isNumber && a.name != "port" && strings.HasPrefix(text, "-") {
			element.Fail(fmt.Errorf("%s must not be negative", a.name))
		}
		if items, isBlock := value.([]any); isBlock {
			a.writeItems(element, items)
		} else if !isUnset && a.setBy != libvirtOnly {
			element.Set(a.path, text)
		}
	}
	return element
}

func (a typedAttribute) writeItems(parent *computeattr.Editor, items []any) {
	var elements []computeattr.Blob
	for _, item := range items {
		values, _ := item.(typedValues) // SDKv2 gives an empty block as nil.
		element, err := a.members.write(a.fixed, values).Blob()
		parent.Fail(err)
		if elements = append(elements, element); a.isSingle {
			parent.Set(a.path, element)
		}
	}
	if !a.isSingle && elements != nil {
		parent.Set(a.path, elements)
	}
}

// read is a plain copy, which knows nothing of what the user wrote.
func (all typedAttributes) read(get func(path string) (computeattr.Value, bool)) typedValues {
	values := typedValues{}
	for _, a := range all {
		switch value, found := get(a.path); {
		case found && a.isSingle:
			values[a.name] = []any{a.members.read(value.Get)}
		case a.members != nil:
			items := []any{}
			for _, item := range value.Items() {
				if kind, _ := item.Get("/@type"); a.name != "graphics" || kind.Text() == "vnc" { // The block can write no other kind.
					items = append(items, a.members.read(item.Get))
				}
			}
			values[a.name] = items
		case found && a.isNumber:
			values[a.name] = json.Number(value.Text())
		case found:
			values[a.name] = value.Text()
		default:
			values[a.name] = nil
		}
	}
	return values
}
