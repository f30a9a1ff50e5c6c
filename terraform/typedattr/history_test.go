package typedattr_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/terraform/typedattr"
)

const recordKey = "computekit_typedattr"

func (c *core) record() string {
	var private struct {
		Record []byte `json:"computekit_typedattr"`
	}
	require.NoError(c, json.Unmarshal(c.private, &private))
	return string(private.Record)
}

func (c *core) setRecord(text string) {
	var private object
	require.NoError(c, json.Unmarshal(c.private, &private))
	private[recordKey] = []byte(text)
	c.private = marshal(private)
}

var readable = edit(respelled, `"password": "hunter2",`, "")

// imported makes a machine with values of someone else's, and imports it.
func imported(w world) {
	w.converge(readable)
	w.api.vm["image"] = "theirs"
	w.api.add("disk", true, object{"dev": "hda", "serial": "theirs"})
	w.importID("vm1")
}

func TestAfterAnImportRespellingTouchesNothing(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w world) {
		imported(w)
		assert.Equal(t, []string{"theirs", "hda", "KiB"}, []string{w.get("/image"), w.get("/disk/0/dev"), w.get("/unit")})
		w.converge(readable)
		assert.Equal(t, []int{1, 0}, []int{w.api.creates, w.api.updates})
		require.Len(t, w.warnings, 1)
		assert.True(t, w.warned("nothing will be removed") && w.warned("/image"), w.warnings)
		assert.Equal(t, "uid-vdb", w.get("/disk/0/uid"))

		w.converge(edit(readable, `"title": "one",`, ""))
		assert.Equal(t, []string{"", "theirs", "hda"}, []string{w.api.at("/title"), w.api.at("/image"), w.api.at("/disk/0/dev")})
	})
}

func TestAfterAnImportARealChangeIsMade(t *testing.T) {
	everywhere(t, func(t *testing.T, w world) {
		imported(w)
		serials := w.api.column("disk", "serial")
		w.converge(edit(readable, "Web", "web", `"size": 20`, `"size": 30`))
		assert.Equal(t, []int{1, 1}, []int{w.api.creates, w.api.updates})
		assert.Equal(t, []string{"30", "theirs"}, []string{w.api.at("/disk/3/size"), w.api.at("/image")})
		assert.Equal(t, serials, w.api.column("disk", "serial"))
	})
	onBothSDKs(t, rules, func(t *testing.T, w world) {
		imported(w)
		assert.False(t, w.plan(edit(readable, `"one"`, `"two"`)).replace)
		assert.True(t, w.plan(edit(readable, `"Web"`, `"db"`)).replace)
		assert.True(t, w.plan(edit(readable, `"Web"`, `"Web", "image": "mine"`)).replace)
	})
}

func TestTheWrapperCanComeAndGo(t *testing.T) {
	const config = `{"name": "web", "title": "one", "disk": [{"dev": "vda", "serial": "a"}]}`
	onBothSDKs(t, rules, func(t *testing.T, w world) {
		w.wrap()
		w.converge(config)
		w.wrap(rules)
		w.requireClean(config)
		w.api.vm["image"] = "theirs"
		w.converge(edit(config, "one", "two"))
		assert.Equal(t, "theirs", w.api.at("/image"))

		w.wrap()
		delete(w.api.vm, "image")
		w.requireClean(edit(config, "one", "two"))
		without := `{"name": "web", "image": "mine", "disk": [{"dev": "vdb", "serial": "b"}]}`
		w.converge(without)

		w.wrap(rules) // The Framework has kept a record that is out of date.
		w.requireClean(without)
		assert.Equal(t, 1, w.api.creates)
	})
}

func TestTheProvidersPrivateStateIsItsOwn(t *testing.T) {
	w := newWorld(t, false, noRules)
	vm := &frameworkVM{api: w.api, name: typeName, schema: frameworkSchema()}
	w.server = vm.serve(typedattr.Resources{typeName: {}})
	w.converge(respelled)
	w.converge(edit(respelled, "one", "two"))
	assert.Equal(t, []string{`"one"`, `"one"`, `"one"`, `"one"`}, vm.privates)
	var private map[string][]byte
	require.NoError(t, json.Unmarshal(w.private, &private))
	assert.Len(t, private, 2)
}

// renamed is the next version of the schema, in which "memory" is "ram".
func renamed(vm object) {
	vm["ram"] = vm["memory"]
	delete(vm, "memory")
}

func requireCarriedOver(t *testing.T, w world) {
	config := edit(readable, `"memory"`, `"ram"`)
	renamed(w.api.vm)
	assert.Empty(t, w.planFrom(w.load(), w.parse(config), w.private).diff())
	w.requireClean(config)
	assert.Empty(t, w.warnings)
	items(w.api.vm, "disk")[2]["size"] = 11
	assert.Equal(t, []string{"/disk/1/size: 11 -> 10"}, w.plan(config).diff())
	w.converge(edit(config, `"title": "one",`, ""))
	assert.Equal(t, []string{"", "theirs", "hda"}, []string{w.api.at("/title"), w.api.at("/image"), w.api.at("/disk/0/dev")})
}

func beforeAnUpgrade(w world) {
	w.converge(readable)
	w.api.vm["image"] = "theirs"
	w.api.add("disk", true, object{"dev": "hda"})
	w.requireClean(readable)
}

func renamedFramework(w world, name string, version int64) tfprotov6.ProviderServer {
	schema := frameworkSchema()
	schema.Version, schema.Attributes["ram"] = version, schema.Attributes["memory"]
	delete(schema.Attributes, "memory")
	return (&frameworkVM{api: w.api, name: name, schema: schema, upgrade: renamed}).serve(typedattr.Resources{name: {}})
}

func TestAnUpgradeKeepsWhatIsTheUsers(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w world) {
		beforeAnUpgrade(w)
		if w.server = renamedFramework(w, typeName, 1); w.isSDK {
			schema := sdkSchema()
			schema["ram"] = schema["memory"]
			delete(schema, "memory")
			r := sdkResource(w.api, schema)
			r.SchemaVersion, r.StateUpgraders = 1, []sdk.StateUpgrader{{
				Type:    sdkResource(w.api, sdkSchema()).CoreConfigSchema().ImpliedType(),
				Upgrade: func(_ context.Context, old object, _ any) (object, error) { renamed(old); return old, nil },
			}}
			w.server = serveSDK(t, r, typedattr.Resources{typeName: {}})
		}
		requireCarriedOver(t, w)
	})
}

func TestAMoveKeepsWhatIsTheUsers(t *testing.T) {
	w := newWorld(t, false, noRules)
	beforeAnUpgrade(w)
	w.server, w.typeName = renamedFramework(w, "test_machine", 0), "test_machine"
	resp, err := w.server.MoveResourceState(t.Context(), &tfprotov6.MoveResourceStateRequest{
		SourceTypeName: typeName, TargetTypeName: w.typeName, SourceState: &tfprotov6.RawState{JSON: w.state}, SourcePrivate: w.private,
	})
	require.Empty(t, w.errors(resp.Diagnostics, err))
	w.store(w.value(resp.TargetState), resp.TargetPrivate)
	requireCarriedOver(t, w)
}

func TestAnUpgradeAdoptsNoIgnoredEdit(t *testing.T) {
	w := newWorld(t, false, noRules)
	w.converge(`{"name": "web", "title": "one"}`)
	w.api.rewrite = func(vm object) { vm["title"] = "one" }
	require.Empty(t, w.tryApply(`{"name": "web", "title": "two"}`))
	w.server = renamedFramework(w, typeName, 1)
	assert.Equal(t, []string{"/title: one -> two"}, w.plan(`{"name": "web", "title": "two"}`).diff())
}

func TestARecordThatCannotBeReadBlocksAllButADestroy(t *testing.T) {
	for want, damage := range map[string]func(string) string{
		"upgrade the provider": func(record string) string { return edit(record, `"computekit":1`, `"computekit":2`) },
		"is damaged":           func(record string) string { return edit(record, `"read":`, `"lost":`) },
		"private state is":     func(record string) string { return record[:20] },
	} {
		onBothSDKs(t, noRules, func(t *testing.T, w world) {
			w.converge(respelled)
			w.setRecord(damage(w.record()))
			assert.Contains(t, w.refresh(), want)
			assert.Contains(t, w.planFrom(w.load(), w.parse(edit(respelled, "one", "two")), w.private).failure, want)
			w.destroy()
			assert.Nil(t, w.api.vm)
		})
	}
}

// TestTheStoredFormatOpens pins version 1 of the record, as docs/typed.md has it.
func TestTheStoredFormatOpens(t *testing.T) {
	const config = `{"name": "Web", "disk": [{"dev": "vda"}]}`
	const record = `{
		"computekit": 1, "legacy": false, "schema": 0, "disputed": false,
		"state": "c6abcc6a12123884",
		"applied": {"name": "Web", "mode": "auto", "fast": false, "disk": [{"#": 1, "dev": "vda"}]},
		"echo": {"name": "web", "mode": "auto", "fast": false, "disk": [{"#": 1, "dev": "vda", "serial": "s1", "uid": "uid-vda"}]},
		"read": {
			"id": "vm1", "name": "web", "mode": "auto", "fast": false, "machine": "pc-8", "status": "running", "input": [], "nic": [],
			"disk": [{"#": 1, "#rank": 1, "dev": "vda", "serial": "s1", "uid": "uid-vda"}]
		}
	}`
	w := newWorld(t, false, noRules)
	w.converge(config)
	w.setRecord(record)
	w.requireClean(config)
}
