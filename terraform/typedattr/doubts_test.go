package typedattr_test

import (
	"errors"
	"strings"
	"testing"

	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/tftest"
)

// Each test here has an answer that could be taken for something that it is not.

func ignoreUpdates(w *world) { w.api.arrives = func(string) bool { return false } }

// showOnce makes the reads during do show the machine as it was before.
func showOnce(w *world, do func()) {
	before := clone(w.api.vm)
	w.api.show = func(vm object) {
		for name := range vm {
			vm[name] = before[name]
		}
	}
	do()
	w.api.show = nil
}

func TestAnEditOfOlderStateThatMayHaveBeenIgnoredWarns(t *testing.T) {
	for old, edited := range map[string]string{"2048": "1536", "web-old": "web", "ssh,http": "http", "10.0.0.5": "auto"} {
		onBothSDKs(t, alone, func(t *testing.T, w *world) {
			w.converge(`{"name": "web", "title": "` + old + `"}`)
			w.wrap(noRules)
			ignoreUpdates(w)
			config := `{"name": "web", "title": "` + edited + `"}`
			w.converge(config)
			assert.Contains(t, w.warnings, "holds /title as before")
			assert.Empty(t, w.Refresh().Warnings)
		})
	}
}

func TestAnOldRoundingExcusesNoIgnoredEdit(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["title"] = strings.Replace(vm["title"].(string), "1000", "1024", 1) }
		w.converge(`{"name": "web", "title": "1000"}`)
		w.converge(`{"name": "web", "title": "4096"}`)
		ignoreUpdates(w)
		require.Empty(t, w.apply(`{"name": "web", "title": "2560"}`))
		assert.Equal(t, []string{"/title: 4096 -> 2560"}, w.plan(`{"name": "web", "title": "2560"}`).Diff())
	})
}

func TestAnIgnoredRemovalInsideADynamicValueStays(t *testing.T) {
	const without = `{"name": "web", "extra": {"value": {"a": "1"}, "type": ["map", "string"]}}`
	w := newWorld(t, false, noRules)
	w.api.rewrite = func(vm object) {
		vm["extra"] = object{"value": object{"a": "1", "b": "2", "z": "3"}, "type": []any{"map", "string"}}
	}
	w.converge(`{"name": "web", "extra": {"value": {"a": "1", "b": "2"}, "type": ["map", "string"]}}`)
	require.Empty(t, w.apply(without))
	assert.Equal(t, "update", w.plan(without).Action)
}

func TestASortedListThatTookANewItemIsNotIgnored(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["boot"] = sorted("tags", vm["boot"]) }
		w.converge(`{"name": "web", "boot": ["a", "b"]}`)
		w.converge(`{"name": "web", "boot": ["b", "a", "c"]}`)
		assert.Contains(t, w.warnings, "keeps /boot in its own order")
	})
}

func TestAStaleReadHidesNoLaterChange(t *testing.T) {
	const config = `{"name": "web", "title": "3072"}`
	onBothSDKs(t, alone, func(t *testing.T, w *world) {
		w.converge(edit(config, "3072", "4096"))
		w.wrap(noRules)
		showOnce(w, func() { require.Empty(t, w.apply(config)) })
		w.requireClean(config)
		w.api.vm["title"] = "4096"
		assert.Equal(t, []string{"/title: 4096 -> 3072"}, w.plan(config).Diff())
	})
}

func TestAnItemThatShowsLateIsStillTheUsers(t *testing.T) {
	const config = `{"name": "web", "card": [{"net": "lan"}]}`
	w := newWorld(t, true, keys)
	w.converge(config)
	showOnce(w, func() { require.Empty(t, w.apply(edit(config, `]`, `, {"net": "wan"}]`))) })
	w.converge(config)
	assert.Equal(t, []string{"lan"}, w.api.column("card", "net"))
}

func TestAKeyInAnotherCaseIsTheSameItem(t *testing.T) {
	const one, two = `{"name": "web", "card": [{"net": "LAN"}]}`, `{"name": "web", "card": [{"net": "LAN"}, {"net": "WAN"}]}`
	failsLate := func(w *world) {
		w.converge(one)
		w.api.failure = errors.New("timeout")
		require.NotEmpty(w, w.apply(two))
		w.api.failure = nil
	}
	both := []string{"mac-LAN-1", "mac-WAN-2"}
	for name, c := range map[string]struct {
		before func(*world)
		config string
		macs   []string
	}{
		"older state":             {func(w *world) { w.converge(two); w.Private = nil }, two, both},
		"an import":               {func(w *world) { w.converge(two); w.Import("vm1") }, two, both},
		"a failure, and a retry":  {failsLate, two, both},
		"a failure, and a revert": {failsLate, one, both[:1]},
	} {
		t.Run(name, func(t *testing.T) {
			onBothSDKs(t, keys, func(t *testing.T, w *world) {
				w.api.rewrite = func(vm object) {
					for _, card := range items(vm, "card") {
						card["net"] = strings.ToLower(card["net"].(string))
					}
				}
				c.before(w)
				w.converge(c.config)
				assert.Equal(t, c.macs, w.api.column("card", "mac"))
			})
		})
	}
}

func TestKeysThatDifferOnlyInCaseAreTwoItems(t *testing.T) {
	onBothSDKs(t, keys, func(t *testing.T, w *world) {
		w.converge(`{"name": "web", "card": [{"net": "lan"}, {"net": "LAN"}]}`)
		w.converge(`{"name": "web", "card": [{"net": "LAN"}]}`)
		assert.Equal(t, []string{"mac-LAN-2"}, w.api.column("card", "mac"))
	})
}

func TestAnItemWithAnUnknownKeyHasNoIDYet(t *testing.T) {
	onBothSDKs(t, keys, func(t *testing.T, w *world) {
		w.converge(`{"name": "web", "card": [{"net": "lan"}, {"net": "wan"}]}`)
		for at, config := range map[string]string{"/card/0/mac": `{"net": "?"}, {"net": "wan"}`, "/card/1/mac": `{"net": "wan"}, {"net": "?"}`} {
			assert.Equal(t, tftest.Unknown, tftest.Scalars(w.plan(`{"name": "web", "card": [` + config + `]}`).Planned)[at])
		}
	})
}

func TestASharedMapKeyInAnotherCaseIsTheUsers(t *testing.T) {
	onBothSDKs(t, `[{"path": "/labels", "shared": true}]`, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) {
			labels, _ := vm["labels"].(object)
			if labels["Env"] != nil && labels["env"] == nil {
				labels["env"] = labels["Env"]
			}
			delete(labels, "Env")
		}
		w.converge(`{"name": "web", "labels": {"Env": "1"}}`)
		require.Empty(t, w.apply(`{"name": "web", "labels": {"Env": "2"}}`))
		assert.Equal(t, "2", w.api.at("/labels/env"))
	})
	onBothSDKs(t, `[{"path": "/labels", "shared": true}]`, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["labels"] = object{"env": "1", "theirs": "2"} }
		w.converge(`{"name": "web", "labels": {"Env": "1"}}`)
		w.api.rewrite = nil
		w.converge(`{"name": "web"}`)
		assert.Equal(t, object{"theirs": "2"}, w.api.vm["labels"])
	})
}

func TestNoMaskIsSentInSomebodyElsesItem(t *testing.T) {
	onBothSDKs(t, keys, func(t *testing.T, w *world) {
		w.converge(`{"name": "web", "disk": [{"dev": "vda"}]}`)
		w.api.add("disk", false, object{"dev": "vdz", "cache": "none", "serial": "********"})
		w.converge(`{"name": "web", "disk": [{"dev": "vda", "size": 2}]}`)
		assert.Equal(t, object{"dev": "vdz", "cache": "none"}, items(w.api.request, "disk")[1])
	})
}

func TestTheRecordHasNoKeyOfASensitiveMap(t *testing.T) {
	const config = `{"name": "web", "labels": {"a": "B"}}`
	onBothSDKs(t, alone, func(t *testing.T, w *world) {
		w.resource.Schema["labels"].Sensitive = true
		w.vm.schema.Attributes["labels"] = fw.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType}
		w.wrap(noRules)
		w.api.rewrite = func(vm object) { vm["labels"].(object)["secret"] = "c" }
		w.converge(config)
		assert.NotContains(t, w.record(), "secret")
		w.api.vm["labels"].(object)["secret"] = "d"
		assert.Equal(t, "update", w.plan(config).Action)
	})
}
