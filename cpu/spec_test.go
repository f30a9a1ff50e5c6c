package cpu_test

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
)

const everyField = `{"arch":"x86_64","model":"EPYC","features":{"aes":"require"},"sockets":2,"dies":3,"clusters":4,` +
	`"cores":5,"threads":6,"vcpus":720,"online":7,"numa":true,"shares":8,"limit":9.5,"request":0.25,"dedicated":false,` +
	`"affinity":"0-3,8","pins":{"1":"2"}}`

func spec(t testing.TB, text string) cpu.Spec {
	t.Helper()
	parsed, err := cpu.Parse([]byte(text))
	require.NoError(t, err)
	return parsed
}

func text(t testing.TB, spec cpu.Spec) string {
	t.Helper()
	data, err := json.Marshal(spec)
	require.NoError(t, err)
	return string(data)
}

// faults returns the field of each error in a joined one, between blanks.
func faults(t testing.TB, err error) string {
	t.Helper()
	if err == nil {
		return ""
	}
	var joined interface{ Unwrap() []error }
	require.ErrorAs(t, err, &joined)
	var names []string
	for _, each := range joined.Unwrap() {
		fault, ok := errors.AsType[*cpu.FieldError](each)
		require.True(t, ok, each)
		names = append(names, string(fault.Field))
	}
	return strings.Join(names, " ")
}

func TestEveryFieldIsDescribed(t *testing.T) {
	full := spec(t, everyField)
	require.NoError(t, full.Validate())
	assert.Equal(t, everyField, text(t, full))
	assert.Equal(t, full, full.Normalize())

	structure := reflect.TypeFor[cpu.Spec]()
	require.Len(t, cpu.Fields(), structure.NumField())
	for i, name := range cpu.Fields() {
		assert.Equal(t, string(name)+",omitzero", structure.Field(i).Tag.Get("json"))
		copied := full.Normalize()
		field := reflect.ValueOf(&copied).Elem().Field(i)
		assert.NotEqual(t, reflect.ValueOf(full).Field(i).Pointer(), field.Pointer(), "%s is aliased", name)
		field.SetZero()
		assert.False(t, copied.Equal(full), "Equal ignores %s", name)
	}

	var decoded cpu.Spec
	require.NoError(t, json.Unmarshal([]byte(everyField), &decoded))
	assert.Equal(t, full, decoded)
}

func TestUnsetZeroAndResetDiffer(t *testing.T) {
	const zeros = `{"model":"","features":{},"numa":false,"limit":0}`
	assert.Equal(t, `{}`, text(t, spec(t, `{"model":null}`)))
	assert.Equal(t, zeros, text(t, spec(t, zeros)))
	for _, one := range []string{`{"model":""}`, `{"numa":false}`, `{"limit":0}`} {
		assert.False(t, spec(t, one).Equal(cpu.Spec{}), one)
	}
}

func TestParseTakesFilesAsSaved(t *testing.T) {
	for _, file := range []string{
		"\ufeff{\r\n \"cores\": 4\r\n}\r\n", `{"cores":4.0}`, `{"cores":0.4e1}`,
		"\xff\xfe" + strings.Join(strings.Split(`{"cores":4}`, ""), "\x00") + "\x00",
	} {
		assert.Equal(t, cpu.Spec{Cores: new(4)}, spec(t, file), "%q", file)
	}
	assert.Equal(t, `{"affinity":"3"}`, text(t, spec(t, `{"affinity":3}`)))
}

func TestParseErrors(t *testing.T) {
	for file, want := range map[string]string{
		`{"core":2}`:                   "core: unknown field",
		`{"Cores":2}`:                  "Cores: unknown field",
		`{"cores":"2"}`:                "cores: must be a whole number, not a JSON string",
		`{"cores":2.5}`:                "cores: must be a whole number",
		`{"cores":1e30}`:               "cores: must be a whole number below 2^31",
		`{"limit":1e999}`:              "limit: the number is too large",
		`{"limit":"1"}`:                "limit: must be a number",
		`{"numa":1}`:                   "numa: must be true or false",
		`{"features":["aes"]}`:         "features: must be an object",
		`{"features":{"aes":true}}`:    `features: "aes": must be a string`,
		`{"affinity":[1]}`:             "affinity: must be a CPU list",
		`{"affinity":"0-2000000000"}`:  "limit of 16383",
		`{"pins":{"1":"2","01":"3"}}`:  `pins: "01": the key must be a vCPU's number`,
		"{\"cores\":1,\n\"cores\":2}":  "line 2",
		`{"cores":true,"sockets":"x"}`: "\nsockets: ",
	} {
		_, err := cpu.Parse([]byte(file))
		assert.ErrorContains(t, err, want, file)
	}
}

func TestValidate(t *testing.T) {
	for _, c := range []struct{ spec, fields, cause string }{
		{spec: `{}`},
		{spec: `{"model":"","limit":0,"request":4}`},
		{spec: `{"model":"A model from next year+"}`},
		{spec: `{"cores":4,"vcpus":12,"online":12}`},
		{spec: `{"cores":2,"online":6}`},
		{spec: `{"features":{"sse4_1":"require","sse4.1":"require"}}`},
		{`{"arch":"","model":" EPYC","cores":0,"shares":-1,"limit":-1}`, "arch model cores shares limit", "blank"},
		{`{"model":"a\nb"}`, "model", "not printable"},
		{`{"features":{"+aes":"require","-pcid":"disable","a,b":"force","avx":"on"}}`, "features features features features", "no sign"},
		{`{"features":{"sse3":"require","pni":"disable"}}`, "features", `"pni" and "sse3" are one flag`},
		{`{"sockets":1,"cores":6,"vcpus":12}`, "vcpus", "product, 6 (sockets 1 x cores 6)"},
		{`{"sockets":1,"cores":6,"online":8}`, "online", "maximum of 6"},
		{`{"cores":4,"vcpus":6,"online":7}`, "vcpus online", "not a multiple of 4"},
		{`{"sockets":2,"cores":2,"threads":0,"vcpus":8}`, "threads", "minimum is 1"},
		{`{"vcpus":65536}`, "vcpus", "maximum is 65535"},
		{`{"sockets":32768,"dies":32768,"clusters":32768,"cores":32768,"threads":16,"vcpus":4}`, "vcpus", "maximum of 65535"},
		{`{"vcpus":2,"pins":{"1":"0","2":"0"}}`, "pins", "no vCPU 2"},
		{`{"pins":{"-1":"0"}}`, "pins", "minimum is 0"},
		{`{"request":2,"limit":1.5}`, "request", "exceeds the limit"},
	} {
		t.Run(c.spec, func(t *testing.T) {
			parsed := spec(t, c.spec)
			assert.Equal(t, c.fields, faults(t, parsed.Validate()))
			assert.Equal(t, c.fields, faults(t, parsed.Normalize().Validate()), "Normalize hides a fault")
			if c.fields != "" {
				assert.ErrorContains(t, parsed.Validate(), c.cause)
			}
		})
	}
	beyondJSON := cpu.Spec{
		Sockets: new(math.MaxInt), Cores: new(math.MinInt), Limit: new(math.NaN()), Request: new(math.Inf(1)),
		Affinity: &cpu.Set{}, Pins: map[int]cpu.Set{0: {}},
	}
	assert.Equal(t, "sockets cores limit request affinity pins", faults(t, beyondJSON.Validate()))
}

func TestSpellings(t *testing.T) {
	for from, to := range map[string]string{
		"sse4_1": "sse4.1", "sse4-2": "sse4.2", "sse3": "pni", "ssse3": "ssse3", "pclmulqdq": "pclmuldq", "xd": "nx",
		"i64": "lm", "ffxsr": "fxsr_opt", "lahf-lm": "lahf_lm", "md_clear": "md-clear", "svm_lock": "svm-lock",
		"sha_ni": "sha-ni", "tsc_deadline_timer": "tsc-deadline", "cr8_legacy": "cr8legacy", "cqm": "cmt",
		"avx512_vnni": "avx512vnni", "avx512_bf16": "avx512-bf16", "avx_vnni": "avx-vnni", "AES": "aes",
		"new_flag": "new_flag", "new-flag": "new-flag", "-md-clear": "-md-clear",
	} {
		assert.Equal(t, to, cpu.NormalizeFeature(from))
		assert.Equal(t, to, cpu.NormalizeFeature(to))
	}
	for from, to := range map[string]string{"amd64": "x86_64", "ARM64": "aarch64", "i386": "i686", "ppc64el": "ppc64le", "s390x": "s390x"} {
		assert.Equal(t, to, cpu.NormalizeArch(from))
	}
}

func TestWithDefaults(t *testing.T) {
	const own = `{"model":"","features":{"sse4_1":"disable"},"numa":false,"limit":0,"affinity":"1","pins":{"0":"1"}}`
	const others = `{"model":"kvm64","features":{"aes":"require","sse4.1":"require"},"cores":2,"numa":true,"limit":2,"affinity":"2","pins":{"0":"2","1":"3"}}`
	user, defaults := spec(t, own), spec(t, others)
	merged, err := user.WithDefaults(defaults)
	require.NoError(t, err)
	assert.JSONEq(t, `{"model":"","features":{"aes":"require","sse4.1":"disable"},"cores":2,"numa":false,"limit":0,
		"affinity":"1","pins":{"0":"1","1":"3"}}`, text(t, merged))

	*merged.Cores, *merged.Limit, merged.Features["avx"] = 9, 9, cpu.Force
	assert.JSONEq(t, own, text(t, user))
	assert.JSONEq(t, others, text(t, defaults))

	all, err := cpu.Spec{}.WithDefaults(spec(t, everyField))
	require.NoError(t, err)
	assert.Equal(t, everyField, text(t, all))
}

// FuzzParse covers CPU lists too, both alone and inside a Spec.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{everyField, `{"features":{"sse3":"force","pni":"disable"},"model":""}`, `{"cores":2,"online":5}`, "0-70,^64, 200 - 300,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if set, err := cpu.ParseSet(input); err == nil {
			require.Equal(t, set, cpu.MustParseSet(set.String()))
		}
		parsed, err := cpu.Parse([]byte(input))
		if err != nil {
			return
		}
		require.True(t, parsed.Equal(spec(t, text(t, parsed))))
		require.Equal(t, parsed.Normalize(), parsed.Normalize().Normalize())
		if parsed.Validate() != nil {
			return
		}
		plan, err := cpu.Platform{}.Diff(cpu.Input{Config: parsed, Remote: spec(t, everyField)})
		require.NoError(t, err)
		again, err := cpu.Platform{}.Diff(cpu.Input{Previous: parsed, Config: parsed, Remote: spec(t, plan.Merged().String())})
		require.NoError(t, err)
		require.Empty(t, again.Changes())
	})
}
