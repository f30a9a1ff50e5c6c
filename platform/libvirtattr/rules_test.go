package libvirtattr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// xmlOf parses the children of a domain. Those of <devices> come after a bar.
func xmlOf(t testing.TB, children string) computeattr.Blob {
	t.Helper()
	if children == "" {
		return computeattr.Blob{}
	}
	if rest, devices, ok := strings.Cut(children, "|"); ok {
		children = rest + "<devices>" + devices + "</devices>"
	}
	return parseXML(t, "<domain>"+children+"</domain>")
}

func summary(plan computeattr.Plan) string {
	var lines []string
	for _, change := range plan.Changes() {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(change.Op, " ", change.Path, " ", change.Effect)))
	}
	return strings.Join(lines, "; ")
}

// Each case is what was sent, what libvirt returns for it, and an answer that differs.
func TestWhatLibvirtRewritesIsNoChange(t *testing.T) {
	const dimm = `|<memory model='dimm'><target><size unit='M'>1</size></target></memory>`
	const cells = `<cpu><numa><cell cpus='0' memory='1024'/></numa></cpu>`
	for _, c := range [][3]string{
		{`<memory unit='b'>1025</memory>`, `<memory unit='KiB'>2</memory>`, `<memory unit='KiB'>1</memory>`},
		{`<memory> 02048 </memory>`, `<memory unit='KiB'>2048</memory>`, `<memory unit='MiB'>2048</memory>`},
		{`<features><smm><tseg>1</tseg></smm></features>`, `<features><smm><tseg unit='KiB'>1024</tseg></smm></features>`, `<features><smm><tseg unit='KiB'>1</tseg></smm></features>`},
		{`<memory>1024</memory>` + cells + dimm, `<memory>2048</memory>` + cells + dimm, `<memory>3072</memory>` + cells + dimm},
		{`<vcpu>2</vcpu>` + cells, `<vcpu>2</vcpu>` + strings.Replace(cells, "'0'", "'0-1'", 1), `<vcpu>2</vcpu>` + strings.Replace(cells, "'0'", "'1'", 1)},
		{`<vcpu>2</vcpu>`, `<vcpu placement='static'>2</vcpu>`, `<vcpu current='1'>2</vcpu>`},
		{`<cputune><vcpupin vcpu='01' cpuset='0-3,^1'/></cputune>`, `<cputune><vcpupin vcpu='1' cpuset='0,2-3'/></cputune>`, `<cputune><vcpupin vcpu='1' cpuset='0-3'/></cputune>`},
		{`<title/><cputune><quota>0</quota></cputune><features/>`, `<name>a</name>`, `<cputune><quota>1000</quota></cputune>`},
		{
			`<cputune><vcpusched vcpus='0-1' scheduler='idle'/></cputune>`,
			`<cputune><vcpusched vcpus='0' scheduler='idle'/><vcpusched vcpus='1' scheduler='idle'/></cputune>`,
			`<cputune><vcpusched vcpus='0' scheduler='idle'/><vcpusched vcpus='1' scheduler='batch'/></cputune>`,
		},
		{`<os><type machine='virt'/></os>`, `<os><type machine='virt-7.2'/></os>`, `<os><type machine='virtex-ml507'/></os>`},
		{`<os><type machine='pc'/></os>`, `<os><type machine='pc-i440fx-rhel7.6.0'/></os>`, `<os><type machine='pc-q35-7.2'/></os>`},
		{`<metadata><a:x xmlns:a='urn:a'><a:y/></a:x></metadata>`, `<metadata><b:x xmlns:b='urn:a'><b:y/></b:x></metadata>`, `<metadata><a:x xmlns:a='urn:a'><a:y/><a:z/></a:x></metadata>`},
		{`<metadata><a:x xmlns:a='urn:a' port='01'/></metadata>`, `<metadata><b:x xmlns:b='urn:b'/><a:x xmlns:a='urn:a' port='01'/></metadata>`, `<metadata><a:x xmlns:a='urn:a' port='1'/></metadata>`},
		{`|<rng><address slot='010'/></rng>`, `|<rng><address slot='0x08'/></rng>`, `|<rng><address slot='0x0a'/></rng>`},
		{`|<panic><address iobase='505'/></panic>`, `|<panic><address iobase='0x505'/></panic>`, `|<panic><address iobase='0x1f9'/></panic>`},
		{`|<interface><ip address='FD00:0::1'/></interface>`, `|<interface><ip address='fd00::1'/></interface>`, `|<interface><ip address='fd00::2'/></interface>`},
		{`|<redirfilter><usbdev class='8' version='9.4'/></redirfilter>`, `|<redirfilter><usbdev class='0x08' version='9.40'/></redirfilter>`, `|<redirfilter><usbdev class='0x08' version='9.04'/></redirfilter>`},
		{`|<filesystem fmode='644'/>`, `|<filesystem fmode='0644'/>`, `|<filesystem fmode='0420'/>`},
		{`|<interface><mac address='2:A:0:0:0:B'/></interface>`, `|<interface><mac address='02:0a:00:00:00:0b'/></interface>`, `|<interface><mac address='20:0a:00:00:00:0b'/></interface>`},
		{`|<interface><target dev='vnet0'/><alias name='net0'/></interface>`, `|<interface><target dev='vnet7'/></interface>`, `|<interface><target dev='tap0'/></interface>`},
		{`|<graphics port='-1' tlsPort='-1' autoport='yes'/>`, `|<graphics autoport='yes'/>`, `|<graphics port='5901' autoport='no'/>`},
		{`|<graphics port='-1'/>`, `|<graphics port='5900' autoport='yes'/>`, `|<graphics port='5900' autoport='no'/>`},
		{`|<serial type='pty'><source path='/dev/pts/3'/></serial>`, `|<serial type='pty'/>`, `|<serial type='dev'><source path='/dev/pts/3'/></serial>`},
		{
			`|<disk><source protocol='iscsi' name='iqn'/><target dev='vda' tray='closed'/></disk>`,
			`|<disk><source protocol='iscsi' name='iqn/0'/><target dev='vda'/></disk>`,
			`|<disk><source protocol='iscsi' name='iqn/1'/><target dev='vda'/></disk>`,
		},
		{
			`|<controller type='pci' model='pcie-root-port'/><controller type='pci' model='pcie-root'/><controller type='usb'/>`,
			`|<controller type='usb' index='0'/><controller type='pci' index='0' model='pcie-root'/><controller type='pci' index='1' model='pcie-root-port'/>`,
			`|<controller type='usb' index='0'/><controller type='pci' index='0' model='pcie-root'/><controller type='pci' index='1' model='pci-bridge'/>`,
		},
	} {
		sent := xmlOf(t, c[0])
		for _, previous := range []computeattr.Blob{{}, sent} {
			assert.Empty(t, summary(planOf(t, computeattr.Input{Previous: previous, Config: sent, Remote: xmlOf(t, c[1])})), c[0])
			assert.NotEmpty(t, summary(planOf(t, computeattr.Input{Previous: previous, Config: sent, Remote: xmlOf(t, c[2])})), c[0])
		}
	}
}

// nics writes a NIC for each word: its network, and after a colon the end of its MAC.
func nics(words string) string {
	text := "|"
	for word := range strings.FieldsSeq(words) {
		network, mac, hasMAC := strings.Cut(word, ":")
		if text += "<interface>"; hasMAC {
			text += "<mac address='52:54:00:00:00:0" + mac + "'/>"
		}
		text += "<source network='" + network + "'/></interface>"
	}
	return text
}

func TestNICsKeepTheirMACs(t *testing.T) {
	for name, c := range map[string]struct{ previous, echo, config, remote, want string }{
		"the first is dropped":        {"a b", "", "b", "a:1 b:2", "b:2"},
		"one of two alike is dropped": {"a a", "", "a", "a:1 a:2", "a:1"},
		"one is edited":               {"a b", "", "b b", "a:1 b:2", "b:1 b:2"},
		"two change places":           {"a b", "", "b a", "a:1 b:2", "b:2 a:1"},
		"two with MACs change places": {"a:1 b:2", "", "b:2 a:1", "a:1 b:2", "b:2 a:1"},
		"one comes between":           {"a b", "", "a c b", "a:1 b:2", "a:1 c b:2"},
		"one goes and one comes":      {"a b", "", "b c", "a:1 b:2", "b:2 c"},
		"beside somebody else's":      {"a", "", "a c", "x:9 a:1", "x:9 a:1 c"},
		"somebody else's stays":       {"a b", "", "a", "a:1 b:2 x:9", "a:1 x:9"},
		"a MAC is written down":       {"a a", "", "a:2 a", "a:1 a:2", "a:2 a:1"},
		"a MAC is dropped":            {"a:1", "", "a", "a:1", "a:1"},
		"a MAC is edited":             {"a:1", "", "a:2", "a:1", "a:2"},
		"an import names the second":  {"", "", "b", "a:1 b:2", "a:1 b:2"},
		"an import has a new MAC":     {"", "", "a:3", "a:1", "a:1 a:3"},
		"moved outside":               {"a", "a:1", "a", "a:9 x:1", "a:9 a:1"},
		"exchanged outside":           {"a", "a:1", "a", "x:9", "x:9 a"},
		"dropped after that":          {"a b", "a:1 b:2", "a", "a:1 x:9", "a:1 x:9"},
	} {
		in := computeattr.Input{Config: xmlOf(t, nics(c.config)), Remote: xmlOf(t, nics(c.remote))}
		if c.previous != "" {
			in.Previous = xmlOf(t, nics(c.previous))
		}
		if c.echo != "" {
			in.Applied, in.Echo = in.Previous, xmlOf(t, nics(c.echo))
		}
		assert.Equal(t, formatXML(t, xmlOf(t, nics(c.want))), formatXML(t, planOf(t, in).Merged()), name)
	}
}

func TestWhatLibvirtDerivedGoesWithItsCause(t *testing.T) {
	const pci, drive = `<address type='pci' slot='3'/>`, `<address type='drive' unit='0'/>`
	for _, c := range []struct{ previous, config, remote, want string }{
		{`<memory>1</memory>`, `<memory>2</memory>`, `<memory>1</memory><currentMemory>1</currentMemory>`, `<memory>2</memory>`},
		{`<memory>2</memory>`, `<memory>3</memory>`, `<memory>2</memory><currentMemory>1</currentMemory>`, `<memory>3</memory><currentMemory>1</currentMemory>`},
		{
			`<cputune><vcpusched vcpus='0-1' scheduler='idle'/></cputune>`, `<cputune><vcpusched vcpus='0' scheduler='idle'/></cputune>`,
			`<cputune><vcpusched vcpus='0' scheduler='idle'/><vcpusched vcpus='1' scheduler='idle'/></cputune>`, `<cputune><vcpusched vcpus='0' scheduler='idle'/></cputune>`,
		},
		{`<name>a</name>`, `<cpu mode='host-model'/>`, `<cpu mode='custom' check='none'><model>qemu64</model></cpu>`, `<cpu mode='host-model'/>`},
		{`|<graphics port='-1'/>`, `|<graphics port='5901'/>`, `|<graphics port='-1' autoport='yes' passwd='x'/>`, `|<graphics port='5901' passwd='x'/>`},
		{`|<graphics listen='a'/>`, `|<graphics listen='b'/>`, `|<graphics listen='a'><listen address='a'/></graphics>`, `|<graphics listen='b'/>`},
		{`|<disk><target dev='sda' bus='sata'/></disk>`, `|<disk><target dev='sda' bus='usb'/></disk>`, `|<disk><target dev='sda' bus='sata'/>` + drive + `</disk>`, `|<disk><target dev='sda' bus='usb'/></disk>`},
		{`|<disk><driver cache='none'/><target dev='vda'/></disk>`, `|<disk><target dev='vda'/></disk>`, `|<disk><driver type='qcow2' cache='none'/><target dev='vda'/></disk>`, `|<disk><driver type='qcow2'/><target dev='vda'/></disk>`},
		{`|<disk><source><auth><secret uuid='1'/></auth></source><target dev='vda'/></disk>`, `|<disk><source><auth><secret uuid='1'/></auth></source><target dev='vda'/></disk>`, `|<disk><source><auth><secret usage='u'/></auth></source><target dev='vda'/></disk>`, `|<disk><source><auth><secret uuid='1'/></auth></source><target dev='vda'/></disk>`},
		{`|<disk><backingStore type='file' index='1'/><target dev='vda'/></disk>`, `|<disk><target dev='vda'/></disk>`, `|<disk><backingStore type='file'/><target dev='vda'/></disk>`, `|<disk><target dev='vda'/></disk>`},
		{
			`|<disk><source dev='/dev/a'/><target dev='vda'/></disk>`, `|<disk><source dev='/dev/a'/><target dev='vda'/></disk>`,
			`|<disk><source file='/a' startupPolicy='optional'/><target dev='vda'/></disk>`, `|<disk><source startupPolicy='optional' dev='/dev/a'/><target dev='vda'/></disk>`,
		},
		{`|<memballoon model='virtio'/><hub/>`, `|<hub/>`, `|<hub/><memballoon model='virtio'>` + pci + `</memballoon>`, `|<hub/>`},
		{`<uuid>1</uuid>|<rng>` + pci + `</rng>`, `|<rng/>`, `<uuid>1</uuid>|<rng>` + pci + `</rng>`, `<uuid>1</uuid>|<rng>` + pci + `</rng>`},
		{`|<console type='pty'/><hub/>`, `|<hub/>`, `|<serial type='pty'/><console type='pty'><target type='serial'/></console><hub/>`, `|<hub/>`},
		{`|<serial type='pty'/><hub/>`, `|<hub/>`, `|<serial type='pty'/><console type='pty'><target type='serial'/></console><hub/>`, `|<hub/>`},
		{`|<console type='pty'/>`, `|<console type='null'/>`, `|<serial type='pty'/><console type='pty'><target type='serial'/></console>`, `|<serial type='null'/><console type='null'><target type='serial'/></console>`},
		{`|<graphics type='spice'/>`, `|<hub/>`, `|<graphics type='spice'/><audio id='1' type='spice'/><hub/>`, `|<hub/>`},
		{`|<memballoon model='virtio'/>`, `|<memballoon model='none'/>`, `|<memballoon model='virtio'>` + pci + `</memballoon>`, `|<memballoon model='none'/>`},
		{
			`|<controller type='usb' model='ich9-ehci1'/>`, `|<controller type='usb' model='qemu-xhci'/>`,
			`|<controller type='usb' model='ich9-ehci1'>` + pci + `</controller><hub><address type='usb' port='5'/></hub>`, `|<controller type='usb' model='qemu-xhci'/><hub/>`,
		},
		{
			`|<serial type='pty'/><serial type='null'/>`, `|<serial type='null'/>`,
			`|<serial type='pty'><target port='0'/></serial><serial type='null'><target port='1'/></serial>`, `|<serial type='null'><target/></serial>`,
		},
		{
			`|<video><model type='qxl'/></video><video><model type='vga'/></video>`, `|<video><model type='qxl'/></video><video><model type='vga' primary='yes'/></video>`,
			`|<video><model type='qxl' primary='yes'/>` + pci + `</video><video><model type='vga'/></video>`, `|<video><model type='qxl'/></video><video><model type='vga' primary='yes'/></video>`,
		},
		{`|<interface/>`, `|<interface><boot order='1'/></interface>`, `<os><boot dev='hd'/></os>|<interface/>`, `<os/>|<interface><boot order='1'/></interface>`},
		{`<os><type machine='pc'/></os>`, `<os><type machine='q35'/></os>`, `<os><type machine='pc-i440fx-7.2'/></os>|<controller type='pci'/><rng>` + pci + `</rng>`, `<os><type machine='q35'/></os>|<rng/>`},
	} {
		plan := planOf(t, computeattr.Input{Previous: xmlOf(t, c.previous), Config: xmlOf(t, c.config), Remote: xmlOf(t, c.remote)})
		assert.Equal(t, formatXML(t, xmlOf(t, c.want)), formatXML(t, plan.Merged()), c.config)
	}
}

func TestSecretsThatAReadOmits(t *testing.T) {
	sent, edited, bare := xmlOf(t, `|<graphics passwd='hunter2'/>`), xmlOf(t, `|<graphics passwd='hunter3'/>`), xmlOf(t, `|<graphics/>`)
	for read, isDrift := range map[*computeattr.Blob]bool{&bare: false, &sent: true} {
		outcome, err := libvirtattr.Rules().Outcome(computeattr.Input{Config: sent}, *read)
		require.NoError(t, err)
		in := computeattr.Input{Previous: sent, Config: sent, Applied: outcome.Applied, Echo: outcome.Echo, Remote: bare}
		assert.Equal(t, isDrift, !planOf(t, in).IsEmpty())
		assert.Contains(t, formatXML(t, planOf(t, in).Merged()), "hunter2", "the definition must not lose its password")

		in.Config = edited
		assert.Contains(t, summary(planOf(t, in)), "/devices/graphics/0/@passwd")
		assert.NotContains(t, planOf(t, in).String(), "hunter")
	}
}

func TestOnlyAnEditReplacesADomain(t *testing.T) {
	web, db := xmlOf(t, `<name>web</name>`), xmlOf(t, `<name>db</name>`)
	renamed := planOf(t, computeattr.Input{Previous: web, Applied: web, Echo: web, Config: web, Remote: db})
	assert.True(t, renamed.IsEmpty())
	assert.Len(t, renamed.Drift(), 1)

	edited := planOf(t, computeattr.Input{Previous: web, Applied: web, Echo: web, Config: db, Remote: web})
	assert.Equal(t, computeattr.Replace, edited.Effect())
	_, err := libvirtattr.UpdateRequest(edited)
	assert.EqualError(t, err, "/name/#text: this change needs a new domain")
}

func TestAnAliasHidesNoEdit(t *testing.T) {
	pinned, alias := xmlOf(t, `<os><type machine='pc-q35-7.1'/></os>`), xmlOf(t, `<os><type machine='q35'/></os>`)
	plan := planOf(t, computeattr.Input{Previous: pinned, Applied: pinned, Echo: pinned, Config: alias, Remote: pinned})
	assert.Equal(t, "replace /os/type/@machine power_cycle", summary(plan))
}

func TestWhatLibvirtDropsConvergesByItsEcho(t *testing.T) {
	sent, read := xmlOf(t, `<future/>`+nics("a b")), xmlOf(t, nics("x:9 a:1 b:2"))
	outcome, err := libvirtattr.Rules().Outcome(computeattr.Input{Config: sent}, read)
	require.NoError(t, err)
	assert.Equal(t, []string{"/future"}, outcome.Adopted)
	assert.Empty(t, summary(planOf(t, computeattr.Input{Previous: sent, Config: sent, Applied: outcome.Applied, Echo: outcome.Echo, Remote: read})))
}

func TestALossStaysAndIsSentAgain(t *testing.T) {
	const domain = `<memory>%d</memory><currentMemory unit='M'>2</currentMemory><os><type machine='q35'/></os>|<interface><model type='%s'/><driver queues='2'/></interface>`
	sent, edited := xmlOf(t, fmt.Sprintf(domain, 1024, "e1000")), xmlOf(t, fmt.Sprintf(domain, 2048, "virtio"))
	read := xmlOf(t, `<memory unit='KiB'>1024</memory><currentMemory unit='KiB'>1024</currentMemory><os><type machine='pc-q35-7.1'/></os>|<interface><model type='e1000'/></interface>`)
	in := afterCreate(t, sent, read)
	changes := planOf(t, in).Changes()
	require.Len(t, changes, 2)
	for _, change := range changes {
		assert.Equal(t, computeattr.Loss, change.Verdict, change.Path)
	}

	in.Config = edited
	for _, part := range []string{`<currentMemory unit="M">2<`, `queues="2"`, "pc-q35-7.1"} {
		assert.Contains(t, formatXML(t, planOf(t, in).Merged()), part)
	}
}

func TestAnEditSendsAgainWhatLibvirtDropped(t *testing.T) {
	sent := xmlOf(t, `<future/><vcpu current='1'>2</vcpu><os><bootmenu enable='no' timeout='9'/></os>`)
	read := xmlOf(t, `<vcpu current='2'>2</vcpu><os><bootmenu enable='no'/></os>`)
	in := afterCreate(t, sent, read)
	assert.Empty(t, summary(planOf(t, in)))
	assert.Len(t, planOf(t, in).Drift(), 2, "libvirt decides on the timeout")

	in.Config = with(t, sent, "/title/#text", "web")
	request := requestOf(t, in)
	for _, part := range []string{`<future/>`, `current="1"`, `timeout="9"`} {
		assert.Contains(t, request.XML, part)
	}
	assert.Equal(t, "SetMetadata(title) 0 web", callsOf(request))

	// What libvirt drops again gives no second warning.
	outcome, err := libvirtattr.Rules().Outcome(in, with(t, read, "/title/#text", "web"))
	require.NoError(t, err)
	assert.Empty(t, append(outcome.Adopted, outcome.Ignored...))
}

// afterCreate returns the input of the first plan after a create.
func afterCreate(t testing.TB, sent, read computeattr.Blob) computeattr.Input {
	t.Helper()
	outcome, err := libvirtattr.Rules().Outcome(computeattr.Input{Config: sent}, read)
	require.NoError(t, err)
	return computeattr.Input{Previous: sent, Config: sent, Applied: outcome.Applied, Echo: outcome.Echo, Remote: read}
}

func TestOnlyAnEditMovesNICsWithMACs(t *testing.T) {
	config, remote := xmlOf(t, nics("b:2 a:1")), xmlOf(t, nics("a:1 b:2"))
	assert.Empty(t, summary(planOf(t, computeattr.Input{Config: config, Remote: remote})), "after an import")
	assert.Empty(t, summary(planOf(t, afterCreate(t, config, remote))))

	in := afterCreate(t, xmlOf(t, nics("a a")), xmlOf(t, nics("a:1 a:2")))
	in.Config = xmlOf(t, nics("a:2 a"))
	assert.Empty(t, summary(planOf(t, in)), "a MAC that is written down")

	in = afterCreate(t, remote, remote)
	in.Config = config
	assert.Equal(t, "replace /devices/interface power_cycle", summary(planOf(t, in)))
	assert.Empty(t, requestOf(t, in).Calls)
}

// The first release numbered the items of a stored echo by their places in the configuration.
func TestAnEchoOfTheFirstReleaseOpens(t *testing.T) {
	sent := xmlOf(t, nics("a b"))
	in := computeattr.Input{Applied: sent, Config: xmlOf(t, nics("b")), Remote: xmlOf(t, nics("b:9 a:1 b:2"))}
	in.Echo = computeattr.MustParse(`{"devices": {"interface": {
		"2": {"mac": {"@address": "52:54:00:00:00:09"}, "source": {"@network": "x"}},
		"0": {"mac": {"@address": "52:54:00:00:00:01"}, "source": {"@network": "a"}},
		"1": {"mac": {"@address": "52:54:00:00:00:02"}, "source": {"@network": "b"}}}}}`)
	assert.Equal(t, formatXML(t, xmlOf(t, nics("b:9 b:2"))), formatXML(t, planOf(t, in).Merged()))
}

func TestANewHostDeviceLeavesAnothersAlone(t *testing.T) {
	const device = `<hostdev type='pci'><source><address bus='%d'/></source></hostdev>`
	theirs, own := fmt.Sprintf(device, 1), fmt.Sprintf(device, 2)
	plan := planOf(t, computeattr.Input{Config: xmlOf(t, "|"+own), Remote: xmlOf(t, "|"+theirs)})
	assert.Equal(t, formatXML(t, xmlOf(t, "|"+theirs+own)), formatXML(t, plan.Merged()))
}

func TestAForbiddenPowerCycleGivesNoRequest(t *testing.T) {
	const domain = `<memory>%d</memory><vcpu current='%d'>4</vcpu>`
	rules, stored := libvirtattr.Rules().Forbid(computeattr.PowerCycle), xmlOf(t, fmt.Sprintf(domain, 1024, 1))
	request := func(memory, online int) (libvirtattr.Request, error) {
		plan, err := rules.Plan(computeattr.Input{Previous: stored, Config: xmlOf(t, fmt.Sprintf(domain, memory, online)), Remote: stored})
		require.NoError(t, err)
		return libvirtattr.UpdateRequest(plan)
	}
	refused, err := request(2048, 2)
	require.ErrorContains(t, err, "/memory/#text: it takes a power cycle")
	assert.Zero(t, refused)

	live, err := request(1024, 2)
	require.NoError(t, err)
	assert.Equal(t, "SetVcpusFlags 2", callsOf(live))
}

func TestAWrongDocumentIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`<network><name>default</name></network>`:    "the document is <network>, not <domain>",
		`<domainsnapshot><domain/></domainsnapshot>`: "the document is <domainsnapshot>, not <domain>",
		"error: failed to get domain 'web'":          "an error message, not XML",
		`{"name": "web", "passwd": "hunter2"}`:       "has no <domain> element",
	} {
		_, err := libvirtattr.ParseXML([]byte(text))
		assert.ErrorContains(t, err, want)
	}
	for text, want := range map[string]string{
		`{"domain": {"name": {"#text": "web"}}}`:        "/domain: the document is what lies inside <domain>",
		`{"devices": {"interface": {"@type": "user"}}}`: "/devices/interface: an element that may repeat must be in an array",
		`{"memory": 1024}`:                              "/memory: an element must be an object",
	} {
		_, err := libvirtattr.Rules().Plan(computeattr.Input{Config: xmlOf(t, "<title/>"), Remote: computeattr.MustParse(text)})
		assert.ErrorContains(t, err, want)
	}
}
