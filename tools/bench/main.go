// Bench prints the tables of docs/performance.md: speed beside the usual
// approach or, with -growth, time and memory at 1, 10 and 100 times a size.
package main

import (
	"flag"
	"fmt"
	"log"
	"testing"

	"github.com/computekit/computekit/tools/bench/workload"
)

func main() {
	growth := flag.Bool("growth", false, "measure growth instead of speed")
	flag.Parse()
	testing.Init()
	if err := flag.Set("test.benchtime", "150ms"); err != nil {
		log.Fatal(err)
	}
	if *growth {
		printGrowth()
	} else {
		printSpeed()
	}
}

// cost is that of one call.
type cost struct{ testing.BenchmarkResult }

// measure runs the calls in turn, for several rounds, and keeps each one's best
// round. Taking turns spreads a busy machine's noise over all of them.
func measure(rounds int, calls ...func() error) []cost {
	costs := make([]cost, len(calls))
	for round := range rounds {
		for i, call := range calls {
			result := testing.Benchmark(func(b *testing.B) {
				for b.Loop() {
					if err := call(); err != nil {
						log.Fatal(err)
					}
				}
			})
			if round == 0 || result.NsPerOp() < costs[i].NsPerOp() {
				costs[i] = cost{result}
			}
		}
	}
	return costs
}

func (c cost) over(other cost) float64 { return float64(c.NsPerOp()) / float64(other.NsPerOp()) }

func printSpeed() {
	fmt.Println("| Input | Baseline | Floor | computekit | Ratio | Over floor | With a preset | Ratio | Allocations | Allocated / input |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, name := range workload.Names {
		input := workload.New(name)
		call := func(c contender) func() error {
			return func() error {
				_, _, err := c(input)
				return err
			}
		}
		costs := measure(7, call(baseline), call(floor), call(plain), call(withPreset))
		usual, least, ours, preset := costs[0], costs[1], costs[2], costs[3]
		fmt.Printf("| %s | %s | %s | %s | %.1f | %.1f | %s | %.1f | %d | %.1f |\n",
			name, usual, least, ours, usual.over(ours), ours.over(least), preset, usual.over(preset),
			ours.AllocsPerOp(), float64(ours.AllocedBytesPerOp())/float64(len(input.Config)+len(input.Remote)))
	}
}

func (c cost) String() string {
	if c.NsPerOp() < 1e6 {
		return fmt.Sprintf("%.1f µs", float64(c.NsPerOp())/1e3)
	}
	return fmt.Sprintf("%.1f ms", float64(c.NsPerOp())/1e6)
}
