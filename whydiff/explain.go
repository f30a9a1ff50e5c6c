// Package whydiff explains why a plan is dirty, and finds the rules that cure it.
//
// [Explain] names the likely cause of each difference between a configuration
// and the server's answer. It proposes a rule only where the two values leave
// little doubt, and plans again to check that the rule cures that difference and
// hides no other. It also says what [computeattr.Rule.Echo] would make of each.
//
// The command whydiff does the same for files and for Terraform's plans and
// errors, and package whydifftest for a provider's tests.
package whydiff

import (
	"errors"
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

	// Name tells the inputs of [ExplainAll] apart.
	Name string
	// Computed are JSON Pointers to the members that the provider sets. They are
	// not compared. It is for a Config that is a planned state.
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
		r, err := newResource(in)
		if err != nil {
			return Report{}, err
		}
		s.resources = append(s.resources, r)
	}
	// Everything is opened before any value is excused, so that a rule with a
	// star is tried against all the values that it will reach.
	if err := s.open(); err != nil {
		return Report{}, err
	}
	opened := len(s.admitted)
	values := make([]*finding, len(s.changes))
	for i, c := range s.changes {
		values[i] = explainChange(c)
	}
	joinUnits(values)
	s.admit(slices.DeleteFunc(slices.Clone(values), func(f *finding) bool { return f.remedy == remedy{} }))
	return s.report(s.admitted[:opened], s.admitted[opened:], values)
}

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
	// byPosition has the paths of the lists whose items have not moved. The search
	// looks inside them, and proposes no rule for that.
	byPosition map[string]bool
	// sealed has the paths of the sensitive strings that no proposed rule may open.
	sealed map[string]bool
}

func newResource(in Input) (*resource, error) {
	config, owned := in.Config.Edit(), in.Remote.Edit()
	for _, path := range in.Computed {
		config.Remove(path)
		owned.Remove(path)
	}
	if in.MayBeComputed == nil {
		in.MayBeComputed = func(string) bool { return false }
	}
	r := &resource{Input: in, byPosition: map[string]bool{}, sealed: map[string]bool{}}
	var configErr, ownedErr error
	r.Config, configErr = config.Blob()
	r.owned, ownedErr = owned.Blob()
	r.configTree, r.remoteTree = newTree(r.Config), newTree(r.Remote)
	return r, errors.Join(configErr, ownedErr)
}
