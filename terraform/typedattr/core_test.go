package typedattr_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/terraform/typedattr"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard) // SDKv2's debugging
	m.Run()
}

// world is a machine, a provider and Terraform.
type world struct {
	*tftest.Terraform
	api   *api
	isSDK bool
	// vm and resource are the provider's resource on each SDK. A test may change them, and then calls wrap.
	vm       *frameworkVM
	resource *sdkVM
	warnings string // since the last plan began
}

const (
	alone   = "" // no wrapper
	noRules = `[]`
	rules   = `[
		{"path": "", "shared": true},
		{"path": "/name", "fold_case": true},
		{"path": "/memory", "quantity": "libvirt", "unit_from": "unit", "effect": "power_cycle"},
		{"path": "/machine", "aliases": {"q35": "pc-q35-8"}},
		{"path": "/image", "effect": "replace"},
		{"path": "/cpu", "indexed": true},
		{"path": "/disk", "keyed_by": ["dev"]},
		{"path": "/disk/*/cache", "default": "default"},
		{"path": "/nic", "keyed_by": ["net"]},
		{"path": "/nic/*/mac", "fold_case": true}
	]`
	keys = `[{"path": "/disk", "keyed_by": ["dev"]}, {"path": "/nic", "keyed_by": ["net"]}, {"path": "/card", "keyed_by": ["net"]}]`
)

func newWorld(t testing.TB, isSDK bool, rules string) *world {
	w := &world{api: &api{}, isSDK: isSDK}
	w.vm, w.resource = &frameworkVM{api: w.api, name: typeName, schema: frameworkSchema()}, newSDKVM(w.api)
	w.Terraform = tftest.New(t, w.serve(t, resourcesOf(t, rules)), typeName)
	return w
}

func resourcesOf(t testing.TB, rules string) typedattr.Resources {
	if rules == alone {
		return nil
	}
	parsed, err := computeattr.ParseRules([]byte(rules))
	require.NoError(t, err)
	return typedattr.Resources{typeName: parsed}
}

func (w *world) serve(t testing.TB, resources typedattr.Resources) tfprotov6.ProviderServer {
	if w.isSDK {
		return w.resource.serve(t, resources)
	}
	return w.vm.serve(resources)
}

// wrap serves the provider anew, and keeps the state.
func (w *world) wrap(rules string) { w.Use(w.serve(w.TB, resourcesOf(w, rules))) }

func onBothSDKs(t *testing.T, rules string, scenario func(*testing.T, *world)) {
	for _, name := range []string{"sdkv2", "framework"} {
		t.Run(name, func(t *testing.T) { scenario(t, newWorld(t, name == "sdkv2", rules)) })
	}
}

// everywhere runs a scenario on both SDKs, with no rules and with rules.
func everywhere(t *testing.T, scenario func(*testing.T, *world)) {
	t.Run("no rules", func(t *testing.T) { onBothSDKs(t, noRules, scenario) })
	t.Run("rules", func(t *testing.T) { onBothSDKs(t, rules, scenario) })
}

// plan refreshes and plans.
func (w *world) plan(config string) tftest.Plan {
	refreshed := w.Refresh()
	if w.warnings = refreshed.Warnings; refreshed.Errors != "" {
		return tftest.Plan{Outcome: refreshed}
	}
	p := w.Plan(config)
	w.warnings += p.Warnings
	return p
}

// apply returns the errors that Terraform would print.
func (w *world) apply(config string) string {
	outcome := w.Apply(w.plan(config))
	w.warnings += outcome.Warnings
	return outcome.Errors
}

// converge applies a configuration, and checks that it then plans empty, with and without a refresh.
func (w *world) converge(config string) {
	w.Helper()
	require.Empty(w, w.apply(config))
	warnings, p := w.warnings, w.Plan(config)
	require.Equal(w, "none", p.Action, "before a refresh: %s %q\n%s", p.Errors, p.Diff(), warnings)
	w.requireClean(config)
	w.warnings = warnings
}

func (w *world) requireClean(config string) {
	w.Helper()
	p := w.plan(config)
	require.Equal(w, "none", p.Action, "%s %q", p.Errors, p.Diff())
}

const recordKey = "computekit_typedattr"

func (w *world) record() string {
	var private struct {
		Record []byte `json:"computekit_typedattr"`
	}
	if w.Private != nil {
		require.NoError(w, json.Unmarshal(w.Private, &private))
	}
	return string(private.Record)
}

func (w *world) setRecord(text string) {
	var private object
	require.NoError(w, json.Unmarshal(w.Private, &private))
	private[recordKey] = []byte(text)
	w.Private = marshal(private)
}

// edit returns the configuration with each old text replaced by the new one after it.
func edit(config string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(config, pair[0]) {
			panic(fmt.Sprintf("no %s in %s", pair[0], config))
		}
		config = strings.Replace(config, pair[0], pair[1], 1)
	}
	return config
}

func marshal(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}
