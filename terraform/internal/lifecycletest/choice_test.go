package lifecycletest

import (
	"errors"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/computeattr"
)

// In these the rules are looked up for each resource.
var choiceScenarios = map[string]func(*core){
	"chosen rules hide the attribute": hiddenAttribute,
	"chosen rules run histories":      history,
	"chosen rules judge an import":    stateScenarios["import"],
	"chosen rules judge a replacement": func(c *core) {
		assert.Contains(c, c.plan(`{"nics":[{}]}`).Errors, "doc: /nics/0")
		c.apply(`{"cpus":2}`)
		assert.Equal(c, "replace", c.plan(`{"firmware":"efi"}`).Action)
		c.api.rules = computeattr.Rules{}
		assert.Equal(c, "update", c.plan(`{"firmware":"efi"}`).Action)
	},
	"rules are looked up only for a change": func(c *core) {
		c.apply(`{"cpus":2}`)
		c.api.lookups = 0
		c.converged(`{ "cpus": 2 }`)
		assert.Equal(c, "update", c.plan(unknown).Action)
		assert.Zero(c, c.api.lookups)
	},
	"a failed lookup fails the plan": func(c *core) {
		c.apply(`{"cpus":2}`)
		c.api.lookupErr = errors.New("no route")
		assert.Contains(c, c.plan(`{"cpus":4}`).Errors, "doc: choosing the rules: no route")
	},
	"an unknown id is judged during the apply": func(c *core) {
		c.name, c.api.lookupErr = unknown, errors.New("the id is unknown")
		p := c.plan(`{"cpus":2}`)
		assert.Equal(c, "create", p.Action)
		assert.Zero(c, p.Outcome)

		c.name, c.api.lookupErr = "web", nil
		c.apply(`{"cpus":2}`)
		c.name, c.api.lookupErr = unknown, errors.New("the id is unknown")
		p = c.plan(`{"firmware":"efi"}`)
		assert.Equal(c, "update", p.Action)
		assert.Contains(c, p.Warnings, "doc: the change is checked during the apply")
	},
	"a machine that moves to another kind keeps what is not the user's": func(c *core) {
		c.apply(`{"cpus":2,"memory":"1Gi"}`)
		c.api.rules = computeattr.MustRules(computeattr.Rule{Path: "/flavor", Effect: computeattr.Replace})
		c.setVM(`{"flavor":"small","cpus":2,"zone":"a"}`)
		c.refresh()
		c.apply(`{"flavor":"small"}`)
		c.vmIs(`{"flavor":"small","zone":"a"}`)
	},
}
