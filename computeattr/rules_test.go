package computeattr_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

func TestSenselessRules(t *testing.T) {
	for rule, want := range map[string]string{
		`7`:                                                  "a rule is a JSON object",
		`{"loose":true}`:                                     "path is missing",
		`{"path":"a","loose":true}`:                          "starts with /",
		`{"path":"","loose":true}`:                           "cannot apply to the whole document",
		`{"path":"/~","loose":true}`:                         "~ is written ~0",
		`{"path":"/*a","loose":true}`:                        "a star may only end a segment",
		`{"path":"/a"}`:                                      "sets nothing",
		`{"path":"/a","Loose":true}`:                         `unknown field "Loose"`,
		`{"path":"/a","equal":true}`:                         `unknown field "equal"`,
		`{"path":"/a","loose":"yes"}`:                        "loose must be true or false",
		`{"path":"/a","keyed_by":"n"}`:                       "keyed_by must be an array of strings",
		`{"path":"/a","keyed_by":[]}`:                        "one or more members",
		`{"path":"/a","keyed_by":["n","n"]}`:                 "each once",
		`{"path":"/a","keyed_by":["n"],"unordered":true}`:    "exclude each other",
		`{"path":"/a","keyed_by":["n"],"atomic":true}`:       "exclude each other",
		`{"path":"/a","unit":"G"}`:                           "need quantity",
		`{"path":"/a","quantity":"metric"}`:                  "dialect",
		`{"path":"/a","quantity":"kubernetes","unit":"GiB"}`: "unit",
		`{"path":"/a","quantity":"binary","round_up":-1}`:    "must be positive",
		`{"path":"/a","embedded":"yaml"}`:                    "unknown embedded format",
		`{"path":"/**","embedded":"list"}`:                   "decode each part again",
		`{"path":"/a","embedded":"json","default_key":"k"}`:  "default_key needs",
		`{"path":"/a","unit_from":"u"}`:                      "need quantity",
		`{"path":"/a","one_of":["x"]}`:                       "two or more members",
		`{"path":"/a","read_from":"b"}`:                      "read_from: a path starts with /",
		`{"path":"/a","read_from":"/b/*"}`:                   "a star for which the path has none",
		`{"path":"/**/a","read_from":"/b"}`:                  "** can stand only in the start",
		`{"path":"/a","ranked":true,"keyed_by":["n"]}`:       "exclude each other",
		`{"path":"/a","effect":"reboot"}`:                    "unknown effect",
		`{"path":"/a","off":["lose"]}`:                       `unknown field "lose"`,
		`{"path":"/a","off":["loose"],"loose":true}`:         "both set and switched off",
	} {
		_, err := computeattr.ParseRules([]byte(`[{"path":"/ok","loose":true},` + rule + `]`))
		var fault *computeattr.Error
		require.ErrorAs(t, err, &fault, rule)
		assert.ErrorContains(t, err, "rule 2: ", rule)
		assert.ErrorContains(t, err, want, rule)
	}
	_, err := computeattr.NewRules(computeattr.Rule{Path: "/a", Default: []byte("qemu64")})
	assert.ErrorContains(t, err, "a string needs its quotes")
}

func TestRulesRoundTripAsJSON(t *testing.T) {
	const text = `[{"path":"/a","keyed_by":["n"],"default":[],"effect":"replace"},{"path":"/b","reset":false,"off":["loose"]}]`
	rules, err := computeattr.ParseRules([]byte("\uFEFF" + text))
	require.NoError(t, err)
	written, err := json.Marshal(rules.All())
	require.NoError(t, err)
	assert.JSONEq(t, text, string(written))
}

func TestRulesAreImmutable(t *testing.T) {
	keys := []string{"n"}
	rules := computeattr.MustRules(computeattr.Rule{Path: "/v", KeyedBy: keys})
	keys[0], rules.All()[0].KeyedBy[0] = "x", "y"
	extended, err := rules.Extend(computeattr.Rule{Path: "/v", Off: []string{"keyed_by"}})
	require.NoError(t, err)

	in := computeattr.Input{Config: blob(`{"v":[{"n":1}]}`), Remote: blob(`{"v":[{"n":2},{"n":1}]}`)}
	plan, err := rules.Plan(in)
	require.NoError(t, err)
	assert.Empty(t, summary(plan))
	plan, err = extended.Plan(in)
	require.NoError(t, err)
	assert.Equal(t, []string{"replace /v"}, summary(plan))
}

func TestEndlessEmbeddingEnds(t *testing.T) {
	assert.Len(t, mustPlan(t, `[{"path":"/**/*","embedded":"list"}]`, "", `{"a":"x"}`, `{"a":"y"}`).Changes(), 1)
}

func TestOffTakesEitherName(t *testing.T) {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/a", WriteOnly: true, ReadsAs: func(_, _ computeattr.Value) bool { return true }})
	for _, names := range [][]string{{"write_only", "reads_as"}, {"WriteOnly", "ReadsAs"}, {"write_only", "readsas"}} {
		rule := rules.MustExtend(computeattr.Rule{Path: "/a", Off: names}).At("/a")
		assert.False(t, rule.WriteOnly, names)
		assert.Nil(t, rule.ReadsAs, names)
	}
	_, err := rules.Extend(computeattr.Rule{Path: "/a", WriteOnly: false})
	assert.ErrorContains(t, err, "naming it in Off")
}

func TestEachFieldHasItsJSONName(t *testing.T) {
	for field := range reflect.TypeFor[computeattr.Rule]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && name != "path" {
			_, err := computeattr.ParseRules([]byte(`[{"path":"/a","` + name + `":null}]`))
			assert.ErrorContains(t, err, "sets nothing", name)
		}
	}
}

func TestWithEchoCompilesOnce(t *testing.T) {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/mode", Off: []string{"echo"}})
	assert.True(t, rules.WithEcho().At("/other").Echo)
	assert.False(t, rules.WithEcho().At("/mode").Echo)
	assert.True(t, computeattr.Rules{}.WithEcho().At("/other").Echo)
	assert.Zero(t, testing.AllocsPerRun(10, func() { rules.WithEcho() }))
}
