package foremanattr

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// preparation rewrites or refuses the documents of a plan.
type preparation = func(computeattr.Input) (computeattr.Input, error)

// preparing returns the rule that takes a flavor's own steps, after those of every flavor.
func preparing(own ...preparation) rule {
	steps := append([]preparation{withAddedSources}, own...)
	return rule{Path: "", Prepare: func(in computeattr.Input) (computeattr.Input, error) {
		if in.Config.IsEmpty() && in.Previous.IsEmpty() { // Nothing is compared.
			return in, nil
		}
		err := cmp.Or(checkHash(in.Config, "the configuration", false), checkHash(in.Remote, "the remote document", true))
		for _, step := range steps {
			if err == nil {
				in, err = step(in)
			}
		}
		return in, err
	}}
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
func withoutUnmanaged(path string) preparation {
	return func(in computeattr.Input) (_ computeattr.Input, err error) {
		if !has(in.Config, path) && has(in.Previous, path) {
			in.Previous, err = in.Previous.Without(path)
		}
		return in, err
	}
}

// checkHash refuses a document that is not a hash of compute attributes. Every key
// would look missing in it, and so be sent again, or cost the VM.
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
				return preset.ErrorAt("/error", "%s is Foreman's answer to a request that failed, not a VM's attributes", name)
			}
		case "compute_resource_id", "compute_resource_provider", "hostgroup_id", "operatingsystem_id", "certname":
			if isAnswer {
				return preset.ErrorAt("/"+key, "%s is a whole host: read GET /api/hosts/:id/vm_compute_attributes instead", name)
			}
		}
	}
	if members == 1 {
		wrapper = cmp.Or(wrapper, loneWrapper)
	}
	if wrapper != "" {
		return preset.ErrorAt("/"+wrapper, "%s is a whole host, profile or answer: pass only the hash of compute attributes", name)
	}
	return nil
}
