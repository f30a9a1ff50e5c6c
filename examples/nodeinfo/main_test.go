package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/internal/program"
)

func run(args []string, stdout, stderr io.Writer) int {
	return program.Run("nodeinfo", &options{}, args, stdout, stderr)
}

const (
	fixtures     = "../../nodeinfo/testdata/"
	samples      = "../../testdata/platforms/samples/"
	x86          = fixtures + "x86.xml"
	sampleGuests = "sample/guests.json"
	toyMap       = fixtures + "cpu_map"
)

func succeed(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	require.Zero(t, run(args, &out, &errs), errs.String())
	return out.String(), errs.String()
}

func file(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func oneCell(t *testing.T, summary, cpus string) string {
	return file(t, "<capabilities><host><cpu><arch>x86_64</arch>"+summary+"</cpu><topology><cells><cell id='0'><cpus>"+
		cpus+"</cpus></cell></cells></topology></host></capabilities>")
}

func TestSample(t *testing.T) {
	stdout, stderr := succeed(t)
	assert.Contains(t, stdout, "2 NUMA cells, 2 sockets, 16 cores, 32 logical CPUs")
	assert.Contains(t, stdout, "│ │ [ 8 24] [ 9 25] [10 26] [11 27] [12 28] [13 29] [14 30] [15 31] │ │")
	assert.Empty(t, stderr)
}

func TestDrawsAHybridHost(t *testing.T) {
	stdout, _ := succeed(t, oneCell(t, "", `
		<cpu id='0' socket_id='0' siblings='0-1'/><cpu id='1' socket_id='0' siblings='0-1'/>
		<cpu id='2' socket_id='0' siblings='2'/><cpu id='3' socket_id='0' siblings='3'/>`))
	assert.Contains(t, stdout, `
┌ NUMA cell 0 ───────────────────────────────────────────┐
│ ┌ socket 0: 1 core x 2 threads + 2 cores x 1 thread ─┐ │
│ │ [0 1]                                              │ │
│ │ [2] [3]                                            │ │
│ └────────────────────────────────────────────────────┘ │
└────────────────────────────────────────────────────────┘
`)
}

func TestLargeHostsFitThePage(t *testing.T) {
	for _, perSocket := range []int{1, 7, 80, 160} {
		var cpus strings.Builder
		for id := range 160 {
			fmt.Fprintf(&cpus, "<cpu id='%d' socket_id='%d' siblings='%[1]d'/>", id, id/perSocket)
		}
		stdout, _ := succeed(t, oneCell(t, "", cpus.String()))
		for id := range 160 {
			assert.Equal(t, 1, strings.Count(stdout, fmt.Sprintf("[%3d]", id)))
		}
		for line := range strings.SplitSeq(stdout, "\n") {
			assert.LessOrEqual(t, utf8.RuneCountInString(line), pageWidth, line)
		}
	}
}

func TestWarnsOfCountsFromTheSummary(t *testing.T) {
	stdout, stderr := succeed(t, oneCell(t, "<topology sockets='1' cores='1' threads='2'/>", "<cpu id='0'/><cpu id='1'/>"))
	assert.Contains(t, stdout, "Which of them share a core is unknown")
	assert.Contains(t, stderr, "come from libvirt's summary")
}

func TestPlatforms(t *testing.T) {
	for platform, want := range map[string]struct {
		file string
		cpus int
	}{
		"libvirt":    {x86, 8},
		"proxmox":    {samples + "proxmox-node-status.json", 32},
		"opennebula": {samples + "opennebula-host.xml", 8},
		"kubevirt":   {samples + "kubevirt-node.json", 16},
		"harvester":  {samples + "kubevirt-node.json", 16},
	} {
		stdout, _ := succeed(t, "-platform", platform, want.file, "-json")
		var got struct {
			CPUs int `json:"logical_cpus"`
		}
		require.NoError(t, json.Unmarshal([]byte(stdout), &got))
		assert.Equal(t, want.cpus, got.CPUs, platform)
		stdout, _ = succeed(t, "-platform", platform, want.file)
		assert.Contains(t, stdout, fmt.Sprint(want.cpus, " logical CPUs"), platform)
	}
}

func TestBaseline(t *testing.T) {
	older := file(t, "<capabilities><host><cpu><arch>x86_64</arch><model>Westmere</model><vendor>Intel</vendor></cpu></host></capabilities>")
	stdout, stderr := succeed(t, "-cpu-map", toyMap, x86, older)
	assert.Contains(t, stdout, "aes fpu sse2\n")
	assert.Contains(t, stdout, older+"\n  lacks    avx2 invtsc pdpe1gb rtm vmx\n")
	assert.Empty(t, stderr)

	stdout, stderr = succeed(t, "-json", x86, older)
	assert.Contains(t, stdout, `"features_complete": false`)
	assert.Contains(t, stderr, "add -cpu-map")
}

func TestCheck(t *testing.T) {
	spec := file(t, `{"features": {"vmx": "require"}}`)
	stdout, _ := succeed(t, "-check", spec, x86)
	assert.Equal(t, "ok: every check passed\n", stdout)
	stdout, _ = succeed(t, "-json", "-check", spec, x86)
	assert.JSONEq(t, "[]", stdout)

	stdout, _ = succeed(t, "-cpu-map", toyMap, "-domcaps", fixtures+"domcaps.xml", "-check", spec, x86)
	assert.Contains(t, stdout, "error: features: this host does not offer the required flag vmx")

	stdout, _ = succeed(t, "-json", "-check", spec, x86, fixtures+"arm.xml")
	var findings []struct{ Host, Severity, Code, Field string }
	require.NoError(t, json.Unmarshal([]byte(stdout), &findings))
	assert.Equal(t, []struct{ Host, Severity, Code, Field string }{{fixtures + "arm.xml", "error", "feature_missing", "features"}}, findings)
}

func TestStrictFailsOnlyOnAnError(t *testing.T) {
	for spec, status := range map[string]int{`{"affinity": "99"}`: 2, `{"vcpus": 64}`: 0, `{"vcpus": 1}`: 0} {
		for _, format := range []string{"-json=false", "-json"} {
			want, _ := succeed(t, format, "-check", file(t, spec), x86)
			var stdout, stderr strings.Builder
			assert.Equal(t, status, run([]string{"-strict", format, "-check", file(t, spec), x86}, &stdout, &stderr), spec)
			assert.Equal(t, want, stdout.String())
		}
	}
}

func TestErrors(t *testing.T) {
	for want, args := range map[string][]string{
		"unknown argument -nope":       {"-nope"},
		"missing.xml":                  {"missing.xml"},
		"input: the input is empty":    {file(t, "")},
		"is <domainCapabilities>, not": {fixtures + "domcaps.xml"},
		"virsh domcapabilities":        {"-domcaps", x86, x86},
		"once for each FILE":           {"-domcaps", fixtures + "domcaps.xml", x86, x86},
		"index.xml":                    {"-cpu-map", t.TempDir()},
		"unknown platform":             {"-platform", "xen", x86},
		"Foreman does not describe":    {"-platform", "foreman-libvirt", x86},
		"needs a FILE":                 {"-platform", "proxmox"},
		"for -platform libvirt only":   {"-platform", "proxmox", "-cpu-map", toyMap, x86},
		"different architectures":      {x86, fixtures + "arm.xml"},
		"want a guest's CPU":           {"-check", file(t, "\r\n")},
		"empty or null":                {"-check", file(t, "null\n")},
		"want a list of guests":        {"-place", file(t, `{"vcpus": 1}`)},
		"such as [{":                   {"-place", file(t, "null")},
		`guest "#2": vcpus`:            {"-place", file(t, `[{"vcpus": 1, "memory_bytes": 1024}, {"memory_bytes": 1024}]`)},
		`"memory"`:                     {"-place", file(t, `[{"vcpus": 1, "memory": 1024}]`)},
		`"/vcpus"`:                     {"-place", file(t, `[{"vcpus": 1.5}]`)},
		"lists no NUMA cells":          {"-place", sampleGuests, "-platform", "proxmox", samples + "proxmox-node-status.json"},
		"no online CPU 99":             {"-place", sampleGuests, "-taken", "99"},
		"need -place":                  {"-reserved", "0"},
		"one of -check and -place":     {"-place", sampleGuests, "-check", sampleGuests},
		"limit of 64 MiB":              {"-place", "/dev/zero"},
		"-strict needs -check":         {"-strict"},
		"vcpu":                         {"-check", file(t, `{"vcpu": 1}`)},
		"online":                       {"-check", file(t, `{"vcpus": 1, "online": 2}`)},
	} {
		var stdout, stderr strings.Builder
		assert.Equal(t, 1, run(args, &stdout, &stderr), want)
		assert.Empty(t, stdout.String(), want)
		assert.Contains(t, stderr.String(), want)
	}
}
