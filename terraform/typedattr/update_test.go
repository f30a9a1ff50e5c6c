package typedattr_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEditsApplyAndConverge(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		config := respelled
		w.converge(config)
		for _, step := range []struct{ old, new, path, want string }{
			{`"memory": 2`, `"memory": 3`, "/memory", "3145728"},
			{`"GiB"`, `"MiB"`, "/memory", "3072"},
			{`"title": "one",`, ``, "/title", ""},
			{`"hunter2"`, `"hunter3"`, "/password", "hunter3"},
			{`"cores": 2`, `"cores": 4`, "/cpu/0/cores", "4"},
			{`"cache": "none"`, `"cache": "default"`, "/disk/2/cache", ""},
			{`"size": 10, "cache": "default"`, `"size": 10, "cache": "unsafe"`, "/disk/1/cache", "unsafe"},
			{`, {"dev": "sda"}`, ``, "/disk/0/dev", "vda"},
			{`"disk": [`, `"disk": [{"dev": "vdc", "size": 5}, `, "/disk/2/size", "5"},
			{`{"net": "lan", "mac": "AA:01"}, `, ``, "/nic/1/net", ""},
			{`"mtu": 9000`, `"mac": "BB:02"`, "/nic/0/mac", "bb:02"},
			{`{"team": "a"}`, `{"site": "b"}`, "/labels/team", ""},
			{`["x", "y"]`, `["z"]`, "/tags/0", "z"},
			{`["hd", "cdrom"]`, `["cdrom", "hd"]`, "/boot/0", "cdrom"},
			{`"Web",`, `"Web", "mode": "manual",`, "/mode", "manual"},
			{` "mode": "manual",`, ``, "/mode", "auto"},
			{`"cpu": [{"model": "host", "cores": 4}],`, ``, "/cpu/0/check", ""},
		} {
			config = edit(config, step.old, step.new)
			t.Log(step)
			w.converge(config)
			require.Equal(t, step.want, w.api.at(step.path))
			require.Equal(t, "uid-"+w.get("/disk/0/dev"), w.get("/disk/0/uid"))
		}
		assert.Equal(t, 1, w.api.creates)
		assert.Equal(t, "hunter3", w.api.at("/password"), "a secret that is never read is sent with every update")
	})
}

func TestAnUpdateLeavesAloneWhatTheUserDoesNotManage(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		config := edit(respelled, `"machine": "q35", `, "")
		w.converge(config)
		w.api.vm["image"], w.api.vm["machine"], w.api.vm["labels"] = "theirs", "pc-7", object{"team": "a", "b": "c"}
		items(w.api.vm, "disk")[0]["cache"] = "theirs"
		w.api.add("disk", true, object{"dev": "hda", "serial": "theirs", "uid": "uid-hda"})
		w.api.add("input", true, object{"type": "mouse"})
		w.api.add("nic", true, object{"net": "dmz", "mac": "theirs", "port": "port-dmz"})
		want, macs := flatten(w.api.vm), w.api.column("nic", "mac")

		w.converge(edit(config, `"one"`, `"two"`))
		want["/title"] = "two"
		assert.ElementsMatch(t, macs, w.api.column("nic", "mac"))
		got, prior, request := flatten(w.api.vm), flatten(w.api.prior), flatten(w.api.request)
		for _, values := range []map[string]string{want, got, prior, request} {
			maps.DeleteFunc(values, func(path, _ string) bool { return len(path) > 5 && path[:5] == "/nic/" })
		}
		assert.Equal(t, want, got)
		maps.DeleteFunc(request, func(path, value string) bool { return prior[path] == value })
		assert.Equal(t, map[string]string{"/title": "two"}, request, "what the provider sees as changed")

		w.converge(edit(config, `"size": 20`, `"size": 30`, `, {"dev": "sda"}`, ``))
		assert.Equal(t, []string{"hda", "vda", "vdb"}, w.api.column("disk", "dev"))
		assert.Equal(t, want["/disk/2/serial"], w.api.at("/disk/1/serial"))
	})
}

func TestAnEditedItemKeepsTheServersValuesOnlyByItsKey(t *testing.T) {
	for rules, kept := range map[string]bool{noRules: false, rules: true} {
		onBothSDKs(t, rules, func(t *testing.T, w world) {
			w.converge(`{"name": "web", "disk": [{"dev": "vda", "size": 1}]}`)
			w.converge(`{"name": "web", "disk": [{"dev": "vda", "size": 2}]}`)
			serial := w.api.at("/disk/0/serial")
			assert.Equal(t, kept, serial == "s1")
			w.converge(`{"name": "web", "disk": [{"dev": "vdb", "size": 2}]}`)
			assert.Equal(t, []string{"vdb"}, w.api.column("disk", "dev"))
			assert.NotEqual(t, serial, w.api.at("/disk/0/serial"))
		})
	}
}

func TestAnItemAddedOutsideCanBeTakenOver(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		w.converge(`{"name": "web", "disk": [{"dev": "vda", "size": 1}]}`)
		w.api.add("disk", false, object{"dev": "vdb", "size": 1, "serial": "theirs", "uid": "uid-vdb"})
		w.converge(`{"name": "web", "disk": [{"dev": "vda", "size": 1}, {"dev": "vdc", "size": 1}]}`)
		assert.Equal(t, []string{"vda", "vdb", "vdc"}, w.api.column("disk", "dev"))
		w.converge(`{"name": "web", "disk": [{"dev": "vda", "size": 1}, {"dev": "vdb"}, {"dev": "vdc", "size": 1}]}`)
		assert.Equal(t, "theirs", w.api.at("/disk/1/serial"))
		w.converge(`{"name": "web"}`)
		assert.Empty(t, w.api.column("disk", "dev"))
	})
}

func TestWriteOnlyArgumentsReachTheirItemAndNoState(t *testing.T) {
	const config = `{"name": "web", "title": "one", "disk": [{"dev": "vdb", "token": "secret-b"}, {"dev": "vda", "token": "secret-a"}]}`
	everywhere(t, func(t *testing.T, w world) {
		w.converge(config)
		w.api.add("disk", true, object{"dev": "hda"})
		w.converge(edit(config, "one", "two"))
		assert.ElementsMatch(t, []string{"vda=secret-a", "vdb=secret-b"}, w.api.tokens)
		assert.NotContains(t, string(w.state)+w.record(), "secret")
	})
}

func TestDroppingAValueThatNoReadShows(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		w.converge(`{"name": "web", "password": "hunter2"}`)
		w.converge(`{"name": "web"}`)
		assert.Equal(t, []any{"hunter2", nil}, []any{w.api.prior["password"], w.api.vm["password"]})
	})
}

func TestDroppingAComputedValueLeavesItToTheServer(t *testing.T) {
	onBothSDKs(t, `[{"path": "/machine", "effect": "replace"}]`, func(t *testing.T, w world) {
		w.converge(`{"name": "web", "machine": "q35"}`)
		w.converge(`{"name": "web", "title": "one"}`)
		assert.Empty(t, w.warnings)
		assert.Equal(t, []string{"vm1", "pc-q35-8"}, []string{w.get("/id"), w.get("/machine")})
	})
}

func TestZeroIsAValue(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		w.converge(`{"name": "web"}`)
		w.api.vm["on"], w.api.vm["title"] = true, "theirs"
		w.requireClean(`{"name": "web"}`)
		const config = `{"name": "web", "on": false, "title": "", "boot": [], "cpu": [{"cores": 0}]}`
		w.converge(`{"name": "web", "title": ""}`)
		assert.Empty(t, w.api.at("/title"))
		w.converge(config)
		assert.NotEqual(t, "true", w.api.at("/on"))
		w.api.vm["on"] = true
		assert.Equal(t, []string{"/on: true -> false"}, w.plan(config).diff())
	})
}

func TestAnIgnoredEditStaysAChange(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		w.converge(respelled)
		w.api.rewrite = func(vm object) { vm["title"], items(vm, "disk")[2]["size"] = "one", 20 }
		edited := edit(respelled, `"one"`, `"two"`, `"size": 20`, `"size": 30`)
		require.Empty(t, w.tryApply(edited))
		assert.True(t, w.warned("/title") && w.warned("/disk/0/size"), w.warnings)
		assert.Equal(t, []string{"/disk/0/size: 20 -> 30", "/title: one -> two"}, w.plan(edited).diff())
		w.requireClean(respelled)
	})
}

func TestEffects(t *testing.T) {
	const config = `{"name": "web", "image": "a", "memory": 1, "unit": "GiB", "title": "one", "disk": [{"dev": "vdb", "size": 2}, {"dev": "vda", "size": 1}]}`
	const rules = `[
		{"path": "/memory", "quantity": "libvirt", "unit_from": "unit", "effect": "power_cycle"},
		{"path": "/image", "effect": "replace"},
		{"path": "/disk", "keyed_by": ["dev"]},
		{"path": "/disk/*/size", "effect": "replace", "keep_drift": true},
		{"path": "/title", "effect": "refused", "advice": "rename it on the host"}
	]`
	for name, scenario := range map[string]func(*testing.T, world){
		"power cycle": func(t *testing.T, w world) {
			assert.False(t, w.plan(edit(config, `"memory": 1`, `"memory": 2`)).replace)
			assert.True(t, w.warned("/memory takes effect after a power cycle"), w.warnings)
		},
		"respelling": func(t *testing.T, w world) {
			w.converge(edit(config, `1, "unit": "GiB"`, `1024, "unit": "MiB"`, `{"dev": "vdb", "size": 2}, {"dev": "vda", "size": 1}`, `{"dev": "vda", "size": 1}, {"dev": "vdb", "size": 2}`))
			assert.Empty(t, w.warnings)
			assert.Equal(t, []int{1, 0}, []int{w.api.creates, w.api.updates})
		},
		"replace": func(t *testing.T, w world) {
			w.converge(edit(config, `"a"`, `"b"`))
			assert.True(t, w.warned("/image needs a new machine"), w.warnings)
			w.converge(edit(config, `"a"`, `"b"`, `"size": 2`, `"size": 3`))
			assert.Equal(t, 3, w.api.creates)
		},
		"the provider's own replacement": func(t *testing.T, w world) {
			assert.True(t, w.plan(edit(config, "web", "db")).replace)
			assert.True(t, w.plan(edit(config, "web", "?")).replace)
		},
		"an unknown value is an update": func(t *testing.T, w world) {
			for _, unknown := range []string{`"a"`, `"vdb"`} {
				p := w.plan(edit(config, unknown, `"?"`))
				assert.False(t, p.replace || p.isEmpty() || p.failure != "", p.failure)
			}
			assert.True(t, w.plan(edit(config, `"one"`, `"?"`, `"a"`, `"b"`)).replace)
		},
		"an update never carries a replacement": func(t *testing.T, w world) {
			assert.Contains(t, w.carryOut(w.plan(edit(config, `"a"`, `"b"`))), "needs a new machine")
			assert.Zero(t, w.api.updates)
		},
		"refused": func(t *testing.T, w world) {
			assert.Contains(t, w.tryApply(edit(config, "one", "two")), "rename it on the host")
			assert.True(t, w.warned("rename it on the host"), w.warnings)
			assert.Zero(t, w.api.updates)
			w.requireClean(config)
		},
		"kept drift": func(t *testing.T, w world) {
			items(w.api.vm, "disk")[1]["size"] = 5
			w.requireClean(config)
			assert.True(t, w.warned("/disk/0/size"), w.warnings)
			w.converge(edit(config, `"memory": 1`, `"memory": 2`))
			assert.Equal(t, []string{"1", "5"}, w.api.column("disk", "size"))
			assert.Equal(t, 1, w.api.creates)
		},
	} {
		t.Run(name, func(t *testing.T) {
			onBothSDKs(t, rules, func(t *testing.T, w world) {
				w.converge(config)
				scenario(t, w)
			})
		})
	}
}

func TestAFailedUpdateIsPlannedAgain(t *testing.T) {
	edited := edit(respelled, `"title": "one",`, `"on": true,`, `"cores": 2`, `"cores": 4`, `{"dev": "sda"}`, `{"dev": "sda"}, {"dev": "vdc"}`)
	fail := func(t *testing.T, w world, arrives ...string) {
		w.converge(respelled)
		before := clone(w.api.vm)
		w.api.failure, w.api.rewrite = errors.New("out of memory"), func(vm object) {
			for _, name := range []string{"title", "on", "cpu", "disk"} {
				if !slices.Contains(arrives, name) {
					vm[name] = before[name]
				}
			}
		}
		require.Contains(t, w.tryApply(edited), "out of memory")
		w.api.failure, w.api.rewrite = nil, nil
	}
	t.Run("nothing arrived", func(t *testing.T) {
		everywhere(t, func(t *testing.T, w world) {
			fail(t, w)
			assert.Empty(t, w.planFrom(w.load(), w.parse(respelled), w.private).diff())
			w.requireClean(respelled)
			w.converge(edited)
			assert.Empty(t, w.api.at("/title"))
		})
	})
	t.Run("a part arrived, and the user goes on", func(t *testing.T) {
		everywhere(t, func(t *testing.T, w world) {
			fail(t, w, "on", "disk")
			assert.Equal(t, []string{"/cpu/0/cores: 2 -> 4", "/title: one -> "}, w.plan(edited).diff())
			w.converge(edited)
			assert.Equal(t, []string{"sda", "vda", "vdb", "vdc"}, w.api.column("disk", "dev"))
		})
	})
	t.Run("a part arrived, and the user goes back", func(t *testing.T) {
		everywhere(t, func(t *testing.T, w world) {
			fail(t, w, "on", "disk")
			w.converge(respelled)
			assert.Equal(t, []string{"sda", "vda", "vdb"}, w.api.column("disk", "dev"))
			assert.Empty(t, w.api.at("/on"))
		})
	})
}

func TestAFailedCreateOrDestroyKeepsTheMachine(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		w.api.failure = errors.New("did not start")
		require.Contains(t, w.tryApply(respelled), "did not start")
		assert.Equal(t, "vm1", w.get("/id"))
		w.destroy()

		w.api.failure, w.api.stuck = nil, true
		w.converge(respelled)
		require.Contains(t, w.carryOut(plan{config: w.null(), prior: w.load(), planned: w.null(), private: w.private}), "in use")
		w.requireClean(respelled)
	})
}

func TestAConfigurationThatTheRulesRefuse(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w world) {
		twice := edit(respelled, `"sda"`, `"vda"`)
		assert.Contains(t, w.plan(twice).failure, "test_vm: /disk")
		w.converge(respelled)
		assert.Contains(t, w.plan(twice).failure, "test_vm: /disk")
	})
}

func TestNestedAndDynamicAttributes(t *testing.T) {
	const config = `{
		"name": "web", "ratio": 0.1, "labels": {"unset": null, "a": "b"},
		"extra": {"type": ["object", {"n": "number", "l": ["list", "string"], "none": "string"}], "value": {"n": 12345678901234567890, "l": ["A"], "none": null}},
		"video": {"type": "vga", "ram": 1000},
		"mounts": {"data": {"source": "/srv/"}}
	}`
	w := newWorld(t, false, noRules)
	w.api.rewrite = func(vm object) {
		if video, ok := vm["video"].(object); ok {
			video["ram"], video["slot"] = 1024, "2"
		}
		for name, mount := range vm["mounts"].(object) {
			mount.(object)["source"], mount.(object)["handle"] = "/srv", "handle-"+name
		}
		vm["extra"] = object{"type": []any{"map", "string"}, "value": object{"n": "12345678901234567890", "theirs": "x"}}
	}
	w.converge(config)
	assert.Equal(t, []string{"2", "handle-data", "A"}, []string{w.get("/video/slot"), w.get("/mounts/data/handle"), w.get("/extra/l/0")})

	w.api.vm["mounts"].(object)["logs"] = object{"source": "/log"}
	w.requireClean(config)
	w.api.vm["extra"].(object)["value"].(object)["n"] = "7"
	assert.Equal(t, []string{"/extra/n: 7 -> 12345678901234567890"}, w.plan(config).diff())

	w.converge(edit(config, `"video": {"type": "vga", "ram": 1000},`, ""))
	request := flatten(w.api.request)
	assert.Equal(t, []string{"x", "12345678901234567890", "/log", "0.1"}, []string{request["/extra/value/theirs"], request["/extra/value/n"], request["/mounts/logs/source"], request["/ratio"]})
	assert.NotContains(t, w.api.request, "video")
}

func TestAComputedBlockOfSDKv2(t *testing.T) {
	w := newWorld(t, true, noRules)
	w.api.rewrite = func(vm object) { vm["console"] = []any{object{"type": "pty"}} }
	w.converge(`{"name": "web"}`)
	w.converge(`{"name": "web", "title": "one"}`)
	assert.Equal(t, "pty", flatten(w.api.request)["/console/0/type"])
	items(w.api.vm, "console")[0]["type"] = "tcp"
	w.requireClean(`{"name": "web", "title": "one"}`)
	assert.Equal(t, "tcp", w.get("/console/0/type"))
}

func TestARuleThatMatchesNothingIsReported(t *testing.T) {
	onBothSDKs(t, `[
		{"path": "/cpu/model", "fold_case": true}, {"path": "/disks", "keyed_by": ["dev"]},
		{"path": "/**/mac", "fold_case": true}, {"path": "/labels/x*", "forget": true}, {"path": "/ti*", "embedded": "json"}, {"path": "/title/a", "loose": true}
	]`, func(t *testing.T, w world) {
		w.plan(`{"name": "web"}`)
		assert.Len(t, w.warnings, 2)
		assert.True(t, w.warned("/cpu/model matches no attribute") && w.warned("/disks matches no attribute"), w.warnings)
	})
}
