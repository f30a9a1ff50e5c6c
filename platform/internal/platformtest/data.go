// Package platformtest holds one platform to the shared vectors and cases of the
// repository's testdata directory, and to the laws that every preset keeps.
package platformtest

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
)

// must is for what fails only if a test's own data is broken.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// testdata is as seen from a platform's folder, which is where its tests run.
const testdata = "../../testdata/"

// SampleFile returns a file of testdata/platforms/samples.
func SampleFile(_ testing.TB, name string) []byte {
	return must(os.ReadFile(testdata + "platforms/samples/" + name))
}

// Report decodes the input and the wanted outcome of the named case of
// testdata/cases/cpu-reports.json. Each case has a shape of its own.
func Report[Input, Want any](t testing.TB, name string) (input Input, want Want) {
	type report struct {
		Name        string
		Input, Want json.RawMessage
	}
	found := load(t, func(r report) bool { return r.Name == name }, "cases", "cpu-reports")[0]
	require.NoError(t, json.Unmarshal(found.Input, &input))
	require.NoError(t, json.Unmarshal(found.Want, &want))
	return input, want
}

// load returns the wanted items of some JSON arrays. It fails if there are none,
// so that a misspelt name cannot pass.
func load[T any](t testing.TB, wanted func(T) bool, folder string, names ...string) (kept []T) {
	for _, name := range names {
		var all []T
		require.NoError(t, json.Unmarshal(must(os.ReadFile(testdata+folder+"/"+name+".json")), &all))
		kept = append(kept, slices.DeleteFunc(all, func(item T) bool { return !wanted(item) })...)
	}
	require.NotEmpty(t, kept, "nothing in %s matches", names)
	return kept
}

// JSON returns a value's JSON text.
func JSON(_ testing.TB, value any) string { return string(must(json.Marshal(value))) }

// Vector is a document in a platform's own form, and either what it means or
// why it is invalid.
type Vector struct {
	Platform, Name string
	Wire           json.RawMessage
	Means, Other   map[string]json.RawMessage
	Error          string // in our words, so not a text to look for
	Echo           string // libvirt's answer
}

// Vectors returns the vectors of the named platforms, and fails if there are none.
func Vectors(t testing.TB, platforms ...string) []Vector {
	return load(t, func(v Vector) bool { return slices.Contains(platforms, v.Platform) }, "platforms", "vectors")
}

// Document returns the wire form as a file would hold it: JSON, XML or template text.
func (v Vector) Document() []byte { return unquoted(v.Wire) }

func unquoted(data json.RawMessage) []byte {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return data
	}
	return []byte(text)
}

// otherFields are the keys of Other that are fields of a Spec.
var otherFields = map[string]string{"cpu_request": "request", "dedicated": "dedicated", "pins": "pins"}

var counts = []string{"sockets", "dies", "clusters", "cores", "threads", "vcpus", "online"}

// Check compares what DecodeCPU and DecodeMemory gave with what the vector means.
func (v Vector) Check(t testing.TB, platform cpu.Platform, decoded cpu.Spec, memoryBytes int64) {
	want := maps.Collect(maps.All(v.Means))
	for key, field := range otherFields {
		if value, ok := v.Other[key]; ok {
			want[field] = value
		}
	}
	got := fields(t, must(platform.Effective(decoded)))
	for field, value := range want {
		if assert.Contains(t, got, field) {
			assert.JSONEq(t, string(value), string(got[field]), field)
		}
	}
	for field, value := range fields(t, decoded) {
		isReset := field == "model" && string(value) == `""`
		if _, ok := want[field]; !ok && !isReset && !slices.Contains(counts, field) {
			t.Errorf("decoded %s as %s, which the vector does not mean", field, value)
		}
	}
	if memory, ok := v.Other["memory_bytes"]; ok {
		assert.Equal(t, string(memory), JSON(t, memoryBytes), "memory")
	}
}

func fields(t testing.TB, spec cpu.Spec) (byName map[string]json.RawMessage) {
	require.NoError(t, json.Unmarshal([]byte(JSON(t, spec)), &byName))
	return byName
}
