package sdkattr_test

import (
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func TestWrapKeepsTheStateAfterEachFormOfUpdateFails(t *testing.T) {
	fail := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return diag.Errorf("refused") }
	for name, resource := range map[string]*schema.Resource{
		"UpdateContext":        {UpdateContext: fail},
		"UpdateWithoutTimeout": {UpdateWithoutTimeout: fail},
		"Update":               {Update: func(*schema.ResourceData, any) error { return errors.New("refused") }},
	} {
		t.Run(name, func(t *testing.T) {
			state, diags := sdkattr.Attribute{Name: "doc"}.Wrap(resource).Apply(t.Context(),
				&terraform.InstanceState{ID: "1", Attributes: map[string]string{"doc": `{"a":1}`}},
				&terraform.InstanceDiff{Attributes: map[string]*terraform.ResourceAttrDiff{"doc": {Old: `{"a":1}`, New: `{}`}}}, nil)
			assert.True(t, diags.HasError())
			assert.Equal(t, `{"a":1}`, state.Attributes["doc"])
		})
	}
}

func TestWrapKeepsWhatTheResourceHas(t *testing.T) {
	own := map[string]*schema.Schema{"name": {Type: schema.TypeString, Optional: true}}
	refuse := func(context.Context, *schema.ResourceDiff, any) error { return errors.New("its own check") }
	for name, resource := range map[string]*schema.Resource{
		"Schema":     {CustomizeDiff: refuse, Schema: own},
		"SchemaFunc": {CustomizeDiff: refuse, SchemaFunc: func() map[string]*schema.Schema { return own }},
	} {
		t.Run(name, func(t *testing.T) {
			wrapped := sdkattr.Attribute{Name: "b"}.Wrap(sdkattr.Attribute{Name: "a"}.Wrap(resource))
			assert.Len(t, resource.SchemaMap(), 1, "the argument is unchanged")
			assert.Len(t, wrapped.SchemaMap(), 5)
			assert.True(t, wrapped.SchemaMap()["a_all"].Sensitive)
			_, err := wrapped.SimpleDiff(t.Context(), &terraform.InstanceState{}, terraform.NewResourceConfigRaw(nil), nil)
			assert.EqualError(t, err, "its own check")
		})
	}
}

// Many providers do not read again after Create or Update.
func TestAttributeIsOwnedWithoutAReadAfterApply(t *testing.T) {
	attribute := sdkattr.Attribute{Name: "doc"}
	remote := computeattr.MustParse(`{"a":1,"b":2,"uuid":"u"}`)
	var plan computeattr.Plan
	resource := attribute.Wrap(&schema.Resource{
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("1")
			_, err := attribute.Initial(d)
			return diag.FromErr(err)
		},
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			var err error
			plan, err = attribute.Plan(d, remote)
			return diag.FromErr(err)
		},
	})
	state := &terraform.InstanceState{}
	apply := func(text string) {
		diff, err := resource.SimpleDiff(t.Context(), state, terraform.NewResourceConfigRaw(map[string]any{"doc": text}), nil)
		require.NoError(t, err)
		var diags diag.Diagnostics
		state, diags = resource.Apply(t.Context(), state, diff, nil)
		require.Empty(t, diags)
	}
	apply(`{"a":1}`)
	apply(`{"b":2}`)
	assert.JSONEq(t, `{"a":null}`, string(plan.MergePatch()))
	apply(`{}`)
	assert.JSONEq(t, `{"b":null}`, string(plan.MergePatch()))
}

func TestAttributeWithoutWrapIsAnError(t *testing.T) {
	attribute, d := sdkattr.Attribute{Name: "doc"}, (&schema.Resource{}).TestResourceData()
	_, err := attribute.Initial(d)
	assert.ErrorContains(t, err, "Attribute.Wrap")
	_, err = attribute.Plan(d, computeattr.Blob{})
	assert.ErrorContains(t, err, "Attribute.Wrap")
	assert.True(t, attribute.Refresh(d, computeattr.Blob{}).HasError())
}

func TestRulesThatWereNotChosenAreAnError(t *testing.T) {
	attribute := sdkattr.Attribute{Name: "doc", RulesFor: func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error) {
		return computeattr.Rules{}, nil
	}}
	d := attribute.Wrap(&schema.Resource{}).TestResourceData()
	_, err := attribute.Plan(d, computeattr.MustParse(`{"a":1}`))
	assert.ErrorContains(t, err, "call With first")
	assert.Empty(t, attribute.With(computeattr.Rules{}).Refresh(d, computeattr.MustParse(`{"a":1}`)))
}
