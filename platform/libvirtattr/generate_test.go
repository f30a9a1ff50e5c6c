//go:build libvirt

package libvirtattr_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// choices are the parts of a generated domain. {a|b} is one of a and b, and may nest.
var choices = map[string]string{
	"memory": `{<memory unit='GiB'>{1|2}</memory>|<memory unit='MB'>{700|1500}</memory>|<memory>{524288|1000000}</memory>|<memory unit='b'>999999999</memory>}` +
		`{|<currentMemory unit='M'>{256|300}</currentMemory>}`,
	"vcpu":    `<vcpu{| current='{1|2|4}'}{| cpuset='{0|1,0|0-3,^2}'}{| placement='static'}>4</vcpu>`,
	"title":   `{|<title>{web|a &lt;b&gt; &amp; c}</title>}{|<description>{|two&#10;lines}</description>}`,
	"meta":    `{|<metadata>{<a:app xmlns:a='urn:a'><a:team>{web|db}</a:team></a:app>|<z:app xmlns:z='urn:a'/>}{|<b:x xmlns:b='urn:b'>mixed <b:y/> text</b:x>}</metadata>}`,
	"cputune": `{|<cputune>{|<vcpupin vcpu='1' cpuset='{1,0|1}'/>}{|<vcpupin vcpu='0' cpuset='0'/>}{|<shares>{512|2048}</shares>}{|<quota>{0|50000}</quota>}{|<emulatorpin cpuset='0-1,^1'/>}{|<vcpusched vcpus='{0-1|2}' scheduler='{batch|idle}'/>}</cputune>}`,
	"cpu": `{|<cpu mode='{host-model|maximum}'/>|<cpu{| mode='custom' match='exact'}><model>{Nehalem|Haswell}</model>` +
		`{|<topology sockets='{1' cores='4|2' cores='2}' threads='1'/>}{|<feature name='aes'{| policy='disable'}/>}{|<feature policy='disable' name='vmx'/>}</cpu>}`,
	"features": `<features><acpi/>{|<apic/>}{|<vmport state='{on|off}'/>}{|<hyperv><relaxed state='on'/>{|<spinlocks state='on' retries='{8191|0x1000}'/>}</hyperv>}</features>`,
	"clock":    `{|<clock offset='{utc|localtime}'>{|<timer name='rtc' tickpolicy='{catchup|delay}'/>}{|<timer name='hpet' present='{yes|no}'/>}</clock>}`,
	"events":   `{|<on_crash>{restart|preserve}</on_crash>}{|<pm><suspend-to-mem enabled='{yes|no}'/></pm>}`,
	"backing":  `{|<memoryBacking>{<locked/>|<hugepages><page size='{2' unit='M|2048|1' unit='G}'/></hugepages>}</memoryBacking>}{|<memtune><soft_limit unit='G'>{3|4}</soft_limit></memtune>}`,
	"sysinfo":  `{|<sysinfo type='smbios'><system><entry name='serial'>{1|2}</entry>{|<entry name='manufacturer'>Acme</entry>}</system></sysinfo>}`,
	"qemu":     `{|<q:commandline xmlns:q='http://libvirt.org/schemas/domain/qemu/1.0'><q:arg value='-d'/><q:arg value='{int|guest_errors}'/>{|<q:env name='A' value='{1|2}'/>}</q:commandline>}`,
	"os/boot":  `{|<boot dev='cdrom'/>{|<boot dev='hd'/>}}{|<bootmenu enable='yes'{| timeout='3000'}/>}`,

	"devices/1 vdb":   virtioDisk("vdb"),
	"devices/2 vda":   virtioDisk("vda"),
	"devices/3 sda":   `{|<disk type='file' device='cdrom'>{|<source file='/{a|b}.iso'/>}<target dev='sda' bus='{sata|scsi}'{| tray='closed'}/></disk>}`,
	"devices/4 nic":   bridgedNIC("br0", `{|<target dev='{vnet3|web0}'/>}`),
	"devices/5 nic":   bridgedNIC("br1", `<mac address='52:54:00:AB:CD:EF'/>`),
	"devices/6 nic":   bridgedNIC("br2", ""),
	"devices/scsi":    `{|<controller type='scsi' model='virtio-scsi'>{|<driver queues='{0|2}'/>}</controller>}`,
	"devices/usb":     `{|<controller type='usb' model='qemu-xhci'{| ports='{8|15}'}/>}`,
	"devices/input":   `{|<input type='tablet'{| bus='usb'}/>}{|<input type='keyboard' bus='{usb|ps2}'/>}`,
	"devices/serial":  `{|<console type='{pty|null}'/>|<serial type='{pty|null}'/>{|<serial type='file'><source path='/{a|b}.log'/></serial>}}`,
	"devices/channel": `{|<channel type='unix'>{|<source mode='bind'/>}<target type='virtio' name='{org.qemu.guest_agent.0|other}'/></channel>}`,
	"devices/display": `{|<graphics type='{vnc|spice}'{ autoport='yes'| port='-1' autoport='yes'| port='{5901|5902}'}{| listen='{127.0.0.1|0.0.0.0}'}{| passwd='{one|two}'}/>}`,
	"devices/video":   `{|<video><model type='{vga|qxl|virtio}'{| vram='{10000|65536}'}/></video>}`,
	"devices/rng":     `{|<rng model='virtio'><backend model='random'>/dev/{random|urandom}</backend><address type='pci' bus='0' slot='{20|0x14|024}'/></rng>}`,
	"devices/others":  `{|<memballoon model='virtio'>{|<stats period='{0|5}'/>}</memballoon>}{|<watchdog model='i6300esb'{| action='poweroff'}/>}{|<sound model='ich6'/>}`,
}

func virtioDisk(dev string) string {
	return `{|<disk type='{file'><source file|block'><source dev}='/` + dev + `{1|2}'/><target dev='` + dev + `'{| bus='virtio'}/>` +
		`{|<driver name='qemu' type='{raw|qcow2}'{| cache='{default|none}'}/>}{|<iotune><read_iops_sec>{0|100}</read_iops_sec></iotune>}</disk>}`
}

func bridgedNIC(bridge, more string) string {
	return `{|<interface type='bridge'><source bridge='` + bridge + `'/><model type='virtio'/>` + more + `{|<link state='{up|down}'/>}{|<mtu size='9000'/>}</interface>}`
}

var innermostChoice = regexp.MustCompile(`\{[^{}]*\}`)

func choose(random *rand.Rand, pattern string) string {
	for innermostChoice.MatchString(pattern) {
		pattern = innermostChoice.ReplaceAllStringFunc(pattern, func(choice string) string {
			options := strings.Split(choice[1:len(choice)-1], "|")
			return options[random.IntN(len(options))]
		})
	}
	return pattern
}

// generated is a domain, by its parts.
type generated struct {
	name, machine string
	parts         map[string]string
}

var partNames = slices.Sorted(maps.Keys(choices))

func generate(random *rand.Rand, name string) generated {
	g := generated{name, choose(random, "{pc|q35}"), map[string]string{}}
	for _, part := range partNames {
		g.parts[part] = choose(random, choices[part])
	}
	return g
}

// edit chooses a few parts anew. It changes one NIC at most: that one goes
// while another comes is also an edit of the first.
func (g generated) edit(random *rand.Rand) generated {
	g.parts = maps.Clone(g.parts)
	hasNIC := false
	for range 1 + random.IntN(5) {
		part := partNames[random.IntN(len(partNames))]
		if isNIC := strings.HasSuffix(part, "nic"); !isNIC || !hasNIC {
			g.parts[part], hasNIC = choose(random, choices[part]), hasNIC || isNIC
		}
	}
	return g
}

func (g generated) xml() string {
	inside := map[string]string{}
	for _, part := range partNames {
		parent, _, nested := strings.Cut(part, "/")
		if !nested {
			parent = ""
		}
		inside[parent] += g.parts[part]
	}
	return fmt.Sprintf("<domain type='qemu'><name>%s</name>%s<os><type machine='%s'>hvm</type>%s</os><devices>%s</devices></domain>",
		g.name, inside[""], g.machine, inside["os"], inside["devices"])
}
