package cpublock

import (
	"cmp"
	"errors"
	"maps"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/rulepath"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// These steps are for a block that shares one document with a JSON attribute.

func (b *Block) needCodec() error {
	if codec := b.Platform.Codec; codec.Decode == nil || codec.Encode == nil || codec.Apply == nil {
		return errors.New("bug in the provider: the block's Platform has no Codec")
	}
	return nil
}

// decode reads the CPU of a document, even one that could not boot: the user may
// be about to mend it, or to destroy it.
func (b *Block) decode(document computeattr.Blob) (cpu.Spec, error) {
	if err := b.needCodec(); err != nil {
		return cpu.Spec{}, err
	}
	spec, err := b.Platform.Codec.Decode(document)
	if !spec.Equal(cpu.Spec{}) {
		return spec, nil
	}
	return spec, err
}

// Read returns the CPU of a document, or nil if the block is to keep its value. A
// refresh must not fail, and an empty read is the attribute's to report.
func (b *Block) Read(remote computeattr.Blob, allowEmpty bool) *cpu.Spec {
	spec, err := b.decode(remote)
	if b.Uncompared(err) || remote.IsEmpty() && !allowEmpty {
		return nil
	}
	b.AllowEmpty = true // There is a document, so the lookup has not failed.
	return &spec
}

// Encode returns the document for the create call, with the block's CPU in it.
func (b *Block) Encode(initial computeattr.Blob) computeattr.Blob {
	spec := b.Initial()
	if b.Fail(b.needCodec()); b.Err != nil || spec.Equal(cpu.Spec{}) {
		return initial
	}
	return b.Check(b.Platform.Codec.Encode(initial, spec))
}

// JoinTo is [Block.Update] as a [lifecycle.Join]. Its one plan carries out the attribute's
// plan and the block's change, since neither alone need leave a machine that can boot.
func (b *Block) JoinTo(rules computeattr.Rules, attribute computeattr.Plan) (computeattr.Plan, error) {
	if len(b.Config) == 0 && b.Record.Owned.IsEmpty() && !b.Record.Unfinished() {
		return attribute, b.Err // The CPU need not even be readable.
	}
	remote, remoteErr := b.decode(attribute.Input().Remote)
	merged, mergedErr := b.decode(attribute.Merged())
	b.Fail(cmp.Or(remoteErr, mergedErr))
	b.Attributes = map[string]computeattr.Blob{"the JSON attribute": attribute.Input().Config}
	b.AllowEmpty = true // The attribute has seen that there is a document.
	var plan computeattr.Plan
	if merged.Equal(remote) {
		plan = b.Update(remote)
	} else {
		plan = b.planAfter(remote, merged)
	}
	if b.Err != nil || plan.IsEmpty() {
		return attribute, b.Err
	}
	edited := b.Check(b.Platform.Codec.Apply(attribute.Merged(), plan))
	whole := b.withEdit(rules, attribute, edited)
	return whole, b.Err
}

// planAfter plans the block against the CPU as the attribute leaves it. So a key
// that the attribute drops, and the block holds, stays.
func (b *Block) planAfter(remote, merged cpu.Spec) computeattr.Plan {
	prior, p, wanted := b.Record, planner{*b}, b.Check(b.Config.document())
	in := prior.Input(wanted, b.Check(computeattr.From(remote)))
	b.Platform.Refuse = nil // Only p refuses.
	in.Previous = b.Update(remote).Input().Previous
	if wanted.Equal(prior.Owned) { // The user approved no change, so drift stays.
		in.Config = b.Check(p.Refresh(in))
	}
	in.Remote = b.Check(computeattr.From(merged))
	plan := b.CheckPlan(p.diff(in))
	b.Fail(plan.Refusal())
	return plan
}

// withEdit returns the attribute's plan, grown so that its merged document is edited.
// The user owns what the edit touches, whatever the rules say of it.
func (b *Block) withEdit(rules computeattr.Rules, attribute computeattr.Plan, edited computeattr.Blob) computeattr.Plan {
	in := attribute.Input()
	written := b.Check(lifecycle.Changed(attribute.Merged(), edited))
	replaced := b.Check(lifecycle.Changed(edited, attribute.Merged()))
	touched := maps.Collect(lifecycle.Leaves(written))
	maps.Insert(touched, lifecycle.Leaves(replaced))

	// Where the attribute would undo the edit, the two disagree.
	again := in
	again.Previous, again.Remote = in.Config, edited
	undone := b.CheckPlan(rules.Plan(again))
	var overrides []computeattr.Rule
	for path := range touched {
		override := computeattr.Rule{Path: rulepath.Literal(path) + "/**", Off: []string{"forget", "ignore", "write_only"}}
		overrides = append(overrides, override)
		for _, change := range undone.Changes() {
			if strings.HasPrefix(change.Path+"/", path+"/") {
				b.Fail(twoValues("the JSON attribute", change.Path))
			}
		}
	}
	rules, err := rules.Extend(overrides...)
	b.Fail(err)
	held := b.Check(computeattr.Rules{}.Project(replaced, in.Remote))
	in.Previous = b.Check(computeattr.Overlay(in.Previous, held))

	planWith := func(more computeattr.Blob) computeattr.Plan {
		in.Config = b.Check(computeattr.Overlay(in.Config, more))
		return b.CheckPlan(rules.Plan(in))
	}
	plan := planWith(written)
	// One value can imply another, as libvirt's <vcpu>4</vcpu> says that all four are
	// online. What the edit left alone, and the plan would move, must then be set too.
	if implied := b.Check(lifecycle.Changed(plan.Merged(), edited)); !implied.IsEmpty() {
		return planWith(implied)
	}
	return plan
}
