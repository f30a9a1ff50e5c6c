package cpu_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
)

func TestParseSet(t *testing.T) {
	for list, want := range map[string]string{
		"0-7,^3": "0-2,4-7", "^3,0-7": "0-7", "3,1,2": "1-3", "0,1": "0-1", "1-1": "1", "01": "1", " 1 , 2 - 4 ": "1-4",
		"1,": "1", "1, \r\n": "1", "16383": "16383", "0-16383,^64": "0-63,65-16383", "0-3,^2,2": "0-3",
	} {
		set, err := cpu.ParseSet(list)
		require.NoError(t, err, list)
		assert.Equal(t, want, set.String())
	}
	for list, want := range map[string]string{
		"": "empty", "0-7,^2-3": "^ takes one number", "5-2": "backwards", "1,,2": "must be N", "0-7:2": "must be N",
		"1--2": "must be N", "-1": "must be N", "+1": "must be N", "1 2": "must be N", "1;2": "must be N", "0-3,^ 1": "must be N", ",": "must be N",
		"^1": "no CPU is left", "1,^1": "no CPU is left",
		"16384": "limit of 16383", "0-2000000000": "limit of 16383", "0-99999999999999999999": "limit of 16383",
	} {
		_, err := cpu.ParseSet(list)
		assert.ErrorContains(t, err, want, list)
	}
	assert.Panics(t, func() { cpu.MustParseSet("x") })
}

func TestNewSetBounds(t *testing.T) {
	for _, n := range []int{-1, 16384} {
		_, err := cpu.NewSet(0, n)
		assert.ErrorContains(t, err, "limit of 16383")
	}
}

func TestSetText(t *testing.T) {
	set := cpu.MustParseSet("1")
	require.Error(t, set.UnmarshalText([]byte("2-1")))
	assert.Equal(t, "1", set.String())
	require.NoError(t, set.UnmarshalText(nil))
	assert.Equal(t, cpu.Set{}, set)
}

func TestSetsAgreeWithAPlainModel(t *testing.T) {
	const size = 300
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (cpu.Set, [size]bool) {
		var model [size]bool
		var items []string
		for i := range 6 {
			first := random.IntN(size)
			last := min(first+random.IntN(1<<random.IntN(8)), size-1)
			if i%3 == 1 {
				items, model[first] = append(items, fmt.Sprint("^", first)), false
				continue
			}
			items = append(items, fmt.Sprint(first, "-", last))
			for n := first; n <= last; n++ {
				model[n] = true
			}
		}
		return cpu.MustParseSet(strings.Join(items, ",")), model
	}
	check := func(set cpu.Set, has func(int) bool) {
		var want, contained []int
		for n := range size {
			if has(n) {
				want = append(want, n)
			}
			if set.Contains(n) {
				contained = append(contained, n)
			}
		}
		require.Equal(t, want, slices.Collect(set.All()))
		require.Equal(t, want, contained)
		require.Equal(t, len(want), set.Len())
		rebuilt, err := cpu.NewSet(want...)
		require.NoError(t, err)
		require.True(t, rebuilt.Equal(set))
	}
	for range 300 {
		a, inA := draw()
		b, inB := draw()
		check(a, func(n int) bool { return inA[n] })
		check(a.Union(b), func(n int) bool { return inA[n] || inB[n] })
		check(a.Intersect(b), func(n int) bool { return inA[n] && inB[n] })
		check(a.Difference(b), func(n int) bool { return inA[n] && !inB[n] })
	}
}

func BenchmarkParseSet(b *testing.B) {
	for _, items := range []int{1, 1000, 100000} {
		list := strings.Repeat("0-16383,", items)
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			for b.Loop() {
				cpu.MustParseSet(list)
			}
		})
	}
}
