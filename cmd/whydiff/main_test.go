package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fatih/color"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type result struct {
	status         int
	stdout, stderr string
}

func call(stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	status := run(args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func file(t *testing.T, content string) string {
	name := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func TestTwoDocuments(t *testing.T) {
	config, remote := file(t, `{"cpus":2,"name":"a"}`), `{"cpus":"2","name":"a","id":1}`
	got := call(remote, config, "-", "-json")
	assert.Equal(t, exitDifferent, got.status, got.stderr)
	assert.JSONEq(t, `{"differences":[{"path":"/cpus","cause":"another type","cured":true,"echo_cures":true}],"rules":[{"path":"/cpus","loose":true}]}`, got.stdout)

	var printed struct{ Rules json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &printed))
	assert.Equal(t, result{stdout: "No differences.\n"}, call(remote, "-rules", file(t, string(printed.Rules)), config, "-"))
	assert.JSONEq(t, `{"differences":[],"rules":[]}`, call(`{"data":`+remote+`}`, "-json", "-platform", "proxmox", config, "-").stdout)
	assert.Contains(t, call(remote, "-go", config, "-").stdout, `computeattr.Rule{Path: "/cpus", Loose: true},`)
}

func TestHelp(t *testing.T) {
	got := call("", "--help")
	assert.Zero(t, got.status)
	assert.Contains(t, got.stdout, "terraform show -json tfplan | whydiff -")
}

func TestColourIsForTextOnATerminal(t *testing.T) {
	config, remote := file(t, `{"a":1}`), file(t, `{"a":"1"}`)
	assert.NotContains(t, call("", config, remote).stdout, "\x1b")

	t.Setenv("NO_COLOR", "")
	color.NoColor = false
	t.Cleanup(func() { color.NoColor = true })
	assert.Contains(t, call("", config, remote).stdout, "\x1b[32m~ /a: another type\x1b[0m\n")
	assert.NotContains(t, call("", config, remote, "-json").stdout, "\x1b")
}

func TestAWrongFileSaysWhatToRun(t *testing.T) {
	for content, want := range map[string]string{
		"PK\x03\x04\x14\x00SECRET":                                  "saved plan",
		`{"encrypted_data":"SECRET","encryption_version":"v0"}`:     "saved plan",
		`{"version":4,"serial":1,"lineage":"SECRET"}`:               "state, not a plan",
		`{"format_version":"1.0","values":{"a":"SECRET"}}`:          "state, not a plan",
		`{"format_version":"1.0"}`:                                  "not a plan",
		"{\"@level\":\"info\"}\n{\"@level\":\"SECRET\"}":            "log of plan -json",
		"Terraform will perform SECRET":                             "line 1, column 1",
		`{"format_version":"1.2","resource_changes":[{"a":"SECRET`:  "line 1",
		`{"format_version":"1.2","resource_changes":[{}]}`:          "no list of actions",
		`{"format_version":"1.2","resource_changes":"SECRET"}`:      "not a plan",
		`{"format_version":"1","planned_values":{},"errored":true}`: "ended in an error",
		"": "not a plan",
	} {
		got := call(content, "-")
		assert.Equal(t, result{status: exitTrouble, stderr: got.stderr}, got)
		assert.Contains(t, got.stderr, want)
		assert.Contains(t, got.stderr, "terraform show -json")
		assert.NotContains(t, got.stderr, "SECRET")
	}
}

func TestTrouble(t *testing.T) {
	good := file(t, `{"a":1}`)
	for want, args := range map[string][]string{
		"give two documents":   {},
		"unknown argument":     {"-yaml"},
		"no such file":         {good, good + ".missing"},
		"unknown platform":     {"-platform", "xen", good, good},
		"must be a JSON array": {"-rules", good, good, good},
		"choose one":           {"-go", "-json", good, good},
		"is for a plan":        {"-attribute", "a", good, good},
		"empty or null":        {good, file(t, "null")},
		"as the only file":     {good, "testdata/tofu.json"},
		"state, not a plan":    {good, file(t, `{"serial":1,"lineage":"x"}`)},
		"unsupported plan":     {file(t, `{"format_version":"2.0","planned_values":{}}`)},
		"no resource that":     {"-attribute", "absent", "testdata/tofu.json"},
	} {
		got := call("", args...)
		assert.Equal(t, result{status: exitTrouble, stderr: got.stderr}, got)
		assert.Contains(t, got.stderr, want)
	}
}
