package libvirtattr_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

func BenchmarkPlanDomain(b *testing.B) {
	sent, read := sample(b, "controllers-sorted")
	in := computeattr.Input{Previous: sent, Config: sent, Remote: read}
	for b.Loop() {
		_, err := libvirtattr.Rules().Plan(in)
		require.NoError(b, err)
	}
}
