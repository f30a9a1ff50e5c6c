package lifecycletest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
)

var changeScenarios = map[string]func(*core){
	"invalid JSON is an error on the attribute": func(c *core) {
		for _, text := range []string{`{"password": "hunter2",}`, `["hunter2"]`} {
			diags := c.Validate(c.config(text))
			require.Len(c, diags, 1)
			assert.Equal(c, tftypes.NewAttributePath().WithAttributeName(Name), diags[0].Attribute)
			assert.Contains(c, diags[0].Detail, "line 1, column")
			assert.NotContains(c, diags[0].Detail, "hunter2")
		}
		for _, text := range []string{null, unknown, "", "\ufeff{\r\n}"} {
			assert.Empty(c, c.Validate(c.config(text)))
		}
	},
	"what the rules refuse fails the plan": func(c *core) {
		assert.Contains(c, c.plan(`{"nics":[{}]}`).Errors, "doc: /nics/0")
		c.apply(`{}`)
		assert.Contains(c, c.plan(`{"memory":"lots"}`).Errors, "doc: /memory")
	},
	"the user's text is kept": func(c *core) {
		const text = "{\n  \"cpus\": 2, \"memory\": \"1Gi\"\n}\n"
		c.apply(text)
		c.setVM(`{"memory":"1024Mi","cpus":"2","uuid":"u"}`)
		c.converged(text)
		c.converged(`{"memory":"1Gi","cpus":2.0,"note":null}`)
		assert.Equal(c, text, c.stored())
	},
	"each way to set nothing removes the user's keys and converges": func(c *core) {
		for _, nothing := range []string{null, "", " ", "null", "{}", `{"note":null}`} {
			c.apply(`{"note":"a"}`)
			c.apply(nothing)
			c.vmIs(`{"uuid":"u","firmware":"bios"}`)
			c.converged(nothing)
		}
		c.apply(null)
		c.apply(`{}`)
		c.converged(`{}`)
	},
	"a key is owned even if the server has that value already": func(c *core) {
		c.apply(null)
		c.apply(`{"uuid":"u"}`)
		assert.True(c, c.api.last.IsEmpty())
		c.apply(null)
		c.vmIs(`{"firmware":"bios"}`)
	},
	"a replace path is judged against the remote document": func(c *core) {
		c.apply(`{"cpus":2}`)
		assert.Equal(c, "update", c.plan(`{"cpus":2,"firmware":"bios"}`).Action)
		replaced := c.plan(`{"cpus":4,"firmware":"efi"}`)
		assert.Equal(c, "replace", replaced.Action)
		assert.Regexp(c, `^doc: the change to /firmware needs a new machine: .*\n$`, replaced.Warnings)

		c.apply(`{"firmware":"bios"}`)
		assert.Equal(c, "replace", c.plan(null).Action)
	},
	"an update never carries a change that needs a new machine": func(c *core) {
		c.apply(`{"cpus":2,"firmware":"efi"}`)
		update := c.plan(`{"cpus":4,"firmware":"efi"}`)
		c.setVM(`{"cpus":2,"firmware":"bios"}`)
		assert.Contains(c, c.tryApply(update).Errors, "changing /firmware needs a new machine")
		c.vmIs(`{"cpus":2,"firmware":"bios"}`)
		c.refresh()
		assert.Equal(c, "replace", c.plan(`{"cpus":4,"firmware":"efi"}`).Action)
	},
	"an unknown value is an update": func(c *core) {
		for _, prior := range []string{null, `{"firmware":"bios"}`} {
			c.apply(prior)
			p := c.plan(unknown)
			assert.Equal(c, "update", p.Action)
			assert.Equal(c, tftest.Unknown, tftest.Scalars(p.Planned)["/"+Name])
		}
	},
	"a power cycle warns only when its field changes": func(c *core) {
		assert.Empty(c, c.plan(`{"cpus":2}`).Warnings)
		c.apply(`{"cpus":2}`)
		assert.Empty(c, c.plan(`{"cpus":"2","note":"a"}`).Warnings)
		warnings := c.plan(`{"cpus":4321,"note":"a"}`).Warnings
		assert.Regexp(c, `^doc: the change to /cpus takes effect after a power cycle: .*\n$`, warnings)
		assert.NotContains(c, warnings, "4321")
	},
	"an update of another attribute leaves drift alone, and keeps secrets": func(c *core) {
		const text = `{"cpus":2,"password":"p"}`
		c.apply(text)
		c.setVM(`{"cpus":8,"password":"***"}`)
		c.name = "renamed"
		c.apply(text)
		assert.True(c, c.api.last.IsEmpty())
		c.vmIs(`{"cpus":8,"password":"p"}`)
		c.refresh()
		assert.JSONEq(c, `{"cpus":8,"password":"p"}`, c.stored())
	},
	"a failed update is planned again": func(c *core) {
		c.apply(`{"note":"a","password":"p"}`)
		for _, fault := range []*bool{&c.api.noRead, &c.api.blind, &c.api.failing} {
			*fault = true
			require.NotEmpty(c, c.tryApply(c.plan(`{"password":"q"}`)).Errors)
			*fault = false
			c.refresh()
		}
		c.apply(`{"password":"q"}`)
		c.vmIs(`{"uuid":"u","firmware":"bios","password":"q"}`)
	},
	"drift to anything at all can be refreshed and undone": func(c *core) {
		const text = `{"memory":"1Gi","nics":[{"name":"a"}],"note":"a"}`
		c.apply(text)
		for _, drifted := range []string{
			`{"uuid":"u","memory":"auto","nics":"none","note":{"a":1}}`,
			`{"uuid":"u","memory":"2Gi","nics":{"x":[1]},"note":[{}]}`,
			`{"uuid":"u","memory":[1],"nics":[{"mac":"m"}],"note":false}`,
			`{"uuid":"u","memory":"1Gi","nics":[],"note":"b"}`,
		} {
			c.setVM(drifted)
			c.refresh()
		}
		c.apply(text)
		c.vmIs(`{"uuid":"u","memory":"1Gi","nics":[{"name":"a"}],"note":"a"}`)
	},
	"a misspelt key names the nearest known one": func(c *core) {
		assert.Contains(c, c.plan(`{"memroy":"1Gi"}`).Warnings, "doc: /memroy is not a known key; did you mean memory?")
		c.api.rewrite = func(_, _ computeattr.Blob) computeattr.Blob { return computeattr.MustParse(`{"annotation":""}`) }
		created := c.tryApply(c.plan(`{"anotation":"a","memroy":"1Gi"}`))
		assert.Contains(c, created.Warnings, "did you mean annotation?")
		assert.NotContains(c, created.Warnings, "memory", "the plan has said so")
		assert.Contains(c, c.plan(`{"anotation":"b"}`).Warnings, "did you mean annotation?")
	},
	"a host that has no document needs none": func(c *core) {
		c.api.blind = true
		assert.Zero(c, c.tryApply(c.plan(null)))
		c.name = "renamed"
		assert.Zero(c, c.tryApply(c.plan(null)))
		c.converged(null)
		assert.Contains(c, c.tryApply(c.plan(`{"a":1}`)).Errors, "empty document")

		assert.Contains(c, c.Import("1").Warnings, "empty document")
		c.refresh()

		c.inherit("{}")
		c.refresh()
		c.converged(null)
	},
	"histories converge and touch only the user's keys": history,
}

// history mixes edits, outside changes, failures and skipped refreshes. The user
// picks from keys a to d, and the server also has x and y.
func history(c *core) {
	random := rand.New(rand.NewPCG(1, 2))
	encode := func(values map[string]int) string {
		blob, err := computeattr.From(values)
		require.NoError(c, err)
		return blob.String()
	}
	c.apply(`{}`)
	want, owned := map[string]int{"x": 0}, map[string]int{}
	tried := map[string]bool{} // the keys and values of updates that failed
	c.setVM(encode(want))
	for range 120 {
		// Someone who wrote what a failed update tried to would be taken for it.
		if key, value := string("abcdxy"[random.IntN(6)]), random.IntN(3); !tried[fmt.Sprint(key, value)] {
			want[key] = value
		}
		c.setVM(encode(want))
		config := map[string]int{}
		for range random.IntN(4) {
			config[string("abcd"[random.IntN(4)])] = random.IntN(3)
		}
		if random.IntN(3) > 0 {
			c.refresh()
		}
		p := c.plan(encode(config))
		if p.Action == "none" {
			continue
		}
		if c.api.failing = random.IntN(4) == 0; c.tryApply(p).Errors == "" {
			maps.DeleteFunc(want, func(key string, _ int) bool { _, was := owned[key]; return was })
			maps.Copy(want, config)
			owned = config
			clear(tried)
			c.converged(encode(config))
		} else {
			for key, value := range config {
				tried[fmt.Sprint(key, value)] = true
			}
		}
		c.vmIs(encode(want))
	}
}

func forbiddenChanges(c *core) {
	c.apply(`{"cpus":2,"firmware":"bios"}`)
	for text, path := range map[string]string{
		`{"cpus":4,"firmware":"bios","note":"a"}`: "/cpus",
		`{"firmware":"bios"}`:                     "/cpus",
		`{"cpus":2,"firmware":"efi"}`:             "/firmware",
	} {
		p := c.plan(text)
		assert.Regexp(c, "the change to "+path+" will be refused: .*forbidden", p.Warnings)
		assert.Contains(c, c.tryApply(p).Errors, "Nothing was sent")
		c.vmIs(`{"uuid":"u","firmware":"bios","cpus":2}`)
	}
	c.apply(`{"cpus":2,"firmware":"bios","note":"a"}`)
}

func hiddenAttribute(c *core) {
	require.True(c, c.isHidden())
	c.apply(`{"note":"hunter1","password":"hunter2"}`)
	warnings := c.plan(`{"password":"hunter3","tag":"hunter4"}`).Warnings
	assert.Contains(c, warnings, "doc changes: ~ /password, + /tag, - /note:")
	assert.NotContains(c, warnings, "hunter")

	many := []string{`"note":"hunter1","password":"hunter2"`}
	for i := range 25 {
		many = append(many, fmt.Sprintf(`"k%d":1`, i))
	}
	assert.Contains(c, c.plan("{"+strings.Join(many, ",")+"}").Warnings, "+ /k19 and 5 more:")
}

func emptyDocument(c *core) {
	c.apply(`{"a":1}`)
	c.setVM(`{}`)
	c.refresh()
	c.apply(`{"a":1}`)
	c.vmIs(`{"a":1}`)
}
