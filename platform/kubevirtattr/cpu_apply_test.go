package kubevirtattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

func applying(f kubevirtattr.Flavor) platformtest.Codec {
	return platformtest.Codec{Platform: f.CPU()}
}

func patched(f kubevirtattr.Flavor) func(t *testing.T, base, edited computeattr.Blob) computeattr.Blob {
	return func(t *testing.T, base, edited computeattr.Blob) computeattr.Blob {
		request, err := f.EditRequest(base, edited)
		require.NoError(t, err)
		if patch, ok := request.Get("/spec/template/spec"); ok {
			return platformtest.Patch(t, base, "", []byte(patch.String()))
		}
		return base
	}
}

func TestCPUHistories(t *testing.T) {
	for flavor, resources := range map[kubevirtattr.Flavor][]string{
		kubevirtattr.KubeVirt:  {`{"limit":0}`, `{"limit":2.5}`, `{"request":1.5}`, `{"limit":4,"request":0.25}`},
		kubevirtattr.Harvester: {`{"request":0.25}`, `{"request":0.5}`},
	} {
		t.Run(string(flavor), platformtest.History{
			Codec: applying(flavor), Send: patched(flavor),
			Base: `{"domain":{"cpu":{"features":[{"name":"hle","policy":"disable"}]},"memory":{"guest":"4096Mi"},
				"resources":{"limits":{"memory":"5Gi"}}},"volumes":[{"name":"root"}]}`,
			Unmanaged: []string{"/domain/memory", "/domain/resources/limits/memory", "/volumes"},
			Groups: [][]string{
				{`{"model":""}`, `{"model":"EPYC"}`, `{"model":"host-passthrough"}`},
				{`{"vcpus":3}`, `{"vcpus":6,"online":2}`, `{"sockets":2,"cores":3}`, `{"cores":4}`, `{"cores":1}`, `{"sockets":4}`,
					`{"sockets":4,"cores":2,"online":2}`, `{"cores":2,"threads":2}`, `{"vcpus":8,"cores":2}`},
				{`{"arch":"amd64"}`}, resources,
			},
		}.Run)
	}
}

func TestACPUPlanThatIsNotRefusedHasARequest(t *testing.T) {
	for _, f := range flavors {
		for _, base := range []string{
			`"cpu":{"sockets":1,"maxSockets":3,"cores":2}`, `"cpu":{"cores":4,"dedicatedCpuPlacement":true},"resources":{"limits":{"cpu":"4"}}`,
		} {
			applying(f).CheckRefusals(t, domain(base), func(base, edited computeattr.Blob) error {
				_, err := f.EditRequest(base, edited)
				return err
			})
		}
	}
}

func TestApplyCPU(t *testing.T) {
	for _, c := range []struct {
		name                         string
		flavor                       kubevirtattr.Flavor
		base, previous, config, want string
	}{
		{"a dropped limit keeps the size", kubevirtattr.KubeVirt, `{"resources":{"limits":{"cpu":"4"}}}`, `{"limit":4}`, `{}`,
			`{"cpu":{"sockets":4},"resources":{"limits":{}}}`},
		{"dropped counts do not hand the size to the limit", kubevirtattr.KubeVirt, `{"cpu":{"cores":2},"resources":{"limits":{"cpu":"8"}}}`, `{"cores":2}`, `{}`,
			`{"cpu":{"sockets":1},"resources":{"limits":{"cpu":"8"}}}`},
		{"others' features stay", kubevirtattr.KubeVirt, `{"cpu":{"features":[{"name":"aes"},{"name":"hle","policy":"disable"}]}}`, `{"features":{"aes":"require"}}`, `{}`,
			`{"cpu":{"features":[{"name":"hle","policy":"disable"}]}}`},
		{"placement dropped", kubevirtattr.KubeVirt, `{"cpu":{"cores":2,"dedicatedCpuPlacement":true,"numa":{"guestMappingPassthrough":{}}},"memory":{"hugepages":{}}}`,
			`{"dedicated":true,"numa":true}`, `{}`, `{"cpu":{"cores":2},"memory":{"hugepages":{}}}`},
		{"Harvester's limit follows", kubevirtattr.Harvester, `{"cpu":{"sockets":1,"cores":4,"maxSockets":1},"resources":{"limits":{"cpu":"4"}}}`, `{"cores":4}`, `{}`,
			`{"cpu":{"sockets":1,"maxSockets":1},"resources":{"limits":{"cpu":"1"}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			base := computeattr.MustParse(`{"domain":` + c.base + `}`)
			edited, err := c.flavor.ApplyCPU(base, applying(c.flavor).Diff(t, platformtest.Spec(t, c.previous), platformtest.Spec(t, c.config), base))
			require.NoError(t, err)
			assert.JSONEq(t, `{"domain":`+c.want+`}`, patched(c.flavor)(t, base, edited).String())
		})
	}
}
