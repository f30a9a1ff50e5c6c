package kubevirtattr_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

func TestParseNode(t *testing.T) {
	info, err := kubevirtattr.ParseNode(platformtest.SampleFile(t, "kubevirt-node.json"))
	require.NoError(t, err)
	usable := new(true)
	assert.Equal(t, nodeinfo.Info{
		ID: "worker-3", Name: "worker-3", Arch: "x86_64", Model: "Skylake-Server-IBRS", Vendor: "Intel",
		LogicalCPUs: new(16), MemoryBytes: new(int64(65800000 << 10)), FeaturesComplete: true,
		Features: []string{"aes", "avx", "avx2", "lahf_lm", "md-clear", "pcid", "pclmuldq", "pni", "sse4.1", "sse4.2", "ssse3", "vmx"},
		Models: []nodeinfo.Model{
			{Name: "Haswell-noTSX", Usable: usable}, {Name: "Nehalem", Usable: usable},
			{Name: "Skylake-Server-IBRS", Usable: usable}, {Name: "Westmere", Usable: usable},
		},
	}, info)
}

func TestNodeWithoutLabelsIsUnknown(t *testing.T) {
	info, err := kubevirtattr.ParseNode([]byte(`{"metadata":{"uid":"u","labels":{"kubernetes.io/arch":"arm64"}},"status":{"nodeInfo":{"systemUUID":"s"}}}`))
	require.NoError(t, err)
	assert.Equal(t, nodeinfo.Info{ID: "s", Arch: "aarch64"}, info)
}

func TestParseNodeRefuses(t *testing.T) {
	for document, want := range map[string]string{
		``:                           "describes no Node",
		`kind: Node`:                 "reading a Node as JSON",
		`{"kind":"List","items":[]}`: "one Node at a time",
		`{"kind":"Pod"}`:             `"Pod", not a Node`,
		`{"kind":"Status","message":"forbidden"}`:    "forbidden",
		`{"status":{"capacity":{"memory":"64 GB"}}}`: "/status/capacity/memory",
	} {
		_, err := kubevirtattr.ParseNode([]byte(document))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParseNode(f *testing.F) {
	f.Add(platformtest.SampleFile(f, "kubevirt-node.json"))
	f.Add([]byte(`{"status":{"capacity":{"cpu":"1500m","memory":"1e9"}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if info, err := kubevirtattr.ParseNode(data); err == nil {
			require.True(t, slices.IsSorted(info.Features))
			require.True(t, info.LogicalCPUs == nil || *info.LogicalCPUs > 0)
			require.True(t, info.MemoryBytes == nil || *info.MemoryBytes > 0)
		}
	})
}
