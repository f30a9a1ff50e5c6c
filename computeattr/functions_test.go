package computeattr_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

func TestReadsAsHidesNoEdit(t *testing.T) {
	pinned := func(config, remote computeattr.Value) bool { return strings.HasPrefix(remote.Text(), config.Text()) }
	for _, c := range []struct {
		name, applied string
		effect        computeattr.Effect
		changes       int
	}{
		{"no last apply", ``, computeattr.Live, 0},
		{"unedited", `{"m":"q35"}`, computeattr.Replace, 0},
		{"away from the machine's value", `{"m":"q35-8"}`, computeattr.Replace, 1},
		{"newly set", `{"x":1}`, computeattr.PowerCycle, 1},
		{"newly set, and doubt would destroy", `{"x":1}`, computeattr.Replace, 0},
		{"following a change made by hand", `{"m":"pc"}`, computeattr.Refused, 0},
	} {
		rules := computeattr.MustRules(computeattr.Rule{Path: "/m", ReadsAs: pinned, Effect: c.effect})
		plan, err := rules.Plan(computeattr.Input{Applied: blob(c.applied), Config: blob(`{"m":"q35"}`), Remote: blob(`{"m":"q35-8"}`)})
		require.NoError(t, err)
		assert.Len(t, plan.Changes(), c.changes, c.name)
	}
}

func TestReadsAsHidesNoProvenDrift(t *testing.T) {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/r", ReadsAs: func(_, _ computeattr.Value) bool { return true }})
	for echo, changes := range map[string]int{`{"r":1}`: 1, `{"r":2}`: 0, ``: 0} {
		plan, err := rules.Plan(computeattr.Input{Applied: blob(`{"r":1}`), Echo: blob(echo), Config: blob(`{"r":1}`), Remote: blob(`{"r":3}`)})
		require.NoError(t, err)
		assert.Len(t, plan.Changes(), changes, echo)
	}
}

func TestTransitionSeesThePairedItem(t *testing.T) {
	var seen []string
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/l", KeyedBy: []string{"n"}, Effect: computeattr.Replace},
		computeattr.Rule{Path: "/l/*/gb", EffectOf: func(t computeattr.Transition) computeattr.Effect {
			seen = []string{t.Path, t.Previous.String(), t.Old.String(), t.New.String(), t.Parent().Old.String(), t.Parent().Parent().Path}
			return computeattr.PowerCycle
		}})
	in := computeattr.Input{Previous: blob(`{"l":[{"n":2,"gb":1}]}`), Config: blob(`{"l":[{"n":2,"gb":3}]}`), Remote: blob(`{"l":[{"n":1},{"n":2,"gb":2}]}`)}
	plan, err := rules.Plan(in)
	require.NoError(t, err)
	assert.Equal(t, computeattr.PowerCycle, plan.Effect())
	assert.Equal(t, []string{"/l/0/gb", "1", "2", "3", `{"n":2,"gb":2}`, "/l"}, seen)

	plan, err = rules.MustExtend(computeattr.Rule{Path: "/l", Off: []string{"effect"}}).Plan(in)
	require.NoError(t, err)
	assert.Equal(t, computeattr.Live, plan.Effect())
}

func TestRefusalNamesThePathAndTheWayOut(t *testing.T) {
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/a", Effect: computeattr.Refused, Advice: "change it by hand"},
		computeattr.Rule{Path: "/b", WriteOnly: true, Refuse: func(computeattr.Transition) error { return errors.New("too late") }})
	for config, want := range map[string]string{`{"a":{"x":1}}`: "/a/x: change it by hand", `{"b":1}`: "/b: too late"} {
		plan, err := rules.Plan(computeattr.Input{Config: blob(config), Remote: blob(`{"a":{}}`)})
		require.NoError(t, err)
		assert.EqualError(t, plan.Refusal(), want)
	}
	assert.NoError(t, computeattr.Plan{}.Refusal())
}

func TestRefuseIsAskedAboutAnItemOfSecrets(t *testing.T) {
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/l", Indexed: true, Refuse: func(t computeattr.Transition) error {
			if t.Path != "/l/1" {
				return nil
			}
			return &computeattr.Error{Path: "/l/1/id", Err: errors.New("it is missing")}
		}},
		computeattr.Rule{Path: "/l/*/pod", WriteOnly: true})
	plan, err := rules.Plan(computeattr.Input{Config: blob(`{"l":[{},{"pod":"p"}]}`), Remote: blob(`{"l":[{}]}`)})
	require.NoError(t, err)
	assert.EqualError(t, plan.Refusal(), "/l/1/id: it is missing")
}

func TestPrepareComesFirst(t *testing.T) {
	errWrapped := errors.New("still wrapped")
	rules := computeattr.MustRules(computeattr.Rule{Prepare: func(in computeattr.Input) (computeattr.Input, error) {
		if _, ok := in.Remote.Get("/data"); ok {
			return in, errWrapped
		}
		remote, err := in.Remote.With("/implied", 1)
		in.Remote = remote
		return in, err
	}})
	in := computeattr.Input{Config: blob(`{"implied":1,"a":2}`), Remote: blob(`{"a":1}`)}
	plan, err := rules.Plan(in)
	require.NoError(t, err)
	assert.Equal(t, []string{"replace /a"}, summary(plan))
	assert.Equal(t, `{"a":2,"implied":1}`, plan.Merged().String())
	assert.Equal(t, in, plan.Input())

	in.Remote = blob(`{"data":{}}`)
	_, planErr := rules.Plan(in)
	_, refreshErr := rules.Refresh(in)
	_, outcomeErr := rules.Outcome(computeattr.Input{Config: in.Config}, in.Remote)
	_, beforeErr := rules.Outcome(in, blob(`{"a":2}`))
	for _, err := range []error{planErr, refreshErr, outcomeErr, beforeErr} {
		assert.ErrorIs(t, err, errWrapped)
	}
	_, err = computeattr.NewRules(computeattr.Rule{Path: "/a", Prepare: rules.At("").Prepare})
	assert.ErrorContains(t, err, "whole document")
}

func TestMisspelt(t *testing.T) {
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/memory_mb", Loose: true}, computeattr.Rule{Path: "/stars", WriteOnly: true},
		computeattr.Rule{Path: "/l", KeyedBy: []string{"n"}})
	config := blob(`{"memroy_mb":1,"cpsu":1,"note":1,"stars":1,"net1":1,"unrelated":1,"l":[{"n":2,"Size":1}]}`)
	assert.Equal(t, []computeattr.Misspelling{{Path: "/memroy_mb", Nearest: "memory_mb"}, {Path: "/cpsu", Nearest: "cpus"}, {Path: "/l/0/Size", Nearest: "size"}},
		rules.Misspelt(config, blob(`{"cpus":1,"nets":1,"start":1,"net0":1,"l":[{"n":1},{"n":2,"size":1}]}`)))
}

func TestAtAndPair(t *testing.T) {
	rules := computeattr.MustRules(computeattr.Rule{Sensitive: true}, computeattr.Rule{Path: "/*/l", KeyedBy: []string{"n"}})
	assert.Equal(t, computeattr.Rule{Path: "/o/l", KeyedBy: []string{"n"}, Sensitive: true}, rules.At("/o/l"))

	list := func(text string) computeattr.Value {
		value, _ := blob(`{"l":` + text + `}`).Get("/l")
		return value
	}
	positions, err := rules.Pair("/o/l", list(`[{"n":2},{"n":3},{"n":1}]`), list(`[{"n":1},{"n":2}]`))
	require.NoError(t, err)
	assert.Equal(t, []int{1, -1, 0}, positions)
	_, err = rules.Pair("/o/l", list(`[{"n":1}]`), list(`[{"n":1},{"n":1}]`))
	assert.ErrorContains(t, err, "/o/l/0: two items in the remote document")
}
