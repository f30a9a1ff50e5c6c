package whydiff

import (
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// The limits of a search. Past them, a difference keeps its cause and gets no rule.
const mostRules, mostTrials = 2000, 32

// admit plans with the findings' rules, and returns those that cure what they are
// for and hide no other difference.
func (s *search) admit() []*proposal {
	trial := s.fold()
	for range mostTrials {
		if trial = trial[:min(len(trial), mostRules)]; len(trial) == 0 {
			break
		}
		changes, err := s.plan(rulesOf(trial))
		if fault, ok := errors.AsType[*computeattr.Error](err); ok {
			trial = narrow(trial, []string{fault.Path})
			continue
		} else if err != nil {
			break
		}
		left := placesOf(changes)
		useful := withoutUseless(trial, left)
		switch hidden := s.hidden(useful, left); {
		case len(useful) < len(trial):
			trial = useful
		case hidden != nil:
			trial = narrow(trial, hidden)
		default:
			s.left = changes
			return trial
		}
	}
	return nil
}

// withoutUseless takes out the findings that are still changes, and the proposals that are left with none.
func withoutUseless(trial []*proposal, left places) []*proposal {
	remains := func(f *finding) bool {
		if f.opens {
			return left.covers(place{f.in, f.rulePath})
		}
		return left.touches(f.place)
	}
	return slices.DeleteFunc(slices.Clone(trial), func(p *proposal) bool {
		p.findings = slices.DeleteFunc(p.findings, remains)
		return len(p.findings) == 0
	})
}

// hidden returns the paths of the differences that are gone although no rule was meant for them.
func (s *search) hidden(trial []*proposal, left places) (paths []string) {
	isMeant := map[*finding]bool{}
	for _, f := range findingsOf(trial) {
		isMeant[f] = true
	}
	for _, f := range s.findings {
		if !isMeant[f] && f.cause != RemoteOnly && !left.touches(f.place) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// narrow takes back the innermost of the proposals that reach these paths, or
// else all. One with a star goes before an exact one, and gives way to its parts.
func narrow(trial []*proposal, faults []string) (narrower []*proposal) {
	blame := make([]int, len(trial))
	for i, p := range trial {
		if slices.ContainsFunc(faults, p.overlaps) {
			blame[i] = 1 + 2*strings.Count(p.path, "/") + min(strings.Count(p.path, "*"), 1)
		}
	}
	worst := slices.Max(blame)
	for i, p := range trial {
		if blame[i] < worst {
			narrower = append(narrower, p)
		} else if p.hasStar() {
			narrower = append(narrower, p.parts...)
		}
	}
	return narrower
}
