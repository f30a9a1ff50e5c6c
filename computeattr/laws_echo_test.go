package computeattr_test

import (
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
)

func FuzzEchoExplainsAnything(f *testing.F)      { law(echoExplainsAnything).fuzz(f) }
func FuzzDriftDestroysNothing(f *testing.F)      { law(driftDestroysNothing).fuzz(f) }
func FuzzAnyHistoryIsSafe(f *testing.F)          { law(anyHistoryIsSafe).fuzz(f) }
func FuzzOutcomeAdoptsNoDifference(f *testing.F) { law(outcomeAdoptsNoDifference).fuzz(f) }

var echoEverywhere = computeattr.Rule{Echo: true}

// settled is the input of a plan that follows an apply of config.
func settled(config, remote computeattr.Blob, last computeattr.Outcome) computeattr.Input {
	return computeattr.Input{Previous: config, Config: config, Remote: remote, Applied: last.Applied, Echo: last.Echo}
}

// echoExplainsAnything takes Remote, however unlike Config, for the server's decision.
func echoExplainsAnything(t testing.TB, c trial, _ computeattr.Plan) bool {
	rules := c.rules.MustExtend(echoEverywhere, computeattr.Rule{ServerDecides: true})
	created, err := rules.Outcome(computeattr.Input{Config: c.Config}, c.Remote)
	if err != nil || c.Config.IsEmpty() || c.Remote.IsEmpty() || c.readsInsideWriteOnly() || c.namesAKeyedPosition() {
		return false
	}
	if len(created.Ignored) > 0 { // an item that the server did not take stays a change
		return false
	}
	for _, last := range []computeattr.Outcome{{Applied: c.Config, Echo: c.Remote}, created} {
		in := settled(c.Config, c.Remote, last)
		plan, err := rules.Plan(in)
		require.NoError(t, err, "%v", c)
		require.Empty(t, summary(plan), "%v\necho %v", c, last.Echo)
		require.Empty(t, plan.Drift(), "%v\necho %v", c, last.Echo)
		projected, err := rules.Refresh(in)
		require.NoError(t, err, "%v", c)
		require.Equal(t, c.Config.String(), projected.String(), "%v\necho %v", c, last.Echo)
	}
	return true
}

func driftDestroysNothing(t testing.TB, c trial, _ computeattr.Plan) bool {
	rules := c.rules.MustExtend(computeattr.Rule{KeepDrift: true}, computeattr.Rule{Path: "/**/c", Effect: computeattr.Refused})
	in := settled(c.Config, c.Remote, computeattr.Outcome{Applied: c.Config})
	plan, err := rules.Plan(in)
	if err != nil || c.Config.IsEmpty() {
		return false
	}
	require.Contains(t, []computeattr.Effect{computeattr.Live, computeattr.PowerCycle}, plan.Effect(), "%v\n%v", c, plan)
	projected, err := rules.Refresh(in)
	require.NoError(t, err, "%v", c)
	require.Equal(t, plan.IsEmpty(), projected.Equal(c.Config), "%v\nprojected %v\n%v", c, projected, plan)
	if plan.IsEmpty() && !c.hasRule(isWriteOnly) {
		require.JSONEq(t, "{}", string(plan.MergePatch()), "%v", c)
	}
	return true
}

// outcomeAdoptsNoDifference applies Config to a server that ignores the request,
// after an apply of Previous that it stored exactly, and any drift since.
func outcomeAdoptsNoDifference(t testing.TB, c trial, _ computeattr.Plan) bool {
	// An alias may explain the result of an edit that it did not hide.
	rules := c.rules.MustExtend(echoEverywhere, computeattr.Rule{Path: "/**", Off: []string{"aliases"}})
	for _, applied := range []computeattr.Blob{c.Previous, c.Config} {
		in := settled(c.Config, c.Remote, computeattr.Outcome{Applied: applied, Echo: applied})
		before, err := rules.Plan(in)
		if err != nil || applied.IsEmpty() || c.namesAKeyedPosition() {
			return false
		}
		outcome, err := rules.Outcome(in, c.Remote)
		require.NoError(t, err, "%v", c)
		after, err := rules.Plan(settled(c.Config, c.Remote, outcome))
		require.NoError(t, err, "%v", c)
		isExcused := after.IsEmpty() && len(after.Drift()) == 0 && !slices.ContainsFunc(before.Changes(), isDoubtful)
		require.True(t, before.IsEmpty() == after.IsEmpty() || isExcused, "%v\napplied %v\n%+v\n%v\n%v", c, applied, outcome, before, after)
	}
	return true
}

// isDoubtful is true for a scalar that may not be the one that the server holds.
func isDoubtful(change computeattr.Change) bool {
	areScalars := change.New.Kind() < computeattr.Array && change.Old.Kind() < computeattr.Array && !change.Sensitive
	_, err := computeattr.Parse([]byte(change.New.Text()))
	isEmbeddedObject := err == nil && strings.HasPrefix(change.New.Text(), "{")
	return change.Op != computeattr.OpRemove && areScalars && !isEmbeddedObject && !evidence.Find(change.New.Text(), change.Old.Text()).IsBeyondDoubt()
}

// pairingRules meet values that they were not made for.
var pairingRules = []computeattr.Rule{
	{Path: "/**", Ranked: true},
	{Path: "/**", OneOf: []string{"a", "c"}},
	{Path: "/**/a", Quantity: "binary", UnitFrom: "c"},
	{Path: "/**/a", ReadFrom: "/**/c"},
	{Path: "/*/*", ReadFrom: "/c/*"},
	{Path: "/**/c", Effect: computeattr.Replace, KeepDrift: true},
}

// anyHistoryIsSafe takes documents that no apply would have left, as damaged state may hold.
func anyHistoryIsSafe(t testing.TB, c trial, _ computeattr.Plan) bool {
	rules, choice := c.rules.MustExtend(echoEverywhere), crc32.ChecksumIEEE([]byte(c.String()))
	for i, rule := range pairingRules {
		if choice>>i&1 == 1 {
			rules = rules.MustExtend(rule)
		}
	}
	documents := []computeattr.Blob{c.Previous, c.Config, c.Remote}
	in := c.Input
	in.Applied, in.Echo = documents[choice>>8%3], documents[choice>>12%3]
	plan, planErr := rules.Plan(in)
	projected, refreshErr := rules.Refresh(in)
	outcome, outcomeErr := rules.Outcome(in, documents[choice>>16%3])
	for _, err := range []error{planErr, refreshErr, outcomeErr} {
		if err != nil {
			require.ErrorAs(t, err, new(*computeattr.Error))
		}
	}
	for _, text := range []string{plan.Merged().String(), string(plan.MergePatch()), projected.String(), outcome.Applied.String(), outcome.Echo.String()} {
		_, err := computeattr.Parse([]byte(text))
		require.NoError(t, err, "%v\nchoice %b\n%s", c, choice, text)
	}
	return planErr == nil
}
