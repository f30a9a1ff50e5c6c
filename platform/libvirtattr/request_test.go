package libvirtattr_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

func requestOf(t testing.TB, in computeattr.Input) libvirtattr.Request {
	t.Helper()
	request, err := libvirtattr.UpdateRequest(planOf(t, in))
	require.NoError(t, err)
	return request
}

func callsOf(request libvirtattr.Request) string {
	var calls []string
	for _, c := range request.Calls {
		calls = append(calls, strings.Join(strings.Fields(fmt.Sprintln(c.Kind, c.Name, c.Namespace, c.Value, c.CPUs, c.Text)), " "))
	}
	return strings.Join(calls, "; ")
}

func TestCallsAndEffectsAgree(t *testing.T) {
	const (
		vda   = `<disk device='disk'><source file='a'/><target dev='vda' bus='virtio'/></disk>`
		cdrom = `<disk device='cdrom'><target dev='hdc' bus='ide'/></disk>`
		nic   = `<interface type='user'><mac address='52:54:00:00:00:01'/></interface>`
		base  = `<memory>4096</memory><vcpu current='2'>4</vcpu><cputune><shares>9</shares><quota>1000</quota></cputune>|<memballoon model='virtio'/>` + vda + cdrom + nic
	)
	for _, c := range []struct{ old, new, calls, powerCycle string }{
		{"current='2'", "current='3'", "SetVcpusFlags 3", ""},
		{" current='2'", "", "SetVcpusFlags 4", ""},
		{"current='2'", "current='1'", "", "/vcpu/@current"},
		{"'2'>4", "'6'>8", "", "/vcpu/@current /vcpu/#text"},
		{"'2'>4", "'3'>8", "SetVcpusFlags 3", "/vcpu/#text"},
		{"<vcpu ", "<currentMemory unit='M'>2</currentMemory><vcpu ", "SetMemoryFlags 2048", ""},
		{"4096</memory>", "8192</memory><currentMemory>8192</currentMemory>", "", "/memory/#text /currentMemory"},
		{"<shares>9", "<vcpupin vcpu='1' cpuset='3,2'/><emulatorpin cpuset='0'/><shares>10", "PinVcpuFlags 1 2-3; PinEmulator 0 0; SetSchedulerParameters cpu_shares 10", ""},
		{"<quota>1000</quota>", "", "SetSchedulerParameters vcpu_quota -1", ""},
		{"<shares>9</shares>", "", "", "/cputune/shares"},
		{"<vcpu ", "<title>a</title><metadata><a:x xmlns:a='urn:a'><a:y/></a:x></metadata><vcpu ", "SetMetadata(title) 0 a; SetMetadata(element) a urn:a 0 <x> <y/> </x>", ""},
		{vda, `<disk><target dev='vdb'/></disk>`, `DetachDeviceFlags 0 <disk device="disk"> <source file="a"/> <target dev="vda" bus="virtio"/> </disk>; AttachDeviceFlags 0 <disk> <target dev="vdb"/> </disk>`, ""},
		{vda, vda + `<disk><target dev='sda' bus='sata'/></disk>`, "", "/devices/disk/1"},
		{"file='a'", "file='b'", "", "/devices/disk/0/source/@file"},
		{"<target dev='hdc'", "<source file='iso'/><serial>1</serial><target dev='hdc'", `UpdateDeviceFlags 0 <disk device="cdrom"> <target dev="hdc" bus="ide"/> <source file="iso"/> </disk>`, "/devices/disk/1/serial"},
		{vda + cdrom, "", `DetachDeviceFlags 0 <disk device="disk"> <source file="a"/> <target dev="vda" bus="virtio"/> </disk>`, "/devices/disk"},
		{cdrom, "", "", "/devices/disk/1"},
		{nic, "", `DetachDeviceFlags 0 <interface type="user"> <mac address="52:54:00:00:00:01"/> </interface>`, ""},
		{"00:01", "00:02", "", "/devices/interface/0/mac/@address"},
		{"</interface>", "<link state='down'/></interface>", `UpdateDeviceFlags 0 <interface type="user"> <mac address="52:54:00:00:00:01"/> <link state="down"/> </interface>`, ""},
	} {
		request := requestOf(t, computeattr.Input{Previous: xmlOf(t, base), Config: xmlOf(t, strings.Replace(base, c.old, c.new, 1)), Remote: xmlOf(t, base)})
		assert.Equal(t, c.calls, callsOf(request), c.new)
		assert.Equal(t, c.powerCycle, strings.Join(request.PowerCycle, " "), c.new)
	}
	assert.Zero(t, requestOf(t, computeattr.Input{Config: xmlOf(t, base), Remote: xmlOf(t, base)}))
}

func TestOnlyTheMetadataThatLibvirtKeepsHasACall(t *testing.T) {
	const first, second = `<a:x xmlns:a='urn:a'>1</a:x>`, `<a:x xmlns:a='urn:a'>2</a:x>`
	stored := xmlOf(t, "<metadata>"+first+"</metadata>")
	for elements, calls := range map[string]string{
		first + second: "", second + first: "SetMetadata(element) a urn:a 0 <x>2</x>", first + "<bare/>": "",
	} {
		request := requestOf(t, computeattr.Input{Previous: stored, Config: xmlOf(t, "<metadata>"+elements+"</metadata>"), Remote: stored})
		assert.Equal(t, calls, callsOf(request), elements)
	}
}

func TestANewNICHasOneMAC(t *testing.T) {
	addresses := func(uuid string) []string {
		request := requestOf(t, computeattr.Input{Config: xmlOf(t, nics("a a")), Remote: xmlOf(t, "<uuid>"+uuid+"</uuid>")})
		macs := regexp.MustCompile(`52:54:00(:\w\w){3}`)
		assert.Equal(t, macs.FindAllString(request.XML, -1), macs.FindAllString(callsOf(request), -1))
		return macs.FindAllString(request.XML, -1)
	}
	first, second := addresses("1"), addresses("2")
	require.Len(t, first, 2)
	assert.NotEqual(t, first[0], first[1])
	assert.NotEqual(t, first[0], second[0])
}

func TestDriftOfTheRunningDomain(t *testing.T) {
	const plugged = `<vcpus><vcpu id='2' enabled='yes' hotpluggable='yes'/></vcpus>`
	const pin = `<cputune><vcpupin vcpu='0' cpuset='%d'/></cputune>`
	two, three := `<vcpu current='2'>4</vcpu>`, `<vcpu current='3'>4</vcpu>`
	for name, c := range map[string]struct{ config, stored, live, calls string }{
		"a vCPU was plugged":             {two, two, three + plugged, "SetVcpusFlags 2"},
		"a vCPU was unplugged":           {`<vcpu>4</vcpu>`, `<vcpu>4</vcpu>`, three, "SetVcpusFlags 4"},
		"only the definition changed":    {three, two, three + plugged, "SetVcpusFlags 3"},
		"fewer wait for a power cycle":   {two, two, three, ""},
		"more wait for a power cycle":    {`<vcpu>4</vcpu>`, `<vcpu>4</vcpu>`, `<vcpu>2</vcpu>`, ""},
		"a pin was moved":                {fmt.Sprintf(pin, 0), fmt.Sprintf(pin, 0), fmt.Sprintf(pin, 1), "PinVcpuFlags 0 0"},
		"a pin of somebody else's moved": {two, two + fmt.Sprintf(pin, 0), two + fmt.Sprintf(pin, 1), ""},
	} {
		remote, err := libvirtattr.WithRunning(xmlOf(t, c.stored), xmlOf(t, c.live))
		require.NoError(t, err)
		request := requestOf(t, computeattr.Input{Config: xmlOf(t, c.config), Remote: remote})
		assert.Equal(t, c.calls, callsOf(request), name)
		assert.Equal(t, c.calls == "", request.XML == "", name)
		assert.Empty(t, request.PowerCycle, name)
	}
}
