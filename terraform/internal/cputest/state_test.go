package cputest

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

// Every release must read these texts. Never edit them: add others.
const (
	version1Fields = `{"arch":"x86_64","model":"big","features":{"aes":"require"},"sockets":2,"dies":1,"clusters":1,"cores":2,"threads":2,` +
		`"vcpus":8,"online":4,"numa":true,"shares":100,"limit":0.7,"request":0.5,"dedicated":true,"affinity":"0-3","pins":{"0":"1"}}`
	version1Whole  = `{"computekit":1,"created":true,"owned":` + version1Fields + `,"remote":` + version1Fields + `}`
	version1Echoed = `{"computekit":1,"created":true,"owned":` + version1Fields + `,"remote":` + version1Fields +
		`,"applied":` + version1Fields + `,"echo":` + version1Fields + `}`
	version1Unread   = `{"computekit":1,"owned":{"numa":false,"shares":100},"later":[]}`
	version1Created  = `{"computekit":1,"created":true,"owned":{"vcpus":2},"remote":{"vcpus":2}}`
	version1Imported = `{"computekit":1,"owned":{"vcpus":2},"remote":{"vcpus":2}}`
)

var stateStories = map[string]func(*story){
	"version 1 is written": func(s *story) {
		s.Apply(version1Fields)
		assert.Equal(s, version1Echoed, s.record())
	},
	"version 1 is read": func(s *story) {
		s.api.CPU = s.spec(version1Fields)
		s.Inherit(version1Fields)
		s.setRecord(version1Whole)
		assert.Equal(s, "replace", s.Plan(`{"arch":"aarch64"}`).Action)
		s.Settled(version1Fields)
		assert.Equal(s, version1Whole, s.record())

		s.api.CPU = s.spec(`{"model":"big","numa":true,"shares":100}`)
		s.Inherit(`{"numa":false,"shares":100}`)
		s.setRecord(version1Unread)
		s.update("", "remove /numa", "remove /shares")
	},
	"version 1 says whether the model is known": func(s *story) {
		for record, action := range map[string]string{version1Created: "replace", version1Imported: "update"} {
			s.restart(cpublock.Block{Platform: foremanattr.Libvirt.CPU()}, &API{})
			s.Inherit(`{"vcpus":2}`)
			s.setRecord(record)
			assert.Equal(s, action, s.Plan(`{"vcpus":2,"model":"Haswell"}`).Action)
		}
	},
	"a later or damaged format is an error": func(s *story) {
		s.Apply(`{"shares":100}`)
		for record, want := range map[string]string{
			`{"computekit":2}`:                         "format version 2, and this provider reads up to version 1; upgrade the provider",
			`{"computekit":1,"owned":{"shares":"x"}}`:  "the state is damaged",
			`{"computekit":-1,"owned":{"shares":100}}`: "the state is damaged",
			`{"computekit":"2"}`:                       "the state is damaged",
		} {
			s.setRecord(record)
			assert.Contains(s, s.Plan("").Errors, want, record)
			assert.Contains(s, s.Refresh().Errors, want, record)
		}
	},
	"inherited state owns nothing": func(s *story) {
		for _, refresh := range []bool{true, false} {
			s.api.CPU = s.spec(everyField)
			s.Inherit(everyField)
			if refresh {
				require.Zero(s, s.Refresh())
			}
			s.update(`{"arch":"x86_64","shares":200}`, "replace /shares")
		}
	},
	"a refresh leaves no block of inherited state": func(s *story) {
		s.api.CPU = s.spec(everyField)
		s.Inherit(everyField)
		s.Settled("")
	},
	"inherited state outlives ignore_changes": func(s *story) {
		const machine = `{"model":"big","shares":200,"cores":2}`
		s.api.CPU = s.spec(machine)
		s.Inherit(`{"model":"big","shares":100,"cores":2}`)
		s.Ignored, s.Title = "cpu", "renamed"
		require.Zero(s, s.TryApply(s.Plan(`{"cores":4}`)))
		s.holds(machine)
		s.Ignored = ""
		s.update(`{"cores":4}`, "replace /cores")
	},
	"inherited state outlives ignore_changes on a field": func(s *story) {
		s.api.CPU = s.spec(`{"shares":200,"cores":2}`)
		s.Inherit(`{"shares":100,"cores":2}`)
		s.Ignored = "cpu/shares"
		require.Zero(s, s.TryApply(s.Plan(`{"cores":4}`)))
		s.holds(`{"shares":200,"cores":4}`)
		s.Ignored = ""
		s.update(`{"cores":8}`, "replace /cores")
	},
}
