package lifecycletest

import (
	"crypto/sha256"
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fail applies text, and fails before the server has it or after.
func (c *core) fail(text string, arrives bool) {
	c.Helper()
	stored := c.stored()
	c.api.failing, c.api.failAfter = !arrives, arrives
	require.NotEmpty(c, c.tryApply(c.plan(text)).Errors)
	c.api.failing, c.api.failAfter = false, false
	assert.Equal(c, stored, c.stored())
}

func (c *core) sent() (changes []string) {
	for _, change := range c.api.last.Changes() {
		changes = append(changes, string(change.Op)+" "+change.Path)
	}
	return changes
}

var unfinishedScenarios = map[string]func(*core){
	"what a failed update sent is removed when the user reverts": func(c *core) {
		const before = `{"nics":[{"name":"a"}]}`
		c.apply(before)
		c.fail(`{"nics":[{"name":"a"},{"name":"b"}],"note":"n","password":"hunter2"}`, true)
		c.setVM(`{"nics":[{"name":"a"},{"name":"b","mac":"m"},{"name":"theirs"}],"note":"N","password":"***"}`)
		c.refresh()
		c.refresh()
		assert.Contains(c, c.plan(before).Warnings, "an update failed, and may have changed /password")
		c.apply(before)
		assert.ElementsMatch(c, []string{"remove /nics/1", "remove /note", "remove /password"}, c.sent())
		c.vmIs(`{"nics":[{"name":"a"},{"name":"theirs"}]}`)
		c.converged(before)
	},
	"it is the user's without a refresh too, and over two failures": func(c *core) {
		c.apply(`{}`)
		c.fail(`{"a":1}`, true)
		c.fail(`{"a":1,"b":2}`, true)
		c.apply(`{"c":3}`)
		c.vmIs(`{"uuid":"u","firmware":"bios","c":3}`)
	},
	"what never arrived stays the server's": func(c *core) {
		c.apply(`{"note":"a"}`)
		c.fail(`{"note":"b","uuid":"mine","tag":1}`, false)
		c.converged(`{"note":"a"}`)
		c.apply(`{}`)
		c.vmIs(`{"uuid":"u","firmware":"bios"}`)
	},
	"a secret that may have changed is sent again, whichever the user keeps": func(c *core) {
		for _, kept := range []string{`{"password":"p"}`, `{"password":"q"}`} {
			c.inherit(null)
			c.setVM(`{"uuid":"u"}`)
			c.apply(`{"password":"p"}`)
			c.fail(`{"password":"q"}`, true)
			c.refresh()
			c.apply(kept)
			assert.Equal(c, []string{"replace /password"}, c.sent())
			c.converged(kept)
		}
	},
	"an earlier release's mark in white space still plans that update": func(c *core) {
		const text, marked = `{"password":"p"}`, `{"password":"p"}` + "\t \t\n"
		for _, refreshes := range []bool{false, true} {
			c.setVM(`{"uuid":"u"}`)
			c.inherit(marked)
			c.setRecord(fmt.Sprintf(`{"computekit":1,"owned":"%x","remote":{"uuid":"u"},"applied":%s,"echo":{},`+
				`"sent":{"password":"(sensitive value)"},"unsure":{"/password":""}}`, sha256.Sum256([]byte(marked)), text))
			if refreshes {
				c.refresh()
				assert.Equal(c, c.hasComputed(), c.stored() == text, "only an attribute that has no other way keeps the mark")
			}
			c.apply(text)
			assert.Equal(c, []string{"replace /password"}, c.sent())
			c.converged(text)
		}
	},
	"the record of a failed update holds no new secret": func(c *core) {
		c.apply(null)
		c.fail(`{"password":"hunter2"}`, false)
		assert.NotContains(c, c.record(), "hunter2")
		c.refresh()
		assert.NotContains(c, c.record()+c.stored(), "hunter2")
		c.apply(null)
		c.converged(null)
	},
	"a failed update keeps the other attributes as they were": func(c *core) {
		c.apply(`{}`)
		c.name = "renamed"
		c.fail(`{"a":1}`, true)
		assert.Equal(c, "web", c.Get("/name"))
		assert.Equal(c, "1", c.Get("/id"))
	},
	"inherited state owns only what a failed update sent": func(c *core) {
		c.setVM(wholeVM)
		c.inherit(wholeVM)
		c.fail(`{"tag":"t"}`, true)
		c.refresh()
		assert.JSONEq(c, `{"tag":"t"}`, c.stored())
	},
}
