// Bench prints the tables of docs/performance.md: speed beside the usual
// approach or, with -growth, time and memory at 1, 10 and 100 times a size.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"runtime"
	"time"

	"github.com/computekit/computekit/tools/bench/workload"
)

func main() {
	growth := flag.Bool("growth", false, "measure growth instead of speed")
	flag.Parse()
	if *growth {
		printGrowth()
	} else {
		printSpeed()
	}
}

// cost is that of one call.
type cost struct {
	time               time.Duration
	allocations, bytes uint64
}

// measure runs the calls in turn, for several rounds, and keeps each one's best
// round. Taking turns spreads a busy machine's noise over all of them.
func measure(rounds int, calls ...func()) []cost {
	const roundLength = 150 * time.Millisecond
	costs := make([]cost, len(calls))
	for i := range costs {
		costs[i].time = math.MaxInt64
	}
	for range rounds {
		for i, call := range calls {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			count, start := uint64(0), time.Now()
			for ; count == 0 || time.Since(start) < roundLength; count++ {
				call()
			}
			each := time.Since(start) / time.Duration(count)
			runtime.ReadMemStats(&after)
			if each < costs[i].time {
				costs[i] = cost{each, (after.Mallocs - before.Mallocs) / count, (after.TotalAlloc - before.TotalAlloc) / count}
			}
		}
	}
	return costs
}

func printSpeed() {
	fmt.Println("| Input | Baseline | Floor | computekit | Ratio | Over floor | With a preset | Ratio | Allocations | Allocated / input |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, name := range workload.Names {
		input := workload.New(name)
		call := func(c contender) func() {
			return func() {
				if _, _, err := c(input); err != nil {
					log.Fatal(err)
				}
			}
		}
		costs := measure(7, call(baseline), call(floor), call(plain), call(withPreset))
		usual, least, ours, preset := costs[0], costs[1], costs[2], costs[3]
		fmt.Printf("| %s | %s | %s | %s | %.1f | %.1f | %s | %.1f | %d | %.1f |\n", name, usual, least,
			ours, usual.time.Seconds()/ours.time.Seconds(), ours.time.Seconds()/least.time.Seconds(), preset, usual.time.Seconds()/preset.time.Seconds(),
			ours.allocations, float64(ours.bytes)/float64(len(input.Config)+len(input.Remote)))
	}
}

func (c cost) String() string {
	if c.time < time.Millisecond {
		return fmt.Sprintf("%.1f µs", c.time.Seconds()*1e6)
	}
	return fmt.Sprintf("%.1f ms", c.time.Seconds()*1e3)
}
