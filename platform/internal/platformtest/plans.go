package platformtest

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// planCase has the form that testdata/README.md describes.
type planCase struct {
	Name, Platform           string
	Previous, Config, Remote computeattr.Blob
	Want                     []string
	Error, Hidden            string
	Merged                   json.RawMessage
	Effect                   *computeattr.Effect
}

// RunPlanCases runs the cases of testdata/cases/plan.json that name the
// platform against its preset alone. It fails if there are none.
func RunPlanCases(t *testing.T, platform string, preset computeattr.Rules) {
	t.Helper()
	for _, c := range load(t, "cases/plan.json", func(c planCase) bool { return c.Platform == platform }) {
		t.Run(c.Name, func(t *testing.T) { c.run(t, preset) })
	}
}

// RunPlanFile runs a package's own file of such cases against a preset.
func RunPlanFile(t *testing.T, path string, preset computeattr.Rules) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var cases []planCase
	require.NoError(t, json.Unmarshal(data, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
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
	plan, err := rules.Plan(computeattr.Input{Previous: c.Previous, Config: c.Config, Remote: c.Remote})
	if c.Error != "" {
		require.ErrorContains(t, err, c.Error)
		return
	}
	require.NoError(t, err)
	assert.ElementsMatch(t, c.Want, Changes(plan))
	if c.Merged != nil {
		assert.JSONEq(t, string(c.Merged), plan.Merged().String())
	}
	if c.Effect != nil {
		assert.Equal(t, *c.Effect, plan.Effect())
	}
	if c.Hidden != "" {
		assert.NotContains(t, plan.String(), c.Hidden)
	}
	again, err := rules.Plan(computeattr.Input{Previous: c.Config, Config: c.Config, Remote: plan.Merged()})
	require.NoError(t, err)
	assert.Empty(t, Changes(again), "the plan does not converge")
}
