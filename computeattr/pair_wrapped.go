package computeattr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/properties"
)

// A value is wrapped if it stands for another document. It is a string in some
// format, a loose number or boolean that is a bare value of one, or a lone item:
// an indexed list's only item without the list, as conversions from XML write it.

func (s *scope) isWrapped(n node) bool {
	if s.Embedded == "" {
		return s.isLoneItem(n)
	}
	takesBareValue := s.Embedded == Properties && s.DefaultKey != "" && s.Loose
	return n.Kind() == jsontree.String || takesBareValue && isScalar(n)
}

func (s *scope) isLoneItem(n node) bool {
	return s.Indexed && s.Embedded == "" && hasOnlyNames(n) && hasOnlyScalars(n) && s.shapeOf(n) != object
}

func (p *place) anyLoneItem() bool {
	return p.isLoneItem(p.previous) || p.isLoneItem(p.config) || p.isLoneItem(p.remote)
}

// comparesInside reports whether the values are unwrapped before they are compared.
func (p *place) comparesInside() bool { return p.isWrapped(p.config) || p.anyLoneItem() }

func (s *scope) unwrap(n node) (node, error) {
	switch {
	case s.Embedded == "":
		return arrayOf(n), nil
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
		var words []node
		for word := range strings.FieldsFuncSeq(text, isSeparator) {
			words = append(words, jsontree.FromString(word))
		}
		return arrayOf(words...), nil
	}
	document, fault := parseValue([]byte(text))
	if fault != nil {
		fault.Path = "" // The keys in the string may be secret.
		return node{}, fmt.Errorf("in the string, %w", fault)
	}
	return document, nil
}

func arrayOf(items ...node) node {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Raw()
	}
	return jsontree.FromCompact("[" + strings.Join(texts, ",") + "]")
}

func isSeparator(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }

// wrap writes a document back, in the spelling of the first of the original
// values that has each part.
func (s *scope) wrap(document node, originals ...node) (_ node, err error) {
	if s.Embedded == "" {
		if only := document.Child("0"); s.isLoneItem(originals[0]) && document.Len() == 1 && s.isLoneItem(only) {
			return only, nil
		}
		return document, nil
	}
	texts := make([]string, len(originals))
	for i, original := range originals {
		texts[i] = rewriteWith(s.Expand, original.Text())
	}
	text := document.Raw()
	switch s.Embedded {
	case Properties:
		text, err = s.joinProperties(document, texts)
	case List:
		text, err = joinWords(document, texts)
	}
	return jsontree.FromString(rewriteWith(s.Collapse, text)), err
}

// joinProperties keeps a bare part bare.
func (s *scope) joinProperties(document node, originals []string) (string, error) {
	wasBare := map[string]bool{}
	for _, original := range slices.Backward(originals) {
		parts, _ := properties.Parse(original, s.DefaultKey) // One that does not parse has no spelling to keep.
		for _, part := range parts {
			wasBare[part.Key] = part.Bare
		}
	}
	var parts []properties.Part
	for key, value := range (Value{document}).Members() {
		canBeBare := (s.DefaultKey == "") == (value.Text() == "")
		parts = append(parts, properties.Part{Key: key, Value: value.Text(), Bare: wasBare[key] && canBeBare})
	}
	return properties.Format(parts)
}

// joinWords keeps the separator.
func joinWords(document node, originals []string) (string, error) {
	all := strings.Join(originals, "") + ";" // A comma could not stand inside a property string.
	var words []string
	for _, word := range document.Children() {
		if strings.ContainsFunc(word.Text(), isSeparator) {
			return "", errors.New("an item of the list holds a separator, which the format cannot quote")
		} else if word.IsSet() {
			words = append(words, word.Text())
		}
	}
	return strings.Join(words, string(all[strings.IndexAny(all, ",; ")])), nil
}

func rewriteWith(rewrite func(string) string, text string) string {
	if rewrite == nil {
		return text
	}
	return rewrite(text)
}

// inside returns the object or list that n stands for. It is absent if n is not
// wrapped, does not decode, or holds a scalar.
func (s *scope) inside(n node) node {
	if s.Indexed && s.Embedded == "" && n.IsContainer() && !hasOnlyNames(n) {
		return n
	}
	if s.isWrapped(n) {
		if document, err := s.unwrap(n); err == nil && document.IsContainer() {
			return document
		}
	}
	return node{}
}

func (s *scope) opened(n node) node { return cmp.Or(s.inside(n), n) }

func (p place) open() place { return p.with(p.each(p.opened)) }

// insides is inside for every side. The user's "" is a value that clears a
// property string, not a set of no properties, which any string would satisfy.
func (s *scope) insides(v sides) sides {
	if s.Embedded == Properties && strings.TrimSpace(v.config.Text()) == "" {
		v.config = node{}
	}
	return v.each(s.inside)
}

func (p place) unwrapped() place { return p.with(p.insides(p.sides)) }

// rewrap turns an edit of the document inside a value into one of the value.
func (p *place) rewrap(inner *edit, document node, originals ...node) *edit {
	wasNotWrapped := document.Exists() && document == originals[0]
	if inner == nil || inner.Remove || wasNotWrapped {
		return inner
	}
	wrapped, err := p.wrap(inner.Apply(document), originals...)
	p.fail(err)
	return &edit{Value: wrapped, Quiet: inner.Quiet}
}
