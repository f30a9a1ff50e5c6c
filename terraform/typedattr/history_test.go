package typedattr_test

import (
	"context"
	"encoding/json"
	"os"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/terraform/typedattr"
)

var readable = edit(respelled, `"password": "hunter2",`, "")

// imported makes a machine with values of someone else's, and imports it.
func imported(w *world) {
	w.converge(readable)
	w.api.vm["image"] = "theirs"
	w.api.add("disk", true, object{"dev": "hda", "serial": "theirs"})
	require.Empty(w, w.Import("vm1").Errors)
}

func TestAfterAnImportRespellingTouchesNothing(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		imported(w)
		assert.Equal(t, []string{"theirs", "hda", "KiB"}, []string{w.Get("/image"), w.Get("/disk/0/dev"), w.Get("/unit")})
		w.converge(readable)
		assert.Equal(t, []int{1, 0}, []int{w.api.creates, w.api.updates})
		assert.Contains(t, w.warnings, "nothing will be removed")
		assert.Contains(t, w.warnings, "/image")
		assert.Equal(t, "uid-vdb", w.Get("/disk/0/uid"))

		w.converge(edit(readable, `"title": "one",`, ""))
		assert.Equal(t, []string{"", "theirs", "hda"}, []string{w.api.at("/title"), w.api.at("/image"), w.api.at("/disk/0/dev")})
	})
}

func TestAfterAnImportARealChangeIsMade(t *testing.T) {
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		imported(w)
		serials := w.api.column("disk", "serial")
		w.converge(edit(readable, "Web", "web", `"size": 20`, `"size": 30`))
		assert.Equal(t, []int{1, 1}, []int{w.api.creates, w.api.updates})
		assert.Equal(t, []string{"30", "theirs"}, []string{w.api.at("/disk/3/size"), w.api.at("/image")})
		assert.Equal(t, serials, w.api.column("disk", "serial"))
	})
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		imported(w)
		assert.Equal(t, "update", w.plan(edit(readable, `"one"`, `"two"`)).Action)
		assert.Equal(t, "replace", w.plan(edit(readable, `"Web"`, `"db"`)).Action)
		assert.Equal(t, "replace", w.plan(edit(readable, `"Web"`, `"Web", "image": "mine"`)).Action)
	})
}

func TestTheWrapperCanComeAndGo(t *testing.T) {
	const config = `{"name": "web", "title": "one", "disk": [{"dev": "vda", "serial": "a"}]}`
	onBothSDKs(t, rules, func(t *testing.T, w *world) {
		w.wrap(alone)
		w.converge(config)
		w.wrap(rules)
		w.requireClean(config)
		w.converge(edit(config, "one", "two"))

		w.wrap(alone)
		w.requireClean(edit(config, "one", "two"))
		without := `{"name": "web", "image": "mine", "disk": [{"dev": "vdb", "serial": "b"}]}`
		w.converge(without)

		w.wrap(rules) // The Framework has kept a record that is out of date.
		w.requireClean(without)
		assert.Equal(t, 1, w.api.creates)
	})
}

// renamed is the next version of the schema, in which "memory" is "ram".
func renamed(vm object) {
	vm["ram"] = vm["memory"]
	delete(vm, "memory")
}

func requireCarriedOver(t *testing.T, w *world) {
	config := edit(readable, `"memory"`, `"ram"`)
	renamed(w.api.vm)
	assert.Empty(t, w.Plan(config).Diff())
	w.requireClean(config)
	assert.Empty(t, w.warnings)
	items(w.api.vm, "disk")[1]["size"] = 11
	assert.Equal(t, []string{"/disk/1/size: 11 -> 10"}, w.plan(config).Diff())
	w.converge(edit(config, `"title": "one",`, ""))
}

func renamedFramework(w *world, name string, version int64) tfprotov6.ProviderServer {
	schema := frameworkSchema()
	schema.Version, schema.Attributes["ram"] = version, schema.Attributes["memory"]
	delete(schema.Attributes, "memory")
	return (&frameworkVM{api: w.api, name: name, schema: schema, upgrade: renamed}).serve(typedattr.Resources{name: {}})
}

func TestAnUpgradeKeepsWhatIsTheUsers(t *testing.T) {
	onBothSDKs(t, noRules, func(t *testing.T, w *world) {
		w.converge(readable)
		if w.Use(renamedFramework(w, typeName, 1)); w.isSDK {
			r := w.resource
			r.Schema["ram"] = r.Schema["memory"]
			delete(r.Schema, "memory")
			r.SchemaVersion, r.StateUpgraders = 1, []sdk.StateUpgrader{{
				Type:    newSDKVM(w.api).CoreConfigSchema().ImpliedType(),
				Upgrade: func(_ context.Context, old object, _ any) (object, error) { renamed(old); return old, nil },
			}}
			w.wrap(noRules)
		}
		requireCarriedOver(t, w)
	})
}

func TestAMoveKeepsWhatIsTheUsers(t *testing.T) {
	w := newWorld(t, false, noRules)
	w.converge(readable)
	server := renamedFramework(w, "test_machine", 0)
	resp, err := server.MoveResourceState(t.Context(), &tfprotov6.MoveResourceStateRequest{
		SourceTypeName: typeName, TargetTypeName: "test_machine", SourceState: &tfprotov6.RawState{JSON: w.Attributes}, SourcePrivate: w.Private,
	})
	require.NoError(t, err)
	require.Empty(t, resp.Diagnostics)
	w.Terraform = tftest.New(t, server, "test_machine")
	w.Store(w.Decode(resp.TargetState), resp.TargetPrivate)
	requireCarriedOver(t, w)
}

func TestAnUpgradeAdoptsNoIgnoredEdit(t *testing.T) {
	w := newWorld(t, false, noRules)
	w.converge(`{"name": "web", "title": "one"}`)
	w.api.rewrite = func(vm object) { vm["title"] = "one" }
	require.Empty(t, w.apply(`{"name": "web", "title": "two"}`))
	w.Use(renamedFramework(w, typeName, 1))
	assert.Equal(t, []string{"/title: one -> two"}, w.plan(`{"name": "web", "title": "two"}`).Diff())
}

func TestARecordThatCannotBeReadBlocksAllButADestroy(t *testing.T) {
	for want, damage := range map[string]func(string) string{
		"upgrade the provider": func(record string) string { return edit(record, `"computekit":2`, `"computekit":3`) },
		"is damaged":           func(record string) string { return edit(record, `"notes":[`, `"notes":[null,`) },
		"private state is":     func(record string) string { return record[:20] },
	} {
		onBothSDKs(t, noRules, func(t *testing.T, w *world) {
			w.converge(respelled)
			w.setRecord(damage(w.record()))
			assert.Contains(t, w.Refresh().Errors, want)
			assert.Contains(t, w.Plan(edit(respelled, "one", "two")).Errors, want)
			require.Empty(w, w.Destroy().Errors)
			assert.Nil(t, w.api.vm)
		})
	}
}

func TestTheProvidersPrivateStateIsItsOwn(t *testing.T) {
	w := newWorld(t, false, noRules)
	w.converge(respelled)
	w.converge(edit(respelled, "one", "two"))
	assert.Equal(t, []string{`"one"`, `"one"`, `"one"`, `"one"`}, w.vm.privates)
	var private map[string][]byte
	require.NoError(t, json.Unmarshal(w.Private, &private))
	assert.Len(t, private, 2)
}

// TestStoredRecordsOpen takes states that releases wrote, with the machine as it then was.
func TestStoredRecordsOpen(t *testing.T) {
	text, err := os.ReadFile("testdata/released.json")
	require.NoError(t, err)
	var cases []struct {
		Name, Rules, Config string
		IsSDK               bool
		State               tftest.Instance
		Machine             object
		Want                []string // the plan's lines
	}
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			w := newWorld(t, c.IsSDK, c.Rules)
			w.Instance, w.api.vm, w.api.creates = c.State, clone(c.Machine), 1
			w.api.show = func(vm object) { delete(vm, "password") }
			assert.Equal(t, c.Want, w.plan(c.Config).Diff())
			assert.Contains(t, w.record(), `"computekit":2`)
			assert.NotContains(t, w.record(), "hunter2")
			assert.Equal(t, c.Want, w.plan(c.Config).Diff())
			w.converge(edit(c.Config, `"cores": 2`, `"cores": 3`))
			assert.Equal(t, 1, w.api.creates)
		})
	}
}
