package foremanattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/platform/foremanattr"
)

const storedProfile = `{"cpus":2,"cluster":"A","annotation":"[lab]","volumes_attributes":{"0":{"size_gb":"10","thin":"true"}}}`

func TestProjectVMAttrs(t *testing.T) {
	owned := map[string]any{"cpus": "2", "annotation": "[lab]", "volumes_attributes": "[\n  {\"size_gb\": 10}\n]\n"}
	projected, err := foremanattr.ProjectVMAttrs(owned, blob(storedProfile))
	require.NoError(t, err)
	assert.Equal(t, owned, projected)

	projected, err = foremanattr.ProjectVMAttrs(owned, blob(`{"cpus":4,"volumes_attributes":{"0":{"size_gb":"20","thin":"true"}}}`))
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"cpus": "4", "volumes_attributes": `{"0":{"size_gb":"20"}}`}, projected)
}

func TestMergeVMAttrs(t *testing.T) {
	merged, err := foremanattr.MergeVMAttrs(map[string]any{"cpus": "2"},
		map[string]any{"volumes_attributes": `[{"size_gb":20}]`, "scsi_controllers": `[{"key":1000}]`}, blob(storedProfile))
	require.NoError(t, err)
	assert.JSONEq(t, `{"cluster":"A","annotation":"[lab]","volumes_attributes":{"0":{"size_gb":20,"thin":"true"}},"scsi_controllers":[{"key":1000}]}`, merged.String())

	_, err = foremanattr.MergeVMAttrs(nil, map[string]any{"volumes_attributes": `[{size_gb = 20}]`}, blob(storedProfile))
	assert.EqualError(t, err, "/volumes_attributes: must be JSON text, such as jsonencode gives")
}

func TestForProvider(t *testing.T) {
	for name, want := range map[string]foremanattr.Flavor{
		"Vmware": foremanattr.VSphere, "vmware": foremanattr.VSphere, "VMware": foremanattr.VSphere, "Foreman::Model::Vmware": foremanattr.VSphere,
		"Libvirt": foremanattr.Libvirt, "Proxmox": foremanattr.Proxmox, "ForemanFogProxmox::Proxmox": foremanattr.Proxmox,
		"Openstack": foremanattr.Generic, "Ovirt": foremanattr.Generic, "": foremanattr.Generic,
	} {
		assert.Equal(t, want, foremanattr.ForProvider(name), name)
	}
}
