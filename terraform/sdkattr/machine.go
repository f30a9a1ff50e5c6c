package sdkattr

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Machine is a JSON attribute and a cpu block that manage one remote document.
// An update of both takes one read and one request, so counts that must change
// together can, and a key can move from one to the other.
//
// Its methods go where those of [Attribute] do. The block's Platform needs a
// Codec, which every platform with a JSON document has.
type Machine struct {
	Attribute Attribute
	CPU       CPUBlock
}

// Wrap returns a copy of resource that has the attribute and the block.
func (m Machine) Wrap(resource *schema.Resource) *schema.Resource {
	return m.Attribute.wrap(m.CPU.Wrap(resource), &m.CPU)
}

// plannedJoin adds the block's planned change to an attribute's plan.
func (b CPUBlock) plannedJoin(ctx context.Context, d *schema.ResourceDiff, meta any) lifecycle.Join {
	return func(rules computeattr.Rules, plan computeattr.Plan) (computeattr.Plan, error) {
		c := b.planning(d)
		if b.PlatformFor != nil {
			platform, err := b.PlatformFor(ctx, d, meta)
			c.Block, c.Err = b.With(platform).shared(), cmp.Or(c.Err, err)
		}
		return c.Join(rules, plan)
	}
}

// Initial returns the document that Create should send, with the CPU in it.
func (m Machine) Initial(d *schema.ResourceData) (computeattr.Blob, error) {
	initial, err := m.Attribute.Initial(d)
	if err != nil {
		return computeattr.Blob{}, err
	}
	c := m.CPU.applying(d)
	initial = c.Encode(initial)
	return initial, assumeApplied(d, c)
}

// Plan returns what Update should do, given a fresh read of the remote document.
// It is one plan under the attribute's rules, and has the block's changes too.
func (m Machine) Plan(d *schema.ResourceData, remote computeattr.Blob) (computeattr.Plan, error) {
	c := m.CPU.applying(d)
	if c.RefuseOverlap(); c.Err != nil {
		return computeattr.Plan{}, c.Err
	}
	plan, err := m.Attribute.plan(d, remote, c.Join)
	if err != nil {
		return plan, err
	}
	return plan, beginUpdate(d, c)
}

// Refresh stores what Read got from the server. If the CPU in it cannot be read,
// the block keeps its value and there is a warning.
func (m Machine) Refresh(d *schema.ResourceData, remote computeattr.Blob) diag.Diagnostics {
	diags, c := m.Attribute.Refresh(d, remote), m.CPU.reading(d)
	if spec := c.Read(remote, m.Attribute.AllowEmpty); spec != nil {
		return append(diags, storeCPU(d, c, *spec)...)
	}
	return append(diags, diagnostics(c.Found, c.Err)...)
}
