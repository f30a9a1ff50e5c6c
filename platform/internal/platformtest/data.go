// Package platformtest runs the shared vectors and planning cases in the
// repository's testdata directory against one platform.
package platformtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Sample returns a file of testdata/platforms/samples.
func Sample(t testing.TB, name string) []byte {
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
	found := load(t, "cases/cpu-reports.json", func(r report) bool { return r.Name == name })[0]
	require.NoError(t, json.Unmarshal(found.Input, &input))
	require.NoError(t, json.Unmarshal(found.Want, &want))
	return input, want
}

// load returns the wanted items of a JSON array. It fails if there are none, so
// that a misspelt name cannot pass.
func load[T any](t testing.TB, name string, wanted func(T) bool) []T {
	t.Helper()
	var all, kept []T
	require.NoError(t, json.Unmarshal(read(t, name), &all))
	for _, item := range all {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	require.NotEmpty(t, kept, "nothing in %s matches", name)
	return kept
}

// read works from a platform's folder, which is where its tests run.
func read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", name))
	require.NoError(t, err)
	return data
}
