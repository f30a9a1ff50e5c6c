package proxmoxattr_test

import (
	"testing"

	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

func FuzzLaws(f *testing.F) {
	value := func(read, sent string, wrote ...string) platformtest.Value {
		return platformtest.Value{Wrote: wrote, Read: read, Sent: sent}
	}
	setting := func(path string, values ...platformtest.Value) platformtest.Setting {
		return platformtest.Setting{Path: path, Values: values}
	}
	platformtest.Laws{
		Rules: proxmoxattr.Rules(), Request: request,
		Secrets: []string{`{"cipassword":"SECRET"}`, `{"password":"SECRET","cores":2}`}, Wrappers: []string{"/data"},
		Samples: []platformtest.Sample{{
			Config: `{"vmid":100}`, Remote: `{"digest":"ab","smbios1":"uuid=c0ffee00-0000-4000-8000-000000000000"}`,
			Settings: []platformtest.Setting{
				setting("/scsi0",
					value(`"tank:vm-100-disk-0,size=32G"`, "", `"tank:32"`, `"file=tank:32.0"`),
					value(`"tank:vm-100-disk-0,size=64G"`, "Bytes:68719476736", `"tank:64"`, `"tank:64,size=65536M"`)),
				setting("/virtio0",
					value(`"tank:vm-100-disk-1,size=8G"`, "Storage:tank", `"tank:8"`),
					value(`"local:100/vm-100-disk-1.qcow2,size=8G"`, "Storage:local Format:qcow2", `"local:8,format=qcow2"`)),
				setting("/sata0",
					value(`"tank:vm-100-disk-2,discard=on,size=8G"`, "discard=on", `"tank:8,discard=on"`),
					value(`"tank:vm-100-disk-2,size=8G"`, "discard=ignore", `"tank:8,discard=ignore"`)),
				setting("/efidisk0",
					value(`"tank:vm-100-disk-3,efitype=4m,size=4M"`, "", `"tank:1,efitype=4m"`),
					value(`"tank:vm-100-disk-3,size=4M"`, "", `"tank:1,efitype=2m"`)),
				setting("/ide2",
					value(`"local:iso/a.iso,media=cdrom,size=600M"`, `a\.iso`, `"local:iso/a.iso"`, `"local:iso/a.iso,media=cdrom"`),
					value(`"none,media=cdrom"`, "none", `"none"`)),
				setting("/net0",
					value(`"virtio=BC:24:11:00:00:0A,bridge=vmbr0"`, "virtio=BC:24:11:00:00:0A", `"virtio,bridge=vmbr0"`, `"bridge=vmbr0,model=virtio"`),
					value(`"e1000=BC:24:11:00:00:0A,bridge=vmbr1"`, "e1000=BC:24:11:00:00:0A", `"e1000,bridge=vmbr1"`)),
			},
		}, {
			Config: `{"ostype":"win11"}`, Remote: `{"digest":"ab","ostype":"win11"}`,
			Settings: []platformtest.Setting{
				setting("/machine", value(`"pc-q35-9.2"`, "q35", `"q35"`), value("", `8\.1`, `"pc-q35-8.1"`), value(`"pc-i440fx-9.2"`, "pc", `"pc"`)),
				setting("/cpuunits", value("", "", `100`, `"100"`), value(`10000`, "10000", `10000`, `"10000"`)),
				setting("/memory", value(`"2048"`, "2048", `2048`, `"current=2048"`), value(`"4096"`, "4096", `4096`)),
				setting("/tags", value(`"db;web"`, "db", `"web,db"`, `"db;web"`), value("", "web", `"web"`)),
				setting("/hostpci0", value("", "01:00", `"0000:01:00.0"`, `"host=0000:01:00.0"`), value("", "mapping=gpu", `"mapping=gpu"`)),
				setting("/onboot", value(`1`, `onboot:\[`, `true`, `"on"`), value(`null`, `onboot:\[`, `false`, `0`)),
				platformtest.Plain("/balloon", `0`, `512`, `1024`),
				platformtest.Plain("/cores", `2`, `4`),
			},
		}},
	}.Fuzz(f)
}
