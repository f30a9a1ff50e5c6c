package fwattr_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/fwattr"
)

func TestAttributeUnderAnotherNameIsAnError(t *testing.T) {
	var resp planmodifier.StringResponse
	fwattr.Attribute{Name: "doc"}.Schema().PlanModifiers[0].PlanModifyString(t.Context(), planmodifier.StringRequest{Path: path.Root("other")}, &resp)
	require.True(t, resp.Diagnostics.HasError())
	assert.Equal(t, `The Attribute named "doc" is in the schema at other.`, resp.Diagnostics[0].Detail())
}

// The record would vouch for a text that the state may never get.
func TestUpdatedBeforeTheStateIsSetIsAnError(t *testing.T) {
	attribute := fwattr.Attribute{Name: "compute_attributes"}
	prior := stateWith(attribute, `{"a":1}`)
	req := resource.UpdateRequest{State: prior, Plan: tfsdk.Plan(stateWith(attribute, `{"a":2}`))}
	resp := resource.UpdateResponse{State: prior}
	attribute.Updated(t.Context(), req, &resp, computeattr.MustParse(`{"a":2}`))
	require.True(t, resp.Diagnostics.HasError())
	assert.Contains(t, resp.Diagnostics[0].Detail(), "before resp.State held the planned value")
}

// Without its record, the attribute would pass for an imported one.
func TestRefreshWithoutPrivateStateIsAnError(t *testing.T) {
	attribute := fwattr.Attribute{Name: "compute_attributes"}
	req, resp := resource.ReadRequest{State: stateWith(attribute, `{"a":1}`)}, resource.ReadResponse{}
	value := attribute.Refresh(t.Context(), req, &resp, computeattr.MustParse(`{"a":2}`))
	assert.True(t, resp.Diagnostics.HasError())
	assert.Equal(t, `{"a":1}`, value.ValueString())
}
