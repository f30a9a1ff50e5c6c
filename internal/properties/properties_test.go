package properties_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/properties"
)

func TestParse(t *testing.T) {
	parts, err := properties.Parse(" host , ,flags=+a;-b, key=a=b,empty=", "type")
	require.NoError(t, err)
	assert.Equal(t, []properties.Part{
		{Key: "type", Value: "host", Bare: true}, {Key: "flags", Value: "+a;-b"}, {Key: "key", Value: "a=b"}, {Key: "empty"},
	}, parts)

	for text, want := range map[string]string{"=secret": "part 1", "a=1,b,a=2": "parts 1 and 3", "host,type=max": "both give type"} {
		_, err := properties.Parse(text, "type")
		assert.ErrorContains(t, err, want)
	}
}

// FuzzRoundTrip checks both ways: what parses can be written, and what can be
// written parses as the same parts.
func FuzzRoundTrip(f *testing.F) {
	f.Add("host,flags=+aes", "type", "a,b=c")
	f.Add("virtio, bridge=br0", "", " x=")
	f.Fuzz(func(t *testing.T, text, key, value string) {
		if _, err := properties.Format([]properties.Part{{Key: key}}); err != nil {
			key = ""
		}
		if parts, err := properties.Parse(text, key); err == nil {
			written, err := properties.Format(parts)
			require.NoError(t, err)
			again, err := properties.Parse(written, key)
			require.NoError(t, err)
			require.Equal(t, parts, again)
		}
		part := []properties.Part{{Key: text, Value: value}}
		if written, err := properties.Format(part); err == nil {
			again, err := properties.Parse(written, "")
			require.NoError(t, err)
			require.Equal(t, part, again)
		}
	})
}
