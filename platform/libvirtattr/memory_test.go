package libvirtattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

const module = `<devices><memory model="dimm"><target><size unit="MiB">1</size></target></memory></devices>`

func memoryOf(t testing.TB, domain computeattr.Blob) int64 {
	t.Helper()
	bytes, err := libvirtattr.DecodeMemory(domain)
	require.NoError(t, err)
	return bytes
}

// sizes are in KiB, and are also checked against real libvirt.
var sizes = map[string]int64{
	`<memory>2048</memory>`: 2048, `<memory unit="b">1025</memory>`: 2, `<memory unit="KB">2000</memory>`: 1954,
	`<memory unit="GB">2</memory>`: 1953125, `<memory unit="g">2</memory>`: 2097152, `<memory unit="m">512</memory>`: 524288,
	twoCells: 2048,
}

func TestDecodeMemory(t *testing.T) {
	assert.Zero(t, memoryOf(t, computeattr.Blob{}))
	for document, want := range sizes {
		assert.Equal(t, want<<10, memoryOf(t, domain(t, document)), document)
	}
	assert.EqualValues(t, 3<<20, memoryOf(t, domain(t, `<memory>1</memory>`+twoCells+module)))
	for document, cause := range map[string]string{
		`<memory>0</memory>`: "above 0", `<memory unit="E">8</memory>`: "8 EiB", `<memory unit="Gi">2</memory>`: `unit="Gi"`,
		`<memory>1</memory><memory>2</memory>`:                                           "only once",
		`<cpu><numa><cell memory="4" unit="E"/><cell memory="4" unit="E"/></numa></cpu>`: "8 EiB",
	} {
		_, err := libvirtattr.DecodeMemory(domain(t, document))
		assert.ErrorContains(t, err, cause, document)
	}
}

func TestEncodeMemory(t *testing.T) {
	const memory, current = `<memory unit="KiB">4096</memory>`, `<currentMemory unit="KiB">4096</currentMemory>`
	for base, want := range map[string]string{
		``: memory,
		`<memory unit="G" dumpCore="off">1</memory>`:                               `<memory unit="KiB" dumpCore="off">4096</memory>`,
		`<memory unit="M">1</memory><currentMemory>1024</currentMemory>`:           memory + current,
		`<memory unit="M">1</memory><currentMemory>512</currentMemory>`:            memory + `<currentMemory>512</currentMemory>`,
		`<memory unit="G">1</memory><currentMemory>8192</currentMemory>`:           memory + current,
		`<cpu><numa><cell cpus="0" memory="1"/></numa></cpu>` + module:             memory + `<cpu><numa><cell cpus="0" memory="3072" unit="KiB"/></numa></cpu>` + module,
		`<cpu><numa><cell memory="1024"/><cell memory="1" unit="M"/></numa></cpu>`: memory + `<cpu><numa><cell memory="2048" unit="KiB"/><cell memory="2048" unit="KiB"/></numa></cpu>`,
	} {
		original := domain(t, base)
		encoded, err := libvirtattr.EncodeMemory(original, 4<<20)
		require.NoError(t, err, base)
		requireDomain(t, want, encoded)
		assert.EqualValues(t, 4<<20, memoryOf(t, encoded))
	}
	for _, c := range []struct {
		base  string
		bytes int64
		cause string
	}{
		{``, 1025, "whole number of KiB"},
		{``, 0, "positive"},
		{`<memory>1</memory><memory>2</memory>`, 1 << 20, "only once"},
		{`<maxMemory slots="2">1024</maxMemory>`, 2 << 20, "exceeds <maxMemory>"},
		{module, 1 << 20, "memory modules"},
		{twoCells, 3 << 10, "shared equally"},
		{`<cpu><numa><cell memory="1"/><cell memory="2"/></numa></cpu>`, 4 << 20, "differ in size"},
	} {
		_, err := libvirtattr.EncodeMemory(domain(t, c.base), c.bytes)
		assert.ErrorContains(t, err, c.cause)
	}
}
