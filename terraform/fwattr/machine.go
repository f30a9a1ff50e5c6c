package fwattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/computekit/computekit/computeattr"
)

// Machine is a JSON attribute and a cpu block that manage one remote document.
// An update of both takes one read and one request, so counts that must change
// together can, and a key can move from one to the other.
//
// Put both schemas in the resource's. The methods go where those of [Attribute]
// do. The block's Platform needs a Codec, which every platform with a JSON
// document has.
type Machine struct {
	Attribute Attribute
	CPU       CPUBlock
}

// Initial returns the document that Create should send, with the CPU in it. It
// reports false if resp has an error, an earlier one too.
func (m Machine) Initial(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) (computeattr.Blob, bool) {
	initial, _ := m.Attribute.Initial(ctx, req, resp)
	c := m.CPU.call(ctx, request{plan: req.Plan}, &resp.Diagnostics)
	initial = c.Encode(initial)
	return initial, reportCPU(c, &resp.Diagnostics)
}

// Created is [Attribute.Created] and [CPUBlock.Created].
func (m Machine) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote computeattr.Blob) {
	m.Attribute.Created(ctx, req, resp, remote)
	c := m.CPU.call(ctx, request{plan: req.Plan}, &resp.Diagnostics)
	c.Applied(c.Read(remote, m.Attribute.AllowEmpty))
	storeCPU(ctx, c, resp.Private, &resp.Diagnostics)
}

// Refresh stores both in resp.State, given what Read got from the server. Call it
// after any resp.State.Set. If the CPU cannot be read, the block keeps its value
// and there is a warning.
func (m Machine) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, remote computeattr.Blob) {
	value := m.Attribute.Refresh(ctx, req, resp, remote)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(m.Attribute.Name), value)...)
	c := m.CPU.call(ctx, request{state: req.State, private: req.Private}, &resp.Diagnostics)
	if spec := c.Read(remote, m.Attribute.AllowEmpty); spec == nil {
		reportCPU(c, &resp.Diagnostics)
	} else {
		block := m.CPU.refresh(ctx, c, resp, *spec)
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, m.CPU.path(), block)...)
	}
}

// Plan returns what Update should do, given a fresh read of the remote document.
// It is one plan under the attribute's rules, and has the block's changes too. It
// reports false if resp has an error, an earlier one too.
func (m Machine) Plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob) (computeattr.Plan, bool) {
	c := m.CPU.updating(ctx, req, resp)
	c.RefuseOverlap()
	reportCPU(c, &resp.Diagnostics)
	plan, _ := m.Attribute.plan(ctx, req, resp, remote, c.Join)
	return plan, begin(ctx, resp, c.RecordName(), c.Record.String())
}

// Updated is [Attribute.Updated] and [CPUBlock.Updated].
func (m Machine) Updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob) {
	m.Attribute.Updated(ctx, req, resp, remote)
	c := m.CPU.updating(ctx, req, resp)
	m.CPU.updated(ctx, c, req, resp, c.Read(remote, m.Attribute.AllowEmpty))
}
