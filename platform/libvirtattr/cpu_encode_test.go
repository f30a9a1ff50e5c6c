package libvirtattr_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/libvirtattr"
)

const (
	twoByTwo  = `<vcpu>4</vcpu><cpu><topology sockets="2" cores="2" threads="1"/></cpu>`
	twoCells  = `<vcpu>4</vcpu><cpu><numa><cell cpus="0-1" memory="1024"/><cell cpus="2-3" memory="1024"/></numa></cpu>`
	broadwell = `<cpu mode="custom" match="exact"><model fallback="forbid">Broadwell</model><vendor>Intel</vendor></cpu>`
	firstVCPU = `<vcpu id="0" enabled="yes" hotpluggable="no"/>`
)

// encodings also seed the fuzzer, and are defined on real libvirt.
var encodings = []struct{ name, base, spec, want string }{
	{"nothing", ``, `{}`, ``},
	{"neutral values", ``, `{"model":"","numa":false,"limit":0,"dedicated":false,"pins":{},"features":{}}`, ``},
	{"arch", ``, `{"arch":"i386"}`, `<os><type arch="i686">hvm</type></os>`},
	{"named model", `<cpu mode="host-passthrough" check="none" migratable="on"/>`, `{"model":"EPYC"}`,
		`<cpu mode="custom" check="none"><model>EPYC</model></cpu>`},
	{"fallback stays", `<cpu><model fallback="forbid">Haswell</model></cpu>`, `{"model":"Broadwell"}`,
		`<cpu mode="custom"><model fallback="forbid">Broadwell</model></cpu>`},
	{"a mode has no model", broadwell, `{"model":"host-model"}`, `<cpu mode="host-model"/>`},
	{"vendor_id stays", `<cpu><model vendor_id="GenuineIntel">Haswell</model></cpu>`, `{"model":"host-model"}`,
		`<cpu mode="host-model"><model vendor_id="GenuineIntel"/></cpu>`},
	{"reset", broadwell, `{"model":""}`, ``},
	{"text stays text", ``, `{"model":"a\"b',c]]></model><x y='&amp;"}`,
		`<cpu mode="custom"><model>a"b',c]]&gt;&lt;/model&gt;&lt;x y='&amp;amp;</model></cpu>`},
	{"features keep their order", `<cpu mode="maximum"><feature name="vmx"/><feature name="hle"/></cpu>`,
		`{"features":{"vmx":"disable","sse4_2":"force","aes":"optional"}}`,
		`<cpu mode="maximum"><feature name="vmx" policy="disable"/><feature name="aes" policy="optional"/><feature name="sse4.2" policy="force"/></cpu>`},
	{"vcpus alone", ``, `{"vcpus":4,"online":4}`, `<vcpu>4</vcpu>`},
	{"online alone", ``, `{"online":3}`, `<vcpu>3</vcpu>`},
	{"online stays", `<vcpu current="2">4</vcpu>`, `{"vcpus":8}`, `<vcpu current="2">8</vcpu>`},
	{"topology alone", `<vcpu>1</vcpu>`, `{"sockets":2,"cores":2}`, twoByTwo},
	{"cores divide the vcpus", `<vcpu>4</vcpu>`, `{"cores":2}`, twoByTwo},
	{"room for online", ``, `{"cores":2,"online":3}`, `<vcpu current="3">4</vcpu><cpu><topology sockets="2" cores="2" threads="1"/></cpu>`},
	{"vcpus follow", twoByTwo, `{"dies":2}`, `<vcpu>8</vcpu><cpu><topology sockets="2" dies="2" cores="2" threads="1"/></cpu>`},
	{"sockets follow", twoByTwo, `{"vcpus":6}`, `<vcpu>6</vcpu><cpu><topology sockets="3" cores="2" threads="1"/></cpu>`},
	{"cores follow", twoByTwo, `{"vcpus":6,"sockets":2}`, `<vcpu>6</vcpu><cpu><topology sockets="2" cores="3" threads="1"/></cpu>`},
	{"states grow", `<vcpu current="1">2</vcpu><vcpus>` + firstVCPU + `</vcpus>`, `{"vcpus":3,"online":2}`,
		`<vcpu current="2">3</vcpu><vcpus>` + firstVCPU + `<vcpu id="1" enabled="yes" hotpluggable="yes"/><vcpu id="2" enabled="no" hotpluggable="yes"/></vcpus>`},
	{"states shrink", `<vcpu>2</vcpu><vcpus>` + firstVCPU + `<vcpu id="1" enabled="yes" hotpluggable="no"/></vcpus>`, `{"online":1}`,
		`<vcpu current="1">2</vcpu><vcpus>` + firstVCPU + `<vcpu id="1" enabled="no" hotpluggable="yes"/></vcpus>`},
	{"affinity", `<vcpu placement="auto">2</vcpu>`, `{"affinity":"0-3,^1"}`, `<vcpu placement="static" cpuset="0,2-3">2</vcpu>`},
	{"affinity alone", ``, `{"affinity":"1"}`, `<vcpu placement="static" cpuset="1">1</vcpu>`},
	{"NUMA on", `<memory unit="MiB">2</memory>`, `{"vcpus":2,"numa":true}`,
		`<memory unit="KiB">2048</memory><vcpu>2</vcpu><cpu><numa><cell id="0" cpus="0-1" memory="2048" unit="KiB"/></numa></cpu>`},
	{"cells stay", twoCells, `{"numa":true}`, twoCells},
	{"one cell follows", `<vcpu>2</vcpu><cpu><numa><cell cpus="0-1" memory="1024"/></numa></cpu>`, `{"vcpus":1}`,
		`<vcpu>1</vcpu><cpu><numa><cell cpus="0" memory="1024"/></numa></cpu>`},
	{"NUMA off keeps the memory", twoCells, `{"numa":false}`, `<memory unit="KiB">2048</memory><vcpu>4</vcpu>`},
	{"limit replaces a quota per vCPU", `<cputune><quota>5000</quota><emulator_quota>7000</emulator_quota></cputune>`, `{"limit":0.7}`,
		`<cputune><global_period>100000</global_period><global_quota>70000</global_quota><emulator_quota>7000</emulator_quota></cputune>`},
	{"the same limit", `<cputune><quota>50000</quota></cputune>`, `{"limit":0.5}`, `<cputune><quota>50000</quota></cputune>`},
	{"the period stays", `<cputune><global_period>2000</global_period></cputune>`, `{"limit":2}`,
		`<cputune><global_period>2000</global_period><global_quota>4000</global_quota></cputune>`},
	{"a small limit", ``, `{"limit":0.001}`, `<cputune><global_period>1000000</global_period><global_quota>1000</global_quota></cputune>`},
	{"a third", ``, `{"limit":0.3333333333333333}`, `<cputune><global_period>999999</global_period><global_quota>333333</global_quota></cputune>`},
	{"no limit", `<cputune><global_quota>5000</global_quota></cputune>`, `{"limit":0}`, ``},
	{"shares and pins", `<vcpu>2</vcpu>`, `{"shares":200,"pins":{"1":"7","0":"5,4"}}`,
		`<vcpu>2</vcpu><cputune><shares>200</shares><vcpupin vcpu="0" cpuset="4-5"/><vcpupin vcpu="1" cpuset="7"/></cputune>`},
}

func TestEncodeCPU(t *testing.T) {
	for _, c := range encodings {
		t.Run(c.name, func(t *testing.T) {
			base := domain(t, c.base)
			encoded, err := libvirtattr.EncodeCPU(base, spec(t, c.spec))
			require.NoError(t, err)
			requireDomain(t, c.want, encoded)
		})
	}
}

func TestEncodeRefusals(t *testing.T) {
	for _, c := range []struct {
		base, spec string
		field      cpu.Field
		cause      string
	}{
		{``, `{"request":1}`, cpu.FieldRequest, "libvirt cannot express"},
		{``, `{"dedicated":true}`, cpu.FieldDedicated, "libvirt cannot express"},
		{``, `{"features":{"aes":"require"}}`, cpu.FieldFeatures, "needs a model"},
		{`<cpu mode="maximum"><feature name="aes"/></cpu>`, `{"model":""}`, cpu.FieldFeatures, "needs a model"},
		{``, `{"model":"maximum","features":{"hv-evmcs":"require"}}`, cpu.FieldFeatures, "hyperv"},
		{``, `{"model":"maximum","features":{"a\"/><b,]":"require"}}`, cpu.FieldFeatures, "letters and digits"},
		{``, `{"arch":"x86_64\" machine=\"q35"}`, cpu.FieldArch, "not the name"},
		{``, `{"model":"a\u0000b"}`, cpu.FieldModel, "not printable"},
		{``, `{"limit":0.0001}`, cpu.FieldLimit, "minimum"},
		{``, `{"limit":0.1234567}`, cpu.FieldLimit, "six decimals"},
		{``, `{"pins":{"1":"0"}}`, cpu.FieldPins, "no vCPU 1"},
		{`<cputune/><cputune/>`, `{"shares":5}`, cpu.FieldPins, "<cputune> may appear only once"},
		{twoByTwo, `{"vcpus":5}`, cpu.FieldVCPUs, "product"},
		{twoByTwo, `{"online":5}`, cpu.FieldOnline, "maximum of 4"},
		{twoCells, `{"vcpus":2}`, cpu.FieldNUMA, "no vCPU 2"},
	} {
		t.Run(c.spec, func(t *testing.T) {
			_, err := libvirtattr.EncodeCPU(domain(t, c.base), spec(t, c.spec))
			requireFault(t, err, c.field, c.cause)
		})
	}
}

func TestTheRestOfTheDomainIsLeftAlone(t *testing.T) {
	const rest = `<name>web</name><metadata><a:b xmlns:a="urn:a">c</a:b></metadata><os><type machine="q35">hvm</type></os>
		<cputune><emulatorpin cpuset="1"/></cputune><devices><disk type="file"><source file="/a"/></disk></devices>`
	const inCPU = `<cache mode="disable"/><maxphysaddr mode="emulate" bits="40"/>`
	base := domain(t, rest+`<cpu check="full">`+inCPU+`</cpu>`)
	encoded, err := libvirtattr.EncodeCPU(base, spec(t, `{"model":"maximum"}`))
	require.NoError(t, err)
	requireDomain(t, rest+`<cpu mode="maximum" check="full">`+inCPU+`</cpu>`, encoded)
}

func TestReportedCases(t *testing.T) {
	type input struct {
		Mode, Model                   string
		VCPU, Sockets, Cores, Threads *int
	}
	type outcome struct {
		LogicalCPUs int `json:"logical_cpus"`
	}
	in, _ := platformtest.Report[input, outcome](t, "libvirt-model-needs-custom-mode")
	encoded, err := libvirtattr.EncodeCPU(computeattr.Blob{}, cpu.Spec{Model: &in.Mode})
	require.NoError(t, err)
	requireDomain(t, `<cpu mode="host-model"/>`, encoded)

	in, want := platformtest.Report[input, outcome](t, "libvirt-custom-model-and-topology")
	encoded, err = libvirtattr.EncodeCPU(computeattr.Blob{}, cpu.Spec{Model: &in.Model, VCPUs: in.VCPU, Sockets: in.Sockets, Cores: in.Cores, Threads: in.Threads})
	require.NoError(t, err)
	requireDomain(t, `<vcpu>8</vcpu><cpu mode="custom"><model>Broadwell</model><topology sockets="2" cores="2" threads="2"/></cpu>`, encoded)
	assert.Equal(t, want.LogicalCPUs, *decode(t, encoded).VCPUs)
}

func TestApplyCPU(t *testing.T) {
	const qemu64 = `<os><type arch="x86_64"/></os><cpu mode="custom"><model>qemu64</model><feature name="aes" policy="require"/></cpu>`
	for _, c := range []struct{ name, base, previous, config, want string }{
		{"reset", broadwell, `{"model":"Broadwell"}`, `{"model":""}`, ``},
		{"the driver's default is a finished reset", qemu64, `{"model":""}`, `{"model":"","vcpus":2}`, qemu64 + `<vcpu>2</vcpu>`},
		{"others' features stay", `<cpu mode="maximum"><feature name="sse4_1"/><feature name="hle"/></cpu>`,
			`{"features":{"sse4.1":"require"}}`, `{"features":{"aes":"force"}}`,
			`<cpu mode="maximum"><feature name="hle" policy="require"/><feature name="aes" policy="force"/></cpu>`},
		{"others' pins stay", `<vcpu>2</vcpu><cputune><vcpupin vcpu="0" cpuset="1"/><vcpupin vcpu="1" cpuset="2"/></cputune>`,
			`{"pins":{"0":"1"}}`, `{}`, `<vcpu>2</vcpu><cputune><vcpupin vcpu="1" cpuset="2"/></cputune>`},
		{"topology dropped", twoByTwo, `{"sockets":2,"cores":2,"vcpus":4}`, `{"vcpus":4}`, `<vcpu>4</vcpu>`},
		{"sockets dropped", twoByTwo, `{"sockets":2,"cores":2}`, `{"cores":2}`, `<vcpu>2</vcpu><cpu><topology sockets="1" cores="2" threads="1"/></cpu>`},
		{"online dropped", `<vcpu current="2">4</vcpu>`, `{"online":2}`, `{}`, `<vcpu>4</vcpu>`},
		{"arch dropped", `<os><type arch="i686">hvm</type></os>`, `{"arch":"i686"}`, `{}`, `<os><type>hvm</type></os>`},
	} {
		t.Run(c.name, func(t *testing.T) {
			base, config := domain(t, c.base), spec(t, c.config)
			applied, err := libvirtattr.ApplyCPU(base, diff(t, spec(t, c.previous), config, base))
			require.NoError(t, err)
			requireDomain(t, c.want, applied)
			requireSettled(t, config, applied)
		})
	}
}

func TestAResetNamesTheFeaturesInItsWay(t *testing.T) {
	base := domain(t, `<cpu mode="host-model"><feature name="hle"/><feature name="aes"/></cpu>`)
	_, err := libvirtattr.ApplyCPU(base, diff(t, spec(t, `{"model":"host-model","features":{"aes":"require"}}`), spec(t, `{"model":""}`), base))
	requireFault(t, err, cpu.FieldModel, "would keep hle: set a model, such as host-model, or remove the features first")
}

var cpuGroups = [][]string{
	{`{"model":""}`, `{"model":"EPYC"}`, `{"model":"host-model","features":{"aes":"require"}}`, `{"model":"maximum","features":{"hle":"disable"}}`},
	{`{"vcpus":3}`, `{"vcpus":6,"online":2}`, `{"sockets":2,"cores":3}`, `{"sockets":1,"cores":2,"threads":2,"online":3}`, `{"sockets":2,"dies":2,"cores":2,"vcpus":8}`},
	{`{"numa":true}`, `{"numa":false}`}, {`{"shares":50}`}, {`{"limit":0}`, `{"limit":1.25}`},
	{`{"affinity":"0-3"}`, `{"affinity":"1"}`}, {`{"pins":{"0":"1"}}`, `{"pins":{"0":"2-3"}}`},
}

// runHistory edits a config at random. After each apply, the domain that store
// gives back must mean what one made afresh from that config would.
func runHistory(t *testing.T, steps int, store func(computeattr.Blob) computeattr.Blob) {
	random := rand.New(rand.NewPCG(3, 4))
	empty := store(domain(t, `<memory>4096</memory>`))
	remote, previous := empty, cpu.Spec{}
	for range steps {
		config := platformtest.RandomSpec(t, random, cpuGroups)
		applied, err := libvirtattr.ApplyCPU(remote, diff(t, previous, config, remote))
		require.NoError(t, err, "%s to %s", text(t, previous), text(t, config))
		remote = store(applied)
		requireSettled(t, config, remote)

		fresh, err := libvirtattr.EncodeCPU(empty, config)
		require.NoError(t, err)
		want, err := libvirtattr.CPU().Effective(decode(t, fresh))
		require.NoError(t, err)
		got, err := libvirtattr.CPU().Effective(decode(t, remote))
		require.NoError(t, err)
		require.JSONEq(t, text(t, want), text(t, got), "%s to %s", text(t, previous), text(t, config))
		require.EqualValues(t, 4096<<10, memoryOf(t, remote))
		previous = config
	}
}

func TestHistoriesLeaveNothingBehind(t *testing.T) {
	runHistory(t, 1000, func(d computeattr.Blob) computeattr.Blob { return parseXML(t, formatXML(t, d)) })
}
