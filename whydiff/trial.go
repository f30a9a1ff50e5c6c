package whydiff

import (
	"errors"
	"slices"
	"sync"

	"github.com/computekit/computekit/computeattr"
)

// The limits of a search. Past them, a difference keeps its cause and gets no rule.
const (
	mostRules  = 2000
	mostTrials = 32
)

func (s *search) plan(proposals []*proposal, more ...computeattr.Rule) (changes []computeattr.Change, err error) {
	rules := s.Rules
	if more = append(rulesOf(proposals), more...); len(more) > 0 {
		if rules, err = rules.Extend(more...); err != nil {
			return nil, err
		}
	}
	// Previous has Config's write-only values, as after an apply, so that they are clean.
	in := computeattr.Input{Config: s.Config, Remote: s.Remote}
	if s.Whole {
		if in.Previous, err = rules.Unmask(s.Config, s.Remote); err != nil {
			return nil, err
		}
	} else if s.hasRules || slices.ContainsFunc(more, func(r computeattr.Rule) bool { return r.WriteOnly }) {
		in.Previous = s.Config
	}
	plan, err := rules.Plan(in)
	return plan.Changes(), err
}

// rulesOf gives each path one rule.
func rulesOf(proposals []*proposal) []computeattr.Rule {
	rules := []computeattr.Rule{}
	positions := map[string]int{}
	for _, p := range proposals {
		if _, known := positions[p.path]; !known {
			positions[p.path], rules = len(rules), append(rules, computeattr.Rule{Path: p.path})
		}
		p.remedy.addTo(&rules[positions[p.path]])
	}
	return rules
}

// admit plans with the findings' rules, and keeps those that cure what they are
// for and hide no other change.
func (s *search) admit(findings []*finding) {
	if len(findings) == 0 {
		return
	}
	triggers := make(map[*computeattr.Change]bool, len(findings))
	for _, f := range findings {
		triggers[f.trigger] = true
	}
	trial := s.fold(findings)
	for range mostTrials {
		if trial = trial[:min(len(trial), mostRules-len(s.admitted))]; len(trial) == 0 {
			return
		}
		changes, err := s.plan(slices.Concat(s.admitted, trial))
		if err != nil {
			fault, _ := errors.AsType[*computeattr.Error](err)
			if fault == nil {
				return
			}
			trial = narrow(trial, []string{fault.Path})
			continue
		}
		if lost := s.lost(changes, triggers); lost != nil {
			trial = narrow(trial, lost)
			continue
		}
		var settled bool
		if trial, settled = dropUseless(trial, changes); settled {
			s.admitted, s.changes = append(s.admitted, trial...), changes
			s.revealed = nil
			return
		}
	}
}

// lost returns the paths of the changes that are gone although no rule was meant for them.
func (s *search) lost(after []computeattr.Change, triggers map[*computeattr.Change]bool) (lost []string) {
	remaining := sync.OnceValue(func() paths { return pathsOf(after) })
	for i := range s.changes {
		if change := &s.changes[i]; !triggers[change] && !s.isRemoteOnly(change) && !remaining().touches(change.Path) {
			lost = append(lost, change.Path)
		}
	}
	return lost
}

func (s *search) isRemoteOnly(change *computeattr.Change) bool {
	return s.Whole && change.Op == computeattr.OpRemove
}

func pathsOf(changes []computeattr.Change) paths {
	set := make(paths, len(changes))
	for _, change := range changes {
		set.add(change.Path)
	}
	return set
}

// narrow takes back the proposals that are to blame at these paths: those with
// a star if there are any, or else the exact ones, or else all.
func narrow(trial []*proposal, faults []string) (narrowed []*proposal) {
	blamed := func(p *proposal) bool { return slices.ContainsFunc(faults, p.overlaps) }
	anyWide := slices.ContainsFunc(trial, func(p *proposal) bool { return p.isWide() && blamed(p) })
	if !slices.ContainsFunc(trial, blamed) {
		return nil
	}
	var last []*proposal
	for _, p := range trial {
		if p.isWide() == anyWide && blamed(p) {
			last = append(last, p.narrowed()...)
		} else {
			narrowed = append(narrowed, p)
		}
	}
	return append(narrowed, last...)
}

// dropUseless takes out the findings whose change is still there. One that a
// rule with a star failed gets a rule of its own.
func dropUseless(trial []*proposal, after []computeattr.Change) (kept []*proposal, settled bool) {
	remaining := map[string]*computeattr.Change{}
	for _, p := range trial {
		for _, f := range p.findings {
			remaining[f.trigger.Path] = nil
		}
	}
	for i := range after {
		if _, isTrigger := remaining[after[i].Path]; isTrigger {
			remaining[after[i].Path] = &after[i]
		}
	}
	var retries []*finding
	settled = true
	for _, p := range trial {
		cured := slices.DeleteFunc(slices.Clone(p.findings), func(f *finding) bool {
			still := remaining[f.trigger.Path]
			if still == nil || still.Op != f.trigger.Op || still.Old.String() != f.trigger.Old.String() {
				return false
			}
			if settled = false; p.isWide() {
				retries = append(retries, f)
			}
			return true
		})
		if p.findings = cured; len(cured) > 0 {
			kept = append(kept, p)
		}
	}
	return append(kept, exactly(retries)...), settled
}
