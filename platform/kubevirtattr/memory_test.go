package kubevirtattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

func TestDecodeMemory(t *testing.T) {
	for members, want := range map[string]int64{
		``:                              0,
		`"memory":{"guest":4294967296}`: 4 << 30,
		`"memory":{"hugepages":{"pageSize":"1Gi"}}`:                           1 << 30,
		`"memory":{"guest":"0.1Gi"}`:                                          107374183,
		`"resources":{"limits":{"memory":"4096Mi"}}`:                          4 << 30,
		`"resources":{"limits":{"memory":"4Gi"},"requests":{"memory":"1Gi"}}`: 1 << 30,
	} {
		got, err := kubeVirt.DecodeMemory(domain(members))
		require.NoError(t, err)
		assert.Equal(t, want, got, members)
	}
	for members, want := range map[string]string{
		`"memory":{"guest":"512m"}`:                                           "at least 1M",
		`"memory":{"guest":"4Gi","maxGuest":"2Gi"}`:                           "exceeds maxGuest",
		`"memory":{"guest":"1536Mi","hugepages":{"pageSize":"1Gi"}}`:          "multiple of hugepages",
		`"memory":{"guest":"-1Gi"}`:                                           "must be from 0",
		`"memory":{"hugepages":"1Gi"}`:                                        "/domain/memory/hugepages: must be a JSON object",
		`"memory":"4Gi"`:                                                      "/domain/memory: must be a JSON object",
		`"resources":{"limits":{"memory":"1Gi"},"requests":{"memory":"2Gi"}}`: "exceeds the memory limit",
	} {
		_, err := kubeVirt.DecodeMemory(domain(members))
		assert.ErrorContains(t, err, want)
	}
}

func TestEncodeMemory(t *testing.T) {
	for _, c := range []struct {
		flavor     kubevirtattr.Flavor
		base, want string
	}{
		{kubeVirt, ``, `"memory":{"guest":"4Gi"}`},
		{kubeVirt, `"resources":{"limits":{"memory":"1Gi"},"requests":{"memory":"1024Mi"}}`, `"resources":{"limits":{"memory":"4Gi"},"requests":{"memory":"4Gi"}}`},
		{harvester, `"memory":{"guest":"2Gi","maxGuest":"8Gi"},"resources":{"limits":{"memory":"8Gi"}}`, `"memory":{"guest":"4Gi","maxGuest":"8Gi"},"resources":{"limits":{"memory":"8Gi"}}`},
		{harvester, ``, `"resources":{"limits":{"memory":"4Gi"}}`},
		{harvester, `"memory":{"guest":"924Mi"},"resources":{"limits":{"memory":"1Gi"}}`, `"memory":{"guest":"4Gi"},"resources":{"limits":{"memory":"4196Mi"}}`},
	} {
		got, err := c.flavor.EncodeMemory(domain(c.base), 4<<30)
		require.NoError(t, err)
		assert.JSONEq(t, domain(c.want).String(), got.String())
		back, err := c.flavor.DecodeMemory(got)
		require.NoError(t, err)
		assert.EqualValues(t, 4<<30, back)
	}
	_, err := kubeVirt.EncodeMemory(domain(`"memory":{"guest":"1Gi"},"resources":{"limits":{"memory":"2Gi"}}`), 4<<30)
	assert.ErrorContains(t, err, "exceeds the memory limit")
	_, err = kubeVirt.EncodeMemory(domain(``), 2048)
	assert.ErrorContains(t, err, "minimum of 1M")
	for _, f := range flavors {
		_, err = f.EncodeMemory(domain(`"memory":{"guest":"1Gi","maxGuest":"2Gi"}`), 4<<30)
		assert.ErrorContains(t, err, "exceeds maxGuest")
		_, err = f.EncodeMemory(domain(`"memory":{"guest":"2Gi","hugepages":{"pageSize":"1Gi"}},"resources":{"requests":{"memory":"1Gi"}}`), 3<<29)
		assert.ErrorContains(t, err, "multiple of hugepages.pageSize")
	}
}

func TestHarvestersAnnotationDecidesOnHotplug(t *testing.T) {
	for annotation, patch := range map[string]string{
		"True":  `{"memory":{"guest":"4Gi"}}`,
		"false": `{"memory":{"guest":"4Gi"},"resources":{"limits":{"memory":"4Gi"}}}`,
	} {
		base, err := kubevirtattr.Parse([]byte(`{"metadata":{"annotations":{"harvesterhci.io/enableCPUAndMemoryHotplug":"` + annotation + `"}},
			"spec":{"template":{"spec":{"domain":{"memory":{"guest":"2Gi"},"resources":{"limits":{"memory":"2Gi"}}}}}}}`))
		require.NoError(t, err)
		edited, err := harvester.EncodeMemory(base, 4<<30)
		require.NoError(t, err)
		request, err := harvester.EditRequest(base, edited)
		require.NoError(t, err)
		assert.JSONEq(t, `{"spec":{"template":{"spec":{"domain":`+patch+`}}}}`, request.String())
	}
}

func TestAnInstancetypeOwnsTheSize(t *testing.T) {
	doc, err := kubevirtattr.Parse([]byte(`{"spec":{"instancetype":{"name":"u1.large"},"template":{"spec":{"domain":{"devices":{}}}}}}`))
	require.NoError(t, err)
	_, decodeCPU := kubeVirt.DecodeCPU(doc)
	_, encodeCPU := kubeVirt.EncodeCPU(doc, cpu.Spec{VCPUs: new(2)})
	_, decodeMemory := kubeVirt.DecodeMemory(doc)
	_, encodeMemory := kubeVirt.EncodeMemory(doc, 1<<30)
	for _, err := range []error{decodeCPU, encodeCPU, decodeMemory, encodeMemory} {
		assert.ErrorContains(t, err, "the instancetype owns")
	}
}
