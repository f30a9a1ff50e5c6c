package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// xmlGuest is a running guest with no system, and the XML that its user has written.
type xmlGuest struct {
	*guest
	text, more, images string
}

func newXMLGuest(t *testing.T) *xmlGuest {
	libvirtSocket(t)
	t.Parallel()
	g := &xmlGuest{guest: &guest{T: t, tf: (&story{T: t}).terminal(), kind: "example_domain_xml", name: fmt.Sprintf("%s-%d", t.Name(), os.Getpid())}}
	// Beside the socket, where the daemon's user can reach them.
	g.images = filepath.Join(filepath.Dir(libvirtSocket(t)), g.name)
	for _, image := range []string{"-a.img", "-b.img", "-c.iso"} {
		require.NoError(t, os.WriteFile(g.images+image, make([]byte, 1<<16), 0o600))
		require.NoError(t, os.Chmod(g.images+image, 0o666))
	}
	t.Cleanup(func() {
		if g.exists() {
			if g.id() != "-" {
				virsh(t, "destroy", g.name)
			}
			virsh(t, "undefine", g.name)
		}
	})
	g.text = `<domain type='qemu'>
  <name>` + g.name + `</name>
  <!-- small, since it is emulated -->
  <memory unit="MiB">64</memory>
  <vcpu current='1'>3</vcpu>
  <os><type machine='pc'>hvm</type></os>
  <features><acpi/></features>
  <devices>
    <controller type='scsi' model='virtio-scsi'/>
    <disk type='file'><source file='` + g.images + `-a.img'/><target dev='vda'/></disk>
    <disk type='file' device='cdrom'><target dev='hdc'/></disk>
    <interface type='user'><model type='virtio'/></interface>
  </devices>
</domain>`
	return g
}

func (g *xmlGuest) body() string { return "xml = <<XML\n" + g.text + "\nXML\n" + g.more }

func (g *xmlGuest) write(old, replacement string) {
	g.Helper()
	require.Contains(g, g.text, old)
	g.text = strings.Replace(g.text, old, replacement, 1)
}

func (g *xmlGuest) id() string   { return strings.TrimSpace(virsh(g.T, "domid", g.name)) }
func (g *xmlGuest) live() string { return virsh(g.T, "dumpxml", g.name) }

var macs = regexp.MustCompile(`<mac address='[^']*'`)

func TestAccXMLDomainChangesLive(t *testing.T) {
	g := newXMLGuest(t)
	g.create(g.body())
	id, mac := g.id(), macs.FindString(g.xml())
	require.NotEqual(t, "-", id)

	scsi := "<disk type='file'><source file='" + g.images + "-b.img'/><target dev='sda'/></disk>"
	g.write("current='1'", "current='2'")
	g.write("<os>", `<title>web</title><currentMemory unit='MiB'>48</currentMemory>
		<metadata><app:owner xmlns:app='urn:app'><app:team>a &amp; b</app:team></app:owner></metadata>
		<cputune><vcpupin vcpu='0' cpuset='0'/><emulatorpin cpuset='0'/></cputune><os>`)
	g.write("<target dev='hdc'/>", "<source file='"+g.images+"-c.iso'/><target dev='hdc'/>")
	g.write("<model type='virtio'/>", "<model type='virtio'/><link state='down'/>")
	g.write("</devices>", scsi+"<interface type='user'><model type='e1000'/></interface></devices>")
	assert.NotContains(t, g.update(g.body()), "power cycle")
	for _, part := range []string{
		"current='2'", "<title>web<", "<app:team>a &amp; b<", "<vcpupin vcpu='0' cpuset='0'", "<emulatorpin cpuset='0'",
		"-c.iso'", "<link state='down'", "dev='sda'", "e1000", mac,
	} {
		assert.Contains(t, g.live(), part)
	}
	g.has("<currentMemory unit='KiB'>49152<")
	assert.Equal(t, macs.FindAllString(g.xml(), -1), macs.FindAllString(g.live(), -1))

	g.write(scsi, "")
	assert.NotContains(t, g.update(g.body()), "power cycle")
	assert.NotContains(t, g.live(), "dev='sda'")

	// Only a guest's system can give a PCI device back.
	g.write("<interface type='user'><model type='e1000'/></interface>", "")
	assert.Contains(t, g.update(g.body()), "after a power cycle. /devices/interface: the guest has not released the device")
	g.lacks("e1000")
	assert.Equal(t, id, g.id())

	g.must(g.body(), "destroy", "-auto-approve")
	assert.False(t, g.exists())
}

func TestAccXMLDomainAttachesNoSourceTwice(t *testing.T) {
	g := newXMLGuest(t)
	shared := func(image, dev string) string {
		return "<disk type='file'><driver type='raw'/><source file='" + g.images + image + "'/><target dev='" + dev + "'/><shareable/></disk>"
	}
	g.write("</devices>", shared("-b.img", "hda")+shared("-c.iso", "vdb")+"</devices>")
	g.create(g.body())

	// IDE cannot be unplugged, and this guest never answers the request for vdb.
	g.write("dev='hda'", "dev='vdc'")
	g.write("dev='vdb'", "dev='sda'")
	assert.Contains(t, g.update(g.body()), "not attached, since the guest may still use its source")
	g.has("dev='vdc'", "dev='sda'")
	assert.NotRegexp(t, "dev='(vdc|sda)'", g.live())

	// By now only the running guest has the IDE disk.
	g.write(shared("-b.img", "vdc"), "")
	g.update(g.body())
	g.write("</devices>", shared("-b.img", "vdd")+"</devices>")
	assert.Contains(t, g.update(g.body()), "power cycle")
	assert.Equal(t, 1, strings.Count(g.live(), "-b.img"))
}

func TestAccXMLDomainFindsANICInAnotherSlot(t *testing.T) {
	g := newXMLGuest(t)
	g.create(g.body())

	// The guest keeps the disk's slot, which the definition gives to the new NIC.
	g.write("<disk type='file'><source file='"+g.images+"-a.img'/><target dev='vda'/></disk>", "")
	g.write("</devices>", "<interface type='user'><model type='e1000'/></interface></devices>")
	g.update(g.body())
	slot := regexp.MustCompile(`(?s)e1000.*?slot='(\w+)'`)
	require.NotEqual(t, slot.FindStringSubmatch(g.xml())[1], slot.FindStringSubmatch(g.live())[1])

	g.write("<model type='e1000'/>", "<model type='e1000'/><link state='down'/>")
	assert.NotContains(t, g.update(g.body()), "power cycle")
	assert.Contains(t, g.live(), "<link state='down'")
}

func TestAccXMLDomainWithoutACPI(t *testing.T) {
	g := newXMLGuest(t)
	g.write("<features><acpi/></features>", "")
	g.create(g.body())

	g.write("</devices>", "<interface type='user'><model type='e1000'/></interface></devices>")
	assert.Contains(t, g.must(g.body(), "plan"), "power cycle")
	assert.NotContains(t, g.update(g.body()), "did not reach")

	g.write("<target dev='hdc'/>", "<driver type='qcow2'/><source file='"+g.images+"-d.qcow2'/><target dev='hdc'/>")
	require.NoError(t, os.WriteFile(g.images+"-d.qcow2", emptyQCOW2(), 0o644)) //nolint:gosec // The daemon's user reads it.
	assert.NotContains(t, g.update(g.body()), "power cycle")
	assert.Regexp(t, `(?s)type='qcow2'/>\s*<source file='[^']*-d.qcow2'`, g.live())
}

// emptyQCOW2 is an image of no size: a header, and the cluster of its reference counts.
func emptyQCOW2() []byte {
	const cluster = 1 << 16
	image := make([]byte, 2*cluster)
	copy(image, "QFI\xfb")
	binary.BigEndian.PutUint32(image[4:], 2)        // the version
	binary.BigEndian.PutUint32(image[20:], 16)      // the bits of a cluster
	binary.BigEndian.PutUint64(image[48:], cluster) // the place of the reference counts
	binary.BigEndian.PutUint32(image[56:], 1)       // their clusters
	return image
}

func TestAccXMLDomainBesideACPUBlock(t *testing.T) {
	g := newXMLGuest(t)
	g.write("<vcpu current='1'>3</vcpu>", "")
	g.more = cpuBlock("vcpus = 3", "online = 1", `model = "Nehalem"`, `features = { aes = "disable" }`)
	g.create(g.body())
	id := g.id()

	g.write("<os>", "<title>web</title><os>")
	g.more = cpuBlock("vcpus = 3", "online = 2", `model = "Nehalem"`, `features = { aes = "disable" }`, `pins = { "0" = "0" }`)
	assert.NotContains(t, g.update(g.body()), "power cycle")
	for _, part := range []string{"current='2'", "<title>web<", "<vcpupin vcpu='0' cpuset='0'"} {
		assert.Contains(t, g.live(), part)
	}

	g.more = cpuBlock("vcpus = 4", "online = 2", `model = "Nehalem"`, `pins = { "1" = "0" }`)
	assert.Contains(t, g.update(g.body()), "power cycle")
	g.has("current='2'>4<", "<vcpupin vcpu='1'")
	g.lacks("aes", "<vcpupin vcpu='0'")

	g.more = cpuBlock("sockets = 2", "cores = 2", `model = "host-model"`, "numa = true")
	g.update(g.body())
	g.has("'static'>4<", "sockets='2'", "host-model", "cpus='0-3' memory='65536'")
	g.lacks("vcpupin", "Nehalem")
	assert.Equal(t, id, g.id())
}

func TestAccXMLDomainWarnsOfAPowerCycle(t *testing.T) {
	g := newXMLGuest(t)
	g.create(g.body())
	id, uuid := g.id(), virsh(t, "domuuid", g.name)

	g.write(">64<", ">96<")
	g.write(">3</vcpu>", ">4</vcpu>")
	g.write("type='virtio'", "type='e1000'")
	out := g.update(g.body())
	for _, part := range []string{"Warning", "power cycle", "/memory/#text", "/vcpu/#text", "/devices/interface/0/model/@type"} {
		assert.Contains(t, out, part)
	}
	assert.Equal(t, id, g.id())
	assert.NotContains(t, g.live(), "e1000")

	g.more = "running = false"
	g.update(g.body())
	g.more = ""
	g.update(g.body())
	for _, part := range []string{"<currentMemory unit='KiB'>98304<", ">4</vcpu>", "e1000"} {
		assert.Contains(t, g.live(), part)
	}
	assert.Equal(t, uuid, virsh(t, "domuuid", g.name))
}

func TestAccXMLDomainForbidsAPowerCycle(t *testing.T) {
	const forbid = "forbid = [\"power_cycle\", \"replace\"]\n"
	g := newXMLGuest(t)
	g.more = forbid
	g.create(g.body())
	id, stored, live, written := g.id(), g.xml(), g.live(), g.text

	// Each comes with a change that is allowed, which must not be sent either.
	for path, edit := range map[string]func(){
		"/memory/#text": func() { g.write(">64<", ">96<") },
		"/name/#text":   func() { g.write("</name>", "-2</name>") },
		"model":         func() { g.more += cpuBlock(`model = "Nehalem"`) },
	} {
		g.write("<os>", "<title>web</title><os>")
		edit()
		out, err := g.try(g.body(), "apply", "-auto-approve")
		require.Error(t, err, out)
		assert.Regexp(t, path+".*that is forbidden", out)
		assert.Equal(t, stored, g.xml())
		assert.Equal(t, live, g.live())
		g.text, g.more = written, forbid
	}

	g.write("current='1'", "current='2'")
	g.update(g.body())
	assert.Contains(t, g.live(), "current='2'")
	assert.Equal(t, id, g.id())
	assert.Equal(t, "running", strings.TrimSpace(virsh(t, "domstate", g.name)))
}

var changedLine = regexp.MustCompile(`[-+] <.*?</\w+>`)

func TestAccXMLDomainShowsDriftAsOneLine(t *testing.T) {
	g := newXMLGuest(t)
	g.create(g.body())
	id := g.id()
	shows := func(drifted, written string, command ...string) {
		t.Helper()
		virsh(t, append([]string{command[0], g.name}, command[1:]...)...)
		assert.Equal(t, []string{"- " + drifted, "+ " + written}, changedLine.FindAllString(g.must(g.body(), "plan"), -1))
	}

	shows(`<memory unit="MiB">32</memory>`, `<memory unit="MiB">64</memory>`, "setmaxmem", "32M", "--config")
	virsh(t, "desc", g.name, "--config", "not the user's")
	g.update(g.body())
	g.has("<currentMemory unit='KiB'>65536<", "not the user")

	shows("<vcpu current='2'>3</vcpu>", "<vcpu current='1'>3</vcpu>", "setvcpus", "2")
	g.write("current='1'", "current='2'")
	g.settled(g.body())

	g.write(" current='2'", "")
	g.update(g.body())
	assert.Contains(t, g.live(), "<vcpu placement='static'>3<")
	shows(`<vcpu current="1">3</vcpu>`, "<vcpu>3</vcpu>", "setvcpus", "1", "--config")
	g.update(g.body())
	g.lacks("current=")
	assert.Equal(t, id, g.id())
}

func TestAccXMLDomainImport(t *testing.T) {
	g := newXMLGuest(t)
	g.more = "running = false"
	g.define(strings.Replace(g.text, "</devices>", "<graphics type='vnc' passwd='hunter2'/></devices>", 1))
	out, err := g.try(g.body(), "apply", "-auto-approve")
	require.Error(t, err)
	assert.Contains(t, out, "exists already; import it")

	before := g.xml()
	g.must(g.body(), "import", g.address(), g.name)
	assert.NotContains(t, g.update(g.body()), "hunter2")
	assert.Equal(t, before, g.xml())

	// It takes the place of the card that libvirt added for the display.
	g.write("</devices>", "<video><model type='vga'/></video></devices>")
	g.update(g.body())
	assert.Equal(t, 1, strings.Count(g.xml(), "<video>"))
	assert.Contains(t, virsh(t, "dumpxml", "--security-info", g.name), "hunter2")

	g.write("</os>", "</so>")
	out, err = g.try(g.body(), "plan")
	require.Error(t, err)
	assert.Contains(t, out, "line 6: invalid XML")
}

func TestAccXMLDomainKeepsSecretsOutOfTheState(t *testing.T) {
	g := newXMLGuest(t)
	password := func(text string) string {
		return "running = false\n" + `xml_wo = jsonencode({ devices = { graphics = [{ "@passwd" = "` + text + `" }] } })`
	}
	g.write("</devices>", "<graphics type='vnc'/></devices>")
	g.more = password("hunter2")
	g.create(g.body())

	// Somebody else passes keys to the guest.
	secure := func() string { return virsh(t, "dumpxml", "--security-info", g.name) }
	g.define(strings.Replace(secure(), "</domain>", `
		<sysinfo type='smbios'><oemStrings><entry>hunter3</entry></oemStrings></sysinfo>
		<sysinfo type='fwcfg'><entry name='opt/key'>hunter4</entry></sysinfo>
		<commandline xmlns='http://libvirt.org/schemas/domain/qemu/1.0'><arg value='hunter5'/><env name='KEY' value='hunter6'/></commandline>
	</domain>`, 1))
	g.settled(g.body())

	g.write("<os>", "<title>web</title><os>")
	g.more = password("hunter7")
	assert.NotContains(t, g.update(g.body()), "hunter")
	assert.ElementsMatch(t, strings.Fields("hunter3 hunter4 hunter5 hunter6 hunter7"), regexp.MustCompile(`hunter\d`).FindAllString(secure(), -1))

	var state struct {
		Resources []struct{ Instances []struct{ Private []byte } }
	}
	text, err := os.ReadFile(filepath.Join(g.tf.dir, "terraform.tfstate"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &state))
	var records map[string][]byte
	require.NoError(t, json.Unmarshal(state.Resources[0].Instances[0].Private, &records))
	stored := fmt.Sprintf("%s %s", text, records)
	assert.Contains(t, stored, "oemStrings")
	assert.NotContains(t, stored, "hunter")
}
