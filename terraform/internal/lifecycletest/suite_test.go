package lifecycletest

import (
	"errors"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// API is a server with one VM. It adds two defaults on create.
type API struct {
	vm              computeattr.Blob
	blind           bool // reads are empty
	failing, noRead bool // updates fail; reads fail
	failAfter       bool // an update is carried out, and then fails
	last            computeattr.Plan

	rules     computeattr.Rules // of this VM's kind
	lookupErr error             // what looking them up at plan time gives
	lookups   int

	rewrite func(old, vm computeattr.Blob) computeattr.Blob // what the server makes of each request
	show    func(vm computeattr.Blob) computeattr.Blob      // what a read makes of the VM
}

// Create makes the VM.
func (a *API) Create(initial computeattr.Blob) (err error) {
	a.vm, err = computeattr.Overlay(computeattr.MustParse(`{"uuid":"u","firmware":"bios"}`), initial)
	if a.rewrite != nil {
		a.vm = a.rewrite(computeattr.Blob{}, a.vm)
	}
	return err
}

func (a *API) lookUp() (computeattr.Rules, error) {
	a.lookups++
	return a.rules, a.lookupErr
}

// Read returns the VM.
func (a *API) Read() (computeattr.Blob, error) {
	switch {
	case a.noRead:
		return computeattr.Blob{}, errors.New("read refused")
	case a.blind:
		return computeattr.Blob{}, nil
	}
	if a.show != nil {
		return a.show(a.vm), nil
	}
	return a.vm, nil
}

// Update makes the VM the plan's merged document, even if the plan is empty.
func (a *API) Update(plan computeattr.Plan) error {
	if a.failing {
		return errors.New("update refused")
	}
	old := a.vm
	if a.vm, a.last = plan.Merged(), plan; a.rewrite != nil {
		a.vm = a.rewrite(old, a.vm)
	}
	if a.failAfter {
		return errors.New("the second call failed")
	}
	return nil
}

func TestMain(m *testing.M) {
	secrets.Rounds = 1
	m.Run()
}

// settings are the fields of an adapter's Attribute that the scenarios vary.
type settings struct {
	Rules                                       computeattr.Rules
	PerResource, Visible, AllowEmpty, WriteOnly bool
	Parse                                       func([]byte) (computeattr.Blob, error)
	Rewrite                                     func([]byte, computeattr.Blob) ([]byte, error)
}

// Serve returns a provider whose resource TypeName adopts attribute and calls api.
type Serve func(attribute settings, api *API) tfprotov5.ProviderServer

// Run runs every scenario.
func Run(t *testing.T, serve Serve) {
	rules := computeattr.MustRules(
		computeattr.Rule{Path: "/cpus", Loose: true, Effect: computeattr.PowerCycle},
		computeattr.Rule{Path: "/firmware", Effect: computeattr.Replace},
		computeattr.Rule{Path: "/memory", Quantity: quantity.Kubernetes},
		computeattr.Rule{Path: "/nics", KeyedBy: []string{"name"}},
		computeattr.Rule{Path: "/password", WriteOnly: true, Sensitive: true},
	)
	start := func(t *testing.T, attribute settings) *core {
		c := &core{api: &API{rules: attribute.Rules}, name: "web"}
		if attribute.PerResource {
			attribute.Rules = computeattr.Rules{}
		}
		c.Terraform = tftest.New5(t, serve(attribute, c.api), TypeName)
		return c
	}
	for _, scenarios := range []map[string]func(*core){changeScenarios, stateScenarios, unfinishedScenarios} {
		for name, scenario := range scenarios {
			t.Run(name, func(t *testing.T) { scenario(start(t, settings{Rules: rules, Visible: true})) })
		}
	}
	for name, scenario := range choiceScenarios {
		t.Run(name, func(t *testing.T) { scenario(start(t, settings{Rules: rules, PerResource: true})) })
	}
	for name, scenario := range echoScenarios {
		t.Run(name, func(t *testing.T) {
			c := start(t, settings{Rules: echoRules, Visible: true})
			c.api.rewrite = c.rewrite
			scenario(c)
		})
	}
	for name, scenario := range secretScenarios {
		t.Run(name, func(t *testing.T) {
			scenario(start(t, settings{Rules: secretRules, Visible: true, WriteOnly: true}))
		})
	}
	for name, scenario := range unfinishedScenarios {
		t.Run("with a write-only argument, "+name, func(t *testing.T) {
			scenario(start(t, settings{Rules: rules, PerResource: true, Visible: true, WriteOnly: true}))
		})
	}
	t.Run("chosen rules take secrets", func(t *testing.T) {
		secretsAndEffects(start(t, settings{Rules: secretRules, PerResource: true, WriteOnly: true}))
	})
	t.Run("a forbidden change is refused", func(t *testing.T) {
		forbiddenChanges(start(t, settings{Rules: rules.Forbid(computeattr.PowerCycle, computeattr.Replace)}))
	})
	t.Run("an unknown effect cannot be forbidden", func(t *testing.T) {
		require.Contains(t, start(t, settings{Rules: rules.Forbid("reboot")}).plan(`{"cpus":2}`).Errors, "reboot")
	})
	t.Run("a rule may switch the echo off", func(t *testing.T) {
		c := start(t, settings{Rules: computeattr.MustRules(computeattr.Rule{Path: "/mode", Off: []string{"echo"}})})
		c.api.rewrite = c.rewrite
		c.apply(`{"other":"770"}`)
		c.converged(`{"other":"770"}`)
		c.apply(`{"mode":"770"}`)
		c.isDirty(`{"mode":"770"}`)
	})
	t.Run("secrets hide the attribute", func(t *testing.T) {
		require.False(t, start(t, settings{}).isHidden())
		require.False(t, start(t, settings{Rules: rules, Visible: true}).isHidden())
		hiddenAttribute(start(t, settings{Rules: rules}))
	})
	t.Run("the text may have another syntax", func(t *testing.T) {
		anotherSyntax(start(t, settings{Parse: parseQuery, Rewrite: rewriteQuery}))
	})
	t.Run("an empty document may be allowed", func(t *testing.T) {
		emptyDocument(start(t, settings{AllowEmpty: true}))
	})
}

func (c *core) isHidden() bool {
	for _, a := range c.Schema().Block.Attributes {
		if a.Name == Name {
			return a.Sensitive
		}
	}
	return false
}

// hasComputed reports whether the adapter has added a computed attribute.
func (c *core) hasComputed() bool {
	return slices.ContainsFunc(c.Schema().Block.Attributes, func(a *tfprotov6.SchemaAttribute) bool { return a.Computed && a.Name != "id" })
}

func (c *core) setVM(text string) { c.api.vm = computeattr.MustParse(text) }

func (c *core) vmIs(text string) {
	c.Helper()
	require.JSONEq(c, text, c.api.vm.String())
}
