package sdkattr

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
)

// Machine is a JSON attribute and a cpu block that manage one remote document, so that
// an update of both is one read and one request. The block's Platform needs a Codec.
type Machine struct {
	Attribute Attribute
	CPU       CPUBlock
}

// Wrap returns a copy of resource that has the attribute and the block.
func (m Machine) Wrap(resource *schema.Resource) *schema.Resource {
	return m.Attribute.wrap(m.CPU.Wrap(resource), &m.CPU)
}

// Initial is [Attribute.Initial] with the CPU in the document.
func (m Machine) Initial(d *schema.ResourceData) (computeattr.Blob, error) {
	initial, err := m.Attribute.Initial(d)
	if err != nil {
		return initial, err
	}
	c := m.CPU.applying(d)
	initial = c.Encode(initial)
	return initial, assumeApplied(d, c)
}

// Plan is [Attribute.Plan] with the block's changes in the plan.
func (m Machine) Plan(d *schema.ResourceData, remote computeattr.Blob) (computeattr.Plan, error) {
	forgetBegun(d, &m.CPU.shared().Call)
	c := m.CPU.applying(d)
	if c.RefuseOverlap(); c.Err != nil {
		return computeattr.Plan{}, c.Err
	}
	plan, err := m.Attribute.plan(d, remote, c.JoinTo)
	if err != nil {
		return plan, err
	}
	noteBegun(d, &c.Call)
	return plan, assumeApplied(d, c)
}

// Refresh is [Attribute.Refresh] for both. If the CPU cannot be read, the block keeps its value and there is a warning.
func (m Machine) Refresh(d *schema.ResourceData, remote computeattr.Blob) diag.Diagnostics {
	diags, c := m.Attribute.Refresh(d, remote), m.CPU.reading(d)
	if spec := c.Read(remote, m.Attribute.AllowEmpty); spec != nil {
		return append(diags, storeCPU(d, c, *spec)...)
	}
	return append(diags, diagnostics(c.Found, c.Err)...)
}
