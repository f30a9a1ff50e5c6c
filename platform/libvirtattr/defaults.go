package libvirtattr

import "github.com/computekit/computekit/computeattr"

const (
	schedulerValues = "period quota global_period global_quota emulator_period emulator_quota iothread_period iothread_quota"

	ioLimits = `total_bytes_sec read_bytes_sec write_bytes_sec total_iops_sec read_iops_sec write_iops_sec size_iops_sec
		total_bytes_sec_max read_bytes_sec_max write_bytes_sec_max total_iops_sec_max read_iops_sec_max write_iops_sec_max
		total_bytes_sec_max_length read_bytes_sec_max_length write_bytes_sec_max_length
		total_iops_sec_max_length read_iops_sec_max_length write_iops_sec_max_length`
)

// defaults has the values that libvirt takes and then leaves out.
var defaults = tableOf([]row[string]{
	{"", "/", "title description os/cmdline"},

	{"0", "/cputune", schedulerValues},
	{"0", "/devices/disk/iotune", ioLimits},
	{"0", "/blkiotune/device", "weight read_bytes_sec write_bytes_sec read_iops_sec write_iops_sec"},
	{"0", "/", `iothreads blkiotune/weight memtune/min_guarantee features/tcg/tb-cache memoryBacking/allocation/@threads
		cpu/numa/interconnects/latency/@cache cpu/numa/interconnects/bandwidth/@cache`},
	{"0", "/clock/timer", "@frequency catchup/@threshold catchup/@slew catchup/@limit"},
	{"0", "/devices/controller/driver", "@queues @cmd_per_lun @max_sectors @iothread"},
	{"0", "/devices/disk", `driver/@queues driver/@queue_size driver/@iothread driver/metadata_cache/max_size target/@rotation_rate
		blockio/@logical_block_size blockio/@physical_block_size geometry/@cyls geometry/@heads geometry/@secs
		source/readahead/@size source/timeout/@seconds`},
	{"0", "/devices/filesystem", "driver/@queue space_hard_limit space_soft_limit"},
	{"0", "/devices/interface/bandwidth/inbound /devices/interface/bandwidth/outbound", "@average @peak @floor @burst"},
	{"0", "/devices/interface", "driver/@rx_queue_size driver/@tx_queue_size mtu/@size coalesce/rx/frames/@max"},
	{"0", "/devices", `iommu/driver/@aw_bits lease/target/@offset memballoon/stats/@period rng/rate/@bytes rng/rate/@period
		graphics/@websocket video/model/@vram64 memory/source/pagesize memory/source/alignsize memory/target/label/size`},
	{"9007199254740991", "/memtune", "hard_limit soft_limit swap_hard_limit"}, // KiB, for unlimited
	{"1", "/", "devices/interface/driver/@queues cpu/topology/@dies cpu/topology/@clusters"},
	{"-1", "/devices/redirfilter/usbdev", "@class @vendor @product @version"},

	{"no", "/devices", `disk/transient/@shareBacking interface/@managed interface/vlan/@trunk video/model/@primary
		graphics/@p2p graphics/@fullscreen graphics/@multiUser graphics/@replaceUser`},
	{"default", "/", "on_lockfailure features/capabilities/@policy"},
	{"default", "/devices", `disk/@model disk/driver/@cache filesystem/@multidevs filesystem/driver/@type
		filesystem/driver/@wrpolicy graphics/@sharePolicy hostdev/@model interface/driver/@name`},
	{"static", "/numatune/memory", "@placement"},
	{"off", "/features/hyperv/stimer/direct", "@state"},
	{"exact", "/cpu", "@match"},
	{"custom", "/cpu", "@mode"},
	{"allow", "/cpu/model", "@fallback"},
	{"none", "/", "os/smbios/@mode cpu/numa/cell/cache/@associativity cpu/numa/cell/cache/@policy"},
	{"closed", "/devices/disk", "target/@tray"},
	{"tcp", "/devices/disk/source/host /devices/hostdev/source/host", "@transport"},
	{"pci", "/devices/hostdev/source/address", "@type"},
	{"any", "/devices/graphics", "@defaultMode channel/@mode"},
	{"io", "/devices/video", "driver/@vgaconf"},
	{"raw", characterDevices, "protocol/@type"},
})

// containers are the elements that only hold settings. An empty one says nothing,
// and to drop one is to drop the user's own settings in it.
const containers = `/os /features /cpu /clock /pm /perf /resource /metadata /devices
	/cputune /memtune /blkiotune /numatune /memoryBacking /iothreadids /keywrap /qemu:commandline /qemu:capabilities /qemu:override
	/devices/disk/driver /devices/disk/iotune /devices/disk/blockio /devices/controller/driver /devices/filesystem/driver
	/devices/interface/driver /devices/interface/target /devices/interface/bandwidth /devices/interface/coalesce
	/devices/interface/coalesce/rx /devices/video/driver /devices/video/model /devices/serial/target /devices/console/target`

func defaultRules() []computeattr.Rule {
	rules := each(containers+" /devices/disk/source /cpu/model", computeattr.Rule{Default: []byte("{}")})
	for _, key := range sortedKeys(defaults) {
		rules = append(rules, each(valuePath(key), computeattr.Rule{Default: appendQuoted(nil, defaults[key])})...)
	}
	return rules
}
