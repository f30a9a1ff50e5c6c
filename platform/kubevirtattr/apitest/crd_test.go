package apitest

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

// schemas returns the schema of each value beneath a VirtualMachine's spec, by
// its path in a document. A list's item is 0, and a map's key is "key".
func schemas(t *testing.T) map[string]apiextensions.JSONSchemaProps {
	all := map[string]apiextensions.JSONSchemaProps{}
	var walk func(at string, schema apiextensions.JSONSchemaProps)
	walk = func(at string, schema apiextensions.JSONSchemaProps) {
		at = strings.TrimPrefix(at, "/virtualMachine/spec/template/spec")
		all[at] = schema
		for name, member := range schema.Properties {
			walk(at+"/"+name, member)
		}
		if schema.Items != nil {
			walk(at+"/0", *schema.Items.Schema)
		}
		if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
			walk(at+"/key", *schema.AdditionalProperties.Schema)
		}
	}
	walk("/virtualMachine/spec", definition(t).Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"])
	return all
}

func TestPresetHasEachQuantityAndKeyedListOfTheCRD(t *testing.T) {
	var quantities, keyed int
	for at, schema := range schemas(t) {
		rule := flavor.Rules().At(at)
		// A port is also an integer or a string, but has no pattern.
		if schema.XIntOrString && schema.Pattern != "" {
			quantities++
			assert.Equal(t, quantity.Kubernetes, rule.Quantity, at)
		}
		if len(schema.XListMapKeys) > 0 {
			keyed++
			assert.ElementsMatch(t, schema.XListMapKeys, rule.KeyedBy, at)
		}
	}
	require.GreaterOrEqual(t, quantities, 8)
	require.GreaterOrEqual(t, keyed, 3)
}

func TestRulesFitTheCRD(t *testing.T) {
	all := schemas(t)
	for _, rule := range kubevirtattr.Harvester.Rules().All() {
		if !strings.HasPrefix(rule.Path, "/virtualMachine/spec") {
			continue
		}
		found := false
		for at := range all {
			matches, err := path.Match(rule.Path, at)
			require.NoError(t, err)
			found = found || matches
		}
		assert.True(t, found, rule.Path)
	}
}
