package libvirtattr

import (
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// WithRunning returns a domain's inactive definition with the vCPU count, pins
// and scheduler values of its live XML, so that a plan sees what virsh setvcpus,
// vcpupin and schedinfo did to the running domain alone.
//
// It takes only a value that a call can put back. Any other difference is a
// stored change that waits for a power cycle, and would be planned for ever.
func WithRunning(inactive, live computeattr.Blob) (computeattr.Blob, error) {
	stored, running := treeOf(inactive), treeOf(live)
	vcpu := stored.child("vcpu")
	if vcpu != nil && vcpu.get(textKey) == running.get("vcpu/#text") && stored.child("vcpus") == nil {
		count, removable := online(running.child("vcpu")), countRemovable(running.child("vcpus"))
		if count != online(vcpu) && count-removable <= online(vcpu) {
			vcpu.put("@current", newText("", strconv.FormatInt(count, 10)))
		}
		if removable -= count - online(vcpu); removable > 0 {
			vcpu.put(removableKey, newText("", strconv.FormatInt(removable, 10)))
		}
	}
	for _, e := range liveElements {
		if !strings.HasPrefix(e.path, "/cputune/") {
			continue
		}
		now := e.elementsIn(running)
		for id, element := range e.elementsIn(stored) {
			if now[id] != nil {
				*element = *now[id].clone(element.name)
			}
		}
	}
	return stored.blob()
}
