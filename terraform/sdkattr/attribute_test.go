package sdkattr_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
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
			tf := inherit(serve(t, sdkattr.Attribute{Name: "doc"}.Wrap(resource)), `{"a":1}`)
			assert.Contains(t, tf.Apply(tf.Plan(doc(`{}`))).Errors, "refused")
			assert.Equal(t, `{"a":1}`, tf.Get("/doc"))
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
			assert.Contains(t, serve(t, wrapped).Plan(`{}`).Errors, "its own check")
		})
	}
}

func TestWrapMayReplaceItsArgument(t *testing.T) {
	resource := &schema.Resource{SchemaFunc: func() map[string]*schema.Schema { return nil }}
	*resource = *sdkattr.Attribute{Name: "doc"}.Wrap(resource)
	assert.Len(t, resource.SchemaMap(), 2)
}

func TestAnUpdateMayPlanAgainAfterAConflict(t *testing.T) {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/seed", Effect: computeattr.Replace})
	attribute, vm := sdkattr.Attribute{Name: "doc", Rules: rules, WriteOnly: true}, computeattr.MustParse(`{"seed": "abc", "cpus": 1}`)
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("1")
		return attribute.Refresh(d, vm)
	}
	update := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		for range 2 {
			plan, err := attribute.Plan(d, vm)
			require.NoError(t, err)
			assert.Len(t, plan.Changes(), 1)
		}
		return read(ctx, d, meta)
	}
	tf := serve(t, attribute.Wrap(&schema.Resource{CreateContext: read, ReadContext: read, UpdateContext: update}))
	require.Empty(t, tf.Apply(tf.Plan(doc(vm.String()))).Errors)
	moved := tf.Plan(`{"doc": "{\"cpus\": 2}", "doc_wo": "{\"seed\": \"abc\"}"}`)
	require.Equal(t, "update", moved.Action)
	assert.Empty(t, tf.Apply(moved).Errors)
}

// serve returns Terraform with this resource and no state.
func serve(t *testing.T, resource *schema.Resource) *tftest.Terraform {
	return tftest.New5(t, sdkattr.WithWarnings(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"vm": resource}})(), "vm")
}

// doc returns a configuration or a state with this text in the attribute doc.
func doc(text string) string { return fmt.Sprintf(`{"doc":%q}`, text) }

// inherit gives Terraform the state of an existing machine.
func inherit(tf *tftest.Terraform, text string) *tftest.Terraform {
	tf.Store(tf.Parse(doc(text)), nil)
	tf.Set("id", "1")
	return tf
}

// Many providers do not read again after Create or Update.
func TestAttributeIsOwnedWithoutAReadAfterApply(t *testing.T) {
	attribute := sdkattr.Attribute{Name: "doc"}
	var plan computeattr.Plan
	tf := serve(t, attribute.Wrap(&schema.Resource{
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("1")
			_, err := attribute.Initial(d)
			return diag.FromErr(err)
		},
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			var err error
			plan, err = attribute.Plan(d, computeattr.MustParse(`{"a":1,"b":2,"uuid":"u"}`))
			return diag.FromErr(err)
		},
	}))
	require.Zero(t, tf.Apply(tf.Plan(doc(`{"a":1}`))))
	require.Zero(t, tf.Apply(tf.Plan(doc(`{"b":2}`))))
	assert.JSONEq(t, `{"a":null}`, string(plan.MergePatch()))
	require.Zero(t, tf.Apply(tf.Plan(doc(`{}`))))
	assert.JSONEq(t, `{"b":null}`, string(plan.MergePatch()))
}

func TestInitialHasTheWholeTextInAnUpdateToo(t *testing.T) {
	attribute := sdkattr.Attribute{Name: "doc"}
	d := attribute.Wrap(&schema.Resource{}).Data(&terraform.InstanceState{ID: "1", Attributes: map[string]string{"doc": `{"a":1}`}})
	initial, err := attribute.Initial(d)
	require.NoError(t, err)
	assert.JSONEq(t, `{"a":1}`, initial.String())
}

func TestAttributeWithoutWrapIsAnError(t *testing.T) {
	attribute, d := sdkattr.Attribute{Name: "doc"}, (&schema.Resource{}).TestResourceData()
	_, err := attribute.Initial(d)
	assert.ErrorContains(t, err, "through Wrap")
	_, err = attribute.Plan(d, computeattr.Blob{})
	assert.ErrorContains(t, err, "through Wrap")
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
