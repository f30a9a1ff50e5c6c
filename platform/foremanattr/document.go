package foremanattr

import (
	"cmp"
	"maps"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Where the hash keeps its parts.
const (
	volumes       = "/volumes_attributes"
	interfaces    = "/interfaces_attributes"
	proxmoxConfig = "/config_attributes"
	efiDisk       = proxmoxConfig + "/efidisk"
)

// step checks or rewrites the documents of a plan.
type step = func(*computeattr.Input) error

// preparing returns the rule that takes the steps of every flavor, and then one flavor's own.
func preparing(steps ...step) rule {
	return rule{Prepare: func(in computeattr.Input) (computeattr.Input, error) {
		if in.Config.IsEmpty() && in.Previous.IsEmpty() { // Nothing is compared.
			return in, nil
		}
		err := cmp.Or(checkUnwrapped(in.Config, "the configuration"), checkAnswer(in.Remote), markAddedSources(&in))
		for _, take := range steps {
			err = cmp.Or(err, take(&in))
		}
		return in, err
	}}
}

// markAddedSources makes an edit of a [madeFrom] value that the last apply lacks. Only
// with no last apply, as after an import, is such a value taken on trust.
func markAddedSources(in *computeattr.Input) (err error) {
	if in.Applied.IsEmpty() {
		return nil
	}
	for key := range strings.FieldsSeq(madeFromKeys) {
		if path := "/" + key; err == nil && preset.Has(in.Config, path) && !preset.Has(in.Applied, path) {
			in.Previous, err = in.Previous.With(path, "")
		}
	}
	return err
}

// forgetIfDropped stops managing a collection that Config drops whole, which asks nothing of Foreman.
func forgetIfDropped(collection string) step {
	return func(in *computeattr.Input) (err error) {
		if !preset.Has(in.Config, collection) && preset.Has(in.Previous, collection) {
			in.Previous, err = in.Previous.Without(collection)
		}
		return err
	}
}

// checkAnswer refuses a document that is not a hash of compute attributes. Every key
// would look missing in it, and so be sent again, or cost the VM.
func checkAnswer(remote computeattr.Blob) error {
	for key := range remote.Members() {
		switch key {
		case "error":
			return preset.ErrorAt("/error", "the remote document is Foreman's answer to a request that failed, not a VM's attributes")
		case "compute_resource_id", "compute_resource_provider", "hostgroup_id", "operatingsystem_id", "certname":
			return preset.ErrorAt("/"+key, "the remote document is a whole host: read GET /api/hosts/:id/vm_compute_attributes instead")
		}
	}
	return checkUnwrapped(remote, "the remote document")
}

func checkUnwrapped(doc computeattr.Blob, name string) error {
	for key, value := range doc.Members() {
		isWrapper := key == "compute_attributes" || key == "vm_attrs" || key == "results"
		if key == "host" || key == "data" {
			isWrapper = len(maps.Collect(doc.Members())) == 1 // oVirt's VMs have a host too.
		}
		if isWrapper && preset.IsContainer(value) {
			return preset.ErrorAt("/"+key, "%s is a whole host, profile or answer: pass only the hash of compute attributes", name)
		}
	}
	return nil
}
