package resource

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Apply is a create or an update under way.
type Apply struct {
	*Type
	Change
	Record Record
	others map[string]bool
}

// Settle returns the state after an apply, given the provider's answer. It never
// fails: the machine has changed.
func (a *Apply) Settle(answer *tree.Value, provider Provider) Result {
	s := a.compareWith(answer)
	if !s.Legacy || !s.root.some((*place).isUnreadSet) {
		return s.settle(provider)
	}
	// For a set, SDKv2 answers with the planned value, whatever the provider stored.
	read, err := provider.Read(answer)
	if err != nil || read == nil {
		// The apply has succeeded, and the next refresh will report this failure.
		// What the server made of the sets is not known, so the next apply is judged as a first.
		result := s.settle(provider)
		result.Record.Origin = ""
		return result
	}
	result := a.compareWith(read).settle(provider)
	result.State = a.Refresh(result.Record, cmp.Or(result.State, read), answer).State
	return result
}

func (a *Apply) compareWith(read *tree.Value) *step {
	s := a.start(a.Record)
	s.isAfterApply, s.others = true, a.others
	return s.lineUp(sides{a.Config, a.Planned, a.Prior, read})
}

func (p *place) isUnreadSet() bool {
	mayBeRewritten := p.isEdited || p.root.prior == nil || p.ways[p.path] || p.Origin != applied
	return p.shape.IsSet && p.planned != nil && !p.isLeftToProvider() && mayBeRewritten
}

func (s *step) settle(provider Provider) Result {
	all, lists := s.differences(), s.permutedLists()
	open := slices.DeleteFunc(slices.Clone(all), func(p *place) bool { return p.isLeftToProvider() || p.isSettledBefore() })
	open = s.withoutComputed(open, provider)
	for _, p := range open {
		if !p.isAddition() {
			p.judgeValue()
		}
	}
	// Only a server that is seen to rewrite things is trusted to have added some.
	rewrites := s.root.isRebuilt || len(lists) > 0 || slices.ContainsFunc(s.Notes, func(n *note) bool { return n.Role == forgiven || n.Role == past })
	for _, p := range open {
		if p.isAddition() {
			p.judgeAddition(rewrites)
		}
	}
	for _, list := range lists {
		list.judgeOrder()
	}
	s.root.each(func(p *place) bool {
		if p.setsZero() && p.isShared() {
			p.markOwned("")
		}
		return true
	})

	retired := s.retire()
	s.Notes = append(slices.DeleteFunc(s.Notes, func(n *note) bool { return !n.isUsed }), retired...)
	s.Origin = applied
	result := s.result()
	if !s.Legacy && len(all)+len(lists) > 0 {
		// Terraform takes any answer from SDKv2, and only the planned one from the rest.
		// There, what was not forgiven shows at the next refresh.
		result.State = s.root.asPlanned()
	}
	return result
}

// isSettledBefore forgives what the last apply forgave, if neither side has changed.
func (p *place) isSettledBefore() bool {
	if p.isOthersItem() {
		p.keep(nil)
		return true
	}
	n := p.unused(p.difference())
	isRemoval := p.isAddition() && !p.isNull(p.prior) && p.isListItem()
	if n == nil || n.Unset != p.isUnset() || n.Warning != "" || isRemoval {
		return false
	}
	p.use(n, p.asKept())
	return true
}

// withoutComputed drops the places whose values the provider computes. The protocol
// does not mark all of SDKv2's, and does not tell a default from a computed value.
// So the provider's Plan is asked: what it keeps without being configured is computed.
func (s *step) withoutComputed(open []*place, provider Provider) []*place {
	inDoubt := map[*place]bool{}
	for _, p := range open {
		wasAskedBefore := p.isAddition() && p.hasHabit(adds)
		mayBeComputed := p.config == nil && (p.isComputed || s.Legacy)
		if mayBeComputed && !p.isInAmount() && !wasAskedBefore {
			inDoubt[p] = true
		}
	}
	if len(inDoubt) == 0 {
		return open
	}
	var asAsked func(p *place) *tree.Value
	asAsked = func(p *place) *tree.Value {
		switch {
		case inDoubt[p], p.isWhole() && p.isLeftToProvider():
			return p.read
		case p.isWhole():
			return p.asKept()
		}
		return p.rebuild(p.children, asAsked)
	}
	prior := asAsked(s.root)
	plan := provider.Plan(prior)
	if plan.State != nil && s.Legacy && len(plan.RequiresReplace) > 0 {
		// SDKv2 has planned a new machine, which says nothing about the other values.
		replacing := pathsOf(plan.RequiresReplace)
		for p := range inDoubt {
			if p.isUnder(replacing) {
				delete(inDoubt, p)
			}
		}
		prior = asAsked(s.root)
		plan = provider.Plan(prior)
	}

	type value struct {
		path string
		sum  uint64
	}
	isChanged := map[value]bool{}
	if plan.State != nil { // Nothing is hidden on a guess.
		s.start(Record{Legacy: s.Legacy}).lineUp(sides{config: s.root.config, planned: plan.State, prior: prior}).root.each(func(p *place) bool {
			isWhole := p.isLeaf || p.planned == nil || p.prior == nil
			if isWhole && !p.planned.Is(tree.Unknown) && !p.same(p.planned, p.prior) {
				isChanged[value{p.path, p.prior.Sum()}] = true
			}
			return true
		})
	}
	return slices.DeleteFunc(open, func(p *place) bool { return inDoubt[p] && !isChanged[value{p.path, p.read.Sum()}] })
}

// Fail returns the state after an update that failed. The provider's partial state
// stands, less what the rules leave alone. Each edit may or may not have arrived.
func (a *Apply) Fail(partial *tree.Value) Result {
	s := a.start(a.Record).lineUp(sides{config: a.Config, planned: a.Planned, prior: a.Prior})
	s.root.each(func(p *place) bool {
		switch {
		case !p.isEdited, p.planned == nil && p.isGivenUp():
			return false
		case !p.isLeaf && p.planned != nil && p.prior != nil:
			return true // The edits are inside it.
		}
		p.markOwned(p.digest((*place).plannedSide))
		// A mask no longer vouches for the old value.
		if n := s.unused(query{path: p.path, kept: p.digest((*place).priorSide)}); n != nil && (n.Habit == masks || n.Habit == withholds) {
			n.Role, n.isUsed = past, true
		}
		return true
	})
	return a.Refresh(s.Record, a.Prior, partial)
}
