package platformtest

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/computeattr"
)

// sound is a small preset that keeps the laws.
func sound() Laws {
	return Laws{
		Rules: computeattr.MustRules(
			computeattr.Rule{Path: "", Echo: true, KeepDrift: true},
			computeattr.Rule{Path: "/image", Effect: computeattr.Replace},
			computeattr.Rule{Path: "/note", Effect: computeattr.Refused},
			computeattr.Rule{Path: "/login/password", Sensitive: true},
		),
		Request: func(plan computeattr.Plan) (any, error) { return string(plan.MergePatch()), plan.Refusal() },
		Samples: []Sample{{Settings: []Setting{
			Plain("/cpus", `1`, `2`), Plain("/image", `"a"`, `"b"`), Plain("/note", `"a"`, `"b"`),
			{Path: "/mode", Values: []Value{{Wrote: []string{`"770"`}, Read: `"0770"`}, {Wrote: []string{`"700"`}, Read: `"0700"`, Sent: "700"}}},
		}}},
		Secrets: []string{`{"login":{"password":"SECRET"}}`},
	}
}

func FuzzLaws(f *testing.F) { sound().Fuzz(f) }

func TestEachLawCanFail(t *testing.T) {
	with := func(rule computeattr.Rule) func(*Laws) {
		return func(l *Laws) { l.Rules = l.Rules.MustExtend(rule) }
	}
	sending := func(request Request) func(*Laws) { return func(l *Laws) { l.Request = request } }
	for law, spoil := range map[error]func(*Laws){
		errSwallowed: with(computeattr.Rule{Path: "/cpus", Ignore: true}),
		errUnedited:  with(computeattr.Rule{Path: "/image", Off: []string{"keep_drift"}}),
		errDirty:     with(computeattr.Rule{Path: "/mode", Off: []string{"echo"}}),
		errLoss:      with(computeattr.Rule{Path: "/cpus", ReadsAs: func(_, _ computeattr.Value) bool { return true }}),
		errLeak:      func(l *Laws) { l.Wrappers = []string{"/data"} },
		errPromise:   sending(func(computeattr.Plan) (any, error) { return nil, errors.New("no") }),
		errDropped:   sending(func(plan computeattr.Plan) (any, error) { return nil, plan.Refusal() }),
		errEcho:      nil,
	} {
		laws := sound()
		echoing := computeattr.Rules{}
		if spoil != nil {
			spoil(&laws)
			echoing = laws.echoing()
		}
		var breaches error
		for seed := range uint64(seeds) {
			breaches = errors.Join(breaches, laws.check(t, echoing, seed))
		}
		assert.ErrorIs(t, breaches, law)
	}
}
