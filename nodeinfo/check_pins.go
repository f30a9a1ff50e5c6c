package nodeinfo

import (
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// straddles reports whether no one cell has all the online CPUs of the set.
func (l layout) straddles(set cpu.Set) bool {
	set = set.Intersect(l.online)
	for first := range set.All() {
		return !slices.ContainsFunc(l.cellsOf[first], func(cell int) bool { return set.Difference(l.cells[cell]).Len() == 0 })
	}
	return false
}

// describe lists the cells that a set touches, with their CPUs.
func (l layout) describe(set cpu.Set) string {
	var cells []string
	for _, id := range slices.Sorted(maps.Keys(l.cells)) {
		if l.cells[id].Intersect(set).Len() > 0 {
			cells = append(cells, fmt.Sprintf("cell %d has %s", id, l.cells[id]))
		}
	}
	return some(cells)
}

func (c *checker) checkHostCPUs() {
	if orZero(c.spec.Affinity).Len() > 0 {
		c.withLayout(cpu.FieldAffinity, c.checkAffinity)
	}
	if len(c.spec.Pins) > 0 {
		c.withLayout(cpu.FieldPins, c.checkPins)
	}
}

// withLayout runs a check that needs the numbers of the host's CPUs, or reports that it cannot.
func (c *checker) withLayout(field cpu.Field, check func(layout)) {
	switch host, err := newLayout(c.host.Topology); {
	case err != nil:
		c.report(SeverityUnverified, CodeCPUUnverified, field, "the host's list of CPUs is invalid (%v); check the numbers on the host", err)
	case host.online.Len() == 0:
		// A count is not enough: with offline CPUs the numbers have gaps.
		c.report(SeverityUnverified, CodeCPUUnverified, field,
			"the host's data does not list its CPU numbers or NUMA cells; check them on the host with lscpu")
	default:
		check(host)
	}
}

func (c *checker) checkAffinity(host layout) {
	affinity := *c.spec.Affinity
	if missing := affinity.Difference(host.online); missing.Len() > 0 {
		c.report(SeverityError, CodeCPUMissing, cpu.FieldAffinity,
			"the host has no online CPU %s; choose from %s", missing, host.online)
	}
	if host.straddles(affinity) && !orZero(c.spec.NUMA) {
		c.report(SeverityWarning, CodeNUMAStraddle, cpu.FieldAffinity,
			"CPUs %s span NUMA cells (%s), so some memory will be remote; keep to one cell, or give the guest NUMA",
			affinity, host.describe(affinity))
	}
}

func (c *checker) checkPins(host layout) {
	var straddled []cpu.Set
	var misplaced, straddling []int
	for _, vcpu := range slices.Sorted(maps.Keys(c.spec.Pins)) {
		pin := c.spec.Pins[vcpu]
		if pin.Difference(host.online).Len() > 0 {
			misplaced = append(misplaced, vcpu)
		}
		if host.straddles(pin) {
			straddling, straddled = append(straddling, vcpu), append(straddled, pin)
		}
	}
	all := union(slices.Collect(maps.Values(c.spec.Pins)))
	if len(misplaced) > 0 {
		c.report(SeverityError, CodeCPUMissing, cpu.FieldPins,
			"the host has no online CPU %s, pinned for vCPU %s; choose from %s", all.Difference(host.online), some(misplaced), host.online)
	}
	switch {
	case len(straddling) > 0:
		c.report(SeverityWarning, CodeNUMAStraddle, cpu.FieldPins,
			"the pin of vCPU %s spans NUMA cells (%s), so it can move away from its memory; keep each pin within one cell",
			some(straddling), host.describe(union(straddled)))
	case host.straddles(all) && !orZero(c.spec.NUMA):
		c.report(SeverityWarning, CodeNUMAStraddle, cpu.FieldPins,
			"the pins together span NUMA cells (%s), so some memory will be remote; keep to one cell, or give the guest NUMA",
			host.describe(all))
	}
}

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
