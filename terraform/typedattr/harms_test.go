package typedattr_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"testing"

	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each test here is a harm that a wrapper can do to a provider which works alone.

// forceNew makes an optional top-level string replace the machine.
func (w *world) forceNew(name, rules string) {
	w.resource.Schema[name] = &sdk.Schema{Type: sdk.TypeString, Optional: true, ForceNew: true}
	w.vm.schema.Attributes[name] = fw.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}}
	w.wrap(rules)
}

// asAttribute makes a block of SDKv2 one whose members the protocol does not describe.
func (w *world) asAttribute(name, rules string) {
	w.resource.Schema[name].ConfigMode = sdk.SchemaConfigModeAttr
	w.wrap(rules)
}

func TestARemovalFromOlderStateReachesTheServer(t *testing.T) {
	const config = `{"name": "web", "title": "one", "labels": {"a": "b"}, "disk": [{"dev": "vda", "size": 1}, {"dev": "vdb"}]}`
	for _, rules := range []string{noRules, rules} {
		onBothSDKs(t, alone, func(t *testing.T, w *world) {
			w.api.isFaithful = true
			w.converge(config)
			w.wrap(rules)
			w.requireClean(config)
			w.converge(`{"name": "web", "disk": [{"dev": "vda"}]}`)
			assert.Equal(t, []string{"", "", "", ""}, []string{w.api.at("/title"), w.api.at("/labels/a"), w.api.at("/disk/0/size"), w.api.at("/disk/1/dev")})
		})
	}
}

func TestAfterAnImportUpdateGetsNoDerivedValue(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["title"] = cmp.Or[any](vm["title"], fmt.Sprint("with ", vm["memory"])) }
		w.converge(`{"name": "web", "memory": 1}`)
		require.Empty(t, w.Import("vm1").Errors)
		w.converge(`{"name": "web", "memory": 2}`)
		assert.NotContains(t, w.api.request, "title")
		assert.Equal(t, "with 2", w.api.at("/title"))
	})
}

func TestAGeneratedAddressStaysInTheState(t *testing.T) {
	const config = `{"name": "web", "card": [{"net": "lan"}]}`
	for _, isAttribute := range []bool{false, true} {
		w := newWorld(t, true, noRules)
		if isAttribute {
			w.resource.Schema["card"].Elem.(*sdk.Resource).Schema["mtu"] = &sdk.Schema{Type: sdk.TypeInt, Optional: true, ForceNew: true}
			w.asAttribute("card", noRules)
		}
		w.api.rewrite = func(vm object) { items(vm, "card")[0]["mtu"] = 1500 }
		w.converge(config)
		assert.Equal(t, []string{"mac-lan-1", "0"}, []string{w.Get("/card/0/mac"), w.Get("/card/0/mtu")})
	}
}

func TestNoAddressIsSentTwice(t *testing.T) {
	const config = `{"name": "web", "card": [{"net": "lan"}, {"net": "wan"}]}`
	onBothSDKs(t, keys, func(t *testing.T, w *world) {
		w.converge(config)
		w.converge(edit(config, `{"net": "lan"}`, `{"net": "dmz"}, {"net": "lan"}`))
		assert.Equal(t, []string{"mac-dmz-3", "mac-lan-1", "mac-wan-2"}, w.api.column("card", "mac"))
		w.converge(`{"name": "web", "card": [{"net": "wan"}, {"net": "new"}]}`)
		assert.Equal(t, []string{"mac-wan-2", "mac-new-4"}, w.api.column("card", "mac"))
	})
}

func TestOutsideChangesOfUnsetValuesShow(t *testing.T) {
	for want, drift := range map[string]func(vm object){
		"/image: theirs -> ":           func(vm object) { vm["image"] = "theirs" },
		"/labels/b: c -> ":             func(vm object) { vm["labels"].(object)["b"] = "c" },
		"/disk/2/size: 5 -> ":          func(vm object) { items(vm, "disk")[0]["size"] = 5 },
		"/cpu/0/check: full -> ":       func(vm object) { items(vm, "cpu")[0]["check"] = "full" },
		"/input/0/type: mouse -> ":     func(vm object) { vm["input"] = []any{object{"type": "mouse"}} },
		"/disk/3/dev: theirs -> ":      func(vm object) { vm["disk"] = append(vm["disk"].([]any), object{"dev": "theirs"}) },
		"/disk/0/serial: replaced -> ": func(vm object) { items(vm, "disk")[2]["serial"] = "replaced" },
	} {
		onBothSDKs(t, noRules, func(t *testing.T, w *world) {
			w.converge(respelled)
			drift(w.api.vm)
			assert.Contains(t, w.plan(respelled).Diff(), want)
			w.converge(respelled)
		})
	}
}

func TestComputedValuesAreTheProvidersAfterAnUpdate(t *testing.T) {
	w := newWorld(t, true, noRules)
	w.converge(`{"name": "Web", "disk": [{"dev": "vda"}, {"dev": "vdb"}]}`)
	w.api.rewrite = func(vm object) { vm["status"], vm["machine"] = "moved", "pc-9" }
	require.Empty(t, w.apply(`{"name": "Web", "disk": [{"dev": "vdb"}]}`))
	assert.Equal(t, []string{"moved", "pc-9", "uid-vdb"}, []string{w.Get("/status"), w.Get("/machine"), w.Get("/disk/0/uid")})
}

func TestARemovalThatTheServerIgnores(t *testing.T) {
	const config = `{"name": "web", "title": "one", "disk": [{"dev": "vda"}, {"dev": "vdb"}]}`
	withoutTitle, withoutDisk := edit(config, `"title": "one",`, ""), edit(config, `, {"dev": "vdb"}`, "")
	for name, c := range map[string]struct {
		before  func(*world)
		config  string
		isClean bool
	}{
		"the user's member":           {func(*world) {}, withoutTitle, false},
		"the user's item":             {func(*world) {}, withoutDisk, false},
		"a member, with no record":    {func(w *world) { w.Private = nil }, withoutTitle, true},
		"an item, with no record":     {func(w *world) { w.Private = nil }, withoutDisk, false},
		"an item, after an import":    {func(w *world) { w.Import("vm1") }, withoutDisk, true},
		"an item, later after import": {func(w *world) { w.Import("vm1"); w.converge(edit(config, "one", "two")); w.converge(config) }, withoutDisk, false},
	} {
		t.Run(name, func(t *testing.T) {
			scenario := func(t *testing.T, w *world) {
				w.api.isFaithful = true
				w.converge(config)
				c.before(w)
				w.api.arrives = func(string) bool { return false }
				for range 2 {
					require.Empty(t, w.apply(c.config))
					if c.isClean {
						assert.Contains(t, w.warnings, "is no longer managed here")
						w.requireClean(c.config)
						return
					}
					assert.Contains(t, w.warnings, "ignored the change")
					assert.Equal(t, "update", w.plan(c.config).Action)
				}
			}
			if onBothSDKs(t, noRules, scenario); !c.isClean {
				onBothSDKs(t, rules, scenario)
			}
		})
	}
}

func TestRemovingAValueThatIsTheServersDefault(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.converge(`{"name": "web", "cpu": [{"cores": 1}]}`)
		w.converge(`{"name": "web", "cpu": [{"cores": 1, "check": "partial"}]}`)
		w.converge(`{"name": "web", "cpu": [{"cores": 1}]}`)
		assert.Empty(t, w.warnings)
	})
}

func TestAnItemAttachedTwiceShows(t *testing.T) {
	scenario := func(t *testing.T, w *world) {
		w.converge(`{"name": "Web", "input": [{"type": "mouse"}]}`)
		w.api.rewrite = func(vm object) { vm["input"] = append(vm["input"].([]any), object{"type": "pen"}) }
		const config = `{"name": "Web", "input": [{"type": "mouse"}, {"type": "pen"}]}`
		require.Empty(t, w.apply(config))
		assert.Equal(t, []string{"/input/2/type: pen -> "}, w.plan(config).Diff())
	}
	onBothSDKs(t, noRules, scenario)
	onBothSDKs(t, `[{"path": "/input", "keyed_by": ["type"]}]`, scenario)
}

func TestAZeroBesideAHiddenValueIsAnEdit(t *testing.T) {
	const config = `{"name": "web", "card": [{"net": "lan", "firewall": false}, {"net": "wan"}]}`
	for _, rules := range []string{noRules, `[{"path": "", "shared": true}]`} {
		w := newWorld(t, true, rules)
		w.api.takesPatches = true
		w.api.rewrite = func(vm object) { vm["on"], items(vm, "card")[1]["firewall"] = true, true }
		w.converge(config)
		assert.Equal(t, "false", w.Get("/card/1/firewall"))

		w.api.rewrite = nil
		edited := edit(config, `"wan"`, `"wan", "firewall": false`, `"web"`, `"web", "on": false`)
		w.converge(edited)
		assert.Equal(t, []string{"", ""}, []string{w.api.at("/on"), w.api.at("/card/1/firewall")})
		w.api.vm["on"] = true
		assert.Equal(t, []string{"/on: true -> false"}, w.plan(edited).Diff())
	}
}

func TestSDKv2AnswersWithThePlannedSet(t *testing.T) {
	const config = `{"name": "web", "tags": ["A", "b"]}`
	w := newWorld(t, true, noRules)
	w.api.rewrite = func(vm object) { vm["tags"] = []any{"a", "b", "auto"} }
	w.converge(config)
	w.converge(edit(config, `"web"`, `"web", "title": "one"`))
}

func TestSDKv2ReadsAnOmittedNumberAsZero(t *testing.T) {
	w := newWorld(t, true, noRules)
	w.api.show = func(vm object) { delete(items(vm, "disk")[0], "size") }
	w.converge(`{"name": "web", "disk": [{"dev": "vda", "size": 10}]}`)
	assert.Contains(t, w.warnings, "holds /disk/0/size otherwise")
}

func TestAMaskVouchesForNothingAfterAFailure(t *testing.T) {
	for _, rules := range []string{noRules, `[{"path": "/password", "write_only": true}]`} {
		onBothSDKs(t, rules, func(t *testing.T, w *world) {
			w.api.takesPatches = true
			w.converge(respelled)
			w.api.failure = errors.New("out of memory")
			require.NotEmpty(t, w.apply(edit(respelled, "hunter2", "hunter3")))
			w.api.failure = nil
			w.converge(respelled)
			assert.Equal(t, "hunter2", w.api.at("/password"))
		})
	}
}

func TestAnInterruptedUpdateKeepsItsPartialState(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.converge(respelled)
		w.api.storesPartial, w.api.failure, w.api.arrives = true, context.Canceled, func(name string) bool { return name == "title" }
		w.api.rewrite = func(object) { w.api.readFailure = context.Canceled }
		require.Contains(t, w.apply(edit(respelled, "one", "two", `"cores": 2`, `"cores": 4`)), "canceled")
		assert.Equal(t, []string{"two", "2"}, []string{w.Get("/title"), w.Get("/cpu/0/cores")})
	})
}

func TestTheRecordOutlastsAnAttribute(t *testing.T) {
	const config = `{"name": "Web", "cpu": [{"cores": 1}], "input": [{"type": "pen"}]}`
	onBothSDKs(t, noRules, func(_ *testing.T, w *world) {
		w.api.rewrite = func(vm object) {
			vm["image"], vm["input"] = "base", append(vm["input"].([]any), object{"type": "mouse", "bus": "ps2"})
		}
		w.converge(config)

		delete(w.resource.Schema, "image")
		delete(w.resource.Schema["input"].Elem.(*sdk.Resource).Schema, "bus")
		delete(w.vm.schema.Attributes, "image")
		delete(w.vm.schema.Blocks["input"].(fw.ListNestedBlock).NestedObject.Attributes, "bus")
		w.api.show = func(vm object) { delete(vm, "image"); delete(items(vm, "input")[1], "bus") }
		w.wrap(noRules)
		w.requireClean(config)
		w.converge(edit(config, `"cores": 1`, `"cores": 2`))
	})
}

type replacesIfSet struct{ planmodifier.Describer }

func (replacesIfSet) Description(context.Context) string { return "" }

func (replacesIfSet) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	resp.RequiresReplace = !req.ConfigValue.IsNull()
}

func TestAStateFuncAndASuppressedMask(t *testing.T) {
	for _, rules := range []string{noRules, rules} {
		w := newWorld(t, true, alone)
		w.resource.Schema["password"].StateFunc = func(v any) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(v.(string)))) }
		w.resource.Schema["password"].DiffSuppressFunc = func(_, old, _ string, _ *sdk.ResourceData) bool { return old == "********" }
		w.wrap(rules)
		w.api.takesPatches = true
		for _, config := range []string{respelled, edit(respelled, "hunter2", "hunter3"), edit(respelled, "hunter2", "hunter3", "one", "two")} {
			w.converge(config)
			assert.Contains(t, config, `"`+w.api.at("/password")+`"`)
			assert.NotContains(t, string(w.Attributes)+string(w.Private)+w.record(), "hunter")
		}
	}
}

func TestASavedPlanRevertsNoOutsideChange(t *testing.T) {
	const config = `{"name": "web", "title": "one", "image": "a", "disk": [{"dev": "vda"}]}`
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.isFaithful, w.api.takesPatches = true, true
		w.converge(config)
		saved := w.plan(edit(config, "one", "two"))
		w.api.vm["image"], w.api.vm["on"] = "b", true
		require.Empty(t, w.Apply(saved).Errors)
		assert.Equal(t, []string{"/image: b -> a", "/on: true -> "}, w.plan(edit(config, "one", "two")).Diff())
	})
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		w.converge(config)
		saved := w.plan(edit(config, "one", "two"))
		w.api.vm["on"] = true
		w.api.add("disk", false, object{"dev": "vdz"})
		require.Empty(t, w.Apply(saved).Errors)
		assert.Equal(t, []string{"true", "vdz"}, []string{w.api.at("/on"), w.api.at("/disk/1/dev")})
	})
}

func TestASecretThatAReadShowsElsewhereIsNotStored(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) {
			vm["title"], vm["input"] = w.api.tokens[0], []any{object{"type": w.api.tokens[0]}}
		}
		w.converge(`{"name": "web", "disk": [{"dev": "vda", "token": "secret"}]}`)
		assert.NotContains(t, string(w.Attributes)+w.record(), "secret")
	})
}

func TestAFailedReadAfterAnApplyLosesNothing(t *testing.T) {
	w := newWorld(t, true, alone)
	create := w.resource.CreateContext
	w.resource.CreateContext = func(ctx context.Context, d *sdk.ResourceData, meta any) diag.Diagnostics {
		defer func() { w.api.readFailure = errors.New("timeout") }()
		return create(ctx, d, meta)
	}
	w.wrap(noRules)
	w.api.rewrite = func(vm object) { vm["tags"] = []any{"x-1", "y"} }
	require.Empty(t, w.apply(respelled))
	w.api.readFailure = nil
	w.converge(respelled)
}

func TestIgnoredRemovalsInSeveralItemsAllStay(t *testing.T) {
	const without = `{"name": "web", "disk": [{"dev": "vda"}, {"dev": "vdb"}]}`
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.converge(edit(without, `"vda"`, `"vda", "cache": "none"`, `"vdb"`, `"vdb", "cache": "unsafe"`))
		w.api.arrives = func(string) bool { return false }
		for range 3 {
			require.Empty(t, w.apply(without))
			assert.Equal(t, []string{"/disk/0/cache: none -> ", "/disk/1/cache: unsafe -> "}, w.plan(without).Diff())
		}
	})
}

func TestADefaultOfFalseThatTheServerTurnsOnShows(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["fast"] = true }
		for range 2 {
			require.Empty(t, w.apply(`{"name": "web"}`))
			assert.Equal(t, []string{"/fast: true -> false"}, w.plan(`{"name": "web"}`).Diff())
		}
	})
}

func TestASwitchOfTheServersInAnInsertedItem(t *testing.T) {
	w := newWorld(t, true, noRules)
	w.api.rewrite = func(vm object) { items(vm, "card")[0]["firewall"] = items(vm, "card")[0]["net"] == "wan" }
	w.converge(`{"name": "web", "card": [{"net": "lan", "mtu": 1500}]}`)
	w.converge(`{"name": "web", "card": [{"net": "wan"}, {"net": "lan", "mtu": 1500}]}`)
}
