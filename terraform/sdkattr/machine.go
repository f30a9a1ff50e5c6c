package sdkattr

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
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
		prior, config, err := b.configured(d)
		if err == nil && b.PlatformFor != nil {
			var platform cpu.Platform
			platform, err = b.PlatformFor(ctx, d, meta)
			b = b.With(platform)
		}
		if err == nil {
			plan, _, err = b.shared().Join(rules, plan, prior, config)
		}
		return plan, err
	}
}

// Initial returns the document that Create should send, with the CPU in it.
func (m Machine) Initial(d *schema.ResourceData) (computeattr.Blob, error) {
	initial, err := m.Attribute.Initial(d)
	if err != nil {
		return computeattr.Blob{}, err
	}
	spec, err := m.CPU.Initial(d)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return m.CPU.shared().Encode(initial, spec)
}

// Plan returns what Update should do, given a fresh read of the remote document.
// It is one plan under the attribute's rules, and has the block's changes too.
func (m Machine) Plan(d *schema.ResourceData, remote computeattr.Blob) (computeattr.Plan, error) {
	prior, approved, err := m.CPU.approved(d)
	if err = cmp.Or(err, m.CPU.refuseOverlap(d)); err != nil {
		return computeattr.Plan{}, err
	}
	begun := prior
	plan, err := m.Attribute.plan(d, remote, func(rules computeattr.Rules, plan computeattr.Plan) (whole computeattr.Plan, err error) {
		whole, begun, err = m.CPU.shared().Join(rules, plan, prior, approved)
		return whole, err
	})
	if err != nil {
		return computeattr.Plan{}, err
	}
	return plan, m.CPU.begin(d, begun, approved)
}

// Refresh stores what Read got from the server. If the CPU in it cannot be read,
// the block keeps its value and there is a warning.
func (m Machine) Refresh(d *schema.ResourceData, remote computeattr.Blob) diag.Diagnostics {
	diags := m.Attribute.Refresh(d, remote)
	spec, warnings, ok := m.CPU.shared().Read(remote, m.Attribute.AllowEmpty)
	if !ok {
		return append(diags, diagnostics(warnings, nil)...)
	}
	m.CPU.AllowEmpty = true // There is a document, so the lookup has not failed.
	return append(diags, m.CPU.Refresh(d, spec)...)
}
