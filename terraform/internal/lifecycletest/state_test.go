package lifecycletest

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	wholeVM = `{"uuid":"u","firmware":"efi","cpus":2,"note":"theirs"}`
	resized = `{"uuid":"u","firmware":"efi","cpus":4,"note":"theirs"}`
)

// resize makes a first change to wholeVM, then shows that the key is owned.
func (c *core) resize() {
	c.Helper()
	const text = `{"cpus":4,"firmware":"efi"}`
	c.apply(text)
	c.vmIs(resized)
	c.converged(text)
	c.apply(`{"firmware":"efi"}`)
	c.vmIs(`{"uuid":"u","firmware":"efi","note":"theirs"}`)
}

var stateScenarios = map[string]func(*core){
	// The text is that of docs/stored-formats.md. It must stay readable for ever.
	"version 1 is written and read": func(c *core) {
		const record = `{"computekit":1,"owned":"ac95521ee05fdcceee4b43837f687a705866eda3ef3f12bfbf76006d3d909b16","remote":{"uuid":"u","cpus":2}}`
		c.setVM(`{"uuid":"u","cpus":2}`)
		c.inherit(`{"cpus":2}`)
		c.setRecord(record)
		c.converged(`{"cpus":2}`)
		c.apply(null)
		c.vmIs(`{"uuid":"u"}`)
		c.apply(`{"cpus":2}`)
		assert.Equal(c, strings.TrimSuffix(record, "}")+`,"applied":{"cpus":2},"echo":{"cpus":2}}`, c.record())
	},
	"version 1 is read without a remote document, with escapes and with unknown members": func(c *core) {
		for _, rest := range []string{``, `,"later":[]`, `,"remote":{"uuid":"e\u0301","cpus":2}`} {
			c.setVM(`{"uuid":"u","cpus":2}`)
			c.inherit(`{"cpus":2}`)
			c.setRecord(`{"computekit":1,"owned":"ac95521ee05fdcceee4b43837f687a705866eda3ef3f12bfbf76006d3d909b16"` + rest + `}`)
			c.apply(null)
			c.vmIs(`{"uuid":"u"}`)
		}
	},
	"version 1 is read for a null attribute": func(c *core) {
		c.inherit(null)
		c.setRecord(`{"computekit":1,"owned":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","remote":{"firmware":"efi"},"applied":{},"echo":{}}`)
		assert.Equal(c, "update", c.plan(`{"firmware":"efi"}`).Action)
		assert.Equal(c, "replace", c.plan(`{"firmware":"bios"}`).Action)
	},
	"an import that an earlier release refreshed replaces nothing": func(c *core) {
		for _, refreshes := range []bool{false, true} {
			c.setVM(wholeVM)
			c.inherit(null)
			c.setRecord(`{"computekit":1,"owned":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","remote":` + wholeVM + `}`)
			if refreshes {
				c.refresh()
			}
			assert.Contains(c, c.plan(`{"firmware":"bios","cpus":4}`).Warnings, "/firmware differs from the machine")
			c.apply(`{"firmware":"bios","cpus":4}`)
			c.vmIs(resized)
		}
	},
	"a machine that was made with no attribute and no read is no import": func(c *core) {
		c.api.blind = true
		c.apply(null)
		c.api.blind = false
		c.refresh()
		assert.Equal(c, "replace", c.plan(`{"firmware":"efi"}`).Action)
	},
	"state that newer rules refuse can be refreshed and mended": func(c *core) {
		for _, text := range []string{`{"nics":[{"mac":"m"}],"note":"a"}`, `{"nics":[{"name":"a"},{"name":"a"}],"note":"a"}`} {
			c.setVM(`{"memory":"1Gi","nics":[{"name":"a","mac":"m"}],"note":"a"}`)
			c.inherit(text)
			c.setRecord(fmt.Sprintf(`{"computekit":1,"owned":"%x"}`, sha256.Sum256([]byte(text))))
			refreshed := c.Refresh()
			require.Empty(c, refreshed.Errors, text)
			assert.Contains(c, refreshed.Warnings, "cannot be compared with the server's document: /nics/")
			assert.Equal(c, text, c.stored())
			const mended = `{"memory":"2Gi","nics":[{"name":"a"}]}`
			c.apply(mended)
			c.vmIs(`{"memory":"2Gi","nics":[{"name":"a","mac":"m"}]}`)
			c.converged(mended)
		}
	},
	"a document that the rules refuse hides drift only while it lasts": func(c *core) {
		const text = `{"nics":[{"name":"a"}],"note":"a"}`
		c.apply(text)
		c.setVM(`{"nics":[{"name":"a"},{"name":"a"}],"note":"b"}`)
		assert.Contains(c, c.Refresh().Warnings, "drift goes unseen")
		assert.Contains(c, c.plan(`{"nics":[{"name":"a"}]}`).Errors, "doc: /nics")
		c.setVM(`{"nics":[{"name":"a"}],"note":"b"}`)
		c.refresh()
		c.apply(text)
		c.vmIs(text)
	},
	"import": func(c *core) {
		c.setVM(wholeVM)
		require.Zero(c, c.Import("1"))
		assert.Empty(c, c.stored())
		c.resize()
	},
	"an import keeps a difference that would replace, and says so in each plan": func(c *core) {
		const text, kept = `{"firmware":"bios","cpus":4}`, "doc: /firmware differs from the machine, and is left as it is: .* -replace"
		c.setVM(wholeVM)
		require.Zero(c, c.Import("1"))
		assert.Regexp(c, kept, c.plan(text).Warnings)
		c.apply(text)
		c.vmIs(resized)
		for _, next := range []string{text, `{"firmware":"bios","cpus":8}`, `{"firmware":"bios","cpus":4}`} {
			assert.Regexp(c, "^"+kept+".*\n$", c.Refresh().Warnings)
			if next != text || c.stored() != text {
				c.apply(next)
			}
			assert.Equal(c, "none", c.plan(next).Action)
		}
		c.vmIs(resized)
		assert.Equal(c, "replace", c.plan(`{"firmware":"uboot","cpus":4}`).Action, "that is an edit")

		// Once the two agree, the rules alone say what drift does.
		c.apply(`{"firmware":"efi","cpus":4}`)
		c.outside("/firmware", `"bios"`)
		c.refresh()
		assert.Equal(c, "replace", c.plan(`{"firmware":"efi","cpus":4}`).Action)
	},
	"an import is still one after a rename, a failed update and an empty read": func(c *core) {
		const text = `{"firmware":"bios","cpus":4}`
		c.setVM(wholeVM)
		require.Zero(c, c.Import("1"))
		c.name = "renamed"
		c.apply(null)
		c.fail(text, true)
		c.refresh()
		c.applyUnread(text)
		assert.Contains(c, c.Refresh().Warnings, "/firmware differs from the machine")
		assert.Equal(c, "none", c.plan(text).Action)
		c.vmIs(resized)
	},
	"the first apply after an import sends what the server lacks or hides": func(c *core) {
		c.setVM(`{"uuid":"u","password":"***"}`)
		require.Zero(c, c.Import("1"))
		c.apply(`{"password":"p","note":"a"}`)
		assert.ElementsMatch(c, []string{"add /password", "add /note"}, c.sent())
	},
	"import during an empty read": func(c *core) {
		c.setVM(wholeVM)
		c.api.blind = true
		assert.Contains(c, c.Import("1").Warnings, "empty document")
		c.api.blind = false
		c.resize()
	},
	"merged state, refreshed": func(c *core) {
		c.setVM(wholeVM)
		c.inherit(wholeVM + "\n")
		c.refresh()
		assert.Empty(c, c.stored())
		c.converged(null)
		c.resize()
	},
	"merged state, not refreshed": func(c *core) {
		c.setVM(wholeVM)
		c.inherit(wholeVM)
		assert.Contains(c, c.plan(`{"cpus":4}`).Warnings, "nothing will be removed")
		c.resize()
	},
	"merged state, and no attribute in the configuration": func(c *core) {
		c.setVM(wholeVM)
		c.inherit(wholeVM)
		c.apply(null)
		c.vmIs(wholeVM)
		c.converged(null)
	},
	"merged state outlives an empty read, a failure and ignore_changes": func(c *core) {
		c.setVM(wholeVM)
		c.inherit(wholeVM)
		c.api.blind = true
		require.Empty(c, c.Refresh().Errors)
		c.api.blind, c.api.failing = false, true
		require.NotEmpty(c, c.tryApply(c.plan(`{"cpus":4}`)).Errors)
		c.api.failing, c.name = false, "renamed"
		c.apply(wholeVM) // Under ignore_changes the prior value is the configuration.
		c.resize()
	},
	"merged state never plans a replacement, and tells of one that is left out": func(c *core) {
		c.setVM(wholeVM)
		c.inherit(wholeVM)
		assert.Contains(c, c.warns(`{"firmware":"bios","cpus":4}`), "/firmware differs from the machine")
		c.vmIs(resized)
	},
	"state that is not JSON": func(c *core) {
		c.setVM(wholeVM)
		c.inherit("cpus=2")
		c.resize()
	},
	"a companion that had another use": func(c *core) {
		c.setVM(wholeVM)
		c.inherit(wholeVM)
		c.setRecord(`["tags"]`)
		c.resize()
	},
	"a record holds only for its own text": func(c *core) {
		c.apply(`{"cpus":2}`)
		// An older provider refreshed the attribute, and left the record alone.
		c.setVM(wholeVM)
		c.Set(Name, wholeVM)
		c.resize()
	},
	"text that Terraform would normalise stays the user's": func(c *core) {
		c.apply(`{"note":"a"}`)
		c.setVM("{\"uuid\":\"u\",\"note\":\"e\u0301 \\n\u0303 😀\"}")
		c.refresh()
		assert.JSONEq(c, `{"note":"e\u0301 \n\u0303 😀"}`, c.stored())
		c.apply(null)
		c.vmIs(`{"uuid":"u"}`)
	},
	"a later or damaged format is an error": func(c *core) {
		c.apply(`{"cpus":2}`)
		good := c.record()
		for _, damage := range []struct{ old, with, want string }{
			{`"computekit":1`, `"computekit":2`, "format version 2, and this provider reads up to version 1; upgrade the provider"},
			{`"computekit":1`, `"computekit":"1"`, "damaged"},
			{`"remote":`, `"remote":[],"was":`, "damaged"},
		} {
			c.setRecord(good)
			update := c.plan(`{}`)
			c.editRecord(damage.old, damage.with)
			assert.Contains(c, c.Refresh().Errors, damage.want)
			assert.Contains(c, c.plan(`{"cpus":2}`).Errors, damage.want)
			update.Prior, update.Private = c.State(), c.Private
			assert.Contains(c, c.tryApply(update).Errors, damage.want)
		}
	},
	"an empty read keeps the state": func(c *core) {
		c.apply(`{"firmware":"efi"}`)
		stored := c.Instance
		c.api.blind = true
		assert.Contains(c, c.Refresh().Warnings, "doc: the server returned an empty document")
		assert.Equal(c, stored, c.Instance)
	},
	"an empty read after create still records the owner": func(c *core) {
		c.api.blind = true
		created := c.tryApply(c.plan(`{"note":"a"}`))
		require.Empty(c, created.Errors)
		assert.Contains(c, created.Warnings, "empty document")
		c.api.blind = false
		c.apply(`{"firmware":"bios"}`)
		c.vmIs(`{"uuid":"u","firmware":"bios"}`)
	},
}
