// Package platformtest holds one platform to the shared vectors and cases of the
// repository's testdata directory, and to the laws that every preset keeps.
package platformtest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
)

// SampleFile returns a file of testdata/platforms/samples.
func SampleFile(t testing.TB, name string) []byte {
	t.Helper()
	return read(t, "platforms/samples/"+name)
}

// Report decodes the input and the wanted outcome of the named case of
// testdata/cases/cpu-reports.json. Each case has a shape of its own.
func Report[Input, Want any](t testing.TB, name string) (input Input, want Want) {
	t.Helper()
	type report struct {
		Name        string
		Input, Want json.RawMessage
	}
	found := load(t, func(r report) bool { return r.Name == name }, "cases/cpu-reports.json")[0]
	require.NoError(t, json.Unmarshal(found.Input, &input))
	require.NoError(t, json.Unmarshal(found.Want, &want))
	return input, want
}

// load returns the wanted items of some JSON arrays. It fails if there are none,
// so that a misspelt name cannot pass.
func load[T any](t testing.TB, wanted func(T) bool, names ...string) []T {
	t.Helper()
	var kept []T
	for _, name := range names {
		var all []T
		require.NoError(t, json.Unmarshal(read(t, name), &all))
		kept = append(kept, slices.DeleteFunc(all, func(item T) bool { return !wanted(item) })...)
	}
	require.NotEmpty(t, kept, "nothing in %s matches", names)
	return kept
}

// loadOwn returns the cases of a package's own file, in which a misspelt key is an error.
func loadOwn[T any](t testing.TB, path string) (cases []T) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&cases))
	require.NotEmpty(t, cases)
	return cases
}

// read works from a platform's folder, which is where its tests run.
func read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", name))
	require.NoError(t, err)
	return data
}

// JSON returns a value's JSON text.
func JSON(t testing.TB, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}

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
	t.Helper()
	return load(t, func(v Vector) bool { return slices.Contains(platforms, v.Platform) }, "platforms/vectors.json")
}

// Document returns the wire form as a file would hold it: JSON, XML or template text.
func (v Vector) Document() []byte {
	var text string
	if json.Unmarshal(v.Wire, &text) != nil {
		return v.Wire
	}
	return []byte(text)
}

// otherFields are the keys of Other that are fields of a Spec.
var otherFields = map[string]string{"cpu_request": "request", "dedicated": "dedicated", "pins": "pins"}

var counts = []string{"sockets", "dies", "clusters", "cores", "threads", "vcpus", "online"}

// Check compares what DecodeCPU and DecodeMemory gave with what the vector means.
func (v Vector) Check(t testing.TB, platform cpu.Platform, decoded cpu.Spec, memoryBytes int64) {
	t.Helper()
	effective, err := platform.Effective(decoded)
	require.NoError(t, err)
	want := maps.Collect(maps.All(v.Means))
	for key, field := range otherFields {
		if value, ok := v.Other[key]; ok {
			want[field] = value
		}
	}
	got := fields(t, effective)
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
