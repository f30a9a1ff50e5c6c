package typedattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr"
)

func TestEffects(t *testing.T) {
	const config = `{"name": "web", "image": "a", "memory": 1, "unit": "GiB", "title": "one", "disk": [{"dev": "vdb", "size": 2}, {"dev": "vda", "size": 1}]}`
	const rules = `[
		{"path": "/memory", "quantity": "libvirt", "unit_from": "unit", "effect": "power_cycle"},
		{"path": "/image", "effect": "replace"},
		{"path": "/disk", "keyed_by": ["dev"]},
		{"path": "/disk/*/size", "effect": "replace", "keep_drift": true},
		{"path": "/title", "effect": "refused", "advice": "rename it on the host"}
	]`
	for name, scenario := range map[string]func(*testing.T, *world){
		"power cycle": func(t *testing.T, w *world) {
			assert.Equal(t, "update", w.plan(edit(config, `"memory": 1`, `"memory": 2`)).Action)
			assert.Contains(t, w.warnings, "/memory takes effect after a power cycle")
		},
		"respelling": func(t *testing.T, w *world) {
			w.converge(edit(config, `1, "unit": "GiB"`, `1024, "unit": "MiB"`, `{"dev": "vdb", "size": 2}, {"dev": "vda", "size": 1}`, `{"dev": "vda", "size": 1}, {"dev": "vdb", "size": 2}`))
			assert.Empty(t, w.warnings)
			assert.Equal(t, []int{1, 0}, []int{w.api.creates, w.api.updates})
		},
		"replace": func(t *testing.T, w *world) {
			w.converge(edit(config, `"a"`, `"b"`))
			assert.Contains(t, w.warnings, "/image needs a new machine")
			w.converge(edit(config, `"a"`, `"b"`, `"size": 2`, `"size": 3`))
			assert.Equal(t, 3, w.api.creates)
		},
		"the provider's own replacement": func(t *testing.T, w *world) {
			assert.Equal(t, "replace", w.plan(edit(config, "web", "db")).Action)
			assert.Equal(t, "replace", w.plan(edit(config, "web", "?")).Action)
		},
		"an unknown value is an update": func(t *testing.T, w *world) {
			for _, unknown := range []string{`"a"`, `"vdb"`} {
				p := w.plan(edit(config, unknown, `"?"`))
				assert.Equal(t, "update", p.Action, p.Errors)
			}
			assert.Equal(t, "replace", w.plan(edit(config, `"one"`, `"?"`, `"a"`, `"b"`)).Action)
		},
		"an update never carries a replacement": func(t *testing.T, w *world) {
			p := w.plan(edit(config, `"a"`, `"b"`))
			p.Action = "update"
			assert.Contains(t, w.Apply(p).Errors, "needs a new machine")
			assert.Zero(t, w.api.updates)
		},
		"refused": func(t *testing.T, w *world) {
			assert.Contains(t, w.apply(edit(config, "one", "two")), "rename it on the host")
			assert.Contains(t, w.warnings, "rename it on the host")
			assert.Zero(t, w.api.updates)
			w.requireClean(config)
		},
		"kept drift": func(t *testing.T, w *world) {
			items(w.api.vm, "disk")[1]["size"] = 5
			w.requireClean(config)
			assert.Contains(t, w.warnings, "/disk/0/size")
			w.converge(edit(config, `"memory": 1`, `"memory": 2`))
			assert.Equal(t, []string{"1", "5"}, w.api.column("disk", "size"))
			assert.Equal(t, 1, w.api.creates)
		},
	} {
		t.Run(name, func(t *testing.T) {
			onBothSDKs(t, rules, func(t *testing.T, w *world) {
				w.converge(config)
				scenario(t, w)
			})
		})
	}
}

func TestForbiddenEffects(t *testing.T) {
	const config = `{"name": "web", "image": "a", "memory": 1, "unit": "GiB", "title": "one"}`
	for path, edited := range map[string]string{
		"/memory": edit(config, `"memory": 1`, `"memory": 2`), "/image": edit(config, `"a"`, `"b"`), "/name": edit(config, "web", "db"),
	} {
		onBothSDKs(t, rules, func(t *testing.T, w *world) {
			forbidding := resourcesOf(t, rules)[typeName].Forbid(computeattr.PowerCycle, computeattr.Replace)
			w.Use(w.serve(t, typedattr.Resources{typeName: forbidding}))
			w.converge(config)
			edited := edit(edited, "one", "two")
			assert.Equal(t, "update", w.plan(edited).Action)
			assert.Contains(t, w.warnings, "the change to "+path+" will be refused")
			assert.Contains(t, w.apply(edited), "the change to "+path+" is refused, and nothing was sent")
			assert.Equal(t, []int{1, 0}, []int{w.api.creates, w.api.updates})
			w.requireClean(config)
			w.converge(edit(config, "one", "two", `1, "unit": "GiB"`, `1024, "unit": "MiB"`, "web", "WEB"))
			assert.Equal(t, "two", w.api.at("/title"))
		})
	}
}
