package platformtest

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
)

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
