//go:build libvirt

package libvirtattr_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// managed is a domain on the daemon, with what a provider would remember of it.
type managed struct {
	*testing.T
	name, stored string
	in           computeattr.Input
	outcome      computeattr.Outcome
}

var managedCount int

// manage defines a domain from its children, as xmlOf takes them.
func manage(t *testing.T, children string) *managed {
	managedCount++
	m := &managed{T: t, name: fmt.Sprintf("managed-%d-%d", os.Getpid(), managedCount)}
	m.in.Config = m.config(children)
	m.define(formatXML(t, m.in.Config))
	t.Cleanup(func() { onDaemon(t, "undefine "+m.name) })
	return m
}

func (m *managed) config(children string) computeattr.Blob {
	if !strings.Contains(children, "<os") {
		children = "<os><type machine='pc'>hvm</type></os>" + children
	}
	if !strings.Contains(children, "<memory>") {
		children = "<memory>65536</memory>" + children
	}
	return with(m, xmlOf(m, "<name>"+m.name+"</name>"+children), "/@type", "qemu")
}

func (m *managed) define(text string) {
	var err error
	m.stored = store(m.T, m.name, text)
	remote := parseXML(m, m.stored)
	m.outcome, err = libvirtattr.Rules().Outcome(m.in, remote)
	require.NoError(m, err)
	m.in = computeattr.Input{Previous: m.in.Config, Config: m.in.Config, Applied: m.outcome.Applied, Echo: m.outcome.Echo, Remote: remote}
}

// edit applies other children, and returns the plan.
func (m *managed) edit(children string) computeattr.Plan {
	m.in.Config = m.config(children)
	plan := planOf(m, m.in)
	request := requestOf(m, m.in)
	require.NotEmpty(m, request.XML)
	m.define(request.XML)
	return plan
}

func (m *managed) assertSilent() {
	m.Helper()
	plan := planOf(m, m.in)
	assert.Empty(m, summary(plan), m.stored)
	assert.Empty(m, plan.Drift(), m.stored)
	assert.Empty(m, slices.Concat(m.outcome.Adopted, m.outcome.Lost, m.outcome.Ignored))
}

// Each of these is found in real configurations, and libvirt stores it in another way.
var ordinaryDomains = []string{
	`<cpu mode='host-model' match='exact' check='partial'><model fallback='allow'/></cpu>`,
	`<cpu mode='maximum' match='minimum' check='none'/>`,
	`<cpu mode='host-model' match='minimum'/>`,
	`<vcpu>2</vcpu><cpu><topology sockets='1' dies='1' clusters='1' cores='2' threads='1'/></cpu>`,
	`<vcpu placement='auto' cpuset='0'>2</vcpu>`,
	`<vcpu placement='auto'>2</vcpu><numatune><memory mode='strict' placement='auto' nodeset='0'/></numatune>`,
	`<vcpu current='2'>2</vcpu><vcpus><vcpu id='0' enabled='yes' hotpluggable='no' order='1'/><vcpu id='1' enabled='yes' hotpluggable='yes' order='2'/></vcpus>`,
	`<genid/><iothreads>2</iothreads><iothreadids><iothread id='1'/><iothread id='2'/></iothreadids>`,
	`<clock offset='variable' adjustment='0' basis='utc'/>`,
	`<clock offset='localtime' adjustment='reset'/>`,
	`<seclabel type='none'/>`,
	`<seclabel type='none' model='none'/>`,
	`<seclabel type='dynamic' model='dac' relabel='yes'><label>+1:+1</label><imagelabel>+1:+1</imagelabel></seclabel>`,
	`<resource><partition>/machine</partition></resource><on_poweroff>destroy</on_poweroff><on_crash>destroy</on_crash>`,
	`<features><acpi/><apic eoi='on'/><pae/><hap state='on'/><smm/><kvm><hidden state='on'/></kvm><ioapic driver='qemu'/><vmcoreinfo/></features>`,
	`<os><type arch='x86_64' machine='q35'>hvm</type><boot dev='hd'/><boot dev='hd'/><bootmenu enable='no' timeout='3000'/><bios useserial='no'/></os>`,
	`<os><type machine='pc'>hvm</type><loader readonly='no' secure='no' type='rom'>/usr/share/seabios/bios.bin</loader></os>`,
	`<memoryBacking><source type='memfd'/><access mode='shared'/><allocation mode='ondemand'/></memoryBacking>`,
	`<description>
	  indented </description><title> web </title>`,
	`|<disk type='file' device='disk'><driver name='qemu' type='qcow2'/><source file='/a' index='2'/><backingStore/><target dev='vda' bus='virtio'/><alias name='virtio-disk0'/><address type='pci'/></disk>`,
	`|<disk type='file' device='disk'><source file='/a'/><target dev='vda'/><address type='pci' domain='0x0000' bus='0x00' slot='0x00' function='0x0'/></disk>`,
	`|<disk type='file' device='disk'><source file='/a'/><target dev='hda'/><address type='drive' controller='0' bus='0' target='0' unit='0'/></disk>`,
	`|<disk type='file' device='cdrom'><driver name='qemu' type='raw'/><source file=''/><target dev='hdc' bus='ide' tray='open'/><readonly/></disk>`,
	`|<disk type='block' device='cdrom'><target dev='hdc'/></disk>`,
	`|<disk type='network'><driver type='raw'/><auth username='a'><secret type='ceph' usage='u'/></auth><source protocol='rbd' name='p/a'><host name='a'/><host name='b' port='6789'/></source><target dev='vda'/></disk>`,
	`|<disk type='volume' device='disk'><source pool='p' volume='v'/><target dev='sda' bus='scsi'/><wwn>0x5000C50015EA71AC</wwn><serial>1</serial></disk>`,
	`|<interface type='bridge'><source bridge='br0'/><model type='virtio'/><driver name='vhost' queues='2'/><address type='pci' slot='9' multifunction='off'/></interface>`,
	`|<interface type='bridge'><source bridge='br0'/><target dev=''/><virtualport type='openvswitch'/><vlan><tag id='1'/><tag id='2' nativeMode='untagged'/></vlan><rom bar='on'/></interface>`,
	`|<interface type='bridge'><source bridge='br0'/><vlan trunk='no'><tag id='1'/></vlan><bandwidth><inbound average='1000'/></bandwidth><link state='up'/></interface>`,
	`|<interface type='direct' trustGuestRxFilters='no'><source dev='eth0' mode='bridge'/><target dev='macvtap0'/></interface>`,
	`|<interface type='user'><ip family='ipv4' address='172.17.2.0' prefix='24'/><mac address='52:54:00:00:00:01' type='static' check='no'/></interface>`,
	`|<console type='pty' tty='/dev/pts/1'><source path='/dev/pts/1'/><target type='serial' port='0'/><alias name='serial0'/></console><console type='pty'><target type='virtio' port='0'/></console>`,
	`|<console type='pty'><target type='virtio' port='1'/></console>`,
	`|<console type='pty'><target port='0'/></console><serial type='pty'><target port='0'/></serial>`,
	`|<serial type='tcp'><source mode='bind' host='127.0.0.1' service='2445' tls='no'/><protocol type='raw'/></serial>`,
	`|<channel type='spicevmc'><target type='virtio'/></channel><graphics type='spice' autoport='yes'><listen type='address'/><image compression='off'/><gl enable='no'/></graphics><redirdev bus='usb' type='spicevmc'/><redirdev bus='usb' type='spicevmc'/>`,
	`|<channel type='unix'><source mode='bind'/><target type='virtio' name='org.qemu.guest_agent.0' state='disconnected'/><address type='virtio-serial' controller='0' bus='0' port='0'/></channel>`,
	`|<graphics type='vnc' port='0' listen='' keymap='en-us' passwd=''/>`,
	`|<graphics type='vnc' port='5900' autoport='yes' websocket='-1' sharePolicy='allow-exclusive'><listen type='address' address=''/></graphics>`,
	`|<graphics type='vnc' autoport='no'/>`,
	`|<graphics type='vnc' socket='/tmp/a.sock'/>`,
	`|<graphics type='spice' port='0' tlsPort='0' autoport='no'/>`,
	`|<graphics type='spice' port='-1' tlsPort='-1'/>`,
	`|<video><model type='qxl' ram='65536' vram='9216' vgamem='16384' heads='1' primary='yes'><acceleration accel3d='no'/></model></video>`,
	`|<video><model type='cirrus' vram='0'/></video>`,
	`|<video><model type='qxl'/></video><video><model type='vga' primary='yes'/></video>`,
	`|<video><model type='virtio' vram='9216' heads='1'/></video><sound model='ich9'><codec type='micro'/></sound><audio id='1' type='none'/>`,
	`|<input type='mouse' bus='ps2'/><input type='keyboard'/><input type='tablet' bus='usb'><address type='usb' bus='0'/></input><memballoon model='none'/>`,
	`|<controller type='usb' index='0' model='ich9-ehci1'/><controller type='usb' model='ich9-uhci1'><master startport='0'/></controller><controller type='ide'/><controller type='virtio-serial' ports='16'/>`,
	`|<controller type='scsi' model='auto'/><controller type='pci' model='pci-root'/><controller type='sata' index='0'/>`,
	`|<filesystem type='mount' accessmode='mapped'><source dir='/tmp/'/><target dir='a'/></filesystem><rng model='virtio'><backend model='random'/></rng><panic/><watchdog model='i6300esb' action='reset'/>`,
	`|<hostdev mode='subsystem' type='pci' managed='no'><source><address bus='1' slot='0'/></source></hostdev><hostdev type='usb'><source><vendor id='0x46D'/><product id='0xc52b'/></source></hostdev>`,
}

func TestDaemonLeavesNothingUnexplained(t *testing.T) {
	for i, children := range ordinaryDomains {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			m := manage(t, children)
			m.assertSilent()
			m.edit("<pm><suspend-to-mem enabled='no'/></pm>" + children)
			m.assertSilent()
		})
	}
}

func TestDaemonLossesStayInThePlan(t *testing.T) {
	const domain = `<memory>%d</memory><currentMemory unit='M'>128</currentMemory>|<interface type='user'><model type='%s'/><driver queues='2'/></interface>`
	m := manage(t, fmt.Sprintf(domain, 65536, "e1000"))
	assert.Equal(t, "replace /currentMemory/#text power_cycle; add /devices/interface/0/driver power_cycle", summary(planOf(t, m.in)))

	m.edit(fmt.Sprintf(domain, 131072, "virtio"))
	m.assertSilent()
	assert.Contains(t, m.stored, "<currentMemory unit='KiB'>131072<")
	assert.Contains(t, m.stored, "queues='2'")
}

func TestDaemonGetsAgainWhatItOverruled(t *testing.T) {
	const domain = `|<serial type='%s'/><console type='pty'><target type='serial'/></console>`
	m := manage(t, fmt.Sprintf(domain, "null"))
	assert.Equal(t, []string{"/devices/console/0/@type"}, m.outcome.Adopted)
	assert.Empty(t, summary(planOf(t, m.in)))

	m.edit(`|<console type='pty'><target type='serial'/></console>`)
	m.assertSilent()
	assert.NotContains(t, m.stored, "null")
}

// The guest sees each of these lists in the order of the slots or numbers that libvirt hands out.
func TestDaemonMovesItemsAsACreateWould(t *testing.T) {
	for name, items := range map[string][3]string{
		"NICs":           {"|%s", `<interface type='bridge'><source bridge='a'/></interface>`, `<interface type='bridge'><source bridge='b'/></interface>`},
		"NICs with MACs": {"|%s", `<interface type='user'><mac address='52:54:00:00:00:01'/></interface>`, `<interface type='user'><mac address='52:54:00:00:00:02'/></interface>`},
		"serial ports":   {"|%s", `<serial type='pty'/>`, `<serial type='file'><source path='/a.log'/></serial>`},
		"parallel ports": {"|%s", `<parallel type='pty'/>`, `<parallel type='null'/>`},
		"consoles":       {"|%s", `<console type='pty'><target type='virtio'/></console>`, `<console type='null'><target type='virtio'/></console>`},
		"video cards":    {"|%s", `<video><model type='qxl'/></video>`, `<video><model type='virtio'/></video>`},
		"sound cards":    {"|%s", `<sound model='ich6'/>`, `<sound model='ac97'/>`},
		"host devices":   {"|%s", `<hostdev type='pci'><source><address bus='1' slot='0'/></source></hostdev>`, `<hostdev type='pci'><source><address bus='2' slot='0'/></source></hostdev>`},
		"NUMA cells":     {"<vcpu>2</vcpu><cpu><numa>%s</numa></cpu>", `<cell cpus='0' memory='16384'/>`, `<cell cpus='1' memory='49152'/>`},
	} {
		t.Run(name, func(t *testing.T) {
			around, first, second := items[0], items[1], items[2]
			moved, fresh := manage(t, fmt.Sprintf(around, first+second)), manage(t, fmt.Sprintf(around, second+first))
			macs := generatedMAC.FindAllString(moved.stored, -1)
			plan := moved.edit(fmt.Sprintf(around, second+first))
			assert.Len(t, plan.Changes(), 1)
			assert.Equal(t, computeattr.PowerCycle, plan.Effect())
			moved.assertSilent()
			assert.Equal(t, identity.ReplaceAllString(fresh.stored, ""), identity.ReplaceAllString(moved.stored, ""))
			slices.Reverse(macs)
			assert.Equal(t, macs, generatedMAC.FindAllString(moved.stored, -1))
		})
	}
}

var (
	generatedMAC = regexp.MustCompile(`<mac .*`)
	identity     = regexp.MustCompile(`managed-[\d-]+|<uuid>.*|<mac .*`)
)

func TestDaemonEditsConverge(t *testing.T) {
	const qxl, virtio, vnc = `<video><model type='qxl'/></video>`, `<video><model type='virtio'/></video>`, `<graphics type='vnc'/>`
	const agent = `<channel type='unix'>%s<target type='virtio' name='a'/></channel>`
	const q35 = `<os><type machine='q35'>hvm</type></os>|<rng model='virtio'><backend model='random'/></rng>`
	for name, c := range map[string]struct{ before, after, once string }{
		"a bridge beside the root":   {"|" + vnc, "|" + vnc + `<controller type='pci' model='pci-bridge'/>`, "model='pci-bridge'"},
		"a source is written down":   {"|" + fmt.Sprintf(agent, ""), "<title>a</title>|" + fmt.Sprintf(agent, `<source mode='bind'/>`), "<channel"},
		"a bridge beside ports":      {q35, q35 + `<controller type='pci' model='pcie-to-pci-bridge'/>`, "model='pcie-to-pci-bridge'"},
		"a card comes first":         {"|" + qxl, "|" + virtio + qxl, "type='virtio' heads='1' primary='yes'"},
		"a card becomes primary":     {"|" + qxl + virtio, "|" + qxl + `<video><model type='virtio' primary='yes'/></video>`, "type='virtio' heads='1' primary='yes'"},
		"libvirt's card is replaced": {"|" + vnc, "|" + vnc + qxl, "<video>"},
		"its mouse is written down":  {"|" + vnc, "|" + vnc + `<input type='mouse'/>`, "'mouse'"},
		"its console is too":         {`|<serial type='pty'/>`, `|<serial type='pty'/><console type='pty'/>`, "<console"},
		"a second console comes":     {`|<serial type='pty'/>`, `|<serial type='pty'/><console type='pty'><target type='virtio'/></console>`, "<target type='virtio'"},
		"a port comes first":         {`|<serial type='pty'/>`, `|<serial type='null'/><serial type='pty'/>`, "<console type='null'"},
		"two timers become another":  {`<clock><timer name='rtc'/><timer name='pit'/></clock>`, `<clock><timer name='hpet'/></clock>`, "<timer"},
		"a display of another type":  {"|" + vnc, `|<graphics type='spice'/>`, "<graphics"},
		"all devices go":             {`|<console type='pty'/><interface type='user'/>`, "<title>a</title>", "'pci-root'"},
	} {
		t.Run(name, func(t *testing.T) {
			m := manage(t, c.before)
			if m.in.Config = m.config(c.after); !planOf(t, m.in).IsEmpty() {
				m.edit(c.after)
			}
			m.assertSilent()
			assert.Equal(t, 1, strings.Count(m.stored, c.once), m.stored)
			assert.Equal(t, strings.Contains(c.after, "<serial"), strings.Contains(m.stored, "<serial"), m.stored)
		})
	}
}

func TestDaemonKnowsADeviceThatIsWrittenDownLater(t *testing.T) {
	for _, device := range []string{
		`<hostdev type='pci'><source><address type='pci' bus='1' slot='0x0'/></source></hostdev>`,
		`<hostdev type='usb'><source><vendor id='0x46D'/><product id='0xc52b'/></source></hostdev>`,
		`<hostdev type='usb'><source><address bus='1' device='2'/></source></hostdev>`,
		`<hostdev type='mdev' model='vfio-pci'><source><address uuid='C2177883F1BB47F0914D32A22E3A8804'/></source></hostdev>`,
		`<hostdev type='scsi'><source><adapter name='scsi_host1'/><address bus='0' target='1' unit='0'/></source></hostdev>`,
		`<rng model='virtio'><backend model='random'>/dev/urandom</backend></rng>`,
		`<interface type='user'><mac address='52:54:00:AB:00:01'/></interface>`,
		`<graphics type='vnc'/>`, `<sound model='ich6'/>`, `<input type='tablet'/>`, `<watchdog model='i6300esb'/>`,
		`<smartcard mode='passthrough' type='null'/>`,
	} {
		m := manage(t, "<title>a</title>")
		m.in.Remote = parseXML(t, store(t, m.name, strings.Replace(m.stored, "</devices>", device+"</devices>", 1)))
		m.in.Config = m.config("<title>a</title>|" + device)
		assert.Empty(t, summary(planOf(t, m.in)), device)
	}
}
