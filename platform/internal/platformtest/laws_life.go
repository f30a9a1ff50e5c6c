package platformtest

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// life is the history of one machine, which is a value for each setting.
type life struct {
	t      testing.TB
	laws   Laws
	sample Sample
	random *rand.Rand

	wanted, applied []choice
	machine         []int
	state           computeattr.Input // Previous, Applied and Echo, as a provider stores them
}

func newLife(t testing.TB, laws Laws, sample Sample, random *rand.Rand) *life {
	l := &life{t: t, laws: laws, sample: sample, random: random}
	for _, setting := range sample.Settings {
		value := random.IntN(len(setting.Values))
		l.wanted = append(l.wanted, choice{value, pick(random, setting.Values[value].Wrote)})
		l.machine = append(l.machine, value)
	}
	return l
}

func (l *life) config() computeattr.Blob { return l.sample.config(l.t, l.wanted) }
func (l *life) remote() computeattr.Blob { return l.sample.remote(l.t, l.machine) }

func (l *life) run() error {
	if err := l.record(computeattr.Input{Config: l.config()}); err != nil {
		return err
	}
	for range 12 {
		for range l.random.IntN(3) {
			l.edit()
		}
		for range l.random.IntN(3) {
			i := l.random.IntN(len(l.machine))
			l.machine[i] = l.random.IntN(len(l.sample.Settings[i].Values))
		}
		l.refresh()
		plan := l.plan(l.wanted)
		if err := l.checkPlan(plan); err != nil {
			return err
		}
		switch {
		case plan.Effect() == computeattr.Refused:
			l.wanted = slices.Clone(l.applied)
		case !plan.IsEmpty() && l.random.IntN(3) > 0:
			if err := l.apply(plan); err != nil {
				return err
			}
		}
	}
	return nil
}

// edit gives one setting another value, or another spelling.
func (l *life) edit() {
	i := l.random.IntN(len(l.wanted))
	setting := l.sample.Settings[i]
	if n := l.random.IntN(len(setting.Values) + len(setting.Open)); n < len(setting.Values) {
		l.wanted[i] = choice{n, pick(l.random, setting.Values[n].Wrote)}
	} else {
		l.wanted[i] = choice{open, setting.Open[n-len(setting.Values)]}
	}
}

func (l *life) refresh() {
	in := l.state
	in.Config, in.Remote = in.Applied, l.remote()
	projection, err := l.laws.Rules.Refresh(in)
	require.NoError(l.t, err, "%+v", in)
	l.state.Previous = projection
}

func (l *life) plan(wanted []choice) computeattr.Plan {
	in := l.state
	in.Config, in.Remote = l.sample.config(l.t, wanted), l.remote()
	plan, err := l.laws.Rules.Plan(in)
	require.NoError(l.t, err, "%+v", in)
	return plan
}

func (l *life) apply(plan computeattr.Plan) error {
	isNew := plan.Effect() == computeattr.Replace
	var hadAlready []int
	for i, setting := range l.sample.Settings {
		if l.wanted[i].value != open && (isNew || slices.ContainsFunc(plan.Changes(), setting.holds)) {
			if l.machine[i] == l.wanted[i].value {
				hadAlready = append(hadAlready, i)
			}
			l.machine[i] = l.wanted[i].value
		}
	}
	if isNew {
		return l.record(computeattr.Input{Config: l.config()})
	}
	return l.record(plan.Input(), hadAlready...)
}

// record stores what a provider does after an apply that was planned from in.
// An edit to what the machine had already may look ignored, and stay an edit.
func (l *life) record(in computeattr.Input, hadAlready ...int) error {
	outcome, err := l.laws.Rules.Outcome(in, l.remote())
	require.NoError(l.t, err, "%+v", in)
	l.state = computeattr.Input{Applied: outcome.Applied, Echo: outcome.Echo}
	l.refresh()
	before, err := l.laws.Rules.Plan(in)
	require.NoError(l.t, err, "%+v", in)
	plan, applied := l.plan(l.wanted), slices.Clone(l.wanted)
	for _, change := range withoutDeferred(plan, before) {
		n := slices.IndexFunc(hadAlready, func(i int) bool { return l.sample.Settings[i].holds(change) })
		if n < 0 {
			return breach(errDirty, plan, "after an apply against %s", in.Remote)
		}
		applied[hadAlready[n]] = l.applied[hadAlready[n]]
	}
	l.applied = applied
	return nil
}

func (l *life) checkPlan(plan computeattr.Plan) error {
	changes := plan.Changes()
	var edited []Setting
	for i, setting := range l.sample.Settings {
		if l.wanted[i].value != l.applied[i].value || l.wanted[i].value == open && l.wanted[i] != l.applied[i] {
			edited = append(edited, setting)
		}
		if l.mustChange(i) && !slices.ContainsFunc(changes, setting.holds) {
			return breach(errSwallowed, plan, "%s = %s", setting.Path, l.wanted[i].text)
		}
	}
	for _, change := range changes {
		isGrave := change.Effect == computeattr.Replace || change.Effect == computeattr.Refused
		if isGrave && !slices.ContainsFunc(edited, func(s Setting) bool { return s.holds(change) }) {
			return breach(errUnedited, plan, "%s", change.Path)
		}
	}
	if plan.Effect() == computeattr.Replace {
		return nil
	}
	request, err := l.laws.Request.text(plan)
	if (err != nil) != (plan.Effect() == computeattr.Refused) {
		return breach(errPromise, plan, "the request's error is %v", err)
	}
	if plan.Effect() == computeattr.Refused {
		return nil
	}
	return l.checkCarried(plan, request)
}

// mustChange reports whether the user edited a setting to what the machine has
// not. Drift that the API does not show cannot be known.
func (l *life) mustChange(i int) bool {
	values, wanted, applied, held := l.sample.Settings[i].Values, l.wanted[i].value, l.applied[i].value, l.machine[i]
	return wanted != open && wanted != applied && wanted != held && (held == applied || values[wanted].read() != values[held].read())
}

// checkCarried needs no knowledge of the request's form: if it carries an edit,
// then it differs from the request for any other value.
func (l *life) checkCarried(plan computeattr.Plan, request string) error {
	for i, setting := range l.sample.Settings {
		if !l.mustChange(i) {
			continue
		}
		if sent := setting.Values[l.wanted[i].value].Sent; !regexp.MustCompile(sent).MatchString(request) {
			return breach(errDropped, plan, "%s does not match %s", request, sent)
		}
		for value := range setting.Values {
			if value == l.wanted[i].value {
				continue
			}
			other := slices.Clone(l.wanted)
			other[i] = choice{value, setting.Values[value].Wrote[0]}
			if text, err := l.laws.Request.text(l.plan(other)); err == nil && text == request {
				return breach(errDropped, plan, "%s is also the request for %s = %s", request, setting.Path, other[i].text)
			}
		}
	}
	return nil
}
