package libvirtattr

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
)

// list says what makes two items of a repeating element the same one. With
// neither a key nor isSequence, the planner pairs them by what they hold.
type list struct {
	// key is the path of a value that every item has, and no two share.
	key string
	// isSequence says that the list is compared and replaced as one value.
	isSequence bool

	// name is the path of a value that identifies an item where it is given.
	name string
	// kind is the path of a value that libvirt never fills in or rewrites. To edit it is to swap the item for another.
	kind string
	// byOrder has the paths of what libvirt hands out to the items in turn, such as
	// a slot. That is how the guest sees their order. An item that sets the first takes no turn.
	byOrder []string
	// isImplied says that a new item of the user's takes the place of one that is there,
	// because libvirt adds such items by itself, or would refuse a second.
	isImplied bool
}

const characterDevices = "/devices/serial /devices/parallel /devices/console /devices/channel " +
	"/devices/smartcard /devices/redirdev /devices/rng/backend"

// lists has every element that domaincommon.rng lets repeat, by its path
// without positions, and those that later versions of libvirt do.
var lists = sync.OnceValue(func() map[string]list {
	all := map[string]list{}
	add := func(paths string, l list) {
		for path := range strings.FieldsSeq(paths) {
			all[path] = l
		}
	}
	add(`/cpu/feature /keywrap/cipher /perf/event /os/firmware/feature /devices/graphics/channel /devices/disk/source/cookies/cookie
		/sysinfo/bios/entry /sysinfo/system/entry /sysinfo/chassis/entry /sysinfo/baseBoard/entry`, list{key: "@name"})
	add("/vcpus/vcpu /iothreadids/iothread /cpu/numa/cell/distances/sibling /cputune/memorytune/node /devices/audio", list{key: "@id"})
	add("/devices/disk", list{key: "target/@dev"})
	add("/cputune/vcpupin", list{key: "@vcpu"})
	add("/cputune/iothreadpin", list{key: "@iothread"})
	add("/numatune/memnode", list{key: "@cellid"})
	add("/cpu/numa/cell/cache", list{key: "@level"})
	add("/blkiotune/device", list{key: "path/#text"})

	add(`/os/boot /os/initarg /sysinfo/oemStrings/entry /qemu:commandline/qemu:arg
		/devices/redirfilter/usbdev /devices/smartcard/certificate`, list{isSequence: true})

	slot, port := []string{"address"}, []string{"target/@port"}
	add("/devices/interface", list{name: "mac/@address", byOrder: slot})
	add("/devices/hostdev", list{kind: "@type", name: "source", byOrder: slot})
	add("/devices/sound", list{name: "@model", byOrder: slot})
	add("/devices/serial", list{name: "target/@port", byOrder: port, isImplied: true})
	add("/devices/parallel", list{name: "target/@port", byOrder: port})
	add("/devices/console", list{name: "target/@type", byOrder: port, isImplied: true})
	add("/devices/video", list{byOrder: []string{"model/@primary", "address"}, isImplied: true})
	add("/cpu/numa/cell", list{name: "@id", byOrder: []string{"@id"}})

	add("/devices/controller", list{kind: "@type", name: "@index", isImplied: true})
	add("/devices/input", list{kind: "@type", name: "@bus", isImplied: true})
	add("/devices/panic /devices/watchdog", list{name: "@model", isImplied: true})
	add("/devices/graphics/listen /devices/hub /devices/smartcard /memoryBacking/hugepages/page", list{isImplied: true})
	add("/devices/memory", list{kind: "@model"})
	add("/sysinfo", list{kind: "@type"})
	add(`/devices/redirdev /devices/interface/portForward /sysinfo/baseBoard /os/acpi/table
		/cpu/numa/interconnects/latency /cpu/numa/interconnects/bandwidth`, list{})

	// These names are no keys, since an item may lack one, or libvirt stores two items that share one.
	for name, paths := range map[string]string{
		"@name": `/clock/timer /os/initenv /sysinfo/entry /devices/shmem /devices/disk/source/host /devices/hostdev/source/host
			/qemu:commandline/qemu:env /qemu:override/qemu:device/qemu:frontend/qemu:property`,
		"@type":         "/devices/graphics /devices/sound/codec",
		"@model":        "/devices/tpm /seclabel /devices/disk/source/seclabel",
		"target/@name":  "/devices/channel",
		"target/@dir":   "/devices/filesystem",
		"key/#text":     "/devices/lease",
		"@vcpus":        "/cputune/vcpusched /cputune/cachetune /cputune/memorytune /cputune/cachetune/monitor /cputune/memorytune/monitor",
		"@iothreads":    "/cputune/iothreadsched",
		"@id":           "/devices/interface/vlan/tag /cputune/cachetune/cache",
		"@alias":        "/qemu:override/qemu:device",
		"@capability":   "/qemu:capabilities/qemu:add /qemu:capabilities/qemu:del",
		"@address":      "/devices/hostdev/ip /devices/interface/ip /devices/interface/source/ip",
		"backend/#text": "/devices/rng",
		"@gateway":      "/devices/hostdev/route /devices/interface/route /devices/interface/source/route",
		"@value":        "/devices/interface/filterref/parameter",
		"@start":        "/devices/interface/portForward/range /idmap/uid /idmap/gid",
	} {
		add(paths, list{name: name})
	}
	for device := range strings.FieldsSeq(characterDevices) {
		add(device+"/source", list{name: "@mode", isImplied: true}) // UDP has one to bind and one to connect.
		add(device+"/source/seclabel", list{name: "@model"})
	}
	return all
})

func isRepeated(path string) bool {
	_, repeats := lists()[path]
	return repeats
}

func listRules() (rules []computeattr.Rule) {
	for _, path := range sortedKeys(lists()) {
		switch l := lists()[path]; {
		case l.key != "":
			rules = append(rules, computeattr.Rule{Path: rulePath(path), KeyedBy: []string{"/" + l.key}})
		case l.isSequence:
			rules = append(rules, computeattr.Rule{Path: rulePath(path), Ordered: true})
		default:
			rules = append(rules, computeattr.Rule{
				Path: rulePath(path), Indexed: true, Ranked: true, Ordered: l.byOrder != nil, Implied: l.isImplied,
				Identify: func(item computeattr.Value) (kind, name string) { return identify(path, item) },
			})
		}
	}
	return rules
}

func identify(path string, item computeattr.Value) (kind, name string) {
	spelled := func(inner string) string {
		value, _ := item.Get("/" + inner)
		if value.Kind() != computeattr.String {
			return ""
		}
		return spell(path+"/"+inner, value.Text())
	}
	kind, name = spelled(lists()[path].kind), spelled(lists()[path].name)
	switch {
	case path == "/devices/controller" && kind == "pci":
		kind += " " + spelled("@model") // A new bridge must not take the place of the root or a port.
	case path == "/devices/hostdev":
		for part := range strings.FieldsSeq(hostDevice) {
			if text := spelled("source/" + part); text != "" && text != "0" { // libvirt writes 0 for a missing number.
				name += part + "=" + text + " "
			}
		}
	}
	return kind, name
}

// hostDevice has the values in a <hostdev>'s source that together name a device of the host.
const hostDevice = `vendor/@id product/@id adapter/@name address/@uuid
	address/@domain address/@bus address/@slot address/@function address/@device address/@target address/@unit`

// rulePath puts a wildcard after each list above the end of a path.
func rulePath(path string) string {
	var plain, pattern string
	for name := range strings.SplitSeq(path[1:], "/") {
		if isRepeated(plain) {
			pattern += "/*"
		}
		plain, pattern = plain+"/"+name, pattern+"/"+name
	}
	return pattern
}

func sortedKeys[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }
