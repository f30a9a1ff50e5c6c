package proxmoxattr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

var blob = computeattr.MustParse

func planOf(t testing.TB, previous, config, remote string) computeattr.Plan {
	t.Helper()
	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{Previous: blob(previous), Config: blob(config), Remote: blob(remote)})
	require.NoError(t, err)
	return plan
}

func TestSharedCases(t *testing.T) {
	platformtest.RunPlanCases(t, "proxmox", proxmoxattr.Rules())
}

func TestPreset(t *testing.T) { platformtest.RunPlanFile(t, "testdata/plan.json", proxmoxattr.Rules()) }

func TestEditsDriftAndEffects(t *testing.T) {
	platformtest.RunPlanFile(t, "testdata/edits.json", proxmoxattr.Rules())
}

func TestInitialAllocates(t *testing.T) {
	initial, err := proxmoxattr.Rules().Initial(blob(`{"scsi0":"local:32,format=qcow2","net0":"virtio","tags":""}`))
	require.NoError(t, err)
	assert.JSONEq(t, `{"scsi0":"local:32,format=qcow2","net0":"virtio"}`, initial.String())
}

func TestProjectionShowsOnlyDrift(t *testing.T) {
	config := `{"net0":"model=virtio,bridge=vmbr0","scsi0":"tank:32","scsi1":"tank:8"}`
	remote := `{"net0":"e1000=BC:24:11:00:00:0A,bridge=vmbr0","scsi0":"tank:vm-1-disk-0,size=32G","scsi1":"tank:vm-1-disk-1,size=4G"}`
	projected, err := proxmoxattr.Rules().Project(blob(config), blob(remote))
	require.NoError(t, err)
	assert.JSONEq(t, `{"net0":"model=e1000,bridge=vmbr0","scsi0":"tank:32","scsi1":"tank:*,size=4G"}`, projected.String())
	assert.Equal(t, planOf(t, config, config, remote).Merged().String(), planOf(t, projected.String(), config, remote).Merged().String())
}

// FuzzDevices checks, for any NIC and disk strings, that a plan converges, and
// that an update keeps the NIC's address and never allocates over the disk.
func FuzzDevices(f *testing.F) {
	f.Add("virtio,bridge=vmbr1", "tank:64,ssd=1")
	f.Add("model=e1000,macaddr=02:00:00:00:00:01", "file=local:0.5,format=qcow2")
	f.Add("vmxnet3=02:00:00:00:00:01,tag=", "volume=32,import-from=/a,size=1T")
	f.Add(`a"b,<c>=]`, "tank:vm-1-disk-9")
	f.Fuzz(func(t *testing.T, nic, disk string) {
		const address = "BC:24:11:00:00:0A"
		remote := blob(`{"net0":"virtio=` + address + `,bridge=vmbr0","scsi0":"tank:vm-1-disk-0,size=32G"}`)
		config, err := computeattr.From(map[string]string{"net0": nic, "scsi0": disk})
		require.NoError(t, err)
		plan, err := proxmoxattr.Rules().Plan(computeattr.Input{Config: config, Remote: remote})
		if err != nil {
			return
		}
		assert.Empty(t, planOf(t, config.String(), config.String(), plan.Merged().String()).Changes())

		request, err := proxmoxattr.UpdateRequest(plan)
		if err != nil {
			return
		}
		assert.NotRegexp(t, `(^|,)(file=|volume=)?([^/:\s,=]+:)?\d+(\.\d+)?(,|$)`, request.Params.Get("scsi0"))
		if request.Params.Has("net0") && !strings.Contains(nic, ":") && !strings.Contains(nic, "macaddr") {
			assert.Contains(t, request.Params.Get("net0"), address)
		}
	})
}
