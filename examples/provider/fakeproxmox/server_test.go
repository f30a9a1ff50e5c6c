package fakeproxmox_test

import (
	"encoding/json"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeproxmox"
)

// call sends "METHOD PATH?QUERY", and returns the failure of the call or of its task.
func call(t *testing.T, node *fakeproxmox.Server, request string) string {
	method, path, _ := strings.Cut(request, " ")
	recorder := httptest.NewRecorder()
	node.ServeHTTP(recorder, httptest.NewRequest(method, "/api2/json/nodes/pve"+path, nil))
	var answer struct {
		Data    any
		Message string
		Errors  map[string]string
	}
	require.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &answer))
	switch data := answer.Data.(type) {
	case string:
		return call(t, node, "GET /tasks/"+url.PathEscape(data)+"/status")
	case map[string]any:
		if exit, _ := data["exitstatus"].(string); exit != "OK" {
			return exit
		}
	}
	for key, reason := range answer.Errors {
		return key + ": " + reason
	}
	return answer.Message
}

// The histories prove nothing unless the imitation punishes what the server does.
func TestCarelessRequestsDoHarm(t *testing.T) {
	const put, reboot = "PUT /qemu/1/config?", "POST /qemu/1/status/reboot"
	type guest = fakeproxmox.Guest
	for name, c := range map[string]struct {
		calls  []string
		harmed func(node *fakeproxmox.Server, before, after guest) bool
	}{
		"a move under a cold option": {
			[]string{put + "scsi1=ceph:vm-1-disk-1,discard=on", "POST /qemu/1/move_disk?disk=scsi1&storage=local", reboot},
			func(_ *fakeproxmox.Server, _, after guest) bool { return after.Disks["scsi1"].Stale },
		},
		"a resize under a cold option": {
			[]string{put + "scsi1=ceph:vm-1-disk-1,ssd=1", "PUT /qemu/1/resize?disk=scsi1&size=9G", reboot},
			func(_ *fakeproxmox.Server, _, after guest) bool {
				return after.Disks["scsi1"].Bytes == 9<<30 && strings.Contains(after.Config["scsi1"], "size=4G")
			},
		},
		"an allocation sent again": {
			[]string{put + "scsi1=ceph:4"},
			func(_ *fakeproxmox.Server, before, after guest) bool {
				return after.Disks["unused0"].Data == before.Disks["scsi1"].Data && after.Disks["scsi1"].Data != before.Disks["scsi1"].Data
			},
		},
		"an unused disk deleted": {
			[]string{put + "delete=scsi1", put + "delete=unused0"},
			func(node *fakeproxmox.Server, before, _ guest) bool { return !node.Holds(before.Disks["scsi1"].Data) },
		},
		"a NIC without its address": {
			[]string{put + "net0=virtio,bridge=vmbr0"},
			func(_ *fakeproxmox.Server, before, after guest) bool {
				return before.Next["net0"] != after.Next["net0"]
			},
		},
		"a volume attached twice": {
			[]string{put + "scsi2=ceph:vm-1-disk-1"},
			func(_ *fakeproxmox.Server, _, after guest) bool {
				return after.Config["scsi2"] == after.Config["scsi1"]
			},
		},
		"a format that the storage lacks": {
			[]string{"POST /qemu/1/move_disk?disk=scsi1&storage=ceph&format=qcow2"},
			func(_ *fakeproxmox.Server, _, after guest) bool {
				return after.Disks["scsi1"].Name == "ceph:vm-1-disk-2"
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			node := start(t)
			before, _ := node.Guest("1")
			require.False(t, c.harmed(node, before, before))
			for _, request := range c.calls {
				require.Empty(t, call(t, node, request), request)
				node.Work()
			}
			after, _ := node.Guest("1")
			assert.True(t, c.harmed(node, before, after), "%+v", after)
		})
	}
}

func start(t *testing.T) *fakeproxmox.Server {
	node := fakeproxmox.New()
	require.Empty(t, call(t, node, "POST /qemu?vmid=1&start=1&cores=2&scsi0=ceph:8&scsi1=ceph:4&net0=virtio,bridge=vmbr0&ide2=none"))
	return node
}

func TestRefusals(t *testing.T) {
	for query, cause := range map[string]string{
		"":                     "no options",
		"cores=4&digest=00":    "checksum mismatch",
		"cores=4&delete=cores": "at the same time",
		"pool=p":               "not defined",
		"delete=scsi1&force=1": "not defined",
		"smp=2":                "not defined",
		"delete=cdrom":         "unknown option",
		"hotplug=off":          "invalid hotplug feature",
		"onboot=true":          "type check",
		"balloon=1024":         "balloon value too large",
		"scsi2=ceph:0,import-from=" + fakeproxmox.Appliance: "working storage",
		"name=a%0Ab":                     "line feed",
		"delete=scsi0":                   "can't unplug bootdisk",
		"ide0=" + fakeproxmox.ISO:        "media=cdrom",
		"hostpci0=01:00,mapping=gpu":     "exclude each other",
		"scsi2=ceph:8,import-from=a:b/c": "import-from",
	} {
		assert.Contains(t, call(t, start(t), "PUT /qemu/1/config?"+query), cause)
	}
}

func TestLaterCallsFail(t *testing.T) {
	const put, reboot = "PUT /qemu/1/config?", "POST /qemu/1/status/reboot"
	for _, c := range []struct{ first, then, cause string }{
		{put + "lock=backup", put + "delete=lock", "locked"},
		{put + "memory=4096&balloon=4096", put + "memory=2048&delete=balloon", "balloon value too large"},
		{put + "numa=1&numa0=cpus=0-2,memory=512", reboot, "CPU index"},
		{put + "numa=1&numa0=cpus=0-1,memory=256", reboot, "total memory"},
		{put + "hugepages=2", reboot, "numa needs"},
		{"POST /qemu?vmid=2&ha-managed=1", "DELETE /qemu/2", "purge"},
		{"POST /qemu?vmid=2&start=1&tpmstate0=ceph:1", "POST /qemu/2/move_disk?disk=tpmstate0&storage=local", "while VM is running"},
		{"POST /qemu?vmid=2", "POST /qemu?vmid=3&meta=ctime=1", "not defined"},
		{"POST /qemu?vmid=2", "POST /qemu?vmid=3&unique=0", "requires"},
	} {
		node := start(t)
		require.Empty(t, call(t, node, c.first))
		assert.Contains(t, call(t, node, c.then), c.cause)
	}
}

func TestFailLosesTheCallOrItsAnswer(t *testing.T) {
	for tookEffect, want := range map[bool]string{false: "a", true: "b"} {
		node := start(t)
		node.Fail(1, tookEffect)
		assert.Empty(t, call(t, node, "PUT /qemu/1/config?name=a"))
		assert.Contains(t, call(t, node, "PUT /qemu/1/config?name=b"), "injected failure")
		guest, _ := node.Guest("1")
		assert.Equal(t, want, guest.Config["name"])
	}
}
