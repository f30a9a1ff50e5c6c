package whydiff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
)

// Cause is the likely reason for a difference, in plain words. The manual lists them all.
type Cause string

// The causes that call for more than a rule.
const (
	Mask              Cause = "a mask"
	JSONString        Cause = "JSON in a string"
	SensitiveDocument Cause = "a sensitive document, which was not looked into"
	RemoteOnly        Cause = "a value that the server added, or that you removed"
	NoneFound         Cause = "none found, so probably a real change"
)

const copiedCause Cause = "a value that the plan copied by position, unless you set it"

var causes = [...]Cause{
	evidence.Same:           "another type", // The texts are the same, as for 2 and "2".
	evidence.Type:           "another type",
	evidence.Case:           "case",
	evidence.Blanks:         "blanks",
	evidence.Unit:           "unit",
	evidence.Ranges:         "ranges",
	evidence.Omitted:        "a placeholder that the server omits",
	evidence.Notation:       "another notation",
	evidence.Order:          "order",
	evidence.Rounding:       "rounding",
	evidence.Alias:          "an alias",
	evidence.Added:          "an item that the server added",
	evidence.Filled:         "a placeholder that the server filled in",
	evidence.Mask:           Mask,
	evidence.NotShown:       "a value that no read shows, or that you added",
	evidence.Other:          NoneFound,
	evidence.OppositeSwitch: "the opposite switch, so a real change",
	evidence.Smaller:        "a smaller amount, so a real change",
	evidence.MissingItem:    "a missing item, so a real change",
}

// orderMatters is true for a list whose name says that its order is its meaning.
var orderMatters = regexp.MustCompile(`(?i)(boot[^/]*(/order|/dev\w*)?|order|priority|args|command)$`).MatchString

// finding is a difference, with the rule that should cure it.
type finding struct {
	pair
	kind  evidence.Kind
	cause Cause
	// rule is nil if the values justify none. It has no Path: it goes at rulePath.
	rule     *rule
	rulePath string
	// opens says that the rule only lets a plan pair what is inside the values.
	opens bool
	// isIncidental says that it is no difference of its own: other rules need its rule.
	isIncidental bool
	isCured      bool
}

func (p pair) found(kind evidence.Kind, cure *rule) *finding {
	return &finding{pair: p, kind: kind, cause: causes[kind], rule: cure, rulePath: p.path}
}

func (p pair) opened(kind evidence.Kind, cure rule) *finding {
	f := p.found(kind, &cure)
	f.opens = true
	return f
}

func (f *finding) because(cause Cause) *finding {
	f.cause = cause
	return f
}

// explainWhole is for two values that the walk does not look inside.
func (p pair) explainWhole() *finding {
	f := p.compare()
	switch {
	case p.looksCopied(f.kind):
		return p.found(evidence.Other, nil).because(copiedCause)
	case f.kind == evidence.Order && orderMatters(p.path):
		return p.found(evidence.Other, nil).because("order, where order matters, so a real change")
	}
	return f
}

// looksCopied reports whether an item that has moved has the value of the one in
// its place. A loss is still called one, unless the value is named like an id.
func (p pair) looksCopied(kind evidence.Kind) bool {
	if !p.in.MayBeComputed(p.path) || kind.Verdict() == evidence.Loss && !idName.MatchString(p.path) {
		return false
	}
	inPlace, found := p.in.Remote.Get(p.path)
	return found && inPlace.Equal(p.sent)
}

func isSet(v value) bool    { return v.Kind() > computeattr.Null }
func isList(v value) bool   { return v.Kind() == computeattr.Array }
func isObject(v value) bool { return v.Kind() == computeattr.Object }
func isScalar(v value) bool { return isSet(v) && !isList(v) && !isObject(v) }

func (p pair) compare() *finding {
	sent, read, find := p.sent, p.read, evidence.Find
	if p.isSecret {
		find = evidence.FindInSecret
	}
	kind := evidence.Other
	switch {
	case p.isSecret && holdsJSON(sent) && holdsJSON(read):
		return p.found(kind, nil).because(SensitiveDocument)
	case isScalar(sent) && isScalar(read):
		return p.compareScalars(find(sent.Text(), read.Text()))
	case !isSet(read) && sent.String() == "[]":
		return p.found(evidence.Omitted, &rule{Default: []byte("[]")}).because("an empty list that the server omits")
	case !isSet(read) && (isList(sent) || rulepath.IsPosition(p.key())):
		kind = evidence.MissingItem
	case !isSet(read) && isScalar(sent) && find(sent.Text(), "").IsBeyondDoubt():
		kind = evidence.Omitted
	case !isSet(read):
		kind = evidence.NotShown
	case wraps(sent, read) || wraps(read, sent):
		kind = evidence.Type
	case isList(sent) && isList(read):
		return p.pairItems().compare(find)
	}
	return p.found(kind, nil)
}

// wraps reports whether outer is inner as a list's only item, or as JSON text.
func wraps(outer, inner value) bool {
	return outer.String() == "["+inner.String()+"]" || holdsJSON(outer) && decodeJSON(outer.Text()).Equal(inner)
}

func holdsJSON(v value) bool { return isScalar(v) && isSet(decodeJSON(v.Text())) }

var hasUnit = regexp.MustCompile(`^[\d.]+ ?\pL+$`).MatchString

// compareScalars has no rule for the evidence that an edit gives as well, such as an alias.
func (p pair) compareScalars(kind evidence.Kind) *finding {
	sent, read, spelling := p.sent.Text(), p.read.Text(), &rule{}
	isRespelt := allowSpelling(spelling, p.sent, p.read)
	respelt := p.found(kind, spelling)
	if spelling.Loose {
		respelt.cause = causes[evidence.Type]
	}
	switch kind {
	case evidence.Mask:
		return p.found(kind, &rule{WriteOnly: true, Sensitive: true})
	case evidence.Unit, evidence.Rounding:
		return p.found(kind, ruleForAmounts(p.path, sent, read))
	case evidence.Same, evidence.Type, evidence.Notation:
		if isRespelt && hasUnit(sent) == hasUnit(read) {
			return respelt
		}
		if r := ruleForAmounts(p.path, sent, read); r != nil {
			return p.found(evidence.Unit, r)
		}
	case evidence.Case, evidence.Blanks, evidence.Order:
		if strings.EqualFold(strings.TrimSpace(sent), strings.TrimSpace(read)) {
			return respelt
		}
		if strings.ContainsAny(sent+read, ",;") && isPlainList(sent) && isPlainList(read) {
			isInOtherCase := !slices.Equal(sortedTokens(sent), sortedTokens(read))
			f := p.found(kind, &rule{Embedded: computeattr.List, Unordered: kind == evidence.Order, FoldCase: isInOtherCase})
			if kind == evidence.Blanks {
				f.cause = "other separators"
			}
			return f
		}
	}
	return p.found(kind, nil)
}

// allowSpelling makes r forgive two scalars their type, case and outer blanks.
// It reports whether they differ in any of those.
func allowSpelling(r *rule, sent, read value) bool {
	a, b := strings.TrimSpace(sent.Text()), strings.TrimSpace(read.Text())
	hasBlanks := a != sent.Text() || b != read.Text()
	r.Loose = r.Loose || sent.Kind() != read.Kind()
	r.FoldCase = r.FoldCase || a != b && strings.EqualFold(a, b)
	r.TrimSpace = r.TrimSpace || hasBlanks && sent.Text() != read.Text()
	return r.Loose || r.FoldCase || r.TrimSpace
}

func sortedTokens(text string) []string { return slices.Sorted(slices.Values(evidence.Tokens(text))) }

// isPlainList refuses prose and rows with empty fields, where a list's words would lose their grouping.
var isPlainList = regexp.MustCompile(`^([^,;]*|(\s*[^\s,;]+\s*(,|$))+\s*|(\s*[^\s,;]+\s*(;|$))+\s*)$`).MatchString
