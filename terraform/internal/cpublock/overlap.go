package cpublock

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// setBy returns the CPU that a JSON attribute's document sets, as far as can be told.
func (b Block) setBy(document computeattr.Blob) computeattr.Blob {
	spec, err := b.Decode(document)
	if err != nil {
		return computeattr.Blob{} // Part of a document need not be a CPU.
	}
	set, _ := computeattr.From(spec.Normalize()) // A decoded Spec has only finite numbers.
	return set
}

// cede returns prior without what moves from the block into one of the attributes,
// so that it is not removed.
func (b Block) cede(prior, config computeattr.Blob, attributes []computeattr.Blob) (computeattr.Blob, error) {
	kept := prior.Edit()
	for _, attribute := range attributes {
		for path := range lifecycle.Leaves(b.setBy(attribute)) {
			if _, stays := config.Get(path); !stays {
				kept.Remove(path)
			}
		}
	}
	return kept.Blob()
}
