// Package whydiff explains why a plan is dirty, and finds the rules that cure it.
//
// [Explain] names the likely cause of each difference between a configuration
// and the server's answer. It proposes a rule only where the two values leave
// little doubt, and plans again to check that the rule hides no other difference.
package whydiff

import (
	"errors"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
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

	// Name tells the inputs of [ExplainAll] apart.
	Name string
	// Computed are JSON Pointers to the members that the provider sets. They are not compared.
	Computed []string
	// MayBeComputed, which may be nil, is true for a member of a list's item that
	// the user may not have written. Such a member is never proposed as a key.
	MayBeComputed func(pointer string) bool
}

// Explain says why Remote does not satisfy Config. It fails where
// [computeattr.Rules.Plan] would.
func Explain(in Input) (Report, error) { return ExplainAll(in) }

// ExplainAll is [Explain] for several resources of one type. It finds one list
// of rules, and checks it against all of them.
func ExplainAll(inputs ...Input) (Report, error) {
	var s search
	for _, in := range inputs {
		if err := s.add(in); err != nil {
			return Report{}, err
		}
	}
	// Everything is opened before any value is excused, so that a rule with a
	// star is tried against all the values that it will reach.
	if err := s.open(); err != nil {
		return Report{}, err
	}
	openers, findings := s.admitted, explainChanges(s.changes)
	s.admit(findings)
	return s.report(openers, findings)
}

type (
	rule  = computeattr.Rule
	value = computeattr.Value
)

// search holds the rules that were found so far, and the changes that they leave.
type search struct {
	resources []*resource
	admitted  []*proposal
	changes   []*change
}

// resource is an input without its computed members.
type resource struct {
	Input
	// owned is what counts as the user's, so that its absence from Config is reported.
	owned                  computeattr.Blob
	configTree, remoteTree *tree
	// private has the rules, by path, that serve only the search and are never proposed.
	private map[string]rule

	echoAlone, echoAfterRules echo
}

func (s *search) add(in Input) error {
	config, configErr := without(in.Config, in.Computed)
	owned, ownedErr := without(in.Remote, in.Computed)
	if in.Config = config; in.MayBeComputed == nil {
		in.MayBeComputed = func(string) bool { return false }
	}
	r := &resource{Input: in, owned: owned, configTree: newTree(config), remoteTree: newTree(in.Remote), private: map[string]rule{}}
	s.resources = append(s.resources, r)
	return errors.Join(configErr, ownedErr)
}

func without(doc computeattr.Blob, paths []string) (computeattr.Blob, error) {
	if len(paths) == 0 {
		return doc, nil
	}
	editor := doc.Edit()
	for _, path := range paths {
		editor.Remove(path)
	}
	return editor.Blob()
}

// place is a JSON Pointer into a resource.
type place struct {
	in   *resource
	path string
}

func (p place) parent() place { return place{p.in, rulepath.Parent(p.path)} }
func (p place) key() string   { return rulepath.LastKey(p.path) }

// places is a set that also knows what lies above its members.
type places map[place]bool // true for a member, false for an ancestor of one

func (s places) add(p place) {
	for s[p] = true; p.path != "" && !s.within(p.parent()); p = p.parent() {
		s[p.parent()] = false
	}
}

// within reports whether a member is at or beneath p.
func (s places) within(p place) bool {
	_, found := s[p]
	return found
}

// covers reports whether a member is at or above p.
func (s places) covers(p place) bool { return s[p] || p.path != "" && s.covers(p.parent()) }

func (s places) touches(p place) bool { return s.within(p) || s.covers(p) }

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
