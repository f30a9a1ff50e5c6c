package foremanattr

import (
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// vsphereSettings are all that an update reconfigures, beside the size of a disk.
var vsphereSettings = []string{"/name", "/cpus", "/corespersocket", "/memory_mb", "/cpuHotAddEnabled", "/memoryHotAddEnabled"}

func (u *update) vsphere() error {
	// Dropping a whole collection stops managing it; nothing is asked of Foreman.
	isUnmanaged := func(path string) bool {
		_, managed := u.plan.Input().Config.Get(path)
		return isCollection(path) && !managed
	}
	err := u.refuseIgnored(func(change computeattr.Change) bool {
		return slices.Contains(vsphereSettings, change.Path) || isUnmanaged(top(change.Path))
	}, "on vSphere it updates only the name, CPUs, memory, hot-add and the size of an existing disk; make the change in vSphere")
	if err != nil {
		return err
	}
	err = u.sendChanged(func(change itemChange) error {
		if top(change.path) != volumes || isUnmanaged(volumes) {
			return nil
		}
		return checkVSphereDisk(change)
	})
	if err != nil {
		return err
	}
	for _, path := range u.changedPaths() {
		if isUnmanaged(path) {
			delete(u.body, path[1:])
		} else if err := u.completeVSphereSetting(path); err != nil {
			return err
		}
	}
	return nil
}

// completeVSphereSetting checks a changed setting. A missing key would keep its
// value, so one that is removed is sent as its default.
func (u *update) completeVSphereSetting(path string) (err error) {
	value, isSet := u.merged.Get(path)
	switch path {
	case "/cpuHotAddEnabled", "/memoryHotAddEnabled":
		enabled, ok := scalar.Bool(value.Text())
		if !ok && !scalar.IsBlank(value) {
			return fault.At(path, "must be a boolean")
		}
		u.body[path[1:]] = enabled
	case "/cpus", "/corespersocket":
		if !isSet {
			u.body[path[1:]] = 1
		}
		_, err = VSphere.DecodeCPU(u.merged)
	case "/memory_mb":
		_, err = VSphere.DecodeMemory(u.merged)
	}
	return err
}

func checkVSphereDisk(change itemChange) error {
	from, _ := wholeGiB(change.before.get("size_gb"))
	to, isSize := wholeGiB(change.after.get("size_gb"))
	switch {
	case !change.before.exists() || !change.after.exists():
		return ignored(change.path, "on vSphere it neither adds nor removes a disk")
	case change.before.text("id") == "":
		return fault.At(change.path, "Foreman resizes a disk only by its id, which the remote document lacks")
	case !isSize:
		return fault.At(change.path+"/size_gb", "must be a number of GiB")
	case to < from:
		return fault.At(change.path+"/size_gb", "vSphere cannot shrink a disk")
	}
	return nil
}
