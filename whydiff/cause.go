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

var causes = map[evidence.Kind]Cause{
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
	// rule is nil if the values justify none. It has no Path: it goes at rulePath.
	rule     *rule
	rulePath string
	// trigger is the change that the rule must make go away.
	trigger *change
	isCured bool
}

func newFinding(at place, kind evidence.Kind, cause Cause, cure *rule) *finding {
	return &finding{place: at, kind: kind, cause: cause, rule: cure, rulePath: at.path}
}

// explainChanges has one finding for each of the changes that the search does not look inside.
func explainChanges(changes []*change) (findings []*finding) {
	for _, c := range changes {
		f := c.explain()
		f.trigger, findings = c, append(findings, f)
	}
	joinUnits(findings)
	return findings
}

func (c *change) explain() *finding {
	kind, cure := c.compare()
	cause := causes[kind]
	switch {
	case c.shown.Sensitive && holdsJSON(c.sent) && holdsJSON(c.read):
		kind, cause, cure = evidence.Other, SensitiveDocument, nil
	case c.isRemoteOnly():
		kind, cause, cure = evidence.Added, RemoteOnly, nil
	case c.looksCopied(kind):
		kind, cause, cure = evidence.Other, copiedCause, nil
	case kind == evidence.Order && orderMatters(c.path):
		kind, cause, cure = evidence.Other, "order, where order matters, so a real change", nil
	case cure == nil:
	case cure.Loose && kind != evidence.Order:
		cause = causes[evidence.Type]
	case cure.Quantity != "" && kind == evidence.Notation:
		cause = causes[evidence.Unit]
	case cure.Default != nil:
		cause = "an empty list that the server omits"
	case cure.Embedded == computeattr.List && kind == evidence.Blanks:
		cause = "other separators"
	}
	return newFinding(c.place, kind, cause, cure)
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

func isList(v value) bool { return v.Kind() == computeattr.Array }

func isScalar(v value) bool {
	return v.Kind() == computeattr.Bool || v.Kind() == computeattr.Number || v.Kind() == computeattr.String
}

// compare returns the evidence, and a rule if the two values justify one.
func (c *change) compare() (evidence.Kind, *rule) {
	sent, read, find := c.sent, c.read, evidence.Find
	if c.shown.Sensitive {
		find = evidence.FindInSecret
	}
	isAbsent := read.Kind() == computeattr.Absent
	switch {
	case isAbsent && sent.String() == "[]":
		return evidence.Omitted, &rule{Default: []byte("[]")}
	case isAbsent && (isList(sent) || rulepath.IsPosition(c.key())):
		return evidence.MissingItem, nil
	case isAbsent && isScalar(sent) && find(sent.Text(), "").IsBeyondDoubt():
		return evidence.Omitted, nil
	case isAbsent:
		return evidence.NotShown, nil
	case isScalar(sent) && isScalar(read):
		kind := find(sent.Text(), read.Text())
		return kind, c.ruleFor(kind)
	case wraps(sent, read) || wraps(read, sent):
		return evidence.Type, nil
	case isList(sent) && isList(read):
		return pairItems(c.place, sent, read).compare(find)
	}
	return evidence.Other, nil
}

// wraps reports whether outer is inner as a list's only item, or as JSON text.
func wraps(outer, inner value) bool {
	return outer.String() == "["+inner.String()+"]" || holdsJSON(outer) && decodeJSON(outer.Text()).Equal(inner)
}

var hasUnit = regexp.MustCompile(`^[\d.]+ ?\pL+$`).MatchString

// ruleFor has none for the evidence that an edit gives as well, such as an alias.
func (c *change) ruleFor(kind evidence.Kind) *rule {
	sent, read := c.sent.Text(), c.read.Text()
	var r rule
	isRespelt := allowSpelling(&r, c.sent, c.read)
	switch kind {
	case evidence.Mask:
		return &rule{WriteOnly: true, Sensitive: true}
	case evidence.Unit, evidence.Rounding:
		return ruleForAmounts(c.path, sent, read)
	case evidence.Same, evidence.Type, evidence.Notation:
		if isRespelt && hasUnit(sent) == hasUnit(read) {
			return &r
		}
		return ruleForAmounts(c.path, sent, read)
	case evidence.Case, evidence.Blanks, evidence.Order:
		if strings.EqualFold(strings.TrimSpace(sent), strings.TrimSpace(read)) {
			return &r
		}
		if strings.ContainsAny(sent+read, ",;") && isPlainList(sent) && isPlainList(read) {
			isInOtherCase := !slices.Equal(sortedTokens(sent), sortedTokens(read))
			return &rule{Embedded: computeattr.List, Unordered: kind == evidence.Order, FoldCase: isInOtherCase}
		}
	}
	return nil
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
