package libvirtattr

import (
	"cmp"
	"math"
	"slices"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// topology is <topology>, in which 0 is a count that is not given.
type topology libvirtxml.DomainCPUTopology

// level pairs one count of a topology with the same count of a Spec.
type level struct {
	field cpu.Field
	xml   *int
	spec  **int
}

func (t *topology) levels(spec *cpu.Spec) []level {
	return []level{
		{cpu.FieldSockets, &t.Sockets, &spec.Sockets},
		{cpu.FieldDies, &t.Dies, &spec.Dies},
		{cpu.FieldClusters, &t.Clusters, &spec.Clusters},
		{cpu.FieldCores, &t.Cores, &spec.Cores},
		{cpu.FieldThreads, &t.Threads, &spec.Threads},
	}
}

func topologyOf(spec cpu.Spec) topology {
	var t topology
	t.load(spec)
	return t
}

func topologyIn(domain *libvirtxml.Domain) topology {
	return topology(valueOf(valueOf(domain.CPU).Topology))
}

// load takes the counts that spec sets.
func (t *topology) load(spec cpu.Spec) {
	for _, l := range t.levels(&spec) {
		*l.xml = cmp.Or(valueOf(*l.spec), *l.xml)
	}
}

// store sets the counts that t gives.
func (t *topology) store(spec *cpu.Spec) {
	for _, l := range t.levels(spec) {
		if *l.xml != 0 {
			*l.spec = new(*l.xml)
		}
	}
}

func (t *topology) isEmpty() bool { return *t == topology{} }

// product multiplies the given counts, and stops far above any valid number.
func (t *topology) product() int {
	product := int64(1)
	for _, l := range t.levels(&cpu.Spec{}) {
		product = int64(clamp(product * int64(clamp(max(*l.xml, 1)))))
	}
	return int(product)
}

// clamp keeps an absurd number absurd, where a conversion might wrap it around.
func clamp[T int | int64 | uint](n T) int { return int(min(n, math.MaxInt32)) }

// complete fills in the three counts that libvirt demands, and returns the
// maximum of vCPUs. total and online are 0 where unknown. Spare vCPUs become
// sockets, as they do in a domain without a topology, or else cores.
func (t *topology) complete(total, online int) int {
	given := t.product()
	if total == 0 {
		total = given
		if (t.Sockets == 0 || t.Cores == 0) && online > given {
			total = (online + given - 1) / given * given
		}
	}
	for _, count := range []*int{&t.Sockets, &t.Cores} {
		*count = cmp.Or(*count, max(total/t.product(), 1))
	}
	t.Threads = cmp.Or(t.Threads, 1)
	return total
}

// maximumIn is 1 without <vcpu>, whatever the topology says.
func maximumIn(domain *libvirtxml.Domain) int { return max(clamp(valueOf(domain.VCPU).Value), 1) }

// onlineIn counts the running vCPUs. A list of states outranks <vcpu current>.
func onlineIn(domain *libvirtxml.Domain) int {
	states := valueOf(domain.VCPUs).VCPU
	if len(states) == 0 {
		return cmp.Or(clamp(valueOf(domain.VCPU).Current), maximumIn(domain))
	}
	online := 0
	for _, state := range states {
		if state.Enabled == "yes" {
			online++
		}
	}
	return online
}

func decodeCounts(domain *libvirtxml.Domain, spec *cpu.Spec) error {
	if domain.VCPU != nil {
		if domain.VCPU.Value == 0 {
			return vcpus.Refuse(cpu.FieldVCPUs, "<vcpu>: the minimum is 1")
		}
		spec.VCPUs = new(maximumIn(domain))
	}
	if valueOf(domain.VCPU).Current != 0 || len(valueOf(domain.VCPUs).VCPU) > 0 {
		spec.Online = new(onlineIn(domain))
	}
	if online, maximum := max(onlineIn(domain), clamp(valueOf(domain.VCPU).Current)), maximumIn(domain); online > maximum {
		return vcpus.Refuse(cpu.FieldOnline, "<vcpu current>: %d exceeds the maximum of %d vCPUs", online, maximum)
	}
	if valueOf(domain.CPU).Topology == nil {
		return nil
	}
	layout := topologyIn(domain)
	for _, l := range layout.levels(spec) {
		if optional := l.field == cpu.FieldDies || l.field == cpu.FieldClusters; *l.xml < 0 || *l.xml == 0 && !optional {
			return vcpus.Refuse(l.field, "<topology> needs %s, of at least 1", l.field)
		}
	}
	layout.store(spec)
	if domain.VCPU == nil && layout.product() != 1 {
		return vcpus.Refuse(cpu.FieldVCPUs, "<vcpu> is missing, so it is 1, which differs from the topology's product, %d", layout.product())
	}
	return nil
}

// encodeCounts writes the counts that spec sets, and those that have to follow.
func encodeCounts(domain *libvirtxml.Domain, spec cpu.Spec) {
	before := maximumIn(domain)
	present, total := clamp(valueOf(domain.VCPU).Value), valueOf(spec.VCPUs)
	layout := topologyIn(domain)
	layout.load(spec)
	if !layout.isEmpty() {
		switch isWhole := layout.Sockets != 0 && layout.Cores != 0; {
		case total == 0 && !isWhole && present%layout.product() == 0:
			total = present
		case total == 0 || total == layout.product():
		case spec.Sockets == nil:
			layout.Sockets = 0
		case spec.Cores == nil:
			layout.Cores = 0
		}
		total = layout.complete(total, valueOf(spec.Online))
		ensure(&domain.CPU).Topology = new(libvirtxml.DomainCPUTopology(layout))
	}
	total = cmp.Or(total, present, valueOf(spec.Online), 1)

	element := ensure(&domain.VCPU)
	online := cmp.Or(valueOf(spec.Online), clamp(element.Current), total)
	if spec.Online == nil && domain.VCPUs != nil && onlineIn(domain) != before {
		online = onlineIn(domain)
	}
	element.Value, element.Current = uint(total), uint(online)
	if online == total {
		element.Current = 0 // as libvirt stores it
	}
	if len(valueOf(domain.VCPUs).VCPU) > 0 && (total != before || online != onlineIn(domain)) {
		domain.VCPUs.VCPU = resizeStates(domain.VCPUs.VCPU, total, online)
	}
	if cells := cellsIn(domain); len(cells) == 1 && total != before {
		cells[0].CPUs = allVCPUs(total)
	}
}

// resizeStates switches on the lowest vCPUs that are off, or off the highest
// that are on. The order of hotplug no longer holds, so libvirt assigns it anew.
func resizeStates(old []libvirtxml.DomainVCPUsVCPU, total, online int) []libvirtxml.DomainVCPUsVCPU {
	states := make([]libvirtxml.DomainVCPUsVCPU, min(total, math.MaxUint16))
	for id := range states {
		states[id] = libvirtxml.DomainVCPUsVCPU{Id: new(uint(id)), Enabled: "no", Hotpluggable: "yes"}
	}
	surplus := -online
	for _, state := range old {
		if id := clamp(valueOf(state.Id)); id < len(states) && state.Enabled == "yes" {
			states[id].Enabled, states[id].Hotpluggable = "yes", state.Hotpluggable
			surplus++
		}
	}
	for id, state := range states {
		if surplus < 0 && state.Enabled == "no" {
			states[id].Enabled = "yes"
			surplus++
		}
	}
	for id, state := range slices.Backward(states) {
		if surplus > 0 && state.Enabled == "yes" {
			states[id].Enabled, states[id].Hotpluggable = "no", "yes"
			surplus--
		}
	}
	return states
}
