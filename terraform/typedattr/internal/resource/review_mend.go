package resource

import (
	"cmp"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// mayBeHiddenZero reports whether only a read can tell if the user's zero is an edit.
func (p *place) mayBeHiddenZero() bool {
	return p.setsZero() && p.isNull(p.prior) && (p.has(query{path: p.path, habit: adds}) || p.isShared() && !p.isOwned())
}

// mend returns the planned state with what the provider could not know put right, or nil if there is nothing.
func (s *step) mend(provider Provider) *tree.Value {
	s.root.each(func(p *place) bool {
		// Only the other of null and zero makes Terraform see a change.
		if p.isHiddenZero() && p.prior == nil {
			p.keep(p.config)
		} else if p.isHiddenZero() {
			p.keep(nil)
		}
		return true
	})
	if s.root.some((*place).isDisplaced) {
		s.root.followKeys(cmp.Or(provider.Plan(nil).State, s.root.asNew()), false)
	}
	if !s.root.isRebuilt {
		return nil
	}
	return s.root.asMended()
}

// isDisplaced reports whether p is a keyed item that Terraform has compared with another one.
func (p *place) isDisplaced() bool {
	if !p.isItem() || p.planned == nil || p.parent.shape.IsSet || !p.parent.isKeyed() {
		return false
	}
	return p.parent.prior.At(p.position()) != p.prior
}

// followKeys gives each displaced item its own computed values, in place of those that
// were carried over by position. created is the plan of a create, which has only defaults.
func (p *place) followKeys(created *tree.Value, isDisplaced bool) {
	isDisplaced = isDisplaced || p.isDisplaced()
	if !isDisplaced || p.config != nil {
		for _, child := range p.children {
			if !child.isItem() {
				child.followKeys(created.Get(child.name), isDisplaced)
			} else if child.planned != nil && !p.shape.IsSet {
				child.followKeys(created.At(child.position()), isDisplaced)
			}
		}
		return
	}
	if created == nil && p.shape.Computed {
		created = p.asNew() // SDKv2 plans the computed members of a new item as null.
	}
	switch {
	case p.planned.Is(tree.Unknown) || p.same(created, p.planned):
	case p.parent.prior != nil:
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
