package nodeinfo_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

// BenchmarkGrowth reports the time for each CPU, which linear growth keeps level.
func BenchmarkGrowth(b *testing.B) {
	for _, size := range []struct{ sockets, cores int }{{2, 10}, {4, 50}, {32, 64}} {
		count := size.sockets * size.cores * 2
		data := []byte(regularHost("", size.sockets, 1, size.cores))
		host := parse(b, data)
		require.Equal(b, count, *host.LogicalCPUs)
		spec := cpu.Spec{VCPUs: &count, Pins: map[int]cpu.Set{}}
		for vcpu := range count {
			spec.Pins[vcpu] = cpu.MustParseSet(fmt.Sprint(vcpu))
		}

		measure := func(name string, work func()) {
			b.Run(fmt.Sprintf("%s/cpus=%d", name, count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					work()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(count), "ns/cpu")
			})
		}
		measure("Parse", func() { _, _ = nodeinfo.Parse(data) })
		measure("Check", func() { host.Check(spec) })
	}
}

// sparse pins each vCPU to an even CPU of a host whose two cells have the even and the odd ones.
func sparse(pins int) (nodeinfo.Info, cpu.Spec) {
	host := nodeinfo.Info{LogicalCPUs: new(2 * pins), Topology: []nodeinfo.Cell{{ID: 0}, {ID: 1}}}
	for id := range 2 * pins {
		host.Topology[id%2].CPUs = append(host.Topology[id%2].CPUs, nodeinfo.CPU{ID: id})
	}
	spec := cpu.Spec{Pins: map[int]cpu.Set{}}
	for vcpu := range pins {
		spec.Pins[vcpu] = cpu.MustParseSet(fmt.Sprint(2 * vcpu))
	}
	return host, spec
}

func BenchmarkSparsePins(b *testing.B) {
	for _, pins := range []int{500, 2000, 8000} {
		host, spec := sparse(pins)
		b.Run(fmt.Sprint(pins), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				host.Check(spec)
			}
		})
	}
}

func TestSparsePinsTakeLittleMemory(t *testing.T) {
	host, spec := sparse(8000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	findings := host.Check(spec)
	runtime.ReadMemStats(&after)
	require.Empty(t, findings)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(50<<20))
}
