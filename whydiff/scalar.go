package whydiff

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/decimal"
)

type value = computeattr.Value

func isScalar(v value) bool {
	return v.Kind() == computeattr.Bool || v.Kind() == computeattr.Number || v.Kind() == computeattr.String
}

// explainValue finds why two values differ that the search does not look inside.
// The remedy is zero if no rule can cure that.
func explainValue(path string, sent, read value, secret bool) (Cause, remedy) {
	switch {
	case read.Kind() == computeattr.Absent && sent.String() == "[]":
		return EmptyList, remedy{emptyList: true}
	case sent.Kind() == computeattr.Array && read.Kind() == computeattr.Array:
		return explainScalarList(itemsOf(sent), itemsOf(read))
	case isScalar(sent) && isScalar(read):
		return explainScalar(path, sent, read, secret)
	case wraps(sent, read) || wraps(read, sent):
		return Type, remedy{}
	}
	return NoneFound, remedy{}
}

// wraps reports whether outer is inner as a list's only item, or as JSON text.
func wraps(outer, inner value) bool {
	if items := itemsOf(outer); len(items) == 1 {
		return items[0].Equal(inner)
	}
	decoded, ok := decodeJSON(outer)
	return ok && decoded.Equal(inner)
}

func explainScalar(path string, sent, read value, secret bool) (Cause, remedy) {
	if isMaskOf(read.Text(), sent.Text()) {
		return Mask, remedy{mask: true}
	}
	if secret {
		return explainSecret(sent, read)
	}
	if r, ok := respelling(sent, read); ok && (!r.foldCase || !mayBeOtherAmounts(sent.Text(), read.Text())) {
		return r.spellingCause(), r
	}
	if cause, r := explainAmount(path, sent.Text(), read.Text()); cause != NoneFound {
		return cause, r
	}
	if sent.Kind() != computeattr.String || read.Kind() != computeattr.String {
		return NoneFound, remedy{}
	}
	return explainWords(sent.Text(), read.Text())
}

// explainSecret knows fewer causes: in a secret, case and order are real.
func explainSecret(sent, read value) (Cause, remedy) {
	if r, ok := respelling(sent, read); ok && !r.foldCase {
		return r.spellingCause(), r
	}
	a, aIsJSON := decodeJSON(sent)
	switch b, bIsJSON := decodeJSON(read); {
	case aIsJSON && bIsJSON && a.Equal(b):
		return JSONString, remedy{embedded: computeattr.JSON}
	case aIsJSON && bIsJSON:
		return SensitiveDocument, remedy{}
	}
	return NoneFound, remedy{}
}

// spellings are the ways to relax a comparison, the narrowest first.
var spellings = []remedy{
	{}, {loose: true}, {trimSpace: true}, {foldCase: true},
	{loose: true, trimSpace: true}, {loose: true, foldCase: true}, {trimSpace: true, foldCase: true},
	{loose: true, trimSpace: true, foldCase: true},
}

func respelling(a, b value) (remedy, bool) {
	for _, r := range spellings[1:] {
		if (!r.loose || a.Kind() != b.Kind()) && r.form(a) == r.form(b) {
			return r, true
		}
	}
	return remedy{}, false
}

// form is the same for scalars that r could find equal.
type form struct {
	kind computeattr.Kind
	text string
}

func (r remedy) form(v value) form {
	f := form{v.Kind(), v.Text()}
	if r.trimSpace {
		f.text = strings.TrimSpace(f.text)
	}
	if r.foldCase {
		f.text = strings.ToLower(f.text)
	}
	if r.loose {
		f.kind = computeattr.Absent
		switch f.text {
		case "true":
			f.text = "1"
		case "false":
			f.text = "0"
		}
	}
	if f.kind != computeattr.String && decimal.IsNumber(f.text) {
		f.text = decimal.Canonical(f.text)
	}
	return f
}

func (r remedy) spellingCause() Cause {
	switch {
	case r.loose:
		return Type
	case r.foldCase:
		return Case
	}
	return Blanks
}

// A bare "hidden" or "**" may be a real value, so neither is a mask.
var (
	maskWord = regexp.MustCompile(`(?i)^(redacted|[<\[(*_]+(redacted|hidden|masked|filtered|sensitive|secret)( value)?[>\])*_]+)$`)
	maskRun  = regexp.MustCompile(`[*•●]{3,}`)
)

// isMaskOf also knows a mask that leaves the start or the end of the value.
func isMaskOf(read, sent string) bool {
	if !strings.ContainsAny(read, "*•●<[(_") && !strings.EqualFold(read, "redacted") || sent == "" || maskRun.MatchString(sent) {
		return false
	}
	parts := maskRun.Split(read, 3)
	return maskWord.MatchString(read) ||
		len(parts) == 2 && len(sent) > len(parts[0])+len(parts[1]) && strings.HasPrefix(sent, parts[0]) && strings.HasSuffix(sent, parts[1])
}

// explainWords is for a list in a string, and for blanks within a text.
func explainWords(sent, read string) (Cause, remedy) {
	a, aIsList := splitList(sent)
	b, bIsList := splitList(read)
	if !aIsList || !bIsList || !strings.ContainsAny(sent+read, ",;") {
		if slices.Equal(strings.Fields(sent), strings.Fields(read)) {
			return Blanks, remedy{}
		}
		return NoneFound, remedy{}
	}
	for _, foldCase := range []bool{false, true} {
		if foldCase {
			a, _ = splitList(strings.ToLower(sent))
			b, _ = splitList(strings.ToLower(read))
		}
		r := remedy{embedded: computeattr.List, foldCase: foldCase}
		if slices.Equal(a, b) {
			return Separators, r
		}
		if r.unordered = true; slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b))) {
			return Order, r
		}
	}
	return NoneFound, remedy{}
}

// splitList refuses prose and rows with empty fields, where a list's words would lose their grouping.
func splitList(text string) (words []string, ok bool) {
	if !strings.ContainsAny(text, ",;") {
		return strings.Fields(text), true
	}
	if strings.Contains(text, ",") && strings.Contains(text, ";") {
		return nil, false
	}
	for word := range strings.SplitSeq(strings.TrimSuffix(strings.ReplaceAll(strings.TrimSpace(text), ";", ","), ","), ",") {
		if word = strings.TrimSpace(word); word == "" || strings.ContainsFunc(word, unicode.IsSpace) {
			return nil, false
		}
		words = append(words, word)
	}
	return words, true
}

func explainScalarList(sent, read []value) (Cause, remedy) {
	if len(sent) == 0 || len(sent) > len(read) || !all(sent, isScalar) || !all(read, isScalar) {
		return NoneFound, remedy{}
	}
	for _, r := range spellings {
		unpaired := map[form]int{}
		for _, item := range read {
			unpaired[r.form(item)]++
		}
		paired := all(sent, func(item value) bool {
			unpaired[r.form(item)]--
			return unpaired[r.form(item)] >= 0
		})
		if paired && len(sent) < len(read) {
			return AddedItem, remedy{} // only items with a key can be left to the server
		}
		if r.unordered = true; paired {
			return Order, r
		}
	}
	return NoneFound, remedy{}
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
