package nodeinfo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// Place gives a guest whole cores and memory in the fewest and nearest cells, and
// under one cache if it can. The result depends only on the host and the guests
// placed before. After an error, such as [ErrDoesNotFit], the Placer is as it was.
func (p *Placer) Place(r Request) (Placement, error) {
	guest, err := r.validate(p)
	if err != nil {
		return Placement{}, err
	}
	s, err := p.fewestCells(r, guest)
	if err != nil {
		return Placement{}, err
	}
	placement := s.describe(s.divide(s.bestCells()))
	p.takeCores(placement.HostCPUs())
	return placement, p.takeMemory(placement)
}

// describe numbers the vCPUs core by core, so that neighbours are sibling threads.
func (s *search) describe(shares []share) Placement {
	placement := Placement{CPU: s.topology(shares), HugePageBytes: s.HugePageBytes, Findings: s.findings}
	pins := map[int]cpu.Set{}
	var nearby cpu.Set
	for _, part := range shares {
		first := len(pins)
		for n, id := range part.cpus {
			pins[first+n] = span(id, id)
		}
		placement.Nodes = append(placement.Nodes, GuestNode{span(first, len(pins)-1), part.memory, part.cell.id})
		nearby = nearby.Union(s.reserved.Intersect(part.cell.cpus))
	}
	placement.CPU.Pins = pins
	inOrder := []cpu.Set{nearby, s.reserved, placement.HostCPUs()}
	placement.Emulator = filter(inOrder, func(cpus cpu.Set) bool { return cpus.Len() > 0 })[0]
	return placement
}

// topology gives each node a socket and shows the host's threads, as far as all can be alike.
func (s *search) topology(shares []share) cpu.Spec {
	spec, coreSize := s.guest.spec, shares[0].cores[0].size()
	sockets, threads := len(shares), coreSize
	for _, part := range shares {
		threads = gcd(threads, len(part.cpus))
		if slices.ContainsFunc(part.cores, func(c core) bool { return c.size() != coreSize }) {
			threads = 1
		}
		if len(part.cpus) != len(shares[0].cpus) {
			sockets = 1
		}
	}
	// QEMU gives an s390 guest no threads.
	if s.NoSiblings || family(cmp.Or(orZero(spec.Arch), s.host.Arch)) == "s390" {
		threads = 1
	}
	spec.Sockets, spec.Cores, spec.Threads = &sockets, new(s.VCPUs/sockets/threads), &threads
	spec.NUMA = known(len(shares) > 1)
	if s.guest.needsTopoext(threads) && s.guest.offered(topoext) != absent {
		spec.Features = map[string]cpu.Policy{topoext: cpu.Require}
		maps.Copy(spec.Features, s.guest.spec.Features)
	}
	return spec
}

// span cannot fail: NewPlacer has checked the numbers of the host's CPUs, and a guest has no more vCPUs.
func span(first, last int) cpu.Set { return cpu.MustParseSet(fmt.Sprintf("%d-%d", first, last)) }

func gcd[N int | int64](a, b N) N {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Choice is what [Choose] found out about one host.
type Choice struct {
	// Index is the host's position among those given.
	Index int
	// Err is what [Placer.Place] would return, and so nil for a suitable host.
	Err error
}

// Choose ranks hosts for a guest, and changes none. The suitable ones come first: the
// request's Host, then those with the fewest findings, then those where it needs the
// fewest cells, and then those with the most free cores. The error is for an invalid request.
func Choose(r Request, hosts ...*Placer) ([]Choice, error) {
	guest, err := r.validate(hosts...)
	if err != nil {
		return nil, err
	}
	var suitable, others []Choice
	costs := make([][]int, len(hosts))
	for n, p := range hosts {
		s, err := p.fewestCells(r, guest)
		if err != nil {
			others = append(others, Choice{n, err})
			continue
		}
		moves := 1
		if r.Host != "" && (r.Host == p.host.Name || r.Host == p.host.ID) {
			moves = 0
		}
		suitable, costs[n] = append(suitable, Choice{Index: n}), []int{moves, len(s.findings), s.count, -len(p.cores)}
	}
	slices.SortStableFunc(suitable, func(a, b Choice) int { return slices.Compare(costs[a.Index], costs[b.Index]) })
	return append(suitable, others...), nil
}
