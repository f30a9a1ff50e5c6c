//go:build libvirt

package libvirtattr_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// definePlaced defines a domain with a placement, and requires that it then plans empty.
func definePlaced(t *testing.T, name string, placement nodeinfo.Placement) {
	t.Helper()
	base := parseXML(t, `<domain type="qemu"><name>`+name+`</name><os><type arch="x86_64" machine="pc">hvm</type></os><cpu><model>qemu64</model></cpu></domain>`)
	config, err := libvirtattr.EncodePlacement(base, placement)
	require.NoError(t, err)
	text, err := libvirtattr.FormatXML(config)
	require.NoError(t, err)
	remote := parseXML(t, store(t, name, string(text)))
	t.Cleanup(func() { onDaemon(t, "undefine "+name) })
	require.Empty(t, summary(planOf(t, computeattr.Input{Config: config, Remote: remote})), "%s", text)

	// Writing the placement into libvirt's own form of the domain changes nothing either.
	again, err := libvirtattr.EncodePlacement(remote, placement)
	require.NoError(t, err)
	require.Empty(t, summary(planOf(t, computeattr.Input{Previous: remote, Config: again, Remote: remote})), "%s", text)
}

func TestDaemonTakesPlacements(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for vcpus := 1; vcpus <= 30; vcpus++ {
		request := nodeinfo.Request{VCPUs: vcpus, MemoryBytes: int64(256+random.IntN(60000)) << 20, NoSiblings: vcpus < 16 && vcpus%3 == 0}
		if vcpus%4 < 2 {
			request.MemoryBytes, request.HugePageBytes = int64(2+random.IntN(7))<<30, 1<<30
		}
		if vcpus == 1 {
			request.MemoryBytes = 1 << 30
		}
		t.Run(fmt.Sprint(vcpus), func(t *testing.T) {
			definePlaced(t, fmt.Sprintf("placed-%d-%d", os.Getpid(), vcpus), placedOnSample(request))
		})
	}
}

func TestAGuestPlacedOnThisMachineStarts(t *testing.T) {
	host, err := nodeinfo.Parse([]byte(onDaemon(t, "capabilities")))
	require.NoError(t, err)
	host, err = host.WithDomainCapabilities([]byte(onDaemon(t, "domcapabilities --virttype qemu")))
	require.NoError(t, err)
	var inUse nodeinfo.InUse
	if *host.TotalCores == 1 {
		inUse.Reserved = &cpu.Set{} // none, since the only core is needed
	}
	placer, err := nodeinfo.NewPlacer(host, inUse)
	require.NoError(t, err)
	placement, err := placer.Place(nodeinfo.Request{VCPUs: 1, MemoryBytes: 64 << 20})
	require.NoError(t, err)

	name := fmt.Sprintf("started-%d", os.Getpid())
	definePlaced(t, name, placement)
	onDaemon(t, "start "+name)
	t.Cleanup(func() { onDaemon(t, "destroy "+name) })
	assert.Equal(t, []string{"0", placement.CPU.Pins[0].String()}, strings.Fields(onDaemon(t, "vcpupin --live "+name)))
	assert.Equal(t, placement.Emulator.String(), strings.TrimSpace(onDaemon(t, "emulatorpin --live "+name)))
}
