package opennebulaattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// whole returns a number of a template, or 0.
func whole(doc document, names ...string) int64 {
	n, _ := scalar.Whole(lookup(doc, names...).Text())
	return n
}

// size returns VCPU or MEMORY before and after a plan.
func size(in computeattr.Input, name string) (before, after int64) {
	before = whole(in.Remote, name)
	return before, cmp.Or(whole(in.Config, name), before)
}

// isResized reports whether a plan has the server work out the cores and nodes again.
func isResized(in computeattr.Input) bool {
	vcpusBefore, vcpus := size(in, "VCPU")
	memoryBefore, memory := size(in, "MEMORY")
	return vcpus != vcpusBefore || memory != memoryBefore
}

// resizeSetsCores reports whether the server's own sum gives the wanted CORES.
func resizeSetsCores(t computeattr.Transition) bool {
	count := func(key string) int64 { return whole(t.Input.Remote, "TOPOLOGY", key) }
	before, after := size(t.Input, "VCPU")
	return count("CORES") != 0 && after != before && after == count("SOCKETS")*whole(t.New)*count("THREADS")
}

func nodeEffect(t computeattr.Transition) computeattr.Effect {
	switch {
	case t.New.Kind() == computeattr.Absent && isResized(t.Input) && hasAutomaticNodes(t.Input.Remote):
		return computeattr.PowerCycle // a resize makes them again
	case t.New.Kind() == computeattr.Absent || t.Old.Kind() == computeattr.Absent:
		return computeattr.Refused // a new VM might not keep them either
	}
	return computeattr.Replace
}
