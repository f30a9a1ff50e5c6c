package computeattr_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

var blob = computeattr.MustParse

// planCase has the form that the repository's testdata/README.md describes.
type planCase struct {
	Name                     string
	Rules                    json.RawMessage
	Previous, Config, Remote computeattr.Blob
	Applied, Echo            computeattr.Blob
	Platform                 string
	Drift                    []string
	Projected                *computeattr.Blob
	Want                     []string
	Error, Hidden            string
	Unclear                  bool
	MergedMatches            string `json:"merged_matches"`
	Merged                   *computeattr.Blob
	Effect                   *computeattr.Effect
}

func (c planCase) input() computeattr.Input {
	return computeattr.Input{Previous: cmp.Or(c.Previous, c.Applied), Config: c.Config, Remote: c.Remote, Applied: c.Applied, Echo: c.Echo}
}

func planCases(t testing.TB) []json.RawMessage {
	t.Helper()
	var all []json.RawMessage
	for _, name := range []string{"../testdata/cases/plan.json", "../testdata/cases/echo.json", "../testdata/cases/safety.json",
		"../testdata/cases/losses.json", "../testdata/cases/items.json", "testdata/edges.json", "testdata/edits.json", "testdata/pairs.json",
		"testdata/verdicts.json", "testdata/lists.json"} {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		var cases []json.RawMessage
		require.NoError(t, json.Unmarshal(data, &cases))
		require.NotEmpty(t, cases)
		all = append(all, cases...)
	}
	return all
}

func summary(plan computeattr.Plan) []string {
	var changes []string
	for _, change := range plan.Changes() {
		changes = append(changes, string(change.Op)+" "+change.Path)
	}
	return changes
}

func mustPlan(t testing.TB, rules, previous, config, remote string) computeattr.Plan {
	t.Helper()
	parsed, err := computeattr.ParseRules([]byte(rules))
	require.NoError(t, err)
	plan, err := parsed.Plan(computeattr.Input{Previous: blob(previous), Config: blob(config), Remote: blob(remote)})
	require.NoError(t, err)
	return plan
}

func TestPlanCases(t *testing.T) {
	for _, data := range planCases(t) {
		var c planCase
		require.NoError(t, json.Unmarshal(data, &c))
		if c.Rules == nil && c.Platform != "" {
			continue // it is for that platform's tests
		}
		t.Run(c.Name, func(t *testing.T) {
			rules, err := computeattr.ParseRules(c.Rules)
			require.NoError(t, err)
			plan, err := rules.Plan(c.input())
			if c.Hidden != "" {
				assert.NotContains(t, fmt.Sprintf("%v %+v %#v %v %v", plan, plan, plan, append(plan.Changes(), plan.Drift()...), err), c.Hidden)
			}
			if c.Unclear {
				require.Error(t, cmp.Or(err, plan.Refusal()))
				return
			}
			if c.Error != "" {
				var fault *computeattr.Error
				require.ErrorAs(t, err, &fault)
				assert.True(t, strings.HasPrefix(fault.Path, c.Error), "path %q", fault.Path)
				return
			}
			require.NoError(t, err)
			assert.ElementsMatch(t, c.Want, summary(plan))
			assert.Equal(t, len(c.Want) == 0, plan.IsEmpty())
			if c.Merged != nil {
				assert.Equal(t, c.Merged.String(), plan.Merged().String())
			}
			assert.Regexp(t, c.MergedMatches, plan.Merged().String())
			if c.Effect != nil {
				assert.Equal(t, *c.Effect, plan.Effect())
			}
			var drift []string
			for _, change := range plan.Drift() {
				drift = append(drift, change.Path)
			}
			assert.ElementsMatch(t, c.Drift, drift)
			if c.Projected != nil {
				projected, err := rules.Refresh(c.input())
				require.NoError(t, err)
				assert.Equal(t, c.Projected.String(), projected.String())
			}
		})
	}
}

func TestNumbersCompareExactly(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"0", "-0.0e7", true},
		{"1200", "1.2E3", true},
		{"0.012", "12e-3", true},
		{"12", "120e-1", true},
		{"-1", "1", false},
		{"0.1", "0.10000000000000001", false},
		{"1e999999", "10e999998", true},
		{"1e999999", "1e999998", false},
		{"10e99999999999999999999999", "1e100000000000000000000000", true},
		{"0.1e100000000000000000000000", "1e+099999999999999999999999", true},
		{"10e-100000000000000000000000", "1e-99999999999999999999999", true},
		{"1e18446744073709551616", "1", false},
		{"10e2305843009213693951", "1e2305843009213693952", true},
	} {
		plan := mustPlan(t, "", "", `{"n":`+c.a+`}`, `{"n":`+c.b+`}`)
		assert.Equal(t, c.same, plan.IsEmpty(), "%s and %s", c.a, c.b)
	}
}

// Wide objects and long lists are searched through maps, and short ones are not.
func TestWideDocuments(t *testing.T) {
	var config, remote, items []string
	for i := range 100 {
		config = append(config, fmt.Sprintf(`"straße%d":%d`, i, i))
		remote = append(remote, fmt.Sprintf(`"STRAẞE%d":%d`, 99-i, max(99-i, 1)))
		items = append(items, fmt.Sprintf(`{"n":%d}`, i))
	}
	wide := func(members []string) string { return "{" + strings.Join(members, ",") + "}" }
	const folded = `[{"path":"","fold_keys":true}]`
	assert.Equal(t, []string{"replace /straße0"}, summary(mustPlan(t, folded, "", wide(config), wide(remote))))
	assert.Equal(t, []string{"add /straße99"}, summary(mustPlan(t, "", "", wide(config), wide(config[:99]))))

	list := func(items []string) string { return `{"v":[` + strings.Join(items, ",") + "]}" }
	plan := mustPlan(t, `[{"path":"/v","keyed_by":["n"]}]`, list(items), list(items[1:]), list(items))
	assert.Equal(t, list(items[1:]), plan.Merged().String())

	rules, err := computeattr.ParseRules([]byte(folded))
	require.NoError(t, err)
	_, err = rules.Plan(computeattr.Input{Config: blob(wide(config)), Remote: blob(wide(append(remote, config[70])))})
	assert.EqualError(t, err, "/straße70: the remote document has this key twice, in different case")
}

func TestPlanText(t *testing.T) {
	plan := mustPlan(t,
		`[{"path":"/cpus","effect":"power_cycle"},{"path":"/firmware","effect":"replace"},{"path":"/**/key","sensitive":true},{"path":"/v","indexed":true}]`,
		`{"old":true}`,
		`{"cpus":4,"firmware":"efi","key":"b","v":[{"a.b":1}],"auth":{"user":"u","key":"c"}}`,
		`{"cpus":2,"firmware":"bios","key":"a","v":[{"a.b":0}],"old":true}`)
	assert.Equal(t, `  ~ cpus        = 2 -> 4 # takes effect after a power cycle
  ~ firmware    = "bios" -> "efi" # forces replacement
  ~ key         = (sensitive value) -> (sensitive value)
  ~ v[0]["a.b"] = 0 -> 1
  + auth        = {"user":"u","key":"(sensitive value)"}
  - old         = true -> null

Plan: 1 to add, 4 to change, 1 to remove.`, plan.String())
	assert.Equal(t, "No changes.", computeattr.Plan{}.String())
	assert.Equal(t, "{}", computeattr.Plan{}.Merged().String())
}

func TestPatches(t *testing.T) {
	const secret = `[{"path":"/**/w","write_only":true}]`
	for name, c := range map[string]struct{ rules, previous, config, remote, merge, patch string }{
		"none": {"", "", `{"a":1}`, `{"a":1}`, `{}`, `[]`},
		"in Remote's positions": {
			`[{"path":"/v","keyed_by":["n"]}]`, `{"v":[{"n":1}]}`, `{"v":[{"n":3,"s":1},{"n":4}]}`, `{"v":[{"n":1},{"n":2},{"n":3,"s":0}]}`,
			`{"v":[{"n":2},{"n":3,"s":1},{"n":4}]}`,
			`[{"op":"replace","path":"/v/2/s","value":1},{"op":"remove","path":"/v/0"},{"op":"add","path":"/v/-","value":{"n":4}}]`,
		},
		"exact numbers in an atomic object": {
			`[{"path":"/a","atomic":true}]`, "", `{"a":{"n":9007199254740993}}`, `{"a":{"n":9007199254740992,"x":1}}`,
			`{"a":{"n":9007199254740993,"x":null}}`,
			`[{"op":"replace","path":"/a/n","value":9007199254740993},{"op":"remove","path":"/a/x"}]`,
		},
		"an unmanaged mask is not deleted":    {secret, "", `{"a":2}`, `{"a":1,"w":"*"}`, `{"a":2}`, `[{"op":"replace","path":"/a","value":2}]`},
		"an unchanged secret is not resent":   {secret, `{"w":"s"}`, `{"w":"s"}`, `{"w":"*"}`, `{}`, `[]`},
		"a rotated secret":                    {secret, `{"w":"s"}`, `{"w":"t"}`, `{}`, `{"w":"t"}`, `[{"op":"add","path":"/w","value":"t"}]`},
		"a secret removed from what is added": {secret, `{"a":{"w":"s"}}`, `{"a":{"b":1}}`, `{}`, `{"a":{"b":1,"w":null}}`, `[{"op":"add","path":"/a","value":{"b":1}}]`},
		"a secret removed unseen":             {secret, `{"a":{"w":"s"}}`, `{}`, `{}`, `{"a":{"w":null}}`, `[]`},
	} {
		t.Run(name, func(t *testing.T) {
			plan := mustPlan(t, c.rules, c.previous, c.config, c.remote)
			assert.Equal(t, c.merge, string(plan.MergePatch()))
			patch, err := plan.JSONPatch()
			require.NoError(t, err)
			assert.Equal(t, decode(t, c.patch), decode(t, string(patch)))
		})
	}
}

// TestRFC7386 takes the examples of the RFC's appendix A whose documents are
// objects, and plans from the original, owned by the user, to the result.
func TestRFC7386(t *testing.T) {
	for _, c := range [][3]string{
		{`{"a":"b"}`, `{"a":"c"}`, `{"a":"c"}`},
		{`{"a":"b"}`, `{"b":"c"}`, `{"a":"b","b":"c"}`},
		{`{"a":"b"}`, `{"a":null}`, `{}`},
		{`{"a":"b","b":"c"}`, `{"a":null}`, `{"b":"c"}`},
		{`{"a":["b"]}`, `{"a":"c"}`, `{"a":"c"}`},
		{`{"a":"c"}`, `{"a":["b"]}`, `{"a":["b"]}`},
		{`{"a":{"b":"c"}}`, `{"a":{"b":"d","c":null}}`, `{"a":{"b":"d"}}`},
		{`{"a":[{"b":"c"}]}`, `{"a":[1]}`, `{"a":[1]}`},
		{`{"e":null}`, `{"a":1}`, `{"e":null,"a":1}`},
		{`{}`, `{"a":{"bb":{"ccc":null}}}`, `{"a":{"bb":{}}}`},
	} {
		original, patch, result := c[0], c[1], c[2]
		require.Equal(t, decode(t, result), applyMergePatch(decode(t, original), decode(t, patch)), "the tests' own implementation")
		plan := mustPlan(t, "", original, result, original)
		assert.Equal(t, result, plan.Merged().String())
		assert.Equal(t, decode(t, result), applyMergePatch(decode(t, original), decode(t, string(plan.MergePatch()))))
	}
}

func TestEqualFunc(t *testing.T) {
	sameLength := func(config, remote computeattr.Value) bool { return len(config.String()) == len(remote.String()) }
	rules := computeattr.MustRules(computeattr.Rule{Path: "/*", Equal: sameLength, Loose: true})
	plan, err := rules.Plan(computeattr.Input{
		Config: blob(`{"same":{"a":1},"whole":{"a":1},"final":1,"missing":1}`),
		Remote: blob(`{"same":{"b":2},"whole":{"a":1,"b":2},"final":"1"}`),
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"replace /whole", "replace /final", "add /missing"}, summary(plan))
}

func TestExpandAndCollapse(t *testing.T) {
	rules := computeattr.MustRules(computeattr.Rule{
		Path: "/nic", Embedded: computeattr.Properties,
		Expand:   strings.NewReplacer("virtio=", "model=virtio,mac=").Replace,
		Collapse: strings.NewReplacer("model=virtio,mac=", "virtio=").Replace,
	})
	plan, err := rules.Plan(computeattr.Input{Config: blob(`{"nic":"model=virtio,tag=2"}`), Remote: blob(`{"nic":"virtio=M,tag=1"}`)})
	require.NoError(t, err)
	assert.Equal(t, []string{"replace /nic/tag"}, summary(plan))
	assert.Equal(t, `{"nic":"virtio=M,tag=2"}`, plan.Merged().String())
}

func TestAListWithNoRuleIsPairedByPositionWithoutAnEcho(t *testing.T) {
	effectOf := func(before, after string, rules ...computeattr.Rule) computeattr.Effect {
		old := computeattr.MustParse(before)
		plan, err := computeattr.MustRules(rules...).Plan(computeattr.Input{Applied: old, Remote: old, Config: computeattr.MustParse(after)})
		require.NoError(t, err)
		return plan.Effect()
	}
	assert.Equal(t, computeattr.Replace, effectOf(`{"l":["a","b"]}`, `{"l":["b","a"]}`, computeattr.Rule{Path: "/l/*", Effect: computeattr.Replace}))
	assert.Equal(t, computeattr.Live, effectOf(`{"l":[{"img":"a","s":1},{"img":"b","s":1}]}`, `{"l":[{"img":"b","s":1},{"img":"c","s":1}]}`,
		computeattr.Rule{Path: "/l", Effect: computeattr.Replace}, computeattr.Rule{Path: "/l/*/img", Ignore: true}))
}
