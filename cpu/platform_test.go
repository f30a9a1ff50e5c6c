package cpu_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// small has sockets and cores, and turns a bare number of vCPUs into sockets.
var small = cpu.Platform{
	Name: "Small",
	Fields: map[cpu.Field]cpu.Support{
		cpu.FieldArch:     {Effect: computeattr.Replace},
		cpu.FieldModel:    {Effect: computeattr.PowerCycle},
		cpu.FieldFeatures: {Effect: computeattr.PowerCycle},
		cpu.FieldSockets:  {Max: 16, Effect: computeattr.PowerCycle},
		cpu.FieldCores:    {Effect: computeattr.PowerCycle},
		cpu.FieldVCPUs:    {Effect: computeattr.PowerCycle},
		cpu.FieldLimit:    {Min: 0.01, Max: 128},
	},
	Defaults: cpu.Spec{Arch: new("x86_64"), Model: new("kvm64"), Sockets: new(1), Cores: new(1)},
	Derive: func(s cpu.Spec) cpu.Spec {
		if s.VCPUs != nil && s.Sockets == nil && s.Cores == nil {
			s.Sockets = s.VCPUs
		}
		return s
	},
}

func TestPlatformValidate(t *testing.T) {
	for _, c := range []struct{ spec, fields, cause string }{
		{spec: `{"dies":1,"clusters":1,"threads":1,"numa":false,"dedicated":false,"limit":0,"pins":{},"vcpus":2,"online":2}`},
		{spec: `{"sockets":2,"cores":2,"online":4}`},
		{`{"threads":2,"numa":true,"shares":5,"affinity":"1"}`, "threads numa shares affinity", "Small cannot express"},
		{`{"vcpus":4,"online":2}`, "online", "cannot express"},
		{`{"online":2}`, "online", "cannot express"},
		{`{"sockets":17}`, "sockets", "the maximum on Small is 16, not 17"},
		{`{"limit":0.001}`, "limit", "the minimum on Small is 0.01, not 0.001"},
		{`{"cores":0,"limit":129}`, "cores limit", "minimum is 1"},
	} {
		_, err := small.Validate(spec(t, c.spec))
		assert.Equal(t, c.fields, faults(t, err), c.spec)
		if c.fields != "" {
			assert.ErrorContains(t, err, c.cause)
		}
	}
	_, err := cpu.Platform{}.Validate(spec(t, everyField))
	assert.NoError(t, err)
}

func TestVerifySeesOnlyValidNormalisedFields(t *testing.T) {
	refuse := func(field cpu.Field) error { return &cpu.FieldError{Field: field, Err: errors.New("no")} }
	platform := cpu.Platform{Verify: func(s cpu.Spec) ([]cpu.Warning, error) {
		assert.Equal(t, `{"arch":"aarch64"}`, text(t, s))
		return []cpu.Warning{{Field: cpu.FieldModel, Message: "new"}}, errors.Join(refuse(cpu.FieldArch), refuse(cpu.FieldNUMA))
	}}
	warnings, err := platform.Validate(spec(t, `{"arch":"arm64","cores":0}`))
	assert.Equal(t, "cores arch numa", faults(t, err))
	require.Len(t, warnings, 1)
	assert.Equal(t, "model: new", warnings[0].String())
}

func TestEffective(t *testing.T) {
	oneVCPU := cpu.Platform{Defaults: cpu.Spec{VCPUs: new(1)}}
	for _, c := range []struct {
		platform   cpu.Platform
		spec, want string
	}{
		{small, `{"model":""}`, `{"arch":"x86_64","model":"kvm64","sockets":1,"cores":1,"vcpus":1,"online":1}`},
		{small, `{"vcpus":4}`, `{"arch":"x86_64","model":"kvm64","sockets":4,"cores":1,"vcpus":4,"online":4}`},
		{small, `{"vcpus":4,"cores":2}`, `{"arch":"x86_64","model":"kvm64","cores":2,"vcpus":4,"online":4}`},
		{oneVCPU, `{"sockets":2,"cores":3,"online":5}`, `{"sockets":2,"cores":3,"vcpus":6,"online":5}`},
		{oneVCPU, `{"online":3}`, `{"vcpus":3,"online":3}`},
		{oneVCPU, `{"cores":2,"online":3}`, `{"cores":2,"vcpus":4,"online":3}`},
		{cpu.Platform{}, `{"model":""}`, `{"vcpus":1,"online":1}`},
	} {
		got, err := c.platform.Effective(spec(t, c.spec))
		require.NoError(t, err)
		assert.JSONEq(t, c.want, text(t, got), c.spec)
	}
	_, err := small.Effective(spec(t, `{"cores":0}`))
	assert.Equal(t, "cores", faults(t, err))
}

func TestDiff(t *testing.T) {
	var plain cpu.Platform
	for _, c := range []struct {
		name                     string
		platform                 cpu.Platform
		previous, config, remote string
		want                     string
		effect                   computeattr.Effect
	}{
		{name: "unset fields are the server's", remote: everyField},
		{name: "spellings", config: `{"arch":"amd64","features":{"sse4_1":"require"},"affinity":"0-3,^2","limit":1.50}`,
			remote: `{"arch":"x86_64","features":{"sse4.1":"require","aes":"force"},"affinity":"3,0,1","limit":1.5}`},
		{name: "neutral values", config: `{"threads":1,"numa":false,"limit":0,"features":{},"model":""}`},
		{name: "defaults", platform: small, config: `{"model":"kvm64","cores":1,"vcpus":1}`},
		{name: "reset to a stored default", platform: small, previous: `{"model":"EPYC"}`, config: `{"model":""}`, remote: `{"model":"kvm64"}`},
		{name: "reset of an empty model", platform: small, config: `{"model":""}`, remote: `{"model":""}`},
		{name: "a dropped reset owned no model", platform: small, previous: `{"model":""}`, remote: `{"model":"EPYC"}`},
		{name: "a field that the platform lacks", platform: small, config: `{"vcpus":2,"online":2}`, remote: `{"vcpus":2,"online":1}`},
		{name: "a dropped default destroys nothing", platform: small, previous: `{"arch":"amd64"}`, remote: `{"arch":"x86_64"}`},
		{name: "a dropped count that follows anyway", previous: `{"vcpus":4}`, config: `{"sockets":2,"cores":2}`, remote: `{"sockets":2,"cores":2,"vcpus":4}`},
		{"reset", small, `{"model":"EPYC"}`, `{"model":""}`, `{"model":"EPYC"}`, "remove /model", computeattr.PowerCycle},
		{"to the default", small, ``, `{"model":"kvm64"}`, `{"model":"EPYC"}`, "replace /model", computeattr.PowerCycle},
		{"from the default", small, ``, `{"model":"EPYC"}`, ``, "replace /model", computeattr.PowerCycle},
		{"a derived count outranks a default", small, ``, `{"sockets":1}`, `{"vcpus":4}`, "replace /sockets", computeattr.PowerCycle},
		{"a dropped count that the server echoes", small, `{"vcpus":4}`, ``, `{"sockets":4,"cores":1,"vcpus":4}`, "remove /vcpus", computeattr.PowerCycle},
		{"a dropped count that the server implies", small, `{"vcpus":4}`, ``, `{"sockets":2,"cores":2}`, "remove /vcpus", computeattr.PowerCycle},
		{name: "a dropped arch destroys nothing", platform: small, previous: `{"arch":"arm64"}`, remote: `{"arch":"aarch64"}`},
		{"another arch", small, `{"arch":"arm64"}`, `{"arch":"amd64"}`, `{"arch":"aarch64"}`, "replace /arch", computeattr.Replace},
		{"zero is a value", plain, ``, `{"limit":0}`, `{"limit":2}`, "replace /limit", computeattr.Live},
		{"a first model", plain, ``, `{"model":"EPYC"}`, ``, "add /model", computeattr.PowerCycle},
		{"first keys", plain, ``, `{"features":{"aes":"require"},"pins":{"0":"1"}}`, ``, "add /features/aes, add /pins/0", computeattr.PowerCycle},
		{"only the user's keys go", plain, `{"features":{"sse3":"require"}}`, ``, `{"features":{"pni":"require","aes":"force"}}`, "remove /features/pni", computeattr.PowerCycle},
		{"the last key", plain, `{"pins":{"0":"1"}}`, ``, `{"pins":{"0":"1"}}`, "remove /pins/0", computeattr.Live},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := spec(t, c.config)
			plan, err := c.platform.Diff(cpu.Input{Previous: spec(t, c.previous), Config: config, Remote: spec(t, c.remote)})
			require.NoError(t, err)
			var changes []string
			for _, change := range plan.Changes() {
				changes = append(changes, string(change.Op)+" "+change.Path)
			}
			assert.Equal(t, c.want, strings.Join(changes, ", "))
			assert.Equal(t, c.effect, plan.Effect())
			assert.Equal(t, spec(t, c.config), config)

			again, err := c.platform.Diff(cpu.Input{Previous: config, Config: config, Remote: spec(t, plan.Merged().String())})
			require.NoError(t, err)
			assert.Empty(t, again.Changes(), "the plan does not converge")
		})
	}
}

func TestMergedKeepsACountThatWasOnlyImplied(t *testing.T) {
	plan, err := cpu.Platform{}.Diff(cpu.Input{Config: spec(t, `{"vcpus":8,"online":4}`), Remote: spec(t, `{"vcpus":4}`)})
	require.NoError(t, err)
	assert.Len(t, plan.Changes(), 1)
	assert.JSONEq(t, `{"vcpus":8,"online":4}`, plan.Merged().String())
}

func TestDiffErrors(t *testing.T) {
	_, err := small.Diff(cpu.Input{Config: spec(t, `{"threads":2}`)})
	assert.Equal(t, "threads", faults(t, err))
	_, err = small.Diff(cpu.Input{Remote: spec(t, `{"cores":0}`)})
	assert.ErrorContains(t, err, "the server's CPU: cores: the minimum is 1")
	_, err = small.Diff(cpu.Input{Config: spec(t, `{"vcpus":4}`), Remote: spec(t, `{"sockets":2,"cores":2,"vcpus":3}`)})
	assert.NoError(t, err, "a guest whose counts disagree can still be repaired")
}

// editOf returns what a platform's Apply asks of the function that writes its document.
func editOf(platform cpu.Platform, plan computeattr.Plan) (edit cpu.Edit, err error) {
	decode := func(computeattr.Blob) (cpu.Spec, error) { return cpu.Spec{}, nil }
	_, err = platform.WithCodec(decode, func(base computeattr.Blob, asked cpu.Edit) (computeattr.Blob, error) {
		edit = asked
		return base, nil
	}).Codec.Apply(computeattr.Blob{}, plan)
	return edit, err
}

func TestEdit(t *testing.T) {
	var plain cpu.Platform
	for _, c := range []struct{ name, previous, config, remote, clear, set string }{
		{"no change", ``, `{"cores":2}`, `{"cores":2}`, "[]", `{}`},
		{"counts that stay are not written", `{"shares":5}`, `{"cores":2,"limit":1}`, `{"cores":2,"shares":5}`, "[shares]", `{"limit":1}`},
		{"a dropped model is a reset", `{"model":"EPYC"}`, ``, `{"model":"EPYC"}`, "[]", `{"model":""}`},
		{"others' keys stay", `{"pins":{"0":"1"}}`, ``, `{"pins":{"0":"1","1":"2"},"features":{"aes":"force"}}`, "[]", `{"pins":{"1":"2"}}`},
		{"others' sockets stay", `{"cores":2}`, ``, `{"sockets":4,"cores":2,"vcpus":8,"online":8}`, "[cores vcpus online]", `{}`},
		{"a size that equals the new one still goes", `{"vcpus":4}`, `{"cores":4}`, `{"sockets":4,"cores":1,"vcpus":4}`,
			"[sockets dies clusters threads vcpus]", `{"cores":4}`},
	} {
		plan, err := plain.Diff(cpu.Input{Previous: spec(t, c.previous), Config: spec(t, c.config), Remote: spec(t, c.remote)})
		require.NoError(t, err)
		edit, err := editOf(plain, plan)
		require.NoError(t, err)
		assert.Equal(t, c.clear, fmt.Sprint(edit.Clear), c.name)
		assert.JSONEq(t, c.set, text(t, edit.Set), c.name)
	}
}

func TestEditErrors(t *testing.T) {
	plan, err := cpu.Platform{}.Diff(cpu.Input{Previous: spec(t, `{"request":2}`), Remote: spec(t, `{"request":2}`)})
	require.NoError(t, err)
	_, err = editOf(cpu.Platform{Forget: []cpu.Field{cpu.FieldRequest}}, plan)
	assert.ErrorContains(t, err, "request: a guest on the platform cannot lose this field")

	plan, err = computeattr.Rules{}.Plan(computeattr.Input{Config: computeattr.MustParse(`{"memory":1}`)})
	require.NoError(t, err)
	_, err = editOf(small, plan)
	assert.ErrorContains(t, err, "not one from cpu.Platform.Diff: memory")
}
