package whydiff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// report keeps the rules that are needed, and plans with exactly those.
func (s *search) report(openers, cures []*proposal, values []*finding) (Report, error) {
	for _, p := range cures {
		for _, f := range p.findings {
			f.cured = true
		}
	}
	differing, cured := paths{}, paths{}
	if slices.ContainsFunc(openers, (*proposal).hasIncidental) {
		for _, f := range values {
			if differing.add(f.path); f.cured {
				cured.add(f.path)
			}
		}
	}
	// The innermost come first, since a string is worth opening for a rule inside it.
	needed, findings := slices.Clone(cures), values
	for _, p := range slices.Backward(openers) {
		if p.remedy.lens {
			continue
		}
		reported := slices.DeleteFunc(slices.Clone(p.findings), func(f *finding) bool { return f.incidental && differing.within(f.path) })
		if len(reported) > 0 || !all(p.findings, func(f *finding) bool { return !cured.within(f.path) }) {
			needed = slices.Insert(needed, 0, p)
		}
		for _, f := range reported {
			f.cured, f.trigger = true, nil
			differing.add(f.path)
			cured.add(f.path)
		}
		findings = append(reported, findings...)
	}

	report := Report{Differences: differencesOf(findings), Rules: rulesOf(needed)}
	if len(needed) < len(s.admitted) {
		left, err := s.plan(needed)
		if err != nil {
			return Report{}, err
		}
		report.addMissing(left)
	}
	slices.SortStableFunc(report.Differences, func(a, b Difference) int { return comparePaths(a.Path, b.Path) })
	return report, nil
}

func (p *proposal) hasIncidental() bool {
	return slices.ContainsFunc(p.findings, func(f *finding) bool { return f.incidental })
}

// comparePaths puts item 2 before item 10.
func comparePaths(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	a, b = a[same:], b[same:]
	digits := func(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
	return cmp.Or(digits(a)-digits(b), strings.Compare(a, b))
}

func differencesOf(findings []*finding) []Difference {
	differences := make([]Difference, 0, len(findings))
	opened := map[Difference]bool{}
	costs := map[remedy]string{}
	for _, f := range findings {
		d := Difference{Path: f.path, Cause: f.cause, Cured: f.cured}
		switch {
		case f.trigger != nil:
			d.show(*f.trigger)
		case opened[d]: // a reordered object has a finding for each change in it
			continue
		default:
			opened[d] = true
		}
		if f.cured {
			if _, known := costs[f.remedy]; !known {
				costs[f.remedy] = f.remedy.givesUp()
			}
			d.GivesUp = costs[f.remedy]
		}
		differences = append(differences, d)
	}
	return differences
}

// show takes the values from a change, where the rules have hidden their secrets.
func (d *Difference) show(change computeattr.Change) {
	if d.Cause != Mask {
		d.sent, d.read = show(change.New), show(change.Old)
	}
}

// addMissing lists the changes that no difference accounts for, so that none is lost.
func (r *Report) addMissing(changes []computeattr.Change) {
	listed := paths{}
	for _, d := range r.Differences {
		if !d.Cured {
			listed.add(d.Path)
		}
	}
	for _, change := range changes {
		if !listed.touches(change.Path) {
			d := Difference{Path: change.Path, Cause: NoneFound}
			d.show(change)
			r.Differences = append(r.Differences, d)
		}
	}
}
