package whydifftest

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// edit is one changed value. Its path goes on inside a string, which is at at.
type edit struct {
	path, at string
	value    json.RawMessage
}

func (e edit) overlaps(path string) bool {
	return strings.HasPrefix(e.path+"/", path+"/") || strings.HasPrefix(path+"/", e.path+"/")
}

func editsOf(doc computeattr.Blob) []edit {
	root, _ := doc.Get("")
	return editsAt("", root)
}

func editsAt(at string, v computeattr.Value) (edits []edit) {
	for key, member := range v.Members() {
		edits = append(edits, editsAt(at+computeattr.Pointer(key), member)...)
	}
	for i, item := range v.Items() {
		edits = append(edits, editsAt(at+"/"+strconv.Itoa(i), item)...)
	}
	switch v.Kind() {
	case computeattr.Bool:
		return []edit{{at, at, strconv.AppendBool(nil, v.Text() == "false")}}
	case computeattr.Number:
		return []edit{{at, at, []byte(changed(v.Text()))}}
	case computeattr.String:
		return editsOfString(at, v.Text())
	}
	return edits
}

var property = regexp.MustCompile(`(?:^|,)([\w.-]+)=([^,=]+)`)

// editsOfString changes each part of JSON or of a property string, or else the whole.
func editsOfString(at, text string) (edits []edit) {
	add := func(inner, text string) {
		quoted, _ := json.Marshal(text) // a string always encodes
		edits = append(edits, edit{at + inner, at, quoted})
	}
	if doc, err := computeattr.Parse([]byte(text)); err == nil && !doc.IsEmpty() {
		for _, inner := range editsOf(doc) {
			if edited, err := doc.With(inner.at, inner.value); err == nil {
				add(inner.path, edited.String())
			}
		}
		return edits
	}
	parts := property.FindAllStringSubmatchIndex(text, -1)
	for _, part := range parts {
		add(computeattr.Pointer(text[part[2]:part[3]]), text[:part[4]]+changed(text[part[4]:part[5]])+text[part[5]:])
	}
	if len(parts) == 0 || parts[0][0] > 0 {
		first, rest, hasMore := strings.Cut(text, ",")
		if hasMore {
			rest = "," + rest
		}
		add("", changed(first)+rest)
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
