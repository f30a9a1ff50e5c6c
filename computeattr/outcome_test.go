package computeattr_test

import (
	"slices"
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

func TestOutcomeTellsEachVerdictOnce(t *testing.T) {
	m := created(t, "", `{"mode":"770","net":"lan","cpus":16,"n":1}`, `{"mode":"0770","net":"id-7","cpus":4,"n":1,"uuid":"u"}`)
	assert.Equal(t, []string{"/net"}, m.last.Adopted)
	assert.Equal(t, []string{"/cpus"}, m.last.Lost)
	assert.Equal(t, `{"mode":"0770","net":"id-7","cpus":4,"n":1}`, m.last.Echo.String())
	const edited = `{"mode":"770","net":"lan","cpus":16,"n":2}`
	m.apply(edited, `{"mode":"0770","net":"id-7","cpus":4,"n":2,"uuid":"u"}`)
	assert.Empty(t, slices.Concat(m.last.Adopted, m.last.Lost, m.last.Ignored))
	m.plans(edited, "replace /cpus")
}

func TestAnItemThatWasNotMadeTakesNoOther(t *testing.T) {
	const ranked = `[{"path":"/l","indexed":true,"ranked":true}]`
	for _, c := range []struct{ rules, config, held, edit, change string }{
		{ranked, `{"t":1}`, `{"t":1,"l":[{"n":"sys","s":80,"id":2}]}`, `{"t":1,"l":[{"n":"b","s":10}]}`, "add /l/0"},
		{ranked, `{"l":[{"s":10}]}`, `{"l":[{"s":10,"id":1},{"s":20,"id":2}]}`, `{"l":[{"s":10},{"s":20}]}`, "add /l/1"},
		{`[{"path":"/l","keyed_by":["n"]}]`, `{"t":1}`, `{"t":1,"l":[{"n":"sys","s":8}]}`, `{"t":1,"l":[{"n":"b","s":8}]}`, "add /l/0"},
	} {
		m := created(t, c.rules, c.config, c.held)
		for range 2 {
			m.apply(c.edit, c.held)
			m.plans(c.edit, c.change)
		}
		m.plans(c.config)
	}

	const config = `{"t":2,"l":[{"n":"b","s":8}]}`
	m := created(t, `[{"path":"/l","keyed_by":["n"]}]`, `{"t":1,"l":[{"n":"b","s":8}]}`, `{"t":1,"l":[{"n":"b","s":8},{"n":"sys","s":8}]}`)
	m.apply(config, `{"t":2,"l":[{"n":"sys","s":8}]}`)
	m.plans(config, "add /l/0")
}

// In each row the server holds the same before and after the edit.
func TestEditsThatChangeNothingOnTheServer(t *testing.T) {
	for name, c := range map[string]struct{ rules, config, held, edit, change string }{
		"a unit for a bare number":  {``, `{"v":4096}`, `{"v":4096}`, `{"v":"4096G"}`, "replace /v"},
		"an empty text":             {``, `{"n":1}`, `{"n":1}`, `{"n":1,"description":""}`, ""},
		"upper case":                {``, `{"mac":"aa:bb"}`, `{"mac":"aa:bb"}`, `{"mac":"AA:BB"}`, ""},
		"upper case in a list":      {``, `{"l":[{"mac":"aa"},{"mac":"bb"}]}`, `{"l":[{"mac":"aa","id":1},{"mac":"bb","id":2}]}`, `{"l":[{"mac":"AA"},{"mac":"bb"}]}`, ""},
		"another unit":              {``, `{"m":"4096M"}`, `{"m":"4096M"}`, `{"m":"4G"}`, ""},
		"another unit in a sibling": {``, `{"m":1024,"m_unit":"MiB"}`, `{"m":1048576,"m_unit":"KiB"}`, `{"m":1,"m_unit":"GiB"}`, ""},
		"a mask again":              {``, `{"pw":"one"}`, `{"pw":"****"}`, `{"pw":"two"}`, ""},
		"it rounds alike":           {``, `{"vram":9000}`, `{"vram":16384}`, `{"vram":10000}`, ""},
		"it is sorted again":        {``, `{"l":["c","b","a"]}`, `{"l":["a","b","c"]}`, `{"l":["b","c","a"]}`, ""},

		"it may round, or not":  {``, `{"vram":16384}`, `{"vram":16384}`, `{"vram":10000}`, "replace /vram"},
		"back to the default":   {``, `{"cache":"none"}`, `{"cache":"none"}`, `{"cache":"default"}`, "replace /cache"},
		"a secret's case":       {`[{"path":"/pw","sensitive":true}]`, `{"pw":"abc"}`, `{"pw":"abc"}`, `{"pw":"ABC"}`, "replace /pw"},
		"the server decides":    {`[{"path":"","server_decides":true}]`, `{"net":"lan"}`, `{"net":"id-7"}`, `{"net":"dmz"}`, "replace /net"},
		"an item that stays":    {``, `{"l":["a","b"]}`, `{"l":["a","b","x"]}`, `{"l":["a"]}`, "replace /l"},
		"a word that stays":     {``, `{"tags":"a,b"}`, `{"tags":"a,b,x"}`, `{"tags":"a"}`, "replace /tags"},
		"an item that is new":   {``, `{"l":["a"]}`, `{"l":["a","x"]}`, `{"l":["a","b"]}`, "replace /l"},
		"a swap":                {``, `{"l":["a","b"]}`, `{"l":["a","b"]}`, `{"l":["b","a"]}`, "replace /l"},
		"an amount beside unit": {``, `{"m":128,"unit":"MiB"}`, `{"m":131072,"unit":"KiB"}`, `{"m":64,"unit":"MiB"}`, "replace /m"},
	} {
		t.Run(name, func(t *testing.T) {
			m := created(t, c.rules, c.config, c.held)
			m.plans(c.config)
			m.apply(c.edit, c.held)
			if c.change == "" {
				assert.Empty(t, append(m.last.Ignored, m.last.Adopted...))
				m.plans(c.edit)
			} else {
				assert.Len(t, m.last.Ignored, 1)
				m.plans(c.edit, c.change)
			}
		})
	}
}

func TestEachEditInAListIsJudgedByItself(t *testing.T) {
	m := created(t, "", `{"l":[{"n":"a","gb":1},{"n":"b","gb":8}]}`, `{"l":[{"n":"a","gb":1},{"n":"b","gb":8}]}`)
	const edited = `{"l":[{"n":"a","gb":2},{"n":"b","gb":7}]}`
	m.apply(edited, `{"l":[{"n":"a","gb":2},{"n":"b","gb":8}]}`)
	assert.Equal(t, []string{"/l/1/gb"}, m.last.Ignored)
	m.plans(edited, "replace /l")
	m.plans(`{"l":[{"n":"a","gb":2},{"n":"b","gb":8}]}`)
}

func TestNewItemIsNotItsOlderTwin(t *testing.T) {
	const root = `{"id":0,"gb":8}`
	m := created(t, `[{"path":"/l","indexed":true,"ranked":true}]`, `{"n":1}`, `{"n":1,"l":[`+root+`]}`)
	m.plans(`{"n":1,"l":[{"gb":8}]}`, "add /l/0")
	m.apply(`{"n":1,"l":[{"gb":8}]}`, `{"n":1,"l":[`+root+`,{"id":1,"gb":8}]}`)
	plan, err := m.rules.Plan(m.input(`{"n":1,"l":[]}`))
	require.NoError(t, err)
	assert.Equal(t, `{"n":1,"l":[`+root+`]}`, plan.Merged().String())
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

// Each disk has drifted to where the other was configured, so only their ids tell them apart.
func TestDriftMovesNoItem(t *testing.T) {
	const rules = `[{"path":"/l","indexed":true,"ranked":true,"ordered":true},{"path":"/l/*/store","effect":"refused","keep_drift":true}]`
	list := func(first, second string) string { return `{"l":[{` + first + `},{` + second + `}]}` }
	for _, gb := range []string{`"gb":10`, `"gb":30`} { // The apply changes nothing, or grows both.
		m := created(t, rules, list(`"store":"a","gb":10`, `"store":"b","gb":10`), list(`"id":"d0","store":"a","gb":10`, `"id":"d1","store":"b","gb":10`))
		m.remote = blob(list(`"id":"d0","store":"b","gb":10`, `"id":"d1","store":"a","gb":10`))
		m.apply(list(`"store":"a",`+gb, `"store":"b",`+gb), list(`"id":"d0","store":"b",`+gb, `"id":"d1","store":"a",`+gb))
		plan, err := m.rules.Plan(m.input(list(`"store":"a",`+gb, `"store":"b","gb":50`)))
		require.NoError(t, err)
		assert.Equal(t, list(`"id":"d0","store":"b",`+gb, `"id":"d1","store":"a","gb":50`), plan.Merged().String())
	}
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
