package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/examples/provider/fakeforeman"
	"github.com/computekit/computekit/internal/tftest"
)

// hostDriver plays Terraform for one resource, against a Foreman of its own.
type hostDriver struct {
	*tftest.Terraform
	foreman *fakeforeman.Server
}

func newHostDriver(t *testing.T) *hostDriver { return newForemanDriver(t, "example_host") }

func newForemanDriver(t *testing.T, resource string) *hostDriver {
	server, err := newServer()
	require.NoError(t, err)
	h := &hostDriver{tftest.New5(t, server, resource), fakeforeman.Start()}
	t.Cleanup(h.foreman.Close)
	h.Configure(fmt.Sprintf(`{"foreman_url":%q}`, h.foreman.URL))
	return h
}

func marshalConfig(t testing.TB, config map[string]any) string {
	text, err := json.Marshal(config)
	require.NoError(t, err)
	return string(text)
}

// vmFacts returns what the hypervisor holds for the host of that name.
func vmFacts(t testing.TB, foreman *fakeforeman.Server, name string) (facts fakeforeman.Fields) {
	require.True(t, foreman.EditVM(name, func(vm *fakeforeman.VM) { facts = vm.Facts() }), "%s has no VM", name)
	return facts
}

// setFacts changes a VM behind Terraform's back.
func setFacts(t testing.TB, foreman *fakeforeman.Server, name string, facts fakeforeman.Fields) {
	require.True(t, foreman.EditVM(name, func(vm *fakeforeman.VM) {
		for key, value := range facts {
			vm.Set(key, value)
		}
	}), "%s has no VM", name)
}

func hostOn(resource int, attributes string) string {
	return fmt.Sprintf(`{"name":"web","compute_resource_id":%d,"compute_attributes":%q}`, resource, attributes)
}

func createdHost(t *testing.T, config string) *hostDriver {
	h := newHostDriver(t)
	require.Empty(t, h.Apply(h.Plan(config)).Errors)
	require.Empty(t, h.Refresh().Errors)
	return h
}

func TestHostIsPlannedByItsOwnComputeResource(t *testing.T) {
	for resource, action := range map[int]string{fakeforeman.VSphere: "update", fakeforeman.Libvirt: "replace"} {
		h := createdHost(t, hostOn(resource, `{"cpus":2}`))
		assert.Equal(t, action, h.Plan(hostOn(resource, `{"cpus":4}`)).Action)
	}
}

func TestHostWhoseComputeResourceIsUnknown(t *testing.T) {
	h := newHostDriver(t)
	config := hostOn(fakeforeman.Proxmox, `{"node_id":"a","config_attributes":{"cores":2,"description":""}}`)
	plan := h.Plan(strings.Replace(config, `"compute_resource_id":3`, `"compute_resource_id":"?"`, 1))
	require.Zero(t, plan.Outcome)
	require.Zero(t, h.Apply(h.Plan(config)))
	assert.Equal(t, "2", vmFacts(t, h.foreman, "web")["cores"])
}

func TestHostAfterAFailedLookup(t *testing.T) {
	h := createdHost(t, hostOn(fakeforeman.Libvirt, `{"cpus":2}`))
	h.foreman.Inject(fakeforeman.Faults{FailLookups: true})
	assert.Equal(t, "none", h.Plan(hostOn(fakeforeman.Libvirt, `{"cpus":2}`)).Action)
	assert.Contains(t, h.Plan(hostOn(fakeforeman.Libvirt, `{"cpus":4}`)).Errors, "/api/compute_resources/2")
}

func TestHostMovesToAnotherComputeResource(t *testing.T) {
	h := createdHost(t, hostOn(fakeforeman.Libvirt, `{"cpus":2,"display":{"password":"sample-secret"}}`))
	moved := hostOn(fakeforeman.VSphere, `{"cpus":2,"memory_mb":4096}`)
	plan := h.Plan(moved)
	require.Equal(t, "replace", plan.Action)
	assert.NotContains(t, plan.Warnings, "sample-secret")
	require.Zero(t, h.Apply(plan))
	assert.Equal(t, "4096", vmFacts(t, h.foreman, "web")["memory_mb"])
	require.Zero(t, h.Refresh())
	assert.Equal(t, "none", h.Plan(moved).Action)
}

func TestHostWarnsOfAMisspeltKey(t *testing.T) {
	h := createdHost(t, hostOn(fakeforeman.VSphere, `{"cpus":2}`))
	assert.Regexp(t, "memroy_mb.*memory_mb", h.Plan(hostOn(fakeforeman.VSphere, `{"cpus":2,"memroy_mb":4096}`)).Warnings)

	h = newHostDriver(t)
	plan := h.Plan(hostOn(fakeforeman.VSphere, `{"cpus":2,"memroy_mb":4096}`))
	assert.Regexp(t, "memroy_mb.*memory_mb", plan.Warnings+h.Apply(plan).Warnings)
}

func TestHostOnBareMetal(t *testing.T) {
	h := newHostDriver(t)
	for _, comment := range []string{"a", "b"} {
		config := `{"name":"web","comment":"` + comment + `"}`
		require.Zero(t, h.Apply(h.Plan(config)))
		require.Zero(t, h.Refresh())
		assert.Equal(t, "none", h.Plan(config).Action)
	}
}

// A provider's own unit tests call the shared function with no Terraform around it.
func TestStoreHostAlone(t *testing.T) {
	d := hostResource().Data(&terraform.InstanceState{ID: "7"})
	require.Empty(t, storeHost(d, foremanHost{
		ID: 7, Name: "web", Provider: "vmware", Attributes: computeattr.MustParse(`{"cpus":2,"interfaces_attributes":{"0":{"mac":"m"}}}`),
	}))
	assert.Equal(t, "m", d.Get("interfaces_attributes.0.mac"))
	assert.Empty(t, d.Get("compute_attributes"), "nothing is the user's yet")
	assert.Contains(t, d.Get("compute_attributes_all"), `"cpus":2`)
}

// On oVirt, Foreman adds each NIC that is sent without an id, reads none back with one, and ignores a disk's new size.
func TestHostOnOVirt(t *testing.T) {
	config := func(nics, size string) string {
		return hostOn(fakeforeman.OVirt, `{"cores":2,"interfaces_attributes":[`+nics+`],"volumes_attributes":[{"size_gb":"`+size+`"}]}`)
	}
	const twoNICs = `{"name":"nic1"},{"name":"back","network":"storage"}`
	h := createdHost(t, config(`{"name":"nic1"}`, "5"))
	require.Empty(t, h.Apply(h.Plan(config(twoNICs, "5"))).Errors)
	require.Empty(t, h.Refresh().Errors)
	assert.Equal(t, "none", h.Plan(config(twoNICs, "5")).Action)
	before := vmFacts(t, h.foreman, "web")
	assert.Equal(t, "id-of-storage", before["nic1.network"])
	assert.NotContains(t, before, "nic2.mac")

	assert.Contains(t, h.Apply(h.Plan(config(`{"name":"front"},{"name":"back","network":"storage"}`, "5"))).Errors, "/interfaces_attributes/0")
	assert.Contains(t, h.Apply(h.Plan(config(twoNICs, "9"))).Errors, "/volumes_attributes/0")
	assert.Equal(t, before, vmFacts(t, h.foreman, "web"))

	setFacts(t, h.foreman, "web", fakeforeman.Fields{"disk0.id": "d0"}) // Foreman shows the id of a template's disk
	require.Empty(t, h.Refresh().Errors)
	assert.Contains(t, h.Apply(h.Plan(config(twoNICs, "9"))).Warnings, "/volumes_attributes/0/size_gb")
	require.Empty(t, h.Refresh().Errors)
	assert.Equal(t, "update", h.Plan(config(twoNICs, "9")).Action, "an ignored edit stays in the plan")
}

func TestHostsOwnInterfacesAreClean(t *testing.T) {
	config := func(resource int, options string) string {
		return strings.TrimSuffix(hostOn(resource, `{"node_id":"a"}`), "}") + `,"interfaces_attributes":[{"compute_attributes":` + options + `}]}`
	}
	for resource, options := range map[int]string{
		fakeforeman.VSphere: `{"model":"VirtualVmxnet3","network":"lab"}`,
		fakeforeman.Libvirt: `{"network":"lab"}`,
		fakeforeman.Proxmox: `{"bridge":"br-lab","firewall":"0"}`,
	} {
		h := createdHost(t, config(resource, options))
		assert.Equal(t, "none", h.Plan(config(resource, options)).Action, options)

		edited := config(resource, strings.Replace(options, "lab", "storage", 1))
		if resource == fakeforeman.Proxmox {
			edited = config(resource, `{"bridge":"vmbr1"}`)
		}
		require.Empty(t, h.Apply(h.Plan(edited)).Errors)
		require.Empty(t, h.Refresh().Errors)
		assert.Equal(t, "update", h.Plan(edited).Action, "Foreman has not applied the edit of %s", options)
	}
}

// The older state has every key that Foreman stored, so it does not say which are the user's.
func TestProfileKeepsTheWebFormsKeysAfterAnUpgrade(t *testing.T) {
	h := newForemanDriver(t, "example_compute_profile")
	config := func(attrs string) string {
		return `{"id":null,"name":"small","compute_attributes":[{"compute_resource_id":1,"vm_attrs":` + attrs + `}]}`
	}
	require.Zero(t, h.Apply(h.Plan(config(`{"cpus":"2","cluster":"from the web form"}`))))
	h.SchemaVersion = 0

	require.Zero(t, h.Refresh())
	require.Zero(t, h.Apply(h.Plan(config(`{"cpus":"4"}`))))
	require.Zero(t, h.Refresh())
	assert.Equal(t, "none", h.Plan(config(`{"cpus":"4"}`)).Action)
	assert.True(t, h.foreman.EditProfile("small", fakeforeman.VSphere, func(attrs map[string]any) {
		assert.Equal(t, map[string]any{"cpus": "4", "cluster": "from the web form"}, attrs)
	}))
}

func TestHostsDiskGrowsOutsideAfterAnUnreadUpdate(t *testing.T) {
	config := func(size string) string {
		return hostOn(fakeforeman.VSphere, `{"volumes_attributes":[{"size_gb":`+size+`}]}`)
	}
	h := createdHost(t, config("8"))
	h.foreman.Inject(fakeforeman.Faults{AwayAfterWrite: true})
	require.Empty(t, h.Apply(h.Plan(config("16"))).Errors)
	h.foreman.Inject(fakeforeman.Faults{})
	setFacts(t, h.foreman, "web", fakeforeman.Fields{"disk0.size_gb": "32"})
	assert.Contains(t, h.Refresh().Warnings, "/volumes_attributes/0/size_gb")
	assert.Equal(t, "none", h.Plan(config("16")).Action, "16 was applied, so it is no request to shrink the disk")
}
