package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/tools/bench/workload"
)

func BenchmarkPlan(b *testing.B) {
	for _, name := range workload.Names {
		input := workload.New(name)
		for _, c := range []struct {
			name string
			run  contender
		}{{"baseline", baseline}, {"floor", floor}, {"computekit", plain}, {"preset", withPreset}} {
			b.Run(name+"/"+c.name, func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(int64(len(input.Config) + len(input.Remote)))
				for b.Loop() {
					if _, _, err := c.run(input); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, s := range scenarios {
		for _, n := range []int{s.size, 10 * s.size} {
			b.Run(fmt.Sprint(s.name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				call := s.life(n)
				for b.Loop() {
					require.NoError(b, call())
				}
			})
		}
	}
}

// TestContendersAreRight keeps the benchmark from timing a wrong answer.
func TestContendersAreRight(t *testing.T) {
	for name, baselineIsRight := range map[string]bool{"typical": true, "nochange": true, "100KB": true, "typical-vol": false, "keyed-1k": false} {
		input := workload.New(name)
		changes, merged, err := plain(input)
		require.NoError(t, err)
		assert.Equal(t, input.Changes, changes, name)
		changes, _, err = withPreset(input)
		require.NoError(t, err)
		assert.Equal(t, input.Changes, changes, name)

		changes, usual, err := baseline(input)
		require.NoError(t, err)
		assert.Equal(t, baselineIsRight, changes == input.Changes, name)
		if baselineIsRight {
			assert.JSONEq(t, usual, merged, name)
		}
	}
}

func TestEachScenarioRuns(t *testing.T) {
	for _, s := range scenarios {
		assert.NoError(t, s.life(s.size)(), s.name)
	}
}

func TestTypicalAllocations(t *testing.T) {
	input := workload.New("typical")
	assert.LessOrEqual(t, testing.AllocsPerRun(50, func() { _, _, _ = plain(input) }), 60.0)
}
