package nodeinfo_test

import (
	"fmt"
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
