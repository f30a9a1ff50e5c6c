package computeattr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/properties"
)

// decode returns the document that an embedded value holds.
func (s *scope) decode(n node) (node, error) {
	switch {
	case s.isLoneItem(n):
		return jsontree.FromCompact("[" + n.Raw() + "]"), nil
	case n.Kind() != jsontree.String:
		return jsontree.FromCompact("{" + jsontree.Quote(s.DefaultKey) + ":" + n.Raw() + "}"), nil
	}
	text := rewriteWith(s.Expand, n.Text())
	switch s.Embedded {
	case Properties:
		parts, err := properties.Parse(text, s.DefaultKey)
		members := make([]string, len(parts))
		for i, part := range parts {
			members[i] = jsontree.Quote(part.Key) + ":" + jsontree.Quote(part.Value)
		}
		return jsontree.FromCompact("{" + strings.Join(members, ",") + "}"), err
	case List:
		items := strings.FieldsFunc(text, isListSeparator)
		for i, item := range items {
			items[i] = jsontree.Quote(item)
		}
		return jsontree.FromCompact("[" + strings.Join(items, ",") + "]"), nil
	}
	document, fault := jsontree.Parse([]byte(text))
	if fault != nil {
		return node{}, fmt.Errorf("in the string, %w", fault)
	}
	return document, nil
}

func isListSeparator(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }

func rewriteWith(rewrite func(string) string, text string) string {
	if rewrite == nil {
		return text
	}
	return rewrite(text)
}

// isEmbedded reports whether n stands for another document: it is a string in
// some format, a loose number or boolean that is a bare value, or a lone item.
func (s *scope) isEmbedded(n node) bool {
	if s.Embedded == "" {
		return s.isLoneItem(n)
	}
	return n.Kind() == jsontree.String || s.Embedded == Properties && s.DefaultKey != "" && s.Loose && isScalar(n)
}

// isLoneItem reports whether n is an indexed list's only item, written without
// the list, as conversions from XML write it.
func (s *scope) isLoneItem(n node) bool {
	// Where the items are indexed too, the item would be a lone item again.
	if !s.Indexed || s.Embedded != "" || !hasOnlyNames(n) || s.child("0").Indexed {
		return false
	}
	return hasOnlyScalars(n)
}

func (s *scope) anyLoneItem(v sides) bool {
	return s.Indexed && (s.isLoneItem(v.previous) || s.isLoneItem(v.config) || s.isLoneItem(v.remote))
}

// inside returns the object or list that n stands for. It is absent if n is not
// embedded, does not decode, or holds a scalar.
func (s *scope) inside(n node) node {
	if s.Indexed && s.Embedded == "" && n.IsContainer() && !hasOnlyNames(n) {
		return n
	}
	if s.isEmbedded(n) {
		if document, err := s.decode(n); err == nil && document.IsContainer() {
			return document
		}
	}
	return node{}
}

// insideConfig is inside for the user's strings. There "" is a value that
// clears the string, not a set of no properties, which any string would satisfy.
func (s *scope) insideConfig(n node) node {
	if s.Embedded == Properties && strings.TrimSpace(n.Text()) == "" {
		return node{}
	}
	return s.inside(n)
}

// encode writes a document back into a string, in the spelling of the first of
// the original strings that has each part.
func (s *scope) encode(document node, originals ...node) (node, error) {
	text, err := document.Raw(), error(nil)
	switch s.Embedded {
	case "":
		if only := document.Child("0"); s.isLoneItem(originals[0]) && document.Len() == 1 && s.isLoneItem(only) {
			return only, nil
		}
		return document, nil
	case Properties:
		text, err = s.encodeProperties(document, originals)
	case List:
		text, err = encodeList(document, originals)
	}
	return jsontree.FromString(rewriteWith(s.Collapse, text)), err
}

func (s *scope) encodeProperties(document node, originals []node) (string, error) {
	bare := map[string]bool{}
	for _, original := range slices.Backward(originals) {
		parts, _ := properties.Parse(rewriteWith(s.Expand, original.Text()), s.DefaultKey) // one that does not parse has no spelling to keep
		for _, part := range parts {
			bare[part.Key] = part.Bare
		}
	}
	var parts []properties.Part
	for key, value := range (Value{document}).Members() {
		canBeBare := (s.DefaultKey == "") == (value.Text() == "")
		parts = append(parts, properties.Part{Key: key, Value: value.Text(), Bare: bare[key] && canBeBare})
	}
	return properties.Format(parts)
}

func encodeList(document node, originals []node) (string, error) {
	separator := ";" // a comma could not stand inside a property string
	for _, original := range slices.Backward(originals) {
		if i := strings.IndexAny(original.Text(), ",; "); i >= 0 {
			separator = original.Text()[i : i+1]
		}
	}
	var items []string
	for _, item := range document.Children() {
		if item.IsSet() && strings.ContainsFunc(item.Text(), isListSeparator) {
			return "", errors.New("an item of the list holds a separator, which the format cannot quote")
		}
		if item.IsSet() {
			items = append(items, item.Text())
		}
	}
	return strings.Join(items, separator), nil
}

// keysMayBeSecret reports whether a path into this string could give a secret
// away: a bare word is read as a key, and so is base64 before its padding.
func (s *scope) keysMayBeSecret(document node) bool {
	if s.Embedded != Properties || !s.Sensitive {
		return false
	}
	for _, member := range document.Children() {
		if strings.Trim(member.Text(), "=") == "" {
			return true
		}
	}
	return false
}

// reencode turns an edit of the document inside a string into one of the string.
func (p *planner) reencode(at *scope, inner *edit, document node, originals ...node) *edit {
	if inner == nil || inner.Remove || document.Exists() && document == originals[0] {
		return inner
	}
	str, err := at.encode(inner.Apply(document), originals...)
	p.fail(err)
	return &edit{Value: str, Quiet: inner.Quiet}
}
