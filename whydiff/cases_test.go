package whydiff_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/whydiff"
)

// unexplainable are the false diffs for which the two documents are no evidence.
var unexplainable = map[string]string{
	"vsphere-network-name-versus-id":     "an alias",
	"libvirt-machine-alias-expanded":     "an alias",
	"vsphere-start-is-never-read-back":   "ignore",
	"libvirt-host-model-reads-as-custom": "a rewrite",
	"reset-converges-on-the-default":     "a reset",
	"forget-keeps-the-value":             "a removal",
}

// respellings are the changes that a case wants, although the values are spellings of one.
var respellings = map[string]string{
	"strict-by-default":                 "/a",
	"undeclared-list-never-mixes-items": "/v",
}

func TestThePlanningCasesWithoutTheirRules(t *testing.T) {
	data, err := os.ReadFile("../testdata/cases/plan.json")
	require.NoError(t, err)
	var cases []struct {
		Name, Error              string
		Rules                    json.RawMessage
		Previous, Config, Remote computeattr.Blob
		Want                     []string
	}
	require.NoError(t, json.Unmarshal(data, &cases))
	falseDiffs, kept := 0, 0
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			report, err := whydiff.Explain(whydiff.Input{Config: c.Config, Remote: c.Remote})
			require.NoError(t, err)
			in := computeattr.Input{Previous: c.Previous, Config: c.Config, Remote: c.Remote}
			before, err := computeattr.Rules{}.Plan(in)
			require.NoError(t, err)
			after, err := computeattr.MustRules(report.Rules...).Plan(in)
			require.NoError(t, err)

			if _, known := unexplainable[c.Name]; known {
				assert.Empty(t, report.Rules)
			} else if len(c.Want) == 0 && c.Error == "" && !before.IsEmpty() {
				falseDiffs++
				assert.True(t, after.IsEmpty(), "%v\n%v", report, after)
			}
			for _, want := range c.Want {
				_, path, _ := strings.Cut(want, " ")
				if respellings[c.Name] != path && touches(before, path) {
					kept++
					assert.True(t, touches(after, path), "%s is lost:\n%v", want, report)
				}
			}
		})
	}
	require.NotZero(t, falseDiffs*kept)
	t.Logf("%d false diffs cured, %d real changes kept", falseDiffs, kept)
}

func touches(plan computeattr.Plan, path string) bool {
	return slices.ContainsFunc(plan.Changes(), func(c computeattr.Change) bool {
		return strings.HasPrefix(c.Path+"/", path+"/") || strings.HasPrefix(path+"/", c.Path+"/")
	})
}
