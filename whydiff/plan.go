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

// fingerprint is the same for a change that a later plan still has.
type fingerprint struct {
	place
	sent, read string
}

func (c *change) fingerprint() fingerprint {
	return fingerprint{c.place, c.sent.String(), c.read.String()}
}

// plan returns the changes that the proposals leave in all resources.
func (s *search) plan(proposals []*proposal) (changes []*change, err error) {
	rules := rulesOf(proposals)
	for _, r := range s.resources {
		own, err := r.plan(rules)
		if err != nil && r.Name != "" {
			return nil, fmt.Errorf("%s: %w", rulepath.Printable(r.Name), err)
		} else if err != nil {
			return nil, err
		}
		changes = append(changes, own...)
	}
	return changes, nil
}

func (r *resource) plan(proposed []rule) (changes []*change, err error) {
	rules, err := r.Rules.Extend(slices.AppendSeq(slices.Clone(proposed), maps.Values(r.private))...)
	if err != nil {
		return nil, err
	}
	shown, err := r.changesUnder(rules)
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
	if r.sealSecrets(rules, secrets) {
		return r.plan(proposed)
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

// sealSecrets keeps proposed rules from showing a secret. It reports whether it
// had to close a sensitive string, whose keys would be printed as paths.
func (r *resource) sealSecrets(rules computeattr.Rules, secrets map[string]*change) (closesString bool) {
	// In a whole list, a plan also hides what a rule misses by a level. Inside it, it would not.
	keepHidden := func(path string, shown value) bool {
		if shown.Text() == hiddenText && !rules.At(path).Sensitive {
			r.private[anyItem(path)] = rule{Path: anyItem(path), Sensitive: true}
		}
		return true
	}
	for path, c := range secrets {
		if !isScalar(c.shown.New) && !isScalar(c.shown.Old) {
			rulepath.Walk(path, c.shown.New, keepHidden)
			rulepath.Walk(path, c.shown.Old, keepHidden)
		}
		for path = rulepath.Parent(path); path != ""; path = rulepath.Parent(path) {
			at, pattern := rules.At(path), anyItem(path)
			isOpened := at.Embedded != "" && r.Rules.At(path).Embedded == ""
			if at.Sensitive && isOpened && r.private[pattern].Off == nil {
				r.private[pattern], closesString = rule{Path: pattern, Sensitive: true, Off: []string{"embedded"}}, true
			}
		}
	}
	return closesString
}

const hiddenText = "(sensitive value)"

// anyItem returns the path of a rule for a pointer, at any position of its lists.
func anyItem(pointer string) string { return rulepath.AnyItem(rulepath.Literal(pointer)) }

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
