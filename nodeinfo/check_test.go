package nodeinfo_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

func checkedHosts(t *testing.T) map[string]nodeinfo.Info {
	caps, domcaps := string(read(t, "testdata/x86.xml")), string(read(t, "testdata/domcaps.xml"))
	plain, cpuMap := parse(t, caps), toyMap(t)
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(domcaps) }
	return map[string]nodeinfo.Info{
		"plain":       plain,
		"map":         plain.WithCPUMap(cpuMap),
		"old map":     parse(t, strings.Replace(caps, "Haswell", "Newer", 1)).WithCPUMap(cpuMap),
		"domcaps":     withDomcaps(t, plain, domcaps),
		"both":        withDomcaps(t, plain, domcaps).WithCPUMap(cpuMap),
		"no custom":   withDomcaps(t, plain, replaced("'custom' supported='yes'", "'custom' supported='no'")),
		"stricter":    withDomcaps(t, plain, replaced("'yes'>Westmere", "'no'>Westmere")).WithCPUMap(cpuMap),
		"arm domcaps": withDomcaps(t, plain, replaced(">kvm<", ">qemu<", "x86_64", "aarch64", "Westmere", "cortex-a57")),
		"no kvm":      parse(t, strings.Replace(caps, "<domain type='kvm'/>", "", 1)),
		"arm":         fixture(t, "arm.xml"),
		"fake NUMA":   parse(t, document("", cpus("0", "1"), cpus("0", "1"))),
		"offline":     parse(t, document("", cpus("0 0 0 0 0", "1", "2 0 0 1 2"))),
		"power":       {Arch: "ppc64le", Models: []nodeinfo.Model{{Name: "POWER9", Usable: new(true)}}},
		"counts only": {Arch: "x86_64", LogicalCPUs: new(8), Features: []string{"sse4_1", "aes"}, FeaturesComplete: true},
		"nothing":     {},
	}
}

func TestCheck(t *testing.T) {
	hosts := checkedHosts(t)
	for _, test := range []struct{ host, spec, want string }{
		{"nothing", `{}`, ""},
		{"plain", `{"model": "", "shares": 100}`, ""},

		{"plain", `{"arch": "amd64"}`, ""},
		{"plain", `{"arch": "aarch64"}`, "warning arch_emulated arch"},
		{"plain", `{"arch": "s390x", "model": "z14"}`, "error arch_unsupported arch"},
		{"plain", `{"arch": "i686"}`, "error arch_unsupported arch"},
		{"counts only", `{"arch": "i686"}`, ""},
		{"arm", `{"arch": "x86_64"}`, "error arch_unsupported arch"},
		{"arm", `{"arch": "armv7l"}`, "unverified arch_unverified arch"},
		{"nothing", `{"arch": "x86_64"}`, "unverified arch_unverified arch"},

		{"plain", `{"vcpus": 8}`, ""},
		{"plain", `{"vcpus": 9}`, "warning vcpus_over_host vcpus"},
		{"plain", `{"sockets": 3, "cores": 3}`, "warning vcpus_over_host vcpus"},
		{"plain", `{"vcpus": 64, "online": 8, "dedicated": true}`, "warning vcpus_over_host vcpus"},
		{"plain", `{"vcpus": 64, "online": 9}`, "warning vcpus_over_host online"},
		{"plain", `{"vcpus": 9, "dedicated": true}`, "error vcpus_over_host vcpus"},
		{"plain", `{"vcpus": 288, "online": 2}`, "warning vcpus_over_host vcpus, unverified vcpus_unverified vcpus"},
		{"plain", `{"vcpus": 289, "online": 2}`, "error vcpus_over_limit vcpus"},
		{"domcaps", `{"vcpus": 255, "online": 2}`, "warning vcpus_over_host vcpus"},
		{"domcaps", `{"vcpus": 256, "online": 2}`, "error vcpus_over_limit vcpus"},
		{"nothing", `{"vcpus": 1}`, "unverified vcpus_unverified vcpus"},

		{"plain", `{"affinity": "0-1,4-5"}`, ""},
		{"plain", `{"affinity": "7-8"}`, "error cpu_missing affinity"},
		{"plain", `{"affinity": "0-3"}`, "warning numa_straddle affinity"},
		{"plain", `{"affinity": "0-3", "numa": true}`, ""},
		{"plain", `{"affinity": "0-8"}`, "error cpu_missing affinity, warning numa_straddle affinity"},
		{"plain", `{"pins": {"0": "0", "1": "4-5"}}`, ""},
		{"plain", `{"pins": {"0": "0", "1": "99"}}`, "error cpu_missing pins"},
		{"plain", `{"pins": {"0": "0", "1": "2"}}`, "warning numa_straddle pins"},
		{"plain", `{"pins": {"0": "0", "1": "2"}, "numa": true}`, ""},
		{"plain", `{"pins": {"0": "1-2"}, "numa": true}`, "warning numa_straddle pins"},
		{"fake NUMA", `{"affinity": "0-1"}`, ""},
		{"offline", `{"affinity": "1"}`, "error cpu_missing affinity"},
		{"counts only", `{"affinity": "0", "pins": {"0": "99"}}`, "unverified cpu_unverified affinity, unverified cpu_unverified pins"},

		{"plain", `{"features": {"vmx": "require"}}`, ""},
		{"plain", `{"features": {"avx2": "require"}}`, "unverified feature_unverified features"},
		{"plain", `{"features": {"avx2": "forbid"}}`, "unverified feature_unverified features"},
		{"plain", `{"features": {"vmx": "forbid"}}`, "error feature_forbidden features"},
		{"map", `{"features": {"avx2": "require", "svm": "forbid", "hypervisor": "forbid"}}`, ""},
		{"map", `{"features": {"avx2": "forbid"}}`, "error feature_forbidden features"},
		{"map", `{"features": {"avx512f": "require"}}`, "error feature_missing features"},
		{"map", `{"features": {"avx512f": "force", "svm": "optional", "mpx": "disable", "aes": "disable"}}`, ""},
		{"map", `{"features": {"avx3": "require"}}`, "error feature_unknown features"},
		{"map", `{"features": {"avx3": "disable"}}`, "warning feature_unknown features"},
		{"map", `{"features": {"x2apic": "require"}}`, "unverified feature_unverified features"},
		{"map", `{"arch": "aarch64", "features": {"aes": "require"}}`, "warning arch_emulated arch, unverified feature_unverified features"},
		{"old map", `{"features": {"avx10": "require"}}`, "unverified feature_unverified features"},
		{"domcaps", `{"features": {"rtm": "require"}}`, "error feature_missing features"},
		{"domcaps", `{"features": {"vmx": "require"}}`, "unverified feature_unverified features"},
		{"both", `{"features": {"vmx": "require"}}`, "error feature_missing features"},
		{"both", `{"features": {"x2apic": "require"}}`, "error feature_missing features"},
		{"arm", `{"features": {"sve": "require"}}`, "error feature_missing features"},
		{"arm", `{"features": {"pmu": "require"}}`, "unverified feature_unverified features"},
		{"counts only", `{"features": {"sse4.1": "require", "AES": "require"}}`, ""},
		{"counts only", `{"features": {"hv-tlbflush": "require"}}`, "unverified feature_unverified features"},

		{"plain", `{"model": "host-passthrough"}`, ""},
		{"plain", `{"model": "host-model"}`, ""},
		{"plain", `{"model": "maximum"}`, "unverified model_unverified model"},
		{"arm", `{"model": "host-model"}`, "unverified model_unverified model"},
		{"no kvm", `{"model": "host-passthrough"}`, "error model_unusable model"},
		{"plain", `{"arch": "aarch64", "model": "host-model"}`, "error model_unusable model, warning arch_emulated arch"},
		{"domcaps", `{"model": "host-passthrough"}`, ""},
		{"domcaps", `{"model": "maximum"}`, "error model_unusable model"},
		{"no custom", `{"model": "Westmere"}`, "error model_unusable model"},

		{"plain", `{"model": "Haswell"}`, ""},
		{"plain", `{"model": "Westmere"}`, "unverified model_unverified model"},
		{"map", `{"model": "Westmere"}`, ""},
		{"map", `{"model": "Skylake-Server"}`, "error model_unusable model"},
		{"map", `{"model": "Skylake-Server", "features": {"avx512f": "disable"}}`, ""},
		{"map", `{"model": "Newer"}`, "unverified model_unverified model"},
		{"map", `{"model": "qemu64"}`, "unverified model_unverified model"},
		{"old map", `{"model": "Westmere"}`, "unverified model_unverified model"},
		{"domcaps", `{"model": "qemu64"}`, ""},
		{"domcaps", `{"model": "Haswell"}`, "error model_unusable model"},
		{"domcaps", `{"model": "Haswell", "features": {"rtm": "disable"}}`, "unverified model_unverified model"},
		{"domcaps", `{"model": "Haswell-noTSX"}`, "unverified model_unverified model"},
		{"domcaps", `{"model": "Skylake-Server", "features": {"rtm": "disable"}}`, "error model_unusable model"},
		{"domcaps", `{"model": "Skylake-Server", "features": {"rtm": "disable", "avx512f": "optional"}}`, ""},
		{"domcaps", `{"model": "westmere"}`, "error model_unknown model"},
		{"domcaps", `{"model": "Newer"}`, "error model_unknown model"},
		{"both", `{"model": "Haswell", "features": {"rtm": "disable"}}`, ""},
		{"both", `{"model": "Haswell", "features": {"aes": "disable"}}`, "error model_unusable model"},
		{"both", `{"model": "Haswell-noTSX"}`, ""},
		{"both", `{"model": "Westmere"}`, ""},
		{"both", `{"model": "qemu64"}`, "unverified model_unverified model"},
		{"both", `{"model": "qemu64", "features": {"svm": "disable"}}`, ""},
		{"stricter", `{"model": "Westmere", "features": {"aes": "disable"}}`, "error model_unusable model"},
		{"arm domcaps", `{"model": "cortex-a57"}`, ""},
		{"arm domcaps", `{"arch": "x86_64", "model": "cortex-a57"}`, "unverified model_unverified model"},
		{"power", `{"model": "power9"}`, ""},
	} {
		spec, err := cpu.Parse([]byte(test.spec))
		require.NoError(t, err, test.spec)
		require.Contains(t, hosts, test.host)
		var got []string
		for _, finding := range hosts[test.host].Check(spec) {
			got = append(got, fmt.Sprintf("%s %s %s", finding.Severity, finding.Code, finding.Field))
		}
		assert.Equal(t, test.want, strings.Join(got, ", "), "%s on %s", test.spec, test.host)
	}
}

func TestCheckMessagesSayWhatToDo(t *testing.T) {
	host := checkedHosts(t)["both"]
	for spec, want := range map[string]string{
		`{"pins": {"0": "0", "1": "8", "2": "9"}}`: "the host has no online CPU 8-9, pinned for vCPU 1, 2; choose from 0-7",
		`{"model": "westmere"}`:                    "this host offers no model named westmere; write it as Westmere",
		`{"model": "Newer"}`:                       "this host offers no model named Newer; choose another (usable: Westmere, qemu64)",
		`{"model": "Skylake-Server"}`:              "the model Skylake-Server needs flags that this host does not offer (avx512f, rtm); disable them, or choose another model",
	} {
		parsed, err := cpu.Parse([]byte(spec))
		require.NoError(t, err)
		findings := host.Check(parsed)
		require.Len(t, findings, 1, spec)
		assert.Equal(t, want, findings[0].Message)
	}
}

func TestCheckReportsEachFaultOfAnInvalidSpec(t *testing.T) {
	var fields []cpu.Field
	for _, finding := range fixture(t, "x86.xml").Check(cpu.Spec{Threads: new(0), VCPUs: new(2), Online: new(4)}) {
		assert.Equal(t, nodeinfo.CodeInvalidSpec, finding.Code)
		assert.Equal(t, nodeinfo.SeverityError, finding.Severity)
		fields = append(fields, finding.Field)
	}
	assert.Equal(t, []cpu.Field{cpu.FieldThreads, cpu.FieldOnline}, fields)
}
