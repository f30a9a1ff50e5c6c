package proxmoxattr_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

func specOf(t testing.TB, text string) cpu.Spec {
	t.Helper()
	spec, err := cpu.Parse([]byte(text))
	require.NoError(t, err)
	return spec
}

func TestVectors(t *testing.T) {
	causes := map[string]string{
		"flag without sign": `/cpu: the flag "aes" needs a + or -`, "flags without type": "/cpu: cputype is required",
		"flags joined by comma": "semicolon", "libvirt spelling": `Proxmox says "host"`, "caret in affinity": "no ^ exclusion",
		"zero vcpus": "/vcpus: the minimum is 1", "memory suffix": "whole number of MiB",
	}
	for _, v := range platformtest.Vectors(t, "proxmox") {
		t.Run(v.Name, func(t *testing.T) {
			doc := blob(string(v.Document()))
			spec, cpuErr := proxmoxattr.DecodeCPU(doc)
			memory, memoryErr := proxmoxattr.DecodeMemory(doc)
			if v.Error != "" {
				require.Contains(t, causes, v.Name)
				require.ErrorContains(t, errors.Join(cpuErr, memoryErr), causes[v.Name])
				return
			}
			require.NoError(t, errors.Join(cpuErr, memoryErr))
			v.Check(t, proxmoxattr.CPU(), spec, memory)
		})
	}
}

// reported is the input of a reported case, in the Terraform provider's names.
type reported struct {
	Sockets, Cores, VCPUs, Units *int
	Type                         *string
	Affinity                     *cpu.Set
}

func (r reported) spec() cpu.Spec {
	return cpu.Spec{Sockets: r.Sockets, Cores: r.Cores, Online: r.VCPUs, Shares: r.Units, Model: r.Type, Affinity: r.Affinity}
}

func TestReportedEncodings(t *testing.T) {
	type outcome struct {
		Sent    computeattr.Blob
		NotSent []string `json:"not_sent"`
		CPUs    []int
	}
	for _, name := range []string{
		"cpu-units-default-depends-on-host", "cpu-units-one-is-valid", "cpu-model-newer-than-the-list", "cpu-model-custom",
		"cpu-model-with-dashes-and-capitals", "cpu-model-lost-in-conversion", "affinity-ranges", "affinity-unset-is-not-sent",
		"architecture-unset-is-not-sent",
	} {
		t.Run(name, func(t *testing.T) {
			input, want := platformtest.Report[reported, outcome](t, name)
			warnings, err := proxmoxattr.CPU().Validate(input.spec())
			require.NoError(t, err)
			assert.Empty(t, warnings)
			doc, err := proxmoxattr.EncodeCPU(computeattr.Blob{}, input.spec())
			require.NoError(t, err)
			if !want.Sent.IsEmpty() {
				assert.JSONEq(t, want.Sent.String(), doc.String())
			}
			if want.CPUs != nil {
				assert.Equal(t, want.CPUs, slices.Collect(input.Affinity.All()))
			}
			request, err := proxmoxattr.UpdateRequest(planOf(t, ``, doc.String(), `{"affinity":"0","arch":"x86_64"}`))
			require.NoError(t, err)
			for _, absent := range want.NotSent {
				assert.NotContains(t, request.Params.Encode(), absent)
			}
		})
	}
}

func TestReportedDecodings(t *testing.T) {
	decode := func(name string) (cpu.Spec, error) {
		doc, _ := platformtest.Report[computeattr.Blob, computeattr.Blob](t, name)
		return proxmoxattr.DecodeCPU(doc)
	}
	spec, err := decode("cpu-limit-is-fractional")
	require.NoError(t, err)
	assert.Equal(t, cpu.Spec{Limit: new(0.7)}, spec)

	spec, err = decode("cpu-string-with-flags")
	require.NoError(t, err)
	assert.Equal(t, specOf(t, `{"model":"host-passthrough","features":{"pdpe1gb":"require","pcid":"disable"}}`), spec)

	_, err = decode("vcpus-above-topology")
	assert.ErrorContains(t, err, "/vcpus")
	assert.ErrorContains(t, err, "maximum of 6")
}

func TestReportedHotplug(t *testing.T) {
	input, _ := platformtest.Report[struct{ From, To reported }, computeattr.Blob](t, "only-vcpus-hotplug")
	plan, err := proxmoxattr.CPU().Diff(cpu.Input{Config: input.To.spec(), Remote: input.From.spec()})
	require.NoError(t, err)
	assert.Equal(t, []string{"replace /cores"}, platformtest.Changes(plan))
	assert.Equal(t, computeattr.PowerCycle, plan.Effect())
}

func TestEncodeCPU(t *testing.T) {
	for _, c := range []struct{ base, spec, want string }{
		{`{"cores":2}`, `{}`, `{"cores":2}`},
		{``, `{"vcpus":6,"online":6,"threads":1}`, `{"sockets":1,"cores":6,"vcpus":6}`},
		{`{"sockets":2}`, `{"vcpus":6}`, `{"sockets":2,"cores":3}`},
		{`{"sockets":4}`, `{"vcpus":6}`, `{"sockets":1,"cores":6}`},
		{``, `{"vcpus":6,"cores":2}`, `{"sockets":3,"cores":2}`},
		{`{"cores":8}`, `{"online":4}`, `{"cores":8,"vcpus":4}`},
		{`{"cpu":"hidden=1,kvm64,flags=+aes"}`, `{"model":"maximum"}`, `{"cpu":"max,flags=+aes,hidden=1"}`},
		{`{"cpu":"host,flags=+aes"}`, `{"features":{"md_clear":"require","pcid":"disable"}}`, `{"cpu":"host,flags=+md-clear;-pcid"}`},
		{`{"cpu":"host"}`, `{"model":""}`, `{}`},
		{`{"cpu":"EPYC,hidden=1"}`, `{"model":""}`, `{"cpu":"kvm64,hidden=1"}`},
		{`{"cpu":"max,hidden=1"}`, `{"model":"","arch":"arm64"}`, `{"cpu":"host,hidden=1","arch":"aarch64"}`},
		{``, `{"numa":false,"limit":0,"shares":1}`, `{"numa":0,"cpulimit":0,"cpuunits":1}`},
		{`{"data":{"cores":1}}`, `{"cores":2}`, `{"data":{"cores":2}}`},
	} {
		got, err := proxmoxattr.EncodeCPU(blob(c.base), specOf(t, c.spec))
		require.NoError(t, err, c.spec)
		assert.JSONEq(t, c.want, got.String(), c.spec)
	}
}

func TestEncodeCPURefusesByName(t *testing.T) {
	model := new(cpu.HostPassthrough)
	for _, c := range []struct {
		spec cpu.Spec
		want cpu.Field
	}{
		{cpu.Spec{Threads: new(2)}, cpu.FieldThreads},
		{cpu.Spec{Arch: new("ppc64le")}, cpu.FieldArch},
		{cpu.Spec{Model: new(cpu.HostModel)}, cpu.FieldModel},
		{cpu.Spec{Model: new("host,hidden=1")}, cpu.FieldModel},
		{cpu.Spec{Model: new(`a"<]`)}, cpu.FieldModel},
		{cpu.Spec{Model: model, Features: map[string]cpu.Policy{"aes;+pcid": cpu.Require}}, cpu.FieldFeatures},
		{cpu.Spec{Model: model, Features: map[string]cpu.Policy{"aes": cpu.Force}}, cpu.FieldFeatures},
		{cpu.Spec{Features: map[string]cpu.Policy{"aes": cpu.Require}}, cpu.FieldFeatures},
		{cpu.Spec{Online: new(3)}, cpu.FieldOnline},
		{cpu.Spec{Limit: new(129.0)}, cpu.FieldLimit},
		{cpu.Spec{Request: new(1.0)}, cpu.FieldRequest},
	} {
		_, err := proxmoxattr.EncodeCPU(blob(`{"cores":2}`), c.spec)
		var fault *cpu.FieldError
		require.ErrorAs(t, err, &fault, c.want)
		assert.Equal(t, c.want, fault.Field)
	}
}

func TestUnknownNamesOnlyWarn(t *testing.T) {
	warnings, err := proxmoxattr.CPU().Validate(specOf(t, `{"model":"EPYC-Future","features":{"avx2":"require","aes":"require"},"shares":20000}`))
	require.NoError(t, err)
	var fields []cpu.Field
	for _, warning := range warnings {
		fields = append(fields, warning.Field)
	}
	assert.Equal(t, []cpu.Field{cpu.FieldModel, cpu.FieldFeatures, cpu.FieldShares}, fields)
}

func TestDecodeCPUNamesTheKey(t *testing.T) {
	for doc, path := range map[string]string{
		`{"cores":"two"}`: "/cores", `{"sockets":1.5}`: "/sockets", `{"cores":1e999999}`: "/cores", `{"vcpus":2}`: "/vcpus",
		`{"numa":2}`: "/numa", `{"cpulimit":"NaN"}`: "/cpulimit", `{"cpulimit":200}`: "/cpulimit", `{"cpuunits":0}`: "/cpuunits",
		`{"affinity":"5-2"}`: "/affinity", `{"affinity":"1,,2"}`: "/affinity", `{"arch":"s390x"}`: "/arch", `{"cpu":{}}`: "/cpu",
		`{"cpu":"host,flags="}`: "/cpu", `{"cpu":"host-model"}`: "/cpu", `{"cpu":"host,reported-model=a"}`: "/cpu",
	} {
		_, err := proxmoxattr.DecodeCPU(blob(doc))
		var fault *computeattr.Error
		require.ErrorAs(t, err, &fault, doc)
		assert.Equal(t, path, fault.Path, doc)
	}
}

func TestMemory(t *testing.T) {
	doc, err := proxmoxattr.EncodeMemory(blob(`{"memory":"current=512,future=1"}`), 2<<30)
	require.NoError(t, err)
	assert.JSONEq(t, `{"memory":"2048,future=1"}`, doc.String())
	for _, bytes := range []int64{0, -1 << 20, 15 << 20, 1e9} {
		_, err := proxmoxattr.EncodeMemory(doc, bytes)
		assert.ErrorContains(t, err, "MiB", bytes)
	}
	for _, text := range []string{`8`, `"1.5"`, `9007199254740993`, `"max=4"`} {
		_, err := proxmoxattr.DecodeMemory(blob(`{"memory":` + text + `}`))
		assert.ErrorContains(t, err, "MiB", text)
	}
}

// FuzzDocument reads any bytes as a node and as a config. What decodes as a
// config must encode, into nothing and into itself, and read back the same.
func FuzzDocument(f *testing.F) {
	for _, v := range platformtest.Vectors(f, "proxmox") {
		f.Add(v.Document())
	}
	f.Add([]byte(`{"affinity":" 4-6, 2,","cpu":"hidden=1,EPYC,flags=+aes;-aes;+md_clear"}`))
	f.Add([]byte(`{"cpuinfo":{"cpus":"20","cores":14,"sockets":1,"flags":"fpu sse4_1"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if info, err := proxmoxattr.ParseNode(data); err == nil && info.Threads != nil {
			assert.Equal(t, *info.LogicalCPUs, *info.TotalCores**info.Threads)
		}
		doc, err := computeattr.Parse(data)
		if err != nil {
			return
		}
		if memory, err := proxmoxattr.DecodeMemory(doc); err == nil && memory > 0 {
			encoded, err := proxmoxattr.EncodeMemory(doc, memory)
			require.NoError(t, err)
			again, err := proxmoxattr.DecodeMemory(encoded)
			require.NoError(t, err)
			assert.Equal(t, memory, again)
		}
		spec, err := proxmoxattr.DecodeCPU(doc)
		if err != nil {
			return
		}
		for _, base := range []computeattr.Blob{{}, doc} {
			encoded, err := proxmoxattr.EncodeCPU(base, spec)
			require.NoError(t, err)
			again, err := proxmoxattr.DecodeCPU(encoded)
			require.NoError(t, err)
			assert.Empty(t, cmp.Diff(spec, again))
		}
	})
}

func TestProxmoxSpellingOfAModelIsRefused(t *testing.T) {
	for model, want := range map[string]string{"host": cpu.HostPassthrough, "max": cpu.Maximum} {
		_, err := proxmoxattr.CPU().Validate(cpu.Spec{Model: &model})
		assert.ErrorContains(t, err, want)
	}
}

func TestEncodeCPUSetsAContainersCores(t *testing.T) {
	doc, err := proxmoxattr.EncodeCPU(computeattr.MustParse(`{"arch":"amd64","cores":2}`), cpu.Spec{Cores: new(4)})
	require.NoError(t, err)
	assert.JSONEq(t, `{"arch":"amd64","cores":4}`, doc.String())
}
