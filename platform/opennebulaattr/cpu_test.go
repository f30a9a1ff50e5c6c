package opennebulaattr_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

var codec = platformtest.Codec{Platform: opennebulaattr.CPU()}

func parse(t testing.TB, template string) computeattr.Blob {
	t.Helper()
	doc, err := opennebulaattr.Parse([]byte(template))
	require.NoError(t, err)
	return doc
}

func TestVectors(t *testing.T) {
	causes := map[string]string{
		"CPU missing":           "a VM needs CPU above 0",
		"fractional VCPU":       "/VCPU: must be a whole number",
		"partial topology":      "needs all three",
		"topology with hotplug": "/VCPU_MAX: online: VCPU_MAX excludes TOPOLOGY",
		"unquoted list":         "needs double quotes",
		"memory suffix":         "/MEMORY: must be a whole number of MiB",
	}
	for _, v := range platformtest.Vectors(t, "opennebula") {
		t.Run(v.Name, func(t *testing.T) {
			doc, parseErr := opennebulaattr.Parse(v.Document())
			spec, cpuErr := opennebulaattr.DecodeCPU(doc)
			memory, memoryErr := opennebulaattr.DecodeMemory(doc)
			warnings, validateErr := opennebulaattr.CPU().Validate(spec)
			err := errors.Join(parseErr, cpuErr, memoryErr, validateErr)
			if v.Error != "" {
				require.Contains(t, causes, v.Name)
				assert.Contains(t, fmt.Sprint(err, warnings), causes[v.Name])
				return
			}
			require.NoError(t, err)
			assert.Empty(t, warnings)
			v.Check(t, opennebulaattr.CPU(), spec, memory)
			assert.True(t, codec.RoundTrip(t, computeattr.Blob{}, spec))
			assert.True(t, codec.RoundTrip(t, doc, spec))
		})
	}
}

func TestDecodePinned(t *testing.T) {
	spec, err := opennebulaattr.DecodeCPU(parse(t, "VCPU=8 TOPOLOGY=[PIN_POLICY=thread,CORES=2] NUMA_NODE=[TOTAL_CPUS=4] NUMA_NODE=[TOTAL_CPUS=4]"))
	require.NoError(t, err)
	assert.Equal(t, platformtest.Spec(t, `{"sockets":2,"cores":2,"threads":2,"vcpus":8,"online":8,"numa":true,"dedicated":true}`), spec)
}

func TestNUMAFollowsTheNodes(t *testing.T) {
	for template, want := range map[string]bool{
		"VCPU=2": false, "VCPU=2 TOPOLOGY=[PIN_POLICY=NONE]": false,
		"VCPU=2 TOPOLOGY=[PIN_POLICY=SHARED]": true, "VCPU=2 TOPOLOGY=[NODE_AFFINITY=0]": true,
		"VCPU=2 TOPOLOGY=[HUGEPAGE_SIZE=2] NUMA_NODE=[TOTAL_CPUS=2]": true,
	} {
		doc := parse(t, template)
		assert.True(t, codec.Diff(t, cpu.Spec{}, cpu.Spec{NUMA: new(want)}, doc).IsEmpty(), template)
		assert.Equal(t, computeattr.Refused, codec.Diff(t, cpu.Spec{}, cpu.Spec{NUMA: new(!want)}, doc).Effect(), template)
		assert.True(t, codec.Diff(t, cpu.Spec{NUMA: new(want)}, cpu.Spec{}, doc).IsEmpty(), template)
	}
}

func TestAVMAboveItsCeilingCanBeMended(t *testing.T) {
	doc := parse(t, "VCPU=4 VCPU_MAX=2")
	remote, err := opennebulaattr.DecodeCPU(doc)
	require.Error(t, err)
	plan, err := opennebulaattr.CPU().Diff(cpu.Input{Config: cpu.Spec{Online: new(2)}, Remote: remote})
	require.NoError(t, err)
	edited, err := opennebulaattr.ApplyCPU(doc, plan)
	require.NoError(t, err)
	request, err := opennebulaattr.EditRequest(doc, edited)
	require.NoError(t, err)
	assert.Equal(t, "VCPU=\"2\"\n", request.Resize)
}

func TestDecodeRefuses(t *testing.T) {
	for template, want := range map[string]string{
		"CPU=0":                                             "/CPU: must be a number above 0",
		"CPU=NaN":                                           "/CPU: must be a number above 0",
		"VCPU=2.0":                                          "/VCPU: must be a whole number",
		"VCPU=4 VCPU_MAX=2":                                 "exceeds VCPU_MAX",
		"CPU_MODEL=EPYC":                                    "/CPU_MODEL: must be a section",
		"CPU_MODEL=[MODEL=host-model]":                      "has no host-model",
		"CPU_MODEL=[MODEL=EPYC,FEATURES=-aes]":              "has no sign",
		"TOPOLOGY=[SOCKETS=2,CORES=2,THREADS=1]":            "is 4, but VCPU is 1",
		"VCPU=6 TOPOLOGY=[PIN_POLICY=CORE,CORES=2]":         "power of two",
		"VCPU=3 TOPOLOGY=[PIN_POLICY=CORE,SOCKETS=2]":       "must divide by SOCKETS",
		"VCPU=2 TOPOLOGY=[PIN_POLICY=CORE,NODE_AFFINITY=0]": "NODE_AFFINITY and pinning",
	} {
		_, err := opennebulaattr.DecodeCPU(parse(t, template))
		assert.ErrorContains(t, err, want, template)
	}
}

func TestEncodeCPU(t *testing.T) {
	const topology = "VCPU=4 TOPOLOGY=[SOCKETS=2,CORES=2,THREADS=1]"
	for _, c := range []struct{ base, spec, want string }{
		{"", `{}`, ""},
		{"", `{"vcpus":4,"online":4,"threads":1,"dedicated":false,"limit":0}`, "VCPU=4"},
		{"", `{"vcpus":8,"online":2,"request":0.5}`, "CPU=0.5 VCPU=2 VCPU_MAX=8"},
		{"", `{"cores":3}`, "VCPU=3 TOPOLOGY=[SOCKETS=1,CORES=3,THREADS=1]"},
		{"", `{"vcpus":4,"dedicated":true}`, "VCPU=4 TOPOLOGY=[PIN_POLICY=THREAD]"},
		{"", `{"arch":"arm64","model":"host-passthrough"}`, "OS=[ARCH=aarch64] CPU_MODEL=[MODEL=host-passthrough]"},
		{"VCPU=2 VCPU_MAX=8", `{"online":4}`, "VCPU=4 VCPU_MAX=8"},
		{"VCPU=2 VCPU_MAX=8", `{"vcpus":6}`, "VCPU=2 VCPU_MAX=6"},
		{topology, `{"vcpus":8}`, "VCPU=8 TOPOLOGY=[SOCKETS=2,CORES=4,THREADS=1]"},
		{topology, `{"online":8}`, "VCPU=8 TOPOLOGY=[SOCKETS=2,CORES=4,THREADS=1]"},
		{"TOPOLOGY=[PIN_POLICY=CORE]", `{"dedicated":true}`, "TOPOLOGY=[PIN_POLICY=CORE]"},
		{"OS=[BOOT=disk0] CPU_MODEL=[MODEL=EPYC]", `{"model":""}`, "OS=[BOOT=disk0]"},
		{"CPU_MODEL=[MODEL=EPYC,FEATURES=svm]", `{"features":{"sse4_1":"require","aes":"require"}}`, `CPU_MODEL=[MODEL=EPYC,FEATURES="aes,sse4.1"]`},
	} {
		got, err := opennebulaattr.EncodeCPU(parse(t, c.base), platformtest.Spec(t, c.spec))
		require.NoError(t, err, c)
		assert.JSONEq(t, parse(t, c.want).String(), got.String(), c)
	}
}

func TestEncodeKeepsTheCaseOfKeys(t *testing.T) {
	got, err := opennebulaattr.EncodeCPU(computeattr.MustParse(`{"vcpu":1,"cpu_model":{"model":"EPYC"}}`), cpu.Spec{Model: new("Haswell"), VCPUs: new(2)})
	require.NoError(t, err)
	assert.Equal(t, `{"vcpu":"2","cpu_model":{"model":"Haswell"}}`, got.String())
}

func TestEncodeRefusesByField(t *testing.T) {
	for spec, field := range map[string]cpu.Field{
		`{"limit":1.5}`:                      cpu.FieldLimit,
		`{"affinity":"0-3"}`:                 cpu.FieldAffinity,
		`{"numa":true}`:                      cpu.FieldNUMA,
		`{"request":0}`:                      cpu.FieldRequest,
		`{"model":"maximum"}`:                cpu.FieldModel,
		`{"model":"a\"],RAW=[DATA=\"b"}`:     cpu.FieldModel,
		`{"features":{"hle":"disable"}}`:     cpu.FieldFeatures,
		`{"features":{"aes,vmx":"require"}}`: cpu.FieldFeatures,
		`{"sockets":2,"cores":4,"online":4}`: cpu.FieldOnline,
	} {
		var parsed cpu.Spec
		require.NoError(t, json.Unmarshal([]byte(spec), &parsed))
		_, err := opennebulaattr.EncodeCPU(computeattr.Blob{}, parsed)
		var refusal *cpu.FieldError
		require.ErrorAs(t, err, &refusal, spec)
		assert.Equal(t, field, refusal.Field, spec)
	}
}

func TestEveryMixOfCounts(t *testing.T) {
	for _, base := range []string{
		"", "VCPU=2 VCPU_MAX=6", "VCPU=8 TOPOLOGY=[SOCKETS=2,CORES=2,THREADS=2]", "VCPU=4 TOPOLOGY=[PIN_POLICY=CORE,CORES=2]",
	} {
		assert.Greater(t, codec.RoundTripCounts(t, parse(t, base), cpu.Spec{}), 20, base)
	}
	assert.Greater(t, codec.RoundTripCounts(t, computeattr.Blob{}, cpu.Spec{Dedicated: new(true)}), 20)
}

func TestResizingAPinnedVM(t *testing.T) {
	const pinned, node = "VCPU=4 MEMORY=2048 TOPOLOGY=[PIN_POLICY=CORE,SOCKETS=2] ", "NUMA_NODE=[TOTAL_CPUS=2,MEMORY=1048576]"
	automatic := parse(t, pinned+node+node)
	got, err := opennebulaattr.EncodeCPU(automatic, cpu.Spec{VCPUs: new(8)})
	require.NoError(t, err)
	assert.Equal(t, parse(t, "VCPU=8 MEMORY=2048 TOPOLOGY=[PIN_POLICY=CORE,SOCKETS=2]").String(), got.String())
	got, err = opennebulaattr.EncodeMemory(automatic, 2<<30)
	require.NoError(t, err)
	assert.Equal(t, automatic.String(), got.String())
	resize, err := request(t, "", "MEMORY=4096", pinned+node+node)
	require.NoError(t, err)
	assert.Equal(t, "MEMORY=\"4096\"\n", resize.Resize)

	huge := parse(t, "VCPU=4 MEMORY=2048 TOPOLOGY=[SOCKETS=2,CORES=2,THREADS=1,HUGEPAGE_SIZE=2] NUMA_NODE=[TOTAL_CPUS=4,MEMORY=2097152]")
	got, err = opennebulaattr.EncodeMemory(huge, 4<<30)
	require.NoError(t, err)
	assert.NotContains(t, got.String(), "NUMA_NODE")
	resize, err = opennebulaattr.EditRequest(huge, got)
	require.NoError(t, err)
	assert.Equal(t, "MEMORY=\"4096\"\n", resize.Resize)

	uneven := parse(t, pinned+"NUMA_NODE=[TOTAL_CPUS=1,MEMORY=512] NUMA_NODE=[TOTAL_CPUS=3,MEMORY=1536]")
	_, err = opennebulaattr.EncodeCPU(uneven, cpu.Spec{VCPUs: new(8)})
	assert.ErrorContains(t, err, "NUMA_NODEs sum to 4")
	_, err = opennebulaattr.EncodeMemory(uneven, 4<<30)
	assert.ErrorContains(t, err, "NUMA_NODEs sums to 2048")
}

func TestMemory(t *testing.T) {
	doc, err := opennebulaattr.EncodeMemory(computeattr.MustParse(`{"memory":1}`), 4<<30)
	require.NoError(t, err)
	assert.Equal(t, `{"memory":"4096"}`, doc.String())
	_, err = opennebulaattr.EncodeMemory(doc, 2e9)
	assert.ErrorContains(t, err, "whole number of MiB")
}

func FuzzCPURoundTrip(f *testing.F) {
	f.Add("", `{"model":"EPYC","features":{"aes":"require"},"vcpus":8,"online":2,"request":0.5}`)
	f.Add("VCPU=4 TOPOLOGY=[PIN_POLICY=CORE,CORES=2]", `{"sockets":2,"dedicated":false,"arch":"aarch64"}`)
	f.Add("CPU=1 VCPU=2 VCPU_MAX=8 CPU_MODEL=[MODEL=EPYC]", `{"model":"","online":3}`)
	f.Fuzz(func(t *testing.T, template, specText string) {
		base, baseErr := opennebulaattr.Parse([]byte(template))
		if spec, err := cpu.Parse([]byte(specText)); err == nil && baseErr == nil {
			codec.RoundTrip(t, base, spec)
		}
	})
}

func TestSharedPinningOverwritesTheRequest(t *testing.T) {
	base, err := opennebulaattr.Parse([]byte("CPU=4 VCPU=4 TOPOLOGY=[PIN_POLICY=SHARED]"))
	require.NoError(t, err)
	_, err = opennebulaattr.EncodeCPU(base, cpu.Spec{Request: new(0.5)})
	require.ErrorContains(t, err, "request: on a pinned VM, OpenNebula overwrites CPU with VCPU, which is 4")
	_, err = opennebulaattr.EncodeCPU(base, cpu.Spec{Request: new(2.0), VCPUs: new(2)})
	require.NoError(t, err)
}
