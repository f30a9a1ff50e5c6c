package typedattr_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr"
)

func TestRepeatsThatTheServerDrops(t *testing.T) {
	const config = `{"name": "web", "boot": ["hd", "net", "hd"]}`
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["boot"] = []any{"hd", "net"} }
		w.converge(config)
		w.api.vm["boot"] = []any{"net"}
		assert.Equal(t, "update", w.plan(config).Action)
	})
}

func TestSecretCollections(t *testing.T) {
	const config = `{"name": "web", "boot": ["key-one"], "labels": {"key-name": "key-two"}}`
	onBothSDKs(t, alone, func(t *testing.T, w *world) {
		w.resource.Schema["boot"].Sensitive, w.resource.Schema["labels"].Sensitive = true, true
		w.vm.schema.Attributes["boot"] = fw.ListAttribute{Optional: true, Sensitive: true, ElementType: types.StringType}
		w.vm.schema.Attributes["labels"] = fw.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType}
		w.wrap(noRules)
		w.api.show = func(vm object) { vm["boot"], vm["labels"] = nil, object{"key-name": "hashed"} }
		w.converge(config)
		w.converge(edit(config, "key-one", "key-three"))
		assert.Equal(t, "key-three", w.api.at("/boot/0"))
		assert.Contains(t, w.warnings, "holds /labels otherwise")
		assert.NotRegexp(t, "key-(one|two|three)", w.warnings+w.record())
	})
}

func TestRemovingABlock(t *testing.T) {
	const config, without = `{"name": "web", "cpu": [{"model": "kvm64"}]}`, `{"name": "web"}`
	w := newWorld(t, true, noRules)
	w.converge(config)
	w.api.arrives = func(string) bool { return false }
	require.Empty(t, w.apply(without))
	assert.Equal(t, []string{"/cpu/0/cores: 0 -> ", "/cpu/0/model: kvm64 -> "}, w.plan(without).Diff())
	w.requireClean(config)

	w.api.arrives, w.api.rewrite = nil, func(vm object) { vm["cpu"] = []any{object{"model": "qemu64"}} }
	w.converge(without)
}

func TestAnIgnoredRemovalOutlastsAnApplyWithNoRefresh(t *testing.T) {
	w := newWorld(t, false, noRules)
	w.api.rewrite = func(vm object) { vm["title"] = "one" }
	w.converge(`{"name": "Web", "title": "one"}`)
	require.Empty(t, w.apply(`{"name": "Web"}`))
	require.Empty(t, w.Apply(w.Plan(`{"name": "Web", "on": true}`)).Errors)
	assert.Equal(t, []string{"/title: one -> "}, w.plan(`{"name": "Web", "on": true}`).Diff())
}

func TestDeclaringAndDroppingAnItemOfTheServers(t *testing.T) {
	const config = `{"name": "web", "input": [{"type": "pen"}]}`
	onBothSDKs(t, noRules, func(_ *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["input"] = []any{object{"type": "mouse"}, object{"type": "pen"}} }
		w.converge(config)
		w.converge(edit(config, `"pen"}`, `"pen"}, {"type": "mouse"}`))
		w.converge(config)
	})
}

func TestAmountsInItemsThatTheServerSorts(t *testing.T) {
	const config = `{"name": "web", "cell": [{"size": 2, "unit": "GiB"}, {"size": 2, "unit": "MiB"}]}`
	onBothSDKs(t, alone, func(t *testing.T, w *world) {
		w.resource.Schema["cell"] = &sdk.Schema{Type: sdk.TypeList, Optional: true, Elem: &sdk.Resource{Schema: map[string]*sdk.Schema{
			"size": {Type: sdk.TypeInt, Optional: true}, "unit": {Type: sdk.TypeString, Optional: true}, "uid": {Type: sdk.TypeString, Computed: true},
		}}}
		w.vm.schema.Blocks["cell"] = fw.ListNestedBlock{NestedObject: fw.NestedBlockObject{Attributes: map[string]fw.Attribute{
			"size": fw.Int64Attribute{Optional: true}, "unit": fw.StringAttribute{Optional: true}, "uid": fw.StringAttribute{Computed: true},
		}}}
		w.wrap(noRules)
		w.api.rewrite = func(vm object) {
			vm["cell"] = []any{object{"size": 2 << 10, "unit": "KiB", "uid": "small"}, object{"size": 2 << 20, "unit": "KiB", "uid": "large"}}
		}
		w.converge(config)
		assert.Equal(t, "large", w.Get("/cell/0/uid"))
		assert.Empty(t, w.warnings)
	})
}

func TestOrderedKeys(t *testing.T) {
	const config = `{"name": "web", "card": [{"net": "lan"}, {"net": "wan"}], "disk": [{"dev": "vda"}, {"dev": "vdb"}]}`
	const ordered = `[{"path": "/card", "keyed_by": ["net"], "ordered": true, "effect": "power_cycle"}, {"path": "/disk", "keyed_by": ["dev"], "ordered": true}]`
	onBothSDKs(t, ordered, func(t *testing.T, w *world) {
		w.converge(config)
		w.api.add("card", true, object{"net": "theirs", "mac": "theirs"})
		swapped := edit(config, `"lan"}, {"net": "wan"`, `"wan"}, {"net": "lan"`)
		w.converge(swapped)
		assert.Contains(t, w.warnings, "/card takes effect after a power cycle")
		assert.Equal(t, []string{"theirs", "mac-wan-4", "mac-lan-3"}, w.api.column("card", "mac"))

		slices.Reverse(w.api.vm["card"].([]any))
		assert.Equal(t, "update", w.plan(swapped).Action)

		unsorted := edit(swapped, `"vda"}, {"dev": "vdb"`, `"vdb"}, {"dev": "vda"`)
		require.Empty(t, w.apply(unsorted))
		assert.Equal(t, "update", w.plan(unsorted).Action)
	})
}

func TestAKeyInAnotherCaseAfterAnImport(t *testing.T) {
	const config = `{"name": "web", "nic": [{"net": "lan", "mac": "AA"}]}`
	onBothSDKs(t, `[{"path": "/nic", "keyed_by": ["mac"]}, {"path": "/nic/*/mac", "fold_case": true}]`, func(t *testing.T, w *world) {
		w.converge(config)
		require.Empty(t, w.Import("vm1").Errors)
		w.converge(edit(config, "lan", "wan"))
		assert.Equal(t, []string{"wan"}, w.api.column("nic", "net"))
	})
}

func TestRulesThatLookElsewhere(t *testing.T) {
	const config = `{"name": "web", "title": "one", "image": "none", "disk": [{"dev": "vda", "cache": "a=1"}, {"dev": "vdb", "cache": "a=2"}]}`
	const rules = `[
		{"path": "/title", "read_from": "/labels/title"}, {"path": "/image", "reset": "none"},
		{"path": "/disk", "keyed_by": ["dev"]}, {"path": "/disk/*/cache", "embedded": "properties", "shared": true}
	]`
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["labels"], vm["title"], vm["image"] = object{"title": vm["title"]}, nil, nil }
		w.converge(config)
		assert.Empty(t, w.warnings)
		w.api.vm["labels"] = object{"title": "two"}
		assert.Contains(t, w.plan(config).Diff(), "/title:  -> one")

		items(w.api.vm, "disk")[1]["cache"] = "a=2,theirs=1"
		w.converge(edit(config, "a=2", "a=3"))
		assert.Equal(t, []string{"a=1", "a=3,theirs=1"}, w.api.column("disk", "cache"))
	})
}

func TestAnEffectSeesWhatTheMachineHas(t *testing.T) {
	const config = `{"name": "web", "disk": [{"dev": "vda", "size": 2}]}`
	mayOnlyGrow := computeattr.MustRules(computeattr.Rule{Path: "/disk/*/size", KeepDrift: true, Refuse: func(change computeattr.Transition) error {
		if change.New.Text() < change.Old.Text() {
			return errors.New("a disk cannot shrink")
		}
		return nil
	}})
	onBothSDKs(t, alone, func(t *testing.T, w *world) {
		w.Use(w.serve(t, typedattr.Resources{typeName: mayOnlyGrow}))
		w.converge(config)
		items(w.api.vm, "disk")[0]["size"] = 8
		w.requireClean(config)
		assert.Contains(t, w.apply(edit(config, "2", "4")), "a disk cannot shrink")
		w.converge(edit(config, "2", "8"))
		w.converge(edit(config, "2", "9"))
	})
}

func TestAFailedReadSendsNothingUnderKeys(t *testing.T) {
	onBothSDKs(t, keys, func(t *testing.T, w *world) {
		w.converge(respelled)
		w.api.readFailure = errors.New("timeout")
		p := w.Plan(edit(respelled, "one", "two"))
		assert.Contains(t, p.Warnings, "timeout")
		assert.Contains(t, w.Apply(p).Errors, "nothing was sent")
		assert.Zero(t, w.api.updates)
		w.api.readFailure = nil
		w.requireClean(respelled)
	})
}

func TestAMalformedValueUnderTheRules(t *testing.T) {
	onBothSDKs(t, `[{"path": "/title", "embedded": "json"}, {"path": "/password", "embedded": "json"}]`, func(t *testing.T, w *world) {
		assert.Contains(t, w.plan(`{"name": "web", "title": "{"}`).Errors, "test_vm: /title")
		assert.NotContains(t, w.plan(`{"name": "web", "password": "{hunter2"}`).Errors, "hunter2")
	})
}

func TestAWriteOnlyMemberOfABlockThatNoReadShows(t *testing.T) {
	w := newWorld(t, true, `[{"path": "/cpu/*/model", "write_only": true}]`)
	w.api.show = func(vm object) { delete(vm, "cpu") }
	w.converge(`{"name": "web", "cpu": [{"model": "one"}]}`)
	w.converge(`{"name": "web", "cpu": [{"model": "two"}]}`)
	assert.Empty(t, w.warnings)
	assert.Equal(t, "two", w.api.at("/cpu/0/model"))
}

func TestRulesOnAWholeListOrObject(t *testing.T) {
	const config = `{"name": "web", "title": "one", "boot": ["hd", "net"], "card": [{"net": "lan"}]}`
	onBothSDKs(t, `[{"path": "/boot", "unordered": true, "fold_case": true}, {"path": "/card", "atomic": true, "effect": "replace"}]`, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { items(vm, "card")[0]["mtu"] = 1500 }
		w.converge(config)
		w.api.vm["boot"] = []any{"NET", "HD"}
		w.requireClean(config)
		w.converge(edit(config, "one", "two"))
		assert.Equal(t, 1, w.api.creates)
		assert.Equal(t, "replace", w.plan(edit(config, "lan", "wan")).Action)
	})
}

func TestListsOfListsUnderRules(t *testing.T) {
	w := newWorld(t, false, alone)
	cell := types.ObjectType{AttrTypes: map[string]attr.Type{"text": types.StringType}}
	w.vm.schema.Attributes["grid"] = fw.ListAttribute{Optional: true, ElementType: types.ListType{ElemType: cell}}
	w.wrap(rules)
	w.converge(`{"name": "Web", "grid": [[{"text": "a"}], []]}`)
	w.converge(`{"name": "Web", "grid": [[{"text": "b"}]]}`)
	assert.Equal(t, "b", w.api.at("/grid/0/0/text"))
}

func TestAZeroThatTheServerFillsIn(t *testing.T) {
	const config = `{"name": "web", "title": "", "disk": [{"dev": "vda", "size": 0}]}`
	onBothSDKs(t, noRules, func(_ *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["title"], items(vm, "disk")[0]["size"] = "untitled", 5900 }
		w.converge(config)
		w.converge(edit(config, `"web"`, `"web", "on": true`))
	})
}
