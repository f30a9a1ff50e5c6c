package libvirtattr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// BenchmarkPlanManyDevices drops the first of n devices, or edits them all.
func BenchmarkPlanManyDevices(b *testing.B) {
	for name, device := range map[string]string{
		"disks": "<disk><target dev='vd%d'/></disk>", "NICs": "<interface><source network='n%d'/></interface>",
		"alike": "<interface type='user'/><!--%d-->", "unknown": "<new%d/>", "edited": "<interface><source network='edit%d'/></interface>",
	} {
		for _, n := range []int{128, 1024} {
			devices := make([]string, n)
			for i := range devices {
				devices[i] = fmt.Sprintf(device, i)
			}
			all := xmlOf(b, "|"+strings.Join(devices, ""))
			if name != "edited" {
				devices = devices[1:]
			}
			in := computeattr.Input{Previous: all, Applied: all, Echo: all, Remote: all, Config: xmlOf(b, "|"+strings.ReplaceAll(strings.Join(devices, ""), "edit", "other"))}
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					requestOf(b, in)
				}
			})
		}
	}
}

func BenchmarkPlanDomain(b *testing.B) {
	sent, read := sample(b, "controllers-sorted")
	in := computeattr.Input{Previous: sent, Config: sent, Remote: read}
	for b.Loop() {
		_, err := libvirtattr.Rules().Plan(in)
		require.NoError(b, err)
	}
}
