package cpu_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

func TestDiffTellsEditsFromDriftAndRewrites(t *testing.T) {
	platform := cpu.Platform{
		Fields: map[cpu.Field]cpu.Support{cpu.FieldArch: {Effect: computeattr.Replace}, cpu.FieldRequest: {}, cpu.FieldShares: {}},
	}
	applied := cpu.Spec{Arch: new("x86_64"), Request: new(0.5)}
	in := cpu.Input{
		Previous: applied, Applied: applied, Echo: cpu.Spec{Arch: new("x86_64"), Request: new(2.0)},
		Config: cpu.Spec{Arch: new("amd64"), Request: new(0.5), Shares: new(100)},
		Remote: cpu.Spec{Arch: new("aarch64"), Request: new(2.0)},
	}
	plan, err := platform.Diff(in)
	require.NoError(t, err)
	require.Len(t, plan.Drift(), 2)
	assert.Equal(t, "/arch", plan.Drift()[0].Path)
	assert.Equal(t, computeattr.Unexplained, plan.Drift()[1].Verdict, "a request of 0.5 was stored as 2")
	edit, err := editOf(platform, plan)
	require.NoError(t, err)
	assert.Equal(t, cpu.Edit{Set: cpu.Spec{Shares: new(100)}}, edit, "neither is written back")

	in.Config.Arch = new("s390x")
	plan, err = platform.Diff(in)
	require.NoError(t, err)
	assert.Equal(t, computeattr.Replace, plan.Effect())
}

func TestRefuse(t *testing.T) {
	var refusal error = &cpu.FieldError{Field: cpu.FieldShares, Err: errors.New("set it on create")}
	platform := cpu.Platform{Refuse: func(cpu.Input) error { return refusal }}
	plan, err := platform.Diff(cpu.Input{Config: cpu.Spec{Shares: new(100)}})
	require.NoError(t, err)
	assert.Equal(t, computeattr.Refused, plan.Effect())
	_, err = editOf(platform, plan)
	assert.EqualError(t, err, "shares: set it on create")

	refusal = errors.New("names no field")
	_, err = platform.Diff(cpu.Input{})
	assert.Equal(t, refusal, err)
}

func TestAnUnknownEchoExplainsNothing(t *testing.T) {
	spec := cpu.Spec{Shares: new(100)}
	plan, err := cpu.Platform{}.Diff(cpu.Input{Previous: spec, Applied: spec, Config: spec})
	require.NoError(t, err)
	assert.Len(t, plan.Changes(), 1)
}

func TestForbid(t *testing.T) {
	platform := cpu.Platform{}.Forbid(computeattr.PowerCycle)
	old := cpu.Spec{Cores: new(2), Shares: new(100)}
	for config, want := range map[*cpu.Spec]computeattr.Effect{
		{Cores: new(2), Shares: new(200)}: computeattr.Live,
		{Cores: new(4), Shares: new(100)}: computeattr.Refused,
		{Shares: new(100)}:                computeattr.Refused,
	} {
		plan, err := platform.Diff(cpu.Input{Previous: old, Config: *config, Remote: old})
		require.NoError(t, err)
		assert.Equal(t, want, plan.Effect(), plan)
	}
}
