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

func (b Block) needCodec() error {
	if codec := b.Platform.Codec; codec.Decode == nil || codec.Encode == nil || codec.Apply == nil {
		return errors.New("bug in the provider: the block's Platform has no Codec")
	}
	return nil
}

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
	return spec, err
}

// Read returns the CPU of a document, or nil if the block is to keep its value. A
// refresh must not fail, and an empty read is the attribute's to report.
func (c *Call) Read(remote computeattr.Blob, allowEmpty bool) *cpu.Spec {
	spec, err := c.decode(remote)
	if err != nil {
		c.Note(c.lifecycle().Uncompared(err)...)
		return nil
	}
	if remote.IsEmpty() && !allowEmpty {
		return nil
	}
	c.AllowEmpty = true // There is a document, so the lookup has not failed.
	return &spec
}

// Encode returns the document for the create call, with the block's CPU in it.
func (c *Call) Encode(initial computeattr.Blob) computeattr.Blob {
	spec := c.Initial()
	if c.Fail(c.needCodec()); c.Err != nil || spec.Equal(cpu.Spec{}) {
		return initial
	}
	return c.checked(c.Platform.Codec.Encode(initial, spec))
}

// Join is [Call.Plan] as a [lifecycle.Join]. Its one plan carries out the attribute's
// plan and the block's change, since neither alone need leave a machine that can boot.
func (c *Call) Join(rules computeattr.Rules, attribute computeattr.Plan) (computeattr.Plan, error) {
	if len(c.Config) == 0 && c.Record.Owned.IsEmpty() && !c.Record.Unfinished() {
		return attribute, c.Err // The CPU need not even be readable.
	}
	remote, remoteErr := c.decode(attribute.Input().Remote)
	moved, movedErr := c.decode(attribute.Merged())
	c.Fail(cmp.Or(remoteErr, movedErr))
	c.Attributes = map[string]computeattr.Blob{"the JSON attribute": attribute.Input().Config}
	c.AllowEmpty = true // The attribute has seen that there is a document.
	var plan computeattr.Plan
	if moved.Equal(remote) {
		plan = c.Plan(remote)
	} else {
		plan = c.planMoved(remote, moved)
	}
	if c.Err != nil || plan.IsEmpty() {
		return attribute, c.Err
	}
	edited := c.checked(c.Platform.Codec.Apply(attribute.Merged(), plan))
	whole := c.withEdit(rules, attribute, edited)
	return whole, c.Err
}

// planMoved plans the block against a CPU that the attribute moves. So a key that
// the attribute drops, and the block holds, stays.
func (c *Call) planMoved(remote, moved cpu.Spec) computeattr.Plan {
	prior, p, wanted := c.Record, c.planner(), c.checked(c.Config.document())
	in := prior.Input(wanted, c.checked(computeattr.From(remote)))
	c.Platform.Refuse = nil // Only p refuses, for the CPU as the attribute leaves it.
	in.Previous = c.Plan(remote).Input().Previous
	if wanted.Equal(prior.Owned) { // The user approved no change, so drift stays.
		in.Config = c.checked(p.Refresh(in))
	}
	in.Remote = c.checked(computeattr.From(moved))
	plan, err := p.diff(in)
	c.Fail(cmp.Or(err, plan.Refusal()))
	return plan
}

// withEdit returns the attribute's plan, grown so that its merged document is edited.
// The user owns what the edit touches, whatever the rules say of it.
func (c *Call) withEdit(rules computeattr.Rules, attribute computeattr.Plan, edited computeattr.Blob) computeattr.Plan {
	in := attribute.Input()
	written := c.checked(lifecycle.Changed(attribute.Merged(), edited))
	replaced := c.checked(lifecycle.Changed(edited, attribute.Merged()))
	touched := maps.Collect(lifecycle.Leaves(written))
	maps.Insert(touched, lifecycle.Leaves(replaced))

	undone, err := rules.Plan(computeattr.Input{Previous: in.Config, Config: in.Config, Remote: edited, Applied: in.Applied, Echo: in.Echo})
	c.Fail(err)
	var meant []computeattr.Rule
	for path := range touched {
		meant = append(meant, computeattr.Rule{Path: rulepath.Literal(path) + "/**", Off: []string{"forget", "ignore", "write_only"}})
		for _, change := range undone.Changes() {
			if strings.HasPrefix(change.Path+"/", path+"/") {
				c.Fail(twoValues("the JSON attribute", change.Path))
			}
		}
	}
	rules, err = rules.Extend(meant...)
	c.Fail(err)
	held := c.checked(computeattr.Rules{}.Project(replaced, in.Remote))
	in.Previous = c.checked(computeattr.Overlay(in.Previous, held))

	planWith := func(more computeattr.Blob) computeattr.Plan {
		in.Config = c.checked(computeattr.Overlay(in.Config, more))
		plan, err := rules.Plan(in)
		c.Fail(err)
		return plan
	}
	plan := planWith(written)
	// One value can imply another, as libvirt's <vcpu>4</vcpu> says that all four are
	// online. What the edit left alone, and the plan would move, must then be set too.
	if implied := c.checked(lifecycle.Changed(plan.Merged(), edited)); !implied.IsEmpty() {
		return planWith(implied)
	}
	return plan
}
