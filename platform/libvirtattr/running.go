package libvirtattr

import (
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// WithRunning returns a domain's inactive definition with a note of the vCPU
// count, pins and scheduler values in its live XML. As Remote, it lets a plan see
// what virsh setvcpus, vcpupin and schedinfo did to the running domain alone.
//
// Other differences between the two are left out. They are stored changes that
// wait for a power cycle, and no update could mend them.
func WithRunning(inactive, live computeattr.Blob) (computeattr.Blob, error) {
	stored, running := treeOf(inactive), treeOf(live)
	if vcpu := running.child("vcpu"); vcpu != nil && vcpu.get(textKey) == stored.get("vcpu/#text") {
		booted := online(vcpu) - countRemovable(running.child("vcpus"))
		stored.put("vcpu/"+runningKey, newObject("", newNumber("@current", online(vcpu)), newNumber("booted", booted)))
	}
	for _, e := range liveElements {
		if strings.HasPrefix(e.path, "/cputune/") {
			now := e.elementsIn(running)
			for id, element := range e.elementsIn(stored) {
				element.put(runningKey, now[id])
			}
		}
	}
	return stored.blob()
}

func newNumber(name string, n int64) *node { return newText(name, strconv.FormatInt(n, 10)) }

// preferRunning puts the running value in place of a stored one that is as the
// user wants it, so that drift in either is a change.
func preferRunning(s sides, path string) {
	running := s.remote.child(runningKey)
	switch {
	case running == nil:
	case path == "/vcpu":
		// The vCPUs that a guest booted with stay until its power cycle.
		booted, _ := number(running, "booted")
		if wanted := online(s.config); wanted == online(s.remote) && wanted != online(running) && wanted >= booted {
			s.remote.put("@current", running.child("@current"))
		}
	case valuesOf(s.config, path).lackedBy(valuesOf(s.remote, path)) == 0:
		*s.remote = *running.clone(s.remote.name)
	}
}
