// Package embedded reads and writes the documents that strings hold.
package embedded

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/properties"
)

// Codec is one format. Encode spells each part as the first of the original
// texts that has it does.
type Codec interface {
	Decode(text string) (jsontree.Node, error)
	Encode(document jsontree.Node, originals []string) (string, error)
}

// JSON is any JSON value.
type JSON struct{}

// Decode returns the value.
func (JSON) Decode(text string) (jsontree.Node, error) {
	document, fault := jsontree.Parse([]byte(text))
	if fault != nil {
		return jsontree.Node{}, fmt.Errorf("in the string, %w", fault)
	}
	return document, nil
}

// Encode returns compact text.
func (JSON) Encode(document jsontree.Node, _ []string) (string, error) { return document.Raw(), nil }

// Properties is a=b,c=d, in which a bare value has DefaultKey.
type Properties struct{ DefaultKey string }

// Decode returns an object of strings.
func (p Properties) Decode(text string) (jsontree.Node, error) {
	parts, err := properties.Parse(text, p.DefaultKey)
	members := make([]string, len(parts))
	for i, part := range parts {
		members[i] = jsontree.Quote(part.Key) + ":" + jsontree.Quote(part.Value)
	}
	return jsontree.FromCompact("{" + strings.Join(members, ",") + "}"), err
}

// Encode keeps a bare part bare.
func (p Properties) Encode(document jsontree.Node, originals []string) (string, error) {
	bare := map[string]bool{}
	for _, original := range slices.Backward(originals) {
		parts, _ := properties.Parse(original, p.DefaultKey) // one that does not parse has no spelling to keep
		for _, part := range parts {
			bare[part.Key] = part.Bare
		}
	}
	var parts []properties.Part
	for _, member := range document.Children() {
		if canBeBare := (p.DefaultKey == "") == (member.Text() == ""); member.IsSet() && document.Kind() == jsontree.Object {
			parts = append(parts, properties.Part{Key: member.Key(), Value: member.Text(), Bare: bare[member.Key()] && canBeBare})
		}
	}
	return properties.Format(parts)
}

// List is words between commas, semicolons or blanks.
type List struct{}

func isSeparator(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }

// Decode returns an array of strings.
func (List) Decode(text string) (jsontree.Node, error) {
	items := strings.FieldsFunc(text, isSeparator)
	for i, item := range items {
		items[i] = jsontree.Quote(item)
	}
	return jsontree.FromCompact("[" + strings.Join(items, ",") + "]"), nil
}

// Encode keeps the separator.
func (List) Encode(document jsontree.Node, originals []string) (string, error) {
	separator := ";" // a comma could not stand inside a property string
	for _, original := range slices.Backward(originals) {
		if i := strings.IndexAny(original, ",; "); i >= 0 {
			separator = original[i : i+1]
		}
	}
	var items []string
	for _, item := range document.Children() {
		if item.IsSet() {
			items = append(items, item.Text())
		}
	}
	if slices.ContainsFunc(items, func(item string) bool { return strings.ContainsFunc(item, isSeparator) }) {
		return "", errors.New("an item of the list holds a separator, which the format cannot quote")
	}
	return strings.Join(items, separator), nil
}
