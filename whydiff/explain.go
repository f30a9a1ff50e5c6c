// Package whydiff explains why a plan is dirty, and finds the rules that cure it.
//
// [Explain] names the likely cause of each difference between a configuration
// and the server's answer. It proposes a rule only where the two values are
// spellings of one, and plans again to check that the rule cures that
// difference and hides no other. Two values alone are no evidence for an alias,
// Ignore or Echo, so it never proposes those.
//
// The command whydiff does the same for files and for Terraform's plans, and
// package whydifftest for a provider's tests.
package whydiff

import (
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Input is a plan to explain.
type Input struct {
	// Rules are those that the provider has already. The report prints no value
	// that they mark as sensitive.
	Rules computeattr.Rules
	// Config is what was applied, and Remote what the server returned after that.
	Config, Remote computeattr.Blob
	// Whole also reports what only Remote has, as Terraform's own plan does.
	Whole bool
}

// search holds the rules that were found so far, and the changes that they leave.
type search struct {
	Input
	config, remote *tree
	admitted       []*proposal
	hasRules       bool
	// revealed is changes with their secrets, once that has been needed.
	changes, revealed []computeattr.Change
}

// Explain says why Remote does not satisfy Config. It fails where
// [computeattr.Rules.Plan] would.
func Explain(in Input) (Report, error) {
	s := search{Input: in, config: newTree(in.Config), remote: newTree(in.Remote), hasRules: len(in.Rules.All()) > 0}
	var err error
	if s.changes, err = s.plan(nil); err != nil {
		return Report{}, err
	}
	// Everything is opened before any value is excused, so that a rule with a
	// star is tried against all the values that it will reach.
	if err := s.open(); err != nil {
		return Report{}, err
	}
	opened := len(s.admitted)
	values, err := s.explainValues()
	if err != nil {
		return Report{}, err
	}
	return s.report(s.admitted[:opened], s.admitted[opened:], values)
}

// explainValues has a finding for each change that is left.
func (s *search) explainValues() ([]*finding, error) {
	revealed, err := s.reveal()
	if err != nil {
		return nil, err
	}
	findings := make([]*finding, len(s.changes))
	for i, change := range revealed {
		f := &finding{path: change.Path, trigger: &s.changes[i]}
		f.cause, f.remedy = explainValue(f.path, change.New, change.Old, f.trigger.Sensitive)
		if s.isRemoteOnly(f.trigger) {
			f.cause = RemoteOnly
		}
		findings[i] = f
	}
	pairUnits(findings)
	s.admit(slices.DeleteFunc(slices.Clone(findings), func(f *finding) bool { return f.remedy == remedy{} }))
	return findings, nil
}

// reveal returns the changes with their secrets, which are to judge and never to print.
func (s *search) reveal() ([]computeattr.Change, error) {
	if s.revealed != nil {
		return s.revealed, nil
	}
	if all(s.changes, func(c computeattr.Change) bool { return !c.Sensitive }) {
		return s.changes, nil
	}
	bare, err := s.plan(s.admitted, computeattr.Rule{Path: "/**", Off: []string{"sensitive"}})
	byPath := map[string]computeattr.Change{}
	for _, change := range bare {
		byPath[change.Path] = change
	}
	s.revealed = slices.Clone(s.changes)
	for i, change := range s.changes {
		s.revealed[i].Old, s.revealed[i].New = byPath[change.Path].Old, byPath[change.Path].New
	}
	return s.revealed, err
}
