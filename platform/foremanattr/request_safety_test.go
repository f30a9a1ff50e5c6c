package foremanattr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
)

var flavors = append([]foremanattr.Flavor{foremanattr.Generic}, concrete...)

func TestSharedRequestCases(t *testing.T) {
	for _, flavor := range []foremanattr.Flavor{foremanattr.Generic, foremanattr.Proxmox} {
		platformtest.RunRequestCases(t, string(flavor), flavor.Rules(), requestOf(flavor))
	}
}

// oVirt reads a NIC back nested and with no id, adds each item that is sent
// without one, wants _delete as "1", and renumbers the volumes.
func TestGenericRequestHarmsNoOVirtVM(t *testing.T) {
	const vm = `{"cores":2,"host":{"id":"h"},"groups":["a","b"],"volumes_attributes":{"0":{"id":"a","size_gb":1},"1":{"id":"b","size_gb":2}},
		"interfaces_attributes":{"0":{"mac":"m","compute_attributes":{"name":"nic1"}}}}`
	disks := func(items string) string { return `{"volumes_attributes":` + items + `}` }
	nics := func(items string) string { return `{"interfaces_attributes":` + items + `}` }
	runRequests(t, foremanattr.Generic, foremanattr.Generic.Rules(), vm, map[string]requestCase{
		"edited NIC":           {config: nics(`[{"name":"front"}]`), refusal: "/interfaces_attributes/0: .*no id"},
		"new NIC":              {config: nics(`{"1":{"name":"back"}}`), want: nics(`{"1":{"name":"back"}}`)},
		"new NIC past a gap":   {config: nics(`{"4":{"name":"back"}}`), refusal: "/interfaces_attributes/4: .*without gaps"},
		"_delete by id":        {config: disks(`[{"id":"a","_delete":true}]`), want: disks(`{"0":{"id":"a","_delete":"1"}}`)},
		"_delete by position":  {config: disks(`[{"_delete":"1"}]`), refusal: "/volumes_attributes/0/_delete: .*next one"},
		"_delete left behind":  {config: disks(`[{"id":"gone","_delete":"1"}]`), refusal: "/volumes_attributes/0/id: .*another item"},
		"_delete of no disk":   {config: disks(`{"2":{"id":"gone","_delete":"1"}}`), refusal: "/volumes_attributes/2/_delete: .*no such item"},
		"another disk's size":  {config: disks(`[{"id":"b","size_gb":3}]`), refusal: "/volumes_attributes/0/id: .*another item"},
		"lone volume":          {config: disks(`{"size_gb":3}`), want: disks(`{"0":{"id":"a","size_gb":3}}`)},
		"text for a list":      {config: disks(`"x"`), refusal: "/volumes_attributes"},
		"number for an item":   {config: disks(`[7]`), refusal: "/volumes_attributes/0: "},
		"shorter plain list":   {previous: `{"groups":["a","b"]}`, config: `{"groups":["a"]}`, want: `{"groups":["a"]}`},
		"lone new controllers": {config: `{"scsi_controllers":{"type":"x"}}`, want: `{"scsi_controllers":{"0":{"type":"x"}}}`},
	})
	runRequests(t, foremanattr.Generic, foremanattr.Generic.Rules(), `{}`, map[string]requestCase{
		"hypervisor away": {config: disks(`[{"size_gb":3}]`), refusal: "/volumes_attributes/0: .*empty"},
	})
}

func TestProxmoxRequestHarmsNoVM(t *testing.T) {
	vm := func(kind string) string {
		return `{"node_id":"a","type":"` + kind + `","config_attributes":{"cores":1},"volumes_attributes":{"0":{"id":"scsi0","volid":"t:d0","storage":"t","size":"8"},"1":{"cdrom":"none"},
				"7":{"id":"scsi7","volid":"t:d7","replicate":"0"}},
			"interfaces_attributes":{"0":{"id":"net0","mac":"BC:24:11:00:00:0A","ip":"dhcp","compute_attributes":{"bridge":"a"}},
				"1":{"id":"net1","compute_attributes":{"bridge":"a","mtu":"9000"}}}}`
	}
	disks := func(items string) string { return `{"volumes_attributes":{` + items + `}}` }
	nics := func(items string) string { return `{"interfaces_attributes":{` + items + `}}` }
	sentNIC := func(fields string) string {
		return `{"node_id":"a","config_attributes":{},"interfaces_attributes":{"0":{"id":"net0","mac":"BC:24:11:00:00:0A","ip":"dhcp",` + fields + `}}}`
	}
	const joined = ": the plugin joins this"
	runRequests(t, foremanattr.Proxmox, foremanattr.Proxmox.Rules(), vm("qemu"), map[string]requestCase{
		"a NIC keeps its MAC": {
			config: nics(`"0":{"compute_attributes":{"firewall":true}}`),
			want:   sentNIC(`"macaddr":"BC:24:11:00:00:0A","compute_attributes":{"bridge":"a","firewall":"1"}`),
		},
		"a NIC would lose its mtu":    {config: nics(`"1":{"compute_attributes":{"bridge":"b"}}`), refusal: "/interfaces_attributes/1: .*mtu"},
		"a disk would lose an option": {config: disks(`"7":{"cache":"unsafe"}`), refusal: "/volumes_attributes/7: .*replicate"},
		"an mtu is not passed on":     {config: nics(`"0":{"compute_attributes":{"mtu":1400}}`), refusal: "/interfaces_attributes/0/compute_attributes/mtu: Foreman would accept"},
		"a NIC keeps its id":          {previous: nics(`"0":{"id":"net0"}`), config: nics(`"0":{}`), want: `{}`},
		"no MAC":                      {config: nics(`"0":{"mac":"auto"}`), refusal: "/interfaces_attributes/0/mac: "},
		"_delete of a NIC":            {config: nics(`"0":{"_delete":"1"}`), refusal: "/interfaces_attributes/0/_delete: "},
		"a NIC over a disk":           {config: nics(`"2":{"id":"scsi0"}`), refusal: "/interfaces_attributes/2/id: "},
		"a NIC over a NIC":            {config: nics(`"2":{"id":"net0"}`), refusal: "/interfaces_attributes/0: .*displaced"},
		"a disk over a disk":          {config: disks(`"2":{"id":"scsi0","storage":"t","size":1}`), refusal: "/volumes_attributes/0: .*displaced"},
		"a disk over a setting":       {config: disks(`"2":{"id":"args","storage":"t","size":1}`), refusal: "/volumes_attributes/2: a new volume needs"},
		"a disk with no size":         {config: disks(`"2":{"id":"scsi1","storage":"t"}`), refusal: "/volumes_attributes/2/size: "},
		"comma in a storage":          {config: disks(`"0":{"storage":"b,x=1"}`), refusal: "/volumes_attributes/0/storage" + joined},
		"equals in a storage":         {config: disks(`"0":{"storage":"file=b"}`), refusal: "/volumes_attributes/0/storage" + joined},
		"newline in a cache":          {config: disks(`"0":{"cache":"none\nargs: x"}`), refusal: "/volumes_attributes/0/cache" + joined},
		"comma in an image":           {config: disks(`"1":{"cdrom":"local:a.iso,media=disk"}`), refusal: "/volumes_attributes/1/cdrom" + joined},
		"comma in a new disk":         {config: disks(`"2":{"id":"scsi1","storage":"t","size":1,"backup":"0,ro=1"}`), refusal: "/volumes_attributes/2/backup" + joined},
		"comma in a bridge":           {config: nics(`"0":{"compute_attributes":{"bridge":"b,tag=7"}}`), refusal: "/interfaces_attributes/0/compute_attributes/bridge" + joined},
		"comma in a new NIC":          {config: nics(`"2":{"id":"net2","bridge":"b,tag=7"}`), refusal: "/interfaces_attributes/2/bridge" + joined},
		"newline in a setting":        {config: `{"config_attributes":{"ciuser":"a\nargs: x"}}`, refusal: "/config_attributes/ciuser: "},
		"a disk among the settings":   {config: `{"config_attributes":{"scsi1":"t:8"}}`, refusal: "/config_attributes/scsi1: Foreman would accept"},
		"a setting like a disk":       {config: `{"config_attributes":{"scsihw":"pvscsi"}}`, want: `{"node_id":"a","config_attributes":{"scsihw":"pvscsi"}}`},
		"text for the config":         {config: `{"config_attributes":"cores=2"}`, refusal: "/config_attributes: "},
	})
	runRequests(t, foremanattr.Proxmox, foremanattr.Proxmox.Rules(), vm("lxc"), map[string]requestCase{
		"a container's NIC keeps its addresses": {
			config: nics(`"0":{"compute_attributes":{"bridge":"b"}}`),
			want:   sentNIC(`"hwaddr":"BC:24:11:00:00:0A","compute_attributes":{"bridge":"b","ip":"dhcp"}`),
		},
	})

	_, err := foremanattr.Proxmox.Rules().Initial(blob(disks(`"0":{"id":"scsi0","storage":"t","size":8,"cache":"none,ro=1"}`)))
	assert.ErrorContains(t, err, "/volumes_attributes/0/cache"+joined)
}

func TestWrongDocumentsAreNamed(t *testing.T) {
	const right = `{"cpus":2}`
	for _, flavor := range flavors {
		for _, c := range []struct{ config, remote, cause string }{
			{right, `{"error":{"message":"Unable to authenticate user"}}`, "request that failed"},
			{right, `{"status":500,"error":"Internal Server Error"}`, "request that failed"},
			{right, `{"id":7,"name":"web","compute_resource_id":1}`, "whole host"},
			{right, `{"host":{"cpus":2}}`, "the remote document is a whole host"},
			{right, `{"total":1,"results":[{"cpus":2}]}`, "the remote document is a whole host"},
			{right, `{"id":1,"vm_attrs":{"cpus":"2"}}`, "the remote document is a whole host, profile"},
			{`{"host":{"compute_attributes":{"cpus":2}}}`, right, "the configuration is a whole host"},
			{`{"name":"web","compute_attributes":{"cpus":2}}`, right, "the configuration is a whole host"},
		} {
			_, err := flavor.Rules().Plan(computeattr.Input{Config: blob(c.config), Remote: blob(c.remote)})
			assert.ErrorContains(t, err, c.cause, flavor)
		}
		_, err := flavor.Rules().Plan(computeattr.Input{Previous: blob(right), Remote: blob(`{"error":"x"}`)})
		assert.ErrorContains(t, err, "request that failed", "a removal would look done")
		assert.True(t, planOf(t, flavor.Rules(), "", "", `{"certname":"web"}`).IsEmpty(), "a provider's tests may answer every GET with a host")
	}
}

func TestEveryFlavorHidesEverySecret(t *testing.T) {
	for _, flavor := range flavors {
		for _, config := range []string{
			`{"password":"SECRET"}`, `{"user_data":"SECRET"}`, `{"user_data":["SECRET"]}`, `{"user_data_encoded":"SECRET"}`,
			`{"display":{"password":"SECRET"}}`, `{"display":[{"password":"SECRET"}]}`, `{"config_attributes":{"cipassword":"SECRET"}}`,
			`{"config_attributes":[{"password":"SECRET"}]}`, `{"extra_config":{"guestinfo.userdata":"SECRET"}}`,
		} {
			plan := planOf(t, flavor.Rules(), strings.ReplaceAll(config, "SECRET", "SECRET0"), config, `{"node_id":"a"}`)
			require.False(t, plan.IsEmpty(), config)
			_, err := flavor.UpdateRequest(plan)
			assert.NotContains(t, fmt.Sprint(plan, plan.Changes(), err), "SECRET", flavor)
		}
	}
}

func BenchmarkDropProxmoxNICs(b *testing.B) {
	for _, count := range []int{1000, 4000, 16000} {
		nics := make([]string, count)
		for i := range nics {
			nics[i] = fmt.Sprintf(`"%[1]d":{"id":"net%[1]d"}`, i)
		}
		with := func(nics []string) computeattr.Blob {
			return blob(`{"node_id":"a","interfaces_attributes":{` + strings.Join(nics, ",") + `}}`)
		}
		in := computeattr.Input{Previous: with(nics), Config: with(nics[:count/2]), Remote: with(nics)}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				plan, err := foremanattr.Proxmox.Rules().Plan(in)
				require.NoError(b, err)
				_, err = foremanattr.Proxmox.UpdateRequest(plan)
				require.NoError(b, err)
			}
		})
	}
}
