//go:build libvirt

package libvirtattr_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

var domainCount = flag.Int("domains", 40, "how many domains TestDaemonHistories generates")

func onDaemon(t *testing.T, commands string) string {
	t.Helper()
	socket := os.Getenv("COMPUTEKIT_LIBVIRT_SOCKET")
	require.NotEmpty(t, socket, "run this test under scripts/with-libvirtd")
	output, err := exec.Command("virsh", "-q", "-c", "qemu+unix:///session?socket="+socket, commands).CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

// store defines a domain, and returns what the daemon made of it.
func store(t *testing.T, name, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "domain.xml")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	output := onDaemon(t, "define "+file+"; dumpxml --inactive --security-info "+name)
	require.NotContains(t, output, "error:", text) // only the last command sets the status
	return output
}

// generatedIn reads with libvirtxml, which shares nothing with the preset, the
// UUID, and the MAC and PCI address of each device by what the generator never edits.
func generatedIn(t *testing.T, text string) map[string]string {
	var domain libvirtxml.Domain
	require.NoError(t, domain.Unmarshal(text), text)
	found := map[string]string{"uuid": domain.UUID}
	note := func(device string, address *libvirtxml.DomainAddress) {
		if address != nil && address.PCI != nil {
			found[device] += fmt.Sprint(" ", *address.PCI.Bus, *address.PCI.Slot, *address.PCI.Function)
		}
	}
	for _, nic := range domain.Devices.Interfaces {
		found["nic "+nic.Source.Bridge.Bridge] = nic.MAC.Address
		note("nic "+nic.Source.Bridge.Bridge, nic.Address)
	}
	for _, disk := range domain.Devices.Disks {
		note("disk "+disk.Target.Dev, disk.Address)
	}
	for _, controller := range domain.Devices.Controllers {
		note(fmt.Sprint(controller.Type, *controller.Index, controller.Model), controller.Address)
	}
	for _, sound := range domain.Devices.Sounds {
		note("sound", sound.Address)
	}
	return found
}

func TestDaemonHistories(t *testing.T) {
	edits := 0
	for seed := range uint64(*domainCount) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			domain := generate(random, fmt.Sprintf("history-%d-%d", os.Getpid(), seed))
			stored := store(t, domain.name, domain.xml())
			t.Cleanup(func() { onDaemon(t, "undefine "+domain.name) })
			in := computeattr.Input{Config: parseXML(t, domain.xml())}
			for range 3 {
				// The rules alone must explain the answer, with no echo to help.
				remote := parseXML(t, stored)
				require.Empty(t, summary(planOf(t, computeattr.Input{Config: in.Config, Remote: remote})), "%s\n%s", domain.xml(), stored)
				outcome, err := libvirtattr.Rules().Outcome(in, remote)
				require.NoError(t, err)
				require.Empty(t, slices.Concat(outcome.Adopted, outcome.Lost, outcome.Ignored))
				in = computeattr.Input{Previous: in.Config, Config: in.Config, Applied: outcome.Applied, Echo: outcome.Echo, Remote: remote}
				require.Empty(t, summary(planOf(t, in)))

				hadUSB := domain.parts["devices/usb"] != ""
				domain = domain.edit(random)
				in.Config = parseXML(t, domain.xml())
				before := generatedIn(t, stored)
				if hadUSB && domain.parts["devices/usb"] == "" {
					delete(before, "usb0qemu-xhci") // it goes, and libvirt adds another
				}
				if request := requestOf(t, in); request.XML != "" {
					edits++
					stored = store(t, domain.name, request.XML)
				}
				after := generatedIn(t, stored)
				for device, was := range before {
					if is, kept := after[device]; kept {
						assert.Equal(t, was, is, device)
					}
				}
				for part, device := range map[string]string{"1 vdb": "disk vdb", "2 vda": "disk vda", "4 nic": "nic br0", "5 nic": "nic br1", "6 nic": "nic br2"} {
					assert.Equal(t, domain.parts["devices/"+part] != "", after[device] != "", device)
				}
			}
			require.Empty(t, summary(planOf(t, computeattr.Input{Previous: in.Config, Config: in.Config, Remote: parseXML(t, stored)})))
		})
	}
	t.Logf("%d domains, %d edits defined", *domainCount, edits)
	assert.Positive(t, edits)
}

// Somebody else applies an edit of the user's configuration, which the user's next apply must undo.
func TestDaemonMendsDrift(t *testing.T) {
	mended := 0
	for seed := range uint64(*domainCount / 2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			domain := generate(random, fmt.Sprintf("drift-%d-%d", os.Getpid(), seed))
			config, stored := parseXML(t, domain.xml()), store(t, domain.name, domain.xml())
			t.Cleanup(func() { onDaemon(t, "undefine "+domain.name) })
			in := afterCreate(t, config, parseXML(t, stored))

			outside := in
			outside.Config = parseXML(t, domain.edit(random).edit(random).xml())
			if request := requestOf(t, outside); request.XML != "" {
				stored = store(t, domain.name, request.XML)
			}
			var err error
			in.Remote = parseXML(t, stored)
			in.Previous, err = libvirtattr.Rules().Refresh(in)
			require.NoError(t, err)
			if request := requestOf(t, in); request.XML != "" {
				mended++
				stored = store(t, domain.name, request.XML)
			}
			assert.Empty(t, summary(planOf(t, computeattr.Input{Config: config, Remote: parseXML(t, stored)})), "%s\n%s", domain.xml(), stored)
		})
	}
	assert.Positive(t, mended)
}
