package foremanattr_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
)

const (
	vsphere = foremanattr.VSphere
	libvirt = foremanattr.Libvirt
	proxmox = foremanattr.Proxmox
)

func specOf(t testing.TB, text string) cpu.Spec {
	t.Helper()
	spec, err := cpu.Parse([]byte(text))
	require.NoError(t, err)
	return spec
}

func TestVectors(t *testing.T) {
	causes := map[string]string{
		"vsphere not divisible": "multiple of corespersocket", "vsphere not a number": "/cpus: not a count", "libvirt host-model": "migratable",
	}
	for _, v := range platformtest.Vectors(t, string(vsphere), string(libvirt)) {
		t.Run(v.Name, func(t *testing.T) {
			flavor, doc := foremanattr.Flavor(v.Platform), blob(string(v.Document()))
			spec, cpuErr := flavor.DecodeCPU(doc)
			memory, memoryErr := flavor.DecodeMemory(doc)
			if v.Error != "" {
				require.Contains(t, causes, v.Name)
				require.ErrorContains(t, cpuErr, causes[v.Name])
				return
			}
			require.NoError(t, errors.Join(cpuErr, memoryErr))
			v.Check(t, flavor.CPU(), spec, memory)
		})
	}
}

func TestEncodeCPU(t *testing.T) {
	for _, c := range []struct {
		flavor           foremanattr.Flavor
		base, spec, want string
	}{
		{vsphere, `{"cpus":"2"}`, `{"model":""}`, `{"cpus":"2"}`},
		{vsphere, ``, `{"vcpus":4,"online":4,"threads":1}`, `{"cpus":4}`},
		{vsphere, ``, `{"sockets":2,"cores":3}`, `{"cpus":6,"corespersocket":3}`},
		{vsphere, ``, `{"sockets":2,"vcpus":8}`, `{"cpus":8,"corespersocket":4}`},
		{vsphere, ``, `{"cores":2}`, `{"cpus":2,"corespersocket":2}`},
		{vsphere, `{"cpus":"8"}`, `{"cores":2}`, `{"cpus":"8","corespersocket":2}`},
		{vsphere, `{"corespersocket":"4"}`, `{"sockets":2}`, `{"cpus":8,"corespersocket":"4"}`},
		{libvirt, ``, `{"sockets":4,"cores":1}`, `{"cpus":4}`},
		{libvirt, `{"cpu":{"mode":"maximum"}}`, `{"model":"EPYC"}`, `{"cpu":{"model":{"name":"EPYC"}}}`},
		{libvirt, `{"cpu":{"model":{"name":"a","fallback":"forbid"}}}`, `{"model":"b"}`, `{"cpu":{"model":{"name":"b","fallback":"forbid"}}}`},
		{libvirt, `{"cpu":{"model":{"name":"a"}}}`, `{"model":"maximum"}`, `{"cpu":{"mode":"maximum"}}`},
		{libvirt, `{"cpu":{"mode":"maximum"}}`, `{"model":""}`, `{}`},
		{proxmox, ``, `{"vcpus":2}`, `{"config_attributes":{"sockets":1,"cores":2}}`},
		{
			proxmox, `{"config_attributes":{"cpu_type":"a","aes":"+1","pcid":"0"}}`, `{"model":"host-passthrough","features":{"spec-ctrl":"require"}}`,
			`{"config_attributes":{"cpu_type":"host","pcid":"0","spectre":"+1"}}`,
		},
		{proxmox, `{"config_attributes":{"cpu":"a,flags=-aes"}}`, `{"model":"b"}`, `{"config_attributes":{"cpu_type":"b","aes":"-1"}}`},
		{proxmox, `{"config_attributes":{"cpu":"a,hidden=1"}}`, `{"model":"b"}`, `{"config_attributes":{"cpu":"b,hidden=1"}}`},
		{proxmox, `{"config_attributes":{"cpu_type":"a"}}`, `{"features":{"nested-virt":"require"}}`, `{"config_attributes":{"cpu":"a,flags=+nested-virt"}}`},
		{proxmox, `{"config_attributes":{"cpu_type":"a"}}`, `{"model":""}`, `{"config_attributes":{}}`},
	} {
		got, err := c.flavor.EncodeCPU(blob(c.base), specOf(t, c.spec))
		require.NoError(t, err, c.spec)
		assert.JSONEq(t, c.want, got.String(), c.spec)
	}
}

func TestEncodeCPURefusesByName(t *testing.T) {
	for _, c := range []struct {
		flavor foremanattr.Flavor
		spec   cpu.Spec
		want   cpu.Field
	}{
		{vsphere, cpu.Spec{Model: new("EPYC")}, cpu.FieldModel},
		{vsphere, cpu.Spec{VCPUs: new(4), Online: new(2)}, cpu.FieldOnline},
		{vsphere, cpu.Spec{VCPUs: new(4)}, cpu.FieldCores},
		{libvirt, cpu.Spec{Cores: new(2)}, cpu.FieldCores},
		{libvirt, cpu.Spec{Sockets: new(2), VCPUs: new(4)}, cpu.FieldSockets},
		{libvirt, cpu.Spec{Arch: new("x86_64")}, cpu.FieldArch},
		{libvirt, cpu.Spec{Model: new(cpu.HostModel)}, cpu.FieldModel},
		{libvirt, cpu.Spec{Model: new(`a</model>"]`)}, cpu.FieldModel},
		{proxmox, cpu.Spec{Threads: new(2)}, cpu.FieldThreads},
	} {
		_, err := c.flavor.EncodeCPU(blob(`{"corespersocket":3}`), c.spec)
		var fault *cpu.FieldError
		require.ErrorAs(t, err, &fault, c.want)
		assert.Equal(t, c.want, fault.Field)
	}
}

func TestDecodeNamesTheKey(t *testing.T) {
	for _, c := range []struct {
		flavor    foremanattr.Flavor
		doc, path string
	}{
		{vsphere, `{"cpus":0}`, "/cpus"},
		{vsphere, `{"memory_mb":"4G"}`, "/memory_mb"},
		{libvirt, `{"memory":"2 GB"}`, "/memory"},
		{libvirt, `{"cpu":"host"}`, "/cpu"},
		{libvirt, `{"cpu":{"mode":"host"}}`, "/cpu/mode"},
		{proxmox, `{"config_attributes":[]}`, "/config_attributes"},
		{proxmox, `{"config_attributes":{"aes":"+1"}}`, "/config_attributes/cpu_type"},
		{proxmox, `{"config_attributes":{"cpu_type":"host","aes":1}}`, "/config_attributes/aes"},
		{proxmox, `{"config_attributes":{"cores":"2","vcpus":"3"}}`, "/config_attributes/vcpus"},
	} {
		_, cpuErr := c.flavor.DecodeCPU(blob(c.doc))
		_, memoryErr := c.flavor.DecodeMemory(blob(c.doc))
		var fault *computeattr.Error
		require.ErrorAs(t, errors.Join(cpuErr, memoryErr), &fault, c.doc)
		assert.Equal(t, c.path, fault.Path)
	}
}

func TestMemory(t *testing.T) {
	for flavor, c := range map[foremanattr.Flavor]struct{ want, unit string }{
		vsphere: {`{"memory_mb":2048}`, "MiB"}, libvirt: {`{"memory":2147483648}`, "KiB"}, proxmox: {`{"config_attributes":{"memory":2048}}`, "MiB"},
	} {
		doc, err := flavor.EncodeMemory(computeattr.Blob{}, 2<<30)
		require.NoError(t, err)
		assert.JSONEq(t, c.want, doc.String())
		_, err = flavor.EncodeMemory(doc, 2<<30+1)
		assert.ErrorContains(t, err, c.unit)
	}
	bytes, err := libvirt.DecodeMemory(blob(`{"memory":1073741824,"memory_size":1048576,"max_memory_size":2097152}`))
	require.NoError(t, err)
	assert.EqualValues(t, 2<<30, bytes, "the balloon is not the VM's size")
}

func TestGenericAsksForAFlavor(t *testing.T) {
	var none computeattr.Blob
	_, decodeCPU := foremanattr.Generic.DecodeCPU(none)
	_, encodeCPU := foremanattr.Generic.EncodeCPU(none, cpu.Spec{})
	_, decodeMemory := foremanattr.Generic.DecodeMemory(none)
	_, encodeMemory := foremanattr.Generic.EncodeMemory(none, 1<<30)
	for _, err := range []error{decodeCPU, encodeCPU, decodeMemory, encodeMemory} {
		assert.ErrorContains(t, err, "foreman-vsphere")
	}
}

// FuzzHash reads any hash as each flavor. Its CPU must encode for every flavor
// with the same meaning, or be refused by name; and as a configuration it must
// plan, converge, and give a request or an error.
func FuzzHash(f *testing.F) {
	for _, v := range platformtest.Vectors(f, string(vsphere), string(libvirt)) {
		f.Add(v.Document())
	}
	f.Add([]byte(`{"config_attributes":{"cpu_type":"host","aes":"-1","sockets":"2","cores":3,"vcpus":"4"}}`))
	f.Add([]byte(`{"volumes_attributes":[{"size":"64","size_gb":30},{"id":"scsi1"},{"cdrom":"a:b"},{}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := computeattr.Parse(data)
		if err != nil {
			return
		}
		for flavor, remote := range map[foremanattr.Flavor]string{vsphere: vsphereVM, libvirt: `{"cpus":1}`, proxmox: proxmoxVM} {
			if spec, err := flavor.DecodeCPU(doc); err == nil {
				checkConversions(t, flavor, spec)
			}
			plan, err := flavor.Rules().Plan(computeattr.Input{Config: doc, Remote: blob(remote)})
			if err != nil {
				continue
			}
			assert.Empty(t, platformtest.Changes(planOf(t, flavor.Rules(), doc.String(), doc.String(), plan.Merged().String())))
			if _, err := flavor.UpdateRequest(plan); err != nil {
				require.ErrorAs(t, err, new(*computeattr.Error))
			}
		}
	})
}

func checkConversions(t *testing.T, from foremanattr.Flavor, spec cpu.Spec) {
	want, err := from.CPU().Effective(spec)
	require.NoError(t, err)
	for _, to := range concrete {
		encoded, err := to.EncodeCPU(computeattr.Blob{}, spec)
		if err != nil && to != from {
			require.ErrorAs(t, err, new(*cpu.FieldError))
			continue
		}
		require.NoError(t, err)
		decoded, err := to.DecodeCPU(encoded)
		require.NoError(t, err)
		got, err := to.CPU().Effective(decoded)
		require.NoError(t, err)
		assert.Equal(t, []*int{want.VCPUs, want.Online}, []*int{got.VCPUs, got.Online})
		if to == from {
			assert.Empty(t, cmp.Diff(want, got))
		}
	}
}

func TestEncodeCPUOverwritesMalformedCounts(t *testing.T) {
	doc, err := foremanattr.VSphere.EncodeCPU(computeattr.MustParse(`{"cpus":"0","corespersocket":"0"}`), cpu.Spec{VCPUs: new(4), Cores: new(2)})
	require.NoError(t, err)
	assert.JSONEq(t, `{"cpus":4,"corespersocket":2}`, doc.String())
}
