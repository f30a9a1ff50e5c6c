package foremanattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
)

// requestCase wants either a request, or an error that begins so.
type requestCase struct{ previous, config, want, refusal string }

func runRequests(t *testing.T, flavor foremanattr.Flavor, rules computeattr.Rules, remote string, cases map[string]requestCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			request, err := flavor.UpdateRequest(planOf(t, rules, c.previous, c.config, remote))
			if c.refusal != "" {
				require.ErrorAs(t, err, new(*computeattr.Error), request.String())
				assert.Regexp(t, "^"+c.refusal, err.Error())
				return
			}
			require.NoError(t, err)
			assert.JSONEq(t, c.want, request.String())
		})
	}
}

const vsphereVM = `{"cpus":4,"corespersocket":2,"memory_mb":2048,"cpuHotAddEnabled":true,"annotation":"a","power_state":"poweredOn",
	"volumes_attributes":{"0":{"id":"d0","size_gb":10},"1":{"id":"d1","size_gb":20}}}`

func TestVSphereRequest(t *testing.T) {
	runRequests(t, foremanattr.VSphere, foremanattr.VSphere.Rules(), vsphereVM, map[string]requestCase{
		"nothing":      {config: `{"cpus":"4","start":"1"}`, want: `{}`},
		"only changes": {config: `{"cpus":8,"memory_mb":2048,"image_id":"t","memoryHotAddEnabled":"1"}`, want: `{"cpus":8,"memoryHotAddEnabled":true}`},
		"disk id": {
			config: `{"volumes_attributes":[{"size_gb":10,"storage_pod":"p"},{"size_gb":30}]}`,
			want:   `{"volumes_attributes":{"1":{"id":"d1","size_gb":30}}}`,
		},
		"removal writes the default": {previous: `{"cpuHotAddEnabled":true,"corespersocket":2}`, want: `{"cpuHotAddEnabled":false,"corespersocket":1}`},
		"disks no longer managed":    {previous: `{"volumes_attributes":[{"size_gb":10}]}`, config: `{"cpus":2}`, want: `{"cpus":2}`},
		"annotation":                 {config: `{"cpus":2,"annotation":"b"}`, refusal: "/annotation: Foreman would accept"},
		"new disk":                   {config: `{"volumes_attributes":{"2":{"size_gb":1}}}`, refusal: "/volumes_attributes/2: Foreman would accept"},
		"deleted disk":               {config: `{"volumes_attributes":[{"_delete":"1"}]}`, refusal: "/volumes_attributes/0/_delete: Foreman would accept"},
		"dropped disk": {
			previous: `{"volumes_attributes":[{"size_gb":10},{"size_gb":20}]}`, config: `{"volumes_attributes":[{"size_gb":10}]}`,
			refusal: "/volumes_attributes/1: Foreman would accept",
		},
		"smaller disk":  {config: `{"volumes_attributes":[{"size_gb":5}]}`, refusal: "/volumes_attributes/0/size_gb: vSphere cannot shrink"},
		"odd CPUs":      {config: `{"cpus":3}`, refusal: "/corespersocket: .*multiple"},
		"memory suffix": {config: `{"memory_mb":"4 GB"}`, refusal: "/memory_mb: .*MiB"},
	})
	runRequests(t, foremanattr.VSphere, foremanattr.VSphere.Rules(), `{"volumes_attributes":{"0":{"size_gb":1}}}`, map[string]requestCase{
		"disk without id": {config: `{"volumes_attributes":[{"size_gb":5}]}`, refusal: "/volumes_attributes/0: .*id"},
	})
}

func TestCallerMayDeclareAChangeLive(t *testing.T) {
	rules, err := foremanattr.VSphere.Rules().Extend(computeattr.Rule{Path: "/annotation", Off: []string{"effect", "forget"}})
	require.NoError(t, err)
	runRequests(t, foremanattr.VSphere, rules, vsphereVM, map[string]requestCase{
		"text stays text": {config: `{"annotation":"\"a\", <b>]"}`, want: `{"annotation":"\"a\", <b>]"}`},
		"removal":         {previous: `{"annotation":"a"}`, want: `{"annotation":null}`},
	})
}

func TestCallerMayDeclareALibvirtChangeLive(t *testing.T) {
	rules := foremanattr.Libvirt.Rules().MustExtend(computeattr.Rule{Path: "/cpus", Off: []string{"effect"}})
	runRequests(t, foremanattr.Libvirt, rules, `{"cpus":2}`, map[string]requestCase{"sent": {config: `{"cpus":4}`, want: `{"cpus":4}`}})
}

func TestLibvirtVolumeMarkedForDeletion(t *testing.T) {
	rules, remote := foremanattr.Libvirt.Rules(), blob(`{"volumes_attributes":{"0":{"capacity":5}}}`)
	config := blob(`{"volumes_attributes":[{"capacity":"9G","_delete":"1"},{"capacity":"5G"}]}`)
	outcome, err := rules.Outcome(computeattr.Input{Config: config}, remote)
	require.NoError(t, err)
	assert.Empty(t, append(outcome.Ignored, outcome.Adopted...))
	state, err := rules.Refresh(computeattr.Input{Config: outcome.Applied, Applied: outcome.Applied, Echo: outcome.Echo, Remote: remote})
	require.NoError(t, err)
	assert.JSONEq(t, config.String(), state.String(), "Foreman skipped it, which is no diff")

	exists := blob(`{"volumes_attributes":[{"capacity":"5G"}]}`)
	plan, err := rules.Plan(computeattr.Input{
		Previous: exists, Applied: exists, Config: blob(`{"volumes_attributes":[{"capacity":"5G","_delete":"1"}]}`), Remote: remote,
	})
	require.NoError(t, err)
	assert.Equal(t, computeattr.Refused, plan.Effect())
}

func TestLibvirtRequest(t *testing.T) {
	const vm = `{"cpus":2,"memory":1073741824,"max_memory_size":2097152,"cpu":{},"autostart":false}`
	runRequests(t, foremanattr.Libvirt, foremanattr.Libvirt.Rules(), vm, map[string]requestCase{
		"import":                   {config: `{"cpus":2,"memory":2147483648,"cpu":{"mode":"maximum"}}`, want: `{}`},
		"import with other memory": {config: `{"memory":4294967296}`, refusal: "/memory: Foreman would accept"},
		"model added later":        {previous: `{"cpus":2}`, config: `{"cpus":2,"cpu":{"mode":"maximum"}}`, refusal: "/cpu: Foreman would accept"},
		"default model dropped":    {previous: `{"cpu":{"mode":"host-passthrough"}}`, want: `{}`},
		"more CPUs":                {config: `{"cpus":4}`, refusal: "/cpus: Foreman would accept"},
		"autostart":                {config: `{"autostart":true}`, refusal: "/autostart: Foreman would accept"},
	})
}

func TestGenericRequest(t *testing.T) {
	const vm = `{"cores":2,"ha":true,"volumes_attributes":{"0":{"id":"a","size_gb":1},"1":{"size_gb":2}}}`
	runRequests(t, foremanattr.Generic, foremanattr.Generic.Rules(), vm, map[string]requestCase{
		"changes": {
			config: `{"cores":4,"ha":"1","volumes_attributes":[{"size_gb":3},{"size_gb":2},{"size_gb":9}]}`,
			want:   `{"cores":4,"volumes_attributes":{"0":{"id":"a","size_gb":3},"2":{"size_gb":9}}}`,
		},
		"removal":         {previous: `{"ha":"1"}`, refusal: "/ha: Foreman would accept"},
		"disk without id": {config: `{"volumes_attributes":{"1":{"size_gb":3}}}`, refusal: "/volumes_attributes/1: .*no id"},
	})
}
