package nodeinfo_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/nodeinfo"
)

func assertFlags(t *testing.T, info nodeinfo.Info, want string, complete bool) {
	t.Helper()
	assert.Equal(t, want, strings.Join(info.Features, " "))
	assert.Equal(t, complete, info.FeaturesComplete, "complete")
}

func TestWithCPUMap(t *testing.T) {
	cpuMap := toyMap(t)
	assertFlags(t, fixture(t, "x86.xml"), "invtsc pdpe1gb vmx", false)
	assertFlags(t, fixture(t, "x86.xml").WithCPUMap(cpuMap), "aes avx2 fpu invtsc pdpe1gb rtm sse2 vmx", true)
	assertFlags(t, fixture(t, "x86.xml").WithCPUMap(nil), "invtsc pdpe1gb vmx", false)
	assertFlags(t, parse(t, document("<model>Haswell-noTSX</model>")).WithCPUMap(cpuMap), "aes avx2 fpu sse2", true)
	assertFlags(t, parse(t, document("<model>Newer</model><feature name='vmx'/>")).WithCPUMap(cpuMap), "vmx", false)
	assertFlags(t, parse(t, document("")).WithCPUMap(cpuMap), "", false)
	assertFlags(t, fixture(t, "arm.xml").WithCPUMap(cpuMap), "asimd crc32 fp", true)
}

func TestWithDomainCapabilities(t *testing.T) {
	host, domcaps, cpuMap := fixture(t, "x86.xml"), read(t, "testdata/domcaps.xml"), toyMap(t)
	info := withDomcaps(t, host, domcaps)
	assertFlags(t, info, "hypervisor pdpe1gb", false)
	assert.Equal(t, []string{"rtm"}, info.AbsentFeatures)
	assert.Equal(t, &nodeinfo.Hypervisor{
		Type: "kvm", Arch: "x86_64", Machine: "pc-i440fx-8.2", MaxVCPUs: new(255), HostModel: "Haswell",
		Modes: map[string]bool{"host-passthrough": true, "maximum": false, "host-model": true, "custom": true},
	}, info.Hypervisor)
	assert.Equal(t, []nodeinfo.Model{
		{Name: "Haswell", Usable: new(false)},
		{Name: "Haswell-noTSX"},
		{Name: "Skylake-Server", Usable: new(false), Blockers: []string{"avx512f", "rtm"}},
		{Name: "Westmere", Usable: new(true)},
		{Name: "qemu64", Usable: new(true)},
	}, info.Models)

	assertFlags(t, info.WithCPUMap(cpuMap), "aes avx2 fpu hypervisor pdpe1gb sse2", true)
	assert.Equal(t, info.WithCPUMap(cpuMap), withDomcaps(t, host.WithCPUMap(toyMap(t)), domcaps), "the order does not matter")

	expanded := strings.Replace(string(domcaps), "name='pdpe1gb'", "name='fpu'", 1)
	assertFlags(t, withDomcaps(t, host, expanded), "fpu hypervisor", true)

	emulated := strings.NewReplacer(">kvm<", ">qemu<", "x86_64", "riscv64").Replace(string(domcaps))
	assertFlags(t, withDomcaps(t, host, emulated).WithCPUMap(cpuMap), "aes avx2 fpu invtsc pdpe1gb rtm sse2 vmx", true)
}

func TestWithDomainCapabilitiesRefuses(t *testing.T) {
	host, domcaps := fixture(t, "x86.xml"), read(t, "testdata/domcaps.xml")
	_, err := host.WithDomainCapabilities(read(t, "testdata/x86.xml"))
	assert.ErrorContains(t, err, `use the output of "virsh domcapabilities"`)
	_, err = host.WithDomainCapabilities([]byte("<domainCapabilities/>"))
	assert.ErrorContains(t, err, "describes no hypervisor")
	_, err = fixture(t, "arm.xml").WithDomainCapabilities(domcaps)
	assert.ErrorContains(t, err, "of another host")
	_, err = withDomcaps(t, host, domcaps).WithDomainCapabilities(domcaps)
	assert.ErrorContains(t, err, "already has domain capabilities")
}

func TestWithExpandedCPU(t *testing.T) {
	host := fixture(t, "x86.xml")
	info, err := host.WithExpandedCPU(read(t, "testdata/expanded.xml"))
	require.NoError(t, err)
	assertFlags(t, info, "avx2 fpu sse2", true)
	assertFlags(t, info.WithCPUMap(toyMap(t)), "avx2 fpu sse2", true)

	_, err = host.WithExpandedCPU([]byte("<cpu><model>Haswell</model><feature policy='require' name='vmx'/></cpu>"))
	assert.ErrorContains(t, err, "not expanded")
}

func TestCPUMapsAreEqualByTheirDefinitions(t *testing.T) {
	load := func() *nodeinfo.CPUMap { return must(nodeinfo.LoadCPUMap(os.DirFS("testdata/cpu_map"))) }
	assert.True(t, load().Equal(load()))
	assert.False(t, load().Equal(&nodeinfo.CPUMap{}))
	assert.False(t, load().Equal(nil))
}

func TestLoadCPUMapRefuses(t *testing.T) {
	withModels := func(models string) fs.FS {
		return fstest.MapFS{
			"index.xml": {Data: []byte("<cpus><arch name='x86'><include filename='m.xml'/></arch></cpus>")},
			"m.xml":     {Data: []byte("<cpus>" + models + "</cpus>")},
		}
	}
	var flags, heirs strings.Builder
	for n := range 1100 {
		fmt.Fprintf(&flags, "<feature name='f%d'/>", n)
		fmt.Fprintf(&heirs, "<model name='m%d'><model name='big'/></model>", n)
	}
	for want, dir := range map[string]fs.FS{
		"no directory":                   nil,
		"open index.xml":                 fstest.MapFS{},
		"no x86 model":                   withModels(""),
		"m.xml: line 1: invalid XML":     withModels("<model>"),
		"it has no name":                 withModels("<model/>"),
		`model "a": it inherits from "a`: withModels("<model name='a'><model name='a'/></model>"),
		"limit of 1048576 flags":         withModels("<model name='big'>" + flags.String() + "</model>" + heirs.String()),
		"open ../m.xml":                  fstest.MapFS{"index.xml": {Data: []byte("<cpus><arch name='x86'><include filename='../m.xml'/></arch></cpus>")}},
	} {
		_, err := nodeinfo.LoadCPUMap(dir)
		assert.ErrorContains(t, err, want)
	}
}

func TestCopiesShareNothing(t *testing.T) {
	build := func() nodeinfo.Info { return withDomcaps(t, fixture(t, "x86.xml"), read(t, "testdata/domcaps.xml")) }
	original := build()
	changed := original.WithCPUMap(nil)
	erase(reflect.ValueOf(&changed).Elem())
	assert.Zero(t, changed)
	assert.Empty(t, cmp.Diff(build(), original))
}

// erase zeroes everything that a caller can reach from v, from the leaves up.
func erase(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			erase(v.Elem())
		}
	case reflect.Slice:
		for n := range v.Len() {
			erase(v.Index(n))
		}
	case reflect.Map:
		v.Clear()
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				erase(value)
			}
		}
	}
	v.SetZero()
}

func TestJSONRoundTrip(t *testing.T) {
	info := withDomcaps(t, fixture(t, "x86.xml"), read(t, "testdata/domcaps.xml"))
	data, err := json.Marshal(info)
	require.NoError(t, err)
	var back nodeinfo.Info
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Empty(t, cmp.Diff(info, back))
}
