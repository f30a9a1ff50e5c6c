package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/examples/internal/program"
	"github.com/computekit/computekit/platform"
)

func run(args []string, stdout, stderr io.Writer) int {
	return program.Run("cpu", &options{}, args, stdout, stderr)
}

type result struct {
	status         int
	stdout, stderr string
}

func call(args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(args, &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func callOn(t *testing.T, document []byte, args ...string) result {
	t.Helper()
	file := filepath.Join(t.TempDir(), "guest")
	require.NoError(t, os.WriteFile(file, document, 0o600))
	got := call(append(args, file)...)
	got.stderr = strings.ReplaceAll(got.stderr, file, "FILE") // the path holds the test's name
	return got
}

func (r result) guest(t *testing.T) guest {
	t.Helper()
	require.Zero(t, r.status, r.stderr)
	var printed guest
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &printed))
	return printed
}

func members(t *testing.T, spec cpu.Spec) map[cpu.Field]json.RawMessage {
	t.Helper()
	data, err := json.Marshal(spec)
	require.NoError(t, err)
	var byField map[cpu.Field]json.RawMessage
	require.NoError(t, json.Unmarshal(data, &byField))
	return byField
}

func testdata(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("../../testdata/platforms/" + name)
	require.NoError(t, err)
	return data
}

type vector struct {
	Platform, Name, Error string
	Wire                  json.RawMessage
	Means                 map[string]json.RawMessage
}

func (v vector) Document() []byte {
	var text string
	if json.Unmarshal(v.Wire, &text) != nil {
		return v.Wire
	}
	return []byte(text)
}

func vectors(t *testing.T) (all []vector) {
	require.NoError(t, json.Unmarshal(testdata(t, "vectors.json"), &all))
	require.NotEmpty(t, all)
	return all
}

// causes holds what the message for each invalid vector has to name.
var causes = map[string]string{
	"proxmox/flag without sign": "+ or -", "proxmox/flags without type": "cputype is required",
	"proxmox/flags joined by comma": "bare value", "proxmox/libvirt spelling": `"host"`, "proxmox/caret in affinity": "^",
	"proxmox/zero vcpus": "vcpus: the minimum is 1", "proxmox/memory suffix": "whole number of MiB",

	"libvirt/current above maximum": "exceeds the maximum", "libvirt/excluded range": "^ takes one number",
	"libvirt/empty set": "no CPU is left", "libvirt/feature without model": "needs a model", "libvirt/feature twice": "twice",
	"libvirt/Proxmox spelling": "unknown mode", "libvirt/Kubernetes unit": `unit="Gi"`, "libvirt/topology mismatch": "product",

	"opennebula/CPU missing": "CPU above 0", "opennebula/fractional VCPU": "whole number", "opennebula/partial topology": "THREADS",
	"opennebula/topology with hotplug": "VCPU_MAX", "opennebula/unquoted list": "quote", "opennebula/memory suffix": "MiB",

	"kubevirt/sockets above ceiling": "maxSockets", "kubevirt/unknown policy": "policy", "kubevirt/request above limit": "exceeds",
	"kubevirt/NUMA alone": "dedicatedCpuPlacement", "kubevirt/named model on arm": "only host-passthrough", "kubevirt/libvirt unit": "quantity",

	"foreman-vsphere/vsphere not divisible": "multiple of corespersocket", "foreman-vsphere/vsphere not a number": "not a count",
	"foreman-libvirt/libvirt host-model": "migratable",
}

func TestVectors(t *testing.T) {
	for _, vector := range vectors(t) {
		name := vector.Platform + "/" + vector.Name
		t.Run(name, func(t *testing.T) {
			got := callOn(t, vector.Document(), "-platform", vector.Platform)
			if vector.Error != "" {
				require.Contains(t, causes, name)
				assert.Contains(t, got.stderr, causes[name])
				assert.Equal(t, got.stdout == "", got.status == 1)
				return
			}
			printed := got.guest(t)
			assert.Empty(t, got.stderr)
			for field, want := range vector.Means {
				assert.JSONEq(t, string(want), string(members(t, printed.Effective)[cpu.Field(field)]), field)
			}
		})
	}
}

// unsaid holds what a field means on a platform that is silent on it.
var unsaid = map[cpu.Field]string{
	cpu.FieldSockets: "1", cpu.FieldDies: "1", cpu.FieldClusters: "1", cpu.FieldCores: "1", cpu.FieldThreads: "1",
	cpu.FieldNUMA: "false", cpu.FieldDedicated: "false", cpu.FieldArch: `"x86_64"`,
}

func TestEveryConversionKeepsTheMeaningOrNamesAField(t *testing.T) {
	converted := map[string]int{}
	for _, vector := range vectors(t) {
		for _, to := range platform.Names() {
			if vector.Error != "" || to == "foreman" {
				continue
			}
			t.Run(vector.Platform+"/"+vector.Name+"/"+to, func(t *testing.T) {
				source := callOn(t, vector.Document(), "-platform", vector.Platform).guest(t)
				set, effective := members(t, source.Set), members(t, source.Effective)
				got := callOn(t, vector.Document(), "-platform", vector.Platform, "-to", to)
				if got.status != 0 {
					assert.Empty(t, got.stdout)
					named := func(field cpu.Field) bool { return strings.Contains(got.stderr, " "+string(field)+": ") }
					assert.True(t, slices.ContainsFunc(slices.Collect(maps.Keys(set)), named) || named("memory"), got.stderr)
					return
				}
				converted[to]++
				back := callOn(t, []byte(got.stdout), "-platform", to).guest(t)
				assert.Equal(t, source.MemoryBytes, back.MemoryBytes)
				for field, want := range effective {
					if field == cpu.FieldModel && (set[field] == nil || *source.Set.Model == "") {
						assert.Nil(t, back.Set.Model, "a default was written")
						continue
					}
					assert.JSONEq(t, string(want), cmp.Or(string(members(t, back.Effective)[field]), unsaid[field]), "%s in %s", field, got.stdout)
				}
			})
		}
	}
	assert.Len(t, converted, len(platform.Names())-1, "a platform refuses everything")
	t.Log(converted)
}

func TestSample(t *testing.T) {
	got := call()
	assert.Empty(t, got.stderr)
	assert.Equal(t, 8, *got.guest(t).Effective.VCPUs)
	assert.Contains(t, call("-to", "libvirt").stdout, `<vcpu current="6">8</vcpu>`)
}

func TestConversionsWhereDefaultsDiffer(t *testing.T) {
	got := callOn(t, []byte(`{"cpus":4}`), "-platform", "foreman-vsphere", "-to", "proxmox")
	assert.JSONEq(t, `{"sockets":4,"cores":1}`, got.stdout)

	got = callOn(t, []byte(`{"cores":2}`), "-platform", "proxmox", "-to", "kubevirt")
	assert.JSONEq(t, `{"domain":{"cpu":{"cores":2}}}`, got.stdout)
	assert.Equal(t, "warning: kubevirt: model: it is unset, which meant kvm64 and now means host-model\n", got.stderr)
}

func TestAWarningDoesNotFail(t *testing.T) {
	got := callOn(t, []byte(`{"cpu":"NextYear"}`), "-platform", "proxmox")
	assert.Equal(t, "NextYear", *got.guest(t).Set.Model)
	assert.Contains(t, got.stderr, "warning: model: ")
}

func TestAnEmptyFileGetsAWarning(t *testing.T) {
	for _, file := range []string{"", "\ufeff \r\n", "null\n"} {
		assert.Contains(t, callOn(t, []byte(file), "-platform", "proxmox").stderr, "warning: FILE is empty")
	}
}

func TestUsage(t *testing.T) {
	for args, cause := range map[string]string{
		"sample.json":       "give -platform",
		"-platform proxmox": "one file",
		"-platform proxmox sample.json sample.json": "too many",
		"-platform proxmox /dev/zero":               "limit of 64 MiB",
		"-platform xen sample.json":                 `unknown platform "xen"; choose from foreman,`,
		"-to xen":                                   `unknown platform "xen"`,
		"-platform foreman sample.json":             "foreman-vsphere",
		"-platform proxmox missing.json":            "missing.json",
		"-platform libvirt sample.json":             "sample.json: the input is not XML",
		"-json":                                     "unknown argument -json",
	} {
		got := call(strings.Fields(args)...)
		assert.Equal(t, 1, got.status, args)
		assert.Empty(t, got.stdout, args)
		assert.Contains(t, got.stderr, cause)
	}
	assert.Contains(t, call("-h").stdout, strings.Join(platform.Names(), ", "))
	assert.Contains(t, call("sample.json", "-platform", "proxmox", "-to", "libvirt").stdout, "<domain>")
}
