package opennebulaattr

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/computekit/computekit/computeattr"
)

// sizeAfter returns a number, such as VCPU, once a plan is carried out. A blank keeps the VM's.
func sizeAfter(in computeattr.Input, names ...string) int64 {
	return cmp.Or(whole(in.Config, names...), whole(in.Remote, names...))
}

func isResized(in computeattr.Input, name string) bool {
	return sizeAfter(in, name) != whole(in.Remote, name)
}

// vcpusPerCore is what each of CORES adds to VCPU, since a resize keeps the sockets and threads.
func vcpusPerCore(vm computeattr.Blob) int64 {
	count := func(key string) int64 { return min(max(whole(vm, "TOPOLOGY", key), 1), maxCount) }
	return count("SOCKETS") * count("THREADS")
}

func refuseResize(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	in, size := t.Input, whole(t.New)
	ceiling, sockets := sizeAfter(in, name+"_MAX"), max(whole(in.Remote, "TOPOLOGY", "SOCKETS"), 1)
	// To a resize, a number that it cannot read means "keep".
	switch {
	case name == "CPU" && (key != "" || !isShare(t.New)):
		return errShare
	case name != "CPU" && (key != "" || !isDigits(t.New)):
		return errors.New("must be a whole number above 0, in digits alone: a resize cannot unset it, and MEMORY is in MiB with no suffix")
	case ceiling != 0 && size > ceiling:
		return fmt.Errorf("this is more than the VM's %s_MAX of %d: raise that too, which replaces the VM", name, ceiling)
	}
	if name == "VCPU" {
		if err := checkCores(in, size); err != nil {
			return err
		}
	}
	switch {
	case !isPinned(in.Remote):
		return nil
	case name == "MEMORY" && size%sockets != 0:
		return fmt.Errorf("a resize spreads it over the NUMA nodes, so this must be a multiple of %d", sockets)
	// With no last apply this may be how the VM was made, and one resize lets the echo explain it.
	case name == "CPU" && size != sizeAfter(in, "VCPU") && !in.Applied.IsEmpty():
		return errors.New("on a pinned VM, OpenNebula overwrites CPU with VCPU: give them the same value, or leave CPU out")
	}
	return checkNodes(in, name)
}

// checkCores refuses a VCPU from which the server would work out other cores than the user's.
func checkCores(in computeattr.Input, vcpus int64) error {
	step, cores := vcpusPerCore(in.Remote), whole(in.Config, "TOPOLOGY", "CORES")
	switch {
	case vcpus%step != 0:
		return fmt.Errorf("a resize keeps SOCKETS and THREADS, so this must be a multiple of %d; or change them too, which replaces the VM", step)
	case cores != 0 && has(in.Remote, "TOPOLOGY") && cores != vcpus/step:
		return fmt.Errorf("a resize would overwrite TOPOLOGY/CORES with %d: set it to that, or leave it out", vcpus/step)
	}
	return nil
}

// refuseCores allows the CORES that a resize works out.
func refuseCores(t computeattr.Transition) error {
	in := t.Input
	followsResize := isResized(in, "VCPU") && sizeAfter(in, "VCPU") == whole(t.New)*vcpusPerCore(in.Remote)
	if followsResize && has(in.Remote, "TOPOLOGY", "CORES") {
		return nil
	}
	return errors.New("the cores change only when a resize works them out from VCPU: change both, or replace the VM")
}

// checkNodes refuses a resize of a pinned VM that would lose a layout that the
// user has not given up, or that contradicts the user's own nodes.
func checkNodes(in computeattr.Input, name string) error {
	nodes, _ := numaNodes(in.Remote, "MEMORY")
	wanted, memory := numaNodes(in.Config, "MEMORY")
	_, vcpus := numaNodes(in.Config, "TOTAL_CPUS")
	setsAllNodes := len(wanted) == len(nodes)
	isLevelledByUser := setsAllNodes && memory > 0 && hasEvenNodes(in.Config)
	sum := map[string]int64{"MEMORY": memory, "VCPU": vcpus}[name]
	switch {
	case nodes != nil && !hasAutomaticNodes(in.Remote) && !isLevelledByUser:
		return errors.New("a resize would level this VM's NUMA nodes, to one alike for each socket: write them so, or replace the VM")
	case setsAllNodes && sum != 0 && sum != sizeAfter(in, name):
		return errors.New("a resize would overwrite the NUMA nodes, which do not add up to this: change them too, or leave them out")
	}
	return nil
}

func nodeEffect(t computeattr.Transition) computeattr.Effect {
	in := t.Input
	isAdded, isRemoved := t.Old.Kind() == computeattr.Absent, t.New.Kind() == computeattr.Absent
	isLeftToServer := isRemoved && !has(in.Config, "NUMA_NODE") && hasAutomaticNodes(in.Remote)
	isRebuilt := isResized(in, "VCPU") || isResized(in, "MEMORY")
	switch {
	case isRebuilt && isLeftToServer:
		return computeattr.PowerCycle
	case isAdded || isRemoved:
		return computeattr.Refused
	case isRebuilt && isEvenShare(t):
		return computeattr.PowerCycle
	case has(in.Remote, "TOPOLOGY") && !isPinned(in.Remote):
		return computeattr.Refused // A new VM would not keep them either.
	}
	return computeattr.Replace
}

// isEvenShare reports whether a node's new value is the one that a resize gives it.
func isEvenShare(t computeattr.Transition) bool {
	vm, nodes, total := t.Input.Remote, int64(1), sizeAfter(t.Input, "MEMORY")
	if isPinned(vm) {
		nodes = whole(vm, "TOPOLOGY", "SOCKETS")
	} else if !has(vm, "TOPOLOGY") {
		nodes = int64(len(itemsOf(lookupAll(vm, "NUMA_NODE"))))
	}
	if _, key := namesOf(t.Path[len("/NUMA_NODE"):]); key == "TOTAL_CPUS" {
		total = sizeAfter(t.Input, "VCPU")
	}
	return total != 0 && whole(t.New)*nodes == total
}
