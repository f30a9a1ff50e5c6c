package proxmoxattr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

var applying = platformtest.Codec{Platform: proxmoxattr.CPU()}

func TestCPUHistories(t *testing.T) {
	platformtest.History{
		Codec: applying,
		Send: func(t *testing.T, doc, edited computeattr.Blob) computeattr.Blob {
			request, err := proxmoxattr.EditRequest(doc, edited)
			require.NoError(t, err)
			for key := range strings.FieldsFuncSeq(request.Params.Get("delete"), func(r rune) bool { return r == ',' }) {
				doc = platformtest.Patch(t, doc, "/"+key, []byte("null"))
			}
			request.Params.Del("delete")
			for key := range request.Params {
				require.NotContains(t, []string{"cipassword", "net0", "digest"}, key)
				doc, err = doc.With("/"+key, request.Params.Get(key))
				require.NoError(t, err)
			}
			return doc
		},
		Base:      `{"digest":"ab","memory":"2048","cipassword":"**********","net0":"virtio=BC:24:11:00:00:0A,,odd","shares":500}`,
		Unmanaged: []string{"/memory", "/cipassword", "/net0", "/shares"},
		Groups:    platformtest.ProxmoxGroups,
	}.Run(t)
}

func TestApplyCPUSendsOnlyTheUsersChange(t *testing.T) {
	for _, c := range []struct{ name, base, previous, config, want, fault string }{
		{name: "others' sockets stay", base: `{"sockets":2,"cores":4}`, previous: `{"cores":4}`, config: `{}`, want: "delete=cores"},
		{name: "a size that has no key", base: `{"sockets":2,"cores":4}`, previous: `{"vcpus":8}`, config: `{}`, want: "delete=cores%2Csockets"},
		{name: "others' flags and options stay", base: `{"cpu":"host,flags=+aes;+pcid,hidden=1"}`,
			previous: `{"model":"host-passthrough","features":{"aes":"require"}}`, config: `{}`, want: "cpu=kvm64%2Cflags%3D%2Bpcid%2Chidden%3D1"},
		{name: "root's keys are not sent again", base: `{"data":{"arch":"x86_64","affinity":"3,0-2"}}`,
			config: `{"arch":"amd64","affinity":"0-3","cores":2}`, want: "cores=2"},
		{name: "arch dropped", base: `{"arch":"aarch64"}`, previous: `{"arch":"arm64"}`, config: `{}`, want: "delete=arch"},
		{name: "others' online vCPUs would not fit", base: `{"cores":4,"vcpus":2}`, previous: `{"cores":4}`, config: `{}`, fault: "/vcpus"},
	} {
		t.Run(c.name, func(t *testing.T) {
			base := computeattr.MustParse(c.base)
			edited, err := proxmoxattr.ApplyCPU(base, applying.Diff(t, platformtest.Spec(t, c.previous), platformtest.Spec(t, c.config), base))
			if c.fault != "" {
				require.ErrorContains(t, err, c.fault)
				return
			}
			require.NoError(t, err)
			request, err := proxmoxattr.EditRequest(base, edited)
			require.NoError(t, err)
			assert.Equal(t, c.want, request.Params.Encode())
		})
	}
}

func TestACPUPlanThatIsNotRefusedHasARequest(t *testing.T) {
	for _, base := range []string{`{"cores":2}`, `{"sockets":2,"cores":3,"vcpus":5}`} {
		applying.CheckRefusals(t, blob(base), func(base, edited computeattr.Blob) error {
			_, err := proxmoxattr.EditRequest(base, edited)
			return err
		})
	}
	flags := platformtest.Spec(t, `{"features":{"aes":"require"}}`)
	assert.ErrorContains(t, applying.Diff(t, cpu.Spec{}, flags, blob(`{"cores":2}`)).Refusal(), "flags need a model")
	assert.Equal(t, computeattr.PowerCycle, applying.Diff(t, cpu.Spec{}, flags, blob(`{"cpu":"host"}`)).Effect())
}
