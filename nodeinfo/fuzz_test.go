package nodeinfo_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

// FuzzParsers gives one input to every parser. What any of them accepts must be
// a consistent Info.
func FuzzParsers(f *testing.F) {
	for _, name := range []string{"arm.xml", "x86.xml", "domcaps.xml", "expanded.xml", "cpu_map/x86_models.xml"} {
		f.Add(read(f, "testdata", name))
	}
	f.Add([]byte(document(summary(1, 1, 2), cpus("0", "1"), cpus("2", "3"))))
	f.Add([]byte(document("", cpus("0 0 _ 0 0-1", "1 0 _ 1 1-2", "2"))))
	host := fixture(f, "x86.xml")

	f.Fuzz(func(t *testing.T, data []byte) {
		withMap := func(data []byte) (nodeinfo.Info, error) {
			cpuMap, err := nodeinfo.LoadCPUMap(fstest.MapFS{
				"index.xml": {Data: []byte("<cpus><arch name='x86'><include filename='m.xml'/></arch></cpus>")},
				"m.xml":     {Data: data},
			})
			return host.WithCPUMap(cpuMap), err
		}
		for _, parser := range []func([]byte) (nodeinfo.Info, error){nodeinfo.Parse, host.WithDomainCapabilities, host.WithExpandedCPU, withMap} {
			if info, err := parser(data); err == nil {
				requireConsistent(t, info)
			}
		}
	})
}

func requireConsistent(t *testing.T, info nodeinfo.Info) {
	require.True(t, slices.IsSorted(info.Features))
	if info.Cores != nil {
		require.LessOrEqual(t, *info.TotalCores, *info.LogicalCPUs)
		require.LessOrEqual(t, *info.Sockets, *info.LogicalCPUs)
		require.LessOrEqual(t, *info.LogicalCPUs, *info.TotalCores**info.Threads)
		require.LessOrEqual(t, *info.TotalCores, *info.Sockets**info.Dies**info.Cores)
	}
	_, err := json.Marshal(info)
	require.NoError(t, err)

	common, err := nodeinfo.Baseline(info, info)
	require.NoError(t, err)
	require.ElementsMatch(t, info.Features, slices.Concat(common.Features, common.Unmigratable))

	// A host has its own flags and CPUs.
	spec := cpu.Spec{Model: new("Haswell"), VCPUs: new(4), Features: map[string]cpu.Policy{}}
	for _, flag := range info.Features {
		spec.Features[flag] = cpu.Require
	}
	for _, cell := range info.Topology {
		for _, c := range cell.CPUs {
			spec.Affinity = new(cpu.MustParseSet(fmt.Sprint(c.ID)))
		}
	}
	for _, finding := range info.Check(spec) {
		require.NotContains(t, []nodeinfo.Code{nodeinfo.CodeFeatureMissing, nodeinfo.CodeCPUMissing, nodeinfo.CodeNUMAStraddle}, finding.Code)
	}

	// A guest either does not fit, or gets CPUs that the host has.
	placer, err := nodeinfo.NewPlacer(info, nodeinfo.InUse{})
	for vcpus := 1; err == nil && vcpus <= 4; vcpus++ {
		placement, err := placer.Place(nodeinfo.Request{VCPUs: vcpus, MemoryBytes: gib})
		if err != nil {
			require.ErrorIs(t, err, nodeinfo.ErrDoesNotFit)
			continue
		}
		require.Equal(t, vcpus, placement.HostCPUs().Len())
		for _, finding := range info.Check(placement.CPU) {
			require.NotEqual(t, nodeinfo.SeverityError, finding.Severity, finding)
		}
	}
}
