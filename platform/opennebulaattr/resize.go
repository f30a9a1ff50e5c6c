package opennebulaattr

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// sizeAfter returns a number, such as VCPU, once a plan is carried out. A blank keeps the VM's.
func sizeAfter(in computeattr.Input, name string) int64 {
	return cmp.Or(whole(in.Config, name), whole(in.Remote, name))
}

func isResized(in computeattr.Input, name string) bool {
	return sizeAfter(in, name) != whole(in.Remote, name)
}

// keptCount returns SOCKETS or THREADS, which a resize keeps while it works out CORES.
func keptCount(in computeattr.Input, key string) int64 {
	return min(max(whole(in.Remote, "TOPOLOGY", key), 1), vcpus.MaxCount)
}

func vcpusPerCore(in computeattr.Input) int64 {
	return keptCount(in, "SOCKETS") * keptCount(in, "THREADS")
}

func refuseResize(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	in, size := t.Input, whole(t.New)
	ceiling, step, cores := sizeAfter(in, name+"_MAX"), vcpusPerCore(in), whole(in.Config, "TOPOLOGY", "CORES")
	switch {
	// To a resize, a number that it cannot read means "keep".
	case name == "CPU" && (key != "" || shareOf(t.New) == 0):
		return errShare
	case name != "CPU" && (key != "" || countOf(t.New) == 0):
		return errors.New("must be a whole number above 0, in digits alone: a resize cannot unset it, and MEMORY is in MiB")
	case ceiling != 0 && size > ceiling:
		return fmt.Errorf("this is more than the VM's %s_MAX of %d: raise that too, which replaces the VM", name, ceiling)
	case name == "VCPU" && size%step != 0:
		return fmt.Errorf("a resize keeps SOCKETS and THREADS, so this must be a multiple of %d; or replace the VM", step)
	case name == "VCPU" && cores != 0 && cores != size/step && has(in.Remote, "TOPOLOGY"):
		return fmt.Errorf("a resize would overwrite TOPOLOGY/CORES with %d: set it to that, or leave it out", size/step)
	case isPinned(in.Remote):
		return checkPinnedResize(in, name, size)
	}
	return nil
}

func checkPinnedResize(in computeattr.Input, name string, size int64) error {
	now, wanted, sockets := nodesOf(in.Remote), nodesOf(in.Config), keptCount(in, "SOCKETS")
	setsAllNodes := wanted.count == now.count
	isLevelledByUser := setsAllNodes && wanted.memory > 0 && !wanted.areUneven
	sum := map[string]int64{"MEMORY": wanted.memory, "VCPU": wanted.vcpus}[name]
	switch {
	case name == "MEMORY" && size%sockets != 0:
		return fmt.Errorf("a resize spreads it over the NUMA nodes, so this must be a multiple of %d", sockets)
	// With no last apply this may be how the VM was made, and one resize lets the echo explain it.
	case name == "CPU" && size != sizeAfter(in, "VCPU") && !in.Applied.IsEmpty():
		return errors.New(overwritesCPU + ": give them the same value, or leave CPU out")
	case now.count > 0 && !hasAutomaticNodes(in.Remote) && !isLevelledByUser:
		return errors.New("a resize would level the NUMA nodes, to one alike for each socket: write them so, or replace the VM")
	case setsAllNodes && sum != 0 && sum != size:
		return errors.New("a resize would overwrite the NUMA nodes, which do not add up to this: change them, or leave them out")
	}
	return nil
}

func refuseCores(t computeattr.Transition) error {
	followsResize := isResized(t.Input, "VCPU") && sizeAfter(t.Input, "VCPU") == whole(t.New)*vcpusPerCore(t.Input)
	if followsResize && has(t.Input.Remote, "TOPOLOGY", "CORES") {
		return nil
	}
	return errors.New("the cores change only when a resize works them out from VCPU: change both, or replace the VM")
}

func nodeEffect(t computeattr.Transition) computeattr.Effect {
	in := t.Input
	isRebuilt := isResized(in, "VCPU") || isResized(in, "MEMORY")
	isEdit := has(t.Old) && has(t.New)
	isLeftToServer := !has(t.New) && !has(in.Config, "NUMA_NODE") && hasAutomaticNodes(in.Remote)
	isUnpinned := has(in.Remote, "TOPOLOGY") && !isPinned(in.Remote) // A new VM would not keep such nodes either.
	switch {
	case isRebuilt && (isLeftToServer || isEdit && isEvenShare(t)):
		return computeattr.PowerCycle
	case !isEdit || isUnpinned:
		return computeattr.Refused
	}
	return computeattr.Replace
}

// isEvenShare reports whether a node's new value is the one that a resize gives it.
func isEvenShare(t computeattr.Transition) bool {
	vm, count, total := t.Input.Remote, int64(1), sizeAfter(t.Input, "MEMORY")
	if isPinned(vm) {
		count = whole(vm, "TOPOLOGY", "SOCKETS")
	} else if !has(vm, "TOPOLOGY") {
		count = nodesOf(vm).count
	}
	if _, key := namesOf(t.Path[len("/NUMA_NODE"):]); key == "TOTAL_CPUS" {
		total = sizeAfter(t.Input, "VCPU")
	}
	return total != 0 && whole(t.New)*count == total
}
