package whydiff

import (
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
)

// add finds the differences of one resource. The walk finds the causes, but it is
// the planner that says what differs under the given rules.
func (s *search) add(in Input) (err error) {
	r := &resource{Input: in, inPlace: map[string]rule{}}
	if r.MayBeComputed == nil {
		r.MayBeComputed = func(string) bool { return false }
	}
	docs := r.planInput()
	if prepare := r.Rules.At("").Prepare; prepare != nil {
		if docs, err = prepare(docs); err != nil {
			return err
		}
	}
	if r.secrets, err = secretsOf(r.Rules, docs.Config, docs.Remote); err != nil {
		return err
	}
	r.configured = &tree{value: rootOf(docs.Config)}
	findings := pair{place: place{in: r}, sent: rootOf(docs.Config), read: rootOf(docs.Remote)}.openObjects(r.Rules.At(""))

	changes, err := r.plan(nil)
	dirty := placesOf(changes)
	findings = slices.DeleteFunc(findings, func(f *finding) bool { return f.cause != RemoteOnly && !dirty.touches(f.place) })
	s.findings = append(append(s.findings, findings...), unexplained(changes, findings)...)
	s.resources, s.left = append(s.resources, r), append(s.left, changes...)
	return err
}

// unexplained has a finding for each change that no uncured one accounts for, so that none is lost.
func unexplained(changes []pair, findings []*finding) (more []*finding) {
	known := places{}
	for _, f := range findings {
		if !f.isCured && f.cause != RemoteOnly {
			known.add(f.place)
		}
	}
	for _, c := range changes {
		switch {
		case known.touches(c.place):
		case c.isSecret: // The plan has hidden the values, but not the keys.
			for c.parent().path != "" && c.in.Rules.At(c.parent().path).Sensitive {
				c.place = c.parent()
			}
			more = append(more, c.found(evidence.Other, nil))
		default:
			more = append(more, c.explainWhole())
		}
	}
	return more
}

// planInput has Config's write-only values in Previous, as after an apply, so that they are clean.
func (r *resource) planInput() computeattr.Input {
	return computeattr.Input{Previous: r.Config, Config: r.Config, Remote: r.Remote}
}

// plan returns the changes that the proposed rules leave in all resources.
func (s *search) plan(proposed []rule) (changes []pair, err error) {
	for _, r := range s.resources {
		own, err := r.plan(proposed)
		if err != nil {
			return nil, r.named(err)
		}
		changes = append(changes, own...)
	}
	return changes, nil
}

func (r *resource) plan(proposed []rule) (changes []pair, err error) {
	rules, err := r.Rules.Extend(slices.AppendSeq(slices.Clone(proposed), maps.Values(r.inPlace))...)
	if err != nil {
		return nil, err
	}
	plan, err := rules.Plan(r.planInput())
	for _, c := range plan.Changes() {
		changes = append(changes, pair{place{r, c.Path}, c.New, c.Old, c.Sensitive})
	}
	return changes, err
}

func placesOf(changes []pair) places {
	all := places{}
	for _, c := range changes {
		all.add(c.place)
	}
	return all
}
