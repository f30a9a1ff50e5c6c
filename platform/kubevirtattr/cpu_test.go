package kubevirtattr_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

const kubeVirt, harvester = kubevirtattr.KubeVirt, kubevirtattr.Harvester

var flavors = []kubevirtattr.Flavor{kubeVirt, harvester}

func codec(f kubevirtattr.Flavor) platformtest.Codec {
	return platformtest.Codec{Platform: f.CPU()}
}

// domain returns a document with these members in its domain.
func domain(members string) computeattr.Blob {
	if members == "" {
		return computeattr.Blob{}
	}
	return computeattr.MustParse(`{"domain":{` + members + `}}`)
}

func TestVectors(t *testing.T) {
	causes := map[string]string{
		"sockets above ceiling": "sockets exceeds maxSockets",
		"unknown policy":        `/domain/cpu/features: features: "aes": no such policy`,
		"request above limit":   "exceeds the limit",
		"NUMA alone":            "needs dedicatedCpuPlacement and hugepages",
		"named model on arm":    "arm64 allows only host-passthrough",
		"libvirt unit":          "/domain/memory/guest: not a kubernetes quantity",
	}
	for _, v := range platformtest.Vectors(t, "kubevirt", "harvester") {
		t.Run(v.Name, func(t *testing.T) {
			f, doc := kubevirtattr.Flavor(v.Platform), computeattr.MustParse(string(v.Document()))
			spec, cpuErr := f.DecodeCPU(doc)
			memory, memoryErr := f.DecodeMemory(doc)
			err := errors.Join(cpuErr, memoryErr)
			if v.Error != "" {
				require.Contains(t, causes, v.Name)
				assert.ErrorContains(t, err, causes[v.Name])
				return
			}
			require.NoError(t, err)
			v.Check(t, f.CPU(), spec, memory)
			assert.True(t, codec(f).RoundTrip(t, doc, spec))
			assert.Equal(t, spec.NUMA == nil, codec(f).RoundTrip(t, computeattr.Blob{}, spec), "only NUMA needs more than a Spec holds")
		})
	}
}

func TestHotplugMovesCoresToSockets(t *testing.T) {
	type input struct {
		Config struct{ CPU int }
		Remote json.RawMessage
	}
	type want struct {
		LogicalCPUs int `json:"logical_cpus"`
		Changed     bool
	}
	in, out := platformtest.Report[input, want](t, "harvester-hotplug-moves-cores-to-sockets")
	plain := domain(`"cpu":` + string(in.Remote))
	withCeiling, err := plain.With("/domain/cpu/maxSockets", 24)
	require.NoError(t, err)
	for _, f := range flavors {
		for _, c := range []struct {
			doc    computeattr.Blob
			config cpu.Spec
		}{{plain, cpu.Spec{VCPUs: &in.Config.CPU}}, {plain, cpu.Spec{Online: &in.Config.CPU}}, {withCeiling, cpu.Spec{Online: &in.Config.CPU}}} {
			remote, err := f.DecodeCPU(c.doc)
			require.NoError(t, err)
			effective, err := f.CPU().Effective(remote)
			require.NoError(t, err)
			assert.Equal(t, out.LogicalCPUs, *effective.Online)
			plan, err := f.CPU().Diff(cpu.Input{Config: c.config, Remote: remote})
			require.NoError(t, err)
			assert.Equal(t, out.Changed, !plan.IsEmpty())
			encoded, err := f.EncodeCPU(c.doc, c.config)
			require.NoError(t, err)
			assert.Equal(t, c.doc.String(), encoded.String())
		}
	}
}

func TestSocketsAboveMax(t *testing.T) {
	type want struct {
		Field string
		Min   json.Number
	}
	in, out := platformtest.Report[json.RawMessage, want](t, "kubevirt-sockets-above-max")
	_, err := kubeVirt.DecodeCPU(domain(`"cpu":` + string(in)))
	var fault *computeattr.Error
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, "/domain/cpu/"+out.Field, fault.Path)
	assert.ErrorContains(t, err, "at least "+out.Min.String())
}

func TestDecodeRefuses(t *testing.T) {
	for doc, want := range map[string]string{
		`{"kind":"VirtualMachine","spec":{}}`:                                                      "expected spec.template.spec",
		`{"architecture":"x86_64"}`:                                                                "must be amd64",
		`{"domain":{"cpu":4}}`:                                                                     "/domain/cpu: must be a JSON object",
		`{"domain":{"cpu":{"cores":"2"}}}`:                                                         "/domain/cpu/cores: must be a JSON number",
		`{"domain":{"cpu":{"cores":-1}}}`:                                                          "/domain/cpu/cores: must be a whole number",
		`{"domain":{"cpu":{"features":["aes"]}}}`:                                                  "an object with a name",
		`{"domain":{"cpu":{"isolateEmulatorThread":true}}}`:                                        "needs dedicatedCpuPlacement",
		`{"domain":{"resources":{"limits":{"cpu":"1e99"}}}}`:                                       "must be from 0",
		`{"domain":{"cpu":{"dedicatedCpuPlacement":true,"threads":4}}}`:                            "allows 2 threads",
		`{"domain":{"cpu":{"dedicatedCpuPlacement":true},"resources":{"limits":{"cpu":"1500m"}}}}`: "must equal the 2 vCPUs",
	} {
		_, err := kubeVirt.DecodeCPU(computeattr.MustParse(doc))
		assert.ErrorContains(t, err, want, doc)
	}
}

func TestEncodeCPU(t *testing.T) {
	for _, c := range []struct {
		flavor           kubevirtattr.Flavor
		base, spec, want string
	}{
		{kubeVirt, ``, `{"model":"","numa":false,"dedicated":false,"limit":0,"features":{}}`, ``},
		{kubeVirt, ``, `{"vcpus":4}`, `"cpu":{"sockets":4}`},
		{harvester, ``, `{"vcpus":4}`, `"cpu":{"cores":4}`},
		{kubeVirt, ``, `{"sockets":6,"cores":2,"online":4}`, `"cpu":{"sockets":2,"maxSockets":6,"cores":2}`},
		{kubeVirt, ``, `{"request":2.5}`, `"cpu":{"sockets":1},"resources":{"requests":{"cpu":"2500m"}}`},
		{kubeVirt, `"resources":{"limits":{"cpu":"3"}}`, `{"limit":0}`, `"cpu":{"sockets":3},"resources":{"limits":{}}`},
		{kubeVirt, `"cpu":{"cores":2,"model":"EPYC","x":1}`, `{"vcpus":6,"model":""}`, `"cpu":{"cores":6,"x":1}`},
		{kubeVirt, `"cpu":{"sockets":2,"maxSockets":8}`, `{"online":4}`, `"cpu":{"sockets":4,"maxSockets":8}`},
		{kubeVirt, ``, `{"features":{"sse4_1":"require"}}`, `"cpu":{"features":[{"name":"sse4.1","policy":"require"}]}`},
		{
			harvester, `"cpu":{"sockets":1,"maxSockets":1,"cores":2},"resources":{"limits":{"cpu":"2"}}`, `{"sockets":3}`,
			`"cpu":{"sockets":3,"maxSockets":3,"cores":2},"resources":{"limits":{"cpu":"6"}}`,
		},
	} {
		got, err := c.flavor.EncodeCPU(domain(c.base), platformtest.Spec(t, c.spec))
		require.NoError(t, err, c)
		assert.JSONEq(t, domain(c.want).String(), got.String(), c)
	}
}

func TestEncodeRefusesByField(t *testing.T) {
	for spec, field := range map[string]cpu.Field{
		`{"shares":100}`:                     cpu.FieldShares,
		`{"dies":2}`:                         cpu.FieldDies,
		`{"arch":"ppc64le"}`:                 cpu.FieldArch,
		`{"model":"maximum"}`:                cpu.FieldModel,
		`{"numa":true}`:                      cpu.FieldNUMA,
		`{"limit":0.3333}`:                   cpu.FieldLimit,
		`{"sockets":2,"cores":4,"online":3}`: cpu.FieldOnline,
	} {
		_, err := kubeVirt.EncodeCPU(computeattr.Blob{}, platformtest.Spec(t, spec))
		var refusal *cpu.FieldError
		require.ErrorAs(t, err, &refusal, spec)
		assert.Equal(t, field, refusal.Field, spec)
	}
}

func TestOnlyModelsThatMayNotScheduleWarn(t *testing.T) {
	for model, count := range map[string]int{"kvm64": 1, "qemu64-v1": 1, "host": 1, "FutureLake": 1} {
		warnings, err := kubeVirt.CPU().Validate(cpu.Spec{Model: &model})
		require.NoError(t, err)
		assert.Len(t, warnings, count, model)
	}
}

func TestEveryMixOfCounts(t *testing.T) {
	for _, f := range flavors {
		for _, base := range []string{
			``, `"cpu":{"sockets":2,"cores":2,"threads":2}`, `"cpu":{"sockets":2,"maxSockets":6}`, `"resources":{"limits":{"cpu":"3"}}`,
		} {
			assert.Greater(t, codec(f).RoundTripCounts(t, domain(base), cpu.Spec{}), 200, base)
		}
	}
}

func FuzzCPURoundTrip(f *testing.F) {
	f.Add(`{}`, `{"model":"EPYC","features":{"aes":"forbid"},"vcpus":8,"online":2,"request":0.5,"limit":2}`)
	f.Add(`{"domain":{"cpu":{"sockets":2,"maxSockets":4,"model":"a"}}}`, `{"model":"","cores":2,"dedicated":true,"arch":"aarch64"}`)
	f.Add(`{"domain":{"resources":{"limits":{"cpu":"2500m"}}}}`, `{"threads":2,"limit":0}`)
	f.Fuzz(func(t *testing.T, doc, specText string) {
		base, baseErr := computeattr.Parse([]byte(doc))
		if spec, err := cpu.Parse([]byte(specText)); err == nil && baseErr == nil {
			for _, flavor := range flavors {
				codec(flavor).RoundTrip(t, base, spec)
			}
		}
	})
}
