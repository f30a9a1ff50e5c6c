package cpublock

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Overlap compares the block with the documents of JSON attributes, by name. It
// warns of what both set. The error, which is for an update, names what they
// would give two values.
func (b Block) Overlap(config Values, attributes map[string]computeattr.Blob) (warnings []lifecycle.Diagnostic, err error) {
	decided, _ := b.decided(config)
	spec, _ := decided.spec() // Validation reports what is wrong with it.
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		shared, disputed := b.overlap(spec, attributes[name])
		if len(shared) > 0 {
			warnings = append(warnings, b.lifecycle(Record{}).Warning(fmt.Sprintf("%s is set in %s too", lifecycle.List(shared), name),
				"Set it in one place. An update that would give it two values fails before it sends anything.")...)
		}
		if len(disputed) > 0 {
			err = errors.Join(err, b.wrap(fmt.Errorf("the block and %s give %s two values; set it in one place", name, lifecycle.List(disputed))))
		}
	}
	return warnings, err
}

// overlap returns the paths of the CPU that both set, and those that they set differently.
func (b Block) overlap(spec cpu.Spec, document computeattr.Blob) (shared, disputed []string) {
	theirs := b.setBy(document)
	if theirs.IsEmpty() {
		return nil, nil
	}
	ours, _ := computeattr.From(spec) // A parsed Spec has only finite numbers.
	outcome := ours
	// A document implies some fields without setting them, and one count can decide
	// another. So the test is whether writing the block changes what it holds.
	if encoded, err := b.Platform.Codec.Encode(document, spec); err == nil {
		if kept, err := (computeattr.Rules{}).Project(document, encoded); err == nil && kept.Equal(document) {
			outcome = theirs
		} else {
			outcome = b.setBy(encoded)
		}
	}
	for path, value := range lifecycle.Leaves(theirs) {
		written, isWritten := outcome.Get(path)
		_, isOurs := ours.Get(path)
		if isDisputed := isWritten && !written.Equal(value); isDisputed {
			shared, disputed = append(shared, path), append(disputed, path)
		} else if isOurs {
			shared = append(shared, path)
		}
	}
	return shared, disputed
}

// setBy returns the CPU that a JSON attribute's document sets, as far as can be told.
func (b Block) setBy(document computeattr.Blob) computeattr.Blob {
	spec, err := b.decode(document)
	if err != nil {
		return computeattr.Blob{} // Part of a document need not be a CPU.
	}
	set, _ := computeattr.From(spec.Normalize()) // A decoded Spec has only finite numbers.
	return set
}

// AfterAttributes returns the block for a review in which the platform refuses only what it
// would once the JSON attributes, by name, have had their way.
func (b Block) AfterAttributes(attributes map[string]computeattr.Blob) Block {
	refuse := b.Platform.Refuse
	if refuse == nil {
		return b
	}
	b.Platform.Refuse = func(in cpu.Input) error {
		for _, document := range attributes {
			theirs, err := specOf(b.setBy(document))
			if err == nil {
				in.Remote, err = theirs.WithDefaults(in.Remote)
			}
			if err != nil {
				return err
			}
		}
		return refuse(in)
	}
	return b
}

// withoutMoved returns prior without what moves from the block into one of the attributes,
// so that it is not removed.
func (b Block) withoutMoved(prior, config computeattr.Blob, attributes []computeattr.Blob) (computeattr.Blob, error) {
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
