package platformtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// Codec is the CPU support of a platform whose documents are Blobs.
type Codec struct {
	Platform cpu.Platform
	Encode   func(computeattr.Blob, cpu.Spec) (computeattr.Blob, error)
	Decode   func(computeattr.Blob) (cpu.Spec, error)
}

// Spec parses a Spec's JSON form.
func Spec(t testing.TB, text string) cpu.Spec {
	t.Helper()
	spec, err := cpu.Parse([]byte(text))
	require.NoError(t, err)
	return spec
}

// RoundTrip checks that spec is either refused, by field where base is empty, or
// encoded so that it needs no further change. It reports whether it was encoded.
func (c Codec) RoundTrip(t testing.TB, base computeattr.Blob, spec cpu.Spec) bool {
	t.Helper()
	doc, err := c.Encode(base, spec)
	if err != nil {
		if base.IsEmpty() {
			require.ErrorAs(t, err, new(*cpu.FieldError))
		}
		return false
	}
	back, err := c.Decode(doc)
	require.NoError(t, err, doc.String())
	plan, err := c.Platform.Diff(cpu.Input{Config: spec, Remote: back})
	require.NoError(t, err)
	require.Empty(t, Changes(plan), doc.String())
	if base.IsEmpty() {
		want, err := cpu.Platform{}.Effective(spec)
		require.NoError(t, err)
		got, err := c.Platform.Effective(back)
		require.NoError(t, err)
		require.Equal(t, [2]int{*want.VCPUs, *want.Online}, [2]int{*got.VCPUs, *got.Online}, doc.String())
	}
	return true
}

// RoundTripCounts runs [Codec.RoundTrip] on spec with every mix of a few small
// counts, each set or not, and returns how many mixes were encoded.
func (c Codec) RoundTripCounts(t testing.TB, base computeattr.Blob, spec cpu.Spec) (encoded int) {
	t.Helper()
	few := []*int{nil, new(1), new(2), new(3)}
	many := []*int{nil, new(1), new(2), new(3), new(4), new(6), new(12)}
	for _, spec.Sockets = range few {
		for _, spec.Cores = range few {
			for _, spec.Threads = range few[:3] {
				for _, spec.VCPUs = range many {
					for _, spec.Online = range many {
						if spec.Validate() == nil && c.RoundTrip(t, base, spec) {
							encoded++
						}
					}
				}
			}
		}
	}
	return encoded
}
