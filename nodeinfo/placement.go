package nodeinfo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// Placement is where one guest runs on a host. The EncodePlacement functions of
// libvirtattr and proxmoxattr write it into a guest's document.
type Placement struct {
	// CPU has the topology, a pin for each vCPU, and the request's architecture,
	// model and flags. Threads on an AMD host add the flag topoext.
	CPU cpu.Spec `json:"cpu"`
	// Nodes are the guest's NUMA nodes, one for each host cell that it uses.
	Nodes []GuestNode `json:"nodes"`
	// Emulator is the host CPUs for the threads that are not vCPUs: the reserved
	// CPUs, those in the guest's cells if there are any, or else the guest's own.
	Emulator cpu.Set `json:"emulator"`
	// HugePageBytes is the size of the pages that hold the memory, or 0 for ordinary ones.
	HugePageBytes int64 `json:"huge_page_bytes,omitempty"`
	// Findings are the warnings about the guest, and what the host's data cannot tell.
	Findings []Finding `json:"findings,omitempty"`
}

// GuestNode is one of a guest's NUMA nodes.
type GuestNode struct {
	// VCPUs are numbers of the guest's vCPUs, not of host CPUs.
	VCPUs       cpu.Set `json:"vcpus"`
	MemoryBytes int64   `json:"memory_bytes"`
	// HostCell has the node's memory, and the CPUs that its vCPUs are pinned to.
	HostCell int `json:"host_cell"`
}

// HostCPUs returns the host CPUs that the guest's vCPUs are pinned to.
func (p Placement) HostCPUs() cpu.Set { return union(slices.Collect(maps.Values(p.CPU.Pins))) }

// MemoryBytes returns the memory of all the nodes.
func (p Placement) MemoryBytes() (total int64) {
	for _, node := range p.Nodes {
		total += node.MemoryBytes
	}
	return total
}

// Validate checks a Placement that was stored or written by hand: every vCPU
// must have a pin and one node, and every node must have memory.
func (p Placement) Validate() error {
	if err := p.CPU.Validate(); err != nil {
		return err
	}
	if p.CPU.VCPUs == nil || len(p.CPU.Pins) != *p.CPU.VCPUs {
		return errors.New("a placement needs cpu.vcpus, and a pin for each vCPU")
	}
	var total int64
	var vcpus []int
	for n, node := range p.Nodes {
		total += node.MemoryBytes
		overflows := total < 0
		if node.VCPUs.Len() == 0 || node.MemoryBytes <= 0 || overflows || node.HostCell < 0 {
			return fmt.Errorf("node %d of the placement needs vcpus, memory_bytes and a host_cell", n)
		}
		if p.HugePageBytes < 0 || node.MemoryBytes%max(p.HugePageBytes, 1) != 0 {
			return fmt.Errorf("the memory of node %d of the placement is not a whole number of its huge pages", n)
		}
		vcpus = slices.AppendSeq(vcpus, node.VCPUs.All())
	}
	if slices.Sort(vcpus); !slices.Equal(vcpus, slices.Sorted(maps.Keys(p.CPU.Pins))) {
		return errors.New("each vCPU of a placement must be in exactly one node")
	}
	return nil
}

// Place gives a guest whole cores and memory out of what is left. The guest gets
// one cell if any has room, and one last-level cache if it can. Otherwise it gets
// the fewest and nearest cells, with memory in proportion to the vCPUs in each.
//
// The result depends only on the host and on the guests placed before. If the
// guest cannot run here or there is no room, the error has [ErrDoesNotFit] and
// says why. After any error the Placer is as it was.
func (p *Placer) Place(r Request) (Placement, error) {
	if p.isZero() {
		return Placement{}, errZeroPlacer
	}
	guest, err := r.validate()
	if err != nil {
		return Placement{}, err
	}
	findings, err := p.admit(r, guest)
	if err != nil {
		return Placement{}, err
	}
	var shares []share
	if offers := p.offers(r); oneCellHasRoom(r, offers) {
		shares = p.inOneCell(r, offers)
	} else if search := p.fewestCells(r, offers); search != nil {
		shares = p.divide(r, search.nearest(offers))
	} else {
		return Placement{}, r.doesNotFit(p.shortage(r))
	}

	placement, err := p.describe(r, guest, shares)
	if err != nil {
		return Placement{}, err
	}
	placement.Findings = findings
	if err := p.takeMemory(placement); err != nil {
		return Placement{}, err
	}
	p.takeCores(placement.HostCPUs())
	return placement, nil
}

// admit checks what does not depend on the room that is left.
func (p *Placer) admit(r Request, guest guestCPU) ([]Finding, error) {
	if r.NearCell != nil && p.cell(*r.NearCell) == nil {
		return nil, r.doesNotFit(fmt.Sprintf("near_cell: the host has no cell %d", *r.NearCell))
	}
	findings := check(&p.host, p.flags, guest)
	if len(findings) > 0 && findings[0].Severity == SeverityError {
		return nil, r.doesNotFit(fmt.Sprintf("%s: %s", findings[0].Field, findings[0].Message))
	}
	if !p.memoryKnown && r.HugePageBytes == 0 {
		findings = append(findings, Finding{SeverityUnverified, CodeMemoryUnverified, cpu.FieldNUMA,
			"the host's data does not say how much memory its cells have; check that on the host"})
	}
	return findings, nil
}

// describe numbers the vCPUs core by core, so that neighbours are sibling threads.
func (p *Placer) describe(r Request, guest guestCPU, shares []share) (Placement, error) {
	placement := Placement{CPU: guest.spec.Normalize(), HugePageBytes: r.HugePageBytes}
	pins := map[int]cpu.Set{}
	var cells cpu.Set
	for _, s := range shares {
		var vcpus []int
		for _, hostCPU := range s.hostCPUs(r) {
			pin, err := cpu.NewSet(hostCPU)
			if err != nil {
				return Placement{}, err
			}
			vcpu := len(pins)
			pins[vcpu], vcpus = pin, append(vcpus, vcpu)
		}
		set, err := cpu.NewSet(vcpus...)
		if err != nil {
			return Placement{}, err
		}
		placement.Nodes = append(placement.Nodes, GuestNode{VCPUs: set, MemoryBytes: s.memory, HostCell: s.cell.id})
		cells = cells.Union(s.cell.cpus)
	}

	// Sockets must be alike, so nodes of different sizes lie in one.
	sockets := len(shares)
	if slices.ContainsFunc(shares, func(s share) bool { return s.vcpus != shares[0].vcpus }) {
		sockets = 1
	}
	spec := &placement.CPU
	threads := guestThreads(r, shares)
	if family(cmp.Or(orZero(spec.Arch), p.host.Arch)) == "s390" {
		threads = 1 // QEMU gives an s390 guest no threads.
	}
	spec.Sockets, spec.Cores, spec.Threads, spec.Pins = &sockets, new(r.VCPUs/sockets/threads), &threads, pins
	if len(shares) > 1 {
		spec.NUMA = new(true)
	}
	if c := newChecker(&p.host, p.flags, guestCPU{spec: *spec}); c.hasAMDThreads() && c.offered(topoext) != absent {
		spec.Features = map[string]cpu.Policy{topoext: cpu.Require}
		maps.Copy(spec.Features, guest.spec.Features)
	}

	switch nearby := p.reserved.Intersect(cells); {
	case nearby.Len() > 0:
		placement.Emulator = nearby
	case p.reserved.Len() > 0:
		placement.Emulator = p.reserved
	default:
		placement.Emulator = placement.HostCPUs()
	}
	return placement, nil
}

// guestThreads returns the most threads that each guest core can have while they
// are all siblings on the host.
func guestThreads(r Request, shares []share) int {
	size := len(shares[0].cores[0].cpus)
	if r.NoSiblings {
		return 1
	}
	threads := size
	for _, s := range shares {
		if slices.ContainsFunc(s.cores, func(c core) bool { return len(c.cpus) != size }) {
			return 1
		}
		threads = gcd(threads, s.vcpus)
	}
	return threads
}

func gcd[N int | int64](a, b N) N {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
