//go:build libvirt

package libvirtattr_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// define gives a domain what libvirt demands, defines it on the test driver,
// which lives inside virsh, and returns what libvirt stored.
func define(t *testing.T, guest computeattr.Blob) (computeattr.Blob, error) {
	t.Helper()
	virsh, err := exec.LookPath("virsh")
	require.NoError(t, err)
	guest = with(t, with(t, with(t, guest, "/@type", "test"), "/name/#text", "guest"), "/os/type/#text", "hvm")
	if memoryOf(t, guest) == 0 {
		guest = with(t, guest, "/memory/#text", "4096")
	}
	document := formatXML(t, guest)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "guest.xml"), []byte(document), 0o600))

	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), virsh, "-q", "-c", "test:///default", "define guest.xml; dumpxml guest")
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		return computeattr.Blob{}, fmt.Errorf("%w: %s%s", err, &stderr, document)
	}
	return libvirtattr.Parse(output)
}

func mustDefine(t *testing.T, guest computeattr.Blob) computeattr.Blob {
	t.Helper()
	stored, err := define(t, guest)
	require.NoError(t, err)
	return stored
}

func TestVirshStoresWhatIsEncoded(t *testing.T) {
	for _, c := range encodings {
		t.Run(c.name, func(t *testing.T) {
			encoded, err := libvirtattr.EncodeCPU(mustDefine(t, domain(t, c.base)), spec(t, c.spec))
			if c.name == "online alone" || c.name == "room for online" { // libvirt has written <vcpu>1
				encoded, err = libvirtattr.EncodeCPU(computeattr.Blob{}, spec(t, c.spec))
			}
			require.NoError(t, err)
			requireSettled(t, spec(t, c.spec), mustDefine(t, encoded))
		})
	}
}

func TestVirshStoresEachVector(t *testing.T) {
	for _, vector := range platformtest.Vectors(t, "libvirt") {
		if vector.Error != "" {
			continue
		}
		t.Run(vector.Name, func(t *testing.T) {
			parsed, err := libvirtattr.Parse(vector.Document())
			require.NoError(t, err)
			encoded, err := libvirtattr.EncodeCPU(computeattr.Blob{}, decode(t, parsed))
			require.NoError(t, err)
			encoded, err = libvirtattr.EncodeMemory(encoded, memoryOf(t, parsed))
			require.NoError(t, err)
			stored := mustDefine(t, encoded)
			vector.Check(t, libvirtattr.CPU(), decode(t, stored), memoryOf(t, stored))
			assert.EqualValues(t, 1<<30, memoryOf(t, stored))
		})
	}
}

func TestVirshHistories(t *testing.T) {
	runHistory(t, 60, func(d computeattr.Blob) computeattr.Blob { return mustDefine(t, d) })
}

func TestVirshAgreesOnSizes(t *testing.T) {
	for document, kib := range sizes {
		stored, _ := mustDefine(t, domain(t, document)).Get("/memory/#text")
		assert.Equal(t, fmt.Sprint(kib), stored.Text(), document)
	}
}

func TestVirshAgreesOnCPULists(t *testing.T) {
	for _, list := range []string{
		"0-7,^3", "^3,0-7", "3,1,2", "1-1", "01", " 1 , 2 - 4 ", "1,", "1, ", "16383", "0-3,^2,2",
		"0-7,^2-3", "5-2", "1,,2", "0-7:2", "^1", "1,^1", "16384", "0-2000000000", "1 2", "-1", "+1", "1--2", ",", "0-3,^ 1", "1,^16384",
	} {
		stored, virshErr := define(t, domain(t, "<vcpu cpuset='"+list+"'>1</vcpu>"))
		set, err := cpu.ParseSet(list)
		if assert.Equal(t, virshErr == nil, err == nil, "%q: %v; %v", list, virshErr, err) && err == nil {
			written, _ := stored.Get("/vcpu/@cpuset")
			assert.Equal(t, written.Text(), set.String())
		}
	}
}
