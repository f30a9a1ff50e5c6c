package main

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeproxmox"
)

const proxmoxAddress = proxmoxType + ".vm"

// proxmoxStory is one acceptance test, with a node of its own.
type proxmoxStory struct {
	*testing.T
	node *fakeproxmox.Server
	url  string
}

func newProxmoxStory(t *testing.T) proxmoxStory {
	t.Parallel()
	node := fakeproxmox.New()
	server := httptest.NewServer(node)
	t.Cleanup(server.Close)
	return proxmoxStory{t, node, server.URL + nodePath}
}

func (s proxmoxStory) run(steps ...resource.TestStep) {
	s.Helper()
	resource.Test(s.T, resource.TestCase{ProtoV5ProviderFactories: providers, Steps: steps, CheckDestroy: func(*terraform.State) error {
		_, found := s.node.Guest(vmid)
		assert.False(s, found, "the VM outlives its resource")
		return nil
	}})
}

// step applies a config, given as members of an HCL object, and a cpu block. The
// plan must then be empty.
func (s proxmoxStory) step(config, cpu string, then func(state map[string]string)) resource.TestStep {
	if cpu != "" {
		cpu = "cpu {\n" + cpu + "\n}"
	}
	return resource.TestStep{
		Config: fmt.Sprintf("provider \"example\" {\nproxmox_url = %q\n}\nresource %q \"vm\" {\nconfig = jsonencode({vmid = %s, start = true, %s})\n%s\n}\n",
			s.url, proxmoxType, vmid, config, cpu),
		PreConfig: func() { s.node.TakeCalls(); s.node.Work() },
		Check: func(state *terraform.State) error {
			if then != nil {
				then(state.RootModule().Resources[proxmoxAddress].Primary.Attributes)
			}
			return nil
		},
	}
}

func failing(step resource.TestStep, pattern string) resource.TestStep {
	step.ExpectError = regexp.MustCompile(strings.ReplaceAll(pattern, " ", `\s+`))
	return step
}

func (s proxmoxStory) outside(step resource.TestStep, method, path string, form url.Values) resource.TestStep {
	step.PreConfig = func() { callNode(s.node, method, path, form) }
	return step
}

func (s proxmoxStory) guest() fakeproxmox.Guest {
	guest, found := s.node.Guest(vmid)
	require.True(s, found)
	return guest
}

// writes returns the step's calls that change something, without their digests.
func (s proxmoxStory) writes() (writes []string) {
	for _, call := range s.node.TakeCalls() {
		if call.Form.Del("digest"); call.Method != http.MethodGet {
			writes = append(writes, fmt.Sprint(path.Base(call.Path), " ", call.Form))
		}
	}
	return writes
}

func TestAccProxmoxDisksKeepTheirData(t *testing.T) {
	s := newProxmoxStory(t)
	const image = ",import-from=" + fakeproxmox.Image
	var data int
	var mac string
	moved := `scsi0 = "ceph:16,discard=on` + image + `", net0 = "e1000,bridge=vmbr1", ide2 = "` + fakeproxmox.ISO + `"`
	s.run(
		s.step(`scsi0 = "local-lvm:8`+image+`", scsi1 = "ceph:4", net0 = "virtio,bridge=vmbr0", cdrom = "`+fakeproxmox.ISO+`"`, "", func(state map[string]string) {
			guest := s.guest()
			data, mac = guest.Disks["scsi0"].Data, macOf(guest.Config["net0"])
			assert.True(s, guest.Running)
			assert.Equal(s, int64(8<<30), guest.Disks["scsi0"].Bytes)
			assert.Equal(s, mac, state["macs.net0"])
			assert.Equal(s, "local-lvm:vm-100-disk-0", state["volumes.scsi0"])
		}),
		s.step(moved, "", func(state map[string]string) {
			assert.Equal(s, mac, state["macs.net0"])
			assert.Equal(s, "ceph:vm-100-disk-1", state["volumes.scsi0"])
			assert.Equal(s, "ceph:vm-100-disk-0", state["volumes.unused0"])

			s.node.Work()
			callNode(s.node, http.MethodPost, "/status/reboot", nil)
			guest := s.guest()
			assert.Equal(s, "ceph:vm-100-disk-1,discard=on,size=16G", guest.Config["scsi0"])
			assert.Equal(s, data, guest.Disks["scsi0"].Data)
			assert.False(s, guest.Disks["scsi0"].Stale)
			assert.Contains(s, guest.Config["ide2"], fakeproxmox.ISO)
		}),
		failing(s.step(strings.Replace(moved, "ceph:16", "ceph:8", 1), "", nil), "cannot shrink a disk"),
		s.outside(s.step(moved+`, name = "web"`, "", func(map[string]string) {
			assert.Equal(s, []string{"config map[name:[web]]"}, s.writes(), "a disk that grew outside blocks nothing")
		}), http.MethodPut, "/resize", url.Values{"disk": {"scsi0"}, "size": {"+4G"}}),
	)
}

func TestAccProxmoxConfigAndCPUGoInOneCall(t *testing.T) {
	s := newProxmoxStory(t)
	s.run(
		s.step(`cores = 2, ostype = "win11", machine = "q35", tags = "Web;web"`, "online = 2\nmodel = \"host-passthrough\"", func(map[string]string) {
			assert.Len(s, s.writes(), 1)
			assert.Equal(s, "pc-q35-10.1", s.guest().Config["machine"])
		}),
		s.step(`cores = 8, ostype = "win11", machine = "q35", tags = "Web;web"`, "online = 6", func(map[string]string) {
			assert.Equal(s, []string{"config map[cores:[8] delete:[cpu] vcpus:[6]]"}, s.writes())
		}),
		// The guest can no longer start, but it can still be read, mended and destroyed.
		s.outside(s.step(`cores = 8, ostype = "win11", machine = "q35", tags = "Web;web"`, "online = 6", func(map[string]string) {
			assert.Equal(s, []string{"config map[cores:[8]]"}, s.writes())
		}), http.MethodPut, "/config", url.Values{"cores": {"2"}}),
	)
}

func TestAccProxmoxHalfFailedUpdateIsUndone(t *testing.T) {
	s := newProxmoxStory(t)
	const before = `scsi0 = "local-lvm:8"`
	reformatted := s.step(before, "", nil)
	reformatted.Config, reformatted.PlanOnly = strings.NewReplacer("jsonencode(", `format(" %s", jsonencode(`, "})", "}))").Replace(reformatted.Config), true
	s.run(
		s.step(before, "", nil),
		reformatted,
		failing(s.step(`scsi0 = "nowhere:8", net1 = "virtio,bridge=vmbr1", cipassword = "sample-secret"`, "", nil), "storage 'nowhere' does not exist"),
		s.step(before, "", func(map[string]string) {
			assert.Equal(s, []string{"config map[delete:[net1,cipassword]]"}, s.writes())
		}),
	)
}

func TestAccProxmoxRestoreAndImport(t *testing.T) {
	s := newProxmoxStory(t)
	s.run(
		s.step(`archive = "`+fakeproxmox.Archive+`", scsi0 = "ceph:16", cores = 1`, "", func(state map[string]string) {
			assert.Equal(s, "BC:24:11:99:99:99", state["macs.net0"], "it is the backup's NIC")
			assert.Equal(s, "ceph:vm-100-disk-0,size=16G", s.guest().Config["scsi0"])
			assert.Equal(s, "1", s.guest().Config["cores"])
		}),
		resource.TestStep{ResourceName: proxmoxAddress, ImportState: true, ImportStateCheck: func(states []*terraform.InstanceState) error {
			assert.Equal(s, "ceph:vm-100-disk-0", states[0].Attributes["volumes.scsi0"])
			return nil
		}},
	)
}

func TestProxmoxPlanWarnsOfADetachedDisk(t *testing.T) {
	s := newProxmoxStory(t)
	p := newResourceProgram(t, s.url)
	w := wish{disks: map[string]wishedDisk{"scsi0": {storage: "ceph", gib: 8}, "scsi1": {storage: "ceph", gib: 4}}}
	_, err := p.apply(w)
	require.NoError(t, err)
	delete(w.disks, "scsi1")
	_, err = p.apply(w)
	require.NoError(t, err)
	assert.Contains(t, p.warnings, "scsi1 will be detached. Its volume, ceph:vm-100-disk-1, stays")
	assert.Equal(t, "ceph:vm-100-disk-1", s.guest().Config["unused0"])
}

func TestProxmoxPasswordIsRevertedBesideTheCPU(t *testing.T) {
	s := newProxmoxStory(t)
	p := newResourceProgram(t, s.url)
	before := wish{plain: map[string]string{"cipassword": "sample-one"}}
	_, err := p.apply(before)
	require.NoError(t, err)

	s.node.Fail(2, true) // the write, after the refresh and the update's own read
	_, err = p.apply(wish{plain: map[string]string{"cipassword": "sample-two"}, cores: 8})
	require.ErrorContains(t, err, "injected failure")
	require.Equal(t, "sample-two", s.guest().Next["cipassword"])

	_, err = p.apply(before)
	require.NoError(t, err)
	assert.Equal(t, "sample-one", s.guest().Next["cipassword"])
}

func TestProxmoxFollowsAMigratedVM(t *testing.T) {
	s := newProxmoxStory(t)
	p := newResourceProgram(t, s.url)
	_, err := p.apply(wish{plain: map[string]string{"ha-managed": "true"}})
	require.NoError(t, err)
	s.node.Migrate(vmid)
	_, err = p.apply(wish{plain: map[string]string{"ha-managed": "true", "name": "web"}})
	require.NoError(t, err)
	assert.Equal(t, "web", s.guest().Config["name"])

	client := proxmoxOf(&settings{proxmoxURL: s.url})
	require.NoError(t, destroyVM(t.Context(), client, vmid))
	_, err = client.Read(t.Context(), vmid)
	assert.ErrorIs(t, err, errGone)
}

func TestProxmoxLeavesAProtectedVMRunning(t *testing.T) {
	s := newProxmoxStory(t)
	_, err := newResourceProgram(t, s.url).apply(wish{plain: map[string]string{"protection": "on"}})
	require.NoError(t, err)
	require.ErrorContains(t, destroyVM(t.Context(), proxmoxOf(&settings{proxmoxURL: s.url}), vmid), "protected")
	assert.True(t, s.guest().Running)
}

func TestProxmoxCreateSaysWhatWentWrong(t *testing.T) {
	s := newProxmoxStory(t)
	_, err := newResourceProgram(t, s.url).apply(wish{plain: map[string]string{"balloon": "some"}})
	require.ErrorContains(t, err, `"balloon":"type check`)

	_, err = newResourceProgram(t, s.url).apply(wish{plain: map[string]string{"archive": fakeproxmox.BrokenArchive}})
	require.ErrorContains(t, err, "VM 100 may exist")
	assert.False(t, s.guest().Running)
}

func TestProxmoxCopiesADiskOnceForAFormatThatTheStorageLacks(t *testing.T) {
	s := newProxmoxStory(t)
	p := newResourceProgram(t, s.url)
	_, err := p.apply(wish{disks: map[string]wishedDisk{"scsi0": {storage: "local", gib: 8, isQcow2: true}}})
	require.NoError(t, err)
	for round := range 3 {
		wasEmpty, err := p.apply(wish{disks: map[string]wishedDisk{"scsi0": {storage: "ceph", gib: 8, isQcow2: true}}})
		require.NoError(t, err)
		assert.Equal(t, round > 0, wasEmpty)
	}
	assert.Equal(t, "ceph:vm-100-disk-0", s.guest().Disks["scsi0"].Name)
}

func TestProxmoxKnowsADeletedVMOnAnOldServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := "500 Configuration file 'nodes/pve/qemu-server/100.conf' does not exist"
		if strings.HasSuffix(r.URL.Path, "/cluster/resources") {
			status = "200 OK"
		}
		// A handler has no other way to write a status line of its own.
		connection, _, err := http.NewResponseController(w).Hijack()
		if assert.NoError(t, err) {
			_, err = fmt.Fprintf(connection, "HTTP/1.0 %s\r\n\r\n{\"data\":null}", status)
			assert.NoError(t, errors.Join(err, connection.Close()))
		}
	}))
	defer server.Close()
	_, err := proxmoxOf(&settings{proxmoxURL: server.URL + nodePath}).Read(t.Context(), vmid)
	assert.ErrorIs(t, err, errGone)
}

func TestProxmoxDefaultsAndRespellingsStaySilent(t *testing.T) {
	s := newProxmoxStory(t)
	p := newResourceProgram(t, s.url)
	w := wish{plain: map[string]string{"name": "web"}}
	for _, edit := range []map[string]string{
		{}, {"tags": "web"}, {"tags": "Web"}, {"tags": "Web;db;web"}, {"tags": "web,DB"}, {"cpuunits": "10000"}, {"vmgenid": "1"}, {"description": "a"}, {"arch": "x86_64"},
		{"ostype": "win11", "machine": "pc"}, {"efidisk0": "ceph:1"}, {"cipassword": "sample"}, {"sshkeys": "ssh-rsa A b"}, {"net0": "virtio"},
		{"hotplug": "off"},
	} {
		maps.Copy(w.plain, edit)
		_, err := p.apply(w)
		require.NoError(t, err)
		assert.Empty(t, p.stateWarnings, edit)
		wasEmpty, err := p.apply(w)
		require.NoError(t, err)
		assert.True(t, wasEmpty, edit)
		assert.Empty(t, p.warnings+p.stateWarnings, edit)
	}
}

func TestProxmoxClampedWeightStaysInThePlan(t *testing.T) {
	s := newProxmoxStory(t)
	p := newResourceProgram(t, s.url)
	for range 3 {
		wasEmpty, err := p.apply(wish{plain: map[string]string{"cpuunits": "20000"}})
		require.NoError(t, err)
		assert.False(t, wasEmpty)
	}
	assert.Contains(t, p.warnings+p.stateWarnings, "cpuunits")

	s.node.TakeCalls()
	granted := wish{plain: map[string]string{"cpuunits": "10000"}}
	_, err := p.apply(granted)
	require.NoError(t, err)
	assert.Empty(t, s.writes(), "the user now asks for what the guest has")
	wasEmpty, err := p.apply(granted)
	require.NoError(t, err)
	assert.True(t, wasEmpty)
}
