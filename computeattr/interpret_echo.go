package computeattr

import (
	"strings"

	"github.com/computekit/computekit/internal/evidence"
)

// Applied tells what the user edited, and Echo how the server spelt the rest.
// An Echo that is null is known to lack a member; an absent one says nothing.

// isEdited is false without a last apply to go by, and so is isUnedited.
func (p place) isEdited() bool { return p.knowsApplied && !p.isUnedited() }

func (p place) isUnedited() bool { return p.knowsApplied && p.same(ignored, p.config, p.applied) }

func (p place) holdsEcho() bool {
	return p.echo.Exists() && p.same(unreadable, p.remote, p.echo)
}

// isAsLastApplyLeftIt reports, under the echo, that there was neither an edit nor drift.
func (p place) isAsLastApplyLeftIt() bool { return p.Echo && p.holdsEcho() && p.isUnedited() }

// readsAs asks a one-way equivalence, which cannot tell the server's spelling
// from the value that the user is leaving. So it explains no edit, unless the
// machine has left that value already and doubt would destroy or block it.
// Nor does it explain drift from a value that the server had stored as it was sent.
func (p place) readsAs() bool {
	if p.inWriteOnly || !p.config.IsSet() || !p.mayReadAs(p.config, p.remote) {
		return false
	}
	if p.isEdited() {
		return !p.holdsApplied() && p.wouldHarm()
	}
	wasStoredAsSent := p.echo.IsSet() && p.same(unreadable, p.config, p.echo)
	return !wasStoredAsSent || p.wouldHarm()
}

// isReadBack is readsBackAs, except that an alias hides no edit. If the machine
// has pc-q35-8.2 and the user changes that to q35, the plan shows it, unless that
// would replace the machine or be refused.
func (p place) isReadBack() bool {
	if !p.readsBackAs(p.config, p.remote) {
		return false
	}
	needsAlias := p.aliasesOf(p.config) != nil && !p.sameValue(p.config, p.remote)
	hidesEdit := needsAlias && !p.inWriteOnly && p.isEdited() && p.holdsApplied()
	return !hidesEdit || p.wouldHarm()
}

func (p place) holdsApplied() bool {
	return p.applied.IsSet() && (p.equivalent(p.applied, p.remote) || p.holdsEcho() || p.mayReadAs(p.applied, p.remote))
}

func (s *scope) mayReadAs(config, remote node) bool {
	return s.ReadsAs != nil && s.ReadsAs(Value{config}, Value{setOrAbsent(remote)})
}

func (p place) wouldHarm() bool { return p.needByRule().effect.harms() }

// echoEvidence returns what connects Config's value with Remote's, if the last apply
// made the one of the other and lost nothing. It fails for a value whose parts are
// judged one by one.
func (p place) echoEvidence() (_ evidence.Kind, ok bool) {
	mayBeRewritten := p.config.IsSet() && p.echo.Exists() && p.config.Raw() != p.remote.Raw() && !p.isMissingItem()
	if !mayBeRewritten || !p.covers(echoed, p.config) || p.isJudgedInParts() || !p.isAsLastApplyLeftIt() {
		return evidence.Same, false
	}
	kind := p.judge(p.config, p.remote)
	// The rules know more than the evidence does, such as a default that is an object.
	p.echo = node{}
	if kind.KeepsUsersText() && !p.ServerDecides && !p.differs() {
		return evidence.Same, true
	}
	return kind, kind.Verdict() != evidence.Loss
}

func (p place) echoExplains() bool {
	_, ok := p.echoEvidence()
	return ok
}

func (p place) isJudgedInParts() bool {
	if p.comparesInside() {
		p = p.unwrapped()
	}
	sh, other := p.shapesOf(p.config, p.remote)
	switch {
	case sh != scalar && p.reaches(readFrom&^p.set): // A part may be shown elsewhere.
		return sh == other || !p.remote.IsSet()
	case sh == undeclaredList && (p.remote.Len() < p.config.Len() || hasNulls(p.config) || hasNulls(p.remote)):
		return false
	}
	return sh == other && p.isTakenApart(sh)
}

func hasNulls(list node) bool { return list.CountSet() < list.Len() }

// acceptEcho plans a value that the echo explains. It is no change, but an update
// of something else may have to carry the user's text in place of the server's.
func (p place) acceptEcho(kind evidence.Kind) *edit {
	mark := len(p.changes)
	kept := p.replaceUnless(true)
	if len(p.changes) > mark || !kind.KeepsUsersText() || p.isReset(p.config) {
		return kept
	}
	p.config = p.asSent(p.config)
	if kind.Verdict() == evidence.Unexplained {
		change := p.unplanned(need{})
		change.shown.Verdict, p.unexplained = Unexplained, append(p.unexplained, change)
	}
	return &edit{Value: p.config, Quiet: true}
}

// judge returns the worst evidence among the parts of a value that was sent.
func (s *scope) judge(sent, got node) evidence.Kind { return judging{}.value(s, sent, got) }

// judgeOutsideLists is judge for the matcher, which asks it of many pairs.
func (s *scope) judgeOutsideLists(sent, got node) evidence.Kind {
	return judging{skipsLists: true}.value(s, sent, got)
}

// judgeStrictly is judge without ServerDecides and ReadsAs. They accept an answer
// on trust, so they cannot tell whether the server took an edit.
func (s *scope) judgeStrictly(sent, got node) evidence.Kind {
	return judging{isStrict: true}.value(s, sent, got)
}

type judging struct{ skipsLists, isStrict bool }

func (j judging) value(at *scope, sent, got node) evidence.Kind {
	got = setOrAbsent(got)
	switch {
	case !sent.IsSet() || sent.Raw() == got.Raw() || at.covers(unreadable, sent):
		return evidence.Same
	case !j.isStrict && at.covers(serverDecides, sent):
		return evidence.Filled // As for a placeholder, any answer will do, and the user's text is sent.
	case at.isReset(sent) && !at.isAsGoodAsAbsent(got):
		return evidence.Filled
	case at.isReset(sent), at.sameValue(sent, got):
		return evidence.Same
	case at.equivalent(sent, got), !j.isStrict && at.mayReadAs(sent, got):
		return evidence.Alias
	case !got.Exists() && isScalar(at.defaultValue):
		return j.value(at, sent, at.defaultValue)
	}
	inner, isAbsent := at.insides(sides{config: sent, remote: got}), !got.Exists()
	if inner.config.Exists() && (inner.remote.Exists() || isAbsent) {
		if isAbsent && at.Embedded == Properties {
			return evidence.MissingItem // Such a string describes one thing, such as a NIC that was never made.
		}
		sent, got = inner.config, inner.remote
	}
	sentShape, gotShape := at.shapesOf(sent, got)
	switch {
	case sentShape == scalar && gotShape == scalar:
		return at.judgeTexts(at.comparedText(sent), at.comparedText(got))
	case sentShape == object && (gotShape == object || isAbsent):
		return j.members(at, sent, got)
	case sentShape > object && (gotShape > object || isAbsent):
		return j.items(at, sent, got)
	case sentShape != object && gotShape != object && hasOnlyScalars(sent) && hasOnlyScalars(got):
		return max(evidence.Type, at.judgeTexts(commaSeparated(sent), commaSeparated(got)))
	case sentShape > object && sent.Len() > 1:
		return evidence.MissingItem
	}
	return evidence.Other
}

func (s *scope) judgeTexts(sent, got string) evidence.Kind {
	if s.Sensitive {
		return evidence.FindInSecret(sent, got)
	}
	kind := evidence.Find(sent, got)
	if kind == evidence.Order {
		return s.judgeOtherOrder()
	}
	return kind
}

// judgeOtherOrder makes a loss of an order that the rules say is a value.
func (s *scope) judgeOtherOrder() evidence.Kind {
	if s.Ordered {
		return evidence.MissingItem
	}
	return evidence.Order
}

func commaSeparated(n node) string {
	if isScalar(n) {
		return n.Text()
	}
	var texts []string
	for _, item := range n.Children() {
		texts = append(texts, item.Text())
	}
	return strings.Join(texts, ",")
}

func (j judging) members(at *scope, sent, got node) (kind evidence.Kind) {
	if !got.Exists() && sent.CountSet() == 0 {
		return evidence.NotShown // An empty object, such as "acpi": {}, says something by being there.
	}
	if got.CountSet() > sent.CountSet() {
		kind = evidence.Added
	}
	c := place{sides: sides{config: sent, remote: got}, scope: at, walk: &walk{}}.pairWithoutHistory(object)
	for m := range c.each(&c.config) {
		if m.UnitFrom != "" {
			c.viewAmount(&m)
		}
		if !c.isUnit(m.name) {
			kind = max(kind, j.value(m.scope, m.config, m.remote))
		}
	}
	return kind
}

func (j judging) items(at *scope, sent, got node) (kind evidence.Kind) {
	if j.skipsLists {
		return evidence.Same
	}
	if !got.Exists() && sent.CountSet() == 0 {
		return evidence.Omitted
	}
	c := childPairs{at: &place{scope: at}}
	c.config.In, c.remote.In = sent, got
	l, item := c.lineUpAsSent(), at.anyChild()
	if !l.inOrder(inConfig, inRemote) {
		kind = at.judgeOtherOrder()
	}
	if len(l.lacking(inRemote, inConfig)) > 0 {
		kind = max(kind, evidence.Added)
	}
	held := map[string]bool{}
	for _, it := range l.lists[inConfig] {
		if stored := it.row[inRemote]; stored != nil {
			kind, held[it.value.Raw()] = max(kind, j.value(item, it.value, stored.value)), true
		}
	}
	for _, it := range l.lacking(inConfig, inRemote) {
		isRepeat := !it.value.IsContainer() && held[it.value.Raw()]
		if !isRepeat && !item.covers(unreadable, it.value) {
			return evidence.MissingItem
		}
		kind = max(kind, evidence.Order)
	}
	return kind
}
