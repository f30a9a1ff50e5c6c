package foremanattr_test

import (
	"testing"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
)

type (
	setting = platformtest.Setting
	values  = []platformtest.Value
)

var plain = platformtest.Plain

// reads is a state of the machine: how Foreman shows it, and how it may be written.
func reads(read string, wrote ...string) platformtest.Value {
	return platformtest.Value{Read: read, Wrote: wrote}
}

func requestOf(flavor foremanattr.Flavor) platformtest.Request {
	return func(plan computeattr.Plan) (any, error) { return flavor.UpdateRequest(plan) }
}

func fuzzLaws(f *testing.F, flavor foremanattr.Flavor, samples ...platformtest.Sample) {
	keys := map[foremanattr.Flavor][]string{foremanattr.Proxmox: {"id", "cdrom"}}
	platformtest.Laws{
		Rules: flavor.Rules(), Request: requestOf(flavor), Samples: samples,
		Secrets: []string{
			`{"password":"SECRET"}`, `{"user_data":"SECRET"}`, `{"display":{"password":"SECRET"}}`, `{"config_attributes":{"cipassword":"SECRET"}}`,
		},
		Wrappers: []string{"/host", "/host/compute_attributes", "/vm_attrs"},
		Keys:     keys[flavor],
	}.Fuzz(f)
}

func FuzzVSphereLaws(f *testing.F) {
	fuzzLaws(f, foremanattr.VSphere, platformtest.Sample{
		Config: `{"start":"1","volumes_attributes":[{"name":"Hard disk"},{"thin":"1"}],"interfaces_attributes":[{"network":"lab"}]}`,
		Remote: `{"corespersocket":1,"power_state":"poweredOn","volumes_attributes":{"0":{"id":"d0","size_gb":9},"1":{"id":"d1","thin":true}},
			"interfaces_attributes":{"0":{"mac":"m","compute_attributes":{"network":"network-21"}}}}`,
		Settings: []setting{
			{Path: "/cpus", Values: values{reads(`2`, `2`, `"2"`), reads(`4`, `"4"`)}, Open: []string{`""`, `null`}},
			plain("/memory_mb", `2048`, `4096`),
			plain("/annotation", `"a"`, `"b"`),
			{Path: "/cpuHotAddEnabled", Values: values{reads(`true`, `"1"`, `true`), reads(`false`, `"0"`)}},
			{Path: "/cluster", Values: values{reads(`"A"`, `"Site/A"`), reads(`"B"`, `"B"`)}, Open: []string{`""`}},
			{Path: "/hardware_version", Values: values{reads(``, `"vmx-19"`), reads(``, `"vmx-20"`)}, Open: []string{`"Default"`}},
			{Values: values{
				reads(`{"firmware":"bios","secure_boot":false}`, `{"firmware":"bios"}`),
				reads(`{"firmware":"efi","secure_boot":false}`, `{"firmware":"uefi"}`),
			}},
			{Path: "/volumes_attributes/1/size_gb", Values: values{reads(`20`, `20`, `"20.5"`), reads(`30`, `"30"`)}},
			plain("/volumes_attributes/0/datastore", `"ds1"`, `"ds2"`),
			{Path: "/interfaces_attributes/0", Values: values{
				reads(`{"compute_attributes":{"type":"VirtualE1000"}}`, `{"type":"VirtualE1000"}`),
				reads(`{"compute_attributes":{"type":"VirtualVmxnet3"}}`, `{"type":"VirtualVmxnet3"}`),
			}},
		},
	})
}

func FuzzLibvirtLaws(f *testing.F) {
	fuzzLaws(f, foremanattr.Libvirt, platformtest.Sample{
		Config: `{"start":"1","volumes_attributes":[{"allocation":"0G"}]}`,
		Remote: `{"cpu":{},"state":"running","volumes_attributes":{"0":{"id":"/p","allocation":3}}}`,
		Settings: []setting{
			{Path: "/cpus", Values: values{reads(`2`, `2`, `"2"`), reads(`4`, `"4"`)}, Open: []string{`""`, `null`}},
			{Values: values{
				reads(`{"memory":805306368,"max_memory_size":1048576}`, `{"memory":1073741824}`, `{"memory":"1073741824"}`),
				reads(`{"memory":805306368,"max_memory_size":2097152}`, `{"memory":2147483648}`),
			}},
			{Path: "/firmware", Values: values{reads(``, `"bios"`), reads(`"efi"`, `"uefi"`)}},
			plain("/autostart", `true`, `false`),
			{Path: "/display/type", Values: values{reads(`"vnc"`, `"vnc"`, `"VNC"`), reads(``, `"spice"`)}},
			{Path: "/volumes_attributes/0/capacity", Values: values{reads(`20`, `"20G"`, `20`), reads(`30`, `"30G"`)}},
			plain("/volumes_attributes/0/pool_name", `"default"`, `"bulk"`),
			plain("/volumes_attributes/0/format_type", `"raw"`, `"qcow2"`),
		},
	})
}

func FuzzProxmoxLaws(f *testing.F) {
	fuzzLaws(f, foremanattr.Proxmox, platformtest.Sample{
		Config: `{"vmid":0,"volumes_attributes":[{"id":"scsi0"},{"cdrom":"image"}],"interfaces_attributes":[{"id":"net0"}]}`,
		Remote: `{"vmid":100,"type":"qemu","config_attributes":{"name":"web","memory":"4096"},"volumes_attributes":{"0":{"id":"scsi0","volid":"t:d0"},"1":{}},
			"interfaces_attributes":{"0":{"id":"net0","mac":"BC:24:11:00:00:0A","compute_attributes":{"model":"virtio"}}}}`,
		Settings: []setting{
			plain("/node_id", `"a"`, `"b"`),
			{Path: "/config_attributes/cores", Values: values{reads(`2`, `2`, `"2"`), reads(`4`, `"4"`)}},
			{Path: "/config_attributes/balloon", Values: values{reads(``, `0`), reads(`1024`, `1073741824`), reads(``, `2048`)}},
			plain("/config_attributes/description", `"a, b"`, `"c"`),
			{Path: "/volumes_attributes/0/size", Values: values{reads(`"8"`, `8`, `"8G"`), reads(`"16"`, `16`), reads(`"1T"`, `1024`)}},
			plain("/volumes_attributes/0/storage", `"t"`, `"u"`),
			plain("/volumes_attributes/0/cache", `"writeback"`, `"unsafe"`),
			{Path: "/volumes_attributes/1", Values: values{
				reads(`{"cdrom":"local:iso/a.iso"}`, `{"volid":"local:iso/a.iso"}`), reads(`{"cdrom":"local:iso/b.iso"}`, `{"volid":"local:iso/b.iso"}`),
			}},
			plain("/interfaces_attributes/0/compute_attributes/bridge", `"vmbr0"`, `"vmbr1"`),
		},
	})
}

func FuzzGenericLaws(f *testing.F) {
	fuzzLaws(f, foremanattr.Generic, platformtest.Sample{
		Config: `{"start":"1","volumes_attributes":[{"preallocate":"0"}],"interfaces_attributes":[{"interface":"virtio"}]}`,
		Remote: `{"name":"web","volumes_attributes":{"0":{"preallocate":"0"}},"interfaces_attributes":{"0":{"mac":"m","compute_attributes":{"interface":"virtio"}}}}`,
		Settings: []setting{
			{Path: "/cores", Values: values{reads(`2`, `2`, `"2"`), reads(`4`, `"4"`)}},
			{Path: "/ha", Values: values{reads(`true`, `"1"`, `true`), reads(`false`, `"0"`)}},
			{Path: "/volumes_attributes/0/bootable", Values: values{reads(`"true"`, `"1"`, `true`), reads(`"false"`, `"0"`)}},
			plain("/volumes_attributes/0/size_gb", `5`, `9`),
			{Path: "/interfaces_attributes/0", Values: values{
				reads(`{"compute_attributes":{"name":"nic1"}}`, `{"name":"nic1"}`), reads(`{"compute_attributes":{"name":"front"}}`, `{"name":"front"}`),
			}},
		},
	})
}
