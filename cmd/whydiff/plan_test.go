package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/tools/bench/workload"
	"github.com/computekit/computekit/whydiff"
)

func reports(t *testing.T, stdin string, args ...string) (byAddress map[string]resource) {
	t.Helper()
	got := call(stdin, append(args, "-json")...)
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &byAddress), got.stderr)
	return byAddress
}

func causes(r resource) map[string]whydiff.Cause {
	byPath := map[string]whydiff.Cause{}
	for _, d := range r.Differences {
		byPath[d.Path] = d.Cause
	}
	return byPath
}

// The files are what Terraform 1.11.4 and OpenTofu 1.11.5 printed for the example
// provider with no rules, right after an apply.
func TestRealPlans(t *testing.T) {
	for _, name := range []string{"testdata/terraform.json", "testdata/tofu.json"} {
		all := reports(t, "", name)
		require.Len(t, all, 4)
		for _, address := range []string{"example_vm_sdk.web", "example_vm_merged.web", "example_vm_framework.web"} {
			found := causes(all[address])
			maps.DeleteFunc(found, func(_ string, cause whydiff.Cause) bool { return cause == whydiff.RemoteOnly })
			assert.Equal(t, map[string]whydiff.Cause{
				"/compute_attributes":                              whydiff.JSONString,
				"/compute_attributes/cpus":                         "another type",
				"/compute_attributes/interfaces":                   "order",
				"/compute_attributes/memory_mb":                    "rounding",
				"/compute_attributes/volumes_attributes":           "another type",
				"/compute_attributes/volumes_attributes/0/size_gb": "another type",
			}, found, address)
			assert.Len(t, all[address].Rules, 6, all[address].String())
		}
		assert.Equal(t, map[string]whydiff.Cause{"/compute_attributes": whydiff.SensitiveDocument}, causes(all["example_vm_sdk.secret"]))

		inside := reports(t, "", "-attribute", "compute_attributes", name)["example_vm_sdk.secret"]
		assert.Equal(t, map[string]whydiff.Cause{"/cpus": "another type", "/password": whydiff.Mask}, causes(inside))
		assert.NotContains(t, call("", name).stdout+call("", "-attribute", "compute_attributes", name).stdout, "sample-secret")
	}
}

func planOf(change string) string {
	return `{"format_version":"1.2","resource_changes":[{"address":"x.y","change":{"actions":["update"],` + change + `}}]}`
}

func TestNothingMarkedIsPrinted(t *testing.T) {
	for _, change := range []string{
		`"before":{"a":"SECRET1"},"after":{"a":"SECRET2"},"before_sensitive":{"a":true}`,
		`"before":{"a":"SECRET1"},"after":{"a":"SECRET2"},"after_sensitive":{"a":true}`,
		`"before":{"a":"SECRET1"},"after":{"b":"SECRET2"},"before_sensitive":true,"after_sensitive":true`,
		`"before":{"a":"SECRET"},"after":{"a":null},"before_sensitive":{"a":true}`,
		`"before":{"m":{"SECRET":1}},"after":{"m":{"SECRET":"1","SECRET2":1}},"after_sensitive":{"m":true}`,
		`"before":{"m":{"SECRET":1}},"after":{"m":{},"b":1},"after_unknown":{"m":{"SECRET":true}},"before_sensitive":{"m":true}`,
		`"before":{"j":"{\"SECRET\":1}"},"after":{"j":"{\"SECRET\":\"1\"}"},"after_sensitive":{"j":true}`,
		`"before":{"j":"SECRET=1,a=1"},"after":{"j":"a=1,SECRET=2"},"after_sensitive":{"j":true}`,
		`"before":{"m":{"a*/b":"SECRET"}},"after":{"m":{"a*/b":"x"}},"before_sensitive":{"m":{"a*/b":true}}`,
		`"before":{"m":{"KEY":"SECRET"}},"after":{"m":{"key":"x"}},"before_sensitive":{"m":{"KEY":true}}`,
		`"before":{"m":{"KEY":"x"}},"after":{"m":{"key":"SECRET"}},"after_sensitive":{"m":{"key":true}}`,
		`"before":{"m":{"KEY":{"SECRET":1}}},"after":{"m":{"key":{"a":1}}},"before_sensitive":{"m":{"KEY":true}}`,
		`"before":{"l":[{"name":"b"},{"name":"a","v":"SECRET"}]},"after":{"l":[{"name":"a","v":"x"},{"name":"b"}]},"before_sensitive":{"l":[{},{"v":true}]}`,
		`"before":{"doc":"{\"password\":\"SECRET1\"}"},"after":{"doc":"{\"password\":\"SECRET2\"}"}`,
		`"before":{"doc":null},"after":{"doc":"{\"password\":\"SECRET\"}"}`,
	} {
		rules := file(t, `[{"path":"/password","sensitive":true}]`)
		for _, format := range []string{"-json", "-go", "-go=false"} {
			got := call(planOf(change), format, "-rules", rules, "-")
			assert.Equal(t, exitDifferent, got.status, "%s: %s", change, got.stderr)
			assert.NotContains(t, got.stdout+got.stderr, "SECRET", change)
		}
	}
}

func TestVeryManyMarks(t *testing.T) {
	var values, marks []string
	for i := range 300 {
		values, marks = append(values, fmt.Sprintf(`"k%d":"SECRET"`, i)), append(marks, fmt.Sprintf(`"k%d":true`, i))
	}
	got := call(planOf(`"before":{"m":{`+strings.Join(values, ",")+`}},"after":{"m":{}},"before_sensitive":{"m":{`+strings.Join(marks, ",")+`}}`), "-")
	assert.Equal(t, exitDifferent, got.status, got.stderr)
	assert.NotContains(t, got.stdout, "SECRET")
}

func TestWhichResourcesAndValuesAreCompared(t *testing.T) {
	const plan = `{"format_version":"1.2","resource_changes":[
		{"address":"x.same","change":{"actions":["no-op"],"before":{"a":1},"after":{"a":1}}},
		{"address":"x.new","change":{"actions":["create"],"before":null,"after":{"a":1}}},
		{"address":"module.m[\"a]\"].x.y[0]","change":{"actions":["delete","create"],
			"before":{"id":"1","image":"a","n":9007199254740993,"tags":{"a":"1"}},
			"after":{"n":9007199254740992,"tags":{}},"after_unknown":{"id":true,"image":true}}}],
		"configuration":{"root_module":{"module_calls":{"m":{"module":{"resources":[
			{"address":"x.y","expressions":{"image":{"references":["x.new.id"]}}}]}}}}}}`
	all := reports(t, plan, "-")
	require.Equal(t, []string{`module.m["a]"].x.y[0]`}, slices.Collect(maps.Keys(all)))
	for _, r := range all {
		assert.Equal(t, map[string]whydiff.Cause{"/image": "a configured value that is known only after apply", "/n": whydiff.NoneFound, "/tags/a": whydiff.RemoteOnly}, causes(r))
		assert.Equal(t, []string{"/id"}, r.Unknown)
	}
	assert.Equal(t, result{stdout: "{}\n"}, call(`{"format_version":"1.2","planned_values":{}}`, "-json", "-"))
}

func TestAnUnknownAttributeIsADifference(t *testing.T) {
	got := call(planOf(`"before":{"doc":"{}"},"after":{},"after_unknown":{"doc":true}`), "-", "-attribute", "doc")
	assert.Equal(t, exitDifferent, got.status, got.stderr)
	assert.Contains(t, got.stdout, "known only after apply")
}

// Benchmark10MB times each input from its text: planning it with no rules, then explaining it.
func Benchmark10MB(b *testing.B) {
	large := workload.New("10MB")
	c := workload.New("typical")
	var resources, sent, read []string
	for i := range 1750 {
		resources = append(resources, fmt.Sprintf(`{"address":"x.y[%d]","change":{"actions":["update"],"before":%s,"after":%s}}`, i, c.Remote, c.Remote))
		resources[i] = strings.Replace(resources[i], `"before":{`, `"before":{"n":"1",`, 1)
		resources[i] = strings.Replace(resources[i], `"after":{`, `"after":{"n":1,`, 1)
	}
	for i := range 100_000 {
		sent = append(sent, fmt.Sprintf(`{"name":"disk-%d","size":%d,"pool":"fast"}`, i, i))
		read = append(read, fmt.Sprintf(`{"name":"disk-%d","size":"%d","pool":"fast"}`, i, i))
	}
	slices.Reverse(read)
	list := func(items []string) string { return `{"disks":[` + strings.Join(items, ",") + `]}` }

	for _, pair := range []struct {
		name, config, remote string
		rules                computeattr.Rules
	}{
		{name: "documents", config: string(large.Config), remote: string(large.Remote)},
		// With no rule this list is one change, so the yardstick pairs the items.
		{"every item respelt", list(sent), list(read), computeattr.MustRules(computeattr.Rule{Path: "/disks", KeyedBy: []string{"name"}})},
	} {
		b.Run(pair.name+"/plan", func(b *testing.B) {
			for b.Loop() {
				_, err := pair.rules.Plan(computeattr.Input{Config: computeattr.MustParse(pair.config), Remote: computeattr.MustParse(pair.remote)})
				require.NoError(b, err)
			}
		})
		b.Run(pair.name+"/explain", func(b *testing.B) {
			for b.Loop() {
				_, err := whydiff.Explain(whydiff.Input{Config: computeattr.MustParse(pair.config), Remote: computeattr.MustParse(pair.remote)})
				require.NoError(b, err)
			}
		})
	}

	for name, text := range map[string]string{
		"one resource":   planOf(`"before":{"doc":` + strconv.Quote(string(large.Remote)) + `},"after":{"doc":` + strconv.Quote(string(large.Config)) + `}`),
		"many resources": `{"format_version":"1.2","resource_changes":[` + strings.Join(resources, ",") + `]}`,
	} {
		rules := computeattr.MustRules(computeattr.Rule{Path: "/doc", Embedded: computeattr.JSON})
		b.Run(name+"/plan", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				changes, _ := computeattr.MustParse(text).Get("/resource_changes")
				for _, item := range changes.Items() {
					before, after := computeattr.MustParse(get(item, "/change/before").String()), computeattr.MustParse(get(item, "/change/after").String())
					_, err := rules.Plan(computeattr.Input{Previous: before, Config: after, Remote: before})
					require.NoError(b, err)
				}
			}
		})
		b.Run(name+"/explain", func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, exitDifferent, call(text, "-json", "-").status)
			}
		})
	}
}
