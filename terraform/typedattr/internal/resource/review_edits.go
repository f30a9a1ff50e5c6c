package resource

import (
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// findChanges has the planner say which edits change the machine, and not only the state.
func (s *step) findChanges() []finding {
	asConfig := func(p *place) *tree.Value {
		if p.isLeftToProvider() {
			return nil
		}
		return p.wanted()
	}
	asPrevious := func(p *place) *tree.Value {
		switch {
		case !p.isEdited:
			return asConfig(p)
		case p.isNull(p.prior), p.isUnset() && p.isGivenUp():
			return nil
		}
		return p.prior
	}
	asRemote := func(p *place) *tree.Value {
		// The read of a value with parts may lack some that the machine has.
		isShownWhole := !p.isOneValue() || p.shape.Zero() != nil && p.rule().Embedded == "" || p.same(p.planned, p.read)
		if p.isEdited && !p.read.IsBlank() && isShownWhole {
			return p.read
		}
		return asPrevious(p)
	}
	previous, lastApplied := s.document(asPrevious, (*place).inPriorOrder), computeattr.Blob{}
	if s.Origin == applied {
		lastApplied = previous.Blob
	}
	findings, _ := s.plan(s.document(asConfig, inPlannedOrder), previous, s.document(asRemote, (*place).inPriorOrder), lastApplied)
	return slices.DeleteFunc(findings, func(f finding) bool { return f.isUnread() })
}

// isUnread reports whether p is a write_only value that an imported machine is taken to have.
func (p *place) isUnread() bool {
	return p.Origin == imported && p.isEdited && p.planned != nil && p.isWriteOnly()
}

// changesMachine reports whether the plan changes the machine here or beneath.
func (p *place) changesMachine() bool {
	switch {
	case !p.isEdited, p.isUnread(), p.rule().Ignore, p.isUnset() && p.isGivenUp():
		return false
	case p.rulesErr != nil, p.isReordered, p.isOneValue() && p.planned.HasUnknown():
		return true
	case p.shape.Fields != nil && (p.planned == nil || p.prior == nil && p.read == nil):
		return true // An object comes or goes. The planner sees nothing in an empty one.
	}
	return p.ruled() != ruling{} || !p.isOneValue() && slices.ContainsFunc(p.children, (*place).changesMachine)
}

// isIdle reports whether the plan only changes the state. A value that the server
// chose is still sent when the user pins it, unless the provider cannot update it.
func (s *step) isIdle(isSpared bool) bool {
	mustBeSent := func(p *place) bool {
		isPinned := p.isEdited && p.isLeaf && p.isNull(p.prior) && !p.isUnset() && p.same(p.planned, p.read)
		switch {
		case p.shape.WriteOnly && p.config != nil, p.isUnread() && p.isSecret:
			return true
		case p.isUnread(), isPinned:
			return !isSpared
		}
		return false
	}
	return s.changesState() && !s.root.changesMachine() && !s.root.some(mustBeSent)
}

// planSpared asks the provider for a plan from a prior state that already has the
// edits which are no change, if it wants a new machine for any of them.
func (s *step) planSpared(replacing []string, provider Provider) Plan {
	if len(replacing) == 0 {
		return Plan{}
	}
	compared := s.start(s.Record).lineUp(s.root.sides)
	if compared.findChanges(); !compared.root.some(func(p *place) bool { return p.isSpared(replacing) }) {
		return Plan{}
	}
	return provider.Plan(compared.root.asSpared(replacing))
}

// isSpared reports whether the provider wants a new machine for an edit that is no change.
func (p *place) isSpared(replacing []string) bool {
	isWhole := p.isOneValue() || p.planned == nil || p.prior == nil
	isNoChange := p.isDisplaced() || p.isEdited && isWhole && !p.changesMachine()
	return isNoChange && (p.isUnder(replacing) || p.leadsTo(replacing))
}

// asSpared returns the prior state, with those edits already made.
func (p *place) asSpared(replacing []string) *tree.Value {
	if p.isSpared(replacing) && !p.isDisplaced() {
		return p.asPlanned()
	}
	if p.isOneValue() || p.prior == nil {
		return p.prior
	}
	return p.rebuild(p.inPriorOrder(), func(child *place) *tree.Value { return child.asSpared(replacing) })
}

// inPriorOrder returns the children as the prior state has them, if their order counts.
func (p *place) inPriorOrder() []*place {
	losesItem := slices.ContainsFunc(p.children, func(item *place) bool { return item.isItem() && item.planned == nil && item.prior != nil })
	if !p.isReordered && (!losesItem || ignoresOrder(p.shape, p.rule())) {
		return p.children
	}
	return p.childrenBy((*place).priorPosition)
}
