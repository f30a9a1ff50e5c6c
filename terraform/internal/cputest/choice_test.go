package cputest

import (
	"errors"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

var choiceStories = map[string]func(*story){
	"the platform is chosen for each resource": func(s *story) {
		s.restart(cpublock.Block{}, &API{platform: new(foremanattr.Libvirt.CPU())})
		assert.Contains(s, s.Plan(`{"shares":100}`).Errors, "foreman-libvirt cannot express this field")
		s.Apply(`{"vcpus":2}`)
		assert.Equal(s, "replace", s.Plan(`{"vcpus":4}`).Action)

		s.restart(cpublock.Block{}, &API{platform: new(foremanattr.VSphere.CPU())})
		s.Apply(`{"vcpus":2}`)
		s.update(`{"vcpus":4}`, "replace /vcpus")
	},
	"a failed lookup fails only a change that is wholly known": func(s *story) {
		s.restart(cpublock.Block{}, &API{platform: new(foremanattr.Libvirt.CPU())})
		s.Apply(`{"vcpus":2}`)
		s.api.lookupErr = errors.New("no route")
		s.Settled(`{"vcpus":2}`)
		assert.Contains(s, s.Plan(`{"vcpus":4}`).Errors, "cpu: choosing the rules: no route")
		s.Title = "?"
		p := s.Plan(`{"vcpus":4}`)
		assert.Equal(s, "update", p.Action)
		assert.Contains(s, p.Warnings, "checked during the apply")
	},
}
