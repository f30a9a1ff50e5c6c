package platformtest

import (
	"regexp"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// life is the history of one machine, which is a value for each setting.
type life struct {
	*trial
	Sample
	wanted, applied []choice
	machine         []int
	state           computeattr.Input // Previous, Applied and Echo, as a provider stores them
}

// choice is what a configuration says of one Setting.
type choice struct {
	value int // a position in Values, or open
	text  string
}

// open is the value of a choice among a Setting's Open texts.
const open = -1

func (r *trial) newLife(sample Sample) *life {
	l := &life{trial: r, Sample: sample}
	for _, setting := range sample.Settings {
		value := r.random.IntN(len(setting.Values))
		l.wanted = append(l.wanted, choice{value, pick(r.random, setting.Values[value].Wrote)})
		l.machine = append(l.machine, value)
	}
	return l
}

func (l *life) config() computeattr.Blob {
	return l.document(l.t, l.Config, func(i int) string { return l.wanted[i].text })
}

func (l *life) remote() computeattr.Blob {
	return l.document(l.t, l.Remote, func(i int) string { return l.Settings[i].Values[l.machine[i]].read() })
}

func (l *life) run() {
	l.record(computeattr.Input{Config: l.config()}, nil)
	for step := 0; step < 12 && l.breaches == nil; step++ {
		for range l.random.IntN(3) {
			l.edit()
		}
		for range l.random.IntN(3) {
			i := l.random.IntN(len(l.machine))
			l.machine[i] = l.random.IntN(len(l.Settings[i].Values))
		}
		l.refresh()
		plan := l.plan()
		l.checkPlan(plan)
		if plan.Effect() == computeattr.Refused {
			l.wanted = slices.Clone(l.applied)
		} else if !plan.IsEmpty() && l.random.IntN(3) > 0 {
			l.apply(plan)
		}
	}
}

// edit gives one setting another value, or another spelling.
func (l *life) edit() {
	i := l.random.IntN(len(l.wanted))
	setting := l.Settings[i]
	if n := l.random.IntN(len(setting.Values) + len(setting.Open)); n < len(setting.Values) {
		l.wanted[i] = choice{n, pick(l.random, setting.Values[n].Wrote)}
	} else {
		l.wanted[i] = choice{open, setting.Open[n-len(setting.Values)]}
	}
}

func (l *life) refresh() {
	in := l.state
	in.Config, in.Remote = in.Applied, l.remote()
	projection, err := l.Rules.Refresh(in)
	require.NoError(l.t, err, "%+v", in)
	l.state.Previous = projection
}

func (l *life) plan() computeattr.Plan {
	in := l.state
	in.Config, in.Remote = l.config(), l.remote()
	return mustPlan(l.t, l.Rules, in)
}

func (l *life) apply(plan computeattr.Plan) {
	isNew := plan.Effect() == computeattr.Replace
	var hadAlready []int
	for i, setting := range l.Settings {
		if l.wanted[i].value != open && (isNew || slices.ContainsFunc(plan.Changes(), setting.holds)) {
			if l.machine[i] == l.wanted[i].value {
				hadAlready = append(hadAlready, i)
			}
			l.machine[i] = l.wanted[i].value
		}
	}
	if isNew {
		l.record(computeattr.Input{Config: l.config()}, nil)
	} else {
		l.record(plan.Input(), hadAlready)
	}
}

// record stores what a provider does after an apply that was planned from in.
// An edit to what the machine had already may look ignored, and stay an edit.
func (l *life) record(in computeattr.Input, hadAlready []int) {
	outcome, err := l.Rules.Outcome(in, l.remote())
	require.NoError(l.t, err, "%+v", in)
	l.state = computeattr.Input{Applied: outcome.Applied, Echo: outcome.Echo}
	l.refresh()
	plan, applied := l.plan(), slices.Clone(l.wanted)
	for _, change := range withoutDeferred(plan, mustPlan(l.t, l.Rules, in)) {
		if n := slices.IndexFunc(hadAlready, func(i int) bool { return l.Settings[i].holds(change) }); n >= 0 {
			applied[hadAlready[n]] = l.applied[hadAlready[n]]
		} else {
			l.breach(errDirty, plan, "after an apply against %s", in.Remote)
		}
	}
	l.applied = applied
}

func (l *life) checkPlan(plan computeattr.Plan) {
	request, err := l.Request.text(plan)
	isUpdate := plan.Effect() != computeattr.Replace
	if isUpdate && (err != nil) != (plan.Effect() == computeattr.Refused) {
		l.breach(errPromise, plan, "the request's error is %v", err)
	}
	unedited := plan.Changes()
	for i, setting := range l.Settings {
		wanted, applied := l.wanted[i], l.applied[i]
		if wanted.value != applied.value || wanted.value == open && wanted != applied {
			unedited = slices.DeleteFunc(slices.Clone(unedited), setting.holds)
		}
		switch {
		case !l.mustChange(i):
		case !slices.ContainsFunc(plan.Changes(), setting.holds):
			l.breach(errSwallowed, plan, "%s = %s", setting.Path, wanted.text)
		case isUpdate && err == nil:
			l.checkCarried(plan, request, i)
		}
	}
	if n := slices.IndexFunc(unedited, isGrave); n >= 0 {
		l.breach(errUnedited, plan, "%s", unedited[n].Path)
	}
}

// mustChange reports whether the user edited a setting to what the machine has
// not. Drift that the API does not show cannot be known.
func (l *life) mustChange(i int) bool {
	values, wanted, applied, held := l.Settings[i].Values, l.wanted[i].value, l.applied[i].value, l.machine[i]
	return wanted != open && wanted != applied && wanted != held && (held == applied || values[wanted].read() != values[held].read())
}

// checkCarried needs no knowledge of the request's form: if it carries an edit,
// then it differs from the request for any other value.
func (l *life) checkCarried(plan computeattr.Plan, request string, i int) {
	setting, wanted := l.Settings[i], l.wanted[i]
	if sent := setting.Values[wanted.value].Sent; !regexp.MustCompile(sent).MatchString(request) {
		l.breach(errDropped, plan, "%s does not match %s", request, sent)
	}
	for n, other := range setting.Values {
		if n == wanted.value {
			continue
		}
		l.wanted[i] = choice{n, other.Wrote[0]}
		if text, err := l.Request.text(l.plan()); err == nil && text == request {
			l.breach(errDropped, plan, "%s is also the request for %s = %s", request, setting.Path, other.Wrote[0])
		}
	}
	l.wanted[i] = wanted
}
