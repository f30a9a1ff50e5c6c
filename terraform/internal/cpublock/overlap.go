package cpublock

import (
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/internal/wording"
)

// WarnOfOverlap warns of what the block and a JSON attribute both set. An error
// in the plan would block a destroy.
func (b *Block) WarnOfOverlap() {
	for _, name := range slices.Sorted(maps.Keys(b.Attributes)) {
		if shared, _ := b.overlap(b.Attributes[name]); len(shared) > 0 {
			b.Warn(wording.List(shared)+" is set in "+name+" too",
				"Set it in one place. An update that would give it two values fails before it sends anything.")
		}
	}
}

// RefuseOverlap fails an update in which the block and a JSON attribute give a key two values.
func (b *Block) RefuseOverlap() {
	for _, name := range slices.Sorted(maps.Keys(b.Attributes)) {
		if _, disputed := b.overlap(b.Attributes[name]); len(disputed) > 0 {
			b.Fail(twoValues(name, disputed...))
		}
	}
}

func twoValues(attribute string, paths ...string) error {
	return fmt.Errorf("the block and %s give %s two values; set it in one place", attribute, wording.List(paths))
}

// overlap returns the paths of the CPU that both set, and those that they set differently.
func (b *Block) overlap(document computeattr.Blob) (shared, disputed []string) {
	theirs := b.setBy(document)
	if theirs.IsEmpty() {
		return nil, nil
	}
	decided, _ := b.Config.decided()
	spec, _ := decided.spec() // Validation reports what is wrong with it.
	ours, _ := decided.document()
	outcome := ours
	// A document implies some fields without setting them, and one count can decide
	// another. So the test is whether writing the block changes what it holds.
	if encoded, err := b.Platform.Codec.Encode(document, spec); err == nil {
		outcome = b.setBy(encoded)
		if kept, err := (computeattr.Rules{}).Project(document, encoded); err == nil && kept.Equal(document) {
			outcome = theirs
		}
	}
	for path, value := range lifecycle.Leaves(theirs) {
		_, isOurs := ours.Get(path)
		if written, isWritten := outcome.Get(path); isWritten && !written.Equal(value) {
			shared, disputed = append(shared, path), append(disputed, path)
		} else if isOurs {
			shared = append(shared, path)
		}
	}
	return shared, disputed
}

// setBy returns the CPU that a JSON attribute's document sets, as far as can be told.
func (b *Block) setBy(document computeattr.Blob) computeattr.Blob {
	spec, _ := b.decode(document)                // Part of a document need not be a CPU.
	set, _ := computeattr.From(spec.Normalize()) // A decoded Spec has only finite numbers.
	return set
}

// refuseAfterAttributes makes the platform judge a change against the CPU as the JSON attributes leave it.
func (b *Block) refuseAfterAttributes() {
	refuse := b.Platform.Refuse
	if refuse == nil {
		return
	}
	b.Platform.Refuse = func(in cpu.Input) (err error) {
		for _, document := range b.Attributes {
			theirs, _ := b.decode(document)
			if in.Remote, err = theirs.WithDefaults(in.Remote); err != nil {
				return err
			}
		}
		return refuse(in)
	}
}

// ownedWithoutMoved leaves out what moves from the block into an attribute, so that it is not removed.
func (b *Block) ownedWithoutMoved(config computeattr.Blob) computeattr.Blob {
	kept := b.Record.Owned.Edit()
	for _, document := range b.Attributes {
		for path := range lifecycle.Leaves(b.setBy(document)) {
			if _, stays := config.Get(path); !stays {
				kept.Remove(path)
			}
		}
	}
	return b.Check(kept.Blob())
}
