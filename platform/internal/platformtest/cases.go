package platformtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
)

// inputs are what every case starts from.
type inputs struct {
	Name, Why, Platform   string
	Previous              *computeattr.Blob
	Applied, Echo, Config computeattr.Blob
	// Remote is a document, or a string that holds one in the platform's own syntax.
	Remote json.RawMessage
}

func (c inputs) input(t *testing.T) computeattr.Input {
	t.Helper()
	in := computeattr.Input{Previous: *cmp.Or(c.Previous, &c.Applied), Applied: c.Applied, Echo: c.Echo, Config: c.Config}
	if in.Applied.IsEmpty() && !in.Echo.IsEmpty() {
		in.Applied = in.Previous
	}
	parse, text := computeattr.Parse, string(c.Remote)
	if strings.HasPrefix(text, `"`) {
		named, err := platform.Named(c.Platform)
		require.NoError(t, cmp.Or(err, json.Unmarshal(c.Remote, &text)))
		parse = named.Parse
	}
	var err error
	in.Remote, err = parse([]byte(text))
	require.NoError(t, err)
	return in
}

// planCase has the form that testdata/README.md describes.
type planCase struct {
	inputs
	Want, Drift   []string
	Error, Hidden string
	Merged        json.RawMessage
	MergedMatches string `json:"merged_matches"`
	Unclear       bool
	Effect        *computeattr.Effect
}

// RunPlanCases runs the planning cases of testdata/cases that name the platform
// against its preset alone. It fails if there are none.
func RunPlanCases(t *testing.T, name string, preset computeattr.Rules) {
	t.Helper()
	files := []string{"cases/plan.json", "cases/echo.json", "cases/safety.json", "cases/losses.json", "cases/items.json", "cases/servers.json"}
	for _, c := range load(t, func(c planCase) bool { return c.Platform == name }, files...) {
		t.Run(c.Name, func(t *testing.T) { c.run(t, preset) })
	}
}

// RunPlanFile runs a package's own file of such cases against a preset.
func RunPlanFile(t *testing.T, path string, preset computeattr.Rules) {
	t.Helper()
	for _, c := range loadOwn[planCase](t, path) {
		t.Run(c.Name, func(t *testing.T) { c.run(t, preset) })
	}
}

// Changes returns a plan's changes as "op path".
func Changes(plan computeattr.Plan) []string {
	var changes []string
	for _, change := range plan.Changes() {
		changes = append(changes, string(change.Op)+" "+change.Path)
	}
	return changes
}

func (c planCase) run(t *testing.T, rules computeattr.Rules) {
	plan, err := rules.Plan(c.input(t))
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

// requestCase has the form that testdata/README.md describes.
type requestCase struct {
	inputs
	Sends, Never, Refuses, Hidden string
	SendsOrRefuses                string `json:"sends_or_refuses"`
}

// RunRequestCases runs the request cases of testdata/cases that name the
// platform. It fails if there are none.
func RunRequestCases(t *testing.T, name string, preset computeattr.Rules, request Request) {
	t.Helper()
	files := []string{"cases/requests.json", "cases/server-requests.json"}
	for _, c := range load(t, func(c requestCase) bool { return c.Platform == name }, files...) {
		t.Run(c.Name, func(t *testing.T) { c.run(t, preset, request) })
	}
}

// RunRequestFile runs a package's own file of such cases.
func RunRequestFile(t *testing.T, path string, preset computeattr.Rules, request Request) {
	t.Helper()
	for _, c := range loadOwn[requestCase](t, path) {
		t.Run(c.Name, func(t *testing.T) { c.run(t, preset, request) })
	}
}

func (c requestCase) run(t *testing.T, rules computeattr.Rules, request Request) {
	require.NotEmpty(t, c.Sends+c.Never+c.Refuses+c.Hidden+c.SendsOrRefuses, "the case expects nothing")
	var sent string
	plan, err := rules.Plan(c.input(t))
	if err == nil {
		sent, err = request.text(plan)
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
