package apitest

import (
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

const flavor = kubevirtattr.KubeVirt

func plan(t *testing.T, in computeattr.Input) computeattr.Plan {
	t.Helper()
	plan, err := flavor.Rules().Plan(in)
	require.NoError(t, err, "%+v", in)
	return plan
}

// With no echo to go by, the rules alone must know what the API omits and respells.
func TestEveryValueReadsBack(t *testing.T) {
	all := fields()
	require.Greater(t, len(all), 500)
	for _, f := range all {
		for _, value := range f.values() {
			config := f.document(t, value)
			assert.True(t, plan(t, computeattr.Input{Config: config, Remote: stored(t, config)}).IsEmpty(), "%s = %#v", f.path, value)
		}
	}
}

// chosen are the fields in which "" accepts what the cluster chose.
var chosen = []string{"architecture", "type", "uuid", "serial", "macAddress", "bus", "model"}

func TestEveryEditIsSent(t *testing.T) {
	for _, f := range fields() {
		for _, from := range f.values() {
			for _, to := range f.values() {
				applied, config := f.document(t, from), f.document(t, to)
				remote, want := stored(t, applied), stored(t, config)
				edit := plan(t, computeattr.Input{Previous: applied, Applied: applied, Echo: remote, Config: config, Remote: remote})
				if to == "" && edit.IsEmpty() && slices.Contains(chosen, path.Base(f.path)) {
					continue
				}
				assert.JSONEq(t, want.String(), patched(t, edit).String(), "%s from %#v to %#v", f.path, from, to)
			}
		}
	}
}

func TestRulesNameRealFields(t *testing.T) {
	all := fields()
	for _, rule := range kubevirtattr.Harvester.Rules().All() {
		if strings.HasPrefix(rule.Path, "/virtualMachine") {
			continue // TestRulesFitTheCRD has these.
		}
		// A map's keys are not fields.
		pattern := strings.NewReplacer("/requests/cpu", "/requests/*", "/requests/memory", "/requests/*").Replace(rule.Path)
		matches := regexp.MustCompile("^" + strings.NewReplacer("/**", ".*", "*", "[^/]*").Replace(pattern) + "$").MatchString
		found := slices.DeleteFunc(slices.Clone(all), func(f field) bool { return !matches(f.path) })
		assert.NotEmpty(t, found, rule.Path)
		for _, f := range found {
			for _, name := range slices.Concat(rule.OneOf, rule.KeyedBy) {
				typ := f.typ
				if typ.Kind() == reflect.Slice {
					typ = typ.Elem()
				}
				assert.Contains(t, members(typ), name, rule.Path)
			}
		}
	}
}
