package whydifftest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/whydiff/whydifftest"
)

type recorder struct {
	testing.TB
	failures string
}

func (r *recorder) Helper()                           {}
func (r *recorder) Error(args ...any)                 { r.failures += fmt.Sprintln(args...) }
func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func failures(t *testing.T, pairs whydifftest.Pairs, rules string, files map[string]string) string {
	pairs.Dir = t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(pairs.Dir, name), []byte(content), 0o600))
	}
	var err error
	pairs.Rules, err = computeattr.ParseRules([]byte(rules))
	require.NoError(t, err)
	var r recorder
	pairs.Check(&r)
	return r.failures
}

func pair(sent, read string) map[string]string {
	return map[string]string{"vm.sent.json": sent, "vm.read.json": read}
}

func TestSoundRulesPass(t *testing.T) {
	assert.Empty(t, failures(t, whydifftest.Pairs{}, `[
		{"path": "/**", "loose": true}, {"path": "/start", "ignore": true},
		{"path": "/users/*/password", "write_only": true}, {"path": "/net", "embedded": "properties"},
		{"path": "/size", "quantity": "binary", "round_up": 1024}]`, pair(
		`{"cpus":2,"on":true,"start":true,"users":[{"password":"x"}],"net":"a=1,b=x","size":5000}`,
		`{"cpus":"2","on":1,"users":[{"password":"***"}],"net":"b=x,a=1,c=1","size":5120}`)))
}

func TestADirtyPairFailsWithItsExplanation(t *testing.T) {
	got := failures(t, whydifftest.Pairs{}, ``, pair(`{"cpus":2}`, `{"cpus":"2"}`))
	assert.Contains(t, got, "vm.sent.json: the plan is dirty")
	assert.Contains(t, got, `computeattr.Rule{Path: "/cpus", Loose: true},`)
}

func TestARuleThatHidesAChangeFails(t *testing.T) {
	files := pair(
		`{"cpus":2,"name":"SECRET","on":true,"size":"1G","net":"a=1,b=x","doc":"{\"k\":[1]}"}`,
		`{"cpus":"2","name":"SECRET","on":true,"size":"1G","net":"a=1,b=x","doc":"{\"k\":[1]}"}`)
	const sound = `{"path":"/cpus","loose":true},{"path":"/net","embedded":"properties"},{"path":"/doc","embedded":"json"}`
	require.Empty(t, failures(t, whydifftest.Pairs{}, "["+sound+"]", files))
	for path, rule := range map[string]string{
		"/cpus":    `{"path":"/cpus","ignore":true,"loose":false}`,
		"/name":    `{"path":"/name","write_only":true,"sensitive":true}`,
		"/on":      `{"path":"/on","aliases":{"false":"true"},"loose":true}`,
		"/net/b":   `{"path":"/net/b","ignore":true}`,
		"/doc/k/0": `{"path":"/doc/k","ignore":true}`,
	} {
		rules := "[" + sound + "," + rule + "]"
		got := failures(t, whydifftest.Pairs{}, rules, files)
		assert.Contains(t, got, "would go unnoticed at "+path+", although")
		assert.NotContains(t, got, "SECRET")
		assert.Empty(t, failures(t, whydifftest.Pairs{Unwatched: []string{"/cpus", "/n*", "/on", "/doc"}}, rules, files))
	}
}

func TestAFolderThatTestsNothingFails(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"has no pair":         {"vm.json": "{}"},
		"vm.read.json: no su": {"vm.sent.json": `{"a":1}`},
		"vm.sent.json: no su": {"vm.read.json": `{"a":1}`},
		"sets nothing":        pair(`null`, `{"a":1}`),
		"line 1":              pair(`{"a":1}`, `{`),
	} {
		assert.Contains(t, failures(t, whydifftest.Pairs{}, ``, files), want)
	}
}
