package sdkattr_test

import (
	"context"
	"encoding/json"
	"testing"

	"dario.cat/mergo"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func mergeByHand(_ context.Context, d *schema.ResourceDiff, _ any) error {
	before, after := d.GetChange("compute_attributes")
	var remote, config map[string]any
	if err := json.Unmarshal([]byte(before.(string)), &remote); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(after.(string)), &config); err != nil {
		return err
	}
	if err := mergo.Merge(&remote, config, mergo.WithOverride); err != nil {
		return err
	}
	merged, err := json.Marshal(remote)
	if err != nil {
		return err
	}
	return d.SetNew("compute_attributes", string(merged))
}

// The first step of docs/migrating.md cures the false diffs that the page names.
func TestOneLineReplacesMergo(t *testing.T) {
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/**", Loose: true},
		computeattr.Rule{Path: "/nics", KeyedBy: []string{"name"}},
	)
	isClean := func(customize schema.CustomizeDiffFunc, config string) bool {
		resource := schema.Resource{CustomizeDiff: customize, Schema: map[string]*schema.Schema{
			"compute_attributes": {Type: schema.TypeString, Optional: true, Computed: true},
		}}
		state := &terraform.InstanceState{ID: "1", Attributes: map[string]string{
			"compute_attributes": `{"cpus":"2","nics":[{"id":7,"name":"b"},{"id":8,"name":"a"}],"note":"n"}`,
		}}
		diff, err := resource.SimpleDiff(t.Context(), state, terraform.NewResourceConfigRaw(map[string]any{"compute_attributes": config}), nil)
		require.NoError(t, err)
		return diff.Empty()
	}
	assert.True(t, isClean(mergeByHand, `{"note":"n"}`))
	for _, config := range []string{`{"cpus":2}`, `{"nics":[{"name":"a"},{"name":"b"}]}`} {
		assert.False(t, isClean(mergeByHand, config), config)
		assert.True(t, isClean(sdkattr.CustomizeDiff("compute_attributes", rules), config), config)
	}
}
