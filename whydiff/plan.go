package whydiff

import (
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

type value = computeattr.Value

// change is one that a plan has for a resource.
type change struct {
	place
	// shown has its secrets hidden. sent and read have not, so they are never printed.
	shown      computeattr.Change
	sent, read value
}

func (c *change) isRemoteOnly() bool { return c.in.Whole && c.shown.Op == computeattr.OpRemove }

// plan returns the changes that the proposals leave in all resources.
func (s *search) plan(proposals []*proposal) (changes []*change, err error) {
	rules := rulesOf(proposals)
	for _, r := range s.resources {
		own, err := r.plan(rules)
		if err != nil && r.Name != "" {
			err = fmt.Errorf("%s: %w", printable(r.Name), err)
		}
		if changes = append(changes, own...); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func (r *resource) plan(proposed []computeattr.Rule) (changes []*change, err error) {
	rules := slices.Clone(proposed)
	for path := range r.byPosition {
		rules = append(rules, computeattr.Rule{Path: path, Indexed: true})
	}
	for path := range r.sealed {
		rules = append(rules, computeattr.Rule{Path: path, Off: []string{"embedded"}})
	}
	shown, err := r.changesUnder(rules)
	if r.sealSecrets(shown) {
		return r.plan(proposed)
	}
	revealed := shown
	if slices.ContainsFunc(shown, func(c computeattr.Change) bool { return c.Sensitive }) {
		revealed, err = r.changesUnder(append(rules, computeattr.Rule{Path: "/**", Off: []string{"sensitive"}}))
	}
	if err != nil {
		return nil, err
	}
	byPath := make(map[string]*change, len(shown))
	for _, c := range shown {
		byPath[c.Path] = &change{place{r, c.Path}, c, c.New, c.Old}
		changes = append(changes, byPath[c.Path])
	}
	for _, c := range revealed {
		if own := byPath[c.Path]; own != nil && own.shown.Op == c.Op {
			own.sent, own.read = c.New, c.Old
		}
	}
	return changes, nil
}

// sealSecrets reports whether a rule that was meant for another value has opened
// a sensitive string, whose keys would then be printed as paths.
func (r *resource) sealSecrets(changes []computeattr.Change) bool {
	known := len(r.sealed)
	for _, c := range changes {
		for path := rulepath.Parent(c.Path); c.Sensitive && path != ""; path = rulepath.Parent(path) {
			given := r.Rules.At(path)
			if given.Sensitive && given.Embedded == "" && r.holdsString(path) {
				r.sealed[rulepath.AnyItem(rulepath.Literal(path))] = true
			}
		}
	}
	return len(r.sealed) > known
}

func (r *resource) holdsString(path string) bool {
	found := append(r.configTree.find(rulepath.Literal(path)), r.remoteTree.find(rulepath.Literal(path))...)
	return slices.ContainsFunc(found, func(t *tree) bool { return t.value.Kind() == computeattr.String })
}

func (r *resource) changesUnder(more []computeattr.Rule) ([]computeattr.Change, error) {
	rules, err := r.Rules.Extend(more...)
	// Previous has Config's write-only values, as after an apply, so that they are clean.
	in := computeattr.Input{Previous: r.Config, Config: r.Config, Remote: r.Remote}
	if err == nil && r.Whole {
		in.Previous, err = rules.Unmask(r.Config, r.owned)
	}
	if err != nil {
		return nil, err
	}
	plan, err := rules.Plan(in)
	return plan.Changes(), err
}

// echoOutcome is what the echo leaves: the changes that stay, and those that it warns of.
type echoOutcome struct{ planned, unexplained places }

// planWithEcho takes each Remote for the server's answer to an apply of Config.
func (s *search) planWithEcho(more []computeattr.Rule) (echoOutcome, error) {
	outcome := echoOutcome{places{}, places{}}
	more = append(slices.Clone(more), computeattr.Rule{Echo: true})
	for _, r := range s.resources {
		rules, err := r.Rules.Extend(more...)
		if err != nil {
			return outcome, err
		}
		plan, err := rules.Plan(computeattr.Input{Applied: r.Config, Echo: r.Remote, Config: r.Config, Remote: r.Remote})
		if err != nil {
			return outcome, err
		}
		for _, c := range plan.Changes() {
			outcome.planned.add(place{r, c.Path})
		}
		for _, c := range plan.Drift() {
			if c.Verdict == computeattr.Unexplained {
				outcome.unexplained.add(place{r, c.Path})
			} else {
				outcome.planned.add(place{r, c.Path}) // It would be, if that did not replace the machine.
			}
		}
	}
	return outcome, nil
}
