package foremanattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
)

func config(members string) string { return `{"config_attributes":{` + members + `}}` }
func sent(members string) string   { return `{"node_id":"a","config_attributes":{` + members + `}}` }
func disks(items string) string    { return `{"volumes_attributes":{` + items + `}}` }
func nics(items string) string     { return `{"interfaces_attributes":{` + items + `}}` }
func sentDisks(items string) string {
	return `{"node_id":"a","config_attributes":{},"volumes_attributes":{` + items + `}}`
}

func runProxmox(t *testing.T, remote string, cases map[string]requestCase) {
	runRequests(t, foremanattr.Proxmox, foremanattr.Proxmox.Rules(), remote, cases)
}

const proxmoxVM = `{"vmid":100,"node_id":"a","type":"qemu",
	"config_attributes":{"cores":2,"cpu":"cputype=host,flags=+aes","description":"d","cipassword":"**********"},
	"interfaces_attributes":{"0":{"id":"net0","mac":"m","compute_attributes":{"model":"virtio","bridge":"vmbr0"}}},
	"volumes_attributes":{"0":{"id":"scsi0","volid":"t:d0","storage":"t","size":"32"},
		"1":{"id":"scsi1","volid":"t:d1","storage":"t","size":"3T"},"2":{"cdrom":"none"}}}`

func TestProxmoxRequest(t *testing.T) {
	runRequests(t, foremanattr.Proxmox, foremanattr.Proxmox.Rules(), proxmoxVM, map[string]requestCase{
		"node is carried, mask is not": {config: config(`"cores":4,"onboot":true`), want: sent(`"cores":"4","onboot":"1"`)},
		"removal":                      {previous: config(`"cores":2`), config: config(`"description":""`), want: sent(`"delete":"description,cores"`)},
		"flag carries the model":       {config: config(`"spectre":"-1"`), want: sent(`"cpu_type":"host","aes":"+1","spectre":"-1"`)},
		"dropped flag":                 {previous: config(`"cpu_type":"host","aes":"+1"`), config: config(`"cpu_type":"host"`), want: sent(`"cpu_type":"host"`)},
		"dropped model":                {previous: config(`"cpu_type":"host","aes":"+1"`), want: sent(`"delete":"cpu"`)},
		"cpu options":                  {config: config(`"cpu":"host,hidden=1"`), want: sent(`"cpu":"host,flags=+aes,hidden=1"`)},
		"model stays one word":         {config: config(`"cpu_type":"host,hidden=1"`), refusal: "/config_attributes/cpu_type: "},
		"migration":                    {config: `{"node_id":"b"}`, want: `{"node_id":"b","config_attributes":{}}`},
		"migration and more":           {config: `{"node_id":"b","config_attributes":{"cores":4}}`, refusal: "/node_id: .*nothing else"},
		"another image":                {previous: `{"image_id":"a"}`, config: `{"image_id":"b"}`, refusal: "/image_id: Foreman would accept"},
		"resize": {
			config: disks(`"0":{"size":"1T"}`),
			want:   sentDisks(`"0":{"id":"scsi0","volid":"t:d0","storage":"t","size":"1024","cache":"","backup":""}`),
		},
		"new disk": {
			config: disks(`"3":{"id":"virtio0","storage":"t","size":8}`),
			want:   sentDisks(`"3":{"id":"virtio0","controller":"virtio","device":"0","storage_type":"hard_disk","storage":"t","size":"8","cache":"","backup":""}`),
		},
		"CD": {
			config: disks(`"2":{"cdrom":"local:iso/a.iso"}`),
			want:   sentDisks(`"2":{"id":"ide2","storage_type":"cdrom","cdrom":"image","volid":"local:iso/a.iso","storage":"local"}`),
		},
		"CD by its volid": {
			config: disks(`"2":{"cdrom":"image","volid":"local:iso/a.iso"}`),
			want:   sentDisks(`"2":{"id":"ide2","storage_type":"cdrom","cdrom":"image","volid":"local:iso/a.iso","storage":"local"}`),
		},
		"dropped disk is detached": {previous: disks(`"0":{"id":"scsi0"},"1":{"id":"scsi1"}`), config: disks(`"0":{"id":"scsi0"}`), want: sent(`"delete":"scsi1"`)},
		"dropped unnamed disk":     {previous: disks(`"0":{"size":32},"1":{"size":"3T"}`), config: disks(`"0":{"size":32}`), refusal: "/volumes_attributes/1: a position"},
		"dropped first disk":       {previous: disks(`"0":{"id":"scsi0"},"1":{"id":"scsi1"}`), config: disks(`"0":{"id":"scsi1"}`), want: sent(`"delete":"scsi0"`)},
		"disk given another slot": {
			previous: disks(`"0":{"id":"scsi0","size":32}`), config: disks(`"0":{"id":"sata0","size":32}`), refusal: "/volumes_attributes/0: .*another volume",
		},
		"unnamed disk past the last": {config: disks(`"3":{"size":64}`), refusal: "/volumes_attributes/3: a new volume needs"},
		"disk at the CD's place":     {config: disks(`"2":{"id":"scsi2","size":8}`), refusal: "/volumes_attributes/2: a new volume needs a storage"},
		"disk of another slot":       {config: disks(`"0":{"controller":"sata","device":0,"size":64}`), refusal: "/volumes_attributes/0: a new volume needs a storage"},
		"_delete":                    {config: disks(`"0":{"_delete":"1"}`), refusal: "/volumes_attributes/0/_delete: would destroy"},
		"resize of a 3T disk":        {config: disks(`"1":{"size":4096}`), refusal: "/volumes_attributes/1/size: .*wrong amount"},
		"shrink":                     {config: disks(`"0":{"size":8}`), refusal: "/volumes_attributes/0/size: .*shrink"},
		"resize and move":            {config: disks(`"0":{"size":64,"storage":"u"}`), refusal: "/volumes_attributes/0: .*only one"},
		"unknown disk option":        {config: disks(`"0":{"ssd":"1"}`), refusal: "/volumes_attributes/0/ssd: .*does not carry"},
	})
	runRequests(t, foremanattr.Proxmox, foremanattr.Proxmox.Rules(), `{}`, map[string]requestCase{
		"empty read": {config: config(`"cores":4`), refusal: "/node_id: .*no node"},
	})

	keyed, err := foremanattr.Proxmox.Rules().Extend(computeattr.Rule{Path: "/volumes_attributes", KeyedBy: []string{"id"}})
	require.NoError(t, err)
	runRequests(t, foremanattr.Proxmox, keyed, proxmoxVM, map[string]requestCase{
		"dropped first disk, keyed": {previous: disks(`"0":{"id":"scsi0"},"1":{"id":"scsi1"}`), config: disks(`"0":{"id":"scsi1"}`), want: sent(`"delete":"scsi0"`)},
	})
}

const notCarried = ": .*does not carry"

func TestProxmoxKeepsTheEFIDisk(t *testing.T) {
	vm := func(disk string) string { return sent(`"bios":"ovmf","efidisk":{"id":0,"size":"4M",` + disk + `}`) }
	keeps := func(disk string) string {
		return `{"node_id":"a","config_attributes":{"cores":"4"},"efidisk_attributes":{"id":"0","volid":"t:e",` + disk + `}}`
	}
	runProxmox(t, vm(`"volid":"t:e","efitype":"4m","pre_enrolled_keys":"1"`), map[string]requestCase{
		"an update": {config: config(`"cores":4`), want: keeps(`"efitype":"4m","pre_enrolled_keys":"1"`)},
		"the user's own would allocate another": {
			config: `{"config_attributes":{"cores":4,"bios":"uefi_secure_boot"},"efidisk_attributes":{"id":"0","volid":"t:0"}}`,
			want:   keeps(`"efitype":"4m","pre_enrolled_keys":"1"`),
		},
		"the firmware": {config: config(`"bios":"seabios"`), refusal: "/config_attributes/bios: .*secure boot keys"},
	})
	runProxmox(t, vm(`"volid":"t:e","efitype":null,"pre_enrolled_keys":null`), map[string]requestCase{
		"an old disk keeps its type": {config: config(`"cores":4`), want: keeps(`"efitype":"2m","pre_enrolled_keys":"0"`)},
	})
	runProxmox(t, vm(`"storage":"t"`), map[string]requestCase{"no volid": {config: config(`"cores":4`), refusal: "/config_attributes/efidisk: "}})
}

func TestProxmoxSendsOnlyKnownSettings(t *testing.T) {
	cases := map[string]requestCase{
		"a setting like a disk":     {config: config(`"scsihw":"pvscsi"`), want: sent(`"scsihw":"pvscsi"`)},
		"a numbered setting":        {config: config(`"serial0":"socket"`), want: sent(`"serial0":"socket"`)},
		"firmware with no EFI disk": {config: config(`"bios":"ovmf"`), want: sent(`"bios":"ovmf"`)},
		"secure boot":               {config: config(`"bios":"uefi_secure_boot"`), refusal: "/config_attributes/bios" + notCarried},
		"a disk among the settings": {config: config(`"scsi1":"t:8"`), refusal: "/config_attributes/scsi1: .*volumes_attributes"},
		"a NIC among the settings":  {config: config(`"net1":"virtio"`), refusal: "/config_attributes/net1: .*host's own interfaces"},
		"newline in a setting":      {config: config(`"ciuser":"a\nargs: x"`), refusal: "/config_attributes/ciuser: "},
		"text for the config":       {config: `{"config_attributes":"cores=2"}`, refusal: "/config_attributes: "},
	}
	for _, key := range []string{"tpmstate0", "efidisk0", "cdrom", "unused0", "name", "hostname", "arch", "template", "lock", "is_secure_boot", "pool", "newer"} {
		before, after, refusal := config(`"`+key+`":"t:1"`), config(`"`+key+`":"u:1"`), "/config_attributes/"+key+notCarried
		cases[key+" added"] = requestCase{previous: config(`"cores":2`), config: after, refusal: refusal}
		cases[key+" edited"] = requestCase{previous: before, config: after, refusal: refusal}
		cases[key+" dropped"] = requestCase{previous: before, want: `{}`}
	}
	runProxmox(t, proxmoxVM, cases)

	rules := foremanattr.Proxmox.Rules().MustExtend(computeattr.Rule{Path: "/config_attributes/newer", Off: []string{"refuse"}})
	runRequests(t, foremanattr.Proxmox, rules, proxmoxVM, map[string]requestCase{"declared": {config: config(`"newer":1`), want: sent(`"newer":"1"`)}})
}

func TestProxmoxChangesNoNIC(t *testing.T) {
	const advice = ": .*host's own interfaces"
	const net0, net1 = `"0":{"id":"net0"}`, `"1":{"id":"net1"}`
	vm := func(option string) string {
		return `{"node_id":"a","config_attributes":{"cores":2},"volumes_attributes":{"0":{"id":"scsi0","volid":"t:d0","size":"8"}},
			"interfaces_attributes":{"0":{"id":"net0","compute_attributes":{"bridge":"br"}},"1":{"id":"net1","compute_attributes":{` + option + `}}}}`
	}
	runProxmox(t, vm(`"tag":"7"`), map[string]requestCase{
		"edited":      {config: nics(`"0":{"compute_attributes":{"bridge":"b"}}`), refusal: "/interfaces_attributes/0/compute_attributes/bridge" + advice},
		"edited flat": {config: nics(`"1":{"tag":8}`), refusal: "/interfaces_attributes/1/tag" + advice},
		"added":       {config: nics(`"2":{"id":"net2"}`), refusal: "/interfaces_attributes/2" + advice},
		"dropped":     {previous: nics(net0 + "," + net1), config: nics(net0), refusal: "/interfaces_attributes/1" + advice},
		"_delete":     {config: nics(`"0":{"_delete":"1"}`), refusal: "/interfaces_attributes/0/_delete" + advice},
		"unmanaged":   {previous: nics(net0), want: `{}`},
		"cut short":   {config: nics(`"0":{"compute_attributes":{"bridge":"br-lan"}}`), want: `{}`},
	})
	for _, option := range []string{`"mtu":"9000"`, `"trunks":"5"`} {
		runProxmox(t, vm(option), map[string]requestCase{
			"a setting":   {config: config(`"cores":4`), refusal: "/config_attributes/cores: .*mtu and trunks"},
			"a disk":      {config: disks(`"0":{"size":9}`), refusal: "/volumes_attributes/0/size: .*mtu and trunks"},
			"the pool":    {config: `{"pool":"p"}`, refusal: "/pool: .*mtu and trunks"},
			"a migration": {config: `{"node_id":"b"}`, want: `{"node_id":"b","config_attributes":{}}`},
		})
	}
}

func TestProxmoxDisplacesNoDrive(t *testing.T) {
	const iso, cloudInit, disk = `{"cdrom":"image","volid":"local:iso/a.iso"}`, `{"cdrom":"t:vm-1-cloudinit"}`, `{"id":"scsi0","volid":"t:d0"}`
	const held = ": .*every CD at ide2"
	sentISO := sentDisks(`"1":{"id":"ide2","storage_type":"cdrom","cdrom":"image","volid":"local:iso/a.iso","storage":"local"}`)
	newDisk := func(id string) string { return disks(`"2":{"id":"` + id + `","storage":"t","size":1}`) }
	runProxmox(t, sentDisks(`"0":`+disk), map[string]requestCase{
		"a first CD":           {config: disks(`"1":` + iso), want: sentISO},
		"a CD at another slot": {config: disks(`"1":{"id":"ide0","cdrom":"none"}`), refusal: "/volumes_attributes/1" + held},
		"a CD with no image":   {config: disks(`"1":{"cdrom":"image"}`), refusal: "/volumes_attributes/1: .*volid"},
		"two CDs":              {config: disks(`"1":` + iso + `,"2":{"cdrom":"none"}`), refusal: "/volumes_attributes/1: .*displaced"},
		"a disk over a disk":   {config: disks(`"0":{"id":"scsi0"},"2":{"id":"scsi0","storage":"t","size":1}`), refusal: "/volumes_attributes/2: .*displaced"},
		"a cloud-init drive":   {config: disks(`"1":{"id":"ide0","storage":"t","storage_type":"cloud_init"}`), refusal: "/volumes_attributes/1" + notCarried},
	})
	runProxmox(t, sentDisks(`"0":`+disk+`,"1":`+cloudInit), map[string]requestCase{
		"a CD over cloud-init":           {config: disks(`"2":` + iso), refusal: "/volumes_attributes/2" + held},
		"cloud-init made a CD":           {config: disks(`"1":` + iso), refusal: "/volumes_attributes/1" + held},
		"an IDE disk over cloud-init":    {config: newDisk("ide2"), refusal: "/volumes_attributes/2: .*may be in this slot"},
		"a disk on cloud-init's own bus": {config: newDisk("scsi1"), refusal: "/volumes_attributes/2: .*may be in this slot"},
	})
	runProxmox(t, sentDisks(`"0":`+cloudInit+`,"1":{"cdrom":"none"}`), map[string]requestCase{
		"either may be at ide2":   {config: disks(`"1":` + iso), refusal: "/volumes_attributes/1" + held},
		"cloud-init is elsewhere": {config: disks(`"0":{"storage_type":"cloud_init","controller":"ide","device":0},"1":` + iso), want: sentISO},
	})
	runProxmox(t, sentDisks(`"0":{"id":"ide2","volid":"t:d0"}`), map[string]requestCase{
		"a CD over a disk": {config: disks(`"1":` + iso), refusal: "/volumes_attributes/1" + held},
	})
}

func TestProxmoxLosesNoDiskOption(t *testing.T) {
	const joined = ": the plugin joins this"
	newDisk := func(more string) string { return disks(`"3":{"id":"sata1","storage":"t","size":1,` + more + `}`) }
	cases := map[string]requestCase{
		"a shown option": {config: disks(`"1":{"cache":"unsafe"}`), refusal: "/volumes_attributes/1: .*without its replicate"},
		"the user's own option": {
			previous: disks(`"0":{"discard":"on"}`), config: disks(`"0":{"discard":"on","cache":"unsafe"}`), refusal: "/volumes_attributes/0: .*without its discard",
		},
		"a resize keeps it": {
			previous: disks(`"0":{"discard":"on"}`), config: disks(`"0":{"discard":"on","size":9}`),
			want: sentDisks(`"0":{"id":"scsi0","volid":"t:d0","storage":"t","size":"9","cache":"","backup":""}`),
		},
		"an existing volume":    {config: newDisk(`"volid":"t:d9"`), refusal: "/volumes_attributes/3" + notCarried},
		"a mount point on a VM": {config: disks(`"3":{"id":"mp0","storage":"t","size":1}`), refusal: "/volumes_attributes/3: .*scsi1"},
		"a disk over a setting": {config: disks(`"3":{"id":"args","storage":"t","size":1}`), refusal: "/volumes_attributes/3: a new volume needs"},
		"a disk with no size":   {config: disks(`"3":{"id":"scsi1","storage":"t"}`), refusal: "/volumes_attributes/3/size: "},
		"comma in a storage":    {config: disks(`"0":{"storage":"b,x=1"}`), refusal: "/volumes_attributes/0/storage" + joined},
		"equals in a storage":   {config: disks(`"0":{"storage":"file=b"}`), refusal: "/volumes_attributes/0/storage" + joined},
		"newline in a cache":    {config: disks(`"0":{"cache":"none\nargs: x"}`), refusal: "/volumes_attributes/0/cache" + joined},
		"comma in an image":     {config: disks(`"2":{"cdrom":"local:a.iso,media=disk"}`), refusal: "/volumes_attributes/2/cdrom" + joined},
		"comma in a new disk":   {config: newDisk(`"backup":"0,ro=1"`), refusal: "/volumes_attributes/3/backup" + joined},
	}
	for _, option := range []string{"discard", "iothread", "format", "aio", "ssd", "mp"} {
		cases["a new disk's "+option] = requestCase{config: newDisk(`"` + option + `":"1"`), refusal: "/volumes_attributes/3: .*without its " + option}
	}
	runProxmox(t, sentDisks(`"0":{"id":"scsi0","volid":"t:d0","storage":"t","size":"8"},"1":{"id":"scsi7","volid":"t:d7","replicate":"0"},"2":{"cdrom":"none"}`), cases)

	_, err := foremanattr.Proxmox.Rules().Initial(blob(disks(`"0":{"id":"scsi0","storage":"t","size":8,"cache":"none,ro=1"}`)))
	assert.ErrorContains(t, err, "/volumes_attributes/0/cache"+joined)
}

func TestProxmoxContainer(t *testing.T) {
	container := func(items string) string {
		return `{"node_id":"a","type":"lxc","config_attributes":{},"volumes_attributes":{` + items + `}}`
	}
	const mp0, rootfs = `"id":"mp0","volid":"t:d1","storage":"t"`, `"1":{"id":"rootfs","volid":"t:d0"}`
	runProxmox(t, container(`"0":{`+mp0+`,"size":"8","mp":"/srv/my"},`+rootfs), map[string]requestCase{
		"its type is sent": {config: config(`"cores":4`), want: `{"node_id":"a","type":"lxc","config_attributes":{"cores":"4"}}`},
		"the user's path": {
			config: disks(`"0":{"id":"mp0","mp":"/srv/my-data","backup":false}`),
			want:   container(`"0":{` + mp0 + `,"size":"8","mp":"/srv/my-data","backup":"0","cache":""}`),
		},
		"a resize needs none": {config: disks(`"0":{"size":9}`), want: container(`"0":{` + mp0 + `,"size":"9","backup":"","cache":""}`)},
		"no path":             {config: disks(`"0":{"id":"mp0","backup":false}`), refusal: "/volumes_attributes/0: .*mount path"},
		"a new one with none": {config: disks(`"2":{"id":"mp1","storage":"t","size":1}`), refusal: "/volumes_attributes/2: .*mount path"},
		"a VM's disk":         {config: disks(`"2":{"id":"scsi1","storage":"t","size":1}`), refusal: "/volumes_attributes/2: .*mp0"},
		"a cache":             {config: disks(`"0":{"cache":"unsafe"}`), refusal: "/volumes_attributes/0/cache" + notCarried},
		"the root's backup":   {config: disks(`"1":{"backup":"0"}`), refusal: "/volumes_attributes/1/backup" + notCarried},
		"the root dropped":    {previous: disks(`"0":{"id":"mp0"},"1":{"id":"rootfs"}`), config: disks(`"0":{"id":"mp0"}`), refusal: "/volumes_attributes/1" + notCarried},
	})
}
