// Package lifecycletest holds both adapters to one behaviour. It drives a
// provider's real server over the plugin protocol, as Terraform would.
package lifecycletest

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/tftest"
)

// The resource under test has the string attributes id (computed), name and Name.
const (
	TypeName = "test_vm"
	Name     = "doc"
)

// Stand-ins for a configured text.
const (
	null    = "(null)"
	unknown = "?"
)

// core is Terraform with that resource. Its methods take the text of the attribute.
type core struct {
	*tftest.Terraform
	api  *API
	name string            // the configuration's other attribute
	more map[string]string // any further ones
}

func (c *core) config(text string) string {
	attributes := map[string]string{"name": c.name}
	maps.Copy(attributes, c.more)
	if text != null {
		attributes[Name] = text
	}
	config, err := json.Marshal(attributes)
	require.NoError(c, err)
	return string(config)
}

func (c *core) stored() string { return c.Get("/" + Name) }

func (c *core) plan(text string) tftest.Plan { return c.Plan(c.config(text)) }

// tryApply also holds SDKv2 to its plan, which Terraform does not.
func (c *core) tryApply(p tftest.Plan) tftest.Outcome {
	c.Helper()
	require.Contains(c, []string{"create", "update"}, p.Action, p.Errors)
	result := c.Apply(p)
	for path, promised := range tftest.Scalars(p.Planned) {
		if result.Errors == "" && promised != tftest.Unknown {
			require.Equal(c, promised, c.Get(path), "%s differs from the plan", path)
		}
	}
	return result
}

func (c *core) apply(text string) {
	c.Helper()
	require.Empty(c, c.tryApply(c.plan(text)).Errors)
}

func (c *core) refresh() {
	c.Helper()
	require.Zero(c, c.Refresh())
}

// converged requires an empty plan, without a refresh and with one.
func (c *core) converged(text string) {
	c.Helper()
	require.Equal(c, "none", c.plan(text).Action, "without a refresh, from %s", c.Attributes)
	c.refresh()
	require.Equal(c, "none", c.plan(text).Action, "from %s", c.Attributes)
}

// unexplained is converged for a configuration of which each refresh says that the
// server holds these paths otherwise.
func (c *core) unexplained(text, paths string) {
	c.Helper()
	require.Equal(c, "none", c.plan(text).Action, "without a refresh")
	for range 2 {
		require.Regexp(c, "^doc: the server holds "+paths+" otherwise than configured: .*server_decides.*\n$", c.Refresh().Warnings)
		require.Equal(c, "none", c.plan(text).Action, "from %s", c.Attributes)
	}
}

// inherit sets the state as another design left it.
func (c *core) inherit(text string) {
	c.Store(c.Parse(c.config(text)), nil)
	c.Set("id", "1")
}

func (c *core) record() string { return c.Record(Name + "_all") }

func (c *core) setRecord(text string) { c.SetRecord(Name+"_all", text) }

func (c *core) editRecord(old, with string) {
	require.Contains(c, c.record(), old)
	c.setRecord(strings.Replace(c.record(), old, with, 1))
}
