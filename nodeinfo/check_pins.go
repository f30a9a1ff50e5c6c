package nodeinfo

import (
	"errors"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// checkHostCPUs checks the CPUs of the guest's affinity, or those of its pins.
func (c checker) checkHostCPUs(all cpu.Set, pins map[int]cpu.Set) (findings []Finding) {
	if all.Len() == 0 {
		return nil
	}
	host, err := newLayout(c.host.Topology)
	// A count is not enough: with offline CPUs the numbers have gaps.
	if err == nil && host.online.Len() == 0 {
		err = errors.New("it lists none")
	}
	if err != nil {
		return []Finding{doubt(CodeCPUUnverified, "which CPUs it has (%v); check the numbers with lscpu", err)}
	}

	vcpus := slices.Sorted(maps.Keys(pins))
	if missing := all.Difference(host.online); missing.Len() > 0 {
		cpus := missing.String()
		if misplaced := filter(vcpus, func(n int) bool { return !isWithin(pins[n], host.online) }); misplaced != nil {
			cpus += ", pinned for vCPU " + some(misplaced)
		}
		findings = append(findings, fail(CodeCPUMissing, "the host has no online CPU %s; choose from %s", cpus, host.online))
	}
	if straddling := filter(vcpus, func(n int) bool { return host.straddles(pins[n]) }); straddling != nil {
		return append(findings, warn(CodeNUMAStraddle,
			"the pin of vCPU %s spans NUMA cells, so it can leave its memory; keep each pin to one cell", some(straddling)))
	}
	if host.straddles(all) && !orZero(c.spec.NUMA) {
		return append(findings, warn(CodeNUMAStraddle,
			"CPUs %s span NUMA cells, so some memory is remote; keep to one cell, or give the guest NUMA", all))
	}
	return findings
}

// straddles reports whether no one cell has all the online CPUs of the set.
func (l layout) straddles(set cpu.Set) bool {
	set = set.Intersect(l.online)
	for first := range set.All() {
		return !slices.ContainsFunc(l.cellsOf[first], func(cell int) bool { return isWithin(set, l.cells[cell]) })
	}
	return false
}

func isWithin(part, whole cpu.Set) bool { return part.Difference(whole).Len() == 0 }

func allPinned(spec cpu.Spec) cpu.Set { return union(slices.Collect(maps.Values(spec.Pins))) }

// union joins halves, since adding one set at a time would copy the growing result each time.
func union(sets []cpu.Set) cpu.Set {
	switch len(sets) {
	case 0:
		return cpu.Set{}
	case 1:
		return sets[0]
	}
	return union(sets[:len(sets)/2]).Union(union(sets[len(sets)/2:]))
}
