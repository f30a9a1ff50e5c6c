package whydiff

import (
	"errors"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// The limits of a search. Past them, a difference keeps its cause and gets no rule.
const mostRules, mostTrials = 2000, 32

// admit plans with the findings' rules, and keeps those that cure what they are
// for and hide no other change. It reports whether it kept any.
func (s *search) admit(findings []*finding) bool {
	trial := s.fold(findings)
	for range mostTrials {
		if trial = trial[:min(len(trial), mostRules-len(s.admitted))]; len(trial) == 0 {
			break
		}
		changes, err := s.plan(slices.Concat(s.admitted, trial))
		if fault, ok := errors.AsType[*computeattr.Error](err); ok {
			trial = narrow(trial, []string{fault.Path})
			continue
		} else if err != nil {
			break
		}
		useful := withoutUseless(trial, changes)
		switch hidden := s.hidden(changes, useful); {
		case len(useful) < len(trial):
			trial = useful
		case hidden != nil:
			trial = narrow(trial, hidden)
		default:
			s.admitted, s.changes = append(s.admitted, trial...), changes
			return true
		}
	}
	return false
}

// withoutUseless takes out the findings whose change is still there, and the
// proposals that are left with none.
func withoutUseless(trial []*proposal, after []*change) []*proposal {
	remaining := make(map[fingerprint]bool, len(after))
	for _, c := range after {
		remaining[c.fingerprint()] = true
	}
	return slices.DeleteFunc(slices.Clone(trial), func(p *proposal) bool {
		p.findings = slices.DeleteFunc(p.findings, func(f *finding) bool { return remaining[f.trigger.fingerprint()] })
		return len(p.findings) == 0
	})
}

// hidden returns the paths of the changes that are gone although no rule was meant for them.
func (s *search) hidden(after []*change, trial []*proposal) (paths []string) {
	remaining, isMeant := places{}, map[*change]bool{}
	for _, c := range after {
		remaining.add(c.place)
	}
	for _, f := range findingsOf(trial) {
		isMeant[f.trigger] = true
	}
	for _, c := range s.changes {
		if !isMeant[c] && !c.isRemoteOnly() && !remaining.touches(c.place) {
			paths = append(paths, c.path)
		}
	}
	return paths
}

// narrow takes back the proposals that are to blame at these paths. Those with a
// star give way to their parts. If none has a star the exact ones go, or else all.
func narrow(trial []*proposal, faults []string) []*proposal {
	isBlamed := func(p *proposal) bool { return slices.ContainsFunc(faults, p.overlaps) }
	var kept, narrower []*proposal
	for _, p := range trial {
		if p.hasStar() && isBlamed(p) {
			narrower = append(narrower, p.parts...)
		} else {
			kept = append(kept, p)
		}
	}
	if narrower != nil {
		return append(kept, narrower...)
	}
	if kept = slices.DeleteFunc(kept, isBlamed); len(kept) < len(trial) {
		return kept
	}
	return nil
}
