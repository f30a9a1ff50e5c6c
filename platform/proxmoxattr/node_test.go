package proxmoxattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

func nodeOf(t *testing.T, text string) nodeinfo.Info {
	t.Helper()
	info, err := proxmoxattr.ParseNode([]byte(text))
	require.NoError(t, err)
	return info
}

func TestParseNodeSample(t *testing.T) {
	sample := string(platformtest.SampleFile(t, "proxmox-node-status.json"))
	info := nodeOf(t, sample)
	assert.IsIncreasing(t, info.Features)
	assert.Subset(t, info.Features, []string{"sse4.1", "md-clear", "pclmuldq", "tsc-deadline", "arch-capabilities", "lahf_lm"})
	assert.Contains(t, info.AbsentFeatures, "avx512f")
	assert.Equal(t, nodeinfo.Info{
		Arch: "x86_64", Brand: "Example(R) Server CPU 4000 @ 2.40GHz", Vendor: "Intel", Sockets: new(2), Cores: new(8), Threads: new(2),
		TotalCores: new(16), LogicalCPUs: new(32), MemoryBytes: new(int64(128 << 30)),
		Features: info.Features, AbsentFeatures: info.AbsentFeatures,
	}, info)

	unwrapped, _ := blob(sample).Get("/data")
	assert.Equal(t, info, nodeOf(t, unwrapped.String()))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	require.NoError(t, err)
	assert.Equal(t, info, nodeOf(t, wide))
}

func TestFlagsThatLinuxHidesAreNotMissing(t *testing.T) {
	info := nodeOf(t, string(platformtest.SampleFile(t, "proxmox-node-status.json")))
	for flag, want := range map[string][]nodeinfo.Code{
		"avx2": nil, "avx512f": {nodeinfo.CodeFeatureMissing}, "spec-ctrl": {nodeinfo.CodeFeatureUnverified},
	} {
		var got []nodeinfo.Code
		for _, finding := range info.Check(cpu.Spec{Features: map[string]cpu.Policy{flag: cpu.Require}}) {
			got = append(got, finding.Code)
		}
		assert.Equal(t, want, got, flag)
	}
	for _, flag := range info.AbsentFeatures {
		assert.Equal(t, cpu.NormalizeFeature(flag), flag)
	}
}

func TestParseNodeGuessesNothing(t *testing.T) {
	assert.Equal(t, nodeinfo.Info{LogicalCPUs: new(80)},
		nodeOf(t, `{"cpuinfo":{"cpus":80,"cores":1,"sockets":1,"flags":"","model":"unknown"}}`), "ARM")
	assert.Equal(t, nodeinfo.Info{Sockets: new(1), Cores: new(14), TotalCores: new(14), LogicalCPUs: new(20)},
		nodeOf(t, `{"cpuinfo":{"cpus":"20","cores":"14","sockets":1}}`), "hybrid")
}

func TestReportedNodes(t *testing.T) {
	type counts struct {
		PhysicalCores *int `json:"physical_cores"`
		LogicalCPUs   *int `json:"logical_cpus"`
		Sockets       *int
	}
	for name, source := range map[string]string{"proxmox-cpu-count-means-two-things": "status", "proxmox-node-list-lacks-sockets": "list"} {
		input, want := platformtest.Report[map[string]computeattr.Blob, counts](t, name)
		info := nodeOf(t, input[source].String())
		assert.Equal(t, want, counts{info.TotalCores, info.LogicalCPUs, info.Sockets}, name)
	}
}

func TestParseNodeNamesTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		``: "empty", `{"data":null}`: "empty", `{"data":{"cores":2}}`: "no cpuinfo.cpus", `{"data":{"cpuinfo":`: "line 1",
		`{"cpuinfo":{"cpus":"many"}}`: "/cpuinfo/cpus", `{"cpuinfo":{"cpus":2,"cores":4}}`: "contradict",
		string(platformtest.SampleFile(t, "proxmox-cpu-models.json")): "a list",
	} {
		_, err := proxmoxattr.ParseNode([]byte(text))
		assert.ErrorContains(t, err, cause)
	}
}
