package wrapper

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// findChanges has the planner say which edits change the machine, and not only the state.
func (s *comparison) findChanges() []finding {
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
		hasParts := p.isOneValue() && (p.shape.Zero() == nil || p.rule.Embedded != "")
		if p.isEdited && !p.read.IsBlank() && (!hasParts || p.same(p.planned, p.read)) {
			return p.read
		}
		return asPrevious(p)
	}
	previous, lastApplied := s.document(asPrevious, (*place).inPriorOrder), computeattr.Blob{}
	if s.Origin == applied {
		lastApplied = previous.Blob
	}
	findings, _ := s.plan(s.document(asConfig, (*place).inPlannedOrder), previous, s.document(asRemote, (*place).inPriorOrder), lastApplied)
	return slices.DeleteFunc(findings, finding.isUnread)
}

// inPriorOrder returns the children as the prior state has them, if their order counts.
func (p *place) inPriorOrder() []*place {
	losesItem := slices.ContainsFunc(p.children, func(item *place) bool { return item.priorAt >= 0 && item.plannedAt < 0 })
	if p.isReordered || losesItem && !ignoresOrder(p.shape, p.rule) {
		return sortedBy(p.children, (*place).priorPosition)
	}
	return p.children
}

// isUnread reports whether p is a write_only value that an imported machine is taken to have.
func (p *place) isUnread() bool {
	return p.Origin == imported && p.isEdited && p.planned != nil && p.isWriteOnly()
}

func (s *comparison) changesState() bool { return s.root.isEdited || s.root.some((*place).isDisplaced) }

// changesMachine reports whether the plan changes the machine here or beneath.
func (p *place) changesMachine() bool {
	switch {
	case !p.isEdited, p.isUnread(), p.rule.Ignore, p.isUnset() && p.isGivenUp():
		return false
	case p.rulesErr != nil, p.isRuledToDiffer(), p.isReordered, p.isOneValue() && p.planned.HasUnknown():
		return true
	case p.shape.Fields != nil && (p.planned == nil || p.prior == nil && p.read == nil):
		return true // An object comes or goes. The planner sees nothing in an empty one.
	}
	return !p.isOneValue() && slices.ContainsFunc(p.children, (*place).changesMachine)
}

// isIdle reports whether the plan only changes the state. A value that the server
// chose is still sent when the user pins it, unless the provider cannot update it.
func (s *comparison) isIdle(isSpared bool) bool {
	mustBeSent := func(p *place) bool {
		isUnseenSecret := p.shape.WriteOnly && p.config != nil || p.isUnread() && p.shape.Sensitive
		isPinned := p.isEdited && p.isLeaf && p.isNull(p.prior) && !p.isUnset() && p.same(p.planned, p.read)
		return isUnseenSecret || !isSpared && (isPinned || p.isUnread())
	}
	return s.changesState() && !s.root.changesMachine() && !s.root.some(mustBeSent)
}

// priorWithIdleEdits takes the paths for which the provider wants a new machine. It returns the
// prior state with the edits there already made that change no machine, or nil if there are none.
func (s *comparison) priorWithIdleEdits(replacing []string) *tree.Value {
	if len(replacing) == 0 {
		return nil
	}
	isIdleEdit := func(p *place) bool {
		isWhole := p.isOneValue() || p.planned == nil || p.prior == nil
		isReplacing := slices.ContainsFunc(replacing, func(path string) bool { return isUnder(p.path, path) || isUnder(path, p.path) })
		return isReplacing && (p.isDisplaced() || p.isEdited && isWhole && !p.changesMachine())
	}
	var asPrior func(p *place) *tree.Value
	asPrior = func(p *place) *tree.Value {
		switch {
		case isIdleEdit(p) && !p.isDisplaced():
			return p.asPlanned()
		case p.isOneValue() || p.prior == nil:
			return p.prior
		}
		return p.rebuild(p.inPriorOrder(), asPrior)
	}
	if s.findChanges(); !s.root.some(isIdleEdit) {
		return nil
	}
	return asPrior(s.root)
}

// mayBeHiddenZero reports whether only a read can tell if the user's zero is an edit.
func (p *place) mayBeHiddenZero() bool {
	return p.setsZero() && p.isNull(p.prior) && (p.has(query{path: p.path, habit: adds}) || p.isShared() && !p.isOwned())
}

// mend puts right what the provider could not know when it planned.
func (s *comparison) mend() {
	for _, p := range s.root.all((*place).isHiddenZero) {
		// Only the other of null and zero makes Terraform see a change.
		if p.keep(nil); p.prior == nil {
			p.keep(p.config)
		}
	}
	if s.root.some((*place).isDisplaced) {
		created, _ := s.planAgain(nil)
		s.root.followKeys(cmp.Or(created, s.root.asNew()))
	}
}

// isDisplaced reports whether p is a keyed item that Terraform has compared with another one, or may have.
func (p *place) isDisplaced() bool {
	isInKeyedList := p.isKeyedItem() && p.planned != nil && !p.parent.shape.IsSet
	return isInKeyedList && (p.parent.prior.At(p.plannedAt) != p.prior || p.hasUnknownKey())
}

// followKeys gives each displaced item its own computed values, in place of those that
// were carried over by position. created is the plan of a create, which has only defaults.
func (p *place) followKeys(created *tree.Value) {
	if p.config != nil || !p.isWithin((*place).isDisplaced) {
		for _, child := range p.children {
			if !child.isItem() {
				child.followKeys(created.Get(child.name))
			} else if child.planned != nil && !p.shape.IsSet {
				child.followKeys(created.At(child.plannedAt))
			}
		}
		return
	}
	if created == nil && p.shape.Computed {
		created = p.asNew() // SDKv2 plans the computed members of a new item as null.
	}
	switch {
	case p.planned.Is(tree.Unknown) || p.same(created, p.planned):
	case p.parent.prior != nil && !p.isWithin((*place).hasUnknownKey):
		p.keep(p.prior)
	default:
		p.keep(created)
	}
}

// asNew returns the planned value, with all that may be computed unknown.
func (p *place) asNew() *tree.Value {
	switch {
	case p.isComputed:
		return &tree.Value{Kind: tree.Unknown}
	case p.isLeaf || p.planned == nil:
		return p.planned
	}
	return p.rebuild(p.children, (*place).asNew)
}

func (p *place) asMended() *tree.Value {
	switch {
	case p.isKept:
		return p.kept
	case !p.isRebuilt:
		return p.planned
	}
	return p.rebuild(p.children, (*place).asMended)
}
