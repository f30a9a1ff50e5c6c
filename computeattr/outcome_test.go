package computeattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// resource keeps what a provider would store between applies.
type resource struct {
	t      *testing.T
	rules  computeattr.Rules
	last   computeattr.Outcome
	remote computeattr.Blob
}

func created(t *testing.T, rules, config, remote string) *resource {
	parsed, err := computeattr.ParseRules([]byte(rules))
	require.NoError(t, err)
	m := &resource{t: t, rules: computeattr.MustRules(echoEverywhere).MustExtend(parsed.All()...)}
	m.apply(config, remote)
	return m
}

func (m *resource) input(config string) computeattr.Input {
	return computeattr.Input{Previous: m.last.Applied, Config: blob(config), Remote: m.remote, Applied: m.last.Applied, Echo: m.last.Echo}
}

func (m *resource) apply(config, after string) {
	m.t.Helper()
	var err error
	m.last, err = m.rules.Outcome(m.input(config), blob(after))
	require.NoError(m.t, err)
	m.remote = blob(after)
}

func (m *resource) plans(config string, want ...string) {
	m.t.Helper()
	plan, err := m.rules.Plan(m.input(config))
	require.NoError(m.t, err)
	assert.Equal(m.t, want, summary(plan), "%+v", m.last)
}

func TestRewriteIsAdoptedOnce(t *testing.T) {
	m := created(t, "", `{"mode":"770","n":1}`, `{"mode":"0770","n":1,"uuid":"u"}`)
	assert.Equal(t, []string{"/mode"}, m.last.Adopted)
	assert.Equal(t, `{"mode":"0770","n":1}`, m.last.Echo.String())
	m.apply(`{"mode":"770","n":2}`, `{"mode":"0770","n":2,"uuid":"u"}`)
	assert.Empty(t, m.last.Adopted)
	m.plans(`{"mode":"770","n":2}`)
}

func TestEditThatRewritesAnotherValue(t *testing.T) {
	m := created(t, "", `{"vcpu":2,"cpu":1}`, `{"vcpu":2,"cpu":2}`)
	m.apply(`{"vcpu":4,"cpu":1}`, `{"vcpu":4,"cpu":4}`)
	assert.Equal(t, []string{"/cpu"}, m.last.Adopted)
	m.plans(`{"vcpu":4,"cpu":1}`)
}

// Each row has a value that the server rewrites, an edit of it, and drift of it.
var rewritten = map[string]struct{ rules, config, echo, edit, drift, change string }{
	"member": {``, `{"m":"770"}`, `{"m":"0770"}`, `{"m":"750"}`, `{"m":"0700"}`, "replace /m"},
	"in a string": {`[{"path":"/s","embedded":"properties"}]`,
		`{"s":"m=770"}`, `{"s":"m=0770,id=1"}`, `{"s":"m=750"}`, `{"s":"m=0700,id=1"}`, "replace /s/m"},
	"in a keyed list": {`[{"path":"/l","keyed_by":["n"]}]`,
		`{"l":[{"n":1,"m":"7"}]}`, `{"l":[{"n":0},{"n":1,"m":"07"}]}`, `{"l":[{"n":1,"m":"5"}]}`, `{"l":[{"n":0},{"n":1,"m":"00"}]}`, "replace /l/0/m"},
	"in an undeclared list": {``, `{"l":[{"m":"7"}]}`, `{"l":[{"m":"07"}]}`, `{"l":[{"m":"5"}]}`, `{"l":[{"m":"00"}]}`, "replace /l"},
	"a list that grows":     {``, `{"l":[1]}`, `{"l":[1,9]}`, `{"l":[2]}`, `{"l":[9]}`, "replace /l"},
	"a list that is sorted": {``, `{"l":["b","a"]}`, `{"l":["a","b"]}`, `{"l":["b","c"]}`, `{"l":["a","x"]}`, "replace /l"},
	"read from elsewhere": {`[{"path":"/m","read_from":"/r/m"}]`,
		`{"m":"7"}`, `{"r":{"m":"07"}}`, `{"m":"5"}`, `{"r":{"m":"00"}}`, "replace /m"},
	"an amount": {`[{"path":"/m","quantity":"libvirt","unit_from":"u"}]`,
		`{"m":1,"u":"MB"}`, `{"m":1024,"u":"KiB"}`, `{"m":2,"u":"MB"}`, `{"m":4,"u":"MiB"}`, "replace /m"},
}

func TestIgnoredEditStaysAChange(t *testing.T) {
	for name, c := range rewritten {
		t.Run(name, func(t *testing.T) {
			m := created(t, c.rules, c.config, c.echo)
			m.plans(c.config)
			for range 2 {
				m.apply(c.edit, c.echo)
				assert.Len(t, m.last.Ignored, 1)
				m.plans(c.edit, c.change)
			}
			m.plans(c.config)
		})
	}
}

func TestDriftLeftAloneIsNotAdopted(t *testing.T) {
	for name, c := range rewritten {
		t.Run(name, func(t *testing.T) {
			m := created(t, c.rules, c.config, c.echo)
			m.remote = blob(c.drift)
			m.apply(c.config, c.drift)
			assert.Empty(t, append(m.last.Adopted, m.last.Ignored...))
			m.plans(c.config, c.change)
			m.remote = blob(c.echo)
			m.plans(c.config)
		})
	}
}

func TestEditInAListThatTheServerSorts(t *testing.T) {
	m := created(t, "", `{"l":[{"n":"b","v":1},{"n":"a","v":1}]}`, `{"l":[{"n":"a","v":1},{"n":"b","v":1}]}`)
	const edited = `{"l":[{"n":"b","v":2},{"n":"a","v":1}]}`
	m.apply(edited, `{"l":[{"n":"a","v":1},{"n":"b","v":2}]}`)
	assert.Empty(t, m.last.Ignored)
	m.plans(edited)
}

func TestItemsThatTheServerIgnores(t *testing.T) {
	const keyed, one, two = `[{"path":"/l","keyed_by":["n"]}]`, `{"l":[{"n":1}]}`, `{"l":[{"n":1},{"n":2}]}`
	m := created(t, keyed, one, one)
	m.apply(two, one)
	assert.Equal(t, []string{"/l/1"}, m.last.Ignored)
	m.plans(two, "add /l/1")

	m = created(t, keyed, two, one)
	assert.Equal(t, []string{"/l/1"}, m.last.Ignored)
	m.plans(two, "add /l/1")

	m = created(t, keyed, two, two)
	m.apply(one, two)
	assert.Equal(t, []string{"/l/1"}, m.last.Released)
}

func TestIgnoredRemovalMovesNoItem(t *testing.T) {
	const remote = `{"l":[{"img":"a","id":0},{"img":"b","id":1},{"img":"c","id":2}]}`
	m := created(t, `[{"path":"/l","indexed":true,"ranked":true}]`, `{"l":[{"img":"a"},{"img":"b"},{"img":"c"}]}`, remote)
	m.apply(`{"l":[{"img":"a"},{"img":"c"}]}`, remote)
	assert.Equal(t, []string{"/l/1"}, m.last.Released)
	plan, err := m.rules.Plan(m.input(`{"l":[{"img":"a"},{"img":"c","gb":2}]}`))
	require.NoError(t, err)
	assert.Equal(t, `{"l":[{"img":"a","id":0},{"img":"b","id":1},{"img":"c","id":2,"gb":2}]}`, plan.Merged().String())
}

func TestAlternativeThatTheServerSwaps(t *testing.T) {
	m := created(t, `[{"path":"","one_of":["a","b","c"]}]`, `{"a":{}}`, `{"a":{}}`)
	m.apply(`{"b":{}}`, `{"c":{}}`)
	m.plans(`{"b":{}}`)
	m.remote = blob(`{"a":{}}`)
	m.apply(`{"b":{}}`, `{"a":{}}`)
	m.plans(`{"b":{}}`, "add /b", "remove /a")
}

func TestOutcomeKeepsNoOtherSecret(t *testing.T) {
	const rules = `[{"path":"/pw","sensitive":true},{"path":"/token","sensitive":true},{"path":"/m","read_from":"/r"}]`
	m := created(t, rules, `{"pw":"old"}`, `{"pw":"old","token":"generated"}`)
	assert.NotContains(t, m.last.Echo.String(), "generated")
	m.apply(`{"pw":"new"}`, `{"pw":"old"}`)
	assert.NotContains(t, m.last.Applied.String()+m.last.Echo.String(), "old")
	m.plans(`{"pw":"new"}`, "replace /pw")
}
