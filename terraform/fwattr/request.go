package fwattr

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// request is any of the Framework's, with its response's diagnostics.
// Create's has no state, and Read's no configuration or plan.
type request struct {
	ctx     context.Context
	config  tfsdk.Config
	plan    tfsdk.Plan
	state   tfsdk.State
	private privateState
	diags   *diag.Diagnostics
}

// privateState is the Framework's private state, whose type is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func creating(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) request {
	return request{ctx, req.Config, req.Plan, tfsdk.State{}, resp.Private, &resp.Diagnostics}
}

func reading(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) request {
	return request{ctx, tfsdk.Config{}, tfsdk.Plan{}, req.State, cmp.Or(resp.Private, req.Private), &resp.Diagnostics}
}

func updating(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) request {
	return request{ctx, req.Config, req.Plan, req.State, cmp.Or(resp.Private, req.Private), &resp.Diagnostics}
}

// source is a tfsdk.Config, Plan or State.
type source interface {
	GetAttribute(ctx context.Context, p path.Path, target any) diag.Diagnostics
}

// get returns a top-level attribute.
func get[T attr.Value](r request, from source, name string) (value T) {
	r.diags.Append(from.GetAttribute(r.ctx, path.Root(name), &value)...)
	return value
}

// start gives a call its record.
func (r request) start(c *lifecycle.Call) {
	c.IsNew, c.HasUnknowns = r.state.Raw.IsNull(), !r.config.Raw.IsFullyKnown()
	if !c.IsNew { // A replacement is planned with the old machine's private state.
		record, diags := r.private.GetKey(r.ctx, c.RecordName())
		r.diags.Append(diags...)
		c.RecordText = string(record)
	}
}

// finish stores the call's record, and adds what it has found. It reports whether the response is free of errors.
func (r request) finish(c *lifecycle.Call) bool {
	if c.Err != nil {
		r.diags.AddError("Cannot manage "+c.Name, c.Err.Error())
	} else if c.RecordText != "" {
		r.diags.Append(r.private.SetKey(r.ctx, c.RecordName(), []byte(c.RecordText))...)
	}
	for _, each := range c.Found {
		var found diag.Diagnostic = diag.NewWarningDiagnostic(each.Summary, each.Detail)
		if each.IsError {
			found = diag.NewErrorDiagnostic(each.Summary, each.Detail)
		}
		if each.Field != "" { // Terraform quotes the line at a path, and a JSON attribute's may hold secrets.
			found = diag.WithPath(path.Root(c.Name).AtName(each.Field), found)
		}
		r.diags.Append(found)
	}
	return !r.diags.HasError()
}

// begin is finish for a step that comes before the request. A test that calls
// the resource's methods itself has no private state, and can do without.
func (r request) begin(c *lifecycle.Call) bool {
	if r.private == (resource.UpdateResponse{}).Private {
		c.RecordText = ""
	}
	return r.finish(c)
}

const misuse = "Bug in the provider"

// calledTooEarly reports a call of Updated whose record would go with a value that the state may never get.
func (r request) calledTooEarly(name string) {
	if !r.diags.HasError() {
		r.diags.AddError(misuse, "Updated was called before resp.State held the planned value of "+name+".")
	}
}

// valueOf converts anything that encoding/json writes.
func valueOf(ctx context.Context, typ attr.Type, plain any) (attr.Value, error) {
	text, textErr := json.Marshal(plain)
	raw, rawErr := tfprotov6.DynamicValue{JSON: text}.Unmarshal(typ.TerraformType(ctx))
	if err := cmp.Or(textErr, rawErr); err != nil {
		return nil, err
	}
	return typ.ValueFromTerraform(ctx, raw)
}
