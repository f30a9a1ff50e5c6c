package platformtest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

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
