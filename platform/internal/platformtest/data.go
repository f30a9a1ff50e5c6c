// Package platformtest holds one platform to the shared vectors and cases of the
// repository's testdata directory, and to the laws that every preset keeps.
package platformtest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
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
