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

func disk(source, dev, bus, more string) string {
	return fmt.Sprintf(`<disk><source %s/><target dev='%s' bus='%s'/>%s</disk>`, source, dev, bus, more)
}

// kindsOf names the calls, with "later" for a change that waits for a power cycle.
func kindsOf(request libvirtattr.Request) string {
	var kinds []string
	for _, call := range request.Calls {
		kinds = append(kinds, strings.TrimSuffix(strings.TrimSuffix(string(call.Kind), "Flags"), "Device"))
		if call.AfterDetach {
			kinds = append(kinds, "if detached")
		}
	}
	if len(request.PowerCycle) > 0 {
		kinds = append(kinds, "later")
	}
	return strings.Join(kinds, ", ")
}

func TestNoSourceIsAttachedTwice(t *testing.T) {
	const a, b, rbd, readOnly = "file='/a'", "file='/b'", "protocol='rbd' name='p/a'", "<readonly/>"
	vda, vdb := disk(a, "vda", "virtio", ""), disk(a, "vdb", "virtio", "")
	for name, c := range map[string]struct{ before, after, want string }{
		"from IDE":            {disk(a, "hda", "ide", "<shareable/>"), disk(a, "vda", "virtio", "<shareable/>"), "later"},
		"from SATA":           {disk(rbd, "sda", "sata", ""), disk(rbd, "vda", "virtio", ""), "later"},
		"read-only, from IDE": {disk(a, "hda", "ide", readOnly), disk(a, "vda", "virtio", readOnly), "later"},
		"spelled otherwise":   {disk("dev='//a'", "hda", "ide", ""), vda, "later"},
		"from SCSI":           {disk(a, "sda", "scsi", ""), vda, "Detach, Attach, if detached"},
		"another source":      {disk(b, "hda", "ide", ""), vda, "Attach, later"},
		"its disk is edited":  {vda, disk(b, "vda", "virtio", "") + vdb, "later"},
		"read-only, twice":    {disk(a, "hda", "ide", readOnly), disk(a, "hda", "ide", readOnly) + disk(a, "vda", "virtio", readOnly), "Attach"},
	} {
		before := xmlOf(t, "|"+c.before)
		request := requestOf(t, computeattr.Input{Previous: before, Config: xmlOf(t, "|"+c.after), Remote: before})
		assert.Equal(t, c.want, kindsOf(request), name)
	}

	// An earlier apply removed these from the definition, and the guest still has them.
	for running, added := range map[string]string{"|" + disk(a, "hda", "ide", ""): "|" + vda, nics("a:1"): nics("b:1")} {
		remote, err := libvirtattr.WithRunning(xmlOf(t, "|<hub/>"), xmlOf(t, running))
		require.NoError(t, err)
		assert.Equal(t, "later", kindsOf(requestOf(t, computeattr.Input{Config: xmlOf(t, added), Remote: remote})), added)
	}
}

func TestANICIsFoundByItsMAC(t *testing.T) {
	const nic = `<interface><mac address='52:54:00:00:00:01'/><address type='pci' slot='%d'/></interface>`
	one, twin := fmt.Sprintf(nic, 3), fmt.Sprintf(nic, 4)
	for _, after := range []string{"", strings.Replace(one, "<mac", "<link state='down'/><mac", 1)} {
		before := xmlOf(t, "|<hub/>"+one)
		request := requestOf(t, computeattr.Input{Previous: before, Config: xmlOf(t, "|<hub/>"+after), Remote: before})
		require.Len(t, request.Calls, 1)
		assert.Contains(t, request.Calls[0].Text, "52:54:00:00:00:01")
		assert.NotContains(t, request.Calls[0].Text, "slot")

		// A call could hit the other NIC with this MAC.
		before = xmlOf(t, "|<hub/>"+twin+one)
		assert.Equal(t, "later", kindsOf(requestOf(t, computeattr.Input{Previous: before, Config: xmlOf(t, "|<hub/>"+twin+after), Remote: before})))
	}
}

func TestWhatAMachineCanPlug(t *testing.T) {
	const (
		pc, q35 = `<os><type machine='pc-i440fx-7.2'/></os>`, `<os><type machine='pc-q35-7.2'/></os>`
		acpi    = `<features><acpi/></features>`
		root    = `<controller type='pci' index='0' model='pcie-root'/>`
		port    = `<controller type='pci' index='1' model='pcie-root-port'/>`
		nic     = `<interface><model type='virtio'/></interface>`
	)
	virtio, scsi, usb := disk("file='a'", "vda", "virtio", ""), disk("file='a'", "sda", "scsi", ""), disk("file='a'", "sda", "usb", "")
	for _, c := range []struct{ machine, device, add, drop string }{
		{pc + "|", virtio, "later", "later"},
		{pc + "|", nic, "later", "later"},
		{pc + "|", scsi, "later", "Detach"},
		{pc + "|<controller type='scsi'/>", scsi, "Attach", "Detach"},
		{pc + "|", usb, "Attach", "Detach"},
		{pc + "|", strings.Replace(nic, "virtio", "usb-net", 1), "Attach", "Detach"},
		{pc + acpi + "|", virtio, "Attach", "Detach"},
		{pc + acpi + "|<controller type='usb' model='none'/>", usb, "later", "Detach"},
		{pc + acpi + "|<controller type='pci' index='0' model='pci-root'><target hotplug='off'/></controller>", nic, "later", "later"},
		{`<os><type machine='microvm'/></os>` + acpi + "|", virtio, "later", "later"},
		{q35 + "|" + root + port, virtio, "Attach", "Detach"},
		{q35 + "|" + root + port + `<rng><address type='pci' bus='0x01'/></rng>`, virtio, "later", "later"},
		{q35 + "|" + root + port, disk("file='a'", "vda", "virtio", `<address type='pci' bus='0x01' slot='0'/>`), "Attach", "Detach"},
		{q35 + "|" + root + port, disk("file='a'", "vda", "virtio", `<address type='pci' bus='0' slot='9'/>`), "later", "later"},
		{"|", disk("file='a'", "vda", "virtio", `<address type='virtio-mmio'/>`), "later", "later"},
	} {
		without, with := xmlOf(t, c.machine+"<hub/>"), xmlOf(t, c.machine+"<hub/>"+c.device)
		assert.Equal(t, c.add, kindsOf(requestOf(t, computeattr.Input{Previous: without, Config: with, Remote: without})), c)
		assert.Equal(t, c.drop, kindsOf(requestOf(t, computeattr.Input{Previous: with, Config: without, Remote: with})), c)
	}
}

func TestWhichVCPUCountsAreLive(t *testing.T) {
	const domain = `<vcpu current='%d'>12</vcpu><os><type %s/></os><cpu><topology threads='4'/></cpu>`
	for board, want := range map[string][2]string{
		"arch='x86_64'":                   {"SetVcpus", "SetVcpus"},
		"arch='ppc64le'":                  {"later", "SetVcpus"},
		"arch='aarch64'":                  {"later", "later"},
		"arch='x86_64' machine='microvm'": {"later", "later"},
	} {
		for i, count := range []int{6, 8} {
			in := computeattr.Input{Config: xmlOf(t, fmt.Sprintf(domain, count, board)), Remote: xmlOf(t, fmt.Sprintf(domain, 4, board))}
			assert.Equal(t, want[i], kindsOf(requestOf(t, in)), "%s: %d", board, count)
		}
	}
}

func TestAMediumBringsItsFormat(t *testing.T) {
	const drive = `|<disk device='cdrom' type='%s'><driver type='%s'/><source %s/><target dev='hdc'/></disk>`
	before := xmlOf(t, fmt.Sprintf(drive, "file", "raw", "file='a'"))
	after := xmlOf(t, fmt.Sprintf(drive, "block", "qcow2", "dev='b'"))
	request := requestOf(t, computeattr.Input{Previous: before, Config: after, Remote: before})
	assert.Equal(t, `UpdateDeviceFlags 0 <disk device="cdrom" type="block"> <driver type="qcow2"/> <source dev="b"/> <target dev="hdc"/> </disk>`, callsOf(request))
	assert.Empty(t, request.PowerCycle)

	// libvirt opens no medium again that is in the drive already.
	after = xmlOf(t, fmt.Sprintf(drive, "file", "qcow2", "file='a'"))
	assert.Equal(t, "later", kindsOf(requestOf(t, computeattr.Input{Previous: before, Config: after, Remote: before})))
	after = xmlOf(t, `|<disk><driver type='qcow2'/><target dev='hdc'/></disk>`)
	assert.Equal(t, "later", kindsOf(requestOf(t, computeattr.Input{Config: after, Remote: before})))
}
