package cputest

import (
	"errors"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

// host has two cells of two CPUs, and cannot run the model "big".
func host() *nodeinfo.Info {
	return &nodeinfo.Info{
		Arch: "x86_64", LogicalCPUs: new(4), Features: []string{"aes"}, FeaturesComplete: true,
		Models: []nodeinfo.Model{{Name: "small", Usable: new(true)}, {Name: "big", Usable: new(false), Blockers: []string{"avx2"}}},
		Topology: []nodeinfo.Cell{
			{ID: 0, CPUs: []nodeinfo.CPU{{ID: 0}, {ID: 1}}},
			{ID: 1, CPUs: []nodeinfo.CPU{{ID: 2}, {ID: 3}}},
		},
	}
}

var checkStories = map[string]func(*story){
	"bad values are refused by name": func(s *story) {
		for block, want := range map[string]string{
			`{"cores":0}`:                        "Invalid cpu.cores: the minimum is 1, not 0",
			`{"cores":0,"model":"?"}`:            "Invalid cpu.cores: the minimum is 1, not 0",
			`{"cores":1e12}`:                     "cores",
			`{"shares":1001}`:                    "Invalid cpu.shares: the maximum on acme is 1000, not 1001",
			`{"limit":-1}`:                       "Invalid cpu.limit",
			`{"arch":""}`:                        "Invalid cpu.arch",
			`{"affinity":""}`:                    "Invalid cpu.affinity",
			`{"affinity":"5-2"}`:                 "Invalid cpu.affinity",
			`{"features":{"aes":"on"}}`:          `Invalid cpu.features: "aes": no such policy`,
			`{"pins":{"first":"0"}}`:             `Invalid cpu.pins: "first"`,
			`{"sockets":1,"cores":6,"online":8}`: "Invalid cpu.online: 8 exceeds the maximum of 6",
			`{"sockets":2,"cores":2,"vcpus":6}`:  "Invalid cpu.vcpus: 6 differs from the topology's product, 4",
		} {
			assert.Contains(s, s.Plan(block).Errors, want, block)
		}
	},
	"a doubtful value is a warning": func(s *story) {
		assert.Equal(s, "Check cpu.model: a newer server may have it\n", s.Apply(`{"model":"Future"}`).Warnings)
	},
	"the provider chooses the fields": func(s *story) {
		names := func() (all []string) {
			for _, a := range s.Schema().Block.BlockTypes[0].Block.Attributes {
				all = append(all, a.Name)
			}
			return all
		}
		s.restart(cpublock.Block{Platform: platform(), Fields: []cpu.Field{cpu.FieldVCPUs, cpu.FieldModel}}, &API{})
		assert.ElementsMatch(s, []string{"model", "vcpus"}, names())
		s.Apply(`{"vcpus":2}`)
		s.outside(`{"sockets":2,"cores":1,"shares":5}`)
		s.Settled(`{"vcpus":2}`)

		s.restart(cpublock.Block{Platform: cpu.Platform{Fields: map[cpu.Field]cpu.Support{cpu.FieldCores: {}}}}, &API{})
		assert.Equal(s, []string{"cores"}, names())
		s.restart(cpublock.Block{}, &API{})
		assert.Len(s, names(), len(cpu.Fields()))
		s.Apply(everyField)

		s.restart(cpublock.Block{Fields: []cpu.Field{"cores", "socket"}}, &API{})
		assert.Contains(s, s.Plan(`{}`).Errors, `CPUBlock.Fields has "socket"`)
	},
	"the host is checked at plan time": func(s *story) {
		s.restart(cpublock.Block{Platform: platform()}, &API{host: host()})
		for block, want := range map[string]string{
			`{"pins":{"0":"7"}}`:                 "cpu.pins does not fit the host: the host has no online CPU 7, pinned for vCPU 0; choose from 0-3 [cpu_missing]",
			`{"pins":{"0":"7","1":"?"}}`:         "cpu.pins does not fit the host",
			`{"affinity":"4","model":"?"}`:       "cpu.affinity does not fit the host",
			`{"model":"big"}`:                    "[model_unusable]",
			`{"features":{"avx512f":"require"}}`: "[feature_missing]",
		} {
			assert.Contains(s, s.Plan(block).Errors, want, block)
		}
		assert.Contains(s, s.Plan(`{"affinity":"1-2"}`).Warnings, "cpu.affinity suits the host poorly")
		assert.Contains(s, s.Plan(`{"sockets":2,"cores":4}`).Warnings, "[vcpus_over_host]")
		for _, block := range []string{`{"affinity":"?"}`, `{"model":"big","features":"?"}`, `{"model":"small","affinity":"0-1"}`} {
			assert.Zero(s, s.Plan(block).Outcome, block)
		}
	},
	"the host check minds what the user does not manage": func(s *story) {
		s.restart(cpublock.Block{Platform: platform()}, &API{host: host()})
		s.Apply("")
		s.outside(`{"model":"big"}`)
		assert.Empty(s, s.Plan(`{"shares":100}`).Errors)
		s.outside(`{"model":"small","features":{"avx2":"disable"}}`)
		assert.Empty(s, s.Plan(`{"model":"big"}`).Errors)
	},
	"a host that does not say is unverified": func(s *story) {
		s.restart(cpublock.Block{Platform: platform()}, &API{host: &nodeinfo.Info{}})
		p := s.Plan(`{"affinity":"7"}`)
		assert.Equal(s, "create", p.Action)
		assert.Regexp(s, `^cpu.affinity could not be checked against the host: .*\n$`, p.Warnings)
	},
	"the host is read only for a change": func(s *story) {
		s.restart(cpublock.Block{Platform: platform()}, &API{host: host()})
		s.Apply(`{}`)
		assert.Zero(s, s.api.hostRead)
		s.Apply(`{"affinity":"0"}`)
		s.api.hostErr = errors.New("no route")
		s.Settled(`{"affinity":"0"}`)
		s.Title = "moved"
		assert.Contains(s, s.Plan(`{"affinity":"0"}`).Errors, "reading the host to check against: no route")
	},
}
