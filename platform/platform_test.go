package platform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform"
	"github.com/computekit/computekit/platform/internal/platformtest"
)

func TestTheZeroPlatformIsPlainJSON(t *testing.T) {
	plain, err := platform.Named("")
	require.NoError(t, err)
	doc, err := plain.Parse([]byte(`{"a":"<1>"}`))
	require.NoError(t, err)
	text, err := plain.Format(doc)
	require.NoError(t, err)
	assert.Equal(t, "{\n  \"a\": \"<1>\"\n}", text)

	_, err = plain.ParseGuest(nil)
	assert.ErrorContains(t, err, "name a platform")
	_, err = plain.FormatGuest(cpu.Spec{}, 0)
	assert.ErrorContains(t, err, "name a platform")
	_, err = plain.ParseNode(nil)
	assert.ErrorContains(t, err, "name the platform")
}

func TestEachNameReadsItsVectors(t *testing.T) {
	t.Chdir("internal") // platformtest expects the depth of a platform's folder
	for _, vector := range platformtest.Vectors(t, platform.Names()...) {
		if vector.Error != "" {
			continue
		}
		t.Run(vector.Platform+"/"+vector.Name, func(t *testing.T) {
			named, err := platform.Named(vector.Platform)
			require.NoError(t, err)
			guest, err := named.ParseGuest(vector.Document())
			require.NoError(t, err)
			vector.Check(t, cpu.Platform{Defaults: guest.Effective}, guest.Set, guest.MemoryBytes)
		})
	}
}

func TestAWrongDocumentIsNoGuest(t *testing.T) {
	for _, c := range [][3]string{
		{"proxmox", `{"data":null}`, "holds no config"},
		{"opennebula", `{"error":{"message":"x"}}`, "error"},
		{"opennebula", `{"VM":{"TEMPLATE":{"CPU":"1"}}}`, "/VM"},
		{"harvester", `{"apiVersion":"v1","kind":"Status","code":404}`, "error"},
		{"foreman-vsphere", `{"error":{"message":"x"}}`, "/error"},
		{"foreman-libvirt", `{"compute_attributes":{"cpus":2}}`, "/compute_attributes"},
		{"libvirt", `null`, "not XML"},
	} {
		named, err := platform.Named(c[0])
		require.NoError(t, err)
		_, err = named.ParseGuest([]byte(c[1]))
		assert.ErrorContains(t, err, c[2], c[1])
	}
}
