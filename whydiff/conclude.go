package whydiff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
)

// report plans once more if the trials had rules that it does not print.
func (s *search) report(admitted []*proposal) (_ Report, err error) {
	if slices.ContainsFunc(s.resources, func(r *resource) bool { return len(r.inPlace) > 0 }) {
		for _, r := range s.resources {
			clear(r.inPlace)
		}
		if s.left, err = s.plan(rulesOf(admitted)); err != nil {
			// A list that is sent whole has all its values checked, and one does not fit a rule.
			admitted = nil
			s.left, err = s.plan(nil)
		}
	}
	if err != nil {
		return Report{}, err
	}
	report := Report{Differences: []Difference{}, Rules: rulesOf(admitted)}
	for _, f := range findingsOf(admitted) {
		f.isCured = true
	}
	for _, f := range append(s.findings, unexplained(s.left, s.findings)...) {
		if d, err := f.difference(report.Rules); err != nil {
			return Report{}, err
		} else if !f.isIncidental || !f.isCured {
			report.Differences = append(report.Differences, d)
		}
	}
	slices.SortStableFunc(report.Differences, func(a, b Difference) int {
		return cmp.Or(compareNumbered(a.Name, b.Name), compareNumbered(a.Path, b.Path))
	})
	return report, nil
}

// largestForEcho is the size past which a cured difference is not also tried under
// the echo, which would take longer than the whole search.
const largestForEcho = 1 << 20

// difference claims for the echo only what both the evidence and its plan allow.
// The echo may take the place of the rules, or deal with what they leave.
func (f *finding) difference(rules []rule) (d Difference, err error) {
	d = Difference{Name: f.in.Name, Path: f.path, Cause: f.cause, Cured: f.isCured, EchoCures: f.cause == RemoteOnly}
	if !f.opens && f.kind != evidence.Mask {
		d.sent, d.read = f.show(f.sent), f.show(f.read)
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
	case verdict == evidence.Respelling && isList(f.sent):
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
