package libvirtattr

import (
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
)

// list says what makes two items of a repeating element the same one. With
// neither a key nor whole, items are paired by what they hold (pair.go).
type list struct {
	// key is the path of a value that every item has, and no two share.
	key string
	// whole is for a sequence, which is compared and replaced as one value.
	whole bool

	// name is the path of a value that identifies an item where it is given.
	// libvirt generates it where it is not.
	name string
	// kind is the path of a value in which one item never differs from itself.
	kind string
	// ordered says that the guest tells unnamed items by their order.
	ordered bool
	// implied says that libvirt adds items by itself, which the user's own displace.
	implied bool

	paired bool
}

const characterDevices = "/devices/serial /devices/parallel /devices/console /devices/channel " +
	"/devices/smartcard /devices/redirdev /devices/rng/backend"

// lists has every element that domaincommon.rng lets repeat, by its path
// without positions, and those that later versions of libvirt do.
var lists = sync.OnceValue(func() map[string]list {
	all := map[string]list{}
	add := func(paths string, l list) {
		l.paired = l.key == "" && !l.whole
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

	add("/os/boot /os/initarg /sysinfo/oemStrings/entry /qemu:commandline/qemu:arg", list{whole: true})

	add("/devices/interface", list{name: "mac/@address", ordered: true})
	add("/devices/controller", list{name: "@index", kind: "@type", implied: true})
	add("/devices/serial", list{name: "target/@port", ordered: true, implied: true})
	add("/devices/parallel", list{name: "target/@port", ordered: true})
	add("/devices/console", list{kind: "target/@type", ordered: true, implied: true})
	add("/devices/channel", list{name: "target/@name"})
	add("/devices/video", list{name: "model/@primary", ordered: true, implied: true})
	add("/devices/input /devices/hostdev /sysinfo", list{kind: "@type"})
	add("/devices/filesystem", list{name: "target/@dir"})
	add("/devices/memory", list{kind: "@model"})
	add("/devices/lease", list{name: "key/#text"})
	add("/devices/graphics/listen", list{ordered: true, implied: true})
	add("/devices/hub /devices/panic", list{implied: true})
	add("/cpu/numa/cell", list{name: "@id", ordered: true})
	add("/cputune/vcpusched /cputune/cachetune /cputune/memorytune", list{name: "@vcpus"})
	add("/cputune/iothreadsched", list{name: "@iothreads"})
	// These names are no keys, since libvirt stores two items that share one.
	add(`/clock/timer /os/initenv /sysinfo/entry /devices/shmem /qemu:commandline/qemu:env
		/qemu:override/qemu:device/qemu:frontend/qemu:property`, list{name: "@name"})
	add("/devices/interface/vlan/tag", list{name: "@id"})
	add("/qemu:override/qemu:device", list{name: "@alias"})
	add("/qemu:capabilities/qemu:add /qemu:capabilities/qemu:del", list{name: "@capability"})
	add("/seclabel /devices/disk/source/seclabel", list{name: "@model"})
	add("/devices/disk/source/host /devices/hostdev/source/host /sysinfo/baseBoard", list{ordered: true})
	add(`/devices/graphics /devices/sound /devices/sound/codec /devices/rng /devices/smartcard /devices/redirdev
		/devices/tpm /devices/watchdog /devices/hostdev/ip /devices/hostdev/route
		/devices/interface/ip /devices/interface/route /devices/interface/source/ip /devices/interface/source/route
		/devices/interface/filterref/parameter /devices/interface/portForward /devices/interface/portForward/range
		/memoryBacking/hugepages/page /idmap/uid /idmap/gid /os/acpi/table
		/cpu/numa/interconnects/latency /cpu/numa/interconnects/bandwidth
		/cputune/cachetune/cache /cputune/cachetune/monitor /cputune/memorytune/monitor`, list{})
	add("/devices/redirfilter/usbdev /devices/smartcard/certificate", list{whole: true})
	for device := range strings.FieldsSeq(characterDevices) {
		add(device+"/source", list{name: "@mode"}) // UDP has one to bind and one to connect
		add(device+"/source/seclabel", list{name: "@model"})
	}
	return all
})

func isRepeated(path string) bool {
	_, repeats := lists()[path]
	return repeats
}

// rulePath puts a wildcard after each list above the end of a path.
func rulePath(path string) string {
	var plain, pattern string
	for name := range strings.SplitSeq(path[1:], "/") {
		if _, repeats := lists()[plain]; repeats {
			pattern += "/*"
		}
		plain, pattern = plain+"/"+name, pattern+"/"+name
	}
	return pattern
}

func listRules() []computeattr.Rule {
	var rules []computeattr.Rule
	for _, path := range sortedKeys(lists()) {
		switch l := lists()[path]; {
		case l.key != "":
			rules = append(rules, computeattr.Rule{Path: rulePath(path), KeyedBy: []string{"/" + l.key}})
		case l.paired:
			rules = append(rules, computeattr.Rule{Path: rulePath(path), Indexed: true})
		}
	}
	return rules
}
