package typedattr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/tftest"
)

// respelled is a machine of which the server returns nearly nothing as written.
const respelled = `{
	"name": "Web", "title": "one", "memory": 2, "unit": "GiB", "machine": "q35", "password": "hunter2",
	"labels": {"team": "a"}, "tags": ["x", "y"], "boot": ["hd", "cdrom"],
	"cpu": [{"model": "host", "cores": 2}],
	"disk": [{"dev": "vdb", "size": 20, "cache": "none"}, {"dev": "vda", "size": 10, "cache": "default"}, {"dev": "sda"}],
	"nic": [{"net": "lan", "mac": "AA:01"}, {"net": "wan", "mtu": 9000}]
}`

func TestTheProvidersFailWithoutTheWrapper(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.wrap(alone)
		if failure := w.apply(respelled); w.isSDK {
			assert.Equal(t, "replace", w.plan(respelled).Action)
		} else {
			assert.Contains(t, failure, "inconsistent result after apply")
		}
	})
}

func TestStateIsAsPlanned(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.converge(respelled)
		for path, want := range map[string]string{
			"/name": "Web", "/memory": "2", "/machine": "q35", "/password": "hunter2", "/status": "running", "/mode": "auto",
			"/disk/0/uid": "uid-vdb", "/disk/1/uid": "uid-vda", "/disk/2/uid": "uid-sda", "/disk/1/cache": "default",
			"/disk/0/serial": "", "/cpu/0/check": "",
		} {
			assert.Equal(t, want, w.Get(path), path)
		}
		for _, nic := range []string{"/nic/0/", "/nic/1/"} {
			assert.Equal(t, "port-"+w.Get(nic+"net"), w.Get(nic+"port"))
		}
	})
}

func TestDriftShowsAsJustThatChange(t *testing.T) {
	for want, drift := range map[string]func(vm object){
		"/title: two -> one":           func(vm object) { vm["title"] = "two" },
		"/machine: pc-9 -> q35":        func(vm object) { vm["machine"] = "pc-9" },
		"/mode: manual -> auto":        func(vm object) { vm["mode"] = "manual" },
		"/labels/team: b -> a":         func(vm object) { vm["labels"] = object{"team": "b"} },
		"/boot/2: net -> ":             func(vm object) { vm["boot"] = []any{"hd", "cdrom", "net"} },
		"/cpu/0/cores: 4 -> 2":         func(vm object) { items(vm, "cpu")[0]["cores"] = 4 },
		"/disk/0/cache: unsafe -> non": func(vm object) { items(vm, "disk")[2]["cache"] = "unsafe" },
		"/disk/1/cache: none -> defau": func(vm object) { items(vm, "disk")[1]["cache"] = "none" },
		"/disk/1/size: 20 -> 10":       func(vm object) { items(vm, "disk")[1]["size"] = 20 },
		"/disk/2/dev:  -> sda":         func(vm object) { vm["disk"] = vm["disk"].([]any)[1:] },
	} {
		t.Run(want, func(t *testing.T) {
			everywhere(t, func(t *testing.T, w *world) {
				w.converge(respelled)
				drift(w.api.vm)
				p := w.plan(respelled)
				require.Len(t, p.Diff(), 1)
				assert.Contains(t, p.Diff()[0], want)
				assert.Equal(t, "update", p.Action)
				w.converge(respelled)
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
			everywhere(t, func(t *testing.T, w *world) {
				w.converge(respelled)
				applied := clone(w.api.vm)
				drift(w.api.vm)
				assert.NotEmpty(t, w.plan(respelled).Diff())

				drifted := w.api.vm
				w.api.vm = clone(applied)
				w.requireClean(respelled)
				w.api.vm = drifted
				w.converge(respelled)
				for _, path := range []string{"/memory", "/title", "/tags/1", "/tags/2"} {
					assert.Equal(t, tftest.Flatten(applied)[path], w.api.at(path))
				}
				assert.ElementsMatch(t, []string{"lan", "wan"}, w.api.column("nic", "net"))
				assert.Contains(t, w.api.column("nic", "mtu"), "9000")
			})
		})
	}
}

func TestUnderSharedARefreshTakesOnlyComputedValues(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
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
			assert.Equal(t, want, w.Get(path), path)
		}
	})
}

func TestTheOrderOfAnUndeclaredListIsAValue(t *testing.T) {
	const config = `{"name": "web", "input": [{"type": "tablet"}, {"type": "mouse"}]}`
	everywhere(t, func(t *testing.T, w *world) {
		w.converge(config)
		slices.Reverse(w.api.vm["input"].([]any))
		assert.Equal(t, []string{"/input/0/type: mouse -> tablet", "/input/1/type: tablet -> mouse"}, w.plan(config).Diff())
		w.converge(config)
		assert.Equal(t, []string{"tablet", "mouse"}, w.api.column("input", "type"))

		w.converge(`{"name": "web", "input": [{"type": "mouse"}, {"type": "tablet"}]}`)
		assert.Equal(t, []string{"mouse", "tablet"}, w.api.column("input", "type"))
		w.converge(`{"name": "web", "input": [{"type": "mouse"}, {"type": "pen"}, {"type": "tablet"}]}`)
		assert.Equal(t, []string{"mouse", "pen", "tablet"}, w.api.column("input", "type"))
	})
}

func TestAKeyThatTheServerRewrites(t *testing.T) {
	const config = `{"name": "web", "nic": [{"net": "lan", "mac": "AA"}, {"net": "wan", "mac": "BB"}]}`
	onBothSDKs(t, `[{"path": "/nic", "keyed_by": ["mac"]}]`, func(t *testing.T, w *world) {
		w.converge(config)
		w.converge(edit(config, `"wan"`, `"dmz"`))
		assert.ElementsMatch(t, []string{"lan", "dmz"}, w.api.column("nic", "net"))
	})
}

func TestEchoCanBeSwitchedOff(t *testing.T) {
	onBothSDKs(t, `[{"path": "/machine", "echo": false}]`, func(t *testing.T, w *world) {
		require.Empty(t, w.apply(respelled))
		assert.Equal(t, []string{"/machine: pc-q35-8 -> q35"}, w.plan(respelled).Diff())
	})
}

func TestAnAtomicListIsAllTheUsers(t *testing.T) {
	const config = `{"name": "web", "input": [{"type": "tablet"}]}`
	onBothSDKs(t, `[{"path": "", "shared": true}, {"path": "/input", "atomic": true}]`, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { items(vm, "input")[0]["slot"] = "1" }
		w.converge(config)
		assert.Empty(t, w.warnings)
		w.api.add("input", false, object{"type": "mouse"})
		assert.Equal(t, []string{"/input/1/type: mouse -> "}, w.plan(config).Diff())
		w.converge(config)
		assert.Equal(t, []string{"tablet"}, w.api.column("input", "type"))
		assert.Equal(t, "1", w.Get("/input/0/slot"))
	})
}

func TestReadsThatGiveNoMachine(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.converge(respelled)
		w.api.readFailure = errors.New("timeout")
		assert.Contains(t, w.plan(respelled).Errors, "timeout")
		w.api.readFailure = nil
		w.requireClean(respelled)

		w.api.vm = nil
		assert.True(t, w.plan(respelled).Prior.IsNull())
		w.converge(respelled)
	})
}

func TestRespellingsAreSilentAndTheUnexplainedIsNot(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.converge(respelled)
		assert.Empty(t, w.warnings)

		w.api.rewrite = func(vm object) { vm["title"] = "17" }
		w.converge(edit(respelled, `"one"`, `"bridge"`))
		assert.Contains(t, w.warnings, "holds /title otherwise")
		assert.Contains(t, w.Refresh().Warnings, "server_decides")
	})
	onBothSDKs(t, `[{"path": "/title", "server_decides": true}, {"path": "/cpu", "server_decides": true}]`, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) { vm["title"], items(vm, "cpu")[0]["cores"] = "17", 1 }
		w.converge(respelled)
		assert.Empty(t, w.warnings+w.Refresh().Warnings)
	})
}

func TestALossShowsAndTaintsNothing(t *testing.T) {
	const config = `{"name": "Web", "on": true, "memory": 2, "unit": "GiB", "cpu": [{"cores": 16}], "tags": ["x", "y"], "disk": [{"dev": "vda"}, {"dev": "vdb"}]}`
	for want, lose := range map[string]func(object){
		"/cpu/0/cores: 4 -> 16": func(vm object) { items(vm, "cpu")[0]["cores"] = 4 },
		"/on: false -> true":    func(vm object) { vm["on"] = false },
		"/unit: KiB -> GiB":     func(vm object) { vm["memory"] = 2 },
		"/tags/1:  -> x":        func(vm object) { vm["tags"] = []any{"y"} },
		"/disk/1/dev:  -> vdb":  func(vm object) { vm["disk"] = vm["disk"].([]any)[:1] },
	} {
		t.Run(want, func(t *testing.T) {
			everywhere(t, func(t *testing.T, w *world) {
				w.api.rewrite = lose
				require.Empty(t, w.apply(config))
				assert.Contains(t, w.warnings, "holds less than configured")
				for range 2 {
					assert.Contains(t, strings.NewReplacer("/tags/1:  -> y", want).Replace(strings.Join(w.plan(config).Diff(), "\n")), want)
					require.Empty(t, w.apply(config))
				}
				w.api.rewrite = nil
				w.converge(config)
			})
		})
	}
}

func TestItemsThatTheServerAdds(t *testing.T) {
	const config = `{"name": "web", "title": "one", "input": [{"type": "tablet"}, {"type": "mouse"}]}`
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.api.rewrite = func(vm object) {
			vm["input"] = append([]any{object{"type": "keyboard", "bus": "ps2"}}, vm["input"].([]any)...)
		}
		w.converge(config)
		w.converge(edit(config, "one", "two", "tablet", "pen"))
		w.converge(config)
		w.api.add("input", false, object{"type": "keyboard", "bus": "ps2"})
		assert.Equal(t, []string{"/input/2/bus: ps2 -> ", "/input/2/type: keyboard -> "}, w.plan(config).Diff())
		w.converge(config)

		// A new release of the server gives its item another bus.
		w.api.rewrite = func(vm object) {
			vm["input"] = append([]any{object{"type": "keyboard", "bus": "usb"}}, vm["input"].([]any)...)
		}
		items(w.api.vm, "input")[0]["bus"] = "usb"
		w.converge(config)
	})
}

func TestDriftOfAnAmountShowsItsUnitToo(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.converge(respelled)
		w.api.vm["memory"] = 2
		assert.Equal(t, []string{"/unit: KiB -> GiB"}, w.plan(respelled).Diff())
		w.api.vm["memory"] = 262144
		assert.Equal(t, []string{"/memory: 262144 -> 2", "/unit: KiB -> GiB"}, w.plan(respelled).Diff())
	})
}

func TestTheRecordIsAsLargeAsTheDifferences(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		labels := object{}
		for i := range 200 {
			labels[strings.Repeat("k", i+1)] = "value"
		}
		for i := range 5 {
			w.converge(string(marshal(object{"name": "Web", "labels": labels, "password": strings.Repeat("p", i+1)})))
		}
		assert.Less(t, len(w.record()), 800, w.record())
	})
}
