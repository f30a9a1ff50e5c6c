package wrapper

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// judgeValue is for a value of the user's that came back otherwise.
func (p *place) judgeValue() {
	kind := p.evidence()
	how, verdict := habits[kind], kind.Verdict()
	isMissingItem, isWithheldSecret := p.isListItem() && p.read == nil, p.shape.Sensitive && kind == evidence.NotShown
	// If the server took this very value before, somebody has changed it since the last refresh.
	wasTaken := !p.isEdited && p.owner().prior != nil
	isDrift := wasTaken && !kind.IsBeyondDoubt() && kind != evidence.Mask && !p.hasHabit(how)
	isIgnored := p.isEdited && !p.isFirstJudged() && p.isHeld() && !p.tookEdit(kind)

	switch {
	case p.isWriteOnly(), p.isEquivalent() && p.rule.ReadFrom != "":
		p.keep(p.asKept()) // The rule holds at each refresh, and the read says nothing.
	case p.isEquivalent() && (!isIgnored || p.rule.ReadsAs == nil):
		p.forgive(how, "")
	case isIgnored:
		p.stayChanged()
	case p.isKeptDrift() && (isDrift || verdict == evidence.Loss):
		p.keep(p.asKept())
		p.warning = keptDrift
	case !p.rule.Echo:
	case p.rule.ServerDecides && !isMissingItem:
		p.forgive(cmp.Or(how, habits[evidence.Other]), "")
	case isDrift:
		p.markAppeared()
	case verdict == evidence.Loss:
		p.warning = lost
		if p.mayTurnUpAsOthers() {
			p.markOwned("")
		}
	case verdict == evidence.Unexplained && !isWithheldSecret:
		p.forgive(how, unexplained)
	default:
		p.forgive(how, "")
		if p.mayBeIgnoredEdit(kind) {
			p.warning = takenOnTrust
		}
	}
}

// mayBeIgnoredEdit reports whether only a last apply, which this state lacks, could tell a respelling from an ignored edit.
func (p *place) mayBeIgnoredEdit(kind evidence.Kind) bool {
	isInDoubt := kind >= evidence.Order && kind <= evidence.Filled
	return isInDoubt && p.Origin != applied && !p.isNull(p.prior) && p.same(p.prior, p.read)
}

// judgeAddition is for a value that came back although the plan does not have it.
func (p *place) judgeAddition(serverRewrites bool) {
	wasRemoved := !p.isNull(p.prior)
	isEmptyList := p.shape.Element != nil && p.read.IsBlank()
	isKnownDefault := isEmptyList || !p.isListItem() && p.hasEver(p.difference()) || p.isEquivalent()
	switch {
	case wasRemoved && p.isGivenUp() && p.isListItem():
		p.keep(nil)
	case wasRemoved && p.isGivenUp(), isKnownDefault, p.isWriteOnly():
		p.forgive(adds, "")
	case wasRemoved && (p.isListItem() || p.isHeld()):
		p.judgeRemoval()
	case !wasRemoved && p.isAsBeforeATry():
		p.mark(&note{Role: owned, Path: p.address(), Kept: absent, Shown: p.digest((*place).readSide)}) // It is still to be removed.
	case !p.rule.Echo && !p.isLeftAlone():
	case wasRemoved || p.isLeftAlone() || p.isExpectedAddition(serverRewrites):
		p.forgive(adds, "")
	case !p.mayBeAttachedTwice():
		// Somebody may have added it since the last refresh. If the next apply cannot remove it, it is the server's.
		p.markAppeared()
	}
}

// judgeRemoval is for a value that the plan removed and the server still has.
// That is either the server's default or a removal that it ignored.
func (p *place) judgeRemoval() {
	switch {
	case !p.rule.Echo:
	case p.isListItem() && p.hasEver(p.difference()) && !p.parent.isKeyed():
		p.forgive(adds, "")
	case p.mayBeServers() && !p.isOwned():
		p.forgive(adds, "")
		p.warning = stillThere
	default:
		p.stayChanged()
	}
}

// mayBeServers reports whether the prior state may have this value without the user's doing.
func (p *place) mayBeServers() bool {
	return p.Origin == imported || p.Origin != applied && !p.isListItem() || p.hasAppeared()
}

// isExpectedAddition reports whether the apply itself may have brought a new value.
func (p *place) isExpectedAddition(serverRewrites bool) bool {
	owner := p.owner()
	switch {
	case owner.prior == nil || p.Origin == imported || p.hasEver(p.difference()) && !p.isRepeat:
		return true
	case p.mayBeAttachedTwice():
		return !p.isRepeat && p.hasHabit(adds)
	}
	return serverRewrites || owner.parent != nil && owner.isEdited
}

// mayBeAttachedTwice reports whether a provider's bug may have added this item again, or left the old one.
func (p *place) mayBeAttachedTwice() bool { return p.isListItem() && (p.parent.isEdited || p.isRepeat) }

// stayChanged leaves an edit in the plan. The old notes still explain the old
// value, so that taking the edit back is no change.
func (p *place) stayChanged() {
	p.warning = ignored
	p.markOwned(p.digest((*place).plannedSide))
	p.each(func(part *place) bool {
		if n := p.unused(query{path: part.path, kept: part.digest((*place).priorSide), shown: part.digest((*place).readSide)}); n != nil {
			n.isUsed = true
			part.keep(part.prior)
		}
		return true
	})
}

// hasHabit reports whether the server has ever rewritten a value at this path in that way.
func (p *place) hasHabit(how habit) bool {
	return how != "" && p.hasEver(query{path: p.path, habit: how})
}

// isFirstJudged reports whether no earlier apply says what the server held for this value.
func (p *place) isFirstJudged() bool {
	return p.Origin != applied || p.owner().prior == nil || p.isListItem() && p.prior == nil
}

// owner returns the nearest object that holds p.
func (p *place) owner() *place {
	if p.isAttribute() {
		return p.parent
	}
	return p.parent.owner()
}

// isHeld reports whether the server shows what it showed before the edit.
func (p *place) isHeld() bool {
	if !p.isLeaf && p.read != nil {
		return !p.some(func(part *place) bool {
			return part.isLeaf && !part.isNull(part.prior) && !part.isComputed && !part.isHeld()
		})
	}
	q := p.difference()
	if q.kept != absent && p.has(query{role: owned, path: p.address(), kept: q.kept}) {
		return p.isAsBeforeATry() // The prior state may hold what that try has made.
	}
	q.kept = p.digest((*place).priorSide)
	return q.kept == q.shown || p.has(q)
}

// isAsBeforeATry reports whether the server shows what it showed before an earlier try of the same edit.
func (p *place) isAsBeforeATry() bool {
	if !p.isOwned() {
		return false
	}
	q := p.difference()
	wasTriedFrom := func(before string) bool {
		return p.has(query{role: owned, path: p.address(), kept: q.kept, shown: before})
	}
	notes := p.find(query{path: p.path, shown: q.shown})
	return p.key != "" || wasTriedFrom(q.shown) || len(notes) > 0 && wasTriedFrom(notes[0].Kept)
}

// tookEdit reports whether an edit counts as done although the read is as before.
func (p *place) tookEdit(now evidence.Kind) bool {
	isHidden := now == evidence.Mask || now == evidence.NotShown && p.some(func(part *place) bool { return part.shape.Sensitive })
	if isHidden || p.hasEver(p.difference()) && !p.setsZero() {
		return true
	}
	before := evidence.Same
	if p.hasAppeared() || p.has(query{path: p.path, habit: habits[now]}) {
		before = now
	}
	return evidence.TookEdit(now, before, p.evidenceOf(p.prior, p.planned))
}

// evidence compares the planned value with the read.
func (p *place) evidence() evidence.Kind {
	switch {
	case p.isListItem() && p.read == nil && p.isRepeatedItem():
		return evidence.Ranges // Both say the same set in fewer words.
	case p.isListItem() && p.read == nil:
		return evidence.MissingItem
	case p.isInAmount():
		return p.evidenceOfAmount()
	case p.rule.Embedded != "" && p.read != nil:
		p.askRules()
		return max(p.inside, evidence.Added)
	}
	kind := p.evidenceOf(p.planned, p.read)
	// A block that is not shown is lost, and so is a secret that the server would show as a mask.
	isMissingBlock := p.isItem() && p.read == nil && !p.shape.Sensitive
	if kind == evidence.NotShown && (isMissingBlock || p.hasHabit(masks)) {
		return evidence.MissingItem
	}
	return kind
}

// evidenceOf returns the worst evidence among the parts of two values.
func (p *place) evidenceOf(sent, got *tree.Value) (kind evidence.Kind) {
	switch {
	case sent.IsScalar() && p.Legacy && got.Is(tree.Number) && p.isNull(got):
		return evidence.Find(sent.Text, "") // SDKv2 reads a number that the server left out as 0.
	case sent.IsScalar() && p.shape.Sensitive:
		return evidence.FindInSecret(sent.Text, got.Scalar())
	case sent.IsScalar():
		return evidence.Find(sent.Text, got.Scalar())
	case got.IsScalar():
		return evidence.Other
	case len(got.Elements()) < len(sent.Elements()) && (!p.shape.Sensitive || !got.IsBlank()):
		return evidence.MissingItem
	case len(got.Elements())+len(got.Fields()) > len(sent.Elements())+len(sent.Fields()):
		kind = evidence.Added
	case got == nil && p.shape.Fields != nil && sent.IsBlank():
		kind = evidence.NotShown // An empty object may be a switch.
	}
	for i, item := range sent.Elements() {
		kind = max(kind, p.evidenceOf(item, got.At(i)))
	}
	for name, member := range sent.Fields() {
		kind = max(kind, p.evidenceOf(member, got.Get(name)))
	}
	return kind
}

// evidenceOfAmount compares the numbers with their units. A member that is just
// called "unit" may be that of any number, so those that are as sent count last.
func (p *place) evidenceOfAmount() evidence.Kind {
	unit := where(p.amount, (*place).isUnit)[0]
	var changed, unchanged []evidence.Kind
	for _, number := range where(p.amount, (*place).isSetAmount) {
		kind := number.evidenceOf(number.planned, number.read)
		if !number.isNull(number.read) && unit.differs() {
			kind = evidence.Find(number.planned.Text+unit.planned.Scalar(), number.read.Text+unit.read.Scalar())
		}
		if number.differs() {
			changed = append(changed, kind)
		} else {
			unchanged = append(unchanged, kind)
		}
	}
	if changed == nil {
		return slices.Max(unchanged)
	}
	return slices.Max(changed)
}

func (p *place) isRepeatedItem() bool {
	return p.planned.IsScalar() && slices.ContainsFunc(p.parent.read.Elements(), func(item *tree.Value) bool {
		return evidence.Find(p.planned.Text, item.Scalar()).IsBeyondDoubt()
	})
}
