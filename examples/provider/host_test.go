package main

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// fleet is one configuration with a host on each of four compute resources.
type fleet struct {
	*testing.T
	foreman    *fakeforeman.Server
	attributes map[string]computeattr.Blob // by host
	beside     string                      // more blocks
}

var fleetResources = map[string]int{
	"vsphere": fakeforeman.VSphere, "libvirt": fakeforeman.Libvirt, "proxmox": fakeforeman.Proxmox, "openstack": fakeforeman.OpenStack,
}

func newFleet(t *testing.T) *fleet {
	t.Parallel()
	f := &fleet{T: t, foreman: fakeforeman.Start(), attributes: map[string]computeattr.Blob{
		"vsphere": computeattr.MustParse(`{"cpus":"2","memory_mb":4096,"cpuHotAddEnabled":"1","firmware":"automatic","start":"1",
			"cluster":"Site/Compute-B","volumes_attributes":[{"size_gb":"20","datastore":"ds-1"}]}`),
		"libvirt": computeattr.MustParse(`{"cpus":"2","memory":"2147483648","cpu":{"mode":"maximum"},"start":"1",
			"volumes_attributes":{"0":{"capacity":"20G","allocation":"0G"}}}`),
		"proxmox": computeattr.MustParse(`{"node_id":"a","vmid":0,
			"config_attributes":{"cores":"2","cpu_type":"host","aes":"+1","description":"db","cipassword":"sample-secret"},
			"volumes_attributes":{"0":{"id":"scsi0","controller":"scsi","device":"0","storage":"tank","size":8},
				"1":{"id":"scsi1","controller":"scsi","device":"1","storage":"tank","size":1024}}}`),
		"openstack": computeattr.MustParse(`{"flavor_ref":"small","image_ref":"debian","config_drive":"1","user_data":"sample-secret"}`),
	}}
	t.Cleanup(f.foreman.Close)
	return f
}

var fleetAtFirst = map[string]fakeforeman.Fields{
	"vsphere":   {"cpus": "2", "memory_mb": "4096", "cpuHotAddEnabled": "true", "firmware": "bios", "cluster": "Compute-B", "disk0.size_gb": "20"},
	"libvirt":   {"cpus": "2", "max_memory_size": "2097152", "cpu": "maximum", "disk0.capacity": "20", "state": "running"},
	"proxmox":   {"cores": "2", "cpu": "cputype=host,flags=+aes", "cipassword": "sample-secret", "disk0.size": "8", "disk1.size": "1024"},
	"openstack": {"flavor_ref": "small", "image_ref": "debian", "config_drive": "True"},
}

// hcl gives two hosts their compute resource, and two only a host group.
func (f *fleet) hcl() string {
	text := fmt.Sprintf("provider \"example\" {\nforeman_url = %q\n}\n%s\n", f.foreman.URL, f.beside)
	for name, id := range fleetResources {
		text += fmt.Sprintf("resource \"example_host\" %[1]q {\nname = %[1]q\n%s = %d\ncompute_attributes = jsonencode(%s)\n}\n",
			name, []string{"hostgroup_id", "compute_resource_id"}[id%2], id, f.attributes[name])
	}
	return text
}

// fleetStep is one plan and apply. Terraform's plan must be empty afterwards, unless dirty is set.
type fleetStep struct {
	edits   map[string]any                // by "host/pointer"; nil drops the value
	outside map[string]fakeforeman.Fields // set on the VMs before the plan

	actions map[string]plancheck.ResourceActionType // by host; none by default
	// changed is all that the apply changes on a VM that it keeps ("" is gone), and part of what a new VM holds.
	changed map[string]fakeforeman.Fields
	dirty   bool
	fails   string
	also    resource.TestCheckFunc
}

func everyHost(action plancheck.ResourceActionType) map[string]plancheck.ResourceActionType {
	return map[string]plancheck.ResourceActionType{"vsphere": action, "libvirt": action, "proxmox": action, "openstack": action}
}

func (f *fleet) step(s fleetStep) resource.TestStep {
	for _, key := range slices.Sorted(maps.Keys(s.edits)) {
		name, pointer, _ := strings.Cut(key, "/")
		e := f.attributes[name].Edit()
		if e.Set("/"+pointer, s.edits[key]); s.edits[key] == nil {
			e.Remove("/" + pointer)
		}
		var err error
		f.attributes[name], err = e.Blob()
		require.NoError(f, err)
	}
	before := map[string]fakeforeman.Fields{}
	step := resource.TestStep{
		ProtoV5ProviderFactories: providers, Config: f.hcl(), ExpectNonEmptyPlan: s.dirty,
		PreConfig: func() {
			for name := range fleetResources {
				if s.actions[name] != plancheck.ResourceActionCreate {
					setFacts(f.T, f.foreman, name, s.outside[name])
					before[name] = vmFacts(f.T, f.foreman, name)
				}
			}
		},
		Check: func(state *terraform.State) error {
			for name := range fleetResources {
				f.checkVM(name, s.actions[name], before[name], s.changed[name])
			}
			if s.also != nil {
				return s.also(state)
			}
			return nil
		},
	}
	for name := range fleetResources {
		action, ok := s.actions[name]
		if !ok {
			action = plancheck.ResourceActionNoop
		}
		step.ConfigPlanChecks.PreApply = append(step.ConfigPlanChecks.PreApply, plancheck.ExpectResourceAction("example_host."+name, action))
	}
	if s.fails != "" {
		step.ExpectError = regexp.MustCompile(strings.ReplaceAll(s.fails, " ", `\s+`))
	}
	return step
}

func (f *fleet) checkVM(name string, action plancheck.ResourceActionType, before, changed fakeforeman.Fields) {
	after := vmFacts(f.T, f.foreman, name)
	if action == plancheck.ResourceActionCreate || action == plancheck.ResourceActionReplace {
		assert.Subset(f, after, changed, name)
		assert.NotEqual(f, before["vm"], after["vm"], name)
		return
	}
	maps.Copy(before, changed)
	maps.DeleteFunc(before, func(_, value string) bool { return value == "" })
	assert.Equal(f, before, after, name)
}

func TestHostsLiveTheirLives(t *testing.T) {
	f := newFleet(t)
	const update, replace = plancheck.ResourceActionUpdate, plancheck.ResourceActionReplace
	type actions = map[string]plancheck.ResourceActionType
	type facts = map[string]fakeforeman.Fields
	resource.Test(t, resource.TestCase{Steps: []resource.TestStep{
		f.step(fleetStep{
			actions: everyHost(plancheck.ResourceActionCreate), changed: fleetAtFirst,
			also: resource.TestMatchResourceAttr("example_host.vsphere", "interfaces_attributes.0.mac", regexp.MustCompile("^52:54:00:")),
		}),
		f.step(fleetStep{ // Foreman cannot update on OpenStack, so that edit stays in the plan.
			edits: map[string]any{
				"vsphere/memory_mb": 8192, "vsphere/volumes_attributes/0/size_gb": 30, "libvirt/cpus": 4, "openstack/flavor_ref": "large",
				"proxmox/config_attributes/cores": 4, "proxmox/volumes_attributes/0/size": 12,
			},
			actions: actions{"vsphere": update, "libvirt": replace, "proxmox": update, "openstack": update},
			changed: facts{"vsphere": {"memory_mb": "8192", "disk0.size_gb": "30"}, "libvirt": {"cpus": "4"}, "proxmox": {"cores": "4", "disk0.size": "12"}},
			dirty:   true,
		}),
		f.step(fleetStep{
			edits: map[string]any{
				"vsphere/cpuHotAddEnabled": nil, "libvirt/memory": nil, "proxmox/config_attributes/description": nil,
				"openstack/flavor_ref": "small", "openstack/user_data": nil,
			},
			actions: everyHost(update),
			changed: facts{"vsphere": {"cpuHotAddEnabled": "false"}, "proxmox": {"description": ""}},
		}),
		f.step(fleetStep{ // Drift is undone where an update can do that, and costs no VM.
			outside: facts{
				"vsphere":   {"cpus": "6", "disk0.datastore": "ds-2", "disk0.size_gb": "50", "annotation": "theirs"},
				"libvirt":   {"cpus": "8", "disk0.capacity": "40", "memory_size": "1048576"},
				"proxmox":   {"cores": "1", "disk0.size": "16", "sockets": "2"},
				"openstack": {"state": "SHUTOFF"},
			},
			actions: actions{"vsphere": update, "proxmox": update},
			changed: facts{"vsphere": {"cpus": "2"}, "proxmox": {"cores": "4"}},
		}),
		f.step(fleetStep{ // The destroy at the end must still work.
			edits:   map[string]any{"vsphere/annotation": "mine"},
			actions: actions{"vsphere": update},
			fails:   "/annotation: Foreman would accept this change and ignore it",
		}),
	}})
}

func TestHostsAreImported(t *testing.T) {
	f := newFleet(t)
	for name, id := range fleetResources {
		made, err := foreman{f.foreman.URL}.host(t.Context(), http.MethodPost, "", foremanHost{Name: name, HostgroupID: id, Attributes: f.attributes[name]})
		require.NoError(t, err)
		f.beside += fmt.Sprintf("import {\nto = example_host.%s\nid = \"%d\"\n}\n", name, made.ID)
	}
	resource.Test(t, resource.TestCase{Steps: []resource.TestStep{
		f.step(fleetStep{actions: everyHost(plancheck.ResourceActionUpdate)}),
		f.step(afterTheFirstApply),
	}})
}

// afterTheFirstApply shows that hosts that came from elsewhere are now like any other.
var afterTheFirstApply = fleetStep{
	edits:   map[string]any{"vsphere/cpuHotAddEnabled": nil, "proxmox/config_attributes/description": nil},
	outside: map[string]fakeforeman.Fields{"libvirt": {"disk0.capacity": "40"}},
	actions: map[string]plancheck.ResourceActionType{"vsphere": plancheck.ResourceActionUpdate, "proxmox": plancheck.ResourceActionUpdate},
	changed: map[string]fakeforeman.Fields{"vsphere": {"cpuHotAddEnabled": "false"}, "proxmox": {"description": ""}},
}

func TestHostsAreUpgradedFromMergo(t *testing.T) {
	f := newFleet(t)
	withMergo := f.step(fleetStep{
		actions: everyHost(plancheck.ResourceActionCreate), changed: fleetAtFirst, dirty: true,
		also: resource.TestMatchResourceAttr("example_host.vsphere", "compute_attributes", regexp.MustCompile("power_state")),
	})
	withMergo.ProtoV5ProviderFactories = mergoProviders
	resource.Test(t, resource.TestCase{Steps: []resource.TestStep{
		withMergo,
		f.step(fleetStep{actions: everyHost(plancheck.ResourceActionUpdate)}),
		f.step(afterTheFirstApply),
	}})
}

// The host writes only its second disk, and the profile supplies the first.
func TestHostOverAProfile(t *testing.T) {
	f := newFleet(t)
	config := func(vmAttrs string, size int) string {
		return fmt.Sprintf(`provider "example" { foreman_url = %q }
			resource "example_compute_profile" "small" {
				name = "small"
				compute_attributes {
					compute_resource_id = 1
					vm_attrs            = { %s, volumes_attributes = "[ {\"size_gb\": 10} ]" }
				}
			}
			resource "example_host" "web" {
				name                = "web"
				compute_resource_id = example_compute_profile.small.compute_attributes[0].compute_resource_id
				compute_profile_id  = example_compute_profile.small.id
				compute_attributes  = jsonencode({ volumes_attributes = { 1 = { size_gb = %d } } })
			}`, f.foreman.URL, vmAttrs, size)
	}
	holds := func(vm fakeforeman.Fields, profile string) resource.TestCheckFunc {
		return func(*terraform.State) error {
			assert.Subset(t, vmFacts(t, f.foreman, "web"), vm)
			assert.True(t, f.foreman.EditProfile("small", fakeforeman.VSphere, func(attrs map[string]any) {
				stored, err := computeattr.From(attrs)
				require.NoError(t, err)
				assert.JSONEq(t, profile, stored.String())
			}))
			return nil
		}
	}
	resource.Test(t, resource.TestCase{ProtoV5ProviderFactories: providers, Steps: []resource.TestStep{
		{
			Config: config("cpus = 2, memory_mb = 1024", 20),
			Check: holds(fakeforeman.Fields{"cpus": "2", "disk0.size_gb": "10", "disk1.size_gb": "20"},
				`{"cpus":"2","memory_mb":"1024","volumes_attributes":{"0":{"size_gb":10}}}`),
		},
		{
			PreConfig: func() {
				f.foreman.EditProfile("small", fakeforeman.VSphere, func(attrs map[string]any) {
					attrs["cluster"], attrs["volumes_attributes"] = "B", map[string]any{"0": map[string]any{"size_gb": "10", "thin": "true"}}
				})
			},
			Config: config("cpus = 4", 30),
			Check: holds(fakeforeman.Fields{"cpus": "2", "disk0.size_gb": "10", "disk1.size_gb": "30"},
				`{"cpus":"4","cluster":"B","volumes_attributes":{"0":{"size_gb":"10","thin":"true"}}}`),
		},
	}})
}
