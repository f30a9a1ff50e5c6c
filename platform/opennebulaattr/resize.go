package opennebulaattr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/computekit/computekit/computeattr"
)

// size returns a number, such as VCPU, before and after a plan.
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

func refuseResize(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	count := func(key string) int64 { return max(whole(t.Input.Remote, "TOPOLOGY", key), 1) }
	_, vcpus := size(t.Input, "VCPU")
	_, ceiling := size(t.Input, "VCPU_MAX")
	switch step, pinned := count("SOCKETS")*count("THREADS"), isPinned(t.Input.Remote); {
	// To a resize, a number that it cannot read means "keep".
	case name == "CPU" && (key != "" || !isShare(t.New)):
		return errShare
	case name != "CPU" && (key != "" || !isDigits(t.New)):
		return errors.New("must be a whole number above 0, in digits alone: a resize cannot unset it, and MEMORY is in MiB with no suffix")
	case name == "VCPU" && (step < 1 || vcpus%step != 0):
		return fmt.Errorf("a resize keeps SOCKETS and THREADS, so this must be a multiple of %d; or change them too, which replaces the VM", step)
	case name == "VCPU" && ceiling != 0 && vcpus > ceiling:
		return fmt.Errorf("the VM would not start with more than its VCPU_MAX of %d: raise that too, which replaces the VM", ceiling)
	case name == "MEMORY" && pinned && whole(t.New)%count("SOCKETS") != 0:
		return fmt.Errorf("a resize spreads it over the NUMA nodes, so this must be a multiple of %d", count("SOCKETS"))
	// With no last apply this may be how the VM was made, and one resize lets the echo explain it.
	case name == "CPU" && pinned && whole(t.New) != vcpus && !t.Input.Applied.IsEmpty():
		return errors.New("on a pinned VM, OpenNebula overwrites CPU with VCPU: give them the same value, or leave CPU out")
	case pinned && levelsNodes(t.Input):
		return errors.New("a resize would level this VM's NUMA nodes, to one alike for each socket: write them so, or replace the VM")
	}
	return nil
}

// refuseCores allows the CORES that the server's own sum gives.
func refuseCores(t computeattr.Transition) error {
	count := func(key string) int64 { return whole(t.Input.Remote, "TOPOLOGY", key) }
	if before, after := size(t.Input, "VCPU"); count("CORES") != 0 && after != before && after == count("SOCKETS")*whole(t.New)*count("THREADS") {
		return nil
	}
	return errors.New("the cores change only when a resize works them out from VCPU: change both, or replace the VM")
}

// levelsNodes reports whether a resize would lose a layout that the user has not given up.
func levelsNodes(in computeattr.Input) bool {
	nodes, _ := numaNodes(in.Remote, "MEMORY")
	wanted, total := numaNodes(in.Config, "MEMORY")
	isGivenUp := total > 0 && len(wanted) == len(nodes) && hasEvenNodes(in.Config)
	return nodes != nil && !hasAutomaticNodes(in.Remote) && !isGivenUp
}

func nodeEffect(t computeattr.Transition) computeattr.Effect {
	in, comes, goes := t.Input, t.Old.Kind() == computeattr.Absent, t.New.Kind() == computeattr.Absent
	switch {
	case isResized(in) && (goes && lookup(in.Config, "NUMA_NODE").Kind() == computeattr.Absent && hasAutomaticNodes(in.Remote) || !comes && !goes && isEvenShare(t)):
		return computeattr.PowerCycle // a resize makes them again
	case comes || goes || lookup(in.Remote, "TOPOLOGY").Kind() == computeattr.Object && !isPinned(in.Remote):
		return computeattr.Refused // a new VM might not keep them either
	}
	return computeattr.Replace
}

// isEvenShare reports whether a node's new value is the one that a resize gives it.
func isEvenShare(t computeattr.Transition) bool {
	nodes, total := int64(1), "MEMORY"
	if isPinned(t.Input.Remote) {
		nodes = whole(t.Input.Remote, "TOPOLOGY", "SOCKETS")
	} else if lookup(t.Input.Remote, "TOPOLOGY").Kind() == computeattr.Absent {
		nodes = int64(len(maps.Collect(t.Parent().Parent().Old.Items())))
	}
	if _, rest := namesOf(t.Path[len("/NUMA_NODE"):]); rest == "TOTAL_CPUS" {
		total = "VCPU"
	}
	_, after := size(t.Input, total)
	return after != 0 && whole(t.New)*nodes == after
}
