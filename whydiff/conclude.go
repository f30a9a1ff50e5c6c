package whydiff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
)

// report keeps the rules that are needed, and plans with exactly those.
func (s *search) report(openers, cures []*proposal, findings []*finding) (Report, error) {
	for _, p := range cures {
		for _, f := range p.findings {
			f.isCured = true
		}
	}
	needed, cured := neededOpeners(openers, findings)
	needed = append(needed, cures...)
	var uncured []*finding
	listed := places{}
	for _, f := range findings {
		if f.isCured {
			cured = append(cured, f)
		} else {
			uncured = append(uncured, f)
			listed.add(f.place)
		}
	}
	for _, r := range s.resources {
		clear(r.private)
	}
	left, planErr := s.plan(needed)
	for _, c := range left {
		if !listed.touches(c.place) { // The search had other rules, and no change may be lost by that.
			uncured = append(uncured, &finding{place: c.place, kind: evidence.Other, cause: NoneFound, trigger: c})
		}
	}

	report := Report{Differences: []Difference{}, Rules: rulesOf(needed)}
	// The echo may take the place of the rules, or deal with what they leave.
	if err := cmp.Or(planErr, report.add(cured, nil), report.add(uncured, report.Rules)); err != nil {
		return Report{}, err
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

// add reports the findings, with what the echo makes of them under the rules.
func (r *Report) add(findings []*finding, rules []rule) (err error) {
	echoes := map[*resource]*echo{}
	for _, f := range findings {
		d := Difference{Name: f.in.Name, Path: f.path, Cause: f.cause, Cured: f.isCured, EchoCures: f.cause == RemoteOnly}
		if f.isCured {
			d.GivesUp = f.givesUp()
		}
		if f.trigger != nil && f.kind != evidence.Mask {
			d.sent, d.read = show(f.trigger.shown.New), show(f.trigger.shown.Old)
		}
		if !d.EchoCures {
			if echoes[f.in] == nil {
				if echoes[f.in], err = f.in.planWithEcho(rules); err != nil {
					return err
				}
			}
			echoes[f.in].judge(f, &d)
		}
		r.Differences = append(r.Differences, d)
	}
	return nil
}

// judge claims for the echo only what both the evidence and its plan allow.
func (e *echo) judge(f *finding, d *Difference) {
	at := f.place
	if _, holdsUnit := evidence.UnitHolder(f.key()); holdsUnit {
		at = at.parent() // A plan has this change at the amount.
	}
	isPlanned := e.planned.touches(at)
	switch verdict := f.kind.Verdict(); {
	case !isPlanned && !e.unexplained.touches(f.place):
		d.EchoCures = verdict == evidence.Respelling || f.in.Rules.At(f.path).ServerDecides
	case f.isCured || f.cause == copiedCause || f.cause == SensitiveDocument:
	case verdict == evidence.Respelling && isList(f.trigger.sent):
		d.Cause = NoneFound // The items do not just stand elsewhere: something in them differs too.
	default:
		d.EchoWarns = !isPlanned && verdict != evidence.Loss
	}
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
