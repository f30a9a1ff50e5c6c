package computeattr_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// fate is a value that was sent, and what a server may answer for it.
type fate struct {
	sent              any
	respellings, less []any
}

var fates = []fate{
	{true, []any{true, 1, "1", "on", "YES"}, []any{false, 0, "0", "off", "no"}},
	{false, []any{false, 0, "off"}, []any{true, 1, "on", "Enabled"}},
	{"yes", []any{"yes", true}, []any{"no", false}},
	{16, []any{16, "16", "0x10"}, []any{15, "4", 0, 0.5}},
	{"4G", []any{"4096M", "4g", 4 << 30}, []any{"4095M", "2G", 1 << 30}},
	{"2", []any{2, "2000m"}, []any{"800m", 1}},
	{[]string{"a", "b"}, []any{[]string{"b", "a"}, []string{"A", "x", "B"}}, []any{[]string{"b"}, []string{}}},
}

// FuzzLossStaysInThePlan lets a server respell, sort and add at will, and lose one value or item.
func FuzzLossStaysInThePlan(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		rules := computeattr.MustRules(echoEverywhere, []computeattr.Rule{
			{Path: "/**", Loose: true},
			{Path: "/list", KeyedBy: []string{"name"}},
			{Path: "/list", Indexed: true, Ranked: true},
			{Path: "/list", Atomic: true},
			{Path: "/list/*/name", FoldCase: true},
			{Path: "/list", Effect: computeattr.Replace, KeepDrift: true},
		}[random.IntN(6)])
		config, whole, lossy := answers(t, random)

		for _, answer := range []computeattr.Blob{whole, lossy} {
			outcome, err := rules.Outcome(computeattr.Input{Config: config}, answer)
			require.NoError(t, err)
			plan, err := rules.Plan(settled(config, answer, outcome))
			require.NoError(t, err)
			shown := plan.Changes()
			if rules.At("/list").KeepDrift {
				shown = plan.Drift()
			}
			require.Equal(t, answer.Equal(lossy), len(shown) > 0, "%v\nsent %v\ngot  %v\n%v", rules.All(), config, answer, plan)
			require.False(t, slices.ContainsFunc(plan.Drift(), func(c computeattr.Change) bool { return c.Verdict == computeattr.Unexplained }),
				"%v\nsent %v\ngot  %v\n%v", rules.All(), config, answer, plan.Drift())
		}
	})
}

// answers returns a configuration, an answer that holds all of it, and one that does not.
func answers(t *testing.T, random *rand.Rand) (config, whole, lossy computeattr.Blob) {
	count := 1 + random.IntN(4)
	loser, losesItem := random.IntN(count), random.IntN(4) == 0
	var sent, kept, lost []map[string]any
	for i := range count {
		name, fate := "item"+strconv.Itoa(i), fates[random.IntN(len(fates))]
		item := func(value any) map[string]any {
			return map[string]any{"name": name, "value": value, "id": "id-" + name}
		}
		sent = append(sent, map[string]any{"name": name, "value": fate.sent})
		at := random.IntN(len(kept) + 1)
		kept = slices.Insert(kept, at, item(fate.respellings[random.IntN(len(fate.respellings))]))
		switch at = min(at, len(lost)); {
		case i != loser:
			lost = slices.Insert(lost, at, item(fate.respellings[random.IntN(len(fate.respellings))]))
		case !losesItem:
			lost = slices.Insert(lost, at, item(fate.less[random.IntN(len(fate.less))]))
		}
	}
	document := func(items []map[string]any) computeattr.Blob {
		doc, err := computeattr.From(map[string]any{"list": items})
		require.NoError(t, err)
		return doc
	}
	return document(sent), document(kept), document(lost)
}
