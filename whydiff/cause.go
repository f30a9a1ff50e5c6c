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
	place
	kind  evidence.Kind
	cause Cause
	// rule is nil if the values justify none. Its Path is a plain pointer.
	rule *rule
	// trigger is the change that the rule must make go away.
	trigger *change
	isCured bool
}

func (p place) found(kind evidence.Kind, cure *rule) finding {
	if cure != nil {
		cure.Path = p.path
	}
	return finding{place: p, kind: kind, cause: causes[kind], rule: cure}
}

func (f finding) because(cause Cause) finding {
	f.cause = cause
	return f
}

// explainChanges has one finding for each of the changes that the search does not look inside.
func explainChanges(changes []*change) (findings []*finding) {
	for _, c := range changes {
		f := c.compare()
		switch {
		case c.isRemoteOnly():
			f = c.found(evidence.Added, nil).because(RemoteOnly)
		case c.looksCopied(f.kind):
			f = c.found(evidence.Other, nil).because(copiedCause)
		case f.kind == evidence.Order && orderMatters(c.path):
			f = c.found(evidence.Other, nil).because("order, where order matters, so a real change")
		}
		f.trigger, findings = c, append(findings, &f)
	}
	joinUnits(findings)
	return findings
}

// looksCopied reports whether an item that has moved has the value of the one in
// its place. A loss is still called one, unless the value is named like an id.
func (c *change) looksCopied(kind evidence.Kind) bool {
	if !c.in.MayBeComputed(c.path) || kind.Verdict() == evidence.Loss && !idName.MatchString(c.path) {
		return false
	}
	inPlace, found := c.in.Remote.Get(c.path)
	return found && inPlace.Equal(c.sent)
}

func isSet(v value) bool    { return v.Kind() != computeattr.Absent }
func isList(v value) bool   { return v.Kind() == computeattr.Array }
func isScalar(v value) bool { return v.Kind() > computeattr.Null && v.Kind() < computeattr.Array }

func (c *change) compare() finding {
	sent, read, find := c.sent, c.read, evidence.Find
	if c.shown.Sensitive {
		find = evidence.FindInSecret
	}
	kind := evidence.Other
	switch {
	case c.shown.Sensitive && holdsJSON(sent) && holdsJSON(read):
		return c.found(kind, nil).because(SensitiveDocument)
	case isScalar(sent) && isScalar(read):
		return c.compareScalars(find(sent.Text(), read.Text()))
	case !isSet(read) && sent.String() == "[]":
		return c.found(evidence.Omitted, &rule{Default: []byte("[]")}).because("an empty list that the server omits")
	case !isSet(read) && (isList(sent) || rulepath.IsPosition(c.key())):
		kind = evidence.MissingItem
	case !isSet(read) && isScalar(sent) && find(sent.Text(), "").IsBeyondDoubt():
		kind = evidence.Omitted
	case !isSet(read):
		kind = evidence.NotShown
	case wraps(sent, read) || wraps(read, sent):
		kind = evidence.Type
	case isList(sent) && isList(read):
		return pairItems(c.place, sent, read).compare(find)
	}
	return c.found(kind, nil)
}

// wraps reports whether outer is inner as a list's only item, or as JSON text.
func wraps(outer, inner value) bool {
	return outer.String() == "["+inner.String()+"]" || holdsJSON(outer) && decodeJSON(outer.Text()).Equal(inner)
}

func holdsJSON(v value) bool { return isScalar(v) && isSet(decodeJSON(v.Text())) }

var hasUnit = regexp.MustCompile(`^[\d.]+ ?\pL+$`).MatchString

// compareScalars has no rule for the evidence that an edit gives as well, such as an alias.
func (c *change) compareScalars(kind evidence.Kind) finding {
	sent, read, spelling := c.sent.Text(), c.read.Text(), &rule{}
	isRespelt := allowSpelling(spelling, c.sent, c.read)
	respelt := c.found(kind, spelling)
	if spelling.Loose {
		respelt.cause = causes[evidence.Type]
	}
	switch kind {
	case evidence.Mask:
		return c.found(kind, &rule{WriteOnly: true, Sensitive: true})
	case evidence.Unit, evidence.Rounding:
		return c.found(kind, ruleForAmounts(c.path, sent, read))
	case evidence.Same, evidence.Type, evidence.Notation:
		if isRespelt && hasUnit(sent) == hasUnit(read) {
			return respelt
		}
		if r := ruleForAmounts(c.path, sent, read); r != nil {
			return c.found(evidence.Unit, r)
		}
	case evidence.Case, evidence.Blanks, evidence.Order:
		if strings.EqualFold(strings.TrimSpace(sent), strings.TrimSpace(read)) {
			return respelt
		}
		if strings.ContainsAny(sent+read, ",;") && isPlainList(sent) && isPlainList(read) {
			isInOtherCase := !slices.Equal(sortedTokens(sent), sortedTokens(read))
			f := c.found(kind, &rule{Embedded: computeattr.List, Unordered: kind == evidence.Order, FoldCase: isInOtherCase})
			if kind == evidence.Blanks {
				f.cause = "other separators"
			}
			return f
		}
	}
	return c.found(kind, nil)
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
