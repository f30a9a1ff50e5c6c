package nodeinfo

import (
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// layout is a host's online CPUs, by cell.
type layout struct {
	online  cpu.Set
	cells   map[int]cpu.Set
	cellsOf map[int][]int // with fake NUMA a CPU is in several cells
}

// newLayout refuses a cell that is listed twice, and a CPU that is twice in one cell.
func newLayout(cells []Cell) (layout, error) {
	l := layout{cells: map[int]cpu.Set{}, cellsOf: map[int][]int{}}
	for _, cell := range cells {
		if _, isRepeated := l.cells[cell.ID]; isRepeated {
			return layout{}, fmt.Errorf("NUMA cell %d is listed twice", cell.ID)
		}
		ids := make([]int, len(cell.CPUs))
		for n, c := range cell.CPUs {
			if owners := l.cellsOf[c.ID]; len(owners) > 0 && owners[len(owners)-1] == cell.ID {
				return layout{}, fmt.Errorf("NUMA cell %d: CPU %d is listed twice", cell.ID, c.ID)
			}
			ids[n], l.cellsOf[c.ID] = c.ID, append(l.cellsOf[c.ID], cell.ID)
		}
		var err error
		if l.cells[cell.ID], err = cpu.NewSet(ids...); err != nil {
			return layout{}, fmt.Errorf("NUMA cell %d: %w", cell.ID, err)
		}
	}
	l.online = union(slices.Collect(maps.Values(l.cells)))
	return l, nil
}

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
	var fields []cpu.Field
	if c.spec.Affinity != nil && c.spec.Affinity.Len() > 0 {
		fields = append(fields, cpu.FieldAffinity)
	}
	if len(c.spec.Pins) > 0 {
		fields = append(fields, cpu.FieldPins)
	}
	if len(fields) == 0 {
		return
	}
	host, err := newLayout(c.host.Topology)
	for _, field := range fields {
		switch {
		case err != nil:
			c.report(SeverityUnverified, CodeCPUUnverified, field, "the host's list of CPUs is invalid (%v); check the numbers on the host", err)
		case host.online.Len() == 0:
			// A count is not enough: with offline CPUs the numbers have gaps.
			c.report(SeverityUnverified, CodeCPUUnverified, field,
				"the host's data does not list its CPU numbers or NUMA cells; check them on the host with lscpu")
		case field == cpu.FieldAffinity:
			c.checkAffinity(host, *c.spec.Affinity)
		default:
			c.checkPins(host)
		}
	}
}

func (c *checker) checkAffinity(host layout, affinity cpu.Set) {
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
