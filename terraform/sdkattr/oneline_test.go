package sdkattr_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/terraform/sdkattr"
)

// sdkUnknown is how the SDK spells a value that is known only after apply.
const sdkUnknown = "74D93920-ED26-11E3-AC10-0800200C9A66"

var mergedRules = computeattr.MustRules(
	computeattr.Rule{Path: "/**", Loose: true},
	computeattr.Rule{Path: "/disks", KeyedBy: []string{"name"}},
	computeattr.Rule{Path: "/firmware", Effect: computeattr.Replace},
	computeattr.Rule{Path: "/image", WriteOnly: true, Effect: computeattr.Replace},
	computeattr.Rule{Path: "/password", WriteOnly: true, Sensitive: true},
)

func mergedResource() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"attrs":          {Type: schema.TypeString, Optional: true, Computed: true},
			"attrs_revision": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: customdiff.All(
			sdkattr.CustomizeDiff("attrs", mergedRules),
			customdiff.ComputedIf("attrs_revision", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("attrs") }),
		),
	}
}

func mergedState(text string) *terraform.InstanceState {
	return &terraform.InstanceState{ID: "vm", Attributes: map[string]string{"id": "vm", "attrs": text, "attrs_revision": "1"}}
}

func mergedDiff(t *testing.T, state *terraform.InstanceState, config any) (*terraform.InstanceDiff, error) {
	t.Helper()
	raw := map[string]any{}
	if config != nil {
		raw["attrs"] = config
	}
	return mergedResource().Diff(t.Context(), state, terraform.NewResourceConfigRaw(raw), nil)
}

const mergedRemote = `{"cpus":"2","firmware":"bios","disks":[{"name":"b","id":2},{"name":"a","gb":1,"id":1}]}`

func TestCustomizeDiffIsClean(t *testing.T) {
	for _, config := range []any{nil, "", "{}", mergedRemote, `{ "cpus": 2, "disks": [{"name": "a", "gb": 1.0}] }`} {
		diff, err := mergedDiff(t, mergedState(mergedRemote), config)
		require.NoError(t, err)
		assert.True(t, diff.Empty(), "%v gives %v", config, diff)
	}
}

func TestCustomizeDiffPlans(t *testing.T) {
	for name, c := range map[string]struct {
		state        *terraform.InstanceState
		config, want string
		replaces     bool
	}{
		"one field": {
			mergedState(mergedRemote), `{"disks":[{"name":"a","gb":0}]}`,
			`{"cpus":"2","firmware":"bios","disks":[{"name":"b","id":2},{"name":"a","gb":0,"id":1}]}`, false,
		},
		"a new machine gets none of the old one's ids": {mergedState(mergedRemote), `{"firmware":"efi"}`, `{"firmware":"efi"}`, true},
		"a failed read destroys nothing":               {mergedState(`{}`), `{"firmware":"efi"}`, `{"firmware":"efi"}`, false},
		"an imported write-only value":                 {mergedState(`{"cpus":1}`), `{"image":"a"}`, `{"cpus":1,"image":"a"}`, false},
		"a changed write-only value":                   {mergedState(`{"image":"a"}` + " \t\n"), `{"image":"b"}`, `{"image":"b"}`, true},
		"a mask from json.Encoder":                     {mergedState(`{"image":"***"}` + "\n"), `{"image":"b"}`, `{"image":"b"}`, false},
		"a mask in older state":                        {mergedState(`{"image":"***"}`), `{"image":"b"}`, `{"image":"b"}`, false},
		"a mask in older, indented state":              {mergedState("{\n  \"image\": \"***\"\n}\n"), `{"image":"b"}`, `{"image":"b"}`, false},
		"create":                                       {nil, `{"cpus": 2, "note": null}`, `{"cpus":2}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			diff, err := mergedDiff(t, c.state, c.config)
			require.NoError(t, err)
			assert.Equal(t, c.want, diff.Attributes["attrs"].New)
			assert.Equal(t, c.replaces, diff.RequiresNew())
			assert.True(t, diff.Attributes["attrs_revision"].NewComputed, "the next function sees the change")
		})
	}
}

func TestCustomizeDiffKeepsUnknown(t *testing.T) {
	diff, err := mergedDiff(t, mergedState(mergedRemote), sdkUnknown)
	require.NoError(t, err)
	assert.True(t, diff.Attributes["attrs"].NewComputed)
	assert.False(t, diff.RequiresNew())
}

func TestCustomizeDiffErrors(t *testing.T) {
	_, err := mergedDiff(t, mergedState(mergedRemote), `{"password": hunter2}`)
	require.ErrorContains(t, err, "attrs: line 1, column 14")
	assert.NotContains(t, err.Error(), "hunter2")
	_, err = mergedDiff(t, nil, `{"disks":[{}]}`)
	require.ErrorContains(t, err, "attrs: /disks/0")

	resource := mergedResource()
	resource.CustomizeDiff = sdkattr.CustomizeDiff("misspelt", mergedRules)
	_, err = resource.Diff(t.Context(), nil, terraform.NewResourceConfigRaw(nil), nil)
	assert.ErrorContains(t, err, "misspelt: the schema has no string attribute")
}

func mergedRead(t *testing.T, state *terraform.InstanceState, diff *terraform.InstanceDiff, remote string) *terraform.InstanceState {
	t.Helper()
	d, err := schema.InternalMap(mergedResource().Schema).Data(state, diff)
	require.NoError(t, err)
	d.SetId("vm")
	require.NoError(t, sdkattr.SetMerged(d, "attrs", mergedRules, computeattr.MustParse(remote)))
	return d.State()
}

func mergedPlan(t *testing.T, state *terraform.InstanceState, config string) *terraform.InstanceDiff {
	t.Helper()
	diff, err := mergedDiff(t, state, config)
	require.NoError(t, err)
	return diff
}

const (
	secretConfig = `{"password":"one","image":"a"}`
	maskedRemote = `{"cpus":2,"password":"***","image":"moved"}`
)

func TestSetMergedKeepsWhatWasSent(t *testing.T) {
	for _, readAfterCreate := range []string{maskedRemote, `{}`} {
		created := mergedRead(t, nil, mergedPlan(t, nil, secretConfig), readAfterCreate)
		refreshed := mergedRead(t, created, nil, maskedRemote)
		assert.JSONEq(t, `{"cpus":2,"password":"one","image":"a"}`, refreshed.Attributes["attrs"])
		assert.True(t, mergedPlan(t, refreshed, secretConfig).Empty(), "write-only values converge")
		assert.Contains(t, mergedPlan(t, refreshed, `{"password":"two"}`).Attributes["attrs"].New, "two")
		assert.True(t, mergedPlan(t, refreshed, `{"image":"b"}`).RequiresNew())
		assert.Equal(t, refreshed.Attributes["attrs"], mergedRead(t, refreshed, nil, `{}`).Attributes["attrs"], "an empty read")
	}
}

// State from before the provider adopted SetMerged holds the API's answers.
func TestSetMergedTrustsNoOlderState(t *testing.T) {
	for _, older := range []string{maskedRemote, "{\n  \"image\": \"moved\"\n}\n", "image=moved\n"} {
		assert.Equal(t, older, mergedRead(t, mergedState(older), nil, `{}`).Attributes["attrs"], "an empty read")
		adopted := mergedRead(t, mergedState(older), nil, maskedRemote)
		assert.JSONEq(t, `{"cpus":2}`, adopted.Attributes["attrs"])
		assert.False(t, mergedPlan(t, adopted, secretConfig).RequiresNew())
	}
}

// Every release must read these texts. Never edit them: add others.
func TestMergedStateOfVersion1(t *testing.T) {
	for text, holdsSent := range map[string]bool{`{"cpus":2,"password":"one","image":"a"}` + " \t\n": true, `{"cpus":2}`: false} {
		state := mergedState(text)
		assert.True(t, mergedPlan(t, state, `{"cpus":2}`).Empty())
		assert.Equal(t, holdsSent, mergedPlan(t, state, secretConfig).Empty())
		assert.Equal(t, holdsSent, mergedPlan(t, state, `{"image":"b"}`).RequiresNew())
		assert.Equal(t, text, mergedRead(t, state, nil, maskedRemote).Attributes["attrs"])
	}
}

func TestOneLineHidesWhatCanHoldASecret(t *testing.T) {
	own := mergedResource()
	for hidden, styles := range map[bool][]sdkattr.OneLine{
		true:  {{Rules: mergedRules}, {RulesFor: func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error) { return mergedRules, nil }}},
		false: {{}, {Rules: mergedRules, Visible: true}},
	} {
		for _, style := range styles {
			style.Name = "attrs"
			assert.Equal(t, hidden, style.Wrap(own).Schema["attrs"].Sensitive)
			assert.Equal(t, hidden, style.Wrap(&schema.Resource{}).Schema["attrs"].Sensitive)
		}
	}
	assert.False(t, own.Schema["attrs"].Sensitive, "the argument is unchanged")
}

func TestOneLineTakesNoSecretAsSentAfterAFailure(t *testing.T) {
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("1")
		return diag.FromErr(sdkattr.SetMerged(d, "attrs", mergedRules, computeattr.MustParse(maskedRemote)))
	}
	resource := sdkattr.OneLine{Name: "attrs", Rules: mergedRules}.Wrap(&schema.Resource{
		CreateContext: read, ReadContext: read, DeleteContext: schema.NoopContext,
		UpdateContext: func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
			return diag.Errorf("it failed half way")
		},
	})
	tf := tftest.New5(t, sdkattr.WithWarnings(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"vm": resource}})(), "vm")
	plan := func(attrs string) tftest.Plan { return tf.Plan(fmt.Sprintf(`{"attrs":%q}`, attrs)) }
	require.Zero(t, tf.Apply(plan(secretConfig)))

	const rotated = `{"password":"two","image":"a"}`
	assert.Contains(t, plan(rotated).Warnings, "attrs changes: ~ /password")
	require.NotEmpty(t, tf.Apply(plan(rotated)).Errors)
	require.Zero(t, tf.Refresh())
	assert.Equal(t, "update", plan(rotated).Action)
	assert.Equal(t, "update", plan(secretConfig).Action, "the new one may have arrived")
	assert.Equal(t, "replace", plan(`{"password":"one","image":"b"}`).Action, "the others are still known")
}

func TestOneLineSendsNothingThatIsRefused(t *testing.T) {
	rules := mergedRules.Forbid(computeattr.Replace)
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("1")
		return diag.FromErr(sdkattr.SetMerged(d, "attrs", rules, computeattr.MustParse(mergedRemote)))
	}
	resource := sdkattr.OneLine{Name: "attrs", Rules: rules}.Wrap(&schema.Resource{
		CreateContext: read, ReadContext: read, UpdateContext: read, DeleteContext: schema.NoopContext,
	})
	tf := tftest.New5(t, sdkattr.WithWarnings(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"vm": resource}})(), "vm")
	require.Zero(t, tf.Apply(tf.Plan(`{}`)))
	refused := tf.Plan(`{"attrs":"{\"firmware\":\"efi\"}"}`)
	assert.Contains(t, refused.Warnings, "/firmware will be refused")
	assert.Contains(t, tf.Apply(refused).Errors, "Nothing was sent")
	assert.Zero(t, tf.Apply(tf.Plan(`{"attrs":"{\"cpus\":4}"}`)))
}

func TestCustomizeDiffFor(t *testing.T) {
	resource := mergedResource()
	resource.Schema["kind"] = &schema.Schema{Type: schema.TypeString, Optional: true}
	resource.CustomizeDiff = sdkattr.CustomizeDiffFor("attrs", func(_ context.Context, d *schema.ResourceDiff, client any) (computeattr.Rules, error) {
		rules, found := client.(map[any]computeattr.Rules)[d.Get("kind")]
		if !found {
			return rules, errors.New("no such kind")
		}
		return rules, nil
	})
	plan := func(kind cty.Value, attrs string) (*terraform.InstanceDiff, error) {
		state := mergedState(mergedRemote)
		state.RawConfig = cty.ObjectVal(map[string]cty.Value{"kind": kind, "attrs": cty.StringVal(attrs)})
		config := terraform.NewResourceConfigShimmed(state.RawConfig, resource.CoreConfigSchema())
		return resource.SimpleDiff(t.Context(), state, config, map[any]computeattr.Rules{"fixed": mergedRules, "free": {}})
	}
	for kind, replaces := range map[string]bool{"fixed": true, "free": false} {
		diff, err := plan(cty.StringVal(kind), `{"firmware":"efi"}`)
		require.NoError(t, err)
		assert.Equal(t, replaces, diff.RequiresNew())
	}

	diff, err := plan(cty.UnknownVal(cty.String), `{"firmware":"efi"}`)
	require.NoError(t, err)
	assert.True(t, diff.Attributes["attrs"].NewComputed)
	assert.False(t, diff.RequiresNew())

	_, err = plan(cty.StringVal("lost"), `{"firmware":"efi"}`)
	assert.EqualError(t, err, "attrs: choosing the rules: no such kind")
}
