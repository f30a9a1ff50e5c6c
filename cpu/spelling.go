package cpu

import (
	"cmp"
	"maps"
	"strings"
)

// archAliases maps the names that Go, Debian and Windows use to libvirt's.
var archAliases = map[string]string{
	"amd64": "x86_64", "x64": "x86_64", "x86-64": "x86_64",
	"386": "i686", "i386": "i686", "i486": "i686", "i586": "i686",
	"arm64": "aarch64", "armhf": "armv7l", "ppc64el": "ppc64le", "loong64": "loongarch64",
}

// NormalizeArch returns libvirt's spelling, such as x86_64 for amd64, or else the name in lower case.
func NormalizeArch(arch string) string {
	arch = strings.ToLower(arch)
	return cmp.Or(archAliases[arch], arch)
}

// NormalizeFeature returns libvirt's spelling, such as sse4.1 for sse4_1, or else the name in lower case.
func NormalizeFeature(name string) string {
	name = strings.ToLower(name)
	if !namePattern.MatchString(name) { // -aes must not become aes
		return name
	}
	return cmp.Or(featureSpellings[separators.Replace(name)], name)
}

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// featureSpellings maps a flag without its separators to libvirt's name. No
// rule could do it: libvirt has md-clear, lahf_lm, sse4.1 and avx512vnni.
var featureSpellings = func() map[string]string {
	table := map[string]string{
		"sse3": "pni", "pclmulqdq": "pclmuldq", "xd": "nx", "i64": "lm", "ffxsr": "fxsr_opt", "dts": "ds",
		"tscdeadlinetimer": "tsc-deadline", "cqm": "cmt", "cqmmbmtotal": "mbm_total", "cqmmbmlocal": "mbm_local",
	}
	for name := range strings.FieldsSeq(separatedFeatures) {
		table[separators.Replace(name)] = name
	}
	return table
}()

// separatedFeatures are the flags in which libvirt, QEMU or Linux puts a
// separator. The last line is Proxmox's own.
const separatedFeatures = `
	amd-no-ssb amd-psfd amd-ssbd amd-stibp amx-bf16 amx-fp16 amx-int8 amx-tile arch-capabilities
	arch-lbr auto-ibrs avx-ifma avx-ne-convert avx-vnni avx-vnni-int8 avx512-4fmaps avx512-4vnniw
	avx512-bf16 avx512-fp16 avx512-vp2intersect avx512-vpopcntdq avx512bitalg avx512vbmi2 avx512vnni
	bus-lock-detect cmp_legacy core-capability cr8legacy ds_cpl flush-l1d fxsr_opt ibrs-all intel-pt
	intel-pt-lip lahf_lm mbm_local mbm_total md-clear mds-no nodeid_msr nrip-save pause-filter
	perfctr_core perfctr_nb pschange-mc-no rdctl-no sgx-debug sgx-exinfo sgx-kss sgx-mode64
	sgx-provisionkey sgx-tokenkey sha-ni skip-l1dfl-vmentry spec-ctrl split-lock-detect ssb-no sse4.1
	sse4.2 svm-lock svme-addr-chk taa-no tsc-deadline tsc-scale tsc_adjust tsx-ctrl tsx-ldtrk
	v-vmsave-vmload virt-ssbd vmcb-clean
	hv-evmcs hv-tlbflush nested-virt`

func normalizeFeatures(features map[string]Policy) map[string]Policy {
	if features == nil || spellingConflicts(features) != nil {
		return maps.Clone(features)
	}
	normal := map[string]Policy{}
	for name, policy := range features {
		normal[NormalizeFeature(name)] = policy
	}
	return normal
}
