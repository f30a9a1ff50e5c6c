package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/whydiff"
)

const copied = "a value that the plan copied by position, unless you set it"

// The file is OpenTofu 1.11.5's plan for an SDKv2 resource that sorts its disks,
// and for the resource that the errors in errors-terraform.txt had tainted.
func TestARealPlanWithSwappedAndTaintedResources(t *testing.T) {
	all := reports(t, "", "testdata/tainted-and-swapped.json")
	require.Len(t, all, 3)
	assert.Equal(t, map[string]whydiff.Cause{"/disk": "order", "/mac": "case"}, causes(all["acme_vm.static"]))
	assert.Equal(t, map[string]whydiff.Cause{
		"/disk":           "order",
		"/disk/0/disk_id": copied, "/disk/0/path": copied, "/disk/0/uuid": copied,
		"/disk/1/disk_id": copied, "/disk/1/path": copied, "/disk/1/uuid": copied,
	}, causes(all["acme_vm.dynamic"]))
	merged := []computeattr.Rule{{Path: "/disk", KeyedBy: []string{"interface"}}, {Path: "/mac", FoldCase: true}}
	assert.Equal(t, merged, all["acme_vm.static"].Rules)
	assert.Equal(t, merged, all["acme_vm.dynamic"].Rules)

	tainted := all[`acme_domain.web["a, b"]`]
	assert.True(t, tainted.Tainted)
	assert.Equal(t, whydiff.Cause("a smaller amount, so a real change"), causes(tainted)["/cpus"])
	assert.Equal(t, whydiff.Cause("an alias, unless it is your edit"), causes(tainted)["/machine"])

	text := call("", "testdata/tainted-and-swapped.json").stdout
	assert.Equal(t, 1, strings.Count(text, `"keyed_by":["interface"]`))
	assert.Contains(t, text, "is tainted")
	assert.NotContains(t, text, "sample-secret")
}

func TestATaintedResourceWithNoDifference(t *testing.T) {
	got := call(`{"format_version":"1.2","resource_changes":[{"address":"x.y","action_reason":"replace_because_tainted",
		"change":{"actions":["delete","create"],"before":{"a":1},"after":{"a":1}}}]}`, "-")
	assert.Equal(t, exitDifferent, got.status)
	assert.Contains(t, got.stdout, "x.y is tainted")
}

func TestAKeyIsAMemberThatTheUserWrote(t *testing.T) {
	const (
		constant = `{"constant_value":"c"}`
		variable = `{"references":["var.v"]}`
	)
	for name, c := range map[string]struct{ before, after, written, key, loss string }{
		"an added item, and a computed uuid": {
			before: `{"net":"a","uuid":"u1"},{"net":"b","uuid":"u2"}`, after: `{"net":"a","uuid":"u1"}`, written: `{"net":` + constant + `}`, key: "net"},
		"the same with no configuration": {before: `{"net":"a","uuid":"u1"},{"net":"b","uuid":"u2"}`, after: `{"net":"a","uuid":"u1"}`},
		"a variable may be null": {
			before: `{"size":1,"mac":"m1"},{"size":2,"mac":"m2"}`, after: `{"size":1,"mac":"m1"}`, written: `{"size":` + constant + `,"mac":` + variable + `}`},
		"an item added in front": {before: `{"name":"init","uuid":"u1"},{"name":"a","uuid":"u2"}`, after: `{"name":"a","uuid":"u1"}`, key: "name"},
		"a swap beside a computed name": {
			before: `{"name":"n0","net":"b"},{"name":"n1","net":"a"}`, after: `{"name":"n0","net":"a"},{"name":"n1","net":"b"}`,
			written: `{"net":` + constant + `},{"net":` + variable + `}`, key: "net"},
		"a default is not written": {
			before: `{"dev":"x","size":2},{"dev":"d","size":1}`, after: `{"dev":"d","size":1},{"dev":"x","size":2}`,
			written: `{"size":` + constant + `},{"size":` + constant + `,"dev":` + constant + `}`},
		"sizes that changed places": {
			before: `{"name":"a","size":2},{"name":"b","size":1}`, after: `{"name":"a","size":1},{"name":"b","size":2}`, loss: "/l/1/size"},
		"a swap that leaves a size behind": {
			before: `{"name":"b","size":1},{"name":"a","size":2}`, after: `{"name":"a","size":1},{"name":"b","size":2}`, key: "name", loss: "/l/1/size"},
	} {
		expressions := ""
		if c.written != "" {
			expressions = `"l":[` + c.written + `]`
		}
		r := reports(t, fmt.Sprintf(`{"format_version":"1.2","configuration":{"root_module":{"resources":[{"address":"x.y","expressions":{%s}}]}},
			"resource_changes":[{"address":"x.y","change":{"actions":["update"],"before":{"l":[%s]},"after":{"l":[%s]}}}]}`, expressions, c.before, c.after), "-")["x.y"]
		assert.Equal(t, c.key, strings.Join(computeattr.MustRules(r.Rules...).At("/l").KeyedBy, ","), name)
		if c.loss != "" {
			assert.Equal(t, whydiff.Cause("a smaller amount, so a real change"), causes(r)[c.loss], name)
		}
	}
}

func TestAKeyMustFitTheUnchangedResourcesToo(t *testing.T) {
	all := reports(t, `{"format_version":"1.2","resource_changes":[
		{"address":"x.y","change":{"actions":["update"],"before":{"l":[{"mac":"b"},{"mac":"a"}]},"after":{"l":[{"mac":"a"},{"mac":"b"}]}}},
		{"address":"x.z","change":{"actions":["no-op"],"before":{"l":[{"mac":"c","net":"n"}]},"after":{"l":[{"mac":"c","net":"n"}]}}}],
		"configuration":{"root_module":{"resources":[{"address":"x.z","expressions":{"l":[{"net":{"constant_value":"n"}}]}}]}}}`, "-")
	require.Len(t, all, 1)
	assert.Empty(t, all["x.y"].Rules)
	assert.True(t, all["x.y"].Differences[0].EchoCures)
}

func TestAComputedMemberOfASensitiveListIsNoDifference(t *testing.T) {
	r := reports(t, `{"format_version":"1.2","resource_changes":[{"address":"x.y","change":{"actions":["update"],
		"before":{"n":1,"l":[{"a":"c","id":7}]},"after":{"n":2,"l":[{"a":"c","id":7}]},"after_sensitive":{"l":true}}}],
		"configuration":{"root_module":{"resources":[{"address":"x.y","expressions":{"l":[{"a":{"constant_value":"c"}}]}}]}}}`, "-")["x.y"]
	assert.Equal(t, map[string]whydiff.Cause{"/n": "a smaller amount, so a real change"}, causes(r))
}

func TestAnotherResourcesRuleOpensNoSecret(t *testing.T) {
	got := call(`{"format_version":"1.2","resource_changes":[
		{"address":"x.y","change":{"actions":["update"],"before":{"j":"{\"a\":\"1\"}"},"after":{"j":"{\"a\":1}"}}},
		{"address":"x.z","change":{"actions":["update"],"before":{"j":"{\"SECRET\":1}"},"after":{"j":"{\"SECRET\":2}"},"after_sensitive":{"j":true}}}]}`, "-")
	assert.Contains(t, got.stdout, `"embedded":"json"`)
	assert.NotContains(t, got.stdout, "SECRET")

	inOtherCase := call(`{"format_version":"1.2","resource_changes":[
		{"address":"x.y","change":{"actions":["update"],"before":{"m":{"j":"a=1,b=2"}},"after":{"m":{"j":"b=2,a=1"}}}},
		{"address":"x.z","change":{"actions":["update"],"before":{"M":{"j":"a=1,SECRET=1"}},"after":{"m":{"j":"a=1"}},"after_sensitive":{"m":{"j":true}}}}]}`, "-")
	assert.Contains(t, inOtherCase.stdout, `"embedded":"properties"`)
	assert.NotContains(t, inOtherCase.stdout, "SECRET")
}
