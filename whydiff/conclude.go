package whydiff

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
)

// report keeps the rules that are needed, and plans with exactly those.
func (s *search) report(openers, cures []*proposal, findings []*finding) (Report, error) {
	for _, p := range cures {
		for _, f := range p.findings {
			f.isCured = true
		}
	}
	needed, opened := neededOpeners(openers, findings)
	needed, findings = append(needed, cures...), append(opened, findings...)
	report := Report{Differences: []Difference{}, Rules: rulesOf(needed)}

	for _, r := range s.resources {
		clear(r.byPosition)
	}
	left, planErr := s.plan(needed)
	echoAlone, aloneErr := s.planWithEcho(nil)
	echoWithRules, withRulesErr := s.planWithEcho(report.Rules)
	if err := errors.Join(planErr, aloneErr, withRulesErr); err != nil {
		return Report{}, err
	}
	for _, f := range append(findings, unaccountedFor(left, findings)...) {
		if f.isCured {
			report.Differences = append(report.Differences, f.difference(echoAlone))
		} else {
			report.Differences = append(report.Differences, f.difference(echoWithRules))
		}
	}
	slices.SortStableFunc(report.Differences, func(a, b Difference) int {
		return cmp.Or(compareNumbered(a.Name, b.Name), compareNumbered(a.Path, b.Path))
	})
	// A reordered object has a finding for each change in it.
	report.Differences = slices.Compact(report.Differences)
	return report, nil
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

// unaccountedFor has a finding for each change that none stands for yet, so that none is lost.
func unaccountedFor(changes []*change, findings []*finding) (more []*finding) {
	listed := places{}
	for _, f := range findings {
		if !f.isCured {
			listed.add(f.place)
		}
	}
	for _, c := range changes {
		if !listed.touches(c.place) {
			more = append(more, &finding{place: c.place, kind: evidence.Other, cause: NoneFound, trigger: c})
		}
	}
	return more
}

// difference claims for the echo only what both the evidence and a plan allow.
func (f *finding) difference(echo echoOutcome) Difference {
	d := Difference{Name: f.in.Name, Path: f.path, Cause: f.cause, Cured: f.isCured}
	if f.isCured {
		d.GivesUp = f.remedy.givesUp()
	}
	if f.trigger != nil && f.kind != evidence.Mask {
		d.sent, d.read = show(f.trigger.shown.New), show(f.trigger.shown.Old)
	}
	at := f.place
	if _, holdsUnit := evidence.UnitHolder(lastKey(f.path)); holdsUnit {
		at = at.parent() // A plan has this change at the amount.
	}
	isPlanned, isUnexplained := echo.planned.touches(at), echo.unexplained.touches(f.place)
	switch verdict := f.kind.Verdict(); {
	case f.cause == RemoteOnly:
		d.EchoCures = true
	case !isPlanned && !isUnexplained:
		d.EchoCures = verdict == evidence.Respelling || f.in.Rules.At(f.path).ServerDecides
	case f.isCured || f.cause == copiedCause || f.cause == SensitiveDocument:
	case verdict == evidence.Respelling && f.trigger.sent.Kind() == computeattr.Array:
		d.Cause = NoneFound // The items do not just stand elsewhere: something in them differs too.
	default:
		d.EchoWarns = !isPlanned && verdict != evidence.Loss
	}
	return d
}

// compareNumbered puts item 2 before item 10.
func compareNumbered(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	a, b = a[same:], b[same:]
	countDigits := func(text string) int { return len(text) - len(strings.TrimLeft(text, digits)) }
	return cmp.Or(countDigits(a)-countDigits(b), strings.Compare(a, b))
}
