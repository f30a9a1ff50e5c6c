package wrapper

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// ApplyResourceChange compares the provider's answer with the plan, and notes what it forgives.
func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	c, err := s.begin(ctx, req.TypeName)
	if c == nil {
		return passOn(ctx, req, err, s.ProviderServer.ApplyResourceChange)
	}
	c.wireConfig, c.meta, c.identity = req.Config, req.ProviderMeta, req.PlannedIdentity
	inner := *req
	inner.PlannedPrivate = c.open(req.PlannedPrivate, req.PriorState)
	var values sides
	if isNull(req.PlannedState) {
		c.err = nil // A destroy goes on even with a record that cannot be read.
	} else {
		values = c.decodeChange(req.Config, req.PlannedState, req.PriorState)
	}
	resp, err := c.send(&inner, values)
	if err != nil || resp == nil {
		return resp, err
	}
	c.private, c.identity, c.Orders = resp.Private, resp.NewIdentity, orders{}
	switch answer := c.decode(resp.NewState); {
	case c.err != nil || values.planned == nil:
	case hasError(resp.Diagnostics) && values.prior != nil:
		c.noteFailure(values)
		resp.NewState = c.encode(c.refresh(values.prior, cmp.Or(answer, values.prior)).finish()) // Given no state, Terraform keeps the prior one.
	case hasError(resp.Diagnostics) || !answer.Is(tree.Object) || answer.HasUnknown():
		// Terraform taints the resource, or reports the provider.
	default:
		values.read = answer
		resp.NewState = c.encode(c.settle(values))
	}
	resp.Private, resp.Diagnostics = c.end(resp.Private, resp.Diagnostics)
	return resp, nil //nolint:nilerr // Terraform takes the error as a diagnostic.
}

// settle returns the state after an apply, whose answer is the read side. It never fails: the machine has changed.
func (c *call) settle(values sides) *tree.Value {
	answer := values.read
	s := (&comparison{call: c, isAfterApply: true}).lineUp(values)
	if !c.Legacy || !s.root.some((*place).isUnreadSet) {
		return s.judge()
	}
	// For a set, SDKv2 answers with the planned value, whatever the provider stored.
	if values.read, _ = c.readAgain(answer); values.read == nil {
		// The apply has succeeded, and the next refresh will report this failure.
		// What the server made of the sets is not known, so the next apply is judged as a first.
		defer func() { c.Origin = "" }()
		return s.judge()
	}
	state := s.lineUp(values).judge()
	return new(*c).refresh(state, answer).finish() // The copy keeps this second look out of the record.
}

func (p *place) isUnreadSet() bool {
	if !p.shape.IsSet || p.planned == nil || p.isLeftToProvider() {
		return false
	}
	hasNotes := func(part *place) bool {
		return part.hasEver(query{path: part.path}) || part.hasEver(query{path: part.path + "/*"})
	}
	return p.isEdited || p.Origin != applied || p.some(hasNotes)
}

// judge decides every difference between the plan and the read, and returns the state.
func (s *comparison) judge() *tree.Value {
	all, lists := s.differences(), s.root.all((*place).isPermuted)
	open := s.withoutComputed(where(all, func(p *place) bool { return !p.isLeftToProvider() && !p.keepIfSettled() }))
	for _, p := range open {
		if !p.isAddition() {
			p.judgeValue()
		}
	}
	// Only a server that is seen to rewrite things is trusted to have added some.
	rewrites := s.root.isRebuilt || len(lists) > 0 || slices.ContainsFunc(s.Notes, func(n *note) bool { return n.Role == forgiven || n.Role == past })
	for _, p := range where(open, (*place).isAddition) {
		p.judgeAddition(rewrites)
	}
	for _, list := range lists {
		list.judgeOrder()
	}
	for _, p := range s.root.all(func(p *place) bool { return p.setsZero() && p.isShared() }) {
		p.markOwned("")
	}
	s.retireUnused()
	s.Origin = applied
	if state := s.finish(); s.Legacy || len(all)+len(lists) == 0 {
		return state
	}
	// Terraform takes any answer from SDKv2, and only the planned one from the rest.
	// There, what was not forgiven shows at the next refresh.
	return s.root.asPlanned()
}

// keepIfSettled forgives what the last apply forgave, if neither side has changed.
func (p *place) keepIfSettled() bool {
	isRemovedItem := p.isAddition() && !p.isNull(p.prior) && p.isListItem()
	if p.isOthersItem() {
		p.keep(nil)
	} else if n := p.unused(p.difference()); n != nil && n.Unset == p.isUnset() && n.Warning == "" && !isRemovedItem {
		p.use(n, p.asKept())
	}
	return p.isKept
}

// withoutComputed drops the places whose values the provider computes. The protocol
// does not mark all of SDKv2's, and does not tell a default from a computed value.
// So the provider's Plan is asked: what it keeps without being configured is computed.
func (s *comparison) withoutComputed(open []*place) []*place {
	inDoubt := map[*place]bool{}
	for _, p := range open {
		mayBeComputed := p.config == nil && (p.isComputed || s.Legacy) && !p.isInAmount()
		if wasAskedBefore := p.isAddition() && p.hasHabit(adds); mayBeComputed && !wasAskedBefore {
			inDoubt[p] = true
		}
	}
	if len(inDoubt) == 0 {
		return open
	}
	var asPrior func(p *place) *tree.Value
	asPrior = func(p *place) *tree.Value {
		switch {
		case inDoubt[p], p.isWhole() && p.isLeftToProvider():
			return p.read
		case p.isWhole():
			return p.asKept()
		}
		return p.rebuild(p.children, asPrior)
	}
	planned, resp := s.planAgain(asPrior(s.root))
	if replacing := pathsOf(resp.RequiresReplace); s.Legacy && len(replacing) > 0 {
		// SDKv2 has planned a new machine, which says nothing about the other values.
		maps.DeleteFunc(inDoubt, func(p *place, _ bool) bool { return isUnder(p.path, replacing...) })
		planned, _ = s.planAgain(asPrior(s.root))
	}
	type valueAt struct {
		path string
		sum  uint64
	}
	isPlannedAway := map[valueAt]bool{}
	if planned != nil { // Nothing is hidden on a guess.
		new(*s.call).compare(sides{config: s.root.config, planned: planned, prior: asPrior(s.root)}).root.each(func(p *place) bool {
			if isWhole := p.isLeaf || p.planned == nil || p.prior == nil; isWhole && !p.planned.Is(tree.Unknown) && !p.same(p.planned, p.prior) {
				isPlannedAway[valueAt{p.path, p.prior.Sum()}] = true
			}
			return true
		})
	}
	return where(open, func(p *place) bool { return !inDoubt[p] || isPlannedAway[valueAt{p.path, p.read.Sum()}] })
}

// noteFailure is for an update that failed. Each edit may or may not have arrived.
func (c *call) noteFailure(values sides) {
	c.compare(values).root.each(func(p *place) bool {
		switch {
		case !p.isEdited, p.planned == nil && p.isGivenUp():
			return false
		case !p.isLeaf && p.planned != nil && p.prior != nil:
			return true // The edits are inside it.
		}
		p.markOwned(p.digest((*place).plannedSide))
		// A mask no longer vouches for the old value.
		if n := p.unused(query{path: p.path, kept: p.digest((*place).priorSide)}); n != nil && (n.Habit == masks || n.Habit == withholds) {
			n.Role, n.isUsed = past, true
		}
		return true
	})
}
