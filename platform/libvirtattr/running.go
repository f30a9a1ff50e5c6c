package libvirtattr

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// WithRunning returns a domain's inactive definition with a note of the vCPU
// count, pins and scheduler values in its live XML. As Remote, it lets a plan see
// what virsh setvcpus, vcpupin and schedinfo did to the running domain alone. It
// also notes the disks and MACs that only the running guest still has, so that
// no call attaches them a second time.
//
// Other differences between the two are left out. They are stored changes that
// wait for a power cycle, and no update could mend them.
func WithRunning(inactive, live computeattr.Blob) (computeattr.Blob, error) {
	stored, running := treeOf(inactive), treeOf(live)
	if vcpu := running.child("vcpu"); vcpu != nil && vcpu.get(textKey) == stored.get("vcpu/#text") {
		stored.set("vcpu/"+runningKey+"/@current", decimal(online(vcpu)))
		stored.set("vcpu/"+runningKey+"/booted", decimal(online(vcpu)-countRemovable(running.child("vcpus"))))
	}
	for _, e := range liveElements {
		if strings.HasPrefix(e.path, "/cputune/") {
			now := e.elementsIn(running)
			for id, element := range e.elementsIn(stored) {
				element.put(runningKey, now[id])
			}
		}
	}
	known := map[string]bool{"": true}
	for _, device := range pluggedIn(stored) {
		known[resourceOf(device)] = true
	}
	var leftovers []*node
	for _, device := range pluggedIn(running) {
		if !known[resourceOf(device)] {
			leftovers = append(leftovers, newText("", resourceOf(device)))
		}
	}
	stored.setList("devices/"+runningKey, leftovers)
	return stored.blob()
}

func pluggedIn(domain *node) []*node {
	return append(domain.find("devices/disk"), domain.find("devices/interface")...)
}

// preferRunning puts the running value in place of a stored one that is as the
// user wants it, so that drift in either is a change.
func (s sides) preferRunning() {
	running := s.remote.child(runningKey)
	switch {
	case running == nil || s.config == nil:
	case s.path == "/vcpu":
		// The vCPUs that a guest booted with stay until its power cycle.
		wanted := online(s.config)
		if wanted == online(s.remote) && wanted != online(running) && wanted >= running.count("booted") {
			s.remote.put("@current", running.child("@current"))
		}
	case strings.HasPrefix(s.path, "/cputune/") && !s.changes("@cpuset #text"):
		*s.remote = *running.clone(s.remote.name)
	}
}
