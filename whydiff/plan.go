package whydiff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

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
			err = fmt.Errorf("%s: %w", rulepath.Printable(r.Name), err)
		}
		if changes = append(changes, own...); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func (r *resource) plan(proposed []rule) (changes []*change, err error) {
	rules, err := r.Rules.Extend(slices.AppendSeq(slices.Clone(proposed), maps.Values(r.private))...)
	if err != nil {
		return nil, err
	}
	shown, err := r.changesUnder(rules)
	if r.sealSecrets(rules, shown) {
		return r.plan(proposed)
	}
	secrets := map[string]*change{}
	for _, c := range shown {
		changes = append(changes, &change{place{r, c.Path}, c, c.New, c.Old})
		if c.Sensitive {
			secrets[c.Path] = changes[len(changes)-1]
		}
	}
	if len(secrets) == 0 {
		return changes, err
	}
	if rules, err = rules.Extend(rule{Path: "/**", Off: []string{"sensitive"}}); err != nil {
		return nil, err
	}
	revealed, err := r.changesUnder(rules)
	for _, c := range revealed {
		if secret := secrets[c.Path]; secret != nil && secret.shown.Op == c.Op {
			secret.sent, secret.read = c.New, c.Old
		}
	}
	return changes, err
}

// sealSecrets closes each sensitive string that a proposed rule has opened, since
// its keys would be printed as paths. It reports whether there was one.
func (r *resource) sealSecrets(rules computeattr.Rules, changes []computeattr.Change) (found bool) {
	for _, c := range changes {
		for path := rulepath.Parent(c.Path); c.Sensitive && path != ""; path = rulepath.Parent(path) {
			at, pattern := rules.At(path), rulepath.AnyItem(rulepath.Literal(path))
			isOpened := at.Embedded != "" && r.Rules.At(path).Embedded == ""
			if at.Sensitive && isOpened && r.private[pattern].Off == nil {
				r.private[pattern], found = rule{Path: pattern, Off: []string{"embedded"}}, true
			}
		}
	}
	return found
}

func (r *resource) changesUnder(rules computeattr.Rules) (_ []computeattr.Change, err error) {
	// Previous has Config's write-only values, as after an apply, so that they are clean.
	in := computeattr.Input{Previous: r.Config, Config: r.Config, Remote: r.Remote}
	if r.Whole {
		if in.Previous, err = rules.Unmask(r.Config, r.owned); err != nil {
			return nil, err
		}
	}
	plan, err := rules.Plan(in)
	return plan.Changes(), err
}

// echo is what the echo leaves: the changes that stay, and those that it warns of.
type echo struct{ planned, unexplained places }

// planWithEcho takes Remote for the server's answer to an apply of Config.
func (r *resource) planWithEcho(more []rule) (*echo, error) {
	rules, err := r.Rules.Extend(append(slices.Clone(more), rule{Echo: true})...)
	if err != nil {
		return nil, err
	}
	plan, err := rules.Plan(computeattr.Input{Applied: r.Config, Echo: r.Remote, Config: r.Config, Remote: r.Remote})
	e := &echo{places{}, places{}}
	for _, c := range plan.Changes() {
		e.planned.add(place{r, c.Path})
	}
	for _, c := range plan.Drift() {
		if c.Verdict == computeattr.Unexplained {
			e.unexplained.add(place{r, c.Path})
		} else {
			e.planned.add(place{r, c.Path}) // It would be, if that did not replace the machine.
		}
	}
	return e, err
}
