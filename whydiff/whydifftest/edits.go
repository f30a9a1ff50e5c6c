package whydifftest

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

// edit is one changed value. Its path goes on inside a string, which is at at.
type edit struct {
	path, at string
	value    any // for encoding/json
}

func editsOf(doc computeattr.Blob) (edits []edit) {
	root, _ := doc.Get("")
	rulepath.Walk("", root, func(at string, v computeattr.Value) bool {
		switch v.Kind() {
		case computeattr.Bool:
			edits = append(edits, edit{at, at, v.Text() == "false"})
		case computeattr.Number:
			edits = append(edits, edit{at, at, json.Number(changed(v.Text()))})
		case computeattr.String:
			edits = append(edits, editsOfString(at, v.Text())...)
		}
		return true
	})
	return edits
}

var property = regexp.MustCompile(`^[\w.-]+=[^=]`)

// editsOfString changes each part of JSON or of a property string, or else the whole.
func editsOfString(at, text string) (edits []edit) {
	if doc, err := computeattr.Parse([]byte(text)); err == nil && !doc.IsEmpty() {
		for _, inner := range editsOf(doc) {
			if edited, err := doc.With(inner.at, inner.value); err == nil {
				edits = append(edits, edit{at + inner.path, at, edited.String()})
			}
		}
		return edits
	}
	parts := strings.Split(text, ",")
	for i, part := range parts {
		edited := slices.Clone(parts)
		if key, value, _ := strings.Cut(part, "="); property.MatchString(part) {
			edited[i] = key + "=" + changed(value)
			edits = append(edits, edit{at + "/" + key, at, strings.Join(edited, ",")})
		} else if i == 0 {
			edited[i] = changed(part)
			edits = append(edits, edit{at, at, strings.Join(edited, ",")})
		}
	}
	return edits
}

var digits = regexp.MustCompile(`\d+`)

// changed keeps the form of a text, so that 20G is still an amount. It more than
// doubles a number, which no rounding explains.
func changed(text string) string {
	at := digits.FindStringIndex(text)
	if at == nil {
		return text + "x"
	}
	n, _ := new(big.Int).SetString(text[at[0]:at[1]], 10)
	return text[:at[0]] + n.SetBit(n.Lsh(n, 1), 0, 1).String() + text[at[1]:]
}
