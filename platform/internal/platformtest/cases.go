package platformtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
)

// testCase is a planning or a request case, in the form that testdata/README.md describes.
type testCase struct {
	Name, Why, Platform, Hidden string
	Previous                    *computeattr.Blob
	Applied, Echo, Config       computeattr.Blob
	Remote                      json.RawMessage

	Want, Drift   []string
	Error         string
	Merged        json.RawMessage
	MergedMatches string `json:"merged_matches"`
	Unclear       bool
	Effect        *computeattr.Effect

	Sends, Never, Refuses string
	SendsOrRefuses        string `json:"sends_or_refuses"`
}

// RunPlanCases runs the planning cases of testdata/cases that name the platform against its preset alone.
func RunPlanCases(t *testing.T, name string, preset computeattr.Rules) {
	run(t, casesOf(t, name, "plan", "echo", "safety", "losses", "items", "servers"), preset, checkPlan)
}

// RunPlanFile runs a package's own file of such cases.
func RunPlanFile(t *testing.T, path string, preset computeattr.Rules) {
	run(t, casesIn(t, path), preset, checkPlan)
}

// RunRequestCases runs the request cases of testdata/cases that name the platform.
func RunRequestCases(t *testing.T, name string, preset computeattr.Rules, request Request) {
	run(t, casesOf(t, name, "requests", "server-requests"), preset, request.check)
}

// RunRequestFile runs a package's own file of such cases.
func RunRequestFile(t *testing.T, path string, preset computeattr.Rules, request Request) {
	run(t, casesIn(t, path), preset, request.check)
}

func casesOf(t *testing.T, name string, files ...string) []testCase {
	return load(t, func(c testCase) bool { return c.Platform == name }, "cases", files...)
}

// casesIn takes a misspelt key as an error.
func casesIn(t *testing.T, path string) (cases []testCase) {
	decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(path))))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&cases))
	require.NotEmpty(t, cases)
	return cases
}

func run(t *testing.T, cases []testCase, rules computeattr.Rules, check func(*testing.T, testCase, computeattr.Rules)) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { check(t, c, rules) })
	}
}

func (c testCase) input() computeattr.Input {
	in := computeattr.Input{Previous: *cmp.Or(c.Previous, &c.Applied), Applied: c.Applied, Echo: c.Echo, Config: c.Config}
	if in.Applied.IsEmpty() && !in.Echo.IsEmpty() {
		in.Applied = in.Previous
	}
	parse := computeattr.Parse
	if bytes.HasPrefix(c.Remote, []byte(`"`)) {
		parse = must(platform.Named(c.Platform)).Parse
	}
	in.Remote = must(parse(unquoted(c.Remote)))
	return in
}

// Changes returns a plan's changes as "op path".
func Changes(plan computeattr.Plan) []string {
	var changes []string
	for _, change := range plan.Changes() {
		changes = append(changes, string(change.Op)+" "+change.Path)
	}
	return changes
}

func checkPlan(t *testing.T, c testCase, rules computeattr.Rules) {
	plan, err := rules.Plan(c.input())
	if c.Unclear {
		require.Error(t, cmp.Or(err, plan.Refusal()))
		return
	}
	if c.Error != "" {
		require.ErrorContains(t, err, c.Error)
		return
	}
	require.NoError(t, err)
	assert.ElementsMatch(t, c.Want, Changes(plan))
	if c.Merged != nil {
		assert.JSONEq(t, string(c.Merged), plan.Merged().String())
	}
	assert.Regexp(t, c.MergedMatches, plan.Merged().String())
	if c.Effect != nil {
		assert.Equal(t, *c.Effect, plan.Effect())
	}
	if c.Hidden != "" {
		assert.NotContains(t, plan.String(), c.Hidden)
	}
	if c.Drift != nil {
		var drift []string
		for _, change := range plan.Drift() {
			drift = append(drift, change.Path)
		}
		assert.ElementsMatch(t, c.Drift, drift)
	}
	next := computeattr.Input{Previous: c.Config, Config: c.Config, Echo: c.Echo, Remote: plan.Merged()}
	if !c.Applied.IsEmpty() {
		next.Applied = c.Config
	}
	assert.Empty(t, withoutDeferred(mustPlan(t, rules, next), plan), "the plan does not converge")
}

// withoutDeferred returns a plan's changes, but for drift that could not be
// undone together with the changes of the plan before it.
func withoutDeferred(plan, before computeattr.Plan) []computeattr.Change {
	return slices.DeleteFunc(plan.Changes(), func(change computeattr.Change) bool {
		return !before.IsEmpty() && slices.ContainsFunc(before.Drift(), func(kept computeattr.Change) bool { return kept.Path == change.Path })
	})
}

func (r Request) check(t *testing.T, c testCase, rules computeattr.Rules) {
	require.NotEmpty(t, c.Sends+c.Never+c.Refuses+c.Hidden+c.SendsOrRefuses, "the case expects nothing")
	var sent string
	plan, err := rules.Plan(c.input())
	if err == nil {
		sent, err = r.text(plan)
	}
	if c.Sends != "" {
		assert.Regexp(t, c.Sends, sent, "the error is %v", err)
		if c.Refuses == "" {
			assert.NoError(t, err)
		}
	}
	if c.SendsOrRefuses != "" && err == nil {
		assert.Regexp(t, c.SendsOrRefuses, sent)
	}
	if c.Never != "" {
		assert.NotRegexp(t, c.Never, sent)
	}
	if c.Refuses != "" && assert.Error(t, err, "it sends %s", sent) {
		assert.Regexp(t, c.Refuses, err.Error())
	}
	if c.Hidden != "" {
		assert.NotContains(t, fmt.Sprint(plan, JSON(t, plan.Changes()), err), c.Hidden)
	}
}
