package libvirtattr_test

import (
	"testing"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/libvirtattr"
)

func FuzzLaws(f *testing.F) {
	type setting = platformtest.Setting
	type values = []platformtest.Value
	value := func(read, sent string, wrote ...string) platformtest.Value {
		return platformtest.Value{Wrote: wrote, Read: read, Sent: sent}
	}
	const devices = `<disk type='file'><source file='a'/><target dev='vda' bus='virtio'/></disk>`
	config := xmlOf(f, `<vcpu>4</vcpu><os><type>hvm</type></os>|`+devices+`
		<interface type='user'/><graphics type='vnc'/><video><model type='vga'/></video><controller type='scsi'/>`)
	remote := xmlOf(f, `<vcpu placement='static'>4</vcpu><os><type arch='x86_64'>hvm</type></os>|`+devices+`
		<controller type='scsi' index='0'/><controller type='pci' index='0' model='pci-root'/>
		<interface type='user'><mac address='52:54:00:00:00:01'/></interface>
		<graphics type='vnc' port='-1' autoport='yes'/><video><model type='vga' primary='yes'/></video><memballoon model='virtio'/>`)

	platformtest.Laws{
		Rules:   libvirtattr.Rules(),
		Request: func(plan computeattr.Plan) (any, error) { return libvirtattr.UpdateRequest(plan) },
		Samples: []platformtest.Sample{{Config: config.String(), Remote: remote.String(), Settings: []setting{
			platformtest.Plain("/name/#text", `"web"`, `"db"`),
			platformtest.Plain("/title/#text", `"a"`, `"<b>"`),
			platformtest.Plain("/devices/disk/0/source/@file", `"a"`, `"b"`),
			platformtest.Plain("/devices/interface/0/link/@state", `"up"`, `"down"`),
			platformtest.Plain("/devices/graphics/0/@passwd", `"one"`, `"two"`),
			platformtest.Plain("/devices/controller/0/@model", `"lsilogic"`, `"virtio-scsi"`),
			{Path: "/uuid", Open: []string{`null`}, Values: values{
				value(`{"#text":"0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9"}`, "", `{"#text":"0A1B2C3D4E5F60718293A4B5C6D7E8F9"}`),
				value("", "", `{"#text":"1a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9"}`),
			}},
			{Path: "/memory", Values: values{
				value(`{"@unit":"KiB","#text":"1048576"}`, "", `{"@unit":"GiB","#text":"1"}`, `{"#text":"1048576"}`),
				value(`{"@unit":"KiB","#text":"976563"}`, "", `{"@unit":"GB","#text":"1"}`, `{"@unit":"MB","#text":"1000"}`),
			}},
			{Path: "/vcpu/@current", Values: values{value("", `current="0?1"`, `"1"`, `"01"`), value("", `current="2"`, `"2"`), value(`null`, `current="4"`, `"4"`)}},
			{Path: "/vcpu/@cpuset", Values: values{value(`"0-1,3"`, "", `"0-3,^2"`, `"3,1,0"`), value("", "", `"0-3"`)}},
			{Path: "/cputune/quota/#text", Values: values{value("", "vcpu_quota", `"1000"`), value("", "vcpu_quota", `"-1"`)}},
			{Path: "/os/type/@machine", Values: values{value(`"pc-q35-7.2"`, "", `"q35"`), value(`"pc-i440fx-7.2"`, "", `"pc"`)}},
			{Path: "/devices/disk/0/driver", Values: values{value(`{}`, "", `{"@cache":"default"}`), value("", `cache="none"`, `{"@cache":"none"}`)}},
			{Path: "/devices/video/0/model/@vram", Values: values{value(`"16384"`, "", `"10000"`, `"16384"`), value("", "", `"8192"`)}},
		}}},
		Secrets: []string{
			`{"devices":{"graphics":[{"@type":"vnc","@passwd":"SECRET"}]}}`,
			`{"devices":{"disk":[{"source":{"cookies":{"cookie":[{"@name":"a","#text":"SECRET"}]}},"target":{"@dev":"vda"}}]}}`,
			`{"sysinfo":[{"@type":"smbios","oemStrings":{"entry":[{"#text":"SECRET"}]}}]}`,
			`{"sysinfo":[{"@type":"fwcfg","entry":[{"@name":"opt/a","#text":"SECRET"}]}]}`,
			`{"qemu:commandline":{"qemu:arg":[{"@value":"SECRET"}]}}`,
			`{"qemu:commandline":{"qemu:env":[{"@name":"A","@value":"SECRET"}]}}`,
		},
		Wrappers: []string{"/domain"},
		Keys:     []string{"@type"},
	}.Fuzz(f)
}
