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

// explainChange is for a change that the search does not look inside.
func explainChange(c *change) *finding {
	f := &finding{place: c.place, trigger: c}
	f.kind, f.remedy = explainValues(c)
	f.cause = causes[f.kind]
	switch {
	case c.shown.Sensitive && holdsJSON(c.sent) && holdsJSON(c.read):
		f.kind, f.cause, f.remedy = evidence.Other, SensitiveDocument, remedy{}
	case c.isRemoteOnly():
		f.kind, f.cause, f.remedy = evidence.Added, RemoteOnly, remedy{}
	case c.looksCopied(f.kind):
		f.kind, f.cause, f.remedy = evidence.Other, copiedCause, remedy{}
	case f.kind == evidence.Order && orderMatters(c.path):
		f.kind, f.cause, f.remedy = evidence.Other, "order, where order matters, so a real change", remedy{}
	case f.remedy.loose && f.kind != evidence.Order:
		f.cause = causes[evidence.Type]
	case f.kind == evidence.Notation && f.remedy.dialect != "":
		f.cause = causes[evidence.Unit]
	case f.remedy.emptyList:
		f.cause = "an empty list that the server omits"
	case f.remedy.embedded == computeattr.List && f.kind == evidence.Blanks:
		f.cause = "other separators"
	}
	return f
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

func isScalar(v value) bool {
	return v.Kind() == computeattr.Bool || v.Kind() == computeattr.Number || v.Kind() == computeattr.String
}

// explainValues returns the evidence, and the remedy if the two values justify one.
func explainValues(c *change) (evidence.Kind, remedy) {
	sent, read, find := c.sent, c.read, evidence.Find
	if c.shown.Sensitive {
		find = evidence.FindInSecret
	}
	isAbsent := read.Kind() == computeattr.Absent
	switch {
	case isAbsent && sent.String() == "[]":
		return evidence.Omitted, remedy{emptyList: true}
	case isAbsent && (sent.Kind() == computeattr.Array || rulepath.IsPosition(lastKey(c.path))):
		return evidence.MissingItem, remedy{}
	case isAbsent && isScalar(sent) && find(sent.Text(), "").IsBeyondDoubt():
		return evidence.Omitted, remedy{}
	case isAbsent:
		return evidence.NotShown, remedy{}
	case isScalar(sent) && isScalar(read):
		kind := find(sent.Text(), read.Text())
		return kind, remedyFor(c, kind)
	case wraps(sent, read) || wraps(read, sent):
		return evidence.Type, remedy{}
	case sent.Kind() == computeattr.Array && read.Kind() == computeattr.Array:
		return explainList(c.place, sent, read, find)
	}
	return evidence.Other, remedy{}
}

// wraps reports whether outer is inner as a list's only item, or as JSON text.
func wraps(outer, inner value) bool {
	return outer.String() == "["+inner.String()+"]" || holdsJSON(outer) && decodeJSON(outer.Text()).Equal(inner)
}

var hasUnit = regexp.MustCompile(`^[\d.]+ ?\pL+$`).MatchString

// remedyFor has none for the evidence that an edit gives as well, such as an alias.
func remedyFor(c *change, kind evidence.Kind) remedy {
	sent, read := c.sent.Text(), c.read.Text()
	switch kind {
	case evidence.Mask:
		return remedy{mask: true}
	case evidence.Unit, evidence.Rounding:
		return remedyForAmount(c.path, sent, read)
	case evidence.Same, evidence.Type, evidence.Notation:
		lacksAUnit := hasUnit(sent) != hasUnit(read)
		if r := (remedy{}).withSpelling(c.sent, c.read); r != (remedy{}) && !lacksAUnit {
			return r
		}
		return remedyForAmount(c.path, sent, read)
	case evidence.Case, evidence.Blanks, evidence.Order:
		if strings.EqualFold(strings.TrimSpace(sent), strings.TrimSpace(read)) {
			return remedy{}.withSpelling(c.sent, c.read)
		}
		if strings.ContainsAny(sent+read, ",;") && isPlainList(sent) && isPlainList(read) {
			isInOtherCase := !slices.Equal(sortedTokens(sent), sortedTokens(read))
			return remedy{embedded: computeattr.List, unordered: kind == evidence.Order, foldCase: isInOtherCase}
		}
	}
	return remedy{}
}

func sortedTokens(text string) []string { return slices.Sorted(slices.Values(evidence.Tokens(text))) }

// isPlainList refuses prose and rows with empty fields, where a list's words would lose their grouping.
var isPlainList = regexp.MustCompile(`^([^,;]*|(\s*[^\s,;]+\s*(,|$))+\s*|(\s*[^\s,;]+\s*(;|$))+\s*)$`).MatchString
