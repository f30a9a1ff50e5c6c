package opennebulaattr

import (
	"cmp"
	"errors"
	"math/bits"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// DecodeCPU returns the CPU that a template sets, with the counts that the
// server would write into its TOPOLOGY. An empty model is no model. NUMA is
// true if the VM has nodes, or will get them.
//
// A template that the server would refuse is an error. One that only lacks CPU
// may be meant to extend another, so that is a warning of [CPU]'s Validate.
// A resize can leave VCPU above VCPU_MAX: that error comes with the Spec, so that
// a refresh can go on.
func DecodeCPU(doc computeattr.Blob) (cpu.Spec, error) {
	r := &reader{doc: doc}
	for _, name := range []string{"OS", "CPU_MODEL"} {
		if section := lookup(doc, name); section.Kind() != computeattr.Object && !preset.IsBlank(section) {
			r.fail(locate(doc, name), "must be a section: %s=[...]", name)
		}
	}
	spec := cpu.Spec{Arch: r.text("OS", "ARCH"), Model: r.text("CPU_MODEL", "MODEL"), Request: r.share()}
	if features := r.text("CPU_MODEL", "FEATURES"); features != nil {
		spec.Features = map[string]cpu.Policy{}
		for name := range strings.SplitSeq(*features, ",") {
			if name = strings.TrimSpace(name); name != "" {
				spec.Features[name] = cpu.Require
			}
		}
	}
	c := r.counts()
	if r.err == nil {
		c = r.complete(c)
	}
	if r.err != nil {
		return cpu.Spec{}, r.err
	}
	spec.Sockets, spec.Cores, spec.Threads = vcpus.IfSet(c.sockets), vcpus.IfSet(c.cores), vcpus.IfSet(c.threads)
	spec.VCPUs, spec.Online = vcpus.IfSet(cmp.Or(c.ceiling, c.online)), vcpus.IfSet(c.online)
	if c.pinning.isDedicated() {
		spec.Dedicated = new(true)
	}
	spec.NUMA = vcpus.IfSet(c.numaNodes > 0 || getsNodes(doc))
	if c.pinning == pinShared { // the server overwrites CPU, and no field tells Effective so
		spec.Request = new(float64(c.online))
	}
	if c.ceiling != 0 && c.online > c.ceiling {
		return spec.Normalize(), preset.ErrorAt(locate(doc, "VCPU"), "%d exceeds VCPU_MAX, which is %d", c.online, c.ceiling)
	}
	if _, err := CPU().Validate(spec); err != nil {
		return cpu.Spec{}, err
	}
	return spec.Normalize(), nil
}

// counts are as a template has them; 0 is absent.
type counts struct {
	online, ceiling         int
	sockets, cores, threads int
	hasTopology             bool // the section, even an empty one
	numaNodes               int
	pinning                 pinPolicy
}

// reader collects the faults of a template.
type reader struct {
	doc document
	err error
}

func (r *reader) fail(path, format string, args ...any) {
	r.err = errors.Join(r.err, preset.ErrorAt(path, format, args...))
}

func (r *reader) text(section, key string) *string {
	value := lookup(r.doc, section, key)
	if kind := value.Kind(); kind != computeattr.Absent && kind != computeattr.String && kind != computeattr.Number {
		r.fail(locate(r.doc, section, key), "must be a string, not a JSON %v", kind)
	}
	return vcpus.IfSet(trimmed(value))
}

func (r *reader) share() *float64 {
	value := lookup(r.doc, "CPU")
	if value.Kind() == computeattr.Absent {
		return nil
	}
	if !isShare(value) {
		r.fail(locate(r.doc, "CPU"), "%w", errShare)
	}
	share, _ := strconv.ParseFloat(value.Text(), 64)
	return &share
}

// maxCount keeps the product of three counts within an int64.
const maxCount = 1 << 20

func (r *reader) count(names ...string) int {
	value := lookup(r.doc, names...)
	if preset.IsBlank(value) {
		return 0
	}
	count, err := strconv.Atoi(textOf(value))
	if err != nil || count < 1 || count > maxCount {
		r.fail(locate(r.doc, names...), "must be a whole number from 1 to %d", maxCount)
		return 0
	}
	return count
}

func (r *reader) counts() counts {
	c := counts{
		online: r.count("VCPU"), ceiling: r.count("VCPU_MAX"),
		sockets: r.count("TOPOLOGY", "SOCKETS"), cores: r.count("TOPOLOGY", "CORES"), threads: r.count("TOPOLOGY", "THREADS"),
		hasTopology: lookup(r.doc, "TOPOLOGY").Kind() == computeattr.Object,
		pinning:     pinPolicyOf(lookup(r.doc, "TOPOLOGY", "PIN_POLICY")),
	}
	nodes, _ := numaNodes(r.doc, "TOTAL_CPUS")
	c.numaNodes = len(nodes)
	return c
}

// complete applies the server's rules for a topology.
func (r *reader) complete(c counts) counts {
	path := locate(r.doc, "TOPOLOGY")
	switch {
	case !c.hasTopology && c.numaNodes == 0:
		return c
	case c.ceiling != 0:
		r.fail(locate(r.doc, "VCPU_MAX"), "excludes TOPOLOGY and NUMA_NODE")
		return c
	}
	c.online = cmp.Or(c.online, 1)
	switch {
	case c.pinning != pinNone:
		c = r.completePinned(c)
	case c.sockets == 0 && c.cores == 0 && c.threads == 0:
		c.sockets, c.cores, c.threads = 1, c.online, 1
	case c.sockets == 0 || c.cores == 0 || c.threads == 0:
		r.fail(path, "an unpinned VM needs all three of SOCKETS, CORES and THREADS, or none")
	}
	if product := int64(c.sockets) * int64(c.cores) * int64(c.threads); product != 0 && product != int64(c.online) {
		r.fail(path, "SOCKETS x CORES x THREADS is %d, but VCPU is %d", product, c.online)
	}
	return c
}

// completePinned leaves open what the scheduler would choose.
func (r *reader) completePinned(c counts) counts {
	path := locate(r.doc, "TOPOLOGY")
	if !preset.IsBlank(lookup(r.doc, "TOPOLOGY", "NODE_AFFINITY")) {
		r.fail(path, "NODE_AFFINITY and pinning exclude each other")
	}
	c.sockets = cmp.Or(c.sockets, c.numaNodes, 1)
	if c.cores != 0 && c.threads == 0 {
		perCore := c.online / c.sockets / c.cores
		if perCore*c.sockets*c.cores != c.online || bits.OnesCount(uint(perCore)) != 1 {
			r.fail(path, "without THREADS, VCPU / (SOCKETS x CORES) must be a whole power of two")
			return c
		}
		c.threads = perCore
	}
	if _, total := numaNodes(r.doc, "TOTAL_CPUS"); c.numaNodes != 0 && total != int64(c.online) {
		r.fail(locate(r.doc, "VCPU"), "is %d, but the TOTAL_CPUS of the NUMA_NODEs sum to %d", c.online, total)
	}
	memory := whole(r.doc, "MEMORY") // DecodeMemory reports a bad one
	if c.numaNodes == 0 && (c.online%c.sockets != 0 || memory%int64(c.sockets) != 0) {
		r.fail(path, "on a pinned VM without NUMA_NODE, VCPU and MEMORY must divide by SOCKETS")
	}
	return c
}
