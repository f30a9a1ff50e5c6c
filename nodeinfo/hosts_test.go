package nodeinfo_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/nodeinfo"
)

// publicHosts holds other projects' documents, which cannot be in this repository.
const publicHosts = "../../shared/hosts"

// expectedHosts returns the right values of each public document.
func expectedHosts(t *testing.T) map[string]map[string]any {
	t.Helper()
	if _, err := os.Stat(publicHosts); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the public host documents are not beside this checkout")
	}
	var expected map[string]map[string]any
	require.NoError(t, json.Unmarshal(read(t, publicHosts, "expected.json"), &expected))
	require.NotEmpty(t, expected)
	return expected
}

// asJSON returns the Info's JSON members, and its number of cells.
func asJSON(t *testing.T, info nodeinfo.Info) map[string]any {
	t.Helper()
	data, err := json.Marshal(info)
	require.NoError(t, err)
	var members map[string]any
	require.NoError(t, json.Unmarshal(data, &members))
	if len(info.Topology) > 0 {
		members["numa_cells"] = float64(len(info.Topology))
	}
	return members
}

func TestPublicHosts(t *testing.T) {
	for name, want := range expectedHosts(t) {
		got := asJSON(t, parse(t, read(t, publicHosts, "files", name)))
		delete(want, "features_with_cpu_map")
		for key, value := range want {
			assert.Equal(t, value, got[key], "%s: %s", name, key)
		}
	}
}

func TestPublicDomainCapabilities(t *testing.T) {
	expectedHosts(t)
	for name, want := range map[string]struct {
		host, hostModel string
		maxVCPUs        *int
		models          bool
	}{
		"dom-cobalt.xml":            {"cobalt-4socket.xml", "", nil, false},
		"dom-kubevirt-s390x.xml":    {"vm-kvm-s390x.xml", "z14.2-base", new(248), true},
		"dom-kubevirt-sevsnp.xml":   {"vdsm-amd-6274.xml", "EPYC-IBPB", new(255), true},
		"dom-vm-aarch64.xml":        {"vm-kvm-aarch64.xml", "", new(512), true},
		"dom-vm-ppc64le.xml":        {"vm-kvm-ppc64le-offline.xml", "POWER8", new(2048), true},
		"dom-vm-riscv64.xml":        {"vm-qemu-riscv64-guest.xml", "", new(512), true},
		"dom-vm-x86_64-amd-sev.xml": {"vdsm-amd-6274.xml", "EPYC-Milan", new(288), true},
		"dom-vm-x86_64-latest.xml":  {"vm-kvm-x86_64.xml", "Skylake-Client-IBRS", new(4096), true},
	} {
		files := filepath.Join(publicHosts, "files")
		info := withDomcaps(t, parse(t, read(t, files, want.host)), read(t, files, name))
		assert.Equal(t, want.hostModel, info.Hypervisor.HostModel, name)
		assert.Equal(t, want.maxVCPUs, info.Hypervisor.MaxVCPUs, name)
		assert.Equal(t, want.models, len(info.Models) > 0, name)
	}
}
