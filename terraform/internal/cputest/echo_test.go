package cputest

import (
	"errors"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

// warns applies block, and returns the warnings of the apply.
func (s *story) warns(block string) string {
	s.Helper()
	applied := s.TryApply(s.Plan(block))
	require.Empty(s, applied.Errors)
	return applied.Warnings
}

var echoStories = map[string]func(*story){
	"an unexplained value is no change, and each refresh warns": func(s *story) {
		const warning = "cpu: the server holds /request, /affinity otherwise than configured"
		settles := func(block string) {
			s.Helper()
			assert.Contains(s, s.Refresh().Warnings, warning)
			assert.Equal(s, "none", s.Plan(block).Action)
		}
		s.api.rewrite = func(c *cpu.Spec) { c.Request, c.Affinity = new(float64(*c.VCPUs)), nil }
		assert.Contains(s, s.warns(`{"vcpus":2,"request":0.5,"affinity":"1"}`), warning)
		settles(`{"vcpus":2,"request":0.5,"affinity":"1"}`)
		assert.Empty(s, s.warns(`{"vcpus":2,"request":0.5,"affinity":"1","shares":100}`))
		assert.Equal(s, []string{"add /shares"}, s.api.sent)

		const grown = `{"vcpus":4,"request":0.5,"affinity":"1","shares":100}`
		assert.Contains(s, s.warns(grown), "the server holds /request otherwise")
		settles(grown)
		s.api.CPU.Request = new(3.0)
		s.Refresh()
		assert.Equal(s, "update", s.Plan(grown).Action)
		s.api.CPU.Request = new(4.0)
		settles(grown)
	},
	"a loss stays in the plan, which says what the server made of it": func(s *story) {
		const block = `{"vcpus":16,"numa":true}`
		s.api.rewrite = func(c *cpu.Spec) { c.VCPUs, c.NUMA = new(4), new(false) }
		assert.Contains(s, s.warns(block), "cpu: the server did not keep /vcpus, /numa as configured")
		for range 2 {
			require.Zero(s, s.Refresh())
			assert.Regexp(s, "(?s)/numa as configured: .*the opposite setting.*/vcpus as configured: .*a smaller amount", s.Plan(block).Warnings)
			assert.Empty(s, s.warns(block))
			assert.ElementsMatch(s, []string{"replace /vcpus", "replace /numa"}, s.api.sent)
		}
		s.Settled(`{"vcpus":4,"numa":false}`)
	},
	"a respelling is silent, also when an update of another attribute brings it": func(s *story) {
		s.Apply(`{"shares":100}`)
		s.Title, s.api.rewrite = "renamed", func(c *cpu.Spec) { c.Shares = new(128) }
		s.Apply(`{"shares":100}`)
	},
	"the first apply after an import sends what the server lacks": func(s *story) {
		s.api.CPU = s.spec(`{"vcpus":2}`)
		s.Import()
		s.update(`{"shares":100,"affinity":"1"}`, "add /shares", "add /affinity")
	},
	"an edit that the server ignores stays in the plan": func(s *story) {
		s.Apply(`{"shares":100}`)
		s.api.rewrite = func(c *cpu.Spec) { c.Shares = new(100) }
		assert.Contains(s, s.warns(`{"shares":200}`), "cpu: the server ignored the change to /shares")
		require.Zero(s, s.Refresh())
		assert.Equal(s, "update", s.Plan(`{"shares":200}`).Action)
		s.Settled(`{"shares":100}`)
	},
	"drift never replaces the machine, and an edit does": func(s *story) {
		s.Apply(`{"arch":"x86_64"}`)
		s.api.CPU.Arch = new("aarch64")
		assert.Contains(s, s.Refresh().Warnings, "cpu: /arch changed outside Terraform, and is left as it is")
		assert.Equal(s, "none", s.Plan(`{"arch":"x86_64"}`).Action)
		assert.Empty(s, s.warns(`{"arch":"x86_64","shares":100}`))
		s.holds(`{"arch":"aarch64","shares":100}`)
		assert.Contains(s, s.Refresh().Warnings, "/arch changed outside")
		assert.Equal(s, "replace", s.Plan(`{"arch":"s390x","shares":100}`).Action)
		s.update(`{"arch":"aarch64","shares":100}`)
	},
	"a refused change warns, and its update fails before it sends": func(s *story) {
		growing := platform()
		growing.Refuse = func(in cpu.Input) error {
			if in.Config.VCPUs != nil && in.Remote.VCPUs != nil && *in.Config.VCPUs < *in.Remote.VCPUs {
				return &cpu.FieldError{Field: cpu.FieldVCPUs, Err: errors.New("a guest only grows")}
			}
			return nil
		}
		s.restart(cpublock.Block{Platform: growing}, &API{})
		s.Apply(`{"vcpus":2}`)
		s.update(`{"vcpus":4}`, "replace /vcpus")
		p := s.Plan(`{"vcpus":2}`)
		assert.Regexp(s, "cpu: the change to /vcpus will be refused: .*a guest only grows.*-replace", p.Warnings)
		assert.Contains(s, s.TryApply(p).Errors, "cpu: /vcpus: a guest only grows")
		s.holds(`{"vcpus":4}`)

		s.api.CPU.VCPUs = new(8)
		assert.Contains(s, s.Refresh().Warnings, "/vcpus changed outside")
		assert.Empty(s, s.warns(`{"vcpus":4,"shares":100}`))
		s.holds(`{"vcpus":8,"shares":100}`)
	},
}
