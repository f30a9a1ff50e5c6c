package computeattr_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

func memory() (allocated, live float64) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.TotalAlloc), float64(stats.HeapAlloc)
}

// assertLinear counts bytes, which unlike time do not depend on the machine's load.
func assertLinear(t *testing.T, work func(n int)) {
	t.Helper()
	start, _ := memory()
	work(300)
	small, _ := memory()
	work(3000)
	large, _ := memory()
	assert.Less(t, (large-small)/(small-start), 15.0)
}

func TestRulesGrowLinearly(t *testing.T) {
	assertLinear(t, func(n int) {
		var rules []computeattr.Rule
		config := computeattr.Blob{}.Edit()
		for i := range n {
			rules = append(rules, computeattr.Rule{Path: fmt.Sprint("/**/a", i), Sensitive: true}, computeattr.Rule{Path: "/**", Loose: true})
			config.Set(fmt.Sprintf("/a%d/a%d", i, n-i), i)
		}
		document, err := config.Blob()
		require.NoError(t, err)
		plan, err := computeattr.MustRules(rules...).Plan(computeattr.Input{Config: document})
		require.NoError(t, err)
		require.Len(t, plan.Changes(), n)
	})
}

func TestSharedRulesStaySmall(t *testing.T) {
	var list []computeattr.Rule
	for i := range 20 { // each subset of these keys on a path is a state of its own
		list = append(list, computeattr.Rule{Path: fmt.Sprintf("/**/a%d/**/x", i), Loose: true})
	}
	rules := computeattr.MustRules(list...)
	_, before := memory()
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var text strings.Builder
		for _, i := range random.Perm(20) {
			fmt.Fprintf(&text, `{"a%d":`, i)
		}
		nested := func(leaf string) computeattr.Blob { return blob(text.String() + leaf + strings.Repeat("}", 20)) }
		plan, err := rules.Plan(computeattr.Input{Config: nested(`{"x":1}`), Remote: nested(`{"x":"1"}`)})
		require.NoError(t, err)
		require.True(t, plan.IsEmpty())
	}
	_, after := memory()
	assert.Less(t, after-before, 5e6)
	runtime.KeepAlive(rules)
}

func TestRulesPastALimit(t *testing.T) {
	_, err := computeattr.NewRules(slices.Repeat([]computeattr.Rule{{Path: "/a", Loose: true}}, 50_001)...)
	assert.ErrorContains(t, err, "limit of 50000")
	_, err = computeattr.ParseRules([]byte("[" + strings.Repeat("0,", 50_000) + "0]"))
	assert.ErrorContains(t, err, "limit of 50000")
	_, err = computeattr.NewRules(computeattr.Rule{Path: strings.Repeat("/a", 9000), Loose: true})
	assert.ErrorContains(t, err, "limit of 16 KiB")
	assert.Less(t, len(err.Error()), 300)
}

func TestEditor(t *testing.T) {
	original := blob(`{"\u0061":1.0,"l":[1,2,3],"n":null,"gone":1}`)
	e := original.Edit()
	e.Set("/l/-", 4)
	e.Remove("/l/0")
	e.Set("/l/0", "two")
	e.Set("/n/x/y", true)
	e.Remove("/gone")
	e.Remove("/a/never/there")
	e.Set("/gone", 2)
	list, _ := e.Get("/l")
	assert.Equal(t, `["two",3,4]`, list.String())
	edited, err := e.Blob()
	require.NoError(t, err)
	assert.Equal(t, `{"\u0061":1.0,"l":["two",3,4],"n":{"x":{"y":true}},"gone":2}`, edited.String())
	assert.Equal(t, `{"\u0061":1.0,"l":[1,2,3],"n":null,"gone":1}`, original.String())

	e.Set("/a/b", 1)
	e.Set("/l/9", 1)
	_, err = e.Blob()
	assert.EqualError(t, err, "/a/b: the parent of b is a JSON number, not an object")

	assertLinear(t, func(n int) {
		var e computeattr.Editor
		for i := range n {
			e.Set(fmt.Sprint("/o/k", i), i)
			e.Remove(fmt.Sprint("/o/k", i/2))
		}
		_, err := e.Blob()
		require.NoError(t, err)
	})
}
