package libvirtattr

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// topology has the counts of <topology>, whose attributes are named as the
// fields of a Spec are. A count that is not given is absent.
type topology map[cpu.Field]int

var levels = []cpu.Field{cpu.FieldSockets, cpu.FieldDies, cpu.FieldClusters, cpu.FieldCores, cpu.FieldThreads}

func levelPath(level cpu.Field) string { return "cpu/topology/@" + string(level) }

func levelsOf(spec *cpu.Spec) map[cpu.Field]**int {
	return map[cpu.Field]**int{
		cpu.FieldSockets: &spec.Sockets, cpu.FieldDies: &spec.Dies, cpu.FieldClusters: &spec.Clusters,
		cpu.FieldCores: &spec.Cores, cpu.FieldThreads: &spec.Threads,
	}
}

func topologyIn(domain *node) topology {
	t := topology{}
	for _, level := range levels {
		if count := domain.count(levelPath(level)); count > 0 {
			t[level] = count
		}
	}
	return t
}

// with returns a copy in which the counts that spec sets take precedence.
func (t topology) with(spec cpu.Spec) topology {
	t = maps.Clone(t)
	for level, count := range levelsOf(&spec) {
		if vcpus.Value(*count) > 0 {
			t[level] = **count
		}
	}
	return t
}

func (t topology) store(spec *cpu.Spec) {
	for level, count := range t {
		*levelsOf(spec)[level] = new(count)
	}
}

func (t topology) write(domain *node) {
	for _, level := range levels {
		if count, ok := t[level]; ok {
			domain.set(levelPath(level), decimal(count))
		} else {
			domain.remove(levelPath(level))
		}
	}
}

// product multiplies the given counts, and stops far above any valid number.
func (t topology) product() int {
	product := int64(1)
	for _, count := range t {
		product = min(product*int64(min(count, math.MaxInt32)), math.MaxInt32)
	}
	return int(product)
}

// complete fills in the three counts that libvirt demands, and returns the
// maximum of vCPUs. total and online are 0 where unknown. Spare vCPUs become
// sockets, as they do in a domain without a topology, or else cores.
func (t topology) complete(total, online int) int {
	if given := t.product(); total == 0 {
		total = given
		if !t.isWhole() && online > given {
			total = (online + given - 1) / given * given
		}
	}
	t[cpu.FieldSockets] = cmp.Or(t[cpu.FieldSockets], max(total/t.product(), 1))
	t[cpu.FieldCores] = cmp.Or(t[cpu.FieldCores], max(total/t.product(), 1))
	t[cpu.FieldThreads] = cmp.Or(t[cpu.FieldThreads], 1)
	return total
}

// isWhole reports whether no count is left that could take up spare vCPUs.
func (t topology) isWhole() bool { return t[cpu.FieldSockets] != 0 && t[cpu.FieldCores] != 0 }

// maximumIn is 1 without <vcpu>, whatever the topology says.
func maximumIn(domain *node) int { return max(domain.count("vcpu/#text"), 1) }

func statesIn(domain *node) []*node { return domain.at("vcpus/vcpu").all() }

func cellsIn(domain *node) []*node { return domain.at("cpu/numa/cell").all() }

// onlineIn counts the running vCPUs. A list of states outranks <vcpu current>.
func onlineIn(domain *node) int {
	if states := statesIn(domain); len(states) > 0 {
		return countOf(states, isEnabled)
	}
	return cmp.Or(domain.count("vcpu/@current"), maximumIn(domain))
}

func isEnabled(state *node) bool { return state.get("@enabled") == "yes" }

// encodeCounts writes the counts that edit sets or clears, and those that have to follow.
func encodeCounts(domain *node, edit cpu.Edit) {
	spec, layout := edit.Set, topologyIn(domain)
	maps.DeleteFunc(layout, func(level cpu.Field, _ int) bool { return edit.Clears(level) })
	dropsLevel := len(layout) < len(topologyIn(domain))
	dropsSize := dropsLevel || edit.Clears(cpu.FieldVCPUs) // With a topology, the maximum was only ever its product.
	setsCount := len(topology{}.with(spec)) > 0 || spec.VCPUs != nil || spec.Online != nil
	needsCount := spec.Affinity != nil && !domain.has("vcpu") // An affinity is an attribute of <vcpu>.
	if !dropsSize && !setsCount && !needsCount && !edit.Clears(cpu.FieldOnline) {
		return
	}
	online := vcpus.Value(spec.Online)
	if dropsSize && spec.VCPUs == nil {
		spec.VCPUs = new(layout.with(spec).complete(0, online))
	}
	if dropsLevel && layout.product() == 1 {
		domain.remove("cpu/topology")
		clear(layout)
	}
	if onlineIn(domain) != maximumIn(domain) && !edit.Clears(cpu.FieldOnline) {
		online = cmp.Or(online, onlineIn(domain)) // vCPUs that were offline stay so.
	}
	total := cmp.Or(encodeTopology(domain, layout.with(spec), spec), domain.count("vcpu/#text"), vcpus.Value(spec.Online), 1)
	encodeSize(domain, total, cmp.Or(online, total))
}

func encodeSize(domain *node, total, online int) {
	before := maximumIn(domain)
	domain.set("vcpu/#text", decimal(total))
	if online == total {
		domain.remove("vcpu/@current") // libvirt stores it so.
	} else {
		domain.set("vcpu/@current", decimal(online))
	}
	if states := statesIn(domain); len(states) > 0 && (total != before || online != onlineIn(domain)) {
		domain.setList("vcpus/vcpu", resizeStates(states, total, online))
	}
	if cells := cellsIn(domain); len(cells) == 1 && total != before {
		cells[0].set("@cpus", allVCPUs(total))
	}
}

// encodeTopology returns the maximum of vCPUs, or 0 if neither spec nor a topology gives it.
func encodeTopology(domain *node, layout topology, spec cpu.Spec) int {
	total := vcpus.Value(spec.VCPUs)
	if len(layout) == 0 {
		return total
	}
	present := domain.count("vcpu/#text")
	switch mustFollow := total != 0 && total != layout.product(); {
	case total == 0 && !layout.isWhole() && present%layout.product() == 0:
		total = present
	case mustFollow && spec.Sockets == nil:
		delete(layout, cpu.FieldSockets)
	case mustFollow && spec.Cores == nil:
		delete(layout, cpu.FieldCores)
	}
	total = layout.complete(total, vcpus.Value(spec.Online))
	layout.write(domain)
	return total
}

// resizeStates switches on the lowest vCPUs that are off, or off the highest
// that are on. The order of hotplug no longer holds, so libvirt assigns it anew.
func resizeStates(old []*node, total, online int) []*node {
	states := make([]*node, min(total, math.MaxUint16))
	for _, state := range old {
		if id := state.count("@id"); id >= 0 && id < len(states) {
			state.remove("@order")
			states[id] = state
		}
	}
	surplus := countOf(states, isEnabled) - online
	for id, state := range states {
		if state == nil {
			state = newObject("", newText("@id", decimal(id)), newText("@enabled", "no"), newText("@hotpluggable", "yes"))
			states[id] = state
		}
		if surplus < 0 && !isEnabled(state) {
			state.set("@enabled", "yes")
			surplus++
		}
	}
	for _, state := range slices.Backward(states) {
		if surplus > 0 && isEnabled(state) {
			state.set("@enabled", "no")
			state.set("@hotpluggable", "yes")
			surplus--
		}
	}
	return states
}

// allVCPUs spells the list of a domain's vCPUs.
func allVCPUs(count int) string {
	if count == 1 {
		return "0"
	}
	return "0-" + decimal(count-1)
}
