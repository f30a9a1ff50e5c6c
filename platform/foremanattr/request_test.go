package foremanattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
)

// requestCase wants either a request, or an error that begins so.
type requestCase struct{ previous, config, want, refusal string }

func runRequests(t *testing.T, flavor foremanattr.Flavor, rules computeattr.Rules, remote string, cases map[string]requestCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			request, err := flavor.UpdateRequest(planOf(t, rules, c.previous, c.config, remote))
			if c.refusal != "" {
				require.ErrorAs(t, err, new(*computeattr.Error), request.String())
				assert.Regexp(t, "^"+c.refusal, err.Error())
				return
			}
			require.NoError(t, err)
			assert.JSONEq(t, c.want, request.String())
		})
	}
}

const vsphereVM = `{"cpus":4,"corespersocket":2,"memory_mb":2048,"cpuHotAddEnabled":true,"annotation":"a","power_state":"poweredOn",
	"volumes_attributes":{"0":{"id":"d0","size_gb":10},"1":{"id":"d1","size_gb":20}}}`

func TestVSphereRequest(t *testing.T) {
	runRequests(t, foremanattr.VSphere, foremanattr.VSphere.Rules(), vsphereVM, map[string]requestCase{
		"nothing":      {config: `{"cpus":"4","start":"1"}`, want: `{}`},
		"only changes": {config: `{"cpus":8,"memory_mb":2048,"image_id":"t","memoryHotAddEnabled":"1"}`, want: `{"cpus":8,"memoryHotAddEnabled":true}`},
		"disk id": {
			config: `{"volumes_attributes":[{"size_gb":10,"storage_pod":"p"},{"size_gb":30}]}`,
			want:   `{"volumes_attributes":{"1":{"id":"d1","size_gb":30}}}`,
		},
		"removal writes the default": {previous: `{"cpuHotAddEnabled":true,"corespersocket":2}`, want: `{"cpuHotAddEnabled":false,"corespersocket":1}`},
		"disks no longer managed":    {previous: `{"volumes_attributes":[{"size_gb":10}]}`, config: `{"cpus":2}`, want: `{"cpus":2}`},
		"annotation":                 {config: `{"cpus":2,"annotation":"b"}`, refusal: "/annotation: Foreman would accept"},
		"new disk":                   {config: `{"volumes_attributes":{"2":{"size_gb":1}}}`, refusal: "/volumes_attributes/2: Foreman would accept"},
		"deleted disk":               {config: `{"volumes_attributes":[{"_delete":"1"}]}`, refusal: "/volumes_attributes/0/_delete: Foreman would accept"},
		"dropped disk": {
			previous: `{"volumes_attributes":[{"size_gb":10},{"size_gb":20}]}`, config: `{"volumes_attributes":[{"size_gb":10}]}`,
			refusal: "/volumes_attributes/1: Foreman would accept",
		},
		"smaller disk":  {config: `{"volumes_attributes":[{"size_gb":5}]}`, refusal: "/volumes_attributes/0/size_gb: vSphere cannot shrink"},
		"odd CPUs":      {config: `{"cpus":3}`, refusal: "/corespersocket: .*multiple"},
		"memory suffix": {config: `{"memory_mb":"4 GB"}`, refusal: "/memory_mb: .*MiB"},
	})
	runRequests(t, foremanattr.VSphere, foremanattr.VSphere.Rules(), `{"volumes_attributes":{"0":{"size_gb":1}}}`, map[string]requestCase{
		"disk without id": {config: `{"volumes_attributes":[{"size_gb":5}]}`, refusal: "/volumes_attributes/0: .*id"},
	})
}

func TestCallerMayDeclareAChangeLive(t *testing.T) {
	rules, err := foremanattr.VSphere.Rules().Extend(computeattr.Rule{Path: "/annotation", Off: []string{"effect", "forget"}})
	require.NoError(t, err)
	runRequests(t, foremanattr.VSphere, rules, vsphereVM, map[string]requestCase{
		"text stays text": {config: `{"annotation":"\"a\", <b>]"}`, want: `{"annotation":"\"a\", <b>]"}`},
		"removal":         {previous: `{"annotation":"a"}`, want: `{"annotation":null}`},
	})
}

func TestCallerMayDeclareALibvirtChangeLive(t *testing.T) {
	rules := foremanattr.Libvirt.Rules().MustExtend(computeattr.Rule{Path: "/cpus", Off: []string{"effect"}})
	runRequests(t, foremanattr.Libvirt, rules, `{"cpus":2}`, map[string]requestCase{"sent": {config: `{"cpus":4}`, want: `{"cpus":4}`}})
}

func TestLibvirtVolumeMarkedForDeletion(t *testing.T) {
	rules, remote := foremanattr.Libvirt.Rules(), blob(`{"volumes_attributes":{"0":{"capacity":5}}}`)
	config := blob(`{"volumes_attributes":[{"capacity":"9G","_delete":"1"},{"capacity":"5G"}]}`)
	outcome, err := rules.Outcome(computeattr.Input{Config: config}, remote)
	require.NoError(t, err)
	assert.Empty(t, append(outcome.Ignored, outcome.Adopted...))
	state, err := rules.Refresh(computeattr.Input{Config: outcome.Applied, Applied: outcome.Applied, Echo: outcome.Echo, Remote: remote})
	require.NoError(t, err)
	assert.JSONEq(t, config.String(), state.String(), "Foreman skipped it, which is no diff")

	exists := blob(`{"volumes_attributes":[{"capacity":"5G"}]}`)
	plan, err := rules.Plan(computeattr.Input{
		Previous: exists, Applied: exists, Config: blob(`{"volumes_attributes":[{"capacity":"5G","_delete":"1"}]}`), Remote: remote,
	})
	require.NoError(t, err)
	assert.Equal(t, computeattr.Refused, plan.Effect())
}

func TestLibvirtRequest(t *testing.T) {
	const vm = `{"cpus":2,"memory":1073741824,"max_memory_size":2097152,"cpu":{},"autostart":false}`
	runRequests(t, foremanattr.Libvirt, foremanattr.Libvirt.Rules(), vm, map[string]requestCase{
		"import":                   {config: `{"cpus":2,"memory":2147483648,"cpu":{"mode":"maximum"}}`, want: `{}`},
		"import with other memory": {config: `{"memory":4294967296}`, refusal: "/memory: Foreman would accept"},
		"model added later":        {previous: `{"cpus":2}`, config: `{"cpus":2,"cpu":{"mode":"maximum"}}`, refusal: "/cpu: Foreman would accept"},
		"default model dropped":    {previous: `{"cpu":{"mode":"host-passthrough"}}`, want: `{}`},
		"more CPUs":                {config: `{"cpus":4}`, refusal: "/cpus: Foreman would accept"},
		"autostart":                {config: `{"autostart":true}`, refusal: "/autostart: Foreman would accept"},
	})
}

func TestGenericRequest(t *testing.T) {
	const vm = `{"cores":2,"ha":true,"volumes_attributes":{"0":{"id":"a","size_gb":1},"1":{"size_gb":2}}}`
	runRequests(t, foremanattr.Generic, foremanattr.Generic.Rules(), vm, map[string]requestCase{
		"changes": {
			config: `{"cores":4,"ha":"1","volumes_attributes":[{"size_gb":3},{"size_gb":2},{"size_gb":9}]}`,
			want:   `{"cores":4,"volumes_attributes":{"0":{"id":"a","size_gb":3},"2":{"size_gb":9}}}`,
		},
		"removal":         {previous: `{"ha":"1"}`, refusal: "/ha: Foreman would accept"},
		"disk without id": {config: `{"volumes_attributes":{"1":{"size_gb":3}}}`, refusal: "/volumes_attributes/1: .*no id"},
	})
}

const proxmoxVM = `{"vmid":100,"node_id":"a","type":"qemu",
	"config_attributes":{"cores":2,"cpu":"cputype=host,flags=+aes","description":"d","cipassword":"**********"},
	"interfaces_attributes":{"0":{"id":"net0","mac":"m","compute_attributes":{"model":"virtio","bridge":"vmbr0"}}},
	"volumes_attributes":{"0":{"id":"scsi0","volid":"t:d0","storage":"t","size":"32"},
		"1":{"id":"scsi1","volid":"t:d1","storage":"t","size":"3T"},"2":{"cdrom":"none"}}}`

func TestProxmoxRequest(t *testing.T) {
	config := func(members string) string { return `{"config_attributes":{` + members + `}}` }
	sent := func(members string) string { return `{"node_id":"a","config_attributes":{` + members + `}}` }
	disks := func(items string) string { return `{"volumes_attributes":{` + items + `}}` }
	sentDisks := func(items string) string {
		return `{"node_id":"a","config_attributes":{},"volumes_attributes":{` + items + `}}`
	}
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
			want:   sentDisks(`"2":{"id":"ide2","storage_type":"cdrom","cdrom":"image","volid":"local:iso/a.iso","storage":"local","cache":"","backup":""}`),
		},
		"CD by its volid": {
			config: disks(`"2":{"cdrom":"image","volid":"local:iso/a.iso"}`),
			want:   sentDisks(`"2":{"id":"ide2","storage_type":"cdrom","cdrom":"image","volid":"local:iso/a.iso","storage":"local","cache":"","backup":""}`),
		},
		"dropped disk is detached": {previous: disks(`"0":{"id":"scsi0"},"1":{"id":"scsi1"}`), config: disks(`"0":{"id":"scsi0"}`), want: sent(`"delete":"scsi1"`)},
		"dropped unnamed disk":     {previous: disks(`"0":{"size":32},"1":{"size":"3T"}`), config: disks(`"0":{"size":32}`), refusal: "/volumes_attributes/1: a position"},
		"dropped first disk":       {previous: disks(`"0":{"id":"scsi0"},"1":{"id":"scsi1"}`), config: disks(`"0":{"id":"scsi1"}`), refusal: "/volumes_attributes/0/id: .*another volume"},
		"disk at the CD's place":   {config: disks(`"2":{"id":"scsi2","size":8}`), refusal: "/volumes_attributes/2: .*another volume"},
		"disk of another slot":     {config: disks(`"0":{"controller":"sata","device":0,"size":64}`), refusal: "/volumes_attributes/0: .*another volume"},
		"_delete":                  {config: disks(`"0":{"_delete":"1"}`), refusal: "/volumes_attributes/0/_delete: would destroy"},
		"resize of a 3T disk":      {config: disks(`"1":{"size":4096}`), refusal: "/volumes_attributes/1/size: .*wrong amount"},
		"shrink":                   {config: disks(`"0":{"size":8}`), refusal: "/volumes_attributes/0/size: .*shrink"},
		"resize and move":          {config: disks(`"0":{"size":64,"storage":"u"}`), refusal: "/volumes_attributes/0: .*only one"},
		"unknown disk option":      {config: disks(`"0":{"ssd":"1"}`), refusal: "/volumes_attributes/0/ssd: Foreman would accept"},
		"NIC": {
			config: `{"interfaces_attributes":[{"compute_attributes":{"bridge":"vmbr1"}}]}`,
			want: `{"node_id":"a","config_attributes":{},
				"interfaces_attributes":{"0":{"id":"net0","mac":"m","compute_attributes":{"model":"virtio","bridge":"vmbr1"}}}}`,
		},
		"dropped NIC": {previous: `{"interfaces_attributes":[{"id":"net0"}]}`, want: sent(`"delete":"net0"`)},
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
