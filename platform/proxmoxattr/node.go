package proxmoxattr

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/internal/hosts"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// ParseNode reads the answer to GET /nodes/{node}/status, with or without its
// {"data": …} wrapper. It also reads one entry of GET /nodes, which gives only
// the name, the logical CPUs and the memory.
//
// What Proxmox does not report stays unknown: the model (its marketing name is
// Brand), dies, NUMA cells, the threads of a hybrid CPU, and the sockets and
// cores of an ARM host. Linux hides or renames some flags, so the features are
// not complete; AbsentFeatures has the common ones that are certainly missing.
func ParseNode(data []byte) (nodeinfo.Info, error) {
	doc, err := computeattr.Parse(data)
	if err != nil {
		return nodeinfo.Info{}, err
	}
	r := &nodeReader{doc: doc, root: rootOf(doc)}
	count := func(path string) *int { return number(r, path, preset.Count) }
	size := func(path string) int64 { return number(r, path, preset.Byte.Read) }
	info := nodeinfo.Info{
		Name:        r.text("/node"),
		Arch:        cpu.NormalizeArch(r.text("/current-kernel/machine")),
		Brand:       r.text("/cpuinfo/model"),
		Vendor:      r.text("/cpuinfo/vendor"),
		Sockets:     count("/cpuinfo/sockets"),
		TotalCores:  count("/cpuinfo/cores"),
		LogicalCPUs: cmp.Or(count("/cpuinfo/cpus"), count("/maxcpu")),
		MemoryBytes: vcpus.IfSet(cmp.Or(size("/memory/total"), size("/maxmem"))),
		Features:    hosts.Features(strings.Fields(r.text("/cpuinfo/flags"))),
	}
	info.Vendor = cmp.Or(vendors[info.Vendor], info.Vendor)
	for _, flag := range hosts.Features(alwaysListed) {
		// Only x86 has flags in /proc/cpuinfo.
		if info.Features != nil && !slices.Contains(info.Features, flag) {
			info.AbsentFeatures = append(info.AbsentFeatures, flag)
		}
	}
	if err := errors.Join(r.errs...); err != nil {
		return nodeinfo.Info{}, err
	}
	if info.LogicalCPUs == nil {
		return nodeinfo.Info{}, notANode(doc)
	}
	if err := deriveCounts(&info); err != nil {
		return nodeinfo.Info{}, &computeattr.Error{Path: r.root + "/cpuinfo", Err: err}
	}
	return info, nil
}

func notANode(doc computeattr.Blob) error {
	const want = "want the answer to GET /nodes/{node}/status"
	switch {
	case preset.At(doc, "/data").Kind() == computeattr.Array:
		return preset.ErrorAt("/data", "this is a list, not one node's status; %s", want)
	case doc.IsEmpty():
		return preset.ErrorAt("", "the document is empty, as after a refused request; %s", want)
	}
	return preset.ErrorAt("", "the document has no cpuinfo.cpus; %s", want)
}

// nodeReader reads values beneath root, and collects the errors.
type nodeReader struct {
	doc  computeattr.Blob
	root string
	errs []error
}

func (r *nodeReader) text(path string) string {
	text, err := preset.Text(r.doc, r.root+path)
	r.errs = append(r.errs, err)
	if text == "unknown" { // the server's word for what the kernel does not say
		return ""
	}
	return text
}

// number reads a count or a size. The server writes 0 for one that it does not know.
func number[N any](r *nodeReader, path string, read func(computeattr.Blob, string) (N, error)) (n N) {
	if preset.At(r.doc, r.root+path).Text() == "0" {
		return n
	}
	n, err := read(r.doc, r.root+path)
	r.errs = append(r.errs, err)
	return n
}

// deriveCounts works out cores and threads from the totals, where they divide.
func deriveCounts(info *nodeinfo.Info) error {
	if info.TotalCores == nil {
		return nil
	}
	cores, cpus := *info.TotalCores, *info.LogicalCPUs
	switch {
	case cores > cpus || info.Sockets != nil && *info.Sockets > cores:
		return errors.New("the counts contradict each other: sockets <= cores <= cpus must hold")
	case cores == 1 && cpus > 1 && (cpus > 2 || info.Features == nil):
		// Where the kernel gives no physical ids, the server says 1 for both.
		info.Sockets, info.TotalCores = nil, nil
		return nil
	}
	if info.Sockets != nil && cores%*info.Sockets == 0 {
		info.Cores = new(cores / *info.Sockets)
	}
	if cpus%cores == 0 {
		info.Threads = new(cpus / cores)
	}
	return nil
}

var vendors = map[string]string{"GenuineIntel": "Intel", "AuthenticAMD": "AMD", "HygonGenuine": "Hygon"}

// alwaysListed are x86 flags that Linux shows whenever they can be used, unlike
// spec-ctrl or invtsc, which it shows under names of its own or not at all.
var alwaysListed = strings.Fields(`3dnow 3dnowext 3dnowprefetch abm adx aes amx-bf16 amx-int8 amx-tile avx avx-vnni
	avx2 avx512-bf16 avx512-fp16 avx512-vpopcntdq avx512bitalg avx512bw avx512cd avx512dq avx512f avx512ifma
	avx512vbmi avx512vbmi2 avx512vl avx512vnni bmi1 bmi2 clflushopt clwb cx16 erms f16c fma fma4 fsgsbase gfni hle
	invpcid lahf_lm md-clear movbe pcid pclmuldq pdpe1gb pku pni popcnt rdrand rdseed rdtscp rtm sha-ni smap smep
	sse4.1 sse4.2 sse4a ssse3 svm vaes vmx vpclmulqdq xop xsave xsavec xsaveopt xsaves`)
