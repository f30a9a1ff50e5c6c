package lifecycletest

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
)

// In these scenarios every secret has the word hunter in it.

var secretRules = computeattr.MustRules(
	computeattr.Rule{Path: "/env", KeyedBy: []string{"name"}},
	computeattr.Rule{Path: "/disks", Indexed: true},
	computeattr.Rule{Path: "/volumes", Indexed: true, Ranked: true},
	computeattr.Rule{Path: "/volumes/*/key", Effect: computeattr.PowerCycle},
	computeattr.Rule{Path: "/size", Quantity: "binary"},
	computeattr.Rule{Path: "/pin", ReadFrom: "/shown/pin"},
	computeattr.Rule{Path: "/net", Embedded: computeattr.Properties},
	computeattr.Rule{Path: "/boot", Atomic: true},
	computeattr.Rule{Path: "/**/vnc", Sensitive: true},
	computeattr.Rule{Path: "/seed", Sensitive: true, Effect: computeattr.Replace},
	computeattr.Rule{Path: "/tpm", Effect: computeattr.PowerCycle},
	computeattr.Rule{Path: "/license", Forget: true},
)

func (c *core) secrets(text string, version ...string) {
	c.more = map[string]string{}
	if text != null {
		c.more[Name+"_wo"] = text
	}
	if version != nil {
		c.more[Name+"_wo_version"] = version[0]
	}
}

func (c *core) storesNoSecret() {
	c.Helper()
	require.NotContains(c, string(c.Attributes)+c.record(), "hunter")
}

// settles applies with these secrets, and checks what the server holds besides its
// two defaults, that the next plan is empty, and that no secret was printed or stored.
func (c *core) settles(text, secrets, want string, version ...string) {
	c.Helper()
	c.secrets(secrets, version...)
	p := c.plan(text)
	applied := c.tryApply(p)
	require.Zero(c, applied)
	require.NotContains(c, fmt.Sprint(p.Warnings, tftest.Scalars(p.Planned)), "hunter")
	c.storesNoSecret()
	c.converged(text)
	c.storesNoSecret()
	c.vmIs(strings.Replace(`{"uuid":"u","firmware":"bios",`+want[1:], ",}", "}", 1))
}

// shows makes reads give this for each secret, with its key as $1.
func (c *core) shows(with string) {
	c.api.show = func(vm computeattr.Blob) computeattr.Blob {
		return computeattr.MustParse(regexp.MustCompile(`("\w+"):"hunter\w*"`).ReplaceAllString(vm.String(), with))
	}
}

// rotation runs before servers that show a secret, mask it and leave it out.
func rotation(c *core) {
	const text = `{"cpus":2,"env":[{"name":"a","value":"plain"},{"name":"b"}],"tags":[{"n":1},{"n":2}]}`
	both := func(top, item string) (secrets, want string) {
		return fmt.Sprintf(`{"token":%q,"env":[{"name":"b","key":%q}],"tags":[{},{"key":%[2]q}]}`, top, item),
			fmt.Sprintf(`{"cpus":2,"token":%q,"env":[{"name":"a","value":"plain"},{"name":"b","key":%q}],"tags":[{"n":1},{"n":2,"key":%[2]q}]}`, top, item)
	}
	secrets, want := both("hunter1", "hunter2")
	c.settles(text, secrets, want)
	secrets, want = both("hunter3", "hunter2")
	c.settles(text, secrets, want)
	assert.Equal(c, []string{"replace /token"}, c.sent())
	secrets, want = both("hunter3", "hunter4")
	c.settles(text, secrets, want)
	assert.ElementsMatch(c, []string{"replace /env/1/key", "replace /tags"}, c.sent())
	c.settles(text, null, text)
	assert.ElementsMatch(c, []string{"remove /token", "remove /env/1/key", "replace /tags"}, c.sent())
}

// secretsHistory mixes edits, rotations, failures and skipped refreshes. After each
// apply that succeeds, the server must hold just the secrets that are configured.
func secretsHistory(c *core) {
	random := rand.New(rand.NewPCG(3, 4))
	c.apply(`{"env":[{"name":"a"},{"name":"b"}]}`)
	for range 60 {
		text := fmt.Sprintf(`{"cpus":%d,"env":[{"name":"a"},{"name":"b"}]}`, random.IntN(2)+2)
		secrets, want := computeattr.MustParse(`{"env":[{"name":"a"},{"name":"b"}]}`).Edit(), map[string]string{}
		for _, path := range []string{"/token", "/nested/key", "/env/0/key", "/env/1/key"} {
			if n := random.IntN(3); n > 0 {
				want[path] = fmt.Sprint("hunter", n)
				secrets.Set(path, want[path])
			}
		}
		argument, err := secrets.Blob()
		require.NoError(c, err)
		c.secrets(argument.String())
		if random.IntN(2) == 0 {
			c.refresh()
		}
		p := c.plan(text)
		fault := random.IntN(6)
		c.api.failing, c.api.failAfter = fault == 0, fault == 1
		if p.Action == "none" || c.tryApply(p).Errors == "" {
			for _, path := range []string{"/token", "/nested/key", "/env/0/key", "/env/1/key"} {
				held, _ := c.api.vm.Get(path)
				require.Equal(c, want[path], held.Text(), "%s in %s", path, c.api.vm)
			}
			c.converged(text)
		}
		c.storesNoSecret()
	}
}

func secretsAndEffects(c *core) {
	c.settles(null, `{"seed":"hunter1","tpm":"hunter2"}`, `{"seed":"hunter1","tpm":"hunter2"}`)
	c.secrets(`{"seed":"hunter1","tpm":"hunter3"}`)
	p := c.plan(null)
	assert.Equal(c, "update", p.Action)
	assert.Regexp(c, "(?s)doc changes: ~ /tpm:.*/tpm takes effect after a power cycle", p.Warnings)
	c.secrets(`{"seed":"hunter4","tpm":"hunter2"}`)
	assert.Equal(c, "replace", c.plan(null).Action)
	c.secrets(unknown)
	assert.Equal(c, "update", c.plan(null).Action)
	c.secrets(`{"tpm":"hunter2"}`)
	assert.Equal(c, "update", c.plan(`{"seed":"hunter1"}`).Action, "it has only moved")
}

var secretScenarios = map[string]func(*core){
	"secrets that the server shows":                   rotation,
	"secrets that the server masks":                   func(c *core) { c.shows(`$1:"***"`); rotation(c) },
	"secrets that the server leaves out":              func(c *core) { c.shows(`$1:null`); rotation(c) },
	"a history of secrets that the server shows":      secretsHistory,
	"a history of secrets that the server masks":      func(c *core) { c.shows(`$1:"***"`); secretsHistory(c) },
	"a history of secrets that the server leaves out": func(c *core) { c.shows(`$1:null`); secretsHistory(c) },
	"secrets have effects":                            secretsAndEffects,
	"a secret leaves the values of other items alone": func(c *core) {
		const text = `{"env":[{"name":"a","value":"plain"},{"name":"b"}]}`
		c.secrets(`{"env":[{"name":"b","value":"hunter1"}]}`)
		c.apply(text)
		c.outside("/env", `[{"name":"c","value":"theirs"},{"name":"b","value":"hunter1"},{"name":"a","value":"drift"}]`)
		c.refresh()
		c.settles(text, `{"env":[{"name":"b","value":"hunter1"}]}`,
			`{"env":[{"name":"c","value":"theirs"},{"name":"b","value":"hunter1"},{"name":"a","value":"plain"}]}`)
		assert.Equal(c, []string{"replace /env/0/value"}, c.sent())
	},
	"a secret stays with its item when the server renumbers the list": func(c *core) {
		const volumes = `"volumes":[{"image":"a"},{"image":"b"}]`
		c.secrets(`{"volumes":[{"key":"hunter1"},{"key":"hunter2"}]}`)
		c.apply(`{` + volumes + `}`)
		c.setVM(`{"volumes":[{"image":"b","key":"***"},{"image":"a","key":"***"}]}`)
		c.converged(`{` + volumes + `}`)
		c.apply(`{"note":"n",` + volumes + `}`)
		assert.Equal(c, []string{"add /note"}, c.sent())
		c.vmIs(`{"note":"n","volumes":[{"image":"b","key":"hunter2"},{"image":"a","key":"hunter1"}]}`)
	},
	"a secret that is not shown is no change, although other items show that member": func(c *core) {
		const env = `"env":[{"name":"a","value":"plain"},{"name":"b"}]`
		c.shows(`$1:null`)
		c.secrets(`{"env":[{"name":"b","value":"hunter1"}]}`)
		c.apply(`{` + env + `}`)
		c.apply(`{"note":"n",` + env + `}`)
		assert.Equal(c, []string{"add /note"}, c.sent())
		assert.Contains(c, c.api.vm.String(), "hunter1")
	},
	"a short secret that is read from elsewhere stays hidden": func(c *core) {
		c.api.show = func(computeattr.Blob) computeattr.Blob { return computeattr.MustParse(`{"shown":{"pin":"hunter"}}`) }
		c.secrets(`{"pin":"hunter"}`)
		c.apply(null)
		c.converged(null)
		c.storesNoSecret()
	},
	"secrets go wherever the attribute's values can": func(c *core) {
		const text = `{"disks":{"0":{"size":1}},"boot":{"order":1},"token":"unset"}`
		c.settles(text, `{"disks":[{"key":"hunter1"}],"boot":{"pin":"hunter2"},"token":"hunter3","keys":["hunter4"],"env":[{"name":"a","value":"hunter5"}]}`,
			`{"disks":{"0":{"size":1,"key":"hunter1"}},"boot":{"order":1,"pin":"hunter2"},"token":"hunter3","keys":["hunter4"],"env":[{"name":"a","value":"hunter5"}]}`)
		c.settles(text, null, text)
	},
	"a secret that moves leaves the state, and stays on the machine": func(c *core) {
		c.apply(`{"seed":"hunter1","note":"hunter2","env":[{"name":"a","value":"hunter3"}]}`)
		const secrets = `{"seed":"hunter1","note":"hunter2","env":[{"name":"a","value":"hunter3"}]}`
		c.settles(`{"env":[{"name":"a"}]}`, secrets, secrets)
		assert.Empty(c, c.sent())
	},
	"and so it does if no read follows": func(c *core) {
		c.apply(`{"note":"hunter1","cpus":2}`)
		c.secrets(`{"note":"hunter1"}`)
		c.applyUnread(`{"cpus":2}`)
		c.storesNoSecret()
		c.converged(`{"cpus":2}`)
		c.storesNoSecret()
	},
	"a version takes the digest's place": func(c *core) {
		c.settles(`{"cpus":2}`, `{"a":"hunter1","b":"hunter2"}`, `{"cpus":2,"a":"hunter1","b":"hunter2"}`, "1")
		assert.NotContains(c, c.record(), "digest")
		c.settles(`{"cpus":4}`, `{"a":"hunter3","b":"hunter4"}`, `{"cpus":4,"a":"hunter1","b":"hunter2"}`, "1")
		c.settles(`{"cpus":4}`, `{"a":"hunter5"}`, `{"cpus":4,"a":"hunter1"}`, "1")
		c.settles(`{"cpus":4}`, `{"a":"hunter6"}`, `{"cpus":4,"a":"hunter6"}`, "2")
		c.settles(`{"cpus":4}`, `{"a":"hunter7"}`, `{"cpus":4,"a":"hunter7"}`)
		c.settles(`{"cpus":4}`, `{"a":"hunter7"}`, `{"cpus":4,"a":"hunter7"}`, "3")
		assert.Empty(c, c.sent())
		c.secrets(unknown, "3")
		c.converged(`{"cpus":4}`)
		c.secrets(unknown, "4")
		c.isDirty(`{"cpus":4}`)

		c.secrets(`{"a":"hunter8"}`, "3")
		c.shows(`$1:"***"`)
		c.apply(`{"cpus":8}`)
		assert.NotContains(c, c.api.last.Merged().String(), `"a"`, "neither the mask nor a new value is sent")
	},
	"a secret that the server copies or keeps stays hidden": func(c *core) {
		c.api.rewrite = func(old, vm computeattr.Blob) computeattr.Blob {
			vm, err := computeattr.Overlay(old, vm, computeattr.MustParse(`{"log":[{"line":"set hunter12 today"}]}`))
			require.NoError(c, err)
			return vm
		}
		c.secrets(`{"token":"hunter12"}`)
		c.apply(null)
		c.secrets(null)
		assert.Contains(c, c.warns(null), "doc_wo: /token keeps its value")
		c.converged(null)
		c.storesNoSecret()
	},
	"a secret that is forgotten stays on the machine": func(c *core) {
		c.secrets(`{"license":"hunter1"}`)
		c.apply(null)
		c.secrets(null)
		c.apply(null)
		c.vmIs(`{"uuid":"u","firmware":"bios","license":"hunter1"}`)
		c.storesNoSecret()
	},
	"a rotation that the server ignores stays in the plan": func(c *core) {
		c.settles(null, `{"token":"hunter1"}`, `{"token":"hunter1"}`)
		c.api.rewrite = func(old, _ computeattr.Blob) computeattr.Blob { return old }
		c.secrets(`{"token":"hunter2"}`)
		assert.Contains(c, c.warns(null), "doc_wo: the server ignored the change to /token")
		c.isDirty(null)
	},
	"a failed update stores no secret, and is undone when the user reverts": func(c *core) {
		c.settles(null, `{"a":"hunter1"}`, `{"a":"hunter1"}`)
		c.secrets(`{"a":"hunter2","b":"hunter3"}`)
		c.fail(null, true)
		c.storesNoSecret()
		c.refresh()
		c.storesNoSecret()
		c.settles(null, `{"a":"hunter1"}`, `{"a":"hunter1"}`)
	},
	"a create that fails half way stores no secret": func(c *core) {
		c.secrets(`{"a":"hunter1"}`)
		c.api.noRead = true
		require.NotEmpty(c, c.tryApply(c.plan(null)).Errors)
		c.api.noRead = false
		c.refresh()
		c.storesNoSecret()
	},
	"a bad argument is an error that prints no secret": func(c *core) {
		for secrets, want := range map[string]string{
			`{"a":hunter1}`:                   "doc_wo: line 1, column 6",
			`{"size":"hunter1"}`:              "doc: /size",
			`["hunter1"]`:                     "must be a JSON object",
			`{"env":[{"value":"hunter1"}]}`:   "doc_wo: /env/*: an item needs its key",
			`{"tags":[{},{"key":"hunter1"}]}`: "doc_wo: /tags/*: the list in the plain attribute has no such item",
			`{"net":"psk=hunter1"}`:           "doc_wo: /net: the plain attribute sets this string too",
			`{"a":[` + strings.Repeat(`{"b":1},`, 256) + `{"b":1}]}`: "the limit is 256",
		} {
			c.secrets(secrets)
			errors := c.plan(`{"tags":[{"n":1}],"net":"ssid=a"}`).Errors
			assert.Contains(c, errors, want)
			assert.NotContains(c, errors, "hunter")
		}
	},
	"an old Terraform fails only if the argument is used": func(c *core) {
		c.Old = true
		c.apply(`{"cpus":2}`)
		c.secrets(`{"a":"hunter1"}`)
		assert.Regexp(c, `doc_wo.*1\.11`, c.plan(`{"cpus":2}`).Errors)
	},

	"the server's own secrets are never stored": func(c *core) {
		const text = `{"screens":[{"id":1}]}`
		c.api.rewrite = func(_, _ computeattr.Blob) computeattr.Blob {
			return computeattr.MustParse(`{"uuid":"u","firmware":"bios","vnc":"hunter1","screens":[{"id":1,"vnc":"hunter2"}]}`)
		}
		c.settles(text, null, `{"vnc":"hunter1","screens":[{"id":1,"vnc":"hunter2"}]}`)
		assert.NotContains(c, c.record(), "digest")
		c.fail(`{"screens":[{"id":1}],"note":"a"}`, false)
		c.storesNoSecret()
	},
	"a refresh takes them out of an older record": func(c *core) {
		const text, read = `{"screens":[{"id":1}]}`, `{"vnc":"hunter1","screens":[{"id":1,"vnc":"hunter2"}]}`
		c.setVM(read)
		c.inherit(text)
		c.setRecord(fmt.Sprintf(`{"computekit":1,"owned":"%x","remote":%s,"applied":%s,"echo":%[2]s}`, sha256.Sum256([]byte(text)), read, text))
		c.converged(text)
		c.storesNoSecret()
	},
	"drift in a sensitive value shows, and the other value is not stored": func(c *core) {
		c.apply(`{"vnc":"mine"}`)
		assert.Equal(c, 1, strings.Count(c.record(), "mine"), "only the configuration has it")
		c.outside("/vnc", `"hunter1"`)
		c.isDirty(`{"vnc":"mine"}`)
		c.storesNoSecret()
		c.settles(`{"vnc":"mine"}`, null, `{"vnc":"mine"}`)
	},
	"the echo of a sensitive value works through a digest": func(c *core) {
		c.api.rewrite = func(_, vm computeattr.Blob) computeattr.Blob {
			return computeattr.MustParse(strings.ReplaceAll(vm.String(), "HUNTER", "hunter"))
		}
		c.apply(`{"vnc":"HUNTER1"}`)
		c.unexplained(`{"vnc":"HUNTER1"}`, "/vnc")
		c.apply(`{"vnc":"HUNTER1","note":"a"}`)
		assert.Equal(c, []string{"add /note"}, c.sent())
		c.storesNoSecret()
		c.outside("/vnc", `"hunter2"`)
		c.isDirty(`{"vnc":"HUNTER1","note":"a"}`)
	},
	"a secret that the record hides is no reason to replace": func(c *core) {
		c.apply(`{"cpus":2}`)
		assert.Equal(c, "replace", c.plan(`{"cpus":2,"seed":"s"}`).Action, "the machine has none")
		c.outside("/seed", `"s"`)
		c.refresh()
		assert.Contains(c, c.tryApply(c.plan(`{"cpus":2,"seed":"t"}`)).Errors, "changing /seed needs a new machine")
		c.apply(`{"cpus":2,"seed":"s"}`)
		assert.Equal(c, "replace", c.plan(`{"cpus":2,"seed":"t"}`).Action)
	},
}
