package fwattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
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
	spec, ok := m.CPU.Initial(ctx, req, resp)
	if !ok {
		return computeattr.Blob{}, false
	}
	initial, err := m.CPU.shared().Encode(initial, spec)
	m.CPU.report(&resp.Diagnostics, nil, err)
	return initial, err == nil
}

// Created is [Attribute.Created] and [CPUBlock.Created].
func (m Machine) Created(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, remote computeattr.Blob) {
	m.Attribute.Created(ctx, req, resp, remote)
	m.block().created(ctx, req, resp, m.read(remote, &resp.Diagnostics))
}

// Refresh stores both in resp.State, given what Read got from the server. Call it
// after any resp.State.Set. If the CPU cannot be read, the block keeps its value
// and there is a warning.
func (m Machine) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, remote computeattr.Blob) {
	value := m.Attribute.Refresh(ctx, req, resp, remote)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(m.Attribute.Name), value)...)
	if spec := m.read(remote, &resp.Diagnostics); spec != nil {
		block := m.block().Refresh(ctx, req, resp, *spec)
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, m.CPU.path(), block)...)
	}
}

// Plan returns what Update should do, given a fresh read of the remote document.
// It is one plan under the attribute's rules, and has the block's changes too. It
// reports false if resp has an error, an earlier one too.
func (m Machine) Plan(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob) (computeattr.Plan, bool) {
	prior, approved := m.CPU.approved(ctx, req, &resp.Diagnostics)
	m.CPU.refuseOverlap(ctx, req.Plan, &resp.Diagnostics)
	begun := prior
	plan, _ := m.Attribute.plan(ctx, req, resp, remote, func(rules computeattr.Rules, plan computeattr.Plan) (whole computeattr.Plan, err error) {
		whole, begun, err = m.CPU.shared().Join(rules, plan, prior, approved)
		return whole, err
	})
	return plan, begin(ctx, resp, m.CPU.shared().RecordName(), begun.String())
}

// Updated is [Attribute.Updated] and [CPUBlock.Updated].
func (m Machine) Updated(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, remote computeattr.Blob) {
	m.Attribute.Updated(ctx, req, resp, remote)
	m.block().updated(ctx, req, resp, m.read(remote, &resp.Diagnostics))
}

// block is for a CPU that was read from a document, so that its lookup has not failed.
func (m Machine) block() CPUBlock {
	m.CPU.AllowEmpty = true
	return m.CPU
}

func (m Machine) read(remote computeattr.Blob, diags *diag.Diagnostics) *cpu.Spec {
	spec, warnings, ok := m.CPU.shared().Read(remote, m.Attribute.AllowEmpty)
	m.CPU.report(diags, warnings, nil)
	if !ok {
		return nil
	}
	return &spec
}
