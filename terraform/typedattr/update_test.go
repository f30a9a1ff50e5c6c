package typedattr_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/terraform/typedattr"
)

func TestEditsApplyAndConverge(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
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
			require.Equal(t, "uid-"+w.Get("/disk/0/dev"), w.Get("/disk/0/uid"))
		}
		assert.Equal(t, 1, w.api.creates)
		assert.Equal(t, "hunter3", w.api.at("/password"), "a secret that is never read is sent with every update")
	})
}

func TestUnderSharedAnUpdateLeavesAloneWhatTheUserDoesNotSet(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		config := edit(respelled, `"machine": "q35", `, "")
		w.converge(config)
		w.api.vm["image"], w.api.vm["machine"], w.api.vm["labels"] = "theirs", "pc-7", object{"team": "a", "b": "c"}
		items(w.api.vm, "disk")[0]["cache"] = "theirs"
		w.api.add("disk", true, object{"dev": "hda", "serial": "theirs", "uid": "uid-hda"})
		w.api.add("input", true, object{"type": "mouse"})
		w.api.add("nic", true, object{"net": "dmz", "mac": "theirs", "port": "port-dmz"})
		want, macs := tftest.Flatten(w.api.vm), w.api.column("nic", "mac")

		w.converge(edit(config, `"one"`, `"two"`))
		want["/title"] = "two"
		assert.ElementsMatch(t, macs, w.api.column("nic", "mac"))
		got, prior, request := tftest.Flatten(w.api.vm), tftest.Flatten(w.api.prior), tftest.Flatten(w.api.request)
		for _, values := range []map[string]string{want, got, prior, request} {
			maps.DeleteFunc(values, func(path, _ string) bool {
				return strings.HasPrefix(path, "/nic/") || strings.HasPrefix(path, "/tags/")
			})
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
	for rules, kept := range map[string]bool{noRules: false, keys: true} {
		onBothSDKs(t, rules, func(t *testing.T, w *world) {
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

func TestWriteOnlyArgumentsReachTheirItemAndNoState(t *testing.T) {
	const config = `{"name": "web", "title": "one", "disk": [{"dev": "vdb", "token": "secret-b"}, {"dev": "vda", "token": "secret-a"}]}`
	everywhere(t, func(t *testing.T, w *world) {
		w.converge(config)
		w.api.add("disk", true, object{"dev": "hda"})
		w.converge(edit(config, "one", "two"))
		assert.ElementsMatch(t, []string{"vda=secret-a", "vdb=secret-b"}, w.api.tokens)
		assert.NotContains(t, string(w.Attributes)+w.record(), "secret")
	})
}

func TestDroppingAComputedValueLeavesItToTheServer(t *testing.T) {
	onBothSDKs(t, `[{"path": "/machine", "effect": "replace"}]`, func(t *testing.T, w *world) {
		w.converge(`{"name": "web", "machine": "q35"}`)
		w.converge(`{"name": "web", "title": "one"}`)
		assert.Empty(t, w.warnings)
		assert.Equal(t, []string{"vm1", w.api.at("/machine")}, []string{w.Get("/id"), w.Get("/machine")})
	})
}

func TestAnIgnoredEditStaysAChange(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.converge(respelled)
		w.api.rewrite = func(vm object) { vm["title"], items(vm, "disk")[2]["size"] = "one", 20 }
		edited := edit(respelled, `"one"`, `"two"`, `"size": 20`, `"size": 30`)
		require.Empty(t, w.apply(edited))
		assert.Contains(t, w.warnings, "/title")
		assert.Contains(t, w.warnings, "/disk/0/size")
		assert.Equal(t, []string{"/disk/0/size: 20 -> 30", "/title: one -> two"}, w.plan(edited).Diff())
		w.requireClean(respelled)
	})
}

func TestAFailedUpdateIsPlannedAgain(t *testing.T) {
	edited := edit(respelled, `"title": "one",`, `"on": true,`, `"cores": 2`, `"cores": 4`, `{"dev": "sda"}`, `{"dev": "sda"}, {"dev": "vdc"}`)
	fail := func(t *testing.T, w *world, arrives ...string) {
		w.converge(respelled)
		w.api.failure, w.api.arrives = errors.New("out of memory"), func(name string) bool { return slices.Contains(arrives, name) }
		require.Contains(t, w.apply(edited), "out of memory")
		w.api.failure, w.api.arrives = nil, nil
	}
	t.Run("nothing arrived", func(t *testing.T) {
		everywhere(t, func(t *testing.T, w *world) {
			fail(t, w)
			w.requireClean(respelled)
			w.converge(edited)
			assert.Empty(t, w.api.at("/title"))
		})
	})
	t.Run("a part arrived, and the user goes on", func(t *testing.T) {
		everywhere(t, func(t *testing.T, w *world) {
			fail(t, w, "on", "disk")
			assert.Subset(t, w.plan(edited).Diff(), []string{"/cpu/0/cores: 2 -> 4", "/title: one -> "})
			w.converge(edited)
			assert.Equal(t, []string{"sda", "vda", "vdb", "vdc"}, w.api.column("disk", "dev"))
		})
	})
	t.Run("a part arrived, and the user goes back", func(t *testing.T) {
		everywhere(t, func(t *testing.T, w *world) {
			fail(t, w, "on", "disk")
			w.converge(respelled)
			assert.Equal(t, []string{"sda", "vda", "vdb"}, w.api.column("disk", "dev"))
			assert.Empty(t, w.api.at("/on"))
		})
	})
}

func TestAFailedCreateOrDestroyKeepsTheMachine(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.api.failure = errors.New("did not start")
		require.Contains(t, w.apply(respelled), "did not start")
		assert.Equal(t, "vm1", w.Get("/id"))
		require.Empty(w, w.Destroy().Errors)

		w.api.failure, w.api.stuck = nil, true
		w.converge(respelled)
		require.Contains(t, w.Destroy().Errors, "in use")
		w.requireClean(respelled)
	})
}

func TestAConfigurationThatTheRulesRefuse(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		twice := edit(respelled, `"sda"`, `"vda"`)
		assert.Contains(t, w.plan(twice).Errors, "test_vm: /disk")
		w.converge(respelled)
		assert.Contains(t, w.plan(twice).Errors, "test_vm: /disk")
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
		vm["extra"] = object{
			"type":  []any{"object", object{"n": "string", "l": []any{"list", "string"}, "theirs": "string"}},
			"value": object{"n": "12345678901234567890", "l": []any{"a"}, "theirs": "x"},
		}
	}
	w.converge(config)
	assert.Equal(t, []string{"2", "handle-data", "A"}, []string{w.Get("/video/slot"), w.Get("/mounts/data/handle"), w.Get("/extra/l/0")})

	w.api.vm["extra"].(object)["value"].(object)["n"] = "7"
	assert.Contains(t, w.plan(config).Diff(), "/extra/n: 7 -> 12345678901234567890")

	w.converge(edit(config, `"video": {"type": "vga", "ram": 1000},`, ""))
	request := tftest.Flatten(w.api.request)
	assert.Equal(t, []string{"12345678901234567890", "/srv/", "0.1"}, []string{request["/extra/value/n"], request["/mounts/data/source"], request["/ratio"]})
	assert.NotContains(t, w.api.request, "video")
}

func TestAComputedBlockOfSDKv2(t *testing.T) {
	w := newWorld(t, true, noRules)
	w.api.rewrite = func(vm object) { vm["console"] = []any{object{"type": "pty"}} }
	w.converge(`{"name": "web"}`)
	w.converge(`{"name": "web", "title": "one"}`)
	assert.Equal(t, "pty", tftest.Flatten(w.api.request)["/console/0/type"])
	items(w.api.vm, "console")[0]["type"] = "tcp"
	w.requireClean(`{"name": "web", "title": "one"}`)
	assert.Equal(t, "tcp", w.Get("/console/0/type"))
}

func TestARuleThatMatchesNothingIsReported(t *testing.T) {
	onBothSDKs(t, `[
		{"path": "/cpu/model", "fold_case": true}, {"path": "/disks", "keyed_by": ["dev"]},
		{"path": "/**/mac", "fold_case": true}, {"path": "/labels/x*", "forget": true}, {"path": "/ti*", "embedded": "json"}, {"path": "/title/a", "loose": true}
	]`, func(t *testing.T, w *world) {
		w.plan(`{"name": "web"}`)
		assert.Equal(t, 2, strings.Count(w.warnings, "\n"))
		assert.Contains(t, w.warnings, "/cpu/model matches no attribute")
		assert.Contains(t, w.warnings, "/disks matches no attribute")

		w.converge(`{"name": "web"}`)
		assert.Empty(t, w.plan(`{"name": "web"}`).Warnings)
		assert.Contains(t, w.plan(`{"name": "web", "on": true}`).Warnings, "/disks matches no attribute")
	})
}

func TestAnItemAddedOutsideCanBeTakenOverByItsKey(t *testing.T) {
	onBothSDKs(t, keys, func(t *testing.T, w *world) {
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

func TestAValueThatNoReadShows(t *testing.T) {
	never := func(vm object) { delete(vm, "password"); delete(vm, "title") }
	onBothSDKs(t, `[{"path": "/title", "write_only": true}]`, func(t *testing.T, w *world) {
		w.api.show = never
		for _, text := range []string{"one", "two"} {
			w.converge(`{"name": "web", "password": "` + text + `", "title": "` + text + `"}`)
			assert.Equal(t, []any{text, text}, []any{w.api.vm["password"], w.api.vm["title"]})
			assert.Empty(t, w.warnings)
		}
		w.converge(`{"name": "web"}`)
		assert.Equal(t, []any{nil, nil}, []any{w.api.vm["password"], w.api.vm["title"]})
	})
}

func TestAnIgnoredReorderStaysAChange(t *testing.T) {
	const config = `{"name": "web", "boot": ["hd", "net"], "input": [{"type": "tablet"}, {"type": "mouse"}]}`
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.converge(config)
		w.api.arrives = func(string) bool { return false }
		swapped := edit(config, `"hd", "net"`, `"net", "hd"`, `"tablet"}, {"type": "mouse"`, `"mouse"}, {"type": "tablet"`)
		require.Empty(t, w.apply(swapped))
		assert.Contains(t, w.warnings, "ignored the change to /boot, /input")
		assert.Len(t, w.plan(swapped).Diff(), 4)
	})
}

func TestForgetAndIgnore(t *testing.T) {
	const config = `{"name": "web", "title": "one", "image": "a", "on": true}`
	onBothSDKs(t, `[{"path": "/title", "forget": true}, {"path": "/image", "ignore": true}, {"path": "/name", "ignore": true}]`, func(t *testing.T, w *world) {
		w.converge(config)
		w.api.vm["image"] = "theirs"
		w.requireClean(config)
		w.converge(`{"name": "db", "image": "b"}`)
		assert.Equal(t, []string{"vm1", "web", "one", "theirs", ""}, []string{w.api.at("/id"), w.api.at("/name"), w.api.at("/title"), w.api.at("/image"), w.api.at("/on")})
	})
}

func TestAnEmbeddedString(t *testing.T) {
	const config = `{"name": "web", "title": "size=4,bus=A"}`
	for isShared, rules := range map[bool]string{
		false: `[{"path": "/title", "embedded": "properties"}, {"path": "/title/bus", "fold_case": true}]`,
		true:  `[{"path": "/title", "embedded": "properties", "shared": true}, {"path": "/title/bus", "fold_case": true}]`,
	} {
		onBothSDKs(t, rules, func(t *testing.T, w *world) {
			w.converge(config)
			w.api.vm["title"] = "bus=a,size=4"
			w.requireClean(config)
			w.api.vm["title"] = "bus=a,size=4,theirs=1"
			assert.Equal(t, isShared, w.plan(config).Action == "none")
			w.converge(edit(config, "4", "8"))
			assert.Equal(t, map[bool]string{true: "bus=a,size=8,theirs=1", false: "size=8,bus=A"}[isShared], w.api.at("/title"))

			w.api.rewrite = func(vm object) { vm["title"] = "size=2,bus=a" }
			require.Empty(t, w.apply(config))
			assert.NotEmpty(t, w.plan(config).Diff())
		})
	}
}

func TestRulesThatDoNotFitTheSchema(t *testing.T) {
	preset := []computeattr.Rule{{KeepDrift: true}}
	for _, path := range []string{"/name", "/memory", "/net*", "/scsi*", "/cores", "/sockets", "/smbios1"} {
		preset = append(preset, computeattr.Rule{Path: path, Loose: true})
	}
	for want, rules := range map[string]computeattr.Rules{
		"does not fit a typed schema":          computeattr.MustRules(preset...),
		"a rule calls /title sensitive":        computeattr.MustRules(computeattr.Rule{Path: "/title", Sensitive: true}),
		"a rule calls /labels/token sensitive": computeattr.MustRules(computeattr.Rule{Path: "/labels/token", Sensitive: true}),
	} {
		onBothSDKs(t, alone, func(t *testing.T, w *world) {
			w.Use(w.serve(t, typedattr.Resources{typeName: rules}))
			p := w.plan(`{"name": "web"}`)
			assert.Contains(t, p.Errors, want)
			assert.Equal(t, 1, strings.Count(p.Errors+p.Warnings, "\n"))
		})
	}
	onBothSDKs(t, `[{"path": "/**/password", "sensitive": true}]`, func(_ *testing.T, w *world) { w.converge(respelled) })
}

func TestUnderSharedAFirstItemKeepsThoseOfOthers(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		w.converge(`{"name": "web"}`)
		w.api.add("input", false, object{"type": "theirs"})
		w.converge(`{"name": "web", "input": [{"type": "pen"}]}`)
		w.converge(`{"name": "web", "title": "one", "input": [{"type": "pen"}]}`)
		assert.Equal(t, []string{"theirs", "pen"}, w.api.column("input", "type"))
	})
}

func TestAnEmptyListAndNoneAreOneValue(t *testing.T) {
	w := newWorld(t, false, noRules)
	w.api.show = func(vm object) { vm["boot"] = []any{} }
	for _, config := range []string{`{"name": "web", "boot": [], "tags": []}`, `{"name": "web"}`} {
		w.converge(config)
		assert.Empty(t, w.warnings)
	}
}

func TestEditsThatReadAlike(t *testing.T) {
	const config = `{"name": "web", "title": "auto", "disk": [{"dev": "vda", "size": 9000}]}`
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["title"], items(vm, "disk")[0]["size"] = "5900", 16384 }
		w.converge(config)
		w.converge(edit(config, "9000", "10000"))

		// The server chooses anew outside Terraform, and stays with its choice.
		w.api.vm["title"], w.api.rewrite = "5901", func(vm object) { vm["title"] = "5901" }
		w.converge(config)
		assert.Empty(t, w.warnings)
	})
}

func TestAValueThatTheServerAddsLaterIsGivenUpOn(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.converge(`{"name": "web"}`)
		w.api.vm["title"], w.api.rewrite = "early", func(vm object) { vm["title"] = "late" }
		assert.Equal(t, "update", w.plan(`{"name": "web"}`).Action)
		w.api.vm["title"] = "late"
		w.converge(`{"name": "web"}`)
		assert.Contains(t, w.warnings, "/title keeps its value")
	})
}

func TestARuleSettlesAWarning(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["title"] = "17" }
		w.converge(respelled)
		for _, rule := range []string{`"server_decides": true`, `"write_only": true`, `"aliases": {"one": "17"}`} {
			w.wrap(`[{"path": "/title", ` + rule + `}]`)
			w.requireClean(respelled)
			assert.Empty(t, w.warnings, rule)
		}
	})
}
