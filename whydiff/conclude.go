package whydiff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
)

// report keeps the rules that are needed, and plans with exactly those.
func (s *search) report(openers []*proposal, findings []*finding) (Report, error) {
	cures := s.admitted[len(openers):]
	needed, opened := neededOpeners(openers, findings)
	needed = append(needed, cures...)
	for _, r := range s.resources {
		maps.DeleteFunc(r.private, func(_ string, private rule) bool { return private.Indexed })
	}
	left, err := s.plan(needed)
	if err != nil { // A list that is sent whole has all its values checked, and one does not fit a rule.
		needed, cures, opened = nil, nil, nil
		left, err = s.plan(nil)
	}
	for _, f := range findingsOf(cures) {
		f.isCured = true
	}
	uncured := places{}
	for _, f := range findings {
		if !f.isCured {
			uncured.add(f.place)
		}
	}
	findings = append(opened, findings...)
	for _, c := range left {
		if !uncured.touches(c.place) { // The search had other rules, and no change may be lost by that.
			findings = append(findings, &finding{place: c.place, kind: evidence.Other, cause: NoneFound, trigger: c})
		}
	}

	report := Report{Differences: []Difference{}, Rules: rulesOf(needed)}
	for _, f := range findings {
		d, echoErr := f.difference(report.Rules)
		if err := cmp.Or(err, echoErr); err != nil {
			return Report{}, err
		}
		report.Differences = append(report.Differences, d)
	}
	slices.SortStableFunc(report.Differences, func(a, b Difference) int {
		return cmp.Or(compareNumbered(a.Name, b.Name), compareNumbered(a.Path, b.Path))
	})
	// A reordered object has a finding for each change in it.
	report.Differences = slices.Compact(report.Differences)
	return report, err
}

// neededOpeners drops the rules for strings that were opened only to show real
// changes. It returns the others, and the findings that are differences of their own.
func neededOpeners(openers []*proposal, values []*finding) (needed []*proposal, reported []*finding) {
	differing, respelt := places{}, places{}
	note := func(f *finding) {
		if differing.add(f.place); f.kind.Verdict() == evidence.Respelling {
			respelt.add(f.place)
		}
	}
	for _, f := range values {
		note(f)
	}
	// The innermost come first, since a string is worth opening for a rule inside it.
	for _, p := range slices.Backward(openers) {
		for _, f := range p.findings {
			if !differing.within(f.place) || !f.isIncidental() {
				f.isCured, f.trigger, reported = true, nil, append(reported, f)
				note(f)
			}
		}
		if slices.ContainsFunc(p.findings, func(f *finding) bool { return respelt.within(f.place) }) {
			needed = append(needed, p)
		}
	}
	slices.Reverse(needed)
	return needed, reported
}

// largestForEcho is the size past which a cured difference is not also tried under
// the echo, which would take longer than the whole search.
const largestForEcho = 1 << 20

// difference claims for the echo only what both the evidence and its plan allow.
// The echo may take the place of the rules, or deal with what they leave.
func (f *finding) difference(rules []rule) (d Difference, err error) {
	d = Difference{Name: f.in.Name, Path: f.path, Cause: f.cause, Cured: f.isCured, EchoCures: f.cause == RemoteOnly}
	if f.trigger != nil && f.kind != evidence.Mask {
		d.sent, d.read = show(f.trigger.shown.New), show(f.trigger.shown.Old)
	}
	e := &f.in.echoAfterRules
	if f.isCured {
		d.GivesUp, e, rules = f.givesUp(), &f.in.echoAlone, nil
	}
	if d.EchoCures || f.isCured && len(f.in.Remote.String()) > largestForEcho {
		return d, nil
	}
	if e.planned == nil {
		err = e.plan(f.in, rules)
	}
	at := f.place
	if _, holdsUnit := evidence.UnitHolder(f.key()); holdsUnit {
		at = at.parent() // A plan has this change at the amount.
	}
	switch isPlanned, verdict := e.planned.touches(at), f.kind.Verdict(); {
	case !isPlanned && !e.unexplained.touches(f.place):
		d.EchoCures = verdict == evidence.Respelling || f.in.Rules.At(f.path).ServerDecides
	case f.isCured || f.cause == copiedCause || f.cause == SensitiveDocument:
	case verdict == evidence.Respelling && isList(f.trigger.sent):
		d.Cause = NoneFound // The items do not just stand elsewhere: something in them differs too.
	default:
		d.EchoWarns = !isPlanned && verdict != evidence.Loss
	}
	return d, err
}

// echo is what the echo leaves: the changes that stay, and those that it warns of.
type echo struct{ planned, unexplained places }

// plan takes Remote for the server's answer to an apply of Config.
func (e *echo) plan(r *resource, more []rule) error {
	e.planned, e.unexplained = places{}, places{}
	rules, err := r.Rules.Extend(append(slices.Clone(more), rule{Echo: true})...)
	if err != nil {
		return err
	}
	plan, err := rules.Plan(computeattr.Input{Applied: r.Config, Echo: r.Remote, Config: r.Config, Remote: r.Remote})
	for _, c := range append(plan.Changes(), plan.Drift()...) {
		if c.Verdict == computeattr.Unexplained {
			e.unexplained.add(place{r, c.Path})
		} else {
			e.planned.add(place{r, c.Path})
		}
	}
	return err
}

// compareNumbered puts item 2 before item 10.
func compareNumbered(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	a, b = a[same:], b[same:]
	countDigits := func(text string) int { return len(text) - len(strings.TrimLeft(text, rulepath.Digits)) }
	return cmp.Or(countDigits(a)-countDigits(b), strings.Compare(a, b))
}
