package libvirtattr_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/libvirtattr"
)

func TestVectors(t *testing.T) {
	causes := map[string]string{
		"current above maximum": "5 exceeds the maximum of 4", "excluded range": "^ takes one number",
		"empty set": "no CPU is left", "feature without model": "needs a model", "feature twice": "named twice",
		"Proxmox spelling": "unknown mode", "Kubernetes unit": `unit="Gi"`, "topology mismatch": "topology's product",
	}
	for _, vector := range platformtest.Vectors(t, "libvirt") {
		t.Run(vector.Name, func(t *testing.T) {
			parsed, err := libvirtattr.Parse(vector.Document())
			require.NoError(t, err)
			decoded, cpuErr := libvirtattr.DecodeCPU(parsed)
			memory, memoryErr := libvirtattr.DecodeMemory(parsed)
			if err = errors.Join(cpuErr, memoryErr); vector.Error != "" {
				require.Contains(t, causes, vector.Name)
				require.ErrorContains(t, err, causes[vector.Name])
				return
			}
			require.NoError(t, err)
			vector.Check(t, libvirtattr.CPU(), decoded, memory)
			requireSettled(t, decoded, domain(t, vector.Echo+`<os><type arch="x86_64">hvm</type></os>`))
		})
	}
}

func TestDecodeCPU(t *testing.T) {
	assert.Equal(t, cpu.Spec{}, decode(t, computeattr.Blob{}))
	for document, want := range map[string]string{
		`<cpu/><cputune><shares>0</shares></cputune>`:                                          `{}`,
		"<vcpu>\n 2\n</vcpu><cpu><model>\n EPYC\n</model></cpu>":                               `{"vcpus":2,"model":"EPYC"}`,
		`<cpu mode="host-passthrough"><model>EPYC</model></cpu>`:                               `{"model":"host-passthrough"}`,
		`<cpu mode="host-model"><feature name="sse4_1"/></cpu>`:                                `{"model":"host-model","features":{"sse4.1":"require"}}`,
		`<vcpu placement="auto" cpuset="1">2</vcpu>`:                                           `{"vcpus":2}`,
		`<vcpu>4</vcpu><cputune><quota>50000</quota></cputune>`:                                `{"vcpus":4,"limit":2}`,
		`<vcpu current="3">4</vcpu><cputune><quota>10000</quota></cputune>`:                    `{"vcpus":4,"online":3,"limit":0.3}`,
		`<cputune><quota>50000</quota><global_quota>70000</global_quota></cputune>`:            `{"limit":0.5}`,
		`<vcpu>2</vcpu><vcpus><vcpu id="0" enabled="yes"/><vcpu id="1" enabled="no"/></vcpus>`: `{"vcpus":2,"online":1}`,
	} {
		assert.JSONEq(t, want, text(t, decode(t, domain(t, document))), document)
	}
}

func TestInvalidDomains(t *testing.T) {
	for _, c := range []struct {
		document string
		field    cpu.Field
		cause    string
	}{
		{`<os><type arch="amd64"/></os>`, cpu.FieldArch, `as "x86_64"`},
		{`<vcpu>0</vcpu>`, cpu.FieldVCPUs, "minimum is 1"},
		{`<vcpu>18446744073709551615</vcpu>`, cpu.FieldVCPUs, "maximum is 65535"},
		{`<vcpu>1</vcpu><vcpu>2</vcpu>`, cpu.FieldVCPUs, "only once"},
		{`<cputune><shares>5</shares><shares>6</shares></cputune>`, cpu.FieldShares, "only once"},
		{`<vcpu current="0">2</vcpu>`, cpu.FieldOnline, "minimum is 1"},
		{`<vcpu cpuset="">2</vcpu>`, cpu.FieldAffinity, "empty"},
		{`<vcpu cpuset="0-2000000000">2</vcpu>`, cpu.FieldAffinity, "limit of 16383"},
		{`<cpu><topology sockets="1" cores="1"/></cpu>`, cpu.FieldThreads, "<topology threads> needs a value"},
		{`<cpu><topology sockets="1" dies="0" cores="1" threads="1"/></cpu>`, cpu.FieldDies, "minimum is 1"},
		{`<cpu><topology sockets="2" cores="1" threads="1"/></cpu>`, cpu.FieldVCPUs, "<vcpu> is missing"},
		{`<cpu mode="host-model" migratable="on"/>`, cpu.FieldModel, "migratable"},
		{`<cpu><model>host-model</model></cpu>`, cpu.FieldModel, "is a mode"},
		{`<cpu><model fallback="allow"/></cpu>`, cpu.FieldModel, "no name"},
		{`<cpu mode="maximum"><feature name="aes" policy="Require"/></cpu>`, cpu.FieldFeatures, "no such policy"},
		{`<cpu mode="maximum"><feature name="pni"/><feature name="sse3"/></cpu>`, cpu.FieldFeatures, "twice"},
		{`<cpu><numa><cell cpus="0-1" memory="1"/></numa></cpu>`, cpu.FieldNUMA, "no vCPU 1"},
		{`<cpu><numa><cell cpus="0" memory="1"/><cell cpus="0" memory="1"/></numa></cpu>`, cpu.FieldNUMA, "two cells"},
		{`<cputune><vcpupin vcpu="1" cpuset="1"/></cputune>`, cpu.FieldPins, "no vCPU 1"},
		{`<cputune><vcpupin vcpu="0" cpuset="1"/><vcpupin vcpu="0" cpuset="2"/></cputune>`, cpu.FieldPins, "twice"},
		{`<cputune><shares>262145</shares></cputune>`, cpu.FieldShares, "262144"},
		{`<cputune><period>999</period></cputune>`, cpu.FieldLimit, "<period>"},
		{`<cputune><global_quota>999</global_quota></cputune>`, cpu.FieldLimit, "<global_quota>"},
	} {
		t.Run(c.document, func(t *testing.T) {
			_, err := libvirtattr.DecodeCPU(domain(t, c.document))
			requireFault(t, err, c.field, c.cause)
		})
	}
}

func TestWarnings(t *testing.T) {
	for config, want := range map[string]cpu.Field{
		`{"model":"Skylake-Server-noTSX-IBRS"}`: "", `{"model":"EPYC-Milan-v3"}`: "", `{"model":"cortex-a72"}`: "",
		`{"arch":"arm64","model":"a64fx"}`: "", `{"model":"host-model","shares":10000}`: "",
		`{"model":"host"}`: cpu.FieldModel, `{"model":"x86-64-v2-AES"}`: cpu.FieldModel, `{"arch":"z80"}`: cpu.FieldArch,
		`{"clusters":2}`: cpu.FieldClusters, `{"shares":1}`: cpu.FieldShares, `{"shares":10001}`: cpu.FieldShares,
	} {
		warnings, err := libvirtattr.CPU().Validate(spec(t, config))
		require.NoError(t, err)
		var got cpu.Field
		for _, warning := range warnings {
			got += warning.Field
		}
		assert.Equal(t, want, got, config)
	}
}

// FuzzRoundTrip encodes any Spec into any domain. The result must read back with
// nothing left to change, through XML, or the Spec must be refused by field.
func FuzzRoundTrip(f *testing.F) {
	for _, vector := range platformtest.Vectors(f, "libvirt") {
		f.Add(string(vector.Document()), `{"vcpus":6,"online":2,"model":"a\"<b>","limit":0.7,"numa":true}`)
	}
	for _, c := range encodings {
		f.Add("<domain>"+c.base+"</domain>", c.spec)
	}
	f.Fuzz(func(t *testing.T, document, config string) {
		base, err := libvirtattr.Parse([]byte(document))
		if err == nil {
			_, err = libvirtattr.FormatXML(base) // encoding/xml takes more names than XML does.
		}
		if err != nil {
			return
		}
		if bytes, err := libvirtattr.DecodeMemory(base); err == nil && bytes > 0 {
			sized, err := libvirtattr.EncodeMemory(computeattr.Blob{}, bytes)
			require.NoError(t, err)
			require.Equal(t, bytes, memoryOf(t, sized))
		}
		if decoded, err := libvirtattr.DecodeCPU(base); err == nil {
			fresh, err := libvirtattr.EncodeCPU(computeattr.Blob{}, decoded)
			require.NoError(t, err)
			requireSettled(t, decoded, fresh)
		}
		wanted, err := cpu.Parse([]byte(config))
		if err != nil {
			return
		}
		encoded, err := libvirtattr.EncodeCPU(base, wanted)
		if err != nil {
			require.ErrorAs(t, err, new(*cpu.FieldError))
			return
		}
		requireSettled(t, wanted, parseXML(t, formatXML(t, encoded)))
	})
}
