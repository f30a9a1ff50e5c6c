package libvirtattr

import (
	"strings"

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
	// byOrder has the paths of what libvirt assigns in the order of the items, such as a
	// slot. That is how the guest sees their order. An item that sets the first path is skipped.
	byOrder string
	// isImplied says that a new item of the user's takes the place of one that is there,
	// because libvirt adds such items by itself, or would refuse a second.
	isImplied bool
}

const characterDevices = "/devices/serial /devices/parallel /devices/console /devices/channel " +
	"/devices/smartcard /devices/redirdev /devices/rng/backend"

// lists has every element that domaincommon.rng lets repeat, and those that later versions of libvirt do.
var lists = tableOf([]row[list]{
	{list{key: "@name"}, "/", `cpu/feature keywrap/cipher perf/event os/firmware/feature
		devices/graphics/channel devices/disk/source/cookies/cookie`},
	{list{key: "@name"}, "/sysinfo", "bios/entry system/entry chassis/entry baseBoard/entry"},
	{list{key: "@id"}, "/", "vcpus/vcpu iothreadids/iothread cpu/numa/cell/distances/sibling cputune/memorytune/node devices/audio"},
	{list{key: "target/@dev"}, "/devices", "disk"},
	{list{key: "@vcpu"}, "/cputune", "vcpupin"},
	{list{key: "@iothread"}, "/cputune", "iothreadpin"},
	{list{key: "@cellid"}, "/numatune", "memnode"},
	{list{key: "@level"}, "/cpu/numa/cell", "cache"},
	{list{key: "path/#text"}, "/blkiotune", "device"},

	{list{isSequence: true}, "/", "os/boot os/initarg sysinfo/oemStrings/entry qemu:commandline/qemu:arg"},
	{list{isSequence: true}, "/devices", "redirfilter/usbdev smartcard/certificate"},

	{list{name: "mac/@address", byOrder: "address"}, "/devices", "interface"},
	{list{kind: "@type", name: "source", byOrder: "address"}, "/devices", "hostdev"},
	{list{name: "@model", byOrder: "address"}, "/devices", "sound"},
	{list{name: "target/@port", byOrder: "target/@port", isImplied: true}, "/devices", "serial"},
	{list{name: "target/@port", byOrder: "target/@port"}, "/devices", "parallel"},
	{list{name: "target/@type", byOrder: "target/@port", isImplied: true}, "/devices", "console"},
	{list{byOrder: "model/@primary address", isImplied: true}, "/devices", "video"},
	{list{name: "@id", byOrder: "@id"}, "/cpu/numa", "cell"},

	{list{kind: "@type", name: "@index", isImplied: true}, "/devices", "controller"},
	{list{kind: "@type", name: "@bus", isImplied: true}, "/devices", "input"},
	{list{name: "@model", isImplied: true}, "/devices", "panic watchdog"},
	{list{name: "@mode", isImplied: true}, characterDevices, "source"}, // UDP has one to bind and one to connect.
	{list{isImplied: true}, "/", "devices/graphics/listen devices/hub devices/smartcard memoryBacking/hugepages/page"},
	{list{kind: "@model"}, "/devices", "memory"},
	{list{kind: "@type"}, "/", "sysinfo"},
	{list{}, "/", "devices/redirdev devices/interface/portForward sysinfo/baseBoard os/acpi/table"},
	{list{}, "/cpu/numa/interconnects", "latency bandwidth"},

	// These names are no keys, since an item may lack one, or libvirt stores two items that share one.
	{list{name: "@name"}, "/", `clock/timer os/initenv sysinfo/entry devices/shmem devices/disk/source/host devices/hostdev/source/host
		qemu:commandline/qemu:env qemu:override/qemu:device/qemu:frontend/qemu:property`},
	{list{name: "@type"}, "/devices", "graphics sound/codec"},
	{list{name: "@model"}, "/", "devices/tpm seclabel devices/disk/source/seclabel"},
	{list{name: "@model"}, characterDevices, "source/seclabel"},
	{list{name: "target/@name"}, "/devices", "channel"},
	{list{name: "target/@dir"}, "/devices", "filesystem"},
	{list{name: "key/#text"}, "/devices", "lease"},
	{list{name: "backend/#text"}, "/devices", "rng"},
	{list{name: "@vcpus"}, "/cputune", "vcpusched cachetune memorytune cachetune/monitor memorytune/monitor"},
	{list{name: "@iothreads"}, "/cputune", "iothreadsched"},
	{list{name: "@id"}, "/", "devices/interface/vlan/tag cputune/cachetune/cache"},
	{list{name: "@alias"}, "/qemu:override", "qemu:device"},
	{list{name: "@capability"}, "/qemu:capabilities", "qemu:add qemu:del"},
	{list{name: "@address"}, "/devices", "hostdev/ip interface/ip interface/source/ip"},
	{list{name: "@gateway"}, "/devices", "hostdev/route interface/route interface/source/route"},
	{list{name: "@value"}, "/devices", "interface/filterref/parameter"},
	{list{name: "@start"}, "/", "devices/interface/portForward/range idmap/uid idmap/gid"},
})

func isRepeated(path string) bool {
	_, repeats := lists[path]
	return repeats
}

func listRules() (rules []computeattr.Rule) {
	for _, path := range sortedKeys(lists) {
		var rule computeattr.Rule
		switch l := lists[path]; {
		case l.key != "":
			rule.KeyedBy = []string{"/" + l.key}
		case l.isSequence:
			rule.Ordered = true
		default:
			rule = computeattr.Rule{Indexed: true, Ranked: true, Ordered: l.byOrder != "", Implied: l.isImplied}
			rule.Identify = func(item computeattr.Value) (kind, name string) { return identify(path, item) }
		}
		rules = append(rules, each(path, rule)...)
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
	kind, name = spelled(lists[path].kind), spelled(lists[path].name)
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
