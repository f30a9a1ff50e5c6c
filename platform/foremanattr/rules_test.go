package foremanattr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
)

var (
	blob     = computeattr.MustParse
	concrete = []foremanattr.Flavor{foremanattr.VSphere, foremanattr.Libvirt, foremanattr.Proxmox}
)

func planOf(t testing.TB, rules computeattr.Rules, previous, config, remote string) computeattr.Plan {
	t.Helper()
	plan, err := rules.Plan(computeattr.Input{Previous: blob(previous), Config: blob(config), Remote: blob(remote)})
	require.NoError(t, err)
	return plan
}

func TestSharedCases(t *testing.T) {
	for _, flavor := range concrete {
		platformtest.RunPlanCases(t, string(flavor), flavor.Rules())
	}
}

func TestPresets(t *testing.T) {
	for _, flavor := range concrete {
		name := strings.TrimPrefix(string(flavor), "foreman-")
		t.Run(name, func(t *testing.T) { platformtest.RunPlanFile(t, "testdata/"+name+".json", flavor.Rules()) })
	}
	t.Run("generic", func(t *testing.T) { platformtest.RunPlanFile(t, "testdata/generic.json", foremanattr.Generic.Rules()) })
}

func TestUnknownFlavorIsAnError(t *testing.T) {
	for _, flavor := range []foremanattr.Flavor{"vsphere", "foreman-ovirt", ""} {
		const advice = "unknown Foreman flavor .*foreman-vsphere"
		_, err := flavor.Rules().Plan(computeattr.Input{Config: blob(`{"cpus":4}`), Remote: blob(`{"cpus":2}`)})
		assert.Regexp(t, advice, err)
		_, err = flavor.Rules().Initial(blob(`{"cpus":4}`))
		assert.Regexp(t, advice, err)
		_, err = flavor.UpdateRequest(planOf(t, foremanattr.Generic.Rules(), "", `{"cpus":4}`, `{"cpus":2}`))
		assert.Regexp(t, advice, err)
	}
}

func TestSamples(t *testing.T) {
	for flavor, c := range map[foremanattr.Flavor]struct {
		config, spec string
		memory       int64
	}{
		foremanattr.VSphere: {`{"cpus":"4","corespersocket":"2","memory_mb":"8192","cpuHotAddEnabled":"1","firmware":"automatic",
			"cluster":"Compute-A","guest_id":"rhel9_64Guest","start":"1","scsi_controllers":[{"type":"ParaVirtualSCSIController","key":1000}],
			"volumes_attributes":[{"size_gb":"40","thin":"true","eager_zero":"false","name":"Hard disk"},{"size_gb":200}]}`, `{"vcpus":4,"cores":2}`, 8 << 30},
		foremanattr.Libvirt: {`{"cpus":"2","memory":"4294967296","cpu":{"mode":"maximum"},"display":{"type":"vnc","port":"-1"},
			"volumes_attributes":{"0":{"capacity":"20G","allocation":"0G","format_type":"qcow2"}}}`, `{"vcpus":2}`, 4 << 30},
	} {
		sample := string(platformtest.SampleFile(t, string(flavor)+"-vm.json"))
		for _, config := range []string{c.config, sample} {
			assert.Empty(t, platformtest.Changes(planOf(t, flavor.Rules(), config, config, sample)), flavor)
			projected, err := flavor.Rules().Project(blob(config), blob(sample))
			require.NoError(t, err)
			assert.JSONEq(t, config, projected.String())
		}
		spec, err := flavor.DecodeCPU(blob(sample))
		require.NoError(t, err)
		assert.Equal(t, specOf(t, c.spec), spec)
		memory, err := flavor.DecodeMemory(blob(sample))
		require.NoError(t, err)
		assert.Equal(t, c.memory, memory)
	}
}
