// Package cputest holds both adapters' cpu blocks and node data sources to one
// behaviour. It drives a provider's real server over the plugin protocol, as
// Terraform would.
package cputest

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/tftest"
)

// TypeName is the resource under test. It has a computed id, an optional title
// and a block named cpu.
const TypeName = "test_vm"

// Core is Terraform with that resource. Its methods take the cpu block as JSON, in
// which "?" is unknown; "" leaves the block out.
type Core struct {
	*tftest.Terraform
	Title string
	Doc   string // the JSON attribute doc, if the resource has one
}

// NewCore starts with no state.
func NewCore(t testing.TB, server tfprotov5.ProviderServer) *Core {
	return &Core{Terraform: tftest.New5(t, server, TypeName), Title: "vm"}
}

func (c *Core) isFramework() bool {
	return c.Schema().Block.BlockTypes[0].Nesting != tfprotov6.SchemaNestedBlockNestingModeList
}

func (c *Core) config(block string) string {
	if !c.isFramework() && block != `"?"` {
		block = "[" + block + "]"
	}
	var doc string
	if c.Doc != "" {
		doc = fmt.Sprintf(`,"doc":%q`, c.Doc)
	}
	return fmt.Sprintf(`{"title":%q,"cpu":%s%s}`, c.Title, cmp.Or(block, "null"), doc)
}

// Plan validates and plans, without a refresh.
func (c *Core) Plan(block string) tftest.Plan { return c.Terraform.Plan(c.config(block)) }

// TryApply requires that the plan creates or updates.
func (c *Core) TryApply(p tftest.Plan) tftest.Outcome {
	c.Helper()
	require.Contains(c, []string{"create", "update"}, p.Action, p.Errors)
	return c.Terraform.Apply(p)
}

// Apply requires that there is one change to make, and none after it.
func (c *Core) Apply(block string) tftest.Plan {
	c.Helper()
	p := c.Plan(block)
	require.Zero(c, c.TryApply(p))
	require.Equal(c, "none", c.Plan(block).Action, "without a refresh")
	c.Settled(block)
	return p
}

// Settled refreshes, and requires an empty plan.
func (c *Core) Settled(block string) {
	c.Helper()
	require.Zero(c, c.Refresh())
	p := c.Plan(block)
	require.Equal(c, "none", p.Action, "%s%q", p.Errors, p.Diff())
}

// Import imports the resource and reads it.
func (c *Core) Import() { require.Zero(c, c.Terraform.Import("1")) }

// Inherit sets the state as another version of the provider left it.
func (c *Core) Inherit(block string) {
	c.Store(c.Parse(c.config(block)), nil)
	c.Set("id", "1")
}

func (c *Core) setRecord(text string) { c.SetRecord("cpu_all", text) }

func (c *Core) record() string { return c.Record("cpu_all") }

// fields returns the block's scalars by paths such as "model" and "pins/0", in either adapter's nesting.
func (c *Core) fields(resource cty.Value) map[string]string {
	prefix, found := "/cpu/0/", map[string]string{}
	if c.isFramework() {
		prefix = "/cpu/"
	}
	for path, value := range tftest.Scalars(resource) {
		if field, isInBlock := strings.CutPrefix(path, prefix); isInBlock {
			found[field] = value
		}
	}
	return found
}

// Stored returns the state's value of a field of the block.
func (c *Core) Stored(field string) string { return c.fields(c.State())[field] }
