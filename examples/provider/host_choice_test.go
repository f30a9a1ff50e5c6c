package main

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

func hostOn(resource int, attributes string) hostValues {
	return hostValues{"name": hostText("web"), "compute_resource_id": hostID(resource), "compute_attributes": hostText(attributes)}
}

func createdHost(t *testing.T, config hostValues) *hostDriver {
	h := newHostDriver(t)
	require.Empty(t, h.apply(h.plan(config)).errors)
	require.Empty(t, h.refresh().errors)
	return h
}

func TestHostIsPlannedByItsOwnComputeResource(t *testing.T) {
	for resource, action := range map[int]string{fakeforeman.VSphere: "update", fakeforeman.Libvirt: "replace"} {
		h := createdHost(t, hostOn(resource, `{"cpus":2}`))
		assert.Equal(t, action, h.plan(hostOn(resource, `{"cpus":4}`)).action)
	}
}

func TestHostWhoseComputeResourceIsUnknown(t *testing.T) {
	h := newHostDriver(t)
	config := hostOn(fakeforeman.Proxmox, `{"node_id":"a","config_attributes":{"cores":2,"description":""}}`)
	config["compute_resource_id"] = tftypes.NewValue(tftypes.Number, tftypes.UnknownValue)
	plan := h.plan(config)
	require.Zero(t, plan.hostReply)
	config["compute_resource_id"] = hostID(fakeforeman.Proxmox)
	require.Zero(t, h.apply(h.plan(config)))
	assert.Equal(t, "2", vmFacts(t, h.foreman, "web")["cores"])
}

func TestHostAfterAFailedLookup(t *testing.T) {
	h := createdHost(t, hostOn(fakeforeman.Libvirt, `{"cpus":2}`))
	h.foreman.Inject(fakeforeman.Faults{FailLookups: true})
	assert.Equal(t, "none", h.plan(hostOn(fakeforeman.Libvirt, `{"cpus":2}`)).action)
	assert.Contains(t, h.plan(hostOn(fakeforeman.Libvirt, `{"cpus":4}`)).errors, "/api/compute_resources/2")
}

func TestHostMovesToAnotherComputeResource(t *testing.T) {
	h := createdHost(t, hostOn(fakeforeman.Libvirt, `{"cpus":2,"display":{"password":"sample-secret"}}`))
	moved := hostOn(fakeforeman.VSphere, `{"cpus":2,"memory_mb":4096}`)
	plan := h.plan(moved)
	require.Equal(t, "replace", plan.action)
	assert.NotContains(t, plan.warnings, "sample-secret")
	require.Zero(t, h.apply(plan))
	assert.Equal(t, "4096", vmFacts(t, h.foreman, "web")["memoryMB"])
	require.Zero(t, h.refresh())
	assert.Equal(t, "none", h.plan(moved).action)
}

func TestHostWarnsOfAMisspeltKey(t *testing.T) {
	h := createdHost(t, hostOn(fakeforeman.VSphere, `{"cpus":2}`))
	assert.Regexp(t, "memroy_mb.*memory_mb", h.plan(hostOn(fakeforeman.VSphere, `{"cpus":2,"memroy_mb":4096}`)).warnings)

	h = newHostDriver(t)
	plan := h.plan(hostOn(fakeforeman.VSphere, `{"cpus":2,"memroy_mb":4096}`))
	assert.Regexp(t, "memroy_mb.*memory_mb", plan.warnings+h.apply(plan).warnings)
}

func TestHostOnBareMetal(t *testing.T) {
	h := newHostDriver(t)
	for _, comment := range []string{"a", "b"} {
		config := hostValues{"name": hostText("web"), "comment": hostText(comment)}
		require.Zero(t, h.apply(h.plan(config)))
		require.Zero(t, h.refresh())
		assert.Equal(t, "none", h.plan(config).action)
	}
}

// A provider's own unit tests call the shared function with no Terraform around it.
func TestStoreHostAlone(t *testing.T) {
	d := hostResource().Data(&terraform.InstanceState{ID: "7"})
	require.Empty(t, storeHost(d, &foremanHost{
		ID: 7, Name: "web", Provider: "vmware", Attributes: computeattr.MustParse(`{"cpus":2,"interfaces_attributes":{"0":{"mac":"m"}}}`),
	}))
	assert.Equal(t, "m", d.Get("interfaces_attributes.0.mac"))
	assert.Empty(t, d.Get("compute_attributes"), "nothing is the user's yet")
	assert.Contains(t, d.Get("compute_attributes_all"), `"cpus":2`)
}

// On oVirt, Foreman adds each NIC that is sent without an id, reads none back with one, and ignores a disk's new size.
func TestHostOnOVirt(t *testing.T) {
	config := func(nics, size string) hostValues {
		return hostOn(fakeforeman.OVirt, `{"cores":2,"interfaces_attributes":[`+nics+`],"volumes_attributes":[{"size_gb":"`+size+`"}]}`)
	}
	const twoNICs = `{"name":"nic1"},{"name":"back","network":"storage"}`
	h := createdHost(t, config(`{"name":"nic1"}`, "5"))
	require.Empty(t, h.apply(h.plan(config(twoNICs, "5"))).errors)
	require.Empty(t, h.refresh().errors)
	assert.Equal(t, "none", h.plan(config(twoNICs, "5")).action)
	before := vmFacts(t, h.foreman, "web")
	assert.Equal(t, "id-of-storage", before["nic1.network"])
	assert.NotContains(t, before, "nic2.mac")

	assert.Contains(t, h.apply(h.plan(config(`{"name":"front"},{"name":"back","network":"storage"}`, "5"))).errors, "/interfaces_attributes/0")
	assert.Contains(t, h.apply(h.plan(config(twoNICs, "9"))).errors, "/volumes_attributes/0")
	assert.Equal(t, before, vmFacts(t, h.foreman, "web"))

	setFacts(t, h.foreman, "web", fakeforeman.Fields{"disk0.template": "yes"}) // Foreman now shows its id
	require.Empty(t, h.refresh().errors)
	assert.Contains(t, h.apply(h.plan(config(twoNICs, "9"))).warnings, "/volumes_attributes/0/size_gb")
	require.Empty(t, h.refresh().errors)
	assert.Equal(t, "update", h.plan(config(twoNICs, "9")).action, "an ignored edit stays in the plan")
}
