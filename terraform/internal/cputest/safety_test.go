package cputest

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

var safetyStories = map[string]func(*story){
	"import never replaces": func(s *story) {
		s.api.CPU = s.spec(everyField)
		s.Import()
		s.update("") // sets the title
		assert.Empty(s, s.update(`{"arch":"amd64","model":"big"}`).Warnings)
		s.holds(everyField)
		s.update(`{"arch":"amd64"}`, "remove /model")
	},
	"a new architecture replaces": func(s *story) {
		s.Apply(`{"arch":"x86_64"}`)
		assert.Equal(s, "replace", s.Plan(`{"arch":"aarch64"}`).Action)
		assert.Equal(s, "replace", s.Plan(`{"arch":"aarch64","cores":"?"}`).Action)
		assert.Contains(s, s.Plan(`{"arch":"aarch64"}`).Warnings, "the change to /arch needs a new machine")
	},
	"an import keeps a difference that would replace, and says so in each plan": func(s *story) {
		const block, kept = `{"arch":"aarch64","shares":200}`, "^cpu: /arch differs from the machine, and is left as it is: .* -replace.*\n$"
		s.api.CPU = s.spec(`{"arch":"x86_64","shares":100}`)
		s.Import()
		assert.Regexp(s, kept, s.Plan(block).Warnings)
		assert.Regexp(s, kept, s.warns(block))
		s.holds(`{"arch":"x86_64","shares":200}`)
		assert.Regexp(s, kept, s.Refresh().Warnings)
		assert.Equal(s, "none", s.Plan(block).Action)
		assert.Equal(s, "replace", s.Plan(`{"arch":"s390x","shares":200}`).Action, "that is an edit")
	},
	"an import that an earlier release refreshed replaces nothing": func(s *story) {
		s.api.CPU = s.spec(`{"arch":"x86_64"}`)
		s.Inherit("")
		s.setRecord(`{"computekit":1,"owned":{},"remote":{"arch":"x86_64"}}`)
		p := s.Plan(`{"arch":"aarch64"}`)
		assert.Equal(s, "update", p.Action)
		assert.Contains(s, p.Warnings, "/arch differs from the machine")
	},
	"an empty read confirms no removal and no reset": func(s *story) {
		const before = `{"shares":100,"cores":2}`
		for _, after := range []string{"", `{"cores":2}`, `{"shares":100,"cores":2,"model":""}`} {
			s.restart(cpublock.Block{Platform: platform()}, &API{})
			s.Apply(before)
			s.outside(`{"shares":100,"cores":2,"model":"big"}`)
			machine := s.api.CPU
			s.api.CPU = cpu.Spec{}
			assert.Contains(s, s.Refresh().Warnings, "cpu: the server returned an empty document")
			assert.Equal(s, "none", s.Plan(before).Action)
			assert.Contains(s, s.TryApply(s.Plan(after)).Errors, "cannot be removed or reset")

			s.api.CPU = machine
			require.Zero(s, s.Refresh())
			s.Apply(after)
			require.NotEmpty(s, s.api.sent)
			assert.Contains(s, s.api.sent[0], "remove /")
		}
	},
	"an empty read after an update is not the server's answer": func(s *story) {
		s.Apply(`{"shares":100}`)
		s.api.rewrite = func(c *cpu.Spec) { *c = cpu.Spec{} }
		assert.Contains(s, s.warns(`{"shares":200}`), "empty document")
		s.api.CPU = s.spec(`{"shares":100}`)
		assert.Contains(s, s.Refresh().Warnings, "ignored the change to /shares")
		assert.Equal(s, "update", s.Plan(`{"shares":200}`).Action)
	},
	"a forbidden change is refused": func(s *story) {
		const block = `{"arch":"x86_64","cores":2,"shares":100}`
		s.restart(cpublock.Block{Platform: platform().Forbid(computeattr.PowerCycle, computeattr.Replace)}, &API{})
		s.Apply(block)
		for edited, path := range map[string]string{
			`{"arch":"x86_64","cores":4,"shares":200}`:  "/cores",
			`{"arch":"x86_64","shares":100}`:            "/cores",
			`{"arch":"aarch64","cores":2,"shares":100}`: "/arch",
		} {
			p := s.Plan(edited)
			assert.Regexp(s, "the change to "+path+" will be refused: .*forbidden", p.Warnings)
			assert.Contains(s, s.TryApply(p).Errors, "Nothing was sent")
			s.holds(block)
		}
		s.update(`{"arch":"x86_64","cores":2,"shares":200}`, "replace /shares")
	},
	"an empty CPU may be allowed": func(s *story) {
		s.restart(cpublock.Block{Platform: platform(), Call: lifecycle.Call{AllowEmpty: true}}, &API{})
		s.Apply(`{"shares":100}`)
		s.outside(`{}`)
		s.update(`{"shares":100}`, "add /shares")
	},
	"a removal or a reset that the server ignores is told": func(s *story) {
		s.Apply(`{"shares":100,"model":"big"}`)
		s.api.rewrite = func(c *cpu.Spec) { c.Shares, c.Model = new(100), new("big") }
		warnings := s.warns(`{"model":""}`)
		assert.Contains(s, warnings, "cpu: /shares keeps its value")
		assert.Contains(s, warnings, "ignored the change to /model")
		s.Refresh()
		assert.Equal(s, "update", s.Plan(`{"model":""}`).Action)
	},
	"deleting a line never replaces": func(s *story) {
		s.Apply(`{"arch":"aarch64","shares":100}`)
		assert.Contains(s, s.update("", "remove /shares").Warnings, "cpu.arch keeps its value, and is no longer managed")
		s.holds(`{"arch":"aarch64"}`)
	},
	"a field that the server does not report is no drift": func(s *story) {
		s.Apply(`{"arch":"x86_64","shares":100}`)
		s.outside(`{"shares":100}`)
		s.Settled(`{"arch":"x86_64","shares":100}`)
		s.update(`{"arch":"x86_64","shares":200}`, "replace /shares")
		s.outside(`{"shares":200}`)
		assert.Equal(s, "replace", s.Plan(`{"arch":"aarch64","shares":200}`).Action)
	},
	"an empty read never replaces": func(s *story) {
		s.restart(cpublock.Block{Platform: foremanattr.Libvirt.CPU()}, &API{})
		s.Apply(`{"vcpus":2}`)
		s.outside(`{}`)
		s.Settled(`{"vcpus":2}`)
		p := s.Plan(`{"vcpus":4}`)
		assert.Contains(s, p.Warnings, "may need a new machine")
		assert.Contains(s, s.TryApply(p).Errors, "needs a new machine")
	},
	"an update refuses what has come to need a new machine": func(s *story) {
		s.Apply(`{"arch":"x86_64"}`)
		s.setRecord(`{"computekit":1,"owned":{"arch":"x86_64"}}`) // It cannot tell drift from an edit.
		p := s.Plan(`{"arch":"x86_64","shares":100}`)
		s.api.CPU.Arch = new("aarch64")
		assert.Contains(s, s.TryApply(p).Errors, "cpu: changing /arch needs a new machine")
		s.holds(`{"arch":"aarch64"}`)
	},
	"a failed removal is planned again": func(s *story) {
		s.Apply(`{"shares":100}`)
		s.api.failing = true
		assert.Contains(s, s.TryApply(s.Plan("")).Errors, "the server is down")
		s.api.failing = false
		require.Zero(s, s.Refresh())
		s.update("", "remove /shares")
	},
	"an unrelated update leaves the CPU alone": func(s *story) {
		s.Apply(`{"shares":100}`)
		s.Title = "renamed"
		p := s.Plan(`{"shares":100}`)
		s.api.CPU = s.spec(`{"shares":200,"model":"big"}`)
		require.Zero(s, s.TryApply(p))
		s.holds(`{"shares":200,"model":"big"}`)
		require.Zero(s, s.Refresh())
		s.update(`{"shares":100}`, "replace /shares")
	},
	"ignore_changes changes nothing and claims nothing": func(s *story) {
		s.Apply(`{"shares":100}`)
		s.Ignored = "cpu"
		s.outside(`{"shares":200,"model":"big","numa":true}`)
		s.Settled(`{"shares":300}`)
		s.Title = "renamed"
		s.update(`{"shares":300,"model":"","cores":2}`)
		s.Ignored = ""
		s.update(`{"shares":300}`, "replace /shares")
		s.holds(`{"shares":300,"model":"big","numa":true}`)
	},
	"ignore_changes on a field holds back only that field": func(s *story) {
		s.Apply(`{"shares":100,"cores":1}`)
		s.outside(`{"shares":200,"cores":1}`)
		s.Ignored = "cpu/shares"
		s.update(`{"shares":300,"cores":2}`, "replace /cores")
		s.update(`{"cores":4}`, "replace /cores")
		s.holds(`{"shares":200,"cores":4}`)
		s.Ignored = ""
		s.update(`{"cores":4}`, "remove /shares")
	},
	"ignore_changes on a key holds back only that key": func(s *story) {
		s.Apply(`{"features":{"aes":"require","pcid":"require","ssbd":"require"},"pins":{"0":"0","1":"1"}}`)
		s.Ignored = "cpu/features/pcid"
		const features = `"features":{"aes":"disable","pcid":"disable","sse4_1":"require"}`
		s.update(`{`+features+`,"pins":{"0":"0","1":"1"}}`, "replace /features/aes", "add /features/sse4.1", "remove /features/ssbd")
		s.Ignored = "cpu/pins/1"
		s.update(`{`+features+`,"pins":{"0":"2","1":"3"}}`, "replace /features/pcid", "replace /pins/0")
	},
}
