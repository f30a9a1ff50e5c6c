package wrapper

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// decision is what a comparison makes of a place. With none, the state is as read.
type decision struct {
	isKept    bool // The state has kept, and not what was read.
	kept      *tree.Value
	inOrder   []*place // a list's items, if the state is not to have the server's order
	isRebuilt bool     // Something is kept here or beneath.
	warning   topic
}

// differences returns the places where the read is not as planned.
func (s *comparison) differences() (places []*place) {
	s.root.each(func(p *place) bool {
		amountDiffers := p.isInAmount() && slices.ContainsFunc(p.amount, (*place).differs)
		if p.isWhole() && (amountDiffers || p.differs()) {
			places = append(places, p)
		}
		return !p.isWhole()
	})
	return places
}

// isWhole reports whether planned and read are compared as one value, and not part by part.
func (p *place) isWhole() bool {
	if !p.isLeaf && (p.shape.Fields != nil || p.isItem()) {
		return p.parent != nil && (p.planned == nil || p.read == nil)
	}
	return p.isLeaf || p.read.IsBlank() && (p.planned.IsBlank() || p.shape.Sensitive)
}

func (p *place) isToBeFilled() bool { return p.isLeaf && p.planned.HasUnknown() }

func (p *place) differs() bool { return !p.isToBeFilled() && !p.same(p.planned, p.read) }

// isInAmount reports whether p is an amount that the user set, or the unit of one.
func (p *place) isInAmount() bool {
	if p.isUnit() {
		return !p.isToBeFilled() && slices.ContainsFunc(p.amount, (*place).isSetAmount)
	}
	return p.isSetAmount()
}

func (p *place) isSetAmount() bool {
	return p.amount != nil && !p.isUnit() && !p.isUnset() && p.planned.IsScalar()
}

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
	n.AsBefore = !n.Unset && p.same(p.prior, p.read)
	if !n.Unset && p.planned.IsScalar() && !p.shape.Sensitive && p.shape.Zero() != nil {
		n.Text = &p.planned.Text
	}
	p.Notes = append(p.Notes, n)
	p.use(n, p.asKept())
}

// markOwned notes that the value is the user's. tried is the digest of an edit that
// failed or was ignored, or "".
func (p *place) markOwned(tried string) {
	p.mark(&note{Role: owned, Path: p.address(), Kept: tried, Shown: p.digest((*place).priorSide)})
}

// mayTurnUpAsOthers reports whether a value of the user's that the read lacks could later pass for somebody else's.
func (p *place) mayTurnUpAsOthers() bool { return p.leavesAlone && p.isNull(p.read) }

func (p *place) isOwned() bool { return p.has(query{role: owned, path: p.address()}) }

// markAppeared notes that the state has a value from the server, which the user may never have set.
func (p *place) markAppeared() {
	p.mark(&note{Role: appeared, Path: p.path, Shown: p.digest((*place).readSide)})
}

func (p *place) hasAppeared() bool {
	return p.has(query{role: appeared, path: p.path, shown: p.digest((*place).priorSide)})
}

// asKept returns the planned value as a state holds it.
func (p *place) asKept() *tree.Value { return cmp.Or(p.asPlanned(), p.none()) }

// none returns what a state holds for an unset value. In a block of SDKv2 that is the zero.
func (p *place) none() *tree.Value {
	if p.Legacy && p.isAttribute() && p.parent != p.root {
		return p.shape.Zero()
	}
	return nil
}

// asPlanned returns the planned value, with its unknown parts as read.
func (p *place) asPlanned() *tree.Value {
	switch {
	case p.isToBeFilled():
		return p.read
	case p.isLeaf || p.planned.Is(tree.Null):
		return p.planned
	}
	return p.rebuild(p.children, (*place).asPlanned)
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

// finish gives the warnings, and returns the state.
func (s *comparison) finish() *tree.Value {
	s.Schema = s.version
	s.giveWarnings()
	return s.root.asRead()
}
