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
		"another disk's size":  {config: disks(`[{"id":"b","size_gb":3}]`), want: disks(`{"1":{"id":"b","size_gb":3}}`)},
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

func BenchmarkDropProxmoxDisks(b *testing.B) {
	for _, count := range []int{1000, 4000, 16000} {
		disks := make([]string, count)
		for i := range disks {
			disks[i] = fmt.Sprintf(`"%[1]d":{"id":"scsi%[1]d"}`, i)
		}
		with := func(disks []string) computeattr.Blob {
			return blob(`{"node_id":"a","volumes_attributes":{` + strings.Join(disks, ",") + `}}`)
		}
		in := computeattr.Input{Previous: with(disks), Config: with(disks[:count/2]), Remote: with(disks)}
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
