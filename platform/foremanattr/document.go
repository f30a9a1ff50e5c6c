package foremanattr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
)

// prepare refuses documents that are not a hash of compute attributes. Every key
// would look missing in them, and so be sent again, or cost the VM.
func (f Flavor) prepare(in computeattr.Input) (computeattr.Input, error) {
	if in.Config.IsEmpty() && in.Previous.IsEmpty() { // nothing is compared
		return in, nil
	}
	err := cmp.Or(checkHash(in.Config, "the configuration", false), checkHash(in.Remote, "the remote document", true))
	if err == nil {
		in, err = withAddedSources(in)
	}
	for _, step := range preparations[f] {
		if err == nil {
			in, err = step(in)
		}
	}
	return in, err
}

var preparations = map[Flavor][]func(computeattr.Input) (computeattr.Input, error){
	VSphere: {withoutUnmanaged(volumes), withoutUnmanaged(interfaces), withFirmwareName},
	Libvirt: {withSkippedVolumes, withVolumeNumbers, withFirmwareName},
	Proxmox: {withoutUnmanaged(interfaces), withUncut(volumes, "mp"), withUncut(interfaces, "compute_attributes/bridge"), prepareProxmox},
}

// withAddedSources makes an edit of a [madeFrom] value that the last apply lacks. Only
// with no last apply, as after an import, is such a value taken on trust.
func withAddedSources(in computeattr.Input) (_ computeattr.Input, err error) {
	for key := range strings.FieldsSeq(madeFromKeys) {
		if path := "/" + key; err == nil && !in.Applied.IsEmpty() && has(in.Config, path) && !has(in.Applied, path) {
			in.Previous, err = in.Previous.With(path, "")
		}
	}
	return in, err
}

// withoutUnmanaged stops managing a collection that Config drops whole, which asks nothing of Foreman.
func withoutUnmanaged(path string) func(computeattr.Input) (computeattr.Input, error) {
	return func(in computeattr.Input) (_ computeattr.Input, err error) {
		if !has(in.Config, path) && has(in.Previous, path) {
			in.Previous, err = in.Previous.Without(path)
		}
		return in, err
	}
}

// withVolumeNumbers gives Remote's volumes the user's numbers, where no last apply
// pairs them. No update adds a volume on libvirt, so as many are the same ones.
func withVolumeNumbers(in computeattr.Input) (computeattr.Input, error) {
	own, stored := itemsOf(valueAt(in.Config, volumes)), itemsOf(valueAt(in.Remote, volumes))
	if !in.Applied.IsEmpty() || len(own) == 0 || len(own) != len(stored) || own[len(own)-1].position == stored[len(own)-1].position {
		return in, nil
	}
	remote := in.Remote.Edit()
	remote.Set(volumes, struct{}{})
	for i, volume := range stored {
		remote.Set(volumes+"/"+strconv.Itoa(own[i].position), volume.fields)
	}
	var err error
	in.Remote, err = remote.Blob()
	return in, err
}

// checkHash looks at each key once, since every plan pays for it.
func checkHash(doc computeattr.Blob, name string, isAnswer bool) error {
	var wrapper, loneWrapper string
	members := 0
	for key, value := range doc.Members() {
		members++
		isContainer := value.Kind() >= computeattr.Array
		switch key {
		case "compute_attributes", "vm_attrs", "results":
			if isContainer {
				wrapper = cmp.Or(wrapper, key)
			}
		case "host", "data": // oVirt's VMs have a host too
			if isContainer {
				loneWrapper = key
			}
		case "error":
			if isAnswer {
				return fault.At("/error", "%s is Foreman's answer to a request that failed, not a VM's attributes", name)
			}
		case "compute_resource_id", "compute_resource_provider", "hostgroup_id", "operatingsystem_id", "certname":
			if isAnswer {
				return fault.At("/"+key, "%s is a whole host: read GET /api/hosts/:id/vm_compute_attributes instead", name)
			}
		}
	}
	if members == 1 {
		wrapper = cmp.Or(wrapper, loneWrapper)
	}
	if wrapper != "" {
		return fault.At("/"+wrapper, "%s is a whole host, profile or answer: pass only the hash of compute attributes", name)
	}
	return nil
}
