package resource

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Result is the end of a read or an apply.
type Result struct {
	// State is nil if the provider's answer stands as it is.
	State    *tree.Value
	Record   Record
	Warnings []Warning
}

// decision is what a step makes of a place. With none, the state is as read.
type decision struct {
	isKept    bool // The state has kept, and not what was read.
	kept      *tree.Value
	inOrder   []*place // a list's items, if the state is not to have the server's order
	isRebuilt bool     // The state differs from the read here or beneath.
	warning   topic
}

// differences returns the places where the read is not as planned.
func (s *step) differences() (places []*place) {
	s.root.each(func(p *place) bool {
		amountDiffers := p.isInAmount() && slices.ContainsFunc(p.amount, (*place).differs)
		if p.isWhole() && (amountDiffers || p.differs()) {
			places = append(places, p)
		}
		return !p.isWhole()
	})
	return places
}

// permutedLists returns the lists whose items the read has in another order.
func (s *step) permutedLists() (lists []*place) {
	s.root.each(func(p *place) bool {
		if p.isPermuted() {
			lists = append(lists, p)
		}
		return !p.isWhole()
	})
	return lists
}

func (p *place) isPermuted() bool {
	return p.shape.Kind == tree.List && !p.shape.IsSet && !p.isWhole() && !ascends(p.plannedItems(), (*place).readPosition)
}

func (p *place) differs() bool {
	isToBeFilled := p.isLeaf && p.planned.HasUnknown()
	return !isToBeFilled && !p.same(p.planned, p.read)
}

// isInAmount reports whether p is an amount that the user set, or the unit of one.
func (p *place) isInAmount() bool {
	isSetAmount := func(member *place) bool { return !member.isUnit() && !member.isUnset() && member.planned.IsScalar() }
	switch {
	case p.amount == nil || p.planned.Is(tree.Unknown):
		return false
	case p.isUnit():
		return slices.ContainsFunc(p.amount, isSetAmount)
	}
	return isSetAmount(p)
}

func (p *place) isUnit() bool { return p.units[p.shape] == p.name }

// isAddition reports whether the read has something where the user set nothing.
func (p *place) isAddition() bool { return p.isUnset() && !p.isInAmount() }

// difference selects the notes about just this difference.
func (p *place) difference() query {
	return query{path: p.path, kept: p.digest((*place).plannedSide), shown: p.digest((*place).readSide)}
}

// use lets a note speak for this place, and keeps v in the state.
func (p *place) use(n *note, v *tree.Value) {
	n.isUsed, n.Path, p.warning = true, p.path, n.Warning
	p.keep(v)
}

// keep puts v in the state in place of what was read.
func (p *place) keep(v *tree.Value) {
	p.isKept, p.kept = true, v
	p.markRebuilt()
}

func (p *place) markRebuilt() {
	for at := p; at != nil && !at.isRebuilt; at = at.parent {
		at.isRebuilt = true
	}
}

// forgive keeps the planned value in the state for as long as the server shows what it shows now.
func (p *place) forgive(how habit, warning topic) {
	q := p.difference()
	n := &note{Path: p.path, Kept: q.kept, Shown: q.shown, Unset: p.isUnset(), Habit: how, Warning: warning}
	if !n.Unset && p.planned.IsScalar() && !p.isSecret && p.shape.Zero() != nil {
		n.Text = &p.planned.Text
	}
	p.Notes = append(p.Notes, n)
	p.use(n, p.asKept())
}

// asKept returns the planned value as a state holds it.
func (p *place) asKept() *tree.Value {
	if p.planned == nil {
		return p.none()
	}
	return p.asPlanned()
}

// none returns what a state holds for an unset value. In a block of SDKv2 that is the zero.
func (p *place) none() *tree.Value {
	if p.Legacy && p.parent.parent != nil && p.parent.shape.Fields != nil {
		return p.shape.Zero()
	}
	return nil
}

// markOwned notes that the value is the user's. tried is the digest of an edit that
// failed or was ignored, or "".
func (p *place) markOwned(tried string) {
	p.mark(&note{Role: owned, Path: p.address(), Kept: tried, Shown: p.digest((*place).priorSide)})
}

func (p *place) isOwned() bool { return p.ways[p.path] && p.has(query{role: owned, path: p.address()}) }

// markAppeared notes that the state has a value from the server, which the user may never have set.
func (p *place) markAppeared() {
	p.mark(&note{Role: appeared, Path: p.path, Shown: p.digest((*place).readSide)})
}

func (p *place) hasAppeared() bool {
	return p.ways[p.path] && p.has(query{role: appeared, path: p.path, shown: p.digest((*place).priorSide)})
}

// asRead returns the read, with what was decided in place of its parts.
func (p *place) asRead() *tree.Value {
	switch {
	case p.isKept:
		return p.kept
	case !p.isRebuilt:
		return p.read
	}
	v := p.rebuild(p.inStateOrder(), (*place).asRead)
	switch isEmptyCollection := v.IsBlank() && p.shape.Fields == nil && !p.isItem(); {
	case isEmptyCollection && p.planned.IsBlank():
		return p.planned // Null and empty are two values on the Framework.
	case isEmptyCollection:
		return nil
	}
	return v
}

// inStateOrder returns the children in the server's order, unless the user's is kept.
func (p *place) inStateOrder() []*place {
	switch {
	case p.inOrder != nil:
		return p.inOrder
	case p.shape.Kind != tree.List:
		return p.children
	}
	positions, last := make(map[*place]int, len(p.children)), -1
	for _, child := range p.children {
		if child.read != nil {
			last = child.readAt
		}
		positions[child] = last // An item that no read shows stays behind its neighbour.
	}
	return slices.SortedStableFunc(slices.Values(p.children), func(a, b *place) int { return cmp.Compare(positions[a], positions[b]) })
}

// asPlanned returns the planned value, with its unknown parts as read.
func (p *place) asPlanned() *tree.Value {
	switch {
	case p.isLeaf && p.planned.HasUnknown():
		return p.read
	case p.isLeaf || p.planned == nil || p.planned.Is(tree.Null):
		return p.planned
	}
	return p.rebuild(p.children, (*place).asPlanned)
}

// result returns the end of the step, with the read as the state, but for what was decided.
func (s *step) result() Result {
	r := Result{Record: s.Record, Warnings: s.warnings()}
	r.Record.Schema, r.Record.Orders = s.Version, Orders{}
	if s.root.isRebuilt {
		r.State = s.root.asRead()
	}
	return r
}
