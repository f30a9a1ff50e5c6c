package proxmoxattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

func TestParsePending(t *testing.T) {
	answer := `{"data":[{"key":"digest","value":"ab"},{"key":"cores","value":2,"pending":4},{"key":"name","value":"a","delete":0},
		{"key":"sata0","pending":"tank:vm-1-disk-1"},{"key":"ide0","value":"tank:vm-1-disk-2","delete":1},{"key":"gone","delete":2}]}`
	config, err := proxmoxattr.Parse([]byte(answer))
	require.NoError(t, err)
	assert.JSONEq(t, `{"digest":"ab","cores":4,"name":"a","sata0":"tank:vm-1-disk-1",
		"current":{"cores":"2","sata0":"","ide0":"tank:vm-1-disk-2","gone":""}}`, config.String())
	assert.Equal(t, []string{"cores", "gone", "ide0", "sata0"}, proxmoxattr.Pending(config))

	spec, err := proxmoxattr.DecodeCPU(blob(answer))
	require.NoError(t, err)
	assert.Equal(t, new(4), spec.Cores)
}

func TestWrongDocuments(t *testing.T) {
	for text, cause := range map[string]string{
		`{"data":null}`: "holds no config",
		`{"data":null,"message":"Configuration file does not exist\n"}`: "failed request",
		`{"data":null,"errors":{"vmid":"invalid format"}}`:              "failed request",
		`{"success":0,"status":500}`:                                    "failed request",
		`{"data":"UPID:pve:00001234:qmconfig:100:"}`:                    "holds no config",
		`{"data":[{"vmid":100,"name":"a"}]}`:                            "a list",
		`{"data":[]}`:                                                   "a list",
		`{"data":{"status":"running","maxmem":1024}}`:                   "a status",
		`{"data":{"data":{"cores":2}}}`:                                 "wrapper",
	} {
		_, parseErr := proxmoxattr.Parse([]byte(text))
		_, cpuErr := proxmoxattr.DecodeCPU(blob(text))
		_, memoryErr := proxmoxattr.DecodeMemory(blob(text))
		_, editErr := proxmoxattr.EditRequest(blob(text), blob(`{"scsi0":"tank:32"}`))
		for _, err := range []error{parseErr, cpuErr, memoryErr, editErr} {
			assert.ErrorContains(t, err, cause, text)
		}
		_, err := proxmoxattr.Rules().Project(blob(`{"scsi0":"tank:32"}`), blob(text))
		assert.ErrorAs(t, err, new(*computeattr.Error), text)
	}
}

func TestDecodeCPUReadsAGuestThatCannotStart(t *testing.T) {
	spec, err := proxmoxattr.DecodeCPU(blob(`{"cores":2,"vcpus":6}`))
	assert.ErrorContains(t, err, "/vcpus")
	assert.Equal(t, []*int{new(2), new(6)}, []*int{spec.Cores, spec.Online})

	spec, err = proxmoxattr.DecodeCPU(blob(`{"cores":2,"vcpus":6,"cpulimit":500}`))
	assert.ErrorContains(t, err, "128, not 500")
	assert.Zero(t, spec)
}
