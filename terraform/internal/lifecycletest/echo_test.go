package lifecycletest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

var echoRules = computeattr.MustRules(
	computeattr.Rule{Path: "", KeepDrift: true},
	computeattr.Rule{Path: "/firmware", Effect: computeattr.Replace},
	computeattr.Rule{Path: "/password", WriteOnly: true, Sensitive: true},
	computeattr.Rule{Path: "/nets", KeyedBy: []string{"name"}},
	computeattr.Rule{Path: "/disks", KeyedBy: []string{"name"}},
	computeattr.Rule{Path: "/size", Refuse: func(t computeattr.Transition) error {
		if len(t.New.Text()) < len(t.Old.Text()) {
			return errors.New("a disk cannot shrink")
		}
		return nil
	}},
)

// rewrite is a server whose habits no rule knows.
func (c *core) rewrite(old, request computeattr.Blob) computeattr.Blob {
	text := request.String()
	if was, ok := old.Get("/host"); ok && strings.HasPrefix(was.Text(), "vm-") {
		text = strings.ReplaceAll(text, was.String(), `"$NAME"`)
	}
	vm := computeattr.MustParse(strings.NewReplacer("$NAME", "vm-"+c.name, "$ZONE", "east", `"lan"`, `"net-7"`, `"770"`, `"0770"`).Replace(text)).Edit()
	if was, ok := old.Get("/fixed"); ok {
		vm.Set("/fixed", was)
	}
	if vcpu, ok := vm.Get("/vcpu"); ok {
		vm.Set("/cpu", vcpu)
	}
	result, err := vm.Blob()
	require.NoError(c, err)
	return result
}

// warns applies text, and returns the warnings of the apply.
func (c *core) warns(text string) string {
	c.Helper()
	applied := c.tryApply(c.plan(text))
	require.Empty(c, applied.Errors)
	return applied.Warnings
}

// applyUnread applies text, and the read that follows is empty.
func (c *core) applyUnread(text string) {
	c.api.rewrite = func(old, request computeattr.Blob) computeattr.Blob {
		c.api.blind = true
		return c.rewrite(old, request)
	}
	c.apply(text)
	c.api.blind, c.api.rewrite = false, c.rewrite
}

func (c *core) outside(path, value string) {
	var err error
	c.api.vm, err = c.api.vm.With(path, json.RawMessage(value))
	require.NoError(c, err)
}

func (c *core) isDirty(text string) {
	c.Helper()
	require.Empty(c, c.Refresh().Errors)
	require.Equal(c, "update", c.plan(text).Action)
}

var echoScenarios = map[string]func(*core){
	"a respelling is silent, also when an update adds it": func(c *core) {
		assert.Empty(c, c.warns(`{"mode":"770"}`))
		c.converged(`{"mode":"770"}`)
		c.api.show = func(vm computeattr.Blob) computeattr.Blob {
			return computeattr.MustParse(strings.NewReplacer(`"AA:BB"`, `"aa:bb"`, `"note":""`, `"note":null`).Replace(vm.String()))
		}
		for _, text := range []string{`{"mode":"770","mac":"aa:bb"}`, `{"mode":"770","mac":"AA:BB"}`, `{"mode":"770","mac":"AA:BB","note":""}`} {
			assert.Empty(c, c.plan(text).Warnings+c.warns(text))
			c.converged(text)
		}
	},
	"an unexplained value is no change, and each refresh warns": func(c *core) {
		assert.Regexp(c, `^doc: the server holds /host otherwise than configured: .*\n$`, c.warns(`{"host":"$NAME","mode":"770"}`))
		c.unexplained(`{"host":"$NAME","mode":"770"}`, "/host")
		assert.Empty(c, c.warns(`{"host":"$NAME","mode":"770","note":"a"}`))
		assert.Equal(c, []string{"add /note"}, c.sent())
		assert.Contains(c, c.api.last.Merged().String(), "$NAME")
	},
	"a loss stays in the plan, which says what the server made of it": func(c *core) {
		c.api.show = func(vm computeattr.Blob) computeattr.Blob {
			return computeattr.MustParse(strings.NewReplacer(`16`, `4`, `false`, `true`, `,"b"`, ``).Replace(vm.String()))
		}
		const text = `{"cpus":16,"running":false,"tags":["a","b"]}`
		assert.Contains(c, c.warns(text), "doc: the server did not keep /cpus, /running, /tags as configured")
		for range 2 {
			c.isDirty(text)
			assert.Regexp(c, "^doc: .* /cpus .* a smaller amount.*\ndoc: .* /running .* the opposite setting.*\ndoc: .* /tags .* less than it was sent.*\n$", c.plan(text).Warnings)
			assert.Empty(c, c.warns(text))
			assert.Len(c, c.sent(), 3)
		}
		c.refresh()
		c.converged(`{"cpus":4,"running":true,"tags":["a"]}`)
	},
	"a loss that only a new machine could mend is told at each refresh": func(c *core) {
		c.api.rewrite = func(_, _ computeattr.Blob) computeattr.Blob { return computeattr.MustParse(`{"firmware":false}`) }
		c.apply(`{"firmware":true}`)
		assert.Contains(c, c.Refresh().Warnings, "the server did not keep /firmware as configured, and it is left as it is")
		assert.Equal(c, "none", c.plan(`{"firmware":true}`).Action)
	},
	"drift after an empty read is not taken for a respelling": func(c *core) {
		c.apply(`{"memory":512}`)
		c.applyUnread(`{"memory":1000}`)
		c.outside("/memory", `1024`)
		c.isDirty(`{"memory":1000}`)
	},
	"an edit counts as applied after an empty read, so later drift does not block": func(c *core) {
		for _, text := range []string{`{"size":16,"mode":"700"}`, `{"size":16,"mode":"770"}`} {
			c.setVM(`{"uuid":"u"}`)
			c.inherit(null)
			c.apply(`{"size":8,"mode":"700"}`)
			c.applyUnread(text)
			c.outside("/size", `320`)
			for range 2 {
				assert.Contains(c, c.Refresh().Warnings, "/size changed outside Terraform")
			}
			noted := strings.Replace(text, "{", `{"note":"a",`, 1)
			c.apply(noted)
			assert.Contains(c, c.api.vm.String(), `"size":320`)
			assert.Contains(c, c.Refresh().Warnings, "/size")
			assert.Equal(c, "none", c.plan(noted).Action)
		}
	},
	"an ignored removal is told although the read after it was empty": func(c *core) {
		c.apply(`{"fixed":"a","note":"a"}`)
		c.applyUnread(`{"note":"a"}`)
		assert.Contains(c, c.Refresh().Warnings, "/fixed keeps its value")
	},
	"a rewritten value that drifts and comes back is clean again": func(c *core) {
		const text = `{"mode":"770"}`
		c.apply(text)
		c.outside("/mode", `"0700"`)
		c.isDirty(text)
		c.outside("/mode", `"0770"`)
		c.refresh()
		c.converged(text)
	},
	"drift that the user adopts with no apply shows when it goes back": func(c *core) {
		c.apply(`{"mode":"770"}`)
		c.outside("/mode", `"0700"`)
		c.refresh()
		c.converged(`{"mode":"0700"}`)
		c.outside("/mode", `"0770"`)
		c.isDirty(`{"mode":"0700"}`)
		c.apply(`{"mode":"0700"}`)
		assert.Equal(c, []string{"replace /mode"}, c.sent())
	},
	"older state that a rewrite kept dirty converges in one apply": func(c *core) {
		const stored = `{"host":"vm-web"}`
		c.setVM(stored)
		c.inherit(stored)
		c.setRecord(fmt.Sprintf(`{"computekit":1,"owned":"%x","remote":%s}`, sha256.Sum256([]byte(stored)), stored))
		c.isDirty(`{"host":"$NAME"}`)
		c.apply(`{"host":"$NAME"}`)
		c.unexplained(`{"host":"$NAME"}`, "/host")
	},
	"an ignored edit of a rewritten value stays, until it is taken back": func(c *core) {
		c.apply(`{"fixed":"$ZONE"}`)
		assert.Contains(c, c.warns(`{"fixed":"west"}`), "doc: the server ignored the change to /fixed")
		c.isDirty(`{"fixed":"west"}`)
		assert.Contains(c, c.warns(`{"fixed":"west"}`), "ignored")
		c.isDirty(`{"fixed":"west"}`)
		c.unexplained(`{"fixed":"$ZONE"}`, "/fixed")
	},
	"an edit of one value may rewrite another": func(c *core) {
		c.apply(`{"vcpu":2,"cpu":0.5}`)
		c.apply(`{"vcpu":4,"cpu":0.5}`)
		assert.Equal(c, []string{"replace /vcpu"}, c.sent())
		c.unexplained(`{"vcpu":4,"cpu":0.5}`, "/cpu")
	},
	"a rename renews the echo": func(c *core) {
		c.apply(`{"host":"$NAME"}`)
		c.name = "db"
		c.apply(`{"host":"$NAME"}`)
		c.vmIs(`{"uuid":"u","firmware":"bios","host":"vm-db"}`)
		c.unexplained(`{"host":"$NAME"}`, "/host")
	},
	"drift that an apply left alone is not adopted": func(c *core) {
		const text = `{"mode":"770","note":"a"}`
		c.apply(text)
		c.name = "db"
		rename := c.plan(text)
		c.outside("/note", `"b"`)
		assert.Zero(c, c.tryApply(rename))
		c.isDirty(text)
	},
	"a keyed item whose key is rewritten is one item": func(c *core) {
		c.apply(`{"nets":[{"name":"lan","mtu":1500}]}`)
		c.unexplained(`{"nets":[{"name":"lan","mtu":1500}]}`, "/nets/0/name")
		c.apply(`{"nets":[{"name":"lan","mtu":9000}]}`)
		c.vmIs(`{"uuid":"u","firmware":"bios","nets":[{"name":"net-7","mtu":9000}]}`)
		c.unexplained(`{"nets":[{"name":"lan","mtu":9000}]}`, "/nets/0/name")
	},
	"a disk detached outside is attached again": func(c *core) {
		const text = `{"disks":[{"name":"a"},{"name":"b"}]}`
		c.apply(text)
		c.outside("/disks", `[{"name":"a"}]`)
		c.isDirty(text)
		c.apply(text)
		assert.Equal(c, []string{"add /disks/1"}, c.sent())
	},
	"an edit beside drift in an undeclared list mends both": func(c *core) {
		c.apply(`{"tags":["770","a","b"]}`)
		c.outside("/tags/1", `"x"`)
		c.refresh()
		c.apply(`{"tags":["770","a","c"]}`)
		c.vmIs(`{"uuid":"u","firmware":"bios","tags":["0770","a","c"]}`)
		c.converged(`{"tags":["770","a","c"]}`)
	},
	"a rewritten edit converges after a failed update": func(c *core) {
		c.apply(`{"mode":"700"}`)
		c.fail(`{"mode":"770"}`, true)
		c.refresh()
		assert.NotContains(c, c.warns(`{"mode":"770"}`), "ignored")
		c.converged(`{"mode":"770"}`)
	},
	"and after an empty read": func(c *core) {
		c.api.blind = true
		c.apply(`{"mode":"770","firmware":"efi"}`)
		c.api.blind = false
		c.outside("/firmware", `"bios"`)
		assert.Contains(c, c.Refresh().Warnings, "/firmware changed outside")
		c.apply(`{"mode":"770","firmware":"efi"}`)
		c.Refresh()
		assert.Equal(c, "none", c.plan(`{"mode":"770","firmware":"efi"}`).Action)
	},
	"an ignored edit stays although the read after it was empty": func(c *core) {
		c.apply(`{"fixed":"a","mode":"770"}`)
		c.applyUnread(`{"fixed":"b","mode":"770"}`)
		assert.Contains(c, c.Refresh().Warnings, "the server ignored the change to /fixed")
		assert.Contains(c, c.warns(`{"fixed":"b","mode":"770"}`), "ignored")
		c.isDirty(`{"fixed":"b","mode":"770"}`)
		c.converged(`{"fixed":"a","mode":"770"}`)
	},
	"after an empty read only an apply adopts a difference": func(c *core) {
		const text = `{"mode":"770","note":"b"}`
		c.apply(`{"mode":"700","note":"a"}`)
		c.applyUnread(text)
		c.outside("/note", `"drift"`)
		c.isDirty(text)
		c.apply(text)
		c.vmIs(`{"uuid":"u","firmware":"bios","mode":"0770","note":"b"}`)
		c.converged(text)
		c.outside("/note", `"drift"`)
		c.isDirty(text)
	},
	"a late echo keeps the ids of a list's items": func(c *core) {
		c.apply(`{"disks":[{"name":"a","mode":"700"}]}`)
		c.outside("/disks", `[{"name":"theirs","id":1},{"name":"a","mode":"700","id":2}]`)
		const text = `{"disks":[{"name":"a","mode":"770"}]}`
		c.applyUnread(text)
		c.isDirty(text)
		assert.Contains(c, c.record(), `"echo":{"disks":[{"name":"theirs","id":1},{"name":"a","mode":"770","id":2}]}`)
		c.apply(text)
		c.converged(text)
	},
	"an ignored revert of what a failed update sent stays in the plan": func(c *core) {
		c.apply(`{"note":"a"}`)
		c.fail(`{"note":"b"}`, true)
		c.refresh()
		c.api.rewrite = func(old, _ computeattr.Blob) computeattr.Blob { return old }
		assert.Contains(c, c.warns(`{"note":"a"}`), "ignored the change to /note")
		c.isDirty(`{"note":"a"}`)
	},
	"drift neither replaces nor blocks": func(c *core) {
		const text = `{"firmware":"efi","size":20}`
		c.apply(text)
		c.setVM(`{"firmware":"bios","size":100}`)
		assert.Contains(c, c.Refresh().Warnings, "doc: /firmware, /size changed outside Terraform, and is left as it is")
		assert.Equal(c, "none", c.plan(text).Action)
		c.apply(`{"firmware":"efi","size":20,"note":"a"}`)
		c.vmIs(`{"firmware":"bios","size":100,"note":"a"}`)
		assert.Equal(c, "replace", c.plan(`{"firmware":"uboot","size":20}`).Action)
		c.apply(`{"firmware":"bios","size":100}`)
		c.converged(`{"firmware":"bios","size":100}`)
	},
	"a refused edit warns, and its update fails before it sends": func(c *core) {
		c.apply(`{"size":100}`)
		p := c.plan(`{"size":20,"label":"a"}`)
		assert.Regexp(c, `^doc: the change to /size will be refused: .*a disk cannot shrink.*-replace.*\n$`, p.Warnings)
		assert.Contains(c, c.tryApply(p).Errors, "doc: /size: a disk cannot shrink")
		c.vmIs(`{"uuid":"u","firmware":"bios","size":100}`)
		c.converged(`{"size":100}`)
	},
	"the record drops a secret with the state": func(c *core) {
		c.apply(`{"password":"hunter2","mode":"770"}`)
		c.apply(`{"password":"hunter3","mode":"770"}`)
		assert.NotContains(c, c.record(), "hunter2")
		c.apply(`{"mode":"770"}`)
		assert.NotContains(c, c.record(), "hunter")
	},
}
