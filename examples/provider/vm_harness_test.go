package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

const (
	oneLineStyle   = "example_vm_merged"
	sdkStyle       = "example_vm_sdk"
	frameworkStyle = "example_vm_framework"
)

var (
	attributeStyles = []string{sdkStyle, frameworkStyle}
	allStyles       = []string{sdkStyle, frameworkStyle, oneLineStyle}
)

// story is one acceptance test of one style, with a server of its own.
type story struct {
	*testing.T
	server    *fakeforeman.Server
	style     string
	noRefresh bool
}

func eachStyle(t *testing.T, styles []string, tell func(s *story)) {
	t.Parallel()
	for _, style := range styles {
		t.Run(style, func(t *testing.T) {
			t.Parallel()
			server := fakeforeman.Start()
			t.Cleanup(server.Close)
			tell(&story{T: t, server: server, style: style})
		})
	}
}

func (s *story) run(steps ...resource.TestStep) {
	s.Helper()
	for i := range steps {
		if steps[i].ProtoV5ProviderFactories == nil {
			steps[i].ProtoV5ProviderFactories = providers
		}
	}
	resource.Test(s.T, resource.TestCase{
		Steps:                steps,
		AdditionalCLIOptions: &resource.AdditionalCLIOptions{Plan: resource.PlanOptions{NoRefresh: s.noRefresh}},
	})
}

func (s *story) address() string { return s.style + ".vm" }

// vmConfig is a configuration with one VM.
type vmConfig struct {
	name       string // "web" by default
	attributes string // an HCL object for jsonencode; "" leaves the attribute out
	inside     string // more lines for the resource block
	beside     string // more blocks
}

func (s *story) hcl(c vmConfig) string {
	if c.attributes != "" {
		c.inside += "\ncompute_attributes = jsonencode(" + c.attributes + ")"
	}
	return fmt.Sprintf("provider \"example\" {\nforeman_url = %q\n}\nresource %q \"vm\" {\nname = %q\n%s\n}\n%s\n",
		s.server.URL, s.style, cmp.Or(c.name, "web"), c.inside, c.beside)
}

// apply is one plan and apply. Terraform's plan must be empty afterwards, with a
// refresh and without, unless dirty is set.
type apply struct {
	vmConfig
	first   func() // runs before the plan
	between func() // runs after the plan, before it is applied

	action plancheck.ResourceActionType // an update by default
	plan   []string                     // the attribute's whole diff in the plan of an update
	sent   []string                     // how the update's request differs from the server's document; nil if none carries one
	fails  string                       // a pattern for the error
	dirty  bool
	then   func() // runs after the apply
}

// create makes the VM, and leaves its request unchecked.
func (s *story) create(attributes string) resource.TestStep {
	return s.step(apply{vmConfig: vmConfig{attributes: attributes}, action: plancheck.ResourceActionCreate})
}

func (s *story) step(a apply) resource.TestStep {
	a.action = cmp.Or(a.action, plancheck.ResourceActionUpdate)
	var held map[string]string
	step := resource.TestStep{
		Config:             s.hcl(a.vmConfig),
		PreConfig:          a.first,
		ExpectNonEmptyPlan: a.dirty,
		ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
			plancheck.ExpectResourceAction(s.address(), a.action),
			planFunc(func(req plancheck.CheckPlanRequest) {
				if a.action == plancheck.ResourceActionUpdate {
					assert.ElementsMatch(s, a.plan, s.plannedDiff(req), "the plan")
				}
				call(a.between)
				held = s.held()
				s.server.TakeWrites()
			}),
		}},
		Check: func(*terraform.State) error {
			call(a.then)
			s.checkWrites(a, held)
			return nil
		},
	}
	if a.fails != "" {
		step.ExpectError = regexp.MustCompile(strings.ReplaceAll(a.fails, " ", `\s+`)) // Terraform wraps lines.
	}
	return step
}

func (s *story) checkWrites(a apply, held map[string]string) {
	var methods, sent []string
	for _, write := range s.server.TakeWrites() {
		methods = append(methods, write.Method)
		if write.Method == http.MethodPut && write.Attributes != "" {
			sent = differences(held, s.leaves(write.Attributes))
			assert.NotEmpty(s, sent, "a request that changes nothing")
		}
	}
	want := map[plancheck.ResourceActionType][]string{
		plancheck.ResourceActionCreate:  {"POST"},
		plancheck.ResourceActionUpdate:  {"PUT"},
		plancheck.ResourceActionReplace: {"DELETE", "POST"},
	}
	assert.Equal(s, want[a.action], methods, "the server's requests")
	assert.ElementsMatch(s, a.sent, sent, "what the server received")
}

type planFunc func(plancheck.CheckPlanRequest)

func (f planFunc) CheckPlan(_ context.Context, req plancheck.CheckPlanRequest, _ *plancheck.CheckPlanResponse) {
	f(req)
}

const unknown = "(known after apply)"

func (s *story) plannedDiff(req plancheck.CheckPlanRequest) []string {
	for _, r := range req.Plan.ResourceChanges {
		if r.Address != s.address() {
			continue
		}
		if r.Change.AfterUnknown.(map[string]any)["compute_attributes"] == true {
			return []string{unknown}
		}
		before, _ := r.Change.Before.(map[string]any)["compute_attributes"].(string)
		after, _ := r.Change.After.(map[string]any)["compute_attributes"].(string)
		return differences(s.leaves(before), s.leaves(after))
	}
	return nil
}

// outside returns a function that changes the VM behind Terraform's back.
func (s *story) outside(change func(vm fakeforeman.Document)) func() {
	return func() { require.True(s, s.server.Edit(change), "there is no VM") }
}

func (s *story) setOutside(key string, value any) func() {
	return s.outside(func(vm fakeforeman.Document) { vm[key] = value })
}

// holds returns a function that checks one value of the VM.
func (s *story) holds(path, want string) func() {
	return func() { assert.Equal(s, want, s.held()[path], "the VM's %s", path) }
}

func (s *story) held() map[string]string {
	found := map[string]string{}
	s.server.Edit(func(vm fakeforeman.Document) { flatten(found, "", vm) })
	return found
}

func (s *story) leaves(text string) map[string]string {
	var document any
	require.NoError(s, json.Unmarshal([]byte(cmp.Or(text, "{}")), &document))
	found := map[string]string{}
	flatten(found, "", document)
	return found
}

// flatten spells 2 and "2" alike, and puts a list item that has a name under it.
func flatten(found map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			flatten(found, path+"/"+key, member)
		}
	case []any:
		for i, item := range value {
			object, _ := item.(map[string]any)
			name, _ := object["name"].(string)
			flatten(found, path+"/"+cmp.Or(name, strconv.Itoa(i)), item)
		}
	default:
		found[path] = cmp.Or(fmt.Sprint(value), `""`)
	}
}

// differences returns lines such as "+ /a 1", "- /a 1" and "~ /a 1 2".
func differences(before, after map[string]string) []string {
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(after)) {
		if old, ok := before[path]; !ok {
			lines = append(lines, "+ "+path+" "+after[path])
		} else if old != after[path] {
			lines = append(lines, "~ "+path+" "+old+" "+after[path])
		}
	}
	for path, old := range before {
		if _, ok := after[path]; !ok {
			lines = append(lines, "- "+path+" "+old)
		}
	}
	return lines
}

func call(f func()) {
	if f != nil {
		f()
	}
}
