package typedattr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// respelled is a machine of which the server returns nearly nothing as written.
const respelled = `{
	"name": "Web", "title": "one", "memory": 2, "unit": "GiB", "machine": "q35", "password": "hunter2",
	"labels": {"team": "a"}, "tags": ["x", "y"], "boot": ["hd", "cdrom"],
	"cpu": [{"model": "host", "cores": 2}],
	"disk": [{"dev": "vdb", "size": 20, "cache": "none"}, {"dev": "vda", "size": 10, "cache": "default"}, {"dev": "sda"}],
	"nic": [{"net": "lan", "mac": "AA:01"}, {"net": "wan", "mtu": 9000}]
}`

// edit returns the configuration with each old text replaced by the new one after it.
func edit(config string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(config, pair[0]) {
			panic("no " + pair[0])
		}
		config = strings.Replace(config, pair[0], pair[1], 1)
	}
	return config
}

func TestTheProvidersFailWithoutTheWrapper(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w world) {
		w.wrap()
		if failure := w.tryApply(respelled); w.isSDK {
			assert.True(t, w.plan(respelled).replace)
		} else {
			assert.Contains(t, failure, "inconsistent result after apply")
		}
	})
}

func TestStateIsAsPlanned(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		w.converge(respelled)
		for path, want := range map[string]string{
			"/name": "Web", "/memory": "2", "/machine": "q35", "/password": "hunter2", "/status": "running", "/mode": "auto",
			"/disk/0/uid": "uid-vdb", "/disk/1/uid": "uid-vda", "/disk/2/uid": "uid-sda", "/disk/1/cache": "default",
			"/disk/0/serial": "", "/cpu/0/check": "",
		} {
			assert.Equal(t, want, w.get(path), path)
		}
		for _, nic := range []string{"/nic/0/", "/nic/1/"} {
			assert.Equal(t, "port-"+w.get(nic+"net"), w.get(nic+"port"))
		}
	})
}

func TestOnlyWhatNoRuleExplainsIsWarnedOf(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w world) {
		w.converge(respelled)
		assert.True(t, w.warned("/memory"))
		assert.False(t, w.warned("hunter2") || w.warned("/title") || w.warned("#"), w.warnings)
	})
	onBothSDKs(t, rules, func(t *testing.T, w world) {
		w.converge(edit(respelled, `"password": "hunter2",`, ""))
		assert.Empty(t, w.warnings)
	})
}

func TestDriftShowsAsJustThatChange(t *testing.T) {
	for want, drift := range map[string]func(vm object){
		"/title: two -> one":           func(vm object) { vm["title"] = "two" },
		"/machine: pc-9 -> q35":        func(vm object) { vm["machine"] = "pc-9" },
		"/mode: manual -> auto":        func(vm object) { vm["mode"] = "manual" },
		"/labels/team: b -> a":         func(vm object) { vm["labels"] = object{"team": "b", "other": "c"} },
		"/boot/2: net -> ":             func(vm object) { vm["boot"] = []any{"hd", "cdrom", "net"} },
		"/cpu/0/cores: 4 -> 2":         func(vm object) { items(vm, "cpu")[0]["cores"] = 4 },
		"/disk/0/cache: unsafe -> non": func(vm object) { items(vm, "disk")[2]["cache"] = "unsafe" },
		"/disk/1/cache: none -> defau": func(vm object) { items(vm, "disk")[1]["cache"] = "none" },
		"/disk/1/size: 20 -> 10":       func(vm object) { items(vm, "disk")[1]["size"] = 20 },
		"/disk/2/dev:  -> sda":         func(vm object) { vm["disk"] = vm["disk"].([]any)[1:] },
	} {
		t.Run(want, func(t *testing.T) {
			everywhere(t, func(t *testing.T, w world) {
				w.converge(respelled)
				serial := w.api.at("/disk/2/serial")
				drift(w.api.vm)
				p := w.plan(respelled)
				require.Len(t, p.diff(), 1)
				assert.Contains(t, p.diff()[0], want)
				assert.False(t, p.replace)
				w.converge(respelled)
				assert.Equal(t, serial, w.api.at("/disk/2/serial"))
			})
		})
	}
}

func TestDriftInSetsAndAmounts(t *testing.T) {
	for name, drift := range map[string]func(vm object){
		"a tag is gone":  func(vm object) { vm["tags"] = []any{"x"} },
		"a tag is added": func(vm object) { vm["tags"] = []any{"x", "y", "z"} },
		"a NIC is gone":  func(vm object) { vm["nic"] = vm["nic"].([]any)[1:] },
		"the NICs' values": func(vm object) {
			for _, nic := range items(vm, "nic") {
				nic["mtu"] = 1400
			}
		},
		"memory":          func(vm object) { vm["memory"] = 1024 },
		"a title is gone": func(vm object) { delete(vm, "title") },
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(t *testing.T, w world) {
				w.converge(respelled)
				applied := clone(w.api.vm)
				drift(w.api.vm)
				assert.NotEmpty(t, w.plan(respelled).diff())

				drifted := w.api.vm
				w.api.vm = clone(applied)
				w.requireClean(respelled)
				w.api.vm = drifted
				w.converge(respelled)
				for _, path := range []string{"/memory", "/title", "/tags/1", "/tags/2"} {
					assert.Equal(t, flatten(applied)[path], w.api.at(path))
				}
				assert.ElementsMatch(t, []string{"lan", "wan"}, w.api.column("nic", "net"))
				assert.Contains(t, w.api.column("nic", "mtu"), "9000")
			})
		})
	}
}

func TestRefreshTakesOnlyComputedValues(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		const config = `{"name": "web", "labels": {"team": "a"}, "disk": [{"dev": "vdb"}], "nic": [{"net": "lan"}]}`
		w.converge(config)
		w.api.vm["title"], w.api.vm["status"], w.api.vm["machine"], w.api.vm["labels"] = "theirs", "paused", "pc-9", object{"team": "a", "b": "c"}
		items(w.api.vm, "disk")[0]["uid"] = "moved"
		w.api.add("disk", true, object{"dev": "vda", "uid": "theirs"})
		w.api.add("nic", true, object{"net": "wan"})
		w.api.add("input", true, object{"type": "mouse"})
		w.requireClean(config)
		for path, want := range map[string]string{
			"/status": "paused", "/machine": "pc-9", "/disk/0/uid": "moved", "/nic/0/net": "lan",
			"/title": "", "/labels/b": "", "/disk/1/dev": "", "/nic/1/net": "", "/input/0/type": "",
		} {
			assert.Equal(t, want, w.get(path), path)
		}
	})
}

func TestTheOrderOfAnUndeclaredListIsAValue(t *testing.T) {
	const config = `{"name": "web", "input": [{"type": "tablet"}, {"type": "mouse"}]}`
	everywhere(t, func(t *testing.T, w world) {
		w.converge(config)
		items(w.api.vm, "input")[0]["bus"] = "usb"
		slices.Reverse(w.api.vm["input"].([]any))
		assert.Equal(t, []string{"/input/0/type: mouse -> tablet", "/input/1/type: tablet -> mouse"}, w.plan(config).diff())
		w.converge(config)
		assert.Equal(t, []string{"tablet", "mouse"}, w.api.column("input", "type"))

		w.converge(`{"name": "web", "input": [{"type": "mouse"}, {"type": "tablet"}]}`)
		assert.Equal(t, []string{"mouse", "tablet"}, w.api.column("input", "type"))
		w.converge(`{"name": "web", "input": [{"type": "mouse"}, {"type": "pen"}, {"type": "tablet"}]}`)
		assert.Equal(t, []string{"mouse", "pen", "tablet"}, w.api.column("input", "type"))
		assert.Equal(t, "usb", w.api.at("/input/2/bus"))
	})
}

func TestAnUnknownValueNeverComesFromAGuess(t *testing.T) {
	const config = `{"name": "web", "input": [{"type": "1"}, {"type": "2"}]}`
	rewrite := func(vm object) {
		for _, input := range items(vm, "input") {
			input["type"] = "0x" + strings.TrimPrefix(input["type"].(string), "0x")
			input["slot"] = "slot of " + input["type"].(string)
		}
	}
	onBothSDKs(t, noRules, func(t *testing.T, w world) {
		w.api.rewrite = func(vm object) { rewrite(vm); slices.Reverse(vm["input"].([]any)) }
		w.converge(config)
		assert.True(t, w.warned("computed values in /input are left empty") && w.warned("keyed_by"), w.warnings)
		assert.Empty(t, w.get("/input/0/slot"))
	})
	onBothSDKs(t, `[{"path": "/input", "indexed": true}]`, func(t *testing.T, w world) {
		w.api.rewrite = rewrite
		w.converge(config)
		assert.Equal(t, "slot of 0x2", w.get("/input/1/slot"))
	})
}

func TestItemsThatTheServerAddsOrDrops(t *testing.T) {
	const config = `{"name": "web", "input": [{"type": "tablet"}, {"type": "mouse"}]}`
	for name, inputs := range map[string][]any{
		"adds":  {object{"type": "keyboard"}, object{"type": "tablet"}, object{"type": "mouse"}},
		"drops": {object{"type": "tablet"}},
	} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(t *testing.T, w world) {
				w.api.rewrite = func(vm object) { vm["input"] = inputs }
				w.converge(config)
				w.converge(edit(config, `"web"`, `"web", "title": "t"`))
				w.api.vm["input"] = slices.DeleteFunc(w.api.vm["input"].([]any), func(v any) bool { return v.(object)["type"] == "tablet" })
				assert.NotEmpty(t, w.plan(edit(config, `"web"`, `"web", "title": "t"`)).diff())
			})
		})
	}
}

func TestAKeyThatTheServerRewrites(t *testing.T) {
	const config = `{"name": "web", "nic": [{"net": "lan", "mac": "AA"}, {"net": "wan", "mac": "BB"}]}`
	onBothSDKs(t, `[{"path": "/nic", "keyed_by": ["mac"]}]`, func(t *testing.T, w world) {
		w.converge(config)
		w.converge(edit(config, `"wan"`, `"dmz"`))
		assert.ElementsMatch(t, []string{"lan", "dmz"}, w.api.column("nic", "net"))
	})
}

func TestEchoCanBeSwitchedOff(t *testing.T) {
	onBothSDKs(t, `[{"path": "/machine", "echo": false}]`, func(t *testing.T, w world) {
		require.Empty(t, w.tryApply(respelled))
		assert.Equal(t, []string{"/machine: pc-q35-8 -> q35"}, w.plan(respelled).diff())
	})
}

func TestAnAtomicListIsAllTheUsers(t *testing.T) {
	const config = `{"name": "web", "input": [{"type": "tablet"}]}`
	onBothSDKs(t, `[{"path": "/input", "atomic": true}]`, func(t *testing.T, w world) {
		w.api.rewrite = func(vm object) { items(vm, "input")[0]["slot"] = "1" }
		w.converge(config)
		assert.Empty(t, w.warnings)
		w.api.add("input", false, object{"type": "mouse"})
		assert.Equal(t, []string{"/input/1/type: mouse -> "}, w.plan(config).diff())
		w.converge(config)
		assert.Equal(t, []string{"tablet"}, w.api.column("input", "type"))
		assert.Equal(t, "1", w.get("/input/0/slot"))
	})
}

func TestReadsThatGiveNoMachine(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		w.converge(respelled)
		w.api.readFailure = errors.New("timeout")
		assert.Contains(t, w.plan(respelled).failure, "timeout")
		w.api.readFailure = nil
		w.requireClean(respelled)

		w.api.vm = nil
		assert.True(t, w.plan(respelled).prior.IsNull())
		w.converge(respelled)
	})
}

func TestRulesNeverFailARefresh(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w world) {
		w.converge(respelled)
		w.api.add("disk", false, object{"dev": "vda"})
		w.requireClean(respelled)
		assert.True(t, w.warned("cannot be compared") && w.warned("/disk"), w.warnings)
		w.destroy()
	})
}
