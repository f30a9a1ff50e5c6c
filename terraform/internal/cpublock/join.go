package cpublock

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// decode reads the CPU of a document, even one that could not boot: the user may
// be about to mend it, or to destroy it.
func (b Block) decode(document computeattr.Blob) (cpu.Spec, error) {
	if err := b.needCodec(); err != nil {
		return cpu.Spec{}, err
	}
	spec, err := b.Platform.Codec.Decode(document)
	if !spec.Equal(cpu.Spec{}) {
		return spec, nil
	}
	return spec, b.wrap(err)
}

func (b Block) needCodec() error {
	if codec := b.Platform.Codec; codec.Decode == nil || codec.Encode == nil || codec.Apply == nil {
		return b.wrap(errors.New("bug in the provider: the block's Platform has no Codec"))
	}
	return nil
}

// Read is [Block.decode] for a refresh, which must not fail. It reports false if
// the block is to keep its value. An empty read is the attribute's to report.
func (b Block) Read(remote computeattr.Blob, allowEmpty bool) (cpu.Spec, []lifecycle.Diagnostic, bool) {
	spec, err := b.decode(remote)
	if err != nil {
		return spec, b.lifecycle(Record{}).Uncompared(errors.Unwrap(err)), false
	}
	return spec, nil, allowEmpty || !remote.IsEmpty()
}

// Encode returns the document for the create call, with the block's Spec in it.
func (b Block) Encode(initial computeattr.Blob, spec cpu.Spec) (computeattr.Blob, error) {
	if err := b.needCodec(); err != nil || spec.Equal(cpu.Spec{}) {
		return initial, err
	}
	initial, err := b.Platform.Codec.Encode(initial, spec)
	return initial, b.wrap(err)
}

// Join returns one plan that carries out an attribute's plan and the block's
// change, and the block's record to keep if the update fails. Neither alone need
// leave a machine that can boot.
func (b Block) Join(rules computeattr.Rules, attribute computeattr.Plan, prior Record, config Values) (computeattr.Plan, Record, error) {
	in, merged := attribute.Input(), attribute.Merged()
	if len(config) == 0 && prior.Owned.IsEmpty() && !prior.Unfinished() {
		return attribute, prior, nil // even if the CPU cannot be read
	}
	remote, remoteErr := b.decode(in.Remote)
	moved, movedErr := b.decode(merged)
	if err := cmp.Or(remoteErr, movedErr); err != nil {
		return computeattr.Plan{}, prior, err
	}
	first := b
	first.AllowEmpty = true // The attribute has seen that there is a document.
	if !moved.Equal(remote) {
		first.Platform.Refuse = nil // That is for the CPU as the attribute leaves it.
	}
	plan, begun, err := first.Plan(prior, config, remote, in.Config)
	if err == nil && !moved.Equal(remote) {
		plan, err = b.replan(prior, config, plan, remote, moved)
		err = b.wrap(cmp.Or(err, plan.Refusal()))
	}
	if err != nil {
		return computeattr.Plan{}, prior, err
	}
	if plan.IsEmpty() {
		return attribute, begun, nil
	}
	edited, err := b.Platform.Codec.Apply(merged, plan)
	if err == nil {
		plan, err = withEdit(rules, attribute, edited)
	}
	return plan, begun, b.wrap(err)
}

// replan plans the block against a CPU that the attribute moves. So a key that
// the attribute drops, and the block holds, stays.
func (b Block) replan(prior Record, config Values, first computeattr.Plan, remote, moved cpu.Spec) (computeattr.Plan, error) {
	p := planner{b, prior}
	wanted, held, err := b.documents(config, remote)
	in := prior.Input(wanted, held)
	in.Previous = first.Input().Previous
	if err == nil && wanted.Equal(prior.Owned) { // The user approved no change, so drift stays.
		in.Config, err = p.Refresh(in)
	}
	if err == nil {
		in.Remote, err = computeattr.From(moved)
	}
	if err != nil {
		return computeattr.Plan{}, err
	}
	return p.diff(in)
}

// withEdit returns attribute, a plan, grown so that its merged document is edited.
// The user owns what the edit touches, whatever the rules say of it.
func withEdit(rules computeattr.Rules, attribute computeattr.Plan, edited computeattr.Blob) (computeattr.Plan, error) {
	in := attribute.Input()
	written, writtenErr := lifecycle.Changed(attribute.Merged(), edited)
	replaced, replacedErr := lifecycle.Changed(edited, attribute.Merged())
	held, heldErr := computeattr.Rules{}.Project(replaced, in.Remote)
	undone, undoneErr := rules.Plan(computeattr.Input{Previous: in.Config, Config: in.Config, Remote: edited, Applied: in.Applied, Echo: in.Echo})
	if err := errors.Join(writtenErr, replacedErr, heldErr, undoneErr); err != nil {
		return computeattr.Plan{}, err
	}
	touched := maps.Collect(lifecycle.Leaves(written))
	maps.Insert(touched, lifecycle.Leaves(replaced))
	var meant []computeattr.Rule
	for path := range touched {
		meant = append(meant, computeattr.Rule{Path: lifecycle.Literal(path) + "/**", Off: []string{"forget", "ignore", "write_only"}})
		for _, change := range undone.Changes() {
			if strings.HasPrefix(change.Path+"/", path+"/") {
				return computeattr.Plan{}, fmt.Errorf("the block and the JSON attribute give %s two values; set it in one place", change.Path)
			}
		}
	}
	var configErr, previousErr error
	in.Config, configErr = computeattr.Overlay(in.Config, written)
	in.Previous, previousErr = computeattr.Overlay(in.Previous, held)
	rules, err := rules.Extend(meant...)
	if err = errors.Join(err, configErr, previousErr); err != nil {
		return computeattr.Plan{}, err
	}
	plan, err := rules.Plan(in)
	if err != nil {
		return computeattr.Plan{}, err
	}
	// One value can imply another, as libvirt's <vcpu>4</vcpu> says that all four are
	// online. What the edit left alone, and the plan would move, must then be set too.
	moved, err := lifecycle.Changed(plan.Merged(), edited)
	if err != nil || moved.IsEmpty() {
		return plan, err
	}
	if in.Config, err = computeattr.Overlay(in.Config, moved); err != nil {
		return computeattr.Plan{}, err
	}
	return rules.Plan(in)
}
