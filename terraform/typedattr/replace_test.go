package typedattr_test

import (
	"cmp"
	"testing"

	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReplacementForAWriteOnlyArgumentStands(t *testing.T) {
	for _, rules := range []string{noRules, rules} {
		w := newWorld(t, false, alone) // SDKv2 allows no ForceNew there.
		w.vm.schema.Attributes["seed"] = fw.StringAttribute{Optional: true, WriteOnly: true, PlanModifiers: []planmodifier.String{replacesIfSet{}}}
		w.wrap(rules)
		w.converge(respelled)
		assert.Equal(t, "replace", w.plan(edit(respelled, `"Web"`, `"web", "seed": "new"`)).Action)
	}
}

func TestWritingWhatTheMachineHasReplacesNothing(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.forceNew("image", noRules)
		w.api.rewrite = func(vm object) { vm["image"] = cmp.Or[any](vm["image"], "base") }
		w.converge(`{"name": "Web", "input": [{"type": "pen"}]}`)
		w.converge(`{"name": "web", "input": [{"type": "pen"}]}`)
		assert.Zero(t, w.api.updates)
		w.converge(`{"name": "web", "image": "base", "title": "one"}`)
		assert.Equal(t, []string{"vm1", "one"}, []string{w.Get("/id"), w.api.at("/title")})
		assert.Equal(t, "replace", w.plan(`{"name": "web", "image": "other"}`).Action)
	})
}

func TestAClonesSourceReplacesNoImportedMachine(t *testing.T) {
	const config, writeOnly = `{"name": "web", "image": "template", "title": "one"}`, `[{"path": "/image", "write_only": true}]`
	for _, title := range []string{"one", "two"} {
		onBothSDKs(t, writeOnly, func(t *testing.T, w *world) {
			w.forceNew("image", writeOnly)
			w.api.show = func(vm object) { delete(vm, "image") }
			w.converge(config)
			require.Empty(t, w.Import("vm1").Errors)
			w.converge(edit(config, "one", title))
			assert.Contains(t, w.warnings, "/image cannot be compared")
			assert.Equal(t, []string{"vm1", title}, []string{w.Get("/id"), w.api.at("/title")})
			assert.Equal(t, "replace", w.plan(edit(config, "template", "other")).Action)
		})
	}
}

func TestAClonesBlockReplacesNoImportedMachine(t *testing.T) {
	const config = `{"name": "web", "title": "one", "clone": [{"source": 100}]}`
	w := newWorld(t, true, alone)
	w.resource.Schema["clone"] = &sdk.Schema{Type: sdk.TypeList, Optional: true, ForceNew: true, MaxItems: 1, Elem: &sdk.Resource{Schema: map[string]*sdk.Schema{
		"source": {Type: sdk.TypeInt, Required: true, ForceNew: true}, "full": {Type: sdk.TypeBool, Optional: true, ForceNew: true, Default: true},
	}}}
	w.wrap(`[{"path": "/clone", "write_only": true}]`)
	w.api.show = func(vm object) { delete(vm, "clone") }
	w.converge(config)
	require.Empty(t, w.Import("vm1").Errors)
	w.converge(edit(config, "one", "two"))
	assert.Equal(t, []string{"vm1", "two"}, []string{w.Get("/id"), w.api.at("/title")})
	assert.Equal(t, "replace", w.plan(edit(config, "100", "101")).Action)
}

func TestAnEffectReplacesNothingForAValueThatWasNeverTheUsers(t *testing.T) {
	onBothSDKs(t, `[{"path": "/image", "effect": "replace"}]`, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["image"] = "base" }
		w.converge(`{"name": "web"}`)
		require.Empty(t, w.Import("vm1").Errors)
		w.converge(`{"name": "web"}`)
		assert.Equal(t, 1, w.api.creates)
	})
}

func TestReorderingKeyedItemsReplacesNothing(t *testing.T) {
	w := newWorld(t, true, alone)
	w.resource.Schema["card"].Elem.(*sdk.Resource).Schema["net"] = &sdk.Schema{Type: sdk.TypeString, Required: true, ForceNew: true}
	w.wrap(keys)
	w.converge(`{"name": "web", "card": [{"net": "lan"}, {"net": "wan"}]}`)
	w.converge(`{"name": "web", "card": [{"net": "wan"}, {"net": "lan"}]}`)
	assert.Equal(t, []string{"vm1", "mac-wan-2"}, []string{w.Get("/id"), w.Get("/card/0/mac")})
}
