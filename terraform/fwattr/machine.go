package fwattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/computekit/computekit/computeattr"
)

// Machine is a JSON attribute and a cpu block that manage one remote document, so that
// an update of both is one read and one request. The block's Platform needs a Codec.
type Machine struct {
	Attribute Attribute
	CPU       CPUBlock
}

// Initial is [Attribute.Initial] with the CPU in the document.
func (m Machine) Initial(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) (computeattr.Blob, bool) {
	initial, _ := m.Attribute.Initial(ctx, req, resp)
	r := creating(ctx, req, resp)
	c := m.CPU.chosen(r)
	initial = c.Encode(initial)
	return initial, r.finish(&c.Call)
}

// Created is [Attribute.Created] for both.
func (m Machine) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote computeattr.Blob) {
	m.Attribute.Created(ctx, req, resp, remote)
	r := creating(ctx, req, resp)
	c := m.CPU.chosen(r)
	c.Applied(c.Read(remote, m.Attribute.AllowEmpty))
	r.finish(&c.Call)
}

// Refresh stores both in resp.State, so call it after any resp.State.Set.
// If the CPU cannot be read, the block keeps its value and there is a warning.
func (m Machine) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, remote computeattr.Blob) {
	r, text := reading(ctx, req, resp), m.Attribute.Refresh(ctx, req, resp, remote)
	r.diags.Append(resp.State.SetAttribute(ctx, path.Root(m.Attribute.Name), text)...)
	c := m.CPU.chosen(r)
	if spec := c.Read(remote, m.Attribute.AllowEmpty); spec != nil {
		c.Refresh(*spec)
	}
	block := m.CPU.stored(r, c)
	r.diags.Append(resp.State.SetAttribute(ctx, path.Root(c.Name), block)...)
}

// Plan is [Attribute.Plan] with the block's changes in the plan.
func (m Machine) Plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse,
	remote computeattr.Blob) (computeattr.Plan, bool) {
	r := updating(ctx, req, resp)
	c := m.CPU.chosen(r)
	c.RefuseOverlap()
	r.finish(&c.Call)
	plan, ok := m.Attribute.plan(r, remote, c.JoinTo)
	return plan, ok && r.begin(&c.Call)
}

// Updated is [Attribute.Updated] for both.
func (m Machine) Updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob) {
	m.Attribute.Updated(ctx, req, resp, remote)
	r := updating(ctx, req, resp)
	c := m.CPU.chosen(r)
	r.cpuUpdated(c, resp.State, c.Read(remote, m.Attribute.AllowEmpty))
}
