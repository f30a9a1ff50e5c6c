package computeattr

import (
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
)

// Verdict says why a value differs that the user has not edited and that has not
// drifted: the server answered the last apply with it.
type Verdict string

// The verdicts. The third, a respelling, is never shown.
const (
	// Loss is the opposite switch, a smaller amount or a list item too few. It stays a change.
	Loss Verdict = "loss"
	// Unexplained is any other value. It is no change, since another apply would
	// get the same answer, and [Plan.Drift] lists it.
	Unexplained Verdict = "unexplained"
)

// echoEvidence returns what connects Config's value with Remote's, if the last
// apply made the one of the other. It fails for a value whose parts are judged
// one by one.
func (p *planner) echoEvidence(at *scope, v sides) (_ evidence.Kind, ok bool) {
	if !at.Echo || p.inWriteOnly || !v.config.IsSet() || !v.echo.Exists() || v.config.Raw() == v.remote.Raw() {
		return evidence.Same, false
	}
	if !at.covers(echoed, v.config) || at.isJudgedInParts(v) || !p.holdsEcho(at, v) || !p.isUnedited(at, v) {
		return evidence.Same, false
	}
	kind := at.judge(v.config, v.remote)
	// The rules know more than the evidence does, such as a default that is an object.
	if v.echo = (node{}); kind.KeepsUsersText() && !at.ServerDecides && !p.differs(at, v) {
		return evidence.Same, true
	}
	return kind, true
}

func (s *scope) isJudgedInParts(v sides) bool {
	if s.comparesInside(v) {
		v = s.insides(v)
	}
	sh, other := s.shapesOf(v.config, v.remote)
	switch {
	case sh != scalar && s.reaches(readFrom&^s.Set): // A part may be shown elsewhere.
		return sh == other || !v.remote.IsSet()
	case sh != other:
		return false
	case sh == undeclaredList && !s.Atomic && s.Equal == nil:
		hasNulls := v.config.CountSet() < v.config.Len() || v.remote.CountSet() < v.remote.Len()
		return v.remote.Len() >= v.config.Len() && !hasNulls
	}
	return s.isShared(sh)
}

// echoExplains reports whether Remote holds what the last apply made of Config, and that is no loss.
func (p *planner) echoExplains(at *scope, v sides) bool {
	kind, ok := p.echoEvidence(at, v)
	return ok && kind.Verdict() != evidence.Loss
}

// acceptEcho plans a value that the echo explains. It is no change, but an update
// of something else may have to carry the user's text in place of the server's.
func (p *planner) acceptEcho(at *scope, v sides, kind evidence.Kind) *edit {
	mark := len(p.changes)
	kept := p.replaceUnless(true, at, v)
	if len(p.changes) > mark || !kind.KeepsUsersText() || at.isReset(v.config) {
		return kept
	}
	sent := p.asSent(at, v.config)
	if kind.Verdict() == evidence.Unexplained {
		change := &pendingChange{op: OpReplace, path: p.here(), at: at, values: v}
		if !v.remote.IsSet() {
			change.op = OpAdd
		}
		p.unexplained = append(p.unexplained, change)
	}
	return &edit{Value: sent, Quiet: true}
}

// describeUnexplained completes the entries that acceptEcho noted.
func (p *planner) describeUnexplained() {
	for _, change := range p.unexplained {
		p.trail = trail{base: change.path}
		v := change.values
		v.config = p.asSent(change.at, v.config)
		p.describe(change, v, need{})
		change.shown.Verdict = Unexplained
	}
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
	switch got = setOrAbsent(got); {
	case !sent.IsSet() || sent.Raw() == got.Raw() || at.covers(writeOnly|ignored, sent):
		return evidence.Same
	case !j.isStrict && at.covers(serverDecides, sent):
		return evidence.Filled // As for a placeholder, any answer will do, and the user's text is sent.
	case at.isReset(sent) && !at.resetIsDone(got):
		return evidence.Filled
	case at.isReset(sent), at.sameValue(sent, got):
		return evidence.Same
	case at.equivalent(sent, got), !j.isStrict && at.mayReadAs(sent, got):
		return evidence.Alias
	case !got.Exists() && isScalar(at.defaultValue):
		return j.value(at, sent, at.defaultValue)
	}
	if inner := at.insides(sides{config: sent, remote: got}); inner.config.Exists() && (inner.remote.Exists() || !got.Exists()) {
		if !got.Exists() && at.Embedded == Properties {
			return evidence.MissingItem // Such a string describes one thing, such as a NIC that was never made.
		}
		sent, got = inner.config, inner.remote
	}
	sentShape, gotShape := at.shapesOf(sent, got)
	switch isAbsent := !got.Exists(); {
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
	var c childPairs
	c.pairWithoutHistory(&planner{root: at}, at, object, sides{config: sent, remote: got})
	for m := range c.union(&c.config, &side{}) {
		if m.at.UnitFrom != "" {
			c.viewAmount(&m)
		}
		if !c.isUnit(m.name) {
			kind = max(kind, j.value(m.at, m.config, m.remote))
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
	c := childPairs{p: &planner{}, at: at}
	c.config.In, c.remote.In = sent, got
	l, item := c.newLineup(), at.anyChild()
	l.join(l.lists[inConfig], l.lists[inRemote], match.Stored, match.None)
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
		isRepeat := it.value.Kind() < jsontree.Array && held[it.value.Raw()]
		if kind = max(kind, evidence.Order); !isRepeat && !item.covers(writeOnly|ignored, it.value) {
			return evidence.MissingItem
		}
	}
	return kind
}
