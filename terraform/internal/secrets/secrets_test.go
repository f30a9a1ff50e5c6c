package secrets_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// Every release must read this record. Its digest was computed with Python's hashlib.
func TestStoredDigest(t *testing.T) {
	var record secrets.Record
	require.NoError(t, json.Unmarshal([]byte(`{"salt":"SALT","sent":[{"place":[{"member":"password"}],"digest":"faf94d2a6d32543ce0e34f8175179d29"}]}`), &record))
	for text, isSame := range map[string]bool{`{"password":"hunter\u0032"}`: true, `{"password":"hunter3"}`: false} {
		change, err := record.Compare(secrets.Argument{Text: text}, computeattr.Rules{}, computeattr.Blob{})
		require.NoError(t, err)
		assert.Equal(t, isSame, change.IsEmpty())
	}
}

func BenchmarkDigest(b *testing.B) {
	for b.Loop() {
		change, err := secrets.Record{}.Compare(secrets.Argument{Text: `{"password":"hunter2"}`}, computeattr.Rules{}, computeattr.Blob{})
		require.NoError(b, err)
		change.Done(computeattr.Blob{}) // Each takes a new salt.
	}
}
