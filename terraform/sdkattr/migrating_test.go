package sdkattr_test

import (
	"context"
	"encoding/json"
	"testing"

	"dario.cat/mergo"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

func mergeByHand(_ context.Context, d *schema.ResourceDiff, _ any) error {
	before, after := d.GetChange("doc")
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
	return d.SetNew("doc", string(merged))
}

// The first step of docs/migrating.md cures the false diffs that the page names.
func TestOneLineReplacesMergo(t *testing.T) {
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/**", Loose: true},
		computeattr.Rule{Path: "/nics", KeyedBy: []string{"name"}},
	)
	isClean := func(customize schema.CustomizeDiffFunc, config string) bool {
		resource := schema.Resource{CustomizeDiff: customize, Schema: map[string]*schema.Schema{
			"doc": {Type: schema.TypeString, Optional: true, Computed: true},
		}}
		tf := inherit(serve(t, &resource), `{"cpus":"2","nics":[{"id":7,"name":"b"},{"id":8,"name":"a"}],"note":"n"}`)
		plan := tf.Plan(doc(config))
		require.Empty(t, plan.Errors)
		return plan.Action == "none"
	}
	assert.True(t, isClean(mergeByHand, `{"note":"n"}`))
	for _, config := range []string{`{"cpus":2}`, `{"nics":[{"name":"a"},{"name":"b"}]}`} {
		assert.False(t, isClean(mergeByHand, config), config)
		assert.True(t, isClean(sdkattr.CustomizeDiff("doc", rules), config), config)
	}
}
