package platform_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/platform"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/kubevirtattr"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

func TestTheZeroPlatformIsPlainJSON(t *testing.T) {
	plain, err := platform.Named("")
	require.NoError(t, err)
	doc, err := plain.Parse([]byte(`{"a":"<1>"}`))
	require.NoError(t, err)
	text, err := plain.Format(doc)
	require.NoError(t, err)
	assert.Equal(t, "{\n  \"a\": \"<1>\"\n}", text)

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
			doc, err := named.Parse(vector.Document())
			require.NoError(t, err)
			spec, err := named.CPU.Codec.Decode(doc)
			require.NoError(t, err)
			memory, err := named.DecodeMemory(doc)
			require.NoError(t, err)
			vector.Check(t, named.CPU, spec, memory)
		})
	}
}

func TestEachPlatformIsWhole(t *testing.T) {
	for _, shape := range []any{
		libvirtattr.Platform(), opennebulaattr.Platform(), proxmoxattr.Platform(), kubevirtattr.Harvester.Platform(), foremanattr.VSphere.Platform(),
	} {
		for field, value := range reflect.ValueOf(shape).Fields() {
			assert.False(t, value.IsZero(), "%T lacks %s", shape, field.Name)
		}
	}
	for _, name := range platform.Names() {
		named, err := platform.Named(name)
		require.NoError(t, err)
		assert.Equal(t, name, named.CPU.Name)
		assert.NotNil(t, named.CPU.Codec.Apply, name)
	}
}
