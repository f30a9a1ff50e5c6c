package opennebulaattr

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

// counts are as a template has them; 0 is absent.
type counts struct {
	online, ceiling         int
	sockets, cores, threads int
	nodes                   nodes
	hasTopology             bool // The section is there, even if it is empty.
	isPinned, isDedicated   bool
}

func (e editor) counts() counts {
	return counts{
		online: e.count("VCPU"), ceiling: e.count("VCPU_MAX"), nodes: nodesOf(e),
		sockets: e.count("TOPOLOGY", "SOCKETS"), cores: e.count("TOPOLOGY", "CORES"), threads: e.count("TOPOLOGY", "THREADS"),
		hasTopology: lookup(e, "TOPOLOGY").Kind() == computeattr.Object,
		isPinned:    isPinned(e), isDedicated: preset.IsAmong(pinPolicy(lookup(e, "TOPOLOGY", "PIN_POLICY")), "CORE THREAD"),
	}
}

func (e editor) count(names ...string) int {
	value := lookup(e, names...)
	if count := countOf(value); 0 < count && count <= vcpus.MaxCount {
		return count
	}
	if !preset.IsBlank(value) {
		e.fail(fmt.Errorf("must be a whole number from 1 to %d", vcpus.MaxCount), names...)
	}
	return 0
}

func (e editor) setCount(count int, names ...string) { e.set(strconv.Itoa(count), names...) }

// completed fills in a topology as the server does. It leaves open what the scheduler would choose.
func (c counts) completed() counts {
	if !c.hasTopology && c.nodes.count == 0 {
		return c
	}
	c.online = cmp.Or(c.online, 1)
	if c.isPinned {
		c.sockets = cmp.Or(c.sockets, int(c.nodes.count), 1)
		if c.cores != 0 {
			c.threads = cmp.Or(c.threads, c.online/c.sockets/c.cores)
		}
	} else if c.sockets+c.cores+c.threads == 0 {
		c.sockets, c.cores, c.threads = 1, c.online, 1
	}
	return c
}

// checkTopology refuses what the server would, given the counts as they were written and as it completes them.
func (e editor) checkTopology(written, c counts) {
	refuse := func(name, format string, args ...any) { e.fail(fmt.Errorf(format, args...), name) }
	product, online := int64(c.sockets)*int64(c.cores)*int64(c.threads), int64(c.online)
	switch {
	case !c.hasTopology && c.nodes.count == 0:
	case c.ceiling != 0:
		e.fail(errHotplugTopology, "VCPU_MAX")
	case product != 0 && product != online:
		refuse("TOPOLOGY", "SOCKETS x CORES x THREADS is %d, but VCPU is %d", product, online)
	case !c.isPinned && product == 0:
		refuse("TOPOLOGY", "an unpinned VM needs all three of SOCKETS, CORES and THREADS, or none")
	case !c.isPinned:
	case !preset.IsBlank(lookup(e, "TOPOLOGY", "NODE_AFFINITY")):
		refuse("TOPOLOGY", "NODE_AFFINITY and pinning exclude each other")
	case c.cores != 0 && written.threads == 0 && bits.OnesCount(uint(c.threads)) != 1:
		refuse("TOPOLOGY", "without THREADS, VCPU / (SOCKETS x CORES) must be a power of two")
	case c.nodes.count != 0 && c.nodes.vcpus != online:
		refuse("VCPU", "is %d, but the TOTAL_CPUS of the NUMA_NODEs sum to %d", online, c.nodes.vcpus)
	case c.nodes.count == 0 && (c.online%c.sockets != 0 || whole(e, "MEMORY")%int64(c.sockets) != 0):
		refuse("TOPOLOGY", "on a pinned VM without NUMA_NODE, VCPU and MEMORY must divide by SOCKETS")
	}
}

func (c counts) spec() cpu.Spec {
	return cpu.Spec{
		Sockets: vcpus.IfSet(c.sockets), Cores: vcpus.IfSet(c.cores), Threads: vcpus.IfSet(c.threads),
		VCPUs: vcpus.IfSet(cmp.Or(c.ceiling, c.online)),
	}
}

func (c counts) layout() vcpus.Layout { return vcpus.Fill(c.completed().spec(), vcpus.ByCores) }

// clearCounts removes the counts that edit clears, and returns those to write.
func (e editor) clearCounts(edit cpu.Edit) cpu.Spec {
	now, spec := e.counts(), edit.Set
	switch {
	case now.hasTopology:
		dropsSize := edit.Clears(cpu.FieldVCPUs) || edit.Clears(cpu.FieldCores)
		if layout := now.layout(); dropsSize && cmp.Or(spec.VCPUs, spec.Cores, spec.Online) == nil {
			spec.VCPUs = new(*cmp.Or(spec.Sockets, &layout.Sockets) * *cmp.Or(spec.Threads, &layout.Threads))
		}
	case edit.Clears(cpu.FieldVCPUs):
		e.set("", "VCPU_MAX")
		if edit.Clears(cpu.FieldOnline) {
			e.setCount(1, "VCPU")
		}
	case edit.Clears(cpu.FieldOnline) && now.ceiling != 0:
		e.setCount(now.ceiling, "VCPU")
	}
	return spec
}

func (e editor) writeCounts(spec cpu.Spec) {
	switch now := e.counts(); {
	case spec.Dedicated != nil && *spec.Dedicated && !now.isDedicated:
		e.set("THREAD", "TOPOLOGY", "PIN_POLICY") // Each vCPU gets a whole host thread.
	case spec.Dedicated != nil && !*spec.Dedicated && now.isDedicated:
		e.set("NONE", "TOPOLOGY", "PIN_POLICY")
	case !hasCounts(spec) && (spec.Threads == nil || !now.hasTopology):
		return
	}
	now := e.counts()
	layout, isFlat := now.layout(), !now.hasTopology && !hasTopology(spec)
	if isFlat { // vCPUs come online one by one, as sockets of one core do.
		maximum := cmp.Or(now.ceiling, now.online, 1)
		layout = vcpus.Layout{Sockets: maximum, Cores: 1, Threads: 1, OnlineSockets: cmp.Or(now.online, maximum)}
		spec.Cores, spec.VCPUs = new(1), cmp.Or(spec.VCPUs, vcpus.IfSet(now.ceiling))
	}
	layout, err := layout.With(spec, vcpus.ByCores)
	e.Fail(err)
	e.setCount(layout.Online(), "VCPU")
	if layout.Online() < layout.Maximum() || now.ceiling != 0 {
		e.setCount(layout.Maximum(), "VCPU_MAX")
	}
	if isFlat {
		return
	}
	if layout.Maximum() != now.online || layout.Sockets != now.sockets {
		e.dropAutomaticNodes()
	}
	// Unpinned, the server takes all three counts or none.
	all := !now.isPinned && (hasTopology(spec) || now.sockets+now.cores+now.threads != 0)
	write := func(key string, count int, isAskedFor bool) {
		if all || isAskedFor || e.count("TOPOLOGY", key) != 0 {
			e.setCount(count, "TOPOLOGY", key)
		}
	}
	write("SOCKETS", layout.Sockets, spec.Sockets != nil || layout.Sockets > 1)
	write("CORES", layout.Cores, spec.Cores != nil)
	write("THREADS", layout.Threads, spec.Threads != nil && now.isPinned)
}
