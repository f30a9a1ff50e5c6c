package nodeinfo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/nodeinfo"
)

func TestBaseline(t *testing.T) {
	newer := fixture(t, "x86.xml")
	older := parse(t, document("<model>Westmere</model><vendor>Intel</vendor><feature name='vmx'/><feature name='invtsc'/><feature name='mpx'/>"))
	newer.Name = "newer"

	got, err := nodeinfo.Baseline(newer.WithCPUMap(toyMap(t)), older.WithCPUMap(toyMap(t)))
	require.NoError(t, err)
	assert.Equal(t, nodeinfo.Common{
		Arch: "x86_64", Vendor: "Intel", Features: []string{"aes", "fpu", "sse2", "vmx"}, FeaturesComplete: true,
		Unmigratable: []string{"invtsc"},
		Hosts: []nodeinfo.Exclusion{
			{Host: "newer", Missing: []string{"mpx"}},
			{Host: "host 2", Missing: []string{"avx2", "pdpe1gb", "rtm"}},
		},
	}, got)

	got, err = nodeinfo.Baseline(newer.WithCPUMap(toyMap(t)), older)
	require.NoError(t, err)
	assert.Equal(t, []string{"vmx"}, got.Features)
	assert.False(t, got.FeaturesComplete)
	assert.Equal(t, nodeinfo.Exclusion{Host: "host 2", Unverified: []string{"aes", "avx2", "fpu", "pdpe1gb", "rtm", "sse2"}}, got.Hosts[1])
}

func TestBaselineAsksTheMapWhatMigrates(t *testing.T) {
	host := parse(t, document("<feature name='xsaves'/><feature name='invtsc'/>"))
	without, err := nodeinfo.Baseline(host)
	require.NoError(t, err)
	assert.Equal(t, []string{"invtsc", "xsaves"}, without.Unmigratable)
	with, err := nodeinfo.Baseline(host.WithCPUMap(toyMap(t)))
	require.NoError(t, err)
	assert.Equal(t, []string{"xsaves"}, with.Features)
}

func TestBaselineModels(t *testing.T) {
	first := withDomcaps(t, fixture(t, "x86.xml"), read(t, "testdata/domcaps.xml"))
	second := nodeinfo.Info{Models: []nodeinfo.Model{{Name: "qemu64"}, {Name: "Haswell", Usable: new(true)}, {Name: "Westmere", Usable: new(true)}}}
	got, err := nodeinfo.Baseline(first, second)
	require.NoError(t, err)
	assert.Equal(t, []string{"Westmere"}, got.Models)
	assert.Empty(t, got.Arch+got.Vendor, "the second host states neither")
}

func TestBaselineRefuses(t *testing.T) {
	_, err := nodeinfo.Baseline()
	assert.ErrorContains(t, err, "at least one host")
	_, err = nodeinfo.Baseline(fixture(t, "x86.xml"), fixture(t, "arm.xml"))
	assert.ErrorContains(t, err, "different architectures: d41f7a90-3c25-4b8e-b6d1-09e5a7c3f212 is x86_64 and")
	_, err = nodeinfo.Baseline(nodeinfo.Info{}, nodeinfo.Info{Vendor: "Intel"}, nodeinfo.Info{Vendor: "AMD"})
	assert.ErrorContains(t, err, "different CPU vendors: host 2 is Intel and host 3 is AMD")
}
