package cputest

import (
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

// API is a platform with one machine.
type API struct {
	// CPU is what Read returns.
	CPU cpu.Spec

	sent     []string // the last update's changes, as "op path"
	failing  bool
	host     *nodeinfo.Info // nil if the resource does not check its host
	hostErr  error
	hostRead int

	platform  *cpu.Platform // nil unless it is looked up for each resource
	lookupErr error

	rewrite func(*cpu.Spec) // what the server makes of each request
}

// Create makes the machine.
func (a *API) Create(spec cpu.Spec) {
	a.CPU = spec.Normalize()
	if spec.Model != nil && *spec.Model == "" {
		a.CPU.Model = nil
	}
	a.settle()
}

// Update carries out a plan.
func (a *API) Update(plan computeattr.Plan) (err error) {
	if a.failing {
		return errors.New("the server is down")
	}
	a.sent = nil
	for _, change := range plan.Changes() {
		a.sent = append(a.sent, string(change.Op)+" "+change.Path)
	}
	a.CPU, err = cpu.Parse([]byte(plan.Merged().String()))
	a.settle()
	return err
}

func (a *API) settle() {
	if a.rewrite != nil {
		a.rewrite(&a.CPU)
	}
}

// ChecksHost says whether the resource should call CheckHost with [API.Host].
func (a *API) ChecksHost() bool { return a.host != nil }

// Host describes the machine's host.
func (a *API) Host() (nodeinfo.Info, error) {
	a.hostRead++
	return *a.host, a.hostErr
}

// platform takes every field. A new architecture needs a new machine.
func platform() cpu.Platform {
	p := cpu.Platform{Name: "acme", Fields: map[cpu.Field]cpu.Support{}, Defaults: cpu.Spec{Model: new("base")}}
	for _, field := range cpu.Fields() {
		p.Fields[field] = cpu.Support{Effect: computeattr.PowerCycle}
	}
	p.Fields[cpu.FieldArch] = cpu.Support{Effect: computeattr.Replace}
	p.Fields[cpu.FieldShares] = cpu.Support{Min: 2, Max: 1000}
	p.Verify = func(spec cpu.Spec) ([]cpu.Warning, error) {
		if spec.Model != nil && *spec.Model == "Future" {
			return []cpu.Warning{{Field: cpu.FieldModel, Message: "a newer server may have it"}}, nil
		}
		return nil, nil
	}
	return p
}

// Serve returns a provider whose resource has block, and talks to api.
type Serve func(block cpublock.Block, api *API) tfprotov5.ProviderServer

// story is one test, on a machine of its own.
type story struct {
	*Core
	api   *API
	serve Serve
}

// Run runs every test of the cpu block on one adapter.
func Run(t *testing.T, serve Serve) {
	for _, stories := range []map[string]func(*story){changeStories, safetyStories, stateStories, echoStories, checkStories, choiceStories, reportStories} {
		for name, tell := range stories {
			t.Run(name, func(t *testing.T) {
				s := &story{Core: &Core{Terraform: &tftest.Terraform{TB: t}}, serve: serve}
				s.restart(cpublock.Block{Platform: platform()}, &API{})
				tell(s)
			})
		}
	}
}

func (s *story) restart(block cpublock.Block, api *API) {
	s.Core, s.api = NewCore(s.TB, s.serve(block, api)), api
}

func (s *story) spec(text string) cpu.Spec {
	spec, err := cpu.Parse([]byte(text))
	require.NoError(s, err)
	return spec
}

// outside replaces the machine's CPU behind Terraform's back, and refreshes.
func (s *story) outside(text string) {
	s.Helper()
	s.api.CPU = s.spec(text)
	require.Zero(s, s.Refresh())
}

func (s *story) holds(text string) {
	s.Helper()
	actual, err := computeattr.From(s.api.CPU)
	require.NoError(s, err)
	require.True(s, s.spec(text).Equal(s.api.CPU), "the machine has %v", actual)
}

// update applies block, and checks what the server was asked to change.
func (s *story) update(block string, sent ...string) tftest.Plan {
	s.Helper()
	p := s.Apply(block)
	require.Equal(s, "update", p.Action)
	require.ElementsMatch(s, sent, s.api.sent)
	return p
}
